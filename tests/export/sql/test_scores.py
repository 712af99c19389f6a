"""A query is right for 90% of held-out rows, by scores where no tree is, or else the user accepts its figure."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
import sqlglot

import mai_core
from mai_core import InputError
from mai_core.cli import main
from mai_core.explain.rules.scores import fit_scores, rules_for_query
from mai_core.explain.rules.tree import default_tree, grow_trees
from mai_core.export.sql import DIALECTS, sql_select
from tests.export.sql.test_queries import ROWS, Case, drawn, table_of

SCALE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def stated_share(text):
    return int(re.search("([0-9]+)% of held-out rows", text)[1]) / 100


def cloud(rows, columns, seed=0):
    """Rows with no groups, which k-means parts by slanting planes."""
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns)).round(3)).add_prefix("x")


@cache
def every_kind(clusters):
    rng = np.random.default_rng(0)
    frame = table_of(
        income=np.where(rng.random(ROWS) < 0.1, -99, rng.lognormal(10, 1, ROWS).round(2)),
        change=rng.normal(size=ROWS).round(2),
        town=drawn(["Hull", "O'Fallon", "York"], 1),
        opinion=drawn(SCALE, 2),
        joined=drawn(pd.date_range("2020-01-01", periods=400).strftime("%m/%d/%Y"), 3),
        hour=drawn(range(24), 4),
        note=drawn(["card lost", "new card", "late fee"], 5),
    )
    frame = frame.mask(rng.random(frame.shape) < 0.05).assign(id=range(ROWS))
    roles = {"continuous": ["joined"], "cyclic": ["hour"], "text": ["note"]}
    case = Case(frame, rng.integers(clusters, size=ROWS), roles, {"income": [-99]}, parameters={"hour": 24})
    case.tree = fit_scores(case.segmentation)
    case.expected = case.tree.predict(np.arange(ROWS)).tolist()
    return case


@pytest.mark.slow
@pytest.mark.parametrize("clusters", [2, 4])
def test_a_query_gives_every_row_the_cluster_of_its_highest_score(database, clusters):
    case = every_kind(clusters)
    assert len(case.tree.columns) == 7
    assert len(set(case.expected)) == clusters
    case.agrees(database, case.as_text)
    case.agrees(database, case.with_nulls)
    case.stops(database, case.as_text.assign(income="$1,300"))
    database.load(case.as_text)
    assert database.answer(case.queries(database)[0])[0] == [*case.as_text, "cluster"]


def test_the_figure_is_of_held_out_rows_and_not_of_those_that_were_fitted():
    case = every_kind(4)
    assert case.tree.agreement < 0.35 < np.mean(case.expected == case.segmentation.partition.labels)


@pytest.mark.parametrize("dialect", DIALECTS)
def test_scores_parse_in_every_dialect(dialect):
    frame = cloud(ROWS, 2).assign(id=range(ROWS), k=drawn(["a", "b"]))
    segmentation = Case(frame, np.digitize(frame["x0"] + frame["x1"], [-1, 1])).segmentation
    query = sqlglot.parse_one(sql_select(segmentation, fit_scores(segmentation), "people", dialect), dialect)
    assert query.selects[-1].alias.lower() == "cluster"


@pytest.mark.filterwarnings("ignore:.*out-of-range")
def test_scores_place_new_rows_as_often_as_the_query_says_where_no_tree_can(sqlite):
    result = mai_core.cluster(cloud(1_500, 12), 4, method="plain")
    query = result.to_sql("people")
    new = cloud(2_000, 12, seed=1)
    sqlite.load(new.assign(id=new.index), dict.fromkeys(new, "DOUBLE"))
    share = np.mean(sqlite.clusters(query) == result.assign(new)["cluster"])
    assert share >= 0.9
    assert share == pytest.approx(stated_share(query), abs=0.03)


def test_a_tree_that_is_right_often_enough_is_kept():
    segmentation = Case(table_of(k=drawn(["a", "b"])), drawn(["a", "b"]) == "a").segmentation
    trees = grow_trees(segmentation)
    assert rules_for_query(segmentation, trees) is default_tree(trees)


def test_a_query_that_is_often_wrong_is_refused_until_its_figure_is_accepted():
    result = mai_core.cluster(cloud(120, 30), 8, method="plain")
    with pytest.raises(InputError, match="min_agreement") as refusal:
        result.to_sql("people")
    stated = stated_share(str(refusal.value))
    assert stated_share(result.to_sql("people", min_agreement=stated)) == pytest.approx(stated, abs=0.011)
    with pytest.raises(InputError, match="held-out"):
        result.to_sql("people", min_agreement=stated + 0.01)
    with pytest.raises(InputError, match="from 0 to 1"):
        result.to_sql("people", min_agreement=74)


@pytest.mark.slow
def test_the_command_line_loses_no_other_output_to_a_refused_query(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    cloud(120, 30).to_csv("t.csv", index=False)
    command = ["cluster", "t.csv", "--method", "plain", "-k", "8", "--sql", "q.sql"]
    assert main([*command, "--out", "o.csv", "--save", "p.mai", "--profile", "p.xlsx"]) == 2
    printed = capsys.readouterr()
    assert "8 clusters" in printed.out
    assert {path.name for path in tmp_path.iterdir()} == {"t.csv", "o.csv", "p.mai", "p.xlsx"}
    assert main([*command, "--sql-min-agreement", str(stated_share(printed.err))]) == 0
    assert "held-out" in (tmp_path / "q.sql").read_text("utf-8")
