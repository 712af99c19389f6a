"""Columns that look like an outcome or a survey weight, by their names and their values.

They are only suggested: the dashboard asks about them, and Python and the command line name them in a note.
"""

import re
import shlex
from collections.abc import Collection
from dataclasses import dataclass

import pandas as pd

from mai_core.base.errors import quote, quote_some
from mai_core.data.columns.roles import is_survey_weight
from mai_core.data.dataset import Dataset
from mai_core.data.levels import to_levels
from mai_core.reading.values.names import name_words

OUTCOME = "outcome"
SURVEY_WEIGHT = "row-weight"

# All patterns but the two of weights' names are matched against `name_words`.
_EVENTS = (
    "outcome|churn(?:ed)?|attrition|attrited|died|death|dead|deceased|mortality|alive|survived|survival|relapsed?"
    "|recurrence|readmitted|readmission|responded|responder|converted|conversion|default(?:ed)?|exited|approved|fraud"
    "|dropout"
)
EVENT_WORD = re.compile(rf"\b(?:{_EVENTS})\b")
PLAIN_OUTCOME_NAME = re.compile(rf"{_EVENTS}|diagnosis|disease")
# These are outcomes only if their values agree: a status may be "married", and a response "agree".
_SUBJECTS = "vital|patient|discharge|disease|os|treatment|tumou?r|campaign|loan|final"
VAGUE_OUTCOME_NAME = re.compile(rf"(?:(?:{_SUBJECTS}) )?(?:status|response|result|event)")
VAGUE_OUTCOME_ENDING = re.compile(r"\b(?:status|response|result)$")
# Beside an outcome, this is the time until it, as in a survival study.
FOLLOW_UP_NAME = re.compile(
    r"time|futime|time to \w+|(?:follow ?up|fu|survival|os|pfs|dfs)(?: (?:time|days|weeks|months|years))+|follow ?up"
)
BACKGROUND_WORD = re.compile(r"\b(?:mother|father|parents?|spouse|family|prior|previous|past|history|cause|reason)\b")
OUTCOME_VALUE = re.compile(
    rf"\b(?:{_EVENTS}|censored|living|recovered|cured|remission|progression|rejected|denied|charged off|pass(?:ed)?"
    r"|fail(?:ed|ure)?|success|won|lost|cancell?ed|terminated|cr)\b"
)
YES_OR_NO = {"yes", "no", "y", "n", "true", "false"}
MAX_NAME_WORDS = 5  # a longer name is a survey's question
MAX_OUTCOME_LEVELS = 7
MAX_OUTCOME_CODES = 3  # more numbers than this are a rating

# Both are matched against a name in lower case, without its spaces and signs.
TECHNICAL_WEIGHT_NAME = re.compile(
    r"wt(?:int|mec|saf|dr|ss|fa|finl)\w*|(?:fnl|per|hh|asec|llcp|pw?|d|an|psp|pop)(?:weight|wgh?t|wt)p?\d*|wgtp\d*"
)
PLAIN_WEIGHT_NAME = re.compile(r"(?:final|fin|base|person|household|population)?(?:weights?|wgh?t|wt)(?:w|wave)?\d*")
MEASUREMENT_WORD = re.compile(r"\b(?:height|ht|bmi|length|width|volume|horsepower|shipping|freight)\b")
SCALED_MEANS = (0.5, 2.5)  # of weights that were once scaled to average 1
MIN_EXPANSION_MEAN = 200  # of weights that count the people whom a row stands for
MIN_WEIGHT_SPREAD = 0.35  # standard deviation ÷ mean; adults' and cars' weights vary less
MAX_MEASURED_DECIMALS = 2  # a weight with more was worked out, and not read off scales
MIN_SIZE_CORRELATION = 0.7  # a thing's weight follows its other measures
MAX_CORRELATED_ROWS = 1_000


@dataclass(frozen=True)
class SuggestedRole:
    column: str
    role: str  # `OUTCOME` or `SURVEY_WEIGHT`

    @property
    def what(self) -> str:
        return "an outcome" if self.role == OUTCOME else "a survey weight"


def suggested_roles(dataset: Dataset) -> list[SuggestedRole]:
    """Return the likely outcomes among the clustered columns, and the likely survey weights that are not in use."""
    suggested = [SuggestedRole(name, role) for name in dataset.specs if (role := _likely_role(name, dataset))]
    clustered = {name for name, spec in dataset.specs.items() if spec.is_used}
    if dataset.outcome or any(each.role == OUTCOME for each in suggested):
        suggested += [SuggestedRole(name, OUTCOME) for name in dataset.columns("continuous") if _is_time(name, dataset)]
    return suggested if clustered - {each.column for each in suggested} else []  # something must be left to cluster


