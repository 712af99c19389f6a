import io
import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mai_core import InputError
from mai_core.base.records import OneOf, Record
from mai_core.pipeline.registry import vector_methods
from mai_core.project import archive
from mai_core.project.autosave import ANSWERS, CHOICES, SOURCE
from mai_core.project.file import project_bytes, read_project
from mai_core.project.records import PROJECT
from mai_core.representations.mai.recipes import RECIPES
from mai_core.representations.mai.training.session import TrainingSession
from mai_core.result.entries import opened_stages, project_of
from mai_core.result.files import model_file
from mai_core.scoring.new_rows import assign_rows
from mai_core.workspace.restoring import finished_entries
from mai_core.workspace.scheduler import Scheduler
from mai_core.workspace.state.loading import Upload

SAVED = Path(__file__).parents[1] / "release" / "saved"
WHOLE = SAVED / "v1-whole.mai"
V1_METHODS = ["mai-f", "mai-d", "plain", "coupled", "coupledmc", "autoencoder", "famd", "category-distance"]
MANUAL = Path(__file__).parents[2] / "mai_core" / "project" / "README.md"


def read(data):
    return read_project(io.BytesIO(data))


def rewritten(change, version):
    buffer, data = io.BytesIO(), WHOLE.read_bytes()
    data = data if version == 1 else project_bytes(read(data))
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(buffer, "w") as target:
        members = {name: source.read(name) for name in source.namelist()}
        for name, data in (members | change(members)).items():
            target.writestr(name, data)
    return buffer


def edited(old, new, version=2):
    return rewritten(lambda members: {"project.json": members["project.json"].replace(old, new)}, version)


@pytest.mark.parametrize("path", sorted(SAVED.glob("*.mai")), ids=lambda path: path.name)
def test_saving_an_opened_file_again_changes_nothing(path, inputs):
    first = read(path.read_bytes())
    again = read(saved := project_bytes(first))
    rows = inputs / "clean.csv" if "age" in first.model.specs else SAVED / "new_rows.csv"
    np.testing.assert_array_equal(*(assign_rows(rows, project.model).labels for project in (first, again)))
    documents = [zipfile.ZipFile(io.BytesIO(data)).read("project.json") for data in (saved, project_bytes(again))]
    assert documents[0] == documents[1]


@pytest.mark.parametrize("name", ["v1-mai-f-k-means.mai", "v1-coupled-k-means.mai", "v1-category-distance.mai"])
def test_a_saved_model_does_not_depend_on_todays_constants(name, monkeypatch):
    def vectors_and_clusters():
        model = read((SAVED / name).read_bytes()).segmentation
        assigned = assign_rows(SAVED / "new_rows.csv", model)
        return np.column_stack([model.map_points_of(assigned.frame), assigned.labels])

    before = vectors_and_clusters()
    for constant in (
        "data.encoding.scaling.CLIP",
        "representations.mai.views.SPREAD",
        "representations.mai.views.CONSTANT",
        "representations.coupling.GRID_POINTS",
        "clustering.category.estimator.NUMERIC_WEIGHT",
    ):
        monkeypatch.setattr(f"mai_core.{constant}", 1)
    monkeypatch.setitem(RECIPES, "default", RECIPES["paper"])
    np.testing.assert_array_equal(vectors_and_clusters(), before)


def test_a_project_reopens_whole_without_any_work(monkeypatch, open_file):
    monkeypatch.delattr(TrainingSession, "train")
    ws = open_file(WHOLE)
    ws = open_file(Upload("it.mai", project_bytes(project_of(ws.answer(ws.analysis())))))
    analysis = ws.analysis()
    monkeypatch.delattr(Scheduler, "submit")
    jobs = [analysis.advice(), analysis.segmentation(), analysis.verdict()]
    with_vectors = [method for method in vector_methods() if method in V1_METHODS]
    jobs += [*map(analysis.map, with_vectors), *map(analysis.standing, V1_METHODS)]
    assert all(job.done for job in jobs)
    assert (ws.training.stale, ws.run.step, len(ws.dataset)) == (None, 30, 60)
    assert ws.answer(analysis).clusters.names == {0: "<i>first</i>"}
    for method in with_vectors:
        embedding = analysis.embedding(method).result
        np.testing.assert_allclose(embedding.project(ws.dataset.features.frame), embedding.points, atol=1e-3)


