"""A finished clustering as data for programs, and as the Python that repeats it."""

import math
from dataclasses import asdict, replace
from typing import Any

from mai_core.clustering.profiles import Profiles, cluster_name
from mai_core.project.contents import Project
from mai_core.representations.mai.estimator import MAI
from mai_core.representations.registry import METHODS
from mai_core.tables.table import Dialect


def report_data(project: Project, profiles: Profiles, scores: dict[str, float], notes: list[str]) -> dict[str, Any]:
    pipeline, verdict = project.pipeline, project.verdict
    advice = project.advice.get(pipeline.method)
    stability = dict(enumerate(verdict.cluster_stability if verdict else []))
    evidence = {name: value for name, value in asdict(verdict).items() if isinstance(value, float)} if verdict else None
    return {
        "rows": profiles.noise + sum(profile.size for profile in profiles.clusters),
        "method": pipeline.method,
        "k": project.partition.count,
        "k_advice": advice and asdict(advice) | {"near_ties": advice.near_ties},
        "verdict": verdict and verdict.word,
        "reasons": verdict.reasons if verdict else [],
        "evidence": evidence,
        "one_column": verdict and verdict.only_column,
        "scores": {name: value if math.isfinite(value) else None for name, value in scores.items()},
        "settings": {"method": pipeline.method, **asdict(pipeline.settings), **asdict(project.partition.grouping)},
        "roles": project.roles,
        "clusters": [
            {
                "cluster": profile.cluster,
                "name": cluster_name(profile.cluster, project.names),
                "size": profile.size,
                "sentence": profile.sentence,
                "rule": asdict(profile.rule),
                "stability": stability.get(profile.cluster),
            }
            for profile in profiles.clusters
        ],
        "noise_rows": profiles.noise,
        "notes": [*notes, verdict.warning] if verdict and verdict.warning else notes,
    }


def python_snippet(project: Project, file_name: str) -> str:
    assert project.table is not None
    pipeline, model = project.pipeline, project.embedding.model
    settings, schema = pipeline.settings, model.schema_
    if isinstance(model, MAI) and model.n_steps_ != settings.planned_steps:  # stopped or continued
        settings = replace(settings, steps=model.n_steps_)
    taken = {*METHODS[pipeline.method].arguments(settings), "random_state"}
    arguments = {
        "method": pipeline.method,
        **{name: value for name, value in asdict(project.partition.grouping).items() if value not in (None, "k-means")},
        **{name: value for name, value in settings.changed().items() if name in taken},
        "categorical": schema.categorical,
        "continuous": schema.continuous,
    }
    reading = "".join(
        f", {name}={value!r}"
        for name, value in asdict(project.table.overrides).items()
        if value != getattr(Dialect, name)
    )
    return (
        "from mai_core import find_clusters, read_table\n\n"
        f"table = read_table({file_name!r}{reading})\n"
        "clusters = find_clusters(\n    table,\n"
        + "".join(f"    {name}={value!r},\n" for name, value in arguments.items())
        + ")\n"
    )
