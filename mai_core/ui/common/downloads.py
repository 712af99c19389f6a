"""Download buttons, and the tray in which their files arrive.

Streamlit's own deferred download would run the function of an earlier page run, without a name typed since, and would
swallow our error messages. So a click starts a job, and the browser saves its file when it is done.
"""

from collections.abc import Callable

import streamlit as st

from mai_core.ui.common.session import current_tab
from mai_core.ui.common.text import code
from mai_core.ui.common.waiting import QUICK, show_failure, watch
from mai_core.workspace.server.downloads import Downloads, Writer

ROW_FORMATS = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet"}


def download_button(label: str, file_name: str, prepare: Callable[[], Writer], disabled: bool = False) -> None:
    st.button(
        label,
        icon=":material/download:",
        on_click=current_tab().downloads.ask,
        args=(file_name, prepare),
        disabled=disabled,
    )


def download_tray(downloads: Downloads) -> list[str]:
    """Returns the keys of the finished files' buttons."""
    finished = []
    with st.container(key="tray", gap="xsmall"):
        for file in downloads.files:
            file.job.wait(QUICK)
            with st.container(border=True, gap="xsmall"):
                pending = watch([file.job])
                note = ""
                with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                    st.markdown(code(file.file_name), width="stretch")
                    if not pending and file.job.done:
                        finished.append(f"file-{file.id}")
                        data, note = file.data_and_note
                        st.download_button("Save again", data, file.file_name, key=finished[-1], on_click="ignore")
                    st.button(
                        "Close", key=f"close {file.id}", type="tertiary", on_click=downloads.dismiss, args=(file,)
                    )
                if note:
                    st.caption(note)
                show_failure(file.job)
    return finished
