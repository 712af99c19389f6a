"""The part of a table that methods may see: never the label."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mai_core.base.sampling import sample_rows
from mai_core.data.automatic.skips import Skip
from mai_core.data.encoding.preparation import NO_CHOICES, Preparation
from mai_core.data.encoding.schema import Schema
from mai_core.data.kinds.text import Text
from mai_core.data.levels import to_levels
from mai_core.data.numbers import to_numbers
from mai_core.data.weighting import copies, lost_extremes, thinned, usable_weights

SAMPLE_ROWS = 10_000
MAP_ROWS = 2_000


@dataclass(eq=False)
class Features:
    """The columns that are clustered, and the choices about them."""

    frame: pd.DataFrame
    categorical: list[str]
    continuous: list[str]  # with the columns of further kinds, which also become numbers
    preparation: Preparation = NO_CHOICES  # the ordered columns that it names are among the categorical ones
    skips: tuple[Skip, ...] = ()  # which the frame already follows, as its null reference must
    row_weights: np.ndarray | None = None  # the survey weights, as they were written
    stands_for: float | None = None  # the `table_size` of the table that these rows are a part or a copy of
    weights_fit: bool = False  # whether the survey weights shape the fit, and not only a minimum cluster size
    originals: np.ndarray | None = None  # in a table that is `repeated`: the row of which each is a copy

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
        return self.part(self.sample[self.mapped])

    @cached_property
    def fit_weights(self) -> np.ndarray | None:
        """The weights by which to fit, or None if every row counts alike."""
        return usable_weights(self.row_weights) if self.weights_fit and self.row_weights is not None else None

    @property
    def repeated(self) -> "Features":
        """The table that is fitted, in which each row stands as often as its weight says."""
        return self if self.fit_weights is None else self._repeated

    @property
    def repeats(self) -> np.ndarray:
        """The positions of the rows of `repeated`."""
        originals = self.repeated.originals
        return np.arange(len(self)) if originals is None else originals

    @cached_property
    def _repeated(self) -> "Features":
        assert self.fit_weights is not None
        numbers = [to_numbers(self.frame[name]) for name in self.continuous if name not in self.preparation.added]
        codes = [to_levels(self.frame[name])[0] for name in self.categorical]
        counts = copies(self.fit_weights, max(SAMPLE_ROWS, len(self)), [*numbers, *codes])
        counts[lost_extremes(counts, self.fit_weights, numbers, codes)] = 1
        originals = np.repeat(np.arange(len(self)), counts)
        return replace(self.like(self.frame.iloc[originals]), originals=originals)

    @cached_property
    def judged(self) -> np.ndarray:
        """Positions within `sample` of the rows on which k is chosen and clusters are tested.

        They are the mapped rows, or under a weighted fit a draw by weight, in which no row is repeated.
        """
        weights = None if self.fit_weights is None else usable_weights(self.fit_weights[self.sample])
        return self.mapped if weights is None else thinned(weights, MAP_ROWS)

    @cached_property
    def evidence(self) -> "Features":
        """The judged rows as a table of their own. Their draw has used up the weights of a weighted fit."""
        return self.checked if self.fit_weights is None else self.like(self.sampled.iloc[self.judged])

    @cached_property
    def table_size(self) -> float:
        """The number of rows of the whole table, or the sum of its survey weights."""
        weighted = 0 if self.row_weights is None else self.row_weights.sum()
        return self.stands_for or float(weighted or len(self))

    @cached_property
    def schema(self) -> Schema:
        """The columns as scores and checks see them: an ordered one is categories, and a missing value is a level."""
        asked = Preparation(added=self.preparation.added, places_rare=self.preparation.places_rare)
        return Schema.fit(self.frame, self.categorical, self.continuous, missing_is_level=True, asked=asked)

    @cached_property
    def prepared(self) -> Schema:
        """The columns as methods see them, in which an ordered one is a number."""
        return Schema.fit(self.sampled, self.categorical, self.continuous, asked=self.preparation)

    @property
    def texts(self) -> list[str]:
        """The columns of free text."""
        return [name for name, encoding in self.preparation.added.items() if isinstance(encoding, Text)]

    @cached_property
    def without_text(self) -> "Features":
        """The same rows in their other columns, for the methods that cannot use text."""
        added = {name: encoding for name, encoding in self.preparation.added.items() if name not in self.texts}
        weights = {name: weight for name, weight in self.preparation.weights.items() if name not in self.texts}
        return replace(
            self,
            frame=self.frame.drop(columns=self.texts),
            continuous=[name for name in self.continuous if name not in self.texts],
            preparation=replace(self.preparation, added=added, weights=weights),
        )

    def like(self, frame: pd.DataFrame) -> "Features":
        """Return other rows under the same choices."""
        frame = frame.reset_index(drop=True)
        return replace(self, frame=frame, row_weights=None, stands_for=self.table_size, originals=None)

    def part(self, rows: np.ndarray) -> "Features":
        """Return these of its rows as a table of their own."""
        weights = None if self.row_weights is None else self.row_weights[rows]
        return replace(self.like(self.frame.iloc[rows]), row_weights=weights)
