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
from mai_core.pipeline.segmentation import segment
from mai_core.pipeline.steps import Pipeline
from mai_core.pipeline.verdict import BEYOND_SHUFFLED, standing
from mai_core.representations.mai.weights import mutual_information

MOST_OFFERED, MOST_TRIED, MOST_COLUMNS = 3, 6, 150
LEADING, FOLLOWING = 3.0, 0.05  # the weights of a block's columns, and of the rest
LINKED = 0.02  # nats
DIFFERENT = 0.4  # the highest ARI with the present clusters, or with another offer
STEADY = 0.7


@dataclass(eq=False)
class Alternative:
    weights: dict[str, float]  # of every used column
    pipeline: Pipeline
    labels: np.ndarray  # of the mapped rows
    drawn: np.ndarray  # the same rows on its two principal axes
    columns: list[str]  # those that it mostly goes by
    stability: float
    agreement: float


def other_groupings(
    dataset: Dataset, pipeline: Pipeline, present: np.ndarray, progress: Progress = silent
) -> list[Alternative]:
    """`present` are the mapped rows' clusters. Each offer is what `pipeline` gives under the offer's weights."""
    information, offered = TableInformation(dataset.features.checked), list[Alternative]()
    blocks = _blocks(information, present)
    for at, block in enumerate(blocks):
        step = part(progress, at / len(blocks), (at + 1) / len(blocks), "Looking for other groupings")
        weights = {name: LEADING if name in block else FOLLOWING for name in information.names}
        weighted = with_weights(dataset, weights)
        try:
            found = segment(weighted, pipeline.for_advice, part(step, 0, 0.4))
        except InputError:  # too few distinct rows
            continue
        labels = found.labels[dataset.map_rows]
        if max(agreement(labels, other) for other in [present, *(offer.labels for offer in offered)]) > DIFFERENT:
            continue
        tested = standing(found.fitted_pipeline, weighted.features, found.partition.labels, part(step, 0.4, 1))
        if tested.stability >= STEADY and tested.gain > max(BEYOND_SHUFFLED, 2 / len(labels) ** 0.5):
            columns, drawn = information.leading_columns(labels), flattened(found.points[weighted.features.mapped])
            offered.append(
                Alternative(
                    weights, found.fitted_pipeline, labels, drawn, columns, tested.stability, agreement(labels, present)
                )
            )
        if len(offered) == MOST_OFFERED:
            break
    return offered


def with_weights(dataset: Dataset, weights: dict[str, float]) -> Dataset:
    changed = {name: replace(dataset.specs[name], weight=weight) for name, weight in weights.items()}
    return replace(dataset, specs=dataset.specs | changed)


def _blocks(information: TableInformation, present: np.ndarray) -> list[set[str]]:
    """Columns that depend on one another, above all within the present clusters; the most dependent first."""
    columns = sample_rows(len(information.names), MOST_COLUMNS)
    codes = information.codes[:, columns]
    sizes = (codes.max(axis=0) + 1).tolist()
    links = 0.25 * mutual_information(codes, sizes)[0]
    for cluster in np.unique(present):
        links += np.mean(present == cluster) * mutual_information(codes[present == cluster], sizes)[0]
    strengths = {}
    for column, own in enumerate(links):
        if own.max() >= LINKED:
            block = sorted([column, *np.flatnonzero(own >= max(LINKED, 0.3 * own.max())).tolist()])
            strengths[frozenset(block)] = links[np.ix_(block, block)].sum() / len(block)
    chosen: list[frozenset[int]] = []
    for candidate in sorted(strengths, key=lambda block: -strengths[block]):
        if all(len(candidate & other) < 0.5 * len(candidate | other) for other in chosen):
            chosen.append(candidate)
    return [{information.names[columns[at]] for at in block} for block in chosen[:MOST_TRIED]]
