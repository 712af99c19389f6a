"""How clusters divide as k grows. Plotly's Sankey reports no clicks to Streamlit, so it is made of bars and ribbons."""

from itertools import pairwise

import numpy as np
import plotly.graph_objects as go
from sklearn.metrics.cluster import contingency_matrix

from mai_core.figures.style import GREY, colour, framed

HALF_WIDTH, GAP, THINNEST = 0.11, 0.015, 0.004
BEND = (1 - np.cos(np.linspace(0, np.pi, 12))) / 2


def flow_chart(ladder: dict[int, np.ndarray], in_use: int | None, recommended: int) -> go.Figure:
    """`ladder` has the same rows' clusters at each k. Only the k in use has its clusters' colours."""
    figure, heights, bottoms = go.Figure(), np.zeros(len(ladder[recommended])), {}
    for k, labels in ladder.items():
        shares = np.bincount(labels) / len(labels)
        # Each cluster stands where its rows stood before, so that few ribbons cross.
        order = np.argsort(np.bincount(labels, heights) / np.maximum(np.bincount(labels), 1), kind="stable")
        bottoms[k] = np.empty(len(shares))
        bottoms[k][order] = np.cumsum(shares[order] + GAP) - shares[order] - GAP * (len(shares) + 1) / 2
        heights = (bottoms[k] + shares / 2)[labels]
        figure.add_bar(
            x=[k] * len(shares),
            y=shares.tolist(),
            base=bottoms[k].tolist(),
            width=2 * HALF_WIDTH,
            marker_color=[colour(cluster) if k == in_use else GREY for cluster in range(len(shares))],
            hovertext=[f"k = {k}: {share:.0%} of the rows<br>Click to use this k" for share in shares],
            hoverinfo="text",
            unselected_marker_opacity=1,
        )
    ribbons = [ribbon for left, right in pairwise(ladder) for ribbon in _ribbons(left, right, ladder, bottoms, in_use)]
    texts = [
        f"{'<b>' * (k == in_use)}k = {k}{'</b>' * (k == in_use)}{'<br>advised' * (k == recommended)}" for k in ladder
    ]
    framed(figure, 420, shapes=ribbons, showlegend=False, barmode="overlay", dragmode="pan")
    figure.update_xaxes(tickvals=list(ladder), ticktext=texts, fixedrange=True, showgrid=False)
    return figure.update_yaxes(visible=False, autorange="reversed")


def _ribbons(
    left: int, right: int, ladder: dict[int, np.ndarray], bottoms: dict[int, np.ndarray], in_use: int | None
) -> list[dict[str, object]]:
    flows = contingency_matrix(ladder[left], ladder[right]) / len(ladder[left])
    starts, ends, found = bottoms[left].copy(), bottoms[right].copy(), []
    x = np.linspace(left + HALF_WIDTH, right - HALF_WIDTH, len(BEND))
    for source in np.argsort(bottoms[left]).tolist():
        for target in np.argsort(bottoms[right]).tolist():
            share = flows[source, target]
            if share >= THINNEST:
                y = starts[source] + (ends[target] - starts[source]) * BEND
                corners = zip([*x, *x[::-1]], [*y, *(y + share)[::-1]], strict=True)
                path = "M" + "L".join(f"{across:.3f},{up:.4f}" for across, up in corners) + "Z"
                shade = colour(source) if left == in_use else colour(target) if right == in_use else GREY
                found.append(
                    {
                        "type": "path",
                        "path": path,
                        "fillcolor": shade,
                        "opacity": 0.3,
                        "line_width": 0,
                        "layer": "below",
                    }
                )
            starts[source] += share
            ends[target] += share
    return found
