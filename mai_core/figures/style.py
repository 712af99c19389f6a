"""One palette and one frame for every figure, and users' text made literal."""

import html
from collections.abc import Iterable
from typing import Any

import numpy as np
import plotly.graph_objects as go

# Okabe and Ito's colour-blind-safe set, then three from Paul Tol's; all show on light and dark pages.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#D4C430", "#8A6FD1", "#999933", "#A8416B"]
SYMBOLS = ["circle", "diamond", "square", "triangle-up"]
GREY = "#8C96A3"
INK = "#1C2430"  # for text on heat maps, whose cells stay light in both themes
AXIS = {"automargin": True, "tickfont": {"size": 13}}
DIVERGING = [[0, "#56A0D3"], [0.5, "#F2F3F5"], [1, "#EB9A3C"]]
SEQUENTIAL = [[0, "#F2F6FA"], [1, "#4D9FD6"]]


def chart_config(toolbar: bool) -> dict[str, Any]:
    """For pages and the report alike. Plotly's own toolbar has a button that sends a chart's data to a cloud."""
    return {
        "displaylogo": False,
        "displayModeBar": "hover" if toolbar else False,
        "showSendToCloud": False,
        "modeBarButtonsToRemove": ["zoomIn2d", "zoomOut2d", "autoScale2d", "select2d", "lasso2d"],
    }


def colour(index: int) -> str:
    return GREY if index < 0 else PALETTE[index % len(PALETTE)]


def literal(text: object, longest: int = 48) -> str:
    """Plotly would render tags, and fill in %{…}.

    >>> literal("<b>%{x}")
    '&lt;b&gt;&#37;{x}'
    """
    text = str(text)
    text = text if len(text) <= longest else text[: longest - 1] + "…"
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def frame_layout(height: int, title: str = "") -> dict[str, Any]:
    return {
        "height": height,
        "title": {"text": title, "font": {"size": 16}, "x": 0, "xref": "container", "pad": {"l": 4}},
        "margin": {"l": 2, "r": 2, "t": 44 if title else 8, "b": 8, "pad": 0},
        "font": {"size": 14},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0, "font": {"size": 14}},
    }


def framed(figure: go.Figure, height: int, title: str = "", **layout: Any) -> go.Figure:
    return figure.update_layout(frame_layout(height, title), xaxis=AXIS, yaxis=AXIS).update_layout(**layout)


def ticks(names: Iterable[object], longest: int = 36) -> dict[str, Any]:
    """Named ticks on a numeric axis, so that 007 stays 007 and equal names stay apart."""
    texts = [literal(name, longest) for name in names]
    return {
        "tickmode": "array",
        "tickvals": list(range(len(texts))),
        "ticktext": texts,
        "showgrid": False,
        "zeroline": False,
    }


def heat_map(
    values: np.ndarray,
    rows: Iterable[object],
    columns: Iterable[object],
    texts: Any = None,
    *,
    reach: float | None = None,
    span: tuple[float, float] | None = None,
    height: int | None = None,
    title: str = "",
) -> go.Figure:
    """With `reach`, colours diverge from zero; otherwise they run over `span` or the values."""
    rows, columns = list(rows), list(columns)
    low, high = (-reach, reach) if reach else span or (None, None)
    hover = [
        [f"{literal(row)}<br>{literal(column)}<br>{value:z.3g}" for column, value in zip(columns, line, strict=True)]
        for row, line in zip(rows, values, strict=True)
    ]
    cells = go.Heatmap(
        z=values,
        zmin=low,
        zmax=high,
        colorscale=DIVERGING if reach else SEQUENTIAL,
        showscale=texts is None,
        xgap=2,
        ygap=2,
        hovertext=hover,
        hoverinfo="text",
        hoverongaps=False,
        colorbar={"thickness": 12},
    )
    if texts is not None:
        cells.update(text=texts, texttemplate="%{text}", textfont={"color": INK, "size": 14})
    figure = framed(go.Figure(cells), height or 110 + 28 * len(rows), title)
    return figure.update_xaxes(**ticks(columns), fixedrange=True).update_yaxes(
        **ticks(rows), autorange="reversed", fixedrange=True
    )
