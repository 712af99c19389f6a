"""Choosing where to train. torch takes seconds to import, so it is left alone on a machine with no sign of a GPU."""

import platform
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mai_core.base.errors import DeviceMemoryError, InputError, quote

OUT_OF_MEMORY = ("out of memory", "can't allocate memory", "not enough memory", "_alloc_failed", "invalid buffer size")
CPU_BUILD = (
    "This machine has an NVIDIA GPU, but its torch is a CPU build. To use the GPU, install the CUDA build with the "
    "command that pytorch.org gives, and start again."
)
OLD_DRIVER = (
    "This machine has an NVIDIA GPU that torch cannot reach. Update the driver, or install a torch for its CUDA."
)
# Under WSL every maker's GPU is /dev/dxg, so only the makers' own files tell which it is.
NVIDIA_FILES = ("/dev/nvidiactl", "/usr/lib/wsl/lib/nvidia-smi")
AMD_FILES = ("/dev/kfd", "/opt/rocm")
# torch raises TypeError for a type that a device lacks, and AssertionError for a device that its build lacks.
DEVICE_ERRORS = (RuntimeError, TypeError, AssertionError, DeviceMemoryError)
TRIAL_ROWS = 96  # a multiple of 3, for triplets
MAX_DISAGREEMENT = 0.05  # of a step's size; rounding alone can turn the few weights whose gradient is near 0
_MPS_TURN = threading.RLock()  # all threads share one Metal command queue, which takes one at a time


class Device(NamedTuple):
    name: str  # such as cpu, cuda or cuda:1
    note: str = ""  # why a GPU that is there was not taken

    @property
    def kind(self) -> str:
        return self.name.partition(":")[0]


CPU = Device("cpu")


class FirstStep(NamedTuple):
    """What one step of Adam did, copied to the host."""

    before: list[np.ndarray]
    after: list[np.ndarray]
    moments: list[np.ndarray]  # the mean gradients, and then as many arrays of their squares

    @property
    def moves(self) -> np.ndarray:
        return np.concatenate([(new - old).ravel() for old, new in zip(self.before, self.after, strict=True)])

    @property
    def gradients(self) -> np.ndarray:
        return np.concatenate([mean.ravel() for mean in self.moments[: len(self.moments) // 2]])


def has_nvidia_driver() -> bool:
    return bool(shutil.which("nvidia-smi")) or any(Path(name).exists() for name in NVIDIA_FILES)


def may_have_gpu() -> bool:
    is_apple = (sys.platform, platform.machine()) == ("darwin", "arm64")
    return is_apple or has_nvidia_driver() or any(Path(name).exists() for name in AMD_FILES) or "torch" in sys.modules


def reported_gpus() -> list[str]:
    """Return the kinds of GPU that torch reports, best first. That includes a card it has no kernels for."""
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    return [name for name, there in present.items() if there]


def pick_device(asked: str) -> Device:
    """Return the device that was asked for, or for "auto" the best one that works."""
    if asked == "cpu" or (asked == "auto" and not may_have_gpu()):
        return Device("cpu")
    import torch

    gpus = reported_gpus()
    note = ""
    if has_nvidia_driver() and "cuda" not in gpus:
        note = OLD_DRIVER if torch.version.cuda else CPU_BUILD
    if asked == "auto":
        for name in gpus:
            if not (note := _fault(name)):
                return Device(name)
        return Device("cpu", note and f"Training is on the CPU. {note}")
    if asked not in gpus + [f"cuda:{index}" for index in range(torch.cuda.device_count())]:
        hint = note
        if not hint and str(asked).startswith("cuda"):
            hint = "CUDA needs an NVIDIA GPU and a CUDA build of torch."
        choices = " or ".join(["auto", *gpus, "cpu"])
        raise InputError(f"The device {quote(asked)} is not available here. Choose {choices}. {hint}".strip())
    if fault := _fault(asked):
        raise InputError(f"{fault} Or choose the device cpu.")
    return Device(asked)


def is_guarded(asked: str, device: Device) -> bool:
    """Tell whether the CPU is to check this device and stand in for it. One that was asked for by name is trusted."""
    return asked == "auto" and device.kind != "cpu"


def trial_rows(n_rows: int) -> np.ndarray:
    """Return the batch for a first step. It is drawn on the host, since each device's generator differs."""
    return np.random.default_rng(0).integers(n_rows, size=TRIAL_ROWS)


def check_first_step(take_step: Callable[[Device], FirstStep], device: Device) -> None:
    """Take the same step on the device and on the CPU, and raise `RuntimeError` unless they agree."""
    found = take_step(device)
    expected = take_step(CPU)
    # Adam's first move shows only the signs of the gradients, so those are compared too.
    for own, right in ((found.moves, expected.moves), (found.gradients, expected.gradients)):
        agrees = np.abs(own - right).sum() <= MAX_DISAGREEMENT * np.abs(right).sum()
        if not agrees:
            raise RuntimeError("its first step of training differs from the CPU's")


def cpu_after(device: Device, error: Exception) -> Device:
    """Return the CPU, with a note on why it took over from this device."""
    cause = "out of memory" if isinstance(error, DeviceMemoryError) else str(error).strip().partition("\n")[0]
    return Device(
        "cpu",
        f"The {device.kind.upper()} device failed: {quote(cause, 120)}. Training went on with the CPU. "
        "Choose the device cpu to start there.",
    )


def _fault(name: str) -> str:
    """Try a small real operation on a device, and say what goes wrong, if anything does."""
    import torch

    try:
        with using(Device(name)):
            square = torch.ones((8, 8), device=name)
            torch.tanh(square @ square).cpu()
    except DeviceMemoryError:
        return f"The {name.upper()} device has no memory free. Close the programs that use it."
    except DEVICE_ERRORS as error:
        cause = quote(str(error).strip().partition("\n")[0], 120)
        return (
            f"The {name.upper()} device failed a test: {cause}. Install a torch build that suits this GPU and driver."
        )
    return ""


@contextmanager
def using(device: Device) -> Iterator[None]:
    """Wrap work on a device, so that running out of memory gets a clear message."""
    try:
        with _MPS_TURN if device.kind == "mps" else nullcontext():
            yield
    except RuntimeError as error:
        if type(error).__name__ != "OutOfMemoryError" and not any(sign in str(error).lower() for sign in OUT_OF_MEMORY):
            raise
        if device.kind == "cpu":
            raise MemoryError from None
        raise DeviceMemoryError(
            f"The {device.kind.upper()} device ran out of memory. "
            "Train on the CPU, or lower the embedding size or the batch."
        ) from None
