import json
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans

from benchmarks.planted import Design, as_dataset, designed, two_groupings
from benchmarks.teaching import draw
from mai_core import MAI, InputError, find_clusters
from mai_core.cli import main
from mai_core.data.examples import examples_from, parse_rows
from mai_core.data.samples import load_sample
from mai_core.evaluation.scores import ami
from mai_core.explain.questions import rows_to_ask
from mai_core.export.model_alone import model_alone
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.steering import column_shares, edited, taught
from mai_core.project.contents import Entry, Project
from mai_core.result.alternatives import other_groupings, with_weights
from mai_core.result.entries import opened_stages
from mai_core.result.repeating import python_snippet
from mai_core.result.stages import segment

FEATURES, OF_SEVEN, OF_THREE = two_groupings(7, kinds=7, amounts=3)
NAMES, OTHERS = draw(OF_THREE, np.random.default_rng(7))


@cache
def automatic():
    return segment(as_dataset(FEATURES), Pipeline("plain").with_k(3))


def test_examples_find_the_weaker_grouping_and_its_columns():
    found = taught(automatic(), examples_from(NAMES, 900))
    assert ami(OTHERS, automatic().labels) < 0.05 < 0.65 < ami(OTHERS, found.labels)
    assert set(column_shares(found).nlargest(3).index) == set(FEATURES.continuous)
    assert [found.names[found.labels[row]] for row, _ in found.examples] == [name for _, name in found.examples]
    assert found.assign(FEATURES.frame).tolist() == found.labels.tolist()


def test_the_rows_asked_about_are_the_ones_often_wrong():
    found = taught(automatic(), examples_from(NAMES, 900))
    asked = rows_to_ask(found)
    sure = found.partition.predictor.memberships(FEATURES.frame, found.embedding.points).max(axis=1)
    assert len(asked) == 4 and pd.isna(NAMES[asked]).all()
    assert sure[asked].max() <= np.quantile(sure, 0.1)


def test_no_row_of_gaps_is_asked_about():
    penguins = load_sample("penguins")
    rows = [0, 21, 32, 46, 104, *range(152, 157), *range(276, 281)]
    names = penguins.source.frame["species"].where(np.isin(np.arange(344), rows))
    asked = rows_to_ask(taught(segment(penguins, Pipeline().with_k(3)), examples_from(names.to_numpy(), 344)))
    assert len(asked) == 4 and penguins.features.frame["body_mass_g"].iloc[asked].notna().all()


def test_mai_learns_from_examples_and_never_from_y():
    vectors = MAI().fit(FEATURES.frame, OF_SEVEN, examples=NAMES).transform(FEATURES.frame)
    assert vectors.shape == (900, 400)
    assert ami(OTHERS, KMeans(3, n_init=5, random_state=0).fit_predict(vectors)) > 0.65


def test_groups_beyond_the_named_ones_are_discovered():
    features, groups = designed(Design(k=4), 3)
    names = draw(np.where(groups < 2, groups, -1), np.random.default_rng(0))[0]
    assert ami(groups, find_clusters(features.frame, 4, examples=names)) > 0.9


@pytest.mark.parametrize(
    ("examples", "k", "words"),
    [
        (["a", "a", None, None], None, "one group, “a”"),
        ([None] * 4, None, "No row is given"),
        (["a", "b"], None, "2 entries for 4 rows"),
        (["a", "b", None, None], None, "contradict each other: rows 1 and 2"),
        (["a", None, "b", "c"], 2, "3 groups, but k is 2"),
    ],
)
def test_examples_that_cannot_teach_say_why(examples, k, words):
    with pytest.raises(InputError, match=words):
        find_clusters(pd.DataFrame({"x": [1.5, 1.5, 5.5, 9.5]}), k, method="plain", examples=examples)


def test_one_contradiction_among_sound_examples_only_warns():
    table = pd.DataFrame({"x": [1.5, 1.5, 0.5, 9.5, 9.0]})
    with pytest.warns(UserWarning, match="rows 1 and 2"):
        labels = find_clusters(table, method="plain", examples=["a", "b", "a", "b", None])
    assert labels[2:].tolist() == [0, 1, 1]


