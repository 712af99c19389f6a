import pytest

from mai_core.ui.handover import files as handover
from tests.ui.test_moves_section import downloaded


def test_the_query_on_the_page_follows_the_chosen_database_and_table(penguins):
    app = penguins.section("Rules and SQL", "handover")
    assert 'AS "cluster"' in app.code[0].value
    penguins.widget("selectbox", "Database").set_value("mysql")
    penguins.settle()
    penguins.widget("text_input", "The table's name").set_value("zoo.birds")
    assert "FROM `zoo`.`birds` AS t" in penguins.settle().code[0].value


@pytest.mark.slow
def test_a_query_that_is_often_wrong_waits_for_a_tick(penguins, monkeypatch):
    monkeypatch.setattr(handover, "MIN_AGREEMENT", 1.01)
    app = penguins.section("Rules and SQL", "handover")
    assert not app.code
    assert "held-out rows" in app.warning[0].value
    penguins.widget("checkbox", "Accept a query").check()
    assert "SELECT" in penguins.settle().code[0].value


def test_the_report_has_the_suggested_tree_whatever_depth_was_tried(penguins):
    penguins.tab.workspace.decisions.set_grouping(k=4)
    penguins.section("Rules and SQL", "handover")
    penguins.widget("selectbox", "Depth").set_value(1)
    penguins.settle()
    assert "No rule leads to cluster" in penguins.words()
    penguins.section("Files", "handover")
    report = downloaded(penguins, "Report").getvalue().decode()
    assert "yes/no questions" in report
    assert "No rule leads" not in report
