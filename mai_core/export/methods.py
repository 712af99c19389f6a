"""A methods paragraph for a paper, which states what was done to reach one segmentation."""

import numpy as np

from mai_core import __version__
from mai_core.base.errors import count, quote
from mai_core.data.automatic.choices import CHOICES, WEIGHTED_FIT
from mai_core.explain.wording import percent, quote_all_whole, quote_whole
from mai_core.export.references import algorithm_text, method_text
from mai_core.export.shareable import Shareable
from mai_core.export.table_one import TableOne, steering_columns
from mai_core.export.wording import filter_conditions, rows_text
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.segmentation import Segmentation
from mai_core.pipeline.verdict import stability_text
from mai_core.representations.embedding import DIMENSIONS
from mai_core.representations.mai.recipes import RECIPES

MAX_NAMED_COLUMNS = 30
FILLED_FROM_ROW = "were imputed from the rest of the row by latent class models"
FILLED_PLAINLY = "took their column's mean or its commonest category"
LEFT_OUT = "were left out of their row's comparison with each cluster"
WEIGHTED_FIT_TEXT = (
    "the summaries and the fit. Checks of the clusters used rows drawn in proportion to it, and no more of them than "
    "the effective sample size."
)
MISSING_VALUES = {
    "guide": FILLED_FROM_ROW,
    "latent-class": LEFT_OUT,
    "k-prototypes": LEFT_OUT,
    "gower": "added their column's mean difference to each distance",
    "category-distance": "were a category of their own, or took the mean in a continuous column",
}


def methods_text(view: Shareable, table: TableOne) -> str:
    """Return the paragraph, without its references. `table` is the view's own first table."""
    segmentation = view.segmentation
    sentences = [
        *_rows(view),
        *_columns(view),
        *_method(segmentation),
        _number_of_clusters(segmentation),
        *_weighting(view),
        *_steering(view),
        *_verdict(segmentation),
        _only_column(view),
        _tests(table),
    ]
    return " ".join(filter(None, sentences))


def _rows(view: Shareable) -> list[str]:
    dataset = view.dataset
    steps = view.segmentation.steps
    rows = rows_text(view, len(dataset))
    if dataset.row_filter:
        rows += f" of {len(dataset.source.frame):,}"
    sentences = [f"We clustered {rows} with MAI Explorer {__version__}."]
    if rolling := steps.rolling:
        period = f", from {rolling.period}" if rolling.period else ""
        sentences.append(
            f"Each row summarises the log of one {quote_whole(dataset.titles[rolling.asked.per])}{period}."
        )
    if steps.joining:
        sentences.append(f"Columns of a second table were joined by {quote(steps.joining.key)}.")
    if conditions := filter_conditions(dataset):
        sentences.append(f"Rows were kept where {' and '.join(conditions)}.")
    if dataset.filtered_for_missing:
        sentences.append("Rows with a missing value there were excluded too.")
    if left_out := len(dataset.row_filter.left_out):
        sentences.append(f"The analyst excluded {count(left_out, 'row')}.")
    return sentences


def _columns(view: Shareable) -> list[str]:
    dataset = view.dataset
    pipeline = view.segmentation.fitted_pipeline
    features = pipeline.usable(dataset.features)
    specs = {name: dataset.shaped_specs[name] for name in features.frame}
    kinds = [spec.kind for spec in specs.values()]
    by_kind = ", ".join(f"{kinds.count(kind):,} {kind}" for kind in dict.fromkeys(kinds))
    names = view.nameable(list(specs))
    are_listed = len(names) == len(specs) <= MAX_NAMED_COLUMNS
    which = f": {quote_all_whole(dataset.titles[name] for name in names)}" if are_listed else ""
    sentences = [f"The clusters were formed from {count(len(kinds), 'column')} ({by_kind}){which}."]
    if weighted := [name for name in view.nameable(list(specs)) if specs[name].weight != 1]:
        listed = ", ".join(f"{quote_whole(dataset.titles[name])} {specs[name].weight:g}" for name in weighted)
        sentences.append(f"Columns had a weight of 1, except for {listed}.")
    if merged := [name for name in view.nameable(list(specs)) if specs[name].applied_merges]:
        sentences.append(f"Some categories of {quote_all_whole(dataset.titles[name] for name in merged)} were merged.")
    if models := {model.name for name, model in dataset.text_models.items() if name in specs}:
        sentences.append(f"Text was encoded by the pretrained model {quote_all_whole(sorted(models))}.")
    if features.preparation.by_pattern:
        sentences.append(f"Each row's overall level was taken out of {len(features.preparation.by_pattern)} columns.")
    if not set(features.preparation.centred) <= set(features.preparation.by_pattern):
        sentences.append("Ratings were standardised within each row.")
    sentences += [CHOICES[name].summary for name in dataset.automatic_notes if name != WEIGHTED_FIT]

    is_missing = features.frame.isna().to_numpy()
    if not is_missing.any():
        return [*sentences, "No clustered value was missing."]
    share = percent(float(np.mean(is_missing)))
    return [*sentences, f"No row was dropped for missing values ({share} of cells), which {_treatment(pipeline)}."]


