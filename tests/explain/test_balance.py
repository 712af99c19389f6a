"""The share that Train gives the categories is that of the trained model."""

import numpy as np
import pytest

from benchmarks.planted import as_dataset, two_groupings
from mai_core.explain.balance import Balance, trained_category_share
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.settings import Settings
from mai_core.result.stages import segment

DIALS = [(0.02, 0), (0.02, 0.1), (0.02, 1), (0.4, 0), (2, 0), (2, 0.1)]


def trained(dataset, tau, lam):
    found = segment(dataset, Pipeline("mai-f", Settings(tau=tau, lam=lam, device="cpu")).with_k(3))
    return found, trained_category_share(dataset.features, found.embedding)


def moved_by_shuffling(found, names):
    """The share of the rows that change cluster when these columns come from other rows."""
    frame = found.dataset.features.frame
    order = np.random.default_rng(1).permutation(len(frame))
    shuffled = frame.assign(**{name: frame[name].iloc[order].set_axis(frame.index) for name in names})
    return (found.partition.assign(found.embedding, shuffled) != found.labels).mean()


def test_categories_that_training_aims_to_drop_are_still_counted_if_they_split_the_clusters(sample):
    penguins = sample("penguins")
    found, share = trained(penguins, tau=2, lam=0)
    assert Balance(penguins.features).of_categories(Settings(tau=2, lam=0)) == 0
    assert moved_by_shuffling(found, ["island"]) > 0.3 and share > 0.3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["penguins", "heart", "two groupings"])
def test_the_share_goes_with_what_the_clusters_follow_across_the_dials(sample, name):
    dataset = as_dataset(two_groupings(1)[0]) if name == "two groupings" else sample(name)
    schema = dataset.features.prepared
    for tau, lam in DIALS:
        found, share = trained(dataset, tau, lam)
        by_categories, by_numbers = (moved_by_shuffling(found, own) for own in (schema.categorical, schema.continuous))
        assert share == pytest.approx(by_categories / (by_categories + by_numbers), abs=0.4), (tau, lam)
        assert share > 0.1 or by_categories < by_numbers / 3, (tau, lam)
        assert share < 0.9 or by_numbers < by_categories / 3, (tau, lam)
