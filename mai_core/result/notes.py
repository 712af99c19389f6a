"""What a reader should know about an answer, as sentences. Every front end shows these same ones."""

import shlex

from mai_core.base.errors import count, quote
from mai_core.data.automatic.choices import CHOICES, MISSING_CODES
from mai_core.data.dataset import Dataset, cautions
from mai_core.data.logs.guessing import log_note, repeated_id
from mai_core.data.offers import offer_notes
from mai_core.explain.warnings.bands import Bands
from mai_core.explain.wording import share_text
from mai_core.export.shareable import Shareable
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.segmentation import Segmentation
from mai_core.pipeline.steering import lesson_for
from mai_core.pipeline.verdict import Verdict
from mai_core.representations.base import fit_warnings, narrowing_note
from mai_core.result.stages import Stages


def input_warnings(stages: Stages) -> list[str]:
    """Doubts about the table and the choices, which need none of the answer's costly parts."""
    dataset = stages.dataset
    doubts = [doubt.text for doubt in dataset.open_doubts]
    taken = [_with_way_back(MISSING_CODES, dataset.missing_codes_note)] if dataset.missing_codes_note else []
    return [*_lesson_notes(stages), *_log_notes(dataset), *taken, *doubts, *stages.asking_notes, *dataset.warnings]


def column_notes(dataset: Dataset) -> list[str]:
    """The choices that were made for the user and the kinds that are on offer, each with the flag that changes it."""
    made = [_with_way_back(name, note) for name, note in dataset.automatic_notes.items()]
    return _log_notes(dataset) + made + offer_notes(dataset)


def _with_way_back(choice: str, note: str) -> str:
    return f"{note} To stop this, turn it off, as with {quote(f'--turn-off {choice}')}."


def _log_notes(dataset: Dataset) -> list[str]:
    """Say so if the table looks like a log that was not rolled up."""
    per = repeated_id(dataset.source)
    if per is None:
        return []
    flag = quote(f"--per {shlex.quote(per)}", len(per) + 40)
    return [f"{log_note(dataset.source, per)} For one row for each ID, roll it up, as with {flag}."]


def departures(stages: Stages) -> list[str]:
    """The ways in which the work had to depart from what was asked, which need no costly part either."""
    notes = [
        *fit_warnings(stages.clusters.embedding.model),
        _text_note(stages),
        _shortfall_note(stages),
        _size_note(stages),
    ]
    return [note for note in notes if note]


def cluster_warnings(stages: Stages) -> list[str]:
    """Reasons to doubt what the clusters mean. The verdict's are among them once it has been worked out."""
    return _cluster_warnings(stages, stages.clusters.verdict)


def _cluster_warnings(stages: Stages, verdict: Verdict | None) -> list[str]:
    segmentation = stages.clusters
    profiles = stages.profiles.get()
    one_column = verdict.warning(stages.dataset.titles) if verdict and not segmentation.is_steered else None
    repeats = verdict.repeats_note if verdict else None
    bands = telling_bands(stages)
    level = bands and f"{bands.words} To see what else sets rows apart, group by pattern."
    warnings = [
        narrowing_note(segmentation.embedding.model),
        _text_note(stages),
        _shortfall_note(stages),
        _size_note(stages),
        one_column,
        repeats,
        *profiles.missing_warnings,
        profiles.style_warning or level,
    ]
    return [warning for warning in warnings if warning]


def telling_bands(stages: Stages) -> Bands | None:
    """Clear clusters are real groups even if they lie along one level, so only weak ones are called bands."""
    verdict = stages.clusters.verdict
    return stages.profiles.get().bands if verdict and verdict.word == "weak" else None


def filter_note(dataset: Dataset) -> str:
    """Say how many rows the filter drops for a missing value, since its conditions do not show that."""
    rows = dataset.filtered_for_missing
    return f"The filter also leaves out {count(rows, 'row')} with no value to compare." if rows else ""


def all_notes(stages: Stages) -> list[str]:
    """Every repair, doubt and warning, in the order in which the work met them."""
    dataset = stages.dataset
    notes = [
        *_lesson_notes(stages),
        *dataset.notes,
        filter_note(dataset),
        *stages.asking_notes,
        *dataset.warnings,
        *column_notes(dataset),
        *_fit_notes(stages, stages.clusters.verdict),
        stages.profiles.get().outliers.note,
    ]
    return [note for note in dict.fromkeys(notes) if note]


