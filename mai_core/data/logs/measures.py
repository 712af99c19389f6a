"""Logs in long form, where each line holds one measure or one visit of an ID."""

import re

import pandas as pd

from mai_core.reading.table import Table
from mai_core.reading.values.names import name_words

# These match whole names, in the form that `name_words` gives.
_SUFFIX = "(?: ?(?:name|type|code|id|no|nr|num|number))?"
MEASURE_NAME = re.compile(
    r"(?:lab )?(?:test|measure|measurement|variable|var|metric|parameter|param|analyte|assay|question|indicator"
    rf"|attribute|feature|marker|biomarker|observation|sensor|key){_SUFFIX}"
)
VISIT_NAME = re.compile(
    r"(?:study )?(?:visit|wave|week|day|month|year|quarter|time|time ?point|session|round|period|trial|occasion)"
    + _SUFFIX
)
VALUE_NAME = re.compile(r"(?:\w+ )?(?:value|val|result|reading|score|response|answer|measurement)(?: num| numeric)?")
UNIT_NAME = re.compile(r"(?:\w+ )?(?:units?|uom|einheit)|valueuom")

MAX_MEASURES = 100
MIN_IDS = 5
# In a grid of IDs and measures: the share of lines that have a place to themselves, and of places that are filled.
NAMED_GRID = 0.95, 0.3
UNNAMED_GRID = 0.99, 0.75
MIN_UNNAMED_MEASURES = 3
GLANCED_LINES = 50_000


def guess_measure(log: Table, per: str, values: list[str]) -> str:
    """Return the column that says what each line's value is of, or nothing. `values` are the columns of amounts."""
    lines = log.frame
    if len(lines) > GLANCED_LINES:  # all the lines of some IDs, however the file is sorted
        lines = lines[lines[per].isin(lines[per].dropna().unique()[: GLANCED_LINES // MAX_MEASURES])]
    if lines[per].nunique() < MIN_IDS:
        return ""
    answers = [name for name in lines if VALUE_NAME.fullmatch(name_words(name))]
    by_likelihood = sorted(lines, key=lambda name: not _is_named_so(name))
    for name in by_likelihood:
        others = [other for other in (*values, *answers) if other not in (name, per)]
        if name == per or lines[name].dtype.kind == "M" or not 2 <= lines[name].nunique() <= MAX_MEASURES:
            continue
        if others and _is_measure(lines, per, name, has_answers=bool(set(answers) - {name})):
            return name
    return ""


def _is_named_so(name: str) -> bool:
    return bool(MEASURE_NAME.fullmatch(name_words(name)) or VISIT_NAME.fullmatch(name_words(name)))


def _is_measure(lines: pd.DataFrame, per: str, name: str, has_answers: bool) -> bool:
    pairs = lines[[per, name]].dropna()
    places = len(pairs.drop_duplicates())
    ids = pairs[per].nunique()
    measures = pairs[name].nunique()
    if places <= ids:  # it never changes within an ID
        return False
    if has_answers and MEASURE_NAME.fullmatch(name_words(name)):  # even if each is taken many times
        return True
    min_alone, min_filled = NAMED_GRID if _is_named_so(name) else UNNAMED_GRID
    is_grid = places >= min_alone * len(pairs) and places >= min_filled * ids * measures
    return is_grid and (_is_named_so(name) or measures >= MIN_UNNAMED_MEASURES)
