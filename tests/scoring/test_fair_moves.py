"""Moves come from the people: not from the periods' lengths, a restarted first date, the sample or a repeated row."""

import io
from datetime import date

import numpy as np
import pandas as pd
import pytest

from mai_core import InputError, cluster
from mai_core.cli import main
from mai_core.data.logs import steps
from mai_core.figures.moves import moves_chart
from mai_core.project.file import read_project_file
from mai_core.result.moves import moves_around, moves_file, moves_to
from mai_core.scoring.moves import Wave, likely_id
from mai_core.scoring.new_rows import assign_rows

START = pd.Timestamp("2024-01-01")
BUYERS = 90
DAYS = 120


def purchases(first, days, seed, rates=None):
    """A log in which buyers differ only in their lines a day. By default, odd ones have three times as many."""
    rng = np.random.default_rng(seed)
    rates = np.where(np.arange(BUYERS) % 2, 0.9, 0.3) if rates is None else rates
    buyers = np.repeat(np.arange(len(rates)), rng.poisson(rates * days))
    return pd.DataFrame(
        {
            "buyer": [f"b{number}" for number in buyers],
            "date": START + pd.to_timedelta(first + rng.integers(days, size=len(buyers)), "D"),
            "amount": rng.gamma(20, 1, len(buyers)).round(2),
        }
    )


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(table, **choices):
        cluster(table, 2, method="plain", **choices).save("it.mai")
        return read_project_file("it.mai").segmentation

    return save


def story_of(segmentation, later, id_column=""):
    return moves_to(assign_rows(later, segmentation), segmentation, id_column)


