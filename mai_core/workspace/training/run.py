"""One training of MAI that can be watched, stopped and continued."""

import copy
import math
import threading
import time

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError
from mai_core.base.memo import Memo
from mai_core.base.progress import Progress
from mai_core.base.sampling import sample_rows
from mai_core.clustering.algorithms.kmeans import distinct_rows, kmeans
from mai_core.data.dataset import Dataset
from mai_core.data.estimator import encode_rows
from mai_core.data.weighting import usable_weights
from mai_core.evaluation.scores import agreement, ami
from mai_core.figures.maps import Colouring
from mai_core.pipeline.registry import untrained_mai
from mai_core.pipeline.settings import Settings
from mai_core.representations.base import vectors_of
from mai_core.representations.mai.estimator import MAI
from mai_core.representations.mai.network import Check
from mai_core.representations.mai.training.config import Checkpoint
from mai_core.representations.mai.training.session import TrainingSession
from mai_core.request.options import BOUNDS
from mai_core.workspace.training.reel import Reel

WATCHED_ROWS = 500  # few enough to cluster at every check
SNAPSHOT_DIMENSIONS = 16
MAX_SNAPSHOTS = 200  # past this, every other one is dropped
QUICK_STARTS = 3  # of k-means at each check


def _snapshot(vectors: np.ndarray) -> np.ndarray:
    """Return the vectors on their leading directions.

    One power iteration is enough for k-means, at a fraction of a PCA's cost.
    """
    centred = vectors - vectors.mean(axis=0)
    if centred.shape[1] <= SNAPSHOT_DIMENSIONS:
        return centred
    probe = np.random.default_rng(0).standard_normal((centred.shape[1], SNAPSHOT_DIMENSIONS), np.float32)
    return centred @ np.linalg.qr(centred.T @ (centred @ probe))[0]


def _quick_clusters(points: np.ndarray, k: int, weights: np.ndarray | None) -> np.ndarray:
    try:
        return kmeans(points, k, starts=QUICK_STARTS, weights=weights).labels_
    except InputError:  # fewer distinct rows than k
        return distinct_rows(points)[1]


