import os
import signal
import sys
from pathlib import Path

from mai_core.base.errors import InputError, quote
from mai_core.base.paths import APP_FOLDER, FILE_TO_OPEN


def launch(flags: list[str], file: Path | None = None) -> int:
    """Through Streamlit's own entry point: only that honours the config file beside app.py."""
    if file:
        if not file.is_file() or not os.access(file, os.R_OK):
            raise InputError(f"Cannot open {quote(file, 200)}. Check the path, or see mai --help for the commands.")
        os.environ[FILE_TO_OPEN] = str(file.resolve())
    from streamlit.web import cli

    # Once it has stopped, the server raises Ctrl-C's signal again, which Streamlit's command would call a failure.
    signal.signal(signal.SIGINT, lambda *_: sys.exit(0))
    sys.argv = ["streamlit", "run", str(APP_FOLDER / "app.py"), *flags]
    return cli.main() or 0
