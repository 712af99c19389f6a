"""Are the clusters real? They must be linked to the columns, stand apart, and come back."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mai_core.base.errors import InputError, TooUniformError, quote
from mai_core.base.progress import Progress, part, silent
from mai_core.data.features import Features
from mai_core.evaluation.choose_k import MAX_K
from mai_core.evaluation.information import TableInformation
from mai_core.evaluation.shuffled_log import ShuffledLog
from mai_core.evaluation.topics import is_text_alone, topic_separation
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.refits import RefitParameters, Runs, ValidationRefits
from mai_core.representations.embedding import Embedding

MIN_ROWS = 30
# The margins by which the references must be beaten, in nats a row.
BEYOND_SHUFFLED = 0.1
BEYOND_SHUFFLED_LOG = 0.15  # and this share of a shuffled log's own figure, which is large and varies
BEYOND_NULL = 0.3
BEYOND_NULL_CONTINUOUS = 0.1
# Ties, such as many zeros, give even a null reference some continuous separation, which varies with its size.
BEYOND_TIES = 0.5  # of the null reference's own
# Over many related columns, a slightly bent continuum adds up to a lead that is small beside all that its slices tell.
MIN_OF_SHARED = 0.2  # the lead, as a share of the clusters' shared information
# That share grows with every column that repeats a trait, so it is not asked of clusters with space between them.
MAX_BORDER_DENSITY = 0.25  # slices of a continuum have 0.5 or more
SLICED_GAUSSIAN = -0.18  # the best continuous separation that cutting one Gaussian can reach
STABLE = 0.8
HEADLINES = {"clear": "Clear clusters", "weak": "Weak clusters", "none": "No real clusters"}
LIKE_SHUFFLED_LOG = (
    "They explain the columns hardly better than they do in the same log with its rows shuffled between the IDs.",
    "Counts and totals go together in any log. These are bands of them, with arbitrary borders.",
)


@dataclass
class Standing:
    """How well clusters come back on resamples, and how much more they tell than a shuffled table's do."""

    stability: float
    gain: float


@dataclass
class Verdict:
    """A word, its reasons, and the figures that decided it. With no `cluster_stability`, no test could be made."""

    word: str  # clear, weak or none
    reasons: list[str]
    stability: float = 0
    cluster_stability: tuple[float, ...] = ()
    shared: float = 0
    shuffled_shared: float = 0
    separation: float = 0
    blob_separation: float = 0
    only_column: str | None = None
    rows: int = 0
    clear_k: int | None = None  # another k, if these clusters fail and that one's are clear
    of_numbers_alone: bool = False  # whether the separations are those of the continuous columns alone
    separation_needed: float | None = None  # to stand apart, if it was worked out
    repeats: int = 0  # judged rows that were passed over as copies of others

    @property
    def headline(self) -> str:
        return HEADLINES[self.word]

    @property
    def summary(self) -> str:
        """What the word means for these clusters, as a clause to follow the headline."""
        if self.word == "clear":
            return "they stand apart, and come back on resamples"
        if not self.cluster_stability:
            return "they could not be checked" if self.word == "weak" else "there are too few to test"
        if self.clear_k:
            return f"this k misses the table's groups, and k = {self.clear_k} finds them"
        if self.rows < MIN_ROWS:
            return f"{self.rows} rows are too few to tell groups from chance"
        if self.word == "none":
            return "shuffled data does as well, so their borders are arbitrary"
        if self.stability < STABLE:
            return "rough segments, whose borders shift from one fit to the next"
        return "useful segments, not natural groups"

    @property
    def evidence(self) -> dict[str, float]:
        """The figures that decided, under their public names."""
        names = ("stability", "shared", "shuffled_shared", "separation", "blob_separation")
        return {name: getattr(self, name) for name in names} if self.cluster_stability else {}

    def warning(self, titles: dict[str, str]) -> str | None:
        """Say so if one column gives the clusters by itself. `titles` are what the columns are called."""
        if self.only_column is None:
            return None
        return (
            f"These clusters are in effect one column, {quote(titles[self.only_column])}: it gives nearly the same "
            "groups by itself. To learn whether the other columns find them too, ignore it and cluster again."
        )

    @property
    def repeats_note(self) -> str:
        if not self.repeats:
            return ""
        return (
            f"{self.repeats:,} of the {self.rows + self.repeats:,} rows checked are exact repeats of others in the "
            "clustered columns. A duplicate is no evidence of groups, so the verdict counts each distinct row once."
        )


