"""The editor of column roles: a line for each column, with a glimpse of its values and one box."""

import re
from functools import partial

import streamlit as st

from mai_core.base.templates import render
from mai_core.data.columns.specs import ColumnSpec
from mai_core.data.dataset import Dataset
from mai_core.data.kinds.registry import added_kinds
from mai_core.data.suggested_roles import OUTCOME
from mai_core.reading.values.missing import spelling_key
from mai_core.ui.common import widgets
from mai_core.ui.common.refusals import show_refusal
from mai_core.ui.common.remembered import Remembered
from mai_core.ui.common.text import safe
from mai_core.ui.data.doubts import unsettled_doubts
from mai_core.ui.data.kinds import open_offers
from mai_core.workspace.state.loading import ColumnFacts
from mai_core.workspace.workspace import Workspace

COLUMNS_A_PAGE = 30
BOX_WIDTH = 180  # pixels
ROLE_TITLES = {
    "continuous": "Continuous",
    "ordered": "Ordered",
    "categorical": "Categorical",
    **{kind: encoding.title for kind, encoding in added_kinds().items()},
    "describe": "Describe",
    OUTCOME: "Outcome",
    "label": "Label",
    "row-weight": "Survey weight",
    "ignore": "Ignore",
}
ABOUT_ROLES = (
    "The columns in blue are clustered. **Describe** and **Outcome** only show how a column differs between the "
    "clusters. A **Label** holds known classes to score against."
)

COLUMN_SEARCH = Remembered("")
FIRST_COLUMN = Remembered(0)


def shown_role(spec: ColumnSpec) -> str:
    """Return the column's key in `ROLE_TITLES`."""
    return OUTCOME if spec.role == "describe" and spec.is_outcome else spec.kind


def role_editor(ws: Workspace) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.container().caption(ABOUT_ROLES)  # in a container, it wraps and leaves room for the boxes
        names = _columns_on_show(ws)
    doubts = unsettled_doubts(ws)
    reshaped = {} if ws.problem else _reshaped_words(ws.dataset)
    hints = {name: offer.what for (name, _), offer in open_offers(ws).items()}
    hints |= {each.column: each.what for each in ws.columns.suggestions}
    with st.container(key="roles", gap="xxsmall"):
        for name in names:
            # A place of its own, so that a note that comes or goes never moves the control that has the focus.
            with st.container(gap=None):
                _column_line(ws, name, reshaped.get(name, ""), hints.get(name, ""))
                show_refusal(f"role {name}")
                for doubt in doubts:
                    if doubt.column == name:
                        st.caption(f":orange[:material/help:] {safe(doubt.text)}")


def _columns_on_show(ws: Workspace) -> list[str]:
    """Return one page of the columns. A wide table gets a search box and a choice of page."""
    names = list(ws.dataset.specs)
    if len(names) <= COLUMNS_A_PAGE:
        return names
    search = COLUMN_SEARCH.of(ws)
    with st.container(width=BOX_WIDTH):
        label = "Find a column"
        widgets.text(label, search.value, search.set, placeholder=label, label_visibility="collapsed")
    wanted = spelling_key(search.value)
    names = [name for name in names if wanted in spelling_key(name)]
    starts = range(0, max(len(names), 1), COLUMNS_A_PAGE)
    titles = {at: f"{at + 1} to {min(at + COLUMNS_A_PAGE, len(names))} of {len(names)}" for at in starts}
    page = FIRST_COLUMN.of(ws)
    first = widgets.pick("Columns", titles, page, titles.__getitem__, width=BOX_WIDTH, label_visibility="collapsed")
    return names[first : first + COLUMNS_A_PAGE]


def _reshaped_words(dataset: Dataset) -> dict[str, str]:
    """What the automatic choices do with each column that they touch."""
    reshaping = dataset.reshaping
    words = {skip.column: f"asked only after some answers to {skip.screener}" for skip in reshaping.skips}
    return words | {column: f"one level of {fold.name}" for fold in reshaping.folds for column in fold.levels}


def _present_facts(ws: Workspace, name: str) -> ColumnFacts:
    """The column as it stands after its missing-value codes and merges, and as words if it is text."""
    spec, as_read = ws.dataset.specs[name], ws.loaded.facts[name]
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


def _missing_words(facts: ColumnFacts, rows: int) -> str:
    counts = {"missing": facts.missing - facts.unreadable, "in another form": facts.unreadable}
    return ", ".join(f"{cells:,} {what} ({cells / rows:.1%})" for what, cells in counts.items() if cells)


def _column_line(ws: Workspace, name: str, reshaped: str, hint: str) -> None:
    dataset = ws.dataset
    spec, facts = dataset.specs[name], _present_facts(ws, name)
    role = shown_role(spec)
    roles = [each for each in ROLE_TITLES if each == role or _is_on_offer(each, dataset, name, facts)]
    spoken = " ".join(re.findall(r"[^\W_]+", name))  # a label is Markdown, so it gets the name's words alone
    glimpse = render(
        "ui/templates/column_line.html",
        name=name,
        title=spec.title or dataset.source.titles[name],
        reason=_reason(spec, facts, reshaped),
        hint=hint,
        facts=facts,
        missing=_missing_words(facts, len(dataset.source.frame)),
        is_used=spec.is_used,
    )
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        st.html(glimpse)
        widgets.select(
            f"Role of {spoken}",
            roles,
            role,
            partial(ws.columns.set_role, name),
            ROLE_TITLES.__getitem__,
            f"role {name}",
            width=BOX_WIDTH,
            label_visibility="collapsed",
        )


def _reason(spec: ColumnSpec, facts: ColumnFacts, reshaped: str) -> str:
    guess = facts.guess
    reason = reshaped or (guess.reason if spec.role == guess.role else f"chosen; guessed {guess.role}")
    if (encoding := added_kinds().get(spec.role)) and encoding.parameter_name:
        reason = f"{spec.role}, with the {encoding.parameter_name} {spec.parameter:g}"
    return f"weight {spec.weight:g} · {reason}" if spec.is_used and spec.weight != 1 else reason
