"""Curves of training, and the sweep's heat map."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from mai_core.figures.style import AXIS, GREY, colour, frame_layout, heat_map

Curve = tuple[Sequence[float], Sequence[float]]


def curves(
    lines: Mapping[str, Curve],
    title: str,
    until: int,
    percent: bool = False,
    from_zero: bool = False,
    reference: tuple[str, float] | None = None,
) -> go.Figure:
    """Built in one call: it is redrawn while training runs, and each of Plotly's updates takes milliseconds."""
    traces = [
        {"x": list(steps), "y": list(values), "name": name, "mode": "lines+markers"}
        | {"line": {"color": colour(number), "width": 3}}
        for number, (name, (steps, values)) in enumerate(lines.items())
    ]
    if reference and np.isfinite(reference[1]):
        line = {"color": GREY, "width": 2, "dash": "dash"}
        traces.append({"x": [0, until], "y": [reference[1]] * 2, "name": reference[0], "mode": "lines", "line": line})
    axis = AXIS | {"fixedrange": True}
    formats = {"tickformat": ".0%", "hoverformat": ".1%"} if percent else {"hoverformat": ".3f"}
    layout = {
        "showlegend": True,
        "hovermode": "x unified",
        "xaxis": axis | {"title": {"text": "Step", "standoff": 10}, "range": [-0.02 * until, 1.02 * until]},
        "yaxis": axis | formats | {"rangemode": "tozero" if from_zero else "normal"},
    }
    return go.Figure(traces, frame_layout(290, title) | layout)


def sweep_grid(
    means: np.ndarray,
    spreads: np.ndarray,
    down: tuple[str, list],
    across: tuple[str, list],
    title: str,
    in_use: tuple[int, int] | None,
) -> go.Figure:
    """A click lands on the nearest of the invisible markers, one in the middle of each cell."""
    texts = [
        [
            "" if np.isnan(mean) else f"<b>{mean:z.3f}</b>" + ("" if np.isnan(spread) else f"<br>±{spread:.3f}")
            for mean, spread in zip(*line, strict=True)
        ]
        for line in zip(means, spreads, strict=True)
    ]
    known = means[~np.isnan(means)]
    # At least this much range, so that trifling differences do not look large.
    span = (min(known.min(), known.max() - 0.1), known.max()) if len(known) else (0, 1)
    figure = heat_map(
        means, down[1], across[1], texts, span=span, height=400 if len(means) > 1 else 220, title=title
    ).update_traces(hoverinfo="skip")
    cells = np.argwhere(np.ones_like(means))
    marker = {"color": "rgba(0,0,0,0)"}
    figure.add_scatter(
        x=cells[:, 1],
        y=cells[:, 0],
        customdata=cells.tolist(),
        mode="markers",
        marker=marker,
        showlegend=False,
        hovertemplate="Click to adopt<extra></extra>",
    )
    figure.update_layout(hovermode="closest", hoverdistance=-1)
    if in_use:
        row, column = in_use
        edges = {"x0": column - 0.48, "x1": column + 0.48, "y0": row - 0.47, "y1": row + 0.47}
        figure.add_shape(type="rect", line={"color": "#D55E00", "width": 4}, **edges)
    figure.update_xaxes(title=across[0], range=[-0.5, means.shape[1] - 0.5])
    return figure.update_yaxes(title=down[0], autorange=False, range=[means.shape[0] - 0.5, -0.5])
