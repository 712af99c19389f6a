"""The Data page's ways in: an upload, how it is read, and the samples."""

from dataclasses import replace

import streamlit as st

from mai_core.samples import manifest
from mai_core.tables.delimited import ONE_COLUMN
from mai_core.tables.table import Dialect, Table
from mai_core.ui.shell import page
from mai_core.ui.text import code
from mai_core.ui.waiting import ready
from mai_core.workspace.loading import Upload
from mai_core.workspace.state import Workspace

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces", ONE_COLUMN: "none"}
ENCODINGS = ["utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "mac_roman", "cp850", "cp932", "gb18030", "big5", "cp949"]
MARKS = {".": "point", ",": "comma"}
ORDERS = {True: "day first", False: "month first"}


def take_upload(key: str) -> Upload | None:
    """The file just given to an uploader, which is then emptied so that the server holds one copy."""
    turn = st.session_state.setdefault(f"{key} turn", 0)
    file = st.session_state.get(f"{key} {turn}")
    if file is None:
        return None
    st.session_state[f"{key} turn"] += 1
    return Upload(file.name, file.getvalue())


def uploader(label: str, key: str) -> None:
    st.file_uploader(label, key=f"{key} {st.session_state[f'{key} turn']}")


def upload_box(ws: Workspace) -> None:
    if upload := take_upload("upload"):
        ws.open_upload(upload)
    uploader("Upload a table (CSV or other text, Excel .xlsx, Parquet) or a saved .mai project", "upload")
    if not ws.attempt:
        return
    upload, job = ws.attempt
    with st.container():
        if ready(job):
            st.rerun()
        if job.error:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(
                    f"{code(upload.name)} was not loaded."
                    + (" Your table and results are as they were." if ws.dataset else "")
                )
                st.button("Dismiss", on_click=setattr, args=(ws, "attempt", None))
            if not upload.is_project:
                with st.expander("Read it another way"):
                    reading_form(ws, upload, None)


def reading_form(ws: Workspace, upload: Upload, table: Table | None) -> None:
    asked, found = upload.dialect, table.dialect if table else Dialect()

    def box(label: str, field: str, titles: dict) -> object:
        detected = getattr(found, field) if getattr(asked, field) is None else None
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
            if not table or found.separator:
                changes["separator"] = box("Separator", "separator", SEPARATORS)
                changes["encoding"] = box("Encoding", "encoding", {name: name for name in ENCODINGS})
            if not table or found.header_row is not None:
                changes["header_row"] = box(
                    "Header", "header_row", {0: "none"} | {row: f"row {row}" for row in range(1, 101)}
                )
            changes["decimal"] = box("Decimal mark", "decimal", MARKS)
            changes["day_first"] = box("Dates", "day_first", ORDERS)
        changes["keep_totals"] = st.checkbox("Keep rows that look like totals or footnotes", asked.keep_totals)
        if st.form_submit_button("Read again"):
            ws.open_upload(replace(upload, dialect=replace(asked, **changes)))  # type: ignore[arg-type]
            st.rerun()


def sample_cards(ws: Workspace) -> None:
    samples = list(manifest().items())
    for start in range(0, len(samples), 4):
        for column, (name, entry) in zip(st.columns(4), samples[start : start + 4], strict=False):
            with column.container(border=True, height="stretch", gap="xsmall"):
                st.markdown(f"**{entry['title']}** &nbsp; :gray[{entry['rows']:,} rows]", help=entry["credit"])
                st.caption(entry["about"])
                st.space("stretch")
                with st.container(horizontal=True):
                    run = st.button(
                        "Cluster it",
                        key=f"run {name}",
                        icon=":material/play_arrow:",
                        type="primary" if name == "penguins" else "secondary",
                    )
                    look = st.button("Columns", key=f"open {name}", type="tertiary")
            if run or look:
                ws.open_sample(name)
            if run:
                ws.train()
                st.switch_page(page("train"))
            if look:
                st.rerun()
