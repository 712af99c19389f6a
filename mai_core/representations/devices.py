"""Choosing where to train, and the optimiser that both networks use there."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np
import torch
from torch.optim.adam import adam

from mai_core.base.errors import DeviceMemoryError, InputError, quote

ADAM: dict[str, Any] = {"fused": True, "amsgrad": False, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "maximize": False}
_MPS_TURN = threading.RLock()  # all threads share one Metal command queue, which takes one at a time


def available_devices() -> list[str]:
    """Best first."""
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    return [name for name, there in present.items() if there]


def pick_device(asked: str) -> torch.device:
    present = available_devices()
    name = present[0] if asked == "auto" else str(asked)
    if name not in present + [f"cuda:{index}" for index in range(torch.cuda.device_count())]:
        hint = " CUDA needs an NVIDIA GPU and a CUDA build of torch." if name.startswith("cuda") else ""
        raise InputError(
            f"The device {quote(asked)} is not available here. Choose auto or {' or '.join(present)}.{hint}"
        )
    return torch.device(name)


@contextmanager
def using(device: torch.device) -> Iterator[None]:
    """Around all work on a device, so that running out of memory gets a clear message."""
    try:
        with _MPS_TURN if device.type == "mps" else nullcontext():
            yield
    except RuntimeError as error:
        if not isinstance(error, torch.OutOfMemoryError) and "out of memory" not in str(error):
            raise
        raise DeviceMemoryError(
            f"The {device.type.upper()} device ran out of memory. "
            "Train on the CPU, or lower the embedding size or the batch."
        ) from None


def seeded_generator(rng: np.random.Generator, device: torch.device) -> torch.Generator:
    return torch.Generator(device).manual_seed(int(rng.integers(2**62)))


class Adam:
    """torch's fused Adam, without the `Optimizer` class, whose first use imports the compiler for seconds."""

    def __init__(self, start: Sequence[np.ndarray], device: torch.device, decay: float = 0) -> None:
        self.weights = [torch.tensor(array, dtype=torch.float32, device=device, requires_grad=True) for array in start]
        self.decay = decay
        self._means = [torch.zeros_like(weight) for weight in self.weights]
        self._squares = [torch.zeros_like(weight) for weight in self.weights]
        self._steps = [torch.zeros((), device=device) for _ in self.weights]

    def step(self, loss: torch.Tensor, rate: float) -> None:
        gradients = [gradient.contiguous() for gradient in torch.autograd.grad(loss, self.weights)]
        with torch.no_grad():
            adam(
                self.weights,
                gradients,
                self._means,
                self._squares,
                [],
                self._steps,
                lr=rate,
                weight_decay=self.decay,
                **ADAM,
            )

    def arrays(self) -> list[np.ndarray]:
        """A copy of the weights on the host."""
        return [weight.detach().to("cpu", copy=True).numpy() for weight in self.weights]
