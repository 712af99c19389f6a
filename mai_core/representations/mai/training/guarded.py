"""Training on a GPU that nobody asked for by name, with the CPU ready to take over."""

import copy
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np

from mai_core.representations.devices import (
    CPU,
    DEVICE_ERRORS,
    Device,
    FirstStep,
    check_first_step,
    cpu_after,
    trial_rows,
)
from mai_core.representations.mai.training.config import Checkpoint, Trainer, TrainingConfig

MakeTrainer = Callable[[TrainingConfig, list[np.ndarray], Device, np.random.Generator], Trainer]
Outcome = TypeVar("Outcome")


class GuardedTrainer:
    """A `Trainer` that moves to the CPU if the GPU's first step is wrong, or if the GPU fails later.

    Nothing can be read from a device that has failed. So a copy of the state stays on the host from each time that the
    weights were read, and the CPU repeats the steps since then.
    """

    def __init__(
        self,
        make: MakeTrainer,
        config: TrainingConfig,
        start: list[np.ndarray],
        device: Device,
        rng: np.random.Generator,
    ) -> None:
        self.device = device
        self._make = partial(make, config)
        self._config = config
        self._rng = rng  # each trainer gets a copy, so that the CPU draws what it would have drawn alone
        self._safe_weights = start
        self._safe_checkpoint: Checkpoint | None = None
        self._steps_since: list[int] = []
        try:
            check_first_step(self._first_step, device)
            self._trainer = self._new_trainer(device)
        except DEVICE_ERRORS as error:
            self._move_to_cpu(error)

    def step(self, number: int, rows: np.ndarray | None = None) -> None:
        self._guarded(lambda trainer: trainer.step(number, rows))
        self._steps_since.append(number)

    def checkpoint(self) -> Checkpoint:
        return self._guarded(lambda trainer: trainer.checkpoint())

    def restore(self, checkpoint: Checkpoint) -> None:
        self._safe_checkpoint = checkpoint
        try:
            self._trainer.restore(checkpoint)
        except DEVICE_ERRORS as error:
            self._move_to_cpu(error)

    def weights(self) -> list[np.ndarray]:
        weights, checkpoint = self._guarded(lambda trainer: (trainer.weights(), trainer.checkpoint()))
        self._safe_weights = weights
        self._safe_checkpoint = checkpoint
        self._steps_since = []
        return weights

    def measure(self) -> tuple[float, float, float]:
        figures = self._guarded(lambda trainer: trainer.measure())
        if self.device.kind == "cpu" or np.isfinite(figures).all():
            return figures
        # Only the CPU can tell whether the device or the learning rate is to blame.
        self._move_to_cpu(RuntimeError("the loss is not a number"))
        return self._trainer.measure()

    def _new_trainer(self, device: Device) -> Trainer:
        return self._make(self._safe_weights, device, copy.deepcopy(self._rng))

    def _first_step(self, device: Device) -> FirstStep:
        """Take one step with a trainer that is then thrown away."""
        trainer = self._new_trainer(device)
        trainer.step(0, trial_rows(len(self._config.batches.plain)))
        return FirstStep(self._safe_weights, trainer.weights(), trainer.checkpoint().moments)

    def _guarded(self, work: Callable[[Trainer], Outcome]) -> Outcome:
        try:
            return work(self._trainer)
        except DEVICE_ERRORS as error:
            if self.device.kind == "cpu":
                raise
            self._move_to_cpu(error)
        return work(self._trainer)

    def _move_to_cpu(self, error: Exception) -> None:
        self.device = cpu_after(self.device, error)
        self._trainer = self._new_trainer(CPU)
        # A published recipe's checkpoint holds the device's own generator, so there the optimiser starts afresh.
        if self._safe_checkpoint and self._config.recipe.guided:
            self._trainer.restore(self._safe_checkpoint)
        for number in self._steps_since:
            self._trainer.step(number)
