"""What turns texts into vectors, and the one that a column's spec asks for."""

from typing import TYPE_CHECKING, Protocol

import numpy as np
import pandas as pd

from mai_core.base.records import OneOf
from mai_core.data.text.pieces import PIECES, Pieces
from mai_core.data.text.pretrained import PRETRAINED, Pretrained

if TYPE_CHECKING:
    from mai_core.data.columns.specs import ColumnSpec


class Encoder(Protocol):
    def vectors(self, texts: pd.Index) -> np.ndarray:
        """Return a vector of length 1 for each text, or of zeros for one that says nothing to it."""


def fit_encoder(texts: pd.Index, rows: np.ndarray, spec: "ColumnSpec") -> Encoder:
    """Make the column's encoder from some distinct texts, given how many rows have each."""
    return spec.text_model or Pieces.fit(texts, rows)


ENCODER = OneOf(lambda: {Pieces: PIECES, Pretrained: PRETRAINED})
