"""The pages call a column by its title."""

import json

import pytest

from tests.ui.canvas import drawn_maps

TITLES = {"body_mass_g": "Body weight", "island": "Home", "species": "Kind"}


def everything_shown(visitor):
    app = visitor.app
    parts = [visitor.words(), *(option for box in app.selectbox for option in box.options)]
    parts += [chart.proto.spec for chart in app.get("plotly_chart")]
    parts += [element.proto.body for element in app.get("html")]
    for drawn in drawn_maps(app):
        parts += [json.dumps(drawn.data["panels"]), *(f"{title}:" for title, _ in drawn.tooltip(0)["cells"])]
    return " ".join(parts)


@pytest.fixture
def titled(penguins):
    for name, title in TITLES.items():
        penguins.ws.columns.retitle(name, title)
    penguins.ws.set_grouping(k=3)
    return penguins


@pytest.mark.parametrize(
    ("page", "control", "choices"),
    [
        ("train", None, [None]),
        ("compare", None, [None]),
        ("clusters", "Section", ["Closer look", "What drives them", "Against the label"]),
        ("learn", "Step", ["numbers", "gates"]),
    ],
)
def test_no_page_shows_the_name_of_a_column_that_has_a_title(titled, page, control, choices):
    titled.open(page)
    for choice in choices:
        if choice:
            titled.widget("button_group", control).set_value(choice)
            titled.settle()
        shown = everything_shown(titled)
        assert "Body weight" in shown
        assert [name for name in ("body_mass_g", "island =", "island:", "species") if name in shown] == []


def test_rows_are_headed_by_titles_except_in_the_preview_of_the_file(titled):
    assert "Body weight" in titled.open("learn").dataframe[0].proto.columns
    assert "Body weight" not in titled.section("Preview", "data").dataframe[0].proto.columns
