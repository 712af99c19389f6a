"""Expectation-maximisation (EM) for latent class models, with all starts run as one batch.

The loop knows nothing of the columns. A model lays its rows out as `cells`, whose sums by class are all that it needs
to estimate its parameters.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

import numpy as np

from mai_core.base.linear import stacked_product

LOWEST_LOGIT = -30  # below the likeliest class's; far lower, float32 gives subnormal numbers, which are slow


class Mixture(Protocol):
    def logits(self, cells: np.ndarray) -> np.ndarray:
        """Return the log of the joint density of each class and row: start × class × row."""


Model = TypeVar("Model", bound=Mixture)


@dataclass(frozen=True)
class Schedule:
    """How long EM runs. Without `trial_rounds`, every start runs every round."""

    max_rounds: int
    trial_rounds: int | None = None  # after these, only the best start goes on
    settled: float = 0  # that start ends once a round gains fewer nats a row than this
    lowest_logit: float = LOWEST_LOGIT


@dataclass
class Fit(Generic[Model]):
    """The last round of EM, for the starts that were still running."""

    model: Model
    logits: np.ndarray  # start × class × row
    posteriors: np.ndarray  # start × class × row


def run_em(
    cells: np.ndarray,
    posteriors: np.ndarray,
    estimate: Callable[[np.ndarray, np.ndarray], Model],
    schedule: Schedule,
) -> Fit[Model]:
    """Fit a mixture to `cells` (row × entry), from first `posteriors` (start × class × row).

    `estimate(totals, members)` makes the model from each class's sums of the cells (start × class × entry) and its
    expected number of rows (start × class).
    """
    best_before = -np.inf
    for round_number in range(1, schedule.max_rounds + 1):
        # M step
        model = estimate(stacked_product(posteriors, cells), posteriors.sum(axis=-1))

        # E step
        logits = model.logits(cells)
        posteriors, normalisers = _normalised(logits, schedule.lowest_logit)

        if schedule.trial_rounds is None or round_number < schedule.trial_rounds:
            continue
        likelihoods = (logits.max(axis=1) + np.log(normalisers[:, 0])).mean(axis=1)  # by start, in nats a row
        if round_number == schedule.trial_rounds:
            posteriors = posteriors[[likelihoods.argmax()]]
        elif likelihoods[0] - best_before < schedule.settled:
            break
        best_before = likelihoods.max()
    return Fit(model, logits, posteriors)


def softmax(logits: np.ndarray) -> np.ndarray:
    """Turn logits of shape … × class × row into each row's class probabilities.

    >>> softmax(np.log([[1.0], [3.0]])).round(2).tolist()
    [[0.25], [0.75]]
    """
    probabilities, _ = _normalised(logits, LOWEST_LOGIT)
    return probabilities


def _normalised(logits: np.ndarray, lowest_logit: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the softmax over classes, and the sums that it divided by: … × 1 × row."""
    # Subtract the largest logit, so that exp cannot overflow.
    probabilities = logits - logits.max(axis=-2, keepdims=True)
    np.maximum(probabilities, lowest_logit, out=probabilities)
    np.exp(probabilities, out=probabilities)
    normalisers = probabilities.sum(axis=-2, keepdims=True)
    probabilities /= normalisers
    return probabilities, normalisers
