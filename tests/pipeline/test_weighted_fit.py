"""A survey weight of 2 acts like a repeated row in every fit, and is no further evidence of groups."""

import numpy as np
import pandas as pd
import pytest

from mai_core import InputError, cluster, compare, load
from mai_core.clustering.algorithms.hierarchy import Hierarchy
from mai_core.data.features import Features
from mai_core.data.weighting import copies, effective_rows, thinned
from mai_core.evaluation.scores import agreement
from mai_core.pipeline.registry import METHODS
from mai_core.workspace.state.loading import Upload

OFF = {"turn_off": "weighted-fit"}
QUICK = {"steps": 40, "embedding_size": 32}
WITH_K = [*((method, "k-means") for method in METHODS), ("mai-f", "ward")]


def strata(rows=300, seed=1):
    """Two pairs of groups. The second is small but further apart, so it is the one to split once it weighs more."""
    rng = np.random.default_rng(seed)
    groups = rng.choice(4, rows, p=[0.38, 0.38, 0.12, 0.12])
    centres = np.array([[0, 0, 0, 0], [6, 6, 0, 0], [14, 14, 14, 14], [14, 14, 21, 21]])
    table = pd.DataFrame(centres[groups] + rng.normal(size=(rows, 4)), columns=list("pqrs"))
    return table.assign(region=np.array(list("aabb"))[groups]), groups


def continuum(rows=300, seed=1):
    """One trait in four columns, and each row's third of it."""
    rng = np.random.default_rng(seed)
    trait = rng.uniform(-2, 2, rows)
    table = pd.DataFrame({name: trait + rng.normal(0, 0.3, rows) for name in "xyz"})
    bands = np.clip(2 * (trait + rng.normal(0, 0.5, rows) + 2), 0, 7).astype(int)
    return table.assign(band=np.array(list("abcdefgh"))[bands]), np.digitize(trait, [0.3, 1.1])


def fractional(weights):
    return weights * np.random.default_rng(0).lognormal(0, 0.3, len(weights))


def heavy_tailed(kind, rows, seed):
    rng = np.random.default_rng([seed, 1])
    return rng.lognormal(0, 1.2, rows) if kind == "log-normal" else np.where(rng.random(rows) < 0.1, 50, 1)


def weighted(table, weights, k=None, **options):
    return cluster(table.assign(w=weights), k, row_weight="w", **options)


def of_repeated(table, counts, k=None, **options):
    """The clusters of the table with its rows written out so often, for each row once."""
    labels = cluster(table.loc[table.index.repeat(counts)].reset_index(drop=True), k, **options).labels
    return labels[np.cumsum(counts) - 1]


def options_of(method, algorithm="k-means"):
    return {"method": method, "algorithm": algorithm, **(QUICK if METHODS[method].is_mai else {})}


@pytest.fixture
def survey():
    table, groups = strata()
    return table, fractional(np.where(groups < 2, 0.25, 2.5))


# Weights as rows


@pytest.mark.parametrize("counts", [[1, 2], [2, 3], [1, 5, 10], [0, 1, 1]])
@pytest.mark.parametrize("scale", [1, 1e3, 1e-3, 1 / 3])
def test_small_whole_weights_give_exactly_the_repeated_table(counts, scale):
    assert copies(np.array(counts * 20) * scale, 10_000).tolist() == counts * 20


def test_rounding_does_not_fall_in_step_with_the_file():
    counts = copies(np.append(np.full(1_000, 1.55), 1), 10_000)[:-1]
    assert set(counts) == {1, 2} and counts[::2].mean() == pytest.approx(counts[1::2].mean(), abs=0.1)


def test_the_judged_rows_follow_the_weights_and_are_no_more_than_the_effective_number():
    weights = np.tile([1.0, 1, 1, 6], 500)
    rows = thinned(weights, 2_000)
    assert len(set(rows)) == len(rows) <= effective_rows(weights)
    assert np.mean(weights[rows] == 6) == pytest.approx(6 / 9, abs=0.01)


def test_light_rows_keep_their_levels_and_the_ends_of_the_range():
    frame = pd.DataFrame({"x": np.arange(100.0), "kind": ["a"] * 50 + ["rare"] + ["b"] * 49})
    weights = np.ones(100)
    weights[[0, 20, 50, 99]] = 1e-6
    features = Features(frame, ["kind"], ["x"], row_weights=weights, weights_fit=True)
    assert set(range(100)) - set(features.repeats) == {20}


# Like a repeated row


