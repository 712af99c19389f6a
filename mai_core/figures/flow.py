"""How clusters divide as k grows. Plotly's Sankey reports no clicks to Streamlit, so it is made of bars and ribbons."""

from itertools import pairwise

import numpy as np
import plotly.graph_objects as go
from sklearn.metrics.cluster import contingency_matrix

from mai_core.explain.wording import percent
from mai_core.figures.style import GREY, colour, framed

HALF_WIDTH = 0.11  # of a bar, where one k is 1 from the next
SPACING = 0.015  # between bars, as a share of the rows
THINNEST = 0.004  # a ribbon with a smaller share of the rows would not show
BEND = (1 - np.cos(np.linspace(0, np.pi, 12))) / 2  # an S-curve from 0 to 1


def flow_chart(ladder: dict[int, np.ndarray], in_use: int | None, recommended: int) -> go.Figure:
    """Draw a stack of bars for each k, with ribbons for the rows that pass from one cluster to the next.

    `ladder` has the same rows' clusters at each k. Only the k in use has its clusters' colours.
    """
    figure = go.Figure()
    row_heights = np.zeros(len(ladder[recommended]))  # the middle of each row's bar in the stack before
    bottoms = {}
    for k, labels in ladder.items():
        sizes = np.bincount(labels)
        shares = sizes / len(labels)
        # Each cluster stands where its rows stood before, so that few ribbons cross.
        mean_heights = np.bincount(labels, row_heights) / np.maximum(sizes, 1)
        order = np.argsort(mean_heights, kind="stable")
        centring = SPACING * (len(shares) + 1) / 2  # the spaces make a stack taller, by as much at each end
        bottoms[k] = np.empty(len(shares))
        bottoms[k][order] = np.cumsum(shares[order] + SPACING) - shares[order] - centring
        row_heights = (bottoms[k] + shares / 2)[labels]
        figure.add_bar(
            x=[k] * len(shares),
            y=shares.tolist(),
            base=bottoms[k].tolist(),
            width=2 * HALF_WIDTH,
            marker_color=[colour(cluster) if k == in_use else GREY for cluster in range(len(shares))],
            hovertext=[f"k = {k}: {percent(share)} of the rows<br>Click to use this k" for share in shares],
            hoverinfo="text",
            unselected_marker_opacity=1,
        )
    ribbons = [ribbon for left, right in pairwise(ladder) for ribbon in _ribbons(left, right, ladder, bottoms, in_use)]
    texts = [_tick_text(k, in_use, recommended) for k in ladder]
    framed(figure, 420, shapes=ribbons, showlegend=False, barmode="overlay", dragmode="pan")
    figure.update_xaxes(tickvals=list(ladder), ticktext=texts, fixedrange=True, showgrid=False)
    return figure.update_yaxes(visible=False, autorange="reversed")


def _tick_text(k: int, in_use: int | None, recommended: int) -> str:
    """Label a stack: in bold if its k is in use, and with a word under it if that is advised."""
    text = f"k = {k}"
    if k == in_use:
        text = f"<b>{text}</b>"
    if k == recommended:
        text += "<br>advised"
    return text


def _ribbons(
    left: int, right: int, ladder: dict[int, np.ndarray], bottoms: dict[int, np.ndarray], in_use: int | None
) -> list[dict[str, object]]:
    """Return the shapes that join the clusters at one k to those at the next."""
    flows = contingency_matrix(ladder[left], ladder[right]) / len(ladder[left])
    # Where the next ribbon leaves and meets each bar.
    starts = bottoms[left].copy()
    ends = bottoms[right].copy()
    x = np.linspace(left + HALF_WIDTH, right - HALF_WIDTH, len(BEND))
    ribbons = []
    for source in np.argsort(bottoms[left]).tolist():
        for target in np.argsort(bottoms[right]).tolist():
            share = flows[source, target]
            if share >= THINNEST:
                y = starts[source] + (ends[target] - starts[source]) * BEND
                if left == in_use:
                    fill = colour(source)
                elif right == in_use:
                    fill = colour(target)
                else:
                    fill = GREY
                ribbons.append(_ribbon(x, y, share, fill))
            starts[source] += share
            ends[target] += share
    return ribbons


def _ribbon(x: np.ndarray, y: np.ndarray, thickness: float, fill: str) -> dict[str, object]:
    """Return a shape that runs out along the curve, and back along its other edge."""
    corners = zip([*x, *x[::-1]], [*y, *(y + thickness)[::-1]], strict=True)
    path = "M" + "L".join(f"{across:.3f},{up:.4f}" for across, up in corners) + "Z"
    return {"type": "path", "path": path, "fillcolor": fill, "opacity": 0.3, "line_width": 0, "layer": "below"}