class _Separation(NamedTuple):
    """One test of whether the clusters stand further apart than those of the null reference."""

    own: float
    of_null: float
    needed: float
    of_numbers_alone: bool

    @property
    def lead(self) -> float:
        return self.own - self.needed


def stability_text(stability: float) -> str:
    """The figure to two places. One under the threshold never reads as if it had reached it.

    >>> stability_text(0.797), stability_text(0.8)
    ('0.79 (low)', '0.80')
    """
    if stability >= STABLE:
        return f"{stability:.2f}"
    return f"{min(stability, STABLE - 0.01):z.2f} (low)"


def standing(
    pipeline: Pipeline, features: Features, sampled_labels: np.ndarray, progress: Progress = silent
) -> Standing:
    """Two of the verdict's figures from fewer refits, for a pipeline with no typed `eps` or `min_rows`."""
    labels = sampled_labels[features.judged]
    parameters = RefitParameters(pipeline.used_grouping)
    refits = ValidationRefits(pipeline, features.evidence, progress, Runs(resamples=2, shuffles=1, nulls=0))
    if refits.failure:
        raise InputError(refits.failure)
    return Standing(refits.stability(labels, parameters)[0], refits.shared(labels) - refits.shuffled_shared(parameters))


def judge(
    pipeline: Pipeline,
    features: Features,
    embedding: Embedding,
    sampled_labels: np.ndarray,
    progress: Progress = silent,
    refits: ValidationRefits | None = None,
    log: ShuffledLog | None = None,
) -> Verdict:
    """Reach the verdict on these clusters. A table is not said to have none while another k gives clear ones."""
    labels = sampled_labels[features.judged]
    if len(np.unique(labels[labels >= 0])) < 2:
        return Verdict("none", [_why_too_few(sampled_labels)], rows=len(labels))
    refits = refits or ValidationRefits(pipeline, features.evidence, part(progress, 0, 0.95), log=log)
    if refits.failure:
        reason = f"They could not be checked, because the refits that test them failed: {refits.failure}"
        return Verdict("weak", [reason], rows=len(labels))
    verdict = _verdict(refits, labels, RefitParameters.of(pipeline, features, embedding, sampled_labels))
    if verdict.word == "none" and pipeline.takes_k and (k := _clear_k(refits, pipeline, features, embedding, progress)):
        reasons = [verdict.reasons[0], f"But the table does have groups: k = {k} gives clear ones."]
        return replace(verdict, word="weak", reasons=reasons, clear_k=k)
    return verdict


def _why_too_few(sampled_labels: np.ndarray) -> str:
    if sampled_labels.max() < 0:
        return "Every row was left as noise."
    if sampled_labels.max() == 0:
        return "Only one cluster was found."
    return "All but one of the clusters are a few stray rows, too few to test."


def _sampling_noise(refits: ValidationRefits) -> float:
    """By how much a figure can vary by chance alone. Small tables are noisier."""
    return 2 / len(refits.rows) ** 0.5


def _is_linked(refits: ValidationRefits, shared: float, baseline: float) -> bool:
    return shared > max(baseline, 0) + max(BEYOND_SHUFFLED, _sampling_noise(refits))


def _separation(refits: ValidationRefits, labels: np.ndarray, parameters: RefitParameters) -> _Separation:
    """The test that decides: on all the columns, unless the clusters pass only on the continuous ones or as topics."""
    own = labels[refits.rows]
    has_empty_borders = refits.information.border_density(own) <= MAX_BORDER_DENSITY
    min_lead = 0 if has_empty_borders else MIN_OF_SHARED * refits.shared(labels)

    of_null = max(refit.figure(TableInformation.separation, parameters) for refit in refits.nulls)
    needed = max(max(of_null, 0) + BEYOND_NULL + _sampling_noise(refits), of_null + min_lead)
    in_all = _Separation(refits.information.separation(own), of_null, needed, of_numbers_alone=False)

    of_null = max(refit.figure(TableInformation.continuous_separation, parameters) for refit in refits.nulls)
    margin = max(BEYOND_NULL_CONTINUOUS, _sampling_noise(refits)) + BEYOND_TIES * max(of_null, 0)
    needed = max(max(of_null, SLICED_GAUSSIAN) + margin, of_null + min_lead)
    in_numbers = _Separation(refits.information.continuous_separation(own), of_null, needed, of_numbers_alone=True)
    by_columns = in_numbers if in_all.lead <= 0 < in_numbers.lead else in_all
    if by_columns.lead > 0 or not is_text_alone(refits.features):
        return by_columns

    of_null = max(refit.topic_separation(parameters) for refit in refits.nulls)
    needed = max(of_null, 0) + BEYOND_NULL + _sampling_noise(refits)
    return _Separation(topic_separation(refits.features, own), of_null, needed, of_numbers_alone=False)