def test_a_sampled_version_1_table_opens_with_all_its_rows(open_file):
    ws = open_file(SAVED / "v1-sampled.mai")
    found = ws.answer(ws.analysis()).clusters
    assert (len(found.labels), len(found.partition.labels)) == (10_500, 10_000)
    np.testing.assert_array_equal(found.assign(found.dataset.features.frame), found.labels)


def test_a_project_holds_several_segmentations(open_file):
    first, second = (read((SAVED / f"v1-{method}-k-means.mai").read_bytes()) for method in ("mai-f", "famd"))
    first.entries += second.entries
    ws = open_file(Upload("both.mai", project_bytes(first)))
    assert [entry.segmentation.pipeline.method for entry in finished_entries(ws)] == ["mai-f", "famd"]


def test_a_reopened_run_can_continue(open_file):
    ws = open_file(WHOLE)
    ws.training.resume()
    assert ws.history.training.wait(60) and ws.history.training.result.n_steps_ == 60


def test_typed_cells_survive():
    project = read(WHOLE.read_bytes())
    cells = project.table.cells
    cells["age"], cells["member"] = (pd.array([None, *range(59)], "Int64"), pd.array([None, *[True] * 59], "boolean"))
    pd.testing.assert_frame_equal(read(project_bytes(project)).table.cells, cells)


@pytest.mark.slow
def test_the_model_alone_holds_no_rows():
    with zipfile.ZipFile(io.BytesIO(model_file(opened_stages(read(WHOLE.read_bytes())))[0])) as zipped:
        assert b"1571.85" not in zipped.read("project.json")
        arrays = [np.load(zipped.open(name)) for name in zipped.namelist() if name.endswith("npy")]
    assert arrays and not any(array.shape[:1] == (60,) for array in arrays)


def records_in(form):
    if isinstance(form, Record):
        yield form
        for field in form.fields.values():
            yield from records_in(field.form)
    elif isinstance(form, OneOf):
        for record in form.records().values():
            yield from records_in(record)
    elif hasattr(form, "form"):
        yield from records_in(form.form)


def test_the_manual_describes_every_field_of_every_record():
    lines = dict(re.findall(r"^\| \*([\w -]+)\* \|(.*)", MANUAL.read_text(encoding="utf-8"), re.MULTILINE))
    missing = {
        (record.name, key)
        for top in (PROJECT, SOURCE, CHOICES, ANSWERS)
        for record in records_in(top)
        for key in record.fields
        if f"`{key}`" not in lines[record.name] + lines["model"] + lines["settings"] * (record.name == "mai")
    }
    assert not missing


def pickled():
    buffer = io.BytesIO()
    np.save(buffer, np.array([{}]), allow_pickle=True)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("damaged", "message"),
    [
        (lambda: io.BytesIO(WHOLE.read_bytes()[:-500]), "damaged"),
        (lambda: edited(b'"version": 2', b'"version": 3'), "newer"),
        (lambda: edited(b'"role": "continuous"', b'"role": "continuous", "unheard_of": 2'), "newer"),
        (lambda: edited(b'"kind": "mai"', b'"kind": "Popen"'), "damaged"),
        (lambda: edited(b'"type": "MAI"', b'"type": "Popen"', version=1), "damaged"),
        (lambda: edited(b'"recipe": "default"', b'"recipe": "other"'), "damaged"),
        (lambda: edited(b'"count": 3', b'"count": "3"'), "damaged"),
        (lambda: edited(b'"norms_"', b'"other_"', version=1), "damaged"),
        (lambda: rewritten(lambda members: {"arrays/0.npy": pickled()}, 2), "damaged"),
        (
            lambda: rewritten(
                lambda members: dict.fromkeys(set(members) - {"project.json"}, members["arrays/0.npy"]), 2
            ),
            "damaged",
        ),
    ],
)
def test_bad_files_get_a_clear_message(damaged, message):
    with pytest.raises(InputError, match=message):
        read_project(damaged())


def test_an_oversized_file_is_refused(monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="too large"):
        read_project(io.BytesIO(WHOLE.read_bytes()))
