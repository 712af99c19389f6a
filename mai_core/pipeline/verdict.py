"""Are the clusters real? Run the same pipeline again on resamples and on tables that have none."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mai_core.base.errors import InputError, quote
from mai_core.base.progress import Progress, part, silent
from mai_core.data.dataset import Features
from mai_core.evaluation.choose_k import MOST_K
from mai_core.evaluation.information import TableInformation
from mai_core.evaluation.references import blob, shuffled
from mai_core.evaluation.scores import agreement
from mai_core.pipeline.steps import Pipeline
from mai_core.representations.embedding import Embedding

RESAMPLED_SHARE = 0.8
RUNS = 3, 2, 2  # resamples, shuffled tables and clouds
FEWEST_ROWS = 30
BEYOND_SHUFFLED = 0.1  # nats a row, as are the next two
BEYOND_BLOB = 0.3
BEYOND_BLOB_CONTINUOUS = 0.1
SLICED_GAUSSIAN = -0.18  # the best continuous separation that cutting one Gaussian can reach
STABLE = 0.8


@dataclass
class Standing:
    """How well clusters come back on resamples, and how much more they tell than a shuffled table's do."""

    stability: float
    gain: float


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
    clear_k: int | None = None  # another k, if these clusters fail and that one's are clear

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


class _Refit:
    """The method fitted again, with a new seed, to a table of its own. It can then be clustered in any way."""

    def __init__(self, pipeline: Pipeline, table: Features, rng: np.random.Generator, progress: Progress) -> None:
        self._pipeline, self._table, self._embedding = (
            pipeline.lightened().with_seed(int(rng.integers(2**31))),
            table,
            None,
        )
        with _unless_too_uniform():
            self._embedding = self._pipeline.embed(table, progress)

    @cached_property
    def information(self) -> TableInformation:
        return TableInformation(self._table)

    def labels(self, asked: Pipeline, rows: Features | None = None) -> np.ndarray:
        """For `rows`, or else for the rows fitted on."""
        if self._embedding:
            with _unless_too_uniform():
                partition = replace(self._pipeline, grouping=asked.grouping).partition(self._table, self._embedding)
                return partition.assign(self._embedding, rows.frame) if rows else partition.labels
        return np.zeros(len(rows or self._table), dtype=int)


@contextmanager
def _unless_too_uniform() -> Iterator[None]:
    """A resample of a tiny table may not vary at all, and is then one cluster."""
    try:
        yield
    except InputError as error:
        if type(error) is not InputError:
            raise


def _resampled(features: Features, rng: np.random.Generator) -> Features:
    kept = np.sort(rng.permutation(len(features))[: max(2, round(RESAMPLED_SHARE * len(features)))])
    return features.like(features.frame.iloc[kept])


