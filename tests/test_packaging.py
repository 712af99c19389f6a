import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import run
from mai_core.data.samples import manifest

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def test_the_samples_and_no_other_tables_ship():
    targets = PROJECT["tool"]["hatch"]["build"]["targets"]
    for listed in (targets["wheel"]["force-include"], targets["sdist"]["include"]):
        shipped = {Path(name).name for name in listed if "sample_data" in name}
        assert shipped == {"manifest.json", *(f"{name}.csv" for name in manifest())}


def test_every_dependencys_lower_bound_is_its_tested_version():
    bounds = {entry.split(",")[0].replace(">=", "==") for entry in PROJECT["project"]["dependencies"]}
    assert bounds == set((ROOT / "requirements.txt").read_text().split())


@pytest.mark.parametrize(
    ("machine", "words"),
    [
        (((3, 15), "Linux", "x86_64", ""), "this is 3.15"),
        (((3, 9), "Windows", "amd64", ""), "this is 3.9"),
        (((3, 12), "Darwin", "x86_64", "15.1"), "Intel Macs"),
        (((3, 12), "Darwin", "arm64", "13.6"), "macOS 14"),
        (((3, 12), "Windows", "arm64", ""), "for x86"),
        (((3, 12), "Linux", "aarch64", ""), "compiler"),
    ],
)
def test_a_machine_that_cannot_install_is_told_first(machine, words, monkeypatch):
    monkeypatch.setattr(run.shutil, "which", lambda _: None)
    assert words in run.obstacle(*machine)
    assert run.obstacle((3, 14), "Darwin", "arm64", "14.0") is run.obstacle((3, 11), "Windows", "amd64", "") is None


def test_a_failed_install_is_not_built_upon(tmp_path, monkeypatch):
    monkeypatch.setattr(run, "VENV", tmp_path / ".venv")
    monkeypatch.setattr(run, "PYTHON", run.VENV / run.PYTHON.relative_to(ROOT / ".venv"))
    monkeypatch.setattr(run, "obstacle", lambda *_: None)
    # Installing pip takes seconds, and only its presence is looked at.
    pip = run.PYTHON.with_name(f"pip{run.PYTHON.suffix}")
    monkeypatch.setattr(run.venv.EnvBuilder, "_setup_pip", lambda *_: pip.touch())
    monkeypatch.setattr(run.subprocess, "call", lambda *_, **__: 1)
    with pytest.raises(SystemExit, match="install failed"):
        run.install("requirements.txt")
    (left_over := run.VENV / "half-installed").touch()
    monkeypatch.setattr(run.subprocess, "call", lambda *_, **__: 0)
    run.install("requirements.txt")
    assert not left_over.exists() and run.PYTHON.exists()


@pytest.mark.slow
def test_samples_are_read_whole(sample):
    assert {name: len(sample(name)) for name in manifest()} == {
        name: entry["rows"] for name, entry in manifest().items()
    }


def test_streamlit_is_held_to_the_tested_minor_version():
    (entry,) = (entry for entry in PROJECT["project"]["dependencies"] if entry.startswith("streamlit"))
    major, minor, _ = entry.removeprefix("streamlit>=").partition(",")[0].split(".")
    assert entry.endswith(f",<{major}.{int(minor) + 1}")


@pytest.mark.skipif(sys.platform == "win32", reason="it sends Ctrl-C as a POSIX signal")
def test_ctrl_c_lets_the_server_finish(tmp_path):
    server = (
        "import os, pathlib, signal, time\n"
        "try:\n"
        "    time.sleep(0.5); os.killpg(0, signal.SIGINT); time.sleep(60)\n"
        "except KeyboardInterrupt:\n"
        "    time.sleep(1); pathlib.Path('saved').touch()\n"
    )
    launcher = (
        "import signal, subprocess, sys, run\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "sys.exit(run.wait_for(subprocess.Popen([sys.executable, '-c', sys.argv[1]], cwd=sys.argv[2])))"
    )
    # A session of its own, so that the signal reaches those two processes alone.
    status = subprocess.call([sys.executable, "-c", launcher, server, tmp_path], cwd=ROOT, start_new_session=True)
    assert status == 130 and (tmp_path / "saved").exists()
