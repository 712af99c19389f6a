from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pytest

from mai_core import MAI, InputError
from mai_core.jobs import Scheduler
from mai_core.progress import silent
from mai_core.settings import Settings
from mai_core.workspace.links import link_query, read_link
from mai_core.workspace.loading import Upload
from mai_core.workspace.run import Run
from mai_core.workspace.state import Workspace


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
