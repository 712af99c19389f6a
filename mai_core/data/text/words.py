"""A column of free text as its distinct texts, and those as words."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from mai_core.reading.values.columns import as_text

LONGEST_TEXT = 2_000  # characters; the rest of a longer cell is not read
# Taken off the ends of a word. Those inside it stay, as in "E11.2" and "don't".
PUNCTUATION = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~¡¿«»“”„‘’…–—。、！？，；：（）"


def distinct_texts(cells: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Return each cell's position among some distinct texts, or −1 for a missing value, and those texts.

    They are a categorical column's own categories, which all its slices share, so some may be unused.
    """
    if isinstance(cells.dtype, pd.CategoricalDtype) and isinstance(cells.cat.categories.dtype, pd.StringDtype):
        return cells.cat.codes.to_numpy(), cells.cat.categories
    texts = as_text(cells)
    return pd.factorize(texts.mask(texts.str.strip() == ""))


def cut(texts: pd.Index) -> pa.Array:
    """Return the part of each text that is read."""
    return pc.utf8_slice_codeunits(pa.array(texts.to_numpy(object), pa.large_string()), 0, LONGEST_TEXT)


@dataclass
class Words:
    """The words of some texts, in lower case and in their order."""

    vocabulary: list[str]
    codes: np.ndarray  # of every word in turn, in the vocabulary
    starts: np.ndarray  # of each text among the codes, and last their number

    @classmethod
    def of(cls, texts: pd.Index) -> Self:
        """Split at white space.

        >>> Words.of(pd.Index(["Card lost, card found!", "?", "E11.2"])).counts.toarray().tolist()
        [[2.0, 1.0, 1.0, 0.0], [0.0, 0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]]
        """
        by_text = pc.utf8_split_whitespace(pc.utf8_lower(cut(texts)))
        words = pc.utf8_trim(by_text.flatten(), PUNCTUATION)
        is_word = pc.not_equal(words, "")
        encoded = words.filter(is_word).dictionary_encode()
        words_before = np.append(0, np.cumsum(is_word.to_numpy(zero_copy_only=False)))
        return cls(encoded.dictionary.to_pylist(), encoded.indices.to_numpy(), words_before[by_text.offsets.to_numpy()])

    @property
    def counts(self) -> sparse.csr_matrix:
        """Text × word. A repeated word has an entry for each time, which products and `sum_duplicates` add up."""
        ones = np.ones(len(self.codes), dtype=np.float32)
        shape = (len(self.starts) - 1, len(self.vocabulary))
        return sparse.csr_matrix((ones, self.codes.copy(), self.starts.copy()), shape=shape)
