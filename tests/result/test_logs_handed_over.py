"""A rolled-up log on the command line, in the snippet and in the files."""

import shlex
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from benchmarks.logs import Shop, planted_log
from mai_core import cluster
from mai_core.cli import main as mai
from mai_core.result.repeating import command_line, python_snippet

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def log(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame, groups = planted_log(Shop(2, 100, 4, 0.8), 5)
    frame.to_csv("log.csv", index=False)
    pd.DataFrame({"customer_id": groups.index, "age": 20.5 + groups.to_numpy()}).to_csv("ages.csv", index=False)
    return frame


def written(name):
    return pd.read_csv(name, dtype={"customer_id": str})


def test_a_log_that_is_not_rolled_up_gets_a_note(log, capsys):
    mai(shlex.split("cluster log.csv -k 2 --method plain"))
    assert "--per customer_id" in capsys.readouterr().out


def test_the_files_have_a_row_for_each_customer_and_a_cluster_for_each_line(log, capsys):
    mai(shlex.split("cluster log.csv -k 2 --method plain --per customer_id --out o.csv --log-out l.csv --sql q.sql"))
    assert "--per" not in capsys.readouterr().out
    customers = written("o.csv").set_index("customer_id")["cluster"]
    assert sorted(customers.index) == sorted(set(log["customer_id"]))
    assert written("l.csv")["cluster"].tolist() == customers[log["customer_id"]].tolist()

    query = Path("q.sql").read_text(encoding="utf-8")
    assert "one row for each “customer_id”" in query
    connection = duckdb.connect()
    connection.register("log", written("o.csv").drop(columns=["cluster", "cluster_name"]))
    assert (connection.sql(query).df()["cluster"].to_numpy() == customers.to_numpy()).mean() > 0.9


@pytest.mark.slow
def test_the_snippet_and_the_command_repeat_the_steps(log):
    summary = {"price": "median", "number of rows": "drop"}
    keywords = {"per": "customer_id", "visit": "", "as_of": "2024-09-30", "summary": summary, "join": "ages.csv"}
    result = cluster("log.csv", 2, method="plain", **keywords)
    assert {"median price", "age"} <= set(result.rows())
    assert not {"number of rows", "number of orders"} & set(result.rows())

    names = {}
    exec(python_snippet(result._stages.clusters), names)
    pd.testing.assert_frame_equal(names["result"].rows(), result.rows())
    mai(shlex.split(command_line(result._stages.clusters))[1:])
    assert list(written("clustered.csv")) == list(result.rows())
    assert written("clustered.csv")["cluster"].tolist() == result.labels.tolist()
