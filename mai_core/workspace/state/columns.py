"""What a user can decide about a table's columns and rows. Each action is one step of undo."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from mai_core.base.errors import count, quote
from mai_core.base.jobs import Job
from mai_core.data.automatic.choices import CHOICES, all_but, turned_off
from mai_core.data.columns.specs import ColumnSpec, with_gap_codes
from mai_core.data.columns.titles import check_titles
from mai_core.data.conditions import Condition
from mai_core.data.dataset import Dataset
from mai_core.data.filters import RowFilter
from mai_core.data.kinds.registry import added_kinds
from mai_core.data.suggested_roles import OUTCOME, SURVEY_WEIGHT, SuggestedRole
from mai_core.data.text.pretrained import Pretrained
from mai_core.reading.values.missing import tidy
from mai_core.request.flags import typed_number
from mai_core.workspace.state.decisions import Decisions

SPEC_WORDS = {
    "gap_codes": "missing-value codes",
    "merges": "merged values",
    "centred": "centring",
    "outcome_level": "reported level",
}


class ColumnChoices:
    def __init__(self, decisions: Decisions) -> None:
        self._decisions = decisions
        self.encoding: Job[None] | None = None  # by a text model that was chosen, and has not yet taken over

    @property
    def suggestions(self) -> list[SuggestedRole]:
        """The likely outcomes and survey weights that the user has neither answered about nor given another role."""
        decided, loaded, dataset = self._decisions.present
        has_weight = bool(dataset.columns(SURVEY_WEIGHT))
        return [
            each
            for each in loaded.suggested
            if each.column not in decided.answered
            and dataset.specs[each.column].role == loaded.dataset.specs[each.column].role
            and (dataset.specs[each.column].is_used or not has_weight)
        ]

    def answer(self, accepted: list[SuggestedRole]) -> None:
        """Give these columns their suggested roles, and decline the other suggestions, as one step.

        There is one outcome and one survey weight, so further outcomes are described and further weights ignored.
        """
        dataset = self._decisions.dataset
        suggestions = self.suggestions  # none, if the answer has come already, as by a double click
        for each in (each for each in suggestions if each in accepted):
            if each.role == OUTCOME:
                role = "describe" if dataset.outcome else OUTCOME
            else:
                role = "ignore" if dataset.columns(SURVEY_WEIGHT) else SURVEY_WEIGHT
            dataset = _with_role(dataset, each.column, role)
        asked = [each.column for each in suggestions]
        answered = self._decisions.now.answered.union(asked)
        self._decisions.decide(f"answering the question about {_some(asked)}", dataset=dataset, answered=answered)

    def set_role(self, column: str, kind: str) -> None:
        self.set_roles([column], kind)

    def set_roles(self, columns: list[str], kind: str) -> None:
        """Give all of them the role, or none if one is refused. That also answers any suggestion about them."""
        dataset = self._decisions.dataset
        for column in columns:
            dataset = _with_role(dataset, column, kind)
        answered = self._decisions.now.answered | {each.column for each in self.suggestions if each.column in columns}
        self._decisions.decide(f"changing the role of {_some(columns)}", dataset=dataset, answered=answered)

    def set_parameter(self, column: str, kind: str, text: str) -> None:
        """Give the column an added kind with the typed parameter. Without one, it is a plain number again."""
        if not text.strip():
            self.set_role(column, "continuous")
            return
        what = f"{added_kinds()[kind].parameter_name} of {quote(column)}"
        dataset = self._decisions.dataset.with_role(column, kind, typed_number(text, f"The {what}"))
        self._decisions.decide(f"changing the {what}", dataset=dataset)

    def set_text_models(self, models: Mapping[str, Pretrained | None]) -> None:
        dataset = self._decisions.dataset.with_text_models(models)
        self._decisions.decide("changing the encoder of text", dataset=dataset)

    def set_automatic(self, name: str, is_on: bool) -> None:
        """Turn one of the choices that are made for the user on or off."""
        dataset = self._decisions.dataset
        others = [other for other in turned_off(dataset.automatic) if other != name]
        automatic = all_but(others if is_on else [*others, name])
        words = f"turning {'on' if is_on else 'off'} {CHOICES[name].doing}"
        self._decisions.decide(words, dataset=replace(dataset, automatic=automatic))

    def set_spec(self, columns: Iterable[str], **changes: Any) -> None:
        """Change these fields of each column's spec."""
        specs = self._decisions.dataset.specs
        changed = {column: replace(specs[column], **changes) for column in columns}
        first = next(iter(changes))
        self._replace_specs(f"changing the {SPEC_WORDS.get(first, first)} of {_some(list(changed))}", changed)

    def merge(self, column: str, names: dict[str, str]) -> None:
        """Give some of a column's values, as they are called now, new names."""
        spec = self._decisions.dataset.specs[column]
        self._replace_specs(f"merging values of {quote(column)}", {column: spec.merging(names)})

    def unmerge(self, column: str, guessed_order: tuple[str, ...] | None) -> None:
        """Bring back a column's own values. An order among the merged ones gives way to the guessed one."""
        is_ordered = self._decisions.dataset.specs[column].order
        self.set_spec([column], merges=(), order=guessed_order if is_ordered else None)

    def centre_answers(self, centred: bool) -> None:
        """Centre the ordered columns or stop. Grouping them by pattern would override the centring, so it ends."""
        changes = {"centred": True, "by_pattern": False} if centred else {"centred": False}
        self.set_spec(self._decisions.dataset.features.preparation.orders, **changes)

    def group_by_pattern(self, columns: Iterable[str]) -> None:
        """Take the overall level out of these columns, and out of no others."""
        chosen = set(columns)
        specs = self._decisions.dataset.specs
        changed = {name: replace(spec, by_pattern=name in chosen) for name, spec in specs.items()}
        self._replace_specs("grouping by pattern" if chosen else "putting the overall level back", changed)

    def retitle(self, column: str, title: str) -> None:
        dataset = self._decisions.dataset
        check_titles(dataset.titles | {column: tidy(title) or dataset.source.titles[column]}, [column])
        self.set_spec([column], title=tidy(title))

    def set_outcome(self, column: str | None) -> None:
        """Show this column on every card, and only describe it."""
        self._decisions.decide("choosing the outcome", dataset=_with_outcome(self._decisions.dataset, column))

    def add_gap_codes(self, codes: Mapping[str, list[str]]) -> None:
        """Take these cells, by column, to mean no answer."""
        specs = with_gap_codes(self._decisions.dataset.specs, dict(codes.items()))
        self._replace_specs(f"declaring missing values in {_some(list(codes))}", specs)

    def _replace_specs(self, words: str, changed: Mapping[str, ColumnSpec]) -> None:
        dataset = self._decisions.dataset
        self._decisions.decide(words, dataset=replace(dataset, specs=dataset.specs | dict(changed)))


