"""Text finds its own groups, leaves other columns' groups alone, and invents none."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.text import both_matter, invented_texts, unrelated
from mai_core import cluster
from mai_core.evaluation.scores import ari

CODES = Path(__file__).parent.parent / "data" / "hierarchical_codes.csv"


def test_groups_that_need_both_text_and_other_columns_are_found():
    frame, groups = both_matter(41)
    assert ari(groups, cluster(frame, 4, text="remark").labels) > 0.85


def test_unrelated_text_leaves_planted_groups_alone():
    frame, groups = unrelated(42, on_topic=0)
    assert ari(groups, cluster(frame, 3, text="remark").labels) > 0.9


@pytest.mark.slow
@pytest.mark.parametrize(("on_topic", "is_clear"), [(0, False), (0.6, True)])
def test_text_alone_is_clear_only_if_it_has_topics(on_topic, is_clear):
    rng = np.random.default_rng(43)
    frame = pd.DataFrame({"remark": invented_texts(rng, rng.integers(5, size=400), on_topic)})
    assert (cluster(frame, 5, text="remark").verdict.word == "clear") == is_clear


@pytest.mark.slow
def test_codes_are_grouped_by_their_families():
    result = cluster(CODES, 3, text="diagnosis,drug", label="label")
    assert ari(pd.factorize(pd.read_csv(CODES)["label"])[0], result.labels) > 0.75


def test_a_misspelt_text_gets_the_cluster_of_the_right_spelling():
    titles = ["senior software engineer", "registered hospital nurse", "primary school teacher"]
    result = cluster(pd.DataFrame({"title": titles * 30}), 3, text="title", method="plain")
    misspelt = pd.DataFrame({"title": ["senoir sofware enginer", "registerd hospitl nurce", "primry scool teecher"]})
    assert result.assign(misspelt)["cluster"].tolist() == result.labels[:3].tolist()
