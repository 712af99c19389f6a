"""Every option, declared once. Flags, keywords, the snippet, links, Undo's words and saved records loop over these."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Literal

from mai_core.base.errors import InputError, quote_some
from mai_core.base.records import REQUIRED, Field, Maybe, Record
from mai_core.clustering.base import Grouping
from mai_core.data.automatic.choices import CHOICES, turned_off
from mai_core.data.choices import Choices, outcome_text
from mai_core.data.dataset import Dataset
from mai_core.data.kinds.registry import added_kinds
from mai_core.data.logs.planning import FOR_NUMBERS
from mai_core.data.logs.steps import PER_LINE, PER_ORDER
from mai_core.pipeline.pipeline import MAX_SEED, Pipeline
from mai_core.pipeline.registry import ALGORITHMS, METHODS
from mai_core.pipeline.settings import Settings
from mai_core.reading.table import Dialect
from mai_core.representations.mai.recipes import RECIPES
from mai_core.request import flags
from mai_core.request import value_types as types
from mai_core.request.report_words import ReportWords

StageName = Literal["reading", "table", "dataset", "embedding", "clustering", "steering", "description"]


@dataclass(frozen=True)
class Option:
    """One thing that a person can decide."""

    name: str  # the keyword of `cluster`, and with dashes the flag
    type: types.ValueType
    help: str
    example: str | None = None  # what --help shows after the flag
    default: Any = None  # that of its holder's field, if the holder is saved
    choices: Collection[str] | None = None
    bounds: tuple[Any, Any] | None = None  # for the dashboard's controls and links; Python allows more
    alias: str = ""  # a second keyword
    link: str = ""  # its key in a shared link, which carries the settings and k
    words: str = ""  # what Undo calls it, if not "the" and its name
    stage: StageName = "dataset"  # the first stage that reads it
    holder: Any = None  # the dataclass that holds its value
    field: str = ""  # in the holder, if not its name
    role: str = ""  # that it gives the columns that it names
    value_in: Callable[[Dataset], Any] | None = None  # how a choice about columns or rows is found again
    added_later: bool = False  # older files lack it, and take its default

    @property
    def flag(self) -> str:
        return f"-{self.name}" if len(self.name) == 1 else f"--{self.name.replace('_', '-')}"


def _section(stage: StageName, holder: Any, *options: Option) -> Iterator[Option]:
    """Give these options their stage and their holder, and the default that the holder's field has."""
    for option in options:
        field = option.field or option.name
        default = option.default if holder in (None, Choices) else getattr(holder, field)
        yield replace(option, stage=stage, holder=holder, field=field, default=default)


def _added_kinds() -> Iterator[Option]:
    """Yield the option of each added kind of column, which is named like its role."""
    for kind, encoding in added_kinds().items():
        by_column = types.number_by_column(f"--{kind}", encoding.flag_example, encoding.parameter_name)
        value_type = by_column if encoding.parameter_name else types.COLUMNS
        yield Option(kind, value_type, encoding.flag_help, encoding.flag_example, role=kind)


def _centred(dataset: Dataset) -> list[str]:
    """Return the centred columns, unless grouping by pattern overrides them all."""
    preparation = dataset.features.preparation
    return [] if set(preparation.centred) <= set(preparation.by_pattern) else preparation.centred


def _text_model(dataset: Dataset) -> str | dict[str, str]:
    """Return the model of all the text columns, or else that of each column that has one."""
    models = {name: model.as_asked for name, model in dataset.text_models.items()}
    distinct = set(models.values())
    return distinct.pop() if len(distinct) == 1 and list(models) == dataset.columns("text") else models


