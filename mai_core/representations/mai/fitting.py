"""One training of a model, which can be stopped and taken up again."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from mai_core.base.checks import check_choice, check_number, check_whole, make_generator
from mai_core.base.errors import InputError, quote
from mai_core.base.linear import sigmoid
from mai_core.base.memo import Memo
from mai_core.base.progress import Progress, silent
from mai_core.base.records import NUMBER, WHOLE, Record
from mai_core.base.sampling import sample_rows
from mai_core.data.schema import Rows
from mai_core.representations.base import training_rows
from mai_core.representations.coupling import one_kind_note
from mai_core.representations.devices import Device, pick_device, using
from mai_core.representations.mai import centres
from mai_core.representations.mai.course import Course, Trainer
from mai_core.representations.mai.filling import fit_filler
from mai_core.representations.mai.guide import guide_shares, guide_vectors
from mai_core.representations.mai.guided import GuidedTrainer
from mai_core.representations.mai.recipes import RECIPES
from mai_core.representations.mai.taught import examples_first, taught_guide
from mai_core.representations.mai.views import Norm, Views

if TYPE_CHECKING:
    from mai_core.representations.mai.estimator import MAI

CHECKS = 6
EARLY_CHECKS = (5, 15)  # the model changes fastest at first
MOST_STEPS_PER_CHECK = 100
FULL_PULL_AT = 120  # steps; until then the groups are less sure, and rows are drawn less far


@dataclass(frozen=True)
class Check:
    """The state of training at one step."""

    step: int
    plain_loss: float
    coupled_loss: float
    agreement: float


CHECK = Record("check", Check, {"step": WHOLE, "plain_loss": NUMBER, "coupled_loss": NUMBER, "agreement": NUMBER})
Callback = Callable[["MAI", Check], bool | None]


def planned_steps(model: "MAI") -> int:
    return RECIPES[model.recipe].steps if model.steps is None else model.steps


def check_settings(model: "MAI") -> None:
    check_choice("recipe", model.recipe, RECIPES)
    check_choice("output", model.output, ("features", "metric"))
    check_number("tau", model.tau, 0)
    check_number("lam", model.lam, 0, 1)
    check_whole("embedding_size", model.embedding_size, 1, 4096)
    check_whole("metric_size", model.metric_size, 1, 4096)
    check_whole("steps", planned_steps(model), 0)
    if model.batch_size is not None:
        check_whole("batch_size", model.batch_size, 3, 4096)
    if model.learning_rate is not None:
        check_number("learning_rate", model.learning_rate, 1e-8, 10)


class Fitting:
    """Prepares `model` to train on `X`: from new weights, or with `resume` from its fitted ones.

    A resumed model keeps its views, so that its weights still mean what they did. Fits of one `X` with no examples can
    share a `memo`, which changes no result.
    """

    def __init__(
        self,
        model: "MAI",
        X: Any,
        resume: bool = False,
        examples: Iterable[Any] | None = None,
        memo: Memo | None = None,
    ) -> None:
        check_settings(model)
        memo = memo or Memo()
        device, rng, recipe = pick_device(model.device), make_generator(model.random_state), RECIPES[model.recipe]
        if examples is not None and not recipe.guided:
            raise InputError(f"The recipe {quote(model.recipe)} cannot take examples. Use the default one.")
        rows = training_rows(model, X, recipe.rows)
        schema, groups = model.schema_, None
        if examples is not None:
            rows, groups = examples_first(model, X, examples)
        filler = memo.get("filler", partial(fit_filler, schema, rows)) if recipe.guided else None
        rows = filler(rows, schema.sizes) if filler else rows
        if not resume:
            model.filler_, model.centres_ = filler, None
            model.views_ = Views.fit(schema, rows, recipe, model.tau, model.lam, filler.symmetriser if filler else None)
        batches = model.views_.batches(schema, rows)
        self.guide, self._centred_on = None, rows[sample_rows(len(rows), centres.ROWS)]
        if filler:
            shares = memo.get("shares", partial(guide_shares, schema, rows, filler))
            shares = shares.steered(model.lam, model.views_.open_gates(schema, rows))
            self.guide = guide_vectors(schema, rows, filler, shares, int(rng.integers(2**31)), memo)
            if groups is not None:
                self.guide = taught_guide(schema, rows, filler, self.guide, groups)
        if not resume:
            norms = model.views_.norms(batches)
            model.norms_ = norms if recipe.guided else [Norm(np.zeros_like(norm.centre), 1.0) for norm in norms]
            model.weights_ = _first_weights(model, rng)
            model.history_, model.n_steps_ = [], 0
        model.device_ = device.kind
        model.notes_ = list(filter(None, [one_kind_note(schema), device.note]))
        batch_size, rate = model.batch_size or recipe.batch_size, model.learning_rate or recipe.learning_rate
        course = Course(recipe, batches, model.norms_, self.guide, batch_size, rate)
        self.device = device
        with using(device):
            self.trainer = _trainer(course, model.weights_, device, rng)

    def train(self, model: "MAI", until: int, callback: Callback | None = None, progress: Progress = silent) -> None:
        """`model` is the prepared one, or a copy of it."""
        every = int(np.clip(planned_steps(model) // CHECKS, 1, MOST_STEPS_PER_CHECK))
        stop = not model.history_ and self._check(model, callback)
        while model.n_steps_ < until and not stop:
            self.trainer.step(model.n_steps_)
            model.n_steps_ += 1
            progress(model.n_steps_ / until, "Training")
            if model.n_steps_ % every == 0 or model.n_steps_ in (*EARLY_CHECKS, until):
                stop = self._check(model, callback)
        if self.guide is not None:
            pull = centres.PULL * min(model.n_steps_ / FULL_PULL_AT, 1)
            model.centres_ = centres.learn_centres(hidden_layers(model, self._centred_on), pull) if pull else None

    def _check(self, model: "MAI", callback: Callback | None) -> bool:
        check = Check(model.n_steps_, *self.trainer.measure())
        if not np.isfinite(check.plain_loss + check.coupled_loss):
            raise InputError(f"Training diverged by step {check.step}. Lower the learning rate.")
        model.weights_, model.centres_ = self.trainer.weights(), None  # centres are learned when training ends
        model.history_ = [*model.history_, check]
        return bool(callback and callback(model, check))


def _trainer(course: Course, start: list[np.ndarray], device: Device, rng: np.random.Generator) -> Trainer:
    if course.recipe.guided:
        return GuidedTrainer(course, start, device, rng)
    from mai_core.representations.mai.published import PublishedTrainer  # which imports torch

    return PublishedTrainer(course, start, device, rng)


def hidden_layers(model: "MAI", rows: Rows) -> list[np.ndarray]:
    """Of rows that are already filled, and before they are drawn to their centres."""
    *weights, biases, _ = model.weights_
    views = model.views_.batches(model.schema_, rows)[:]
    return [
        sigmoid((view @ weight - centre @ weight) / scale + bias)
        for view, (centre, scale), weight, bias in zip(views, model.norms_, weights, biases, strict=True)
    ]


def _first_weights(model: "MAI", rng: np.random.Generator) -> list[np.ndarray]:
    recipe, size = RECIPES[model.recipe], model.embedding_size
    shapes = [*((len(norm.centre), size) for norm in model.norms_), (2, size), (2, size, model.metric_size)]
    spreads = [recipe.first_weights] * 2 + [0.1, 0.1]
    if recipe.guided:  # so that the learned metric starts on the scale of the hidden layer's own distance
        spreads[3] = (60 / size / model.metric_size) ** 0.5
    return [spread * rng.standard_normal(shape, np.float32) for shape, spread in zip(shapes, spreads, strict=True)]
