"""Each cluster in words, rules and typical rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mai_core.clustering.kmeans import distinct_rows
from mai_core.data.dataset import Features
from mai_core.explain.contrasts import Amounts, Column, Contrast, contrasts, sampled_columns, sentence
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
    sentence: str
    rule: Rule
    contrasts: list[Contrast]
    typical: np.ndarray  # row positions in the table


@dataclass
class Profiles:
    clusters: list[Profile]
    noise: int
    columns: dict[str, Column]
    effects: pd.DataFrame  # traits × clusters, in standard deviations from the whole table
    values: pd.DataFrame  # the same cells as medians and shares
    gap_warnings: list[str]
    outliers: Outliers


def describe(features: Features, labels: np.ndarray, points: np.ndarray) -> Profiles:
    """Sizes count every row in `labels`; the rest is taken from the sampled rows."""
    columns = {column.name: column for column in sampled_columns(features)}
    sampled, profiles = labels[features.sample], []
    for cluster in np.unique(sampled[sampled >= 0]).tolist():
        members = sampled == cluster
        found = contrasts(list(columns.values()), members)
        rule = find_rule([columns[contrast.column] for contrast in found[:RULE_COLUMNS]], members)
        inside = np.flatnonzero(members)[distinct_rows(points[members])[0]]
        nearest = np.argsort(((points[inside] - points[members].mean(axis=0)) ** 2).sum(axis=1))
        typical = features.sample[inside[nearest[:TYPICAL_ROWS]]]
        profiles.append(Profile(cluster, int((labels == cluster).sum()), sentence(found), rule, found, typical))
    cautions = gap_warnings(features, sampled), find_outliers(features, labels)
    return Profiles(profiles, int((labels < 0).sum()), columns, *_grid(profiles, columns, sampled), *cautions)


def _grid(profiles: list[Profile], columns: dict[str, Column], labels: np.ndarray) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The traits that set some cluster apart most, taking each cluster's in turn."""
    in_turn = [found for tier in zip(*(profile.contrasts for profile in profiles), strict=True) for found in tier]
    traits: dict[tuple[str, str | None], Contrast] = {}
    for found in in_turn:
        column = columns[found.column]
        mirrored = not isinstance(column, Amounts) and len(column.levels) == 2
        traits.setdefault((found.column, None if mirrored else found.level), found)
    effects, values = {}, {}
    groups = [labels == profile.cluster for profile in profiles]
    shown = list(traits.values())[:GRID_TRAITS]
    names = [found.column for found in shown]
    for found in sorted(shown, key=lambda found: names.index(found.column)):  # a column's categories stay together
        column = columns[found.column]
        if isinstance(column, Amounts):
            medians = [column.median(members) for members in groups]
            effects[column.name] = [column.standing[members].mean() for members in groups]
            values[column.name] = ["" if np.isnan(median) else column.show(median) for median in medians]
        else:
            at, trait = column.levels.index(found.level or ""), f"{column.name} = {found.level}"
            effects[trait] = [column.effects(members)[at] for members in groups]
            values[trait] = [f"{column.shares(members)[at]:.0%}" for members in groups]
    clusters = [profile.cluster for profile in profiles]
    return pd.DataFrame(effects, index=clusters).T, pd.DataFrame(values, index=clusters).T


def cross_table(labels: np.ndarray, classes: tuple[np.ndarray, list[str]]) -> pd.DataFrame:
    """Counts of clusters (down) by classes (across), over labelled rows."""
    codes, names = classes
    table = pd.crosstab(labels[codes >= 0], codes[codes >= 0])
    return table.rename(columns=names.__getitem__).rename_axis(index=None, columns=None)
