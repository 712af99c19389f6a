"""A new kind of column is two classes and a line in each registry. This one is a point, written as "x/y"."""

import io
import operator
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from mai_core.base.records import NUMBER
from mai_core.data.columns.specs import ColumnSpec
from mai_core.data.dataset import Dataset
from mai_core.data.kinds.base import AddedEncoding
from mai_core.data.kinds.registry import ENCODINGS
from mai_core.evaluation.references import NullReference, shuffled
from mai_core.explain.kinds.base import Column, Feature, Question, survey_weights
from mai_core.explain.kinds.parts import Bars, Difference, Figure, GridCell, RuleCondition
from mai_core.explain.kinds.registry import DESCRIPTIONS
from mai_core.explain.profiles.clusters import describe, drivers
from mai_core.explain.profiles.naming import with_suggested_names
from mai_core.explain.profiles.table import profile_table
from mai_core.explain.rules.tree import default_tree, grow_trees
from mai_core.export.model_alone import model_alone
from mai_core.export.sql import sql_select
from mai_core.export.workbook import profile_workbook
from mai_core.figures.clusters import distribution_chart
from mai_core.pipeline.pipeline import Pipeline
from mai_core.project.contents import Entry, Project
from mai_core.project.file import project_bytes, read_project
from mai_core.reading.source import read_source
from mai_core.result.entries import opened_stages
from mai_core.result.stages import segment
from mai_core.scoring.new_rows import assign_rows

IS_EAST = np.arange(120) % 2 == 1


def coordinates(cells):
    pairs = [(np.nan, np.nan) if pd.isna(cell) else cell.split("/") for cell in cells]
    return np.array(pairs, dtype=float).reshape(-1, 2)


@dataclass
class Point(AddedEncoding):
    reach: float

    role = "point"
    width = 2
    saved_fields: ClassVar = {"reach": NUMBER}

    @classmethod
    def fit(cls, cells, spec):
        return cls(np.nanmax(np.abs(coordinates(cells))))

    def numbers(self, cells):
        return coordinates(cells) / self.reach

    def cells_near(self, numbers, cells):
        return np.array([f"{x:.2f}/{y:.2f}" for x, y in numbers * self.reach])

    def unusual(self, cells):
        return {"distant point": (np.abs(self.numbers(cells)) > 1).any(axis=1)}


@dataclass(eq=False)
class PointColumn(Column):
    """Describes a point by its x alone."""

    x: np.ndarray

    @classmethod
    def of(cls, dataset, name, rows):
        x = coordinates(dataset.table.frame[name].iloc[rows])[:, 0]
        known = ~np.isnan(x)
        return cls(name, name, survey_weights(dataset, rows) * known, known, x)

    def difference(self, members):
        effect = self.effect(self.x, members)
        side = "east" if effect > 0 else "west"
        return Difference(self.x, effect, f"further {side}", side)

    def grid_cell(self, members, level):
        return GridCell(self.effect(self.x, members), f"x = {self.average(self.x, members):.0f}")

    def figures(self, groups):
        means = [self.average(self.x, members) for members in [self.everyone, *groups]]
        effects = [self.effect(self.x, members) for members in groups]
        yield Figure("Mean x", "amount", np.array(means), np.array(effects), has_index=False)

    def bars(self, groups):
        return Bars([np.array([self.average(self.x > 0, members)]) for members in groups], labels=["east"])

    def conditions(self, rows):
        yield RuleCondition("in the east", self.x, operator.gt, 0)
        yield RuleCondition("in the west", self.x, operator.le, 0)

    def tree_features(self, rows, clusters):
        return [Side(self)]


@dataclass(eq=False)
class Side(Feature):
    column: PointColumn

    def values(self, rows):
        return (self.column.x[rows] > 0).astype(float)

    def question(self, rows, threshold, missing_go_left):
        return IsEast(self.column)


@dataclass(eq=False)
class IsEast(Question):
    column: PointColumn

    text = "it is in the east"

    def holds(self, rows):
        return self.column.x[rows] > 0

    def sql(self, column):
        return f"CAST({column.reference} AS REAL) > {column.number(0)}"


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(ENCODINGS, "point", Point)
    monkeypatch.setitem(DESCRIPTIONS, "point", PointColumn)


