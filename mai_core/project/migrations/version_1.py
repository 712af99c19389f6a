"""Documents of format version 1, rewritten as version 2. Nothing else knows version 1.

Version 1 wrote each object as its class's name and public attributes. The numbers here were constants of that
release's code; version 2 carries them in the file.
"""

from collections.abc import Callable
from typing import Any

Data = dict[str, Any]


def from_version_1(project: Any) -> Data:
    return _plain(project)


def _plain(value: Any) -> Any:
    """From the inside out, so that each rewrite below is given parts that are already in version 2."""
    if isinstance(value, list):
        return [_plain(part) for part in value]
    if not isinstance(value, dict):
        return value
    match value["type"]:
        case "float":
            return value["value"]
        case "array":
            return value["file"]
        case "frame":
            return value["columns"]
        case "dict":
            return {str(key): _plain(part) for key, part in value["items"]}
    return REWRITES[value["type"]]({name: _plain(part) for name, part in value["fields"].items()})


def _project(old: Data) -> Data:
    lead, partition = old["pipeline"]["method"], old["partition"]
    segmentation = {
        "columns": {name: {"role": role} for name, role in old["roles"].items()},
        "formats": old["formats"],
        "pipeline": old["pipeline"],
        "embedding": old["embeddings"][lead],
        "partition": partition,
        "labels": old["labels"] or partition["labels"],  # which is empty in a model alone
        "advice": old["advice"].get(lead),
        "verdict": old["verdict"],
        "names": old["names"],
    }
    parts = {
        "embedding": {method: found for method, found in old["embeddings"].items() if method != lead},
        "map": old["maps"],
        "advice": old["advice"],
        "partition": old.get("compared", {}),
        "standing": old["standings"],
    }
    methods = dict.fromkeys(method for by_method in parts.values() for method in by_method)
    findings = {method: {key: by_method.get(method) for key, by_method in parts.items()} for method in methods}
    entry = {"segmentation": segmentation, "findings": findings, "snapshots": old["snapshots"]}
    return {"name": old["name"], "table": old["table"], "entries": [entry]}


def _table(old: Data) -> Data:
    return {"typed": old.pop("frame")} | old


def _partition(old: Data) -> Data:
    algorithm = old["grouping"]["algorithm"]
    if old["clusterer"]:
        rule = {"kind": "category distance", "model": old["clusterer"]}
    elif algorithm == "k-means":
        rule = {"kind": algorithm, "centres": old["anchors"], "clusters": old["anchor_clusters"]}
    else:
        rule = {"kind": algorithm, "anchors": old["anchors"], "clusters": old["anchor_clusters"], "reach": old["reach"]}
    return {"grouping": old["grouping"], "count": old["count"], "labels": old["labels"], "rule": rule}


def _estimator(old: Data) -> Data:
    """Fitted attributes lose their underscore, and the lists of columns are in the schema."""
    return {name.removesuffix("_"): part for name, part in old.items() if name not in ("categorical", "continuous")}


def _model(kind: str) -> Callable[[Data], Data]:
    def rewrite(old: Data) -> Data:
        new = _estimator(old)
        return {"kind": kind, "training_rows": new.pop("n_training_rows")} | new

    return rewrite


def _mai(old: Data) -> Data:
    trained_on = old.pop("device_")
    new = _model("mai")(old)
    new["norms"] = [{"centre": centre, "scale": scale} for centre, scale in new["norms"]]
    return {"trained_on": trained_on, "steps_done": new.pop("n_steps")} | new


def _category_model(old: Data) -> Data:
    del old["labels_"]  # the partition has them
    return _estimator(old) | {"numeric_weight": 0.25}


def _adding(**constants: Any) -> Callable[[Data], Data]:
    return lambda old: constants | old


UNCHANGED = (
    *("Pipeline", "Settings", "Grouping", "Dialect", "Schema", "Categories", "Check", "Embedding"),
    *("Map", "KAdvice", "Standing", "Verdict", "Tally"),
)
REWRITES: dict[str, Callable[[Data], Data]] = {
    **dict.fromkeys(UNCHANGED, _adding()),
    "Project": _project,
    "Table": _table,
    "Partition": _partition,
    "ColumnFormat": _adding(dash_is_answer=False, own_decimal=False),
    "Symmetriser": _adding(clip=4.0),
    "Views": _adding(spread=0.6, constant=2.0),
    "ProductCoupling": _adding(kind="product coupling", grid_points=512),
    "SimilarityCoupling": _adding(kind="similarity coupling"),
    "WeightedMeasure": _adding(kind="weighted measure"),
    "FixedMeasure": _adding(kind="fixed measure"),
    "CategoryDistanceClustering": _category_model,
    "MAI": _mai,
    "PlainEncoding": _model("plain"),
    "CoupledEncoding": _model("coupled"),
    "CoupledMC": _model("coupledmc"),
    "Autoencoder": _model("autoencoder"),
    "FAMD": _model("famd"),
}
