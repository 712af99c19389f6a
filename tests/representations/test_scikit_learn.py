import numpy as np
import polars as pl
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

import mai_core
from mai_core import FAMD, MAI, CategoryDistanceClustering, CoupledEncoding, PlainEncoding, find_clusters, read_table

QUICK = {
    "MAI": {"steps": 3, "embedding_size": 4, "metric_size": 2},
    "Autoencoder": {"embedding_size": 4, "max_steps": 1},
}
ESTIMATORS = [
    kind(**QUICK.get(name, {})) for name in mai_core.__all__ if hasattr(kind := getattr(mai_core, name), "get_params")
]


def expected_failures(estimator):
    """On some processors only. test_contract.py holds the same properties to float32's precision."""
    if isinstance(estimator, PlainEncoding | CoupledEncoding | CategoryDistanceClustering):
        return {}
    reason = "a float32 matrix product can round a row differently by its place in the batch, beyond the check's 1e-7"
    return dict.fromkeys(["check_methods_sample_order_invariance", "check_methods_subset_invariance"], reason)


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures, xfail_strict=False)
def test_scikit_learns_contract(estimator, check):
    check(estimator)


def test_the_columns_seen_in_fitting_are_recorded(mixed):
    model = PlainEncoding().fit(mixed)
    assert (model.n_features_in_, model.feature_names_in_.tolist()) == (4, list(mixed))
    np.testing.assert_array_equal(model.transform(mixed.to_numpy()), model.transform(mixed))
    assert not hasattr(model.fit(mixed.to_numpy()), "feature_names_in_")


@pytest.mark.parametrize("model", [PlainEncoding(), FAMD(), MAI(steps=5)], ids=repr)
def test_a_polars_frame_keeps_its_column_names(model, mixed):
    frame = pl.from_pandas(mixed).with_columns(pl.col("plan").cast(pl.Categorical))
    reordered = model.fit(frame).transform(frame.select(frame.columns[::-1]))
    np.testing.assert_array_equal(reordered, model.fit_transform(mixed))


def test_reading_and_clustering_take_polars_frames(mixed):
    frame = pl.from_pandas(mixed).with_columns(code=pl.Series([None, *range(2**60, 2**60 + 119)]))
    assert read_table(frame).frame["code"][2] == str(2**60 + 1)
    np.testing.assert_array_equal(*(find_clusters(table, 2, method="famd") for table in (frame, mixed)))
