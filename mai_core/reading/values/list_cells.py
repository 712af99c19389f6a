"""Cells that are lists, as Parquet and DataFrames hold them, and as Python, JSON and databases write them."""

import ast
import json
import re

from mai_core.reading.values.missing import tidy

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
ITEM = re.compile(rf"{QUOTED}|-?\d++|None|null")
ITEMS = rf"\s*+(?:(?:{ITEM.pattern})(?:\s*+,\s*+|\s++|(?=.$)))*+"  # numpy parts them with spaces alone
LIST = re.compile(rf"\[{ITEMS}\]|\({ITEMS}\)|\{{{ITEMS}\}}")
NUMPY_SCALAR = re.compile(rf"np\.\w+\(({ITEM.pattern})\)")
BARE_WORD = r"[^\W\d_][^,\[\]{}'\":]*+"
BARE_LIST = re.compile(rf"[\[{{]{BARE_WORD}(?:, ?{BARE_WORD})*+[\]}}]")
NO_ITEM = ("None", "null")


def list_items(text: str) -> list[str] | None:
    """Return the items of a list of words or whole numbers; None if the text is no such list.

    >>> list_items("['jazz' 'R&B, soul']"), list_items("[1, 12]"), list_items("[]"), list_items("[0.5, 2]")
    (['jazz', 'R&B, soul'], ['1', '12'], [], None)
    """
    text = NUMPY_SCALAR.sub(r"\1", text.strip())
    if not LIST.fullmatch(text):
        return list(map(tidy, text[1:-1].split(","))) if BARE_LIST.fullmatch(text) else None
    try:
        items = [_unquoted(item) for item in ITEM.findall(text) if item not in NO_ITEM]
    except (ValueError, SyntaxError):  # a broken escape
        return None
    return list(filter(None, map(tidy, items)))


def _unquoted(item: str) -> str:
    """Return an item's own text. JSON has double quotation marks, and Python single ones."""
    if item.startswith('"'):
        return str(json.loads(item))
    return str(ast.literal_eval(item)) if item.startswith("'") else item
