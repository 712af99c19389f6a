"""Maps on a page: their scale, their null reference, and the selection that they all share."""

from dataclasses import replace

import numpy as np
import streamlit as st

from mai_core.base.jobs import Job
from mai_core.data.dataset import Dataset
from mai_core.figures.maps import Colouring, Panel, cluster_colouring, hover_texts, map_grid
from mai_core.maps.tsne import SCALES, USUAL_SCALE, Map
from mai_core.ui.common import widgets
from mai_core.ui.common.charts import chart, maps_across, sample_caption
from mai_core.ui.common.remembered import Remembered
from mai_core.ui.common.waiting import watch
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.text_search import text_columns
from mai_core.workspace.workspace import Workspace

TOOLS = {"Lasso": "lasso", "Box": "select", "Pick a row": "pan"}
MAX_LARGE_MAPS = 4  # which stand two to a line
LARGE_HEIGHT, SMALL_HEIGHT = 420, 290  # pixels
SCALE_HELP = (
    "**Local** keeps each row's close neighbours, and can break a group into islands. **Global** keeps the wider "
    "layout. **Principal axes** is a plain shadow of the rows, with no distortion. No map sees the clusters or the "
    "label.\n\nUnder each map are the share of every row's ten nearest neighbours that are still its nearest, and how "
    "well the order of distances is kept, where 1 is perfectly."
)
NULL_CAPTION = (
    "The data with no groups has your columns' shapes and correlations, so any clumps and clusters there are the "
    "method's own doing."
)

TOOL = Remembered("Lasso")
MAP_SCALE = Remembered(USUAL_SCALE)
WITH_NO_GROUPS = Remembered(False)


def panel_of(title: str, job: Job[Map], colouring: Colouring | None) -> Panel:
    """The panel of a map that may still be on its way."""
    if job.done:
        return Panel(title, job.result.positions, colouring, job.result.faithfulness)
    return Panel(title, None, None, "failed" if job.error else "on its way…")


def with_null(ws: Workspace, jobs: Analysis, method: str, panel: Panel) -> list[Panel]:
    """The panel and, if the user has asked for it, the same method on data with no groups."""
    if not WITH_NO_GROUPS.of(ws).value or not jobs.settled().done:
        return [panel]
    null = jobs.without_groups()
    drawn = null.map(method, MAP_SCALE.of(ws).value)
    partition = null.partition(method)
    colouring = cluster_colouring(partition.result.labels, {}) if partition.done else None
    null_panel = panel_of("The same, with no groups", drawn, colouring)
    unnamed = panel.colouring and replace(panel.colouring, on_map={})  # names would cover a map of half the width
    return [
        replace(panel, title=panel.title or "Your table", colouring=unnamed),
        replace(null_panel, is_null_reference=True),
    ]


def watch_nulls(ws: Workspace, jobs: Analysis, methods: list[str]) -> None:
    """Draw the page again as the null references arrive. Call it before `with_null`, or one may be missed."""
    with st.container():
        if WITH_NO_GROUPS.of(ws).value and jobs.settled().done:
            null = jobs.without_groups()
            scale = MAP_SCALE.of(ws).value
            watch([job for method in methods for job in (null.map(method, scale), null.partition(method))])


def map_controls(ws: Workspace, with_tools: bool = True) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if with_tools:
            widgets.segments("Tool", TOOLS, TOOL.of(ws).among(list(TOOLS)), TOOL.of(ws).set)
        widgets.segments("Scale", SCALES, MAP_SCALE.of(ws).value, MAP_SCALE.of(ws).set, lambda name: SCALES[name].title)
        widgets.tick(
            "Beside data with no groups", WITH_NO_GROUPS.of(ws).value, WITH_NO_GROUPS.of(ws).set, help=SCALE_HELP
        )


def map_caption(ws: Workspace, dataset: Dataset, caption: str) -> None:
    null = NULL_CAPTION if WITH_NO_GROUPS.of(ws).value else ""
    st.caption(f"{sample_caption(dataset)}{caption} {null}".strip())


def linked_maps(ws: Workspace, dataset: Dataset, panels: list[Panel], key: str, caption: str) -> None:
    """Maps of the same rows, on which rows can be selected, above their controls."""
    mapped = dataset.kept[dataset.map_rows]

    def keep_selection() -> None:
        points = st.session_state[key].selection.points
        chosen = [np.ravel(point["customdata"])[0] for point in points if "customdata" in point]
        if chosen:  # a redrawn figure reports an empty selection, so only Clear empties ours
            ws.view.select(mapped[chosen])

    hover = ws.results.latest(
        "hover",
        dataset.key,
        lambda: hover_texts(dataset.repaired, mapped, free_text=text_columns(dataset), titles=dataset.titles),
    )
    selected = np.flatnonzero(np.isin(mapped, ws.view.selection))
    across = maps_across(len(panels))
    if len(panels) <= MAX_LARGE_MAPS:
        figure = map_grid(panels, hover, selected, min(across, 2), LARGE_HEIGHT)
    else:
        figure = map_grid(panels, hover, selected, across, SMALL_HEIGHT)
    # Streamlit ignores clicks on points while the lasso or the box is the tool, so picking is a tool of its own.
    figure.update_layout(dragmode=TOOLS[TOOL.of(ws).among(list(TOOLS))])
    chart(figure, key, True, on_select=keep_selection)
    map_controls(ws)
    map_caption(ws, dataset, caption)