# fmt: off
_TABLE = (
    *_section(
        "embedding", Pipeline,
        Option("method", types.TEXT, "how rows are represented", choices=METHODS),
    ),
    *_section(
        "embedding", Settings,
        Option("tau", types.NUMBER, "τ, the density at which a gate opens", bounds=(0.0, 10.0), link="tau", words="τ"),
        Option("lam", types.NUMBER, "λ, the share of a number that passes a closed gate",
               bounds=(0.0, 1.0), link="lam", words="λ"),
        Option("embedding_size", types.WHOLE, "units in each hidden layer", "N", bounds=(1, 512), link="size"),
        Option("metric_size", types.WHOLE, "dimensions of each learned metric", "N", bounds=(1, 256), link="metric"),
        Option("recipe", types.TEXT, "how MAI is trained", choices=RECIPES, link="recipe"),
        Option("steps", types.WHOLE, "training steps (default: the recipe's)", "N", bounds=(1, 100_000), link="steps"),
        Option("batch_size", types.WHOLE, "the size of a batch (default: the recipe's)", "N",
               bounds=(8, 1024), link="batch"),
        Option("learning_rate", types.NUMBER, "the size of a step (default: the recipe's)", "RATE",
               bounds=(0.00001, 1.0), link="rate"),
        Option("device", types.TEXT, "auto, cpu, cuda or mps"),
        Option("seed", types.WHOLE, "the same seed gives the same clusters", "N",
               field="random_state", alias="random_state", bounds=(0, MAX_SEED), link="seed"),
    ),
    *_section(
        "clustering", Grouping,
        Option("algorithm", types.TEXT, "what clusters a method's vectors", choices=ALGORITHMS),
        Option("k", types.K, "the number of clusters, or a range (default: auto)", "N|A-B|auto",
               bounds=(2, 50), link="k", words="k"),
        Option("eps", types.NUMBER, "DBSCAN's neighbour distance (default: suggested)",
               bounds=(1e-9, None), words="eps"),
        Option("min_rows", types.WHOLE, "rows in a dense region, for DBSCAN and HDBSCAN", "N",
               bounds=(2, 1000), words="the minimum rows"),
        Option("min_size", types.TEXT, "the minimum size of a cluster: a share such as 5%, or 40 rows", "SIZE",
               words="the minimum size", added_later=True),
    ),
    *_section(
        "reading", Dialect,
        Option("sheet", types.TEXT, "the workbook's sheet"),
        Option("encoding", types.TEXT, "such as utf-8 or cp1252"),
        Option("separator", types.SEPARATOR, "a character, or tab"),
        Option("header_row", types.WHOLE, "counted from 1; 0 for no header", "N"),
        Option("decimal", types.TEXT, "a point or a comma", "MARK", choices=(".", ",")),
        Option("day_first", types.SWITCH, "01/02/2024 is 1 February", words="the order of dates"),
        Option("keep_totals", types.SWITCH, "treat totals and footnotes as data", words="whether totals are kept"),
    ),
    *_section(
        "table", None,
        Option("per", types.TEXT, "roll the file up to one row for each ID", "ID", words="the log's ID"),
        Option("when", types.TEXT, "each line's date, or its date and time", "COL|A+B", words="the log's date"),
        Option("amount", types.TEXT, "each line's money", "COL|A*B"),
        Option("visit", types.TEXT, "what groups lines into one order", "COL"),
        Option("amount_per", types.TEXT, "whether the amount is each line's, or its whole order's",
               choices=(PER_LINE, PER_ORDER)),
        Option("status", types.COLUMNS, "what says that an order was cancelled or failed", "A,B"),
        Option("refund", types.TEXT, "what marks a line as a refund, or holds the refunded amount", "COL"),
        Option("guest", types.IDS, "an ID that stands for all unknown buyers", "ID"),
        Option("measure", types.TEXT, "what each line's value is of: a test, a question or a visit", "COL"),
        Option("as_of", types.TEXT, "the last day of a log's period (default: the log's last)", "DATE",
               words="the as-of date"),
        Option("summary", types.SUMMARIES, f"another summary for a column: {', '.join(FOR_NUMBERS)}", "A=total"),
        Option("join", types.TEXT, "a table whose columns are added, by --per or --id", "FILE"),
        Option("id", types.TEXT, "the column that says who each row is", "COL", words="the ID"),
        Option("join_id", types.TEXT, "the ID in the joined table, if it has another name there", "COL"),
    ),
    *_section(
        "dataset", None,
        Option("categorical", types.COLUMNS, "columns of kinds", "A,B", role="categorical"),
        Option("ordinal", types.ORDINAL, "categories in their natural or recognised order", "A,B"),
        Option("continuous", types.COLUMNS, "columns of amounts", "A,B", role="continuous"),
        Option("describe", types.COLUMNS, "profiled, never clustered", "A,B", role="describe"),
        Option("ignore", types.COLUMNS, "columns that are left out", "A,B", role="ignore"),
        *_added_kinds(),
        Option("label", types.TEXT, "known classes, used only for scoring", "COL", role="label"),
        Option("row_weight", types.TEXT, "a survey weight, for the fit, sizes and profiles", "COL", role="row-weight"),
        Option("text_model", types.TEXT_MODEL, "a pretrained encoder for the --text columns; it is downloaded if it "
               "is not here", "NAME_OR_FOLDER", value_in=_text_model),
        Option("order", types.ORDERS, "a column's levels from lowest to highest, or none", "A=low<mid<high"),
    ),
    *_section(
        "dataset", Choices,
        Option("weight", types.number_by_column("--weight", "age=2", "weight"), "how much a column counts; 1 is usual",
               "A=2", field="weights", alias="column_weights",
               value_in=lambda data: {name: s.weight for name, s in data.specs.items() if s.is_used and s.weight != 1}),
        Option("gap_code", types.MISSING_CODES, "a code for a missing value; without A=, in every column", "A=-99",
               field="gap_codes", alias="gap_codes", words="the missing-value codes",
               value_in=lambda data: {name: list(s.gap_codes) for name, s in data.specs.items() if s.gap_codes}),
        Option("merge", types.CATEGORY_MERGES, "a category's new name; or two clusters to join, as in 0,1",
               f"'A=old{flags.ARROW}new'", field="merges", words="the merged categories",
               value_in=lambda data: {name: dict(s.merges) for name, s in data.specs.items() if s.applied_merges}),
        Option("no_logarithm", types.COLUMNS, "amounts whose long tail is not to be logged", "A,B",
               field="unlogged", words="the logarithm", value_in=lambda data: data.features.preparation.unlogged),
        Option("centre", types.COLUMNS, "ordered columns to centre on each row's own average", "A,B",
               field="centred", words="the centring", value_in=_centred),
        Option("by_pattern", types.COLUMNS, "numbers or ratings whose overall level is taken out", "A,B,C",
               words="the grouping by pattern", value_in=lambda data: data.features.preparation.by_pattern),
        Option("outcome", types.OUTCOME, "a described column that is shown on every card, and the level to report",
               "COL[=LEVEL]", value_in=outcome_text),
        Option("turn_off", types.CHOICE_NAMES, f"a choice that is not to be made for you: {', '.join(CHOICES)}", "NAME",
               field="turned_off", words="the automatic choices", value_in=lambda data: turned_off(data.automatic)),
        Option("where", types.CONDITIONS, "keep rows: a column, one of = != < <= > >=, and a value", "'A >= 18'",
               words="the filter", value_in=lambda data: list(map(flags.condition_text, data.row_filter.conditions))),
        Option("leave_out", types.ROWS, "rows that take no part, counted from 1", "3,17,40-45", default=(),
               field="left_out", words="the rows left out", value_in=lambda data: list(data.row_filter.left_out)),
    ),
    *_section(
        "steering", None,
        Option("examples", types.EXAMPLES, "a column in which a few rows name their group, or rows", "COL|3,17=NAME"),
        Option("edits", types.EDITS, "splits and merges, in order", default=()),
        Option("split", types.EDITS, "a cluster to divide in two", "2", default=()),
    ),
    *_section(
        "description", Choices,
        Option("title", types.TITLES, "what names, cards, rules and profiles call a column", "A=TEXT",
               field="titles", value_in=lambda data: {name: s.title for name, s in data.specs.items() if s.title}),
    ),
    *_section(
        "description", None,
        Option("name", types.CLUSTER_NAMES, "a cluster's name, after the edits", "0=VIP"),
    ),
    *_section(
        "description", ReportWords,
        Option("report_title", types.TEXT, "the title of the report and the workbook", "TEXT",
               words="the report's title"),
        Option("rows_are", types.TEXT, "what they call the rows, in the plural", "customers",
               words="the word for the rows"),
    ),
)
# fmt: on

