"""Which shares of a text's terms to suppress. A row may mention several, so they do not add up as levels do."""

import numpy as np

from mai_core.export.disclosure.cells import suppressed_shares


def suppressed_terms(marks: list[np.ndarray], bases: list[np.ndarray]) -> np.ndarray:
    """Mark what to suppress: term × (the whole table, then each segment).

    `marks` are the rows that mention each term. `bases` are each segment's counted rows, and last the rest.
    """
    counted = np.any(bases, axis=0)
    marks = [has & counted for has in marks]
    suppressed = np.array([_suppressed(has, bases) for has in marks])
    # Whoever mentions "police officer" mentions "police", so one share less the other is a share too.
    for wide, has in enumerate(marks):
        within = [at for at, other in enumerate(marks) if at != wide and not (other & ~has).any()]
        for at in within:
            suppressed[at] |= _suppressed(has & ~marks[at], bases)
        if len(within) > 1:
            suppressed[wide] |= _suppressed(has & ~np.any([marks[at] for at in within], axis=0), bases)
    return suppressed


def _suppressed(has: np.ndarray, bases: list[np.ndarray]) -> np.ndarray:
    """Treat one set of rows as a level. The segment that has most of them counts as the telling one."""
    by_segment = np.array([np.count_nonzero(has & base) for base in bases[:-1]])
    return suppressed_shares([has], bases, effects=by_segment == by_segment.max(initial=0))[0]
