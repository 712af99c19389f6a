"""A model alone places rows as its project does, or says how many it does not, or is refused."""

import re
import warnings
import zipfile

import numpy as np
import pandas as pd
import pytest

from mai_core import InputError, cluster, load
from mai_core.cli import main

PENGUINS = "sample_data/penguins.csv"


def saved_alone(result, path):
    """The reopened model, and how many rows its saving said that it places differently."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result.save(path, without_rows=True)
    counts = [match[1] for warning in caught if (match := re.search(r"alone puts (\d+) of", str(warning.message)))]
    return load(path), sum(map(int, counts))


@pytest.mark.slow
@pytest.mark.parametrize("method", ["plain", "category-distance", "latent-class", "k-prototypes"])
def test_the_stated_count_is_the_true_one_after_any_steering(method, mixed, tmp_path):
    examples = {0: "Young", 2: "Young", 1: "Old", 3: "Old"}
    result = cluster(mixed, 3, method=method, examples=examples).split(0).split(1).merge(0, 2).rename({3: "Mine"})
    model, stated = saved_alone(result, tmp_path / "m.mai")
    placed = model.assign(mixed)
    assert (placed["cluster"] != result.labels).sum() == stated <= 4
    assert (placed["cluster_name"] != result.rows()["cluster_name"]).sum() == stated


@pytest.mark.slow
def test_it_places_rows_that_it_never_saw_as_the_project_does(tmp_path):
    table = pd.read_csv(PENGUINS).drop(columns="species").sample(frac=1, random_state=1)
    result = cluster(table[:230], 4)
    model, _ = saved_alone(result, tmp_path / "m.mai")
    with warnings.catch_warnings(action="ignore"):
        assert (model.assign(table[230:])["cluster"] == result.assign(table[230:])["cluster"]).mean() >= 0.97


@pytest.mark.slow
def test_it_holds_no_extreme_and_no_rare_value(mixed, tmp_path):
    mixed.loc[:3, "city"] = ["Oslo", "Oslo", "Lima", "Quito"]
    mixed["size"] = ["Vast"] + ["Small", "Large"] * 59 + ["Small"]
    result = cluster(
        mixed, 2, method="famd", order={"size": ["Small", "Large", "Vast"]}, merge={"city": {"Lima": "Leeds"}}
    )
    saved_alone(result, tmp_path / "m.mai")
    with zipfile.ZipFile(tmp_path / "m.mai") as archive:
        assert not re.search("Oslo|Lima|Quito|Vast", archive.read("project.json").decode())
        numbers = np.concatenate([np.load(archive.open(name)).ravel() for name in archive.namelist()[:-1]])
    extremes = mixed[["age", "spend"]].agg(["min", "max"]).to_numpy().ravel()
    assert not np.isclose(numbers[:, None], extremes, rtol=1e-6).any()


@pytest.mark.slow
def test_a_cluster_of_one_is_left_out_and_counted(mixed, tmp_path, capsys):
    mixed.loc[0, ["age", "spend"]] = [171.5, 90_123.5]
    mixed.to_csv(tmp_path / "t.csv", index=False)
    flags = f"--method plain -k 3 --continuous age,spend --weight age,spend=9 --without-rows --save {tmp_path}/m.mai"
    assert main(["cluster", str(tmp_path / "t.csv"), *flags.split()]) == 0
    said = capsys.readouterr().out
    assert "puts 1 of the 120 rows (1%) in another cluster" in said and "each cluster of under 5 rows: 2." in said
    assert list(load(tmp_path / "m.mai").names) == [0, 1]


@pytest.mark.parametrize(("rows", "k"), [(16, 2), (120, 40)])
def test_clusters_that_rest_on_a_few_rows_are_refused_and_cost_no_other_file(rows, k, mixed, tmp_path, capsys):
    mixed[:rows].to_csv(tmp_path / "t.csv", index=False)
    flags = f"--method plain -k {k} --no-verdict --out {tmp_path}/o.csv --without-rows --save {tmp_path}/m.mai"
    assert main(["cluster", str(tmp_path / "t.csv"), *flags.split()]) == 2
    assert "Save the full project instead" in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["o.csv", "t.csv"]


def test_a_refusal_in_python_leaves_an_older_file_as_it_was(mixed, tmp_path):
    (tmp_path / "m.mai").write_bytes(b"older")
    with pytest.raises(InputError, match="full project"):
        cluster(mixed[:16], 2, method="plain").save(tmp_path / "m.mai", without_rows=True)
    assert (tmp_path / "m.mai").read_bytes() == b"older"
