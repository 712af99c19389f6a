"""Training by the `paper` and `authors` recipes. Tensors are stacked by instructor: index 0 is plain, 1 is coupled."""

import numpy as np
import torch
from torch import Tensor

from mai_core.representations.devices import Device, using
from mai_core.representations.mai.training.config import Checkpoint, TrainingConfig
from mai_core.representations.optimiser import Adam, seeded_generator


def paper_loss(hidden: Tensor, metric: Tensor, spread: bool) -> tuple[Tensor, Tensor]:
    """Return each instructor's loss by Eq. 10 to 13, and its orders. `hidden` is 2 × 3 × triplet × unit."""
    reference, first, second = hidden.unbind(1)

    # Each instructor orders the triplet in its own hidden layer, and teaches that order to the other.
    with torch.no_grad():
        first_is_farther = ((reference - first) ** 2).sum(-1) > ((reference - second) ** 2).sum(-1)
    taught = first_is_farther.flip(0)[..., None]
    nearer = torch.where(taught, second, first)
    farther = torch.where(taught, first, second)
    if spread:
        nearer = 2 * nearer.detach() - nearer  # the same value, with its gradient reversed

    # The logistic loss on the difference of the two distances, under the instructor's learned metric.
    margin = (((reference - farther) @ metric) ** 2).sum(-1) - (((reference - nearer) @ metric) ** 2).sum(-1)
    return torch.nn.functional.softplus(-margin).mean(1), first_is_farther


class PublishedTrainer:
    """The `Trainer` of the published recipes. The rows stay on the device, and only a check reads anything back."""

    def __init__(
        self, config: TrainingConfig, start: list[np.ndarray], device: Device, rng: np.random.Generator
    ) -> None:
        self.config = config
        self.device = device
        self.batches = config.batches.moved(lambda array: torch.tensor(array, device=device.name))
        self.optimiser = Adam(start, device.name, config.recipe.weight_decay)
        self.generator = seeded_generator(rng, device.name)
        self.checked_rows = self._draw()

    def _draw(self) -> Tensor:
        rows = len(self.batches.plain)
        drawn = (3 * self.config.batch_size,)
        return torch.randint(rows, drawn, generator=self.generator, device=self.device.name)

    def _losses(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        *weights, biases, metrics = self.optimiser.weights
        layers = zip(biases, self.batches[rows], weights, strict=True)
        hidden = torch.sigmoid(torch.stack([torch.addmm(*layer) for layer in layers]))
        return paper_loss(hidden.unflatten(1, (3, -1)), metrics, self.config.recipe.spread)

    def step(self, number: int, rows: np.ndarray | None = None) -> None:
        with using(self.device):
            batch = self._draw() if rows is None else torch.tensor(rows, device=self.device.name)
            losses, _ = self._losses(batch)
            self.optimiser.step(losses.sum(), self.config.rate_at(number))

    def weights(self) -> list[np.ndarray]:
        with using(self.device):
            return self.optimiser.arrays()

    def checkpoint(self) -> Checkpoint:
        with using(self.device):
            return Checkpoint(
                moments=self.optimiser.moments(),
                steps_taken=self.optimiser.steps_taken,
                generator_state=self.generator.get_state(),
                checked_rows=self.checked_rows.to("cpu", copy=True).numpy(),
            )

    def restore(self, checkpoint: Checkpoint) -> None:
        with using(self.device):
            self.optimiser.restore(checkpoint.moments, checkpoint.steps_taken)
            self.generator.set_state(checkpoint.generator_state)
            self.checked_rows = torch.tensor(checkpoint.checked_rows, device=self.device.name)

    def measure(self) -> tuple[float, float, float]:
        with using(self.device), torch.no_grad():
            losses, orders = self._losses(self.checked_rows)
            plain, coupled = losses.tolist()
            return plain, coupled, float((orders[0] == orders[1]).float().mean())
