"""Pictures as plain SVG, for places that run no script."""

import numpy as np
from markupsafe import Markup

from mai_core.base.templates import render
from mai_core.figures.maps import name_places
from mai_core.figures.style import colour
from mai_core.pipeline.names import cluster_title

WIDTH, HEIGHT, MARGIN = 720, 400, 18  # pixels
MAX_LABELS = 12
MAX_LABEL_LENGTH = 34
HALF_A_LETTER = 3.6  # pixels


def map_svg(positions: np.ndarray, labels: np.ndarray, names: dict[int, str]) -> Markup:
    """Draw a map's rows as dots in their clusters' colours, with each cluster's name at its middle."""
    # Centre the map, and scale it to fit inside the margins.
    size = np.array([WIDTH, HEIGHT])
    spans = np.ptp(positions, axis=0)
    middle = positions.min(axis=0) + spans / 2
    zoom = ((size - 2 * MARGIN) / np.maximum(spans, 1e-9)).min()  # one for both axes, so that distances are true
    pixels = size / 2 + (positions - middle) * zoom * [1, -1]  # upwards is negative in SVG

    places = name_places(pixels, labels, range(MAX_LABELS))
    return render(
        "figures/templates/map.svg",
        width=WIDTH,
        height=HEIGHT,
        radius=3.2 if len(positions) < 1_000 else 2.4,
        dots=[(colour(cluster), pixels[labels == cluster].tolist()) for cluster in np.unique(labels).tolist()],
        labels=[_label(cluster_title(cluster, names), *place) for cluster, place in places.items()],
    )


def _label(text: str, x: float, y: float) -> tuple[str, float, float]:
    """Shorten a label, and move it inside the picture."""
    if len(text) > MAX_LABEL_LENGTH:
        text = text[: MAX_LABEL_LENGTH - 1] + "…"
    reach = HALF_A_LETTER * len(text)
    return text, np.clip(x, reach, WIDTH - reach), y
