from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.planted import Design, designed
from mai_core import InputError
from mai_core.pipeline.names import cluster_columns
from mai_core.pipeline.steering import can_split, group_names
from mai_core.project.file import project_bytes
from mai_core.result.entries import project_of
from mai_core.workspace import steering
from mai_core.workspace.scheduler import Scheduler
from mai_core.workspace.server.tab import Tab
from mai_core.workspace.server.visitor import Visitor
from mai_core.workspace.state.loading import Upload

TABLE = designed(Design(rows=90, k=4, apart=4), 0)[0].frame.to_csv(index=False).encode()
ACTIONS = ["split", "merge", "name", "teach", "undo", "redo", "keep", "k"]


def opened(name="t.csv", data=TABLE):
    tab = Tab(Visitor(Scheduler()))
    tab.open_upload(Upload(name, data))
    assert tab.attempt[1].wait(120)
    tab.catch_up()
    if name == "t.csv":
        tab.workspace.set_grouping("plain", k=4)
    return tab.workspace


def on_show(ws):
    assert ws.analysis().settled().wait(120)
    job = ws.analysis().segmentation()
    assert job.wait(120) and job.done, job.error
    return job.result


def rows(found, names=None):
    columns = cluster_columns(found.labels, found.names if names is None else names)
    return list(zip(columns["cluster"].tolist(), columns["cluster_name"], strict=True))


def named_rows(ws):
    return rows(on_show(ws), ws.names_of(on_show(ws)))


def act(ws, action, first, second):
    found, analysis = on_show(ws), ws.analysis()
    one, other = (found.partition.clusters[at % len(found.partition.clusters)] for at in (first, second))
    match action:
        case "split" if can_split(found, one):
            steering.edit(ws, analysis, (one,))
        case "merge" if one != other:
            steering.edit(ws, analysis, (one, other))
        case "name":
            with suppress(InputError):  # another taught group may have that name
                steering.rename(ws, found, one, f"Name {second}")
        case "teach":
            steering.teach(ws, [first, first + 20], "Left")
            steering.teach(ws, [second + 40], "Right")
        case "undo":
            ws.undo()
        case "redo":
            ws.redo()
        case "keep":
            steering.keep(ws, analysis, "")
        case "k" if 2 + first % 4 >= len(group_names(ws.examples)):
            steering.adopt_k(ws, analysis, 2 + first % 4)


@pytest.mark.slow
@settings(max_examples=30)
@given(
    st.sampled_from(["plain", "category-distance", "latent-class", "k-prototypes"]),
    st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 9), st.integers(0, 9)), min_size=3, max_size=10),
)
def test_any_steering_saved_and_reopened_gives_every_row_the_same_cluster_and_name(method, steps):
    ws = opened()
    ws.set_grouping(method)
    ws.decisions.steps, ws.decisions.cursor = [ws.decisions.now], 0
    for step in steps:
        act(ws, *step)
    expected = named_rows(ws)
    data = project_bytes(project_of(ws.answer(ws.analysis()), ws.decisions.now.kept.values()))

    reopened = opened("t.mai", data)
    assert named_rows(reopened) == expected
    assert list(reopened.decisions.now.kept) == list(ws.decisions.now.kept)
    for title, entry in ws.decisions.now.kept.items():
        steering.open_kept(reopened, title)
        assert named_rows(reopened) == rows(entry.segmentation)


def test_undo_brings_back_rows_and_names_one_step_at_a_time():
    ws = opened()
    for cluster in range(4):
        act(ws, "name", cluster, cluster)
    before = named_rows(ws)
    act(ws, "merge", 0, 1)
    assert [row for row in named_rows(ws) if row[0] > 1] == [row for row in before if row[0] > 1]
    ws.decisions.set_settings(tau=0.3)
    ws.undo()
    assert (on_show(ws).edits, ws.settings.tau) == (((0, 1),), 0.02)
    ws.undo()
    assert named_rows(ws) == before


def test_edits_wait_for_the_clusters_that_they_were_made_on():
    ws = opened()
    on_show(ws)
    earlier = ws.analysis()
    steering.edit(ws, earlier, (0, 1))
    steering.edit(ws, earlier, (0, 1))  # a double click
    ws.set_grouping(k=2)
    assert on_show(ws).partition.clusters == [0, 1]
    ws.set_grouping(k=4)
    assert on_show(ws).edits == ((0, 1),)


def test_a_kept_segmentation_is_never_overwritten():
    ws = opened()
    on_show(ws)
    steering.keep(ws, ws.analysis(), "Mine")
    with pytest.raises(InputError, match="already"):
        steering.keep(ws, ws.analysis(), " Mine ")
