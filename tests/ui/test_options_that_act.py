"""Pages offer, and snippets repeat, only what can act. A shortfall of clusters is said."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from mai_core import cluster
from mai_core.result.repeating import python_snippet


def test_fewer_clusters_than_were_asked_for_are_said():
    choices = {"cyclic": {"hour": 24}, "ignore": ["note", "churn", "w", "age", "truth"]}
    with pytest.warns(UserWarning, match="k is 8, but k-prototypes found rows for only 6 clusters"):
        cluster("tests/clustering/empty_cluster.csv", 8, method="k-prototypes", **choices)


def test_the_snippet_leaves_out_centring_that_a_pattern_overrides():
    ratings = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (60, 3)), columns=list("abc"))
    request = cluster(ratings, 2, method="plain", ordinal=list("abc"), by_pattern=list("abc"))._stages.clusters
    specs = {name: replace(spec, centred=True) for name, spec in request.dataset.specs.items()}
    snippet = python_snippet(replace(request, dataset=replace(request.dataset, specs=specs)))
    assert "by_pattern=" in snippet and "centre=" not in snippet


@pytest.mark.slow
def test_compare_offers_no_method_that_would_ignore_ward(visitor):
    visitor.sample("penguins")
    visitor.train()
    visitor.open("compare")
    assert "Gower" in visitor.widget("multiselect", "Beside MAI-F").options
    visitor.widget("selectbox", "Algorithm").set_value("ward")
    visitor.settle()
    assert "Gower" not in visitor.widget("multiselect", "Beside MAI-F").options
