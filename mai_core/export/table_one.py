"""The profile as a paper's first table: n (%), medians with quartiles, and tests of the columns that were left out."""

from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
import pandas as pd

from mai_core.data.levels import to_levels
from mai_core.explain.kinds.base import MIN_CELL_ROWS, Column
from mai_core.explain.kinds.continuous import ContinuousColumn
from mai_core.explain.kinds.levelled import LevelledColumn
from mai_core.explain.kinds.ordered import OrderedColumn
from mai_core.explain.profiles.group_tests import GroupTest, compare_amounts, compare_levels
from mai_core.explain.profiles.table import MAX_DECIMALS, MISSING, SKIPPED, SUPPRESSED, Statistic, profile_table
from mai_core.explain.wording import GROUPED_FROM, level_text, percent, quote_all_whole, quote_whole
from mai_core.export.disclosure.p_values import TINY_P, p_band
from mai_core.export.shareable import PROMISE, Shareable
from mai_core.pipeline.names import cluster_name, cluster_title
from mai_core.pipeline.segmentation import Segmentation
from mai_core.reading.values.missing import spelling_key

MEDIAN = "Median [Q1, Q3]"
QUARTILES = [0.25, 0.75]
ABOUT = "≈"
TEST_MARKS = "ᵃᵇᶜᵈᵉᶠ"
MIN_TELLING_EXAMPLES = 10  # fewer could agree with some column by chance
NOT_TESTED = (
    "The columns that formed the clusters have no p-value: the clusters were made to differ in them, so a test would "
    "find a difference even in data with no groups."
)


@dataclass
class Characteristic:
    """One column's lines. Each has its figure for all rows, and then for each cluster."""

    title: str
    is_used: bool
    lines: list[tuple[str, list[str]]]
    test: GroupTest | None = None
    p_text: str = ""
    is_banded: bool = False  # whether only a band is given for its p-value

    @property
    def rows(self) -> list[tuple[str, bool, list[str]]]:
        """Its rows in print: a label, whether that is indented, and the cells. A lone figure shares the title's row."""
        (figure, cells), *others = self.lines
        if figure.startswith(MEDIAN):
            first, below = (self.title + figure.removeprefix(MEDIAN), False, cells), others
        elif figure.lower() in ("yes", "no") and all(heading in (MISSING, SKIPPED) for heading, _ in others):
            first, below = (f"{self.title}: {figure}", False, cells), others
        else:
            first, below = (self.title, False, []), self.lines
        return [first, *((figure, True, cells) for figure, cells in below)]


@dataclass
class TableOne:
    clusters: list[int]
    heads: list[str]  # for all rows, and then each cluster's name
    sizes: list[str]
    characteristics: list[Characteristic]
    notes: list[str] = field(default_factory=list)

    @property
    def tests(self) -> list[str]:
        """The names of the tests that were made. Footnotes letter them in this order."""
        return list(dict.fromkeys(each.test.name for each in self.characteristics if each.test))

    def p_cell(self, characteristic: Characteristic) -> str:
        """Return its p-value with the mark of its test's footnote, or nothing."""
        test = characteristic.test
        return f"{characteristic.p_text}\u00a0{TEST_MARKS[self.tests.index(test.name)]}" if test else ""

    @property
    def footnotes(self) -> list[str]:
        tests = [f"{mark} By {name}." for mark, name in zip(TEST_MARKS, self.tests, strict=False)]
        return [*self.notes, *tests]

    def frame(self) -> pd.DataFrame:
        """Return it as text, by column and figure. The footnotes are in `attrs["notes"]`."""
        index = [("n", "")]
        rows = [[*self.sizes, "", ""]]
        for each in self.characteristics:
            for at, (figure, cells) in enumerate(each.lines):
                index.append((each.title, figure))
                rows.append([*cells, *([each.p_text, each.test.name] if each.test and not at else ["", ""])])
        frame = pd.DataFrame(
            rows, pd.MultiIndex.from_tuples(index, names=["column", "figure"]), [*self.heads, "p", "test"]
        )
        frame["test"] = frame["test"].str.replace(r"^(a|the) ", "", regex=True)
        frame.attrs["notes"] = self.notes
        return frame


