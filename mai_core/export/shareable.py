"""The one view of a segmentation for other people. The report, workbook, SQL, JSON and model alone all come from it."""

import math
import re
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from mai_core.base.errors import quote
from mai_core.data.dataset import Dataset
from mai_core.evaluation.drift import cluster_sizes
from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.explain.profiles.cards import Card, cards_of
from mai_core.explain.profiles.clusters import Profile, Profiles
from mai_core.explain.profiles.table import Statistic
from mai_core.explain.rules.short import ShortRule
from mai_core.explain.rules.tree import MIN_ROWS_FOR_RULES, Node, Tree
from mai_core.export.disclosure.columns import private_columns
from mai_core.export.disclosure.profile import controlled_profile
from mai_core.pipeline.segmentation import Segmentation
from mai_core.reading.values.names import name_words
from mai_core.request.report_words import NO_WORDS, ReportWords

MIN_ROWS_FOR_LEAF_FIGURES = 4 * MIN_CELL_ROWS
RULE_SHARE_STEPS = 20  # a rule's shares are rounded down to a multiple of 5%
LEAF_ROWS_STEP = 10
KINDS_OF_ID = re.compile(r"(customer|client|patient|member|user|student|employee|account) ?(?:id|no|number)?")
A_FEW_ROWS = "A few rows"
TOO_FEW = "Too few rows to describe without pointing to individuals."
NO_RULES = "The table has too few rows for rules that would not point to individuals."
PROMISE = (
    "A dot marks a figure that is suppressed, because it rests on fewer than five rows, is dominated by one or two, or "
    "would give such a figure away by subtraction."
)

_statistics_of: WeakKeyDictionary[Profiles, list[Statistic]] = (
    WeakKeyDictionary()
)  # so that a new name does not redo them


class Shareable:
    """All that may be said to others about a segmentation's rows. The costly parts are fetched on first use."""

    def __init__(
        self,
        segmentation: Segmentation,
        profiles: Callable[[], Profiles],
        tree: Callable[[], Tree],
        words: ReportWords = NO_WORDS,
    ) -> None:
        self.words = words
        self.dataset: Dataset = segmentation.dataset
        self.segmentation = _with_small_clusters_unnamed(segmentation)
        self._profiles = profiles
        self._tree = tree

    @property
    def names(self) -> dict[int, str]:
        return self.segmentation.names

    @property
    def rows_are(self) -> str:
        """The word for the rows, in the plural. A log's ID may say who they are."""
        rolling = self.segmentation.steps.rolling
        known = rolling and KINDS_OF_ID.fullmatch(name_words(rolling.asked.per))
        return self.words.rows_are or (f"{known[1]}s" if known else "rows")

    @cached_property
    def profiles(self) -> Profiles:
        """The page's own profiles, for the clusters' sizes and the cautions. Figures come from elsewhere here."""
        return self._profiles()

    @cached_property
    def private_columns(self) -> set[str]:
        return private_columns(self.dataset)

    def mappable(self, rows: np.ndarray) -> np.ndarray:
        """Which of these kept rows may be drawn. A dot in the colour of a few rows would be one of those people."""
        labels = self.segmentation.labels
        sizes = cluster_sizes(labels, self.segmentation.partition.count)
        return sizes[labels[rows] + 1] >= MIN_CELL_ROWS

    def nameable(self, columns: list[str]) -> list[str]:
        """Return those of the columns that may be named."""
        return [name for name in columns if name not in self.private_columns]

    @property
    def only_column(self) -> str | None:
        """The title of a column that gives these very clusters by itself, if there is one that may be named."""
        verdict = self.segmentation.verdict
        name = verdict.only_column if verdict and not self.segmentation.is_steered else None
        return self.dataset.titles[name] if name and name not in self.private_columns else None

    def may_say(self, note: str) -> bool:
        """Tell whether a note quotes no private column, by its name or by its title."""
        titles = self.dataset.titles
        return not any(quote(name) in note or quote(titles[name]) in note for name in self.private_columns)

    @property
    def statistics(self) -> list[Statistic]:
        """The profile table."""
        if self.profiles not in _statistics_of:
            _statistics_of[self.profiles] = controlled_profile(
                self.profiles, self.nameable(list(self.profiles.columns))
            )
        return _statistics_of[self.profiles]

    @cached_property
    def cards(self) -> list[Card]:
        cards = cards_of(self.profiles, self.statistics)
        return [Card(card.profile, [], otherwise=TOO_FEW) if card.profile.is_tiny else card for card in cards]

    @property
    def tree(self) -> Tree | None:
        """The suggested tree, unless the table is too small for one."""
        return self._tree() if len(self.dataset) >= MIN_ROWS_FOR_RULES else None

    # A rule's exact counts could be set against the profile's, to give a suppressed figure away.

    def short_rule(self, profile: Profile) -> ShortRule:
        """Return the cluster's rule, with its shares rounded down."""
        rule = profile.rule
        return replace(rule, precision=_rounded_down(rule.precision), coverage=_rounded_down(rule.coverage))

    def leaf_figures(self, tree: Tree, leaf: Node) -> tuple[int | None, float | None]:
        """Return about how many of all the rows reach a leaf, and at least what share of them it gets right."""
        if leaf.rows < MIN_ROWS_FOR_LEAF_FIGURES:
            return None, None
        rows = LEAF_ROWS_STEP * round(tree.share(leaf) * len(self.dataset) / LEAF_ROWS_STEP)
        return rows, _rounded_down(leaf.right / leaf.rows)


def _rounded_down(share: float) -> float:
    return math.floor(round(share * RULE_SHARE_STEPS, 9)) / RULE_SHARE_STEPS


def _with_small_clusters_unnamed(segmentation: Segmentation) -> Segmentation:
    """Drop the suggested names of clusters of a few rows, which could give their values away."""
    sizes = cluster_sizes(segmentation.labels, segmentation.partition.count)[1:]
    small = {cluster: A_FEW_ROWS for cluster in segmentation.partition.clusters if sizes[cluster] < MIN_CELL_ROWS}
    unnamed = replace(segmentation, suggested_names=segmentation.suggested_names | small)
    if small and segmentation.verdict:
        unnamed = replace(unnamed, verdict=replace(segmentation.verdict, only_column=None))
    return unnamed.with_typed_names(segmentation.typed_names)
