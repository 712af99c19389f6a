"""Each cluster in words, rules and typical rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mai_core.clustering.kmeans import distinct_rows
from mai_core.data.dataset import Dataset, Features
from mai_core.evaluation.information import TableInformation
from mai_core.explain.answering_style import style_warning
from mai_core.explain.contrasts import Amounts, Column, Contrast, Ranks, contrasts, sampled_columns, sentence
from mai_core.explain.gap_patterns import gap_warnings
from mai_core.explain.outliers import Outliers, find_outliers
from mai_core.explain.rules import Rule, find_rule

RULE_COLUMNS = 10
TYPICAL_ROWS = 5
GRID_TRAITS = 16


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

    @property
    def unused_sentence(self) -> str:
        words = sentence(self.described) if self.described else ""
        return words and f"In columns that were not used: {words[0].lower()}{words[1:]}"


@dataclass
class Profiles:
    clusters: list[Profile]
    noise: int
    columns: dict[str, Column]
    effects: pd.DataFrame  # traits × clusters, in standard deviations from the whole table
    values: pd.DataFrame  # the same cells as medians and shares
    gap_warnings: list[str]
    style_warning: str
    outliers: Outliers


def describe(dataset: Dataset, labels: np.ndarray, points: np.ndarray) -> Profiles:
    """Sizes count every row in `labels`; the rest is taken from the sampled rows."""
    features, weights = dataset.features, dataset.row_weights
    used = sampled_columns(dataset, features.continuous + features.categorical)
    described = sampled_columns(dataset, dataset.columns("describe"))
    columns = {column.name: column for column in used + described}
    sampled, profiles = labels[features.sample], []
    for cluster in np.unique(sampled[sampled >= 0]).tolist():
        members, everyone = sampled == cluster, labels == cluster
        found = contrasts(used, members)
        rule = find_rule([columns[contrast.column] for contrast in found[:RULE_COLUMNS]], members)
        inside = np.flatnonzero(members)[distinct_rows(points[members])[0]]
        nearest = np.argsort(((points[inside] - points[members].mean(axis=0)) ** 2).sum(axis=1))
        typical = features.sample[inside[nearest[:TYPICAL_ROWS]]]
        share = float(np.average(everyone, weights=weights))
        others = contrasts(described, members)
        profiles.append(Profile(cluster, int(everyone.sum()), share, sentence(found), rule, found, others, typical))
    traits = _traits([profile.contrasts for profile in profiles], columns, GRID_TRAITS - min(len(described), 6))
    unused = _traits([profile.described for profile in profiles], columns, GRID_TRAITS // 2)
    effects, values = _grid(
        traits, unused, columns, {profile.cluster: sampled == profile.cluster for profile in profiles}
    )
    cautions = gap_warnings(features, sampled), style_warning(features, sampled), find_outliers(dataset, labels)
    return Profiles(profiles, int((labels < 0).sum()), columns, effects, values, *cautions)


def _traits(by_cluster: list[list[Contrast]], columns: dict[str, Column], most: int) -> list[Contrast]:
    """Those that set some cluster apart most, taking each cluster's in turn. A column's categories stay together."""
    traits: dict[tuple[str, str | None], Contrast] = {}
    for tier in zip(*by_cluster, strict=True):
        for found in tier:
            column = columns[found.column]
            mirrored = not isinstance(column, Amounts) and len(column.levels) == 2
            traits.setdefault((found.column, None if mirrored else found.level), found)
    shown = list(traits.values())[:most]
    names = [found.column for found in shown]
    return sorted(shown, key=lambda found: names.index(found.column))


def _grid(
    used: list[Contrast], unused: list[Contrast], columns: dict[str, Column], groups: dict[int, np.ndarray]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    effects, values = {}, {}
    for found in used + unused:
        column = columns[found.column]
        trait = column.name if found.level is None else f"{column.name} = {found.level}"
        trait = f"(not used) {trait}" if found in unused else trait
        cells = [_cell(column, found.level, members) for members in groups.values()]
        effects[trait], values[trait] = [effect for effect, _ in cells], [text for _, text in cells]
    return pd.DataFrame(effects, index=list(groups)).T, pd.DataFrame(values, index=list(groups)).T


def _cell(column: Column, level: str | None, members: np.ndarray) -> tuple[float, str]:
    if isinstance(column, Ranks):
        return column.places.effect(members), column.median_level(members)
    if isinstance(column, Amounts):
        median = column.median(members)
        return column.effect(members), "" if np.isnan(median) else column.show(median)
    at = column.levels.index(level or "")
    return column.effects(members)[at], f"{column.shares(members)[at]:.0%}"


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
