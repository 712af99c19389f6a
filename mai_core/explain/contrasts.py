"""What sets a group of rows apart from the whole table, in the table's own words and units."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mai_core.base.errors import quote
from mai_core.base.sampling import sample_rows
from mai_core.data.schema import POOLED
from mai_core.explain.columns import Amounts, Column, Kinds, Ranks
from mai_core.explain.wording import share_text, tag_text, without_unit

NOTABLE = 0.25  # in standard deviations
BEYOND_CHANCE = 1.96
SAME_THING = 0.75  # the correlation from which two traits say the same thing
LONGEST_TITLE = 90


@dataclass(eq=False)
class Contrast:
    column: str
    level: str | None
    effect: float  # the group's distance from the whole table, in standard deviations
    test_value: float
    phrase: str
    tag: str  # for a name
    trait: np.ndarray  # a sample of the rows' standard scores in it, to tell which traits go together

    @property
    def is_notable(self) -> bool:
        return abs(self.effect) >= NOTABLE and abs(self.test_value) >= BEYOND_CHANCE


def contrasts(columns: Iterable[Amounts | Kinds], members: np.ndarray) -> list[Contrast]:
    """One for each column, by falling test value."""
    return sorted((_contrast(column, members) for column in columns), key=lambda found: -abs(found.test_value))


def leading(found: list[Contrast], most: int = 3) -> list[Contrast]:
    """The strongest that say different things. One echo may follow, if there is room."""
    chosen, echoes = list[Contrast](), []
    for contrast in (contrast for contrast in found if contrast.is_notable):
        if any(abs(np.mean(contrast.trait * other.trait)) >= SAME_THING for other in chosen):
            echoes.append(contrast)
        elif len(chosen := [*chosen, contrast]) == most:
            break
    return (chosen + echoes[:1])[:most]


def sentence(found: list[Contrast], most: int = 3) -> str:
    text = "; ".join(contrast.phrase for contrast in leading(found, most)) or "close to the whole table in every column"
    return f"{text[0].upper()}{text[1:]}."


def _contrast(column: Amounts | Kinds, members: np.ndarray) -> Contrast:
    if not (column.weights * members).any() or (isinstance(column, Kinds) and not column.is_common.any()):
        return Contrast(column.name, None, 0, 0, "", "", np.empty(0))
    level = None
    if isinstance(column, Amounts | Ranks):
        values = (column if isinstance(column, Amounts) else column.places).ranks
    else:
        at = _telling_level(column, members)
        values, level = (column.codes == at).astype(float), column.levels[at]
    effect = column.effect(values, members)
    if isinstance(column, Amounts):
        phrase, tag = _of_amounts(column, members, effect > 0)
    else:
        phrase, tag = (
            _of_ranks(column, members, effect > 0) if isinstance(column, Ranks) else _of_level(column, members, at)
        )
    few = sample_rows(len(values), 2_000)
    offsets = np.where(column.known[few], values[few] - column.average(values, column.everyone), 0)
    trait = offsets / ((offsets**2).mean() ** 0.5 or 1)
    return Contrast(column.name, level, effect, column.test_value(effect, members), phrase, tag, trait)


def _bases(column: Column, members: np.ndarray) -> tuple[str, str]:
    """Nothing where the column has no gap, and the bases are simply the group and the table."""
    if column.known.all():
        return "", ""
    return f" (of {column.base(members):,} with a value)", f" (of {column.base(column.everyone):,})"


def _name(column: Column) -> str:
    return quote(column.title, LONGEST_TITLE)


def _none_has(column: Column, members: np.ndarray, what: str, share: float) -> str:
    here, everywhere = _bases(column, members)
    return f"none has {what}{here}, against {share_text(share)}{everywhere}"


def _of_amounts(column: Amounts, members: np.ndarray, is_above: bool) -> tuple[str, str]:
    tag, has_some = tag_text(without_unit(column.title)), column.values != 0
    if not column.is_date and np.nanmin(column.values) == 0 and not has_some[members & column.known].any():
        return _none_has(
            column, members, f"any {_name(column)}", column.average(has_some, column.everyone)
        ), f"no {tag}"
    word, inside, overall = "median", column.median(members), column.overall_median
    if column.show(inside) == column.show(overall) or (inside > overall) != is_above:
        word, inside, overall = "mean", *(column.average(column.values, rows) for rows in (members, column.everyone))
    direction = (("lower", "higher"), ("earlier", "later"))[column.is_date][inside > overall]
    here, everywhere = _bases(column, members)
    phrase = (
        f"{direction} {_name(column)}, {word} {column.show(inside)}{here} against {column.show(overall)}{everywhere}"
    )
    return phrase, f"{(('low', 'high'), ('early', 'late'))[column.is_date][inside > overall]} {tag}"


def _telling_level(column: Kinds, members: np.ndarray) -> int:
    """The most over-represented, unless one that is wholly absent says more."""
    if column.yes is not None:
        return column.yes
    effects = column.effects(members)
    absent = (column.shares(members) == 0) & (len(column.levels) > 2)
    telling = np.where(absent, -effects, effects)
    return int(np.where(column.is_common & (np.array(column.levels) != POOLED), telling, -np.inf).argmax())


def _of_level(column: Kinds, members: np.ndarray, at: int) -> tuple[str, str]:
    inside, overall, level = column.shares(members)[at], column.overall[at], column.levels[at]
    what, tag = f"{_name(column)} = {quote(level)}", tag_text(column.title)
    if at == column.yes:
        tag = f"{'no' if inside == 0 else 'less' if inside < overall else 'with' if inside > 0.5 else 'more'} {tag}"
    else:
        speaks_for_itself = sum(map(str.isalpha, level)) > 3 and level.lower() not in (
            "none",
            "other",
            "high",
            "medium",
        )
        tag = tag_text(level) if speaks_for_itself else f"{tag} {tag_text(level)}"
        tag = f"not {tag}" if inside < overall else tag if inside > 0.5 else f"more {tag}"
    if inside == 0:
        return _none_has(column, members, what, overall), tag
    here, everywhere = _bases(column, members)
    return f"{share_text(inside)} with {what}{here}, against {share_text(overall)}{everywhere}", tag


def _of_ranks(column: Ranks, members: np.ndarray, is_above: bool) -> tuple[str, str]:
    inside, overall, tag = column.shares(members), column.overall, tag_text(column.title)
    if len(inside) < 2 or (column.levels[0] == "0" and inside[0] == 1):
        return _none_has(column, members, f"any {_name(column)}", 1 - overall[0]), f"no {tag}"
    # The cut in the scale at which the group differs most, in the direction that it leans.
    ahead = np.cumsum(overall - inside)[:-1]
    cut = int(ahead.argmax() if is_above else ahead.argmin()) + 1
    part = slice(cut, None) if is_above else slice(cut)
    level = quote(column.levels[cut if is_above else cut - 1])
    level += "" if len(inside[part]) == 1 else " or above" if is_above else " or below"
    top = column.levels[-1].lower()
    is_agreement = "agree" in top and "disagree" not in top
    direction = (("lower", "higher"), ("agrees less with", "agrees more with"))[is_agreement][is_above]
    here, everywhere = _bases(column, members)
    figures = f"{share_text(inside[part].sum())} at {level}{here} against {share_text(overall[part].sum())}{everywhere}"
    return (
        f"{direction} {_name(column)}, {figures}",
        f"{(('low', 'high'), ('agrees less:', 'agrees more:'))[is_agreement][is_above]} {tag}",
    )
