"""Each cluster in words, rules and typical rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mai_core.base.sampling import sample_rows
from mai_core.clustering.algorithms.kmeans import distinct_rows
from mai_core.data.dataset import Dataset
from mai_core.data.features import Features
from mai_core.evaluation.information import TableInformation
from mai_core.explain.columns import columns_of
from mai_core.explain.kinds.base import MIN_CELL_ROWS, Column, survey_weights
from mai_core.explain.kinds.parts import GridCell
from mai_core.explain.profiles.contrasts import Contrast, contrasts, leading, sentence
from mai_core.explain.rules.short import ShortRule, find_rule
from mai_core.explain.warnings.answering_style import style_warning
from mai_core.explain.warnings.bands import Bands, find_bands
from mai_core.explain.warnings.missing_patterns import missing_warnings
from mai_core.explain.warnings.outliers import Outliers, find_outliers

RULE_COLUMNS = 10
TYPICAL_ROWS = 5
GRID_TRAITS = 16
YIELDED_TRAITS = 6  # the most lines of the grid that used columns give up to described ones
MAX_CELLS = 5_000_000  # a larger table is described by a sample


@dataclass
class Profile:
    """One cluster's description."""

    cluster: int
    size: int
    share: float  # by the survey weights, if there are any
    sentence: str
    rule: ShortRule
    contrasts: list[Contrast]
    described: list[Contrast]  # in the columns that were not clustered
    typical: np.ndarray  # row positions in the table
    has_medoid: bool  # which is then its first typical row
    is_tiny: bool  # so that its figures would be individuals'

    @property
    def unused_sentence(self) -> str:
        """What sets it apart in the columns that were not clustered, if anything does."""
        if not leading(self.described):
            return ""
        words = sentence(self.described)
        return f"In columns that were not used: {words[0].lower()}{words[1:]}"


@dataclass(eq=False)
class Profiles:
    """Every cluster's description, the grid of traits, and the cautions that go with them."""

    clusters: list[Profile]
    noise: int
    labels: np.ndarray  # of the rows that `columns` hold
    described: list[str]
    columns: dict[str, Column]
    effects: pd.DataFrame  # traits × clusters, in standard deviations from the whole table
    values: pd.DataFrame  # the same cells as medians and shares
    missing_warnings: list[str]
    style_warning: str
    outliers: Outliers
    weights: np.ndarray  # the survey weights of the rows that `columns` hold
    outcome: str | None
    bands: Bands | None

    @cached_property
    def groups(self) -> list[np.ndarray]:
        """Each cluster's rows among those that `columns` hold."""
        return [self.labels == profile.cluster for profile in self.clusters]

    @property
    def rows(self) -> int:
        return self.noise + sum(profile.size for profile in self.clusters)

    @property
    def sample_note(self) -> str:
        return f"The figures come from a random {len(self.labels):,} rows." if len(self.labels) < self.rows else ""


