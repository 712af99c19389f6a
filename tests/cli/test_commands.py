import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mai_core import InputError, find_clusters
from mai_core.cli import main
from mai_core.data import features
from mai_core.pipeline.registry import METHODS


@pytest.fixture
def mai(tmp_path, monkeypatch, mixed):
    monkeypatch.chdir(tmp_path)
    mixed.to_csv("table.csv", index=False)
    return lambda line: main(line.split())


@pytest.mark.slow
def test_cluster_writes_the_original_rows_and_a_report(mai, mixed, tmp_path):
    assert mai("cluster table.csv --label plan --steps 40 --out out.csv --report report.json") == 0
    out, report = pd.read_csv("out.csv"), json.loads((tmp_path / "report.json").read_text())
    pd.testing.assert_frame_equal(out.drop(columns=["cluster", "cluster_name"]), mixed)
    assert pd.crosstab(out["cluster"], np.arange(120) % 2).max(axis=1).tolist() == [60, 60]
    assert (report["k"], report["verdict"], report["settings"]["steps"]) == (2, "clear", 40)
    assert 0.5 < report["scores"]["ami"] < 0.8


@pytest.mark.slow
@pytest.mark.parametrize("flags", ["", "--without-rows"])
@pytest.mark.parametrize("method", METHODS)
def test_a_saved_project_gives_training_rows_their_clusters_back(mai, method, flags, quick_imitation):
    assert mai(f"cluster table.csv -k 2 --steps 10 --method {method} --out first.csv --save it.mai {flags}") == 0
    assert mai("assign it.mai table.csv --out again.parquet") == 0
    assert pd.read_csv("first.csv")["cluster"].tolist() == pd.read_parquet("again.parquet")["cluster"].tolist()


@pytest.mark.parametrize(
    ("cells", "flags"),
    [(["red", "blue", "-"], ""), (["+", "-", "o"], ""), (["1,335", "2,250", "3,125"], "--decimal ,")],
)
def test_new_rows_are_read_as_the_training_rows_were(mai, mixed, cells, flags):
    mixed.assign(extra=cells * 40).to_csv("table.csv", index=False)
    assert mai(f"cluster table.csv -k 5 --method plain --no-verdict --out first.csv --save it.mai {flags}") == 0
    assert mai("assign it.mai table.csv --out again.csv") == 0
    again = pd.read_csv("again.csv")
    assert again["cluster"].tolist() == pd.read_csv("first.csv")["cluster"].tolist()
    assert again["flags"].isna().all()


def test_a_word_among_new_codes_is_flagged(mai, mixed):
    mixed.assign(rooms=[1, 2, 3] * 40).to_csv("table.csv", index=False)
    mixed[:3].assign(rooms=["2", "4+", "n/a"]).to_csv("new.csv", index=False)
    mai("cluster table.csv -k 2 --method plain --no-verdict --save it.mai")
    mai("assign it.mai new.csv --out out.tsv")
    assert pd.read_csv("out.tsv", sep="\t")["flags"].fillna("").tolist() == ["", "unreadable value in rooms", ""]


def test_dates_far_in_the_past_and_future_can_be_continuous(mai, mixed, capsys):
    mixed.assign(end=["1600-01-02", "9999-12-31"] * 60).to_csv("table.csv", index=False)
    assert mai("cluster table.csv -k 2 --method plain --continuous end --ignore age,spend") == 0
    assert "median 9999-12-31" in capsys.readouterr().out


@pytest.mark.parametrize("bad", [{"recipe": "x"}, {"steps": "x"}, {"tau": np.inf}, {"tau": np.nan, "method": "plain"}])
def test_bad_settings_are_refused_before_any_work(bad):
    with pytest.raises(InputError, match=f"{next(iter(bad))} must be"):
        find_clusters("absent.csv", 2, **bad)


