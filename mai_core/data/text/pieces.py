"""The built-in encoder, which compares texts by the short runs of characters in their words.

That takes any language, tolerates typing slips, and finds the families of codes. It keeps no word or piece of one: only
the hashes of pieces that many rows have.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from mai_core.base.records import ARRAY, Record
from mai_core.data.text.cleaning import CLEANER, Cleaner
from mai_core.data.text.words import Words

LENGTHS = (2, 4)  # of the shortest and longest piece, with the spaces around a word
HASHES = 2**20
MAX_PIECES = 10_000
MIN_ROWS = 5  # that must have a piece, for it to be kept
DIMENSIONS = 30


@dataclass(eq=False)
class Pieces:
    """TF-IDF of the pieces, on its leading axes."""

    hashes: np.ndarray  # of the pieces that are kept, in order
    loadings: np.ndarray  # piece × axis, with the pieces' IDF
    cleaner: Cleaner | None

    @classmethod
    def fit(cls, texts: pd.Index, rows: np.ndarray, cleaner: Cleaner) -> Self:
        """Learn from distinct texts that `cleaner` has cleaned, given how many rows have each."""
        words = Words.of(texts)
        counts = words.counts @ _pieces(words.vocabulary)  # text × hash

        # Keep the pieces that the most rows have.
        rows_with = counts.sign().T @ rows
        common = np.flatnonzero(rows_with >= MIN_ROWS)
        hashes = np.sort(common[np.argsort(-rows_with[common], kind="stable")[:MAX_PIECES]])
        if not len(hashes):
            return cls(hashes, np.zeros((0, 1), dtype=np.float32), cleaner)

        # Latent semantic analysis: a truncated SVD of the TF-IDF, in which a text counts once for each of its rows.
        idf = np.log((rows.sum() + 1) / rows_with[hashes]).astype(np.float32)
        weighted = sparse.diags(np.sqrt(rows, dtype=np.float32)) @ normalize(counts[:, hashes] @ sparse.diags(idf))
        _, _, axes = randomized_svd(weighted, min(DIMENSIONS, *weighted.shape), n_iter=3, random_state=0)
        return cls(hashes, (idf[:, None] * axes.T).astype(np.float32), cleaner)

    def vectors(self, texts: pd.Index) -> np.ndarray:
        """Return a vector of length 1 for each text, or of zeros if it has no known piece."""
        words = Words.of(texts)
        of_words = _pieces(words.vocabulary)[:, self.hashes] @ self.loadings
        return normalize(words.counts @ of_words)


def _pieces(vocabulary: list[str]) -> sparse.csr_matrix:
    """Count each word's pieces: word × hash."""
    if not vocabulary:
        return sparse.csr_matrix((0, HASHES), dtype=np.float32)
    hasher = HashingVectorizer(
        analyzer="char_wb", ngram_range=LENGTHS, n_features=HASHES, alternate_sign=False, norm=None, dtype=np.float32
    )
    return hasher.transform(vocabulary)


PIECES = Record("pieces", Pieces, {"hashes": ARRAY, "loadings": ARRAY, "cleaner": CLEANER})