OPTIONS = {option.name: option for option in _TABLE}
BOUNDS = {option.field: option.bounds for option in _TABLE if option.bounds}


def held_by(holder: type) -> list[Option]:
    """Return the options whose values are fields of this dataclass."""
    return [option for option in _TABLE if option.holder is holder]


def fields_for(holder: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """Return the fields of this dataclass, from values by their options' names."""
    return {option.field: values[option.name] for option in held_by(holder)}


def with_defaults(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return every option's value by its name. Refuse an unknown keyword, and two spellings of one option."""
    if unknown := set(given) - set(OPTIONS) - {option.alias for option in _TABLE}:
        raise InputError(f"There is no setting {quote_some(sorted(unknown))}. See the arguments of cluster and MAI.")
    values = {}
    for name, option in OPTIONS.items():
        if option.alias and given.get(name) is None:
            values[name] = given.get(option.alias, option.default)
        elif given.get(option.alias) is None:
            values[name] = given.get(name, option.default)
        else:
            raise InputError(f"{name} and {option.alias} are two names for one option. Give only one of them.")
    return values


def undo_words(name: str) -> str:
    """Return what follows "Undo changing" for an option, given by its name or its field's.

    >>> undo_words("tau"), undo_words("min_size"), undo_words("random_state")
    ('τ', 'the minimum size', 'the seed')
    """
    option = OPTIONS.get(name) or {each.field: each for each in _TABLE}[name]
    return option.words or f"the {option.name.replace('_', ' ')}"


def record_of(name: str, holder: type) -> Record:
    """Return the saved form of a dataclass whose fields are all options."""
    options = {option.field: option for option in held_by(holder)}
    saved = {}
    for field in fields(holder):
        option = options[field.name]
        form = Maybe(option.type.form) if option.default is None else option.type.form
        saved[field.name] = Field(form, default=option.default if option.added_later else REQUIRED)
    return Record(name, holder, saved)
