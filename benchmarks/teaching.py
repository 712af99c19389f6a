"""Five examples a group against a random forest on the same examples, and other groupings on planted tables."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier

from benchmarks import common
from benchmarks.planted import Design, as_dataset, designed, two_groupings
from mai_core import MAI, find_clusters
from mai_core.data.examples import examples_from
from mai_core.data.standardiser import Standardiser
from mai_core.evaluation.scores import ami
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.steering import taught
from mai_core.result.alternatives import other_groupings
from mai_core.result.stages import segment

FIRST_SEED = 100
DRAWS = 3  # of examples, for each seed


def draw(truth: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Five rows of each class as examples, and the classes of the other rows."""
    rows = np.concatenate([rng.permutation(np.flatnonzero(truth == group))[:5] for group in range(truth.max() + 1)])
    given = np.isin(np.arange(len(truth)), rows)
    return pd.Series(truth.astype(str)).where(given).to_numpy(), np.where(given, -1, truth)


def against_forest(path: str, seed: int) -> dict[str, float]:
    dataset, rng, scores = common.load(path), np.random.default_rng(seed), []
    found = segment(dataset, Pipeline().with_seed(seed).with_k(common.truth(dataset)[1]))
    entries = Standardiser.fit(dataset.features, logarithms=True).entries(dataset.features.frame)
    for _ in range(DRAWS):
        names, others = draw(common.truth(dataset)[0], rng)
        given = pd.notna(names)
        forest = RandomForestClassifier(200, random_state=seed).fit(entries[given], common.truth(dataset)[0][given])
        ours = taught(found, examples_from(names, len(names))).labels
        scores.append([ami(others, labels) for labels in (found.labels, forest.predict(entries), ours)])
    return dict(zip(("No examples", "Random forest", "Taught"), np.mean(scores, axis=0).tolist(), strict=True))


def on_planted(seed: int) -> dict[str, float]:
    features, first, second = two_groupings(seed, kinds=7, amounts=3)
    names, others = draw(second, np.random.default_rng(seed))
    vectors = MAI(random_state=seed).fit(features.frame, examples=names).transform(features.frame)
    dataset, pipeline = as_dataset(features), Pipeline().with_seed(seed)
    present = segment(dataset, pipeline).labels
    offers = [offer.labels for offer in other_groupings(dataset, pipeline, present)]
    weaker = min((first, second), key=lambda grouping: ami(grouping, present))
    four, groups = designed(Design(k=4), seed)
    of_two = draw(np.where(groups < 2, groups, -1), np.random.default_rng(seed))[0]
    return {
        "Two groupings: examples of the weaker one": ami(others, find_clusters(features.frame, examples=names)),
        "The same by `MAI.fit` and k-means": ami(others, KMeans(3, n_init=10, random_state=0).fit_predict(vectors)),
        "No examples: the weaker one, in the best of *Other groupings*": max(
            (ami(weaker, labels) for labels in offers), default=0
        ),
        "Four groups, with examples of two": ami(groups, find_clusters(four.frame, 4, examples=of_two)),
    }


def figures(setup: common.Setup) -> str:
    seeds = range(FIRST_SEED, FIRST_SEED + setup.seeds)
    lines = {
        title: pd.DataFrame(common.run_tasks("teaching", against_forest, product(paths, seeds), setup.jobs)).mean()
        for title, paths in setup.sets.items()
    }
    planted = pd.DataFrame(common.run_tasks("teaching", on_planted, product(seeds), setup.jobs)).mean()
    caption = f"Mean AMI on the other rows, over {setup.seeds * DRAWS} draws of examples a table:"
    return "\n\n".join(
        [
            common.markdown(caption, pd.DataFrame(lines).T),
            common.markdown(f"On {setup.seeds} planted tables:", planted.to_frame("Mean AMI"), ".2f"),
        ]
    )


if __name__ == "__main__":
    common.run_alone(figures, __doc__, common.PAPER_7)
