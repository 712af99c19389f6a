import pandas as pd
import pytest

from mai_core import InputError, cluster
from mai_core.data.conditions import Condition
from mai_core.data.examples import parse_rows

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def show(visitor, table, folder):
    table.to_csv(folder / "table.csv", index=False)
    visitor.upload(folder / "table.csv")
    return visitor.open("data")


def test_a_gap_code_among_worded_answers_is_offered_once_for_all_columns(visitor, tmp_path):
    answers = {f"Q{at}": [*(AGREEMENT[at:] + AGREEMENT[:at]) * 8, "-99"] for at in range(3)}
    app = show(visitor, pd.DataFrame(answers | {"rating": [*[1, 2, 3, 4, 5] * 8, -99]}), tmp_path)
    assert [warning.value[:17] for warning in app.warning] == ["4 columns hold ` "]
    assert visitor.ws.dataset.specs["Q1"].order == tuple(AGREEMENT)
    visitor.press("Treat as missing")
    app = visitor.settle()
    lines = "".join(element.proto.body for element in app.get("html"))
    assert (lines.count("1 missing ("), "-99" in lines, len(app.warning)) == (4, False, 0)
    assert visitor.ws.decisions.cursor == 2  # the test's own settings, and one step for all four


def test_numbers_that_may_be_dates_are_asked_about_and_left_out_if_they_are(visitor, mixed, tmp_path):
    app = show(visitor, mixed.assign(joined=44608 + mixed.index * 37 % 400), tmp_path)
    assert "may hold dates" in app.warning[0].value
    visitor.press("They are dates")
    assert (len(visitor.settle().warning), visitor.ws.dataset.roles["joined"]) == (0, "ignore")


def test_any_positive_column_can_weight_the_rows(visitor, mixed, tmp_path):
    app = show(visitor, mixed.assign(weight=mixed["spend"] * 3, change=mixed["age"] - 45), tmp_path)
    offers = {box.label: "Survey weight" in box.options for box in app.selectbox}
    assert [label for label, is_offered in offers.items() if is_offered] == [
        "Role of age",
        "Role of spend",
        "Role of weight",
    ]


def test_one_box_makes_a_column_the_outcome_or_only_describes_it(visitor, mixed, tmp_path):
    show(visitor, mixed, tmp_path)
    for column, role, outcome in (("plan", "outcome", "plan"), ("age", "outcome", "age"), ("age", "describe", None)):
        visitor.widget("selectbox", f"Role of {column}").set_value(role)
        visitor.settle()
        assert (visitor.ws.dataset.outcome, visitor.ws.dataset.roles[column]) == (outcome, "describe")


def test_a_role_that_the_cells_do_not_allow_is_refused_at_its_box(visitor, mixed, tmp_path):
    show(visitor, mixed, tmp_path)
    visitor.widget("selectbox", "Role of plan").set_value("continuous")
    assert "plan" in visitor.app.run().error[0].value
    assert visitor.widget("selectbox", "Role of plan").value == "categorical"


@pytest.mark.parametrize(("layout", "typed"), [("%m/%d/%Y", "03/01/2024"), ("%d/%m/%Y", "01/03/2024")])
def test_a_typed_date_is_read_as_the_files_are(layout, typed, mixed):
    table = mixed.assign(when=pd.date_range("2024-01-01", periods=120).strftime(layout))
    result = cluster(table, 2, method="plain", where=[f"when < {typed}"], ignore=["when"])
    assert (result.labels >= 0).sum() == 31 + 29


def test_one_row_and_blank_weights_are_called_what_they_are(mixed):
    with pytest.raises(InputError, match="has one row"):
        cluster(mixed[:1])
    with pytest.raises(InputError, match="are all blank"):
        cluster(mixed.assign(w=float("nan")), row_weight="w")


def test_a_thousands_comma_is_never_taken_for_two_rows():
    assert parse_rows("Row 1,234", 2000) == [1233]
    assert parse_rows("1,234", 500) == parse_rows("1, 234", 2000) == [0, 233]
    with pytest.raises(InputError, match="Write 1234, or else 1, 234"):
        parse_rows("7 1,234", 2000)


def test_a_cycle_is_one_click_and_an_automatic_choice_can_be_turned_off_and_undone(visitor, mixed, tmp_path):
    show(visitor, pd.get_dummies(mixed, columns=["plan"]).assign(hour=mixed.index % 24), tmp_path)
    visitor.section("Notes and automatic choices", "data")
    for label in ("Make it cyclic", "Turn off"):
        assert "plan" in visitor.ws.dataset.features.frame
        visitor.press(label)
        visitor.settle()
    assert (visitor.ws.dataset.specs["hour"].parameter, visitor.ws.dataset.automatic) == (
        24,
        ("skip-logic", "rare-values", "missing-codes", "weighted-fit"),
    )
    assert "each is clustered by itself" in visitor.words()
    visitor.ws.undo()
    assert "plan" in visitor.ws.dataset.features.frame


@pytest.mark.slow
def test_every_section_is_drawn_for_a_plain_table_and_for_one_that_cannot_be_clustered(visitor, mixed, tmp_path):
    titles = show(visitor, mixed, tmp_path).button_group[0].options
    assert {"Filter the rows", "Join another table"} < set(titles)
    for errors in (0, 1):
        for title in titles:
            visitor.widget("button_group", "Section").set_value(title)
            visitor.settle(errors)
        visitor.ws.columns.set_roles(list(mixed), "ignore")


def test_a_filter_says_how_many_rows_it_drops_for_a_missing_value(visitor, mixed, tmp_path):
    table = mixed.assign(income=[None] * 7 + [900] * 2 + [10.5 + row for row in range(len(mixed) - 9)])
    show(visitor, table, tmp_path)
    visitor.ws.rows.keep_where(Condition("income", "<", "800"))
    said = "The filter also leaves out 7 rows with no value to compare."
    assert any(said in each.value for each in visitor.settle().markdown)
    assert said in cluster(table, 2, method="plain", where="income < 800").notes


def test_cells_in_another_form_are_not_called_missing(visitor, mixed, tmp_path):
    numbers = ["see note", "about 9", None, *map(str, range(5000, 4997 + len(mixed)))]
    app = show(visitor, mixed.assign(deposit=numbers), tmp_path)
    (line,) = [element.proto.body for element in app.get("html") if "deposit" in element.proto.body]
    assert "1 missing (" in line and "2 in another form (" in line
