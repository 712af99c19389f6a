"""The flags about columns and rows, as `Choices`."""

import re
from argparse import Namespace
from collections import defaultdict

from mai_core.base.errors import InputError, quote
from mai_core.data.choices import Choices


def choices_from(options: Namespace, names: list[str]) -> Choices:
    def listed(texts: list[str]) -> list[str]:
        lists = ([text] if text in names else text.split(",") for text in texts)
        return [name for each in lists for name in each if name.strip()]

    roles = {role: listed(getattr(options, role)) for role in ("categorical", "continuous", "describe", "ignore")}
    roles |= {"label": list(filter(None, [options.label])), "row-weight": list(filter(None, [options.row_weight]))}
    if (examples := getattr(options, "examples", None)) and examples not in roles["label"] + roles["describe"]:
        roles["ignore"].append(examples)
    orders: dict[str, list[str] | None] = dict.fromkeys(listed(options.ordinal))
    for text in options.order:
        column, levels = _split(text, names, "--order", "size=low<mid<high")
        # A "<" at the start of a level is part of it, as in "<18<18-29".
        orders[column] = [level.strip() for level in re.findall(r"(\s*<?[^<]+)<?", levels)]
    weights: dict[str, float] = {}
    for text in options.weight:
        columns, number = _split(text, names, "--weight", "age=2")
        try:
            weights |= dict.fromkeys(listed([columns]), float(number))
        except ValueError:
            raise InputError(f"The weight of {quote(columns)} must be a number, not {quote(number)}.") from None
    gap_codes: dict[str | None, list[str]] = defaultdict(list)
    for text in options.gap_code:
        column, _, code = text.rpartition("=")
        gap_codes[column or None].append(code)
    return Choices(roles, orders=orders, weights=weights, gap_codes=gap_codes, where=options.where)


def _split(text: str, names: list[str], flag: str, example: str) -> tuple[str, str]:
    """At the "=" after a column's name, which may hold one itself."""
    if "=" not in text:
        raise InputError(f"{flag} {quote(text)} lacks an =. Write it as in {example}.")
    column = max((name for name in names if text.startswith(f"{name}=")), key=len, default=text.partition("=")[0])
    return column, text[len(column) + 1 :]
