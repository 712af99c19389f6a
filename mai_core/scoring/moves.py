"""Who stayed, moved, arrived and left between two sets of rows that share an ID."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mai_core.base.errors import InputError, count, quote, quote_some
from mai_core.data.columns.roles import ROW_NAME
from mai_core.data.logs.guessing import BARE_PERSON
from mai_core.data.logs.ids import NO_ID, Ids
from mai_core.data.logs.steps import steps_of
from mai_core.data.numbers import to_numbers
from mai_core.explain.wording import percent
from mai_core.pipeline.names import cluster_title
from mai_core.pipeline.segmentation import Segmentation
from mai_core.reading.table import Table
from mai_core.reading.values.missing import spelling_key
from mai_core.reading.values.names import CODE_NAME, ID_NAME
from mai_core.scoring.chance import is_like_chance
from mai_core.scoring.new_rows import Assigned

NOISE = -1
ABSENT = -2  # in place of a cluster, for an ID that takes no part on that side
KINDS = ("stayed", "moved", "arrived", "left")
EXAMPLE_IDS = 3
MAX_REPEATED_SHARE = 0.2  # of the rows may repeat an earlier ID; with more, the column does not say who a row is
MAX_ROWS_AN_ID = 2  # on average, in a column that is suggested as the ID
ROW_NUMBER_NAMES = ("index", "idx", "unnamed: 0", "#", "no", "nr", "number")


@dataclass(frozen=True, eq=False)
class Wave:
    """The rows of one period or one wave of a survey. Every array counts the file's rows."""

    title: str  # for the middle of a sentence
    table: Table
    repaired: pd.DataFrame
    labels: np.ndarray  # `ABSENT` for a row that the filter leaves out
    notes: tuple[str, ...] = ()

    @classmethod
    def clustered(cls, segmentation: Segmentation) -> "Wave":
        """Return the rows that were clustered."""
        dataset = segmentation.dataset
        labels = np.full(len(dataset.repaired), ABSENT)
        labels[dataset.kept] = segmentation.labels
        return cls("the clustered table", dataset.source, dataset.repaired, labels)

    @classmethod
    def assigned(cls, assigned: Assigned, title: str = "the new rows") -> "Wave":
        labels = np.where(assigned.is_kept, assigned.labels, ABSENT)
        return cls(title, assigned.table, assigned.repaired, labels, tuple(assigned.restating_notes or ()))

    def weights(self, column: str) -> np.ndarray:
        """Return the survey weights, which average 1 inside the filter. They are all 1 if there are no usable ones."""
        if column in self.repaired:
            weights = np.nan_to_num(to_numbers(self.repaired[column]))
            kept = weights[self.labels != ABSENT]
            if kept.any() and (kept >= 0).all():
                return weights / kept.mean()
        return np.ones(len(self.labels))


@dataclass(frozen=True, eq=False)
class Moves:
    """Each ID's cluster before and after. Every array counts the IDs that take part on either side."""

    id_column: str
    ids: pd.Index
    earlier: Wave
    later: Wave
    earlier_rows: np.ndarray  # or `NO_ID`
    later_rows: np.ndarray
    previous_cluster: pd.Series  # of each later row, with a missing value where it had none
    notes: list[str]
    weights: np.ndarray | None = None  # the survey weights, if there are any

    @cached_property
    def before(self) -> np.ndarray:
        return np.append(self.earlier.labels, ABSENT)[self.earlier_rows]

    @cached_property
    def after(self) -> np.ndarray:
        return np.append(self.later.labels, ABSENT)[self.later_rows]

    @cached_property
    def kinds(self) -> np.ndarray:
        """One of `KINDS` for each ID."""
        cases = [self.before == ABSENT, self.after == ABSENT, self.before == self.after]
        return np.select(cases, ["arrived", "left", "stayed"], "moved")

    @cached_property
    def counts(self) -> dict[str, int]:
        return {kind: int((self.kinds == kind).sum()) for kind in KINDS}

    @cached_property
    def flows(self) -> pd.DataFrame:
        """The number of IDs from each cluster (a row) to each (a column). Noise and then `ABSENT` come last."""
        seen = np.union1d(self.before, self.after)
        clusters = [*seen[seen >= 0].tolist(), *seen[seen == NOISE].tolist(), ABSENT]
        crossed = pd.crosstab(self.before, self.after)
        return crossed.reindex(index=clusters, columns=clusters, fill_value=0).rename_axis(index=None, columns=None)

    @cached_property
    def weighted_flows(self) -> pd.DataFrame:
        """The flows by the survey weight, or as they are if there is none."""
        if self.weights is None:
            return self.flows
        crossed = pd.crosstab(self.before, self.after, self.weights, aggfunc="sum")
        return crossed.reindex_like(self.flows).fillna(0).rename_axis(index=None, columns=None)

    def table(self, names: dict[int, str], is_weighted: bool = True) -> pd.DataFrame:
        """Return the flows with a title on each row and column."""
        flows = self.weighted_flows.round(1) if is_weighted else self.flows
        return flows.rename(
            index=lambda cluster: side_title(cluster, names, "Arrived"),
            columns=lambda cluster: side_title(cluster, names, "Left"),
        )

    @property
    def summary(self) -> str:
        counts = self.counts
        in_both = counts["stayed"] + counts["moved"]
        text = (
            f"Of {count(in_both, 'ID')} in both, {counts['stayed']:,} stayed in their cluster and "
            f"{counts['moved']:,} moved to another. {counts['arrived']:,} arrived and {counts['left']:,} left."
        )
        if self.weights is None:
            return text
        stayed, moved = (self.weights[self.kinds == kind].sum() for kind in ("stayed", "moved"))
        if not stayed + moved:
            return text
        share = moved / (stayed + moved)
        return f"{text} By the survey weight, {percent(1 - share)} of those in both stayed and {percent(share)} moved."


