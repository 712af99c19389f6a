"""What clusters are called, on pages and in files."""

import numpy as np


def cluster_name(cluster: int, names: dict[int, str]) -> str:
    return "Noise" if cluster < 0 else names.get(cluster) or f"Cluster {cluster}"


def cluster_title(cluster: int, names: dict[int, str]) -> str:
    """With the number, so that two clusters with one name stay apart."""
    return f"{cluster} · {names[cluster]}" if names.get(cluster) else cluster_name(cluster, {})


def cluster_columns(labels: np.ndarray, names: dict[int, str]) -> dict[str, np.ndarray]:
    """The columns that exports add."""
    titles = [cluster_name(cluster, names) for cluster in [*range(labels.max(initial=-1) + 1), -1]]
    return {"cluster": labels, "cluster_name": np.array(titles, dtype=object)[labels]}
