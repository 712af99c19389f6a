"""A request's finished stages as an entry that can be saved, and the way back."""

from collections.abc import Iterable
from dataclasses import replace

from mai_core.pipeline.registry import METHODS
from mai_core.project.contents import Entry, Findings, Project
from mai_core.request.request import Request
from mai_core.result.stages import Stages

# The stage behind each field of a method's findings. The advice comes before what needs its k.
FINDINGS = {"embedding": "embedding", "map": "automatic_map", "advice": "advice", "partition": "partition"}
SAVED_STAGES = (*FINDINGS.values(), "standing", "named", "edited", "verdict", "taught_map")


def entry_of(stages: Stages) -> Entry:
    """Return the clusters, with every stage that has finished and that a file can hold."""
    clusters = stages.clusters
    findings = {method: _findings(stages.of_method(method)) for method in METHODS}
    own = findings[stages.lead]
    own.embedding = None  # the segmentation has it
    if not clusters.is_steered:
        own.partition = None  # and this too
    return Entry(
        model=clusters,
        findings={method: each for method, each in findings.items() if any(vars(each).values())},
        snapshots=stages.snapshots,
        taught_map=stages.taught_map.finished if clusters.is_taught else None,
    )


def _findings(stages: Stages) -> Findings:
    finished = {field: getattr(stages, name).finished for field, name in FINDINGS.items()}
    return Findings(**finished, standing=stages.standing.finished)


def project_of(stages: Stages, kept: Iterable[Entry] = ()) -> Project:
    """Return what a .mai file holds: these clusters, any `kept` ones, and every word that was typed."""
    project = Project.of(entry_of(stages), kept, stages.request.names)
    return replace(project, report_words=stages.request.report_words)


def opened_stages(project: Project) -> Stages:
    """Return the stages of a project's first entry, with all that it holds taken as worked out."""
    entry = project.entries[0]
    saved = entry.segmentation
    request = Request.of(saved)
    request = replace(request, names=project.names or request.names, report_words=project.report_words)
    stages = Stages(request, saved.dataset, model=entry.mai, snapshots=entry.snapshots)
    hold_entry(stages, entry)
    return stages


def hold_entry(stages: Stages, entry: Entry) -> None:
    """Take an entry's results as worked out. The stages must be those of its own request."""
    saved = entry.segmentation.with_typed_names({})
    own = replace(entry.findings.get(stages.lead, Findings()), embedding=saved.embedding, advice=saved.advice)
    if not saved.is_steered:
        own.partition = saved.partition
    others = {method: each for method, each in entry.findings.items() if method in METHODS and method != stages.lead}
    for method, findings in ({stages.lead: own} | others).items():
        of_method = stages.of_method(method)
        for field, name in FINDINGS.items():
            getattr(of_method, name).hold(getattr(findings, field))
        of_method.standing.hold(findings.standing)

    stages.verdict.hold(saved.verdict)
    stages.segmentation.hold(saved)
    if not saved.edits:
        stages.unedited.hold(replace(saved, names={}, suggested_names={}))
    if saved.is_taught:
        stages.taught_map.hold(entry.taught_map)