@pytest.mark.parametrize("days", [DAYS // 2, DAYS * 3])
def test_a_period_of_another_length_moves_only_those_who_changed(saved, days):
    segmentation = saved(purchases(0, DAYS, 0), per="buyer")
    assert story_of(segmentation, purchases(DAYS, days, 1)).moves.counts["moved"] <= 3
    rates = np.where((np.arange(BUYERS) % 2 == 1) | (np.arange(BUYERS) < 20), 0.9, 0.3)
    moves = story_of(segmentation, purchases(DAYS, days, 2, rates)).moves
    assert len(set(moves.ids[moves.kinds == "moved"]) ^ {f"b{number}" for number in range(0, 20, 2)}) <= 3


def test_an_uneven_cut_moves_next_to_nobody(saved):
    segmentation = saved(purchases(0, 3 * DAYS, 0), per="buyer")
    assert moves_around(date(2024, 3, 31), segmentation).moves.counts["moved"] <= 3


def test_the_command_writes_the_compared_clusters_beside_the_true_totals(saved):
    saved(purchases(0, DAYS, 0), per="buyer")
    later = purchases(DAYS, 3 * DAYS, 1)
    later.to_csv("later.csv", index=False)
    main(["assign", "it.mai", "later.csv", "--moves", "moves.xlsx", "--out", "out.csv"])
    rows = pd.read_csv("out.csv")
    assert (rows["cluster"] != rows["previous_cluster"]).sum() <= 3
    assert rows["total amount"].sum() == pytest.approx(later["amount"].sum())


def test_a_project_that_was_saved_without_the_field_writes_the_clusters_of_the_log_alone(saved, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delitem(steps._ROLLING.fields, "assigns_restated")
        segmentation = saved(purchases(0, DAYS, 0), per="buyer")
    later = purchases(DAYS, 3 * DAYS, 1)
    later.to_csv("later.csv", index=False)
    main(["assign", "it.mai", "later.csv", "--moves", "moves.xlsx", "--out", "out.csv"])
    assert pd.read_csv("out.csv")["cluster"].tolist() == assign_rows(later, segmentation).labels.tolist()
    assert (pd.read_excel("moves.xlsx", "IDs", engine="openpyxl")["move"] == "moved").sum() <= 3


def test_a_known_buyer_who_comes_back_late_is_not_new(saved):
    def log(days_of):
        lines = [(buyer, START + pd.Timedelta(days=day)) for buyer, days in days_of.items() for day in days]
        return pd.DataFrame(lines, columns=["buyer", "date"])

    earlier = {f"old{n}": (n % 5, 99 - n % 7) for n in range(20)} | {
        f"new{n}": (90 - n % 5, 99 - n % 7) for n in range(20)
    }
    later = {"early": (100, 199), "old0": (190, 199), "stranger": (190, 199)}
    segmentation = saved(log(earlier), per="buyer", ignore=["days since last seen", "share at weekends"])
    moves = story_of(segmentation, log(later)).moves
    after = dict(zip(moves.ids, moves.after, strict=True))
    assert after["old0"] == after["early"] != after["stranger"]


def test_a_monthly_log_counts_its_last_month(saved):
    def log(first, months):
        days = pd.date_range(first, periods=months, freq="MS")
        lines = [(f"b{n}", day, 10.0 + 30 * (n % 2) + n / 100) for n in range(40) for day in days]
        return pd.DataFrame(lines, columns=["buyer", "date", "amount"])

    segmentation = saved(log("2023-01-01", 12), per="buyer")
    moves = story_of(segmentation, log("2024-01-01", 3)).moves
    assert moves.later.repaired["total amount"][0] == pytest.approx(120, rel=0.05)


def test_a_count_of_different_values_that_has_levelled_off_is_not_scaled(saved):
    def log(first, days, seed):
        lines = purchases(first, days, seed)
        buyers = lines["buyer"].str[1:].astype(int)
        shops = np.random.default_rng(seed).integers(2, size=len(lines)) + 2 * buyers
        return lines.assign(shop=[f"shop {number}x" for number in shops])

    segmentation = saved(log(0, DAYS, 0), per="buyer", summary={"shop": "different"})
    later = story_of(segmentation, log(DAYS, DAYS // 2, 1)).moves.later
    assert later.table.frame["number of different shop"].median() == 2


def wave(movers=0):
    """A hundred people in two groups. The first ten even ones stand for nine times as many as the rest."""
    number = np.arange(100)
    is_high = (number % 2 == 1) | (number < 2 * movers)
    weights = np.where((number < 20) & (number % 2 == 0), 9.0, 1.0)
    return pd.DataFrame({"person_id": [f"p{n}" for n in number], "x": 50.0 * is_high + number / 50, "w": weights})


def test_moves_are_weighted(saved):
    segmentation = saved(wave(), row_weight="w")
    story = story_of(segmentation, wave(movers=10).drop(columns="w"), "person_id")
    low, high = segmentation.labels[:2]
    assert story.moves.flows.loc[low, high] == 10
    assert story.moves.weighted_flows.loc[low, high] == pytest.approx(50)
    assert "50% of those in both stayed and 50% moved" in story.moves.summary
    assert any("50.0 weighted" in trace.text for trace in moves_chart(story.moves.weighted_flows, {}).data[:3])
    sheets = pd.read_excel(io.BytesIO(moves_file(story, {})), None, index_col=0, engine="openpyxl")
    assert (sheets["From and to"].iloc[low, high], sheets["From and to, unweighted"].iloc[low, high]) == (50, 10)


def test_a_few_repeated_ids_are_named_and_many_are_refused(saved):
    segmentation = saved(wave(), ignore=["w"])
    later = pd.concat([wave().iloc[[5]], wave(), wave(movers=1).iloc[[0]]])
    twice = pd.concat([wave(), wave()])
    for rows in (later, twice):
        assert likely_id(Wave.clustered(segmentation), Wave.assigned(assign_rows(rows, segmentation))) == "person_id"
    story = story_of(segmentation, later, "person_id")
    assert story.moves.counts == {"stayed": 99, "moved": 0, "arrived": 0, "left": 0}
    assert story.notes == [
        "Counted once: 1 ID with several rows in one cluster: “p5”.",
        "Not counted: 1 ID with rows in different clusters: “p0”.",
    ]
    with pytest.raises(InputError, match="100 IDs in more than one row"):
        story_of(segmentation, twice, "person_id")
