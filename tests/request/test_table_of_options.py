"""The table of options is the only list of them."""

import inspect
import json
import shutil
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest

import mai_core
from mai_core import InputError, cluster, find_clusters
from mai_core.cli import main
from mai_core.cli.arguments import parse
from mai_core.clustering.base import Grouping
from mai_core.data.samples import SAMPLE_FOLDER
from mai_core.pipeline.settings import Settings
from mai_core.reading.table import Dialect
from mai_core.request.options import OPTIONS, held_by
from mai_core.result.arguments import Arguments
from mai_core.result.repeating import python_snippet
from mai_core.workspace.links import LINKED

PACKAGE = Path(mai_core.__file__).parent
QUICK = {"k": 2, "method": "plain"}


def test_the_signature_and_the_docstring_of_cluster_equal_the_table():
    spellings = {name: option for option in OPTIONS.values() for name in (option.name, option.alias) if name}
    keywords = set(spellings) - {field.name for field in fields(Settings)}  # those come as **settings
    parameters = inspect.signature(cluster).parameters
    assert set(parameters) == keywords | {"table", "settings"}
    for name in keywords:
        option = spellings[name]
        assert parameters[name].default == (None if option.alias else option.default), name

    documentation = inspect.getdoc(cluster)
    headings = [line.partition(" : ")[0] for line in documentation.splitlines() if " : " in line and line[0] != " "]
    assert sorted(", ".join(headings).split(", ")) == sorted(keywords | {"table"})
    for name in ("method", "algorithm"):
        assert all(f'"{choice}"' in documentation for choice in OPTIONS[name].choices)


def test_every_flag_that_is_no_output_is_an_option():
    outputs = {"out", "report", "profile", "html", "save", "without_rows", "confidence", "no_verdict", "log_out"}
    outputs |= {"sql", "sql_table", "sql_dialect", "sql_min_agreement", "map", "typing_tool", "questions"}
    assert set(vars(parse(["cluster", "t.csv"]))) - outputs - {"file", "run"} == set(OPTIONS)


@pytest.mark.parametrize("holder", [Settings, Grouping, Dialect])
def test_every_saved_field_has_its_option(holder):
    assert {option.field for option in held_by(holder)} == {field.name for field in fields(holder)}


def test_a_link_names_only_what_it_can_carry_and_check():
    assert all(option.holder is Settings or option.name == "k" for option in LINKED)
    assert all(option.bounds or option.choices for option in LINKED)


# The field that holds each new value, and its line in the table. FAMD already takes an argument of the first's name.
ADDITIONS = [
    ("pipeline/settings.py", "    random_state: int = 0\n", "    n_components: int | None = None\n"),
    (
        "request/options.py",
        '        "embedding", Settings,\n',
        '        Option("n_components", types.WHOLE, "axes to keep", bounds=(1, 9), link="axes", words="the axes", '
        "added_later=True),\n",
    ),
    ("clustering/base.py", "    min_rows: int | None = None\n", "    max_size: int | None = None\n"),
    (
        "request/options.py",
        '        "clustering", Grouping,\n',
        '        Option("max_size", types.WHOLE, "the maximum size", added_later=True),\n',
    ),
]
PROGRAM = """
import json
from urllib.parse import parse_qsl

from mai_core.cli import main
from mai_core.project.file import read_project_file
from mai_core.request.options import undo_words
from mai_core.result.arguments import Arguments
from mai_core.result.repeating import command_line, python_snippet
from mai_core.workspace.links import Link

def saved_pipeline(path):
    return read_project_file(path).segmentation.pipeline

def key(**options):
    return Arguments("t.csv", 2, **{"method": "famd"} | options).pipeline().essentials

status = main("cluster t.csv -k 2 --method famd --n-components 1 --max-size 99 --no-verdict --save new.mai".split())
arguments = Arguments("t.csv", 2, method="famd", n_components=1, max_size=99)
clusters = arguments.stages(arguments.read()).clusters
link = Link("penguins", arguments.pipeline().settings).to_query()
exec(snippet := python_snippet(clusters))
result.save("again.mai")
saved = [saved_pipeline(path) for path in ("new.mai", "again.mai", "old.mai")]
print(json.dumps({
    "status": status,
    "snippet": snippet,
    "command": command_line(clusters),
    "link": [link, Link.from_query(dict(parse_qsl(link))).settings.n_components],
    "undo": [undo_words("n_components"), undo_words("max_size")],
    "saved": [[each.settings.n_components, each.grouping.max_size] for each in saved],
    "width": read_project_file("new.mai").segmentation.embedding.points.shape[1],
    "keys": len({key(), key(n_components=1), key(max_size=99)}),
    "idle keys": len({key(method="plain"), key(method="plain", n_components=1)}),
}))
"""


