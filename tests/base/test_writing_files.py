"""Writing a file keeps what it should, leaves nothing behind, and names the true cause of a failure."""

import errno
import subprocess
import sys
from pathlib import Path

import pytest

from mai_core import InputError
from mai_core.base.files import atomic_file
from mai_core.cli import commands, main

ROOT = Path(__file__).parents[2]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX permissions or limits")


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_overwriting_keeps_the_permissions(tmp_path, mode):
    (path := tmp_path / "out").touch()
    path.chmod(mode)
    with atomic_file(path) as file:
        assert {found.stat().st_mode & 0o777 for found in tmp_path.iterdir()} == {mode}
        file.write(b"new")
    assert (path.stat().st_mode & 0o777, path.read_text()) == (mode, "new")


def test_a_killed_saves_draft_goes_and_a_live_one_stays(tmp_path):
    path = tmp_path / "out [1].csv"
    killed = "import os, sys\nfrom mai_core.base.files import *\nwith atomic_file(sys.argv[1]): os._exit(1)"
    subprocess.call([sys.executable, "-c", killed, path], cwd=ROOT)
    assert [found.suffix for found in tmp_path.iterdir()] == [".part"]
    with atomic_file(path) as slow:
        with atomic_file(path) as quick:
            quick.write(b"quick")
        slow.write(b"slow")
    assert [found.read_text() for found in tmp_path.iterdir()] == ["slow"]


def test_a_file_that_excel_holds_is_refused_before_the_work(tmp_path, monkeypatch, capsys):
    (held := tmp_path / "out.xlsx").write_text("old")
    real_open = Path.open

    def open_as_windows_does(path, *arguments, **options):
        if path == held:
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_as_windows_does)
    monkeypatch.setattr(commands.Arguments, "read", lambda *_: pytest.fail("the work began"))
    assert main(["cluster", "table.csv", "--out", str(held)]) == 2
    assert "such as Excel, has it open" in capsys.readouterr().err


@pytest.mark.parametrize(("code", "is_full"), [(errno.ENOSPC, True), (errno.EROFS, False), (errno.EACCES, False)])
def test_only_a_full_disk_is_blamed_on_space(tmp_path, code, is_full):
    with pytest.raises(InputError) as caught, atomic_file(tmp_path / "out"):
        raise OSError(code, "The cause")
    assert "The cause" in str(caught.value)
    assert ("Free some space" in str(caught.value)) == is_full


@pytest.mark.slow
@posix_only
@pytest.mark.parametrize("flag", ["--profile", "--out"])
def test_a_workbook_that_cannot_be_written_gets_one_message(mixed, tmp_path, flag):
    mixed.to_csv(table := tmp_path / "table.csv", index=False)
    with_small_files = (
        "import resource, sys; from mai_core.cli import main\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)); sys.exit(main(sys.argv[1:]))"
    )
    flags = ["cluster", table, "-k", "2", "--method", "plain", flag, tmp_path / "out.xlsx"]
    run = subprocess.run([sys.executable, "-Bc", with_small_files, *flags], cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 2
    assert run.stderr.startswith("mai: Cannot write") and run.stderr.count("\n") == 1, run.stderr
    assert list(tmp_path.iterdir()) == [table]
