"""Scatter maps, several to a figure so that they share a legend, a selection and one WebGL context."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mai_core.data.levels import to_levels
from mai_core.data.schema import to_numbers
from mai_core.data.summary import cell_text
from mai_core.figures.style import GREY, PALETTE, SYMBOLS, colour, frame_layout, framed, literal
from mai_core.pipeline.names import cluster_title

HOVER_COLUMNS = 14
MOST_GROUPS = 20
MOST_SVG_POINTS = 2_500  # up to here, drawing them takes less time than starting WebGL


@dataclass
class Colouring:
    """Groups by `codes` and `names`, or a scale by `values`."""

    codes: np.ndarray
    names: dict[int, str]
    values: np.ndarray | None = None
    title: str = ""


@dataclass
class Panel:
    title: str
    positions: np.ndarray | None  # None while it is being made, or if it failed
    colouring: Colouring | None
    note: str = ""
    ringed: np.ndarray | None = None  # positions among the mapped rows


def cluster_colouring(labels: np.ndarray, names: dict[int, str]) -> Colouring:
    codes = np.where(labels >= MOST_GROUPS, -2, labels)
    return Colouring(
        codes, {code: cluster_title(code, names) for code in range(-1, MOST_GROUPS)} | {-2: "Smaller clusters"}
    )


def column_colouring(column: pd.Series, continuous: bool) -> Colouring:
    if continuous:
        values = to_numbers(column)
        values = 1970 + values / 365.2425 if column.dtype.kind == "M" else values
        return Colouring(np.where(np.isnan(values), -1, 0), {-1: "(gap)"}, values, str(column.name))
    codes, levels = to_levels(column)
    # Commonest first, as clusters are numbered, so that matching groups tend to share a colour.
    kept = np.argsort(-np.bincount(codes[codes >= 0], minlength=len(levels)), kind="stable")[:MOST_GROUPS]
    rank = np.append(np.full(len(levels), -2), -1)
    rank[kept] = np.arange(len(kept))
    return Colouring(rank[codes], dict(enumerate(levels[at] for at in kept)) | {-1: "(gap)", -2: "(other)"})


def hover_texts(frame: pd.DataFrame, rows: np.ndarray, what: str = "Row") -> np.ndarray:
    texts = np.array([f"<b>{what} {row + 1:,}</b>" for row in rows], dtype=object)
    for name in frame.columns[:HOVER_COLUMNS]:
        cells = frame[name].iloc[rows].tolist()
        shown = {cell: f"<br>{literal(name, 28)}: {literal(_exact(cell), 32)}" for cell in set(cells) if cell == cell}
        texts += np.array([shown.get(cell, f"<br>{literal(name, 28)}: (gap)") for cell in cells], dtype=object)
    return texts + (f"<br>and {frame.shape[1] - HOVER_COLUMNS} more columns" if frame.shape[1] > HOVER_COLUMNS else "")


def _exact(cell: object) -> str:
    return f"{cell:.10g}" if isinstance(cell, float) else cell_text(cell)


def _traces(positions: np.ndarray, colouring: Colouring, size: float) -> list[tuple[np.ndarray, dict]]:
    """For each group, its rows and its trace's properties."""
    found = []
    for code in sorted(np.unique(colouring.codes).tolist(), key=lambda code: (code < 0, abs(code))):
        rows = np.flatnonzero(colouring.codes == code)
        marker = {"size": size, "color": colour(code), "opacity": 0.85, "symbol": SYMBOLS[max(code, 0) // len(PALETTE)]}
        if colouring.values is not None and code == 0:
            low, high = np.quantile(colouring.values[rows], [0.01, 0.99])
            bar = {"title": {"text": literal(colouring.title, 24), "side": "right"}, "thickness": 12}
            marker |= {
                "color": colouring.values[rows],
                "colorscale": "Viridis",
                "colorbar": bar,
                "cmin": low,
                "cmax": high,
            }
        name = literal(colouring.names.get(code, ""))
        x, y = positions[rows].T
        found.append((rows, {"x": x, "y": y, "mode": "markers", "marker": marker, "name": name, "legendgroup": name}))
    return found


def _axis(**more: Any) -> dict[str, Any]:
    return {"showticklabels": False, "showgrid": False, "zeroline": False, "automargin": False, **more}


def map_grid(
    panels: list[Panel],
    hover: np.ndarray | None,
    selection: np.ndarray | None = None,
    columns: int = 4,
    height: int = 320,
) -> go.Figure:
    """Each point's `customdata` is its position among the mapped rows. `height` is that of one line of maps.

    It is built from plain dictionaries, since Plotly's subplot helpers take longer than a page may.
    """
    columns = min(columns, len(panels))
    lines = -(-len(panels) // columns)
    above, below = (
        pixels / (height * lines) for pixels in (28 * bool(panels[0].title), 30 * any(p.note for p in panels))
    )
    layout: dict[str, Any] = {"annotations": [], "shapes": []}
    traces, in_legend = [], set()
    points = len(panels) * max((len(panel.positions) for panel in panels if panel.positions is not None), default=0)
    kind = "scatter" if points <= MOST_SVG_POINTS else "scattergl"
    for number, panel in enumerate(panels):
        line, column, suffix = number // columns, number % columns, str(number + 1) if number else ""
        x = [column / columns + 0.005 * bool(column), (column + 1) / columns - 0.005 * (column + 1 < columns)]
        y = [max(1 - (line + 1) / lines + below, 0), 1 - line / lines - above]
        layout[f"xaxis{suffix}"], layout[f"yaxis{suffix}"] = (
            _axis(domain=x, anchor=f"y{suffix}"),
            _axis(domain=y, anchor=f"x{suffix}"),
        )
        on_paper = {"xref": "paper", "yref": "paper"}
        backdrop = {
            "type": "rect",
            "x0": x[0],
            "x1": x[1],
            "y0": y[0],
            "y1": y[1],
            "layer": "below",
            "line": {"width": 0},
        }
        layout["shapes"].append(on_paper | backdrop | {"fillcolor": "rgba(140,150,163,0.1)"})
        words = on_paper | {"x": x[0], "xanchor": "left", "showarrow": False}
        layout["annotations"] += [
            words
            | {"text": f"<b>{literal(panel.title, 60)}</b>", "y": y[1], "yanchor": "bottom", "font": {"size": 16}},
            words | {"text": literal(panel.note, 70) or " ", "y": y[0], "yanchor": "top", "font": {"size": 13}},
        ]
        axes = {"type": kind, "xaxis": f"x{suffix}", "yaxis": f"y{suffix}"}
        if panel.positions is None:
            traces.append(axes | {"x": [], "y": [], "showlegend": False})
            continue
        size = (7 if columns <= 2 else 5) - 1.5 * (len(panel.positions) > 1000)
        colouring = panel.colouring or Colouring(np.full(len(panel.positions), -1), {})
        for rows, trace in _traces(panel.positions, colouring, size):
            is_new = trace["name"] not in in_legend
            in_legend.add(trace["name"])
            trace |= axes | {"customdata": rows.tolist(), "showlegend": is_new and bool(trace["name"])}
            trace |= {"hoverinfo": "skip"} if hover is None else {"hoverinfo": "text", "text": hover[rows]}
            trace["marker"]["showscale"] = is_new and "colorbar" in trace["marker"]
            if selection is not None and len(selection):
                trace["selectedpoints"] = np.flatnonzero(np.isin(rows, selection)).tolist()
                trace["unselected"] = {"marker": {"opacity": 0.12}}
            traces.append(trace)
        if panel.ringed is not None and len(panel.ringed):
            across, up = panel.positions[panel.ringed].T
            ring = {"symbol": "circle-open", "size": size + 4, "color": GREY, "line": {"width": 1 + (len(across) < 50)}}
            traces.append(
                axes
                | {"x": across, "y": up, "mode": "markers", "marker": ring, "hoverinfo": "skip", "showlegend": False}
            )
    figure = go.Figure(traces, layout | frame_layout(height * lines + 50))
    return figure.update_layout(dragmode="lasso", legend_itemsizing="constant", hoverlabel_align="left")


def add_new_rows(figure: go.Figure, positions: np.ndarray, labels: np.ndarray, hover: np.ndarray) -> go.Figure:
    marker = {
        "symbol": "star",
        "size": 13,
        "color": [colour(label) for label in labels],
        "line": {"width": 1, "color": "#222"},
    }
    figure.update_traces(marker_opacity=0.25)
    x, y = positions.T
    return figure.add_scatter(x=x, y=y, mode="markers", marker=marker, name="New rows", text=hover, hoverinfo="text")


def replay(frames: list[np.ndarray], steps: list[int], colouring: Colouring) -> go.Figure:
    def traces(positions: np.ndarray) -> list[go.Scatter]:
        return [go.Scatter(**properties, hoverinfo="skip") for _, properties in _traces(positions, colouring, 8)]

    def moving(duration: int) -> dict:
        timing = {
            "frame": {"duration": duration, "redraw": False},
            "transition": {"duration": duration, "easing": "linear"},
        }
        return timing | {"mode": "immediate"}

    figure = go.Figure(
        traces(frames[0]),
        frames=[go.Frame(data=traces(frame), name=str(step)) for frame, step in zip(frames, steps, strict=True)],
    )
    buttons = [
        {"label": "Play", "method": "animate", "args": [None, moving(600) | {"fromcurrent": True}]},
        {"label": "Pause", "method": "animate", "args": [[None], moving(0)]},
    ]
    stops = [{"label": str(step), "method": "animate", "args": [[str(step)], moving(300)]} for step in steps]
    menu = {
        "type": "buttons",
        "direction": "left",
        "buttons": buttons,
        "x": 0,
        "xanchor": "left",
        "y": -0.06,
        "yanchor": "top",
    }
    reach = 1.05 * np.abs(frames).max(axis=(0, 1)) + 1e-6
    framed(
        figure,
        470,
        updatemenus=[menu | {"showactive": False, "bordercolor": GREY}],
        sliders=[{"steps": stops, "x": 0.2, "len": 0.8, "y": -0.01, "currentvalue": {"prefix": "Step "}}],
        legend={"yref": "paper", "y": 1.01},
    )
    return figure.update_layout(xaxis=_axis(range=[-reach[0], reach[0]]), yaxis=_axis(range=[-reach[1], reach[1]]))
