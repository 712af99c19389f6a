"""The settings of a representation. They are hashable, so results can be tied to them."""

from dataclasses import asdict, dataclass
from typing import Any

from mai_core.representations.mai.recipes import RECIPES


@dataclass(frozen=True)
class Settings:
    """How to make a representation. The names are `MAI`'s arguments; None is the recipe's own value."""

    tau: float = 0.02
    lam: float = 0.1
    embedding_size: int = 200
    metric_size: int = 60
    recipe: str = "default"
    steps: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    device: str = "auto"
    random_state: int = 0

    @property
    def planned_steps(self) -> int:
        return RECIPES[self.recipe].steps if self.steps is None else self.steps

    def changed(self) -> dict[str, Any]:
        """Those that differ from the defaults."""
        usual = asdict(Settings())
        return {name: value for name, value in asdict(self).items() if value != usual[name]}


# What the dashboard's controls and links accept; the Python interface allows more.
BOUNDS: dict[str, tuple[Any, Any]] = {
    "tau": (0.0, 10.0),
    "lam": (0.0, 1.0),
    "embedding_size": (1, 512),
    "metric_size": (1, 256),
    "steps": (1, 100_000),
    "batch_size": (8, 1024),
    "learning_rate": (0.00001, 1.0),
    "random_state": (0, 2**32 - 1),
    "k": (2, 50),
    "eps": (1e-9, None),
    "min_rows": (2, 1000),
}
