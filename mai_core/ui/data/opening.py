"""The Data page's ways in: an upload and how it is read, recent work, the samples, the toys and painting."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import streamlit as st

from mai_core.data.samples import manifest
from mai_core.reading.formats.delimited import ONE_COLUMN
from mai_core.reading.table import Dialect, Table
from mai_core.ui.common.navigation import go_button, go_next
from mai_core.ui.common.text import code
from mai_core.ui.common.waiting import ready
from mai_core.ui.data.recent import recent_work
from mai_core.ui.internals import UploadedFile, release_upload
from mai_core.ui.paint import paint_panel
from mai_core.ui.toys.gallery import toy_gallery
from mai_core.workspace import tables
from mai_core.workspace.server.tab import Tab
from mai_core.workspace.state.loading import Upload
from mai_core.workspace.workspace import Workspace

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces", ONE_COLUMN: "none"}
ENCODINGS = [
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1254",
    "mac_roman",
    "cp850",
    "cp932",
    "gb18030",
    "big5",
    "cp949",
]
MARKS = {".": "point", ",": "comma"}
ORDERS = {True: "day first", False: "month first"}
UPLOAD_LABEL = "Upload a table (CSV, Excel, SPSS, Stata, SAS, Parquet and more) or a saved .mai project"
CARDS_A_LINE = 4


def uploader(label: str, name: str, take: Callable[[Upload], object]) -> None:
    """Each file is handed to `take` and then removed from Streamlit, which would keep it as long as the tab."""
    key = f"{name} {st.session_state.setdefault(f'{name} turn', 0)}"

    def arrived() -> None:
        # The browser can report a file once more after it was removed here.
        if isinstance(file := st.session_state.get(key), UploadedFile):
            st.session_state[f"{name} turn"] += 1
            take(Upload(file.name, file.getvalue()))
            release_upload(file)

    st.file_uploader(label, key=key, on_change=arrived)


def ways_in(tab: Tab) -> None:
    """Draw every way to open a table. Once one is open they fold away, unless work must be forgotten to save it."""
    ws = tab.workspace
    is_folded = bool(ws) and not tab.visitor.is_autosave_full
    with st.container():
        key = f"ways in {tab.open_id}"  # so that it closes when another table opens
        fold = st.expander("Open another table", key=key, type="compact", on_change="rerun") if is_folded else None
        with fold or st.container():
            uploader(UPLOAD_LABEL, "upload", tab.open_upload)
            place = st.container()
            if not fold or fold.open:
                recent_work(tab)
                _examples(tab)
    # What became of an upload stands right under the uploader, and in sight when that is folded away.
    outside = st.container()
    with outside if fold and not fold.open else place:
        _upload_progress(tab)
        if tab.model:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.success(f"The model of {code(tab.model.name)} is open. It was saved without its rows.")
                go_button("Assign new rows", "handover", primary=True)


def _upload_progress(tab: Tab) -> None:
    with st.container():
        if not tab.attempt:
            return
        upload, job = tab.attempt
        if ready(job):
            st.rerun()
        if job.error:
            with st.container(horizontal=True, vertical_alignment="center"):
                unharmed = " Your table and results are as they were." if tab.workspace else ""
                st.caption(f"{code(upload.name)} was not loaded.{unharmed}")
                st.button("Dismiss", on_click=tab.dismiss_upload)
            if not upload.is_project:
                with st.expander("Read it another way"):
                    reading_form(upload, None, tab.open_upload)


def reading_form(upload: Upload, table: Table | None, read: Callable[[Upload], object]) -> None:
    asked = upload.dialect
    as_read = table.dialect if table else Dialect()

    def box(label: str, field: str, titles: dict) -> object:
        detected = getattr(as_read, field) if getattr(asked, field) is None else None
        automatic = "Detect" if detected is None else f"Detected: {titles.get(detected, detected)}"
        options = [None, *titles]
        chosen = st.selectbox(
            label,
            range(len(options)),
            options.index(getattr(asked, field)),
            lambda at: titles[options[at]] if at else automatic,
        )
        return options[chosen]

    with st.form(f"reading {id(upload)}", border=False):
        with st.container(horizontal=True):
            changes = {}
            if table and table.sheets:
                changes["sheet"] = box("Sheet", "sheet", {name: name for name in table.sheets})
            if not table or as_read.separator:
                changes["separator"] = box("Separator", "separator", SEPARATORS)
            if not table or as_read.encoding:
                changes["encoding"] = box("Encoding", "encoding", {name: name for name in ENCODINGS})
            if not table or as_read.header_row is not None:
                changes["header_row"] = box(
                    "Header", "header_row", {0: "none"} | {row: f"row {row}" for row in range(1, 101)}
                )
            changes["decimal"] = box("Decimal mark", "decimal", MARKS)
            changes["day_first"] = box("Dates", "day_first", ORDERS)
        changes["keep_totals"] = st.checkbox("Keep rows that look like totals or footnotes", asked.keep_totals)
        if st.form_submit_button("Read again"):
            read(replace(upload, dialect=replace(asked, **changes)))  # type: ignore[arg-type]
            st.rerun()


def train_and_go(ws: Workspace, page: str) -> None:
    """Train, and go to that page. If it has a question about the roles, the answer starts the training instead."""

    def start() -> None:
        if not ws.columns.suggestions and (ws.needs_run or page == "train"):
            ws.training.start()

    ws.ask(start)  # with whatever was typed just before the click
    go_next(page)


def cluster_button(key: str, workspace: Callable[[], Workspace], is_primary: bool, disabled: bool = False) -> None:
    st.button(
        "Cluster it",
        key=key,
        icon=":material/play_arrow:",
        type="primary" if is_primary else "secondary",
        disabled=disabled,
        on_click=lambda: train_and_go(workspace(), "clusters"),
    )


def _examples(tab: Tab) -> None:
    with st.container(gap="xsmall"):
        st.header("Or try a toy table", anchor=False)
        toy_gallery(tab)
        box = st.expander("Paint your own", key="paint box", type="compact", on_change="rerun")
        if box.open:
            with box:
                paint_panel(tab)
    st.header("Or start with a sample", anchor=False)
    samples = list(manifest().items())
    for start in range(0, len(samples), CARDS_A_LINE):
        for column, (name, entry) in zip(st.columns(CARDS_A_LINE), samples[start:], strict=False):
            with column.container(border=True, height="stretch", gap="xsmall"):
                st.markdown(f"**{entry['title']}**", help=entry["credit"])
                st.markdown(entry["about"])
                st.space("stretch")
                st.caption(" · ".join(filter(None, [f"{entry['rows']:,} rows", entry.get("short_name")])))
                with st.container(horizontal=True):
                    cluster_button(f"run {name}", partial(_ready_sample, tab, name), is_primary=name == "penguins")
                    st.button("Columns", f"open {name}", type="tertiary", on_click=_open_sample, args=(tab, name))


def _open_sample(tab: Tab, name: str) -> None:
    tab.open_sample(name)


def _ready_sample(tab: Tab, name: str) -> Workspace:
    return tables.roll_up_as_offered(tab.open_sample(name))
