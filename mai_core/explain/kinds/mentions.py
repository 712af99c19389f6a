"""What it means that a text mentions a term, for the search, the names, the rules and the query alike.

The text is put in lower case, and its words are written with a space before and after each. A term is some characters
to look for in that: " card " is a word, " top up " a phrase, " e1" the start of a code, and "銀行" a piece of a text
that has no spaces.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import regex
from scipy import sparse

from mai_core.base.errors import JOINERS
from mai_core.base.sampling import sample_rows
from mai_core.data.text.boundaries import UNSPACED_RUN, words_in
from mai_core.data.text.cleaning import own_words
from mai_core.data.text.prose import LETTERS_IN_AN_UNSPACED_WORD
from mai_core.explain.kinds.base import MIN_CELL_ROWS

GLANCED_ROWS = 200
SEARCHED_ROWS = 20_000  # in which terms are found; their shares are of all rows
MAX_TERMS = 5_000
MAX_WORD_LENGTH = 30
MAX_PREFIX_LENGTH = 8
BOUND_SHARE = 0.15  # of the rows with either word must have the pair, for it to be a phrase and not "the" and a word
MIN_OWN_SHARE = 0.5  # of the rows with a term must have it outside their markup, links and footers
KATAKANA_WORD = regex.compile(r"\p{WB=Katakana}{3,}")
DIGIT = re.compile("[0-9]")


def lowered(texts: pa.Array) -> pa.Array:
    """Put texts in lower case, one letter for one."""
    return pc.utf8_lower(texts)


@dataclass(eq=False)
class Mentions:
    """Some rows' texts as runs of words, and the terms that at least five of the rows mention."""

    are_codes: bool
    vocabulary: pa.Array
    words: np.ndarray  # every word in turn, as its place in the vocabulary
    word_rows: np.ndarray  # the row of each
    cells: pd.Series
    _found: dict[str, np.ndarray] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, cells: pd.Series, are_codes: bool | None = None) -> Self:
        """Split cells of text, which has blanks for missing values.

        >>> Mentions.of(pd.Series(["Card lost.", "discard", "", "my CARD"])).rows_with(" card ").tolist()
        [True, False, False, True]
        """
        are_codes = holds_codes(cells) if are_codes is None else are_codes
        by_row = pc.utf8_split_whitespace(lowered(pa.array(cells.to_numpy(object), pa.large_string())))
        # What stands between two spaces is split further only once, however often it is used.
        chunks = by_row.flatten().dictionary_encode()
        split = [words_in(chunk, are_codes) for chunk in chunks.dictionary.to_pylist()]
        by_chunk = pa.array(split, pa.large_list(pa.large_string())).take(chunks.indices)
        encoded = by_chunk.flatten().dictionary_encode()
        rows = pc.list_parent_indices(by_row).take(pc.list_parent_indices(by_chunk)).to_numpy().astype(np.int32)
        return cls(are_codes, encoded.dictionary, encoded.indices.to_numpy(), rows, cells)

    @property
    def row_count(self) -> int:
        return len(self.cells)

    def rows_with(self, term: str) -> np.ndarray:
        """Mark the rows that mention the term."""
        if term not in self._found:
            first, *further = re.findall("(?=((?:^| )[^ ]+ ?))", term)  # each word, with the spaces beside it
            places = np.flatnonzero(self._fitting(first)[self.words])
            for word in further:
                places = places[self._is_followed[places]] + 1
                places = places[self._fitting(word)[self.words[places]]]
            self._found[term] = np.bincount(self.word_rows[places], minlength=self.row_count) > 0
        return self._found[term]

    def characters_around(self, term: str) -> set[str]:
        """Return the characters of the words that have a one-word term anywhere in them."""
        return set("".join(self.vocabulary.filter(self._fitting(term.strip())).to_pylist()))

    def repeats(self, term: str) -> float:
        """Return how many times a word stands in the average text that has it. For a phrase that is taken as 1."""
        return self._repeats.get(term, 1.0)

    def shown(self, term: str) -> str:
        """Write a term for a reader."""
        if not self.are_codes:
            return term.strip()
        return term.strip().upper() + ("" if term.endswith(" ") else "…")

    @cached_property
    def searched(self) -> np.ndarray:
        """The rows in which terms are found."""
        filled = np.flatnonzero(np.bincount(self.word_rows, minlength=self.row_count))
        return filled[sample_rows(len(filled), SEARCHED_ROWS)]

    @property
    def terms(self) -> list[str]:
        """The terms, the commonest first."""
        return self._search[0]

    @property
    def table(self) -> sparse.csc_matrix:
        """Row × term, with 1 where a searched row mentions the term."""
        return self._search[1]

    def _fitting(self, term: str) -> np.ndarray:
        """Mark the words of the vocabulary in which a one-word term is found."""
        if term.startswith(" "):
            fits = pc.equal if term.endswith(" ") else pc.starts_with
        else:
            fits = pc.ends_with if term.endswith(" ") else pc.match_substring
        return fits(self.vocabulary, term.strip()).to_numpy(zero_copy_only=False)

    @cached_property
    def _searched_places(self) -> np.ndarray:
        return np.flatnonzero(np.isin(self.word_rows, self.searched, kind="table"))

    @cached_property
    def _repeats(self) -> dict[str, float]:
        uses = np.bincount(self.words[self._searched_places], minlength=len(self.vocabulary))
        places = pc.index_in(pa.array([term.strip() for term in self.terms], pa.large_string()), self.vocabulary)
        found = zip(self.terms, places.to_pylist(), self.table.getnnz(axis=0), strict=True)
        return {term: uses[place] / rows for term, place, rows in found if place is not None}

    @cached_property
    def _is_followed(self) -> np.ndarray:
        """For each word in turn, whether its text has another after it."""
        return np.diff(self.word_rows, append=-1) == 0

    @cached_property
    def _search(self) -> tuple[list[str], sparse.csc_matrix]:
        terms, table = self.all_terms()
        rows = table.getnnz(axis=0)
        is_offered = (rows >= MIN_CELL_ROWS) & self._are_own(terms, rows)
        by_rows = np.argsort(-rows, kind="stable")
        kept = by_rows[is_offered[by_rows]][:MAX_TERMS]
        return [terms[at] for at in kept], table[:, kept]

    def _are_own(self, terms: list[str], rows: np.ndarray) -> np.ndarray:
        """Mark the terms that are the writers' own, given how many searched rows mention each."""
        cells = self.cells.iloc[self.searched]
        cleaned = own_words(cells)
        if (cleaned == cells).all():
            return np.ones(len(terms), dtype=bool)
        own_terms, table = Mentions.of(cleaned, self.are_codes).all_terms()
        own_rows = dict(zip(own_terms, table.getnnz(axis=0), strict=True))
        return np.array([own_rows.get(term, 0) for term in terms]) >= MIN_OWN_SHARE * rows

    def all_terms(self) -> tuple[list[str], sparse.csc_matrix]:
        """Return the single terms and the phrases, and the rows that mention each."""
        places = self._searched_places
        by_word = _marks(self.word_rows[places], self.words[places], (self.row_count, len(self.vocabulary)))
        terms, table = self._single_terms(by_word)
        if not self.are_codes:
            phrases, by_phrase = self._phrases(places, by_word.getnnz(axis=0))
            terms, table = terms + phrases, sparse.hstack([table, by_phrase], format="csc")
        return terms, table

    def _single_terms(self, by_word: sparse.csc_matrix) -> tuple[list[str], sparse.csc_matrix]:
        """Return the terms that lie within one word, and the rows that mention each."""
        used = np.flatnonzero(by_word.getnnz(axis=0))
        words_with = defaultdict(list)
        spelled = self.vocabulary.take(used).to_pylist()
        katakana = set(KATAKANA_WORD.findall(" ".join(spelled)))
        for at, word in zip(used.tolist(), spelled, strict=True):
            for term in _pieces(word, katakana) if UNSPACED_RUN.match(word) else _terms_in(word, self.are_codes):
                words_with[term].append(at)
        words = np.array([at for own in words_with.values() for at in own], dtype=int)
        terms = np.repeat(np.arange(len(words_with)), [len(own) for own in words_with.values()])
        return list(words_with), (by_word @ _marks(words, terms, (len(self.vocabulary), len(words_with)))).sign()

    def _phrases(self, places: np.ndarray, rows_with_word: np.ndarray) -> tuple[list[str], sparse.csc_matrix]:
        """Return the pairs of words that keep together, and the rows that mention each."""
        places = places[self._is_followed[places]]
        size = max(len(self.vocabulary), 1)
        pairs, pair_at = np.unique(self.words[places].astype(int) * size + self.words[places + 1], return_inverse=True)
        table = _marks(self.word_rows[places], pair_at, (self.row_count, len(pairs)))
        ends = np.column_stack(np.divmod(pairs, size))
        needed = np.maximum(BOUND_SHARE * rows_with_word[ends].max(axis=1), MIN_CELL_ROWS)
        bound = np.flatnonzero(table.getnnz(axis=0) >= needed)
        spelled = {at: self.vocabulary.take(ends[at]).to_pylist() for at in bound.tolist()}
        phrases = {at: f" {' '.join(words)} " for at, words in spelled.items() if all(map(_is_plain, words))}
        return list(phrases.values()), table[:, list(phrases)]


