"""Clusters are described by the words that tell them apart, and by no others."""

import numpy as np
import pandas as pd
import pytest

from mai_core import read_table
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.explain.columns import columns_of
from mai_core.explain.profiles.cards import cards_of
from mai_core.explain.profiles.clusters import describe, drivers
from mai_core.explain.profiles.contrasts import contrasts
from mai_core.explain.profiles.naming import with_suggested_names
from mai_core.explain.profiles.table import profile_table
from mai_core.explain.rules.tree import default_tree, grow_trees
from mai_core.pipeline.pipeline import Pipeline
from mai_core.result.stages import segment

ROWS = 300
GROUP = np.arange(ROWS) % 2


def chatter(seed=0, rows=ROWS):
    rng = np.random.default_rng(seed)
    words = ["".join(rng.choice(list("abcdefghij"), 5)) for _ in range(400)]
    return [" ".join(rng.choice(words, 12)) for _ in range(rows)]


def dataset_of(notes, role="text", **others):
    frame = pd.DataFrame({"note": notes, **others})
    return chosen_dataset("t.csv", read_table(frame), Choices({role: ["note"]}))


def contrast_of(notes, members=GROUP == 1):
    return contrasts(columns_of(dataset_of(notes), ["note"], np.arange(len(notes))), members)[0]


def profiled(dataset):
    segmentation = segment(dataset, Pipeline("plain").with_k(2))
    return segmentation, describe(dataset, segmentation.labels, segmentation.points)


def topics():
    return [
        f"{text[:5]} the {'Exchange rate' if own else 'parcel'}." for text, own in zip(chatter(), GROUP, strict=True)
    ]


def apart():
    return 10 * GROUP + np.random.default_rng(0).normal(size=ROWS)


def test_a_phrase_is_told_whole_and_a_word_that_all_use_is_not():
    contrast = contrast_of(topics())
    assert contrast.tag == "exchange rate"
    assert contrast.phrase == "“note” mentions “exchange rate” in 100%, against 50%"


def test_random_text_has_no_trait():
    rng = np.random.default_rng(1)
    column = columns_of(dataset_of(chatter()), ["note"], np.arange(ROWS))
    assert not any(contrasts(column, rng.random(ROWS) < share)[0].phrase for share in np.linspace(0.03, 0.9, 60))


def test_a_group_with_no_word_of_its_own_is_told_by_the_one_that_it_lacks():
    notes = [text if own else f"{text} refund" for text, own in zip(chatter(), GROUP, strict=True)]
    assert contrast_of(notes).tag == "no refund"


def test_codes_are_told_by_their_family():
    rng = np.random.default_rng(0)
    codes = [f"{'E1' if own else rng.choice(['E2', 'I1'])}{rng.integers(10)}.{rng.integers(10)}" for own in GROUP]
    assert contrast_of(codes).tag == "note is E1…"


def test_text_without_spaces_is_told_by_its_pieces():
    rng = np.random.default_rng(0)
    letters = list("的一是不了人我在有他这中大来上")
    notes = ["".join(rng.choice(letters, 4)) + "银行" * own + "".join(rng.choice(letters, 4)) for own in GROUP]
    assert contrast_of(notes).tag == "银行"


def test_names_cards_rules_and_drivers_use_the_words():
    segmentation, profiles = profiled(dataset_of(topics()))
    assert set(with_suggested_names(segmentation).names.values()) == {"Exchange rate", "Parcel"}
    assert "note: “parcel” (100%, against 50% overall)" in [card.text.lower() for card in cards_of(profiles)]
    assert all(profile.rule.precision == profile.rule.coverage == 1 for profile in profiles.clusters)
    assert set(profiles.effects.index) == {"Note mentions exchange rate", "Note mentions parcel"}
    assert drivers(segmentation.dataset.features, segmentation.labels).to_dict() == {"note": 1}
    assert default_tree(grow_trees(segmentation)).agreement == 1


def test_a_described_text_gets_the_words_and_marks():
    segmentation, profiles = profiled(dataset_of(topics(), "describe", x=apart()))
    assert list(segmentation.dataset.features.frame) == ["x"]
    assert any("mentions “parcel”" in profile.unused_sentence for profile in profiles.clusters)
    marked = {line.figure for line in profile_table(profiles) if line.significance.any()}
    assert marked == {"exchange rate", "parcel"}


def test_a_described_text_that_tells_nothing_has_no_marks():
    _, profiles = profiled(dataset_of(chatter(), "describe", x=apart()))
    assert not any(line.significance.any() for line in profile_table(profiles))


@pytest.mark.parametrize("with_number", [False, True])
def test_a_text_with_no_common_word_is_described_by_nothing(with_number):
    rng = np.random.default_rng(0)
    notes = ["".join(rng.choice(list("abcdef"), 12)) for _ in range(ROWS)]
    segmentation, profiles = profiled(dataset_of(notes, **({"x": apart()} if with_number else {})))
    assert not [line for line in profile_table(profiles) if line.column.name == "note"]
    assert profiles.columns["note"].bars(profiles.groups).labels == []
    assert all(question.column.name == "x" for question in grow_trees(segmentation)[8].questions)