class Run:
    """A model under training, with what the Train page shows of each check."""

    def __init__(self, dataset: Dataset, settings: Settings, number: int = 1, memo: Memo | None = None) -> None:
        self._memo = memo or Memo()
        self.dataset = dataset
        self.settings = settings
        self.number = number
        self.model: MAI | None = None  # as it stood when training last ended
        self.checks: list[Check] = []
        self.snapshots: dict[int, np.ndarray] = {}  # by step: the watched rows' points
        self.until = settings.planned_steps
        self.watched_k: int | None = None  # for the live scores; it never affects the model
        self.device = ""
        self.device_note = ""
        self.seconds = math.inf  # that it took to finish
        self.seconds_left: float | None = None
        self.stop_asked = False
        self.is_from_dial = False  # trained because a dial moved, and not because someone asked
        # Continue picks up exactly where training stopped. The checkpoint is all that it needs for that; the session,
        # which holds the batches, only saves preparing them again and can be dropped.
        self.checkpoint: Checkpoint | None = None
        self.session: TrainingSession | None = None
        features = dataset.features
        self.watched_among_mapped = sample_rows(len(features.mapped), WATCHED_ROWS)
        self.watched = dataset.map_rows[self.watched_among_mapped]
        self.reel = Reel()
        self.colouring: Colouring | None = None  # of its clusters on the Train page, whose colours the next run keeps
        self.has_begun = threading.Event()  # set at the first check, which gives the first picture
        self._training = threading.Lock()
        self._labels: dict[tuple[int, int], np.ndarray] = {}  # by step and k
        self._scores: dict[tuple[int, int, str], float] = {}  # by step, k and measure
        self._amis: dict[bytes, float] = {}  # by the watched rows' clusters, numbered as they first appear

    @property
    def step(self) -> int:
        """Return the step of the latest check."""
        return self.checks[-1].step if self.checks else 0

    @property
    def _watched_weights(self) -> np.ndarray | None:
        weights = self.dataset.features.fit_weights
        return None if weights is None else usable_weights(weights[self.watched])

    def scoring_k(self, asked: int | None) -> int | None:
        """Return the k at which the run's curve is scored: the one that was set, or else the label's classes.

        The recommended k comes only after training and can differ between runs, so a curve at it would change under the
        reader. This k only scores: it makes none of the clusters on show.
        """
        if asked or not self.dataset.classes:
            return asked
        classes = self.dataset.classes[0][self.watched]
        n_classes = len(np.unique(classes[classes >= 0]))
        return min(n_classes, BOUNDS["k"][1]) if n_classes > 1 else None

    def has_rows_of(self, dataset: Dataset) -> bool:
        """Tell whether it was trained on just this dataset's rows, so that their clusters compare row by row."""
        own = self.dataset
        return own.source.digest == dataset.source.digest and np.array_equal(own.kept, dataset.kept)

    def has_label_of(self, dataset: Dataset) -> bool:
        """Tell whether it is scored against the same classes as this dataset, or like it against none."""
        own = self.dataset
        if not (own.label and dataset.label):
            return own.label == dataset.label
        return own.label == dataset.label and own.specs[own.label].cleaning == dataset.specs[own.label].cleaning

    def describe_by(self, dataset: Dataset) -> None:
        """Take a dataset that differs only in what describes the clusters, such as the label. Any other is ignored."""
        if dataset.fit_key == self.dataset.fit_key and dataset.key != self.dataset.key:
            self.dataset = dataset
            self._amis = {}
            self._scores = {}

    def restore(self, model: MAI, snapshots: dict[int, np.ndarray]) -> None:
        """Take up a saved model. Files hold no checkpoint, so continuing it starts a new optimiser."""
        self.model = model
        self.checks = model.history_
        self.snapshots = snapshots
        self.device = model.device_
        self.until = max(self.until, model.n_steps_)

    def train(self, progress: Progress) -> MAI:
        """Train up to `until` steps, and return the model. A failed or cancelled stretch leaves the run as it was."""
        with self._training:  # a cancelled stretch may still be on its way to its next check
            checks_before = self.checks
            snapshots_before = self.snapshots
            began = time.monotonic()
            try:
                self.model = self._train(progress)
            except BaseException:
                self.session = None  # its weights have moved on from the model that is kept
                self.checks = checks_before
                self.snapshots = snapshots_before
                self._labels = {}
                self._scores = {}
                raise
            if self.step >= self.until:
                self.seconds = min(self.seconds, time.monotonic() - began)
            return self.model

    def _train(self, progress: Progress) -> MAI:
        progress(0, "Preparing the two views of each row")
        features = self.dataset.features
        # A copy, so that the pages keep a whole model while this one trains.
        model = copy.copy(self.model) if self.model else untrained_mai(features, self.settings)
        session = self.session or self._new_session(model)
        self.session = session
        rows = encode_rows(model, features.frame.iloc[self.watched])
        began = time.monotonic()
        first_step = model.n_steps_

        def watch(model: MAI, check: Check) -> bool:
            self._keep_snapshot(check.step, _snapshot(vectors_of(model, rows)))
            self.checks = model.history_
            self._show_device(session)
            self.has_begun.set()
            if self.watched_k:  # scored here, so that the page finds the curve ready
                self.curve(self.watched_k, "ami" if self.dataset.label else "change")
            if check.step > first_step:
                seconds_a_step = (time.monotonic() - began) / (check.step - first_step)
                self.seconds_left = seconds_a_step * (self.until - check.step)
            progress(check.step / max(self.until, 1), "Training")
            return self.stop_asked

        session.train(model, self.until, watch)
        self.checkpoint = session.checkpoint
        return model

    def _show_device(self, session: TrainingSession) -> None:
        """Keep the page's status true, since the CPU may take over at any step."""
        self.device = session.device.kind
        self.device_note = session.device.note

    def _keep_snapshot(self, step: int, points: np.ndarray) -> None:
        """Add a snapshot in a new dict, since a page may be reading the old one."""
        if len(self.snapshots) >= MAX_SNAPSHOTS:
            self.snapshots = dict(list(self.snapshots.items())[::2])
        self.snapshots = self.snapshots | {step: points}

    def _new_session(self, model: MAI) -> TrainingSession:
        frame = self.dataset.features.repeated.frame
        if self.model is None:
            return TrainingSession.start(model, frame, memo=self._memo)
        return TrainingSession.resume(model, frame, self.checkpoint, self._memo)

    def curve(self, k: int, measure: str) -> tuple[list[int], list[float]]:
        """Return the steps of the checks, and a measure of the watched rows' k-means clusters at each.

        The measure is their "ami" with the label, or their "change" since the check before (1 − ARI).
        """
        # Held here, since the training thread may replace any of the three meanwhile.
        snapshots = self.snapshots
        labels = self._labels
        scores = self._scores
        previous = None
        for step, points in snapshots.items():
            if (step, k) not in labels:
                labels[step, k] = _quick_clusters(points, k, self._watched_weights)
            if (step, k, measure) not in scores:
                scores[step, k, measure] = self._score(measure, labels[step, k], previous)
            previous = labels[step, k]
        return list(snapshots), [scores[step, k, measure] for step in snapshots]

    def ami_curve(self, k: int, final: float | None) -> tuple[list[int], list[float]]:
        """Return the curve of quick estimates, which ends at the run's own AMI once that is known."""
        steps, estimates = self.curve(k, "ami")
        if final is None:
            return steps, estimates
        earlier = [at for at, step in enumerate(steps) if step < self.step]
        return [*(steps[at] for at in earlier), self.step], [*(estimates[at] for at in earlier), final]

    def _score(self, measure: str, labels: np.ndarray, previous: np.ndarray | None) -> float:
        if measure == "ami" and self.dataset.classes:
            # Later checks often find the same clusters, whose AMI takes longer than finding them.
            clusters = pd.factorize(labels)[0].tobytes()
            amis = self._amis
            if clusters not in amis:
                amis[clusters] = ami(self.dataset.classes[0][self.watched], labels)
            return amis[clusters]
        if previous is None:
            return np.nan
        return max(1 - agreement(previous, labels), 0)
