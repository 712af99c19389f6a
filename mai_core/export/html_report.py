"""A report to send: one HTML file that opens offline, and holds no individual row unless that is asked for.

Its first page is for a manager. The details and a paper's first table follow, and all that is technical comes last.
"""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from mai_core.base.errors import count
from mai_core.base.templates import fragment, render
from mai_core.explain.profiles.dendrogram import dendrogram_of
from mai_core.export import wording
from mai_core.export.for_a_paper import paper_html
from mai_core.export.shareable import NO_RULES, Shareable
from mai_core.export.table_one import table_one
from mai_core.figures.cards import cards_html
from mai_core.figures.dendrogram import dendrogram_figure
from mai_core.figures.maps import cluster_colouring, hover_texts, map_figure
from mai_core.figures.panels import Letters, lettered_title, letters_of, panels
from mai_core.figures.profile_table import profile_html
from mai_core.figures.style import chart_config
from mai_core.figures.tree import tree_html
from mai_core.maps.every_row import Overview
from mai_core.maps.tsne import Map
from mai_core.pipeline.segmentation import Segmentation

WIDTH, MAP_HEIGHT = 928, 420  # pixels
MAX_PRINTED_HEIGHT = 1_150  # a taller chart is scaled down on paper, so that no page's edge cuts it


def html_report(view: Shareable, drawn: Map, with_rows: bool = False, snippet: str = "") -> bytes:
    """Write the report. `with_rows`, it also holds typical rows, the reader's notes and the `snippet` to repeat it."""
    dataset = view.dataset
    profiles = view.profiles
    names = view.names
    mapped = drawn.rows if isinstance(drawn, Overview) else dataset.map_rows
    letters = letters_of(view.segmentation.partition.clusters)
    is_weighted = dataset.row_weights is not None
    facts = {
        "Map": f"Of {count(len(mapped), 'row')}: {drawn.faithfulness}.",
        "Rules": view.tree.words if view.tree else "",
        "Column names": wording.reworded_columns(view),
    }
    return render(
        "export/templates/report.html",
        title=wording.report_title(view),
        rows_are=view.rows_are,
        plotly_js=Markup(get_plotlyjs()),
        lead=wording.what_was_grouped(view),
        verdict=wording.plain_verdict(view, letters),
        cards=cards_html(view.cards, names, is_weighted, letters, partial(wording.rows_text, view)),
        map=_map(view, drawn, mapped, with_rows, letters),
        mapped_rows=wording.rows_text(view, len(mapped)),
        dendrogram=_dendrogram(view.segmentation, letters),
        about_the_profile=wording.about_the_profile(view),
        profile=[
            profile_html(profiles, view.statistics, names, letters=letters, panel=panel)
            for panel in panels(len(profiles.clusters))
        ],
        about_the_rules=wording.about_the_rules(view.tree, letters) if view.tree else NO_RULES,
        # A leaf's exact counts could be set against the profile's, to give a suppressed figure away.
        tree=tree_html(view.tree, names, show_counts=lambda _: False, letters=letters) if view.tree else "",
        paper=paper_html(view, table_one(view), letters),
        numbers=[(lettered_title(cluster, names, letters), cluster) for cluster in letters],
        method=wording.method(view) | {heading: text for heading, text in facts.items() if text},
        individual=_individual(view, snippet, letters) if with_rows else None,
    ).encode()


def _individual(view: Shareable, snippet: str, letters: Letters) -> dict[str, object]:
    """Return the parts that quote rows or cells."""
    dataset = view.dataset
    cells = dataset.table.cells.rename(columns=dataset.titles)
    typical = {
        lettered_title(profile.cluster, view.names, letters): _table(cells.iloc[profile.typical])
        for profile in view.profiles.clusters
    }
    return {"typical": typical, "notes": dataset.notes + dataset.warnings, "snippet": snippet}


def _table(rows: pd.DataFrame) -> Markup:
    """Write the rows side by side, since a table's columns would not fit across a page."""
    cells = rows.astype(object).fillna("").astype(str).T
    with pd.option_context("display.max_colwidth", None):
        return Markup(cells.to_html(header=False, border=0, escape=True, classes="typical"))


def _chart(figure: go.Figure) -> Markup:
    figure.update_layout(template="plotly_white", width=WIDTH, dragmode=False)
    chart = Markup(figure.to_html(full_html=False, include_plotlyjs=False, config=chart_config(None)))
    fit = min(MAX_PRINTED_HEIGHT / figure.layout.height, 1)
    return fragment('<div class="fitted" style="--fit:{{ fit }}">{{ chart }}</div>', fit=round(fit, 2), chart=chart)


def _dendrogram(segmentation: Segmentation, letters: Letters) -> Markup | None:
    dendrogram = dendrogram_of(segmentation, may_show_rows=False)
    return (
        _chart(dendrogram_figure(dendrogram, segmentation.names, is_live=False, letters=letters))
        if dendrogram
        else None
    )


def _map(view: Shareable, drawn: Map, mapped: np.ndarray, with_rows: bool, letters: Letters) -> Markup:
    dataset = view.dataset
    is_drawn = view.mappable(mapped) | with_rows
    rows = mapped[is_drawn]
    colouring = cluster_colouring(view.segmentation.labels[rows], view.names)
    titles = {cluster: lettered_title(cluster, view.names, letters) for cluster in letters}
    on_map = {cluster: letters[cluster] for cluster in colouring.on_map if cluster in letters}
    colouring = replace(colouring, names=colouring.names | titles, on_map=on_map)
    hovers = hover_texts(dataset.repaired, dataset.kept[rows], titles=dataset.titles) if with_rows else None
    figure = map_figure(drawn.positions[is_drawn], colouring, hovers, height=MAP_HEIGHT)
    if not with_rows:  # in the table's order, the dots could be matched to its rows
        for trace in figure.data:
            order = trace.x.argsort()
            trace.update(x=trace.x[order], y=trace.y[order])
    return _chart(figure)