def _verdict(refits: ValidationRefits, labels: np.ndarray, parameters: RefitParameters) -> Verdict:
    stability, by_cluster = refits.stability(labels, parameters)
    shared = refits.shared(labels)
    baseline = refits.shuffled_shared(parameters)
    separation = _separation(refits, labels, parameters)
    is_linked = _is_linked(refits, shared, baseline)
    # A rare group holds too few nats to pass that test, yet no shuffle puts rows far out in two columns at once.
    is_rare = not is_linked and separation.lead > 0 and refits.information.are_distant_groups(labels[refits.rows])
    word, reasons = _in_words(is_linked or is_rare, separation, stability, len(refits.rows))
    if is_rare:
        reasons[0] = "Every cluster but the largest lies far from it, in several columns at once."
    if word != "none" and refits.shuffled_logs:
        of_log = refits.shuffled_log_shared(parameters)
        if not _is_linked(refits, shared, (1 + BEYOND_SHUFFLED_LOG) * of_log):
            word, reasons, baseline = "none", list(LIKE_SHUFFLED_LOG), of_log
    return Verdict(
        word=word,
        reasons=reasons,
        stability=stability,
        cluster_stability=tuple(by_cluster),
        shared=shared,
        shuffled_shared=baseline,
        separation=separation.own,
        blob_separation=separation.of_null,
        only_column=refits.information.only_column(labels[refits.rows]),
        rows=len(refits.rows),
        of_numbers_alone=separation.of_numbers_alone,
        separation_needed=separation.needed,
        repeats=refits.repeats,
    )


def _clear_k(
    refits: ValidationRefits, pipeline: Pipeline, features: Features, embedding: Embedding, progress: Progress
) -> int | None:
    """The k with clear clusters that tell the most about the columns, if there is one."""
    if len(refits.rows) < MIN_ROWS:
        return None
    labels_by_k = {}
    for k in range(2, MAX_K + 1):
        progress(0.95, "Trying other numbers of clusters")
        with suppress(TooUniformError):
            partition = pipeline.with_k(k).partition(features, embedding)
            if partition.count == k:
                labels_by_k[k] = partition.labels[features.judged]
    shared = {k: refits.shared(labels) for k, labels in labels_by_k.items()}
    for k in sorted(shared, key=lambda k: -shared[k]):
        parameters = RefitParameters(pipeline.with_k(k).used_grouping)
        if _is_linked(refits, shared[k], 0) and _verdict(refits, labels_by_k[k], parameters).word == "clear":
            return k
    return None


def _in_words(is_linked: bool, separation: _Separation, stability: float, rows: int) -> tuple[str, list[str]]:
    """The verdict's word, and a sentence for each test."""
    if not is_linked:
        advice = "However crisp the map looks, treat them as arbitrary."
        if rows < MIN_ROWS:
            advice = f"{rows} rows may simply be too few to tell groups from chance."
        unlinked = "They explain the columns hardly better than clusters of the same table with its columns shuffled."
        return "none", [unlinked, advice]

    reasons = ["They explain the columns better than clusters of the shuffled table do."]
    is_apart = separation.lead > 0
    if is_apart:
        they = "In the continuous columns they" if separation.of_numbers_alone else "They"
        reasons.append(
            f"{they} stand further apart than slices of data with no groups, of the same shapes and correlations."
        )
    else:
        reasons.append(
            "But slices of data with no groups, of the same shapes and correlations, do about as well: they may be "
            "useful segments of a continuum rather than natural groups."
        )
    if stability >= STABLE:
        reasons.append("They come back with other seeds and resamples.")
    else:
        reasons.append("They shift with other seeds and resamples, so do not rely on their borders.")
    if rows < MIN_ROWS:
        reasons.append(f"With under {MIN_ROWS} rows, no clustering can be called clear.")
    is_clear = is_apart and stability >= STABLE and rows >= MIN_ROWS
    return "clear" if is_clear else "weak", reasons
