"""Who moved between the clustered rows and new ones, or between two periods of the project's own log."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import streamlit as st

from mai_core.base.jobs import Job
from mai_core.figures.moves import moves_chart
from mai_core.pipeline.segmentation import Segmentation
from mai_core.project.contents import Entry
from mai_core.result.moves import moves_file
from mai_core.scoring.changes import Movers
from mai_core.scoring.move_story import MoveStory, movers_heading, movers_lines
from mai_core.scoring.moves import shared_columns
from mai_core.scoring.new_rows import Assigned
from mai_core.scoring.periods import cutting_days
from mai_core.ui.common import widgets
from mai_core.ui.common.charts import chart
from mai_core.ui.common.downloads import download_button
from mai_core.ui.common.session import DESKTOP, screen_width
from mai_core.ui.common.text import code, safe
from mai_core.ui.common.waiting import ready
from mai_core.workspace.server.periods import Periods

NO_ID_TITLE = "None"
LONGEST_TITLE = 44  # of a cluster in the chart
LONGEST_NARROW_TITLE = 14
CARDS_ACROSS = 2


def moves_to_new_rows(periods: Periods, assigned: Assigned, named: Callable[[], Entry], told: list[str]) -> None:
    """Show the moves if the rows have an ID. `told` are the warnings that are on the page already."""
    segmentation = named().model
    if not isinstance(segmentation, Segmentation):
        if segmentation.steps:
            st.caption("To see who moved, open the whole project. A model alone does not hold the earlier rows.")
        return
    id_column = segmentation.steps.id_column or _chosen_id(periods, assigned, segmentation)
    if id_column:
        st.subheader("Who moved", anchor=False)
        _show(periods.moves_to(assigned, segmentation, id_column), named, told)
        st.subheader("The new rows", anchor=False)


def moves_in_log(periods: Periods, named: Callable[[], Entry]) -> None:
    segmentation = named().segmentation
    days = cutting_days(segmentation)
    assert days
    with st.container(horizontal=True, vertical_alignment="bottom"):
        save = partial(periods.set_cut, segmentation)
        widgets.day("Last day of the earlier period", periods.cut(segmentation), save, days, width=240)
        st.caption("The rows up to that day and those after it are each rolled up, and given the clusters on show.")
    _show(periods.moves_in_log(segmentation), named, [])


def _chosen_id(periods: Periods, assigned: Assigned, segmentation: Segmentation) -> str:
    guess = periods.likely_id(assigned, segmentation)
    if not ready(guess):
        return ""
    options = ["", *shared_columns(segmentation.dataset.source, assigned.table)]
    chosen = periods.id_column.value
    if chosen is None or chosen not in options:
        chosen = guess.result
    label = "ID column, to see who moved since the clustered table"
    widgets.select(label, options, chosen, periods.id_column.set, lambda name: name or NO_ID_TITLE, width=380)
    return chosen


def _show(job: Job[MoveStory], named: Callable[[], Entry], told: list[str]) -> None:
    with st.container():  # one place on the page, however much it holds
        if not ready(job):
            return
        story = job.result
        segmentation = named().segmentation
        names = segmentation.names
        if warnings := [safe(warning) for warning in story.warnings if warning not in told]:
            st.warning("\n\n".join(warnings), icon=":material/date_range:")
        st.markdown(f"**{story.moves.summary}**")
        st.caption(f"Matched by {code(story.moves.id_column)}. {'. '.join(story.sides)}.")
        if story.notes:
            st.info("\n".join(f"- {safe(note)}" for note in story.notes))
        longest = LONGEST_TITLE if screen_width() == DESKTOP else LONGEST_NARROW_TITLE
        chart(moves_chart(story.moves.weighted_flows, names, longest), "moves")
        _flows_table(story, names)
        with st.container(horizontal=True, vertical_alignment="center"):
            download_button(
                "Moves as a workbook",
                f"{PurePath(segmentation.dataset.name).stem}-moves.xlsx",
                lambda: partial(moves_file, story, named().segmentation.names),
            )
            st.caption("It holds individual rows: every ID, with its cluster before and after.")
        _changes(story, names)


def _flows_table(story: MoveStory, names: dict[int, str]) -> None:
    """Head the columns by number, since whole names would push the table off the screen."""
    table = story.moves.table(names)
    numbered = zip(story.moves.flows.columns, table.columns, strict=True)
    table.columns = [f"To {cluster}" if cluster >= 0 else title for cluster, title in numbered]
    st.dataframe(table.rename_axis("From").reset_index(), hide_index=True, width="content")


def _changes(story: MoveStory, names: dict[int, str]) -> None:
    """Show what changed for all the movers, and then a card for each larger flow."""
    everybody, *flows = story.changes.groups
    if not everybody.size:
        return
    st.markdown("**What changed most for the movers**")
    _movers(everybody, names)
    for first in range(0, len(flows), CARDS_ACROSS):
        for place, group in zip(st.columns(CARDS_ACROSS), flows[first:], strict=False):
            with place.container(border=True, height="stretch"):
                _movers(group, names)


def _movers(group: Movers, names: dict[int, str]) -> None:
    lines = "\n".join(f"- {safe(line)}" for line in movers_lines(group))
    st.markdown(f"{safe(movers_heading(group, names))}:\n{lines}")