def shareable_notes(stages: Stages, view: Shareable) -> list[str]:
    """The notes for other people, which quote no cell and point to no row."""
    dataset = stages.dataset
    notes = [
        *stages.asking_notes,
        *cautions(dataset, may_quote_cells=False),
        *_log_notes(dataset),
        *(_with_way_back(name, CHOICES[name].summary) for name in dataset.automatic_notes),
        *offer_notes(dataset),
        *_fit_notes(stages, view.segmentation.verdict),
    ]
    if dataset.notes:
        notes.append(f"Reading the file gave {count(len(dataset.notes), 'note')}. `mai columns` prints what they say.")
    return [note for note in dict.fromkeys(notes) if note and view.may_say(note)]


def _fit_notes(stages: Stages, verdict: Verdict | None) -> list[str]:
    segmentation = stages.clusters
    return [
        _weight_note(stages),
        *getattr(segmentation.embedding.model, "notes_", []),
        *departures(stages),
        segmentation.steering_note,
        _bic_note(stages),
        *_cluster_warnings(stages, verdict),
    ]


def _lesson_notes(stages: Stages) -> list[str]:
    examples = stages.clusters.examples
    return lesson_for(stages.dataset, examples).notes if examples else []


def _text_note(stages: Stages) -> str:
    return METHODS[stages.clusters.pipeline.method].text_note(stages.dataset.features, stages.dataset.titles)


def _shortfall_note(stages: Stages) -> str:
    """Say so if the examples or the method left no rows for some of the clusters that were asked for."""
    segmentation = stages.clusters
    asked = segmentation.partition.grouping.k
    made = _count_before_edits(segmentation)
    if not asked or made >= asked:
        return ""
    if not segmentation.is_taught:
        if segmentation.pipeline.grouping.min_size:  # which has a note of its own
            return ""
        return (
            f"k is {asked}, but {segmentation.pipeline.clusterer.title} found rows for only {count(made, 'cluster')}. "
            "For more, split a cluster or choose another method."
        )
    return (
        f"k is {asked}, but the examples leave rows for only {count(made, 'cluster')}, since each example stays in its "
        "group. Give fewer rows as examples, or split a cluster."
    )


def _count_before_edits(segmentation: Segmentation) -> int:
    return segmentation.partition.count - sum(len(edit) == 1 for edit in segmentation.edits)


def _size_note(stages: Stages) -> str:
    """Say why a minimum size left fewer clusters than were asked for, or did not hold."""
    segmentation = stages.clusters
    minimum = segmentation.min_size
    if not minimum:
        return ""
    size = segmentation.pipeline.grouping.min_size
    partition = segmentation.partition
    if segmentation.is_taught:
        is_small = minimum.are_too_small(segmentation.labels, partition.count)
        small = ", ".join(str(cluster) for cluster in partition.clusters if is_small[cluster])
        lead = f"Taught groups follow your examples, and not the minimum size of {size}."
        return small and f"{lead} Smaller than that: cluster {small}."
    made = _count_before_edits(segmentation)
    asked = partition.grouping.k
    if asked is None:
        return ""
    if asked == 1 and segmentation.pipeline.needs_k:
        return f"No two clusters of at least {size} were found, so there is only one. Lower the minimum size."
    if made >= asked:
        return ""
    reason = "no more of that size were found; rows that are alike stay together"
    if asked > minimum.max_clusters:
        reason = f"the table has room for only {minimum.max_clusters} of that size"
    return (
        f"k is {asked}, but the minimum size of {size} leaves {count(made, 'cluster')}, since {reason}. Lower k "
        "or the minimum size."
    )


def _weight_note(stages: Stages) -> str:
    if stages.dataset.row_weights is None:
        return ""
    shares = ", ".join(f"{share_text(each.share)} in cluster {each.cluster}" for each in stages.profiles.get().clusters)
    unweighted = "The counts of rows" if stages.dataset.is_fit_weighted else "The fit and the counts of rows"
    return f"Shares and profiles are weighted by the survey weight: {shares}. {unweighted} are not."


def _bic_note(stages: Stages) -> str:
    advice = stages.clusters.advice
    if not advice or not advice.bic:
        return ""
    listed = "; ".join(f"{k}: {bic:,.0f}" for k, bic in zip(advice.ks, advice.bic, strict=True))
    return f"BIC by k, where the lowest is best. {listed}."
