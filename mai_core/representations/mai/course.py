"""What training reads, and the one shape of both trainers."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from mai_core.representations.mai.recipes import Recipe
from mai_core.representations.mai.views import Norm, ViewBatches


@dataclass
class Course:
    recipe: Recipe
    batches: ViewBatches
    norms: list[Norm]
    guide: np.ndarray | None
    batch_size: int
    learning_rate: float

    def rate_at(self, step: int) -> float:
        return self.recipe.rate_at(step, self.learning_rate)


class Trainer(Protocol):
    def step(self, number: int) -> None: ...

    def weights(self) -> list[np.ndarray]:
        """A copy on the host: the plain weights, the coupled weights, both biases and both metrics."""

    def measure(self) -> tuple[float, float, float]:
        """Both losses and the share of triplets that the instructors order alike, always on the same rows."""
