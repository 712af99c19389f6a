"""The Hand over page's profile table, rules and files."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import streamlit as st

from mai_core.base.progress import Progress
from mai_core.explain.profile_table import LEGEND, profile_table
from mai_core.explain.tree import Tree, default_tree
from mai_core.export.downloads import embedding_file, rows_file, vectors_fit
from mai_core.export.html_report import html_report
from mai_core.export.sql import sql_select
from mai_core.export.summary import python_snippet
from mai_core.export.workbook import profile_workbook
from mai_core.figures.profile_table import profile_html
from mai_core.figures.tree import tree_chart
from mai_core.project.contents import Entry, Project
from mai_core.project.file import project_bytes
from mai_core.ui import widgets
from mai_core.ui.charts import chart
from mai_core.ui.downloads import ROW_FORMATS, download_button
from mai_core.ui.session import current_tab
from mai_core.ui.text import code
from mai_core.ui.waiting import ready, watch
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.state import Workspace


def _offer(
    ws: Workspace, analysis: Analysis, label: str, suffix: str, write: Callable[[Entry, Progress], bytes], **more: bool
) -> None:
    """The file has the names that the clusters have when it is asked for."""
    file_name = PurePath(analysis.dataset.name).stem + suffix
    download_button(label, file_name, lambda: partial(write, ws.named_entry(analysis)), **more)


def _tree(ws: Workspace, analysis: Analysis) -> Tree:
    trees = analysis.trees().result
    return trees.get(ws.view.tree_depth.value) or default_tree(trees)


def files(ws: Workspace, analysis: Analysis) -> None:
    dataset, found, profiles = analysis.dataset, analysis.segmentation().result, analysis.profiles().result
    offer, with_rows, with_confidence = partial(_offer, ws, analysis), ws.view.report_rows, ws.view.rows_confidence

    def write_rows(form: str, entry: Entry, progress: Progress) -> bytes:
        return rows_file(dataset, form, entry, progress, with_confidence.value)

    people, systems, later = st.columns(3, border=True)
    with people:
        st.markdown("**For a colleague**")
        with st.container():
            is_waiting = watch([analysis.trees(), analysis.own_map(), analysis.verdict()]) or not analysis.trees().done
        with st.container(horizontal=True):
            offer(
                "Report",
                "-report.html",
                lambda entry, _: html_report(entry, profiles, _tree(ws, analysis), with_rows.value),
                disabled=is_waiting,
            )
            offer(
                "Workbook",
                "-profile.xlsx",
                lambda entry, _: profile_workbook(entry.segmentation, profiles, _tree(ws, analysis)),
                disabled=is_waiting,
            )
        st.caption(
            "Both give the segments, the profile table, the rules and the method. The report opens offline and prints."
        )
        widgets.tick("Put individual rows in the report", with_rows.value, with_rows.set)
        if with_rows.value:
            st.warning("The report will show whole rows, with IDs and ignored columns, in tables and on the map.")
    with systems:
        st.markdown("**Your rows**, with their cluster and its name")
        with st.container(horizontal=True):
            for form, title in ROW_FORMATS.items():
                offer(title, f"-clusters.{form}", partial(write_rows, form))
            form = "csv" if len(dataset) <= 5_000 else "parquet"
            offer("Embedding", f"-embedding.{form}", partial(embedding_file, dataset, form))
        widgets.tick("Add confidence and the second-best cluster", with_confidence.value, with_confidence.set)
        if not vectors_fit(dataset, found):
            st.caption("The whole embedding is too large, so its file holds the leading principal axes.")
    with later:
        st.markdown("**Save**, to reopen on the Data page without training")
        with st.container(horizontal=True):
            offer("Project", ".mai", lambda entry, _: project_bytes(Project.of(entry, ws.kept.values())))
            offer("Model only", "-model.mai", lambda entry, _: project_bytes(Project.of(entry).without_rows()))
        st.caption(
            "The model alone assigns new rows but has no maps or profiles. It still holds column names, categories "
            "and ranges, and for DBSCAN or HDBSCAN the vectors of up to 4,000 rows."
        )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**For slides**, the camera on any chart saves it as", width="content")
        choice = current_tab().image_format
        widgets.segments("Image format", ("png", "svg"), choice.value, choice.set, str.upper)
    st.markdown("**Repeat this run in Python**")
    st.code(python_snippet(found, ws.loaded.file_name), wrap_lines=True)


def profile(ws: Workspace, analysis: Analysis) -> None:
    found, profiles, view = analysis.segmentation().result, analysis.profiles().result, ws.view.profile_figures
    lines = ws.results.latest("profile table", profiles, lambda: profile_table(profiles))
    widgets.segments("Show", ("Figures", "Index"), view.value, view.set)
    st.caption(f"{LEGEND} An index of 100 equals the whole table.")
    st.html(profile_html(profiles, lines, ws.names_of(found), as_index=view.value == "Index"))


def rules(ws: Workspace, analysis: Analysis) -> None:
    if not ready(job := analysis.trees()):
        return
    found, tree, named = ws.named_entry(analysis).segmentation, _tree(ws, analysis), ws.view.sql_table
    usual = default_tree(job.result).depth

    def title(depth: int) -> str:
        return f"{depth}: {job.result[depth].agreement:.0%} agree{' (suggested)' * (depth == usual)}"

    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.select("Depth", job.result, tree.depth, ws.view.tree_depth.set, title, width=260)
        st.markdown(tree.words, width="stretch")
    if tree.columns:
        st.markdown("**To place someone new, ask:** " + " · ".join(code(column.title) for column in tree.columns))
    reached = {leaf.cluster for _, leaf in tree.root.paths()}
    if missed := [str(cluster) for cluster in found.partition.clusters if cluster not in reached]:
        st.warning(
            f"No rule leads to cluster {' or '.join(missed[:8])}. A deeper tree may, if the cluster is large enough."
        )
    chart(tree_chart(tree, found.names), "tree")
    st.caption("An empty cell answers no. Agreement is cross-validated in four folds.")

    def table_name() -> str:
        return named.value.strip() or PurePath(analysis.dataset.name).stem

    with st.container(horizontal=True, vertical_alignment="bottom"):
        widgets.text("The table's name in your database", named.value, named.set, placeholder=table_name(), width=320)
        _offer(
            ws, analysis, "SQL", ".sql", lambda entry, _: sql_select(entry.segmentation, tree, table_name()).encode()
        )
    sql = ws.results.latest(
        "sql", (tree, table_name(), *found.names.items()), lambda: sql_select(found, tree, table_name())
    )
    st.code(sql, "sql", height=360)
