"""Curves of training, and the sweep's heat map."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from mai_core.figures.style import GREY, colour, framed, heat_map

Curve = tuple[Sequence[float], Sequence[float]]


def curves(
    lines: Mapping[str, Curve],
    title: str,
    until: int,
    percent: bool = False,
    reference: tuple[str, float] | None = None,
) -> go.Figure:
    figure = go.Figure()
    for number, (name, (steps, values)) in enumerate(lines.items()):
        line = {"color": colour(number), "width": 3}
        figure.add_scatter(x=list(steps), y=list(values), name=name, mode="lines+markers", line=line, marker_size=6)
    if reference and np.isfinite(reference[1]):
        line = {"color": GREY, "width": 2, "dash": "dash"}
        figure.add_scatter(x=[0, until], y=[reference[1]] * 2, name=reference[0], mode="lines", line=line)
    framed(figure, 290, title, showlegend=True, hovermode="x unified")
    figure.update_xaxes(title={"text": "Step", "standoff": 10}, range=[-0.02 * until, 1.02 * until], fixedrange=True)
    return figure.update_yaxes(
        tickformat=".0%" if percent else None, hoverformat=".1%" if percent else ".3f", fixedrange=True
    )


def sweep_grid(
    means: np.ndarray, spreads: np.ndarray, down: tuple[str, list], across: tuple[str, list], title: str
) -> go.Figure:
    """Clicks land on invisible markers, whose `customdata` is the cell's row and column."""
    texts = [
        [
            "" if np.isnan(mean) else f"<b>{mean:.3f}</b>" + ("" if np.isnan(spread) else f"<br>±{spread:.3f}")
            for mean, spread in zip(*line, strict=True)
        ]
        for line in zip(means, spreads, strict=True)
    ]
    known = means[~np.isnan(means)]
    # At least this much range, so that trifling differences do not look large.
    span = (min(known.min(), known.max() - 0.1), known.max()) if len(known) else (0, 1)
    figure = heat_map(means, down[1], across[1], texts, span=span, height=400, title=title).update_traces(
        hoverinfo="skip"
    )
    cells = np.argwhere(~np.isnan(means))
    marker = {"size": 60, "symbol": "square", "color": "rgba(0,0,0,0)"}
    figure.add_scatter(
        x=cells[:, 1], y=cells[:, 0], customdata=cells.tolist(), mode="markers", marker=marker, showlegend=False,
        hovertemplate="Click to adopt<extra></extra>",
    )  # fmt: skip
    figure.update_xaxes(title=across[0], range=[-0.5, means.shape[1] - 0.5])
    return figure.update_yaxes(title=down[0], autorange=False, range=[means.shape[0] - 0.5, -0.5])
