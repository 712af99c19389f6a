"""The three ways to train MAI. docs/method.md explains how and why they differ."""

from dataclasses import dataclass, replace

HALF_RATE_AT = 60  # the step by which the default recipe's learning rate has halved
MIN_RATE_SHARE = 0.02  # so that a continued training still learns


@dataclass(frozen=True)
class Recipe:
    """What one way of training fixes, and its defaults for the rest."""

    gate: str  # what opens one: "density", "own" or "both"
    guided: bool  # trained on soft orders with the guide, from rescaled inputs
    spread: bool  # the released code's reversed gradient for the nearer row
    steps: int
    batch_size: int
    learning_rate: float
    first_weights: float  # their standard deviation
    weight_decay: float
    rows: int  # a larger table trains on a sample of this many

    def rate_at(self, step: int, first_rate: float) -> float:
        """Return the learning rate. It depends on the step alone, so that stopping and continuing changes nothing."""
        if not self.guided:
            return first_rate
        return first_rate * max(1 / (1 + (step / HALF_RATE_AT) ** 2), MIN_RATE_SHARE)


_PUBLISHED = Recipe(
    gate="density",
    guided=False,
    spread=False,
    steps=2_000,
    batch_size=200,
    learning_rate=0.01,
    first_weights=0.1,
    weight_decay=1e-4,
    rows=50_000,
)
RECIPES = {
    "default": Recipe(
        gate="both",
        guided=True,
        spread=False,
        steps=180,
        batch_size=128,
        learning_rate=0.02,
        first_weights=0.3,
        weight_decay=0,
        rows=10_000,
    ),
    "authors": replace(_PUBLISHED, gate="own", spread=True),
    "paper": _PUBLISHED,
}
