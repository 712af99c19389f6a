"""The three ways to train MAI. docs/method.md explains how and why they differ."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Recipe:
    gate: str
    guided: bool  # trained on soft orders with the guide, from rescaled inputs
    spread: bool  # the released code's reversed gradient for the nearer row
    steps: int
    batch_size: int
    learning_rate: float
    first_weights: float
    weight_decay: float

    def rate_at(self, step: int, first_rate: float) -> float:
        """Depends on the step alone, so that stopping and continuing changes nothing."""
        return first_rate * max(1 / (1 + (step / 80) ** 2), 0.02) if self.guided else first_rate


RECIPES = {
    "default": Recipe("both", True, False, 240, 128, 0.02, 0.3, 0),
    "authors": Recipe("own", False, True, 2_000, 200, 0.01, 0.1, 1e-4),
    "paper": Recipe("density", False, False, 2_000, 200, 0.01, 0.1, 1e-4),
}
