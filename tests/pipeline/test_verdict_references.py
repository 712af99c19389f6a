"""A log and a text are each held to a reference that fits them."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.logs import Shop, planted_log
from benchmarks.text import invented_texts
from mai_core import cluster
from mai_core.evaluation.scores import ari

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]
NO_GROUPS = Shop(1, 300, 4, liking=0, habits=(), orders=4, lines=2)


def word_for(log: pd.DataFrame, k: int | None = None, **options) -> str:
    return cluster(log, k, per="customer_id", **options).verdict.word


def test_a_log_with_no_groups_has_no_real_clusters():
    verdict = cluster(planted_log(NO_GROUPS, 41)[0], per="customer_id").verdict
    assert verdict.word == "none"
    assert "shuffled between the IDs" in verdict.reasons[0]


def test_nor_has_one_whose_customers_have_few_lines():
    assert word_for(planted_log(Shop(1, 400, 4, 0, (), orders=2, lines=1.5), 54)[0], 3) == "none"


def test_nor_has_one_of_bare_visits():
    assert word_for(planted_log(NO_GROUPS, 42)[0][["customer_id", "date"]], 3) == "none"


def test_only_the_ids_that_pass_the_filter_are_shuffled():
    assert word_for(planted_log(NO_GROUPS, 43)[0], 3, where="number of orders>2") == "none"


def test_planted_kinds_of_customer_are_clear():
    assert word_for(planted_log(Shop(3, 300, 6), 44)[0], 3) == "clear"


def test_customers_who_differ_only_in_their_season_are_not_called_groupless():
    assert word_for(planted_log(Shop(3, 300, liking=0, habits=("season",), orders=5), 45)[0], 3) != "none"


def test_nor_are_those_who_differ_only_in_how_much_they_pay():
    log, groups = planted_log(Shop(2, 300, liking=0, habits=()), 46)
    log["price"] *= np.where(groups[log["customer_id"]] == 1, 50, 1)
    assert word_for(log[["customer_id", "order_id", "price"]], 2) != "none"


def test_nor_those_who_differ_only_in_how_often_they_come():
    log, groups = planted_log(Shop(2, 300, liking=0, habits=(), orders=30), 53)
    is_regular = groups[log["customer_id"]].to_numpy() == 1
    assert word_for(log[is_regular | (log["order_id"] % 15 == 0)], 2) != "none"


@pytest.mark.parametrize(("k", "words"), [(2, 12), (4, 9)])
def test_recovered_topics_are_clear(k, words):
    rng = np.random.default_rng(47)
    topics = rng.integers(k, size=300)
    result = cluster(pd.DataFrame({"note": invented_texts(rng, topics, 0.6, words)}), k, text="note")
    assert ari(topics, result.rows()["cluster"].to_numpy()) > 0.95
    assert result.verdict.word == "clear"


@pytest.mark.parametrize("on_topic", [0, 0.6])
def test_random_text_and_one_topic_have_no_real_clusters(on_topic):
    texts = invented_texts(np.random.default_rng(48), np.zeros(300, dtype=int), on_topic)
    assert cluster(pd.DataFrame({"note": texts}), 3, text="note").verdict.word == "none"


def test_slices_of_a_blend_of_two_topics_are_not_clear():
    first, second = (invented_texts(np.random.default_rng(49), np.full(300, topic), 0.8, 30) for topic in (0, 1))
    cuts = np.random.default_rng(50).integers(31, size=300)
    texts = [" ".join(a.split()[:cut] + b.split()[cut:]) for a, b, cut in zip(first, second, cuts, strict=True)]
    assert cluster(pd.DataFrame({"note": texts}), 2, text="note").verdict.word != "clear"
