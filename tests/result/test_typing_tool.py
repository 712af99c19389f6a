"""The typing tool in Python and on the command line."""

from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mai_core import InputError, cluster, load
from mai_core.cli import main
from mai_core.export.typing_tool.curve import typing_curve

SCALE = np.array(["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])


def ratings(rows, seed=0, telling=6, idle=4):
    """Three groups, of which each telling item lifts one. Returns the table and the groups."""
    rng = np.random.default_rng(seed)
    group = rng.integers(3, size=rows)
    lifts = np.column_stack([*(1.6 * (group == at % 3) for at in range(telling)), np.zeros((rows, idle))])
    answers = np.clip(np.round(rng.normal(2.5 + lifts, 0.9)), 1, 5)
    return pd.DataFrame(answers, columns=[f"q{at}" for at in range(telling + idle)]), group


def curve_for(table, labels, **keywords):
    """The curve for any labels, as if the table had been clustered so."""
    return typing_curve(replace(cluster(table, 2, method="plain", **keywords)._stages.clusters, labels=labels))


@pytest.fixture(scope="module")
def result():
    return cluster(ratings(900)[0], 3, method="plain")


def test_the_stated_accuracy_is_that_on_new_rows_with_only_those_questions(result):
    tool = result.typing_tool(3)
    new = ratings(4_000, seed=1)[0].set_axis(range(7, 4_007))
    placed = tool.assign(new[tool.columns])
    assert placed.index.equals(new.index)
    assert tool.accuracy == pytest.approx((placed["cluster"] == result.assign(new)["cluster"]).mean(), abs=0.035)
    assert tool.accuracy > 0.7 and tool.baseline == np.bincount(result.labels).max() / 900
    assert {int(name[1]) % 3 for name in tool.columns} == {0, 1, 2}  # an item for each group, and none twice


def test_the_curve_has_each_length_and_the_default_stops_where_it_flattens(result):
    tool = result.typing_tool()
    curve = tool.curve()
    assert curve.index.tolist() == list(range(1, 11)) and curve.columns.tolist() == ["added", "accuracy", 0, 1, 2]
    assert sorted(tool.columns) == [f"q{at}" for at in range(6)]
    assert tool.accuracy == curve["accuracy"][6]
    assert curve[[0, 1, 2]].to_numpy() @ np.bincount(result.labels) / 900 == pytest.approx(curve["accuracy"])


@pytest.mark.slow
def test_choosing_among_many_useless_questions_does_not_pass_for_accuracy():
    rng = np.random.default_rng(0)
    curve = curve_for(pd.DataFrame(rng.normal(size=(120, 300))).add_prefix("x"), np.arange(120) % 2)
    assert curve.accuracies[4:].mean() < 0.58  # questions that were chosen on all the rows would state about 0.9
    assert "no better than guessing" in curve.cautions(8)[0]


def test_noise_and_tiny_clusters_count_as_wrong_and_get_no_score():
    labels = np.repeat([0, 1, 2, -1], [90, 90, 4, 16])
    table = pd.DataFrame({"x": 10.0 * labels, "y": 0.0}) + np.random.default_rng(0).normal(size=(200, 2))
    curve = curve_for(table, labels)
    assert curve.segments == [0, 1]
    assert (curve.accuracies[0], curve.baseline) == pytest.approx((0.9, 0.45))
    assert curve.cautions(1)[0].startswith("10% of the rows are noise")


def test_the_survey_weight_chooses_the_question_and_weights_the_accuracy():
    """`many` tells the groups among the many light rows, and `few` among the few heavy ones."""
    rng = np.random.default_rng(0)
    labels = np.arange(400) % 2
    is_heavy = np.arange(400) < 100
    told = 6.0 * labels - 3
    table = pd.DataFrame({"many": told * ~is_heavy, "few": told * is_heavy}) + rng.normal(size=(400, 2))
    assert curve_for(table, labels).questionnaires[0].columns == ["many"]
    weighted = curve_for(table.assign(w=np.where(is_heavy, 27, 1)), labels, row_weight="w")
    assert weighted.questionnaires[0].columns == ["few"]
    assert weighted.accuracies[0] == pytest.approx(0.95, abs=0.02)  # unweighted, it would be 0.62
    assert "by the survey weight" in weighted.words(1)


def test_new_rows_are_read_as_raw_ones_are(tmp_path):
    numbers, group = ratings(300, telling=3, idle=0)
    table = pd.DataFrame({"q0": SCALE[numbers["q0"].astype(int) - 1], "q1": numbers["q1"]})
    table["town"] = np.where(group == 2, "Hull", "York")
    table.loc[:1, "town"] = "Kingston"
    result = cluster(table, 3, method="plain", merge={"town": {"Kingston": "Hull"}}, gap_code={"q1": ["-99"]})
    tool = result.typing_tool(3)
    (tmp_path / "new.csv").write_text("TOWN;Q1;q0\nKingston;-99;strongly  AGREE\nyork;5;n/a\n")
    clean = pd.DataFrame({"q0": ["Strongly agree", None], "q1": [None, 5], "town": ["Hull", "York"]})
    assert tool.assign(tmp_path / "new.csv").equals(tool.assign(clean))
    assert tool.assign(clean)["flags"].tolist() == ["", ""]
    assert tool.assign(clean[1:]).equals(tool.assign(clean)[1:])


def test_an_answer_that_is_not_allowed_is_flagged_and_counts_as_blank(result):
    tool = result.typing_tool(2)
    first, second = tool.columns
    with pytest.warns(UserWarning, match="unlisted answer|unreadable value|no usable answer"):
        placed = tool.assign(pd.DataFrame({first: [None, 50, "five", None], second: [5, 5, 5, None]}))
    assert placed["flags"].tolist() == ["", f"unlisted answer in {first}", f"unreadable value in {first}", "no answers"]
    assert placed["cluster"].tolist() == [placed["cluster"][0]] * 3 + [-1]
    assert placed["cluster_name"][3] == ""


def test_a_respondent_with_under_half_of_the_answers_is_flagged(result):
    tool = result.typing_tool(3)
    rows = result.rows()[tool.columns][:3].astype(object)
    rows.iloc[0, 1:] = rows.iloc[1, 2:] = None
    with pytest.warns(UserWarning, match="1 row with under half"):
        assert tool.assign(rows)["flags"].tolist() == ["under half answered", "", ""]


def test_a_missing_question_is_named(result):
    tool = result.typing_tool(2)
    with pytest.raises(InputError, match=f"the typing tool needs: “{tool.columns[1]}”"):
        tool.assign(ratings(5)[0][tool.columns[:1]])


def test_only_clustered_columns_that_are_not_text_are_asked():
    table, group = ratings(150, telling=3, idle=0)
    words = np.array(["late parcel again", "refund my order", "great friendly staff"])[group]
    table = table.assign(truth=group, told=group, note=words)
    result = cluster(table, 3, method="plain", label="truth", describe="told", text="note")
    with pytest.warns(UserWarning, match="only 3 usable questions"):
        assert sorted(result.typing_tool(99).columns) == ["q0", "q1", "q2"]
    with pytest.raises(InputError, match="free text is none"):
        cluster(table[["note"]], 3, method="plain", text="note").typing_tool()


@pytest.mark.slow
def test_more_questions_than_the_curve_has_can_be_asked_up_to_a_limit():
    result = cluster(ratings(200, idle=54)[0], 3, method="plain")
    assert result.typing_tool(25).columns[:20] == result.typing_tool(20).columns
    with pytest.raises(InputError, match="at most 50 questions"):
        result.typing_tool(51)


@pytest.mark.parametrize("questions", [0, 2.5, "8"])
def test_the_number_of_questions_is_checked(result, questions):
    with pytest.raises(InputError, match="whole number"):
        result.typing_tool(questions)


def test_it_follows_edits_and_names_and_is_the_same_from_a_saved_project(result, tmp_path):
    edited = result.merge(0, 1)
    edited = edited.rename({2: "Keen"})
    edited.save(tmp_path / "it.mai")
    new = ratings(50, seed=2)[0]
    placed = edited.typing_tool(3).assign(new)
    assert dict(zip(placed["cluster"], placed["cluster_name"], strict=True)) == edited.names
    assert load(tmp_path / "it.mai").typing_tool(3).assign(new).equals(placed)


@pytest.mark.filterwarnings("ignore:The model alone")
def test_a_model_alone_is_refused(result, tmp_path, quick_imitation):
    result.save(tmp_path / "model.mai", without_rows=True)
    with pytest.raises(InputError, match="saved without them"):
        load(tmp_path / "model.mai").typing_tool()


def run(tmp_path, table, *flags):
    table.to_excel(tmp_path / "t.xlsx", index=False)
    return main(["cluster", str(tmp_path / "t.xlsx"), "-k", "3", "--method", "plain", "--no-verdict", *map(str, flags)])


def test_the_command_writes_the_workbook_and_states_its_accuracy(tmp_path, capsys):
    assert run(tmp_path, ratings(150)[0], "--typing-tool", tmp_path / "tool.xlsx", "--questions", 4) == 0
    assert "The typing tool: 4 questions give" in capsys.readouterr().out
    book = openpyxl.load_workbook(tmp_path / "tool.xlsx")
    assert book.sheetnames == ["Score", "Coefficients", "Coding", "Accuracy"]
    *terms, constant = list(book["Coefficients"].values)[3:]
    assert (len(terms), constant[0], len(constant[4:])) == (4, "Constant", 3)


def test_a_refused_tool_costs_no_other_output(tmp_path, capsys):
    assert run(tmp_path, ratings(15)[0], "--typing-tool", tmp_path / "tool.xlsx", "--out", tmp_path / "o.csv") == 2
    assert "needs at least two segments" in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["o.csv", "t.xlsx"]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--questions 3", "Add --typing-tool"),
        ("--typing-tool tool.xlsx --questions 0", "whole number"),
        ("--typing-tool tool.csv", "must end in .xlsx"),
        ("--typing-tool t.xlsx", "would overwrite"),
    ],
)
def test_the_command_refuses_bad_flags_before_any_work(tmp_path, capsys, monkeypatch, flags, words):
    monkeypatch.chdir(tmp_path)
    assert run(tmp_path, ratings(30)[0], *flags.split()) == 2
    printed = capsys.readouterr()
    assert words in printed.err and not printed.out