@pytest.mark.slow
def test_a_new_option_needs_only_its_line_and_the_code_that_uses_it(mixed, tmp_path):
    mixed.to_csv(tmp_path / "t.csv", index=False)
    cluster(mixed, **QUICK).save(tmp_path / "old.mai")
    shutil.copytree(PACKAGE, tmp_path / "mai_core")
    (tmp_path / "sample_data").mkdir()
    shutil.copy(SAMPLE_FOLDER / "manifest.json", tmp_path / "sample_data")
    for file, line_before, line in ADDITIONS:
        path = tmp_path / "mai_core" / file
        source = path.read_text(encoding="utf-8")
        assert source.count(line_before) == 1
        path.write_text(source.replace(line_before, line_before + line), encoding="utf-8")

    run = subprocess.run([sys.executable, "-c", PROGRAM], cwd=tmp_path, capture_output=True)
    assert run.returncode == 0, run.stderr.decode(errors="replace")
    found = json.loads(run.stdout.splitlines()[-1])
    assert (found["status"], found["width"]) == (0, 1)
    assert "n_components=1," in found["snippet"] and "max_size=99," in found["snippet"]
    assert "--n-components 1 --max-size 99" in found["command"]
    assert found["link"] == ["sample=penguins&axes=1", 1]
    assert found["undo"] == ["the axes", "the max size"]
    assert found["saved"] == [[1, 99], [1, 99], [None, None]]
    assert (found["keys"], found["idle keys"]) == (3, 1)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"weight": {"age": 2}}, {"column_weights": {"spend": 3}}),
        ({"gap_code": {"plan": ["x"]}}, {"gap_codes": {"age": [-99]}}),
        ({"seed": 0}, {"random_state": 2}),
        ({"ordinal": {"city": ["b", "a"]}}, {"order": {"City": ["a", "b"]}}),
    ],
)
def test_two_spellings_of_one_option_are_refused(mixed, first, second):
    with pytest.raises(InputError, match=f"{next(iter(first))} and {next(iter(second))} .* Give only one"):
        cluster(mixed, **QUICK, **first, **second)


@pytest.mark.parametrize(
    ("name", "value"), [("weight", {"age": 9, "plan": 0}), ("gap_code", {"age": [30]}), ("seed", 5)]
)
def test_either_spelling_alone_makes_the_same_snippet(mixed, name, value):
    def snippet(keyword):
        arguments = Arguments(mixed, **QUICK, **{keyword: value})
        return python_snippet(arguments.stages(arguments.read()).clusters)

    assert f"{name}=" in snippet(name) == snippet(OPTIONS[name].alias)


@pytest.mark.parametrize("rows", ["3", b"3", 3, ["3"]])
def test_rows_to_leave_out_are_only_positions_in_python(mixed, rows):
    with pytest.raises(InputError, match=r"leave.out"):
        find_clusters(mixed, **QUICK, leave_out=rows)


@pytest.fixture
def mai(mixed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    mixed.to_csv("t.csv", index=False)
    return lambda flags: main(f"cluster t.csv -k 2 --method plain --no-verdict {flags}".split())


def test_the_flag_counts_rows_from_1_and_the_rows_always_get_names(mai, mixed):
    assert mai("--leave-out 4 --out out.csv") == 0
    out = pd.read_csv("out.csv")
    assert list(out) == [*mixed, "cluster", "cluster_name"]
    assert out["cluster"].fillna(-1).tolist() == find_clusters(mixed, **QUICK, leave_out=[3]).tolist()
    assert out.index[out["cluster"].isna()].tolist() == [3]


@pytest.mark.parametrize("first", ["1,3=A", "city"])
def test_a_column_of_examples_is_not_taken_in_place_of_other_examples(mai, capsys, first):
    assert mai(f"--examples {first} --examples plan") == 2
    assert "Give only one" in capsys.readouterr().err


def test_the_report_has_every_setting_even_if_it_has_no_value(mixed, tmp_path):
    mixed.to_csv(tmp_path / "t.csv", index=False)
    assert main(["cluster", str(tmp_path / "t.csv"), "-k2", "--method=plain", f"--report={tmp_path}/r.json"]) == 0
    assert json.loads((tmp_path / "r.json").read_text())["settings"]["min_size"] is None