def _treatment(pipeline: Pipeline) -> str:
    if METHODS[pipeline.method].is_mai and RECIPES[pipeline.settings.recipe].guided:
        return FILLED_FROM_ROW
    return MISSING_VALUES.get(pipeline.method, FILLED_PLAINLY)


def _method(segmentation: Segmentation) -> list[str]:
    pipeline = segmentation.fitted_pipeline
    method = method_text(pipeline.method, pipeline.settings)
    seed = f"with the seed {pipeline.settings.random_state}"
    if METHODS[pipeline.method].makes_vectors:
        algorithm = algorithm_text(pipeline.grouping.algorithm)
        reduced = f", reduced to at most {DIMENSIONS} principal axes" if segmentation.embedding.axes is not None else ""
        sentences = [f"Rows were represented by {method}{reduced} and clustered by {algorithm}, {seed}."]
    else:
        sentences = [f"The method was {method}, {seed}."]
    if min_size := segmentation.pipeline.grouping.min_size:
        sentences.append(f"The minimum size of a cluster was {min_size}.")
    sampled = len(segmentation.dataset.features.sample)
    if sampled < len(segmentation.dataset):
        sentences.append(f"The clusters were fitted to a random {sampled:,} rows, and the others were then assigned.")
    return sentences


def _number_of_clusters(segmentation: Segmentation) -> str:
    asked = segmentation.pipeline
    grouping = segmentation.partition.grouping
    advice = segmentation.advice
    if segmentation.is_taught and not asked.used_grouping.k:
        return f"The number of clusters, {grouping.k}, was that of the groups among the examples."
    if not asked.takes_k:
        used = [f"{name} = {value:.3g}" for name in ("eps", "min_rows") if (value := getattr(grouping, name))]
        settings = f" ({', '.join(used)})" if used else ""
        noise = count(int((segmentation.labels < 0).sum()), "row")
        return f"The algorithm{settings} found the number of clusters itself, and left {noise} in none."
    if asked.grouping.k and not segmentation.k_from_range:
        return f"The number of clusters, {asked.grouping.k}, was set by the analyst."
    tried = f" from {advice.ks[0]} to {advice.ks[-1]}" if advice else ""
    return (
        f"The number of clusters, {grouping.k}, was the best{tried} by a score that combines the silhouette "
        "(Rousseeuw, 1987), the variance explained and the information shared with the columns."
    )


def _weighting(view: Shareable) -> list[str]:
    dataset = view.dataset
    what = WEIGHTED_FIT_TEXT if dataset.is_fit_weighted else "the summaries, but not the fit."
    return [
        f"The survey weight {quote_whole(dataset.titles[name])} weighted {what}"
        for name in dataset.columns("row-weight")
    ]


def _steering(view: Shareable) -> list[str]:
    segmentation = view.segmentation
    sentences = []
    if examples := segmentation.examples:
        sources = [view.dataset.titles[name] for name in view.nameable(steering_columns(segmentation))]
        source = f", which follow {quote_all_whole(sources)}" if sources else ""
        groups = count(len({example.group for example in examples}), "group")
        sentences.append(f"The final clusters were learned from {count(len(examples), 'example')} of {groups}{source}.")
    if edits := segmentation.edits:
        splits = sum(len(edit) == 1 for edit in edits)
        made = [count(number, noun) for noun, number in (("split", splits), ("merge", len(edits) - splits)) if number]
        left = count(len(segmentation.partition.clusters), "cluster")
        sentences.append(f"The analyst then made {' and '.join(made)}, which left {left}.")
    return sentences


def _verdict(segmentation: Segmentation) -> list[str]:
    verdict = segmentation.verdict
    if not verdict:
        return ["Whether the clusters are real was not checked."]
    found = f"The verdict was “{verdict.headline.lower()}”: {verdict.summary}."
    if not verdict.evidence:
        return [found]
    return [
        "The clusters were set against those of shuffled data and of data with no groups, and refitted on 80% of the "
        f"rows, where the mean adjusted Rand index was {stability_text(verdict.stability)}.",
        found,
        segmentation.verdict_scope,
    ]


def _only_column(view: Shareable) -> str:
    title = view.only_column
    return f"The column {quote_whole(title)} alone gave nearly the same clusters." if title else ""


def _tests(table: TableOne) -> str:
    if not table.tests:
        return "The clusters are described without tests."
    tests = " or ".join(table.tests)
    return f"Only columns that took no part in the clustering were compared between the clusters, by {tests}."
