"""What is done to a file before it is clustered. It is saved, so that new files get the same."""

from dataclasses import dataclass, field
from datetime import date

from mai_core.base.records import FLAG, NUMBER, TEXT, WHOLE, Field, Keyed, Many, Maybe, Record
from mai_core.data.conditions import CONDITION, Condition
from mai_core.reading.table import COLUMN_FORMAT, ColumnFormat, Table

DROP = "drop"  # in place of a summary
PER_LINE = "line"
PER_ORDER = "order"


@dataclass(frozen=True)
class Repairs:
    """What is done to the lines before they are rolled up."""

    conditions: tuple[Condition, ...] = ()
    missing_codes: tuple[tuple[str, str], ...] = ()  # a column and a code
    merges: tuple[tuple[str, str, str], ...] = ()  # a column, one of its values, and that value's new name
    keeps_evident_codes: bool = False  # so that a −999 which the reader took for a code counts as a number


@dataclass(frozen=True)
class LineRules:
    """What was found out about how a log is written. They are saved, so that a new log is taken in the same way."""

    missing_codes: tuple[tuple[str, str], ...] = ()  # the evident ones
    guests: tuple[str, ...] = ()
    void: tuple[tuple[str, str], ...] = ()  # a column, and a status of orders that did not go through
    refunds: tuple[str, ...] = ()  # the values that mark a refund; none if the column holds the refunded amounts
    of_orders: tuple[str, ...] = ()  # the columns of amounts that are a whole order's, and so count once
    numbers_restart: bool = False  # several buyers have the same order number, so it holds only for one buyer and day

    @property
    def void_by_column(self) -> dict[str, tuple[str, ...]]:
        return {name: tuple(value for column, value in self.void if column == name) for name, _ in self.void}


@dataclass(frozen=True)
class RollUp:
    """What a person decides about a roll-up. An empty name means that the log has no such column."""

    per: str
    when: str = ""
    amount: tuple[str, ...] = ()  # one column, or those that are multiplied
    visit: str = ""
    as_of: str = ""  # a day such as 2024-12-31; empty for the log's last
    choices: tuple[tuple[str, str], ...] = ()  # a column of the log and its summary, or any column and `DROP`
    time: str = ""  # the time of day, if the date has none
    status: tuple[str, ...] = ()  # which say whether an order went through
    refund: str = ""  # which marks refunds, or holds their amounts
    measure: str = ""  # which says what each line's value is of
    amount_per: str = ""  # `PER_LINE` or `PER_ORDER`; empty to find out
    guests: tuple[str, ...] | None = None  # IDs that stand for no one person; None to find out
    repairs: Repairs = Repairs()
    # They follow from the rest and the log. With none, as in some saved models, every line is taken as it stands.
    rules: LineRules | None = field(default=None, compare=False)

    @property
    def columns(self) -> list[str]:
        """The columns of the log that it needs."""
        filtered = [condition.column for condition in self.repairs.conditions]
        parts = [self.per, self.when, self.time, *self.amount, self.visit, *self.status, self.refund, self.measure]
        return [name for name in dict.fromkeys([*parts, *filtered]) if name]

    @property
    def missing_codes(self) -> tuple[tuple[str, str], ...]:
        """Each column and code that is taken as missing, whether it was declared or is evident."""
        return self.repairs.missing_codes + (self.rules.missing_codes if self.rules else ())

    @property
    def structure(self) -> tuple[str, ...]:
        """The columns that say whose a line is, when it was and what it belongs to, and so get no summary."""
        return self.per, self.when, self.time, self.visit, self.measure

    @property
    def amount_text(self) -> str:
        """The amount as its flag spells it."""
        return "*".join(self.amount)


@dataclass(frozen=True)
class Derived:
    """One column of a rolled-up table."""

    name: str
    summary: str  # a key of `SUMMARIES`
    column: str = ""  # of the log, unless it is worked out from the date, the amount or the orders
    value: str = ""  # whose share it is, or the measure
    reliability: float = 1.0  # for a share, how far IDs differ in it by more than chance


@dataclass(frozen=True)
class Period:
    """The days that a log covers, written as 2024-12-31."""

    first: str
    last: str  # the as-of date

    @property
    def days(self) -> int:
        return (date.fromisoformat(self.last) - date.fromisoformat(self.first)).days + 1

    def __str__(self) -> str:
        return f"{self.first} to {self.last}"


