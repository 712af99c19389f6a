"""Where two methods differ: one map that turns into the other, their largest disagreements, and the reasons."""

from dataclasses import replace

import numpy as np
import streamlit as st

from mai_core.base.errors import count, quote
from mai_core.base.templates import render
from mai_core.clustering.base import NOISE
from mai_core.data.dataset import Dataset
from mai_core.explain.comparing import Disagreement, parts_table
from mai_core.figures.maps import MISSING, Colouring, Panel, cluster_colouring
from mai_core.figures.style import colour
from mai_core.maps.tsne import NEIGHBOURS
from mai_core.pipeline.names import cluster_title
from mai_core.ui.common import widgets
from mai_core.ui.common.places import one_place
from mai_core.ui.common.remembered import Remembered
from mai_core.ui.common.text import code, safe
from mai_core.ui.common.waiting import show_failure
from mai_core.ui.compare.cross_table import cross_table
from mai_core.ui.compare.neighbours import lost_job, nearest_job, neighbours_section, picked_row, searched_note
from mai_core.ui.compare.pair import Crossing, in_words, paired
from mai_core.ui.compare.shown import Shown
from mai_core.ui.map.linked import ON_ITS_WAY, LinkedMaps
from mai_core.ui.selection.rows import per_selection
from mai_core.ui.selection.summary import selection_traits
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.selection import marked_rows
from mai_core.workspace.workspace import Workspace

MAP_HEIGHT = 370  # pixels
MAX_NAME_LENGTH = 80
OWN, FIRST, SECOND, LOST = "own", "first", "second", "lost"

PAIR_COLOUR = Remembered(OWN)


def where_section(ws: Workspace, analysis: Analysis, first: Shown, second: Shown) -> None:
    dataset = analysis.dataset
    second, crossing = paired(ws, dataset, first, second)
    left, right = st.columns([6, 5], gap="medium")
    with left, st.container(gap="xsmall"):
        _map(ws, dataset, first, second, _colour_choice(ws, first, second))
    with right, st.container(gap="xsmall", key="where"):
        _differences(ws, dataset, first, second, crossing)
        _reasons(ws, dataset, first, second, crossing)
        neighbours_section(ws, analysis, [first, second])


# The map


def _colour_choice(ws: Workspace, first: Shown, second: Shown) -> str:
    first_title, second_title = (code(each.title) if each.entrant.is_own else each.title for each in (first, second))
    titles = {OWN: "Own clusters", FIRST: f"{first_title}'s", SECOND: f"{second_title}'s"}
    if first.entrant.has_vectors and second.entrant.has_vectors:
        titles[LOST] = "Neighbours lost"
    choice = PAIR_COLOUR.of(ws)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.caption("Colour by", width="content")
        widgets.segments("Colour the pair by", titles, choice.among(list(titles)), choice.set, titles.__getitem__)
        st.space("stretch")
        st.button("Unmark", type="tertiary", on_click=ws.view.select, args=([],), disabled=not len(ws.view.selection))
    return choice.among(list(titles))


def _map(ws: Workspace, dataset: Dataset, first: Shown, second: Shown, coloured_by: str) -> None:
    notes = [each.entrant.why_no_map or each.entrant.note for each in (first, second)]
    linked = LinkedMaps(ws, dataset, "two methods")
    colourings = [_by_clusters(first), _by_clusters(second)]
    if coloured_by == LOST:
        lost = linked.result(lost_job(ws, dataset, first, second))
        colourings = [None if lost is None else _by_neighbours_lost(lost)] * 2
        notes += [] if lost is None else [_lost_sentence(lost), searched_note(dataset)]
    elif coloured_by != OWN:
        colourings = [colourings[coloured_by == SECOND]] * 2

    row = picked_row(ws, dataset)
    panels = []
    for shown, other, colouring in zip((first, second), (second, first), colourings, strict=True):
        # A method with no map of its own lends its colours to the other's.
        positions = shown.positions if shown.entrant.has_map else other.positions
        panel = Panel(shown.title, positions, colouring, ON_ITS_WAY if positions is None else "")
        if shown.goes_by:
            panel.subtitle = f"Goes by {', '.join(shown.goes_by)}"
        if row is not None and shown.entrant.has_vectors:
            panel.ringed = linked.result(nearest_job(ws, dataset, shown, row))
        panels.append(panel)
    if first.entrant.has_map or second.entrant.has_map:
        linked.panels["pair"] = replace(panels[0], toward=panels[1])
        linked.draw(safe(" ".join(filter(None, notes))), height=MAP_HEIGHT)
    else:
        st.info(" ".join(notes), icon=":material/scatter_plot:")
    if linked.failure:
        show_failure(linked.failure, "pair")


