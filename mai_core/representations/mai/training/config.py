"""What training reads, and the one shape of both trainers."""

from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from mai_core.representations.devices import Device
from mai_core.representations.mai.recipes import Recipe
from mai_core.representations.mai.views import Norm, ViewBatches


@dataclass
class TrainingConfig:
    """The rows and the schedule of one training."""

    recipe: Recipe
    batches: ViewBatches
    norms: list[Norm]
    guide: np.ndarray | None  # a vector for each row; the published recipes have none
    batch_size: int
    learning_rate: float

    def rate_at(self, step: int) -> float:
        return self.recipe.rate_at(step, self.learning_rate)


@dataclass(frozen=True)
class Checkpoint:
    """All that a trainer holds beside its weights and its config, copied to the host.

    It is about twice the size of the weights, whatever the number of rows.
    """

    moments: list[np.ndarray]  # Adam's running averages
    steps_taken: int  # by that Adam, which corrects its averages by their age
    generator_state: Any
    checked_rows: np.ndarray


class Trainer(Protocol):
    """Holds the weights on a device, and improves them a step at a time."""

    device: Device

    def step(self, number: int, rows: np.ndarray | None = None) -> None:
        """Learn from these rows, or else from a random batch, at the learning rate of the step with this number."""

    def checkpoint(self) -> Checkpoint:
        """Return what another trainer needs to take exactly the steps that this one would."""

    def restore(self, checkpoint: Checkpoint) -> None:
        """Take over from a trainer with the same config, weights and kind of device. `checkpoint` is only read."""

    def weights(self) -> list[np.ndarray]:
        """Return a copy on the host: the plain weights, the coupled weights, both biases and both metrics."""

    def measure(self) -> tuple[float, float, float]:
        """Return both losses and the share of triplets that the instructors order alike, always on the same rows."""
