"""Methods set against one another."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mai_core.figures.style import GREY, colour, framed, heat_map, ticks
from mai_core.pipeline.registry import METHODS


def method_bars(figures: Mapping[str, float], title: str, layout: str = "z.3f") -> go.Figure:
    """Best first, with MAI in colour."""
    ranked = sorted((method for method in figures if np.isfinite(figures[method])), key=lambda method: -figures[method])
    bars = go.Bar(
        x=[figures[method] for method in ranked],
        y=list(range(len(ranked))),
        orientation="h",
        marker_color=[colour(0) if METHODS[method].is_mai else GREY for method in ranked],
        text=[format(figures[method], layout) for method in ranked],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    figure = framed(go.Figure(bars), 380, title, margin_r=56).update_xaxes(visible=False, fixedrange=True)
    return figure.update_yaxes(
        **ticks(METHODS[method].title for method in ranked), autorange="reversed", fixedrange=True
    )


def agreement_grid(table: pd.DataFrame) -> go.Figure:
    texts = table.map("{:z.2f}".format).to_numpy()
    title = "Agreement between methods (ARI)"
    figure = heat_map(
        table.to_numpy(), table.index, table.columns, texts, span=(0, 1), height=130 + 30 * len(table), title=title
    )
    return figure.update_xaxes(tickangle=-25)  # level, Plotly drops the names that do not fit
