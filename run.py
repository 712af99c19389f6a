"""Set up .venv, then open the dashboard (`python run.py`) or run the tests (`python run.py test`).

Further arguments go to Streamlit or to pytest.
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(requirements: str) -> None:
    """Install once, and again whenever a requirements file changes."""
    wanted = (ROOT / "requirements.txt").read_text() + (ROOT / requirements).read_text()
    stamp = VENV / f"installed-{requirements}"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing {requirements} into .venv. The first time takes a few minutes.", flush=True)
    if not PYTHON.with_name("pip.exe" if os.name == "nt" else "pip").exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    if subprocess.call([PYTHON, "-m", "pip", "install", "-r", requirements], cwd=ROOT):
        sys.exit("The install failed. See pip's message above, then run this again.")
    stamp.write_text(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("MAI Explorer needs Python 3.11 or newer.")
    testing = arguments[:1] == ["test"]
    install("requirements-dev.txt" if testing else "requirements.txt")
    command = ["pytest", *arguments[1:]] if testing else ["mai_core", "app", *arguments]
    try:
        return subprocess.call([PYTHON, "-m", *command], cwd=ROOT)
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
