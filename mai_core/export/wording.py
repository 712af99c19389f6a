"""What the workbook and the report both say about a segmentation. None of it quotes an individual row."""

import re
from dataclasses import replace

from mai_core.base.errors import count, quote
from mai_core.data.automatic.choices import CHOICES
from mai_core.data.dataset import Dataset
from mai_core.data.logs.rolling import about
from mai_core.data.logs.summaries import definition
from mai_core.explain.profiles.clusters import drivers
from mai_core.explain.profiles.table import LEGEND, SIGNIFICANCE
from mai_core.explain.rules.tree import Tree
from mai_core.explain.wording import level_text, percent, quote_all_whole, quote_whole, readable
from mai_core.export.shareable import PROMISE, Shareable
from mai_core.figures.panels import NO_LETTERS, Letters
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.segmentation import Segmentation
from mai_core.pipeline.verdict import STABLE, Verdict

PLAIN_VERDICTS = {
    "clear": "These are distinct groups: they stand apart, and come back when the analysis is repeated.",
    "weak": "These are usable segments rather than natural groups: their borders are partly a matter of choice.",
    "none": "These segments are no better than arbitrary. Do not base decisions on them.",
}
FILE_ENDINGS = re.compile(r"\.[A-Za-z]\w{1,7}(\.gz|\.bz2|\.xz|\.zip)?$")  # as in .csv, .sas7bdat and .csv.gz
UNNAMED = "table"  # what a table is called if it came from no file
NAMED_COLUMNS = 4
MAX_LISTED_COLUMNS = 200


def report_title(view: Shareable) -> str:
    """The user's title, or else one that is made from the file's name."""
    return view.words.report_title or default_title(view)


def default_title(view: Shareable) -> str:
    segments = count(len(view.segmentation.partition.clusters), "segment")
    if view.rows_are != "rows":
        segments += f" of {view.rows_are}"
    if view.dataset.name == UNNAMED:
        return segments
    stem = FILE_ENDINGS.sub("", view.dataset.name) or view.dataset.name
    return f"{readable(level_text(readable(stem)))}: {segments}"


def rows_text(view: Shareable, number: int) -> str:
    """Write a number of rows in the user's word for them, of which only the plural is known."""
    if view.rows_are == "rows":
        return count(number, "row")
    return f"1 of the {view.rows_are}" if number == 1 else f"{number:,} {view.rows_are}"


def table_one_caption(view: Shareable) -> str:
    return f"Characteristics of the {view.rows_are}, overall and by cluster."


def what_was_grouped(view: Shareable) -> str:
    """The rows, the columns, and any filter and weight, in words for a newcomer."""
    segmentation = view.segmentation
    profiles = view.profiles
    dataset = view.dataset
    rows = rows_text(view, len(dataset))
    if conditions := filter_conditions(dataset):
        rows = f"The {rows} where {' and '.join(conditions)}, out of {len(dataset.source.frame):,},"
    elif dataset.row_filter:
        rows = f"{rows} out of {len(dataset.source.frame):,}"
    else:
        rows = f"All {rows}"
    ranked = drivers(dataset.features, segmentation.partition.labels).sort_values(ascending=False).index
    titles = [readable(dataset.titles[name]) for name in view.nameable(list(ranked))]
    columns = quote_all_whole(titles[:NAMED_COLUMNS]) if titles else "their columns"
    if len(titles) > NAMED_COLUMNS:
        columns = f"{len(titles):,} columns, above all {columns}"
    sentences = [f"{rows} were sorted into {count(len(profiles.clusters), 'segment')} by {columns}."]
    if rolling := segmentation.steps.rolling:
        period = f", from {rolling.period}" if rolling.period else ""
        each = f"Each row sums up the log of one {quote_whole(dataset.titles[rolling.asked.per])}"
        sentences.append(f"{each if view.rows_are == 'rows' else 'The figures sum up their records'}{period}.")
    if profiles.noise:
        sentences.append(f"Of the {view.rows_are}, {profiles.noise:,} fit no segment.")
    sentences += [
        f"Shares and averages are weighted by {quote_whole(dataset.titles[name])}."
        for name in dataset.columns("row-weight")
    ]
    return " ".join(sentences)


