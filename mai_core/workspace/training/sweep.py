"""Train over a grid of two settings, with several seeds for each cell."""

from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from mai_core.base.jobs import Job
from mai_core.base.memo import Memo
from mai_core.base.progress import Progress
from mai_core.clustering.base import Grouping
from mai_core.data.dataset import Dataset
from mai_core.data.features import Features
from mai_core.evaluation.information import TableInformation
from mai_core.evaluation.scores import ami
from mai_core.pipeline.fits import Fits, PlannedFit
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.settings import Settings
from mai_core.representations.mai.recipes import RECIPES
from mai_core.workspace.cache import Results

AXES: dict[str, list[Any]] = {
    "tau": [0.002, 0.02, 0.2, 0.6, 2.0],
    "lam": [0.0, 0.1, 0.4, 0.9],
    "embedding_size": [4, 16, 64, 200],
}
# With no effect, the range of a grid's noisy means is about four standard errors.
TELLING_ERRORS = 5
MIN_TELLING_DIFFERENCE = 0.01  # a smaller one is no reason to choose, however steady the seeds are


def axes_that_act(features: Features, settings: Settings) -> list[str]:
    """Return the settings that can change the result on this table, under this recipe."""
    recipe = RECIPES[settings.recipe]
    schema = features.prepared
    if not schema.continuous or (recipe.guided and not schema.categories):
        return ["embedding_size"]
    if recipe.gate == "own":  # which never looks at the density
        return [name for name in AXES if name != "tau"]
    return list(AXES)


class Sweep:
    """A job for each cell and seed of a grid, all started at once.

    With no `down`, the grid is one row. It takes over the finished fits of an `earlier` sweep that it repeats.
    """

    def __init__(
        self,
        results: Results,
        dataset: Dataset,
        base: Settings,
        k: int,
        across: str,
        down: str | None,
        seeds: int,
        earlier: "Sweep | None" = None,
    ) -> None:
        self.dataset_key = dataset.key
        self.base = base
        self.k = k
        self.across = across
        self.down = down
        self.features = dataset.features.checked
        self.truth = dataset.classes[0][dataset.map_rows] if dataset.classes else None
        self.shape = (seeds, len(AXES[down]) if down else 1, len(AXES[across]))  # seed × row × column
        known = earlier.fits if earlier and earlier.terms == self.terms else {}
        # One seed fills the grid before the next starts.
        grid = [(replace(base, **self.cell(*cell)), seed) for seed, *cell in product(*map(range, self.shape))]
        fits, memo = Fits(), Memo()
        planned = {
            fit: fits.plan(self._pipeline(*fit), self.features, memo)
            for fit in grid
            if not (fit in known and known[fit].done)
        }
        self.fits: dict[tuple[Settings, int], Job[float]] = {}
        for fit in grid:
            if fit in planned:
                self.fits[fit] = results.start(Job("Sweeping", partial(self._score, fits, planned[fit]), patient=True))
            else:
                self.fits[fit] = known[fit]
        self.jobs = list(self.fits.values())

    @property
    def is_light(self) -> bool:
        """Tell whether the cells can be fitted with a smaller network, which a sweep of its size cannot."""
        return RECIPES[self.base.recipe].guided and "embedding_size" not in (self.across, self.down)

    @property
    def terms(self) -> tuple[object, ...]:
        """Return what a fit's score depends on, beside its settings and seed."""
        return self.dataset_key, self.k, self.is_light

    def cell(self, row: int, column: int) -> dict[str, Any]:
        """Return the settings that this cell varies."""
        varied = {self.across: AXES[self.across][column]}
        if self.down:
            varied[self.down] = AXES[self.down][row]
        return varied

    def cell_of(self, settings: Settings) -> tuple[int, int] | None:
        """Return the row and column of the cell that has these settings' values, if one does."""
        for row, column in product(*map(range, self.shape[1:])):
            if replace(settings, **self.cell(row, column)) == settings:
                return row, column
        return None

    def is_stale(self, dataset: Dataset, settings: Settings, k: int | None) -> bool:
        """Tell whether the table, k or a setting that the grid does not vary has changed since."""
        any_cell = self.cell(0, 0)  # put into both, so that only the other settings are compared
        others_changed = replace(settings, **any_cell) != replace(self.base, **any_cell)
        return others_changed or dataset.key != self.dataset_key or k not in (None, self.k)

    def _pipeline(self, settings: Settings, seed: int) -> Pipeline:
        pipeline = Pipeline("mai-f", settings, Grouping(k=self.k)).with_seed((settings.random_state + seed) % 2**32)
        return pipeline.lightened() if self.is_light else pipeline

    def _score(self, fits: Fits, fit: PlannedFit, progress: Progress) -> float:
        """Fit one cell, and return its AMI, or with no label what its clusters tell about the columns."""
        labels = fit.pipeline.partition(self.features, fits.embedding(fit, progress)).labels
        if self.truth is None:
            return TableInformation(self.features.evidence).shared(labels[self.features.judged])
        return ami(self.truth, labels)

    def stop(self) -> None:
        for job in self.jobs:
            job.cancel()

    @property
    def running(self) -> bool:
        return any(job.pending and not job.discarded for job in self.jobs)

    @property
    def next_row_end(self) -> list[Job[float]]:
        """Return the fit that completes the next row, or all the fits if no row is left.

        Drawing the page after every fit would slow the sweep by a quarter.
        """
        width = self.shape[-1]
        row_ends = self.jobs[width - 1 :: width]
        pending = [job for job in row_ends if job.pending]
        return pending[:1] or self.jobs

    def cells(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each cell's mean and its standard deviation over seeds; NaN where there are too few so far."""
        scores = np.ma.masked_invalid([job.result if job.done else np.nan for job in self.jobs]).reshape(self.shape)
        spread = np.where(scores.count(axis=0) > 1, scores.std(axis=0, ddof=1).filled(np.nan), np.nan)
        return scores.mean(axis=0).filled(np.nan), spread

    def reading(self) -> str:
        """Say in words whether the differences between cells exceed those between seeds."""
        means, spreads = self.cells()
        if np.isnan(spreads).all():
            return "One seed cannot tell an effect from noise; the spread shows once a cell has two."
        span = float(np.nanmax(means) - np.nanmin(means))
        noise = float(np.sqrt(np.nanmean(spreads**2)))
        figures = f"The best and worst cells differ by {span:.3f}; seeds in one cell differ by about ±{noise:.3f}."
        n_seeds = self.shape[0]
        if span > max(TELLING_ERRORS * noise / n_seeds**0.5, MIN_TELLING_DIFFERENCE):
            return f"{figures} These settings matter here."
        return f"{figures} That is too little to choose by."
