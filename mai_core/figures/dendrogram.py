"""A dendrogram that lies on its side, so that each named branch has a line of its own for its name."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import plotly.graph_objects as go

from mai_core.explain.kinds.base import MIN_CELL_ROWS
from mai_core.explain.profiles.dendrogram import Branch, Dendrogram
from mai_core.explain.wording import percent
from mai_core.figures.panels import NO_LETTERS, Letters, lettered_title
from mai_core.figures.style import GREY, HIGHLIGHT, colour, framed, literal, wrapped

CUT, BRANCH = "cut", "branch"  # what a click was on, as the first item of a point's `customdata`
TREE_WIDTH = 0.55  # of the figure; names take the rest
LINE_HEIGHT = 21  # pixels
LEAF_LINE_HEIGHT = 16
FRAME_HEIGHT = 70
TOP_MARGIN = 50
MAX_NAME_LENGTH = 38
PRINTED_LINE_LENGTH = 44
ROOM_FOR_A_NUMBER = 0.045  # of the tree's height, for a cut to be numbered
SHADES = ("rgba(140,150,163,0.13)", "rgba(140,150,163,0.04)")


def dendrogram_figure(
    dendrogram: Dendrogram,
    names: dict[int, str],
    row_labels: Sequence[str] = (),
    is_live: bool = True,
    letters: Letters = NO_LETTERS,
) -> go.Figure:
    """Draw the tree over a band for each cut. `row_labels` are for a small table's leaves.

    Only a live one invites clicks and counts rows; another gives shares, as a report may, and whole names.
    """
    branches = dendrogram.root.walk()
    title_of = partial(lettered_title, names=names, letters=letters)
    texts = [_text(branch, dendrogram, title_of, row_labels, is_live) for branch in branches]
    heights = {branch: 1 + text.count("<br>") for branch, text in zip(branches, texts, strict=True)}
    places = _places(dendrogram.root, heights)
    lines = sum(height for branch, height in heights.items() if _has_a_line(branch))
    figure = go.Figure([_bands(dendrogram, lines, is_live), *_limbs(branches, places)])
    figure.add_scatter(
        x=[_across(branch.height) for branch in branches],
        y=[places[branch] for branch in branches],
        mode="markers+text",
        text=texts,
        textposition="middle right",
        textfont_size=12,
        cliponaxis=False,
        marker={
            "color": [colour(branch.cluster) for branch in branches],
            "size": [15 if branch.is_cluster else 9 if branch.name else 5 for branch in branches],
            "opacity": 1,
        },
        customdata=[[BRANCH, at] for at in range(len(branches))],
        hovertext=[_hover(branch, is_live) for branch in branches],
        hoverinfo="text",
        unselected_marker_opacity=1,
    )

    top = _across(dendrogram.root.height) or 1
    spans = {k: _across(np.array(heights)) for k, heights in dendrogram.cuts.items()}
    if dendrogram.cut_in_use and is_live:  # on paper it would only strike names through
        height = np.mean(spans[dendrogram.cut_in_use])
        figure.add_vline(height, line={"color": HIGHLIGHT, "dash": "dot", "width": 1.5})
    numbered = {k: np.mean(span) for k, span in spans.items() if np.ptp(span) > ROOM_FOR_A_NUMBER * top}
    line_height = LEAF_LINE_HEIGHT if dendrogram.shows_rows else LINE_HEIGHT
    framed(figure, FRAME_HEIGHT + line_height * lines, showlegend=False, dragmode="pan", hovermode="closest")
    figure.update_layout(margin_t=TOP_MARGIN)
    figure.update_xaxes(
        domain=[0, TREE_WIDTH],
        range=[1.04 * top, -0.01 * top],
        side="top",
        title={"text": "Clusters, if cut here", "font": {"size": 13}, "standoff": 4},
        tickvals=list(numbered.values()),
        ticktext=list(numbered),
        tickangle=0,
        showgrid=False,
        zeroline=False,
        fixedrange=True,
    )
    return figure.update_yaxes(visible=False, range=[lines - 0.4, -0.6], fixedrange=True)


def _across(height: Any) -> Any:
    """Return a height's place on the axis. On an even scale, Ward's first cuts would leave no room for the others."""
    return height**0.5


def _has_a_line(branch: Branch) -> bool:
    return bool(branch.name or branch.is_cluster or not branch.children)


def _places(root: Branch, heights: dict[Branch, int]) -> dict[Branch, float]:
    """Return each branch's place from the top. One with no line of its own stands midway between its children."""
    places = {}
    top = 0
    for branch in filter(_has_a_line, root.walk()):
        places[branch] = top + (heights[branch] - 1) / 2
        top += heights[branch]

    def place(branch: Branch) -> float:
        below = [place(child) for child in branch.children]
        return places.setdefault(branch, sum(below) / 2)

    place(root)
    return places


