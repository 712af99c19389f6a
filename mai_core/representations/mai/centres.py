"""The separation: the instructors teach each other groups, and each draws a row towards the centre of its group.

An instructor's centres are the means of its own hidden vectors over the groups that its peer sees. The two take turns
until they agree, for several numbers of groups, so no single k is favoured.
"""

from dataclasses import dataclass

import numpy as np

from mai_core.base.em import softmax
from mai_core.base.linear import principal_axes, stacked_product
from mai_core.base.records import ARRAY, NUMBER, WHOLE, Many, Record
from mai_core.base.seeding import spread_seeds

SIZES = (2, 3, 4, 5, 6, 8, 12)
STARTS = 6
ROUNDS = 12
ROWS = 1_500
DIMENSIONS = 16
PULL = 0.9
# The shares of the spread that the finest grouping explains, from where rows begin to be drawn to where they fully are.
# Groups that explain less are guesses, and drawing rows to them would blur the borders that k-means could find.
TELLING = (0.3, 0.5)
SOFTNESS = 1.6  # of a group's edge, in mean squared distances to the centre; a hard edge would move the borders


@dataclass
class Centres:
    """The centres of several groupings, in both hidden layers."""

    sizes: list[int]
    centres: np.ndarray  # instructor × every grouping's centres × hidden unit
    sharpness: np.ndarray  # instructor × centre
    pull: float  # how much of the way a row is drawn

    def __call__(self, hidden: list[np.ndarray]) -> list[np.ndarray]:
        """Return the hidden layers with each row drawn towards the soft average of its centres."""
        # Logits of each centre: −‖x − c‖²/2, less the term in x alone. Both instructors' are added.
        closeness = [
            sharpness[:, None] * (centres @ layer.T - (centres**2).sum(axis=1, keepdims=True) / 2)
            for layer, centres, sharpness in zip(hidden, self.centres, self.sharpness, strict=True)
        ]

        # Shrink each row towards its expected centre, averaged over the groupings.
        groupings = np.split(np.sum(closeness, axis=0), np.cumsum(self.sizes)[:-1])
        drawn = np.concatenate([softmax(logits) for logits in groupings]).T * (self.pull / len(self.sizes))
        return [(1 - self.pull) * layer + drawn @ centres for layer, centres in zip(hidden, self.centres, strict=True)]


CENTRES = Record("centres", Centres, {"sizes": Many(WHOLE), "centres": ARRAY, "sharpness": ARRAY, "pull": NUMBER})


def learn_centres(hidden: list[np.ndarray], pull: float) -> Centres:
    """Find the centres of the groups on which both instructors agree, for each number of groups.

    They depend on the hidden layers alone, so stopping and continuing changes nothing.
    """
    rng = np.random.default_rng(0)
    narrowed = [_narrowed(layer) for layer in hidden]
    centres = []
    sharpness = []
    for size in SIZES:
        members = _agreed_groups(narrowed, size, rng)
        counts = members.sum(axis=1, keepdims=True)
        means = [(members @ layer + 1e-3 * layer.mean(axis=0)) / (counts + 1e-3) for layer in hidden]
        spreads = [
            ((layer - members.T @ own) ** 2).sum(axis=1).mean() for layer, own in zip(hidden, means, strict=True)
        ]
        centres.append(means)
        sharpness.append(np.full((len(hidden), size), 2 / (SOFTNESS * (sum(spreads) + 1e-4)), dtype=np.float32))

    # Shrink less where even the finest grouping explains little of the variance.
    total = sum(layer.var(axis=0).sum() for layer in hidden)
    pull *= float(np.interp(1 - sum(spreads) / (total + 1e-9), TELLING, (0, 1)))
    return Centres(list(SIZES), np.concatenate(centres, axis=1), np.concatenate(sharpness, axis=1), pull)


def _narrowed(layer: np.ndarray) -> np.ndarray:
    centred = layer - layer.mean(axis=0)
    return centred @ principal_axes(centred, DIMENSIONS)[0]


def _agreed_groups(views: list[np.ndarray], size: int, rng: np.random.Generator) -> np.ndarray:
    """Return the best grouping of several starts: group × row, with 1 for a member."""
    members = _nearest(-spread_seeds(np.hstack(views), size, STARTS, rng))
    for turn in range(ROUNDS):
        members = _taught(views[turn % len(views)], members)
    counts = members.sum(axis=2, keepdims=True) + 1e-3

    # Keep the start with the largest sum of squares between its groups.
    explained = sum(((members @ view) ** 2 / counts).sum(axis=(1, 2)) for view in views)
    return members[np.argmax(explained)]


def _taught(view: np.ndarray, members: np.ndarray) -> np.ndarray:
    """An instructor takes its peer's groups, finds their centres in its own view, and says who belongs to each."""
    centres = stacked_product(members, view) / (members.sum(axis=2, keepdims=True) + 1e-3)
    return _nearest(stacked_product(centres, view.T) - (centres**2).sum(axis=2, keepdims=True) / 2)


def _nearest(closeness: np.ndarray) -> np.ndarray:
    """Give each row to its closest group, or in equal parts to those that tie: start × group × row."""
    best = closeness == closeness.max(axis=1, keepdims=True)
    return best / best.sum(axis=1, keepdims=True, dtype=np.float32)
