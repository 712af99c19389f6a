"""The parts of one answer, scheduled as background jobs. What they are is `Answer`'s business."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from mai_core.base.jobs import Job, Result
from mai_core.base.progress import Progress, part
from mai_core.clustering.base import Partition
from mai_core.explain.profiles.clusters import Profiles
from mai_core.explain.profiles.dendrogram import Dendrogram, dendrogram_of
from mai_core.explain.profiles.naming import with_suggested_names
from mai_core.explain.rules.scores import Scores
from mai_core.explain.rules.tree import Tree
from mai_core.maps.tsne import USUAL_SCALE, Map
from mai_core.pipeline.alternatives import Alternative, other_groupings
from mai_core.pipeline.refits import ValidationRefits
from mai_core.pipeline.segmentation import Edit, Segmentation, segment
from mai_core.pipeline.steering import edited, group_names, taught
from mai_core.pipeline.verdict import Verdict
from mai_core.project.contents import Entry
from mai_core.representations.embedding import Embedding
from mai_core.request.request import Request
from mai_core.result.answer import Answer
from mai_core.workspace.cache import Key, Results
from mai_core.workspace.methods import MethodJobs, at_scale
from mai_core.workspace.training.run import Run

Edits = tuple[Edit, ...]


class Analysis(MethodJobs):
    """The lead method's clusters after the request's examples, and after those of `all_edits` that belong to them."""

    def __init__(
        self, results: Results, request: Request, run: Run | None, all_edits: Mapping[Hashable, Edits] | None = None
    ) -> None:
        super().__init__(results, request, run)
        self.examples = request.examples
        self._all_edits = all_edits or {}

    @property
    def basis(self) -> Hashable:
        """What edits belong to: the clusters before any edit, however their k came about and their groups are named."""
        names = group_names(self.examples)
        groups = tuple((row, names.index(group)) for row, group in self.examples)
        grouping = self.pipeline(self.lead).grouping
        if self.examples:
            grouping = replace(grouping, k=self.asked.used_grouping.k or len(names))
        seed = self.asked.settings.random_state
        return self.key("embedding", self.lead), self.lead, grouping, seed, groups, self.weighting

    @property
    def edits(self) -> Edits:
        """Looked up afresh, since the recommended k that they belong to may have arrived just now."""
        return self._all_edits.get(self.basis, ())

    def segmentation_key(self, edits: Edits | None = None) -> Key:
        """The key of the clusters with all the edits, or only these, under their suggested names."""
        edits = self.edits if edits is None else edits
        if not edits and not self.examples:
            return self._automatic_key
        return Key("steered", (self.basis, self.examples, edits, self._behind_names))

    @property
    def _automatic_key(self) -> Key:
        return Key("segmentation", (self.key("partition", self.lead), self._behind_names))

    @property
    def _behind_names(self) -> Hashable:
        """The survey weight and the columns' titles change no cluster, but they change the names that are suggested."""
        titles = tuple((name, spec.title) for name, spec in self.dataset.specs.items() if spec.title and spec.is_used)
        return self.dataset.weighting_key, titles

    def part_key(self, kind: str) -> Key:
        """The key of anything that describes the present clusters."""
        return Key(kind, (self.segmentation_key(), self.dataset.key))

    @property
    def taught_map_key(self) -> Key:
        return Key("taught map", self.basis)

    def automatic(self) -> Job[Segmentation]:
        def work(progress: Progress, embedding: Embedding, partition: Partition) -> Segmentation:
            return with_suggested_names(segment(self.dataset, self.asked, progress, embedding, partition))

        return self.results.get(self._automatic_key, Job("Assigning the rows", work, *self._fitted(self.lead)))

    def segmentation(self, edits: Edits | None = None) -> Job[Segmentation]:
        """The clusters with all the edits, or only these. Each builds on the last, so undo and redo cost nothing."""
        edits = self.edits if edits is None else edits
        if not edits and not self.examples:
            return self.automatic()
        key = self.segmentation_key(edits)
        if known := self.results.finished(key):  # as from a project, which lacks the steps before
            return self.results.get(key, Job.holding(known))

        def edit(progress: Progress, before: Segmentation) -> Segmentation:
            return with_suggested_names(edited(before, edits[-1], progress))

        def teach(progress: Progress, automatic: Segmentation) -> Segmentation:
            return with_suggested_names(taught(replace(automatic, pipeline=self.asked), self.examples, progress))

        if edits:
            return self.results.get(key, Job("Editing", edit, self.segmentation(edits[:-1])))
        return self.results.get(key, Job("Teaching", teach, self.automatic()))

    def as_asked(self, segmentation: Segmentation) -> Segmentation:
        """Clusters that an equal fit gave earlier, with the present request's own pipeline and columns."""
        if segmentation.pipeline.grouping != self.asked.grouping:
            segmentation = replace(segmentation, k_from_range=False)
        return replace(segmentation, pipeline=self.asked).described_by(self.dataset)

    def answer_of(self, segmentation: Segmentation) -> Answer:
        """The one answer that holds the parts of the present clusters, once those are done."""
        answer = Answer(Entry(self.as_asked(segmentation)))
        return self.results.get(self.part_key("answer"), Job.holding(answer)).result

    def _part(self, kind: str, title: str, make: Callable[[Answer, Progress], Result]) -> Job[Result]:
        def work(progress: Progress, segmentation: Segmentation) -> Result:
            return make(self.answer_of(segmentation), progress)

        return self.results.get(self.part_key(kind), Job(title, work, self.segmentation()))

    def profiles(self) -> Job[Profiles]:
        return self._part("profiles", "Describing the clusters", Answer.profiles)

    def trees(self) -> Job[dict[int, Tree]]:
        return self._part("trees", "Growing the tree", Answer.trees)

    def query_rules(self) -> Job[Tree | Scores]:
        return self._part("query rules", "Preparing the query", Answer.query_rules)

    def dendrogram(self) -> Job[Dendrogram | None]:
        return self._part("dendrogram", "Naming the branches", lambda answer, _: dendrogram_of(answer.segmentation))

    def confidence(self) -> Job[dict[str, np.ndarray]]:
        return self._part("confidence", "Weighing each row", Answer.confidence)

    def own_scores(self) -> Job[dict[str, float]]:
        return self._part("own scores", "Scoring", Answer.scores)

    def own_map(self, scale: str = USUAL_SCALE) -> Job[Map]:
        """The map of the clusters, on which the columns count as the examples have taught."""
        if not self.examples:
            return self.map(self.lead, scale)
        key = at_scale(self.taught_map_key, scale)
        if drawn := self.results.finished(key):
            return Job.holding(drawn)

        def work(progress: Progress, segmentation: Segmentation) -> Map:
            return self._drawn(self.lead, segmentation.map_points(), scale, progress)

        return self.results.get(key, Job("Mapping", work, self.segmentation(())))

    def verdict(self) -> Job[Verdict]:
        """The refits are kept, so that another k or algorithm gets its verdict at once."""

        def work(progress: Progress, automatic: Segmentation) -> Verdict:
            seed = self.asked.settings.random_state
            version = self.key("embedding", self.lead), self.lead, seed, self.dataset.weighting_key
            refit = partial(ValidationRefits, automatic.fitted_pipeline, self.features.checked, part(progress, 0, 0.95))
            return automatic.judge(progress, self.results.latest("trial", version, refit))

        if known := self.finished("verdict", self.lead):
            return self.job("verdict", self.lead, Job.holding(known))
        job = Job("Checking whether the clusters are real", work, self.automatic(), patient=True)
        return self.job("verdict", self.lead, job)

    def alternatives(self) -> Job[list[Alternative]]:
        def work(progress: Progress, segmentation: Segmentation) -> list[Alternative]:
            return other_groupings(self.dataset, self.asked, segmentation.labels[self.dataset.map_rows], progress)

        job = Job("Looking for other groupings", work, self.segmentation(), patient=True)
        return self.results.get(Key("alternatives", (self.basis, self.edits)), job)
