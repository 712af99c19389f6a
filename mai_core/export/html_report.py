"""A report that opens offline: one HTML file with its charts and Plotly inside."""

from html import escape

import pandas as pd
import plotly.graph_objects as go

from mai_core.base.errors import count
from mai_core.data.dataset import Dataset
from mai_core.explain.profiles import Profiles, cross_table
from mai_core.export.summary import python_snippet
from mai_core.figures.clusters import k_chart, trait_grid
from mai_core.figures.maps import Panel, cluster_colouring, hover_texts, map_grid
from mai_core.figures.style import chart_config, colour
from mai_core.pipeline.names import cluster_title
from mai_core.pipeline.verdict import stability_text
from mai_core.project.contents import Entry

STYLE = """
body{font:16px/1.5 system-ui,sans-serif;color:#1c2430;max-width:1000px;margin:2rem auto;padding:0 1rem}
section{border-left:6px solid;padding:.1rem 1rem;margin:1rem 0;background:#f5f7fa;overflow-x:auto}
table{border-collapse:collapse;font-size:14px;margin-bottom:1rem}
td,th{padding:.2rem .6rem;border-bottom:1px solid #d5dae2;text-align:left}pre{white-space:pre-wrap}
"""


def _paragraphs(texts: list[str]) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts if text)


def _chart(figure: go.Figure, with_library: bool = False) -> str:
    return figure.update_layout(template="plotly_white").to_html(
        full_html=False, include_plotlyjs=with_library, config=chart_config(toolbar=True)
    )


def _table(frame: pd.DataFrame, index: bool) -> str:
    return frame.to_html(index=index, border=0, na_rep="")


def html_report(dataset: Dataset, entry: Entry, profiles: Profiles) -> bytes:
    found = entry.segmentation
    names, verdict, how = found.names, found.verdict, found.pipeline.title
    weighted = "" if dataset.row_weights is None else " weighted"
    parts = [
        f"<h1>Clusters in {escape(dataset.name)}</h1>",
        _paragraphs([f"{count(len(dataset), 'row')} in {count(len(found.partition.clusters), 'cluster')}, by {how}."]),
        f"<h2>{verdict.headline if verdict else 'Not yet checked'}</h2>",
        _paragraphs(
            [*verdict.reasons, verdict.warning or ""] if verdict else ["The report was made before the verdict was in."]
        ),
        _paragraphs([*profiles.gap_warnings, profiles.style_warning]),
        _chart(trait_grid(profiles, names), with_library=True),
    ]
    if entry.map:
        rows = dataset.map_rows
        panel = Panel(
            f"Map of {count(len(rows), 'row')}",
            entry.map.positions,
            cluster_colouring(found.labels[rows], names),
        )
        parts.append(_chart(map_grid([panel], hover_texts(dataset.repaired, dataset.kept[rows]), height=520)))
    for profile in profiles.clusters:
        rule = profile.rule
        facts = [
            profile.sentence,
            profile.unused_sentence,
            f"Rule: {rule.text} (precision {rule.precision:.0%}, coverage {rule.coverage:.0%}).",
        ]
        if verdict and profile.cluster < len(verdict.cluster_stability):
            facts.append(f"Stability {stability_text(verdict.cluster_stability[profile.cluster])}.")
        typical = _table(dataset.table.cells.iloc[profile.typical], False)
        parts.append(
            f'<section style="border-color:{colour(profile.cluster)}">'
            f"<h3>{escape(cluster_title(profile.cluster, names))}: "
            f"{count(profile.size, 'row')}, {profile.share:.0%}{weighted}</h3>"
            f"{_paragraphs([*facts, 'Typical rows:'])}{typical}</section>"
        )
    if profiles.noise:
        parts.append(_paragraphs([f"{count(profiles.noise, 'row')} are noise and belong to no cluster."]))
    if dataset.classes:
        crossed = cross_table(found.labels, dataset.classes).rename(index=lambda cluster: cluster_title(cluster, names))
        parts += [f"<h2>Against {escape(dataset.label or '')}</h2>", _table(crossed, True)]
    if found.advice:
        parts += ["<h2>How many clusters</h2>", _chart(k_chart(found.advice))]
    parts += ["<h2>How this was made</h2>", _paragraphs(dataset.notes + dataset.warnings)]
    parts.append(f"<pre>{escape(python_snippet(found, dataset.name))}</pre>")
    head = f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{escape(dataset.name)}</title>'
    head += f"<style>{STYLE}</style>"
    return (head + "".join(parts) + "</html>").encode()
