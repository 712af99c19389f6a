import sys

from mai_core.base.paths import APP_FOLDER


def launch(flags: list[str]) -> int:
    """Through Streamlit's own entry point: only that honours the config file beside app.py."""
    from streamlit.web import cli

    sys.argv = ["streamlit", "run", str(APP_FOLDER / "app.py"), *flags]
    return cli.main() or 0
