"""One palette and one frame for every figure, and users' text made literal."""

import html
import textwrap
from collections.abc import Iterable
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

# Six of Okabe and Ito's colours, then four that differ most from them for colour-blind readers too.
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#CCCC88", "#885533", "#9988FF", "#EE4466"]
# For a column's values, so that they never pass for clusters. They stay as far apart.
COLUMN_PALETTE = [
    "#7E57C2",
    "#44AA99",
    "#CC3355",
    "#EEBB44",
    "#CCBBFF",
    "#996600",
    "#EE8866",
    "#006688",
    "#9999FF",
    "#22DDAA",
]
SYMBOLS = ["circle", "diamond"]
GREY = "#8C96A3"
INK = "#1C2430"  # for text on heat maps, whose cells stay light in both themes
HIGHLIGHT = "#D55E00"  # for a threshold, or the choice in use
AXIS = {"automargin": True, "tickfont": {"size": 13}}
DIVERGING_ENDS = "#56A0D3", "#EB9A3C"
DIVERGING = [[0, DIVERGING_ENDS[0]], [0.5, "#F2F3F5"], [1, DIVERGING_ENDS[1]]]
SEQUENTIAL = [[0, "#F2F6FA"], [1, "#4D9FD6"]]
MAX_LABELLED_ROWS = 12  # a larger square heat map has no room for a number in each cell
MIN_SHADED_EFFECT = 0.1  # a smaller one is left white
FULL_EFFECT = 1.5  # this one gets the full colour
PRESENTED_FONT_SIZE = 17  # pixels
PHONE_TITLE_CHARACTERS = 38
TITLE_LINE_HEIGHT = 22  # pixels
MAX_STACKED_NAMES = 7
STACKED_CHARACTERS = 64  # across all the column heads


def chart_config(image_format: str | None) -> dict[str, Any]:
    """Return Plotly's options for a chart. With no image format there is no toolbar."""
    removed_buttons = ["zoomIn2d", "zoomOut2d", "autoScale2d", "select2d", "lasso2d", "zoom2d", "pan2d", "resetScale2d"]
    return {
        "displaylogo": False,
        "displayModeBar": "hover" if image_format else False,
        "showSendToCloud": False,  # that button would send the chart's data away
        "modeBarButtonsToRemove": removed_buttons,
        "toImageButtonOptions": {
            "format": image_format,
            "filename": "chart",
            "scale": 2 if image_format == "png" else 1,
        },
    }


def shade(effect: float) -> str:
    """Return white for no difference, towards orange above and blue below. Dark text stays readable on all."""
    below, above = DIVERGING_ENDS
    full = np.array(hex_to_rgb(above if effect > 0 else below))
    strength = min(abs(effect) / FULL_EFFECT, 1)
    if abs(effect) < MIN_SHADED_EFFECT:
        strength = 0
    red, green, blue = np.rint(255 + (full - 255) * strength).astype(int)
    return f"#{red:02X}{green:02X}{blue:02X}"


def colour(index: int) -> str:
    """Return the colour of a cluster or a series; grey for a negative index."""
    return GREY if index < 0 else PALETTE[index % len(PALETTE)]


def column_colour(index: int) -> str:
    """Return the colour of a column's value, or grey for a negative index."""
    return GREY if index < 0 else COLUMN_PALETTE[index % len(COLUMN_PALETTE)]


def literal(text: object, longest: int = 48) -> str:
    """Shorten and escape a user's text. Otherwise Plotly would render tags, and fill in %{…}.

    >>> literal("<b>%{x}")
    '&lt;b&gt;&#37;{x}'
    """
    text = str(text)
    if len(text) > longest:
        text = text[: longest - 1] + "…"
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def wrapped(text: object, width: int) -> str:
    """Escape a user's text, and break it into lines so that none of it is cut.

    >>> wrapped("a <long> name", 8)
    'a &lt;long&gt;<br>name'
    """
    return "<br>".join(literal(line, width) for line in textwrap.wrap(str(text), width))


def frame_layout(height: int, title: str = "") -> dict[str, Any]:
    """Return the layout that every figure shares: its title, margins, fonts and legend."""
    return {
        "height": height,
        "title": {"text": title, "font": {"size": 16}, "x": 0, "xref": "container", "pad": {"l": 4}},
        "margin": {"l": 2, "r": 2, "t": 44 if title else 8, "b": 8, "pad": 0},
        "font": {"size": 14},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0, "font": {"size": 14}},
    }


def framed(figure: go.Figure, height: int, title: str = "", **layout: Any) -> go.Figure:
    """Give a figure the shared layout and axes, then any further `layout`, and return it."""
    return figure.update_layout(frame_layout(height, title), xaxis=AXIS, yaxis=AXIS).update_layout(**layout)


def in_large_type(figure: go.Figure) -> go.Figure:
    """Return a copy for a projector. Plotly's sizes are in pixels, so they do not follow the page's."""
    font = {"size": PRESENTED_FONT_SIZE}
    large = go.Figure(figure).update_layout(font=font, legend_font=font, title_font=font)
    return large.update_xaxes(tickfont=font, title_font=font).update_yaxes(tickfont=font, title_font=font)


def with_wrapped_title(figure: go.Figure) -> go.Figure:
    """Return it with its title in lines that fit a phone, since Plotly would cut a long one off."""
    lines = textwrap.wrap(figure.layout.title.text or "", PHONE_TITLE_CHARACTERS, break_long_words=False)
    if len(lines) < 2:
        return figure
    added = TITLE_LINE_HEIGHT * (len(lines) - 1)
    return go.Figure(figure).update_layout(
        title={"text": "<br>".join(lines), "y": 1, "yanchor": "top", "pad": {"t": TITLE_LINE_HEIGHT}},
        height=figure.layout.height + added,
        margin_t=figure.layout.margin.t + added,
    )


def ticks(names: Iterable[object], longest: int = 36) -> dict[str, Any]:
    """Return named ticks for a numeric axis, so that 007 stays 007 and equal names stay apart."""
    texts = [literal(name, longest) for name in names]
    return {
        "tickmode": "array",
        "tickvals": list(range(len(texts))),
        "ticktext": texts,
        "showgrid": False,
        "zeroline": False,
        "autotickangles": [0, -30, -90],
        "ticklabeloverflow": "allow",  # or Plotly hides a name that reaches past the chart's edge
    }


def stacked_ticks(names: list[str]) -> dict[str, Any]:
    """Return column heads broken into lines, while there are few enough columns to give them room."""
    if len(names) > MAX_STACKED_NAMES:
        return {}
    width = STACKED_CHARACTERS // len(names)

    def stacked(name: object) -> str:
        lines = textwrap.wrap(str(name), width, max_lines=4, placeholder="…", break_long_words=False)
        return "<br>".join(literal(line, width + 1) for line in lines)

    return {"ticktext": [stacked(name) for name in names], "tickangle": 0}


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
    """Draw a matrix with named rows and columns, and with `texts` in its cells or else a colour bar.

    With `reach`, colours diverge from zero; otherwise they run over `span` or the values.
    """
    rows = list(rows)
    columns = list(columns)
    if reach:
        span = (-reach, reach)
    low, high = span or (None, None)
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
    figure.update_xaxes(**ticks(columns), fixedrange=True)
    figure.update_yaxes(**ticks(rows), autorange="reversed", fixedrange=True)
    return figure
