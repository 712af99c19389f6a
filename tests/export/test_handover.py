import io
import sqlite3
from dataclasses import replace
from functools import cache

import numpy as np
import openpyxl
import pandas as pd
import pytest
from plotly.offline import get_plotlyjs

from benchmarks.handover import CLUSTERERS, OVERLAPPING, confidence
from benchmarks.planted import Design, as_dataset, designed
from mai_core import read_table
from mai_core.cli import main
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.explain.rules.tree import default_tree, grow_trees
from mai_core.export.html_report import html_report
from mai_core.export.model_alone import model_alone
from mai_core.export.workbook import profile_workbook
from mai_core.maps.tsne import make_map
from mai_core.pipeline.confidence import confidence_columns
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.steering import edited
from mai_core.project.contents import Entry, Project
from mai_core.result.entries import opened_stages
from mai_core.result.stages import segment
from mai_core.scoring.new_rows import assign_rows

ODD = 'it\'s "odd"; -- <b>'


def awkward_table(seed):
    rng = np.random.default_rng(seed)
    towns = ["O'Fallon", "o'fallon ", "=1+1", "<i>York</i>", "a;--b", "Hull", "HULL"]
    frame = pd.DataFrame(
        {
            ODD: rng.choice(towns, 400),
            "income": np.where(rng.random(400) < 0.1, -99, rng.lognormal(10, 1, 400).round(2)),
            "tiny": rng.normal(size=400) * 1e-7,
            "stars": rng.integers(1, 6, 400),
            "joined": (pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(10**8, size=400), "s")).astype(str),
            "member": rng.random(400) < 0.4,
        }
    ).astype({"member": "boolean"})
    return frame.mask(rng.random(frame.shape) < 0.1).assign(person=[f"PERSON-{at}" for at in range(400)], cluster="old")


@cache
def awkward(seed=0, k=5, **roles):
    table = read_table(awkward_table(seed).to_csv(index=False).encode())
    asked = {"continuous": ["joined"]} | {role: [name] for role, name in roles.items()}
    dataset = chosen_dataset("=t.csv", table, Choices(asked, gap_codes={"income": [-99]}))
    found = segment(dataset, Pipeline("famd").with_k(k))
    return replace(found, names={0: "=cmd()\n<i>first</i>; --"})


def test_the_default_tree_places_overlapping_groups_and_its_rules_cover_each_row_once():
    found = segment(as_dataset(designed(Design(4, 1_200, apart=2.5), 5)[0]), Pipeline("famd").with_k(4))
    tree, rows = default_tree(grow_trees(found)), np.arange(1_200)
    met = [
        np.all([question.holds(rows) == answer for question, answer in path], axis=0) for path, _ in tree.root.paths()
    ]
    assert (np.sum(met, axis=0) == 1).all()
    assert 0.85 < tree.agreement <= np.mean(tree.root.predict(rows) == found.labels)


def view(found):
    return opened_stages(Project.of(Entry(found))).shareable()


def test_a_report_holds_no_id_unless_rows_are_asked_for():
    found = awkward(describe="person")
    drawn = make_map(found.points)
    usual, with_rows = (
        html_report(view(found), drawn, asked).decode().replace(get_plotlyjs(), "") for asked in (False, True)
    )
    assert "PERSON-" not in usual and "customdata" not in usual and "PERSON-" in with_rows
    for report in (usual, with_rows):
        assert "&lt;i&gt;first" in report and "<i>" not in report and "<script src" not in report
        assert report.count('"showSendToCloud": false') == report.count("<figure>") > 0


def test_a_cluster_of_one_row_shows_none_of_its_values():
    found = awkward()
    row = found.dataset.table.frame["income"].idxmax()
    labels = np.where(np.arange(400) == row, 5, found.labels)
    found = replace(found, labels=labels, partition=replace(found.partition, labels=labels, count=6))
    income = found.dataset.table.frame["income"][row]
    assert f"{income:,.0f}" not in html_report(view(found), make_map(found.points)).decode()
    book = openpyxl.load_workbook(io.BytesIO(profile_workbook(view(found))))
    assert not [
        cell
        for sheet in book
        for line in sheet.values
        for cell in line
        if cell == income or f"{income:,.0f}" in str(cell)
    ]