class RowChoices:
    def __init__(self, decisions: Decisions) -> None:
        self._decisions = decisions

    def keep_where(self, condition: Condition) -> None:
        self._set_filter(f"keeping rows where {quote(condition)}", self._decisions.dataset.row_filter.also(condition))

    def leave_out(self, rows: Iterable[int]) -> None:
        """`rows` are positions in the whole table."""
        positions = list(rows)
        row_filter = self._decisions.dataset.row_filter.without(positions)
        self._set_filter(f"leaving out {count(len(positions), 'row')}", row_filter)

    def keep_all(self) -> None:
        self._set_filter("removing the filter", RowFilter())

    def _set_filter(self, words: str, row_filter: RowFilter) -> None:
        self._decisions.decide(words, dataset=self._decisions.dataset.with_filter(row_filter))


def _with_role(dataset: Dataset, column: str, kind: str) -> Dataset:
    """Like `Dataset.with_role`, but the outcome counts as a role beside "describe"."""
    if kind == OUTCOME:
        return _with_outcome(dataset, column)
    if dataset.specs[column].is_outcome:
        dataset = _with_outcome(dataset, None)
    return dataset.with_role(column, kind)


def _with_outcome(dataset: Dataset, column: str | None) -> Dataset:
    specs = (dataset.with_role(column, "describe") if column else dataset).specs
    return replace(dataset, specs={name: replace(spec, is_outcome=name == column) for name, spec in specs.items()})


def _some(columns: list[str]) -> str:
    return quote(columns[0]) if len(columns) == 1 else count(len(columns), "column")
