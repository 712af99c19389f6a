"""The choices that are made for the user. Each has a note wherever it acts, and can be turned off by its name."""

from collections.abc import Iterable
from typing import NamedTuple

from mai_core.base.checks import check_choice
from mai_core.base.records import TEXT, Field, Many, NewerFormat

DUMMIES = "dummies"
SKIP_LOGIC = "skip-logic"
RARE_VALUES = "rare-values"
MISSING_CODES = "missing-codes"
WEIGHTED_FIT = "weighted-fit"

Automatic = tuple[str, ...]  # the names of the choices that are on, in the order of `CHOICES`


class AutomaticChoice(NamedTuple):
    doing: str  # what it does, to follow "Turn off"
    summary: str  # what it did, for a report; it quotes no value, since a rare one could point to someone
    otherwise: str  # what happens to a table on which it would act, while it is off


CHOICES = {
    DUMMIES: AutomaticChoice(
        "folding 0/1 columns",
        "0/1 columns that spell out one category count as one column.",
        "Some 0/1 columns spell out one category, but each is clustered by itself.",
    ),
    SKIP_LOGIC: AutomaticChoice(
        "skip logic",
        "A blank that another answer foretells counts as not asked.",
        "Some blanks are foretold by another answer, but are treated as ordinary missing values.",
    ),
    RARE_VALUES: AutomaticChoice(
        "placing rare values",
        "Rare answers are kept apart, and MAI places each by what it occurs with.",
        "The table has many rare values, and MAI is not placing them by what they occur with.",
    ),
    MISSING_CODES: AutomaticChoice(
        "taking codes as missing",
        "A repeated negative code outside a column's other values counts as missing.",
        "Some columns repeat a code such as −99 outside their other values, and it is taken as it stands.",
    ),
    WEIGHTED_FIT: AutomaticChoice(
        "the weighted fit",
        "The survey weight shapes the clusters: a row of twice the weight counts as two.",
        "The survey weight counts in sizes and profiles, but the clusters are fitted as if all rows weighed the same.",
    ),
}
ALL_ON: Automatic = tuple(CHOICES)


def all_but(turned_off: Iterable[str]) -> Automatic:
    """Return the choices that are left on. Raise at a name that is none of them."""
    names = list(turned_off)
    for name in names:
        check_choice("A choice to turn off", name, CHOICES)
    return tuple(name for name in CHOICES if name not in names)


def turned_off(automatic: Automatic) -> list[str]:
    return [name for name in CHOICES if name not in automatic]


def _known(names: Iterable[str]) -> Automatic:
    automatic = tuple(names)
    if not set(automatic) <= set(CHOICES):
        raise NewerFormat("automatic")
    return automatic


# A file lists the choices that are on, so one that is added later is off in every file saved before it.
AUTOMATIC = Field(Many(TEXT, _known), default=())
