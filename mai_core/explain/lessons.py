"""The numbers behind the Learn page's pictures."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.metrics import silhouette_score

from mai_core.base.progress import Progress, part
from mai_core.base.sampling import CELLS_PER_CHUNK, sample_rows
from mai_core.clustering.base import Grouping
from mai_core.data.dataset import Dataset
from mai_core.data.encoding.scaling import Symmetriser, usual_range
from mai_core.data.encoding.schema import Schema
from mai_core.data.estimator import encode_rows
from mai_core.data.features import Features
from mai_core.evaluation.references import without_groups
from mai_core.evaluation.scores import ami
from mai_core.maps.every_row import DistinctRows, placed
from mai_core.maps.tsne import Map, make_map
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.registry import untrained_mai
from mai_core.pipeline.settings import Settings
from mai_core.representations.base import plain_vectors
from mai_core.representations.coupling import ProductCoupling
from mai_core.representations.density import joint_density
from mai_core.representations.mai.network import filled, hidden_layers
from mai_core.representations.mai.recipes import RECIPES
from mai_core.representations.mai.training.session import TrainingSession
from mai_core.representations.mai.views import Views
from mai_core.representations.similarity import value_similarities

GATE_ROWS = 2_000  # enough to tell the share of open gates


def _level_names(schema: Schema) -> list[str]:
    return [f"{column.name} = {level}" for column in schema.categories for level in column.levels]


def _number_names(schema: Schema) -> list[str]:
    """Name each number by its column, and by its place there if the column encodes to several."""
    return [
        f"{name} ({place + 1} of {encoding.width})" if encoding.width > 1 else name
        for name, encoding in schema.number_encodings.items()
        for place in range(encoding.width)
    ]


def plain_row(features: Features, row: int) -> tuple[pd.Series, int]:
    """Return a row's plain encoding by name, and how many of its entries are continuous."""
    schema = features.prepared
    vector = plain_vectors(schema, schema.encode(features.frame.iloc[[row]]))[0]
    return pd.Series(vector, _number_names(schema) + _level_names(schema)), len(schema.continuous)


def plain_shares(features: Features) -> pd.Series:
    """Return each column's share of the mean squared distance between two rows' plain encodings."""
    schema = features.prepared
    variances = plain_vectors(schema, schema.encode(features.checked.frame)).var(axis=0)
    columns = [*schema.continuous, *np.repeat(schema.categorical, schema.sizes)]
    return pd.Series(variances / (variances.sum() or 1), columns).groupby(level=0).sum()


def category_similarities(features: Features) -> dict[str, pd.DataFrame]:
    """Return how alike each column's categories are: the coupled view of a table with no continuous column."""
    schema = features.prepared
    matrices = value_similarities(schema.encode(features.checked.frame).codes, schema.sizes)
    return {
        column.name: pd.DataFrame(matrix, column.levels, column.levels)
        for column, matrix in zip(schema.categories, matrices, strict=True)
    }


