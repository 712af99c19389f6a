"""Links that open a sample with given settings. They carry a sample's name and numbers, never a user's data."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from mai_core.base.errors import InputError, quote
from mai_core.pipeline.settings import BOUNDS, Settings
from mai_core.representations.mai.recipes import RECIPES

PARAMETERS: dict[str, tuple[str, Callable[[str], Any]]] = {
    "tau": ("tau", float),
    "lam": ("lam", float),
    "size": ("embedding_size", int),
    "metric": ("metric_size", int),
    "recipe": ("recipe", str),
    "steps": ("steps", int),
    "batch": ("batch_size", int),
    "rate": ("learning_rate", float),
    "seed": ("random_state", int),
    "k": ("k", int),
}


def link_query(sample: str, settings: Settings, k: int | None) -> str:
    values = settings.changed() | {"k": k}
    given = {short: values[name] for short, (name, _) in PARAMETERS.items() if values.get(name) is not None}
    return urlencode({"sample": sample} | given)


def read_link(query: Mapping[str, str]) -> tuple[Settings, int | None]:
    values = {}
    for short, (name, kind) in PARAMETERS.items():
        if short not in query:
            continue
        try:
            values[name] = value = kind(query[short])
            usable = value in RECIPES if name == "recipe" else BOUNDS[name][0] <= value <= BOUNDS[name][1]
        except ValueError:
            usable = False
        if not usable:
            raise InputError(
                f"The link sets {short} to {quote(query[short])}, which cannot be used. Ask for a new link."
            )
    k = values.pop("k", None)
    return replace(Settings(), **values), k
