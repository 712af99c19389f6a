"""The Hand over page's typing tool."""

import io

import openpyxl
import pytest

from mai_core.ui.handover.typing_tool import RESPONDENTS
from mai_core.workspace.state.loading import Upload

pytestmark = pytest.mark.slow


def test_the_chosen_number_of_questions_is_listed_and_downloaded(penguins):
    penguins.section("Typing tool", "handover")
    penguins.widget("selectbox", "Questions to ask").set_value(2)
    listed = penguins.settle().dataframe[0].value["Question"].tolist()
    assert "2 questions give" in penguins.words()

    penguins.press("Scoring workbook")
    penguins.settle()
    (file,) = penguins.tab.downloads.files
    heading = list(openpyxl.load_workbook(io.BytesIO(file.job.result))["Score"].values)[4]
    assert list(heading[:4]) == ["ID", *listed, "Segment"]


def test_rows_with_only_the_questions_are_placed_and_a_lacking_one_is_named(penguins):
    penguins.section("Typing tool", "handover")
    penguins.widget("selectbox", "Questions to ask").set_value(2)
    listed = penguins.settle().dataframe[0].value["Question"].tolist()
    rows = penguins.ws.dataset.source.cells[listed].head(3)
    RESPONDENTS.of(penguins.ws).set(Upload("new.csv", rows.to_csv(index=False).encode()))
    placed = penguins.settle().dataframe[1].value
    assert len(placed) == 3 and (placed["cluster"] >= 0).all()

    penguins.widget("selectbox", "Questions to ask").set_value(3)
    assert "lack 1 column that the typing tool needs" in penguins.settle(errors=1).error[0].value