class Gates:
    """The coupled view under given settings, with no training. The table needs a continuous column."""

    def __init__(self, features: Features, settings: Settings) -> None:
        schema = features.prepared
        self._schema = schema
        rows = schema.encode(features.sampled)
        recipe = RECIPES[settings.recipe]
        symmetriser = None
        if recipe.guided:
            symmetriser = Symmetriser.fit(np.clip(rows.values, *usual_range(rows.values)), schema.may_log)
        self._views = Views.fit(schema, rows, recipe, settings.tau, settings.lam, symmetriser)
        coupling = self._views.coupling
        assert isinstance(coupling, ProductCoupling)
        self._coupling = coupling
        self._values = self._views.scaled(schema, rows)
        self._codes = coupling.categories(self._values, rows.codes)
        self._names = _number_names(schema)
        self.continuous = coupling.coupled_names(replace(schema, continuous=self._names))
        self.levels = {column.name: column.levels for column in schema.categories} or {
            f"quartile of {self._names[at]}": [str(number + 1) for number in range(size)]
            for at, size in zip(coupling.binned, coupling.sizes, strict=True)
        }
        few = sample_rows(len(rows), min(GATE_ROWS, CELLS_PER_CHUNK // coupling.width))
        gates = coupling.batches(self._values[few], rows.codes[few]).gates(slice(None))[:, : len(self.continuous)]
        can_open = gates.shape[2] if coupling.gate == "density" else len(coupling.sizes)
        self.open_share = float(gates.sum(axis=2).mean() / can_open)

    def densities(self, continuous: str, categorical: str) -> pd.DataFrame:
        """Return p(a, v) along the scaled continuous column (the index), for each category."""
        at = list(self.levels).index(categorical)
        values = self._values[:, self._names.index(continuous)]
        grid, density = joint_density(values, self._codes[:, [at]], [self._coupling.sizes[at]], self._coupling.lam)
        return pd.DataFrame(density, grid, self.levels[categorical])

    def row(self, frame: pd.DataFrame) -> tuple[pd.Series, pd.DataFrame, np.ndarray]:
        """Return one row's scaled values, its coupled matrix, and which of its gates are open."""
        rows = self._schema.encode(frame)
        values = self._views.scaled(self._schema, rows)
        batch = self._coupling.batches(values, rows.codes)
        values = self._coupling.narrowed(values)
        names = [*self.continuous, "(constant)"][: values.shape[1]]
        columns = [f"{name} = {level}" for name, levels in self.levels.items() for level in levels]
        product = replace(batch, passed=None)[:]
        matrix = pd.DataFrame(product.reshape(len(names), -1), names, columns)
        return pd.Series(values[0], names), matrix, np.broadcast_to(batch.gates(slice(None))[0], matrix.shape)


@dataclass
class TripletView:
    """For each instructor (plain, coupled), figures about the reference row and rows A and B."""

    hidden: np.ndarray  # 2 × 2 distances between hidden vectors, which give the orders
    learned: np.ndarray  # 2 × 2 distances under the learned metric
    nearer: np.ndarray  # 0 for A, and 1 for B
    loss: np.ndarray


class Classroom:
    """A small model of its own that trains only when told to."""

    def __init__(self, features: Features, settings: Settings) -> None:
        self.model = untrained_mai(features, settings)
        self._fitting = TrainingSession.start(self.model, features.checked.repeated.frame)
        self.step(0)

    def step(self, steps: int) -> None:
        self._fitting.train(self.model, self.model.n_steps_ + steps)

    def triplet(self, frame: pd.DataFrame) -> TripletView:
        """Work out Eq. 10 and 14 for three rows, the first being the reference."""
        layers = np.array(hidden_layers(self.model, filled(self.model, encode_rows(self.model, frame))))
        offsets = layers[:, 1:] - layers[:, :1]  # instructor × (A, B) × unit
        hidden = np.linalg.norm(offsets, axis=2)
        learned = ((offsets @ self.model.weights_[-1]) ** 2).sum(axis=2)
        nearer = hidden.argmin(axis=1)
        taught = nearer[::-1]  # each is taught its peer's order
        instructors = [0, 1]
        loss = np.logaddexp(0, learned[instructors, taught] - learned[instructors, 1 - taught])
        return TripletView(hidden, learned, nearer, loss)


def draw_triplet(rows: int, draw: int) -> np.ndarray:
    return np.random.default_rng(draw).choice(rows, 3, replace=rows < 3)


@dataclass
class RecipeResult:
    map: Map
    labels: np.ndarray
    ami: float
    silhouette: float


def recipe_outcome(
    dataset: Dataset, settings: Settings, k: int, recipe: str, no_groups: bool, progress: Progress
) -> RecipeResult:
    """Run one recipe at its own schedule, on the mapped rows or on their null reference. The other rows then join."""
    features = dataset.features.checked
    if no_groups:
        features = without_groups(features)
    own = replace(settings, recipe=recipe, steps=None, batch_size=None, learning_rate=None)
    pipeline = Pipeline("mai-f", own, Grouping(k=k))
    embedding = pipeline.embed(features, part(progress, 0, 0.8))
    partition = pipeline.partition(features, embedding)
    labels = partition.labels
    score = ami(dataset.classes[0][dataset.map_rows], labels) if dataset.classes and not no_groups else np.nan
    silhouette = float(silhouette_score(embedding.points, labels)) if 1 < k < len(labels) else np.nan
    drawn = make_map(embedding.unshrunk_points(features.frame), part(progress, 0.8, 0.9))
    if not no_groups and len(features) < len(dataset):
        frame = dataset.features.frame
        rows = DistinctRows.of(frame, embedding.unshrunk_points, part(progress, 0.9, 0.93))
        drawn = placed(rows, dataset.map_rows, drawn, part(progress, 0.93, 0.97))
        labels = partition.assign(embedding, frame, part(progress, 0.97, 1))
    return RecipeResult(drawn, labels, score, silhouette)
