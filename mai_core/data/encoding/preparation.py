"""The choices about columns that every method must honour."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from mai_core.data.columns.specs import Specs
from mai_core.data.encoding.overall_level import MIN_COLUMNS
from mai_core.data.kinds.base import AddedEncoding, KindOptions
from mai_core.data.kinds.registry import added_kinds
from mai_core.data.logs.steps import steps_of
from mai_core.data.logs.weighting import derived_weights
from mai_core.reading.table import Table

MIN_CENTRED = 3  # of two answers, centring leaves only which is higher
MIN_SPREAD = 0.05  # of a person's answers, so that near-identical ones are not blown up


@dataclass(frozen=True)
class Preparation:
    """The choices about columns, beyond which are categorical and which continuous."""

    orders: dict[str, list[str]] = field(default_factory=dict)  # lowest first; other levels are outside the order
    weights: dict[str, float] = field(default_factory=dict)  # those that are not 1
    unlogged: list[str] = field(default_factory=list)
    centred: list[str] = field(default_factory=list)  # ordered columns that are centred within each row
    added: dict[str, AddedEncoding] = field(default_factory=dict)  # of the columns of further kinds, already fitted
    by_pattern: list[str] = field(default_factory=list)  # numbers whose overall level is taken out
    places_rare: bool = True  # whether rare values are kept apart, and placed by what they occur with

    @classmethod
    def of(cls, frame: pd.DataFrame, specs: Specs, source: Table, places_rare: bool) -> Self:
        """Gather the choices in the clustered columns' `specs`, and fit the added kinds to their cells in `frame`."""
        kinds = added_kinds()
        added = {
            name: kinds[spec.kind].fit(frame[name], KindOptions(spec.parameter, spec.text_model, len(specs) == 1))
            for name, spec in specs.items()
            if spec.kind in kinds
        }
        parts = _parts_of_a_column(specs, source)
        weights = {name: spec.weight * parts[name] for name, spec in specs.items()}

        continuous = [name for name, spec in specs.items() if spec.role != "categorical"]
        orders = {name: list(spec.order) for name, spec in specs.items() if spec.role == "categorical" and spec.order}
        centred = [name for name in orders if specs[name].centred]
        by_pattern = [name for name in [*continuous, *orders] if name not in added and specs[name].by_pattern]
        return cls(
            orders=orders,
            weights={name: weight for name, weight in weights.items() if weight != 1},
            unlogged=[name for name in continuous if not specs[name].logarithm],
            centred=centred if len(centred) >= MIN_CENTRED else [],
            added=added,
            by_pattern=by_pattern if len(by_pattern) >= MIN_COLUMNS else [],
            places_rare=places_rare,
        )


NO_CHOICES = Preparation()


def _parts_of_a_column(specs: Specs, source: Table) -> dict[str, float]:
    """Return what each column counts for. Joined answers' options share one weight, as a log's summaries do."""
    joined = {name: written.source for name, written in source.formats.items() if written.source}
    siblings = Counter(joined.get(name, name) for name in specs)
    parts = {name: 1 / siblings[joined.get(name, name)] for name in specs}
    rolling = steps_of(source).rolling
    return parts | derived_weights(rolling, specs) if rolling else parts


def centred_by_row(answers: np.ndarray) -> np.ndarray:
    """Set each person's answers against their own average and spread."""
    given = np.ma.masked_invalid(answers)
    offsets = given - given.mean(axis=1, keepdims=True)
    return (offsets / (offsets.std(axis=1, keepdims=True) + MIN_SPREAD)).filled(np.nan)
