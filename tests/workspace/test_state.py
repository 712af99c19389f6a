from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pytest

from mai_core import MAI, InputError
from mai_core.jobs import Cancelled, Scheduler
from mai_core.progress import silent
from mai_core.reports import python_snippet
from mai_core.settings import Settings
from mai_core.workspace.links import link_query, read_link
from mai_core.workspace.loading import Upload
from mai_core.workspace.run import Run
from mai_core.workspace.state import Workspace
from mai_core.workspace.sweep import Sweep


@pytest.fixture
def ws():
    workspace = Workspace(Scheduler())
    workspace.open_sample("penguins")
    workspace.settings = Settings(steps=20)
    workspace.train()
    assert workspace.training.wait(60)
    return workspace


def test_stopping_and_continuing_equals_one_run(sample):
    run = Run(sample("penguins"), Settings(steps=30))
    run.train(lambda fraction, _: setattr(run, "stop_asked", fraction > 0.3))
    assert 0 < run.step < 30
    run.stop_asked = False
    frame = run.dataset.features.frame
    whole = MAI(run.dataset.features.categorical, run.dataset.features.continuous, steps=30).fit_transform(frame)
    np.testing.assert_array_equal(run.train(silent).transform(frame), whole)


def test_a_cancelled_continuation_leaves_the_run_as_it_was(ws):
    def cancel_midway(fraction, _):
        if fraction > 0.7:
            raise Cancelled

    ws.run.until = 40
    with pytest.raises(Cancelled):
        ws.run.train(cancel_midway)
    assert ws.run.step == ws.run.model.n_steps_ == max(ws.run.snapshots) == 20


def test_a_saved_run_keeps_its_planned_steps_and_the_snippet_its_real_ones(ws):
    ws.continue_training()
    assert ws.training.wait(60)
    ws.set_grouping(k=3)
    assert ws.analysis().labels().wait(60)
    project = ws.analysis().project({})
    assert project.pipeline.settings.steps == 20
    assert "steps=40" in python_snippet(project, "it.csv")


def test_opening_the_same_sample_again_restores_its_roles_and_keeps_its_runs(ws):
    run = ws.run
    ws.set_role("sex", "ignore")
    ws.open_sample("penguins")
    assert (ws.dataset.roles["sex"], ws.run, ws.stale) == ("categorical", run, None)


def test_reading_a_file_another_way_keeps_the_chosen_roles(ws, inputs):
    def read(upload):
        ws.open_upload(upload)
        assert ws.attempt[1].wait(60)
        ws.catch_up()

    read(upload := Upload("it.csv", (inputs / "clean.csv").read_bytes()))
    ws.set_role("plan", "label")
    read(replace(upload, dialect=replace(upload.dialect, keep_totals=True)))
    assert ws.dataset.table.overrides.keep_totals and ws.dataset.label == "plan"


def test_another_table_ends_the_sweep(ws):
    ws.sweep = sweep = Sweep(ws.results, ws.dataset, Settings(steps=100_000), 3, "tau", "lam", 1)
    ws.open_sample("echo")
    assert ws.sweep is None
    assert all(job.wait(60) and job.state == "cancelled" for job in sweep.jobs)


def test_changes_mark_the_run_stale_and_going_back_does_not_retrain(ws):
    first = ws.run
    ws.set_role("sex", "ignore")
    assert ws.stale == "column roles"
    ws.set_role("sex", "categorical")
    ws.settings = replace(ws.settings, tau=0.3)
    assert ws.stale == "settings"
    ws.train()
    assert ws.training.wait(60) and ws.run is not first
    ws.settings = first.settings
    ws.catch_up()
    assert (ws.run, ws.stale, ws.training) == (first, None, None)


@pytest.mark.parametrize("name", ["header_only.csv", "identical_rows.csv"])
def test_a_failed_upload_loses_nothing(ws, inputs, name):
    before = ws.dataset, ws.run
    ws.open_upload(Upload(name, (inputs / name).read_bytes()))
    assert ws.attempt[1].wait(60) and ws.attempt[1].error
    ws.catch_up()
    assert (ws.dataset, ws.run, ws.stale) == (*before, None)


def test_a_link_round_trips_and_refuses_absurd_values():
    settings = Settings(tau=0.3, embedding_size=16, recipe="authors", random_state=4)
    assert read_link(dict(parse_qsl(link_query("crx", settings, 3)))) == (settings, 3)
    for query in ({"size": "99999999"}, {"tau": "nan"}, {"recipe": "x"}, {"k": "two"}):
        with pytest.raises(InputError, match="link"):
            read_link(query)
