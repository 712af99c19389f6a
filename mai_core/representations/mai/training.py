"""The training loop. The rows stay on the device, and only a check reads anything back."""

from dataclasses import dataclass

import numpy as np
import torch

from mai_core.representations.devices import Adam, seeded_generator, using
from mai_core.representations.mai.losses import guided_loss, paper_loss
from mai_core.representations.mai.recipes import Recipe
from mai_core.representations.mai.views import Norm, ViewBatches


@dataclass
class Lesson:
    """Everything that training reads."""

    recipe: Recipe
    batches: ViewBatches
    norms: list[Norm]
    guide: np.ndarray | None
    batch_size: int
    learning_rate: float


class Trainer:
    """`start` holds the plain weights, the coupled weights, both biases and both metrics."""

    def __init__(self, lesson: Lesson, start: list[np.ndarray], device: torch.device, rng: np.random.Generator) -> None:
        def moved(array: np.ndarray) -> torch.Tensor:
            return torch.tensor(array, device=device)

        self.recipe, self.learning_rate, self.device = lesson.recipe, lesson.learning_rate, device
        self.batches = lesson.batches.moved(moved)
        self.norms = [(moved(centre), scale) for centre, scale in lesson.norms]
        self.guide = None if lesson.guide is None else moved(lesson.guide)
        self.rows_per_step = lesson.batch_size * (1 if self.recipe.guided else 3)
        self.optimiser = Adam(start, device, self.recipe.weight_decay)
        self.generator = seeded_generator(rng, device)
        self.checked_rows = self._draw()

    def _draw(self) -> torch.Tensor:
        rows = len(self.batches.plain)
        return torch.randint(rows, (self.rows_per_step,), generator=self.generator, device=self.device)

    def _losses(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        *weights, biases, metrics = self.optimiser.weights
        logits = [
            torch.addmm(bias, view - centre, weight, alpha=1 / scale)
            for view, (centre, scale), weight, bias in zip(self.batches[rows], self.norms, weights, biases, strict=True)
        ]
        hidden = torch.sigmoid(torch.stack(logits))
        if self.guide is not None:
            return guided_loss(hidden, metrics, self.guide[rows])
        return paper_loss(hidden.unflatten(1, (3, -1)), metrics, self.recipe.spread)

    def step(self, number: int) -> None:
        with using(self.device):
            losses, _ = self._losses(self._draw())
            self.optimiser.step(losses.sum(), self.recipe.rate_at(number, self.learning_rate))

    def weights(self) -> list[np.ndarray]:
        with using(self.device):
            return self.optimiser.arrays()

    def measure(self) -> tuple[float, float, float]:
        """Both losses and the share of triplets that the instructors order alike, always on the same rows."""
        with using(self.device), torch.no_grad():
            losses, orders = self._losses(self.checked_rows)
            plain, coupled = losses.tolist()
            return plain, coupled, float((orders[0] == orders[1]).float().mean())
