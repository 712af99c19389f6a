"""From an uploaded file or a sample to something that a workspace can adopt."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from mai_core.base.progress import Progress, part
from mai_core.data.columns.roles import Guess, guess_roles
from mai_core.data.columns.specs import ColumnSpec
from mai_core.data.columns.summary import distribution
from mai_core.data.dataset import Dataset
from mai_core.data.logs.guessing import guess_roll_up, log_note, repeated_id
from mai_core.data.logs.steps import RollUp, file_of_table
from mai_core.data.samples import load_sample
from mai_core.project.contents import Entry, Project
from mai_core.project.file import read_project
from mai_core.reading.source import read_source
from mai_core.reading.table import Dialect, Table
from mai_core.request.plans import NO_STEPS, Plan

GUESSING = "Guessing the columns' roles"


@dataclass(frozen=True, eq=False)
class Upload:
    name: str
    data: bytes
    dialect: Dialect = Dialect()

    @property
    def is_project(self) -> bool:
        if self.name.lower().endswith(".mai"):
            return True
        return self.data.startswith(b"PK") and b"project.json" in self.data[-200:]


@dataclass
class ColumnFacts:
    guess: Guess
    gaps: int
    bars: list[int]
    values: str
    can_weight_rows: bool  # whether it holds positive numbers, as a survey weight does

    @classmethod
    def of(cls, column: pd.Series, guess: Guess, order: Sequence[str] | None) -> "ColumnFacts":
        is_positive = column.dtype.kind == "f" and bool(column.min() >= 0 and column.max() > 0)
        return cls(guess, int(column.isna().sum()), *distribution(column, order), is_positive)

    @property
    def guessed_spec(self) -> ColumnSpec:
        return ColumnSpec(self.guess.role, order=self.guess.order)


@dataclass(frozen=True)
class RollUpOffer:
    """The roll-up that a table seems to call for, and why."""

    roll_up: RollUp
    note: str

    @classmethod
    def of(cls, file: Table) -> "RollUpOffer | None":
        per = repeated_id(file)
        return cls(guess_roll_up(file, per), log_note(file, per)) if per else None


@dataclass(eq=False)
class Loaded:
    """A table as it was opened, and where it came from."""

    dataset: Dataset
    facts: dict[str, ColumnFacts]
    upload: Upload | None = None
    sample: str | None = None
    entries: Sequence[Entry] = ()  # of a project

    def __post_init__(self) -> None:
        table = self.dataset.source
        file = file_of_table(table)
        self.plan = Plan.of(table)
        self.offer = None if self.plan.roll_up else RollUpOffer.of(file)  # worked out once, since a log can be long
        held = {table, file, *([self.plan.join.details] if self.plan.join else [])}
        self.bytes = sum(int(frame.memory_usage().sum()) for each in held for frame in (each.frame, each.cells))
        self.bytes += len(self.upload.data) if self.upload else 0
        # Equal for the same sample, or the same uploaded table. A project has none: it always opens as it was saved.
        self.origin = f"sample {self.sample}" if self.sample else ""
        if self.upload:
            self.origin = f"{table.digest} {self.upload.name}"
        if self.origin and table is not file:
            self.origin += f" {_digest_of_steps(table, self.plan)}"

    @property
    def is_plain_sample(self) -> bool:
        """Whether the sample's name is enough to open this table."""
        return bool(self.sample) and self.plan == Plan()

    def is_from(self, upload: Upload | None) -> bool:
        """Tell whether it was read from that very upload, in whatever way."""
        return bool(self.upload and upload and self.upload.data is upload.data)


def _digest_of_steps(table: Table, plan: Plan) -> str:
    """Return a hash that is equal for the same steps with the same outcome."""
    join = plan.join and (plan.join.key, plan.join.file, plan.join.details.digest)
    parts = file_of_table(table).digest, table.digest, plan.roll_up, join
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def column_facts(table: Table) -> dict[str, ColumnFacts]:
    return {name: ColumnFacts.of(table.frame[name], guess, guess.order) for name, guess in guess_roles(table).items()}


def loaded_sample(name: str) -> Loaded:
    dataset = load_sample(name)
    return Loaded(dataset, column_facts(dataset.table), sample=name)


def loaded_by_plan(loaded: Loaded, plan: Plan, progress: Progress) -> Loaded:
    """Return the same file after other steps. It keeps the file's name, by which the snippet reads it."""
    if loaded.sample and plan == Plan():
        return loaded_sample(loaded.sample)
    table = plan.applied(file_of_table(loaded.dataset.source), part(progress, 0, 0.9))
    progress(0.9, GUESSING)
    return _with_guessed_roles(loaded.dataset.name, table, loaded.upload, loaded.sample)


def load_upload(upload: Upload, progress: Progress, plan: Plan = NO_STEPS) -> Loaded | Project:
    """Read a file and carry the plan out on it. A project that was saved without its rows is given as it is."""
    if upload.is_project:
        progress(0, "Opening the project")
        project = read_project(io.BytesIO(upload.data))
        if project.table is None:
            return project
        return Loaded(
            Dataset(project.name, project.table, project.segmentation.specs),
            column_facts(project.table),
            entries=project.entries,
        )
    read_by = 0.5 if plan.roll_up else 0.85
    file = read_source(upload.data, upload.dialect, progress=part(progress, 0, read_by))
    table = plan.applied(file, part(progress, read_by, 0.85))
    progress(0.85, GUESSING)
    return _with_guessed_roles(upload.name, table, upload)


def _with_guessed_roles(name: str, table: Table, upload: Upload | None, sample: str | None = None) -> Loaded:
    facts = column_facts(table)
    dataset = Dataset(name, table, {column: fact.guessed_spec for column, fact in facts.items()})
    if not (table.frame.nunique() > 1).any():
        dataset.check()  # no choice of roles could help, so refuse and keep the current table
    return Loaded(dataset, facts, upload, sample)