@pytest.mark.parametrize("text", ["0", "11", "5-3", "x", "1.5", "²"])
def test_bad_row_lists_are_refused(text):
    with pytest.raises(InputError, match="from 1 to 10"):
        parse_rows(text, 10)


@pytest.mark.slow
def test_edits_touch_only_their_own_clusters_and_hold_for_new_rows():
    before = automatic()
    split = edited(before, (1,))
    assert set(split.labels[before.labels == 1]) == {1, 3} and (split.labels == 1).sum() >= (split.labels == 3).sum()
    merged = edited(split, (3, 0))
    assert merged.partition.clusters == [0, 1, 2]
    assert merged.labels.tolist() == np.where(split.labels == 3, 0, split.labels).tolist()
    assert (merged.labels == 2).tolist() == (before.labels == 2).tolist()
    assert (
        model_alone(opened_stages(Project.of(Entry(merged))).shareable()).project.model.assign(FEATURES.frame).tolist()
        == merged.labels.tolist()
    )
    for edit in ((3,), (0, 0), (0, 1, 2)):
        with pytest.raises(InputError, match="out of 0, 1, 2"):
            edited(merged, edit)


def test_the_snippet_repeats_examples_and_edits(tmp_path):
    FEATURES.frame.to_parquet(tmp_path / "t.parquet")
    found = edited(edited(taught(automatic(), examples_from(NAMES, 900)), (0,)), (1, 2))
    request = replace(found, dataset=replace(found.dataset, name=str(tmp_path / "t.parquet")))
    exec(python_snippet(request), scope := {})
    assert scope["result"].labels.tolist() == found.labels.tolist()


def test_the_weaker_grouping_is_offered_and_taking_it_gives_those_clusters():
    dataset = automatic().dataset
    (offer,) = other_groupings(dataset, Pipeline("plain"), automatic().labels)
    assert ami(OF_THREE, offer.labels) > 0.8 and set(offer.columns) <= set(FEATURES.continuous)
    assert segment(with_weights(dataset, offer.weights), offer.pipeline).labels.tolist() == offer.labels.tolist()


def test_a_table_with_one_grouping_gets_no_offer():
    features, groups = designed(Design(noise=2), 0)
    assert other_groupings(as_dataset(features), Pipeline("plain"), groups) == []


def test_the_command_line_teaches_and_scores_only_the_other_rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    wrong_on_examples = np.where(OTHERS < 0, (OF_THREE + 1) % 3, OF_THREE)
    FEATURES.frame.assign(mine=NAMES, truth=wrong_on_examples).to_csv("t.csv", index=False)
    line = "cluster t.csv --method plain --examples mine --label truth --out o.csv --report r.json --save m.mai"
    assert main(line.split()) == main(["assign", "m.mai", "t.csv", "--out", "again.csv"]) == 0
    report, labels = json.loads((tmp_path / "r.json").read_text()), pd.read_csv("o.csv")["cluster"]
    assert report["scores"]["ami"] == pytest.approx(ami(OTHERS, labels.to_numpy()))
    assert (report["roles"]["mine"], {found["name"] for found in report["clusters"]}) == ("ignore", {"0", "1", "2"})
    assert "This run was taught, with 15 examples. Scores leave the examples out." in report["notes"]
    assert pd.read_csv("again.csv")["cluster"].tolist() == labels.tolist()


def test_a_range_of_k(tmp_path, monkeypatch, mixed, capsys):
    monkeypatch.chdir(tmp_path)
    mixed.to_csv("t.csv", index=False)
    assert main(["cluster", "t.csv", "--method", "latent-class", "-k", "11-12", "--report", "r.json"]) == 0
    report = json.loads((tmp_path / "r.json").read_text())
    assert report["k_advice"]["ks"] == [11, 12] and report["settings"]["k"] in (11, 12)
    assert "BIC by k" in capsys.readouterr().out
    assert [main(["cluster", "t.csv", "--method=plain", f"-k{k}"]) for k in ("6-3", "1-4", "150-160")] == [2, 2, 2]
