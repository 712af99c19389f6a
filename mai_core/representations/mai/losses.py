"""The triplet losses. Tensors are stacked by instructor: index 0 is plain, 1 is coupled."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from mai_core.base.linear import squared_distances

PEER_SHARE = 0.25
SHARPNESS = 3.0  # of the orders taught, per mean squared distance
HIDDEN_SCALE = 60.0
METRIC_ROWS = 48


def paper_loss(hidden: Tensor, metric: Tensor, spread: bool) -> tuple[Tensor, Tensor]:
    """Eq. 10 to 13 for `hidden` of shape 2 × 3 × triplets × size: each instructor's loss, and its orders."""
    reference, first, second = hidden.unbind(1)
    with torch.no_grad():
        first_is_farther = ((reference - first) ** 2).sum(-1) > ((reference - second) ** 2).sum(-1)
    taught = first_is_farther.flip(0)[..., None]
    nearer, farther = torch.where(taught, second, first), torch.where(taught, first, second)
    if spread:
        nearer = 2 * nearer.detach() - nearer
    margin = (((reference - farther) @ metric) ** 2).sum(-1) - (((reference - nearer) @ metric) ** 2).sum(-1)
    return torch.nn.functional.softplus(-margin).mean(1), first_is_farther


def differences(distances: Tensor) -> Tensor:
    """Entry (r, i) is D(r, i) − D(r, i − 1), so a batch of B rows gives B² triplets."""
    return distances - distances.roll(1, -1)


def taught_orders(distances: Tensor, guide: Tensor) -> Tensor:
    """The soft orders that each instructor is taught, from its peer's distances blended with the guide's."""
    peer = distances.flip(0)
    blend = peer * (PEER_SHARE / (peer.mean((1, 2), keepdim=True) + 1e-12)) + (1 - PEER_SHARE) * squared_distances(
        guide
    )
    return torch.sigmoid(SHARPNESS * differences(blend))


def guided_loss(hidden: Tensor, metric: Tensor, guide: Tensor) -> tuple[Tensor, Tensor]:
    """The same logistic loss on soft orders, for `hidden` of shape 2 × rows × size.

    The hidden layer learns under its own distance, which k-means on MAI-F uses. The metric learns on top of
    it without reshaping it, and needs fewer rows.
    """
    distances = squared_distances(hidden) * (HIDDEN_SCALE / hidden.shape[-1])
    few = slice(METRIC_ROWS)
    with torch.no_grad():
        taught = taught_orders(distances, guide)
    margins = differences(distances)
    learned = differences(squared_distances(hidden[:, few].detach() @ metric))
    own_loss = binary_cross_entropy_with_logits(margins, taught, reduction="none").mean((1, 2))
    # The first column wraps around, to another row in the smaller batch than in the whole one.
    metric_loss = binary_cross_entropy_with_logits(learned[..., 1:], taught[:, few, few][..., 1:], reduction="none")
    return (own_loss + metric_loss.mean((1, 2))) / 2, margins.detach() > 0
