"""What a map shows, and a still one for reports and notebooks. The dashboard draws its own, in `ui/map/canvas`."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mai_core.data.columns.summary import cell_text
from mai_core.data.encoding.schema import to_numbers
from mai_core.data.levels import to_levels
from mai_core.figures.style import INK, PALETTE, SYMBOLS, colour, frame_layout, literal, wrapped
from mai_core.pipeline.names import cluster_title

HOVER_COLUMNS = 14
HOVER_WIDTH = 56  # characters in a line of free text
HOVER_LINES = 5
MAX_GROUPS = 20
MAX_SVG_POINTS = 2_500  # up to here, drawing them takes less time than starting WebGL
MAX_NAMED = 7  # clusters whose names stand on the map; of more, the numbers do
MAX_NAME_LENGTH = 36
NAME_HEIGHT = 0.98  # the share of a cluster's rows that lie below its name, so that a stray row cannot carry it off
NAME_ROOM = np.array([0.22, 0.03])  # that a name takes, as shares of the map's extent across and up
MARK_ROOM = np.array([0.1, 0.08])  # and that a number or a letter takes
MAX_MARK_LENGTH = 3
LEGEND_CHARACTERS = 36  # in a line
# In pixels
NOTE_HEIGHT = 30
LEGEND_LINE_HEIGHT = 19
LEGEND_GAP = 6  # between two entries, and at the ends
NAME_STYLE = {
    "showarrow": False,
    "yanchor": "bottom",
    "font": {"size": 12, "color": INK},
    "bgcolor": "rgba(255,255,255,0.8)",
    "borderpad": 1,
}
MARK_STYLE = {"yanchor": "middle", "font": {"size": 14, "color": INK}, "bgcolor": "white", "borderwidth": 2}
BARE_AXIS = {"showticklabels": False, "showgrid": False, "zeroline": False, "automargin": False}
MISSING, REST = -1, -2  # codes of rows with no value or no cluster, and of groups too small to show by themselves


@dataclass
class Colouring:
    """Groups by `codes` and `names`, or a scale by `values`."""

    codes: np.ndarray
    names: dict[int, str]
    values: np.ndarray | None = None
    title: str = ""  # of the column; clusters have none
    on_map: dict[int, str] = field(default_factory=dict)  # names to stand on their groups


@dataclass
class Stars:
    """Further points, drawn as stars over a faded map. Their `codes` are those of the panel's colouring."""

    positions: np.ndarray
    codes: np.ndarray
    title: str = "New rows"


@dataclass
class Frame:
    """Where the rows are at one step of training. Only their shape counts, and not its centre or size."""

    step: int
    positions: np.ndarray
    colouring: Colouring | None = None


@dataclass
class Film:
    """The frames of one training, in order, which the browser plays before the panel's own map.

    While it `is_running`, frames are added. A new `id` is another film, which starts from wherever the points are.
    """

    id: str
    frames: list[Frame]
    last_step: int
    is_running: bool
    has_row: np.ndarray | None = None  # for each of the panel's rows, whether the frames hold it; None if they hold all


@dataclass
class Panel:
    title: str
    positions: np.ndarray | None  # None while it is being made, or if it failed
    colouring: Colouring | None
    note: str = ""
    ringed: np.ndarray | None = None  # the positions of some rows
    marked: np.ndarray | None = None  # the same, of rows that stand out while none is selected
    is_null_reference: bool = False  # its rows are invented, so they have no hover text and cannot be selected
    stars: Stars | None = None
    subtitle: str = ""  # a short line under the title
    badge: str = ""  # a short figure at the right of the title
    toward: "Panel | None" = None  # another map of the same rows, into which a slider turns this one
    film: Film | None = None  # of how the rows came to their positions
    axes: tuple[str, str] | None = None  # the titles across and up, if the positions are two columns' own values


def cluster_colouring(labels: np.ndarray, names: dict[int, str]) -> Colouring:
    titles = {cluster: cluster_title(cluster, names) for cluster in range(-1, MAX_GROUPS)}
    has_room = len(names) <= MAX_NAMED
    on_map = {cluster: name if has_room else str(cluster) for cluster, name in names.items() if cluster < MAX_GROUPS}
    return Colouring(np.where(labels >= MAX_GROUPS, REST, labels), titles | {REST: "Smaller clusters"}, on_map=on_map)


def column_colouring(column: pd.Series, continuous: bool) -> Colouring:
    title = str(column.name)
    if continuous:
        values = to_numbers(column)
        if column.dtype.kind == "M":
            values = 1970 + values / 365.2425  # days as years
        return Colouring(np.where(np.isnan(values), MISSING, 0), {MISSING: "(missing)"}, values, title)
    codes, levels = to_levels(column)
    commonest = np.argsort(-np.bincount(codes[codes >= 0], minlength=len(levels)), kind="stable")[:MAX_GROUPS]
    rank = np.append(np.full(len(levels), REST), MISSING)
    rank[commonest] = np.arange(len(commonest))
    names = dict(enumerate(levels[at] for at in commonest)) | {MISSING: "(missing)", REST: "(other)"}
    return Colouring(rank[codes], names, title=title)