@dataclass(frozen=True)
class Rolling:
    """A roll-up as it was carried out. A new log gets these same columns, whatever its own commonest values are."""

    asked: RollUp
    columns: tuple[Derived, ...]
    period: Period | None
    lines: int  # that were rolled up
    assigns_restated: bool = True  # whether new rows that are exported with their moves have the compared clusters

    @property
    def log_columns(self) -> list[str]:
        """The columns of the log that it reads."""
        names = [*self.asked.columns, *(derived.column for derived in self.columns)]
        return [name for name in dict.fromkeys(names) if name]


@dataclass(frozen=True)
class Joining:
    """A join as it was carried out."""

    file: str
    key: str  # the ID's name in the main table
    names: dict[str, str]  # of the joined columns in the result, by their names in their own file
    formats: dict[str, ColumnFormat]  # by those same names
    own_key: str = ""  # the ID's name in that file, if it is another
    folds_emails: bool = True  # whether an e-mail address matches in any case


@dataclass(frozen=True)
class Steps:
    """A roll-up, then a join. It is false if there is neither."""

    rolling: Rolling | None = None
    joining: Joining | None = None
    formats: dict[str, ColumnFormat] = field(default_factory=dict)  # of the file before the steps

    def __bool__(self) -> bool:
        return bool(self.rolling or self.joining)

    @property
    def id_column(self) -> str:
        """The column that says who each row is, or nothing."""
        if self.rolling:
            return self.rolling.asked.per
        return self.joining.key if self.joining else ""


@dataclass(eq=False, kw_only=True)
class Prepared(Table):
    """A table that was made by some steps, with what it was made from."""

    steps: Steps
    file: Table  # as it was read: the log, if there is a roll-up
    details: Table | None = None  # the table that was joined


def steps_of(table: Table) -> Steps:
    """Return the steps that made a table, which are none for one that was only read."""
    return table.steps if isinstance(table, Prepared) else Steps()


def file_of_table(table: Table) -> Table:
    """Return the table as it was before any step."""
    return table.file if isinstance(table, Prepared) else table


_TEXTS = Many(TEXT, tuple)
_REPAIRS = Record(
    "repairs",
    Repairs,
    {
        "conditions": Many(CONDITION, tuple),
        "missing_codes": Many(_TEXTS, tuple),
        "merges": Many(_TEXTS, tuple),
        "keeps_evident_codes": FLAG,
    },
)
_LINE_RULES = Record(
    "line rules",
    LineRules,
    {
        "missing_codes": Many(_TEXTS, tuple),
        "guests": _TEXTS,
        "void": Many(_TEXTS, tuple),
        "refunds": _TEXTS,
        "of_orders": _TEXTS,
        "numbers_restart": FLAG,
    },
)
_ROLL_UP = Record(
    "roll-up",
    RollUp,
    {
        "per": TEXT,
        "when": TEXT,
        "amount": _TEXTS,
        "visit": TEXT,
        "as_of": TEXT,
        "choices": Many(_TEXTS, tuple),
        "time": Field(TEXT, default=""),
        "status": Field(_TEXTS, default=()),
        "refund": Field(TEXT, default=""),
        "measure": Field(TEXT, default=""),
        "amount_per": Field(TEXT, default=""),
        "guests": Field(Maybe(_TEXTS), default=None),
        "repairs": Field(_REPAIRS, default=Repairs()),
        "rules": Field(Maybe(_LINE_RULES), default=None),
    },
)
_DERIVED = Record(
    "derived column", Derived, {"name": TEXT, "summary": TEXT, "column": TEXT, "value": TEXT, "reliability": NUMBER}
)
_PERIOD = Record("period", Period, {"first": TEXT, "last": TEXT})
_ROLLING = Record(
    "rolling",
    Rolling,
    {
        "asked": _ROLL_UP,
        "columns": Many(_DERIVED, tuple),
        "period": Maybe(_PERIOD),
        "lines": WHOLE,
        "assigns_restated": Field(FLAG, default=False),
    },
)
_JOINING = Record(
    "joining",
    Joining,
    {
        "file": TEXT,
        "key": TEXT,
        "names": Keyed(TEXT),
        "formats": Keyed(COLUMN_FORMAT),
        "own_key": Field(TEXT, default=""),
        "folds_emails": Field(FLAG, default=False),
    },
)
_STEPS = Record(
    "steps", Steps, {"rolling": Maybe(_ROLLING), "joining": Maybe(_JOINING), "formats": Keyed(COLUMN_FORMAT)}
)
STEPS = Field(_STEPS, default=Steps())
