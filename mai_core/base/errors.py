"""The errors that the product raises on purpose, and how messages quote a user's text."""

from collections.abc import Iterable

LONGEST_QUOTE = 60  # characters
JOINERS = "\u200c\u200d"  # invisible, but part of the spelling in Persian and in Indian scripts


class InputError(ValueError):
    """Raised for a table, a file or a setting that cannot be used. It is a `ValueError`.

    Parameters
    ----------
    message : str
        Names the cause and the remedy, and is fit to show as it is. It is given by position.

    Attributes
    ----------
    args : tuple of str
        Holds the message, which `str(error)` also gives.

    Examples
    --------
    >>> from mai_core import FAMD, InputError
    >>> try:
    ...     FAMD(n_components=0).fit([[1.5, "a"], [2.5, "b"], [4.0, "a"]])
    ... except InputError as error:
    ...     print(error)
    n_components must be a whole number from 1 to 1,000,000,000, not “0”.
    """


class TooUniformError(InputError):
    """The rows differ too little for the clusters that were asked for."""


class DeviceMemoryError(InputError):
    """The GPU ran out of memory; the same run can be repeated on the CPU."""


def quote(value: object, longest: int = LONGEST_QUOTE) -> str:
    """Mark a user's text inside a message. Pages show whatever stands between “ and ” literally.

    >>> quote("two\\nlines")
    '“two lines”'
    """
    text = " ".join(str(value).replace("“", '"').replace("”", '"').split())
    text = "".join(character for character in text if character.isprintable() or character in JOINERS)
    return f"“{text if len(text) <= longest else text[: longest - 1] + '…'}”"


def quote_some(values: Iterable[object], most: int = 5) -> str:
    """Quote the first few values, and count the rest.

    >>> quote_some("abc", most=2)
    '“a”, “b” and 1 more'
    """
    listed = list(values)
    shown = ", ".join(quote(value) for value in listed[:most])
    return shown if len(listed) <= most else f"{shown} and {len(listed) - most:,} more"


def quote_list(values: Iterable[object], longest: int = LONGEST_QUOTE) -> str:
    """Quote every value, with "and" before the last.

    >>> quote_list("abc")
    '“a”, “b” and “c”'
    """
    *others, last = (quote(value, longest) for value in values)
    return f"{', '.join(others)} and {last}" if others else last


def count(number: int, noun: str) -> str:
    """Write a number with its noun, in the singular or the plural.

    >>> count(1, "row"), count(1200, "row")
    ('1 row', '1,200 rows')
    """
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