def test_rows_beyond_the_sample_are_assigned(mixed, monkeypatch):
    monkeypatch.setattr(features, "SAMPLE_ROWS", 40)
    labels = find_clusters(mixed, 2, method="famd")
    assert len(set(labels[::2])) == len(set(labels[1::2])) == 1 and labels[0] != labels[1]


def test_new_rows_are_cleaned_alike_matched_by_name_and_flagged(mai, tmp_path, capsys):
    mai("cluster table.csv -k 2 --method plain --no-verdict --save it.mai --out first.csv")
    (tmp_path / "new.csv").write_text("City;extra;PLAN;Spend;Age\nleeds;x;FAMILY;500,5;61\nOslo;y;basic;99;5\n")
    assert mai("assign it.mai new.csv --out out.csv") == 0
    out = pd.read_csv("out.csv", keep_default_na=False)
    assert out["cluster"].tolist() == pd.read_csv("first.csv")["cluster"][[1, 0]].tolist()
    assert out["flags"].tolist() == ["", "unseen category in city; out-of-range value in age"]
    (tmp_path / "new.csv").write_text("city,plan,spend\nLeeds,basic,4\n")
    assert mai("assign it.mai new.csv") == 2
    assert "“age”" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cluster absent.csv", "Cannot open"),
        ("cluster table.csv --label nope", "no column “nope”"),
        ("cluster table.csv --continuous city", "“city” cannot be continuous"),
        ("cluster table.csv --ignore age --continuous age", "one role"),
        ("cluster table.csv --ignore age,spend,plan,city", "Mark at least one"),
        ("cluster table.csv --ignore age,spend,plan -k 3 --method plain", "2 distinct rows"),
        ("cluster table.csv -k many", "a range such as 3-6"),
        ("cluster table.csv -k 0", "k must be"),
        ("cluster table.csv --out table.csv", "overwrite"),
        ("cluster table.csv --out no/such.csv", "folder that exists"),
        ("assign table.csv table.csv", "not a MAI Explorer project"),
    ],
)
def test_bad_input_exits_2_with_one_message(mai, capsys, line, cause):
    assert mai(line) == 2
    message = capsys.readouterr().err
    assert cause in message and message.count("\n") == 1


EDGES = {
    "two rows": "x,y\n1.5,a\n2.5,b\n",
    "one column": "x\n" + "".join(f"{row % 7}.5\n" for row in range(40)),
    "mostly duplicates": "x,y\n" + "1.5,a\n" * 60 + "2.5,b\n",
    "mostly gaps": "x,y,z\n1.5,a,\n,b,\n,a,2.5\n2.5,,1.5\n,b,\n",
}


@pytest.mark.parametrize(
    "flags",
    ["", "-k 1", "--algorithm dbscan", "--algorithm hdbscan", "--method category-distance", "--method coupledmc"],
)
@pytest.mark.parametrize("edge", EDGES)
def test_edge_tables_give_a_result_that_is_not_called_clear(mai, tmp_path, edge, flags):
    (tmp_path / "edge.csv").write_text(EDGES[edge])
    assert mai(f"cluster edge.csv --steps 3 --embedding-size 8 --report report.json {flags}") == 0
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["rows"], report["verdict"] == "clear") == (EDGES[edge].count("\n") - 1, False)


def test_an_unknown_setting_is_named(mixed):
    with pytest.raises(InputError, match="“tua”"):
        find_clusters(mixed, tua=1)


@pytest.mark.slow
def test_a_closed_pipe_is_no_error():
    command = [sys.executable, "-m", "mai_core", "columns", "sample_data/echo.csv"]
    with subprocess.Popen(
        command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.close()
        assert (run.stderr.read(), run.wait()) == (b"", 0)


def test_the_version_and_a_file_that_is_not_there(capsys):
    assert (main(["--version"]), main(["absent.csv"]), main(["clutser"])) == (0, 2, 2)
    printed = capsys.readouterr()
    assert re.fullmatch(r"mai \d+\.\d+\.\d+\n", printed.out) and "Cannot open “absent.csv”" in printed.err
