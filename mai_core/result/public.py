"""`Result`, the public face of a request's stages."""

import warnings
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import IO, TYPE_CHECKING

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError
from mai_core.base.files import FilePath, atomic_file, check_output
from mai_core.data.logs.new_files import Batch
from mai_core.data.logs.steps import steps_of
from mai_core.data.logs.transactions import iso_day
from mai_core.data.numbers import to_dates
from mai_core.explain.profiles.table import profile_table
from mai_core.explain.rules.scores import MIN_AGREEMENT
from mai_core.export.methods import methods_text
from mai_core.export.references import with_references
from mai_core.export.rows import native_cells, with_results
from mai_core.export.table_one import table_one
from mai_core.pipeline.model import Model
from mai_core.pipeline.names import cluster_name, cluster_title
from mai_core.pipeline.verdict import Verdict
from mai_core.project.contents import Entry, Project
from mai_core.project.file import write_project
from mai_core.reading.source import Source
from mai_core.reading.table import Table
from mai_core.request.request import checked_names
from mai_core.result import files
from mai_core.result.arguments import checked_edit
from mai_core.result.entries import project_of
from mai_core.result.notes import all_notes
from mai_core.result.stages import Stages
from mai_core.result.steps import name_of_details
from mai_core.result.summary import as_text, headline, summary_frame
from mai_core.result.typing_tool import TypingTool
from mai_core.scoring.new_rows import assign_rows

if TYPE_CHECKING:
    import plotly.graph_objects as go

PLOT_HEIGHT = 480  # pixels


