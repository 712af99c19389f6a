"""The first thing that a browser sees. It imports little, so that a cold server shows it at once."""

from pathlib import Path

import streamlit as st

from mai_core.ui.common.navigation import current_page, go_if_asked

HERE = Path(__file__).parent


def run_app() -> None:
    # Our own file: a Material icon in the browser's tab is fetched from Google.
    st.set_page_config("MAI Explorer", HERE / "icon.svg", layout="wide")
    page = current_page()
    go_if_asked()
    st.logo(HERE / "logo.svg", size="large")
    st.html(HERE / "style.css")
    with st.container(), st.spinner("MAI Explorer is starting. The first page takes a few seconds."):
        from mai_core.ui.shell import run_page  # with all the numerical libraries
    run_page(page)
