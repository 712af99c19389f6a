"""Two periods of a log: cutting one log at a date, and what to know before comparing them."""

from datetime import date, timedelta

from mai_core.base.errors import InputError, count, quote
from mai_core.base.progress import Progress, part, silent
from mai_core.data.logs.new_files import Batch
from mai_core.data.logs.rolling import SAME_LENGTH, period_note
from mai_core.data.logs.steps import Period, file_of_table, steps_of
from mai_core.data.logs.summaries import SUMMARIES
from mai_core.pipeline.segmentation import Segmentation
from mai_core.scoring.moves import Wave
from mai_core.scoring.new_rows import assign_rows

ONE_DAY = timedelta(days=1)


def cutting_days(segmentation: Segmentation) -> tuple[date, date] | None:
    """Return the first and the last day after which the project's log can be cut, if it spans two days or more."""
    rolling = segmentation.steps.rolling
    if not rolling or not rolling.period:
        return None
    first = date.fromisoformat(rolling.period.first)
    last = file_of_table(segmentation.dataset.source).frame[rolling.asked.when].max().date()
    return (first, last - ONE_DAY) if first < last else None


def usual_cut(segmentation: Segmentation) -> date:
    """Return the as-of date if the log goes on after it, or else the middle of the log."""
    days = cutting_days(segmentation)
    rolling = segmentation.steps.rolling
    assert days and rolling and rolling.period
    first, last = days
    as_of = date.fromisoformat(rolling.period.last)
    return as_of if as_of <= last else first + (last - first) // 2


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

    def wave(title: str, batch: Batch, progress: Progress) -> Wave:
        return Wave.assigned(assign_rows(log, segmentation, progress=progress, batch=batch), title)

    if day.isoformat() == rolling.period.last:
        earlier = Wave.clustered(segmentation)
    else:
        earlier = wave("the earlier period", Batch(as_of=day.isoformat()), part(progress, 0, 0.5))
    return earlier, wave("the later period", Batch(since=(day + ONE_DAY).isoformat()), part(progress, 0.5, 1))


def undated_notes(segmentation: Segmentation) -> list[str]:
    """Return a note on the lines that no cut can place, if the project's log has any."""
    rolling = segmentation.steps.rolling
    assert rolling
    when = rolling.asked.when
    undated = int(file_of_table(segmentation.dataset.source).frame[when].isna().sum())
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
    if not any(SUMMARIES[derived.summary].grows_with_period for derived in rolling.columns):
        return warnings
    if before == rolling.period:
        return warnings + ([note] if (note := period_note(after, rolling)) else [])

    if _differ_in_length(before, after):
        warnings.append(
            f"The earlier period has {count(before.days, 'day')} and the later one {after.days:,}. Totals and counts "
            "grow with the period, so some moves come from that alone. Choose a date that makes the two equally long."
        )
    unlike = [period for period in (before, after) if _differ_in_length(period, rolling.period)]
    if len(unlike) == 2 and max(before.days, after.days) < rolling.period.days:
        warnings.append(
            f"The clusters were made from {count(rolling.period.days, 'day')}, and both periods are shorter. That "
            "lowers totals and counts, so rows crowd into the clusters with low ones."
        )
    else:
        warnings += [period_note(period, rolling) for period in unlike]
    if before.days * SAME_LENGTH < rolling.period.days:
        fitted = "the earlier period" if _differ_in_length(before, after) else "both periods"
        warnings.append(f"For clusters that fit {fitted}, set the as-of date on the Data page to {before.last}.")
    return warnings


def _differ_in_length(one: Period, other: Period) -> bool:
    return max(one.days, other.days) > SAME_LENGTH * min(one.days, other.days)