@pytest.mark.slow
@pytest.mark.parametrize(("method", "algorithm"), WITH_K)
@pytest.mark.parametrize("by_third", [(1, 1, 2), (1, 5, 10)])
def test_whole_weights_cut_a_continuum_as_the_repeated_table_does(method, algorithm, by_third):
    table, thirds = continuum()
    counts, options = np.array(by_third)[thirds], options_of(method, algorithm)
    labels = weighted(table, counts, 3, **options).labels
    assert agreement(labels, of_repeated(table, counts, 3, **options)) == 1
    assert agreement(labels, cluster(table, 3, **options).labels) < 0.99


@pytest.mark.slow
@pytest.mark.parametrize(("method", "algorithm"), WITH_K)
def test_fractional_weights_split_the_stratum_that_the_repeated_table_does(method, algorithm, survey):
    table, weights = survey
    options = options_of(method, algorithm)
    labels = weighted(table, weights, 3, **options).labels
    assert agreement(labels, of_repeated(table, np.round(12 * weights).astype(int), 3, **options)) > 0.95
    if method != "coupledmc":  # whose bins split that stratum even with no weights
        assert agreement(labels, cluster(table, 3, **options).labels) < 0.6


@pytest.mark.slow
@pytest.mark.parametrize(("method", "algorithm"), WITH_K)
def test_fractional_weights_cut_a_continuum_as_well_as_another_rounding_and_seed_do(method, algorithm):
    """Some methods' cuts jump at the least change, so several tables are averaged."""
    options, figures = options_of(method, algorithm), []
    for seed in range(4):
        table, thirds = continuum(seed=seed)
        if method == "famd":  # which would cut at the middle band's border, with weights or without
            table = table.drop(columns="band")
        weights = fractional(np.array([0.25, 1, 2.5])[thirds])
        wanted = of_repeated(table, np.round(12 * weights).astype(int), 2, **options)
        again = of_repeated(table, np.round(9 * weights).astype(int), 2, seed=1, **options)
        fits = weighted(table, weights, 2, **options).labels, again, cluster(table, 2, **options).labels
        figures.append([agreement(labels, wanted) for labels in fits])
    of_weighted, of_another_rounding, of_unweighted = np.mean(figures, axis=0)
    assert of_weighted > max(of_another_rounding - 0.15, of_unweighted)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["dbscan", "hdbscan"])
@pytest.mark.parametrize("weight", [2, 10, 4.37])
def test_a_small_heavy_group_is_a_dense_region_as_in_the_repeated_table(algorithm, weight):
    groups = np.repeat([0, 1, 2], [290, 290, 16])
    places = np.array([[0, 0], [20, 0], [10, 40]])[groups] + np.random.default_rng(0).normal(size=(len(groups), 2))
    table, weights = pd.DataFrame(places, columns=["x", "y"]), np.where(groups == 2, weight, 1)
    options = options_of("plain", algorithm)
    labels = weighted(table, weights, **options).labels
    assert agreement(labels, of_repeated(table, np.round(weights).astype(int), **options)) > 0.97
    assert (labels[groups == 2] >= 0).mean() > 0.9
    assert (cluster(table, **options).labels[groups == 2] < 0).all()


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["log-normal", "1/50"])
def test_hdbscan_takes_no_heavy_row_for_a_cluster_and_still_places_new_rows(kind):
    table, groups = strata(1_000)
    result = weighted(table[:500], heavy_tailed(kind, 500, 0), **options_of("plain", "hdbscan"))
    assert result.k <= 4 and agreement(result.labels, groups[:500]) > 0.85
    assert (result.assign(table[500:])["cluster"] < 0).mean() < 0.15


@pytest.mark.slow
def test_splits_examples_and_a_minimum_size_follow_the_weights():
    table, thirds = continuum()
    counts = np.array([1, 5, 10])[thirds]
    written_out = table.loc[table.index.repeat(counts)].reset_index(drop=True)
    once = np.cumsum(counts) - 1

    def check(of_weighted, of_written_out, unweighted):
        assert agreement(of_weighted.labels, of_written_out.labels[once]) > 0.97
        assert agreement(of_weighted.labels, unweighted.labels) < 0.9

    def three_ways(k, **options):
        options |= {"method": "plain"}
        return weighted(table, counts, k, **options), cluster(written_out, k, **options), cluster(table, k, **options)

    check(*(result.split(0) for result in three_ways(1)))
    check(*three_ways(3, min_size="30%"))
    ends = table["x"].argsort().to_numpy()[[0, 1, 2, -3, -2, -1]]
    names = ["low"] * 3 + ["high"] * 3
    examples, written_examples = (dict(zip(rows.tolist(), names, strict=True)) for rows in (ends, once[ends]))
    check(
        weighted(table, counts, 4, method="famd", examples=examples),
        cluster(written_out, 4, method="famd", examples=written_examples),
        cluster(table, 4, method="famd", examples=examples),
    )


