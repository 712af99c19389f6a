"""A cluster at a glance: a few short traits and its outcome. Every figure is a profile statistic."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mai_core.base.errors import count
from mai_core.explain.intervals import largest_square_share, mean_interval, share_interval
from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.explain.kinds.categorical import CategoricalColumn
from mai_core.explain.kinds.ordered import OrderedColumn
from mai_core.explain.profiles.clusters import Profile, Profiles
from mai_core.explain.profiles.contrasts import NOTABLE, Contrast, leading
from mai_core.explain.profiles.outcome import outcome_statistic
from mai_core.explain.profiles.table import Statistic, statistics_of
from mai_core.explain.wording import level_text, percent

MAX_TRAITS = 4
MAX_UNUSED = 1  # of them, from columns that were not clustered
WHOLE = 0  # where a statistic keeps the whole table's value
MAX_SQUARE_SHARE_FOR_INTERVAL = 0.8  # past this, the interval's width tells the farthest row's value
BOUND_STEPS = 20  # a suppressed share is given as under or over a multiple of 5%
MAX_BOUND = 0.25
TOO_TELLING = "as it could point to a few rows"
CLOSE = "Close to everyone in every column."
NO_CLEAR_TRAIT = "No difference is clear enough to state."


@dataclass
class Trait:
    """One way in which a cluster differs from everyone. A figure that is suppressed is empty."""

    column: str
    words: str
    own: str
    everyone: str
    effect: float  # in standard deviations
    shares: tuple[float, float] | None  # the cluster's and everyone's, if the figures are shares
    basis: str  # what the figures are, for a hover
    is_used: bool
    measure: str = ""  # "median" or "mean", where the figures are amounts

    @property
    def text(self) -> str:
        own = f"{self.measure} {self.own}".strip()
        against = f", against {self.everyone} overall" if self.everyone else ""
        return f"{self.words} ({own}{against})" if self.own else self.words


@dataclass
class Outcome:
    """A cluster's figure in the column that the user cares about most."""

    column: str
    level: str | None  # whose share it is; None for a mean
    title: str
    own: str  # empty if it is suppressed
    detail: str
    # The figure and its 95% interval, as numbers
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    @property
    def text(self) -> str:
        return f"{self.title}: {self.own} ({self.detail})" if self.own else f"{self.title}: {self.detail}"


@dataclass
class Card:
    profile: Profile
    traits: list[Trait]
    outcome: Outcome | None = None
    otherwise: str = CLOSE  # what to say if there are no traits

    @property
    def text(self) -> str:
        """The card as lines of plain text."""
        lines = [trait.text for trait in self.traits] or [self.otherwise]
        return "\n".join([*lines, self.outcome.text] if self.outcome else lines)

    @property
    def sentence(self) -> str:
        """The traits as running text, with those of columns that were not clustered apart."""
        used = "; ".join(trait.text for trait in self.traits if trait.is_used)
        unused = "; ".join(trait.text for trait in self.traits if not trait.is_used)
        sentence = f"{used}." if used else self.otherwise
        return f"{sentence} In columns that were not used: {unused}." if unused else sentence


def cards_of(profiles: Profiles, controlled: list[Statistic] | None = None) -> list[Card]:
    """A card for each cluster. Given statistics after disclosure control, it says nothing beyond those."""
    by_column: dict[str, list[Statistic]] = defaultdict(list)
    for statistic in controlled or []:
        by_column[statistic.column.name].append(statistic)

    def statistics(name: str) -> list[Statistic]:
        if controlled is None and name not in by_column:
            by_column[name] = statistics_of(profiles, name)
        return [statistic for statistic in by_column[name] if not statistic.is_about_missing]

    reported = published = outcome_statistic(profiles)
    if reported and controlled is not None:
        published = next((each for each in statistics(reported.column.name) if each.figure == reported.figure), None)
    if reported and controlled is not None and not statistics(reported.column.name):
        reported = None  # the column may not even be named

    cards = []
    for at, profile in enumerate(profiles.clusters, start=WHOLE + 1):
        members = profiles.labels == profile.cluster
        chosen = _chosen(profile, profiles.outcome, may_be_slim=controlled is None)
        traits = [_trait(each, own, at, members) for each in chosen if (own := statistics(each.column))]
        outcome = _outcome(reported, published, at, members) if reported else None
        is_close = all(abs(contrast.effect) < NOTABLE for contrast in profile.contrasts)
        cards.append(Card(profile, traits, outcome, CLOSE if is_close else NO_CLEAR_TRAIT))
    return cards


