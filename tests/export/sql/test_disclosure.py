"""Nothing in a tree, a short rule, the scores or a query rests on under five rows."""

import re

import numpy as np
import pandas as pd
import pytest

import mai_core
from mai_core import InputError
from mai_core.explain.kinds.cuts import date_cuts, round_cuts
from mai_core.explain.rules.scores import fit_scores
from mai_core.explain.rules.tree import default_tree, grow_trees
from mai_core.export.sql import DIALECTS, sql_select
from tests.export.sql.test_queries import ROWS, Case, drawn, table_of

DAYS = pd.date_range("2020-01-01", periods=12, freq="40D")
# A column's usual cells, its role, the cells of a few people, and what must not be told of them.
PLANTED = {
    "remark": (range(10, 90), "continuous", ["sick leave", "ask at desk 4711", "10-20"], "sick|4711|10-20"),
    "remark among codes": ([1, 2, 3, 4], "categorical", ["sick leave"], "sick"),
    "remark among dates": (DAYS.strftime("%m/%d/%Y"), "continuous", ["sick leave"], "sick"),
    "category": (["Hull", "York", "Bath"], "categorical", ["Zennor"] * 4, "(?i)zennor"),
    "spelling": (["Hull", "York", "Bath"], "categorical", ["hULL", "yORK\xa0", "bATH"], "hULL|yORK|bATH"),
    "code": (["007", "012", "120"], "categorical", ["0815"] * 3, "815"),
    "level": ([10, 20, 30, 40, 50], "ordered", [27, 4711], r"\b27\b|4711"),
    "day": (DAYS.strftime("%Y-%m-%d")[:3], "categorical", ["1977-05-25"], "1977"),
    "time": (DAYS.strftime("%Y-%m-%d 10:30")[:3], "categorical", ["1977-05-25 08:15"], "1977"),
    "list": (["['TV']", "['Web']", "['TV', 'Web']"], None, ["['Web', 'my neighbour']"] * 2, "neighbour"),
    "joined": (["TV", "Web", "TV;Web", "Web;TV"], None, ["Web;my neighbour", "TV;(a;Web;b)"], r"neighbour|\(a"),
}


def planted(name):
    usual, role, rare, _ = PLANTED[name]
    cells = drawn(list(usual))
    labels = np.unique(cells, return_inverse=True)[1] * 4 // len(usual)
    cells[: len(rare)] = rare
    if role == "ordered":
        return Case(table_of(k=cells), labels, {"categorical": ["k"]}, orders={"k": None})
    return Case(table_of(k=cells), labels, {role: ["k"]} if role else {})


@pytest.mark.parametrize("name", PLANTED)
def test_no_query_quotes_a_rare_cell(name):
    case = planted(name)
    for rules in (case.tree, fit_scores(case.segmentation)):
        for dialect in (None, *DIALECTS):
            assert not re.search(PLANTED[name][-1], sql_select(case.segmentation, rules, "people", dialect))


@pytest.mark.parametrize("name", PLANTED)
def test_rare_cells_get_the_trees_cluster_without_being_named(database, name):
    case = planted(name)
    if name == "joined":  # one person's brackets cannot be told from an option
        case.expected[1:2] = []
        case.agrees(database, case.as_text.drop(1))
    else:
        case.agrees(database, case.as_text)


def test_a_formatted_amount_still_stops_a_query_that_passes_over_remarks(database):
    cells = drawn(range(10, 90))
    case = Case(table_of(k=["sick leave", *cells[1:]]), cells > 50, {"continuous": ["k"]})
    case.stops(database, case.as_text.replace("sick leave", "$1,300"))


def test_one_persons_number_with_a_point_for_thousands_is_not_quoted(sqlite):
    cells = drawn(["5", "20", "300", "2,5"])
    case = Case(table_of(k=["4.711", "1.200.000", *cells[2:]]), cells == "5", {"continuous": ["k"]})
    assert "711" not in case.queries(sqlite)[0]
    case.stops(sqlite, pd.DataFrame({"id": [0], "k": ["4.711"]}))


@pytest.mark.parametrize("seed", range(10))
def test_a_cut_is_no_rare_value_and_has_five_rows_on_each_side(seed):
    rng = np.random.default_rng(seed)
    values = (rng.lognormal(seed, 1, 150) * rng.choice([1, -1, 0], 150, p=[0.7, 0.2, 0.1])).round(seed % 3)
    places = round_cuts(values).places
    assert len(places) > 3
    for cut in places:
        assert not 0 < (values == cut).sum() < 5
        assert min((values < cut).sum(), (values >= cut).sum()) >= 5


def test_a_cut_does_not_close_in_on_two_neighbours():
    values = np.array([*range(10_000, 80_000, 7_000), 80_223, 80_224, *range(87_000, 150_000, 7_000)], dtype=float)
    assert round_cuts(values).between(80_223, 80_224) is None
    assert not (round_cuts(values).places % 500).any()


def test_scattered_dates_are_cut_only_where_a_month_starts():
    places = date_cuts(np.arange(10_000.0, 12_000, 17)).places
    assert set(pd.to_datetime(places, unit="D").day) == {1}


def with_outliers(outliers, rows=200):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"salary": rng.normal(40_000, 5_000, rows).round(), "age": rng.integers(25, 55, rows)})
    frame.loc[: outliers - 1] = [[251_234 + 1_111 * at, 71 + at] for at in range(outliers)]
    return frame


@pytest.mark.parametrize("rows", [60, 200])
@pytest.mark.parametrize("outliers", [1, 4])
def test_no_leaf_or_rule_picks_out_a_segment_of_a_few_rows(outliers, rows):
    frame = with_outliers(outliers, rows)
    case = Case(frame.assign(id=frame.index), np.where(frame.index < outliers, 2, frame["age"] < 40))
    scores = fit_scores(case.segmentation)
    assert scores.clusters == [0, 1]
    for tree in grow_trees(case.segmentation).values():
        assert tree.root.clusters == {0, 1}
        assert not tree.missed
        assert sum(leaf.rows for _, leaf in tree.root.paths()) == rows
    assert all(getattr(term, "high", 0) < 60_000 for term in scores.terms)


def test_a_table_of_under_forty_rows_gets_no_query():
    result = mai_core.cluster(with_outliers(15, 39), 2, method="plain")
    with pytest.raises(InputError, match="under 40 rows"):
        result.to_sql("people")
    assert "SELECT" in mai_core.cluster(with_outliers(15, 40), 2, method="plain").to_sql("people")


def test_the_suggested_tree_reaches_a_small_segment_that_gains_little():
    x = np.random.default_rng(0).random(6_000).round(4)
    frame = pd.DataFrame({"id": range(6_000), "x": x, "plan": np.where(np.arange(6_000) < 8, "gold", "basic")})
    tree = default_tree(grow_trees(Case(frame, np.where(frame["plan"] == "gold", 2, x > 0.5)).segmentation))
    assert tree.root.clusters == {0, 1, 2}
    assert "No rule" not in tree.words


def test_a_tree_says_which_segments_it_does_not_reach():
    cells = drawn(["a", "b"])
    labels = np.where(np.arange(ROWS) < 6, 2, cells == "a")
    tree = default_tree(grow_trees(Case(table_of(k=cells), labels).segmentation))
    assert tree.words.endswith("No rule leads to cluster 2.")