def test_the_typical_row_of_a_medoids_cluster_is_the_weighted_medoid():
    table = pd.DataFrame({"x": [*np.arange(20) / 20, *(9 + np.arange(20) / 20)]})
    result = weighted(table, [*[1] * 19, 30, *[1] * 20], 2, method="gower")
    assert 19 in result._stages.clusters.partition.predictor.central_rows


@pytest.mark.refit
def test_wards_tree_is_grown_once_for_every_k(survey, monkeypatch):
    grown, grow = [], Hierarchy.grow
    monkeypatch.setattr(Hierarchy, "grow", lambda *arguments: grown.append(1) or grow(*arguments))
    weighted(*survey, method="plain", algorithm="ward")
    assert len(grown) == 1


# Scale, and odd weights


@pytest.mark.slow
@pytest.mark.refit
@pytest.mark.parametrize("method", ["mai-f", "latent-class"])
def test_only_the_ratios_of_weights_count(method):
    table, thirds = continuum()
    weights, options = fractional(1.0 + thirds), options_of(method)
    labels = weighted(table, weights, **options).labels
    for scale in (1e3, 1e-3):
        np.testing.assert_array_equal(weighted(table, scale * weights, **options).labels, labels)
    unweighted = cluster(table, **options).labels
    np.testing.assert_array_equal(weighted(table, 7.3, **options).labels, unweighted)
    np.testing.assert_array_equal(weighted(table, weights, **options, **OFF).labels, unweighted)


@pytest.mark.slow
@pytest.mark.parametrize(("method", "algorithm"), [*WITH_K, ("plain", "dbscan"), ("plain", "hdbscan")])
def test_rows_of_no_weight_shape_nothing_but_get_a_cluster(method, algorithm):
    table, groups = strata()
    table.loc[:4, ["p", "region"]] = [60, "elsewhere"]
    weights = np.concatenate([np.zeros(10), np.full(10, np.nan), np.ones(280)])
    options, k = options_of(method, algorithm), None if "scan" in algorithm else 3
    labels = weighted(table, weights, k, **options).labels
    np.testing.assert_array_equal(labels[20:], cluster(table[20:], k, **options).labels)
    assert all(labels[row] in labels[20:][groups[20:] == groups[row]] for row in range(5, 20))


@pytest.mark.slow
def test_each_row_is_once_on_the_map_and_in_exports(survey):
    table, weights = survey
    weights[:3] = 0, np.nan, 1e-12
    rows = weighted(table, weights, 3, method="famd").rows(with_map=True)
    assert len(rows) == len(table) and (rows["cluster"] >= 0).all() and rows[["map_x", "map_y"]].notna().all(axis=None)


@pytest.mark.slow
@pytest.mark.parametrize("options", [options_of("mai-f"), options_of("gower"), options_of("plain", "hdbscan")])
def test_one_enormous_weight_gets_a_warning_and_no_clear_verdict(options):
    table, _ = strata()
    result = weighted(table, np.append(1e15, np.ones(len(table) - 1)), **options)
    assert any("One row has nearly all of the survey weight" in note for note in result.notes)
    assert len(result.labels) == len(table) and result.verdict.word != "clear"


def test_one_row_with_a_weight_is_refused():
    with pytest.raises(InputError, match="Only one row has a survey weight"):
        weighted(strata()[0], np.eye(300)[0])


@pytest.mark.slow
def test_a_table_larger_than_the_sample_follows_its_weights():
    table, groups = strata(12_000)
    result = weighted(table, fractional(np.where(groups < 2, 0.25, 2.5)), 3, method="plain")
    assert agreement(result.labels, np.maximum(groups, 1)) > 0.99 and result.verdict.word == "clear"


# No further evidence


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["log-normal", "1/50"])
@pytest.mark.parametrize("seed", range(10))
def test_heavy_rows_are_no_groups(kind, seed):
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(300, 2 + seed % 4)) + seed % 3 * rng.normal(size=(300, 1))
    table = pd.DataFrame(numbers).add_prefix("x").assign(kind=rng.choice(list("abc"), 300))
    weights = heavy_tailed(kind, 300, seed)
    result = weighted(table, weights, **options_of("mai-f"))
    assert result.verdict.word != "clear" and result.verdict.rows <= effective_rows(weights)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["log-normal", "1/50"])
