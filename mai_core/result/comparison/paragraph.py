"""A methods paragraph for a paper: the version, the settings and the references."""

from mai_core import __version__
from mai_core.base.errors import count, quote
from mai_core.export.references import algorithm_text, method_text, with_references
from mai_core.export.wording import filter_conditions
from mai_core.maps.tsne import SCALES, USUAL_SCALE
from mai_core.pipeline.registry import METHODS
from mai_core.representations.embedding import DIMENSIONS
from mai_core.result.comparison.entrants import Entrant, MethodEntrant
from mai_core.result.comparison.scoreboard import Scoreboard, listed


def methods_paragraph(board: Scoreboard, scale: str = USUAL_SCALE) -> str:
    """Return the paragraph as plain text, followed by the references that it cites."""
    compared = listed([_described(each) for each in board.entrants])
    is_tsne = SCALES[scale].wide_share is not None
    maps = "t-SNE (van der Maaten and Hinton, 2008)" if is_tsne else "the first two principal axes"
    sentences = [
        f"We used MAI Explorer {__version__} on {_table(board)}.",
        f"We compared {compared}.",
        _clustering(board) + _weighting(board),
        _scoring(board),
        _seeds(board),
        f"Maps are {maps}, and were rotated or reflected to match one another.",
    ]
    return with_references(" ".join(sentences))


def _table(board: Scoreboard) -> str:
    dataset = board.stages.dataset
    features = dataset.features
    rows = count(len(dataset), "row")
    if dataset.row_filter:
        rows += f" of {len(dataset.source.frame):,}"
    if conditions := filter_conditions(dataset):
        rows += f", where {listed([quote(condition, 200) for condition in conditions])}"
    columns = f"{len(features.continuous)} continuous and {len(features.categorical)} categorical columns"
    return f"{quote(dataset.name)} ({rows}; {columns})"


def _described(entrant: Entrant) -> str:
    """Name an entrant, with its source and the settings that bear on it."""
    if entrant.is_own:
        return f"{quote(entrant.title)} ({'vectors' if entrant.has_vectors else 'clusters'} made elsewhere)"
    assert isinstance(entrant, MethodEntrant)
    return method_text(entrant.method, entrant.pipeline.settings)


def _clustering(board: Scoreboard) -> str:
    stages = board.stages
    grouping = stages.pipeline.grouping
    algorithm = algorithm_text(grouping.algorithm)
    lead = METHODS[stages.lead].title
    if stages.asked.takes_k:
        how = f"with k = {stages.k}" + (f", as recommended for {lead}" if stages.asked.needs_k else "")
    else:
        typed = [f"{name} = {value}" for name in ("eps", "min_rows") if (value := getattr(grouping, name))]
        how = "with the settings suggested for each" + (f", but {listed(typed)} for {lead}" if typed else "")
    if grouping.min_size:
        how += f", and a minimum size of {grouping.min_size}"
    sampled = len(stages.dataset.features.sample)
    sample = f" Clusters were fitted to a random {sampled:,} rows." if sampled < len(stages.dataset) else ""
    return f"Vectors were reduced to at most {DIMENSIONS} principal axes and clustered by {algorithm}, {how}.{sample}"


def _weighting(board: Scoreboard) -> str:
    dataset = board.stages.dataset
    if not dataset.is_fit_weighted:
        return ""
    weight = quote(dataset.titles[dataset.columns("row-weight")[0]])
    return (
        f" In every fit, rows were repeated in proportion to the survey weight {weight}; the scores count each row "
        "once."
    )


def _scoring(board: Scoreboard) -> str:
    dataset = board.stages.dataset
    ch = "We report the Calinski-Harabasz index (CH; Caliński and Harabasz, 1974)"
    alike = "in each method's full vectors, before any shrinkage towards centres"
    if not dataset.label:
        return f"{ch} of the clusters, over {count(len(dataset.map_rows), 'row')}, {alike}."
    return (
        f"{ch} of the classes in {quote(dataset.titles[dataset.label])}, {alike}, and the clusters' adjusted mutual "
        "information with those classes (AMI; Vinh et al., 2010), normalised by the larger entropy. The classes took "
        "no part in any fit."
    )


def _seeds(board: Scoreboard) -> str:
    seeds = listed([str(seed) for seed in board.scores["seed"].unique()])
    if board.seeds == 1:
        return f"The figures are of one run, with the seed {seeds}."
    unfinished = "" if board.is_complete else " Not every run had finished when this was written."
    return (
        f"The figures are means and ranges over the seeds {seeds}, which vary the training and the clustering but not "
        f"the rows.{unfinished}"
    )
