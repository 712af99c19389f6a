"""The flow of IDs from their earlier clusters to their later ones."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mai_core.base.errors import count
from mai_core.explain.wording import percent
from mai_core.figures.flow import BEND
from mai_core.figures.style import colour, framed, literal
from mai_core.scoring.moves import ABSENT, side_title

BAR_WIDTH = 0.04  # where the two stacks are 1 apart
SPACING = 0.02  # between bars, as a share of the IDs
MIN_ROOM = 0.04  # for a bar, however thin, so that the titles stay apart
MAX_RIBBONS = 150
MIN_HEIGHT = 420
HEIGHT_A_BAR = 30
MOVED_OPACITY = 0.55
OTHER_OPACITY = 0.2


def moves_chart(flows: pd.DataFrame, names: dict[int, str], longest_title: int = 40) -> go.Figure:
    """Draw a stack of bars for before and one for after, joined by ribbons. The movers' ribbons are the stronger."""
    total = flows.to_numpy().sum()
    is_weighted = flows.to_numpy().dtype.kind == "f"
    figure = go.Figure()
    left_tops = _tops(flows.sum(axis=1) / total)
    right_tops = _tops(flows.sum(axis=0) / total)
    thinnest = np.sort(flows.to_numpy(), axis=None)[-MAX_RIBBONS:].min()

    # Where the next ribbon leaves and meets each bar.
    starts = dict(left_tops)
    ends = dict(right_tops)
    for origin in left_tops:
        for target in right_tops:
            size = flows.loc[origin, target].item()
            if size and size >= thinnest:
                amount = f"{size:,.1f} weighted" if is_weighted else count(size, "ID")
                hover = (
                    f"{literal(side_title(origin, names, 'Arrived'))} → {literal(side_title(target, names, 'Left'))}"
                    f"<br>{amount}, {literal(percent(size / flows.loc[origin].sum()))} of the former"
                )
                figure.add_trace(_ribbon(origin, target, starts[origin], ends[target], size / total, hover))
            starts[origin] += size / total
            ends[target] += size / total

    sides = ((0, left_tops, flows.sum(axis=1), "Arrived"), (1, right_tops, flows.sum(axis=0), "Left"))
    span = [max(*starts.values(), *ends.values()) + MIN_ROOM / 2, -SPACING]
    axes = []
    for x, tops, sizes, if_absent in sides:
        titles = [
            f"{literal(side_title(each, names, if_absent), longest_title)} <b>{sizes[each]:,.0f}</b>" for each in tops
        ]
        shares = sizes[list(tops)].to_numpy() / total
        figure.add_bar(
            x=[x] * len(tops),
            y=shares.tolist(),
            base=list(tops.values()),
            width=BAR_WIDTH,
            marker_color=[colour(cluster) for cluster in tops],
            hovertext=titles,
            hoverinfo="text",
            yaxis="y2" if x else "y",
        )
        middles = (np.array(list(tops.values())) + shares / 2).tolist()
        axis = {"tickvals": middles, "ticktext": titles, "range": span, "tickfont": {"size": 13}}
        axes.append(axis | {"showgrid": False, "zeroline": False, "fixedrange": True, "automargin": True})

    framed(figure, max(MIN_HEIGHT, HEIGHT_A_BAR * len(flows)), showlegend=False, barmode="overlay")
    figure.update_layout(yaxis=axes[0], yaxis2=axes[1] | {"overlaying": "y", "side": "right", "tickmode": "array"})
    return figure.update_xaxes(
        tickvals=[0, 1],
        ticktext=["Before", "After"],
        side="top",
        range=[-BAR_WIDTH, 1 + BAR_WIDTH],
        fixedrange=True,
        showgrid=False,
        zeroline=False,
    )


def _tops(shares: pd.Series) -> dict[int, float]:
    """Return where each bar that is not empty starts, from the top of its stack."""
    shares = shares[shares > 0]
    rooms = np.maximum(shares, MIN_ROOM)
    middles = (rooms + SPACING).cumsum() - SPACING - rooms / 2
    return dict(zip(shares.index.tolist(), (middles - shares / 2).tolist(), strict=True))


def _ribbon(origin: int, target: int, start: float, end: float, thickness: float, hover: str) -> go.Scatter:
    """Return an outline that runs out along the curve, and back along its other edge."""
    x = np.linspace(BAR_WIDTH / 2, 1 - BAR_WIDTH / 2, len(BEND))
    y = start + (end - start) * BEND
    is_move = origin != target and ABSENT not in (origin, target)
    return go.Scatter(
        x=[*x, *x[::-1]],
        y=[*y, *(y + thickness)[::-1]],
        mode="lines",
        line_width=0,
        fill="toself",
        fillcolor=colour(origin),
        opacity=MOVED_OPACITY if is_move else OTHER_OPACITY,
        hoveron="fills",
        hoverinfo="text",
        text=hover,
    )
