import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from mai_core.errors import InputError
from mai_core.linear import sigmoid
from mai_core.representations.base import Representation
from mai_core.representations.coupling import one_kind_note
from mai_core.representations.mai.guide import guide_vectors
from mai_core.representations.mai.recipes import RECIPES
from mai_core.representations.mai.views import Views
from mai_core.tables.estimator import Names, check_choice, check_number, check_whole, make_generator
from mai_core.tables.schema import Rows

if TYPE_CHECKING:
    from mai_core.representations.mai.training import Trainer

CHECKS = 6
EARLY_CHECKS = (5, 15)  # the model changes fastest at first
MOST_STEPS_PER_CHECK = 100


@dataclass(frozen=True)
class Check:
    """The state of training at one step."""

    step: int
    plain_loss: float
    coupled_loss: float
    agreement: float


Callback = Callable[["MAI", Check], bool | None]


class MAI(Representation):
    """Two instructors, on the plain and the coupled view of each row, teach each other triplet orders.

    `output="features"` gives MAI-F, both hidden layers (2 × `embedding_size` numbers a row), and "metric"
    gives MAI-D (2 × `metric_size`). `steps`, `batch_size` and `learning_rate` default to the recipe's own.
    """

    def __init__(
        self,
        categorical: Names = None,
        continuous: Names = None,
        tau: float = 0.02,
        lam: float = 0.1,
        embedding_size: int = 200,
        metric_size: int = 60,
        recipe: str = "default",
        output: str = "features",
        device: str = "auto",
        random_state: int | None = 0,
        steps: int | None = None,
        batch_size: int | None = None,
        learning_rate: float | None = None,
    ) -> None:
        super().__init__(categorical, continuous)
        self.tau = tau
        self.lam = lam
        self.embedding_size = embedding_size
        self.metric_size = metric_size
        self.recipe = recipe
        self.output = output
        self.device = device
        self.random_state = random_state
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate

    def fit(self, X: Any, y: Any = None, callback: Callback | None = None) -> Self:
        """`callback(model, check)` runs at step 0 and at each check, with the model usable as it then is.

        If it returns True, training stops and the model so far is kept. `y` is never used.
        """
        self._train(self._start(X), self._planned_steps(), callback)
        return self

    def distance(self, X: Any, Y: Any = None) -> np.ndarray:
        """The learned distance, the mean of Eq. 7 and Eq. 9, from every row of `X` to every row of `Y`."""
        from scipy.spatial.distance import cdist

        model = self._with_output("metric")
        first = model.transform(X)
        return cdist(first, first if Y is None else model.transform(Y), "sqeuclidean") / 2

    def _with_output(self, output: str) -> Self:
        """The same trained model, giving its other output."""
        return copy.copy(self).set_params(output=output)

    def _check_settings(self) -> None:
        check_choice("recipe", self.recipe, RECIPES)
        check_choice("output", self.output, ("features", "metric"))
        check_number("tau", self.tau, 0)
        check_number("lam", self.lam, 0, 1)
        check_whole("embedding_size", self.embedding_size, 1, 4096)
        check_whole("metric_size", self.metric_size, 1, 4096)
        check_whole("steps", self._planned_steps(), 0)
        if self.batch_size is not None:
            check_whole("batch_size", self.batch_size, 3, 4096)
        if self.learning_rate is not None:
            check_number("learning_rate", self.learning_rate, 1e-8, 10)

    def _planned_steps(self) -> int:
        return RECIPES[self.recipe].steps if self.steps is None else self.steps

    def _start(self, X: Any, resume: bool = False) -> "Trainer":
        """Prepare to train on `X`: from new weights, or with `resume` from the fitted ones."""
        from mai_core.representations.devices import pick_device, using
        from mai_core.representations.mai.training import Lesson, Trainer

        self._check_settings()
        device, rng, recipe = (pick_device(self.device), make_generator(self.random_state), RECIPES[self.recipe])
        rows = self._training_rows(X, recipe.rows)
        self.views_ = Views.fit(self.schema_, rows, recipe, self.tau, self.lam)
        batches = self.views_.batches(self.schema_, rows)
        self.norms_ = self.views_.norms(batches)
        guide = None
        if self.views_.symmetriser:
            guide = guide_vectors(self.schema_, rows, self.views_.symmetriser(rows.values), rng)
        else:
            self.norms_ = [(np.zeros_like(centre), 1.0) for centre, _ in self.norms_]
        if not resume:
            self.weights_ = self._first_weights(rng)
            self.history_: list[Check] = []
            self.n_steps_ = 0
        self.device_ = device.type
        self.notes_ = list(filter(None, [one_kind_note(self.schema_.categorical, self.schema_.continuous)]))
        batch_size, rate = self.batch_size or recipe.batch_size, self.learning_rate or recipe.learning_rate
        with using(device):
            return Trainer(Lesson(recipe, batches, self.norms_, guide, batch_size, rate), self.weights_, device, rng)

    def _first_weights(self, rng: np.random.Generator) -> list[np.ndarray]:
        recipe, size = RECIPES[self.recipe], self.embedding_size
        shapes = [*((len(centre), size) for centre, _ in self.norms_), (2, size), (2, size, self.metric_size)]
        spreads = [recipe.first_weights] * 2 + [0.1, 0.1]
        if recipe.guided:  # so that the learned metric starts on the scale of the hidden layer's own distance
            spreads[3] = (60 / size / self.metric_size) ** 0.5
        return [spread * rng.standard_normal(shape, np.float32) for shape, spread in zip(shapes, spreads, strict=True)]

    def _train(self, trainer: "Trainer", until: int, callback: Callback | None) -> None:
        every = int(np.clip(self._planned_steps() // CHECKS, 1, MOST_STEPS_PER_CHECK))
        stop = not self.history_ and self._check(trainer, callback)
        while self.n_steps_ < until and not stop:
            trainer.step(self.n_steps_)
            self.n_steps_ += 1
            if self.n_steps_ % every == 0 or self.n_steps_ in (*EARLY_CHECKS, until):
                stop = self._check(trainer, callback)

    def _check(self, trainer: "Trainer", callback: Callback | None) -> bool:
        check = Check(self.n_steps_, *trainer.measure())
        if not np.isfinite(check.plain_loss + check.coupled_loss):
            raise InputError(f"Training diverged by step {check.step}. Lower the learning rate.")
        self.weights_ = trainer.weights()
        self.history_ = [*self.history_, check]
        return bool(callback and callback(self, check))

    def _inner_width(self) -> int:
        return max(self.views_.coupling.width, self.schema_.width, 2 * self.embedding_size)

    def _hidden(self, rows: Rows) -> list[np.ndarray]:
        *weights, biases, _ = self.weights_
        views = self.views_.batches(self.schema_, rows)[:]
        return [
            sigmoid((view @ weight - centre @ weight) / scale + bias)
            for view, (centre, scale), weight, bias in zip(views, self.norms_, weights, biases, strict=True)
        ]

    def _transform(self, rows: Rows) -> np.ndarray:
        hidden = self._hidden(rows)
        if self.output == "metric":
            hidden = [layer @ metric for layer, metric in zip(hidden, self.weights_[-1], strict=True)]
        return np.hstack(hidden)
