"""The profile table as HTML, for the page and the report. Unlike a grid widget, it wraps long names."""

from collections.abc import Iterator
from html import escape
from itertools import groupby

import numpy as np

from mai_core.explain.kinds.ordered import TOP_TWO
from mai_core.explain.profiles.clusters import Profiles
from mai_core.explain.profiles.table import Statistic
from mai_core.explain.wording import percent
from mai_core.figures.style import INK, colour, shade
from mai_core.pipeline.names import cluster_title

MAX_CLUSTERS = 12
MAX_NAMED_HEADS = 6  # of more, the names would break in the middle of words
FEW_GAPS = 0.05  # a column with a smaller share of gaps in every cluster gets no lines about them
MAX_LINES = 1_000
STYLE = """
.mai-profile { border-collapse: collapse; width: 100%; font-size: 0.85rem; font-variant-numeric: tabular-nums; }
.mai-profile :is(th, td) { padding: 0.15rem 0.5rem; text-align: right; vertical-align: top; white-space: nowrap; }
.mai-profile th { white-space: normal; overflow-wrap: break-word; max-width: 14rem; }
.mai-profile thead th { vertical-align: bottom; max-width: 7rem; }
.mai-profile tr > :nth-child(-n + 2) { text-align: left; }
.mai-profile tbody { border-top: 1px solid rgba(140, 150, 163, 0.35); break-inside: avoid; }
.mai-profile tbody th + th { font-weight: normal; }
.mai-profile.crowded { font-size: 0.7rem; }
.mai-profile.crowded :is(th, td) { padding-inline: 0.25rem; }
.mai-profile.crowded small { display: block; }
.mai-profile small { display: inline-block; min-width: 2.4em; opacity: 0.75; }
.mai-profile .part { background: #1c3a57; color: white; break-after: avoid; }
"""


def profile_html(profiles: Profiles, lines: list[Statistic], names: dict[int, str], as_index: bool = False) -> str:
    """Write the lines as a table with its own style. `as_index` shows each cluster against a whole table of 100."""
    shown = profiles.clusters[:MAX_CLUSTERS]
    has_room = len(shown) <= MAX_NAMED_HEADS
    heads = "".join(_head(profile.cluster, names if has_room else {}) for profile in shown)
    sizes = "".join(f"<td>{profile.size:,}<br>{escape(percent(profile.share))}" for profile in shown)
    heading = f"<thead><tr><th>Column<th>Figure<th>Whole table{heads}"
    parts = [heading, f"<tbody><tr><th>Size<th>Rows and share<td>{profiles.rows:,}{sizes}"]
    for is_used, section in groupby(lines[:MAX_LINES], key=lambda line: line.is_used):
        if not is_used:
            parts.append(f'<tbody class="part"><tr><th colspan="{3 + len(shown)}">Not used for clustering')
        for column, own_lines in groupby(section, key=lambda line: line.column):
            parts.append("<tbody>")
            for at, (figure, cells) in enumerate(_rows(list(own_lines), as_index)):
                title = "" if at else escape(column.title).replace("_", "_<wbr>")
                parts.append(f"<tr><th>{title}<th>{escape(figure)}{''.join(cells[: 1 + len(shown)])}")
    is_cut = len(shown) < len(profiles.clusters) or len(lines) > MAX_LINES
    more = "<p>The table is cut short here. The workbook has all of it.</p>" if is_cut else ""
    table = f'<table class="mai-profile{"" if has_room else " crowded"}">{"".join(parts)}</table>'
    key = "" if has_room else f"<p>{escape('; '.join(cluster_title(each.cluster, names) for each in shown))}.</p>"
    return f'<style>{STYLE}</style>{key}<div style="overflow-x:auto">{table}</div>{more}'


def _head(cluster: int, names: dict[int, str]) -> str:
    title = cluster_title(cluster, names) if names else str(cluster)
    return f'<th style="border-bottom:4px solid {colour(cluster)}">{escape(title)}'


def _rows(lines: list[Statistic], as_index: bool) -> Iterator[tuple[str, list[str]]]:
    """Yield one column's figures with their cells. A rating takes one row, and rare gaps none."""
    gaps = [line for line in lines if line.is_about_gaps]
    if gaps and not (gaps[0].values >= FEW_GAPS).any():
        lines = [line for line in lines if not line.is_about_gaps]
    is_rating = len(lines) > 1 and (lines[0].kind, lines[1].figure) == ("amount", TOP_TWO)
    if is_rating and not as_index:
        mean, top_two, *lines = lines
        shares = [f" <small>{escape(text)}</small>" for text in top_two.texts]
        yield f"{mean.figure}; top two", [cell + share for cell, share in zip(_cells(mean, False), shares, strict=True)]
    for line in lines:
        yield line.figure, list(_cells(line, as_index))


def _cells(line: Statistic, as_index: bool) -> Iterator[str]:
    """Yield the whole table's cell, and then each cluster's."""
    whole, *texts = line.texts
    if as_index:
        texts = [
            "" if np.isnan(index) else f"{index:.0f}{sign}" for index, sign in zip(line.index, line.signs, strict=True)
        ]
    yield f"<td>{escape(whole)}"
    for text, effect in zip(texts, line.effects, strict=True):
        tint = "" if shade(effect) == shade(0) else f' style="background:{shade(effect)};color:{INK}"'
        yield f"<td{tint}>{escape(text)}"
