"""The editor of column roles."""

import re
from functools import partial

import streamlit as st

from mai_core.base.templates import render
from mai_core.data.columns.roles import WEIGHT_NAME
from mai_core.data.columns.specs import ColumnSpec
from mai_core.data.dataset import Dataset
from mai_core.data.kinds.registry import added_kinds
from mai_core.reading.values.missing import spelling_key
from mai_core.ui.common import widgets
from mai_core.ui.common.remembered import Remembered
from mai_core.ui.common.text import code, safe
from mai_core.ui.data.doubts import SETTLED
from mai_core.workspace.state.loading import ColumnFacts
from mai_core.workspace.workspace import Workspace

COLUMNS_A_PAGE = 25
ROLE_TITLES = {
    "continuous": "Continuous",
    "ordered": "Ordered",
    "categorical": "Categorical",
    **{kind: encoding.title for kind, encoding in added_kinds().items()},
    "describe": "Describe",
    "label": "Label",
    "ignore": "Ignore",
    "row-weight": "Survey weight",  # last, as only some columns offer it
}

COLUMN_SEARCH = Remembered("")
FIRST_COLUMN = Remembered(0)


def role_editor(ws: Workspace, dataset: Dataset, facts: dict[str, ColumnFacts]) -> None:
    names = list(facts)
    if len(names) > COLUMNS_A_PAGE:
        with st.container(horizontal=True):
            search = COLUMN_SEARCH.of(ws)
            widgets.text("Find a column", search.value, search.set, width=300)
            wanted = spelling_key(search.value)
            names = [name for name in names if wanted in spelling_key(name)]
            starts = range(0, max(len(names), 1), COLUMNS_A_PAGE)
            titles = {at: f"{at + 1} to {min(at + COLUMNS_A_PAGE, len(names))} of {len(names)}" for at in starts}
            first = widgets.pick("Columns", titles, FIRST_COLUMN.of(ws), titles.__getitem__, width=220)
        names = names[first : first + COLUMNS_A_PAGE]
    doubts = [doubt for doubt in dataset.open_doubts if doubt.text not in SETTLED.of(ws).value]
    reshaped = {} if ws.problem else _reshaped_words(dataset)
    with st.container(key="roles", gap="xsmall"):
        for name in names:
            # A place of its own, so that a note that comes or goes never moves the control that has the focus.
            with st.container(gap="xsmall"):
                _column_line(ws, name, _present_facts(ws, name, facts[name]), reshaped.get(name, ""))
                for doubt in doubts:
                    if doubt.column == name:
                        st.caption(f":orange[:material/help:] {safe(doubt.text)}")


def _reshaped_words(dataset: Dataset) -> dict[str, str]:
    """What the automatic choices do with each column that they touch."""
    reshaping = dataset.reshaping
    words = {skip.column: f"asked only after some answers to {skip.screener}" for skip in reshaping.skips}
    return words | {column: f"one level of {fold.name}" for fold in reshaping.folds for column in fold.levels}


def _present_facts(ws: Workspace, name: str, as_read: ColumnFacts) -> ColumnFacts:
    """The column as it stands after its missing-value codes and merges, and as words if it is text."""
    spec = ws.dataset.specs[name]
    is_retyped = ws.dataset.repaired[name].dtype != ws.dataset.source.frame[name].dtype
    has_codes = spec.gap_codes or name in ws.dataset.missing_codes
    if not has_codes and not spec.applied_merges and not is_retyped:
        return as_read
    return ColumnFacts.of(ws.dataset.repaired[name], as_read.guess, spec.order)


def _is_on_offer(kind: str, dataset: Dataset, name: str, facts: ColumnFacts) -> bool:
    """Tell whether a column's control lists this role. The rarer roles are listed only for likely columns."""
    if encoding := added_kinds().get(kind):
        return bool(encoding.offer(dataset.repaired[name], dataset.source.formats[name]))
    return kind != "row-weight" or facts.can_weight_rows


def _column_line(ws: Workspace, name: str, facts: ColumnFacts, reshaped: str) -> None:
    dataset = ws.dataset
    spec = dataset.specs[name]
    about, spread, control = st.columns([2.9, 3.5, 5.6], vertical_alignment="center")
    about.html(_about(name, facts, spec, spec.title or dataset.source.titles[name], reshaped))
    spread.html(_spread(facts, len(dataset.source.frame)))
    with control:
        kinds = [kind for kind in ROLE_TITLES if kind == spec.kind or _is_on_offer(kind, dataset, name, facts)]
        spoken = " ".join(re.findall(r"[^\W_]+", name))  # a label is Markdown, so it gets the name's words alone
        save = partial(ws.columns.set_role, name)
        widgets.segments(f"Role of {spoken}", kinds, spec.kind, save, ROLE_TITLES.__getitem__, f"role {name}")
    if spec.is_used and facts.can_weight_rows and WEIGHT_NAME.fullmatch(name):
        st.caption(
            f":material/help: {code(name)} is clustered as a measurement. If it weights rows, pick Survey weight."
        )


def _about(name: str, facts: ColumnFacts, spec: ColumnSpec, title: str, reshaped: str) -> str:
    role = spec.role
    reason = facts.guess.reason if role == facts.guess.role else f"set to {role}; guessed {facts.guess.role}"
    reason = reshaped or reason
    if (encoding := added_kinds().get(role)) and encoding.parameter_name:
        reason = f"{role}, with the {encoding.parameter_name} {spec.parameter:g}"
    reason = f"weight {spec.weight:g} · {reason}" if spec.is_used and spec.weight != 1 else reason
    return render("ui/templates/column_name.html", name=name, title=title, reason=reason)


def _spread(facts: ColumnFacts, rows: int) -> str:
    missing = f"{facts.missing:,} missing ({facts.missing / rows:.1%})" if facts.missing else "no missing values"
    return render("ui/templates/column_spread.html", facts=facts, missing=missing)
