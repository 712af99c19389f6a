"""Score the default recipe's stages, and its guide with one part at a time left out."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from benchmarks import awkward_tables, common, planted
from mai_core import MAI
from mai_core.clustering.algorithms.kmeans import kmeans
from mai_core.data.features import Features
from mai_core.evaluation.scores import ami
from mai_core.representations.base import before_shrinkage
from mai_core.representations.mai.guide.alone import GuideAlone
from mai_core.representations.mai.guide.config import DEFAULT_GUIDE

FIRST_SEED = 800
STAGES = ["MAI", "MAI, no centres", "MAI, untrained"]
GUIDES = {  # the parts of each
    "The guide alone": DEFAULT_GUIDE.parts,
    **{
        f"without {part.replace('_', ' ')}": tuple(other for other in DEFAULT_GUIDE.parts if other != part)
        for part in DEFAULT_GUIDE.parts
    },
}


def _unequal_groups(seed: int) -> awkward_tables.Planted:
    features, groups = planted.designed(planted.Design(k=3, amounts=3, kinds=2, unequal=True), seed)
    return features.frame, groups


SHAPES = {
    "Unequal groups": _unequal_groups,
    "Two telling columns": partial(awkward_tables.among_random, k=3, rows=500, telling=2, amounts=6, kinds=4, apart=5),
    "Baskets": awkward_tables.KINDS["Baskets"].confirming[0],
    "Many values": awkward_tables.KINDS["Many values"].tuning[0],
    "A distant group": awkward_tables.distant_group,
}


def _features(frame: pd.DataFrame) -> Features:
    continuous = [name for name in frame if frame[name].dtype == float]
    categorical = [name for name in frame if name not in continuous]
    return planted.as_dataset(Features(frame, categorical, continuous)).features


def _vectors(variant: str, features: Features, seed: int) -> np.ndarray:
    columns, frame = (features.categorical, features.continuous), features.sampled
    if variant in GUIDES:
        config = replace(DEFAULT_GUIDE, parts=GUIDES[variant])
        return GuideAlone(*columns, random_state=seed, config=config).fit_transform(frame)
    model = MAI(*columns, device="cpu", random_state=seed, steps=0 if variant == "MAI, untrained" else None).fit(frame)
    return (model if variant == "MAI" else before_shrinkage(model)).transform(frame)


def _score(variant: str, features: Features, groups: np.ndarray, seed: int) -> dict[str, float]:
    found = kmeans(_vectors(variant, features, seed), int(groups.max() + 1), seed).labels_
    return {"ami": ami(groups[features.sample], found)}


def on_a_table(path: str, variant: str, seed: int) -> dict[str, float]:
    dataset = common.load(path)
    return _score(variant, dataset.features, common.truth(dataset)[0], seed)


def on_a_shape(shape: str, variant: str, seed: int) -> dict[str, float]:
    frame, groups = SHAPES[shape](FIRST_SEED + seed)  # type: ignore[operator]
    return _score(variant, _features(frame), groups, seed)


def figures(setup: common.Setup) -> str:
    variants = [*STAGES, *GUIDES]
    means = []
    for measure, columns in ((on_a_table, setup.sets), (on_a_shape, {shape: [shape] for shape in SHAPES})):
        column_of = {table: title for title, tables in columns.items() for table in tables}
        tasks = list(product(column_of, variants, range(setup.seeds)))
        scores = pd.DataFrame(common.run_tasks("ablation", measure, tasks, setup.jobs))
        scores["column"] = [column_of[table] for table, _, _ in tasks]
        scores["variant"] = [variant for _, variant, _ in tasks]
        means.append(scores.pivot_table("ami", "variant", "column", sort=False))
    real, shapes = means
    return common.markdown(f"Mean AMI over {setup.seeds} seeds:", real.map("{:z.3f}".format).join(shapes), "z.2f")


if __name__ == "__main__":
    common.run_alone(figures, __doc__, common.PAPER_7)