def hover_texts(
    frame: pd.DataFrame,
    rows: np.ndarray,
    free_text: Sequence[str] = (),
    titles: Mapping[str, str] | None = None,
) -> np.ndarray:
    """Return what each row shows under the pointer. Its columns of `free_text` come first, on several lines."""
    texts = np.array([f"<b>Row {row + 1:,}</b>" for row in rows], dtype=object)
    titles = {name: name for name in frame} | dict(titles or {})
    wordy = [name for name in free_text if name in frame]
    for name in wordy:
        texts += np.array([_wrapped(titles[name], cell) for cell in frame[name].iloc[rows]], dtype=object)
    frame = frame.drop(columns=wordy)
    for name in frame.columns[:HOVER_COLUMNS]:
        cells = frame[name].iloc[rows].tolist()
        title = literal(titles[name], 28)
        shown = {cell: f"<br>{title}: {literal(exact_text(cell), 32)}" for cell in set(cells) if cell == cell}
        texts += np.array([shown.get(cell, f"<br>{title}: (missing)") for cell in cells], dtype=object)
    return texts + (f"<br>and {frame.shape[1] - HOVER_COLUMNS} more columns" if frame.shape[1] > HOVER_COLUMNS else "")


def _wrapped(title: str, cell: object) -> str:
    text = "(missing)" if pd.isna(cell) else exact_text(cell)[: 2 * HOVER_WIDTH * HOVER_LINES]
    lines = textwrap.wrap(f"{title[:28]}: {text}", HOVER_WIDTH, max_lines=HOVER_LINES, placeholder="…")
    return "".join(f"<br>{literal(line, HOVER_WIDTH)}" for line in lines)


def exact_text(cell: object) -> str:
    return f"{cell:.10g}" if isinstance(cell, float) and not math.isnan(cell) else cell_text(cell)


def name_places(
    positions: np.ndarray, labels: np.ndarray, clusters: Iterable[int], are_marks: bool = False
) -> dict[int, np.ndarray]:
    """Where each cluster's name stands: on its upper edge, or just above any name that is there already.

    A mark, such as a letter, is small enough to stand on the most central of its cluster's rows that has room.
    """
    if not len(positions):
        return {}
    room = (MARK_ROOM if are_marks else NAME_ROOM) * np.ptp(positions, axis=0).max()
    places: dict[int, np.ndarray] = {}
    for cluster in clusters:
        own = positions[labels == cluster]
        if not len(own):
            continue
        place = np.array([np.median(own[:, 0]), np.quantile(own[:, 1], NAME_HEIGHT)])
        if are_marks:
            taken = np.reshape(list(places.values()), (-1, 1, 2))
            is_crowded = (np.abs(own - taken) < room).all(axis=2).any(axis=0)
            offsets = np.linalg.norm(own - np.median(own, axis=0), axis=1)
            place = own[np.lexsort([offsets, is_crowded])[0]].copy()
        for other in sorted(places.values(), key=lambda other: other[1]):
            if (np.abs(place - other) < room).all():
                place[1] = other[1] + room[1]
        places[cluster] = place
    return places


def map_figure(
    positions: np.ndarray, colouring: Colouring, hover: np.ndarray | None, height: int, note: str = ""
) -> go.Figure:
    """Draw a map of clusters with Plotly, for the report and the notebook. `hover` has a text for each row."""
    size = 7 if len(positions) <= 1000 else 5.5
    kind = go.Scatter if len(positions) <= MAX_SVG_POINTS else go.Scattergl
    figure = go.Figure()
    for code in sorted(np.unique(colouring.codes).tolist(), key=lambda code: (code < 0, abs(code))):
        rows = np.flatnonzero(colouring.codes == code)
        marker = {"size": size, "color": colour(code), "opacity": 0.85, "symbol": SYMBOLS[max(code, 0) // len(PALETTE)]}
        texts = {"hoverinfo": "skip"} if hover is None else {"hoverinfo": "text", "text": hover[rows]}
        x, y = positions[rows].T
        name = wrapped(colouring.names.get(code, ""), LEGEND_CHARACTERS)
        figure.add_trace(kind(x=x, y=y, mode="markers", marker=marker, name=name, showlegend=bool(name), **texts))

    legend_height = sum(LEGEND_GAP + LEGEND_LINE_HEIGHT * (1 + trace.name.count("<br>")) for trace in figure.data)
    figure.update_layout(frame_layout(max(height, legend_height + NOTE_HEIGHT + 2 * LEGEND_GAP)))

    are_marks = all(len(name) <= MAX_MARK_LENGTH for name in colouring.on_map.values())
    style = NAME_STYLE | (MARK_STYLE if are_marks else {})
    for cluster, (x, y) in name_places(positions, colouring.codes, colouring.on_map, are_marks).items():
        name = literal(colouring.on_map[cluster], MAX_NAME_LENGTH)
        figure.add_annotation(style, x=x, y=y, text=name, bordercolor=colour(cluster))
    return figure.update_layout(
        xaxis=BARE_AXIS | {"title": {"text": literal(note, 70), "font": {"size": 13}}},
        yaxis=BARE_AXIS | {"scaleanchor": "x"},  # one scale, so that distances are true
        margin_b=NOTE_HEIGHT if note else LEGEND_GAP,
        plot_bgcolor="rgba(140,150,163,0.1)",
        legend={"orientation": "v", "x": 1.01, "yref": "paper", "y": 1, "yanchor": "top", "itemsizing": "constant"},
        hoverlabel_align="left",
    )
