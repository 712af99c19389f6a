from typing import ClassVar

import numpy as np

from mai_core.base.checks import check_whole, make_generator
from mai_core.base.linear import sigmoid
from mai_core.base.records import ARRAY, NUMBER, TEXT, WHOLE, Field, Fields, Many
from mai_core.data.estimator import Names
from mai_core.data.schema import Rows
from mai_core.representations.base import Representation, plain_vectors
from mai_core.representations.devices import pick_device, using

BATCH = 128
RATE = 0.01
STEPS_PER_CHECK = 100
SETTLED = 0.002  # the share of the table's variance that a further check must still gain


class Autoencoder(Representation):
    """One sigmoid layer trained to rebuild the plain encoding, until the error stops falling."""

    _saved_as = "autoencoder"
    _saved_fields: ClassVar[Fields] = {
        "embedding_size": WHOLE,
        "max_steps": WHOLE,
        "device": TEXT,
        "random_state": WHOLE,
        "mean": Field(ARRAY, "mean_"),
        "weights": Field(ARRAY, "weights_"),
        "bias": Field(ARRAY, "bias_"),
        "errors": Field(Many(NUMBER), "errors_"),
    }

    def __init__(
        self,
        categorical: Names = None,
        continuous: Names = None,
        embedding_size: int = 200,
        max_steps: int = 5_000,
        device: str = "auto",
        random_state: int | None = 0,
    ) -> None:
        super().__init__(categorical, continuous)
        self.embedding_size = embedding_size
        self.max_steps = max_steps
        self.device = device
        self.random_state = random_state

    def _fit(self, rows: Rows) -> None:
        import torch

        from mai_core.representations.optimiser import Adam, seeded_generator

        check_whole("embedding_size", self.embedding_size, 1, 4096)
        check_whole("max_steps", self.max_steps)
        device, rng = pick_device(self.device), make_generator(self.random_state)
        plain = plain_vectors(self.schema_, rows)
        self.mean_ = plain.mean(axis=0)
        plain -= self.mean_
        variance = max(float(plain.var(axis=0).mean()), 1e-12)
        shape = (plain.shape[1], self.embedding_size)
        start = [rng.normal(0, 0.1, shape), np.zeros(shape[1]), rng.normal(0, 0.1, shape[::-1]), np.zeros(shape[0])]
        self.errors_: list[float] = []
        with using(device):
            data, generator = torch.as_tensor(plain, device=device.name), seeded_generator(rng, device.name)
            optimiser = Adam(start, device.name)
            encoder, bias, decoder, offset = optimiser.weights
            while len(self.errors_) * STEPS_PER_CHECK < self.max_steps and not self._settled():
                total = torch.zeros((), device=device.name)
                for _ in range(STEPS_PER_CHECK):
                    batch = data[torch.randint(len(data), (BATCH,), generator=generator, device=device.name)]
                    rebuilt = (torch.sigmoid(batch @ encoder + bias) - 0.5) @ decoder + offset
                    loss = torch.nn.functional.mse_loss(rebuilt, batch) / variance
                    optimiser.step(loss, RATE)
                    total += loss.detach()
                self.errors_.append(float(total) / STEPS_PER_CHECK)
            self.weights_, self.bias_ = optimiser.arrays()[:2]

    def _settled(self) -> bool:
        return len(self.errors_) > 2 and min(self.errors_[:-2]) - min(self.errors_[-2:]) < SETTLED

    def _transform(self, rows: Rows) -> np.ndarray:
        return sigmoid((plain_vectors(self.schema_, rows) - self.mean_) @ self.weights_ + self.bias_)
