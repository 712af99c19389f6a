"""Seeded fits and maps, worked out once for all the tests of a process.

A key is a hash of the very numbers and settings that go in, and owes nothing to the product's cache keys. So a
stage that is cached under a wrong key still shows a wrong result. Every caller gets a copy of its own.
"""

import copy
import hashlib
import pickle
from functools import wraps

from sklearn.cluster import KMeans

from mai_core.maps import tsne
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.registry import METHODS
from mai_core.representations.mai.guide import space
from mai_core.representations.mai.training import session
from mai_core.result.comparison.entrants import MethodEntrant


def memoised(function, inputs=lambda *arguments: arguments):
    """Wrap a function whose result follows from its `inputs` alone. Where those are None, it always runs."""
    results = {}

    @wraps(function)
    def wrapper(*arguments, **keywords):
        given = inputs(*arguments, **keywords)
        if given is None:
            return function(*arguments, **keywords)
        key = hashlib.sha256(pickle.dumps(given)).digest()
        if key not in results:
            results[key] = function(*arguments, **keywords)
        return copy.deepcopy(results[key])

    return wrapper


def memoised_fit(fit):
    """Wrap the `fit` of a scikit-learn estimator, which keeps its result in the estimator itself."""

    def inputs(model, *data, **keywords):
        return (vars(model), data, keywords) if isinstance(model.random_state, int) else None

    def fitted_state(model, *data, **keywords):
        return vars(fit(copy.copy(model), *data, **keywords))

    state_after = memoised(fitted_state, inputs)

    @wraps(fit)
    def wrapper(model, *data, **keywords):
        vars(model).update(state_after(model, *data, **keywords))
        return model

    return wrapper


def embedding_inputs(pipeline, features, progress=None):
    if features.texts:  # their encodings hold caches and models
        return None
    table = features.frame, features.categorical, features.continuous, features.preparation, features.skips
    return METHODS[pipeline.method], pipeline.settings, table, features.fit_weights


def seed_inputs(entrant, fitted, progress):
    """Other methods' seeds go through `embed`."""
    return (
        embedding_inputs(entrant.pipeline.with_seed(entrant.seed), entrant.dataset.features) if entrant.is_mai else None
    )


def map_inputs(points, start, scale, schedule, progress):
    return points, start, scale, schedule, tsne.STRETCH


def without_added_kinds(schema, *arguments):
    return None if schema.added else (schema, arguments)


REPLACEMENTS = [
    (Pipeline, "embed", memoised(Pipeline.embed, embedding_inputs)),
    (MethodEntrant, "_refitted", memoised(MethodEntrant._refitted, seed_inputs)),
    (session, "fit_filler", memoised(session.fit_filler, without_added_kinds)),
    (space, "guide_shares", memoised(space.guide_shares, without_added_kinds)),
    (tsne, "_tsne", memoised(tsne._tsne, map_inputs)),
    (KMeans, "fit", memoised_fit(KMeans.fit)),
]
