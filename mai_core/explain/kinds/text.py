"""Describe free text by the words that tell a group apart, and codes by their families."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Self

import numpy as np

from mai_core.base.errors import quote
from mai_core.data.automatic.skips import NOT_ASKED
from mai_core.data.dataset import Dataset
from mai_core.explain.kinds.base import Column, Feature, Question, survey_weights
from mai_core.explain.kinds.mentions import Mentions
from mai_core.explain.kinds.parts import Bars, Difference, Figure, GridCell, RuleCondition
from mai_core.explain.kinds.sql_column import SqlColumn
from mai_core.explain.kinds.telling import TermShares
from mai_core.explain.wording import quote_whole, share_text, tag_text
from mai_core.reading.values.columns import as_text

TOLD_TERMS = 3  # of a group, in its sentence, on its card and in the profile table
SECOND_IN_A_NAME = 0.35  # of the best term's score
MAX_BARS = 10
TREE_TERMS = 25  # for each cluster


@dataclass(eq=False)
class TextColumn(Column):
    """A column of texts, read as the file wrote them, which is how a database holds them."""

    mentions: Mentions
    missing_mentions: Mentions  # of the cells that were read as missing values, such as "missing"
    _told: dict[str, None] = field(default_factory=dict, init=False, repr=False)  # the terms of its differences so far

    shares_overlap = True

    @classmethod
    def of(cls, dataset: Dataset, name: str, rows: np.ndarray) -> Self:
        cells = dataset.shaped[name].iloc[rows]
        known = (cells.notna() & ~cells.isin([NOT_ASKED])).to_numpy()
        written = dataset.table.cells[name] if name in dataset.table.cells else dataset.shaped[name]
        texts = as_text(written.iloc[rows])
        mentions = Mentions.of(texts.where(known, ""))
        missing_mentions = Mentions.of(texts[~known].drop_duplicates(), mentions.are_codes)
        return cls(name, dataset.titles[name], survey_weights(dataset, rows) * known, known, mentions, missing_mentions)

    def difference(self, members: np.ndarray) -> Difference | None:
        comparison = TermShares(self.mentions, self.weights, members)
        commoner = comparison.commoner(TOLD_TERMS)
        scores = commoner or comparison.rarer(1)
        if not scores:
            return None
        self._told |= dict.fromkeys(scores)
        first, *others = scores
        has = self.mentions.rows_with(first)
        here, everywhere = self.base_notes(members)
        phrase = (
            f"{self.quoted_title} {self.verb} {self._quoted(first)} in {self._share(first, members)}{here}, "
            f"against {self._share(first, self.everyone)}{everywhere}"
        )
        if others:
            shares = ", ".join(f"{self._quoted(term)} in {self._share(term, members)}" for term in others)
            phrase += f" (also {shares})"
        level, *further = map(self.mentions.shown, scores)
        rows = self.counted_rows(has & members if commoner else has)
        tag = self._tag(scores, members, is_commoner=bool(commoner))
        return Difference(has.astype(float), self.effect(has, members), phrase, tag, level, rows, tuple(further))

    @property
    def verb(self) -> str:
        return "has" if self.mentions.are_codes else "mentions"

    def level_title(self, level: str) -> str:
        return f"{self.heading} {self.verb} {level}"

    def direction_text(self, level: str | None, is_above: bool) -> str:
        return f"{self.heading}: {'more' if is_above else 'less'} often {quote(level)}"

    def share_words(self, level: str) -> str:
        return f"{self.heading}: {quote(level)}"

    def grid_cell(self, members: np.ndarray, level: str | None) -> GridCell:
        term = self._terms_by_level[level or ""]
        text = self._share(term, members) if (self.weights * members).any() else ""
        return GridCell(self.effect(self.mentions.rows_with(term), members), text)

    def figures(self, groups: list[np.ndarray]) -> Iterator[Figure]:
        comparisons = [TermShares(self.mentions, self.weights, members) for members in groups]
        for term in self._listed(comparisons):
            has = self.mentions.rows_with(term)
            shares = np.array([self.average(has, members) for members in [self.everyone, *groups]])
            effects = np.array([self.effect(has, members) for members in groups])
            # The term was picked from thousands, so only a difference that allows for that may be marked.
            is_testable = np.array([each.differs[self.mentions.terms.index(term)] for each in comparisons], dtype=bool)
            of_rows = partial(self.mentions.rows_with, term)
            yield Figure(self.mentions.shown(term), "share", shares, effects, is_testable, of_rows=of_rows)

    def bars(self, groups: list[np.ndarray]) -> Bars:
        comparisons = [TermShares(self.mentions, self.weights, members) for members in groups]
        terms = self._listed(comparisons, max(MAX_BARS // max(len(groups) - 1, 1), 1))[:MAX_BARS]
        shares = [[self.average(self.mentions.rows_with(term), members) for term in terms] for members in groups]
        return Bars(list(np.nan_to_num(shares)), labels=[self.mentions.shown(term) for term in terms])

    def conditions(self, rows: np.ndarray) -> Iterator[RuleCondition]:
        """Offer the terms that were found telling for any group so far. There are too many to offer them all."""
        for term in self._told:
            values = self._answers(term)
            denial = "lacks" if self.mentions.are_codes else "does not mention"
            yield RuleCondition(MentionQuestion(self, term).text, values, operator.eq, 1)
            yield RuleCondition(f"{quote(self.title)} {denial} {self._quoted(term)}", values, operator.eq, 0)

    def tree_features(self, rows: np.ndarray, clusters: list[np.ndarray]) -> list[Feature]:
        """Offer the single words whose shares differ most between each cluster and the other rows."""
        table = self.mentions.table[rows]
        terms = self.mentions.terms
        overall = table.getnnz(axis=0) / len(rows)
        spreads = np.sqrt(np.maximum(overall * (1 - overall), 1e-12))
        is_single = np.array([" " not in term.strip() for term in terms], dtype=bool)
        offered: dict[str, None] = {}
        for in_cluster in clusters:
            effects = np.abs(in_cluster @ table / in_cluster.sum() - overall) / spreads
            best = np.argsort(-effects, kind="stable")
            offered |= {terms[at]: None for at in best[is_single[best]][:TREE_TERMS]}
        # A missing value must answer no, in a database too.
        return [MentionFeature(self, term) for term in offered if not self.missing_mentions.rows_with(term).any()]

    def map_groups(self) -> tuple[np.ndarray, list[str]]:
        """Colour each row by the rarest of a few common terms that it mentions."""
        shares = self.mentions.table.getnnz(axis=0) / max(len(self.mentions.searched), 1)
        terms = [term for term, share in zip(self.mentions.terms, shares, strict=True) if share < 1 / 3][:MAX_BARS]
        codes = np.where(self.known, len(terms), -1)
        for at, term in enumerate(terms):
            codes[self.mentions.rows_with(term)] = at
        return codes, [*map(self.mentions.shown, terms), "(other)"]

    def _listed(self, comparisons: list[TermShares], each: int = TOLD_TERMS) -> list[str]:
        """Return the groups' telling terms or, if there are none, the commonest terms."""
        telling = [term for group in comparisons for term in group.commoner(each) or group.rarer(1)]
        return list(dict.fromkeys(telling)) or self.mentions.terms[:TOLD_TERMS]

    def _tag(self, scores: dict[str, float], members: np.ndarray, is_commoner: bool) -> str:
        """Name a group by its best term, and a second if that is strong. A row counts if it has either."""
        first, *others = scores
        min_score = SECOND_IN_A_NAME * scores[first]
        terms = [first, *(term for term in others[:1] if scores[term] >= min_score)]
        words = " / ".join(map(self.mentions.shown, terms))
        title = tag_text(self.title) if self.mentions.are_codes else ""
        share = self.average(np.any([self.mentions.rows_with(term) for term in terms], axis=0), members)
        if is_commoner:
            return self.share_tag(members, share, words, title)
        return " ".join(filter(None, [title, "less often", words] if share else ["no", title, words]))

    @cached_property
    def _terms_by_level(self) -> dict[str, str]:
        return {self.mentions.shown(term): term for term in self.mentions.terms}

    def _answers(self, term: str) -> np.ndarray:
        return np.where(self.known, self.mentions.rows_with(term), np.float32("nan"))

    def _quoted(self, term: str) -> str:
        return quote(self.mentions.shown(term), 2 * len(term))

    def _share(self, term: str, members: np.ndarray) -> str:
        return share_text(self.average(self.mentions.rows_with(term), members))


@dataclass(eq=False)
class MentionQuestion(Question):
    """Asks whether a cell mentions a term."""

    column: TextColumn
    term: str

    def holds(self, rows: np.ndarray) -> np.ndarray:
        return self.column.mentions.rows_with(self.term)[rows]

    @property
    def text(self) -> str:
        return f"{self.subject} {self.column.verb} {quote_whole(self.column.mentions.shown(self.term))}"

    def sql(self, column: SqlColumn) -> str:
        mentions = self.column.mentions
        return column.mentions(self.term, mentions.are_codes, mentions.characters_around(self.term))


@dataclass(eq=False)
class MentionFeature(Feature):
    """1 for a row that mentions a term, and 0 for any other."""

    column: TextColumn
    term: str

    def values(self, rows: np.ndarray) -> np.ndarray:
        return self.column.mentions.rows_with(self.term)[rows].astype(np.float32)

    def question(self, rows: np.ndarray, threshold: float, missing_go_left: bool) -> Question:
        return MentionQuestion(self.column, self.term)
