"""Where the dashboard's scripts and samples are: inside the package once installed, beside it in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
FILE_TO_OPEN = "MAI_FILE_TO_OPEN"  # the variable by which `mai FILE` tells the dashboard
