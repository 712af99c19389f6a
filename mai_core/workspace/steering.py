"""What a user can do to an answer. Each action is one step of undo.

Those that take an `Analysis` were offered for its clusters, and do nothing once others are on show.
"""

from collections.abc import Iterable
from dataclasses import replace

from mai_core.base.errors import InputError, count, quote
from mai_core.data.examples import Example
from mai_core.pipeline.alternatives import Alternative, with_weights
from mai_core.pipeline.segmentation import Edit, Segmentation
from mai_core.pipeline.steering import taught_names
from mai_core.reading.gaps import spelling_key, tidy
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.state import Workspace

MOST_KEPT = 12


def group_names(ws: Workspace) -> list[str]:
    return list(dict.fromkeys(example.group for example in ws.examples))


def teach(ws: Workspace, rows: Iterable[int], name: str) -> None:
    """`rows` are positions in the whole table. One that is an example already changes its group."""
    positions = dict.fromkeys(map(int, rows))
    if not positions or not tidy(name):
        raise InputError("Name the group first." if positions else "Lasso some rows or list their numbers first.")
    name = next((known for known in group_names(ws) if spelling_key(known) == spelling_key(name)), tidy(name))
    with ws.undo.recording(ws, f"putting {count(len(positions), 'row')} in {quote(name)}"):
        others = [example for example in ws.examples if example.row not in positions or example.group == name]
        ws.examples = tuple(dict.fromkeys([*others, *(Example(row, name) for row in positions)]))
    ws.view.select([])


def forget_group(ws: Workspace, name: str) -> None:
    with ws.undo.recording(ws, f"removing the group {quote(name)}"):
        ws.examples = tuple(example for example in ws.examples if example.group != name)


def rename(ws: Workspace, found: Segmentation, cluster: int, name: str) -> None:
    """A taught cluster's name is its examples' group, so it can be neither empty nor another group's."""
    assert found.dataset
    if cluster not in taught_names(found):
        ws.names.give(found.dataset, found.partition.labels, cluster, name)
    elif tidy(name) and tidy(name) not in group_names(ws):
        with ws.undo.recording(ws, f"renaming {quote(found.names[cluster])}"):
            ws.examples = tuple(
                Example(row, tidy(name) if group == found.names[cluster] else group) for row, group in ws.examples
            )


def _is_on_show(ws: Workspace, analysis: Analysis) -> bool:
    return ws.can_analyse and (ws.analysis().basis, ws.analysis().edits) == (analysis.basis, analysis.edits)


def edit(ws: Workspace, analysis: Analysis, clusters: Edit) -> None:
    if _is_on_show(ws, analysis):
        listed = " and ".join(map(str, clusters))
        with ws.undo.recording(ws, f"splitting cluster {listed}" if len(clusters) == 1 else f"merging {listed}"):
            ws.edits = ws.edits | {analysis.basis: (*analysis.edits, clusters)}
        ws.view.merged_clusters.set([])


def drop_steering(ws: Workspace, analysis: Analysis) -> None:
    with ws.undo.recording(ws, "going back to the automatic clusters"):
        ws.examples, ws.edits = (), ws.edits | {analysis.basis: ()}
        ws.edits = ws.edits | {ws.analysis().basis: ()}


def adopt_k(ws: Workspace, analysis: Analysis, k: int | None) -> None:
    with ws.undo.recording(ws, f"taking k = {k}" if k else "leaving k open"):
        ws.set_grouping(algorithm=analysis.asked.for_advice.grouping.algorithm, k=k)


def adopt_alternative(ws: Workspace, analysis: Analysis, offer: Alternative) -> None:
    if _is_on_show(ws, analysis):
        with ws.undo.recording(ws, "taking another grouping"):
            ws.dataset, ws.settings = with_weights(analysis.dataset, offer.weights), analysis.asked.settings
            ws.grouping, ws.examples = offer.pipeline.grouping, ()
        if ws.needs_run:
            ws.train()


def keep(ws: Workspace, analysis: Analysis, title: str) -> None:
    title = tidy(title) or next(
        f"Segmentation {n}" for n in range(1, MOST_KEPT + 2) if f"Segmentation {n}" not in ws.kept
    )
    if title in ws.kept:
        raise InputError(f"A segmentation is kept as {quote(title)} already. Choose another name, or remove that one.")
    if len(ws.kept) >= MOST_KEPT:
        raise InputError(f"At most {MOST_KEPT} segmentations can be kept. Remove one first.")
    entry = ws.named_entry(analysis)
    own = {method: found for method, found in entry.findings.items() if method == analysis.lead}
    with ws.undo.recording(ws, f"keeping {quote(title)}"):
        ws.kept = ws.kept | {title: replace(entry, findings=own, title=title)}
    ws.view.kept_title.set("")


def open_kept(ws: Workspace, title: str) -> None:
    if title in ws.kept:
        with ws.undo.recording(ws, f"opening {quote(title)}"):
            ws.show(ws.kept[title])


def remove_kept(ws: Workspace, title: str) -> None:
    with ws.undo.recording(ws, f"removing {quote(title)}"):
        ws.kept = {other: entry for other, entry in ws.kept.items() if other != title}
