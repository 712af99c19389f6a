"""Skip logic: blanks that another answer foretells, because the question was not asked."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.stats import binom

from mai_core.base.errors import count, quote, quote_some
from mai_core.base.records import NUMBER, TEXT, Field, Many, Maybe, Record
from mai_core.base.sampling import sample_rows
from mai_core.data.columns.specs import ColumnSpec, Specs
from mai_core.data.kinds.ordered import places
from mai_core.data.levels import to_levels
from mai_core.data.numbers import to_dates, to_numbers

NOT_ASKED = "(not asked)"
MAX_CELLS = 2_000_000  # among the columns with blanks; skips are sought on as many rows as that allows
ROWS = (1_000, 10_000)  # but within these bounds
NEARLY_ALL = 0.95  # of the rows with an answer must be blank; a few people answer what they should have skipped
MAX_OTHER_MISSING = 0.5  # of the rows that were asked
MIN_SKIPPED = 10
LEVEL_ALPHA = 0.01  # that missing values at the rate of the asked rows would blank one answer's rows so fully
SKIP_ALPHA = 1e-7  # the same for all the skipped rows, at the column's own rate; small, as many pairs are tried
MAX_NOTED = 4


@dataclass(frozen=True)
class Skip:
    """A follow-up question, and the answers to another at which it was not asked.

    Methods see one fixed value there. For a category that is a level of its own. For a number or a rating it is the
    middle of the answers, which favours no group.
    """

    column: str
    screener: str  # the screener: the question whose answer decides whether this one is asked
    answers: tuple[str, ...]
    level: str | None = None  # that stands in, for a category or a rating
    number: float | None = None  # that stands in, for an amount

    def is_closed(self, frame: pd.DataFrame) -> np.ndarray:
        """Mark the rows whose answer at the screener skips the question."""
        return places(frame[self.screener], self.answers) >= 0

    def skipped(self, frame: pd.DataFrame) -> np.ndarray:
        """Mark the rows that were not asked. An answer that was given all the same is kept."""
        cells = frame[self.column]
        is_blank = cells.isna() | cells.isin([NOT_ASKED]) if self.level == NOT_ASKED else cells.isna()
        return self.is_closed(frame) & is_blank.to_numpy()

    def filled(self, cells: pd.Series, rows: np.ndarray) -> pd.Series:
        """Return the cells with the stand-in in the marked rows."""
        if self.number is not None:
            if cells.dtype.kind == "M":
                return cells.mask(rows, pd.Timestamp(to_dates(self.number)))
            return pd.Series(np.where(rows, self.number, to_numbers(cells)), cells.index, name=cells.name)
        codes, levels = to_levels(cells)
        with_stand_in = pd.Categorical([*levels, self.level])
        filled = with_stand_in.take(np.where(rows, len(levels), codes), allow_fill=True)
        return pd.Series(filled, cells.index, name=cells.name)


SKIP = Record(
    "skip",
    Skip,
    {
        "column": TEXT,
        "gate": Field(TEXT, "screener"),
        "answers": Many(TEXT, tuple),
        "level": Maybe(TEXT),
        "number": Maybe(NUMBER),
    },
)


def find_skips(frame: pd.DataFrame, specs: Specs) -> tuple[Skip, ...]:
    """Find the skips among the columns of `specs`. A screener that is itself a follow-up comes before its own."""
    may_follow = [name for name, spec in specs.items() if spec.role in ("categorical", "continuous")]
    follow_ups = [name for name in may_follow if frame[name].hasnans]
    if not follow_ups:
        return ()
    sample = frame.iloc[sample_rows(len(frame), int(np.clip(MAX_CELLS // len(follow_ups), *ROWS)))]
    blanks = sample[follow_ups].isna().to_numpy(np.float32)  # row × follow-up
    blank_counts = sample[may_follow].isna().sum()

    skips: dict[str, Skip] = {}
    foretold: dict[str, float] = defaultdict(float)  # how many of each follow-up's blanks its best screener foretells
    # A screener has fewer blanks than its follow-ups, so in this order its own skip is settled before it is tried.
    for screener in sorted((name for name in may_follow if specs[name].role == "categorical"), key=blank_counts.get):
        cells = sample[screener]
        if screener in skips and skips[screener].level == NOT_ASKED:
            cells = skips[screener].filled(cells, skips[screener].skipped(sample))
            sample = sample.assign(**{screener: cells})
        codes, levels = to_levels(cells)
        answered = np.flatnonzero(codes >= 0)
        indicators = csr_array(
            (np.ones(len(answered), np.float32), (codes[answered], answered)), (len(levels), len(codes))
        )
        sizes = indicators.sum(axis=1)
        blank_by_level = indicators @ blanks  # level × follow-up
        nearly_all_blank = blank_by_level * (blank_by_level >= NEARLY_ALL * sizes[:, None])
        for at in np.flatnonzero(nearly_all_blank.sum(axis=0) >= MIN_SKIPPED):
            name = follow_ups[at]
            is_closed = _closed_levels(sizes, blank_by_level[:, at])
            blanks_foretold = blank_by_level[is_closed, at].sum()
            if blank_counts[name] > blank_counts[screener] and blanks_foretold > foretold[name]:
                foretold[name] = blanks_foretold
                answers = tuple(levels[code] for code in np.flatnonzero(is_closed))
                skips[name] = Skip(name, screener, answers, *_stand_in(sample[name], specs[name]))
    return tuple(skips[name] for name in sorted(skips, key=blank_counts.get))


def _closed_levels(sizes: np.ndarray, blanks: np.ndarray) -> np.ndarray:
    """Mark the screener's levels that skip a question, if any, given each one's rows and its blanks there."""
    none = np.zeros(len(sizes), dtype=bool)
    is_closed = blanks >= NEARLY_ALL * sizes
    if is_closed.all():
        return none
    missing_rate = blanks[~is_closed].sum() / sizes[~is_closed].sum()
    is_closed &= binom.sf(blanks - 1, sizes, missing_rate) < LEVEL_ALPHA
    skipped = blanks[is_closed].sum()
    p_value = binom.sf(skipped - 1, sizes[is_closed].sum(), blanks.sum() / sizes.sum())
    is_sound = missing_rate <= MAX_OTHER_MISSING and skipped >= MIN_SKIPPED and p_value < SKIP_ALPHA
    return is_closed if is_sound else none


def _stand_in(cells: pd.Series, spec: ColumnSpec) -> tuple[str | None, float | None]:
    """Return the level, or else the number, that methods see where the question was not asked."""
    if spec.role == "continuous":
        return None, float(np.nanmedian(to_numbers(cells)))
    if spec.order and (own := places(cells, spec.order)).max() >= 0:
        return spec.order[int(np.median(own[own >= 0]))], None
    return NOT_ASKED, None


def skips_note(skips: tuple[Skip, ...]) -> str:
    by_rule = defaultdict(list)
    for skip in skips:
        by_rule[skip.screener, skip.answers].append(skip.column)
    listed = [
        f"{quote_some(columns, 4)} where {quote(screener)} is {' or '.join(map(quote, answers[:MAX_NOTED]))}"
        + (" and so on" if len(answers) > MAX_NOTED else "")
        for (screener, answers), columns in list(by_rule.items())[:MAX_NOTED]
    ]
    if len(by_rule) > MAX_NOTED:
        listed.append(f"and {count(len(by_rule) - MAX_NOTED, 'more such rule')}")
    return f"Blanks that another answer foretells count as not asked, and are not guessed: {'; '.join(listed)}."
