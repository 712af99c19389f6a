"""The text forms of the command line's flags, such as `age=2`, and the values that they stand for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

from mai_core.base.errors import InputError, quote
from mai_core.data.conditions import Condition
from mai_core.data.examples import parse_rows
from mai_core.pipeline.model import Edit
from mai_core.reading.values.missing import spelling_key

NO_ORDER = "none"  # in place of a column's levels
ARROW = "->"  # between a category and its new name


def column_list(texts: Iterable[str], columns: Sequence[str]) -> list[str]:
    """The names in lists with commas. A column's own name is never cut.

    >>> column_list(["a,b", "c, d"], ["a", "b", "c, d"])
    ['a', 'b', 'c, d']
    """
    keys = set(map(spelling_key, columns))
    names = []
    for text in texts:
        names += [text] if spelling_key(text) in keys else text.split(",")
    return [name for name in names if name.strip()]


def parse_orders(texts: Iterable[str], columns: Sequence[str]) -> dict[str, Sequence[str]]:
    """Each column's levels, or `NO_ORDER`. A "<" at the start of a level is part of it.

    >>> parse_orders(["age=<18<18-29"], ["age"])
    {'age': ['<18', '18-29']}
    """
    orders: dict[str, Sequence[str]] = {}
    for text in texts:
        column, levels = _at_equals(text, columns, "--order", "size=low<mid<high")
        listed = [level.strip() for level in re.findall(r"(\s*<?[^<]+)<?", levels)]
        orders[column] = NO_ORDER if levels == NO_ORDER else listed
    return orders


def parse_numbers(texts: Iterable[str], columns: Sequence[str], flag: str, example: str, what: str) -> dict[str, float]:
    """A number for each listed column. `what` is its name in a message.

    >>> parse_numbers(["start,end=24"], ["start", "end"], "--cyclic", "hour=24", "period")
    {'start': 24.0, 'end': 24.0}
    """
    numbers: dict[str, float] = {}
    for text in texts:
        names, typed = _at_equals(text, columns, flag, example)
        numbers |= dict.fromkeys(column_list([names], columns), typed_number(typed, f"The {what} of {quote(names)}"))
    return numbers


def typed_number(text: str, what: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{what} must be a number, not {quote(text)}.") from None


def parse_summaries(texts: Iterable[str]) -> dict[str, str]:
    """A summary for each column of a log.

    >>> parse_summaries(["Quantity=total"])
    {'Quantity': 'total'}
    """
    summaries = {}
    for text in texts:
        column, equals, summary = text.rpartition("=")
        if not equals:
            raise InputError(f"Cannot read --summary {quote(text)}. Write it as in Quantity=total or Notes=drop.")
        summaries[column.strip()] = summary.strip()
    return summaries


def parse_titles(texts: Iterable[str], columns: Sequence[str]) -> dict[str, str]:
    return dict(_at_equals(text, columns, "--title", "MntWines=Spent on wine") for text in texts)


def parse_missing_codes(texts: Iterable[str]) -> dict[str | None, list[str]]:
    """The codes by column. Those under None are for every column."""
    codes: dict[str | None, list[str]] = defaultdict(list)
    for text in texts:
        column, _, code = text.rpartition("=")
        codes[column or None].append(code)
    return codes


def parse_category_merges(texts: Iterable[str], columns: Sequence[str]) -> dict[str, dict[str, str]]:
    """By column, each category's new name.

    >>> parse_category_merges(["status=Alone->Single"], ["status"])
    {'status': {'Alone': 'Single'}}
    """
    merges: dict[str, dict[str, str]] = {}
    for text in texts:
        column, change = _at_equals(text, columns, "--merge", f"status=Alone{ARROW}Single")
        old, _, new = change.partition(ARROW)
        merges.setdefault(column, {})[old.strip()] = new.strip()
    return merges


def parse_examples(texts: Sequence[str], columns: Sequence[str], rows: int) -> str | dict[int, str] | None:
    """The name of a column of examples, or each listed row's group by the row's position.

    >>> parse_examples(["3,1=Big", "2=Small"], ["age"], 5)
    {2: 'Big', 0: 'Big', 1: 'Small'}
    """
    if not texts:
        return None
    keys = set(map(spelling_key, columns))
    if any("=" not in text or spelling_key(text) in keys for text in texts):
        if len(set(texts)) > 1:
            raise InputError("--examples takes one column, or else rows as in 3,17=Regulars. Give only one of those.")
        return texts[0]
    examples: dict[int, str] = {}
    for text in texts:
        numbers, group = _at_equals(text, [], "--examples", "3,17,40=Regulars")
        examples |= dict.fromkeys(parse_rows(numbers, rows), group)
    return examples


def parse_edit(text: str, flag: str) -> Edit:
    """The cluster of a `--split`, or the two of a `--merge`."""
    pattern, example = (r"([0-9]+)", "2") if flag == "--split" else (r"([0-9]+)\s*,\s*([0-9]+)", "0,1")
    match = re.fullmatch(pattern, text.strip())
    if not match:
        raise InputError(f"{flag} {quote(text)} names no such clusters. Write it as in {flag} {example}.")
    return tuple(map(int, match.groups()))


def parse_names(texts: Iterable[str]) -> dict[int, str]:
    names = {}
    for text in texts:
        number, name = _at_equals(text, [], "--name", "0=VIP")
        if not re.fullmatch("[0-9]+", number.strip()):
            raise InputError(f"--name {quote(text)} does not start with a cluster's number. Write it as in 0=VIP.")
        names[int(number)] = name
    return names


def plain_number(number: float | None) -> float | None:
    """Return a whole number without its ".0"."""
    return int(number) if number is not None and number % 1 == 0 else number


def condition_text(condition: Condition) -> str:
    """Write a condition. Parsing drops one pair of quotation marks, so a value that has its own gets a second."""
    if condition.value[:1] in "'\"":
        condition = replace(condition, value=f'"{condition.value}"')
    return str(condition)


def row_numbers(positions: Iterable[int]) -> str:
    """Write rows as people count them, in the order given.

    >>> row_numbers([8, 0, 1, 2])
    '9, 1-3'
    """
    parts = []
    for _, run in groupby(enumerate(positions), key=lambda pair: pair[1] - pair[0]):
        numbers = [position + 1 for _, position in run]
        parts.append(f"{numbers[0]}-{numbers[-1]}" if len(numbers) > 1 else str(numbers[0]))
    return ", ".join(parts)  # with spaces, or 1,234 would read as one row


def _at_equals(text: str, columns: Sequence[str], flag: str, example: str) -> tuple[str, str]:
    """The text before and after its "=". A column's name may hold one itself."""
    if "=" not in text:
        raise InputError(f"{flag} {quote(text)} lacks an =. Write it as in {example}.")
    leading = [column for column in columns if text.startswith(f"{column}=")]
    before = max(leading, key=len, default=text.partition("=")[0])
    return before, text[len(before) + 1 :]