def table_one(view: Shareable, small_cells: bool = False) -> TableOne:
    """Work the table out from the view's statistics, so that it suppresses all that they do.

    With `small_cells`, it is made from the page's own statistics, and nothing is suppressed.
    """
    profiles = view.profiles
    all_statistics = profile_table(profiles) if small_cells else view.statistics
    min_rows = 1 if small_cells else MIN_CELL_ROWS
    sides = [np.ones(len(profiles.labels), dtype=bool), *profiles.groups]
    steering = steering_columns(view.segmentation)
    characteristics = []
    for column, own in groupby(all_statistics, key=lambda statistic: statistic.column):
        statistics = list(own)
        lines = _lines(statistics, sides, profiles.weights, min_rows)
        characteristic = Characteristic(column.heading, statistics[0].is_used, lines)
        if not characteristic.is_used and column.name not in steering:
            _add_test(characteristic, statistics, profiles.groups)
        if characteristic.lines:
            characteristics.append(characteristic)

    clusters = [profile.cluster for profile in profiles.clusters]
    heads = [cluster_name(cluster, view.names) for cluster in clusters]
    everyone = f"All {view.rows_are}"
    if len({*heads, everyone, "p", "test"}) < len(heads) + 3:
        heads = [cluster_title(cluster, view.names) for cluster in clusters]
    sizes = [f"{np.count_nonzero(side):,}" for side in sides]
    table = TableOne(clusters, [everyone, *heads], sizes, characteristics)
    table.notes = _notes(view, table, view.nameable(steering))
    return table


def steering_columns(segmentation: Segmentation) -> list[str]:
    """Name the described columns that the examples repeat. Where examples came from is not recorded."""
    dataset = segmentation.dataset
    places = pd.Index(dataset.kept).get_indexer([example.row for example in segmentation.examples])
    groups = [example.group for example, place in zip(segmentation.examples, places, strict=True) if place >= 0]
    places = places[places >= 0]

    def is_repeated(name: str) -> bool:
        codes, levels = to_levels(dataset.table.frame[name])
        pairs = {(code, group) for code, group in zip(codes[places].tolist(), groups, strict=True) if code >= 0}
        if not len(pairs) == len(dict(pairs)) == len({group for _, group in pairs}) > 1:
            return False
        are_named_alike = all(spelling_key(levels[code]) == spelling_key(group) for code, group in pairs)
        examples = (codes[places] >= 0).sum()
        return bool(are_named_alike or examples >= min(MIN_TELLING_EXAMPLES, (codes >= 0).sum()))

    return list(filter(is_repeated, dataset.columns("describe"))) if groups else []


def _amounts(column: Column) -> ContinuousColumn | None:
    """Return the column as numbers, if a paper would give its median."""
    if isinstance(column, OrderedColumn) and column.is_rating:
        return column.scores
    return column if isinstance(column, ContinuousColumn) else None


def _lines(
    statistics: list[Statistic], sides: list[np.ndarray], weights: np.ndarray, min_rows: int
) -> list[tuple[str, list[str]]]:
    column = statistics[0].column
    values = [each for each in statistics if not each.is_about_missing]
    missing = [each for each in statistics if each.is_about_missing and each.kind == "share"]
    lines = []
    if amounts := _amounts(column):
        scale = f" ({column.steps[0]:g} to {column.steps[-1]:g})" if isinstance(column, OrderedColumn) else ""
        lines.append((MEDIAN + scale, _median_cells(amounts, sides, min_rows)))
    else:
        # The levels' exact counts, taken from the size, would give a suppressed count of missing values.
        must_round = np.any([np.zeros(len(sides), dtype=bool), *(each.suppressed for each in missing)], axis=0)
        for each in values:
            heading = column.level_words(each.figure) if isinstance(column, LevelledColumn) else level_text(each.figure)
            is_share = each.kind == "share"
            lines.append((heading, _count_cells(each, column.weights, sides, must_round) if is_share else each.texts))
    return lines + [(each.heading, _count_cells(each, weights, sides)) for each in missing]


def _median_cells(column: ContinuousColumn, sides: list[np.ndarray], min_rows: int) -> list[str]:
    figures = np.array([_median_and_quartiles(column, side, min_rows) for side in sides])
    layout = _layout(figures)

    def show(value: float) -> str:
        return SUPPRESSED if np.isnan(value) else column.style.show(value, layout)

    cells = []
    for side, (median, low, high) in zip(sides, figures, strict=True):
        if np.isnan(median):
            cells.append(SUPPRESSED if column.counted_rows(side) else "")
        else:
            cells.append(f"{show(median)} [{show(low)}, {show(high)}]")
    return cells


def _median_and_quartiles(column: ContinuousColumn, side: np.ndarray, min_rows: int) -> list[float]:
    """Return NaN for a figure of under `min_rows`. A quartile needs that many at or beyond it, or it is an extreme."""
    counted = side & (column.weights > 0)
    values = column.values[counted]
    weights = column.weights[counted]
    if len(values) < min_rows:
        return [np.nan] * 3
    if (weights == weights[0]).all():
        low, high = np.quantile(values, QUARTILES)
    else:
        low, high = np.quantile(values, QUARTILES, weights=weights, method="inverted_cdf")
    if min((values <= low).sum(), (values >= high).sum()) < min_rows:
        low = high = np.nan
    return [column.median(side), low, high]