def _chosen(profile: Profile, outcome: str | None, may_be_slim: bool) -> list[Contrast]:
    def allowed(contrasts: list[Contrast]) -> list[Contrast]:
        return [each for each in contrasts if each.column != outcome and (may_be_slim or not each.is_slim)]

    unused = leading(allowed(profile.described), MAX_UNUSED)
    chosen = leading(allowed(profile.contrasts), MAX_TRAITS - len(unused)) + unused
    # A text's further words take the room that is left, and one more line if there is none.
    room = max(MAX_TRAITS - len(chosen), 1)
    wordy = next((each for each in chosen if each.further), None)
    if wordy:
        after = chosen.index(wordy) + 1
        chosen[after:after] = [replace(wordy, level=level) for level in wordy.further[:room]]
    return chosen


def _telling_line(contrast: Contrast, statistics: list[Statistic], at: int) -> Statistic | None:
    """Return the statistic that shows the contrast best, if it is among them."""
    if contrast.level is not None:
        # An arc of a cycle may have no statistic of its own, and the typical value then stands for it.
        fitting = [
            statistic for statistic in statistics if statistic.kind == "amount" or statistic.figure == contrast.level
        ]
        return next(iter(fitting), None)
    amounts = [statistic for statistic in statistics if statistic.kind == "amount"]
    if not amounts:  # an ordered column, by the level that the cluster favours most
        return max(statistics, key=lambda statistic: statistic.effects[at - 1])
    for statistic in amounts:  # a median may be everyone's too, or even point the other way
        own, whole = statistic.values[at], statistic.values[WHOLE]
        if (own - whole) * contrast.effect > 0 and statistic.plain_texts[at] != statistic.plain_texts[WHOLE]:
            return statistic
    return amounts[-1]


def _trait(contrast: Contrast, statistics: list[Statistic], at: int, members: np.ndarray) -> Trait:
    column = statistics[0].column
    if isinstance(column, OrderedColumn) and column.is_numbered and column.lists_levels:
        return _end_trait(column, contrast, statistics, at, members)
    statistic = _telling_line(contrast, statistics, at)
    words = column.direction_text(contrast.level, is_above=contrast.effect > 0)
    is_used = statistics[0].is_used
    if (
        statistic is None
        or np.isnan(statistic.values[at])
        or (statistic.kind == "share" and not _is_clear(statistic, contrast, at))
    ):
        return _without_figures(words, statistics[0])

    rows = count(column.base(members), "row")
    own, everyone = statistic.plain_texts[at], statistic.plain_texts[WHOLE]
    if statistic.kind != "share":
        measure = statistic.figure.partition(",")[0].lower()  # a rating's heading goes on to give its scale
        basis = f"{statistic.figure} of {rows}."
        return Trait(column.name, words, own, everyone, contrast.effect, None, basis, is_used, measure)
    shares = float(statistic.values[at]), float(statistic.values[WHOLE])
    level = statistic.figure
    if isinstance(column, CategoricalColumn) and column.yes is not None and contrast.effect < 0:
        level = column.levels[1 - column.yes]  # the answer that is commoner here
        shares = 1 - shares[0], 1 - shares[1]
    return _share_trait(column.share_words(level), shares, statistic, members)


