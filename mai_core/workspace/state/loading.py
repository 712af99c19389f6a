"""From an uploaded file, a sample or a toy to something that a workspace can adopt."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from mai_core.base.progress import Progress, part
from mai_core.data.columns.roles import Guess, guess_roles
from mai_core.data.columns.specs import ColumnSpec
from mai_core.data.columns.summary import distribution
from mai_core.data.dataset import Dataset
from mai_core.data.logs.guessing import guess_roll_up, log_note, repeated_id
from mai_core.data.logs.steps import Prepared, RollUp, file_of_table
from mai_core.data.samples import load_sample
from mai_core.data.suggested_roles import SuggestedRole, suggested_roles
from mai_core.data.toys.recipe import ToyRecipe, toy_role
from mai_core.project.contents import Project
from mai_core.project.file import read_project
from mai_core.reading.source import read_source
from mai_core.reading.table import Dialect, Table
from mai_core.request.plans import Plan
from mai_core.scoring.new_rows import unreadable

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
    missing: int
    bars: list[int]
    values: str
    can_weight_rows: bool  # whether it holds positive numbers, as a survey weight does
    unreadable: int = 0  # of the missing values, those that are words among numbers or dates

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
    project: Project | None = None  # that it came from, until a workspace has taken its entries

    def __post_init__(self) -> None:
        table = self.dataset.source
        self.plan = Plan.of(table)
        self.file = file_of_table(table)
        self.toy = ToyRecipe.behind(table)
        self.details = table.details if isinstance(table, Prepared) else None
        self.offer = (
            None if self.plan.roll_up else RollUpOffer.of(self.file)
        )  # worked out once, since a log can be long
        self.sizes = {id(each): _bytes(each) for each in (table, self.file, self.details) if each}
        if self.upload:
            self.sizes[id(self.upload.data)] = len(self.upload.data)

    @property
    def origin(self) -> str:
        """Equal for the same sample, toy, painting or upload. A project has none: it always opens as it was saved."""
        if self.toy and not self.project:
            return f"painting {self.file.digest}" if self.toy.is_painted else f"toy {self.toy.name}"
        if self.upload:
            return f"{self.file.digest} {self.upload.name}"
        return f"sample {self.sample}" if self.sample else ""

    @property
    def guessed(self) -> Dataset:
        """The table under its guessed specs, without the choices that a sample or a project opens with."""
        specs = {name: facts.guessed_spec for name, facts in self.facts.items()}
        return Dataset(self.dataset.name, self.dataset.source, specs)

    @cached_property
    def suggested(self) -> list[SuggestedRole]:
        """The likely outcomes and survey weights of an upload. Samples, toys and projects come with their roles."""
        return suggested_roles(self.dataset) if self.upload else []

    @property
    def is_plain_sample(self) -> bool:
        """Whether the sample's name is enough to open this table."""
        return bool(self.sample) and not self.plan.has_steps

    def is_from(self, upload: Upload | None) -> bool:
        """Tell whether it was read from that very upload, in whatever way."""
        return bool(self.upload and upload and self.upload.data is upload.data)


def _bytes(table: Table) -> int:
    return int(table.frame.memory_usage().sum() + table.cells.memory_usage().sum())


def table_bytes(tables: Iterable[Loaded]) -> int:
    """Return the memory that these take. A file that several were made from counts once."""
    return sum({part: size for loaded in tables for part, size in loaded.sizes.items()}.values())


def column_facts(table: Table) -> dict[str, ColumnFacts]:
    guesses = guess_roles(table)
    if table.recipe:
        guesses = {name: Guess(toy_role(table.frame[name]), "as the table was made") for name in guesses}
    return {name: _facts_as_read(table, name, guess) for name, guess in guesses.items()}


def _facts_as_read(table: Table, name: str, guess: Guess) -> ColumnFacts:
    facts = ColumnFacts.of(table.frame[name], guess, guess.order)
    if guess.role == "ignore":  # such as dates or running numbers, with a few words among them
        facts.unreadable = int(unreadable(table.frame[name], table.cells[name]).sum())
    return facts


def loaded_toy(recipe: ToyRecipe) -> Loaded:
    return with_guessed_roles(recipe.title, recipe.table(), None)


def loaded_sample(name: str) -> Loaded:
    dataset = load_sample(name)
    return Loaded(dataset, column_facts(dataset.table), sample=name)


def loaded_by_plan(loaded: Loaded, plan: Plan, progress: Progress, details: Table | None = None) -> Loaded:
    """Return the same file after another roll-up or join. It keeps the file's name, by which the snippet reads it."""
    table = plan.applied(loaded.file, details or loaded.details, part(progress, 0, 0.9))
    progress(0.9, GUESSING)
    return with_guessed_roles(loaded.dataset.name, table, loaded.upload, loaded.sample)


def load_upload(upload: Upload, progress: Progress, like: Loaded | None = None) -> Loaded | Project:
    """Read a file, and roll it up and join it `like` another. A project without its rows is given as it is."""
    if upload.is_project:
        progress(0, "Opening the project")
        project = read_project(io.BytesIO(upload.data))
        if project.table is None:
            return project
        return Loaded(
            Dataset(project.name, project.table, project.segmentation.specs),
            column_facts(project.table),
            project=project,
        )
    plan = like.plan if like else Plan()
    read_by = 0.5 if plan.roll_up else 0.85
    file = read_source(upload.data, upload.dialect, progress=part(progress, 0, read_by))
    table = plan.applied(file, like.details if like else None, part(progress, read_by, 0.85))
    progress(0.85, GUESSING)
    return with_guessed_roles(upload.name, table, upload)


def with_guessed_roles(name: str, table: Table, upload: Upload | None, sample: str | None = None) -> Loaded:
    facts = column_facts(table)
    dataset = Dataset(name, table, {column: fact.guessed_spec for column, fact in facts.items()})
    if not (table.frame.nunique() > 1).any():
        dataset.check()  # no choice of roles could help, so refuse and keep the current table
    return Loaded(dataset, facts, upload, sample)
