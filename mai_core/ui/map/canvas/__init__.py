"""The map that every page draws. The browser moves and paints it, and sends a selection back as a shape."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import streamlit as st

from mai_core.figures.maps import Panel
from mai_core.ui.common.scripts import joined_scripts
from mai_core.ui.map.canvas.hover import Hover
from mai_core.ui.map.canvas.scene import describe_panel
from mai_core.ui.map.canvas.shapes import selected_rows

__all__ = ["Hover", "map_canvas"]

FOLDER = Path(__file__).parent / "browser"
SCRIPT = joined_scripts(FOLDER / "main.js")
STYLE = "".join(path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("*.css")))


def map_canvas(
    panels: list[Panel],
    key: str,
    *,
    hover: Hover | None = None,
    marked: np.ndarray | None = None,
    on_select: Callable[[np.ndarray], None] | None = None,
    height: int = 460,
    across: int = 2,
    star_hover: Hover | None = None,
    legend: bool = True,
    table: str = "",
) -> None:
    """Draw maps of the same rows, at most `across` to a line and each `height` pixels high, above their `legend`.

    `marked` says of each row whether it stands out. `on_select` gets the positions of all the rows that the user
    selects, or none to clear the selection. Under one `key` and `table`, points move from where they were and the
    view is kept.
    """
    hovers = {"rows": hover, "stars": star_hover}

    def select(_kept_alive: object = hovers) -> None:  # the tooltips are served for as long as this callback lives
        if on_select and (gesture := st.session_state[key].get("select")):
            rows = selected_rows(panels, gesture)
            if rows is not None:
                on_select(rows)

    data = {
        "key": key,
        "table": table,
        "panels": [describe_panel(panel, marked) for panel in panels],
        "hover": {name: tooltips and tooltips.address for name, tooltips in hovers.items()},
        "canSelect": on_select is not None,
        "hasLegend": legend,
        "height": height,
        "across": across,
    }
    st.components.v2.component("map", js=SCRIPT, css=STYLE)(key=key, data=data, on_select_change=select)