def test_the_workbook_has_true_numbers_and_no_formula():
    found = awkward()
    book = openpyxl.load_workbook(io.BytesIO(profile_workbook(view(found))))
    assert book.sheetnames == ["Segments", "Profile", "Index", "Table 1", "Rules", "Method"]
    cells = [cell for sheet in book for line in sheet.iter_rows() for cell in line]
    assert {cell.data_type for cell in cells if str(cell.value).startswith("=")} == {"s"}
    medians = next(line for line in book["Profile"].values if line[0] == "income")
    income = found.dataset.table.frame["income"]
    assert medians[2:] == pytest.approx([income.median(), *income.groupby(found.labels).median()])


@pytest.fixture
def shared_fits(monkeypatch):
    """A method is fitted once to each table, whatever algorithm then clusters it."""
    embed = Pipeline.embed
    fits = {}

    def embed_once(pipeline, features, *rest):
        key = pipeline.method, pipeline.settings, pd.util.hash_pandas_object(features.frame).sum()
        if key not in fits:
            fits[key] = embed(pipeline, features, *rest)
        return fits[key]

    monkeypatch.setattr(Pipeline, "embed", embed_once)


@pytest.mark.slow
def test_confidence_foretells_which_rows_stay(shared_fits):
    for clusterer in CLUSTERERS:
        # Two seeds, since on one most designs move too few rows to be scored.
        scores = [confidence(design, clusterer, seed)["auc"] for design in range(len(OVERLAPPING)) for seed in (0, 1)]
        assert np.nanmean(scores) >= 0.8, clusterer


def test_the_second_cluster_is_another_one_that_still_exists():
    found = edited(edited(awkward(), (1, 2)), (0,))
    columns = confidence_columns(found, found.dataset.features.frame, found.labels)
    assert set(columns["second_cluster"]) <= set(found.partition.clusters)
    assert (columns["second_cluster"] != found.labels).all()
    assert 0 <= columns["confidence"].min() < 0.1 < 0.7 < columns["confidence"].max() <= 1


@pytest.mark.slow
def test_drift_is_found_in_the_column_that_moved_and_not_in_a_like_batch():
    model = model_alone(view(awkward())).project.model
    for seed in range(1, 6):
        assert not assign_rows(awkward_table(seed)[: 60 * seed], model).has_drifted
    moved = assign_rows(awkward_table(1).assign(tiny=lambda rows: rows["tiny"] + 1e-7), model)
    assert list(moved.drift.columns) == ["tiny"] and "“tiny”" in moved.drift_note
    assert moved.sizes({})["Originally"].tolist() == pytest.approx(np.bincount(awkward().labels) / 400)


@pytest.mark.parametrize("flags", ["--method plain -k 1", "--method famd --algorithm hdbscan", "--method k-prototypes"])
def test_the_command_line_writes_everything(flags, mixed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mixed.to_csv("t.csv", index=False)
    files = "--profile p.xlsx --html r.html --sql s.sql --sql-table people --out o.csv --confidence --save m.mai"
    assert main(f"cluster t.csv {flags} {files}".split()) == 0
    assert main(["assign", "m.mai", "t.csv", "--confidence", "--out", "new.csv"]) == 0
    rows, added = pd.read_csv("o.csv"), ["cluster", "cluster_name", "confidence", "second_cluster"]
    assert list(rows) == [*mixed, *added]
    pd.testing.assert_frame_equal(pd.read_csv("new.csv")[added], rows[added], atol=1e-3)
    with sqlite3.connect(":memory:") as lite:
        mixed.to_sql("people", lite, index=False)
        assert (pd.read_sql((tmp_path / "s.sql").read_text("utf-8"), lite)["cluster"] == rows["cluster"]).mean() > 0.85
    assert "holds no individual row" in (tmp_path / "r.html").read_text("utf-8")
    assert openpyxl.load_workbook("p.xlsx")["Segments"]["A1"].value.startswith(
        f"T: {rows['cluster'].max() + 1} segment"
    )
