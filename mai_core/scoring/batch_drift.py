"""Checking a batch of new rows for drift, and saying what was and was not checked."""

import numpy as np
import pandas as pd

from mai_core.base.errors import count, quote_some
from mai_core.evaluation.drift import MIN_ROWS, Baseline, Drift
from mai_core.pipeline.model import Model
from mai_core.pipeline.segmentation import Segmentation

MAX_QUOTED_COLUMNS = 8


def column_titles(model: Model) -> dict[str, str]:
    """Return what notes call each column. A model without rows knows only the titles that were typed."""
    if isinstance(model, Segmentation):
        return model.dataset.titles
    folded = {fold.name: fold.name for fold in model.reshaping.folds}
    return folded | {name: spec.title or name for name, spec in model.specs.items()}


def batch_drift(frame: pd.DataFrame, sizes: np.ndarray, model: Model, is_fully_filtered: bool) -> tuple[Drift, str]:
    """Return the drift of a batch's kept rows, and a note on it."""
    baseline = model.baseline
    if baseline is None:
        return Drift(), "This model was saved without its table's distributions, so drift cannot be checked."
    if len(frame) < MIN_ROWS:
        inside = " inside the filter" if model.row_filter.conditions else ""
        return Drift(), f"With under {MIN_ROWS} new rows{inside}, drift cannot be told from chance."

    schema = model.embedding.model.schema_
    # A described column that is all blank, such as an outcome that is not known yet, is as good as absent.
    described = [name for name in baseline.described if name in frame and frame[name].notna().any()]
    drift = baseline.drift(schema, frame[schema.columns + described], sizes)

    titles = column_titles(model)
    sentences = [_finding(drift, titles), _checked(len(schema.columns), [titles[name] for name in described])]
    sentences += _unchecked(model, baseline, described)
    if model.weight_column:
        sentences.append("The check counts each row once, whatever its survey weight.")
    if drift:
        sentences += _other_causes(baseline, is_fully_filtered)
    return drift, " ".join(sentences)


def _finding(drift: Drift, titles: dict[str, str]) -> str:
    if not drift:
        return "No drift was found."
    where = "in its clusters' sizes, though in no single column"
    if drift.columns:
        where = f"in {quote_some([titles[name] for name in drift.columns], MAX_QUOTED_COLUMNS)}"
    return f"This batch has drifted from the original rows, {where}. If the change is lasting, cluster afresh."


def _checked(clustered_count: int, described: list[str]) -> str:
    clustered = count(clustered_count, "clustered column")
    if not described:
        return f"Only the clusters' sizes and {clustered} were checked."
    names = quote_some(described, MAX_QUOTED_COLUMNS)
    return f"Only the clusters' sizes, {clustered} and the described {names} were checked."


def _unchecked(model: Model, baseline: Baseline, checked: list[str]) -> list[str]:
    """Say which described columns were not checked, and why."""
    unchecked = [name for name in model.described_columns if name not in checked]
    if not unchecked:
        return []
    titles = column_titles(model)
    names = quote_some([titles[name] for name in unchecked], MAX_QUOTED_COLUMNS)
    if baseline.only_clustered:
        return [
            f"The described {names} could not be checked, since this model was saved without counts of described "
            "columns. Save it again from its project to get them."
        ]
    return [f"The described {names} could not be checked, being absent or blank in the new rows."]


def _other_causes(baseline: Baseline, is_fully_filtered: bool) -> list[str]:
    """Name what else can make a batch differ: rows of a sort that the clustering left out."""
    causes = []
    if not is_fully_filtered:
        causes.append("Rows outside the filter may be the cause, since it could not be applied in full.")
    if baseline.only_clustered:
        causes.append("If the original rows were filtered, that may be the cause: this model keeps no filter.")
    if baseline.left_out:
        causes.append(
            f"The clustering left out {count(baseline.left_out, 'row')} by hand, and any such rows here are counted."
        )
    return causes