def filter_conditions(dataset: Dataset) -> list[str]:
    """Write the filter's conditions with their columns' titles."""
    return [str(replace(each, column=dataset.titles[each.column])) for each in dataset.row_filter.conditions]


def _listed(dataset: Dataset, columns: list[str]) -> str:
    listed = ", ".join(quote_whole(dataset.titles[name]) for name in columns[:MAX_LISTED_COLUMNS])
    return listed if len(columns) <= MAX_LISTED_COLUMNS else f"{listed} and {len(columns) - MAX_LISTED_COLUMNS:,} more"


def plain_verdict(view: Shareable, letters: Letters = NO_LETTERS) -> str:
    """How far to trust the segments, with no word of the method. They go by their `letters`, or else by number."""
    segmentation = view.segmentation
    verdict = segmentation.verdict
    if not verdict:
        return "Whether these groups are real had not been checked yet when this was written."
    sentences = [PLAIN_VERDICTS[verdict.word]]
    if segmentation.is_steered:
        sentences.append("That was checked before the analyst adjusted them.")
    if title := view.only_column:
        sentences.append(f"The column {quote_whole(readable(title))} alone gives nearly the same groups.")
    if view.profiles.bands and verdict.word == "weak":
        sentences.append("They are mostly lower and higher bands of one overall level.")
    stabilities = segmentation.stability(verdict)
    shaky = [letters.get(cluster, str(cluster)) for cluster in stabilities if stabilities[cluster] < STABLE]
    if shaky and verdict.word != "none":
        *others, last = shaky
        which = f"Segments {', '.join(others)} and {last}" if others else f"Segment {last}"
        sentences.append(f"{which} could come out differently if the analysis were repeated.")
    return " ".join(sentences)


def about_the_profile(view: Shareable) -> str:
    """How to read the profile table."""
    return f"{LEGEND} {PROMISE} {view.profiles.sample_note}".strip()


def about_the_rules(tree: Tree, letters: Letters) -> str:
    """How well the tree does, with no word of the method."""
    sentences = [f"These questions place about {percent(tree.agreement)} of new cases in their own segment."]
    if tree.missed:
        sentences.append(f"None of them leads to segment {' or '.join(letters[cluster] for cluster in tree.missed)}.")
    return " ".join([*sentences, "An empty cell answers no."])


def reworded_columns(view: Shareable) -> str:
    """List the columns that cards and tables word otherwise than the rules do."""
    columns = [view.profiles.columns[name] for name in view.nameable(list(view.profiles.columns))]
    reworded = [column for column in columns if _letters(column.heading) != _letters(column.title)]
    return "; ".join(f"{column.heading} is {quote_whole(column.title)}" for column in reworded[:MAX_LISTED_COLUMNS])


def _letters(title: str) -> str:
    return re.sub(r"[\W_]", "", title.lower())


def _reasons(view: Shareable) -> str:
    segmentation = view.segmentation
    profiles = view.profiles
    verdict = segmentation.verdict
    lines = [f"{verdict.headline}.", *verdict.reasons, segmentation.verdict_scope] if verdict else []
    return " ".join(
        line for line in [*lines, *profiles.missing_warnings, profiles.style_warning] if line and view.may_say(line)
    )


def _figures(verdict: Verdict | None) -> str:
    """The figures that decided the verdict."""
    if not verdict or not verdict.evidence:
        return ""
    columns = " in the continuous columns" if verdict.of_numbers_alone else ""
    return (
        f"Information shared with the columns is {verdict.shared:z.2f} nats a row, against "
        f"{verdict.shuffled_shared:z.2f} when they are shuffled. Separation{columns} is {verdict.separation:z.2f}, "
        f"against {verdict.blob_separation:z.2f} for data with no groups. Stability is {verdict.stability:z.2f}."
    )