def test_python_does_not_write_the_workbook_over_its_table(tmp_path):
    ratings(150)[0].to_excel(tmp_path / "t.xlsx", index=False)
    with pytest.raises(InputError, match="would overwrite"):
        cluster(tmp_path / "t.xlsx", 3, method="plain").typing_tool().to_excel(tmp_path / "t.xlsx")


@pytest.mark.filterwarnings("ignore:.*extreme value")
@pytest.mark.parametrize(
    ("column", "answers"), [("job", ["Clerk", "Driver", "Nurse"]), ("rating", [1, 3, 5]), ("pay", [5e5, 9e6, 7e7])]
)
def test_no_coefficient_follows_an_answer_that_one_member_of_a_segment_gave(column, answers):
    rng = np.random.default_rng(0)
    labels = np.repeat([0, 1, 2], [100, 100, 8])
    table = pd.DataFrame(
        {
            "job": np.where(labels == 2, "Clerk", rng.choice(["Clerk", "Driver", "Nurse"], 208)),
            "rating": np.where(labels == 2, 5, rng.integers(1, 6, 208)),
            "pay": rng.normal(30_000 + 9_000 * labels, 3_000).round(),
        }
    )
    found = []
    for answer in answers:
        table.loc[207, column] = answer
        found.append(curve_for(table, labels).questionnaires[-1])
    for other in found[1:]:
        assert np.array_equal(other.coefficients, found[0].coefficients)
        assert np.array_equal(other.constants, found[0].constants)


