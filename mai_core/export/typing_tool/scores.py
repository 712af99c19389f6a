"""Forward selection of whole questions, and the linear scores that follow from each number of them.

The scores are those of a multinomial logistic regression. The next question is the one with the largest score test
(Rao's), less Akaike's penalty for its terms.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from mai_core.clustering.base import NOISE
from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.export.disclosure.cells import is_few
from mai_core.export.typing_tool.questions import CategoryQuestion, SurveyQuestion

PENALTY = 0.2  # on the squares of the standardised coefficients, against the log-likelihood summed over the rows
MAX_ITERATIONS = 60
TOLERANCE = 1e-5  # the relative gain of an iteration at which a fit ends
COEFFICIENT_DIGITS = 4  # significant ones
CONSTANT_DECIMALS = 4
SCORE_DECIMALS = 8  # so that a tie is a tie here and in a spreadsheet, whatever the order of the sum
UNPLACED = NOISE  # the cluster of a row that answers none of the questions


@dataclass(frozen=True, eq=False)
class Questionnaire:
    """Some questions, and a score for each segment: its constant plus its coefficients times the terms."""

    questions: list[SurveyQuestion]
    segments: np.ndarray
    coefficients: np.ndarray  # term × segment
    constants: np.ndarray

    @property
    def columns(self) -> list[str]:
        return [question.name for question in self.questions]

    def place(self, terms: np.ndarray) -> np.ndarray:
        """Return the segment with each row's highest score, the first if they tie."""
        scores = _filled(terms, self.questions) @ self.coefficients + self.constants
        best = self.segments[scores.round(SCORE_DECIMALS).argmax(axis=1)]
        return np.where(np.isnan(terms).all(axis=1), UNPLACED, best)


def term_positions(questions: list[SurveyQuestion]) -> dict[SurveyQuestion, np.ndarray]:
    """Return where each question's terms stand among those of all."""
    widths = [len(question.stand_ins) for question in questions]
    return dict(zip(questions, np.split(np.arange(sum(widths)), np.cumsum(widths)[:-1]), strict=True))


def growing_questionnaires(
    questions: list[SurveyQuestion], terms: np.ndarray, labels: np.ndarray, weights: np.ndarray
) -> Iterator[Questionnaire]:
    """Yield the questionnaire of one question, then that with one more, until all are asked."""
    segments, targets = np.unique(labels, return_inverse=True)
    is_member = np.eye(len(segments))[targets]
    weights = weights / weights.mean()
    positions = term_positions(questions)

    # A yes counts as two standard deviations do, so that a rare answer is not blown up (Gelman, 2008).
    values = _filled(terms, questions)
    for segment in segments:
        values[labels == segment] = _without_small_cells(values[labels == segment], positions)
    means = weights @ values / len(values)
    spreads = 2 * np.sqrt(weights @ (values - means) ** 2 / len(values))
    is_indicator = ((terms == 0) | (terms == 1) | np.isnan(terms)).all(axis=0)
    scales = np.where(is_indicator | (np.ptp(values, axis=0) == 0), 1, spreads)
    standard = ((values - means) / scales).astype(np.float32)
    test = _ScoreTest(questions, standard, is_member, weights)

    chosen: list[SurveyQuestion] = []
    design = np.ones((len(values), 1))
    fitted = np.log(weights @ is_member / len(values))[None]
    fitted -= fitted.mean()
    while len(chosen) < len(questions):
        gains = test.gains(design, softmax(design @ fitted, axis=1))
        gains[[question in chosen for question in questions]] = -np.inf
        best = questions[gains.argmax()]
        chosen = [*chosen, best]
        design = np.hstack([design, standard[:, positions[best]]])
        start = np.vstack([fitted, np.zeros((len(positions[best]), len(segments)))])
        fitted = _logistic_regression(design, is_member, weights, start)

        # Undo the standardising, and round as the workbook prints.
        used = np.concatenate([positions[question] for question in chosen])
        coefficients = np.char.mod(f"%.{COEFFICIENT_DIGITS}g", fitted[1:].round(9) / scales[used, None]).astype(float)
        constants = (fitted[0] - means[used] @ coefficients).round(CONSTANT_DECIMALS)
        yield Questionnaire(chosen, segments, coefficients, constants)


