"""Giving clusters to new rows, from the open work or from a model alone."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from mai_core.base.errors import count
from mai_core.data.logs.rolling import period_note
from mai_core.data.logs.steps import file_of_table, steps_of
from mai_core.export.rows import rows_as_bytes, with_results
from mai_core.pipeline.model import Model
from mai_core.pipeline.names import cluster_title
from mai_core.pipeline.segmentation import Segmentation
from mai_core.project.contents import Entry, Project
from mai_core.reading.table import Table
from mai_core.reading.values.columns import as_text
from mai_core.scoring.new_rows import Assigned
from mai_core.scoring.periods import cutting_days
from mai_core.ui.common import widgets
from mai_core.ui.common.charts import figures_table
from mai_core.ui.common.downloads import ROW_FORMATS, download_button
from mai_core.ui.common.text import code, safe
from mai_core.ui.common.waiting import ready
from mai_core.ui.data.opening import reading_form, uploader
from mai_core.ui.handover.moves import moves_in_log, moves_to_new_rows
from mai_core.workspace.server.downloads import Writer
from mai_core.workspace.server.tab import Tab

OWN_LOG = "Who moved within this log"
SOURCES = ("A new file", OWN_LOG)
MAX_NOTES = 20
MAX_SHOWN_ROWS = 500


def new_rows(tab: Tab, named: Callable[[], Entry], draw_map: Callable[[Assigned], None] | None = None) -> None:
    """A model with no rows of its own has no `draw_map`."""
    model = named().model
    source = tab.periods.source
    if isinstance(model, Segmentation) and cutting_days(model):
        widgets.segments("Later rows", SOURCES, source.among(SOURCES), source.set)
        if source.value == OWN_LOG:
            moves_in_log(tab.periods, named)
            return
    assigned = _uploaded_rows(tab, named)
    if assigned and draw_map:
        draw_map(assigned)


def _uploaders(tab: Tab, model: Model) -> None:
    """Ask for the new rows, and for whatever else the model's steps can use."""
    steps = model.steps
    label = "Upload more rows. Columns are matched by name, and nothing is retrained."
    if steps.rolling:
        label = "Upload a new log. It is rolled up in the same way, and nothing is retrained."
    uploader(label, "new rows", tab.take_new_rows)
    if steps.joining:
        details = tab.periods.details
        own = code(steps.joining.file)
        if isinstance(model, Segmentation):
            label = f"Optional: a newer table to join, in place of {own}."
        else:
            label = f"Upload the table to join, like {own}, unless the new rows have its columns."
        uploader(label, "new details", details.set)
        if details.value:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(f"{code(details.value.name)} is joined to the new rows.", width="content")
                st.button("Remove it", type="tertiary", on_click=details.set, args=(None,))
    if tab.new_rows and steps.rolling and steps.rolling.period:
        as_of = tab.periods.as_of
        with st.container(horizontal=True, vertical_alignment="bottom"):
            widgets.day("As-of date, if not the new log's last day", as_of.value, as_of.set, width=280)
            if as_of.value:
                st.button("Use the last day", type="tertiary", on_click=as_of.set, args=(None,))


def _period_warnings(assigned: Assigned, model: Model) -> list[str]:
    """Return the note on a longer or shorter period, if the new rows have one."""
    own = model.steps.rolling
    new = steps_of(assigned.table).rolling
    note = period_note(new.period, own) if own and new else ""
    return [note] if note else []


def _uploaded_rows(tab: Tab, named: Callable[[], Entry]) -> Assigned | None:
    model = named().model
    with st.container():
        _uploaders(tab, model)
    upload = tab.new_rows
    if not upload:
        return None
    job = tab.assign_new_rows(model)
    is_ready = ready(job)
    if not job.pending:
        with st.expander("Read it another way"):
            reading_form(upload, file_of_table(job.result.table) if job.done else None, tab.take_new_rows)
    if not is_ready:
        if job.error and isinstance(model, Segmentation):
            st.caption("If the file has only a short questionnaire's answers, upload it under Typing tool.")
        return None
    assigned: Assigned = job.result
    table, results = assigned.table, assigned.results(model.names) | assigned.confidence
    st.markdown(f"Clusters were given to **{count(len(assigned.labels), 'new row')}** from {code(upload.name)}.")
    warnings = _period_warnings(assigned, model)
    with st.container():
        for warning in warnings:
            st.warning(safe(warning), icon=":material/date_range:")
        (st.warning if assigned.has_drifted else st.caption)(safe(assigned.drift_note))
        if notes := [note for note in assigned.notes if note not in warnings]:
            st.info("\n".join(f"- {safe(note)}" for note in notes[:MAX_NOTES]))
    figures_table(
        assigned.sizes(model.names).round(2),
        {shares.title: "percent" for shares in assigned.kept_sizes.shares},
        hide_index=True,
        width="content",
    )
    with st.container():
        if assigned.kept_sizes.note:
            st.caption(safe(assigned.kept_sizes.note))
    with st.container():
        moves_to_new_rows(tab.periods, assigned, named, warnings)
    rows_with_results(table, results)
    with st.container(horizontal=True):
        for form, title in ROW_FORMATS.items():
            download_button(
                f"New rows as {title}",
                f"{PurePath(upload.name).stem}-assigned.{form}",
                partial(_assigned_writer, assigned, named, form),
            )
    return assigned


def rows_with_results(table: Table, results: dict[str, Any]) -> None:
    """Show the first rows as they were written, after their results."""
    first_results = {name: values[:MAX_SHOWN_ROWS] for name, values in results.items()}
    shown = with_results(table.cells.head(MAX_SHOWN_ROWS).reset_index(drop=True).apply(as_text), first_results)
    st.dataframe(
        shown,
        hide_index=True,
        height=table_height(len(shown), 280),
        column_order=[*results, *shown.columns[: -len(results)]],
        column_config={"flags": st.column_config.Column(width="large" if first_results["flags"].any() else None)},
    )


def table_height(rows: int, max_height: int) -> int:
    """Return the pixels that a table of this many rows needs, up to a maximum."""
    return min(max_height, 38 + 35 * rows)


def _assigned_writer(assigned: Assigned, named: Callable[[], Entry], form: str) -> Writer:
    return partial(
        rows_as_bytes, form, assigned.table, assigned.results(named().model.names) | assigned.confidence, None
    )


def shared_model(tab: Tab, project: Project) -> None:
    model = project.model
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(
            f"This is the model of {code(project.name)}, saved without its rows. It can assign new rows to its "
            f"{count(len(model.partition.clusters), 'cluster')}. It cannot draw maps, describe clusters, "
            "compare methods or train further."
            + (f" Verdict when it was saved: **{model.verdict.headline.lower()}**." if model.verdict else "")
        )
        st.button("Close the model", on_click=tab.close_model)
    schema = model.embedding.model.schema_
    clusters, needed = st.expander("Its clusters, and the columns that it needs", type="compact").columns(2)
    clusters.dataframe(
        pd.DataFrame({"Clusters": [cluster_title(number, model.names) for number in model.partition.clusters]}),
        hide_index=True,
    )
    needed.dataframe(pd.DataFrame({"Columns needed": schema.columns}), hide_index=True)
    new_rows(tab, lambda: project.entries[0])
