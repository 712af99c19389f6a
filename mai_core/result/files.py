"""An answer as the files that are handed over."""

import io
import math

import pandas as pd

from mai_core.base.checks import check_number
from mai_core.base.errors import InputError
from mai_core.base.progress import Progress, part, silent
from mai_core.data.logs.cleaning import cleaned, line_ids
from mai_core.data.logs.ids import Ids
from mai_core.data.logs.rolling import at_rows
from mai_core.data.logs.steps import Prepared
from mai_core.explain.rules.scores import MIN_AGREEMENT
from mai_core.export.model_alone import model_alone
from mai_core.export.rows import rows_as_bytes, write_csv
from mai_core.export.sql import sql_select
from mai_core.export.typing_tool.curve import TypingCurve
from mai_core.project.file import project_bytes
from mai_core.reading.table import Table
from mai_core.representations.base import vector_width
from mai_core.result.repeating import python_snippet
from mai_core.result.stages import Stages

MAX_VECTOR_CELLS = 20_000_000


def report_file(stages: Stages, progress: Progress = silent, with_rows: bool = False) -> bytes:
    """The HTML report, with the suggested tree. Only `with_rows` does it hold individual rows."""
    from mai_core.export.html_report import html_report  # Plotly is slow to import

    stages.verdict.get(part(progress, 0, 0.5))
    drawn = stages.overview(part(progress, 0.5, 0.8))
    stages.trees.get(part(progress, 0.8, 1))
    snippet = python_snippet(stages.clusters, report=stages.request.report_words) if with_rows else ""
    return html_report(stages.shareable(), drawn, with_rows, snippet)


def workbook_file(stages: Stages, progress: Progress = silent) -> bytes:
    from mai_core.export.workbook import profile_workbook  # and so is openpyxl

    stages.verdict.get(part(progress, 0, 0.7))
    stages.trees.get(part(progress, 0.7, 1))
    return profile_workbook(stages.shareable())


def typing_file(stages: Stages, curve: TypingCurve, questions: int) -> bytes:
    """The typing tool's workbook, for this many questions of the curve."""
    from mai_core.export.typing_tool.workbook import typing_workbook

    return typing_workbook(stages.shareable(), curve, questions)


def model_file(stages: Stages, progress: Progress = silent) -> tuple[bytes, str]:
    """The model alone, and a sentence on the rows that it places otherwise than the project, if there are any."""
    alone = model_alone(stages.shareable(), progress)
    return project_bytes(alone.project), alone.note


class LowAgreementError(InputError):
    """The best query is right for fewer held-out rows than the user asked for."""

    def __init__(self, agreement: float, wanted: float) -> None:
        self.stated = math.floor(round(100 * agreement, 9)) / 100  # rounded down, so that asking for it succeeds
        self.finding = (
            f"The best query gives only {self.stated:.0%} of held-out rows their cluster, short of {100 * wanted:g}%."
        )
        super().__init__(
            f"{self.finding} To take it anyway, give min_agreement={self.stated:g} in Python, or --sql-min-agreement "
            f"{self.stated:g}. For the model's own clusters, save the project and assign the rows with it."
        )


def sql_query(stages: Stages, table: str, dialect: str | None = None, min_agreement: float = MIN_AGREEMENT) -> str:
    """The query, if it gives at least that share of held-out rows their cluster."""
    check_number("The query's minimum agreement", min_agreement, 0, 1)
    rules = stages.query_rules.get()
    # Written first, since accepting a low agreement cannot mend its refusals.
    query = sql_select(stages.shareable().segmentation, rules, table, dialect)
    if round(rules.agreement, 11) < min_agreement:
        raise LowAgreementError(rules.agreement, min_agreement)
    return query


def rows_file(
    stages: Stages, form: str, progress: Progress = silent, with_confidence: bool = False, with_map: bool = True
) -> bytes:
    """The file's rows with their cluster and its name, and their place on the map as far as that is refined."""
    dataset = stages.dataset
    columns = stages.row_columns()
    if with_map:
        columns |= stages.map_columns(part(progress, 0, 0.3), refined=stages.refined_map.finished is not None)
    if with_confidence:
        columns |= stages.confidence.get(part(progress, 0.3, 0.5))
    return rows_as_bytes(form, dataset.source, dataset.for_every_row(columns), None, part(progress, 0.5, 1))


def log_with_clusters(stages: Stages) -> tuple[Table, dict[str, pd.Series]]:
    """Return the log that was rolled up, and each line's cluster and its name. A line whose ID has none gets none."""
    dataset = stages.dataset
    table = dataset.source
    if not isinstance(table, Prepared) or not table.steps.rolling:
        raise InputError("This table was not rolled up from a log, so it has no log to write. Add --per, or use --out.")
    asked = table.steps.rolling.asked
    rows = line_ids(cleaned(table.file, asked), asked).rows_in(Ids.of(table, asked.per))
    by_row = dataset.for_every_row(stages.row_columns())
    return table.file, {name: at_rows(pd.Series(values), rows) for name, values in by_row.items()}


def log_file(stages: Stages, form: str, progress: Progress = silent) -> bytes:
    """The log's lines, each with the cluster of its ID."""
    return rows_as_bytes(form, *log_with_clusters(stages), None, progress)


def vectors_fit(stages: Stages) -> bool:
    """Whether every row's whole vector is small enough for one file."""
    return len(stages.dataset) * vector_width(stages.clusters.embedding.model) <= MAX_VECTOR_CELLS


def embedding_file(stages: Stages, form: str, progress: Progress = silent) -> bytes:
    """One line for each row, in order: the whole vector if that fits, or else its leading principal axes."""
    dataset = stages.dataset
    embedding = stages.clusters.embedding
    if vectors_fit(stages):
        table = pd.DataFrame(embedding.model.transform(dataset.features.frame)).add_prefix("x")
    else:
        table = pd.DataFrame(embedding.project(dataset.features.frame, part(progress, 0, 0.5))).add_prefix("axis")
    table = table.set_axis(dataset.kept).reindex(dataset.repaired.index)  # empty where a row was left out
    buffer = io.BytesIO()
    if form == "csv":
        write_csv(buffer, table, part(progress, 0.5, 1))
    else:
        table.to_parquet(buffer, index=False)
    return buffer.getvalue()