class Trial:
    """The refits that a clustering of `features` is held against. They serve for any algorithm and k."""

    def __init__(
        self, pipeline: Pipeline, features: Features, progress: Progress, runs: tuple[int, int, int] = RUNS
    ) -> None:
        self.features, self.information = features, TableInformation(features)
        self.resamples: list[_Refit] = []
        self.shuffles: list[_Refit] = []
        self.blobs: list[_Refit] = []
        kinds = (
            (self.resamples, _resampled, "Refitting on resamples"),
            (self.shuffles, shuffled, "Clustering tables that have no clusters"),
            (self.blobs, blob, "Clustering tables that have no clusters"),
        )
        rng, done = np.random.default_rng(pipeline.settings.random_state), 0
        for (refits, make, message), count in zip(kinds, runs, strict=True):
            for _ in range(count):
                this_run = part(progress, done / sum(runs), (done + 1) / sum(runs), message)
                refits.append(_Refit(pipeline, make(features, rng), rng, this_run))
                done += 1

    def stability(self, labels: np.ndarray, asked: Pipeline) -> tuple[float, list[float]]:
        """Mean ARI with the refits on resamples, and each cluster's mean Jaccard overlap with its best match."""
        agreements, overlaps = [], []
        for refit in self.resamples:
            again = refit.labels(asked, self.features)
            agreements.append(agreement(labels, again))
            first, second = (np.equal.outer(np.arange(each.max() + 1), each).astype(float) for each in (labels, again))
            both = first @ second.T
            jaccard = both / np.maximum(first.sum(axis=1)[:, None] + second.sum(axis=1) - both, 1)
            overlaps.append(jaccard.max(axis=1, initial=0))
        return float(np.mean(agreements)), np.mean(overlaps, axis=0).tolist()

    def shuffled_shared(self, asked: Pipeline) -> float:
        return max(refit.information.shared(refit.labels(asked)) for refit in self.shuffles)

    @property
    def chance(self) -> float:
        """Small tables are noisier."""
        return 2 / len(self.features) ** 0.5

    def is_linked(self, shared: float, baseline: float) -> bool:
        return shared > max(baseline, 0) + max(BEYOND_SHUFFLED, self.chance)

    def verdict(self, labels: np.ndarray, asked: Pipeline) -> Verdict:
        table, rows = self.information, len(self.features)
        stability, per_cluster = self.stability(labels, asked)
        shared, baseline, separation = table.shared(labels), self.shuffled_shared(asked), table.separation(labels)
        blobs = [(refit.information, refit.labels(asked)) for refit in self.blobs]
        blob_separation = max(information.separation(found) for information, found in blobs)
        blob_peaks = max(SLICED_GAUSSIAN, *(information.continuous_separation(found) for information, found in blobs))
        has_peaks = table.continuous_separation(labels) > blob_peaks + max(BEYOND_BLOB_CONTINUOUS, self.chance)
        apart = has_peaks or separation > max(blob_separation, 0) + BEYOND_BLOB + self.chance
        word, reasons = _in_words(self.is_linked(shared, baseline), apart, stability, rows)
        only = table.only_column(labels)
        return Verdict(word, reasons, stability, per_cluster, shared, baseline, separation, blob_separation, only, rows)


def standing(
    pipeline: Pipeline, features: Features, sampled_labels: np.ndarray, progress: Progress = silent
) -> Standing:
    labels = sampled_labels[features.mapped]
    trial = Trial(pipeline, features.checked, progress, (2, 1, 0))
    return Standing(
        trial.stability(labels, pipeline)[0], trial.information.shared(labels) - trial.shuffled_shared(pipeline)
    )


def judge(
    pipeline: Pipeline,
    features: Features,
    embedding: Embedding,
    sampled_labels: np.ndarray,
    progress: Progress = silent,
    trial: Trial | None = None,
) -> Verdict:
    """A table is not said to have no clusters while another k gives clear ones."""
    few, labels = features.checked, sampled_labels[features.mapped]
    if len(np.unique(labels[labels >= 0])) < 2:
        reason = {-1: "Every row was left as noise.", 0: "Only one cluster was found."}.get(
            int(sampled_labels.max()), "All but one of the clusters are a few stray rows, too few to test."
        )
        return Verdict("none", [reason], 0, [], 0, 0, 0, 0, None, len(few))
    trial = trial or Trial(pipeline, few, part(progress, 0, 0.95))
    verdict = trial.verdict(labels, pipeline)
    if verdict.word == "none" and pipeline.takes_k and (k := _clear_k(trial, pipeline, features, embedding, progress)):
        reasons = [verdict.reasons[0], f"But the table does have groups: k = {k} gives clear ones."]
        return replace(verdict, word="weak", reasons=reasons, clear_k=k)
    return verdict


def _clear_k(
    trial: Trial, pipeline: Pipeline, features: Features, embedding: Embedding, progress: Progress
) -> int | None:
    """The k with clear clusters that tell the most about the columns, if there is one."""
    if len(trial.features) < FEWEST_ROWS:
        return None
    found = {}
    for k in range(2, MOST_K + 1):
        progress(0.95, "Trying other numbers of clusters")
        with _unless_too_uniform():
            found[k] = pipeline.with_k(k).partition(features, embedding).labels[features.mapped]
    shared = {k: trial.information.shared(labels) for k, labels in found.items()}
    for k in sorted(found, key=lambda k: -shared[k]):
        if trial.is_linked(shared[k], 0) and trial.verdict(found[k], pipeline.with_k(k)).word == "clear":
            return k
    return None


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
