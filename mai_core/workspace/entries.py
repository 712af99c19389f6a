"""An analysis's finished jobs as an entry that can be saved, and the way back."""

from dataclasses import fields, replace

from mai_core.base.jobs import Job
from mai_core.pipeline.registry import METHODS
from mai_core.project.contents import Entry, Findings
from mai_core.workspace.analysis import Analysis

FINDINGS = tuple(field.name for field in fields(Findings))  # the advice comes before what needs its k
SAVED_KINDS = (*FINDINGS, "segmentation", "verdict", "steered", "taught map")


def entry_of(analysis: Analysis) -> Entry | None:
    """The segmentation with all that is finished so far, or None while it is not. Starts nothing."""
    segmentation = analysis.results.finished(analysis.segmentation_key())
    if segmentation is None:
        return None
    findings = {method: Findings(**{kind: analysis.finished(kind, method) for kind in FINDINGS}) for method in METHODS}
    own = findings[analysis.lead]
    own.embedding = None  # the segmentation has it
    if not segmentation.is_steered:
        own.partition = None  # and this too
    verdict = analysis.finished("verdict", analysis.lead)
    return Entry(
        segmentation=replace(analysis.as_asked(segmentation), advice=own.advice, verdict=verdict),
        findings={method: each for method, each in findings.items() if any(vars(each).values())},
        snapshots=analysis.snapshots,
        taught_map=analysis.results.finished(analysis.taught_map_key),
    )


def hold_entry(analysis: Analysis, entry: Entry) -> None:
    """Take an entry's results as already computed. The analysis must be of the entry's own choices."""
    saved = analysis.as_asked(entry.segmentation).with_typed_names({})
    own = replace(entry.findings.get(analysis.lead, Findings()), embedding=saved.embedding, advice=saved.advice)
    if not saved.is_steered:
        own.partition = saved.partition
    for kind in FINDINGS:
        for method, findings in (entry.findings | {analysis.lead: own}).items():
            if method in METHODS and (result := getattr(findings, kind)) is not None:
                analysis.job(kind, method, Job.holding(result))
    if saved.verdict:
        analysis.job("verdict", analysis.lead, Job.holding(saved.verdict))
    analysis.results.get(analysis.segmentation_key(saved.edits), Job.holding(saved))
    if entry.taught_map:
        analysis.results.get(analysis.taught_map_key, Job.holding(entry.taught_map))
