"""The profile table as HTML, for the page and the report. Unlike a grid widget, it wraps long names."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from mai_core.base.templates import render
from mai_core.explain.kinds.ordered import TOP_TWO
from mai_core.explain.profiles.clusters import Profiles
from mai_core.explain.profiles.table import Statistic
from mai_core.explain.wording import percent
from mai_core.figures.panels import NO_LETTERS, Letters, lettered_title
from mai_core.figures.style import INK, colour, shade

MAX_CLUSTERS = 12
MAX_NAMED_HEADS = 6  # of more, the names would break in the middle of words
MIN_MISSING_SHARE = 0.05  # a column with fewer missing values in every cluster gets no rows about them
MAX_STATISTICS = 1_000


class _Cell(NamedTuple):
    text: str
    background: str = ""
    top_two: str | None = None  # a rating's share, beside its mean


def profile_html(
    profiles: Profiles,
    statistics: list[Statistic],
    names: dict[int, str],
    as_index: bool = False,
    letters: Letters = NO_LETTERS,
    panel: list[int] | None = None,
) -> Markup:
    """Write the statistics as a table with its own style. `as_index` shows clusters against a whole table of 100.

    A `panel` gives the positions of the clusters to show, where other tables show the rest.
    """
    places = list(range(len(profiles.clusters)))[:MAX_CLUSTERS] if panel is None else panel
    shown = [profiles.clusters[at] for at in places]
    by_column = groupby(statistics[:MAX_STATISTICS], key=lambda statistic: (statistic.column, statistic.is_used))
    return render(
        "figures/templates/profile_table.html",
        total=profiles.rows,
        clusters=shown,
        titles=[lettered_title(profile.cluster, names, letters) for profile in shown],
        has_room=len(shown) <= MAX_NAMED_HEADS,
        has_names=bool(names or letters),
        places=[0, *(1 + at for at in places)],
        columns=[(column.heading, is_used, list(_rows(list(own), as_index))) for (column, is_used), own in by_column],
        is_cut=(panel is None and len(shown) < len(profiles.clusters)) or len(statistics) > MAX_STATISTICS,
        ink=INK,
        colour=colour,
        percent=percent,
    )


def _rows(statistics: list[Statistic], as_index: bool) -> Iterator[tuple[str, list[_Cell]]]:
    """Yield one column's statistics with their cells. A rating takes one row, and rare missing values none."""
    missing = [statistic for statistic in statistics if statistic.is_about_missing]
    if missing and not (missing[0].values >= MIN_MISSING_SHARE).any():
        statistics = [statistic for statistic in statistics if not statistic.is_about_missing]
    is_rating = len(statistics) > 1 and (statistics[0].kind, statistics[1].figure) == ("amount", TOP_TWO)
    if is_rating and not as_index:
        mean, top_two, *statistics = statistics
        pairs = zip(_cells(mean, False), top_two.texts, strict=True)
        yield f"{mean.figure}; top two", [cell._replace(top_two=share) for cell, share in pairs]
    for statistic in statistics:
        yield statistic.column.level_words(statistic.heading), list(_cells(statistic, as_index))


def _cells(statistic: Statistic, as_index: bool) -> Iterator[_Cell]:
    """Yield the whole table's cell, and then each cluster's."""
    whole, *texts = statistic.texts
    if as_index:
        indices = zip(statistic.index, statistic.signs, strict=True)
        texts = ["" if np.isnan(index) else f"{index:.0f}{sign}" for index, sign in indices]
    yield _Cell(whole)
    for text, effect in zip(texts, statistic.effects, strict=True):
        yield _Cell(text, "" if shade(effect) == shade(0) else shade(effect))
