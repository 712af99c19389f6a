"""A new representation and a new clusterer, each one class and one line in the registry."""

import io
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd
import pytest

from mai_core.base.records import ARRAY, Field
from mai_core.cli import main
from mai_core.clustering.base import Clusterer, Partition
from mai_core.pipeline.registry import ALGORITHMS, METHODS, Method
from mai_core.project.file import read_project
from mai_core.representations.base import Representation


class Centred(Representation):
    _saved_as = "centred"
    _saved_fields: ClassVar = {"middle": Field(ARRAY, "middle_")}

    def _fit(self, rows):
        self.middle_ = np.nanmedian(rows.values, axis=0)

    def _transform(self, rows):
        return np.nan_to_num(rows.values - self.middle_)


@dataclass
class Bands(Clusterer):
    cuts: np.ndarray

    title = "Bands"
    saved_as = "bands"
    saved_fields: ClassVar = {"cuts": ARRAY}

    @classmethod
    def fit(cls, rows, points, grouping, seed):
        rule = cls(np.quantile(points[:, 0], np.arange(1, grouping.k) / grouping.k))
        return Partition(grouping, grouping.k, rule.assign(rows.frame, points), rule)

    def assign(self, frame, points):
        return np.searchsorted(self.cuts, points[:, 0])


@pytest.fixture(autouse=True)
def toys(monkeypatch):
    monkeypatch.setitem(METHODS, "centred", Method("Centred", "numbers less their medians", Centred))
    monkeypatch.setitem(ALGORITHMS, "bands", Bands)


def test_they_are_on_the_command_line_and_in_a_saved_file(mixed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mixed.to_csv("table.csv", index=False)
    assert main(["cluster", "table.csv", "--method=centred", "--algorithm=bands", "-k2", "--save=it.mai"]) == 0
    assert main(["assign", "it.mai", "table.csv", "--out=out.csv"]) == 0
    assert pd.read_csv("out.csv")["cluster"].tolist() == [0, 1] * 60


@pytest.mark.slow
def test_they_are_on_the_pages(penguins):
    penguins.open("compare")
    penguins.press("Add all")
    assert "Centred" in penguins.settle().dataframe[0].value.index
    penguins.open("clusters")
    penguins.widget("selectbox", "Method").set_value("centred")
    penguins.settle()
    penguins.widget("selectbox", "Algorithm").set_value("bands")
    penguins.open("handover")
    assert "algorithm='bands'" in penguins.app.code[0].value
    penguins.press("Project")
    penguins.settle()
    found = read_project(io.BytesIO(penguins.tab.downloads.files[0].job.result)).segmentation
    assert (type(found.embedding.model), type(found.partition.predictor)) == (Centred, Bands)
