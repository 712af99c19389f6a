"""A finished clustering as data for programs, and as the Python that repeats it."""

import math
from dataclasses import asdict
from typing import Any

from mai_core.data.dataset import Dataset
from mai_core.data.specs import roles_of
from mai_core.evaluation.choose_k import KAdvice
from mai_core.explain.profiles import Profiles
from mai_core.pipeline.names import cluster_name
from mai_core.pipeline.registry import METHODS
from mai_core.pipeline.segmentation import Segmentation
from mai_core.reading.table import Dialect

ADVICE_KEYS = ("ks", "silhouette", "separation", "score", "near_ties")


def report_data(found: Segmentation, profiles: Profiles, scores: dict[str, float], notes: list[str]) -> dict[str, Any]:
    pipeline, verdict = found.pipeline, found.verdict
    advice = found.advice
    stability = found.stability(verdict)
    evidence = {name: value for name, value in asdict(verdict).items() if isinstance(value, float)} if verdict else None
    return {
        "rows": profiles.rows,
        "method": pipeline.method,
        "k": len(found.partition.clusters),
        "k_advice": advice and {key: getattr(advice, key) for key in ADVICE_KEYS},
        "verdict": verdict and verdict.word,
        "reasons": [*verdict.reasons, *filter(None, [found.verdict_scope])] if verdict else [],
        "evidence": evidence,
        "one_column": verdict and verdict.only_column,
        "scores": {name: value if math.isfinite(value) else None for name, value in scores.items()},
        "settings": {"method": pipeline.method, **asdict(pipeline.settings), **asdict(found.partition.grouping)},
        "roles": roles_of(found.specs),
        "clusters": [
            {
                "cluster": profile.cluster,
                "name": cluster_name(profile.cluster, found.names),
                "size": round(profile.share * len(found.labels)),
                "sentence": " ".join(filter(None, [profile.sentence, profile.unused_sentence])),
                "rule": asdict(profile.rule),
                "stability": stability.get(profile.cluster),
            }
            for profile in profiles.clusters
        ],
        "noise_rows": profiles.noise,
        "notes": [
            *notes,
            *filter(
                None,
                [
                    found.steering_note,
                    _bic_note(advice),
                    verdict and verdict.warning,
                    *profiles.gap_warnings,
                    profiles.style_warning,
                    profiles.outliers.note,
                ],
            ),
        ],
    }


def _bic_note(advice: KAdvice | None) -> str:
    if not advice or not advice.bic:
        return ""
    listed = "; ".join(f"{k}: {bic:,.0f}" for k, bic in zip(advice.ks, advice.bic, strict=True))
    return f"BIC by k, where the lowest is best. {listed}."


def python_snippet(found: Segmentation, file_name: str) -> str:
    assert found.dataset
    pipeline, schema = found.fitted_pipeline, found.embedding.model.schema_
    settings = pipeline.settings
    taken = {*METHODS[pipeline.method].arguments(settings), "random_state"}
    arguments = {
        "method": pipeline.method,
        **{name: value for name, value in asdict(found.partition.grouping).items() if value not in (None, "k-means")},
        **{name: value for name, value in settings.changed().items() if name in taken},
        "categorical": schema.categorical,
        "continuous": schema.amounts,
        **{name: value for name, value in _further_choices(found.dataset).items() if value},
        **({"edits": list(found.edits)} if found.edits else {}),
    }
    examples = f"examples = {dict(found.examples)!r}\n" * found.is_taught
    reading = "".join(
        f", {name}={value!r}"
        for name, value in asdict(found.dataset.table.overrides).items()
        if value != getattr(Dialect, name)
    )
    return (
        "from mai_core import find_clusters, read_table\n\n"
        f"table = read_table({file_name!r}{reading})\n{examples}"
        "clusters = find_clusters(\n    table,\n"
        + "".join(f"    {name}={value!r},\n" for name, value in arguments.items())
        + "    examples=[examples.get(row) for row in range(len(table.frame))],\n" * found.is_taught
        + ")\n"
    )


def _further_choices(dataset: Dataset) -> dict[str, Any]:
    specs, preparation = dataset.specs, dataset.features.preparation
    return {
        "ordinal": preparation.orders,
        "column_weights": {name: specs[name].weight for name in dataset.features.frame if specs[name].weight != 1},
        "gap_codes": {name: list(spec.gap_codes) for name, spec in specs.items() if spec.gap_codes},
        "merge": {name: dict(spec.merges) for name, spec in specs.items() if spec.merges},
        "no_logarithm": preparation.unlogged,
        "centre": preparation.centred,
        "where": [str(condition) for condition in dataset.row_filter.conditions],
        "leave_out": list(dataset.row_filter.left_out),
    }
