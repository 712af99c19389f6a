"""Guess what each column is for, with the reason, and check the roles that a user sets."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, quote, quote_some
from mai_core.data.kinds.text_offers import text_offer
from mai_core.data.logs.steps import steps_of
from mai_core.data.logs.summaries import SUMMARIES, definition
from mai_core.data.mixed_currencies import mixed_currency_columns
from mai_core.reading import limits
from mai_core.reading.table import ColumnFormat, Table
from mai_core.reading.values.missing import spelling_key
from mai_core.reading.values.missing_codes import CODE, evident_codes, without_missing_codes
from mai_core.reading.values.names import CODE_NAME, ID_NAME, KIND_NAME, name_words
from mai_core.reading.values.numbered_dates import are_serials

MAX_CODES = 10  # whole numbers with more values than this are amounts
GLANCED_ROWS = 200  # enough to tell sentences from names
# As whole names, these say what a row is, so distinct numbers under them cannot be amounts.
ROW_NAME = re.compile(
    r"row[\W_]?(?:names?|labels?|num)|\.\.\.1|respondent|resp[\W_]?(?:id|num)|participant|subject|patient|panell?ist"
    r"|interviewee|proband|serial|(?:case|user|person)(?:id|num)",
    re.IGNORECASE,
)
# These may also head an amount, so their numbers must rise, or be long and all of one length.
OWNER_NAME = re.compile(
    r"row|obs|case|record|entry|interview|person|customer|client|user|member|employee|student"
    r"|household|account|order|invoice|ticket|transaction|ref|reference",
    re.IGNORECASE,
)
MIN_ID_DIGITS = 6
# Under these names, as under `KIND_NAME`, a few whole numbers are codes, however far apart they lie.
CATEGORY_NAME = re.compile(
    r"\b(?:status|class|label|target|cluster|segment|dept|department|division|team|store|shop|branch|plant|zone|area"
    r"|district|county|city|ward|school|clinic|hospital|cent(?:er|re)|location|route|channel|product|item|sku|model"
    r"|brand|plan|vendor|supplier|agent|industry|sector|occupation|diagnosis|reason|error|port|batch|lot|room)$"
)
MIN_CONSECUTIVE_SHARE = 1 / 3  # of the differences between codes are 1, as in 101, 102, 201 and 202
WEIGHT_NAME = re.compile(r"(?:weights?|wgt|wt)[\W_]?\d*", re.IGNORECASE)
SURVEY_WEIGHT_NAME = re.compile(
    r"(?:survey|sampl(?:e|ing)|design|post-?strat\w*|rak(?:ed|ing)|rim|case|respondent|p)[\W_]?(?:weights?|wgt|wt)\d*",
    re.IGNORECASE,
)
DEMOGRAPHIC_NAME = re.compile(
    r"\b(?:age|birth|gender|genre|sex|income|education|marital|ethnicity|race|region|country|city|town|kid\w*|teen\w*|"
    r"children|occupation)\b"
)
# What Qualtrics records about each response, beside its "ResponseId".
BOOKKEEPING = {
    "Status",
    "IPAddress",
    "Progress",
    "Duration (in seconds)",
    "Finished",
    "LocationLatitude",
    "LocationLongitude",
    "DistributionChannel",
    "UserLanguage",
    "Q_RecaptchaScore",
}
WRITE_IN_NAME = re.compile(r"other|specify|comment|_text$", re.IGNORECASE)


@dataclass(frozen=True)
class Guess:
    """A column's likely role, with the reason that the user is shown."""

    role: str
    reason: str
    order: tuple[str, ...] | None = None


def guess_roles(table: Table) -> dict[str, Guess]:
    """Guess each column by itself, and then apply the rules that need the whole table."""
    table = replace(table, frame=without_missing_codes(table.frame, evident_codes(table.doubts)))
    guesses = {name: _guess(name, table.frame[name], table.formats[name]) for name in table.frame}
    if _has_row_numbers(table) and guesses["column 1"].role != "ignore":
        guesses["column 1"] = Guess("ignore", "an ID: row numbers under no name")
    for name, shown_by in mixed_currency_columns(table).items():
        evidence = "" if shown_by == name else ", as another column shows"
        guesses[name] = Guess("ignore", f"amounts in mixed currencies{evidence}; convert them to one in the file")
    guesses |= _made_by_steps(table)
    if "ResponseId" in guesses:
        for name in BOOKKEEPING & set(guesses):
            guesses[name] = Guess("ignore", "the survey tool's record, not an answer")
    usable = [name for name, guess in guesses.items() if guess.role != "ignore"]
    for name in usable:
        if guesses[name].role == "categorical" and (order := _rating_order(name, table)):
            guesses[name] = Guess("categorical", f"a rating from {order[0]} to {order[-1]}", order)
        if is_survey_weight(name, table.frame[name]) and len(usable) > 1:
            guesses[name] = Guess("ignore", "a survey weight, by its name")
    for written in table.formats.values():
        if written.source in guesses:
            guesses[written.source] = Guess("ignore", "joined answers; each option has a column of its own")
    # The only usable column cannot be spared as a label, unless another can be marked to take its place.
    if len(usable) < 2 and not any(_can_be_marked(name, table) for name in guesses if name not in usable):
        return guesses
    for name in usable:
        named_so = name.lower() in ("label", "target") or (name.lower() == "class" and name == usable[-1])
        if named_so and guesses[name].role == "categorical":
            guesses[name] = Guess("label", "named like a known class")
            second = f"{name}_2"
            if second in usable and guesses[second].role == "categorical" and len(usable) > 2:
                guesses[second] = Guess("ignore", "named like a second known class")
            break
    return guesses