def side_title(cluster: int, names: dict[int, str], if_absent: str) -> str:
    return if_absent if cluster == ABSENT else cluster_title(cluster, names)


def moves_between(earlier: Wave, later: Wave, segmentation: Segmentation, id_column: str = "") -> Moves:
    """Match the two waves by an ID, which is by default the roll-up's or the join's."""
    id_column = id_column or segmentation.steps.id_column
    if not id_column:
        raise InputError("Moves need the column that says who each row is. Name it with --id.")
    all_earlier = _ids_of(earlier, id_column)
    all_later = _ids_of(later, id_column)
    id_column = all_earlier.column

    # Somebody who was left out by hand, as an outlier is, would otherwise seem to arrive.
    by_hand = _left_out_by_hand(segmentation, id_column)
    repeated, unclear = _repeated(all_earlier, earlier)
    repeated_later, unclear_later = _repeated(all_later, later)
    repeated = repeated.union(repeated_later, sort=False)
    unclear = unclear.union(unclear_later, sort=False)
    left_out = by_hand.union(unclear, sort=False)
    earlier_ids = _taking_part(all_earlier, earlier, left_out)
    later_ids = _taking_part(all_later, later, left_out)
    near_misses = earlier_ids.near_misses(later_ids)
    if not earlier_ids.texts.isin(later_ids.texts).any():
        remedy = near_misses or (
            f"The earlier IDs include {quote_some(earlier_ids.texts[:EXAMPLE_IDS])}, and the later ones "
            f"{quote_some(later_ids.texts[:EXAMPLE_IDS])}. Check that the column means the same in both."
        )
        raise InputError(f"No {quote(id_column)} is in both {earlier.title} and {later.title}. {remedy}")

    texts = earlier_ids.texts.append(later_ids.texts).unique()
    everyone = Ids(id_column, np.arange(len(texts)), texts)
    previous = np.append(earlier.labels, ABSENT)[all_later.rows_in(earlier_ids)]
    moves = Moves(
        id_column=id_column,
        ids=texts,
        earlier=earlier,
        later=later,
        earlier_rows=everyone.rows_in(earlier_ids),
        later_rows=everyone.rows_in(later_ids),
        previous_cluster=pd.Series(previous, dtype="Int64").mask(previous == ABSENT),
        notes=[],
    )
    notes = [near_misses, _chance_note(moves), *earlier.notes, *later.notes]
    notes += _counting_notes(moves, all_earlier, all_later, unclear)
    if len(once := repeated.difference(unclear, sort=False)):
        notes.append(f"Counted once: {count(len(once), 'ID')} with several rows in one cluster: {quote_some(once)}.")
    if len(unclear):
        notes.append(
            f"Not counted: {count(len(unclear), 'ID')} with rows in different clusters: {quote_some(unclear)}."
        )
    if column := segmentation.weight_column:
        before = earlier.weights(column)[moves.earlier_rows]
        after = later.weights(column)[moves.later_rows]
        moves = replace(moves, weights=np.where(moves.earlier_rows == NO_ID, after, before))
        notes.append(
            f"The flows are weighted by {quote(column)}, scaled to average 1. An ID has its earlier weight, unless it "
            "arrived. What changed is worked out without weights."
        )
    return replace(moves, notes=[note for note in notes if note])


def shared_columns(earlier: Table, later: Table) -> list[str]:
    """Name the earlier table's columns that the later one has too."""
    keys = set(map(spelling_key, later.cells))
    return [name for name in earlier.cells if spelling_key(name) in keys]


def likely_id(earlier: Wave, later: Wave) -> str:
    """Return a column that is named like an ID, is mostly distinct in both waves and has IDs in common; or nothing.

    Repeats do not rule it out, so that the comparison can say what is wrong with them.
    """
    for name in filter(_is_named_like_id, shared_columns(earlier.table, later.table)):
        try:
            before, after = (_inside_filter(_ids_of(wave, name), wave, pd.Index([])) for wave in (earlier, later))
        except InputError:
            continue
        if any((ids.codes != NO_ID).sum() > MAX_ROWS_AN_ID * len(ids.texts) for ids in (before, after)):
            continue
        if before.texts.isin(after.texts).any() or before.near_misses(after):
            return name
    return ""