@pytest.fixture
def frame():
    """Two groups that differ only in their points."""
    rng = np.random.default_rng(0)
    centres = np.where(IS_EAST, 50, -50)
    return pd.DataFrame(
        {
            "home": [f"{centre + rng.normal():.2f}/{centre + rng.normal():.2f}" for centre in centres],
            "age": rng.normal(40, 5, 120).round(1),
            "plan": rng.choice(["basic", "plus", "family"], 120),
        }
    )


@pytest.fixture
def dataset(frame):
    specs = {"home": ColumnSpec("point", weight=6), "age": ColumnSpec("continuous"), "plan": ColumnSpec("categorical")}
    return Dataset("homes", read_source(frame), specs)


@pytest.fixture
def segmentation(dataset):
    return segment(dataset, Pipeline("plain").with_k(2))


def test_its_numbers_share_one_weight(dataset):
    schema = dataset.features.prepared
    assert schema.columns == ["plan", "home", "age"]
    assert schema.encode(dataset.features.frame).values.shape == (120, 3)
    assert schema.column_weights.tolist() == [3, 3, 1, 1]


@pytest.mark.parametrize("method", ["mai-f", "plain", "famd", "latent-class", "k-prototypes", "category-distance"])
def test_methods_group_by_it(dataset, method):
    labels = segment(dataset, Pipeline(method).with_k(2)).labels
    assert ((labels == labels[1]) == IS_EAST).all()


def test_reference_tables_hold_cells_of_its_kind(dataset, segmentation):
    features = dataset.features
    rng = np.random.default_rng(0)
    assert sorted(shuffled(features, rng).frame["home"]) == sorted(features.frame["home"])
    real, drawn = (
        spearmanr(coordinates(each.frame["home"])).statistic for each in (features, NullReference(features).draw(rng))
    )
    assert drawn == pytest.approx(real, abs=0.25) and drawn > 0.4  # a cloud keeps the correlations of ranks
    assert segmentation.judge().stability > 0.9


def test_it_describes_clusters_in_its_own_words(dataset, segmentation):
    profiles = describe(dataset, segmentation.labels, segmentation.points)
    east = profiles.clusters[segmentation.labels[1]]
    assert east.sentence.startswith("Further east")
    assert east.rule.text == "in the east"
    assert profiles.values.loc["Home", east.cluster] == "x = 50"
    assert profile_table(profiles)[0].figure == "Mean x"
    assert with_suggested_names(segmentation).names[east.cluster] == "East"
    assert drivers(dataset.features, segmentation.labels)["home"] > 0.9
    assert distribution_chart(profiles.columns["home"], IS_EAST, "East", "#000000").data[1].y == [1]
    assert profile_workbook(opened_stages(Project.of(Entry(segmentation))).shareable())


def test_the_tree_asks_its_question_in_sql(frame, segmentation):
    tree = default_tree(grow_trees(segmentation))
    assert [question.text for question in tree.questions] == ["it is in the east"]
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql("homes", database)
        answered = pd.read_sql(sql_select(segmentation, tree, "homes"), database)
    assert answered["cluster"].tolist() == segmentation.labels.tolist()


@pytest.mark.parametrize("keeps_rows", [True, False])
def test_a_saved_model_assigns_flags_and_watches_it(frame, segmentation, keeps_rows):
    project = Project.of(Entry(segmentation))
    saved = project_bytes(project if keeps_rows else model_alone(opened_stages(project).shareable()).project)
    loaded = read_project(io.BytesIO(saved)).model
    assert assign_rows(frame, loaded).labels.tolist() == segmentation.labels.tolist()

    eastern = frame[IS_EAST].reset_index(drop=True)
    eastern.loc[0, "home"] = "900/50"
    assigned = assign_rows(eastern, loaded)
    assert assigned.flags[0] == "distant point in home"
    assert list(assigned.drift.columns) == ["home"]
