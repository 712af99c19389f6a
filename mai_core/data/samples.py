"""Tables described by a manifest: the bundled samples, or any folder of the same shape."""

import json
from pathlib import Path
from typing import Any

from mai_core.base.errors import InputError, quote
from mai_core.base.paths import APP_FOLDER
from mai_core.data.columns.specs import specs_for
from mai_core.data.dataset import Dataset
from mai_core.reading.source import read_table

SAMPLE_FOLDER = APP_FOLDER / "sample_data"


def manifest(folder: Path = SAMPLE_FOLDER) -> dict[str, dict[str, Any]]:
    return json.loads((folder / "manifest.json").read_text(encoding="utf-8"))


def file_of(dataset_name: str) -> str:
    """The file that code should read for a dataset: its name, or for a sample, which goes by its title, its path."""
    for sample, entry in manifest().items():
        if dataset_name in (entry["title"], entry.get("short_name")):  # saved work may go by the latter
            path = SAMPLE_FOLDER / f"{sample}.csv"
            return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()
    return dataset_name


def load_sample(name: str, folder: Path = SAMPLE_FOLDER) -> Dataset:
    entry = manifest(folder).get(name)
    if entry is None:
        raise InputError(f"There is no sample {quote(name)}. Pick one on the Data page.")
    table = read_table(folder / f"{name}.csv")
    roles = dict.fromkeys(table.frame.columns, "ignore")
    for role in ("categorical", "continuous", "text"):
        roles |= dict.fromkeys(entry.get(role, []), role)
    if "label" in entry:
        roles[entry["label"]] = "label"
    return Dataset(entry.get("title", name), table, specs_for(roles))
