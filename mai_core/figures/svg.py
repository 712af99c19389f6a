"""Pictures as plain SVG, for places that run no script."""

from html import escape

import numpy as np

from mai_core.figures.maps import name_places
from mai_core.figures.style import colour
from mai_core.pipeline.names import cluster_title

WIDTH, HEIGHT, MARGIN = 720, 400, 18  # pixels
MAX_LABELS = 12
LONGEST_LABEL = 34
HALF_A_LETTER = 3.6  # pixels


def map_svg(positions: np.ndarray, labels: np.ndarray, names: dict[int, str]) -> str:
    """A map's rows as dots in their clusters' colours, with each cluster's name at its middle."""
    size = np.array([WIDTH, HEIGHT])
    spans = np.ptp(positions, axis=0)
    middle = positions.min(axis=0) + spans / 2
    zoom = ((size - 2 * MARGIN) / np.maximum(spans, 1e-9)).min()  # one for both axes, so that distances are true
    pixels = size / 2 + (positions - middle) * zoom * [1, -1]  # upwards is negative in SVG
    radius = 3.2 if len(positions) < 1_000 else 2.4

    dots = []
    for cluster in np.unique(labels).tolist():
        own = pixels[labels == cluster]
        circles = "".join(f'<circle cx="{x:.0f}" cy="{y:.0f}" r="{radius}"/>' for x, y in own)
        dots.append(f'<g fill="{colour(cluster)}" opacity="0.75">{circles}</g>')
    places = name_places(pixels, labels, range(MAX_LABELS))
    titles = [_label(cluster_title(cluster, names), *place) for cluster, place in places.items()]
    backdrop = f'<rect width="{WIDTH}" height="{HEIGHT}" rx="6" fill="rgba(140,150,163,0.1)"/>'
    opening = f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="A map of the rows">'
    return "".join([opening, backdrop, *dots, *titles, "</svg>"])


def _label(text: str, x: float, y: float) -> str:
    """Dark text with a light outline, which reads on any dots and in any theme."""
    if len(text) > LONGEST_LABEL:
        text = text[: LONGEST_LABEL - 1] + "…"
    reach = HALF_A_LETTER * len(text)
    return (
        f'<text x="{np.clip(x, reach, WIDTH - reach):.0f}" y="{y:.0f}" text-anchor="middle" font-size="13" '
        f'font-weight="600" fill="#1C2430" stroke="#fff" stroke-width="3.5" paint-order="stroke">{escape(text)}</text>'
    )
