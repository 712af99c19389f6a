"""Drawing figures and rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from mai_core.data.dataset import Dataset
from mai_core.data.kinds.ordered import places
from mai_core.data.logs.steps import steps_of
from mai_core.data.logs.summaries import SUMMARIES
from mai_core.explain.columns import columns_of
from mai_core.explain.wording import readable
from mai_core.export.rows import with_results
from mai_core.figures.maps import Colouring, cluster_colouring, column_colouring
from mai_core.figures.style import chart_config, in_large_type, with_wrapped_title
from mai_core.reading.values.columns import as_text
from mai_core.ui.common import widgets
from mai_core.ui.common.session import PHONE, current_tab, is_presenting, screen_width
from mai_core.workspace.state.view import Choice

MAX_PREVIEW_COLUMNS = 100
CONFIDENCE = " "  # which no column can be called


def chart(figure: go.Figure, key: str, **arguments: Any) -> None:
    """Draw a figure in a place of its own.

    Streamlit keeps a replaced figure beside the new one until a run reaches its end, and runs are cut short whenever a
    job finishes. The style sheet shows only the first figure in such a place.
    """
    if is_presenting():
        figure = in_large_type(figure)
    if screen_width() == PHONE:
        figure = with_wrapped_title(figure)
    config = chart_config(current_tab().image_format.value)
    with st.container(key=f"place of {key}"):
        st.plotly_chart(figure, key=key, config=config, **arguments)


def figures_table(table: pd.DataFrame, layouts: dict[str, str], **arguments: Any) -> None:
    """`layouts` are printf formats, or "percent". A figure that rounds to zero shows no minus sign."""
    digits = {name: int(layout[2]) for name, layout in layouts.items() if layout.endswith("f") and name in table}
    table = table.assign(**{name: table[name].astype(float).round(kept) + 0.0 for name, kept in digits.items()})
    columns = {name: st.column_config.NumberColumn(format=layout) for name, layout in layouts.items()}
    # A table keeps the widths of its first drawing, when only the short names may be in.
    index = {} if arguments.get("hide_index") else {"_index": st.column_config.Column("Method", width=130)}
    st.dataframe(table, column_config=columns | index, **arguments)


def show_rows(dataset: Dataset, rows: np.ndarray, height: Any = "auto", with_titles: bool = True, **first: Any) -> None:
    """Show rows as they were written, after any columns given in `first`."""
    cells = dataset.table.cells.iloc[rows, :MAX_PREVIEW_COLUMNS].reset_index(drop=True)
    if rolling := steps_of(dataset.source).rolling:
        worked_out = [derived.name for derived in rolling.columns if not SUMMARIES[derived.summary].picks_line]
        cells = cells.assign(**{name: cells[name].map(_shortened) for name in worked_out if name in cells})
    texts = pd.DataFrame({name: as_text(cells[name]) for name in cells})
    shown = with_results(texts, {"Row": dataset.kept[rows] + 1} | first)
    own_columns = shown.columns[: cells.shape[1]]
    titles = {name: dataset.titles.get(name, name) for name in own_columns if with_titles}
    st.dataframe(
        shown, hide_index=True, height=height, column_order=["Row", *first, *own_columns], column_config=titles
    )


def _shortened(number: float) -> float:
    """Round a mean or a share to what is worth reading. Exports keep every digit."""
    return round(number, 2) if abs(number) >= 1 else float(f"{number:.2g}")


def colour_box(
    choice: Choice[str | None], dataset: Dataset, label_first: bool = True, leading: Mapping[str, str] | None = None
) -> str | None:
    """The column to colour by; None for the clusters. Where those come first, `CONFIDENCE` is offered too.

    `leading` holds the titles of the options that come before the columns, for a page that has its own.
    """
    leading = leading or {"": "Cluster", CONFIDENCE: "Confidence"}
    label = [dataset.label] if dataset.label else []
    others = [name for name in dataset.shaped_specs if name != dataset.label]

    def title(name: str) -> str:
        if name in leading:
            return leading[name]
        spec = dataset.shaped_specs[name]
        use = "Label" if spec.role == "label" else "Column" if spec.is_used else "Not used"
        return f"{use}: {readable(dataset.titles[name])}"

    options = [*label, "", *others] if label_first else [*leading, *label, *others]
    return widgets.pick("Colour by", options, choice, title) or None


def colouring(
    dataset: Dataset,
    column: str | None,
    labels: np.ndarray | None,
    names: dict[int, str],
    rows: np.ndarray | None = None,
) -> Colouring | None:
    """For `rows`, by default every kept row. `labels` are theirs, or None while they are not ready."""
    if column is None:
        return None if labels is None else cluster_colouring(labels, names)
    rows = np.arange(len(dataset)) if rows is None else rows
    title = readable(dataset.titles[column])
    values = dataset.shaped[column].iloc[rows].rename(title)
    spec = dataset.shaped_specs[column]
    if column in dataset.features.preparation.added and (groups := columns_of(dataset, [column], rows)[0].map_groups()):
        codes, titles = groups
        return Colouring(codes, dict(enumerate(titles)) | {-1: "(missing)"}, title=title)
    if spec.order and spec.role != "continuous":
        return Colouring(places(values, spec.order), dict(enumerate(spec.order)) | {-1: "(no answer)"}, title=title)
    return column_colouring(values, spec.role not in ("categorical", "label") and values.dtype.kind in "fM")
