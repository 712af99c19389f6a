"""Shapes on which a simple method is hard to beat: baskets, many values, random columns and ratings."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import awkward_tables
from benchmarks.planted import Design, designed
from mai_core import MAI, PlainEncoding, cluster, find_clusters, load
from mai_core.data.kinds.categorical import ROOMY_WIDTH
from mai_core.evaluation.scores import agreement
from mai_core.explain.balance import Balance
from mai_core.pipeline.settings import Settings
from mai_core.representations.mai.guide.weights import mutual_information

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "design"), [("Baskets", 0), ("Many values", 1), ("Among random columns", 0), ("Ratings", 0)]
)
def test_mai_keeps_up_with_the_simple_method(kind, design):
    scores = awkward_tables.measure(kind, "tuning", design, seed=1)
    assert scores["MAI"] > scores["Simple method"] - 0.1 > 0.5


def test_baskets_are_not_grouped_by_how_full_they_are():
    frame, _ = awkward_tables.baskets(2, k=3, rows=400, items=90, usual_size=7, loyalty=0.7)
    sizes = frame.sum(axis=1).groupby(find_clusters(frame, 3)).median()
    assert sizes.max() <= 1.3 * sizes.min()


@pytest.mark.slow
def test_rare_values_have_a_note_and_can_be_turned_off(tmp_path):
    frame, groups = awkward_tables.many_values(0, k=3, rows=900, columns=3, levels=90, amounts=1, skew=0.3)
    placed = cluster(frame, 3)
    pooled = cluster(frame, 3, turn_off="rare-values")
    assert any("--turn-off rare-values" in note for note in placed.notes)
    assert not any("--turn-off" in note for note in pooled.notes)
    assert agreement(groups, placed.labels) > 0.85 > 0.6 > agreement(groups, pooled.labels)

    placed.save(tmp_path / "placed.mai")
    assert (load(tmp_path / "placed.mai").assign(frame)["cluster"] == placed.labels).all()


def test_an_ordinary_table_gets_no_note_on_rare_values(mixed):
    assert not any("rare-values" in note for note in cluster(mixed, 2, method="plain").notes)


def test_recurring_values_are_kept_only_while_the_table_stays_narrow():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.integers(150, size=(3_000, 60))).add_prefix("kind ")

    def width(columns):
        return PlainEncoding(list(frame)[:columns], []).fit(frame).schema_.width

    assert width(2) == 300
    assert width(12) <= ROOMY_WIDTH + 12
    assert width(60) == 60 * 50


def test_chance_dependence_earns_no_weight():
    frame, _ = awkward_tables.among_random(0, k=2, rows=240, telling=0, amounts=0, kinds=40, apart=0)
    features = cluster(frame, 2, method="plain")._stages.dataset.features
    assert Balance(features).by_column(Settings()).max() < 0.15


def test_information_between_columns_of_many_values_is_not_lost_to_the_correction_for_chance():
    frame, _ = awkward_tables.many_values(0, k=3, rows=1_500, columns=2, levels=90, amounts=0, skew=0.3)
    codes = np.column_stack([pd.factorize(frame[name])[0] for name in frame] + [np.arange(1_500) % 90])
    information, _ = mutual_information(codes, [90] * 3)
    assert information[0, 1] > 0.02 > 4 * information[0, 2]


@pytest.mark.slow
def test_rows_are_not_drawn_to_groups_that_explain_little():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 30))).add_prefix("x")
    features, _ = designed(Design(), 0)
    assert MAI(random_state=0).fit(noise).centres_.pull < 0.1
    assert MAI(random_state=0).fit(features.frame).centres_.pull == pytest.approx(0.9)


def test_examples_that_agree_with_the_automatic_clusters_leave_them_standing():
    features, _ = designed(Design(k=2, amounts=6, kinds=4, apart=2), 0)
    automatic = find_clusters(features.frame, 2)
    given = pd.Series(automatic).groupby(automatic).head(5)
    examples = given.map({0: "this", 1: "that"}).reindex(range(len(automatic)))
    assert agreement(automatic, find_clusters(features.frame, examples=examples)) > 0.9
