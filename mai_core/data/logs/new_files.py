"""Reading a new file, and giving it the steps that the clustered one had."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from mai_core.base.errors import InputError, count, quote, quote_some
from mai_core.base.progress import Progress, part, silent
from mai_core.data.logs.joining import joined
from mai_core.data.logs.rolling import rolled_up_like
from mai_core.data.logs.steps import Joining, Rolling, Steps
from mai_core.reading.source import Source, read_source
from mai_core.reading.table import ColumnFormat, Dialect, Table
from mai_core.reading.values.missing import spelling_key


@dataclass(frozen=True)
class Batch:
    """What a person says about new rows, apart from their file."""

    as_of: str = ""  # the last day of a log's period; empty for the log's own
    since: str = ""  # and the first
    details: Source | Table | None = None  # to join
    details_file: str = ""


def read_like(
    source: Source | Table,
    dialect: Dialect,
    steps: Steps,
    formats: Mapping[str, ColumnFormat],
    optional: Collection[str],
    batch: Batch,
    progress: Progress = silent,
) -> Table:
    """Read new rows into the columns of `formats`. A step is skipped if the file has the columns that it would make.

    A `Table` is taken as it is, so it must have been read as the clustered file was.
    """
    if (batch.as_of or batch.since) and not steps.rolling:
        raise InputError("This model was not made from a log, so it takes no as-of date. Leave the date out.")
    if batch.details is not None and not steps.joining:
        raise InputError("This model was made with no joined table, so it needs none. Leave that file out.")
    if isinstance(source, Table):
        table = source
    else:
        absent = {
            *optional,
            *(formats if steps.rolling else ()),
            *(steps.joining.names.values() if steps.joining else ()),
        }
        table = read_source(source, dialect, steps.formats | dict(formats), part(progress, 0, 0.7), optional=absent)

    needed = [name for name in formats if name not in optional]
    if steps.rolling:
        made = [derived.name for derived in steps.rolling.columns if derived.name not in steps.formats]
        if not made or _lacking(table, made):
            table = _rolled_up(table, steps.rolling, set(formats), batch, part(progress, 0.7, 1))
    if steps.joining:
        lacking = _lacking(table, [name for name in formats if name in steps.joining.names.values()])
        if lacking and batch.details is not None:
            return _joined(table, steps.joining, batch)
        if lacking := [name for name in lacking if name in needed]:
            raise InputError(
                f"The model needs {quote_some(lacking)}, from {quote(steps.joining.file)}. Give that table too, as "
                "with --join."
            )
    return table


def _lacking(table: Table, names: list[str]) -> list[str]:
    keys = set(map(spelling_key, table.frame))
    return [name for name in names if spelling_key(name) not in keys]


def _renamed(table: Table, names: Collection[str]) -> Table:
    """Return the table with these columns named exactly so, where its own names differ in case or spaces."""
    by_key = {spelling_key(name): name for name in names if name not in table.frame}
    new = {name: by_key.pop(spelling_key(name), name) for name in table.frame}
    return replace(
        table,
        frame=table.frame.rename(columns=new),
        cells=table.cells.rename(columns=new),
        formats={new[name]: written for name, written in table.formats.items()},
    )


def _rolled_up(log: Table, rolling: Rolling, wanted: set[str], batch: Batch, progress: Progress) -> Table:
    """Roll a log up. It may lack a column that gives only what the model ignores."""
    log = _renamed(log, rolling.log_columns)
    columns = [each for each in rolling.columns if not each.column or each.column in log.frame or each.name in wanted]
    rolling = replace(rolling, columns=tuple(columns))
    if lacking := _lacking(log, rolling.log_columns):
        raise InputError(
            f"The model was made from a log, and the new one lacks {count(len(lacking), 'column')} of it: "
            f"{quote_some(lacking, 12)}. Add each one or rename it; the file has {quote_some(log.frame, 12)}."
        )
    return rolled_up_like(log, rolling, batch.as_of, batch.since, progress)


def _joined(table: Table, joining: Joining, batch: Batch) -> Table:
    table = _renamed(table, [joining.key])
    if joining.key not in table.frame:
        raise InputError(f"The new rows lack {quote(joining.key)}, by which their details are joined. Add it.")
    details = batch.details
    if not isinstance(details, Table):
        details = read_source(details, like=joining.formats)
    file = batch.details_file or joining.file
    return joined(table, joining.key, _renamed(details, joining.names), file, joining.own_key, like=joining)
