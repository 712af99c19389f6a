"""Are the clusters real? Run the same pipeline again on resamples and on tables that have none."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mai_core.base.errors import InputError, quote
from mai_core.base.progress import Progress, part, silent
from mai_core.data.dataset import Features
from mai_core.evaluation.information import TableInformation
from mai_core.evaluation.references import blob, shuffled
from mai_core.evaluation.scores import agreement
from mai_core.pipeline.steps import Pipeline

RESAMPLED_SHARE = 0.8
FEWEST_ROWS = 30
BEYOND_SHUFFLED = 0.1  # nats a row, as are the next two
BEYOND_BLOB = 0.3
BEYOND_BLOB_CONTINUOUS = 0.1
SLICED_GAUSSIAN = -0.18  # the best continuous separation that cutting one Gaussian can reach
STABLE = 0.8


@dataclass
class Standing:
    """A label-free merit that can be compared between methods."""

    stability: float
    gain: float

    @property
    def merit(self) -> float:
        return max(self.stability, 0) * max(self.gain, 0)


@dataclass
class Verdict:
    word: str  # clear, weak or none
    reasons: list[str]
    stability: float
    cluster_stability: list[float]
    shared: float
    shuffled_shared: float
    separation: float
    blob_separation: float
    only_column: str | None
    rows: int

    @property
    def headline(self) -> str:
        return {"clear": "Clear clusters", "weak": "Weak clusters", "none": "No real clusters"}[self.word]

    @property
    def warning(self) -> str | None:
        if self.only_column is None:
            return None
        return (
            f"These clusters are in effect one column, {quote(self.only_column)}: it gives nearly the same groups "
            "by itself. To learn whether the other columns find them too, ignore it on the Data page and train again."
        )


def stability_text(stability: float) -> str:
    """A figure under the threshold never reads as if it had reached it.

    >>> stability_text(0.797), stability_text(0.8)
    ('0.79 (low)', '0.80')
    """
    if stability >= STABLE:
        return f"{stability:.2f}"
    return f"{min(stability, STABLE - 0.01):z.2f} (low)"


def _refit(
    pipeline: Pipeline, features: Features, rng: np.random.Generator, progress: Progress, rows: Features | None = None
) -> np.ndarray:
    """Clusters from a new seed, for `rows` or else for the rows fitted on."""
    pipeline = pipeline.with_seed(int(rng.integers(2**31)))
    try:
        embedding = pipeline.embed(features, progress)
        partition = pipeline.partition(features, embedding)
    except InputError as error:
        if type(error) is not InputError:
            raise
        return np.zeros(len(rows or features), dtype=int)  # a resample of a tiny table may not vary at all
    return partition.assign(embedding, rows.frame) if rows else partition.labels


def _stability(
    pipeline: Pipeline, features: Features, labels: np.ndarray, runs: int, rng: np.random.Generator, progress: Progress
) -> tuple[float, list[float]]:
    """Mean ARI with refits on part of the rows, and each cluster's mean Jaccard overlap with its best match."""
    agreements, overlaps = [], []
    for run in range(runs):
        this_run = part(progress, run / runs, (run + 1) / runs, "Refitting on resamples")
        kept = np.sort(rng.permutation(len(features))[: max(2, round(RESAMPLED_SHARE * len(features)))])
        again = _refit(pipeline, features.like(features.frame.iloc[kept]), rng, this_run, features)
        agreements.append(agreement(labels, again))
        first, second = (np.equal.outer(np.arange(found.max() + 1), found).astype(float) for found in (labels, again))
        both = first @ second.T
        jaccard = both / np.maximum(first.sum(axis=1)[:, None] + second.sum(axis=1) - both, 1)
        overlaps.append(jaccard.max(axis=1, initial=0))
    return float(np.mean(agreements)), np.mean(overlaps, axis=0).tolist()


