"""What category distance has learned."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from mai_core.figures.style import MAX_LABELLED_ROWS, SEQUENTIAL, framed, heat_map, literal, ticks

POSITION_TICKS = 30  # about as many names as fit under a strip
# No text lies on the strips, so their scale can go on to a dark blue.
STRIP_COLOURS = [SEQUENTIAL[0], [0.5, SEQUENTIAL[1][1]], [1, "#08306B"]]


def distance_grid(matrix: pd.DataFrame, column: str) -> go.Figure:
    """Draw the learned distances between one column's categories."""
    texts = matrix.map("{:.2f}".format).to_numpy() if len(matrix) <= MAX_LABELLED_ROWS else None
    return heat_map(
        matrix.to_numpy(), matrix.index, matrix.columns, texts, height=380, title=f"Distances ψ in {literal(column)}"
    )


def sequence_grid(weights: dict[str, pd.DataFrame]) -> go.Figure:
    """Draw one strip a cluster, each a table of bases (down) by positions (across)."""
    figure = make_subplots(len(weights), 1, shared_xaxes=True, subplot_titles=[literal(title) for title in weights])
    for number, strip in enumerate(weights.values(), start=1):
        hover = [[f"{literal(position)}: {literal(base)}" for position in strip.columns] for base in strip.index]
        cells = go.Heatmap(
            z=strip.to_numpy(),
            coloraxis="coloraxis",
            xgap=1,
            ygap=1,
            text=hover,
            hovertemplate="%{text}, %{z:.2f}<extra></extra>",
        )
        figure.add_trace(cells, row=number, col=1)
        figure.update_yaxes(**ticks(strip.index), autorange="reversed", row=number, col=1)
    positions = strip.columns  # the same in every strip
    every = max(1, len(positions) // POSITION_TICKS)
    figure.update_xaxes(
        tickvals=np.arange(len(positions))[::every], ticktext=[literal(name, 10) for name in positions[::every]]
    )
    scale = {
        "colorscale": STRIP_COLOURS,
        "cmin": 0,
        "cmax": 1,
        "colorbar": {"thickness": 12},
    }
    return framed(figure, 80 + 140 * len(weights), margin_t=30, coloraxis=scale)