def _layout(figures: np.ndarray) -> str:
    """Return one format for a line's numbers: three figures for the largest, and no more decimals than they need."""
    known = figures[~np.isnan(figures)]
    largest = np.abs(known).max(initial=0)
    most = int(np.clip(2 - np.floor(np.log10(largest or 1)), 0, MAX_DECIMALS))
    decimals = next(places for places in range(most + 1) if (known.round(places) == known.round(most)).all())
    return f"{',' if largest >= GROUPED_FROM else ''}.{decimals}f"


def _count_cells(
    share: Statistic, weights: np.ndarray, sides: list[np.ndarray], must_round: np.ndarray | None = None
) -> list[str]:
    assert share.of_rows
    has = (share.of_rows() > 0) & (weights > 0)
    cells = []
    for at, (side, value) in enumerate(zip(sides, share.values, strict=True)):
        rows = int(np.count_nonzero(has & side))
        if np.isnan(value):
            cells.append(SUPPRESSED if share.suppressed[at] else "")
        elif rows and must_round is not None and must_round[at]:
            cells.append(f"{ABOUT}{MIN_CELL_ROWS * round(rows / MIN_CELL_ROWS):,} ({percent(value)})")
        else:
            cells.append(f"{rows:,} ({value:.1%})")
    return cells


def _add_test(characteristic: Characteristic, statistics: list[Statistic], groups: list[np.ndarray]) -> None:
    """Test the figures that are shown, over the clusters with enough rows. A text's words were picked for differing."""
    column = statistics[0].column
    labels = np.full(len(column.known), -1)
    for at, members in enumerate(groups):
        if column.counted_rows(members) >= MIN_CELL_ROWS:
            labels[members & (column.weights > 0)] = at
    tested = labels >= 0
    shares = [each for each in statistics if each.kind == "share" and not each.is_about_missing]
    rows = labels[tested], column.weights[tested]
    if amounts := _amounts(column):
        characteristic.test = compare_amounts(amounts.values[tested], *rows)
    elif isinstance(column, LevelledColumn):
        codes = np.zeros(len(labels), dtype=int)  # for the level that a yes/no column does not list
        for code, share in enumerate(shares, start=1):
            assert share.of_rows
            codes[share.of_rows() > 0] = code
        characteristic.test = compare_levels(codes[tested], *rows)
        if characteristic.test and any(share.suppressed.any() for share in shares):
            characteristic.p_text = p_band(characteristic.test.p, codes[tested], *rows)
            characteristic.is_banded = True
    if characteristic.test and not characteristic.is_banded:
        characteristic.p_text = p_text(characteristic.test.p)


def p_text(p: float) -> str:
    """Write a p-value as journals do.

    >>> p_text(0.0004), p_text(0.0312), p_text(1)
    ('<0.001', '0.031', '>0.999')
    """
    if p < TINY_P:
        return f"<{TINY_P}"
    return f">{1 - TINY_P}" if p > 1 - TINY_P else f"{p:.3f}"


def _notes(view: Shareable, table: TableOne, steering: list[str]) -> list[str]:
    dataset = view.dataset
    profiles = view.profiles
    cells = "".join(cell for each in table.characteristics for _, line in each.lines for cell in line)
    reading = ["Figures are median [Q1, Q3], or n (%) of the rows that have a value; missing values are of all rows."]
    reading += [
        f"Counts are unweighted, and the other figures are weighted by {quote_whole(dataset.titles[name])}."
        for name in dataset.columns("row-weight")
    ]
    if profiles.noise:
        reading.append(f"The first column includes the rows that are in no cluster ({profiles.noise:,}).")
    reading.append(profiles.sample_note)

    testing = [NOT_TESTED]
    if steering:
        titles = quote_all_whole(dataset.titles[name] for name in steering)
        testing.append(f"Nor has {titles}, since the examples that steered the clusters follow it.")
    if table.tests:
        testing.append(
            "A p-value compares the clusters in which five or more rows have a value, and is not adjusted for the "
            "number of tests."
        )
        if dataset.row_weights is not None:
            testing.append("The tests allow for unequal weights, but not for strata or clustered sampling.")
    elif not profiles.described:
        testing.append("A column that is only described would be tested.")

    privacy = []
    if SUPPRESSED in cells:
        privacy.append(f"{PROMISE} A quartile needs five rows at or beyond it.")
    if ABOUT in cells:
        privacy.append(f"{ABOUT} marks a count that is rounded to five, so as not to reveal a few missing values.")
    if any(each.is_banded for each in table.characteristics):
        privacy.append(
            "Beside suppressed counts, p is given as a band, and only if any small count would give the same one."
        )
    return [" ".join(filter(None, sentences)) for sentences in (reading, testing, privacy) if sentences]