def _is_named_like_id(name: str) -> bool:
    if name.lower() in ROW_NUMBER_NAMES or name.lower().startswith("row"):  # every file counts its rows anew
        return False
    is_person = ROW_NAME.fullmatch(name) or BARE_PERSON.fullmatch(name.lower())
    return bool(is_person or ID_NAME.search(name) or CODE_NAME.search(name))


def _ids_of(wave: Wave, column: str) -> Ids:
    names = list(wave.table.frame)
    alike = [name for name in names if spelling_key(name) == spelling_key(column)]
    if not alike:
        raise InputError(
            f"There is no column {quote(column)} in {wave.title}, so the rows cannot be matched. Give the ID the same "
            f"name in both; the columns there are {quote_some(names, 12)}."
        )
    return _read_ids(wave.table, column if column in alike else alike[0])


def _read_ids(table: Table, column: str) -> Ids:
    """An e-mail address matches in any case, unless a roll-up has already settled who is who."""
    return Ids.of(table, column, folds_emails=not steps_of(table).rolling)


def _left_out_by_hand(segmentation: Segmentation, id_column: str) -> pd.Index:
    """Return the IDs of the clustered table's rows that were left out one by one, unless they have another row."""
    dataset = segmentation.dataset
    if not dataset or not dataset.row_filter.left_out:
        return pd.Index([])
    ids = _read_ids(dataset.source, id_column)
    codes = np.setdiff1d(ids.codes[list(dataset.row_filter.left_out)], [NO_ID, *ids.codes[dataset.kept]])
    return ids.texts[codes]


def _repeated(ids: Ids, wave: Wave) -> tuple[pd.Index, pd.Index]:
    """Return the IDs that are in several rows, and those of them whose rows are in different clusters.

    Many repeats are refused.
    """
    ids = _inside_filter(ids, wave, pd.Index([]))
    has_id = ids.codes != NO_ID
    if has_id.sum() - len(ids.texts) > MAX_REPEATED_SHARE * has_id.sum():
        ids.check_distinct(wave.title, "Keep one row for each ID, or choose another column as the ID.")
    clusters = pd.Series(wave.labels[has_id]).groupby(ids.codes[has_id])
    return ids.texts[clusters.size().to_numpy() > 1], ids.texts[clusters.nunique().to_numpy() > 1]


def _taking_part(ids: Ids, wave: Wave, left_out: pd.Index) -> Ids:
    """Return the IDs with `NO_ID` for each row that takes no part. Of an ID's rows, only the first does."""
    ids = _inside_filter(ids, wave, left_out)
    return replace(ids, codes=np.where(pd.Index(ids.codes).duplicated(), NO_ID, ids.codes))


def _inside_filter(ids: Ids, wave: Wave, left_out: pd.Index) -> Ids:
    """Return the IDs with `NO_ID` for each row that is outside the filter or left out."""
    if not len(ids.texts):
        raise InputError(f"In {wave.title}, {quote(ids.column)} is empty. Choose another column as the ID.")
    is_counted = np.append(~ids.texts.isin(left_out), False)[ids.codes] & (wave.labels != ABSENT)
    if not is_counted.any():
        raise InputError(
            f"In {wave.title}, the filter leaves out every row with an ID, so there is nobody to compare. If the "
            "filter picks a wave or a year, take that column out of the new file."
        )
    codes = np.full(len(ids.codes), NO_ID)
    codes[is_counted], used = pd.factorize(ids.codes[is_counted])
    return Ids(ids.column, codes, ids.texts[used])


def _counting_notes(moves: Moves, all_earlier: Ids, all_later: Ids, unclear: pd.Index) -> list[str]:
    """Return a sentence on each sort of row that is not counted, or not as one might expect."""
    notes = []
    for wave, ids in ((moves.earlier, all_earlier), (moves.later, all_later)):
        if ids.missing:
            notes.append(f"Not counted: {count(ids.missing, 'row')} of {wave.title} with no {quote(ids.column)}.")
    for kind, wave, ids in (("arrived", moves.earlier, all_earlier), ("left", moves.later, all_later)):
        if outside := int(moves.ids[moves.kinds == kind].isin(ids.texts).sum()):
            notes.append(f"Counted as {kind}: {count(outside, 'ID')} in {wave.title} but outside the filter there.")
    if uncounted := len(all_earlier.texts.union(all_later.texts, sort=False)) - len(moves.ids) - len(unclear):
        notes.append(f"Not counted: {count(uncounted, 'ID')} left out by hand, or never inside the filter.")
    if NOISE in moves.flows.index:
        notes.append("Noise counts as a cluster here, so going into it or out of it is a move.")
    return notes


def _chance_note(moves: Moves) -> str:
    """Warn if the IDs seem to be matched at random, as row numbers would match them."""
    if not is_like_chance(moves.flows.drop(index=ABSENT, columns=ABSENT).to_numpy()):
        return ""
    if steps_of(moves.earlier.table).rolling:  # a log's ID is no row number
        return "Of the IDs in both periods, about as many stayed in their cluster as would by chance."
    return (
        "About as many stayed as would if the rows were matched at random. Either the clusters do not last, or "
        f"{quote(moves.id_column)} does not mean the same in both."
    )
