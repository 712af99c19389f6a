"""The choices behind a result. Both classes are hashable, so results can be tied to them."""

from dataclasses import asdict, dataclass
from typing import Any

from mai_core.representations.mai.recipes import RECIPES

ALGORITHMS = {"k-means": "k-means", "dbscan": "DBSCAN", "hdbscan": "HDBSCAN"}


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


@dataclass(frozen=True)
class Grouping:
    """How to cluster a representation. None means "choose it from the data"."""

    algorithm: str = "k-means"
    k: int | None = None
    eps: float | None = None
    min_rows: int | None = None

    @property
    def words(self) -> str:
        """Once every choice is filled in."""
        if self.k:
            return f"k = {self.k}"
        eps = f"eps = {self.eps:.3g} and " if self.eps else ""
        return f"{ALGORITHMS[self.algorithm]} at {eps}{self.min_rows} rows"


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
}
