from typing import ClassVar

import numpy as np

from mai_core.base.checks import check_number
from mai_core.base.records import NUMBER, Field, Fields
from mai_core.data.estimator import Names
from mai_core.data.schema import Rows
from mai_core.representations.base import Representation
from mai_core.representations.coupling import COUPLING, coupled_scales, fit_coupling


class CoupledEncoding(Representation):
    """The paper's Eq. 1 to 4: entry (i, v) is aᵢ where the density p(aᵢ, v) reaches `tau`, else `lam`·aᵢ."""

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

    def _transform(self, rows: Rows) -> np.ndarray:
        coupled = self.coupling_.batches(self.schema_.scaled(rows.values), rows.codes)[:]
        return coupled * coupled_scales(self.schema_, self.coupling_)