def _can_be_marked(name: str, table: Table) -> bool:
    """Say whether an ignored column holds texts, codes or dates, which a user may choose to cluster."""
    cells = table.frame[name]
    written = table.formats[name]
    if written.kind in ("text", "date") and cells.nunique() > 1 and not ID_NAME.search(name):
        return True
    return text_offer(cells, written) is not None


def _made_by_steps(table: Table) -> dict[str, Guess]:
    """Return the roles that a roll-up or a join settles: its ID is one, and its summaries are amounts."""
    steps = steps_of(table)
    settled = {steps.id_column: Guess("ignore", "the ID")} if steps else {}
    if not steps.rolling:
        return settled
    for derived in steps.rolling.columns:
        if not SUMMARIES[derived.summary].picks_line and table.frame[derived.name].nunique() > 1:
            settled[derived.name] = Guess("continuous", definition(derived, steps.rolling))
    return settled


def _rating_order(name: str, table: Table) -> tuple[str, ...] | None:
    """Return the order of three or more whole numbers close together. A likely missing-value code stays outside."""
    if table.formats[name].kind != "number" or KIND_NAME.search(name):
        return None
    codes = [float(code) for doubt in table.doubts if doubt.column == name for code in doubt.gap_codes]
    values = np.setdiff1d(table.frame[name].dropna().unique(), codes)
    if len(values) < 3 or np.ptp(values) > MAX_CODES:
        return None
    return tuple(f"{value:.0f}" for value in values + 0.0)  # adding 0.0 turns −0 into 0


def is_survey_weight(name: str, column: pd.Series) -> bool:
    """Tell a survey weight by its name. A bare "weight" may be a body's, unless it averages about 1."""
    if column.dtype.kind != "f" or not (column.dropna() >= 0).all():
        return False
    return bool(SURVEY_WEIGHT_NAME.fullmatch(name) or (WEIGHT_NAME.fullmatch(name) and 0.9 < column.mean() < 1.1))


def likely_demographics(names: Iterable[str]) -> list[str]:
    return [name for name in names if DEMOGRAPHIC_NAME.search(name_words(name))]


def _guess(name: str, column: pd.Series, written: ColumnFormat) -> Guess:
    """Guess one column's role. The first rule that fits decides."""
    values = column.dropna()
    distinct = values.nunique()
    if distinct == 0:
        return Guess("ignore", "empty")
    if written.is_stray:
        return Guess("ignore", "stray cells past the header's last name")
    if distinct == 1:
        return Guess("ignore", "the same value in every filled row")
    is_serial = written.kind == "number" and are_serials(name, values)
    if written.kind == "date" or is_serial:
        return Guess("ignore", "dates; mark it continuous to use them")
    if _is_named_as_id(name, values, written) and _are_distinct_and_whole(values):
        return Guess("ignore", "an ID, by its name and its distinct values")
    if written.kind == "tick":
        return Guess("categorical", "an option that is ticked or not")
    if CODE_NAME.search(name) and distinct > MAX_CODES and _is_whole(values) and not written.unit:
        is_kind = distinct <= min(limits.MAX_LEVELS, len(values) / 10)
        return Guess("categorical", "codes, by its name") if is_kind else Guess("ignore", "IDs or codes, by its name")
    if written.kind in ("number", "duration"):
        return _guess_numbers(name, values, distinct, written.unit)
    is_write_in = len(values) < len(column) / 2 and WRITE_IN_NAME.search(name)
    if (is_write_in and distinct > len(values) / 4) or (len(values) < len(column) / 5 and distinct > len(values) / 2):
        return Guess("ignore", "a nearly empty box for free text")
    if distinct > max(0.6 * len(values), 20) or distinct == len(values) >= 6:
        wordy = _spaces_a_cell(values) >= 2
        return Guess("ignore", "free text" if wordy else "names or IDs: most values occur once")
    if distinct > 20 and _spaces_a_cell(values) >= 5:
        return Guess("ignore", "free text")
    if written.order:
        return Guess("categorical", f"a scale of {len(written.order)} answers", tuple(written.order))
    return Guess("categorical", f"text with {distinct:,} values")


