"""No output replaces an input or belies its name, and no answer comes without its verdict."""

import numpy as np
import pandas as pd
import pytest

from mai_core import InputError, cluster, load, read_table
from mai_core.cli import main


@pytest.fixture
def noise():
    rng = np.random.default_rng(3)
    return pd.DataFrame(rng.normal(size=(200, 4)), columns=list("abcd")).assign(e=rng.choice(list("xyz"), 200))


@pytest.mark.parametrize(
    ("flag", "name"),
    [("--out", "x.xls"), ("--out", "x.ODS"), ("--out", "x.csv.gz"), ("--profile", "x.csv"), ("--html", "x.pdf")],
)
def test_an_output_whose_name_claims_another_format_is_refused(inputs, tmp_path, capsys, flag, name):
    assert main(["cluster", str(inputs / "clean.csv"), flag, str(tmp_path / name)]) == 2
    assert "must end in ." in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_an_ending_that_claims_nothing_gets_csv(inputs, tmp_path):
    flags = ["-k", "2", "--method", "plain", "--no-verdict", "--out", str(tmp_path / "x.txt")]
    assert main(["cluster", str(inputs / "clean.csv"), *flags]) == 0
    assert set(pd.read_csv(tmp_path / "x.txt")["cluster"]) == {0, 1}


def test_the_command_does_not_write_over_a_hard_link_to_its_input(mixed, tmp_path, capsys):
    mixed.to_csv(tmp_path / "in.csv", index=False)
    (tmp_path / "link.csv").hardlink_to(tmp_path / "in.csv")
    assert main(["cluster", str(tmp_path / "in.csv"), "--out", str(tmp_path / "link.csv")]) == 2
    assert "would overwrite" in capsys.readouterr().err


def test_python_refuses_a_name_that_claims_another_format(mixed, tmp_path):
    with pytest.raises(InputError, match=r"must end in \.xlsx"):
        cluster(mixed, 2, method="plain").to_excel(tmp_path / "profile.xls")


def test_the_command_gives_the_verdict_for_a_given_k_unless_told_not_to(noise, tmp_path, capsys):
    noise.to_csv(tmp_path / "noise.csv", index=False)
    command = ["cluster", str(tmp_path / "noise.csv"), "-k", "3", "--method", "famd"]
    assert main(command) == 0
    assert "Verdict: none." in capsys.readouterr().out
    assert main([*command, "--no-verdict"]) == 0
    assert "Verdict" not in capsys.readouterr().out
    assert main([*command, "--no-verdict", "--html", str(tmp_path / "report.html")]) == 2


@pytest.mark.parametrize("use", [lambda result: result.verdict, str, lambda result: result.summary()])
def test_python_warns_once_when_it_finds_no_clusters(noise, use):
    result = cluster(noise, 3, method="famd")
    with pytest.warns(UserWarning, match="No real") as caught:
        use(result)
        use(result)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.filterwarnings("error")
def test_python_does_not_warn_of_real_clusters(mixed):
    assert cluster(mixed, 2, method="famd").verdict.word == "clear"


@pytest.mark.parametrize("given_as", [str, lambda path: path.open("rb"), read_table])
def test_python_does_not_write_over_the_table_that_it_read(mixed, tmp_path, monkeypatch, given_as):
    path = tmp_path / "mine.xlsx"
    mixed.to_excel(path, index=False)
    before = path.read_bytes()
    result = cluster(given_as(path), 2, method="plain").rename({0: "First"})
    monkeypatch.chdir(tmp_path)
    for write in (result.to_excel, result.to_html, result.save):
        with pytest.raises(InputError, match="would overwrite"):
            write("mine.xlsx")
    assert path.read_bytes() == before


def test_a_project_can_be_saved_over_itself_but_not_replaced_by_its_model(mixed, tmp_path):
    path = tmp_path / "work.mai"
    cluster(mixed, 2, method="plain").save(path)
    load(path).rename({0: "First"}).save(path)
    with pytest.raises(InputError, match="would overwrite"):
        load(path).save(path, without_rows=True)
    assert (len(load(path).labels), load(path).names[0]) == (120, "First")


def test_joined_rows_keep_the_index_of_the_frame(mixed):
    people = mixed.assign(person=[f"p{row}" for row in range(120)]).sample(frac=1, random_state=0)
    details = pd.DataFrame({"person": [f"p{row}" for row in range(120)], "visits": np.arange(120) % 2 * 9.5})
    result = cluster(people, 2, method="plain", join=details, id="person")
    rows = result.rows()
    assert rows.index.equals(people.index)
    assert rows["visits"].tolist() == (people.index % 2 * 9.5).tolist()
    people["cluster"] = rows["cluster"]
    assert people["cluster"].tolist() == result.labels.tolist()