def _filled(terms: np.ndarray, questions: list[SurveyQuestion]) -> np.ndarray:
    return np.where(np.isnan(terms), np.concatenate([question.stand_ins for question in questions]), terms)


def _without_small_cells(values: np.ndarray, positions: dict[SurveyQuestion, np.ndarray]) -> np.ndarray:
    """Return one segment's terms, with the answers that only a few of its rows gave changed to its usual one.

    The coefficients follow the segment's sums, from which those answers could otherwise be worked out.
    """
    stand_ins = np.concatenate([question.stand_ins for question in positions])
    medians = np.median(values, axis=0)
    agreeing = (values == medians).sum(axis=0)
    usual = np.where(agreeing >= MIN_CELL_ROWS, medians, stand_ins)
    controlled = np.where(len(values) - agreeing < MIN_CELL_ROWS, usual, values)

    # A category's terms add up to 1, so a row moves whole from one answer to another.
    for question, at in positions.items():
        if isinstance(question, CategoryQuestion):
            block = values[:, at]
            has_answer = block == 1
            counts = has_answer.sum(axis=0)
            commonest = np.eye(len(at))[counts.argmax()] if counts.max() >= MIN_CELL_ROWS else stand_ins[at]
            block[has_answer[:, is_few(counts)].any(axis=1)] = commonest
            controlled[:, at] = block
    return controlled


class _ScoreTest:
    """Estimates what each question would add to a fitted model, with no fit of its own."""

    def __init__(
        self, questions: list[SurveyQuestion], standard: np.ndarray, is_member: np.ndarray, weights: np.ndarray
    ) -> None:
        self._standard = standard
        self._squares = standard**2
        self._is_member = is_member
        self._weights = weights
        self._widths = np.array([len(question.stand_ins) for question in questions])
        # One of a category's terms follows from the others.
        self._free_terms = self._widths - [isinstance(question, CategoryQuestion) for question in questions]

    def gains(self, design: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
        """Return each question's test statistic, less twice its degrees of freedom."""
        weighted = self._weights[:, None] * probabilities
        residuals = self._weights[:, None] * self._is_member - weighted

        # The information is taken as a weight for each row times one covariance of the segments.
        row_weights = (weighted * (1 - probabilities)).sum(axis=1)
        covariance = (np.diag(weighted.sum(axis=0)) - weighted.T @ probabilities) / row_weights.sum()

        # Take out of each term what the chosen ones already say.
        weighted_design = design * row_weights[:, None]
        overlaps = weighted_design.T.astype(np.float32) @ self._standard
        slopes = np.linalg.solve(weighted_design.T @ design + PENALTY * np.eye(design.shape[1]), overlaps)
        gradients = self._standard.T @ residuals.astype(np.float32) - slopes.T @ (design.T @ residuals)
        variances = row_weights.astype(np.float32) @ self._squares - (overlaps * slopes).sum(axis=0)

        by_term = (gradients @ np.linalg.pinv(covariance, rtol=1e-9) * gradients).sum(axis=1) / (variances + PENALTY)
        mean_of_question = np.add.reduceat(by_term, np.cumsum(self._widths) - self._widths) / self._widths
        return self._free_terms * (mean_of_question - 2 * (len(covariance) - 1))


def _logistic_regression(
    design: np.ndarray, is_member: np.ndarray, weights: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Return the coefficients, whose first row is the constants. Unlike scikit-learn's, it starts from the last fit."""
    by_term = np.ascontiguousarray(design.T)
    targets = np.ascontiguousarray(is_member.T * weights)
    penalties = np.append(0, np.full(len(start) - 1, PENALTY))[:, None]

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        coefficients = flat.reshape(start.shape)
        log_probabilities = log_softmax(coefficients.T @ by_term, axis=0)
        loss = (penalties * coefficients**2).sum() / 2 - np.vdot(targets, log_probabilities)
        gradient = by_term @ (weights * np.exp(log_probabilities) - targets).T + penalties * coefficients
        return loss, gradient.ravel()

    options = {"maxiter": MAX_ITERATIONS, "ftol": TOLERANCE}
    return minimize(loss_and_gradient, start.ravel(), jac=True, method="L-BFGS-B", options=options).x.reshape(
        start.shape
    )
