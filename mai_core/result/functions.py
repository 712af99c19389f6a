"""The public functions that give clusters."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mai_core.base.files import FilePath
from mai_core.base.progress import part
from mai_core.data.estimator import Names, Orders, Weights
from mai_core.project.file import read_project_file
from mai_core.reading.source import Source, path_of
from mai_core.reading.table import Table
from mai_core.result.arguments import Arguments
from mai_core.result.entries import opened_stages
from mai_core.result.notes import departures, input_warnings
from mai_core.result.progress_bar import progress_bar
from mai_core.result.public import Result
from mai_core.result.stages import Stages

Texts = str | Sequence[str]  # as a flag of `mai cluster` takes them


def cluster(
    table: Table | Source,
    k: int | range | None = None,
    *,
    method: str = "mai-f",
    algorithm: str = "k-means",
    eps: float | None = None,
    min_rows: int | None = None,
    min_size: float | str | None = None,
    seed: int | None = None,
    categorical: Names = None,
    continuous: Names = None,
    ordinal: Orders = None,
    cyclic: Mapping[str, float] | Texts | None = None,
    text: Names = None,
    text_model: FilePath | Mapping[str, FilePath] | None = None,
    describe: Names = None,
    ignore: Names = None,
    label: str | None = None,
    row_weight: str | None = None,
    outcome: str | None = None,
    order: Mapping[str, Sequence[Any]] | Texts | None = None,
    weight: Mapping[str, float] | Texts | None = None,
    column_weights: Weights = None,
    gap_code: Mapping[str | None, Iterable[object]] | Texts | None = None,
    gap_codes: Mapping[str | None, Iterable[object]] | None = None,
    merge: Mapping[str, Mapping[str, str]] | None = None,
    no_logarithm: Names = None,
    centre: Names = None,
    by_pattern: Names = None,
    title: Mapping[str, str] | Texts | None = None,
    turn_off: Names = None,
    where: Names = None,
    leave_out: Iterable[int] = (),
    examples: str | Mapping[int, Any] | Iterable[Any] | None = None,
    edits: Iterable[Sequence[int]] = (),
    split: int | Iterable[int] = (),
    name: Mapping[int, str] | Texts | None = None,
    report_title: str | None = None,
    rows_are: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_row: int | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    keep_totals: bool = False,
    per: str | None = None,
    when: str | None = None,
    amount: str | None = None,
    visit: str | None = None,
    amount_per: str | None = None,
    status: Names = None,
    refund: str | None = None,
    guest: Texts | None = None,
    measure: str | None = None,
    as_of: str | date | None = None,
    summary: Mapping[str, str] | Texts | None = None,
    join: Table | Source | None = None,
    id: str | None = None,
    join_id: str | None = None,
    **settings: Any,
) -> Result:
    """Find the groups in a table, as the dashboard and `mai cluster` do.

    It warns of doubts about the table, and of columns that it leaves out by a guess, such as IDs and dates.

    Parameters
    ----------
    table : path, bytes, file, DataFrame or what `read_table` gives
        The rows to group.
    k : int or range, optional
        The number of clusters, or a range from which to take the best. By default, the best from 2 to 10.
    method : str
        "mai-f", "mai-d", "guide", "plain", "coupled", "coupledmc", "autoencoder", "famd", "category-distance",
        "latent-class", "k-prototypes" or "gower".
    algorithm : str
        What clusters a method's vectors: "k-means", "ward", "dbscan" or "hdbscan".
    eps : float, optional
        DBSCAN's neighbour distance. By default it is suggested from the rows.
    min_rows : int, optional
        The rows in a dense region for DBSCAN, or in the smallest cluster for HDBSCAN.
    min_size : int or str, optional
        The minimum size of a cluster: a number of rows, or a share such as "5%". With survey weights, it is their sum.
    seed : int, optional
        Also named `random_state`. The default is 0, so a call always gives the same clusters.
    categorical, continuous : list of str, optional
        Columns of kinds and of amounts. Others are guessed; but if both lists are given, others are left out.
    ordinal : list or dict, optional
        Columns of ordered levels, or each one's levels from lowest to highest.
    text : str or list of str, optional
        Columns of free text, or of codes with families. Each is clustered as one column, by its words.
    text_model : str, path or dict, optional
        A pretrained sentence-transformers model that encodes the text by meaning, or one for each column: a folder,
        or a name on the Hugging Face hub, which may end in "@" and a revision. It is downloaded if it is not here.
    cyclic : dict, optional
        Numbers that wrap around, each with its period, as in `{"hour": 24}`.
    describe, ignore : list of str, optional
        Columns that are only profiled, and columns that are left out.
    label : str, optional
        A column of known classes. It scores the clusters and never shapes them.
    row_weight : str, optional
        A column of survey weights, for the fit, the shares and the profiles.
    outcome : str, optional
        A column that is only described, and is shown on every card with an interval. As "COL=LEVEL", it also says
        which level's share is reported. By default that is yes, the rarer of two levels, or else the commonest.
    order : dict, optional
        Each column's levels from lowest to highest, or "none" to drop a guessed order.
    weight, column_weights : dict, optional
        Two names for how much each column counts. 1 is usual, and 0 leaves a column out.
    gap_code, gap_codes : dict, optional
        Two names for each column's codes for a missing value, as in `{"income": [-99]}`. None is every column.
    merge : dict, optional
        New names for categories, by column, as in `{"status": {"Alone": "Single"}}`.
    no_logarithm : list of str, optional
        Amounts whose long tail is not to be logged.
    centre : list of str, optional
        Ordered columns to centre on each row's own average, which takes out how a person uses a scale.
    by_pattern : list of str, optional
        Three or more numbers or ratings whose overall level is taken out, so that rows are grouped by pattern.
    title : dict, optional
        What names, cards, rules and profiles are to call each of these columns.
    turn_off : str or list of str, optional
        Choices that are not to be made for you: "dummies", which folds the 0/1 columns of one category into one;
        "skip-logic", which takes a blank that another answer foretells for "not asked"; "rare-values", which places a
        basket's items and a category's many values by what they occur with; "missing-codes", which takes a
        repeated −99 or −999 outside a column's other values for a missing value; and "weighted-fit", which lets the
        survey weight shape the clusters.
    where : str or list of str, optional
        Conditions that a row must meet to take part, as in "age >= 18".
    leave_out : list of int, optional
        The positions, from 0, of rows that take no part.
    examples : str, dict or sequence, optional
        A few rows' groups, which the clusters then follow: a column's name, group names by row position, or a name or
        None for each row. Groups are numbered in the order in which they first appear there.
    edits : list of tuple, optional
        Splits and merges in order. `[(0,), (1, 2)]` splits cluster 0, and then merges 1 and 2.
    split : int or list of int, optional
        Clusters to split after the `edits`.
    name : dict, optional
        Names by cluster number, given last.
    report_title, rows_are : str, optional
        The title of the report and the workbook, and their word for the rows, in the plural: "customers".
    sheet, encoding, separator, header_row, decimal, day_first, keep_totals : optional
        How to read a file, as for `read_table`.
    per : str, optional
        The ID of a log, which is rolled up to one row for each ID. `where`, `gap_code` and `merge` act on the lines if
        they name a column of the log. Every other argument is about the rolled-up rows.
    when, amount, visit : str, optional
        The log's date, as a column or as in "Date+Time"; its money, as a column or as in "Quantity*Price"; and what
        groups its lines into one order. Each is guessed unless given, and "" means that there is none.
    status, refund, measure : str, or for `status` a list, optional
        The columns that say that an order was cancelled or failed; that mark refunds or hold their amounts; and that
        say what each line's value is of, such as a test or a visit. They are guessed in the same way.
    amount_per : str, optional
        "order" if the amount is an order's total that stands on each of its lines, or else "line".
    guest : str or list of str, optional
        IDs that stand for all unknown buyers, and are left out. They are guessed unless given, and "" means none.
    as_of : str or date, optional
        The day from which recency counts, by default the log's last. Later lines are left out.
    summary : dict, optional
        Other summaries for the log's columns, as in `{"Quantity": "total", "Notes": "drop"}`.
    join : path, bytes, file or DataFrame, optional
        A table with one row for each ID, whose columns are added.
    id, join_id : str, optional
        The column to join by, if there is no `per`; and its name in the joined table, if that differs.
    **settings
        `MAI`'s settings, such as `tau`, `lam`, `embedding_size`, `steps` and `device`.

    `cyclic`, `order`, `weight`, `gap_code`, `title` and `name` also take their flags' text, as in `weight="age=2"`.
    An option that has two names is refused under both at once.

    Returns
    -------
    Result

    Examples
    --------
    >>> result = cluster("sample_data/penguins.csv", 2, method="famd", describe=["species"], name={1: "Gentoo"})
    >>> result.rows().groupby("species")["cluster_name"].first()["Gentoo"]
    'Gentoo'
    """
    keywords = {keyword: value for keyword, value in locals().items() if keyword not in ("table", "settings")}
    stages = _run(Arguments(table, **keywords, **settings))
    frame = None
    if isinstance(table, pd.DataFrame) and not stages.request.plan.roll_up:
        frame = table.copy(deep=False)  # a shallow copy is enough, since pandas copies on write
    inputs = [path for source in (table, join) if (path := path_of(source))]
    return Result(stages, frame, inputs)


def find_clusters(table: Table | Source, k: int | range | None = None, **options: Any) -> np.ndarray:
    """Each row's cluster, as an array: the `labels` of `cluster` with the same arguments.

    Parameters
    ----------
    table, k, **options
        As for `cluster`.

    Returns
    -------
    numpy.ndarray
        0 is the largest automatic cluster, and −1 is noise or a row that was left out.

    Examples
    --------
    >>> import pandas as pd
    >>> find_clusters(pd.DataFrame({"size": [1.5, 9.5, 1.2] * 10}), 2, method="plain")[:3].tolist()
    [0, 1, 0]
    """
    return _run(Arguments(table, k, **options)).labels_of_file()


def load(path: FilePath) -> Result:
    """Open a project that `Result.save`, `mai cluster --save` or the dashboard wrote. Nothing is trained again.

    Parameters
    ----------
    path : path
        The .mai file. If it is a model alone, the result can assign rows but has none of its own.

    Returns
    -------
    Result

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     cluster("sample_data/penguins.csv", 2, method="famd").save(f"{folder}/penguins.mai")
    ...     load(f"{folder}/penguins.mai")
    <Result: 344 rows in 2 clusters, by FAMD.>
    """
    project = read_project_file(path)
    if project.table is None:
        return Result(project, inputs=[Path(path).absolute()])
    return Result(opened_stages(project), inputs=[Path(path).absolute()], kept=project.entries[1:])


def _run(arguments: Arguments) -> Stages:
    """Carry out a Python call, and warn its caller."""
    arguments.pipeline()  # bad settings are refused before any work
    given = arguments.given
    only_listed = given["categorical"] is not None and given["continuous"] is not None
    with progress_bar(is_wanted=given["text_model"] is not None or given["per"] is not None) as progress:
        table = arguments.read(part(progress, 0, 0.5))
        stages = arguments.stages(table, progress=part(progress, 0.5, 1), only_listed=only_listed)
    stages = arguments.run(stages)
    for warning in [*input_warnings(stages), *departures(stages)]:
        warnings.warn(warning, stacklevel=3)
    return stages
