"""What the pages remember about how one table is being looked at. None of it changes a result."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from mai_core.maps.tsne import USUAL_SCALE
from mai_core.pipeline.registry import PAPER_METHODS
from mai_core.request.request import Request
from mai_core.workspace.state.draft import Draft

Value = TypeVar("Value")


@dataclass
class Choice(Generic[Value]):
    value: Value

    def set(self, value: Value) -> None:
        self.value = value

    def among(self, options: Sequence[Value]) -> Value:
        """The choice, or the first option while it is not one of them."""
        return self.value if self.value in options else options[0]


class EditedClusters(NamedTuple):
    basis: Hashable  # under which their edits are kept
    request: Request  # that gives them


class View:
    def __init__(self) -> None:
        self.selection = np.empty(0, dtype=int)  # positions in the whole table
        self.tool = Choice("Lasso")
        self.map_scale = Choice(USUAL_SCALE)
        self.with_no_groups = Choice(False)
        self.nearest_to = Choice(-1)

        self.settled: set[str] = set()  # the reader's doubts that the user has waved away
        self.column_search = Choice("")
        self.first_column = Choice(0)
        self.bulk_search = Choice("")
        self.bulk_first = Choice("")
        self.bulk_last = Choice("")
        self.bulk_kind = Choice("")
        self.bulk_weight = Choice(1.0)
        self.detailed_column = Choice("")
        self.merged_levels = Choice[list[str]]([])
        self.merged_name = Choice("")
        self.filter_column = Choice("")
        self.filter_comparison = Choice("=")
        self.filter_level = Choice("")
        self.filter_value = Choice("")
        self.keeps_lines = Choice(False)  # the offer of a roll-up was declined
        self.draft: Draft | None = None
        self.roll_up_id = Choice("")
        self.join_key = Choice("")

        self.compare_algorithm = Choice("k-means")
        self.compared_methods = Choice(list(PAPER_METHODS))
        self.compare_colour = Choice[str | None](None)

        self.clusters_colour = Choice[str | None](None)
        self.beside_the_map = Choice("")
        self.leaf_column = Choice[str | None](None)
        self.dendrogram_clicks = Choice(0)
        self.first_card = Choice(0)
        self.opened_trait = Choice[tuple[int, str] | None](None)  # its cluster and its column
        self.examined_cluster = Choice(0)
        self.examined_column = Choice("")
        self.searched_word = Choice("")
        self.text_column = Choice("")
        self.distance_column = Choice("")

        self.group_name = Choice("")
        self.listed_rows = Choice("")
        self.merged_clusters = Choice[list[int]]([])
        self.last_edited = Choice[EditedClusters | None](None)
        self.least_k = Choice(2)
        self.most_k = Choice(0)
        self.kept_title = Choice("")
        self.left_kept = Choice("")
        self.right_kept = Choice("")
        self.tree_depth = Choice(0)
        self.sql_table = Choice("")
        self.sql_dialect = Choice("")
        self.sql_accepted = Choice[float | None](None)  # the low agreement of a query that is wanted all the same
        self.report_rows = Choice(False)
        self.rows_confidence = Choice(False)
        self.profile_figures = Choice("Figures")
        self.sweep_across = Choice("")
        self.sweep_down = Choice("")
        self.sweep_seeds = Choice(3)
        self.overlaid_runs = Choice[list[int]]([])
        self.left_run = Choice(0)
        self.right_run = Choice(0)
        self.tune_colour = Choice[str | None](None)

        self.lesson = Choice("")
        self.lesson_row = Choice(1)
        self.lesson_continuous = Choice("")
        self.lesson_categorical = Choice("")
        self.triplet_draw = Choice(0)
        self.classroom_number = Choice(0)
        self.replay_colour = Choice[str | None](None)
        self.replay_map = Choice("")

    def select(self, positions: Sequence[int] | np.ndarray) -> None:
        self.selection = np.unique(positions).astype(int)
