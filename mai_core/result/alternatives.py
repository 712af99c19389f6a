"""Other sound ways to group the same table, each led by a block of columns that go together."""

from dataclasses import dataclass, replace

import numpy as np

from mai_core.base.errors import InputError
from mai_core.base.linear import flattened
from mai_core.base.progress import Progress, part, silent
from mai_core.base.sampling import sample_rows
from mai_core.data.dataset import Dataset
from mai_core.evaluation.information import TableInformation
from mai_core.evaluation.scores import agreement
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.verdict import BEYOND_SHUFFLED, standing
from mai_core.representations.mai.guide.weights import mutual_information
from mai_core.result.stages import segment

MAX_OFFERED = 3
MAX_TRIED = 6  # blocks, each of which costs a fit
MAX_COLUMNS = 150  # every pair of them is compared, so a wider table's are sampled
LEADING = 3.0  # the weight of a block's columns
FOLLOWING = 0.05  # the weight of the rest
LINKED = 0.02  # nats of mutual information, from which two columns go together
OVERALL_WEIGHT = 0.25  # of links in the whole table, which the present clusters may already explain
NEAR_STRONGEST = 0.3  # of a column's strongest link, which another must reach to join its block
SAME_BLOCK = 0.5  # columns in both over columns in either
DIFFERENT = 0.4  # the highest ARI with the present clusters, or with another offer
STEADY = 0.7  # the minimum stability of an offer


@dataclass(eq=False)
class Alternative:
    """A grouping on offer, and the column weights that give it."""

    weights: dict[str, float]  # of every used column
    pipeline: Pipeline
    labels: np.ndarray  # of the mapped rows
    drawn: np.ndarray  # the same rows on its two principal axes
    columns: list[str]  # those that it mostly goes by
    stability: float
    agreement: float  # with the present clusters


def other_groupings(
    dataset: Dataset, pipeline: Pipeline, present: np.ndarray, progress: Progress = silent
) -> list[Alternative]:
    """Look for steady groupings that differ from `present`, the mapped rows' clusters, and from one another.

    Each offer is what `pipeline` gives under the offer's weights.
    """
    information = TableInformation(pipeline.usable(dataset.features).checked)
    offered: list[Alternative] = []
    blocks = _blocks(information, present)
    for at, block in enumerate(blocks):
        of_block = part(progress, at / len(blocks), (at + 1) / len(blocks), "Looking for other groupings")
        weights = {name: LEADING if name in block else FOLLOWING for name in information.names}
        weighted = with_weights(dataset, weights)
        try:
            candidate = segment(weighted, pipeline.for_advice, part(of_block, 0, 0.4))
        except InputError:  # too few distinct rows
            continue
        labels = candidate.labels[dataset.map_rows]
        if max(agreement(labels, other) for other in [present, *(offer.labels for offer in offered)]) > DIFFERENT:
            continue
        tested = standing(
            candidate.fitted_pipeline, weighted.features, candidate.partition.labels, part(of_block, 0.4, 1)
        )
        chance_gain = 2 / len(labels) ** 0.5
        if tested.stability >= STEADY and tested.gain > max(BEYOND_SHUFFLED, chance_gain):
            offer = Alternative(
                weights=weights,
                pipeline=candidate.fitted_pipeline,
                labels=labels,
                drawn=flattened(candidate.map_points()),
                columns=information.leading_columns(labels),
                stability=tested.stability,
                agreement=agreement(labels, present),
            )
            offered.append(offer)
        if len(offered) == MAX_OFFERED:
            break
    return offered


def with_weights(dataset: Dataset, weights: dict[str, float]) -> Dataset:
    """Return the dataset with these columns' weights changed. That of a folded column goes to each of its members."""
    changed = {
        column: replace(dataset.specs[column], weight=weight)
        for name, weight in weights.items()
        for column in dataset.reshaping.file_columns([name])
    }
    return replace(dataset, specs=dataset.specs | changed)


def _blocks(information: TableInformation, present: np.ndarray) -> list[set[str]]:
    """Find sets of columns that depend on one another, above all within the present clusters; the closest first."""
    columns = sample_rows(len(information.names), MAX_COLUMNS)
    codes = information.codes[:, columns]
    sizes = (codes.max(axis=0) + 1).tolist()
    links = OVERALL_WEIGHT * mutual_information(codes, sizes)[0]
    for cluster in np.unique(present):
        links += np.mean(present == cluster) * mutual_information(codes[present == cluster], sizes)[0]
    strengths = {}
    for column, own in enumerate(links):
        if own.max() >= LINKED:
            partners = np.flatnonzero(own >= max(LINKED, NEAR_STRONGEST * own.max()))
            block = sorted([column, *partners.tolist()])
            strengths[frozenset(block)] = links[np.ix_(block, block)].sum() / len(block)
    chosen: list[frozenset[int]] = []
    for candidate in sorted(strengths, key=lambda block: -strengths[block]):
        if all(len(candidate & other) < SAME_BLOCK * len(candidate | other) for other in chosen):
            chosen.append(candidate)
    return [{information.names[columns[at]] for at in block} for block in chosen[:MAX_TRIED]]
