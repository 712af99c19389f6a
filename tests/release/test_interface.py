"""The public interface of commit 9b93c12, as its manual promised it. Later versions may add to it."""

import inspect
import json

import numpy as np
import pandas as pd
import pytest

import mai_core
from mai_core.cli import main

COLUMNS = "categorical=None, continuous=None"
SIGNATURES = {
    "MAI": f"{COLUMNS}, tau=0.02, lam=0.1, embedding_size=200, metric_size=60, recipe='default', output='features', "
    "device='auto', random_state=0, steps=None, batch_size=None, learning_rate=None",
    "Autoencoder": f"{COLUMNS}, embedding_size=200, max_steps=5000, device='auto', random_state=0",
    "CategoryDistanceClustering": f"n_clusters=2, {COLUMNS}, random_state=0, measure='per-column', beta=1.5, "
    "n_init=20, combine='consensus', max_iter=100, column_weights=None",
    "CoupledEncoding": f"{COLUMNS}, tau=0.02, lam=0.1",
    "CoupledMC": COLUMNS,
    "FAMD": f"{COLUMNS}, n_components=None",
    "PlainEncoding": COLUMNS,
    "find_clusters": f"table, k=None, method='mai-f', {COLUMNS}, algorithm='k-means', eps=None, min_rows=None",
    "read_table": "source, sheet=None, encoding=None, separator=None, header_row=None, decimal=None, day_first=None, "
    "keep_totals=False",
}
READING = "--encoding utf-8 --separator , --header-row 1 --decimal . --day-first --no-day-first --keep-totals"
ROLES = "--label city --categorical plan --continuous age --ignore spend"
METHODS = ["mai-f", "mai-d", "plain", "coupled", "coupledmc", "autoencoder", "famd", "category-distance"]


@pytest.fixture
def mai(tmp_path, monkeypatch, mixed):
    monkeypatch.chdir(tmp_path)
    mixed.to_csv("table.csv", index=False)
    return lambda line: main(line.split())


def keys(text):
    return set(text.split())


def test_public_names():
    assert {*SIGNATURES, "InputError"} <= set(mai_core.__all__)
    assert issubclass(mai_core.InputError, ValueError)


@pytest.mark.parametrize("name", SIGNATURES)
def test_keywords_keep_their_defaults(name):
    function = mai_core.cluster if name == "find_clusters" else getattr(mai_core, name)  # which takes its keywords
    found = {
        argument.name if argument.default is argument.empty else f"{argument.name}={argument.default!r}"
        for argument in inspect.signature(function).parameters.values()
    }
    assert set(SIGNATURES[name].split(", ")) <= found


def test_what_the_estimators_give(mixed):
    checks = []
    model = mai_core.MAI(steps=5, embedding_size=4).fit(mixed, None, lambda _, check: checks.append(check))
    assert (checks[0].step, checks[-1].step) == (0, 5)
    assert np.isfinite([checks[-1].plain_loss, checks[-1].coupled_loss, checks[-1].agreement]).all()
    assert (model.transform(mixed).shape, model.distance(mixed[:2], mixed[:3]).shape) == ((120, 8), (2, 3))
    assert model.get_feature_names_out()[0] == "mai0"

    clusterer = mai_core.CategoryDistanceClustering().fit(mixed)
    assert clusterer.predict(mixed).tolist() == clusterer.labels_.tolist()
    assert (clusterer.weights_["plan"].shape, clusterer.distance_matrix("plan", 1).shape) == ((2, 3), (3, 3))
    assert clusterer.objective_history_[-1] > 0


def test_a_table_and_its_clusters(mixed):
    table = mai_core.read_table(mixed.to_csv(index=False).encode())
    assert (list(table.frame), table.notes) == (list(mixed), [])
    clusters = mai_core.find_clusters(table, 2, tau=0.1, lam=0.2, embedding_size=8, steps=20, random_state=1)
    assert (type(clusters), clusters.shape, set(clusters)) == (np.ndarray, (120,), {0, 1})


def test_columns(mai, capsys):
    assert mai(f"columns table.csv --json {READING} {ROLES}") == 0
    found = json.loads(capsys.readouterr().out)
    assert keys("rows notes columns") <= set(found)
    assert keys("name role reason missing distinct mean") <= set(found["columns"][0])
    assert [column["role"] for column in found["columns"]] == ["continuous", "ignore", "categorical", "label"]


def test_cluster_and_assign(mai, mixed, tmp_path):
    settings = "--tau 0.1 --lam 0.2 --embedding-size 8 --recipe default --steps 5 --device cpu --seed 1 -k auto"
    files = "--out out.csv --report report.json --save it.mai --without-rows"
    assert mai(f"cluster table.csv {READING} {ROLES} {settings} {files}") == 0
    assert list(pd.read_csv("out.csv"))[: len(mixed.columns) + 1] == [*mixed, "cluster"]
    report = json.loads((tmp_path / "report.json").read_text())
    for part, released in (
        (report, "rows method k k_advice verdict reasons evidence one_column scores settings roles clusters"),
        (report, "noise_rows notes"),
        (report["k_advice"], "ks silhouette separation score near_ties"),
        (report["evidence"], "stability shared shuffled_shared separation blob_separation"),
        (report["scores"], "ami ari ch clusters noise"),
        (report["settings"], "method tau lam embedding_size metric_size recipe steps batch_size learning_rate"),
        (report["settings"], "device random_state algorithm k eps min_rows"),
        (report["clusters"][0], "cluster name size sentence rule stability"),
        (report["clusters"][0]["rule"], "text precision coverage"),
    ):
        assert keys(released) <= set(part)
    assert report["roles"] == {"age": "continuous", "spend": "ignore", "plan": "categorical", "city": "label"}
    assert report["verdict"] in ("clear", "weak", "none")

    assert mai(f"assign it.mai table.csv {READING} --out new.xlsx") == 0
    assert mai("assign it.mai new.xlsx --sheet clusters --out new.parquet") == 0
    assert list(pd.read_excel("new.xlsx", engine="openpyxl")) == [*mixed, "cluster", "cluster_name", "flags"]


@pytest.mark.parametrize(
    "flags", [*(f"--method {method} -k 2" for method in METHODS), "--algorithm dbscan -k 2", "--algorithm hdbscan"]
)
def test_methods_and_algorithms(mai, flags):
    assert mai(f"cluster table.csv --steps 5 --out out.tsv {flags}") == 0
    assert pd.read_csv("out.tsv", sep="\t")["cluster"].max() >= 1


def test_bad_input_exits_2(mai, capsys):
    assert (mai("cluster absent.csv"), capsys.readouterr().err[:5]) == (2, "mai: ")
