"""Writing a file so that a failure leaves the old one in place, and says what really went wrong."""

import errno
import glob
import os
import secrets
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from mai_core.base.errors import InputError, quote

FilePath = str | os.PathLike[str]

TOKEN_BYTES = 4  # in a draft's name, so that two saves of one file do not share a draft
HELD_OPEN = "another program, such as Excel, has it open. Close it there, or choose another name."
NO_FOLDER = "Give a file name in a folder that exists."
REMEDIES = {
    errno.ENOSPC: "Free some space, or choose another place.",
    errno.EDQUOT: "Free some space, or choose another place.",
    errno.EACCES: "Make it writable, or choose another place.",
    errno.ENAMETOOLONG: "Choose a shorter name.",
}
# Endings that tell other programs how to open a file. Any other ending, such as .txt or .tmp, claims nothing.
FORMAT_ENDINGS = {
    *("csv", "tsv", "xlsx", "xlsm", "xlsb", "xls", "ods", "numbers", "parquet", "feather", "arrow", "arff"),
    *("sav", "por", "dta", "xpt", "sas7bdat", "rds", "rdata", "pkl", "db", "sqlite", "zip", "gz", "bz2", "xz"),
    *("json", "jsonl", "xml", "html", "htm", "pdf", "doc", "docx", "ppt", "pptx", "png", "svg", "sql", "mai"),
}


def ending_of(path: FilePath) -> str:
    """Return the name's ending in lower case, without its dot."""
    return Path(path).suffix.lower().removeprefix(".")


def check_output(path: FilePath, endings: Collection[str], others: Iterable[FilePath] = ()) -> None:
    """Refuse a file that would replace one of the `others`, whose name claims another format, or that is locked."""
    if any(_is_same_file(path, other) for other in others):
        raise InputError(f"Writing {quote(path, 200)} would overwrite another file of this run. Choose another name.")
    if ending_of(path) in FORMAT_ENDINGS.difference(endings):
        choices = " or ".join(f".{ending}" for ending in endings)
        raise InputError(f"Cannot write {quote(path, 200)} in the format that its name says. It must end in {choices}.")
    check_writable(path)


def _is_same_file(path: FilePath, other: FilePath) -> bool:
    """Tell whether two names lead to one file, as links do, and names in another letter case on some disks."""
    try:
        return Path(path).samefile(other)
    except OSError:  # one of them is yet to be written
        return os.path.realpath(path) == os.path.realpath(other)


def check_writable(path: FilePath) -> None:
    """Raise `InputError` if `atomic_file` could not write there. Call it before the work, so that none is wasted."""
    with _explained(path):
        if _is_stream(path):
            return
        target = Path(path).resolve()
        if target.is_dir() or not target.parent.is_dir():
            raise InputError(f"Cannot write {quote(path, 200)}. {NO_FOLDER}")
        if target.exists():
            target.open("ab").close()  # which changes nothing, and fails if the file is locked or read-only
        draft = _new_draft(target)
        draft.touch()
        draft.unlink(missing_ok=True)


@contextmanager
def atomic_file(path: FilePath, mode: int = 0o666) -> Iterator[IO[bytes]]:
    """Open a file that replaces `path` only once it is whole.

    It keeps the permissions of the file that it replaces, as far as `mode` allows them.
    """
    check_writable(path)
    with _explained(path):
        if _is_stream(path):
            with Path(path).open("wb") as file:
                yield file
            return
        target = Path(path).resolve()
        _remove_abandoned_drafts(target)
        draft = _new_draft(target)
        try:
            with _open_draft(draft, target, mode) as file:
                with suppress(OSError):  # some network drives have no locks
                    _lock(file)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def _is_stream(path: FilePath) -> bool:
    """Tell a pipe or a device, which must be written to and not replaced."""
    place = Path(path)
    return place.exists() and not place.is_file() and not place.is_dir()


def _new_draft(target: Path) -> Path:
    return target.with_name(f".{target.name}.{secrets.token_hex(TOKEN_BYTES)}.part")


def _open_draft(draft: Path, target: Path, mode: int) -> IO[bytes]:
    """Create the draft with the target's permissions, so that it is never readable by more people."""
    old = target.stat() if target.exists() else None
    if old:
        mode &= old.st_mode
    draft.touch(mode)
    if old and sys.platform != "win32":
        with suppress(OSError):  # some drives have no permissions
            draft.chmod(mode)  # in full, whatever the umask took away
            os.chown(draft, -1, old.st_gid)
    return draft.open("wb")


def _lock(file: IO[bytes]) -> None:
    """Mark a draft as in use until it is closed or its process dies. Raise `OSError` if it is in use already.

    Windows needs no mark, since it refuses to remove an open file.
    """
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _remove_abandoned_drafts(target: Path) -> None:
    """Remove what killed saves of this file left behind."""
    any_token = "[0-9a-f]" * (2 * TOKEN_BYTES)
    for draft in target.parent.glob(f".{glob.escape(target.name)}.{any_token}.part"):
        with suppress(OSError):  # another save is writing it
            with draft.open("r+b") as file:
                _lock(file)
            draft.unlink()


@contextmanager
def _explained(path: FilePath) -> Iterator[None]:
    """Turn the system's refusal into a message with its cause and remedy."""
    try:
        yield
    except OSError as error:
        if _is_held_open(path, error):
            raise InputError(f"Cannot write {quote(path, 200)}: {HELD_OPEN}") from None
        remedy = REMEDIES.get(error.errno or 0, "Choose another place.")
        raise InputError(f"Cannot write {quote(path, 200)}: {error.strerror or error}. {remedy}") from None


def _is_held_open(path: FilePath, error: OSError) -> bool:
    """Tell a lock from a lack of permission. Windows reports both alike, so see whether the permissions allow it."""
    if error.errno != errno.EACCES:
        return error.errno in (errno.EBUSY, errno.ETXTBSY)
    target = Path(path).resolve()
    is_about_target = str(target) in map(str, (error.filename, error.filename2))
    return is_about_target and os.access(target, os.W_OK)
