"""The scores that have finished, as tables and in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from mai_core.base.errors import quote
from mai_core.explain.ranking import who_leads
from mai_core.result.comparison import SEEDS
from mai_core.result.comparison.entrants import NEUTRAL_METHOD, Entrant, SeedScores
from mai_core.result.stages import Stages

MIN_CHANGE = 0.02  # as a share of CH; the centres are not said to move it by less


@dataclass(eq=False)
class Scoreboard:
    """The figures behind every table, chart and sentence of a comparison."""

    stages: Stages
    entrants: Sequence[Entrant]
    seeds: int
    scores: pd.DataFrame  # `method` and the fields of `SeedScores`. A method's first line is the run on show

    @classmethod
    def of(cls, stages: Stages, entrants: Sequence[Entrant], seeds: int = SEEDS) -> Self:
        """Gather the runs that have finished. It starts nothing."""
        runs = [(each.name, each.scores(seed).finished) for each in entrants for seed in range(seeds)]
        lines = [(name, *run) for name, run in runs if run]
        return cls(stages, entrants, seeds, pd.DataFrame(lines, columns=["method", *SeedScores._fields]))

    @property
    def has_label(self) -> bool:
        return bool(self.stages.dataset.label)

    @property
    def is_complete(self) -> bool:
        return len(self.scores) == self.seeds * len(self.entrants)

    @property
    def titles(self) -> dict[str, str]:
        return {each.name: each.title for each in self.entrants}

    @property
    def measures(self) -> dict[str, str]:
        """The title of each score that is quoted, by its column."""
        if self.has_label:
            return {"ch": "CH on the true classes", "ami": "AMI with the label"}
        return {"ch": "CH on the clusters"}

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A line for each method, with the k of the run on show, and each score's mean and range over the seeds."""
        figures = {"seeds": ("seed", "size"), "k": ("k", "first")}
        figures |= {f"{name}_{how}": (name, how) for name in self.measures for how in ("mean", "min", "max")}
        return self.scores.groupby("method", sort=False).agg(**figures, ch_centres_mean=("ch_centres", "mean"))

    @property
    def curves(self) -> pd.DataFrame:
        """`method`, `k`, `ch` and `ami`, of the curves that have finished."""
        finished = {each.name: each.curve.finished for each in self.entrants if each.has_curve}
        lines = [(name, *line) for name, curve in finished.items() if curve is not None for line in curve.itertuples()]
        return pd.DataFrame(lines, columns=["method", "line", "k", "ch", "ami"]).drop(columns="line")

    @property
    def _in_words(self) -> dict[str, str]:
        return {each.name: quote(each.title, 30) if each.is_own else each.title for each in self.entrants}

    def lead(self) -> tuple[bool, str]:
        """Return whether MAI leads by AMI or is level, and a sentence on it, which is empty without a label."""
        titles = self._in_words
        runs = {titles[str(name)]: each.to_numpy(float) for name, each in self.scores.groupby("method")["ami"]}
        return who_leads(runs, [each.title for each in self.entrants if each.is_mai])

    @property
    def centres_sentence(self) -> str:
        """What shrinkage towards the centres does to each method's mean CH on this table."""
        titles = self._in_words
        known = self.summary[(self.summary["ch_mean"] > 0) & (self.summary["ch_centres_mean"] > 0)]
        before, after = known["ch_mean"], known["ch_centres_mean"]
        change = after / before - 1
        effects = {
            "raises CH": change >= MIN_CHANGE,
            "lowers CH": change <= -MIN_CHANGE,
            "hardly changes CH": change.abs() < MIN_CHANGE,
        }
        clauses = [
            f"{effect} for {listed([titles[name] for name in change.index[holds]])}"
            for effect, holds in effects.items()
            if holds.any()
        ]
        words = "MAI ends by drawing rows towards the centres of their groups, so CH is compared without that step."
        if clauses:
            words += f" Given to every method, it {'; it '.join(clauses)}."
        if {"mai-f", NEUTRAL_METHOD} <= set(known.index):
            plain = before[NEUTRAL_METHOD]
            words += (
                f" MAI-F's CH is {before['mai-f'] / plain:.1f}× plain encoding's with no centres, and "
                f"{after['mai-f'] / after[NEUTRAL_METHOD]:.1f}× with centres for both. Giving them to MAI alone would "
                f"show {after['mai-f'] / plain:.1f}×."
            )
        return words

    @property
    def notes(self) -> list[str]:
        """What a reader needs in order to read the scores."""
        dataset = self.stages.dataset
        notes = ["CH (Calinski-Harabasz) is the spread between groups over the spread within them."]
        if self.has_label:
            notes.append("Go by AMI, which is how well the clusters match the label.")
        else:
            notes.append(
                "Each method's CH is of its own clusters in its own vectors, so it cannot rank the methods, and it can "
                "be high where there are no groups."
            )
        if dataset.is_fit_weighted:
            notes.append("Every fit follows the survey weight. The scores count each row once.")
        if len(dataset.features.sample) < len(dataset):
            notes.append(f"Clusters are fitted and scored on the same random {len(dataset.features.sample):,} rows.")
        if not self.has_label and len(dataset.map_rows) < len(dataset):
            notes.append(f"CH is on {len(dataset.map_rows):,} rows.")
        notes.append(self.stages.asked.clusterer.note(len(dataset)))
        titles = self._in_words
        if no_ch := [titles[each.name] for each in self.entrants if not each.has_ch]:
            notes.append(f"With no vectors, there is no CH for {listed(no_ch)}.")
        return [note for note in (*notes, *(each.note for each in self.entrants)) if note]


def listed(words: Sequence[str]) -> str:
    """Join words as a sentence does.

    >>> listed(["a", "b", "c"]), listed(["a"])
    ('a, b and c', 'a')
    """
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
