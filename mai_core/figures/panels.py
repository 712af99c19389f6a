"""What reports and pages share in heading clusters: their letters, and how many fit across a sheet of paper."""

import math
from collections.abc import Mapping
from string import ascii_uppercase
from types import MappingProxyType

import numpy as np

from mai_core.pipeline.names import cluster_title

Letters = Mapping[int, str]  # by cluster number
NO_LETTERS: Letters = MappingProxyType({})
MAX_PANEL_CLUSTERS = 5


def letters_of(clusters: list[int]) -> dict[int, str]:
    """Letter the clusters in order. Their numbers start at 0 and may have gaps, and new ones would pass for those.

    >>> letters_of([0, 1, 3]), letters_of(list(range(28)))[27]
    ({0: 'A', 1: 'B', 3: 'C'}, 'AB')
    """
    letters = {}
    for at, cluster in enumerate(clusters):
        rounds, last = divmod(at, len(ascii_uppercase))
        letters[cluster] = (ascii_uppercase[rounds - 1] if rounds else "") + ascii_uppercase[last]
    return letters


def lettered_title(cluster: int, names: dict[int, str], letters: Letters) -> str:
    """Return a cluster's name after its letter, or after its number if it has none."""
    if cluster not in letters:
        return cluster_title(cluster, names)
    return f"{letters[cluster]} · {names[cluster]}" if names.get(cluster) else f"Segment {letters[cluster]}"


def panels(clusters: int) -> list[list[int]]:
    """Divide the clusters' positions evenly among tables that are narrow enough to print.

    >>> panels(3), panels(7)
    ([[0, 1, 2]], [[0, 1, 2, 3], [4, 5, 6]])
    """
    tables = max(math.ceil(clusters / MAX_PANEL_CLUSTERS), 1)
    return [positions.tolist() for positions in np.array_split(np.arange(clusters), tables)]
