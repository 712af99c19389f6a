"""The one shape of every clusterer, and what fitting one gives."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Protocol, Self

import numpy as np
import pandas as pd

from mai_core.base.progress import Progress, silent
from mai_core.base.records import Fields
from mai_core.data.dataset import Features
from mai_core.representations.base import vector_chunks
from mai_core.representations.embedding import Embedding

NOISE = -1


@dataclass(frozen=True)
class Grouping:
    """How to cluster a representation. None means "choose it from the data"."""

    algorithm: str = "k-means"
    k: int | None = None
    eps: float | None = None
    min_rows: int | None = None


class LearnedCategories(Protocol):
    """What a clusterer that learns distances between categories can show."""

    @property
    def columns(self) -> list[str]: ...

    def distances(self, column: str) -> pd.DataFrame: ...

    def defining(self) -> pd.DataFrame: ...

    def sequences(self) -> list[pd.DataFrame] | None: ...


class Clusterer(ABC):
    """Fits rows or their points, and is then the rule that assigns any other row. Subclasses are dataclasses."""

    title: ClassVar[str]
    options: ClassVar[dict[str, str]] = {"k": "Clusters"}  # the fields of `Grouping` that it takes, and their labels
    saved_as: ClassVar[str]
    saved_fields: ClassVar[Fields]

    @classmethod
    @abstractmethod
    def fit(cls, rows: Features, points: np.ndarray, grouping: Grouping, seed: int) -> "Partition":
        """`points` are those of `rows`. If it takes k, `grouping` has one."""

    @abstractmethod
    def assign(self, frame: pd.DataFrame, points: np.ndarray) -> np.ndarray:
        """The cluster of each row, or `NOISE`."""

    @classmethod
    def note(cls, rows: int) -> str:
        """What a reader should know about how a table of this size is clustered."""
        return ""

    def without_rows(self) -> Self:
        return self

    def learned_categories(self) -> LearnedCategories | None:
        return None


@dataclass(eq=False)
class Partition:
    """Clusters are numbered from 0, largest first."""

    grouping: Grouping  # with every automatic choice filled in
    count: int
    labels: np.ndarray  # of the rows fitted on
    rule: Clusterer

    @property
    def words(self) -> str:
        """The choices behind it, such as "k = 3"."""
        values = {name: getattr(self.grouping, name) for name in self.rule.options}
        return " and ".join(f"{name.replace('_', ' ')} = {value:.3g}" for name, value in values.items())

    def assign(self, embedding: Embedding, frame: pd.DataFrame, progress: Progress = silent) -> np.ndarray:
        labels = np.empty(len(frame), dtype=int)
        for part, vectors in vector_chunks(embedding.model, frame):
            progress(part.start / len(frame), "Assigning the rows")
            labels[part] = self.rule.assign(frame.iloc[part], embedding.narrow(vectors))
        return labels


def numbers_by_size(labels: np.ndarray, count: int) -> np.ndarray:
    """Each cluster's new number, largest first. Indexed by `NOISE`, it gives `NOISE`.

    >>> numbers_by_size(np.array([0, 1, 1, -1]), 2).tolist()
    [1, 0, -1]
    """
    sizes = np.bincount(labels[labels >= 0], minlength=count)
    return np.append(np.argsort(-sizes, kind="stable").argsort(), NOISE)
