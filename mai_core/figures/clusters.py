"""Figures that explain clusters."""

import textwrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from mai_core.data.schema import to_dates
from mai_core.evaluation.choose_k import KAdvice
from mai_core.explain.columns import Amounts, Kinds
from mai_core.explain.profiles import Profiles
from mai_core.explain.wording import share_text
from mai_core.figures.style import GREY, colour, framed, heat_map, literal, stacked_ticks, ticks
from mai_core.pipeline.names import cluster_title

MOST_CLUSTERS = 12
MOST_BARS = 10
ROOMY_CHARACTERS = 48  # across the grid, at the usual size of type


def _cell_lines(text: str) -> str:
    return "<br>".join(map(literal, textwrap.wrap(text, 14, max_lines=2, placeholder="…")))


def trait_grid(profiles: Profiles, names: dict[int, str]) -> go.Figure:
    effects, values = profiles.effects.iloc[:, :MOST_CLUSTERS], profiles.values.iloc[:, :MOST_CLUSTERS]
    titles = [cluster_title(cluster, names) for cluster in effects.columns]
    title = f"The largest {len(titles)} of the {len(profiles.clusters)} clusters" * (
        len(titles) < len(profiles.clusters)
    )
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


def size_bars(profiles: Profiles, names: dict[int, str]) -> go.Figure:
    shown = profiles.clusters[: 2 * MOST_BARS]
    bars = go.Bar(
        x=[profile.share for profile in shown],
        orientation="h",
        marker_color=[colour(profile.cluster) for profile in shown],
        text=[literal(f"{share_text(profile.share)} · {profile.size:,}") for profile in shown],
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )
    figure = framed(go.Figure(bars), 24 + 36 * len(shown), margin_r=110).update_xaxes(visible=False, fixedrange=True)
    titles = ticks((cluster_title(profile.cluster, names) for profile in shown), 64)
    return figure.update_yaxes(**titles, autorange="reversed", fixedrange=True, ticklabelstandoff=8)


def k_chart(advice: KAdvice) -> go.Figure:
    shades = [colour(0) if k == advice.k else colour(4) if k in advice.near_ties else GREY for k in advice.ks]
    bars = go.Bar(x=advice.ks, y=advice.score, marker_color=shades, hovertemplate="k = %{x}: %{y:.3f}<extra></extra>")
    return framed(go.Figure(bars), 320, "Score of each k").update_xaxes(title="k", dtick=1)


def bic_chart(advice: KAdvice) -> go.Figure:
    line = go.Scatter(
        x=advice.ks, y=advice.bic, line_color=colour(0), hovertemplate="k = %{x}: %{y:,.0f}<extra></extra>"
    )
    return framed(go.Figure(line), 260, "BIC of each k: lower is better").update_xaxes(title="k", dtick=1)


def distribution_chart(column: Amounts | Kinds, members: np.ndarray, name: str, shade: str) -> go.Figure:
    """A group's shares beside the whole table's."""
    figure, groups = (go.Figure(), (("Whole table", np.ones_like(members), GREY), (literal(name, 24), members, shade)))
    if isinstance(column, Amounts):
        filled = ~np.isnan(column.values)
        low, high = np.quantile(column.values[filled], [0.005, 0.995]) if filled.any() else (0, 1)
        edges = np.linspace(low, max(high, low + 1e-6 * (abs(low) or 1)), 19)
        middles = (edges[1:] + edges[:-1]) / 2
        x = to_dates(middles) if column.is_date else middles
        for title, rows, tint in groups:
            counts = np.histogram(
                np.clip(column.values[rows & filled], edges[0], edges[-1]), edges, weights=column.weights[rows & filled]
            )[0]
            figure.add_bar(x=x, y=counts / (counts.sum() or 1), name=title, marker={"color": tint, "opacity": 0.7})
        figure.update_layout(barmode="overlay", bargap=0.05)
    else:
        shown = np.sort(np.argsort(-np.maximum(*(column.shares(rows) for _, rows, _ in groups)))[:MOST_BARS])
        for title, rows, tint in groups:
            figure.add_bar(y=column.shares(rows)[shown], name=title, marker_color=tint)
        figure.update_xaxes(**ticks((column.levels[at] for at in shown), 18)).update_layout(margin_l=64)
    return framed(figure, 250, literal(column.title, 44), hovermode="x").update_yaxes(tickformat=".0%")


def cross_grid(table: pd.DataFrame, names: dict[int, str]) -> go.Figure:
    table = table.iloc[:30, :30]
    shares = table.div(table.sum(axis=1).clip(lower=1), axis=0).to_numpy()
    titles = [cluster_title(cluster, names) for cluster in table.index]
    figure = heat_map(
        shares, titles, table.columns, table.map("{:,}".format).to_numpy(), span=(0, 1), height=90 + 40 * len(table)
    )
    return figure.update_xaxes(side="top", **stacked_ticks(list(table.columns)))


def share_bars(shares: pd.Series, title: str) -> go.Figure:
    """The columns with the largest shares."""
    shown = shares.nlargest(2 * MOST_BARS)
    title += f" (first {len(shown)} of {len(shares)})" if len(shown) < len(shares) else ""
    texts = [f"{share:.0%}" for share in shown]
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
