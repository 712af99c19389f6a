"""What a tab remembers about comparing periods: the choices for the new rows, and the jobs that find the moves."""

from collections.abc import Callable
from datetime import date
from functools import partial
from typing import Any

from mai_core.base.jobs import Job
from mai_core.data.logs.new_files import Batch
from mai_core.data.logs.steps import Period, Steps
from mai_core.pipeline.segmentation import Segmentation
from mai_core.result.moves import moves_around, moves_to
from mai_core.scoring.move_story import MoveStory
from mai_core.scoring.moves import Wave, likely_id
from mai_core.scoring.new_rows import Assigned
from mai_core.scoring.periods import usual_cut
from mai_core.workspace.state.loading import Upload
from mai_core.workspace.state.view import Choice


class Periods:
    def __init__(self, start: Callable[[Job[Any]], Job[Any]]) -> None:
        self._start = start
        self.source = Choice("")  # whether the later rows come from a new file or from the log itself
        self.as_of = Choice[date | None](None)  # of the new log
        self.details = Choice[Upload | None](None)  # to join to the new rows
        self.id_column = Choice[str | None](None)  # empty for none, and None until somebody chooses
        self._cuts: dict[Period | None, date] = {}  # by the clustered period, so that a new as-of date is followed
        self._jobs: dict[str, tuple[object, Job[Any]]] = {}  # the latest of each title, with what it depends on

    def batch(self, steps: Steps) -> Batch:
        """Return those of the choices that apply to a model with these steps."""
        is_dated = bool(steps.rolling and steps.rolling.period)
        as_of = self.as_of.value.isoformat() if is_dated and self.as_of.value else ""
        details = self.details.value
        if steps.joining and details:
            return Batch(as_of, details=details.data, details_file=details.name)
        return Batch(as_of)

    def cut(self, segmentation: Segmentation) -> date:
        """Return the last day of the earlier period, where the project's own log is cut in two."""
        return self._cuts.get(_clustered_period(segmentation)) or usual_cut(segmentation)

    def set_cut(self, segmentation: Segmentation, day: date) -> None:
        self._cuts = {_clustered_period(segmentation): day}

    def likely_id(self, assigned: Assigned, segmentation: Segmentation) -> Job[str]:
        def work(_: object) -> str:
            return likely_id(Wave.clustered(segmentation), Wave.assigned(assigned))

        return self._latest("Looking for an ID", assigned, work)

    def moves_to(self, assigned: Assigned, segmentation: Segmentation, id_column: str) -> Job[MoveStory]:
        work = partial(moves_to, assigned, segmentation, id_column)
        return self._latest("Finding who moved", (assigned, id_column), work)

    def moves_in_log(self, segmentation: Segmentation) -> Job[MoveStory]:
        day = self.cut(segmentation)
        key = day, segmentation.partition, segmentation.specs
        return self._latest("Comparing the two periods", key, partial(moves_around, day, segmentation))

    def _latest(self, title: str, key: object, work: Callable[..., Any]) -> Job[Any]:
        """Return the job of this title, which is started anew if what it depends on has changed."""
        earlier_key, job = self._jobs.get(title, (None, None))
        if job and earlier_key == key and not job.discarded:
            return job
        if job:
            job.cancel()
        job = self._start(Job(title, work))
        self._jobs[title] = key, job
        return job


def _clustered_period(segmentation: Segmentation) -> Period | None:
    rolling = segmentation.steps.rolling
    return rolling.period if rolling else None
