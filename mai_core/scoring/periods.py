"""Two periods of a log: cutting one log at a date, and what to know before comparing them."""

from dataclasses import replace
from datetime import date, timedelta

from mai_core.base.errors import InputError, count, quote
from mai_core.base.progress import Progress, part, silent
from mai_core.data.logs.cleaning import moments_behind
from mai_core.data.logs.new_files import Batch
from mai_core.data.logs.rolling import period_note
from mai_core.data.logs.steps import Period, file_of_table, steps_of
from mai_core.pipeline.segmentation import Segmentation
from mai_core.reading.table import Table
from mai_core.scoring.like_for_like import like_for_like
from mai_core.scoring.moves import Wave
from mai_core.scoring.new_rows import Assigned, assign_table, read_rows

ONE_DAY = timedelta(days=1)


def cutting_days(segmentation: Segmentation) -> tuple[date, date] | None:
    """Return the first and the last day after which the project's log can be cut, if it spans two days or more."""
    rolling = segmentation.steps.rolling
    if not rolling or not rolling.period:
        return None
    first = date.fromisoformat(rolling.period.first)
    last = moments_behind(segmentation.dataset.source).max().date()
    return (first, last - ONE_DAY) if first < last else None


def usual_cut(segmentation: Segmentation) -> date:
    """Return the as-of date if the log goes on after it, or else the middle of the log."""
    days = cutting_days(segmentation)
    rolling = segmentation.steps.rolling
    assert days and rolling and rolling.period
    first, last = days
    as_of = date.fromisoformat(rolling.period.last)
    return as_of if as_of <= last else first + (last - first) // 2


def restated(
    table: Table,
    earlier: Table | None,
    segmentation: Segmentation,
    progress: Progress = silent,
    with_confidence: bool = False,
) -> Assigned:
    """Assign new rows for a comparison: a log's period is restated first, following on from the `earlier` one."""
    table, notes = like_for_like(table, segmentation.dataset.source, earlier)
    return replace(assign_table(table, segmentation, progress, with_confidence), restating_notes=notes)


def later_wave(assigned: Assigned, segmentation: Segmentation, progress: Progress = silent) -> Wave:
    """Return new rows as the wave that follows the clustered one."""
    if assigned.restating_notes is not None or not steps_of(assigned.table).rolling:
        return Wave.assigned(assigned)
    wave = Wave.assigned(restated(assigned.table, segmentation.dataset.source, segmentation, progress))
    if changed := int((wave.labels != Wave.assigned(assigned).labels).sum()):
        note = (
            f"With the clustered period's length and first dates taken into account, the cluster of "
            f"{count(changed, 'ID')} differs from the one that the new log alone gives."
        )
        return replace(wave, notes=(*wave.notes, note))
    return wave


def waves_around(segmentation: Segmentation, day: date, progress: Progress = silent) -> tuple[Wave, Wave]:
    """Roll up and assign the log's lines up to a day, and those after it."""
    days = cutting_days(segmentation)
    if not days:
        raise InputError("Only a log with dates on two days or more can be cut in two. Give a second file instead.")
    if not days[0] <= day <= days[1]:
        raise InputError(f"{quote(day)} leaves one period empty. Choose a day from {days[0]} to {days[1]}.")
    rolling = segmentation.steps.rolling
    assert rolling and rolling.period
    log = file_of_table(segmentation.dataset.source)

    if day.isoformat() == rolling.period.last:
        before = segmentation.dataset.source
        earlier = Wave.clustered(segmentation)
    else:
        before = read_rows(log, segmentation, progress=part(progress, 0, 0.2), batch=Batch(as_of=day.isoformat()))
        earlier = Wave.assigned(restated(before, None, segmentation, part(progress, 0.2, 0.5)), "the earlier period")
    batch = Batch(since=(day + ONE_DAY).isoformat())
    after = read_rows(log, segmentation, progress=part(progress, 0.5, 0.7), batch=batch)
    return earlier, Wave.assigned(restated(after, before, segmentation, part(progress, 0.7, 1)), "the later period")


def undated_notes(segmentation: Segmentation) -> list[str]:
    """Return a note on the lines that no cut can place, if the project's log has any."""
    rolling = segmentation.steps.rolling
    assert rolling
    when = rolling.asked.when
    undated = int(moments_behind(segmentation.dataset.source).isna().sum())
    return [f"Counted in the earlier period: {count(undated, 'row')} with no {quote(when)}."] if undated else []


def period_of(wave: Wave) -> Period | None:
    rolling = steps_of(wave.table).rolling
    return rolling.period if rolling else None


def period_warnings(earlier: Wave, later: Wave, segmentation: Segmentation) -> list[str]:
    """Return a sentence on each way in which the periods themselves, and not the people, can make moves."""
    rolling = segmentation.steps.rolling
    if not rolling or not steps_of(later.table).rolling:  # the new rows may have come rolled up
        return []
    before = period_of(earlier)
    after = period_of(later)
    if not (before and after and rolling.period):
        return [note] if (note := period_note(after, rolling)) else []

    warnings = []
    if after.last < before.first:
        warnings.append(f"The new log, from {after}, is the older one, so these moves run backwards in time.")
    elif after.first <= before.last:
        warnings.append(
            f"The periods overlap: {before}, and {after}. Rows in the shared days count in both, which hides moves "
            "and those who left."
        )
    return warnings
