"""Each cluster in words, rules and typical rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mai_core.base.sampling import sample_rows
from mai_core.clustering.kmeans import distinct_rows
from mai_core.data.dataset import Dataset, Features
from mai_core.evaluation.information import TableInformation
from mai_core.explain.answering_style import style_warning
from mai_core.explain.columns import Amounts, Kinds, Ranks, columns_of, fewest_rows
from mai_core.explain.contrasts import Contrast, contrasts, leading, sentence
from mai_core.explain.gap_patterns import gap_warnings
from mai_core.explain.outliers import Outliers, find_outliers
from mai_core.explain.rules import Rule, find_rule
from mai_core.explain.wording import share_text

RULE_COLUMNS = 10
TYPICAL_ROWS = 5
GRID_TRAITS = 16
MOST_CELLS = 5_000_000  # a larger table is described by a sample


@dataclass
class Profile:
    cluster: int
    size: int
    share: float  # by the survey weights, if there are any
    sentence: str
    rule: Rule
    contrasts: list[Contrast]
    described: list[Contrast]  # in the columns that were not clustered
    typical: np.ndarray  # row positions in the table
    is_tiny: bool  # so that its figures would be individuals'

    @property
    def unused_sentence(self) -> str:
        words = sentence(self.described) if leading(self.described) else ""
        return words and f"In columns that were not used: {words[0].lower()}{words[1:]}"

    @property
    def words_for_others(self) -> str:
        if self.is_tiny:
            return "Too few rows to describe without pointing to individuals."
        return f"{self.sentence} {self.unused_sentence}".strip()


@dataclass(eq=False)
class Profiles:
    clusters: list[Profile]
    noise: int
    labels: np.ndarray  # of the rows that `columns` hold
    described: list[str]
    columns: dict[str, Amounts | Kinds]
    effects: pd.DataFrame  # traits × clusters, in standard deviations from the whole table
    values: pd.DataFrame  # the same cells as medians and shares
    gap_warnings: list[str]
    style_warning: str
    outliers: Outliers

    @property
    def rows(self) -> int:
        return self.noise + sum(profile.size for profile in self.clusters)

    @property
    def legend(self) -> str:
        sampled = f" They come from a random {len(self.labels):,} rows." * (len(self.labels) < self.rows)
        return f"Each figure is set against the whole table's, and is of all rows unless a base is given.{sampled}"


def describe(dataset: Dataset, labels: np.ndarray, points: np.ndarray) -> Profiles:
    """`labels` are of every row, and `points` of the sampled ones."""
    features, unused_names = dataset.features, dataset.columns("describe")
    rows = sample_rows(len(labels), max(MOST_CELLS // (features.frame.shape[1] + len(unused_names)), len(points)))
    used = columns_of(dataset, [name for name in dataset.specs if name in features.frame], rows)
    described = columns_of(dataset, unused_names, rows)
    columns = {column.name: column for column in used + described}
    sampled, profiled, profiles = labels[features.sample], labels[rows], []
    for cluster in np.intersect1d(sampled[sampled >= 0], profiled).tolist():
        members = profiled == cluster
        found = contrasts(used, members)
        profile = Profile(
            cluster,
            size=int((labels == cluster).sum()),
            share=float(np.average(labels == cluster, weights=dataset.row_weights)),
            sentence=sentence(found),
            rule=find_rule([columns[contrast.column] for contrast in found[:RULE_COLUMNS]], members),
            contrasts=found,
            described=contrasts(described, members),
            typical=features.sample[_typical(points, sampled == cluster)],
            is_tiny=bool(members.sum() < fewest_rows(len(members))),
        )
        profiles.append(profile)

    traits = _traits([profile.contrasts for profile in profiles], columns, GRID_TRAITS - min(len(described), 6))
    unused = _traits([profile.described for profile in profiles], columns, GRID_TRAITS // 2)
    effects, values = _grid(
        traits, unused, columns, {profile.cluster: profiled == profile.cluster for profile in profiles}
    )
    cautions = gap_warnings(features, sampled), style_warning(features, sampled), find_outliers(dataset, labels)
    return Profiles(profiles, int((labels < 0).sum()), profiled, unused_names, columns, effects, values, *cautions)


def _typical(points: np.ndarray, members: np.ndarray) -> np.ndarray:
    inside = np.flatnonzero(members)[distinct_rows(points[members])[0]]
    return inside[np.argsort(((points[inside] - points[members].mean(axis=0)) ** 2).sum(axis=1))[:TYPICAL_ROWS]]


def _traits(by_cluster: list[list[Contrast]], columns: dict[str, Amounts | Kinds], most: int) -> list[Contrast]:
    """Those that set some cluster apart most, taking each cluster's in turn. A column's categories stay together."""
    traits: dict[tuple[str, str | None], Contrast] = {}
    for tier in zip(*by_cluster, strict=True):
        for found in (found for found in tier if found.phrase):
            column = columns[found.column]
            mirrored = not isinstance(column, Amounts) and len(column.levels) == 2
            traits.setdefault((found.column, None if mirrored else found.level), found)
    shown = list(traits.values())[:most]
    names = [found.column for found in shown]
    return sorted(shown, key=lambda found: names.index(found.column))


def _grid(
    used: list[Contrast], unused: list[Contrast], columns: dict[str, Amounts | Kinds], groups: dict[int, np.ndarray]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    effects, values = {}, {}
    for found in used + unused:
        column = columns[found.column]
        trait = column.title if found.level is None else f"{column.title} = {found.level}"
        trait = f"(not used) {trait}" if found in unused else trait
        cells = [_cell(column, found.level, members) for members in groups.values()]
        effects[trait], values[trait] = [effect for effect, _ in cells], [text for _, text in cells]
    return pd.DataFrame(effects, index=list(groups)).T, pd.DataFrame(values, index=list(groups)).T


def _cell(column: Amounts | Kinds, level: str | None, members: np.ndarray) -> tuple[float, str]:
    if isinstance(column, Ranks):
        median = column.places.median(members)
        return column.effect(column.places.ranks, members), "" if np.isnan(median) else column.levels[int(median)]
    if isinstance(column, Amounts):
        median = column.median(members)
        return column.effect(column.ranks, members), "" if np.isnan(median) else column.show(median)
    at = column.levels.index(level or "")
    return column.effects(members)[at], share_text(column.shares(members)[at]) if column.base(members) else ""


def drivers(features: Features, sampled_labels: np.ndarray) -> pd.Series:
    """Each used column's share of all that the columns tell about the clusters."""
    information = TableInformation(features)
    told = pd.Series(information.by_column(sampled_labels), information.names).clip(lower=0)
    return told / (told.sum() or 1)


def cross_table(labels: np.ndarray, classes: tuple[np.ndarray, list[str]]) -> pd.DataFrame:
    """Counts of clusters (down) by classes (across), over labelled rows."""
    codes, names = classes
    table = pd.crosstab(labels[codes >= 0], codes[codes >= 0])
    return table.rename(columns=names.__getitem__).rename_axis(index=None, columns=None)
