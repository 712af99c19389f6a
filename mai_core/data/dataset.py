"""A table together with its column specs. `Features` is the part that methods may see: never the label."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, count, quote, quote_some
from mai_core.base.sampling import sample_rows
from mai_core.data.schema import Schema, to_levels, to_numbers
from mai_core.data.specs import Specs, repaired, roles_of
from mai_core.reading import limits
from mai_core.reading.notes import Doubt
from mai_core.reading.table import Table

SAMPLE_ROWS = 10_000
MAP_ROWS = 2_000
MOST_CLASSES = 200


@dataclass(eq=False)
class Features:
    frame: pd.DataFrame
    categorical: list[str]
    continuous: list[str]
    weights: dict[str, float] = field(default_factory=dict)  # those that are not 1

    def __len__(self) -> int:
        return len(self.frame)

    @cached_property
    def sample(self) -> np.ndarray:
        """The rows on which clusters are fitted and scored."""
        return sample_rows(len(self), SAMPLE_ROWS)

    @cached_property
    def mapped(self) -> np.ndarray:
        """Positions within `sample` of the rows that every map shows."""
        return sample_rows(len(self.sample), MAP_ROWS)

    @cached_property
    def sampled(self) -> pd.DataFrame:
        return self.frame.iloc[self.sample]

    @cached_property
    def checked(self) -> "Features":
        """The mapped rows as a table of their own, for checks that refit many times."""
        return self.like(self.sampled.iloc[self.mapped])

    @cached_property
    def schema(self) -> Schema:
        return Schema.fit(self.frame, self.categorical, self.continuous, gap_is_level=True)

    @property
    def options(self) -> dict[str, Any]:
        """An estimator's further arguments about the columns, where they are not the usual ones."""
        return {"column_weights": self.weights} if self.weights else {}

    def like(self, frame: pd.DataFrame) -> "Features":
        return replace(self, frame=frame.reset_index(drop=True))


@dataclass(eq=False)
class Dataset:
    name: str
    source: Table  # as it was read
    specs: Specs

    @cached_property
    def table(self) -> Table:
        """As the specs have it."""
        return replace(self.source, frame=repaired(self.source.frame, self.specs))

    @property
    def open_doubts(self) -> list[Doubt]:
        """Those about columns in use that the specs do not settle."""
        specs = self.specs
        return [
            doubt
            for doubt in self.source.doubts
            if specs[doubt.column].role != "ignore"
            and not (doubt.gap_codes and set(doubt.gap_codes) <= set(specs[doubt.column].gap_codes))
        ]

    @property
    def notes(self) -> list[str]:
        """The reader's, less the doubts that are settled."""
        settled = {doubt.text for doubt in self.source.doubts if doubt.gap_codes and doubt not in self.open_doubts}
        return [note for note in self.source.notes if note not in settled]

    def __len__(self) -> int:
        return len(self.table.frame)

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Equal for datasets that give equal results."""
        return (self.source.digest, *self.specs.values())

    @property
    def roles(self) -> dict[str, str]:
        return roles_of(self.specs)

    def with_role(self, column: str, role: str) -> "Dataset":
        """A new label takes the place of the old one, which is then ignored."""
        if role == "continuous":
            to_numbers(self.table.frame[column])  # refuses words
        roles = dict.fromkeys(self.columns("label") if role == "label" else [], "ignore") | {column: role}
        changed = {name: replace(self.specs[name], role=new) for name, new in roles.items()}
        return replace(self, specs=self.specs | changed)

    def columns(self, role: str) -> list[str]:
        return [name for name, held in self.roles.items() if held == role]

    @property
    def label(self) -> str | None:
        return next(iter(self.columns("label")), None)

    @cached_property
    def features(self) -> Features:
        categorical, continuous = self.columns("categorical"), self.columns("continuous")
        used, formats = categorical + continuous, self.source.formats
        siblings = Counter(formats[name].source for name in used)
        # The options of joined answers share one column's weight.
        weights = {name: 1 / siblings[formats[name].source] for name in used if formats[name].source}
        return Features(self.table.frame[used], categorical, continuous, weights)

    @cached_property
    def classes(self) -> tuple[np.ndarray, list[str]] | None:
        """Each row's class (-1 where it has none) and the classes' names."""
        return to_levels(self.table.frame[self.label]) if self.label else None

    @cached_property
    def truth(self) -> np.ndarray | None:
        """The classes of the sampled rows."""
        return self.classes[0][self.features.sample] if self.classes else None

    @cached_property
    def map_rows(self) -> np.ndarray:
        return self.features.sample[self.features.mapped]

    def check(self) -> None:
        """Raise if these roles cannot be clustered."""
        if len(labels := self.columns("label")) > 1:
            raise InputError(f"Only one column can be the label, but {quote_some(labels)} are. Keep one.")
        if self.classes and len(self.classes[1]) > MOST_CLASSES:
            raise InputError(
                f"{quote(self.label)} has {len(self.classes[1]):,} values, too many for a label of classes "
                f"(the limit is {MOST_CLASSES}). Choose another label, or none."
            )
        if not self.features.frame.shape[1] and (self.table.frame.nunique() > 1).any():
            raise InputError("Every column is ignored or is the label. Mark at least one categorical or continuous.")
        _ = self.features.schema

    @cached_property
    def warnings(self) -> list[str]:
        """What a user should know about these roles before trusting a result. Call `check` first."""
        found = [
            f"{quote(column.name)} has more than {limits.MAX_LEVELS} values, so its "
            f"{len(column.pooled):,} rarest are pooled as one."
            for column in self.features.schema.categories
            if column.pooled
        ]
        for name in self.features.continuous:
            if (extreme := _flattening_value(to_numbers(self.features.frame[name]))) is not None:
                found.append(
                    f"{quote(name)} has an extreme value, {extreme:,.10g}, that flattens the rest of the column. "
                    "If it is a typing slip or a code for a gap, correct it in the file or declare it a gap code."
                )
        if self.classes and (unlabelled := int((self.classes[0] < 0).sum())):
            found.append(f"{count(unlabelled, 'row')} without a label will be clustered but not scored.")
        if len(self) < 30:
            found.append(f"With only {count(len(self), 'row')}, any clusters may be chance.")
        return found


def _flattening_value(values: np.ndarray) -> float | None:
    """A lowest or highest value without which the column would span under a fifth of its range."""
    distinct = np.unique(values[~np.isnan(values)])
    if len(distinct) < 6:
        return None
    for extreme, rest in ((distinct[-1], distinct[:-1]), (distinct[0], distinct[1:])):
        if np.ptp(rest) < np.ptp(distinct) / 5:
            return float(extreme)
    return None
