"""Many fits that are asked for one by one, and that a GPU trains as one stack."""

import threading
from contextlib import suppress
from dataclasses import dataclass, replace

from mai_core.base.errors import InputError
from mai_core.base.memo import Memo
from mai_core.base.progress import Progress, part
from mai_core.data.features import Features
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.settings import Settings
from mai_core.representations.devices import Device, may_use_gpu, pick_device, seconds_saved
from mai_core.representations.embedding import Embedding
from mai_core.representations.mai.estimator import MAI
from mai_core.representations.mai.training.session import TrainingSession, train_stack

# These bound a stack's memory.
MAX_MODELS = 64
MAX_CELLS = 30_000_000
PREPARING = 0.5  # of a stack's progress bar
MAX_WAIT = 5.0  # seconds for another job's stack; that job may be paused until this one ends


@dataclass(eq=False)
class PlannedFit:
    """A pipeline and the table that it is to be fitted to."""

    pipeline: Pipeline
    features: Features
    memo: Memo | None
    trained: MAI | None = None  # by a stack, until it is asked for

    @property
    def shape(self) -> Settings:
        """Return the settings that the models of one stack have in common."""
        return replace(self.pipeline.settings, tau=0, lam=0, random_state=0)

    def start(self) -> tuple[TrainingSession, MAI]:
        model = METHODS[self.pipeline.method].build(self.features, self.pipeline.settings)
        assert isinstance(model, MAI)
        return TrainingSession.start(model, self.features.repeated.frame, memo=self.memo), model


class Fits:
    """Plan every fit, and then ask for each embedding, from any thread.

    A CPU trains each model when it is asked for: a stack would save it little, and padding would change its rounding.
    """

    def __init__(self) -> None:
        self._waiting: list[PlannedFit] = []
        self._stacking = threading.Lock()
        self._has_failed = False

    def plan(self, pipeline: Pipeline, features: Features, memo: Memo | None = None) -> PlannedFit:
        """Add a fit. Those of one table can share their groundwork in a `memo`."""
        fit = PlannedFit(pipeline, features, memo)
        self._waiting.append(fit)
        return fit

    def embedding(self, fit: PlannedFit, progress: Progress) -> Embedding:
        """Return what the fit's pipeline gives from `embed`."""
        method = METHODS[fit.pipeline.method]
        with suppress(ValueError):
            self._waiting.remove(fit)
        if not (method.is_mai and (fit.memo or may_use_gpu(fit.pipeline.settings.device))):
            return fit.pipeline.embed(fit.features, progress)
        fitting = part(progress, 0, 0.8, f"Fitting {method.title}")
        fitting(0, "")
        return Embedding.of(self._model(fit, fitting), fit.features, part(progress, 0.8, 1))

    def _model(self, fit: PlannedFit, progress: Progress) -> MAI:
        """Return the model from an earlier stack or a new one, or else train it alone."""
        if not fit.trained and self._stacking.acquire(timeout=MAX_WAIT):
            self._stacking.release()
        if not fit.trained:
            settings = fit.pipeline.settings
            session, model = fit.start()
            others = [each for each in self._waiting if not each.trained and each.shape == fit.shape]
            others = others[: min(MAX_MODELS - 1, MAX_CELLS // session.cells)]
            saving = seconds_saved(settings.planned_steps, [session.products] * (1 + len(others)))
            device = pick_device(settings.device, saving)
            if device.kind == "cpu" or self._has_failed or not others or not self._stacking.acquire(blocking=False):
                session.train(model, settings.planned_steps, progress=progress)
                return model
            try:
                _train_together([fit, *others], (session, model), device, progress)
            except InputError:
                self._has_failed = True  # alone, only the fit that is to blame will fail
            finally:
                self._stacking.release()
        trained, fit.trained = fit.trained, None
        return trained or self._model(fit, progress)


def _train_together(
    fits: list[PlannedFit], first: tuple[TrainingSession, MAI], device: Device, progress: Progress
) -> None:
    """Train the fits as one stack. The `first` of them has been started."""
    started = [first]
    for fit in fits[1:]:
        progress(PREPARING * len(started) / len(fits), "")
        started.append(fit.start())
    sessions, models = zip(*started, strict=True)
    steps = fits[0].pipeline.settings.planned_steps
    train_stack(sessions, models, steps, device, progress=part(progress, PREPARING, 1))
    for fit, model in zip(fits, models, strict=True):
        fit.trained = model
