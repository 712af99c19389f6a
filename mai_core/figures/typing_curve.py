"""A typing tool's accuracy against its number of questions."""

import pandas as pd
import plotly.graph_objects as go

from mai_core.figures.style import GREY, HIGHLIGHT, colour, framed, literal
from mai_core.pipeline.names import cluster_title

CHART_HEIGHT = 380  # pixels
OVERALL_COLOUR = "#6B7A90"  # no cluster's, and clear in both themes
MAX_LEGEND_SEGMENTS = 8
MAX_NAME_CHARACTERS = 38


def accuracy_chart(curve: pd.DataFrame, baseline: float, names: dict[int, str], chosen: int) -> go.Figure:
    """Draw the accuracy overall and for each segment, beside guessing, and mark the `chosen` number of questions."""
    by_segment = curve.drop(columns=["added", "accuracy"])
    figure = go.Figure()
    for segment, accuracies in by_segment.items():
        figure.add_scatter(
            x=curve.index,
            y=accuracies,
            name=literal(cluster_title(segment, names), MAX_NAME_CHARACTERS),
            mode="lines" if len(curve) > 1 else "markers",
            line={"color": colour(segment), "width": 1.5},
            showlegend=by_segment.shape[1] <= MAX_LEGEND_SEGMENTS,
        )
    figure.add_scatter(
        x=curve.index,
        y=curve["accuracy"],
        name="All rows",
        mode="lines+markers",
        line={"color": OVERALL_COLOUR, "width": 4},
        marker={"opacity": 1, "size": [15 if length == chosen else 8 for length in curve.index]},
        legendrank=0,
    )
    figure.add_hline(
        baseline,
        line={"color": GREY, "dash": "dash", "width": 1},
        annotation={"text": "Guessing the largest segment", "font": {"size": 12}},
        annotation_position="bottom right",
    )
    figure.add_vline(chosen, line={"color": HIGHLIGHT, "dash": "dot", "width": 1})
    framed(figure, CHART_HEIGHT, "Held-out rows that get their own segment", hovermode="x unified", showlegend=True)
    figure.update_layout(legend_font_size=13, xaxis_range=[0.5, len(curve) + 0.5])
    figure.update_xaxes(title={"text": "Questions", "standoff": 2}, dtick=1, fixedrange=True, showgrid=False)
    return figure.update_yaxes(range=[0, 1.03], tickformat=".0%", hoverformat=".0%", fixedrange=True)
