"""The workspace, its snippet, its command line and its saved file give one answer."""

import shlex
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import mai_core
from mai_core import InputError, Result
from mai_core.cli import main
from mai_core.data.conditions import Condition
from mai_core.pipeline.steering import can_split
from mai_core.project.file import project_bytes
from mai_core.result.entries import project_of
from mai_core.result.repeating import command_line, python_snippet
from mai_core.workspace import steering
from mai_core.workspace.state.loading import Upload

ROWS = 120
SIZES = ["wee", "fair", "huge"]


@pytest.fixture
def ws(open_file, mixed, tmp_path, monkeypatch):
    rng = np.random.default_rng(1)
    table = mixed.assign(
        **{"size, as told": rng.choice(SIZES, ROWS)},
        stars=rng.integers(1, 6, ROWS),
        score=np.where(rng.random(ROWS) < 0.1, -99, rng.lognormal(0, 1, ROWS).round(2)),
        factor=rng.uniform(0.5, 3, ROWS).round(2),
        target=rng.choice(["<=50K", ">50K"], ROWS),
    )
    monkeypatch.chdir(tmp_path)
    table.to_csv("my table.csv", index=False)
    return open_file(tmp_path / "my table.csv")


def on_show(ws):
    if ws.needs_run:
        ws.training.start()
        assert ws.history.training is None or ws.history.training.wait(300)
    assert ws.analysis().settled().wait(300)
    job = ws.analysis().segmentation()
    assert job.wait(300) and job.done, job.error
    return job.result


def answer_on_show(ws):
    on_show(ws)
    assert ws.analysis().verdict().wait(300)
    return ws.answer(ws.analysis())


def choose_about_columns(ws, rng):
    def sometimes():
        return rng.random() < 0.45

    columns = ws.columns
    if sometimes():
        columns.set_spec(["size, as told"], order=tuple(SIZES))
        if sometimes():
            ws.rows.keep_where(Condition("size, as told", "<", "huge"))
    for column in ("city", "size, as told", "stars", "target"):
        if sometimes():
            columns.set_role(column, str(rng.choice(["describe", "ignore", "label", "categorical"][: 3 + sometimes()])))
    if sometimes():
        columns.set_role("factor", "row-weight")
    if sometimes():
        columns.add_gap_codes({"score": ["-99"]})
    if sometimes():
        columns.set_spec(["score"], logarithm=False, weight=float(rng.choice([0, 0.5, 3])))
    if sometimes():
        columns.merge("plan", {"plus": "basic", "basic": "=entry"})
    if sometimes():
        ws.rows.keep_where(Condition("age", ">", "26"))
    if sometimes():
        ws.rows.leave_out(rng.choice(ROWS, 5))


def steer(ws, rng):
    if rng.random() < 0.5:
        rows = rng.permutation(ws.dataset.kept)
        for group, examples in zip(["Late", "a=b, c", "Early"], rows[:9].reshape(3, 3), strict=True):
            steering.teach(ws, examples, group)
    for turn in range(rng.integers(5)):
        clusters = on_show(ws)
        one, other = rng.choice(clusters.partition.clusters, 2).tolist()
        action = rng.choice(["name", "merge", "split"])
        if action == "name":
            steering.rename(ws, clusters, one, f'-it\'s "{turn}"')
        elif action == "merge" and one != other:
            steering.edit(ws, ws.analysis(), (one, other))
        elif can_split(clusters, one):
            steering.edit(ws, ws.analysis(), (one,))


def from_snippet(answer):
    with warnings.catch_warnings(action="ignore"):
        exec(python_snippet(answer.clusters), scope := {})
    return scope["result"]


def from_command(answer):
    assert main([*shlex.split(command_line(answer.clusters))[1:], "--save", "command.mai"]) == 0
    return mai_core.load("command.mai")


def from_file(answer):
    Path("page.mai").write_bytes(project_bytes(project_of(answer)))
    return mai_core.load("page.mai")


def assert_all_agree(ws):
    answer = answer_on_show(ws)
    page = Result(answer)
    for other in (from_snippet(answer), from_command(answer), from_file(answer)):
        assert other.labels.tolist() == page.labels.tolist()
        assert other.names == page.names
        assert (other.verdict.word, other.verdict.reasons) == (page.verdict.word, page.verdict.reasons)
        assert other.verdict.stability == pytest.approx(page.verdict.stability)
        pd.testing.assert_frame_equal(other.profile(), page.profile())
    assert pd.read_csv("clustered.csv")["cluster"].fillna(-1).tolist() == page.labels.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("seed", [pytest.param(0, marks=pytest.mark.refit), *range(1, 12)])
