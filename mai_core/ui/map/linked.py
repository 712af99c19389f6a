"""Maps on a page: their scale, their null reference, and the selection that they all share."""

from collections.abc import Mapping
from typing import Any, TypeVar

import numpy as np
import streamlit as st

from mai_core.base.jobs import Job
from mai_core.data.dataset import Dataset
from mai_core.explain.beside_null import separation_notes, what_to_look_for
from mai_core.figures.maps import Colouring, Panel, cluster_colouring
from mai_core.maps.tsne import SCALES, USUAL_SCALE
from mai_core.pipeline.verdict import Verdict
from mai_core.ui.common import widgets
from mai_core.ui.common.remembered import Remembered
from mai_core.ui.common.session import DESKTOP, screen_width
from mai_core.ui.common.text import code
from mai_core.ui.common.waiting import status, watch
from mai_core.ui.map.canvas import Hover, map_canvas
from mai_core.ui.map.held import held_panels
from mai_core.ui.selection import marked_rows
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.drawing import Drawing
from mai_core.workspace.text_search import text_columns
from mai_core.workspace.workspace import Workspace

Result = TypeVar("Result")

MAX_LARGE_MAPS = 4  # which stand two to a line
LARGE_HEIGHT, SMALL_HEIGHT = 420, 290  # pixels
ON_ITS_WAY = "on its way…"
SCALE_HELP = (
    "**Local** keeps each row's close neighbours, and can break a group into islands. **Global** keeps the wider "
    "layout. **Principal axes** is a plain shadow of the rows, with no distortion. No map sees the clusters or the "
    "label."
)
FIDELITY_HELP = (
    "A map's two figures are the share of every row's ten nearest neighbours that are still its nearest, and how well "
    "the order of distances is kept, where 1 is perfectly."
)
NULL_HELP = "The same method and k on invented rows, with your columns' shapes and correlations but no groups."

MAP_SCALE = Remembered(USUAL_SCALE)
WITH_NO_GROUPS = Remembered(False)


def map_options(ws: Workspace, drawing: Drawing | None = None, by_title: Mapping[str, Drawing] | None = None) -> None:
    """The one control of a page's maps. It gives the fidelity of `drawing`, or of each map in `by_title`."""
    scale, with_no_groups = MAP_SCALE.of(ws), WITH_NO_GROUPS.of(ws)
    with st.popover("Map", icon=":material/scatter_plot:"):
        widgets.segments("Scale", SCALES, scale.value, scale.set, lambda name: SCALES[name].title, wrap=True)
        st.caption(SCALE_HELP)
        figures = f"**{drawing.map.faithfulness}.** " if drawing and drawing.map else ""
        for title, each in (by_title or {}).items():
            figures += f"{code(title)}: {each.map.faithfulness}.  \n" if each.map else ""
        st.caption(figures + FIDELITY_HELP)
        widgets.tick("Beside data with no groups", with_no_groups.value, with_no_groups.set, help=NULL_HELP)