def suggestion_notes(dataset: Dataset, given_roles: Collection[str]) -> list[str]:
    """Return a note on each kind of suggestion, with its remedy. Columns with `given_roles` are not named."""
    suggested = [each for each in suggested_roles(dataset) if each.column not in given_roles]
    outcomes = [each.column for each in suggested if each.role == OUTCOME]
    weights = [each.column for each in suggested if each.role == SURVEY_WEIGHT]
    notes = []
    if outcomes:
        remedy = _option("describe" if dataset.outcome else "outcome", outcomes[0])
        notes.append(
            f"{_look_like(outcomes, 'an outcome')}, and the clusters are partly made from it. To see it by cluster "
            f"without clustering by it, use {remedy}. To keep it in, give it a role."
        )
    if weights:
        is_clustered = any(dataset.specs[name].is_used for name in weights)
        use = "but is clustered as a measurement" if is_clustered else "so it is not clustered"
        remedy = f"To weight the rows by it, use {_option('row_weight', weights[0])}."
        if dataset.columns(SURVEY_WEIGHT):
            remedy = f"To leave it out, use {_option('ignore', weights[0])}."
        notes.append(f"{_look_like(weights, 'a survey weight')}, {use}. {remedy} If it is none, give it a role.")
    return notes


def _look_like(columns: list[str], what: str) -> str:
    return f"{'Each of ' if len(columns) > 1 else ''}{quote_some(columns, 8)} looks like {what}"


def _option(keyword: str, column: str) -> str:
    """Spell an option as a flag and as a keyword, since the command line and Python show the same notes."""
    longest = 2 * len(column) + 40
    flag = quote(f"--{keyword.replace('_', '-')} {shlex.quote(column)}", longest)
    return f"{flag}, or {quote(f'{keyword}={column!r}', longest)} in Python"


def _likely_role(name: str, dataset: Dataset) -> str | None:
    role, cells = dataset.specs[name].role, dataset.table.frame[name]
    if role == "ignore":  # as the plainest survey weights are from the start
        is_unused_weight = is_survey_weight(name, cells) and cells.nunique() > 1 and not dataset.columns(SURVEY_WEIGHT)
        return SURVEY_WEIGHT if is_unused_weight else None
    if role not in ("continuous", "categorical"):
        return None
    if _is_outcome(name, cells):
        return OUTCOME
    return SURVEY_WEIGHT if _is_weight(name, dataset) else None


def _is_outcome(name: str, cells: pd.Series) -> bool:
    words = name_words(name)
    if words in ("outcome", "target"):
        return cells.nunique() > 1
    is_plain = bool(PLAIN_OUTCOME_NAME.fullmatch(words))
    is_named_so = is_plain or words == "y" or bool(EVENT_WORD.search(words) or VAGUE_OUTCOME_NAME.fullmatch(words))
    if not (is_named_so or VAGUE_OUTCOME_ENDING.search(words)):
        return False
    if len(words.split()) > MAX_NAME_WORDS or BACKGROUND_WORD.search(words):
        return False
    if not 2 <= cells.nunique() <= MAX_OUTCOME_LEVELS:
        return False

    if cells.dtype.kind == "f":
        are_codes = cells.nunique() <= MAX_OUTCOME_CODES and cells.dropna().isin(range(-1, MAX_OUTCOME_CODES + 1)).all()
        return is_named_so and bool(are_codes)
    levels = [name_words(level) for level in to_levels(cells)[1]]
    if is_plain or any(OUTCOME_VALUE.search(level) for level in levels):
        return True
    return is_named_so and set(levels) <= YES_OR_NO


def _is_time(name: str, dataset: Dataset) -> bool:
    """Tell whether a column is a length of follow-up, and not a date or a time of day."""
    return bool(FOLLOW_UP_NAME.fullmatch(name_words(name))) and dataset.source.formats[name].kind == "number"


def _is_weight(name: str, dataset: Dataset) -> bool:
    letters = re.sub(r"[\W_]", "", name).lower()
    is_technical = bool(TECHNICAL_WEIGHT_NAME.fullmatch(letters))
    if not (is_technical or PLAIN_WEIGHT_NAME.fullmatch(letters)):
        return False
    values = dataset.table.frame[name].dropna()
    if values.dtype.kind != "f" or dataset.source.formats[name].unit or values.nunique() < 2 or values.min() < 0:
        return False

    mean = values.mean()
    is_scaled = SCALED_MEANS[0] <= mean <= SCALED_MEANS[1]
    is_spread = values.std() >= MIN_WEIGHT_SPREAD * mean
    if is_technical:
        return bool(is_scaled or is_spread)
    if not is_scaled:
        is_worked_out = (values.round(MAX_MEASURED_DECIMALS) != values).mean() > 1 / 2
        has_measurements = any(MEASUREMENT_WORD.search(name_words(other)) for other in dataset.specs)
        if has_measurements or not is_spread or not (is_worked_out or mean >= MIN_EXPANSION_MEAN):
            return False
    return not _follows_another_number(name, dataset)


def _follows_another_number(name: str, dataset: Dataset) -> bool:
    """Tell whether a column rises or falls with a continuous one that is not itself named as a weight."""
    others = [other for other in dataset.columns("continuous") if not re.search("weight|wgh?t|wt", other.lower())]
    frame = dataset.table.frame
    rows = frame.iloc[:: 1 + len(frame) // MAX_CORRELATED_ROWS]
    ranks = rows[others].select_dtypes("number").rank()
    own_ranks = rows[name].rank()
    # Pearson's correlation of the ranks, with a missing value at the mean.
    ranks = ((ranks - ranks.mean()) / ranks.std()).fillna(0)
    own_ranks = ((own_ranks - own_ranks.mean()) / own_ranks.std()).fillna(0)
    return bool((ranks.mul(own_ranks, axis=0).mean().abs() >= MIN_SIZE_CORRELATION).any())
