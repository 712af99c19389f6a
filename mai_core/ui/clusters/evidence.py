"""The sections below the Clusters page's map."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from mai_core.base.errors import count
from mai_core.clustering.base import LearnedCategories
from mai_core.explain.profiles.clusters import Profiles, cross_table, drivers
from mai_core.explain.warnings.outliers import MAX_LISTED, Outliers
from mai_core.explain.wording import percent, readable
from mai_core.figures.categories import distance_grid, sequence_grid
from mai_core.figures.clusters import cross_grid, distribution_chart, share_bars, trait_grid
from mai_core.figures.style import colour
from mai_core.pipeline.names import cluster_title
from mai_core.pipeline.verdict import STABLE, Verdict, stability_text
from mai_core.ui.clusters.texts import typical_texts
from mai_core.ui.common import widgets
from mai_core.ui.common.charts import chart, figures_table, show_rows
from mai_core.ui.common.places import one_place
from mai_core.ui.common.remembered import Remembered
from mai_core.ui.common.text import safe
from mai_core.ui.common.waiting import ready
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.text_search import text_columns
from mai_core.workspace.workspace import Workspace

BORDERLINE = 0.3

CLUSTERS_COLOUR = Remembered[str | None](None)
EXAMINED_CLUSTER = Remembered(0)
EXAMINED_COLUMN = Remembered("")
DISTANCE_COLUMN = Remembered("")


def sections(ws: Workspace, analysis: Analysis, verdict: Verdict | None) -> None:
    """Draw a row of tabs, and the open one."""
    dataset = analysis.dataset
    segmentation = analysis.segmentation().result
    profiles = analysis.profiles().result
    names = ws.names_of(segmentation)
    medoids(analysis, profiles, names)

    drawers: dict[str, Callable[[], None]] = {}
    if profiles.clusters:
        if text_columns(dataset):
            drawers["Typical texts"] = partial(typical_texts, ws, dataset, profiles, names)
        drawers["Closer look"] = partial(closer_look, ws, analysis, profiles, names)
        drawers["Traits"] = partial(traits, profiles, names)
    if learned := segmentation.partition.predictor.learned_categories():
        drawers["Learned distances"] = partial(learned_distances, ws, analysis, learned, names)
    drawers["What drives them"] = partial(what_drives_them, ws, analysis)
    drawers["Are they real?"] = partial(evidence, verdict)
    drawers["Borderline rows"] = partial(borderline_rows, analysis, names)
    drawers["Outliers"] = partial(outlier_list, ws, analysis, profiles.outliers, names)
    if dataset.classes:
        drawers["Against the label"] = partial(against_label, analysis, names)
    title = widgets.open_section(drawers)
    with st.container():
        drawers[title]()


def traits(profiles: Profiles, names: dict[int, str]) -> None:
    chart(trait_grid(profiles, names), "traits")
    st.caption("Medians and shares. Orange is above the whole table, blue below.")


def _column_title(analysis: Analysis, name: str) -> str:
    title = readable(analysis.dataset.titles[name])
    return title if analysis.dataset.shaped_specs[name].is_used else f"{title} (not used)"


def what_drives_them(ws: Workspace, analysis: Analysis) -> None:
    labels = analysis.segmentation().result.partition.labels
    used = analysis.asked.usable(analysis.features)
    shares = ws.results.latest("drivers", analysis.segmentation.key, lambda: drivers(used, labels))
    headings = {name: readable(title) for name, title in analysis.dataset.titles.items()}
    chart(share_bars(shares.rename(headings), "How much each column drives the clusters"), "drivers")
    st.caption("Each column's share of the information that the used columns hold about the clusters.")


def closer_look(ws: Workspace, analysis: Analysis, profiles: Profiles, names: dict[int, str]) -> None:
    by_number = {profile.cluster: profile for profile in profiles.clusters}
    with st.container(horizontal=True):
        title = partial(cluster_title, names=names)
        profile = by_number[widgets.pick("Cluster", by_number, EXAMINED_CLUSTER.of(ws), title, width=280)]
        strongest = [contrast.column for contrast in profile.contrasts + profile.described]
        extra = widgets.pick(
            "And one more column",
            strongest[2:] or strongest[-1:],
            EXAMINED_COLUMN.of(ws),
            partial(_column_title, analysis),
            width=280,
        )
    rule = profile.rule
    st.markdown(safe(f"{profile.sentence} {profile.unused_sentence}"))
    st.caption(
        f"Rule: {safe(rule.text)}. Of the rows that meet it, {percent(rule.precision)} are in this cluster "
        f"(precision); it finds {percent(rule.coverage)} of the cluster (coverage)."
    )
    members = profiles.labels == profile.cluster
    for slot, name in zip(st.columns(3), dict.fromkeys([*strongest[:2], extra]), strict=False):
        with slot:
            figure = distribution_chart(
                profiles.columns[name], members, cluster_title(profile.cluster, names), colour(profile.cluster)
            )
            chart(figure, f"distribution {strongest.index(name)}")
    if profile.has_medoid:
        st.markdown("**Typical rows**: first the cluster's medoid, the row that stands for it, and then its nearest")
    else:
        st.markdown("**Typical rows**, the nearest to the cluster's centre")
    show_rows(analysis.dataset, profile.typical)


@one_place
def medoids(analysis: Analysis, profiles: Profiles, names: dict[int, str]) -> None:
    """The row that stands for each cluster, if the method has such rows."""
    with_medoid = [profile for profile in profiles.clusters if profile.has_medoid]
    if with_medoid:
        st.markdown("**Each cluster's typical row** is its medoid: the real row that is nearest to all its others.")
        titles = [cluster_title(profile.cluster, names) for profile in with_medoid]
        show_rows(analysis.dataset, np.array([profile.typical[0] for profile in with_medoid]), Cluster=titles)


def borderline_rows(analysis: Analysis, names: dict[int, str]) -> None:
    if not ready(job := analysis.confidence()):
        return
    confidence, second = job.result["confidence"], job.result["second_cluster"]
    total = int((confidence < BORDERLINE).sum())
    rows = np.argsort(confidence, kind="stable")[: min(total, MAX_LISTED)]
    st.caption(
        f"Confidence runs from 0, on the border between two clusters, to 1. It is under {BORDERLINE} for "
        f"{count(total, 'row')}, which small changes could move. Colour the map by it to see where they lie."
    )
    if total:
        first: dict[str, Any] = {
            heading: [cluster_title(label, names) for label in labels[rows]]
            for heading, labels in (("Cluster", analysis.segmentation().result.labels), ("Second best", second))
        }
        show_rows(analysis.dataset, rows, min(380, 38 + 35 * len(rows)), Confidence=confidence[rows].round(2), **first)


def outlier_list(ws: Workspace, analysis: Analysis, outliers: Outliers, names: dict[int, str]) -> None:
    if not outliers.total:
        st.caption("No row lies far from its cluster.")
        return
    listed = f" The {len(outliers.rows)} oddest are listed." if len(outliers.rows) < outliers.total else ""
    st.caption(f"Far from even their nearest cluster: {count(outliers.total, 'row')}, the oddest first.{listed}")
    labels = analysis.segmentation().result.labels[outliers.rows]
    nearest = [cluster_title(label, names) for label in labels]
    first: dict[str, Any] = {"Odd because": outliers.reasons, "Nearest cluster": nearest}
    show_rows(analysis.dataset, outliers.rows, min(380, 38 + 35 * len(labels)), **first)
    rows = outliers.numbers - 1
    if set(rows) <= set(ws.dataset.row_filter.left_out):
        st.info("These rows are now left out. Train again, at the top of the page, to cluster without them.")
    else:
        st.button(f"Leave out these {count(len(rows), 'row')}", on_click=ws.rows.leave_out, args=(rows,))


def evidence(verdict: Verdict | None) -> None:
    if not verdict or not verdict.cluster_stability:
        st.caption("The evidence appears with the verdict, for two or more clusters.")
        return
    linked, apart, stable = st.columns(3, border=True)
    linked.metric("Information shared with the columns", f"{verdict.shared:z.2f}")
    linked.caption(
        f"Against **{verdict.shuffled_shared:z.2f}** for the same data shuffled, which leaves no groups. In nats a row."
    )
    columns = " in the continuous columns" if verdict.of_numbers_alone else ""
    needed = (
        f"Clear clusters need **{verdict.separation_needed:z.2f}**." if verdict.separation_needed is not None else ""
    )
    apart.metric(f"Separation{columns}", f"{verdict.separation:z.2f}")
    apart.caption(f"Against **{verdict.blob_separation:z.2f}** for data with the same shapes but no groups. {needed}")
    stable.metric("Stability", stability_text(verdict.stability))
    stable.caption(f"ARI with refits on 80% of the rows, each with a new seed. Clear clusters need **{STABLE}**.")
    st.caption(f"Every reference goes through the same method, on {verdict.rows:,} rows. No label is used.")


def against_label(analysis: Analysis, names: dict[int, str]) -> None:
    assert analysis.dataset.classes
    chart(
        cross_grid(cross_table(analysis.segmentation().result.labels, analysis.dataset.classes), names), "cross table"
    )
    if ready(scores := analysis.own_scores()):
        st.caption(
            f"Rows in each cluster and class. AMI {scores.result['ami']:z.3f}, ARI {scores.result['ari']:z.3f}: 0 is "
            f"chance and 1 a perfect match. {analysis.segmentation().result.steering_note}"
        )


def learned_distances(ws: Workspace, analysis: Analysis, learned: LearnedCategories, names: dict[int, str]) -> None:
    if analysis.edits:
        st.caption("These were learned for the clusters before your splits and merges, numbered as they were.")
        names = {}
    left, right = st.columns(2, gap="medium")
    table = learned.defining()
    titles = analysis.dataset.titles
    with left:
        columns = dict.fromkeys([*table["Column"], *learned.columns])
        column = widgets.pick("Column", columns, DISTANCE_COLUMN.of(ws), titles.__getitem__)
        chart(distance_grid(learned.distances(column), titles[column]), "distances")
        st.caption(
            "Even equal categories have a distance: the smaller it is, the more sharing that category binds two rows."
        )
    with right:
        st.markdown("**The categories that define each cluster**")
        table["Cluster"] = [cluster_title(cluster, names) for cluster in table["Cluster"]]
        table["Column"] = table["Column"].map(titles)
        layouts = {"Weight": "%.2f", "In cluster": "percent", "Overall": "percent"}
        figures_table(table.round(2), layouts, hide_index=True, height=450)
    if strips := learned.sequences():
        st.markdown(
            "**Each cluster's weights, by position and base.** Dark cells spell the motif that its sequences share."
        )
        chart(
            sequence_grid({cluster_title(number, names): strip for number, strip in enumerate(strips[:8])}), "sequences"
        )
