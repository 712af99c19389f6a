"""The typing tool's workbook, recalculated by LibreOffice and held equal to `assign`."""

import os
import shutil
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mai_core import cluster
from mai_core.export.typing_tool.workbook import FIRST_RESPONDENT, FIRST_ROW
from mai_core.reading.source import read_source

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]

ROWS = 360
SCALE = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
# Each is a pattern, a comparison, a formula or a number to a careless spreadsheet.
AWKWARD = ["a*", "abc", "a?c", ">50K", "=cmd", "+1", "007", 'say "no"']
NAMES = {0: "=SUM(1)", 1: "+Two", 2: "Three*"}


def survey():
    """Three groups, told weakly by a question of every sort."""
    rng = np.random.default_rng(0)
    group = np.arange(ROWS) % 3

    def leaning(answers, by):
        return np.array(answers, dtype=object)[(rng.integers(0, len(answers) // 2 + 2, ROWS) + by) % len(answers)]

    def ticked(own):
        options = ["Web*", "Web shop", "Post (a; b)", "=Phone"]
        return "; ".join(
            rng.permutation([each for at, each in enumerate(options) if rng.random() < 0.3 + (at == own) / 3])
        )

    table = pd.DataFrame(
        {
            "worded": leaning(SCALE, group),
            "rating": leaning([1, 2, 3, 4, 5, 6], 2 * group).astype(float),
            "=awkward": leaning(AWKWARD, 2 * group),
            "town": leaning(["Leeds", "York", "Hull", "Bath"], group),
            "pair": np.where(rng.random(ROWS) < 0.25 + group / 4, "Owner", "Tenant"),
            "channels": [ticked(own) for own in group],
            "Has a car": np.where(rng.random(ROWS) < 0.7 - group / 4, "car", None),
            "spend": np.exp(rng.normal(3 + group / 2, 1)).round(2),
            "balance": rng.normal(5 * group - 5, 5).round(1),
            "share": [f"{share:.0f}%" for share in rng.normal(40 + 8 * group, 9)],
            "joined": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.normal(200 * group, 200).round(), "D"),
            "took": [f"0:{minutes:02}:30" for minutes in rng.integers(5, 30, ROWS) + 8 * group],
            "hour": (rng.normal(8 * group, 4).round() % 24),
        }
    )
    for name in ("worded", "rating", "=awkward", "spend", "joined"):
        table.loc[rng.random(ROWS) < 0.06, name] = None
    table.loc[rng.random(ROWS) < 0.05, "balance"] = -999
    table.loc[rng.random(ROWS) < 0.05, "worded"] = "Don't know"
    return table


def recalculated(path, folder):
    if not shutil.which("soffice") and not os.environ.get("MAI_REQUIRE_LIBREOFFICE"):
        pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", folder / "out", path]
    subprocess.run(command, check=True, capture_output=True, timeout=600)
    return openpyxl.load_workbook(folder / "out" / path.name, data_only=True)


def as_typed(name, value):
    """Return what a spreadsheet holds once the value has been typed."""
    if name == "share" and isinstance(value, str):
        return float(value.removesuffix("%")) / 100
    if name == "took" and isinstance(value, str):
        return pd.Timedelta(value) / pd.Timedelta(days=1)
    return None if pd.isna(value) or value == "" else value


ODD_ANSWERS = [
    ({"=awkward": "ab"}, "=awkward"),  # which "a*" would match as a pattern
    ({"=awkward": "*"}, "=awkward"),
    ({"=awkward": "7"}, "=awkward"),
    ({"rating": 7}, "rating"),
    ({"worded": "Agre"}, "worded"),
    ({"spend": "lots"}, "spend"),
    ({"spend": 1e9}, "spend"),
    ({"channels": "Web; Post (a; b)"}, "channels"),
    ({"worded": "  strongly\xa0 AGREE ", "town": "LEEDS", "channels": "web shop ;=phone;", "Has a car": "x"}, ""),
    ({"rating": "3", "town": "Bath", "balance": -999, "worded": "Don't know", "Has a car": "no"}, ""),
]


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    """The tool, the rows that were typed, and the recalculated sheet's results for them and for one empty row."""
    folder = tmp_path_factory.mktemp("typing")
    table = survey()
    result = cluster(
        table, 3, method="plain", cyclic={"hour": 24}, merge={"town": {"Bath": "Hull"}}, continuous=["joined"]
    )
    tool = result.rename(NAMES).typing_tool(table.shape[1])
    assert set(tool.columns) == set(table)
    odd = [table.iloc[at].to_dict() | changes for at, (changes, _) in enumerate(ODD_ANSWERS)]
    rows = pd.DataFrame([*table[:249].to_dict("records"), {"rating": 2, "town": "York"}, *odd])[tool.columns]

    tool.to_excel(folder / "tool.xlsx")
    book = openpyxl.load_workbook(folder / "tool.xlsx")
    for row, answers in enumerate(rows.to_dict("records"), start=FIRST_RESPONDENT):
        for column, (name, value) in enumerate(answers.items(), start=2):
            cell = book["Score"].cell(row, column, as_typed(name, value))
            cell.data_type = "s" if cell.data_type == "f" else cell.data_type
    book.save(folder / "filled.xlsx")
    book = recalculated(folder / "filled.xlsx", folder)
    heading, *lines = list(book["Score"].values)[FIRST_RESPONDENT - 2 :]
    return tool, rows, pd.DataFrame(lines[: len(rows) + 1], columns=heading, dtype=object).fillna(""), book


def test_the_formulas_give_what_assign_gives(scored):
    tool, rows, sheet, _ = scored
    assigned = tool.assign(rows)
    assert sheet["Segment"][:-1].tolist() == assigned["cluster"].tolist()
    assert sheet["Name"][:-1].tolist() == assigned["cluster_name"].tolist()
    assert set(sheet["Name"][:-1]) == set(NAMES.values())


def test_the_scores_follow_from_the_listed_coefficients_and_the_terms_that_assign_uses(scored):
    tool, rows, sheet, book = scored
    *lines, constants = list(book["Coefficients"].values)[FIRST_ROW - 1 :]
    questions = tool._questionnaire.questions
    frame = read_source(rows, like={question.name: question.written for question in questions}).frame
    terms = np.hstack([question.terms(frame[question.name]) for question in questions])
    terms = np.where(np.isnan(terms), [line[3] for line in lines], terms)
    scores = terms @ np.array([line[4:] for line in lines]) + constants[4:]
    assert sheet[["Score 0", "Score 1", "Score 2"]][:-1].to_numpy(float) == pytest.approx(scores, abs=1e-6)


def test_only_answers_that_are_not_allowed_are_flagged(scored):
    _, _, sheet, _ = scored
    expected = [f"Check {name}." if name else "" for _, name in ODD_ANSWERS]
    assert sheet["Check"][250:-1].tolist() == expected
    assert set(sheet["Check"][:249]) <= {"", "Check spend."}  # its few largest values are unusual
    assert sheet["Check"][249] == "Under half answered."


def test_an_empty_row_gives_nothing_and_no_cell_is_an_error(scored):
    _, _, sheet, book = scored
    assert set(sheet.iloc[-1][["Segment", "Name", "Check", "Score 0"]]) == {""}
    assert not [cell.coordinate for each in book for line in each for cell in line if cell.data_type == "e"]


def test_users_text_stays_text(scored):
    _, _, sheet, book = scored
    assert "=awkward" in sheet
    assert set(AWKWARD) <= {line[1] for line in book["Coding"].values}
