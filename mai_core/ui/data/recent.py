"""The Data page's list of recent work."""

import math
import time

import streamlit as st

from mai_core.base.errors import InputError, count
from mai_core.project.autosave import AutosaveFolder
from mai_core.ui.common.session import has_host_token, visitors
from mai_core.ui.common.text import code, safe
from mai_core.workspace.server.autosave import Autosave, Recent, saved_line
from mai_core.workspace.server.tab import Tab

FIRST_LINES = 30


def recent_work(tab: Tab) -> None:
    with st.container():
        if lines := tab.visitor.recent():
            is_full = tab.visitor.is_autosave_full
            key = "recent work when full" if is_full else "recent work"  # so that it opens then
            with st.expander("Recent work", key=key, expanded=is_full or tab.workspace is None):
                for line in lines[:FIRST_LINES]:
                    _line(tab, line)
                if len(lines) > FIRST_LINES and st.toggle("Show older work", key="older work"):
                    for line in lines[FIRST_LINES:]:
                        _line(tab, line)
                st.caption(_about(tab.visitor.autosave))
        if has_host_token():
            _other_browsers(tab)


def _about(autosave: Autosave | None) -> str:
    if not (autosave and autosave.is_on):
        return "This server does not autosave your work. To keep it, save a project on the Hand over page."
    saved = "Your work is saved as you go, on the machine that runs the dashboard, for this browser alone."
    if autosave.max_days == math.inf:
        return f"{saved} It stays until you forget it."
    return f"{saved} This shared server removes work that has not changed for {autosave.max_days:g} days."


def _other_browsers(tab: Tab) -> None:
    """List the work that this browser's cookie does not lead to, so that losing a cookie loses nothing."""
    saved = [(folder, work_id) for folder in visitors().other_folders(tab.visitor) for work_id in folder.work_ids()]
    if not saved:
        return
    box = st.expander("Work saved by other browsers", key="other browsers", on_change="rerun")
    for folder, work_id in saved if box.open else []:
        with box, st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Move here", key=f"move {folder.path.name} {work_id}", on_click=_move, args=(tab, folder, work_id)
            )
            _describe(saved_line(folder, work_id), folder)


def _move(tab: Tab, folder: AutosaveFolder, work_id: str) -> None:
    assert tab.visitor.autosave
    try:
        tab.visitor.autosave.folder.take(work_id, folder)
    except InputError as error:
        tab.warning = str(error)


def _describe(line: Recent, folder: AutosaveFolder | None) -> None:
    facts = [count(line.rows, "row")] if line.rows else []
    if folder and (size := folder.size(line.id)):
        facts.append(time.strftime("saved %Y-%m-%d %H:%M", time.localtime(folder.version(line.id))))
        facts.append(f"{max(size / 2**20, 0.1):,.1f} MB")
    facts += [safe(line.steps)] if line.steps else []
    facts += [code(name) for name in line.cluster_names[-3:]]
    st.markdown(f"{code(line.name)} &nbsp; {' · '.join(facts)}", width="stretch")


def _line(tab: Tab, line: Recent) -> None:
    autosave = tab.visitor.autosave
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Open", key=f"open {line.id}", disabled=line.id == tab.open_id, on_click=tab.reopen, args=(line.id,))
        _describe(line, autosave.folder if autosave else None)
        with st.popover("Forget", type="tertiary", key=f"ask {line.id}"):
            st.caption("This removes the table, its runs and its names from the server. Your own file is not touched.")
            st.button("Forget it", key=f"forget {line.id}", on_click=tab.visitor.forget, args=(line.id,))
