"""A project keeps the automatic choices that it was saved with, whatever today's detectors would find."""

from dataclasses import replace
from pathlib import Path

import pytest

from mai_core import load
from mai_core.data.automatic.choices import MISSING_CODES, RARE_VALUES
from mai_core.data.automatic.reshaping import Reshaping
from mai_core.data.filters import RowFilter
from mai_core.project.file import read_project_file

SAVED = Path(__file__).parent.parent / "release" / "saved" / "0.3.0"
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def change_detectors(monkeypatch):
    monkeypatch.setattr("mai_core.data.dataset.find_folds", lambda *_: ())
    monkeypatch.setattr("mai_core.data.dataset.find_skips", lambda *_: ())
    monkeypatch.setattr("mai_core.data.dataset.evident_codes", lambda doubts: {})


@pytest.fixture
def opened(monkeypatch):
    change_detectors(monkeypatch)
    segmentation = read_project_file(SAVED / "kinds.mai").segmentation
    assert segmentation.reshaping.folds and segmentation.reshaping.skips
    return segmentation


@pytest.mark.parametrize("name", ["kinds.mai", "gower.mai", "ward.mai", "small-as-noise.mai"])
def test_other_detectors_change_nothing_in_a_saved_project(name, monkeypatch, tmp_path):
    before = load(SAVED / name)
    rows, assigned = before.rows(), before.assign(SAVED / "survey.csv")
    change_detectors(monkeypatch)
    load(SAVED / name).save(tmp_path / "again.mai")
    for path in (SAVED / name, tmp_path / "again.mai"):
        after = load(path)
        assert after.rows().equals(rows)
        assert after.assign(SAVED / "survey.csv").equals(assigned)
        assert after.names == before.names


def test_saved_missing_codes_outlast_a_detector_that_finds_others(opened, monkeypatch):
    column = opened.dataset.features.continuous[0]
    monkeypatch.setattr("mai_core.data.dataset.evident_codes", lambda doubts: {column: ["1"]})
    dataset = replace(opened.dataset, automatic=(*opened.automatic, MISSING_CODES))
    assert dataset.missing_codes == {column: ["1"]}
    assert dataset.with_saved_reshaping(opened.reshaping).missing_codes == opened.reshaping.missing_codes


def test_a_title_keeps_the_saved_choices(opened):
    specs = {name: replace(spec, title=f"The {name}") for name, spec in opened.specs.items()}
    assert replace(opened.dataset, specs=specs).reshaping == opened.reshaping


def test_other_columns_rows_or_choices_run_the_detectors_again(opened):
    dataset = opened.dataset
    changed = [
        dataset.with_role(dataset.columns("continuous")[0], "ignore"),
        dataset.with_filter(RowFilter(left_out=(0,))),
        replace(dataset, automatic=tuple(name for name in dataset.automatic if name != RARE_VALUES)),
    ]
    for other in changed:
        assert other.reshaping == Reshaping()
        changed_back = replace(other, specs=dataset.specs, row_filter=dataset.row_filter, automatic=dataset.automatic)
        assert changed_back.reshaping == opened.reshaping


def test_the_dashboard_keeps_the_saved_choices(opened, open_file):
    assert open_file(SAVED / "kinds.mai").dataset.reshaping == opened.reshaping
