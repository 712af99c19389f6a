"""The Hand over page's typing tool: how many questions to ask, which they are, and new rows that answer only those."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import pandas as pd
import streamlit as st

from mai_core.base.errors import count
from mai_core.base.jobs import Job
from mai_core.explain.wording import percent
from mai_core.export.rows import rows_as_bytes
from mai_core.export.typing_tool.curve import TypingCurve
from mai_core.export.typing_tool.placing import PlacedRows, place_rows
from mai_core.export.typing_tool.scores import Questionnaire
from mai_core.figures.typing_curve import CHART_HEIGHT, accuracy_chart
from mai_core.result import files
from mai_core.ui.common import widgets
from mai_core.ui.common.charts import chart
from mai_core.ui.common.downloads import ROW_FORMATS, download_button
from mai_core.ui.common.remembered import Remembered
from mai_core.ui.common.text import bullets, code
from mai_core.ui.common.waiting import ready
from mai_core.ui.data.opening import reading_form, uploader
from mai_core.ui.handover.new_rows import MAX_NOTES, rows_with_results, table_height
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.server.downloads import Writer
from mai_core.workspace.state.loading import Upload
from mai_core.workspace.workspace import Workspace

QUESTIONS = Remembered(0)  # 0 for the suggested number
RESPONDENTS = Remembered[Upload | None](None)


def typing_tool(ws: Workspace, analysis: Analysis) -> None:
    job = analysis.typing_curve()
    if not ready(job):
        return
    curve = job.result
    longest = len(curve.questionnaires)
    length = min(QUESTIONS.of(ws).value or curve.suggested, longest)

    def names() -> dict[int, str]:
        return ws.answer(analysis).names

    def workbook() -> Writer:
        answer = ws.answer(analysis)
        return lambda _: files.typing_file(answer, curve, length)

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        widgets.select(
            "Questions to ask",
            range(1, longest + 1),
            length,
            QUESTIONS.of(ws).set,
            partial(_length_title, curve),
            width=250,
        )
        st.markdown(curve.words(length), width="stretch")
        download_button("Scoring workbook", f"{PurePath(analysis.dataset.name).stem}-typing-tool.xlsx", workbook)
    with st.container():
        if cautions := curve.cautions(length):
            st.warning(" ".join(cautions))
    left, right = st.columns([3, 2])
    with left:
        chart(accuracy_chart(curve.table(), curve.baseline, names(), length), "typing curve")
    with right:
        _questions(curve, length)
    st.caption(
        "The workbook places respondents by formulas, and lists the coefficients and constants for a survey platform. "
        "It holds nothing that rests on fewer than five rows."
    )
    _respondents(ws, curve.questionnaires[length - 1], names)


def _length_title(curve: TypingCurve, length: int) -> str:
    words = f"{length}: {percent(curve.accuracies[length - 1])} right"
    return f"{words} (suggested)" if length == curve.suggested else words


def _questions(curve: TypingCurve, length: int) -> None:
    """List the questions in the order in which they were chosen, each with the accuracy up to it."""
    questions = curve.questionnaires[length - 1].questions
    table = pd.DataFrame({"Question": [question.title for question in questions]}, range(1, length + 1))
    if any(question.title != question.name for question in questions):
        table["Column"] = [question.name for question in questions]
    table["Right so far"] = list(map(percent, curve.accuracies[:length]))
    st.dataframe(table, height=table_height(length, CHART_HEIGHT + 10))


def _respondents(ws: Workspace, questionnaire: Questionnaire, names: Callable[[], dict[int, str]]) -> None:
    """Place the rows of an uploaded file."""
    chosen = RESPONDENTS.of(ws)
    uploader("To place new rows, upload a file with their answers to these questions.", "respondents", chosen.set)
    upload = chosen.value
    if not upload:
        return
    work = partial(place_rows, upload.data, questionnaire, upload.dialect)
    job = ws.results.latest(
        "placed rows", (upload, questionnaire), lambda: ws.results.start(Job("Placing the new rows", work))
    )
    is_ready = ready(job)
    if not job.pending:
        with st.expander("Read it another way"):
            reading_form(upload, job.result.table if job.done else None, chosen.set)
    if not is_ready:
        return
    placed: PlacedRows = job.result

    def writer(form: str) -> Writer:
        return partial(rows_as_bytes, form, placed.table, placed.results(names()), None)

    st.markdown(f"The typing tool read **{count(len(placed.labels), 'new row')}** from {code(upload.name)}.")
    with st.container():
        if placed.notes:
            st.info(bullets(placed.notes[:MAX_NOTES]))
    rows_with_results(placed.table, placed.results(names()))
    with st.container(horizontal=True):
        for form, title in ROW_FORMATS.items():
            file_name = f"{PurePath(upload.name).stem}-placed.{form}"
            download_button(f"Placed rows as {title}", file_name, partial(writer, form))