def _end_trait(
    column: OrderedColumn, contrast: Contrast, statistics: list[Statistic], at: int, members: np.ndarray
) -> Trait:
    """Give the share at the end of the scale that the cluster tends to, as a sum of the levels' published shares."""
    is_above = contrast.effect > 0
    published = {statistic.figure: statistic.values[[at, WHOLE]] for statistic in statistics}
    levels = column.levels if is_above else column.levels[::-1]
    shares = np.array([published.get(level, [np.nan, np.nan]) for level in levels])
    # The share beyond each cut, from either side's figures.
    beyond = shares[::-1].cumsum(axis=0)[::-1][1:]
    beyond = np.where(np.isnan(beyond), 1 - shares.cumsum(axis=0)[:-1], beyond)
    excess = column.shares(members) - column.overall
    cut = int((excess if is_above else excess[::-1]).cumsum()[:-1].argmin())
    if np.isnan(beyond[cut, 0]):
        return _without_figures(column.direction_text(None, is_above), statistics[0])
    end = sorted(levels[cut + 1 :], key=column.levels.index)
    own, everyone = beyond[cut].clip(0, 1).tolist()
    return _share_trait(column.end_words(end, is_above), (own, everyone), statistics[0], members)


def _share_trait(words: str, shares: tuple[float, float], statistic: Statistic, members: np.ndarray) -> Trait:
    column = statistic.column
    own, everyone = ("" if np.isnan(share) else percent(share) for share in shares)
    basis = f"Share of the {count(column.base(members), 'row')} with a value."
    return Trait(column.name, words, own, everyone, 0, shares, basis, statistic.is_used)


def _without_figures(words: str, statistic: Statistic) -> Trait:
    return Trait(statistic.column.name, words, "", "", 0, None, "Its figures are not shown.", statistic.is_used)


def _is_clear(statistic: Statistic, contrast: Contrast, at: int) -> bool:
    """Whether a share tells the contrast. If an ordered column's telling level is suppressed, another may not."""
    return contrast.level is not None or statistic.effects[at - 1] >= abs(contrast.effect) / 2


def _outcome(reported: Statistic, published: Statistic | None, at: int, members: np.ndarray) -> Outcome:
    """Word the `reported` figure. `published` is itself on a page, and otherwise what disclosure control left of it."""
    column = reported.column
    is_share = reported.kind == "share"
    level = reported.figure if is_share else None
    title = f"{column.heading}, mean" if level is None else f"{column.heading} = {level}"
    if level is not None and column.level_words(level) != level_text(level):
        title += f" ({column.level_words(level)})"
    about = partial(Outcome, column.name, level, title)
    if published is None:
        return about("", f"not shown, {TOO_TELLING}")
    own, whole = published.values[at], published.values[WHOLE]
    show = percent if is_share else published.show
    overall = [] if np.isnan(whole) else [f"{show(whole)} overall"]
    counted = members & (column.weights > 0)
    if not counted.any():
        return about("", "; ".join(["no row has a value", *overall]))
    if np.isnan(own):
        bound = _share_bound(published, counted) if is_share else ""
        return about(bound, "; ".join([f"{'no exact figure' if bound else 'not shown'}, {TOO_TELLING}", *overall]))

    assert published.of_rows
    weights = column.weights[counted]
    values = published.of_rows()[counted]
    low, high = share_interval(own, weights) if is_share else mean_interval(values, weights)
    if isinstance(column, OrderedColumn) and not is_share:  # a mean rating cannot leave its scale
        low, high = np.clip([low, high], min(column.steps), max(column.steps))
    is_telling = not is_share and largest_square_share(values - own) > MAX_SQUARE_SHARE_FOR_INTERVAL
    if is_telling and published is not reported:
        low = high = np.nan
    details = [f"95% interval {show(low)} to {show(high)}"] if np.isfinite(low) else []
    details += overall
    if not is_share and published.has_index and whole > 0:
        details.append(f"{percent(own * weights.sum() / (whole * column.weights.sum()))} of the total")
    return about(show(own), "; ".join(details), float(own), float(low), float(high))


def _share_bound(statistic: Statistic, counted: np.ndarray) -> str:
    """Say that a suppressed share is near none or all, by a bound that spans five rows or more, if it is."""
    assert statistic.of_rows
    bound = math.ceil(BOUND_STEPS * MIN_CELL_ROWS / counted.sum()) / BOUND_STEPS
    share = statistic.column.average(statistic.of_rows(), counted)
    if bound > MAX_BOUND:
        return ""
    if share < bound:
        return f"under {bound:.0%}"
    return f"over {1 - bound:.0%}" if share > 1 - bound else ""
