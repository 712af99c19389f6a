"""Reads a cluster's name as a person would, and holds each claim to the rows.

It shares nothing with the namer but the way that a column's title is spelt.
"""

import calendar
import re
from collections import defaultdict

import numpy as np
import pandas as pd

from mai_core.explain.wording import tag_text, without_unit

MIN_ROWS = 5
UP = "high|higher|highest|late|later|agrees more:|agrees most:"
DOWN = "low|lower|lowest|early|earlier|agrees less:|agrees least:"
FIGURES = pd.Index(["mean", "median", "median of sums"])
HOW_OFTEN = {"mostly": "mostly", "more often": "more", "less often": "less", "is not": "not", "other than": "not"}
YES_AND_NO = [("yes", "no"), ("y", "n"), ("true", "false"), ("t", "f"), ("1", "0")]


class NameReader:
    def __init__(self, dataset, labels):
        self.labels = pd.Series(labels)
        self.weights = pd.Series(1.0 if dataset.row_weights is None else dataset.row_weights, self.labels.index)
        self.amounts, self.marks, self.texts, self.cycles = defaultdict(list), defaultdict(list), {}, {}
        for name in dataset.features.frame:
            cells = dataset.shaped[name].reset_index(drop=True)
            self._add(cells.mask(cells.isin(["(not asked)"])), dataset.titles[name], dataset.shaped_specs[name])

    def _add(self, cells, title, spec):
        topic = tag_text(title).lower()
        if spec.kind == "text":
            self.texts[topic] = cells.astype("string").str.lower()
        elif spec.kind == "cyclic":
            self.cycles[topic] = cells.astype(float)
        elif spec.kind == "categorical":
            levels = written(cells)
            texts, is_missing = levels.to_numpy(object, na_value=None), levels.isna().to_numpy()
            for level in levels.dropna().unique():
                has = pd.Series(np.where(is_missing, np.nan, texts == level))
                self.marks[tag_text(level).lower()].append(has)
                self.marks[f"{topic} {tag_text(level).lower()}"].append(has)
            spellings = {level.lower() for level in texts[~is_missing]}
            for yes, no in YES_AND_NO:
                if spellings == {yes, no}:
                    said_yes = levels.str.lower().map({yes: 1.0, no: 0.0})
                    thing = re.sub(r"^(is|was|has|have|had|with) ", "", topic)
                    for yes_words, no_words in (("", "not "), ("with ", "without "), ("yes to ", "no to ")):
                        self.marks[yes_words + thing].append(said_yes)
                        self.marks[no_words + thing].append(1 - said_yes)
        else:
            for words in {topic, tag_text(without_unit(title)).lower()}:
                self.amounts[words].append(numbers(cells, spec.order))

    def false_claims(self, cluster, name):
        """The parts of the name that are false of the cluster, or that cannot be read."""
        name = name.lower().removesuffix(f" ({cluster})")
        if name in ("a few rows", "other rows", "no clear trait", "no strong trait"):
            is_few = (self.labels == cluster).sum() < MIN_ROWS
            return [] if is_few == (name == "a few rows") else [name]
        # A category may hold a comma of its own.
        readings = [[name], *([name[: comma.start()], name[comma.end() :]] for comma in re.finditer(", ", name))]
        failures = [[part for part in parts if not self.is_true(cluster, part)] for parts in readings]
        return min(reversed(failures), key=len)

    def is_true(self, cluster, claim):
        if match := re.fullmatch(rf"({UP}|{DOWN}|middling|no) (?:(mean|median) )?(.+)", claim):
            word, measure, subject = match.groups()
            if any(self._amount_holds(cluster, word, measure, parts) for parts in self._columns_called(subject)):
                return True
            items = [self.amounts.get(item) for item in subject.split("/")]
            if all(items) and all(self._amount_holds(cluster, word, measure, item[:1]) for item in items):
                return True
        readings = [("", claim)]
        if match := re.fullmatch(r"(not|no) (.+)", claim):
            readings.append(match.groups())
        readings += [(word, claim.replace(f"{words} ", "", 1)) for words, word in HOW_OFTEN.items() if words in claim]
        if " is " in claim:
            readings.append(("", claim.replace(" is ", " ", 1)))
        return any(self._share_holds(cluster, word, has) for word, what in readings for has in self._rows_with(what))

    # Amounts

    def leads(self, cluster, topic):
        """The cluster's mean and median in one column, less the table's."""
        parts = self.amounts[topic][:1]
        return self._figures(parts, self.labels == cluster) - self._figures(parts, self.labels.notna())

    def _columns_called(self, subject):
        """Each set of columns that the words could mean, to be added up."""
        found = [[values] for values in self.amounts.get(subject, [])]
        if family := re.fullmatch(r"(.+) (overall|items)", subject):
            word = re.escape(family[1])
            pattern = rf"(.* )?{word}( .*)?" if family[2] == "overall" else rf"{word} ?\d+"
            members = [each for topic, own in self.amounts.items() if re.fullmatch(pattern, topic) for each in own]
            found.append(list({each.name: each for each in members}.values()))
        return [parts for parts in found if parts]

    def _figures(self, parts, rows):
        parts = [part[rows.to_numpy()] for part in parts]
        figures = [sum(map(self.mean, parts)), sum(map(self.median, parts)), self.median(sum(parts[1:], parts[0]))]
        return pd.Series(np.round(figures, 9), FIGURES)

    def _amount_holds(self, cluster, word, measure, parts):
        inside = self.labels == cluster
        if not all(self._has_enough_values(part, inside) for part in parts):
            return False
        values = sum(parts)
        if word == "no":
            return self.mean(values[inside].abs()) == 0
        own = self._figures(parts, inside)
        others = [self._figures(parts, self.labels == other) for other in set(self.labels) - {cluster, -1}]
        if word == "middling":
            in_middle = values.between(self.quantile(values, 0.25), self.quantile(values, 0.75)).where(values.notna())
            is_between = any((other > own).all() for other in others) and any((other < own).all() for other in others)
            return is_between and self.mean(in_middle[inside]) > 0.5

        sign = 1 if re.fullmatch(UP, word) else -1
        lead = sign * (own - self._figures(parts, self.labels.notna()))
        if measure:
            return lead[measure] > 0
        if lead["mean"] <= 0 or (lead < 0).any():
            return False
        if word.endswith(("est", "most:", "least:")):
            return not any((sign * (other - own) > 0).any() for other in others)
        if word in ("high", "low", "late", "early"):
            return lead["median"] > 0 or sign * own["median"] == (sign * values).max()
        return True

    # Shares

    def _rows_with(self, what):
        """For each thing that the words could mean, 1 where a row has it and 0 where it has not."""
        yield from self.marks.get(what, [])
        for topic, texts in self.texts.items():
            terms = [re.escape(term.removesuffix("…")) for term in what.removeprefix(f"{topic} ").split(" / ")]
            yield texts.str.contains("|".join(term.replace(r"\ ", r"\W") for term in terms)).astype(float)
        for topic, values in self.cycles.items():
            if arc := re.fullmatch(rf"{re.escape(topic)} (\S+)(?: to (\S+))?", what):
                first, last = place(arc[1]), place(arc[2] or arc[1])
                until_last = values <= last if (values.dropna() % 1 == 0).all() else values < last
                within = (values >= first) & until_last if first <= last else (values >= first) | until_last
                yield within.astype(float).where(values.notna())

    def _share_holds(self, cluster, word, has):
        inside = self.labels == cluster
        if not self._has_enough_values(has, inside):
            return False
        share, overall = self.mean(has[inside]), self.mean(has)
        if word in ("no", "not", "less"):
            return share < overall if word == "less" else share == 0
        if (has[inside & (self.weights > 0)] == 1).sum() < MIN_ROWS:
            return False
        return {"": share >= 0.9 - 1e-9, "mostly": share > 0.5, "more": share > overall}[word]

    # Weighted figures, of the rows that have a value

    def _has_enough_values(self, values, inside):
        return values[inside & (self.weights > 0)].count() >= MIN_ROWS and values[inside].notna().mean() > 0.5

    def _counted(self, values):
        """The values that are there and have some weight, and their weights."""
        weights = self.weights.to_numpy()[values.index]
        values = values.to_numpy(float, na_value=np.nan)
        counts = ~np.isnan(values) & (weights > 0)
        return values[counts], weights[counts]

    def mean(self, values):
        values, weights = self._counted(values)
        return np.average(values, weights=weights) if len(values) else np.nan

    def quantile(self, values, share):
        values, weights = self._counted(values)
        order = np.argsort(values)
        running = weights[order].cumsum()
        return values[order][running >= share * running[-1]][0] if len(values) else np.nan

    def median(self, values):
        counted, weights = self._counted(values)
        return np.median(counted) if len(np.unique(weights)) == 1 else self.quantile(values, 0.5)


def written(cells):
    """Cells as the text of their levels."""
    return cells.astype(object).map(lambda cell: f"{cell:g}" if isinstance(cell, float) else str(cell), "ignore")


def numbers(cells, order):
    if order:
        steps = pd.to_numeric(pd.Series(order), errors="coerce")
        steps = steps if steps.notna().all() else range(len(order))
        return written(cells).map(dict(zip(order, steps, strict=True))).astype(float)
    if cells.dtype.kind == "M":
        return (cells - pd.Timestamp(0)).dt.total_seconds()
    return cells.astype(float)


def place(words):
    """A place on a cycle, from a time of day, a month or a number."""
    months = [month.lower() for month in calendar.month_name]
    if words in months:
        return months.index(words)
    hours, _, minutes = words.removesuffix("°").partition(":")
    return float(hours) + float(minutes or 0) / 60
