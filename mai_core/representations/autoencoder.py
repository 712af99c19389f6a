"""The autoencoder baseline."""

import copy
from functools import partial
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from mai_core.base.checks import check_whole, make_generator
from mai_core.base.linear import sigmoid
from mai_core.base.records import ARRAY, NUMBER, TEXT, WHOLE, Field, Fields, Many
from mai_core.data.encoding.schema import Rows
from mai_core.data.estimator import Names
from mai_core.representations.base import Representation, note_device, plain_vectors
from mai_core.representations.devices import (
    DEVICE_ERRORS,
    Device,
    FirstStep,
    check_first_step,
    cpu_after,
    is_guarded,
    pick_device,
    trial_rows,
    using,
)

if TYPE_CHECKING:  # torch takes seconds to import
    from torch import Tensor

    from mai_core.representations.optimiser import Adam

BATCH = 128
RATE = 0.01  # Adam's
FIRST_SPREAD = 0.1  # the standard deviation of the first weights
STEPS_PER_CHECK = 100
SETTLED = 0.002  # the share of the table's variance that a further check must still gain


class Autoencoder(Representation):
    """Encode rows by one sigmoid layer, trained to rebuild their plain encoding until the error stops falling.

    Parameters
    ----------
    categorical : list of str, default=None
        The columns to treat as categories. If None, they are guessed.
    continuous : list of str, default=None
        The columns to treat as numbers. If None, they are guessed. When both lists are given, other columns are left
        out.
    embedding_size : int, default=200
        The number of units in the layer, and so the length of the vectors.
    max_steps : int, default=5000
        The most training steps. The error is checked every 100, so this is rounded up to a multiple of 100.
    device : str, default="auto"
        Where to train: "cpu", "cuda", "cuda:1" and so on, or "mps". "auto" takes a GPU if one works. If its first step
        differs from the CPU's, or it fails later, training starts again on the CPU and warns of that.
    random_state : int or None, default=0
        The seed of the first weights and the batches. None gives another result each time.

    Attributes
    ----------
    errors_ : list of float
        The mean squared error at each check, as a share of the table's variance.
    mean_ : ndarray of shape (n_entries,)
        The mean plain encoding, which is taken from each row first.
    weights_ : ndarray of shape (n_entries, embedding_size)
        The layer's weights.
    bias_ : ndarray of shape (embedding_size,)
        The layer's bias.
    n_training_rows_ : int
        The number of rows learned from. A large table is sampled.
    n_features_in_ : int
        The number of columns passed to `fit`, used or not.
    feature_names_in_ : ndarray of str
        Their names, if all of them were text.

    Examples
    --------
    >>> import pandas as pd
    >>> from mai_core import Autoencoder
    >>> table = pd.DataFrame({"age": [21, 25, 23, 61, 66, 64], "plan": ["basic"] * 3 + ["family"] * 3})
    >>> Autoencoder(["plan"], ["age"], embedding_size=4, max_steps=100, device="cpu").fit_transform(table).shape
    (6, 4)
    """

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
        check_whole("embedding_size", self.embedding_size, 1, 4096)
        check_whole("max_steps", self.max_steps)
        device = pick_device(self.device)
        rng = make_generator(self.random_state)
        plain = plain_vectors(self.schema_, rows)
        self.mean_ = plain.mean(axis=0)
        plain -= self.mean_
        entries = plain.shape[1]
        units = self.embedding_size
        start = [
            rng.normal(0, FIRST_SPREAD, (entries, units)),
            np.zeros(units),
            rng.normal(0, FIRST_SPREAD, (units, entries)),
            np.zeros(entries),
        ]
        if is_guarded(self.device, device):
            try:
                check_first_step(partial(_first_step, plain, start), device)
                self._train(plain, start, device, copy.deepcopy(rng))
                if not np.isfinite(self.errors_).all():
                    raise RuntimeError("the error is not a number")
            except DEVICE_ERRORS as error:
                device = cpu_after(device, error)
                self._train(plain, start, device, rng)
        else:
            self._train(plain, start, device, rng)
        note_device(self, device.note)

    def _train(self, plain: np.ndarray, start: list[np.ndarray], device: Device, rng: np.random.Generator) -> None:
        """Train from the weights `start` on the centred plain rows, in place of any earlier training."""
        import torch

        from mai_core.representations.optimiser import Adam, seeded_generator

        variance = _variance(plain)
        self.errors_: list[float] = []
        with using(device):
            data = torch.as_tensor(plain, device=device.name)
            generator = seeded_generator(rng, device.name)
            optimiser = Adam(start, device.name)
            while len(self.errors_) * STEPS_PER_CHECK < self.max_steps and not self._settled():
                total = torch.zeros((), device=device.name)
                for _ in range(STEPS_PER_CHECK):
                    batch = data[torch.randint(len(data), (BATCH,), generator=generator, device=device.name)]
                    total += _step(optimiser, batch, variance)
                self.errors_.append(float(total) / STEPS_PER_CHECK)
            self.weights_, self.bias_ = optimiser.arrays()[:2]

    def _settled(self) -> bool:
        """Tell whether the last two checks gained too little on the earlier ones."""
        return len(self.errors_) > 2 and min(self.errors_[:-2]) - min(self.errors_[-2:]) < SETTLED

    def _transform(self, rows: Rows) -> np.ndarray:
        return sigmoid((plain_vectors(self.schema_, rows) - self.mean_) @ self.weights_ + self.bias_)


def _variance(plain: np.ndarray) -> float:
    return max(float(plain.var(axis=0).mean()), 1e-12)


def _step(optimiser: "Adam", batch: "Tensor", variance: float) -> "Tensor":
    """Learn from one batch, and return its error as a share of the table's variance."""
    import torch

    encoder, bias, decoder, offset = optimiser.weights
    rebuilt = (torch.sigmoid(batch @ encoder + bias) - 0.5) @ decoder + offset
    loss = torch.nn.functional.mse_loss(rebuilt, batch) / variance
    optimiser.step(loss, RATE)
    return loss.detach()


def _first_step(plain: np.ndarray, start: list[np.ndarray], device: Device) -> FirstStep:
    """Take one step with an optimiser that is then thrown away."""
    import torch

    from mai_core.representations.optimiser import Adam

    with using(device):
        optimiser = Adam(start, device.name)
        batch = torch.as_tensor(plain[trial_rows(len(plain))], device=device.name)
        _step(optimiser, batch, _variance(plain))
        return FirstStep(start, optimiser.arrays(), optimiser.moments())
