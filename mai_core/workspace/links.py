"""Links that open a sample with given settings. They carry a sample's name and numbers, never a user's data."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import urlencode

from mai_core.base.errors import InputError, quote
from mai_core.pipeline.settings import Settings
from mai_core.request.options import OPTIONS, Option

LINKED = [option for option in OPTIONS.values() if option.link]


def link_query(sample: str, settings: Settings, k: int | None) -> str:
    values = settings.changed() | {"k": k}
    given = {option.link: values[option.field] for option in LINKED if values.get(option.field) is not None}
    return urlencode({"sample": sample} | given)


def read_link(query: Mapping[str, str]) -> tuple[Settings, int | None]:
    values = {option.field: _value(option, query[option.link]) for option in LINKED if option.link in query}
    k = values.pop("k", None)
    return Settings(**values), k


def _value(option: Option, text: str) -> Any:
    """Return the value that a link gives this option, if the dashboard's control can show it."""
    try:
        value = option.type.from_text(text)
        if option.bounds:
            low, high = option.bounds
            is_usable = low <= value and (high is None or value <= high)
        else:
            is_usable = value in (option.choices or ())
    except (ValueError, TypeError):  # the latter for a k that is a range or "auto"
        is_usable = False
    if not is_usable:
        raise InputError(f"The link was not followed: {option.link} cannot be {quote(text)}. Ask for a new link.")
    return value
