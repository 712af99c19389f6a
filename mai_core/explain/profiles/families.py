"""Columns that share a word, such as three kinds of purchases, and that a name can sum up together."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mai_core.explain.kinds.base import Column
from mai_core.explain.kinds.continuous import ContinuousColumn
from mai_core.explain.kinds.ordered import OrderedColumn
from mai_core.explain.wording import tag_text, without_unit

EMPTY_WORDS = {"the", "how", "what", "you", "your", "are", "for", "num", "number", "total", "avg", "mean", "has"}
ITEM = re.compile(r"([^\W\d]{1,3}|\w+ )\d+")  # as the items N1 to N5 of one scale
ITEMS = " items"
OVERALL = " overall"


@dataclass(eq=False)
class Total:
    """The sum of a family's columns."""

    parts: list[ContinuousColumn]

    @cached_property
    def _row_sums(self) -> ContinuousColumn:
        sums = np.sum([part.values for part in self.parts], axis=0)
        known = ~np.isnan(sums)
        return ContinuousColumn("", "", self.parts[0].weights * known, known, sums)

    def centres(self, members: np.ndarray) -> np.ndarray:
        """Return each total that a reader might take: the sum of the means, of the medians, and the median sum."""
        sums = np.sum([part.centres(members) for part in self.parts], axis=0)
        return np.append(sums, self._row_sums.median(members))


def amounts_of(column: Column) -> ContinuousColumn | None:
    """Return the column as numbers that can be added up, if it has any."""
    if isinstance(column, OrderedColumn):
        return column.rising
    return column if isinstance(column, ContinuousColumn) and not column.style.is_date else None


def topic_of(column: Column) -> str:
    """Return what a name calls a column of amounts."""
    return tag_text(without_unit(column.title))


def families_of(columns: list[Column]) -> dict[str, list[str]]:
    """Return the names of each family's columns, by the words for it, such as "purchases overall" or "N items"."""
    topics = {column.name: topic_of(column) for column in columns if amounts_of(column)}
    families: dict[str, list[str]] = {}
    shared_words = set()
    for name, topic in topics.items():
        words = topic.split()
        if item := ITEM.fullmatch(topic):
            families.setdefault(item[1].strip() + ITEMS, []).append(name)
        elif len(words) > 1:
            shared_words |= {word for word in (words[0], words[-1]) if len(word) > 2}
    for word in sorted(shared_words):
        if word.lower() not in EMPTY_WORDS:
            families[word + OVERALL] = [name for name, topic in topics.items() if word.lower() in topic.lower().split()]
    return families
