"""Figures that explain clusters."""

import textwrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mai_core.evaluation.choose_k import KAdvice
from mai_core.explain.kinds.base import Column
from mai_core.explain.profiles.clusters import Profiles
from mai_core.explain.wording import percent
from mai_core.figures.style import GREY, colour, framed, heat_map, literal, stacked_ticks, ticks
from mai_core.pipeline.names import cluster_title

MAX_CLUSTERS = 12
MAX_BARS = 20
MAX_CROSSED = 30  # clusters, and classes
ROOMY_CHARACTERS = 48  # across the grid, at the usual size of type


def _cell_lines(text: str) -> str:
    return "<br>".join(map(literal, textwrap.wrap(text, 14, max_lines=2, placeholder="…")))


def trait_grid(profiles: Profiles, names: dict[int, str]) -> go.Figure:
    """Draw the leading traits (down) by cluster, coloured by how far each is from the whole table."""
    effects = profiles.effects.iloc[:, :MAX_CLUSTERS]
    values = profiles.values.iloc[:, :MAX_CLUSTERS]
    titles = [cluster_title(cluster, names) for cluster in effects.columns]
    title = ""
    if len(titles) < len(profiles.clusters):
        title = f"The largest {len(titles)} of the {len(profiles.clusters)} clusters"
    figure = heat_map(
        effects.to_numpy(),
        effects.index,
        titles,
        values.map(_cell_lines).to_numpy(),
        reach=1.5,
        height=470,
        title=title,
    )
    if values.map(len).to_numpy().max(initial=0) * len(titles) > ROOMY_CHARACTERS:
        figure.update_traces(textfont_size=10)
    return figure.update_xaxes(side="top", **stacked_ticks(titles)).update_layout(
        title={"y": 0.99, "yanchor": "top"}, margin_t=110 if title else 96
    )


def by_cluster_chart(profiles: Profiles, name: str, names: dict[int, str]) -> go.Figure:
    """Draw one column's distribution in each cluster."""
    column = profiles.columns[name]
    bars = column.bars(profiles.groups[:MAX_CLUSTERS])
    figure = go.Figure()
    for profile, shares in zip(profiles.clusters, bars.shares, strict=False):
        title = literal(cluster_title(profile.cluster, names), 40)
        tint = colour(profile.cluster)
        if bars.labels is None:
            figure.add_scatter(
                x=bars.places, y=shares, name=title, mode="lines", fill="tozeroy", line={"color": tint, "shape": "hvh"}
            )
        else:
            figure.add_bar(y=shares, name=title, marker_color=tint)
    if bars.labels is not None:
        figure.update_xaxes(**ticks(bars.labels, 18))
    framed(figure, 320, f"{literal(column.heading, 70)}, as a share of each cluster", hovermode="x")
    return figure.update_yaxes(tickformat=".0%")


def k_chart(advice: KAdvice) -> go.Figure:
    """Draw the score of each k, with the best and its near ties picked out."""
    picked_out = dict.fromkeys(advice.near_ties, colour(4)) | {advice.k: colour(0)}
    shades = [picked_out.get(k, GREY) for k in advice.ks]
    bars = go.Bar(x=advice.ks, y=advice.score, marker_color=shades, hovertemplate="k = %{x}: %{y:.3f}<extra></extra>")
    return framed(go.Figure(bars), 320, "Score of each k").update_xaxes(title="k", dtick=1)


def bic_chart(advice: KAdvice) -> go.Figure:
    line = go.Scatter(
        x=advice.ks, y=advice.bic, line_color=colour(0), hovertemplate="k = %{x}: %{y:,.0f}<extra></extra>"
    )
    return framed(go.Figure(line), 260, "BIC of each k: lower is better").update_xaxes(title="k", dtick=1)


def distribution_chart(column: Column, members: np.ndarray, name: str, shade: str) -> go.Figure:
    """Draw a group's shares beside the whole table's."""
    bars = column.bars([column.everyone, members])
    series = zip(["Whole table", literal(name, 24)], bars.shares, [GREY, shade], strict=True)
    figure = go.Figure()
    if bars.labels is None:
        for title, shares, tint in series:
            figure.add_bar(x=bars.places, y=shares, name=title, marker={"color": tint, "opacity": 0.7})
        figure.update_layout(barmode="overlay", bargap=0.05)
    else:
        for title, shares, tint in series:
            figure.add_bar(y=shares, name=title, marker_color=tint)
        figure.update_xaxes(**ticks(bars.labels, 18))
        figure.update_layout(margin_l=64)
    return framed(figure, 250, literal(column.heading, 44), hovermode="x").update_yaxes(tickformat=".0%")


def cross_grid(table: pd.DataFrame, names: dict[int, str]) -> go.Figure:
    """Draw counts of clusters (down) by classes, coloured by their share of the cluster."""
    table = table.iloc[:MAX_CROSSED, :MAX_CROSSED]
    shares = table.div(table.sum(axis=1).clip(lower=1), axis=0).to_numpy()
    titles = [cluster_title(cluster, names) for cluster in table.index]
    figure = heat_map(
        shares, titles, table.columns, table.map("{:,}".format).to_numpy(), span=(0, 1), height=90 + 40 * len(table)
    )
    return figure.update_xaxes(side="top", **stacked_ticks(list(table.columns)))


def share_bars(shares: pd.Series, title: str) -> go.Figure:
    """Draw the columns with the largest shares."""
    shown = shares.nlargest(MAX_BARS)
    if len(shown) < len(shares):
        title += f" (first {len(shown)} of {len(shares)})"
    texts = [percent(share) for share in shown]
    bars = go.Bar(
        x=shown,
        orientation="h",
        marker_color=colour(0),
        text=texts,
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    figure = framed(go.Figure(bars), 70 + 24 * len(shown), title, margin_r=48).update_xaxes(
        visible=False, fixedrange=True
    )
    return figure.update_yaxes(**ticks(shown.index), autorange="reversed", fixedrange=True)
