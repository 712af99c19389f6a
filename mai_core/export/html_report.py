"""A report to send: one HTML file that opens offline, and holds no individual row unless that is asked for.

Its first page is for a manager. The details follow, and the method comes last.
"""

from html import escape
from pathlib import Path

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from mai_core.base.errors import count
from mai_core.explain.profiles.clusters import Profiles
from mai_core.explain.profiles.dendrogram import dendrogram_of
from mai_core.export import wording
from mai_core.export.cards import cards_html
from mai_core.export.shareable import NO_RULES, Shareable
from mai_core.figures.dendrogram import dendrogram_figure
from mai_core.figures.maps import Panel, cluster_colouring, hover_texts, map_grid
from mai_core.figures.profile_table import profile_html
from mai_core.figures.style import chart_config
from mai_core.figures.tree import tree_html
from mai_core.maps.tsne import Map
from mai_core.pipeline.names import cluster_title
from mai_core.pipeline.segmentation import Segmentation

WIDTH = 928  # pixels
SAVE = """function save(button, format) {
  const chart = button.closest("figure").querySelector(".js-plotly-plot");
  Plotly.downloadImage(chart, {format, filename: "chart", scale: format == "png" ? 2 : 1});
}"""


def html_report(view: Shareable, drawn: Map, with_rows: bool = False, snippet: str = "") -> bytes:
    """The report. `with_rows`, it also holds typical rows, the reader's notes and the `snippet` that repeats it."""
    dataset = view.dataset
    title = escape(f"Segments of {dataset.name}")
    style = Path(__file__).with_name("report.css").read_text(encoding="utf-8")
    method = wording.method(view)
    parts = [
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>',
        f'<meta name="viewport" content="width=device-width"><style>{style}</style>',
        f"<script>{get_plotlyjs()}</script><script>{SAVE}</script><h1>{title}</h1>",
        _paragraph(wording.what_was_grouped(view), "lead"),
        f'<p class="trust"><b>How far to trust them.</b> {escape(wording.plain_verdict(view))}</p>',
        cards_html(dataset, view.cards, view.names),
        _map(view, drawn, with_rows),
        _dendrogram(view.segmentation, view.names),
        "<h2>Profile</h2>",
        _paragraph(wording.about_the_profile(view), "quiet"),
        profile_html(view.profiles, view.lines, view.names),
        "<h2>Placing someone new</h2>",
        _rules(view),
        _typical_rows(view.segmentation, view.profiles) if with_rows else "",
        '<h2>Method</h2><table class="facts">',
        *(f"<tbody><tr><th>{heading}<td>{escape(text)}" for heading, text in method.items()),
        "</table>",
    ]
    if with_rows:
        parts += [*map(_paragraph, dataset.notes + dataset.warnings), f"<pre>{escape(snippet)}</pre>"]
    privacy = "This report holds individual rows." if with_rows else "This report holds no individual row."
    return "".join([*parts, _paragraph(privacy, "quiet last"), "</html>"]).encode()


def _paragraph(text: str, kind: str = "") -> str:
    return text and f'<p class="{kind}">{escape(text)}</p>'


def _chart(figure: go.Figure, caption: str = "") -> str:
    figure.update_layout(template="plotly_white", width=WIDTH)
    drawn = figure.to_html(full_html=False, include_plotlyjs=False, config=chart_config(None))
    buttons = "".join(
        f"<button onclick=\"save(this, '{form}')\">Save as {form.upper()}</button>" for form in ("png", "svg")
    )
    below = f'<figcaption class="quiet">{escape(caption)} {buttons}</figcaption>'
    return f'<figure><div class="wide">{drawn}</div>{below}</figure>'


def _dendrogram(segmentation: Segmentation, names: dict[int, str]) -> str:
    dendrogram = dendrogram_of(segmentation, may_show_rows=False)
    if not dendrogram:
        return ""
    caption = (
        "Segments are in bold. The further left two branches part, the more they differ. Each is named by how it "
        "differs from its sibling, and has its share of the rows."
    )
    figure = dendrogram_figure(dendrogram, names, is_live=False).update_layout(dragmode=False)
    return "<h2>How the segments are related</h2>" + _chart(figure, caption)


def _rules(view: Shareable) -> str:
    if view.tree is None:
        return _paragraph(NO_RULES)
    # A leaf's exact counts could be set against the profile's, to give a suppressed figure away.
    outline = tree_html(view.tree, view.names, show_counts=lambda _: False)
    return _paragraph(f"{view.tree.words} An empty cell answers no.") + outline


def _typical_rows(segmentation: Segmentation, profiles: Profiles) -> str:
    assert segmentation.dataset
    cells = segmentation.dataset.table.cells
    parts = ["<h2>Typical rows</h2>"]
    for profile in profiles.clusters:
        rows = cells.iloc[profile.typical].to_html(index=False, border=0, na_rep="")
        parts.append(
            f'<h3>{escape(cluster_title(profile.cluster, segmentation.names))}</h3><div class="wide">{rows}</div>'
        )
    return "".join(parts)


def _map(view: Shareable, drawn: Map, with_rows: bool) -> str:
    dataset = view.dataset
    rows = dataset.map_rows
    panel = Panel("", drawn.positions, cluster_colouring(view.segmentation.labels[rows], view.names))
    figure = map_grid([panel], hover_texts(dataset.repaired, dataset.kept[rows]) if with_rows else None, height=380)
    if not with_rows:  # in the table's order, the dots could be matched to its rows
        for trace in figure.data:
            order = trace.x.argsort()
            trace.update(x=trace.x[order], y=trace.y[order], customdata=None)
    caption = (
        f"A map of {count(len(rows), 'row')}, on which like rows lie close. It was drawn without knowing the segments "
        f"({drawn.faithfulness})."
    )
    return _chart(figure.update_layout(dragmode=False), caption)