def _by_clusters(shown: Shown) -> Colouring | None:
    return None if shown.labels is None else cluster_colouring(shown.labels, shown.names)


def _by_neighbours_lost(lost: np.ndarray) -> Colouring:
    return Colouring(np.where(np.isnan(lost), MISSING, 0), {MISSING: "(not searched)"}, lost, "Neighbours lost")


def _lost_sentence(lost: np.ndarray) -> str:
    neighbours = min(NEIGHBOURS, len(lost) - 1)
    return f"On average, {np.nanmean(lost):.1f} of a row's {neighbours} nearest rows differ between the two."


# What differs, and why


@one_place
def _differences(ws: Workspace, dataset: Dataset, first: Shown, second: Shown, crossing: Crossing | None) -> None:
    if crossing is None:
        st.caption("Their disagreements will be listed once both have their clusters.")
        return
    marked = marked_rows(ws, dataset)
    chosen = None if marked is None else crossing.disagreement_of(marked)
    with st.container(gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
            st.markdown(_headline(crossing))
            if crossing.disagreements:
                moved = dataset.kept[crossing.down != crossing.across]
                st.button("Mark them", type="tertiary", on_click=ws.view.select, args=(moved,))
        for place, each in enumerate(crossing.disagreements):
            moved_words = _moved_words(each)
            if each is not chosen:  # grey cannot be read on the chosen button's blue
                moved_words = f":gray[{moved_words}]"
            st.button(
                f"{safe(each.sentence)} {moved_words}",
                key=f"disagreement-{place}",
                type="primary" if each is chosen else "secondary",
                width="stretch",
                on_click=ws.view.select,
                args=([] if each is chosen else dataset.kept[each.rows],),
            )
    if picked_row(ws, dataset) is None:  # a row's neighbours need the table's room
        with st.container(gap="xxsmall"):
            cross_table(ws, dataset, first, second, crossing, None if marked is None else crossing.cell_of(marked))


def _moved_words(disagreement: Disagreement) -> str:
    """Name the cluster, and count the rows outside its largest part, by which the disagreements are ranked."""
    largest = max((size for part, size in disagreement.parts.items() if part != NOISE), default=0)
    return f"{len(disagreement.rows) - largest:,} leave cluster {disagreement.cluster}."


def _headline(crossing: Crossing) -> str:
    if not crossing.disagreements:
        return "**They agree:** neither splits any of the other's clusters."
    moved = int(np.count_nonzero(crossing.down != crossing.across))
    return f"**{moved:,} of the {len(crossing.down):,} rows** change cluster, most of all in these:"


@one_place
def _reasons(ws: Workspace, dataset: Dataset, first: Shown, second: Shown, crossing: Crossing | None) -> None:
    """Say what the selected rows are. One row gets its neighbours instead."""
    marked = marked_rows(ws, dataset)
    if marked is None:
        st.caption("Click any of the above to mark its rows, or one row on the map to see its neighbours.")
        return
    if marked.sum() == 1:
        return
    with st.container(gap=None):
        if crossing and (disagreement := crossing.disagreement_of(marked)):
            keeper, splitter = (first, second) if disagreement.is_kept_by_first else (second, first)
            _parts(ws, dataset, marked, disagreement, keeper, splitter)
            return
        rows = count(int(marked.sum()), "row")
        if crossing and (cell := crossing.cell_of(marked)):
            st.caption(safe(f"**{rows}** are in {_cluster(first, cell[0])} and {_cluster(second, cell[1])}."))
        else:
            st.caption(f"**{rows}** are selected.")
        selection_traits(ws, dataset, marked)


def _cluster(shown: Shown, cluster: int) -> str:
    return f"{quote(cluster_title(cluster, shown.names), MAX_NAME_LENGTH)} under {in_words(shown)}"


def _parts(
    ws: Workspace, dataset: Dataset, marked: np.ndarray, disagreement: Disagreement, keeper: Shown, splitter: Shown
) -> None:
    labels = splitter.labels
    assert labels is not None
    table = per_selection(ws, "split's parts", marked, disagreement, lambda: parts_table(dataset, disagreement, labels))
    which = "parts" if table.shape[1] == len(disagreement.parts) else "largest parts"
    st.caption(safe(f"They are {_cluster(keeper, disagreement.cluster)}. Their {which} under {in_words(splitter)}:"))
    parts = [(cluster_title(part, splitter.names), colour(part)) for part in table.columns]
    lines = [("Rows", [f"{disagreement.parts[part]:,}" for part in table.columns]), *table.iterrows()]
    st.html(render("ui/templates/split_parts.html", parts=parts, lines=lines))