def _bands(dendrogram: Dendrogram, lines: int, is_live: bool) -> go.Bar:
    spans = _across(np.array(list(dendrogram.cuts.values())).reshape(-1, 2))
    return go.Bar(
        x=spans.mean(axis=1).tolist(),
        width=np.ptp(spans, axis=1).tolist(),
        # From the bottom to just under the top, since Plotly shows no hover for a bar that ends out of sight.
        y=[-lines] * len(spans),
        base=lines - 0.5,
        marker={"color": [SHADES[k % 2] for k in dendrogram.cuts], "line_width": 0},
        customdata=[[CUT, k] for k in dendrogram.cuts],
        hovertext=[f"Click to cut here, into {k} clusters" for k in dendrogram.cuts],
        hoverinfo="text" if is_live else "skip",
        unselected_marker_opacity=1,
    )


def _limbs(branches: list[Branch], places: dict[Branch, float]) -> list[go.Scatter]:
    """Return the lines from each branch to its children, as one trace for each colour."""
    corners: dict[str, list[tuple[float | None, float | None]]] = {}
    for branch in branches:
        for child in branch.children:
            start, end = _across(branch.height), _across(child.height)
            elbow = [(start, places[branch]), (start, places[child]), (end, places[child])]
            corners.setdefault(colour(child.cluster), []).extend([*elbow, (None, None)])
    return [
        go.Scatter(
            x=[x for x, _ in own],
            y=[y for _, y in own],
            mode="lines",
            line={"color": shade, "width": 1.5 if shade == GREY else 2},
            hoverinfo="skip",
        )
        for shade, own in corners.items()
    ]


def _size(branch: Branch, dendrogram: Dendrogram, is_live: bool) -> str:
    """Return a branch's rows or share in brackets, or nothing if that is suppressed."""
    if branch.share is None:
        return ""
    if is_live and not dendrogram.is_sampled:
        return f" ({len(branch.rows):,})"
    return f" ({literal(percent(branch.share))})"


def _text(
    branch: Branch, dendrogram: Dendrogram, title_of: Callable[[int], str], labels: Sequence[str], is_live: bool
) -> str:
    if dendrogram.shows_rows and not branch.children:
        return literal(", ".join(labels[row] for row in branch.rows), MAX_NAME_LENGTH)
    if not _has_a_line(branch):
        return ""
    if not is_live and len(branch.rows) < MIN_CELL_ROWS:
        return "a few rows"
    size = _size(branch, dendrogram, is_live)
    write = partial(literal, longest=MAX_NAME_LENGTH) if is_live else partial(wrapped, width=PRINTED_LINE_LENGTH)
    if branch.is_cluster:
        return f"<b>{write(title_of(branch.cluster))}</b>{size}"
    return f"{write(branch.name)}{size}"


def _hover(branch: Branch, is_live: bool) -> str:
    if not is_live:
        return literal(branch.name, 2 * MAX_NAME_LENGTH)
    action = "select this cluster" if branch.is_cluster else "select its rows"
    lines = [literal(branch.name, 2 * MAX_NAME_LENGTH), f"Height {branch.height:.3g}", f"Click to {action}"]
    return "<br>".join(filter(None, lines))