class LinkedMaps:
    """Maps of the same rows, which are added one by one and then drawn together, in one place on the page.

    Each has a slot. A slot keeps its last picture until the next is ready, so that points move from where they were.
    """

    def __init__(self, ws: Workspace, dataset: Dataset, key: str, can_select: bool = True) -> None:
        self._ws = ws
        self._dataset = dataset
        self._key = key
        self._can_select = can_select
        self._scale = MAP_SCALE.of(ws).value
        self._pending: list[Job[Any]] = []
        self._null_sentence = ""
        self.panels: dict[str, Panel] = {}
        self.failure: Job[Any] | None = None  # the first job that was asked for and has failed

    def result(self, job: Job[Result], seconds: float = 0) -> Result | None:
        """Return a job's result if it has one within `seconds`. If it is still at work, its end will wake the page."""
        if seconds:
            job.wait(seconds)
        if job.pending:
            self._pending.append(job)
            return None
        if job.error:
            self.failure = self.failure or job
        return job.result if job.done else None

    def wait_for(self, pending: list[Job[Any]]) -> None:
        """Wake the page when one of these ends. They had not when their results were read."""
        self._pending += pending

    def drawing(self, analysis: Analysis, method: str | None) -> Drawing:
        """Return a method's map as far as it has got, or with None that of the clusters on show."""
        # The jobs are noted before the positions are read, so that one which ends in between still wakes the page.
        for job in analysis.drawing(method, self._scale).jobs:
            self.result(job)
        return analysis.drawing(method, self._scale)

    def add(self, slot: str, title: str, drawing: Drawing, colouring: Colouring | None) -> None:
        note = drawing.map.faithfulness if drawing.map else "failed" if drawing.error else ON_ITS_WAY
        self.panels[slot] = Panel(title, drawing.positions, colouring, note)

    def add_null(self, slot: str, analysis: Analysis, method: str, verdict: Verdict | None = None) -> None:
        """If the user has asked for it, set the same method on data with no groups beside the map in `slot`."""
        if not WITH_NO_GROUPS.of(self._ws).value:
            return
        null_slot, title = f"{slot}, no groups", "The same, with no groups"
        self.panels[null_slot] = Panel(title, None, None, ON_ITS_WAY)
        if analysis.settled().done:
            null = analysis.without_groups()
            partition = self.result(null.partition(method))
            colouring = cluster_colouring(partition.labels, {}) if partition else None
            self.add(null_slot, title, self.drawing(null, method), colouring)

        own, reference = self.panels[slot], self.panels[null_slot]
        own.title = own.title or "Your table"
        reference.is_null_reference = True
        if all(notes := separation_notes(verdict)):
            own.note, reference.note = notes
        self._null_sentence = what_to_look_for(verdict, bool(self._dataset.features.prepared.categorical))

    def draw(
        self,
        caption: str = "",
        marked: np.ndarray | None = None,
        height: int | None = None,
        star_hover: Hover | None = None,
        across: int | None = None,
        legend: bool = True,
    ) -> None:
        """Draw the maps, or the last ones if none could be added yet. `marked` rows stand out if none is selected."""
        ws, dataset = self._ws, self._dataset
        # An old picture may stand in only for one that is coming.
        is_waiting = bool(self._pending) and not self.failure
        panels = held_panels(ws, self._key, dataset, self.panels, is_waiting)
        if is_waiting and not panels:
            panels = [Panel("", None, None, ON_ITS_WAY)]
        selected = marked_rows(ws, dataset) if self._can_select else None
        with st.container(gap="xxsmall"):
            with st.container(key=f"place of {self._key}"):
                if panels:
                    map_canvas(
                        panels,
                        self._key,
                        hover=_hover(ws, dataset),
                        marked=marked if selected is None else selected,
                        on_select=(lambda rows: ws.view.select(dataset.kept[rows])) if self._can_select else None,
                        height=height or (LARGE_HEIGHT if len(panels) <= MAX_LARGE_MAPS else SMALL_HEIGHT),
                        across=across or _across(len(panels)),
                        legend=legend,
                        star_hover=star_hover,
                        table=dataset.name,
                    )
            self._caption(f"{caption} {self._null_sentence}".strip() if panels else "")

    def _caption(self, caption: str) -> None:
        """Progress shares the caption's line, since a bar that came and went would shift the page."""
        pending = self._pending

        def with_progress() -> None:
            busy = min(pending, key=lambda job: job.state != "running")
            st.caption(f"{caption} {status(busy)}… {busy.fraction:.0%}".strip())

        with st.container():
            if not pending:
                st.caption(caption or "&nbsp;")
            elif not all(job.pending for job in pending) or not watch(pending, with_progress):
                st.rerun()


def _across(maps: int) -> int:
    """Return how many maps stand on a line at most. The component takes fewer where they would be too narrow."""
    if maps <= 2 and screen_width() != DESKTOP:
        return 1
    return 2 if maps <= MAX_LARGE_MAPS else 4


def _hover(ws: Workspace, dataset: Dataset) -> Hover:
    def prepare() -> Hover:
        return Hover.of(dataset.repaired, dataset.kept, text_columns(dataset), dataset.titles)

    return ws.results.latest("hover", dataset.key, prepare)