@pytest.mark.parametrize("seed", range(2))
def test_real_groups_under_heavy_weights_are_counted_and_clear(kind, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(7 * np.eye(3)[rng.integers(3, size=600)] + rng.normal(size=(600, 3))).add_prefix("x")
    result = weighted(table, heavy_tailed(kind, 600, seed), **options_of("mai-f"))
    assert (result.k, result.verdict.word) == (3, "clear")


@pytest.mark.slow
def test_groups_that_only_oversampling_made_are_not_clear():
    rng = np.random.default_rng(0)
    trait = rng.normal(size=6_000)
    chances = np.where(np.abs(trait) > 1.2, 0.5, 0.03)
    is_asked = rng.random(len(trait)) < chances
    table = pd.DataFrame(trait[:, None] + rng.normal(0, 0.4, (len(trait), 4)))[is_asked].add_prefix("x")
    words = [weighted(table, 1 / chances[is_asked], 2, method="famd", **off).verdict.word for off in (OFF, {})]
    assert words == ["clear", "weak"]


# Every front end


@pytest.mark.slow
@pytest.mark.parametrize("choice", [{}, OFF])
def test_a_saved_project_goes_on_as_it_was_fitted(choice, tmp_path):
    table, thirds = continuum()
    result = weighted(table, fractional(1.0 + 4 * thirds), 2, method="famd", **choice)
    result.save(tmp_path / "whole.mai")
    result.save(tmp_path / "alone.mai", without_rows=True)
    opened = load(tmp_path / "whole.mai")
    np.testing.assert_array_equal(opened.split(0).labels, result.split(0).labels)
    assert any("shapes the clusters" in note for note in opened.notes) == (not choice)
    assert (load(tmp_path / "alone.mai").assign(table)["cluster"] == result.labels).mean() > 0.97


@pytest.mark.slow
def test_compare_fits_every_entrant_by_the_weights(survey):
    table, weights = survey
    vectors = {"mine": table[list("pqrs")].to_numpy()}
    comparison = compare(table.assign(w=weights), 3, ["famd", "latent-class"], 1, vectors, row_weight="w")
    wanted = weighted(table, weights, 3, method="famd").labels
    assert [agreement(comparison.labels(name), wanted) for name in ("famd", "latent-class", "mine")] == [1, 1, 1]


@pytest.mark.slow
def test_the_dashboard_refits_when_the_weight_or_the_choice_changes(survey, open_file):
    table, weights = survey
    ws = open_file(Upload("survey.csv", table.assign(w=weights, other=1 / weights).to_csv(index=False).encode()))
    ws.columns.set_role("other", "ignore")
    ws.columns.set_role("w", "row-weight")
    ws.decisions.set_settings(**QUICK)
    ws.set_grouping(k=3)

    def shown():
        if ws.needs_run:
            ws.training.start()
            assert not ws.history.training or ws.history.training.wait(120)
        job = ws.analysis().segmentation()
        assert job.wait(120)
        return job.result.labels.tolist()

    by_weight = weighted(table, weights, 3, **QUICK).labels.tolist()
    assert shown() == by_weight
    ws.columns.set_automatic("weighted-fit", False)
    assert shown() == cluster(table, 3, **QUICK).labels.tolist() != by_weight
    ws.undo()
    assert shown() == by_weight
    ws.columns.set_role("other", "row-weight")
    assert shown() == weighted(table, 1 / weights, 3, **QUICK).labels.tolist() != by_weight


@pytest.mark.slow
def test_a_sweep_and_the_live_curve_score_the_weighted_clusters(survey, open_file):
    table, weights = survey
    classes = np.array(list("aabc"))[strata()[1]]
    ws = open_file(Upload("survey.csv", table.assign(w=weights, truth=classes).to_csv(index=False).encode()))
    ws.columns.set_role("truth", "label")
    ws.columns.set_role("w", "row-weight")
    ws.decisions.set_settings(**QUICK)
    ws.training.start()
    ws.training.start_sweep(3, "lam", None, 1)
    assert ws.history.training.wait(120) and all(job.wait(120) for job in ws.training.sweep.jobs)
    assert ws.training.sweep.cells()[0].min() > 0.95 and ws.run.curve(3, "ami")[1][-1] > 0.95
