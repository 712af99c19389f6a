"""Curves of training, and the sweep's heat map."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from mai_core.figures.style import AXIS, GREY, HIGHLIGHT, colour, frame_layout, heat_map

Curve = tuple[Sequence[float], Sequence[float]]  # steps, and the value at each
MIN_COLOUR_RANGE = 0.1  # so that trifling differences between scores do not look large


def curves(
    lines: Mapping[str, Curve],
    title: str,
    until: int,
    percent: bool = False,
    from_zero: bool = False,
    reference: tuple[str, float] | None = None,
) -> go.Figure:
    """Draw named curves up to the step `until`, and a dashed line at the named `reference` level.

    The figure is built in one call: it is redrawn while training runs, and each of Plotly's updates takes milliseconds.
    """
    traces = []
    for number, (name, (steps, values)) in enumerate(lines.items()):
        line = {"color": colour(number), "width": 3}
        traces.append({"x": list(steps), "y": list(values), "name": name, "mode": "lines+markers", "line": line})
    if reference:
        name, level = reference
        if np.isfinite(level):
            line = {"color": GREY, "width": 2, "dash": "dash"}
            traces.append({"x": [0, until], "y": [level, level], "name": name, "mode": "lines", "line": line})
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
    """Draw a sweep's scores, with a frame around the cell in use. `down` and `across` are a setting and its values."""
    row_setting, row_values = down
    column_setting, column_values = across
    texts = [
        [_score_text(mean, spread) for mean, spread in zip(row_means, row_spreads, strict=True)]
        for row_means, row_spreads in zip(means, spreads, strict=True)
    ]
    known = means[~np.isnan(means)]
    span = (min(known.min(), known.max() - MIN_COLOUR_RANGE), known.max()) if len(known) else (0, 1)
    height = 400 if len(means) > 1 else 220
    figure = heat_map(means, row_values, column_values, texts, span=span, height=height, title=title)
    figure.update_traces(hoverinfo="skip")

    # A click lands on the nearest of the invisible markers, one in the middle of each cell.
    cells = np.argwhere(np.ones_like(means))
    figure.add_scatter(
        x=cells[:, 1],
        y=cells[:, 0],
        customdata=cells.tolist(),
        mode="markers",
        marker={"color": "rgba(0,0,0,0)"},
        showlegend=False,
        hovertemplate="Click to adopt<extra></extra>",
    )
    figure.update_layout(hovermode="closest", hoverdistance=-1)
    if in_use:
        row, column = in_use
        edges = {"x0": column - 0.48, "x1": column + 0.48, "y0": row - 0.47, "y1": row + 0.47}
        figure.add_shape(type="rect", line={"color": HIGHLIGHT, "width": 4}, **edges)
    figure.update_xaxes(title=column_setting, range=[-0.5, means.shape[1] - 0.5])
    figure.update_yaxes(title=row_setting, autorange=False, range=[means.shape[0] - 0.5, -0.5])
    return figure


def _score_text(mean: float, spread: float) -> str:
    """Write a cell's mean score and its spread, leaving out whichever is not known."""
    if np.isnan(mean):
        return ""
    if np.isnan(spread):
        return f"<b>{mean:z.3f}</b>"
    return f"<b>{mean:z.3f}</b><br>±{spread:.3f}"