def _who_chose_k(segmentation: Segmentation) -> str:
    if segmentation.is_steered:
        return "Chosen by the analyst"
    if segmentation.k_from_range and segmentation.advice:
        return f"Chosen from the data, between {segmentation.advice.ks[0]} and {segmentation.advice.ks[-1]}"
    return "Chosen by the analyst" if segmentation.pipeline.used_grouping.k else "Chosen from the data"


def _roll_up(view: Shareable) -> str:
    """What was rolled up, and what each of the columns means."""
    rolling = view.segmentation.steps.rolling
    if not rolling:
        return ""
    nameable = view.nameable([name for name, spec in view.dataset.specs.items() if spec.role != "ignore"])
    used = [derived for derived in rolling.columns if derived.name in nameable]
    definitions = [
        f"{quote_whole(view.dataset.titles[derived.name])} is {definition(derived, rolling)}." for derived in used
    ]
    return " ".join([about(rolling, len(view.dataset.source.frame)), *definitions])


def method(view: Shareable) -> dict[str, str]:
    """Describe how the segments were made, by heading."""
    segmentation = view.segmentation
    profiles = view.profiles
    dataset = view.dataset
    pipeline = segmentation.fitted_pipeline
    clustered = view.nameable(list(dataset.features.frame))
    features = dataset.features
    specs = dataset.shaped_specs
    rows_kept = filter_conditions(dataset)
    if dataset.row_filter.left_out:
        rows_kept.append(f"{len(dataset.row_filter.left_out):,} left out")
    taken = METHODS[pipeline.method].arguments(pipeline.settings)
    settings = {name: value for name, value in pipeline.settings.changed().items() if name in taken}
    settings |= {
        name: value
        for name in ("eps", "min_rows", "min_size")
        if (value := getattr(segmentation.partition.grouping, name))
    }
    samples = {"fitted on": len(features.sample), "described by": len(profiles.labels)}
    lines = {
        "Table": f"{dataset.name}, {count(len(dataset.source.frame), 'row')}",
        "Roll-up": _roll_up(view),
        "Joined": f"{quote(joining.file)}, by {quote(joining.key)}." if (joining := segmentation.steps.joining) else "",
        "Rows kept": "; ".join(rows_kept),
        "Method": f"{pipeline.title}, in MAI Explorer. It works on {METHODS[pipeline.method].about}.",
        "Number of segments": f"{len(segmentation.partition.clusters)}. {_who_chose_k(segmentation)}.",
        "Verdict": _reasons(view),
        "Evidence": _figures(segmentation.verdict),
        "Marks in the profile": SIGNIFICANCE if profiles.described else "",
        "Steering": segmentation.steering_note.removesuffix(" Scores leave the examples out."),
        "Clustered on": _listed(dataset, clustered),
        "Described only": _listed(dataset, view.nameable(profiles.described)),
        "Column weights": ", ".join(
            f"{quote_whole(dataset.titles[name])} {specs[name].weight:g}"
            for name in clustered
            if specs[name].weight != 1
        ),
        "Chosen automatically": " ".join(CHOICES[name].summary for name in dataset.automatic_notes),
        "Overall level": "Taken out of the numbers and ratings." if features.preparation.by_pattern else "",
        "Survey weight": "".join(
            f"{quote_whole(dataset.titles[name])} weights shares and profiles, "
            + ("and the fit." if dataset.is_fit_weighted else "not the fit.")
            for name in dataset.columns("row-weight")
        ),
        "Samples": " ".join(
            f"Segments are {what} a random {rows:,} rows." for what, rows in samples.items() if rows < len(dataset)
        ),
        "Settings": ", ".join(
            f"{name} = {value}"
            for name, value in (settings | {"seed": pipeline.settings.random_state}).items()
            if name != "random_state"
        ),
    }
    return {heading: text for heading, text in lines.items() if text}
