"""MAI Explorer's Python interface. These names are public; the submodules are not."""

from importlib import import_module
from typing import Any

__version__ = "0.4.0"

# Imported on first use, so that the command line and the first page start quickly.
_HOMES = {
    "MAI": "representations.mai.estimator",
    "Autoencoder": "representations.autoencoder",
    "CategoryDistanceClustering": "clustering.category.estimator",
    "Comparison": "result.comparison.public",
    "CoupledEncoding": "representations.coupled",
    "CoupledMC": "representations.coupledmc",
    "FAMD": "representations.famd",
    "InputError": "base.errors",
    "PlainEncoding": "representations.plain",
    "Result": "result.public",
    "TypingTool": "result.typing_tool",
    "cluster": "result.functions",
    "compare": "result.comparison.functions",
    "find_clusters": "result.functions",
    "load": "result.functions",
    "read_table": "reading.source",
    "toy_table": "data.toys.recipe",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'mai_core' has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
