"""All that is said about who moved, for the page, the command line and the workbook."""

from dataclasses import replace
from datetime import date

from mai_core.base.progress import Progress, part, silent
from mai_core.pipeline.segmentation import Segmentation
from mai_core.scoring.changes import changes_of
from mai_core.scoring.move_story import MoveStory
from mai_core.scoring.moves import Wave, moves_between
from mai_core.scoring.new_rows import Assigned
from mai_core.scoring.periods import later_wave, period_warnings, undated_notes, waves_around


def moves_to(
    assigned: Assigned, segmentation: Segmentation, id_column: str = "", progress: Progress = silent
) -> MoveStory:
    """Compare new rows with the clustered ones."""
    later = later_wave(assigned, segmentation, part(progress, 0, 0.5))
    return _story(Wave.clustered(segmentation), later, segmentation, id_column, part(progress, 0.5, 1))


def moves_around(day: date, segmentation: Segmentation, progress: Progress = silent) -> MoveStory:
    """Compare the lines of the project's own log up to a day with those after it."""
    earlier, later = waves_around(segmentation, day, part(progress, 0, 0.85))
    story = _story(earlier, later, segmentation, "", part(progress, 0.85, 1))
    return replace(story, warnings=story.warnings + undated_notes(segmentation))


def moves_file(story: MoveStory, names: dict[int, str], progress: Progress = silent) -> bytes:
    """The workbook of moves, which lists every ID."""
    from mai_core.export.moves_workbook import moves_workbook  # openpyxl is slow to import

    return moves_workbook(story, names, progress)


def _story(earlier: Wave, later: Wave, segmentation: Segmentation, id_column: str, progress: Progress) -> MoveStory:
    progress(0, "Matching the IDs")
    moves = moves_between(earlier, later, segmentation, id_column)
    changes = changes_of(moves, segmentation, part(progress, 0.3, 1))
    return MoveStory(moves, changes, period_warnings(earlier, later, segmentation))
