"""The Hand over page's profile table, rules and files."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import streamlit as st

from mai_core.base.errors import InputError
from mai_core.base.progress import Progress
from mai_core.data.logs.steps import steps_of
from mai_core.explain.profiles.table import LEGEND, SIGNIFICANCE, profile_table
from mai_core.explain.rules.scores import MIN_AGREEMENT
from mai_core.explain.rules.tree import default_tree
from mai_core.explain.wording import percent
from mai_core.export.for_a_paper import paper_html
from mai_core.export.shareable import Shareable
from mai_core.export.sql import DIALECTS, as_one_name, dialect_named
from mai_core.export.table_one import table_one
from mai_core.export.wording import default_title
from mai_core.figures.profile_table import profile_html
from mai_core.figures.tree import tree_html
from mai_core.project.file import project_bytes
from mai_core.request.report_words import MAX_NOUN_CHARACTERS, MAX_TITLE_CHARACTERS
from mai_core.result import files
from mai_core.result.entries import project_of
from mai_core.result.repeating import command_line, python_snippet
from mai_core.result.stages import Stages
from mai_core.ui.common import widgets
from mai_core.ui.common.downloads import ROW_FORMATS, download_button
from mai_core.ui.common.remembered import Remembered
from mai_core.ui.common.session import current_tab
from mai_core.ui.common.text import code, safe
from mai_core.ui.common.waiting import ready, watch
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.server.downloads import Contents
from mai_core.workspace.workspace import Workspace

Writer = Callable[[Stages, Progress], Contents]
MAX_ROWS_AS_CSV = 5_000  # of an embedding; a larger one is Parquet

TREE_DEPTH = Remembered(0)
SQL_TABLE = Remembered("")
SQL_DIALECT = Remembered("")
SQL_ACCEPTED = Remembered[float | None](None)  # the low agreement of a query that is wanted all the same
REPORT_ROWS = Remembered(False)
ROWS_CONFIDENCE = Remembered(False)
ROWS_MAP = Remembered(True)
PROFILE_FIGURES = Remembered("Figures")
SMALL_CELLS = Remembered(False)


def _offer(ws: Workspace, analysis: Analysis, label: str, suffix: str, write: Writer, disabled: bool = False) -> None:
    """A download whose file has the names that the clusters have when it is asked for."""
    file_name = PurePath(analysis.dataset.name).stem + suffix
    download_button(label, file_name, lambda: partial(write, ws.answer(analysis)), disabled)


def downloads(ws: Workspace, analysis: Analysis) -> None:
    people, systems, later = st.columns(3, border=True)
    with people:
        _for_a_colleague(ws, analysis)
    with systems:
        _rows(ws, analysis)
    with later:
        _projects(ws, analysis)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**For slides**, the camera on any chart saves it as", width="content")
        choice = current_tab().image_format
        widgets.segments("Image format", ("png", "svg"), choice.value, choice.set, str.upper)
    _code_to_repeat(ws, analysis)


def _for_a_colleague(ws: Workspace, analysis: Analysis) -> None:
    with_rows = REPORT_ROWS.of(ws)

    def report(answer: Stages, progress: Progress) -> bytes:
        return files.report_file(answer, progress, with_rows.value)

    st.markdown("**For a colleague**")
    _report_words(ws, ws.answer(analysis).shareable())
    with st.container():
        is_waiting = watch([analysis.trees(), analysis.own_map(), analysis.verdict()]) or not analysis.trees().done
    with st.container(horizontal=True):
        _offer(ws, analysis, "Report", "-report.html", report, is_waiting)
        _offer(ws, analysis, "Workbook", "-profile.xlsx", files.workbook_file, is_waiting)
    st.caption(
        "Both give the segments, the profile, Table 1, the rules and the method. The report opens offline and prints."
    )
    widgets.tick("Put individual rows in the report", with_rows.value, with_rows.set)
    if with_rows.value:
        st.warning("The report will show whole rows, with IDs and ignored columns, in tables and on the map.")


def _report_words(ws: Workspace, view: Shareable) -> None:
    for label, option, default, max_chars in (
        ("Title", "report_title", default_title(view), MAX_TITLE_CHARACTERS),
        (
            "The rows are",
            "rows_are",
            "rows, or customers, patients…" if view.rows_are == "rows" else view.rows_are,
            MAX_NOUN_CHARACTERS,
        ),
    ):
        typed = getattr(view.words, option) or ""
        widgets.text(label, typed, partial(ws.set_report_word, option), placeholder=default, max_chars=max_chars)


def _rows(ws: Workspace, analysis: Analysis) -> None:
    with_confidence = ROWS_CONFIDENCE.of(ws)
    with_map = ROWS_MAP.of(ws)
    vectors_form = "csv" if len(analysis.dataset) <= MAX_ROWS_AS_CSV else "parquet"

    def rows(form: str, answer: Stages, progress: Progress) -> bytes:
        return files.rows_file(answer, form, progress, with_confidence.value, with_map.value)

    def log(form: str, answer: Stages, progress: Progress) -> bytes:
        return files.log_file(answer, form, progress)

    def vectors(answer: Stages, progress: Progress) -> bytes:
        return files.embedding_file(answer, vectors_form, progress)

    st.markdown("**Your rows**, with their cluster and its name")
    with st.container(horizontal=True):
        for form, title in ROW_FORMATS.items():
            _offer(ws, analysis, title, f"-clusters.{form}", partial(rows, form))
        _offer(ws, analysis, "Embedding", f"-embedding.{vectors_form}", vectors)
    widgets.tick("Add confidence and the second-best cluster", with_confidence.value, with_confidence.set)
    widgets.tick("Add each row's place on the map", with_map.value, with_map.set)
    if not files.vectors_fit(ws.answer(analysis)):
        st.caption("The whole embedding is too large, so its file holds the leading principal axes.")
    if rolling := steps_of(analysis.dataset.source).rolling:
        st.markdown(f"**The log**, with the cluster of each line's {code(rolling.asked.per)}")
        with st.container(horizontal=True):
            for form, title in ROW_FORMATS.items():
                _offer(ws, analysis, f"Log as {title}", f"-log-clusters.{form}", partial(log, form))


def _projects(ws: Workspace, analysis: Analysis) -> None:
    def project(answer: Stages, progress: Progress) -> bytes:
        return project_bytes(project_of(answer, ws.decisions.now.kept.values()))

    st.markdown("**Save**, to reopen on the Data page without training")
    with st.container(horizontal=True):
        _offer(ws, analysis, "Project", ".mai", project)
        _offer(ws, analysis, "Model only", "-model.mai", files.model_file)
    st.caption(
        "The project holds every row. The model alone is for other people: it assigns new rows, and holds nothing "
        "that rests on fewer than five of yours."
    )


def _code_to_repeat(ws: Workspace, analysis: Analysis) -> None:
    clusters = ws.answer(analysis).clusters
    words = ws.decisions.request.report_words
    guesses = {name: facts.guess for name, facts in ws.loaded.facts.items()}
    python, shell = st.columns(2)
    with python:
        st.markdown("**Repeat this run in Python**")
        st.code(python_snippet(clusters, guesses, words), wrap_lines=True)
    with shell:
        st.markdown("**Or on the command line**")
        try:
            st.code(command_line(clusters, guesses, words), "bash", wrap_lines=True)
        except InputError as error:
            st.caption(str(error))


def profile(ws: Workspace, analysis: Analysis) -> None:
    answer = ws.answer(analysis)
    profiles = answer.profiles.get()
    shown = PROFILE_FIGURES.of(ws)
    lines = ws.results.latest("profile table", profiles, lambda: profile_table(profiles))
    widgets.segments("Show", ("Figures", "Index"), shown.value, shown.set)
    st.caption(f"{LEGEND} {SIGNIFICANCE} An index of 100 equals the whole table.")
    st.html(profile_html(profiles, lines, answer.names, as_index=shown.value == "Index"))


def for_a_paper(ws: Workspace, analysis: Analysis) -> None:
    with st.container():
        is_waiting = watch([analysis.trees(), analysis.verdict()]) or not analysis.trees().done
    view = ws.answer(analysis).shareable()
    small_cells = SMALL_CELLS.of(ws)
    version = view.profiles, tuple(view.names.items()), view.rows_are, small_cells.value
    table = ws.results.latest("table one", version, partial(table_one, view, small_cells.value))
    with st.container(horizontal=True, vertical_alignment="center"):
        _offer(ws, analysis, "Workbook", "-profile.xlsx", files.workbook_file, is_waiting)
        widgets.tick("Show every figure, even of under five rows", small_cells.value, small_cells.set)
    with st.container():
        if small_cells.value:
            st.warning("This table may point to individuals. The workbook and the report still hide such figures.")
    st.caption(
        "Select the table and copy it into Word. To test a column, give it the role Describe on the Data page. "
        "The methods paragraph and its references are below."
    )
    st.html(paper_html(view, table))


def rules(ws: Workspace, analysis: Analysis) -> None:
    if not ready(analysis.trees()):
        return
    answer = ws.answer(analysis)
    trees = answer.trees.get()
    tree = trees.get(TREE_DEPTH.of(ws).value) or default_tree(trees)

    def title(depth: int) -> str:
        words = f"{depth}: {percent(trees[depth].agreement)} agree"
        return f"{words} (suggested)" if depth == default_tree(trees).depth else words

    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.select("Depth", trees, tree.depth, TREE_DEPTH.of(ws).set, title, width=260)
        st.markdown(tree.words, width="stretch")
    st.html(tree_html(tree, answer.names, show_counts=lambda leaf: True))
    st.caption(
        "An empty cell answers no. Agreement is cross-validated in four folds. "
        "The report and the workbook have the suggested tree, whatever depth is on show."
    )
    if ready(analysis.query_rules()):
        _sql(ws, analysis)


def _sql(ws: Workspace, analysis: Analysis) -> None:
    typed = SQL_TABLE.of(ws)
    dialect = SQL_DIALECT.of(ws)
    file_stem = PurePath(analysis.dataset.name).stem
    answer = ws.answer(analysis)
    query_rules = answer.query_rules.get()

    def query(answer: Stages) -> str:
        table = typed.value.strip() or as_one_name(file_stem)
        return files.sql_query(answer, table, dialect.value or None, min_agreement=0)  # the page itself asks, below

    st.markdown(f"**The query.** {query_rules.words}")
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        widgets.text("The table's name in your database", typed.value, typed.set, placeholder=file_stem, width=320)
        widgets.pick("Database", ["", *DIALECTS], dialect, lambda name: dialect_named(name or None).title, width=280)
    version = query_rules, typed.value, file_stem, dialect.value, tuple(answer.names.items())
    try:
        text = ws.results.latest("sql", version, partial(query, answer))
    except InputError as error:
        st.error(safe(str(error)))
        return
    if query_rules.agreement < MIN_AGREEMENT and not _is_accepted(ws, query_rules.agreement):
        return
    with controls:
        _offer(ws, analysis, "SQL", ".sql", lambda answer, _: query(answer).encode())
    st.code(text, "sql", height=360)


def _is_accepted(ws: Workspace, agreement: float) -> bool:
    """Ask whether a query that is often wrong is wanted all the same. A tick holds for that figure alone."""
    accepted = SQL_ACCEPTED.of(ws)
    refusal = files.LowAgreementError(agreement, MIN_AGREEMENT)
    st.warning(f"{refusal.finding} The saved project assigns new rows as the model does.")
    widgets.tick(
        f"Accept a query that is right for {refusal.stated:.0%} of rows",
        accepted.value == agreement,
        lambda is_ticked: accepted.set(agreement if is_ticked else None),
    )
    return accepted.value == agreement
