import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from mai_core.base.errors import InputError, quote_some
from mai_core.clustering.base import NOISE, Grouping
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.data.estimator import Names, Orders, Weights, as_names, as_orders
from mai_core.data.examples import examples_from
from mai_core.pipeline.segmentation import segment
from mai_core.pipeline.settings import Settings
from mai_core.pipeline.steering import lesson_for, steered
from mai_core.pipeline.steps import Pipeline
from mai_core.reading.source import Source, read_source
from mai_core.reading.table import Table


def find_clusters(
    table: Table | Source,
    k: int | None = None,
    *,
    method: str = "mai-f",
    categorical: Names = None,
    continuous: Names = None,
    algorithm: str = "k-means",
    eps: float | None = None,
    min_rows: int | None = None,
    ordinal: Orders = None,
    column_weights: Weights = None,
    gap_codes: Mapping[str | None, Iterable[object]] | None = None,
    merge: Mapping[str, Mapping[str, str]] | None = None,
    no_logarithm: Names = None,
    centre: Names = None,
    where: Names = None,
    leave_out: Iterable[int] = (),
    examples: Iterable[Any] | None = None,
    edits: Iterable[Sequence[int]] = (),
    **settings: Any,
) -> np.ndarray:
    """Each row's cluster, as the dashboard and `mai cluster` find it: 0 is the largest, and −1 is noise or left out.

    `k=None` takes the recommended k. `settings` are `MAI`'s arguments, such as `tau` or `random_state`.
    `examples` has a group's name or None for each row; those groups are numbered in the order that they first appear.
    When both column lists are given, other columns are left out. The manual describes the other choices.
    """
    if unknown := set(settings) - {field.name for field in fields(Settings)}:
        raise InputError(f"There is no setting {quote_some(sorted(unknown))}. See the arguments of MAI.")
    pipeline = Pipeline(method, Settings(**settings), Grouping(algorithm, k, eps, min_rows))
    choices = Choices(
        roles={"categorical": as_names(categorical), "continuous": as_names(continuous)},
        only_asked=categorical is not None and continuous is not None,
        orders=as_orders(ordinal),
        weights=column_weights or {},
        gap_codes=gap_codes or {},
        merges=merge or {},
        unlogged=as_names(no_logarithm),
        centred=as_names(centre),
        where=as_names(where),
        left_out=leave_out,
    )
    dataset = chosen_dataset("", table if isinstance(table, Table) else read_source(table), choices)
    labels = np.full(len(dataset.source.frame), NOISE)
    given = () if examples is None else examples_from(examples, len(labels))
    for note in [] if examples is None else lesson_for(dataset, given, k).notes:
        warnings.warn(note, stacklevel=2)
    labels[dataset.kept] = steered(segment(dataset, pipeline), given, map(tuple, edits)).labels
    return labels