def _references(
    make: Callable[[Features, np.random.Generator], Features],
    pipeline: Pipeline,
    features: Features,
    runs: int,
    rng: np.random.Generator,
    progress: Progress,
) -> list[tuple[TableInformation, np.ndarray]]:
    found = []
    for run in range(runs):
        this_run = part(progress, run / runs, (run + 1) / runs, "Clustering tables that have no clusters")
        reference = make(features, rng)
        found.append((TableInformation(reference), _refit(pipeline, reference, rng, this_run)))
    return found


def _shuffled_shared(
    pipeline: Pipeline, features: Features, runs: int, rng: np.random.Generator, progress: Progress
) -> float:
    found = _references(shuffled, pipeline, features, runs, rng, progress)
    return max(information.shared(labels) for information, labels in found)


def standing(
    pipeline: Pipeline, features: Features, sampled_labels: np.ndarray, progress: Progress = silent
) -> Standing:
    few, labels = features.checked, sampled_labels[features.mapped]
    rng = np.random.default_rng(pipeline.settings.random_state)
    stability, _ = _stability(pipeline, few, labels, 2, rng, part(progress, 0, 0.67))
    baseline = _shuffled_shared(pipeline, few, 1, rng, part(progress, 0.67, 1))
    return Standing(stability, TableInformation(few).shared(labels) - baseline)


def judge(pipeline: Pipeline, features: Features, sampled_labels: np.ndarray, progress: Progress = silent) -> Verdict:
    few, labels = features.checked, sampled_labels[features.mapped]
    if len(np.unique(labels[labels >= 0])) < 2:
        reason = {-1: "Every row was left as noise.", 0: "Only one cluster was found."}.get(
            int(sampled_labels.max()), "All but one of the clusters are a few stray rows, too few to test."
        )
        return Verdict("none", [reason], 0, [], 0, 0, 0, 0, None, len(few))
    rng, table = np.random.default_rng(pipeline.settings.random_state), TableInformation(few)
    stability, per_cluster = _stability(pipeline, few, labels, 3, rng, part(progress, 0, 3 / 7))
    baseline = _shuffled_shared(pipeline, few, 2, rng, part(progress, 3 / 7, 5 / 7))
    blobs = _references(blob, pipeline, few, 2, rng, part(progress, 5 / 7, 1))
    shared, separation = table.shared(labels), table.separation(labels)
    blob_separation = max(information.separation(found) for information, found in blobs)
    blob_continuous = max(SLICED_GAUSSIAN, *(information.continuous_separation(found) for information, found in blobs))
    chance = 2 / len(few) ** 0.5  # small tables are noisier
    linked = shared > max(baseline, 0) + max(BEYOND_SHUFFLED, chance)
    has_peaks = table.continuous_separation(labels) > blob_continuous + max(BEYOND_BLOB_CONTINUOUS, chance)
    apart = has_peaks or separation > max(blob_separation, 0) + BEYOND_BLOB + chance
    word, reasons = _in_words(linked, apart, stability, len(few))
    only = table.only_column(labels)
    return Verdict(word, reasons, stability, per_cluster, shared, baseline, separation, blob_separation, only, len(few))


def _in_words(linked: bool, apart: bool, stability: float, rows: int) -> tuple[str, list[str]]:
    if not linked:
        return "none", [
            "They explain the columns hardly better than clusters of the same table with its columns shuffled.",
            f"{rows} rows may simply be too few to tell groups from chance."
            if rows < FEWEST_ROWS
            else "However crisp the map looks, treat them as arbitrary.",
        ]
    reasons = [
        "They explain the columns better than clusters of the shuffled table do.",
        "They stand further apart than slices of one cloud with the same correlations."
        if apart
        else "But slices of one cloud with the same correlations do about as well: they may be useful segments "
        "of a continuum rather than natural groups.",
        "They come back with other seeds and resamples."
        if stability >= STABLE
        else "They shift with other seeds and resamples, so do not rely on their borders.",
    ]
    if rows < FEWEST_ROWS:
        reasons.append(f"With under {FEWEST_ROWS} rows, no clustering can be called clear.")
    return "clear" if apart and stability >= STABLE and rows >= FEWEST_ROWS else "weak", reasons
