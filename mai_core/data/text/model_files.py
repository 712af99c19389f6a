"""Where a pretrained text model's files are, which models may be used, and downloading one when that is asked for."""

import hashlib
import io
import os
import re
from concurrent.futures import wait
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from mai_core.base.errors import InputError, quote, quote_some
from mai_core.base.progress import Progress, meanwhile
from mai_core.data.text.model_parts import missing_from_folder, missing_from_snapshot

MORE_MODELS = "MAI_TEXT_MODELS"  # the variable that lists further names or folders for the dashboard, with commas
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
REVISION = re.compile(r"[0-9a-f]{40}")
PATTERNS = ("*.json", "*.txt", "*.model", "*.safetensors")  # settings, vocabularies and weights; never code or pickles
LONGEST_NAME = 200  # in a message
REPORT_SECONDS = 0.25


class Listing(NamedTuple):
    title: str
    megabytes: int | None = None


LISTED = {  # the first is the one to suggest, since an English model fails without a word on other languages
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": Listing("Pretrained, 50 languages", 490),
    "sentence-transformers/all-MiniLM-L6-v2": Listing("Pretrained, English only", 90),
}
_allowed: set[str] = set()


def offered_models() -> dict[str, Listing]:
    """Return the models that the dashboard offers, by name."""
    more = [_settled(name.strip()) for name in os.environ.get(MORE_MODELS, "").split(",") if name.strip()]
    return LISTED | {name: Listing(name) for name in more if name not in LISTED}


def allow(name: str) -> None:
    """Let this process use a model that its own user has named. No upload to a dashboard leads here."""
    _allowed.add(name)


def check_extra() -> None:
    if not find_spec("sentence_transformers"):
        raise InputError(
            "A pretrained text model needs a package that is not installed. Run “pip install sentence-transformers” "
            "in the environment of MAI Explorer, whose extra “text” also brings it."
        )


def _settled(name: str) -> str:
    """Write a folder as its whole path, which is how it is told from a name on the hub."""
    path = Path(name).expanduser()
    return str(path.resolve()) if name and os.path.isdir(path) else name  # noqa: PTH112  (it never raises)


def is_folder(name: str) -> bool:
    return not HUB_NAME.fullmatch(name)


def is_here(name: str, revision: str | None = None) -> bool:
    """Tell whether the model can be used with no download."""
    return Path(name).is_dir() if is_folder(name) else _downloaded(name, revision) is not None


def obtain(asked: str, progress: Progress, may_download: bool = True) -> tuple[str, str]:
    """Return the name and revision of a folder, `name` or `name@revision`. Download it if it is not here."""
    check_extra()
    name, _, revision = asked.partition("@")
    if Path(folder := _settled(asked)).is_absolute() and is_here(folder):
        if missing := missing_from_folder(Path(folder)):
            raise InputError(
                f"The text model {quote(folder, LONGEST_NAME)} is incomplete: it lacks {quote_some(missing)}. Copy "
                "the whole model into that folder."
            )
        allow(folder)
        return folder, _digest(Path(folder))
    if is_folder(name) or (revision and not REVISION.fullmatch(revision)):
        raise InputError(
            f"The text model {quote(asked, LONGEST_NAME)} is neither a folder nor a model's name. Give a folder, or a "
            f"name such as {quote(next(iter(LISTED)))}, which may end in @ and a revision of 40 characters."
        )
    snapshot = _downloaded(name, revision or None)
    if not snapshot and not may_download:
        raise InputError(
            f"The text model {quote(name, LONGEST_NAME)} is not on this server, and only the host can download it. Ask "
            "them to, or use the built-in encoder."
        )
    allow(name)
    return name, (snapshot or _download(name, revision or None, progress)).name


def folder_of(name: str, revision: str) -> Path:
    """Return the files of exactly this revision, or raise. It never uses the network."""
    model = f"the text model {quote(name, LONGEST_NAME)}"
    if name not in _allowed and name not in offered_models():
        raise InputError(
            f"New texts need {model}, which this dashboard does not offer. Start the dashboard with its name in "
            f"{MORE_MODELS}, or use “mai assign”."
        )
    check_extra()
    if is_folder(name):
        if not is_here(name) or _digest(Path(name)) != revision:
            raise InputError(
                f"New texts need {model}, but that folder is missing or its files have changed. Put the model back "
                "there, or cluster the table again."
            )
        return Path(name)
    if snapshot := _downloaded(name, revision):
        return snapshot
    command = " ".join(["hf download", name, "--revision", revision, *(f"--include '{each}'" for each in PATTERNS)])
    raise InputError(
        f"New texts need {model}, and the revision that was used is not on this machine. Download it with "
        f"{quote(command, len(command))}, and try again."
    )


def _digest(folder: Path) -> str:
    """Stand in for the revision of a model in a folder."""
    digest = hashlib.sha1(usedforsecurity=False)
    for path in sorted(path for pattern in PATTERNS for depth in ("", "*/") for path in folder.glob(depth + pattern)):
        try:
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        except OSError as error:
            raise InputError(f"Cannot read {quote(path, LONGEST_NAME)}: {error.strerror}. Check the folder.") from None
    return digest.hexdigest()


def _snapshot(name: str, revision: str | None, **options: Any) -> Path:
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(name, revision=revision, allow_patterns=list(PATTERNS), **options))


def _downloaded(name: str, revision: str | None) -> Path | None:
    try:
        snapshot = _snapshot(name, revision, local_files_only=True)
    except (ImportError, OSError, ValueError):
        return None
    return None if missing_from_snapshot(name, snapshot, PATTERNS) else snapshot


def _download(name: str, revision: str | None, progress: Progress) -> Path:
    """Download in another thread, so that this one can report and be cancelled."""
    byte_bars: list[tqdm] = []

    def download(stop_if_left: Progress) -> Path:
        class Unseen(tqdm):
            def __init__(self, *arguments: Any, **options: Any) -> None:
                super().__init__(*arguments, **options | {"file": io.StringIO(), "disable": False, "position": 0})
                if options.get("unit") == "B":
                    byte_bars.append(self)

            def update(self, n: float | None = 1) -> None:
                stop_if_left(0, "")
                super().update(n)

        return _snapshot(name, revision, tqdm_class=Unseen)

    with meanwhile(download) as downloading:
        while not downloading.done():
            arrived = max((bar.n for bar in byte_bars), default=0)
            total = max((bar.total or 0 for bar in byte_bars), default=0)
            progress(arrived / total if total else 0, f"Downloading the text model: {arrived / 1e6:,.0f} MB so far")
            wait([downloading], REPORT_SECONDS)
    if error := downloading.exception():
        raise InputError(
            f"The text model {quote(name, LONGEST_NAME)} could not be downloaded: {quote(error, 120)}. Check its name, "
            "the network and the free disk space. Or copy the model into a folder and name that, or use the built-in "
            "encoder, which needs no download."
        )
    # With no network, the hub's client gives whatever the cache holds. Nor does it replace a file that is cut short.
    snapshot = downloading.result()
    if missing := missing_from_snapshot(name, snapshot, PATTERNS):
        raise InputError(
            f"The download of the text model {quote(name, LONGEST_NAME)} is incomplete: it lacks all or part of "
            f"{quote_some(missing)}. Check the network and try again. If that fails, first delete "
            f"{quote(snapshot.parents[1], LONGEST_NAME)}."
        )
    return snapshot
