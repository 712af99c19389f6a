"""The settings of a representation. They are hashable, so results can be tied to them."""

from dataclasses import asdict, dataclass
from typing import Any

from mai_core.representations.mai.estimator import MAI
from mai_core.representations.mai.recipes import RECIPES

_DEFAULTS = MAI()


@dataclass(frozen=True)
class Settings:
    """How to make a representation. A method takes those named like its arguments; None is the recipe's own value."""

    tau: float = _DEFAULTS.tau
    lam: float = _DEFAULTS.lam
    embedding_size: int = _DEFAULTS.embedding_size
    metric_size: int = _DEFAULTS.metric_size
    recipe: str = _DEFAULTS.recipe
    steps: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    device: str = _DEFAULTS.device
    random_state: int = 0

    @property
    def planned_steps(self) -> int:
        return RECIPES[self.recipe].steps if self.steps is None else self.steps

    def changed(self) -> dict[str, Any]:
        """Those that differ from the defaults."""
        usual = asdict(Settings())
        return {name: value for name, value in asdict(self).items() if value != usual[name]}
