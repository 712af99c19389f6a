import numpy as np
import pytest
from sklearn.metrics import calinski_harabasz_score

from mai_core.clustering.partition import partition_points
from mai_core.clustering.profiles import cross_table, describe
from mai_core.clustering.scores import ami, calinski_harabasz
from mai_core.maps import make_map, replay_frames
from mai_core.ranking import who_leads
from mai_core.settings import ALGORITHMS, Grouping
from mai_core.tables.dataset import Features

GROUPS = np.repeat([0, 1, 2], [150, 100, 50])
BLOBS = np.random.default_rng(0).normal(size=(300, 3)) + 20 * np.eye(3)[GROUPS]


def test_ami_uses_the_larger_entropy_and_skips_unlabelled_rows():
    truth, finer = np.repeat([0, 1], 2000), np.repeat([0, 1, 2, 3], 1000)
    assert ami(np.append(truth, [-1] * 500), np.append(finer, [0] * 500)) == pytest.approx(0.5, abs=1e-3)
    assert np.isnan(ami(np.zeros(5, int), np.zeros(5, int)))


def test_ch_in_blocks_is_scikit_learns():
    groups = np.where(np.arange(300) % 7, GROUPS, -1)
    blocks = [(part, BLOBS[part]) for part in (slice(0, 130), slice(130, 300))]
    assert calinski_harabasz(blocks, groups) == pytest.approx(
        calinski_harabasz_score(BLOBS[groups >= 0], groups[groups >= 0])
    )


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_clusters_are_numbered_by_size_and_far_rows_are_noise(algorithm):
    partition = partition_points(BLOBS, Grouping(algorithm, 3), 0)
    assert partition.count == 3
    assert (partition.labels == GROUPS).mean() > 0.9
    assert partition.assign_points(np.array([[0, 20, 0], [0, 0, 99]])).tolist() == [
        1,
        2 if algorithm == "k-means" else -1,
    ]


def test_all_noise():
    partition = partition_points(BLOBS, Grouping("dbscan", eps=1e-6), 0)
    assert (partition.count, set(partition.labels), set(partition.assign_points(BLOBS))) == (0, {-1}, {-1})


def test_profiles_speak_in_the_tables_units(mixed):
    labels = np.arange(120) % 2
    older = describe(Features(mixed, ["plan", "city"], ["age"]), labels, mixed[["age"]].to_numpy()).clusters[1]
    medians = f"median {mixed['age'][labels == 1].median():.4g} against {mixed['age'].median():.4g}"
    assert older.sentence == f"100% with “plan” = “family”, against 50%; higher “age”, {medians}."
    assert (older.size, older.rule.text, older.rule.precision, older.rule.coverage) == (60, "“plan” = “family”", 1, 1)
    assert (labels[older.typical] == 1).all()


def test_a_rules_figures_hold_for_its_printed_cut(mixed):
    labels = (mixed["spend"] + np.arange(120) % 5 * 9 > 520).to_numpy(int)
    rule = describe(Features(mixed, [], ["spend"]), labels, mixed[["spend"]].to_numpy()).clusters[1].rule
    met = mixed.eval(rule.text.replace("“", "").replace("”", "").replace("≤", "<="))
    assert (rule.precision, rule.coverage) == pytest.approx((labels[met].mean(), met[labels == 1].mean()))


def test_the_cross_table_skips_unlabelled_rows():
    table = cross_table(np.array([0, 0, 1, 1]), (np.array([0, 1, 1, -1]), ["no", "yes"]))
    assert table.to_dict("list") == {"no": [1, 0], "yes": [1, 1]}


def test_a_loss_is_said_plainly():
    assert who_leads({"mai-f": 0.2, "famd": 0.3}, "AMI") == (
        False,
        "MAI is not the best here by AMI: MAI-F scores 0.200, against 0.300 for FAMD.",
    )


def test_maps_keep_groups_and_duplicates_together():
    found = make_map(np.vstack([BLOBS, BLOBS[:5]]))
    np.testing.assert_array_equal(found.positions[:5], found.positions[300:])
    assert (partition_points(found.positions[:300], Grouping(k=3), 0).labels == GROUPS).all()
    assert 0.5 < found.fidelity < 1


@pytest.mark.parametrize("points", [np.ones((50, 3)), np.arange(50.0)[:, None], np.eye(2), np.ones((1, 1))])
def test_degenerate_points_get_a_finite_map(points):
    assert np.isfinite(make_map(points).positions).all()


@pytest.mark.parametrize("tsne", [False, True])
def test_replay_frames_move_rather_than_jump(tsne):
    first, second = replay_frames([BLOBS, -BLOBS[:, ::-1]], tsne=tsne)
    assert np.linalg.norm(first - second, axis=1).mean() < 0.25