def term_for(typed: str, are_codes: bool) -> str:
    """Return the term for a typed word or phrase, or "" if it has no word. A last * stands for any ending.

    >>> term_for("Top-up", are_codes=False), term_for("E1*", are_codes=True), term_for("7天前", are_codes=False)
    (' top up ', ' e1', ' 7 天前')
    """
    if not (words := words_in(lowered(pa.array([typed]))[0].as_py(), are_codes)):
        return ""
    start = "" if UNSPACED_RUN.match(words[0]) else " "
    end = "" if UNSPACED_RUN.match(words[-1]) or typed.rstrip().endswith("*") else " "
    return start + " ".join(words) + end


def holds_codes(cells: pd.Series) -> bool:
    """Tell whether most filled cells have a digit in every word."""
    filled = np.flatnonzero(cells != "")
    glanced = cells.iloc[filled[sample_rows(len(filled), GLANCED_ROWS)]]
    coded = sum(all(map(DIGIT.search, cell.split())) and not UNSPACED_RUN.search(cell) for cell in glanced)
    return 2 * coded > len(glanced)


def _marks(down: np.ndarray, across: np.ndarray, shape: tuple[int, int]) -> sparse.csc_matrix:
    """Return a matrix with 1 at each of these places, however often it is listed."""
    return sparse.csc_matrix((np.ones(len(down), dtype=np.float32), (down, across)), shape).sign()


