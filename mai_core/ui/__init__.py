"""Streamlit widgets and page state that the pages share."""