def test_a_scale_names_no_level_that_only_a_few_people_chose(tmp_path):
    numbers, _ = ratings(150, telling=3, idle=0)
    table = pd.DataFrame(SCALE[numbers.clip(2, 5).astype(int) - 1], columns=numbers.columns)
    for people, is_named in ((4, False), (5, True)):
        table.loc[: people - 1] = SCALE[0]
        cluster(table, 3, method="plain").typing_tool(3).to_excel(tmp_path / "tool.xlsx")
        cells = [
            str(cell)
            for sheet in openpyxl.load_workbook(tmp_path / "tool.xlsx")
            for line in sheet.values
            for cell in line
        ]
        assert any(SCALE[0] in cell for cell in cells) == is_named


def test_a_log_is_typed_by_its_rolled_up_columns_as_they_are_exported(tmp_path):
    rng = np.random.default_rng(0)
    customer = rng.integers(60, size=900)
    kind = np.where(rng.random(900) < 0.1 + 0.8 * (customer % 2), "food", "tools")
    result = cluster(pd.DataFrame({"customer": customer, "kind": kind}), 2, method="plain", per="customer")
    tool = result.typing_tool(1)
    assert (tool.assign(result.rows()[tool.columns])["cluster"] == result.labels).mean() > 0.9
    tool.to_excel(tmp_path / "tool.xlsx")
    sheet = openpyxl.load_workbook(tmp_path / "tool.xlsx")["Score"]
    assert sheet["B4"].value.startswith("a number, in percent") and sheet["B6"].number_format == "General"
