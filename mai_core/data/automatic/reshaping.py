"""What the automatic choices do to a table's columns, as fixed rules that new rows follow too."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from mai_core.base.records import TEXT, Field, Keyed, Many, Record
from mai_core.data.automatic.folds import FOLD, Fold
from mai_core.data.automatic.skips import NOT_ASKED, SKIP, Skip
from mai_core.data.columns.specs import ColumnSpec, Specs
from mai_core.reading.values.missing_codes import MissingCodes, without_missing_codes


@dataclass(frozen=True)
class Reshaping:
    """The 0/1 columns that are folded, the blanks that mean "not asked", and the codes that mean "missing".

    Frames here are already repaired by their specs.
    """

    folds: tuple[Fold, ...] = ()
    skips: tuple[Skip, ...] = ()
    missing_codes: MissingCodes = field(default_factory=dict)

    def fold_named(self, name: str) -> Fold | None:
        return next((fold for fold in self.folds if fold.name == name), None)

    def file_columns(self, names: Iterable[str]) -> list[str]:
        """Return the file's own columns from which these are made."""
        members = {fold.name: list(fold.levels) for fold in self.folds}
        return [column for name in names for column in members.get(name, [name])]

    def specs(self, of_file: Specs) -> Specs:
        """Return the specs with each folded column in the place of its members, whose mean weight it has."""
        fold_of = {column: fold for fold in self.folds for column in fold.levels}
        specs = {}
        for name, spec in of_file.items():
            if name not in fold_of:
                specs[name] = spec
            elif (fold := fold_of[name]).name not in specs:
                weight = float(np.mean([of_file[column].weight for column in fold.levels]))
                specs[fold.name] = ColumnSpec("categorical", weight=weight)
        return specs

    def described(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Add the folded columns, and give categories their level for "not asked". Numbers keep their blanks."""
        if self.folds:
            frame = pd.concat([frame, *(fold.cells(frame) for fold in self.folds)], axis=1)
        frame = frame.copy(deep=False)
        for skip in self.skips:
            if skip.level == NOT_ASKED:
                frame[skip.column] = skip.filled(frame[skip.column], skip.skipped(frame))
        return frame

    def with_stand_ins(self, described: pd.DataFrame) -> pd.DataFrame:
        """Fill the numbers and ratings that were not asked, so that no method guesses at them."""
        frame = described.copy(deep=False)
        for skip in self.skips:
            if skip.level != NOT_ASKED:
                frame[skip.column] = skip.filled(described[skip.column], skip.skipped(described))
        return frame

    def for_methods(self, frame: pd.DataFrame) -> pd.DataFrame:
        return self.with_stand_ins(self.described(without_missing_codes(frame, self.missing_codes)))


RESHAPING = Record(
    "reshaping",
    Reshaping,
    {"folds": Many(FOLD, tuple), "skips": Many(SKIP, tuple), "missing_codes": Field(Keyed(Many(TEXT)), default={})},
)
