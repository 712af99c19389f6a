"""Every suggested name, and every word of a card or a sentence, is true of the cluster's rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mai_core import read_table
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.data.samples import manifest
from mai_core.explain.profiles.cards import cards_of
from mai_core.explain.profiles.clusters import describe
from mai_core.explain.profiles.naming import with_suggested_names
from mai_core.explain.wording import tag_text
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.steering import can_split, edited
from mai_core.project.contents import Entry
from mai_core.project.migrations.version_2 import migrate_entry
from mai_core.result.stages import segment
from tests.explain.name_reader import NameReader

AGREEMENT = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])


def dataset_of(frame, **roles):
    return chosen_dataset("t.csv", read_table(frame), Choices(roles))


def generated(seed):
    """Overlapping groups in some columns of every kind, with skew, ties, missing values and perhaps a weight."""
    rng = np.random.default_rng(seed)
    rows = rng.choice([60, 200, 500])
    groups = rng.choice(4, rows, p=rng.dirichlet(np.full(4, 2)))

    def leaning(noise=1.0):
        return rng.normal(size=4)[groups] + rng.normal(0, noise, rows)

    def rating(level):
        return np.clip(np.round(2 + level), 0, 4).astype(int)

    appetite, mood = leaning(), leaning()
    blocks = [
        {
            f"Num{way}Purchases": rng.poisson(np.exp(1 + 0.4 * appetite + 0.4 * leaning()))
            for way in ("Web", "Store", "Phone", "Deal")
        },
        {f"N{at}": 1 + rating(sign * mood + 0.5 * leaning()) for at, sign in enumerate([1, 1, 1, rng.choice([1, -1])])},
        {"income": np.exp(8 + 1.5 * leaning()).round(), "claims": rng.poisson(np.exp(leaning() - 2)) * 7},
        {"Gender": np.where(leaning() > 0, "F", "M"), "smoker": np.where(leaning() > 0.5, "yes", "no")},
        {"town": np.array(["Leeds", "York", "Hull, East", "Bath", "Not sure"])[rating(leaning())]},
        {"likes walks": AGREEMENT[rating(leaning())], "hour": np.round(4 * leaning()) % 24},
        {
            "note": [
                f"my {word} was late"
                for word in np.array(["card", "parcel", "bill", "train", "refund"])[rating(leaning())]
            ]
        },
    ]
    frame = pd.concat([pd.DataFrame(blocks[at]) for at in rng.choice(len(blocks), 3, replace=False)], axis=1)
    frame = frame.mask(rng.random(frame.shape) < rng.choice([0, 0, 0.15]))
    frame["age"] = (40 + 10 * leaning()).round()
    roles = {"text": ["note"], "cyclic": ["hour"]}
    roles = {role: names for role, names in roles.items() if names[0] in frame}
    if seed % 2:
        frame["w"] = np.exp(leaning(0.5)) * (rng.random(rows) > 0.05)
        roles["row-weight"] = ["w"]
    return dataset_of(frame, **roles)


def with_edits(dataset, method, k):
    """The automatic clusters, then those after a split, and then after a merge."""
    found = with_suggested_names(segment(dataset, Pipeline(method).with_k(k)))
    yield found
    if can_split(found, 0):
        found = with_suggested_names(edited(found, (0,)))
        yield found
    if len(clusters := found.partition.clusters) > 2:
        yield with_suggested_names(edited(found, (clusters[1], clusters[-1])))


def false_names(segmentation):
    reader = NameReader(segmentation.dataset, segmentation.labels)
    return {
        name: false for cluster, name in segmentation.names.items() if (false := reader.false_claims(cluster, name))
    }


def with_labels(frame, labels, **roles):
    """A segmentation of the table that has these clusters."""
    found = segment(dataset_of(frame, **roles), Pipeline("plain").with_k(labels.max() + 1))
    partition = replace(found.partition, labels=labels[found.dataset.features.sample])
    return replace(found, labels=labels, partition=partition)


def names_for(frame, labels, **roles):
    return list(with_suggested_names(with_labels(frame, labels, **roles)).names.values())


@pytest.mark.slow
@pytest.mark.parametrize("name", manifest())
def test_the_samples_names_are_true(sample, name):
    for method, k in [("plain", 3), ("famd", 6)]:
        for found in with_edits(sample(name), method, k):
            assert false_names(found) == {}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_the_names_of_generated_tables_are_true(seed):
    method = ["plain", "famd", "k-prototypes"][seed % 3]
    for found in with_edits(generated(seed), method, k=2 + seed % 7):
        assert false_names(found) == {}
        assert len(set(found.names.values())) == len(found.names)


@pytest.mark.parametrize("seed", range(40, 52))
def test_cards_and_sentences_say_higher_only_where_a_figure_is(seed):
    dataset = generated(seed)
    found = segment(dataset, Pipeline("plain").with_k(5))
    reader = NameReader(dataset, found.labels)
    profiles = describe(dataset, found.labels, found.points)
    for card in cards_of(profiles):
        said = [(each.column, each.phrase) for each in card.profile.contrasts]
        said += [(trait.column, trait.words.lower()) for trait in card.traits]
        for column, words in said:
            if words.startswith(("higher", "lower", "more", "fewer", "agrees")):
                sign = 1 if words.startswith(("higher", "more", "agrees more")) else -1
                assert (sign * reader.leads(card.profile.cluster, tag_text(column).lower()) > 0).any(), words


def test_the_reader_catches_false_names():
    labels = np.arange(300) // 100
    frame = pd.DataFrame({"spend": labels + np.random.default_rng(0).random(300)})
    frame["Gender"] = np.where(np.arange(300) < 58, "F", "M")
    reader = NameReader(dataset_of(frame), labels)
    assert reader.false_claims(0, "Lowest spend, Gender mostly F") == reader.false_claims(1, "Middling spend") == []
    for claim in [
        "gender is f",
        "gender is not m",
        "gender less often f",
        "high spend",
        "middling spend",
        "no spend",
        "low pay",
    ]:
        assert reader.false_claims(0, claim) == [claim]
    assert reader.false_claims(1, "Highest spend")


@pytest.mark.parametrize(("women", "name"), [(95, "Gender is F"), (58, "Gender mostly F"), (40, "Gender more often F")])
def test_a_name_says_how_many_have_a_category(women, name):
    frame = pd.DataFrame({"Gender": np.where(np.arange(300) < women, "F", "M"), "row": np.arange(300) % 50 / 7})
    assert names_for(frame, (np.arange(300) >= 100).astype(int))[0] == name


def test_a_name_follows_the_survey_weights():
    is_woman = np.arange(300) < 95
    frame = pd.DataFrame({"Gender": np.where(is_woman, "F", "M"), "row": np.arange(300) % 5 / 7})
    frame["w"] = np.where(is_woman, 1.1, 8.1)
    assert names_for(frame, (np.arange(300) >= 100).astype(int), **{"row-weight": ["w"]})[0] == "Gender mostly F"


def test_a_family_is_highest_where_its_total_is():
    """Cluster 1 leads in three small counts, and cluster 2 in the one large one."""
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 0, 0, 0, 1, 2], 80)
    usual = {"web": [1, 9, 7], "phone": [1, 9, 7], "deal": [1, 9, 7], "store": [5, 30, 90]}
    frame = pd.DataFrame({f"{way} purchases": rng.poisson(np.array(means)[labels]) for way, means in usual.items()})
    names = names_for(frame, labels)
    assert names == ["Low purchases overall", "High purchases overall", "Highest purchases overall"]


def test_a_superlative_goes_when_a_split_outdates_it():
    spend = np.repeat([0.0, 3, 50, 70, 65], [200, 200, 40, 30, 30]) + np.random.default_rng(0).random(500)
    found = with_suggested_names(with_labels(pd.DataFrame({"spend": spend}), np.repeat([0, 1, 2], [400, 70, 30])))
    assert found.names[2] == "Highest spend"
    split = with_suggested_names(edited(found, (1,)))
    assert (split.names[3], split.names[0]) == ("Highest spend", found.names[0])
    assert split.names[2].startswith("High spend") and split.typed_names == {}


def test_a_name_does_not_rest_on_a_few_rows_or_on_a_column_that_most_left_blank():
    labels = (np.arange(400) >= 20).astype(int)
    frame = pd.DataFrame({"claims": np.where(np.arange(400) < 4, 900.5, 0), "row": np.arange(400) % 10 / 7})
    frame["pet"] = ["ferret"] * 6 + [None] * 14 + ["horse"] * 380
    assert names_for(frame, labels, continuous=["claims", "row"])[0] == "Other rows"


def test_a_cluster_that_is_rare_in_the_sample_is_not_called_a_few_rows():
    frame = pd.DataFrame({"spend": np.random.default_rng(0).random(40_000)})
    labels = np.zeros(40_000, dtype=int)
    sampled = dataset_of(frame).features.sample
    labels[[*sampled[:3], *np.setdiff1d(np.arange(40_000), sampled)[:20]]] = 1
    assert names_for(frame, labels)[1] != "A few rows"


def test_a_lone_extreme_row_is_not_called_close_to_the_table():
    dataset = dataset_of(pd.DataFrame({"spend": [*np.arange(59) / 7, 900]}))
    lone = describe(dataset, np.arange(60) // 59, np.zeros((60, 2))).clusters[1]
    assert lone.sentence == "Too few rows to tell a difference from chance."


def test_an_old_files_bare_category_still_counts_as_suggested():
    frame = pd.DataFrame({"Gender": np.where(np.arange(300) < 58, "F", "M"), "row": np.arange(300) % 50 / 7})
    saved = replace(with_labels(frame, (np.arange(300) >= 100).astype(int)), names={0: "Gender F", 1: "Men"})
    entry = Entry(replace(saved, suggested_names=None))
    migrate_entry(entry)
    opened = entry.segmentation
    assert (opened.names, opened.typed_names) == (saved.names, {1: "Men"})
