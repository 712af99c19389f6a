"""A small network that imitates another predictor, for a model that may hold nothing of single rows.

It is taught mostly on made-up rows, which the original predictor labels. Unlike centres, leaves or medoids, its
weights are no sums of real rows that could be taken apart again.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning

from mai_core.base.progress import Progress, silent
from mai_core.base.records import ARRAY, Fields, Many
from mai_core.clustering.base import NOISE, Predictor
from mai_core.data.standardiser import STANDARDISER, Standardiser

HIDDEN_UNITS = 96
BATCH_ROWS = 256
LEARNING_RATES = (1e-2, 5e-3, 2e-3, 5e-4)  # one for each round
EPOCHS = 10  # in a round
ROUND_ROWS = 6_000  # made-up rows that each round adds
ROUND_CELLS = 3_000_000  # fewer rows, for a wide table
CANDIDATES_A_ROW = 4  # made up for each one that is kept, from the second round on
REAL_SHARE = 0.3  # a small table's rows are repeated up to this share of a round's
MAX_MIXING = 0.5  # how far a made-up row can lie from one real row towards another
MISSING_SHARE = 0.01  # of the made-up cells, so that new rows may have missing values where the table had none
USUAL_LEAD = 2.0  # of a row's own cluster over the next, in logits; it puts confidence on the other predictors' scale

Labeller = Callable[[pd.DataFrame], np.ndarray]


@dataclass(eq=False)
class Imitation(Predictor):
    """Puts each row in the cluster that a network with one hidden layer scores highest."""

    standardiser: Standardiser
    weights: list[np.ndarray]  # of the hidden layer, and of the output
    biases: list[np.ndarray]
    clusters: np.ndarray  # of each output; one may be `NOISE`

    saved_as: ClassVar[str] = "imitation"
    saved_fields: ClassVar[Fields] = {
        "standardiser": STANDARDISER,
        "weights": Many(ARRAY),
        "biases": Many(ARRAY),
        "clusters": ARRAY,
    }

    @classmethod
    def fit(
        cls,
        standardiser: Standardiser,
        rows: pd.DataFrame,
        labels: np.ndarray,
        label: Labeller,
        progress: Progress = silent,
    ) -> Self:
        """Learn to give `rows` their `labels`, and rows like them the clusters that `label` gives."""
        from sklearn.neural_network import MLPClassifier  # which no other work needs

        clusters = np.unique(labels)
        real = _inputs(standardiser, rows)
        if len(clusters) == 1:
            return cls(standardiser, [np.zeros((real.shape[1], 1)), np.zeros((1, 1))], [np.zeros(1)] * 2, clusters)

        rng = np.random.default_rng(0)
        round_rows = min(ROUND_ROWS, ROUND_CELLS // real.shape[1])
        repeats = max(round(REAL_SHARE * round_rows / len(rows)), 1)
        inputs = [real] * repeats
        targets = [labels] * repeats
        network = MLPClassifier([HIDDEN_UNITS], batch_size=BATCH_ROWS, max_iter=EPOCHS, warm_start=True, random_state=0)
        predictor = None
        for at, rate in enumerate(LEARNING_RATES):
            progress(at / len(LEARNING_RATES), "Teaching a model that holds no rows")
            # Uncertainty sampling: once there is a network, the rows nearest its borders teach it most.
            made_up = _made_up(rows, round_rows * (CANDIDATES_A_ROW if predictor else 1), rng)
            if predictor:
                made_up = made_up.iloc[np.argsort(predictor.leads(made_up))[:round_rows]]
            answers = label(made_up)
            is_known = np.isin(answers, clusters)
            inputs.append(_inputs(standardiser, made_up)[is_known])
            targets.append(answers[is_known])

            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                network.set_params(learning_rate_init=rate, n_iter_no_change=EPOCHS * len(LEARNING_RATES))
                network.fit(np.vstack(inputs), np.concatenate(targets))
            predictor = cls(standardiser, *_layers(network.coefs_, network.intercepts_), clusters)
        assert predictor
        return predictor.tempered(rows)

    @property
    def retired(self) -> set[int]:
        return set(range(self.clusters.max())) - set(self.clusters.tolist())

    def assign(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        return self.clusters[self._logits(frame).argmax(axis=1)]

    def memberships(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        shares = np.zeros((len(frame), self.clusters.max() + 2))
        shares[:, self.clusters] = softmax(self._logits(frame), axis=1)
        return shares[:, :NOISE]

    def _logits(self, frame: pd.DataFrame) -> np.ndarray:
        hidden = np.maximum(_inputs(self.standardiser, frame).astype(float) @ self.weights[0] + self.biases[0], 0)
        return hidden @ self.weights[1] + self.biases[1]

    def leads(self, frame: pd.DataFrame) -> np.ndarray:
        """Return how far each row's highest logit is above its second."""
        ranked = np.sort(self._logits(frame), axis=1)
        return ranked[:, -1] - ranked[:, -2]

    def tempered(self, rows: pd.DataFrame) -> Self:
        """Scale the logits, which changes no cluster. As trained, nearly every row would be certain."""
        scale = USUAL_LEAD / max(float(np.median(self.leads(rows))), USUAL_LEAD)
        weights = [self.weights[0], scale * self.weights[1]]
        return type(self)(self.standardiser, weights, [self.biases[0], scale * self.biases[1]], self.clusters)


def _inputs(standardiser: Standardiser, frame: pd.DataFrame) -> np.ndarray:
    """Return the z-scores, whether each is missing, and the one-hot categories."""
    scores, indicators = standardiser(frame)
    return np.hstack([np.nan_to_num(scores), np.isnan(scores), indicators], dtype=np.float32)


def _layers(weights: list[np.ndarray], biases: list[np.ndarray]) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """Give scikit-learn's network an output for each class. Of two classes it scores only the second."""
    if weights[1].shape[1] > 1:
        return weights, biases
    return [weights[0], np.pad(weights[1], [(0, 0), (1, 0)])], [biases[0], np.pad(biases[1], (1, 0))]


def _made_up(rows: pd.DataFrame, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Make rows that each lie between two real ones. Numbers are blended, as in mixup, and other cells swapped."""
    first, second = rng.integers(len(rows), size=(2, count))
    mixing = rng.uniform(0, MAX_MIXING, count)
    columns = {}
    for name, cells in rows.items():
        is_swapped = rng.random(count) < mixing
        own = cells.iloc[np.where(is_swapped, second, first)].reset_index(drop=True)
        if cells.dtype.kind == "f" and cells.nunique() > 2:
            other = cells.iloc[second].reset_index(drop=True)
            own = (own + mixing * (other - own)).fillna(own)
        columns[name] = own.mask(rng.random(count) < MISSING_SHARE)
    return pd.DataFrame(columns)