class Result:
    """The clusters of a table, with all that describes them. `cluster` and `load` make one.

    A result never changes: `merge`, `split` and `rename` give a new one. The verdict, the profiles and the map are
    worked out when they are first needed. In Jupyter it shows all three, and `print` gives what `mai cluster` prints.

    Examples
    --------
    >>> from mai_core import cluster
    >>> result = cluster("sample_data/penguins.csv", 3, method="famd", label="species")
    >>> result = result.merge(0, 2).rename({1: "Big"})
    >>> result.k, result.names[1]
    (2, 'Big')
    >>> result.summary()["rows"].sum().item()
    344
    """

    def __init__(
        self,
        source: Stages | Project,
        frame: pd.DataFrame | None = None,
        inputs: Sequence[Path] = (),
        kept: Sequence[Entry] | None = None,
    ) -> None:
        self._source = source  # a project, only if it is a model alone
        self._frame = frame  # the caller's own, with its index and types
        self._inputs = inputs  # the files that it was read from, which no output may replace
        self._kept = kept  # of the project that it was opened from, which are saved again with it

    @property
    def labels(self) -> np.ndarray:
        """Each input row's cluster. Noise, and a row that a filter left out, get −1."""
        return self._stages.labels_of_file()

    @property
    def k(self) -> int:
        """The number of clusters. After a merge, their numbers can have gaps."""
        return len(self._model.partition.clusters)

    @property
    def names(self) -> dict[int, str]:
        """Each cluster's name, by its number: the one that was given, or else a suggested one."""
        clusters = self._model.partition.clusters
        return {cluster: cluster_name(cluster, self._model.names) for cluster in clusters}

    @property
    def verdict(self) -> Verdict | None:
        """Whether the automatic clusters are real: `word` is "clear", "weak" or "none", and `reasons` say why.

        Working it out gives a warning if it is "none". It is None only for a model that was saved with neither its
        rows nor a verdict.
        """
        return self._judge()

    @property
    def notes(self) -> list[str]:
        """A sentence for each repair, doubt and warning, as `mai cluster` prints them."""
        if not self._has_rows:
            return []
        self._judge()
        return all_notes(self._stages)

    def summary(self) -> pd.DataFrame:
        """A line for each cluster, indexed by its number.

        The columns are `name`, `rows`, `share` (by the survey weight, if there is one), `stability`, `description`
        and `rule`. A cluster that was taught or edited has no stability. With an outcome, `outcome` is its share or
        mean, `outcome_low` and `outcome_high` are the 95% interval, and `outcome_of` says what it is of.
        """
        self._judge()
        return summary_frame(self._stages)

    def profile(self) -> pd.DataFrame:
        """The figures of every clustered and described column, for the whole table and for each cluster.

        It is indexed by column and figure: a number has its median and mean, a rating its mean and top-two share, and
        a category each value's share. Nothing is suppressed here, unlike in the report and the workbook.
        """
        profiles = self._stages.profiles.get()
        lines = profile_table(profiles)
        index = pd.MultiIndex.from_tuples(
            [(line.column.name, line.figure) for line in lines], names=["column", "figure"]
        )
        titles = [cluster_title(profile.cluster, self._model.names) for profile in profiles.clusters]
        figures = [list(pd.DatetimeIndex(to_dates(line.values))) if line.is_date else line.values for line in lines]
        return pd.DataFrame(figures, index, ["Whole table", *titles])

    def table_one(self, small_cells: bool = False) -> pd.DataFrame:
        """The profile as a paper's first table, as text: n (%), or the median with its quartiles.

        It is indexed by column and figure, and has all rows, each cluster, `p` and its `test`. Only described columns
        are tested, since the clustered ones differ by construction. `attrs["notes"]` holds the footnotes.

        Parameters
        ----------
        small_cells : bool
            Whether to give every figure. By default, any that could point to fewer than five rows is suppressed.
        """
        return table_one(self._stages.shareable(), small_cells).frame()

    def methods_paragraph(self) -> str:
        """A paragraph for a paper on how these clusters were made and checked, followed by its references."""
        self._judge()
        view = self._stages.shareable()
        return with_references(methods_text(view, table_one(view)))

    def rows(self, with_map: bool = False) -> pd.DataFrame:
        """The input with `cluster` and `cluster_name`, which are empty for a row that a filter left out.

        For a log, these are the rolled-up rows.

        Parameters
        ----------
        with_map : bool
            Add `map_x` and `map_y`, the row's place as `map()` gives it.
        """
        stages = self._stages
        cells = native_cells(stages.dataset.source) if self._frame is None else self._joined_frame(self._frame)
        columns = stages.row_columns() | (stages.map_columns() if with_map else {})
        return with_results(cells, stages.dataset.for_every_row(columns)).set_axis(cells.index)

    def map(self, refined: bool = False) -> pd.DataFrame:
        """The `x` and `y` of every clustered row, indexed by its position in the input.

        Parameters
        ----------
        refined : bool
            Take some seconds more to bring each row nearer to its own neighbours, as the dashboard does. The shape
            stays the same. It changes only maps of 2,501 to 100,000 rows.
        """
        stages = self._stages
        return pd.DataFrame(stages.whole_map(refined=refined).positions.copy(), stages.dataset.kept, ["x", "y"])

    def plot(self) -> "go.Figure":
        """The map of up to 2,000 rows and any rare group, as a Plotly figure. Hovering over a dot shows its row."""
        from mai_core.figures.maps import cluster_colouring, hover_texts, map_figure  # Plotly is slow to import

        dataset = self._stages.dataset
        drawn = self._stages.overview()
        colouring = cluster_colouring(self._model.labels[drawn.rows], self._model.names)
        rows = dataset.kept[drawn.rows]
        hover = hover_texts(dataset.repaired, rows, free_text=dataset.columns("text"), titles=dataset.titles)
        figure = map_figure(drawn.positions, colouring, hover, PLOT_HEIGHT, drawn.faithfulness)
        return figure.update_layout(template="plotly_white", dragmode="zoom")

    def merge(self, a: int, b: int) -> "Result":
        """A new result in which two clusters are one.

        Parameters
        ----------
        a, b : int
            The clusters' numbers. The larger cluster keeps its number, and no other cluster changes.
        """
        return self._edited(a, b)

    def split(self, a: int) -> "Result":
        """A new result in which one cluster is two.

        Parameters
        ----------
        a : int
            The cluster's number. Its larger part keeps that, and the other gets the next free one.
        """
        return self._edited(a)

    def rename(self, names: Mapping[int, str]) -> "Result":
        """A new result with other names.

        Parameters
        ----------
        names : dict
            New names by cluster number, as in `{0: "VIP"}`. An empty one brings back the suggested name. A name
            survives a later split or merge if its cluster stays at least 70% the same.
        """
        if isinstance(self._source, Stages):
            return self._with(self._source.renamed(names))
        model = self._model
        typed = {cluster: name for cluster, name in (model.typed_names | checked_names(model, names)).items() if name}
        return self._with(replace(self._source, entries=[Entry(model.with_typed_names(typed))]))

    def assign(self, rows: Table | Source, as_of: str | date | None = None, join: Source | None = None) -> pd.DataFrame:
        """The `cluster`, `cluster_name` and `flags` of new rows. It warns of unusual values, and of drift.

        A row outside the filter gets its nearest cluster and a flag, and does not count towards drift.

        Parameters
        ----------
        rows : DataFrame, path, bytes or file
            Raw rows, which are read and repaired as the clustered ones were. Columns are matched by name.
            A pandas frame's index is kept. A log is rolled up as the clustered one was, and indexed by its IDs.
        as_of : str or date, optional
            The last day of a log's period, by default the log's own last.
        join : DataFrame, path, bytes or file, optional
            The table to join, if the clustered one had a join. By default, the same table.
        """
        segmentation = self._model
        batch = Batch(iso_day(as_of), details=join, details_file="" if join is None else name_of_details(join))
        assigned = assign_rows(rows.cells if isinstance(rows, Table) else rows, segmentation, batch=batch)
        for note in assigned.notes:
            warnings.warn(note, stacklevel=2)
        if assigned.has_drifted:
            warnings.warn(assigned.drift_note, stacklevel=2)
        index = rows.index if isinstance(rows, pd.DataFrame) else None
        if rolling := steps_of(assigned.table).rolling:
            index = pd.Index(assigned.table.cells[rolling.asked.per])
        return pd.DataFrame(assigned.results(self._model.names), index)

    def typing_tool(self, questions: int | None = None) -> TypingTool:
        """A short questionnaire that places new respondents, with its accuracy. It warns if that falls short.

        Parameters
        ----------
        questions : int, optional
            How many of the clustered columns to ask, at most 50. By default, as many as add 1.5 points of accuracy
            each.
        """
        if not self._has_rows:
            raise InputError(
                "A typing tool is fitted to the clustered rows, and this model was saved without them. Open the whole "
                "project."
            )
        tool = TypingTool(self._stages, questions, self._inputs)
        for note in tool.notes:
            warnings.warn(note, stacklevel=2)
        return tool

    def save(self, path: FilePath, without_rows: bool = False) -> None:
        """Write a project that `load`, `mai assign` and the dashboard can open.

        Parameters
        ----------
        path : path
            The file, by custom ending in .mai.
        without_rows : bool
            Save a model alone, which can assign new rows and holds nothing of fewer than five of these. It warns if it
            places some of them differently, and raises `InputError` if that is over a tenth.
        """
        if without_rows and self._has_rows:
            with self._output(path, "mai") as file:
                self._judge()  # it cannot be worked out later
                data, note = files.model_file(self._stages)
                file.write(data)
            if note:
                warnings.warn(note, stacklevel=2)
            return
        # A project may be saved over the file that it came from, since it holds all that was there.
        is_opened = self._kept is not None or not self._has_rows
        check_output(path, ["mai"], () if is_opened else self._inputs)
        project = project_of(self._source, self._kept or ()) if isinstance(self._source, Stages) else self._source
        with atomic_file(path) as file:
            write_project(file, project)

    def to_html(self, path: FilePath) -> None:
        """Write the report, which opens offline and holds no individual row.

        Parameters
        ----------
        path : path
            The .html file.
        """
        with self._output(path, "html", "htm") as file:
            self._judge()
            file.write(files.report_file(self._stages))

    def to_excel(self, path: FilePath) -> None:
        """Write the workbook of the segments, their profile, Table 1, the rules and the method.

        Parameters
        ----------
        path : path
            The .xlsx file.
        """
        with self._output(path, "xlsx") as file:
            self._judge()
            file.write(files.workbook_file(self._stages))

    def to_sql(self, table: str, dialect: str | None = None, min_agreement: float = MIN_AGREEMENT) -> str:
        """One SELECT that gives every row of a database table a cluster, by a decision tree or by linear scores.

        Parameters
        ----------
        table : str
            The table's name in the database, such as "people" or "public.people". Put a name that itself holds a dot
            in double quotes.
        dialect : str, optional
            "sqlite", "duckdb", "postgres", "mysql", "bigquery", "snowflake" or "tsql". Without it, the query runs in
            the first three.
        min_agreement : float, default 0.9
            The share of held-out rows to which the query must give their own cluster. Below it, `InputError` states
            the share that the best query reaches; give that here to accept it.
        """
        return files.sql_query(self._stages, table, dialect, min_agreement)

    def __repr__(self) -> str:
        return f"<Result: {headline(self._model)}>"

    def __str__(self) -> str:
        if not self._has_rows:
            return headline(self._model)
        self._judge()
        return as_text(self._stages)

    def _repr_html_(self) -> str:
        from mai_core.result.notebook import model_html, notebook_html  # its palette comes with Plotly

        return notebook_html(self._stages) if self._has_rows else model_html(self._model)

    @property
    def _has_rows(self) -> bool:
        return isinstance(self._source, Stages)

    @property
    def _stages(self) -> Stages:
        if isinstance(self._source, Project):
            raise InputError(
                "This model was saved without its rows, so it can only assign new ones. Open the whole project."
            )
        return self._source

    @property
    def _model(self) -> Model:
        """What assigns new rows, with the clusters' names."""
        return self._source.model if isinstance(self._source, Project) else self._source.clusters

    def _with(self, source: Stages | Project) -> "Result":
        return Result(source, self._frame, self._inputs, self._kept)

    def _edited(self, *clusters: int) -> "Result":
        return self._with(self._stages.with_edits((*self._stages.edits, checked_edit(clusters))).run())

    def _judge(self) -> Verdict | None:
        """Return the verdict. If it is worked out now and is "none", warn the public method's caller."""
        if self._model.verdict is None and self._has_rows:
            verdict = self._stages.verdict.get()
            if verdict.word == "none":
                warnings.warn(" ".join([f"{verdict.headline}.", *verdict.reasons]), stacklevel=3)
        return self._model.verdict

    def _joined_frame(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return the caller's frame, with any joined columns beside its own."""
        joining = self._model.steps.joining
        if not joining:
            return frame
        joined = native_cells(self._stages.dataset.source)[list(joining.names.values())]
        return pd.concat([frame, joined.set_axis(frame.index)], axis="columns")

    def _output(self, path: FilePath, *endings: str) -> AbstractContextManager[IO[bytes]]:
        check_output(path, endings, self._inputs)
        return atomic_file(path)
