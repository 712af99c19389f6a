"""A table together with its column specs."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mai_core.data.automatic.choices import (
    ALL_ON,
    DUMMIES,
    MISSING_CODES,
    RARE_VALUES,
    SKIP_LOGIC,
    WEIGHTED_FIT,
    Automatic,
    turned_off,
)
from mai_core.data.automatic.folds import find_folds, folds_note
from mai_core.data.automatic.rare import rare_values_note
from mai_core.data.automatic.reshaping import Reshaping
from mai_core.data.automatic.skips import find_skips, skips_note
from mai_core.data.automatic.weighted_fit import check_weighted_rows, dominant_row_cautions, weighted_fit_note
from mai_core.data.columns.specs import Specs, clustered_specs, repaired, roles_of
from mai_core.data.encoding.preparation import Preparation
from mai_core.data.features import Features
from mai_core.data.filters import RowFilter
from mai_core.data.levels import to_levels
from mai_core.data.numbers import to_numbers
from mai_core.data.text.as_written import notes_beside_text, with_text_columns
from mai_core.data.text.pretrained import Pretrained
from mai_core.data.text.prose import is_prose
from mai_core.data.validation.cautions import column_cautions, label_cautions, size_cautions, survey_weight_cautions
from mai_core.data.validation.checks import (
    check_column_weights,
    check_label,
    check_rows,
    check_survey_weights,
    nothing_clustered,
)
from mai_core.reading.notes import Doubt
from mai_core.reading.table import Table
from mai_core.reading.values.missing_codes import MissingCodes, evident_codes, missing_codes_note, without_missing_codes


@dataclass(frozen=True)
class SavedReshaping:
    """What the automatic choices had found when a project was saved."""

    reshaping: Reshaping
    fit_key: tuple[object, ...]  # of the dataset that it was found for


@dataclass(eq=False)
class Dataset:
    """A table, what each of its columns is for, and which of its rows take part."""

    name: str
    source: Table  # as it was read
    specs: Specs
    row_filter: RowFilter = RowFilter()
    automatic: Automatic = ALL_ON  # the choices that may be made for the user
    saved_reshaping: SavedReshaping | None = None  # used in place of the detectors, while it applies

    def with_saved_reshaping(self, reshaping: Reshaping) -> "Dataset":
        """Return a dataset that uses `reshaping` until its clustered columns, filter or automatic choices change."""
        return replace(self, saved_reshaping=SavedReshaping(reshaping, self.fit_key))

    @property
    def _trusted_reshaping(self) -> Reshaping | None:
        """The saved reshaping, if it was found for these clustered columns, this filter and these choices."""
        saved = self.saved_reshaping
        return saved.reshaping if saved and saved.fit_key == self.fit_key else None

    @cached_property
    def _typed(self) -> Table:
        """The source, with the columns that are marked as text taken as words."""
        return with_text_columns(self.source, self.columns("text"))

    @cached_property
    def repaired(self) -> pd.DataFrame:
        """Every row, as the specs have it, and without the codes that are taken as missing."""
        return without_missing_codes(repaired(self._typed.frame, self.specs), self.missing_codes)

    @cached_property
    def missing_codes(self) -> MissingCodes:
        """The codes that are taken as missing unasked. They were found on reading, and are saved with the table."""
        if trusted := self._trusted_reshaping:
            return trusted.missing_codes
        return evident_codes(self._typed.doubts) if MISSING_CODES in self.automatic else {}

    @cached_property
    def kept(self) -> np.ndarray:
        """Where each row that takes part stands in the source."""
        keeps = np.ones(len(self.repaired), dtype=bool)
        keeps[list(self.row_filter.left_out)] = False
        for holds in self._conditions_hold:
            keeps &= holds
        return np.flatnonzero(keeps)

    @cached_property
    def filtered_for_missing(self) -> int:
        """How many rows the filter leaves out only because they lack a value that it asks about."""
        may_pass = np.ones(len(self.repaired), dtype=bool)
        may_pass[list(self.row_filter.left_out)] = False
        for condition, holds in zip(self.row_filter.conditions, self._conditions_hold, strict=True):
            may_pass &= holds | self.repaired[condition.column].isna().to_numpy()
        return int(may_pass.sum()) - len(self.kept)

    @cached_property
    def _conditions_hold(self) -> list[np.ndarray]:
        """For each of the filter's conditions, which of the source's rows meet it."""
        conditions = self.row_filter.conditions
        return [each.holds(self.repaired[each.column], self.specs[each.column].order) for each in conditions]

    @cached_property
    def table(self) -> Table:
        """The rows that take part, as the specs have them. Any other row position is a position here."""
        if not self.row_filter:
            return replace(self._typed, frame=self.repaired)
        frame = self.repaired.iloc[self.kept].reset_index(drop=True)
        cells = self.source.cells.iloc[self.kept].reset_index(drop=True)
        return replace(self._typed, frame=frame, cells=cells)

    @cached_property
    def reshaping(self) -> Reshaping:
        """What the automatic choices do to this table. Folds and skips are sought only in the clustered columns."""
        if trusted := self._trusted_reshaping:
            return trusted
        reshaping = Reshaping(missing_codes=self.missing_codes)
        if DUMMIES in self.automatic:
            candidates = {name for name in clustered_specs(self.specs) if self._may_be_dummy(name)}
            reshaping = replace(reshaping, folds=find_folds(self.repaired, candidates))
        if SKIP_LOGIC in self.automatic:
            skips = find_skips(reshaping.described(self.table.frame), clustered_specs(reshaping.specs(self.specs)))
            reshaping = replace(reshaping, skips=skips)
        return reshaping

    def _may_be_dummy(self, name: str) -> bool:
        """Tick boxes are answers to a tick-all question, even where nobody ticked two."""
        spec = self.specs[name]
        return spec.kind == "categorical" and not spec.merges and self.source.formats[name].kind != "tick"

    @cached_property
    def automatic_notes(self) -> dict[str, str]:
        """A note on each automatic choice that acts on this table, by its name."""
        notes = {}
        if self.reshaping.folds:
            notes[DUMMIES] = folds_note(self.reshaping.folds)
        if self.reshaping.skips:
            notes[SKIP_LOGIC] = skips_note(self.reshaping.skips)
        if RARE_VALUES in self.automatic and (note := self._rare_values_note()):
            notes[RARE_VALUES] = note
        if note := self.missing_codes_note:
            notes[MISSING_CODES] = note
        if self._fitted_weight_columns and (weights := self.features.fit_weights) is not None:
            notes[WEIGHTED_FIT] = weighted_fit_note(self._fitted_weight_columns[0], weights)
        return notes

    def _rare_values_note(self) -> str:
        features = self.features
        unordered = [name for name in features.categorical if name not in features.preparation.orders]
        return rare_values_note([features.sampled[name] for name in unordered])

    @cached_property
    def missing_codes_note(self) -> str:
        """A sentence on the cells that are taken as missing unasked, in the columns that are in use; or nothing."""
        filtered = {condition.column for condition in self.row_filter.conditions}
        cells = {}
        for name in self.missing_codes:
            spec = self.specs[name]
            taken = spec.repaired(self.source.frame[name]).count() - self.repaired[name].count()
            if taken and (spec.role != "ignore" or name in filtered):
                cells[name] = int(taken)
        return missing_codes_note(self.missing_codes, cells)

    @cached_property
    def forgone(self) -> list[str]:
        """The automatic choices that are off, and would act on this table if they were on."""
        return [
            name
            for name in turned_off(self.automatic)
            if name in replace(self, automatic=(*self.automatic, name)).automatic_notes
        ]

    @cached_property
    def shaped_specs(self) -> Specs:
        """The specs of the columns as they are clustered and described: a folded one stands for its members."""
        return self.reshaping.specs(self.specs)

    @cached_property
    def shaped(self) -> pd.DataFrame:
        """The rows that take part as they are described, with the folded columns and the level for "not asked"."""
        return self.reshaping.described(self.table.frame)

    def for_every_row(self, results: Mapping[str, np.ndarray]) -> dict[str, Any]:
        """Spread results over the source's rows, empty where a row was left out."""
        if not self.row_filter:
            return dict(results)
        return {
            name: pd.Series(pd.array(values), self.kept).reindex(self.repaired.index)
            for name, values in results.items()
        }

    @property
    def open_doubts(self) -> list[Doubt]:
        """The reader's doubts about columns in use that neither the specs nor an automatic choice settle."""
        specs = self.specs
        return [
            doubt
            for doubt in self._typed.doubts
            if specs[doubt.column].role != "ignore"
            and not (doubt.is_evident and MISSING_CODES in self.automatic)
            and not (doubt.gap_codes and set(doubt.gap_codes) <= set(specs[doubt.column].gap_codes))
        ]

    @property
    def notes(self) -> list[str]:
        """The reader's notes, less the doubts that are settled."""
        settled = {doubt.text for doubt in self.source.doubts if doubt.gap_codes and doubt not in self.open_doubts}
        prose = [name for name in self.columns("describe") if is_prose(self.source.frame[name])]
        return [note for note in notes_beside_text(self._typed.notes, prose) if note not in settled]

    def __len__(self) -> int:
        return len(self.kept)

    @cached_property
    def key(self) -> tuple[object, ...]:
        """Equal for datasets whose clusters are also described and scored alike."""
        return (self.source.digest, self.row_filter, self.automatic, *self.specs.values())

    @cached_property
    def fit_key(self) -> tuple[object, ...]:
        """Equal for datasets that give equal clusters. Other columns count only as a filter or a survey weight."""
        clustered = tuple((name, spec.as_fitted) for name, spec in self.specs.items() if spec.is_used)
        filtered = tuple(self.specs[condition.column].cleaning for condition in self.row_filter.conditions)
        weighting = tuple((name, self.specs[name].cleaning) for name in self._fitted_weight_columns)
        return self.source.digest, self.row_filter, self.automatic, clustered, filtered, weighting

    @cached_property
    def titles(self) -> dict[str, str]:
        """What outputs call each column: the user's title, or else its question or its name."""
        folded = {fold.name: fold.name for fold in self.reshaping.folds}
        return self.source.titles | folded | {name: spec.title for name, spec in self.specs.items() if spec.title}

    @property
    def outcome(self) -> str | None:
        return next((name for name in self.columns("describe") if self.specs[name].is_outcome), None)

    @property
    def roles(self) -> dict[str, str]:
        return roles_of(self.specs)

    def with_role(self, column: str, kind: str, parameter: float | None = None) -> "Dataset":
        """Return the dataset with one column changed to `kind`, which is a role or "ordered".

        A new label or survey weight takes the place of the old, which is ignored. An added kind that needs a
        `parameter` and is given none keeps the column's earlier one, or else takes the one that it would offer.
        """
        as_read = without_missing_codes(self.source.frame[[column]], self.missing_codes)[column]
        spec = self.specs[column].with_role(
            kind, as_read, self.repaired[column], self.source.formats[column], parameter
        )
        ousted = self.columns(kind) if kind in ("label", "row-weight") else []
        changed = {name: replace(self.specs[name], role="ignore") for name in ousted} | {column: spec}
        return replace(self, specs=self.specs | changed)

    @property
    def text_models(self) -> dict[str, Pretrained]:
        """The pretrained encoder of each text column that has one."""
        return {name: spec.text_model for name, spec in self.specs.items() if spec.text_model}

    def with_text_models(self, models: Mapping[str, Pretrained | None]) -> "Dataset":
        """Give these columns their encoders, where they are text. None is the built-in one."""
        texts = [name for name in self.columns("text") if name in models]
        changed = {name: replace(self.specs[name], text_model=models[name]) for name in texts}
        return replace(self, specs=self.specs | changed)

    def with_filter(self, row_filter: RowFilter) -> "Dataset":
        return replace(self, row_filter=row_filter)

    def columns(self, role: str) -> list[str]:
        return [name for name, held in self.roles.items() if held == role]

    @property
    def label(self) -> str | None:
        return next(iter(self.columns("label")), None)

    @cached_property
    def features(self) -> Features:
        """The part of the dataset that methods may see."""
        used = clustered_specs(self.shaped_specs)
        categorical = [name for name, spec in used.items() if spec.role == "categorical"]
        continuous = [name for name, spec in used.items() if spec.role != "categorical"]
        frame = self.reshaping.with_stand_ins(self.shaped[categorical + continuous])
        preparation = Preparation.of(frame, used, self.source, places_rare=RARE_VALUES in self.automatic)
        return Features(
            frame,
            categorical,
            continuous,
            preparation,
            self.reshaping.skips,
            self._written_weights,
            weights_fit=WEIGHTED_FIT in self.automatic,
        )

    @property
    def _fitted_weight_columns(self) -> list[str]:
        return self.columns("row-weight") if WEIGHTED_FIT in self.automatic else []

    @property
    def is_fit_weighted(self) -> bool:
        """Whether survey weights that differ shape the clusters."""
        return self.features.fit_weights is not None

    @cached_property
    def _written_weights(self) -> np.ndarray | None:
        names = self.columns("row-weight")
        return np.nan_to_num(to_numbers(self.table.frame[names[0]])) if names else None

    @property
    def weighting_key(self) -> tuple[object, ...]:
        """Equal for datasets of one table that have the same survey weights."""
        return tuple((name, self.specs[name]) for name in self.columns("row-weight"))

    @cached_property
    def row_weights(self) -> np.ndarray | None:
        """The survey weights, scaled to average 1, by which sizes and profiles are weighted."""
        if (weights := self._written_weights) is None:
            return None
        check_survey_weights(self.table.frame[self.columns("row-weight")[0]], weights)
        return weights / weights.mean()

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

    @cached_property
    def sampled_rows(self) -> np.ndarray:
        """Where the sampled rows stand in the source."""
        return self.kept[self.features.sample]

    def check(self) -> None:
        """Raise if these roles cannot be clustered."""
        check_label(self.columns("label"), self.classes)
        check_rows(len(self), is_filtered=bool(self.row_filter))
        check_column_weights(self.specs)
        if self.row_weights is not None and self._fitted_weight_columns:
            check_weighted_rows(self._fitted_weight_columns[0], self.row_weights)
        if not self.features.frame.shape[1] and (self.table.frame.nunique() > 1).any():
            raise nothing_clustered(self.repaired[self.columns("ignore")], self.source.formats)
        _ = self.features.schema, self.features.prepared

    @cached_property
    def warnings(self) -> list[str]:
        """What a user should know about these roles before trusting a result. Call `check` first."""
        return cautions(self)


def cautions(dataset: Dataset, may_quote_cells: bool = True) -> list[str]:
    """Return a sentence on each thing in the table or its roles that could mislead."""
    return [
        *column_cautions(dataset.features, may_quote_cells),
        *label_cautions(dataset.classes),
        *survey_weight_cautions(dataset.table.frame[dataset.columns("row-weight")]),
        *_weighted_fit_cautions(dataset),
        *size_cautions(len(dataset)),
    ]


def _weighted_fit_cautions(dataset: Dataset) -> list[str]:
    if not dataset.is_fit_weighted or dataset.row_weights is None:
        return []
    return dominant_row_cautions(dataset.columns("row-weight")[0], dataset.row_weights)