def describe(dataset: Dataset, labels: np.ndarray, points: np.ndarray, medoids: Sequence[int] = ()) -> Profiles:
    """Describe each cluster. `labels` are of every row; `points` and any `medoids` are of the sampled ones."""
    features = dataset.features
    described_names = dataset.columns("describe")
    column_count = features.frame.shape[1] + len(described_names)
    rows = sample_rows(len(labels), max(MAX_CELLS // column_count, len(points)))
    used = columns_of(dataset, [name for name in dataset.shaped_specs if name in features.frame], rows)
    described = columns_of(dataset, described_names, rows)
    columns = {column.name: column for column in used + described}
    sampled_labels = labels[features.sample]
    profiled_labels = labels[rows]
    clusters = np.intersect1d(sampled_labels[sampled_labels >= 0], profiled_labels).tolist()
    groups = {cluster: profiled_labels == cluster for cluster in clusters}

    profiles = []
    for cluster, members in groups.items():
        ranked = contrasts(used, members)
        medoid = next((row for row in medoids if sampled_labels[row] == cluster), None)
        profile = Profile(
            cluster,
            size=int((labels == cluster).sum()),
            share=float(np.average(labels == cluster, weights=dataset.row_weights)),
            sentence=sentence(ranked),
            rule=find_rule([columns[contrast.column] for contrast in ranked[:RULE_COLUMNS]], members),
            contrasts=ranked,
            described=contrasts(described, members),
            typical=features.sample[_typical(points, sampled_labels == cluster, medoid)],
            has_medoid=medoid is not None,
            is_tiny=bool(members.sum() < MIN_CELL_ROWS),
        )
        profiles.append(profile)

    max_used = GRID_TRAITS - min(len(described), YIELDED_TRAITS)
    used_traits = _traits([profile.contrasts for profile in profiles], columns, max_used)
    unused_traits = _traits([profile.described for profile in profiles], columns, GRID_TRAITS // 2)
    effects, values = _grid(used_traits, unused_traits, columns, groups)
    return Profiles(
        clusters=profiles,
        noise=int((labels < 0).sum()),
        labels=profiled_labels,
        described=described_names,
        columns=columns,
        effects=effects,
        values=values,
        missing_warnings=missing_warnings(dataset, sampled_labels),
        style_warning=style_warning(features, sampled_labels),
        outliers=find_outliers(dataset, labels),
        weights=survey_weights(dataset, rows),
        outcome=dataset.outcome,
        bands=find_bands(dataset, sampled_labels),
    )


def _typical(points: np.ndarray, members: np.ndarray, medoid: int | None) -> np.ndarray:
    """Find the group's distinct rows that lie nearest its centre, which is its medoid if it has one."""
    candidates = np.flatnonzero(members)
    centre = points[members].mean(axis=0)
    if medoid is not None:
        candidates = np.append(medoid, candidates)  # first, so that it stands for any row equal to it
        centre = points[medoid]
    distinct = candidates[distinct_rows(points[candidates])[0]]
    distances = ((points[distinct] - centre) ** 2).sum(axis=1)
    return distinct[np.argsort(distances)[:TYPICAL_ROWS]]


def _traits(by_cluster: list[list[Contrast]], columns: dict[str, Column], most: int) -> list[Contrast]:
    """Pick the traits that set some cluster apart most, taking each cluster's in turn."""
    traits: dict[tuple[str, str | None], Contrast] = {}
    for tier in zip(*by_cluster, strict=True):
        for contrast in tier:
            if contrast.phrase:
                level = None if columns[contrast.column].is_two_way else contrast.level
                traits.setdefault((contrast.column, level), contrast)
    shown = list(traits.values())[:most]
    # A column's categories stay together.
    names = [contrast.column for contrast in shown]
    return sorted(shown, key=lambda contrast: names.index(contrast.column))


def _grid(
    used: list[Contrast], unused: list[Contrast], columns: dict[str, Column], groups: dict[int, np.ndarray]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Tabulate the traits (down) by cluster, once as effects and once as text."""
    effects = {}
    texts = {}
    for contrast in used + unused:
        column = columns[contrast.column]
        trait = column.heading if contrast.level is None else column.level_title(contrast.level)
        if contrast in unused:
            trait = f"(not used) {trait}"
        if trait in effects:  # two columns can read alike
            trait += f" ({column.title})"
        cells = [
            GridCell(0, "not asked") if column.was_skipped_by(members) else column.grid_cell(members, contrast.level)
            for members in groups.values()
        ]
        effects[trait] = [cell.effect for cell in cells]
        texts[trait] = [cell.text for cell in cells]
    return pd.DataFrame(effects, index=list(groups)).T, pd.DataFrame(texts, index=list(groups)).T


def drivers(features: Features, sampled_labels: np.ndarray) -> pd.Series:
    """Return each used column's share of all that the columns tell about the clusters."""
    information = TableInformation(features)
    told = pd.Series(information.by_column(sampled_labels), information.names).clip(lower=0)
    told = told.groupby(level=0, sort=False).sum()  # a column may encode to several numbers
    return told / (told.sum() or 1)


def cross_table(labels: np.ndarray, classes: tuple[np.ndarray, list[str]]) -> pd.DataFrame:
    """Count the labelled rows by cluster (down) and class (across)."""
    codes, names = classes
    table = pd.crosstab(labels[codes >= 0], codes[codes >= 0])
    return table.rename(columns=names.__getitem__).rename_axis(index=None, columns=None)