def _is_plain(word: str) -> bool:
    """Tell whether a word can be shown whole."""
    is_readable = re.sub(f"[{JOINERS}]", "", word).isprintable() and any(map(str.isalnum, word))
    return len(word) <= MAX_WORD_LENGTH and is_readable and not UNSPACED_RUN.search(word)


def _terms_in(word: str, is_code: bool) -> list[str]:
    """List a word itself, and a code's families."""
    whole = [f" {word} "] if _is_plain(word) else []
    if not is_code:
        return whole
    prefixes = (word[:length] for length in range(1, min(len(word), MAX_PREFIX_LENGTH) + 1))
    return whole + [f" {prefix}" for prefix in prefixes if prefix[-1].isalnum() and prefix.isprintable()]


def _pieces(run: str, katakana: set[str]) -> list[str]:
    """List the pairs of characters in a run without spaces, and those of the column's katakana words that it holds."""
    length = LETTERS_IN_AN_UNSPACED_WORD
    pairs = [run[at : at + length] for at in range(len(run) - length + 1)]
    parts = (
        word[start:end]
        for word in KATAKANA_WORD.findall(run)
        for start in range(len(word))
        for end in range(start + 1, min(start + MAX_WORD_LENGTH, len(word)) + 1)
    )
    return pairs + [part for part in parts if part in katakana]
