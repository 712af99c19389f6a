"""The test behind the note that the IDs seem to be matched at random."""

import numpy as np
import pytest
from scipy.stats import fisher_exact

from mai_core.scoring.chance import is_like_chance


def test_a_small_cluster_that_lasts_is_not_put_down_to_chance():
    flows = np.array([[167, 13], [13, 7]])
    assert fisher_exact(flows).pvalue < 0.002
    assert not is_like_chance(flows)


@pytest.mark.parametrize("sizes", [(180, 20), (100, 100), (900, 80, 20), (20, 20, 20), (9500, 500)])
def test_nearly_all_random_matchings_are_doubted(sizes):
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    doubted = []
    for _ in range(1000):
        flows = np.zeros((len(sizes), len(sizes)), dtype=int)
        np.add.at(flows, (labels, rng.permutation(labels)), 1)
        doubted.append(is_like_chance(flows))
    assert 0.93 <= np.mean(doubted) <= 0.995


@pytest.mark.parametrize("small", [10, 20, 50, 100])
def test_two_clusters_are_judged_as_by_fishers_test_away_from_its_border(small):
    for stayed in range(small + 1):
        flows = np.array([[200 - 2 * small + stayed, small - stayed], [small - stayed, stayed]])
        p_value = fisher_exact(flows).pvalue
        if not 0.02 < p_value < 0.1:
            assert is_like_chance(flows) == (p_value > 0.05), flows


@pytest.mark.parametrize("flows", [[[198, 1], [1, 0]], [[200]], [[5, 5], [5, 5]]])
def test_too_few_to_tell_are_not_doubted(flows):
    assert not is_like_chance(np.array(flows))
