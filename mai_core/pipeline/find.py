from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np

from mai_core.base.errors import InputError, quote_some
from mai_core.clustering.base import Grouping
from mai_core.data.dataset import Dataset
from mai_core.data.estimator import Names, as_names
from mai_core.data.roles import guess_roles, with_roles
from mai_core.data.specs import specs_for, with_gap_codes
from mai_core.pipeline.segmentation import segment
from mai_core.pipeline.settings import Settings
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
    gap_codes: Mapping[str | None, Iterable[object]] | None = None,
    **settings: Any,
) -> np.ndarray:
    """Each row's cluster, as the dashboard and `mai cluster` find it: 0 is the largest, and −1 is noise.

    `k=None` takes the recommended k. `settings` are `MAI`'s arguments, such as `tau` or `random_state`.
    When both column lists are given, other columns are left out.
    `gap_codes` lists the cells that mean no answer, by column.
    """
    if unknown := set(settings) - {field.name for field in fields(Settings)}:
        raise InputError(f"There is no setting {quote_some(sorted(unknown))}. See the arguments of MAI.")
    pipeline = Pipeline(method, Settings(**settings), Grouping(algorithm, k, eps, min_rows))
    table = table if isinstance(table, Table) else read_source(table)
    asked = {"categorical": as_names(categorical), "continuous": as_names(continuous)}
    roles = with_roles(guess_roles(table), asked, only_asked=categorical is not None and continuous is not None)
    return segment(Dataset("", table, with_gap_codes(specs_for(roles), gap_codes or {})), pipeline).labels
