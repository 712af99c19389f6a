"""The one owner of an answer: its clusters, verdict, names, warnings, profiles, map and files."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mai_core.base.errors import InputError, quote
from mai_core.base.memo import Memo
from mai_core.base.progress import Progress, meanwhile, part, silent
from mai_core.clustering.base import NOISE
from mai_core.data.dataset import Dataset
from mai_core.explain.profiles.clusters import Profiles, describe
from mai_core.explain.profiles.naming import with_suggested_names
from mai_core.explain.rules.scores import Scores, rules_for_query
from mai_core.explain.rules.tree import Tree, default_tree, grow_trees
from mai_core.export.shareable import Shareable
from mai_core.maps.tsne import Map, make_map
from mai_core.pipeline.confidence import confidence_columns
from mai_core.pipeline.names import TypedNames, cluster_columns
from mai_core.pipeline.pipeline import score
from mai_core.pipeline.refits import ValidationRefits
from mai_core.pipeline.segmentation import Edit, Segmentation, segment
from mai_core.pipeline.steering import edited, taught, taught_names, with_groups_renamed
from mai_core.pipeline.verdict import Verdict
from mai_core.project.contents import Entry, Findings, Project
from mai_core.request.request import Request


@dataclass(eq=False)
class _Groundwork:
    """The parts that no edit or name changes. Answers that follow from one another share them."""

    automatic: Segmentation | None  # the clusters before any steering
    verdict: Verdict | None
    map: Map | None


class Answer:
    """Costly parts are worked out on first use, and report their progress. `Result` is its face in Python.

    `asking_notes` are about how the request was put, such as columns that a guess left out.
    """

    def __init__(self, entry: Entry, asking_notes: Sequence[str] = ()) -> None:
        self._entry = entry
        self.asking_notes = list(asking_notes)
        segmentation = entry.segmentation
        automatic = None if segmentation.is_steered else segmentation
        self._groundwork = _Groundwork(automatic, segmentation.verdict, entry.map)
        self._parts = Memo()  # those that an edit changes, and a name does not

    @classmethod
    def to(
        cls, request: Request, asking_notes: Sequence[str] = (), progress: Progress = silent, judged: bool = False
    ) -> "Answer":
        """Carry out a request. If it is to be `judged` at once, the verdict's refits run beside the fit."""
        fit = _fitted_and_judged if judged else _fitted
        answer = cls(Entry(with_suggested_names(fit(request, progress))), asking_notes)
        if request.examples:
            answer = answer._with(with_suggested_names(taught(answer.segmentation, request.examples)))
        for edit in request.edits:
            answer = answer.edited(edit)
        return answer.renamed(request.names)

    @property
    def segmentation(self) -> Segmentation:
        """The clusters, with their verdict if that has been worked out."""
        if self._entry.segmentation.verdict is not self._groundwork.verdict:
            judged = replace(self._entry.segmentation, verdict=self._groundwork.verdict)
            self._entry = replace(self._entry, segmentation=judged)
        return self._entry.segmentation

    @property
    def dataset(self) -> Dataset:
        """The table that was clustered. Raises for a model alone."""
        if self.segmentation.dataset is None:
            raise InputError(
                "This model was saved without its rows, so it can only assign new ones. Open the whole project."
            )
        return self.segmentation.dataset

    @property
    def request(self) -> Request:
        return Request.of(self.segmentation)

    @property
    def names(self) -> dict[int, str]:
        return self.segmentation.names

    def labels_of_file(self) -> np.ndarray:
        """The cluster of each of the file's rows. One that was left out gets −1, as noise does."""
        labels = np.full(len(self.dataset.source.frame), NOISE)
        labels[self.dataset.kept] = self.segmentation.labels
        return labels

    # Costly parts

    def verdict(self, progress: Progress = silent, trial: ValidationRefits | None = None) -> Verdict:
        """Whether the automatic clusters are real. A caller that has their `trial` passes it."""
        if self._groundwork.verdict is None:
            self._groundwork.verdict = self._automatic().judge(progress, trial)
        return self._groundwork.verdict

    def map(self, progress: Progress = silent) -> Map:
        if self._groundwork.map is None:
            self._groundwork.map = make_map(self._with_rows().map_points(), progress)
        return self._groundwork.map

    def profiles(self, progress: Progress = silent) -> Profiles:
        segmentation = self.segmentation

        def work() -> Profiles:
            medoids = segmentation.partition.rule.innermost.central_rows.tolist()
            return describe(self.dataset, segmentation.labels, segmentation.points, medoids)

        return self._parts.get("profiles", work)

    def scores(self, progress: Progress = silent) -> dict[str, float]:
        dataset = self.dataset
        segmentation = self.segmentation
        return self._parts.get(
            "scores", lambda: score(dataset, segmentation.embedding, segmentation.partition, segmentation.truth)
        )

    def trees(self, progress: Progress = silent) -> dict[int, Tree]:
        """A decision tree of each depth."""
        return self._parts.get("trees", partial(grow_trees, self._with_rows(), progress))

    def tree(self, depth: int | None = None, progress: Progress = silent) -> Tree:
        """The tree of that depth, or else the suggested one."""
        trees = self.trees(progress)
        return trees.get(depth or 0) or default_tree(trees)

    def query_rules(self, progress: Progress = silent) -> Tree | Scores:
        """What the SQL follows: the suggested tree, unless that is too often wrong."""
        trees = self.trees(part(progress, 0, 0.3))
        return self._parts.get(
            "query rules", partial(rules_for_query, self.segmentation, trees, part(progress, 0.3, 1))
        )

    def confidence(self, progress: Progress = silent) -> dict[str, np.ndarray]:
        """Each kept row's confidence and second cluster."""
        frame = self.dataset.features.frame
        work = partial(confidence_columns, self.segmentation, frame, self.segmentation.labels, progress)
        return self._parts.get("confidence", work)

    def _with_rows(self) -> Segmentation:
        assert self.dataset
        return self.segmentation

    def _automatic(self) -> Segmentation:
        if self._groundwork.automatic is None:  # a file holds only its partition
            steered = self.segmentation
            partition = self._entry.findings.get(steered.pipeline.method, Findings()).partition
            self._groundwork.automatic = segment(self.dataset, steered.pipeline, silent, steered.embedding, partition)
        return self._groundwork.automatic

    # Other answers that follow from this one

    def edited(self, edit: Edit, progress: Progress = silent) -> "Answer":
        """The answer after a split or a merge. A typed name stays on a cluster that is still plainly the same."""
        dataset = self.dataset
        before = self.segmentation
        typed = TypedNames().given(dataset, before.partition.labels, before.typed_names)
        after = with_suggested_names(edited(before.with_typed_names({}), edit, progress))
        return self._with(after).following(typed)

    def following(self, typed: TypedNames) -> "Answer":
        """The answer with these names on the clusters that they match. A taught cluster keeps its group's name."""
        segmentation = self.segmentation
        names = typed.of(self.dataset, segmentation.partition.labels) | taught_names(segmentation)
        return self._with(segmentation.with_typed_names(names))

    def renamed(self, names: Mapping[int, str]) -> "Answer":
        """The answer with these clusters renamed. An empty name brings the suggested one back."""
        segmentation = self.segmentation
        clusters = segmentation.partition.clusters
        for cluster in names:
            if cluster not in clusters:
                raise InputError(
                    f"There is no cluster {quote(cluster)} to name. The clusters are {', '.join(map(str, clusters))}."
                )
        asked = {int(cluster): str(name or "") for cluster, name in names.items()}
        groups = taught_names(segmentation)
        if new_groups := {groups[cluster]: name for cluster, name in asked.items() if cluster in groups}:
            segmentation = replace(segmentation, examples=with_groups_renamed(segmentation.examples, new_groups))
        typed = {
            cluster: name
            for cluster, name in (segmentation.typed_names | asked).items()
            if name.strip() and cluster not in groups
        }
        suggested = (segmentation.suggested_names or {}) | taught_names(segmentation)
        return self._with(replace(segmentation, suggested_names=suggested).with_typed_names(typed))

    def completed_by(self, entry: Entry) -> "Answer":
        """The answer of an entry for the same clusters, which brings parts that were worked out elsewhere."""
        answer = Answer(entry, self.asking_notes)
        answer._parts = self._parts
        return answer

    def _with(self, segmentation: Segmentation) -> "Answer":
        answer = copy.copy(self)
        answer._entry = replace(self._entry, segmentation=segmentation)
        if segmentation.partition is not self.segmentation.partition:
            answer._parts = Memo()
        return answer

    # What is handed over

    def row_columns(self, named: bool, confident: bool = False, progress: Progress = silent) -> dict[str, np.ndarray]:
        """The columns that an export adds to the kept rows: the cluster, and if asked its name and confidence."""
        columns = cluster_columns(self.segmentation.labels, self.names)
        if not named:
            del columns["cluster_name"]
        if confident:
            columns |= self.confidence(progress)
        return columns

    def entry(self) -> Entry:
        """The answer as it is saved, with every part that has been worked out and can be."""
        segmentation = self.segmentation
        method = segmentation.pipeline.method
        own = replace(self._entry.findings.get(method, Findings()))
        if segmentation.is_steered and self._groundwork.automatic:
            own.partition = self._groundwork.automatic.partition
        entry = replace(self._entry, findings=self._entry.findings | {method: own})
        if self._groundwork.map:
            entry.map = self._groundwork.map
        return entry

    def project(self, kept: Iterable[Entry] = ()) -> Project:
        """What a .mai file holds: the answer beside any `kept` ones."""
        return Project.of(self.entry(), kept)

    def shareable(self) -> Shareable:
        """The view from which everything for other people is written."""
        return Shareable(self._with_rows(), self.profiles, self.tree)


def _fitted(request: Request, progress: Progress) -> Segmentation:
    return segment(request.dataset, request.pipeline, progress, ks=request.k_range)


def _fitted_and_judged(request: Request, progress: Progress) -> Segmentation:
    request.dataset.check()
    with meanwhile(partial(ValidationRefits, request.pipeline, request.dataset.features.checked)) as trial:
        automatic = _fitted(request, part(progress, 0, 0.7))
        progress(0.7, "Checking whether the clusters are real")
        return replace(automatic, verdict=automatic.judge(part(progress, 0.7, 1), trial.result()))
