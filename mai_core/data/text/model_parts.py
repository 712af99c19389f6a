"""Which of a pretrained model's files are missing.

A model loads without some of them, and then gives other vectors: without `modules.json` it gets a default pooling.
"""

import json
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

MODULES = "modules.json"
PROMPTS = "config_sentence_transformers.json"
WEIGHTS = "*.safetensors"
SHARD_INDEX = "model.safetensors.index.json"
VOCABULARY = ("tokenizer.json", "vocab.*", "*.model")
MAX_LENGTH = ("sentence_bert_config.json", "sentence_*_config.json")
SIGNS_OF_MODULES = (PROMPTS, *MAX_LENGTH, "*_Pooling")
# By the class of a module, the files that it needs. Each is given by the names that it can have, the usual one first.
PARTS: dict[str, list[tuple[str, ...]]] = {
    "Transformer": [("config.json",), ("tokenizer_config.json",), VOCABULARY, MAX_LENGTH],
    "Pooling": [("config.json",)],
    "Dense": [("config.json",), ("model.safetensors", "pytorch_model.bin")],
}


def missing_from_snapshot(name: str, snapshot: Path, patterns: Sequence[str]) -> list[str]:
    """Name the files that match `patterns` and are not whole in the hub's cache. It never uses the network."""
    from huggingface_hub import get_cached_repo_tree
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    cache = snapshot.parents[2]
    try:
        listing = get_cached_repo_tree(name, revision=snapshot.name, cache_dir=cache)
    except CachedRepoTreeNotFoundError:
        return _missing_without_listing(snapshot)
    wanted = [file for file in listing if any(fnmatch(file.path, pattern) for pattern in patterns)]
    return [file.path for file in wanted if not _has_size(snapshot / file.path, file.size)]


def missing_from_folder(folder: Path) -> list[str]:
    """Name the files that a folder lacks, as far as its other files tell."""
    if (folder / MODULES).is_file():
        return _missing_from_modules(folder)
    if any(any(folder.glob(sign)) for sign in SIGNS_OF_MODULES):
        return [MODULES]
    if (folder / "config.json").is_file() and not _has_any(folder, VOCABULARY):
        return [VOCABULARY[0]]
    return []


def _missing_without_listing(snapshot: Path) -> list[str]:
    """Check a cache that another program filled file by file, and so without the hub's list of the files."""
    # The hub's client leaves a mark for each file that it asked for and that the model does not have.
    marks = snapshot.parents[1] / ".no_exist" / snapshot.name
    missing = [name for name in (MODULES, PROMPTS) if not (snapshot / name).is_file()]
    missing += missing_from_folder(snapshot)
    if not _has_any(snapshot, [WEIGHTS, f"*_Transformer/{WEIGHTS}", f"*_StaticEmbedding/{WEIGHTS}"]):
        return [*missing, "model.safetensors"]
    return [name for name in dict.fromkeys(missing) if not (marks / name).exists()]


def _missing_from_modules(folder: Path) -> list[str]:
    try:
        modules = json.loads((folder / MODULES).read_bytes())
        classes = {Path(module["path"]): module["type"].rpartition(".")[2] for module in modules}
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return [MODULES]
    missing = []
    for path, module_class in classes.items():
        parts = [*PARTS.get(module_class, []), *((shard,) for shard in _shards(folder / path))]
        missing += [(path / names[0]).as_posix() for names in parts if not _has_any(folder / path, names)]
    return missing


def _shards(folder: Path) -> list[str]:
    """Name the files over which a large model's weights are spread."""
    if not _has_any(folder, [SHARD_INDEX, "model-*-of-*.safetensors"]):
        return []
    try:
        return sorted(set(json.loads((folder / SHARD_INDEX).read_bytes())["weight_map"].values()))
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        return [SHARD_INDEX]


def _has_any(folder: Path, patterns: Sequence[str]) -> bool:
    return any(path.is_file() for pattern in patterns for path in folder.glob(pattern))


def _has_size(path: Path, size: int) -> bool:
    return path.is_file() and path.stat().st_size == size