def test_random_choices_give_the_same_labels_names_verdict_and_profile(ws, seed):
    rng = np.random.default_rng(seed)
    ws.set_grouping(["mai-f", "famd", "plain", "k-prototypes"][seed % 4], k=[None, 3, 4][seed % 3])
    ws.decisions.set_settings(steps=8, embedding_size=8, random_state=seed % 2)
    choose_about_columns(ws, rng)
    steer(ws, rng)
    assert_all_agree(ws)


@pytest.mark.slow
def test_groups_keep_the_order_in_which_they_were_taught(tab, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ws = tab.open_sample("penguins")
    ws.set_grouping("famd")
    for name, first in (("Gentoo", 160), ("Chinstrap", 290), ("Adelie", 10)):
        steering.teach(ws, range(first, first + 5), name)
    on_show(ws)
    steering.edit(ws, ws.analysis(), (1, 2))
    assert_all_agree(ws)
    assert Result(answer_on_show(ws)).names[0] == "Gentoo"


def test_a_filter_over_a_described_column_with_an_order_of_its_own(ws):
    ws.set_grouping("plain", k=2)
    ws.columns.set_spec(["size, as told"], order=tuple(SIZES))
    ws.columns.set_role("size, as told", "describe")
    ws.rows.keep_where(Condition("size, as told", ">=", "fair"))
    assert_all_agree(ws)


@pytest.mark.slow
def test_a_reopened_sample_names_its_file(tab, open_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ws = tab.open_sample("heart")
    ws.set_grouping("plain", k=2)
    ws.columns.set_roles(ws.dataset.features.categorical[:5], "describe")
    reopened = open_file(Upload("heart.mai", project_bytes(project_of(answer_on_show(ws)))))
    assert reopened is not ws
    assert_all_agree(reopened)


def test_a_choice_that_no_flag_can_spell_gets_no_command(ws):
    ws.set_grouping("plain", k=2)
    ws.columns.merge("size, as told", {"wee": "a<b"})
    ws.columns.set_spec(["size, as told"], order=("a<b", "fair", "huge"))
    answer = answer_on_show(ws)
    with pytest.raises(InputError, match="Use Python"):
        command_line(answer.clusters)
    assert from_snippet(answer).labels.tolist() == answer.labels_of_file().tolist()


def test_a_column_that_is_only_described_changes_no_cluster_and_sets_nothing_aside(ws):
    ws.decisions.set_settings(steps=8, embedding_size=8)
    ws.columns.set_role("city", "ignore")
    ws.set_grouping(k=3)
    on_show(ws)
    steering.edit(ws, ws.analysis(), (0, 1))
    merged = on_show(ws)
    ws.columns.set_role("city", "describe")
    assert ws.training.stale is None and ws.analysis().segmentation().result is merged
    assert "city" in ws.answer(ws.analysis()).profiles.get().described


def test_picking_the_recommended_k_by_hand_keeps_a_split(ws):
    ws.set_grouping("plain")
    on_show(ws)
    steering.edit(ws, ws.analysis(), (0,))
    split = on_show(ws)
    ws.set_grouping(k=ws.analysis().k)
    assert on_show(ws).labels.tolist() == split.labels.tolist() and on_show(ws).edits == ((0,),)


def test_only_typed_names_are_typed_after_reopening_or_opening_a_kept_one(ws, open_file):
    ws.set_grouping("plain", k=3)
    steering.rename(ws, on_show(ws), 1, "Mine")
    steering.keep(ws, ws.analysis(), "Kept")
    steering.open_kept(ws, "Kept")
    reopened = open_file(Upload("it.mai", project_bytes(project_of(ws.answer(ws.analysis())))))
    for each in (ws, reopened):
        assert [group.name for group in each.decisions.request.names.groups] == ["Mine"]
    steering.rename(reopened, on_show(reopened), 1, "")
    assert reopened.answer(reopened.analysis()).names == on_show(ws).suggested_names


def test_a_k_below_the_taught_groups_is_refused_in_the_same_words_everywhere(ws):
    ws.set_grouping("plain", k=2)
    for row, name in enumerate("abc"):
        steering.teach(ws, [row], name)
    assert (ws.grouping.k, on_show(ws).partition.clusters) == (None, [0, 1, 2])
    ws.set_grouping(k=2)
    with pytest.raises(InputError) as refusal:
        mai_core.cluster("my table.csv", 2, method="plain", examples=dict(ws.examples))
    assert ws.examples_problem(ws.dataset) == str(refusal.value)
    assert (on_show(ws).is_taught, on_show(ws).partition.clusters) == (False, [0, 1])
