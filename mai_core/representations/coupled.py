"""The coupled encoding baseline: MAI's second view, with no training."""

from typing import ClassVar

import numpy as np

from mai_core.base.checks import check_number
from mai_core.base.records import NUMBER, Field, Fields
from mai_core.data.encoding.schema import Rows
from mai_core.data.estimator import Names
from mai_core.representations.base import Representation
from mai_core.representations.coupling import COUPLING, coupled_scales, fit_coupling, narrowed_coupling_note


class CoupledEncoding(Representation):
    """Encode rows as each number times a gate for each category: Eq. 1 to 4 of the MAI paper.

    Entry (i, v) is the scaled number aᵢ where the density p(aᵢ, v) reaches `tau`, and else `lam`·aᵢ. With no
    categorical column, the numbers' quartiles stand in for categories. With no continuous one, each cell becomes its
    similarity to every category of its column.

    Parameters
    ----------
    categorical : list of str, default=None
        The columns to treat as categories. If None, they are guessed.
    continuous : list of str, default=None
        The columns to treat as numbers. If None, they are guessed. When both lists are given, other columns are left
        out.
    tau : float, default=0.02
        τ, the density that a number and a category must reach together for their gate to open; at least 0.
    lam : float, default=0.1
        λ, the share of a number that passes a closed gate, from 0 to 1. It is also how much the rows of other
        categories add to a category's density.

    Attributes
    ----------
    n_training_rows_ : int
        The number of rows learned from. A large table is sampled.
    n_features_in_ : int
        The number of columns passed to `fit`, used or not.
    feature_names_in_ : ndarray of str
        Their names, if all of them were text.

    Examples
    --------
    >>> import pandas as pd
    >>> from mai_core import CoupledEncoding
    >>> table = pd.DataFrame({"age": [21, 25, 23, 61, 66, 64], "plan": ["basic"] * 3 + ["family"] * 3})
    >>> CoupledEncoding(["plan"], ["age"]).fit_transform(table).shape  # one number × two categories
    (6, 2)
    """

    _saved_as = "coupled"
    _saved_fields: ClassVar[Fields] = {"tau": NUMBER, "lam": NUMBER, "coupling": Field(COUPLING, "coupling_")}

    def __init__(
        self, categorical: Names = None, continuous: Names = None, tau: float = 0.02, lam: float = 0.1
    ) -> None:
        super().__init__(categorical, continuous)
        self.tau = tau
        self.lam = lam

    def _fit(self, rows: Rows) -> None:
        check_number("tau", self.tau, 0)
        check_number("lam", self.lam, 0, 1)
        values = self.schema_.scaled(rows.values)
        self.coupling_ = fit_coupling(self.schema_, values, rows.codes, "density", self.tau, self.lam)

    def _narrowing_note(self) -> str:
        note = narrowed_coupling_note(self.schema_, self.coupling_)
        return note and f"{note} The other numbers do not count. Choose another method to use them all."

    def _transform(self, rows: Rows) -> np.ndarray:
        coupled = self.coupling_.batches(self.schema_.scaled(rows.values), rows.codes)[:]
        return coupled * coupled_scales(self.schema_, self.coupling_)