def _is_named_as_id(name: str, values: pd.Series, written: ColumnFormat) -> bool:
    """Say whether a column's name calls it an ID, or allows that and its numbers look like one."""
    if ID_NAME.search(name):
        return True
    if written.kind != "number" or written.unit:
        return False
    if not OWNER_NAME.fullmatch(name):
        return bool(ROW_NAME.fullmatch(name))
    shortest = len(f"{values.min():.0f}")
    longest = len(f"{values.max():.0f}")
    return values.is_monotonic_increasing or MIN_ID_DIGITS <= shortest == longest


def _are_distinct_and_whole(values: pd.Series) -> bool:
    return values.nunique() > max(0.9 * len(values), 4) and _is_whole(values)


def _has_row_numbers(table: Table) -> bool:
    """Say whether the first column is an index as pandas and R write it: distinct whole numbers under no name."""
    first = table.frame.iloc[:, 0]
    is_unnamed = first.name == "column 1" and bool(table.dialect.header_row)
    return is_unnamed and first.dtype.kind == "f" and _are_distinct_and_whole(first.dropna())


def _spaces_a_cell(values: pd.Series) -> float:
    return float(values.iloc[:GLANCED_ROWS].astype("str").str.count(" ").mean())


def _is_whole(values: pd.Series) -> bool:
    return values.dtype.kind != "f" or bool((values % 1 == 0).all())


def _look_like_codes(name: str, values: pd.Series) -> bool:
    """Tell a few whole codes from a few amounts in a small unit, such as grams, which lie far apart."""
    answers = np.array([value for value in np.unique(values) if not CODE.fullmatch(f"{value:.0f}")])
    if len(answers) < 3 or np.ptp(answers) <= MAX_CODES:
        return True
    if (
        KIND_NAME.search(name)
        or CODE_NAME.search(name)
        or ID_NAME.search(name)
        or CATEGORY_NAME.search(name_words(name))
    ):
        return True
    return bool((np.diff(answers) == 1).mean() >= MIN_CONSECUTIVE_SHARE)


def _guess_numbers(name: str, values: pd.Series, distinct: int, unit: str) -> Guess:
    if unit:
        return Guess("continuous", "amounts with a unit")
    if not _is_whole(values):
        return Guess("continuous", "numbers with decimals")
    are_few = distinct <= MAX_CODES and (distinct <= len(values) / 2 or distinct == 2 < len(values))
    if are_few and not _look_like_codes(name, values):
        return Guess("continuous", f"{distinct} numbers that lie far apart; mark it categorical if they are codes")
    if are_few:
        return Guess("categorical", f"whole numbers with only {distinct} values")
    if distinct == len(values) >= 8:
        differences = np.diff(np.sort(values.to_numpy()))
        if (differences == 1).all() or (values.is_monotonic_increasing and (differences == 1).mean() > 0.8):
            return Guess("ignore", "an ID: a running number")
    return Guess("continuous", f"numbers with {distinct:,} values")


def find_column(name: str, names: Iterable[str]) -> str:
    """Find the column that a user means, forgiving case and spaces where that leaves no doubt."""
    listed = list(names)
    if name in listed:
        return name
    alike = [other for other in listed if spelling_key(other) == spelling_key(name)]
    if len(alike) != 1:
        raise InputError(f"There is no column {quote(name)}. The table has {quote_some(listed, 12)}.")
    return alike[0]


def with_roles(
    guesses: Mapping[str, Guess], asked: Mapping[str, Iterable[str]], only_asked: bool = False
) -> dict[str, str]:
    """Return the guessed roles, overridden by `asked`, which maps a role to column names."""
    chosen: dict[str, str] = {}
    for role, names in asked.items():
        for name in (find_column(name, guesses) for name in names):
            if chosen.setdefault(name, role) != role:
                raise InputError(f"{quote(name)} is marked both {chosen[name]} and {role}. Give it one role.")
    if only_asked:
        return {name: chosen.get(name, "ignore") for name in guesses}
    unset = {"label": "ignore"} if "label" in chosen.values() else {}
    return {name: chosen.get(name, unset.get(guess.role, guess.role)) for name, guess in guesses.items()}
