"""The Learn page's pictures."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mai_core.figures.style import GREY, colour, framed, heat_map, literal, ticks

MOST_ENTRIES = 60
MOST_CURVES = 8
MOST_MATRIX_ROWS = 14


def plain_bars(vector: pd.Series, continuous: int) -> go.Figure:
    shown, figure = vector.iloc[:MOST_ENTRIES], go.Figure()
    for number, (name, part) in enumerate(
        (("Continuous, scaled", slice(continuous)), ("Categories, one-hot", slice(continuous, None)))
    ):
        figure.add_bar(x=np.arange(len(shown))[part], y=shown.iloc[part], name=name, marker_color=colour(number))
    title = (
        f"The first {MOST_ENTRIES} of {len(vector):,} entries"
        if len(vector) > len(shown)
        else f"All {len(vector)} entries"
    )
    return framed(figure, 380, title).update_xaxes(**ticks(shown.index, 26)).update_yaxes(range=[-1.1, 1.1])


def density_curves(densities: pd.DataFrame, tau: float, value: float, continuous: str) -> go.Figure:
    figure = go.Figure()
    largest = np.sort(np.argsort(-densities.sum().to_numpy())[:MOST_CURVES])
    for number, at in enumerate(largest):
        line = {"color": colour(number), "width": 3}
        figure.add_scatter(
            x=densities.index, y=densities.iloc[:, at], name=literal(densities.columns[at], 24), line=line
        )
    ends = densities.index[[0, -1]]
    figure.add_scatter(
        x=ends, y=[tau, tau], name=f"τ = {tau:g}", mode="lines", line={"color": "#D55E00", "dash": "dash", "width": 3}
    )
    figure.add_vline(value, line={"color": GREY, "dash": "dot"}, annotation_text="this row")
    framed(figure, 320, "Density p(a, v) for each category", showlegend=True)
    return figure.update_xaxes(title={"text": f"{literal(continuous)}, scaled", "standoff": 10}).update_yaxes(
        rangemode="tozero"
    )


def coupled_matrix(matrix: pd.DataFrame, gates: np.ndarray) -> go.Figure:
    part = (slice(MOST_MATRIX_ROWS), slice(MOST_ENTRIES // 2))
    shown = matrix.iloc[part]
    title = "The row's coupled matrix; ● marks an open gate" + (" (first part)" if shown.size < matrix.size else "")
    figure = heat_map(
        shown.to_numpy(), shown.index, shown.columns, np.where(gates[part], "●", ""), reach=1.2, height=320, title=title
    )
    return figure.update_traces(showscale=True).update_xaxes(**ticks(shown.columns, 20))


def similarity_grid(matrix: pd.DataFrame, column: str) -> go.Figure:
    texts = matrix.map("{:.2f}".format).to_numpy() if len(matrix) <= 12 else None
    title = f"How alike the categories of {literal(column)} are"
    return heat_map(matrix.to_numpy(), matrix.index, matrix.columns, texts, span=(0, 1), height=420, title=title)


def triplet_bars(distances: np.ndarray, title: str) -> go.Figure:
    bars = go.Bar(
        x=distances,
        y=["to A", "to B"],
        orientation="h",
        marker_color=[colour(0), colour(1)],
        text=[f"{distance:.3f}" for distance in distances],
        hoverinfo="skip",
    )
    return framed(go.Figure(bars), 130, title).update_yaxes(autorange="reversed").update_xaxes(visible=False)
