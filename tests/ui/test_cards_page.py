import json

import pytest

from mai_core.result.repeating import python_snippet


@pytest.mark.slow
def test_a_trait_opens_its_column_which_can_be_retitled_for_every_output(visitor, mixed, tmp_path):
    mixed[["age", "spend", "city"]].to_csv(tmp_path / "table.csv", index=False)
    visitor.upload(tmp_path / "table.csv")
    ws = visitor.ws
    ws.set_grouping(k=2)
    ws.columns.set_outcome("city")
    ws.training.start()
    app = visitor.open("clusters")
    assert sum("95% interval" in element.proto.body for element in app.get("html")) == 2

    next(button for button in app.button if button.label.endswith("age `")).click()
    charts = [json.loads(chart.proto.spec) for chart in visitor.settle().get("plotly_chart")]
    assert [len(chart["data"]) for chart in charts if "share of each cluster" in str(chart["layout"])] == [2]

    visitor.widget("text_input", "Call this column").set_value("years lived")
    assert "` Fewer years lived `" in [button.label for button in visitor.settle().button]
    assert ws.training.stale is None
    snippet = python_snippet(ws.answer(ws.analysis()).clusters)
    assert "title={'age': 'years lived'}" in snippet and "outcome='city'" in snippet


@pytest.mark.slow
def test_the_level_and_the_reports_words_are_set_on_the_pages_and_reach_table_one(visitor, mixed, tmp_path):
    mixed[["age", "spend", "plan"]].to_csv(tmp_path / "table.csv", index=False)
    visitor.upload(tmp_path / "table.csv")
    ws = visitor.ws
    ws.set_grouping("plain", k=2)
    ws.columns.set_outcome("plan")
    for level in mixed["plan"].unique():
        next(box for box in visitor.open("clusters").selectbox if "level to report" in box.label).set_value(level)
        assert sum(f"Plan = {level}" in element.proto.body for element in visitor.settle().get("html")) == 2

    visitor.open("handover")
    visitor.widget("text_input", "The rows are").set_value("<b>members")
    assert any("rows_are='<b>members'" in code.value for code in visitor.settle().code)
    visitor.section("Table 1 for a paper", "handover")
    paper = next(element.proto.body for element in visitor.settle().get("html") if "table-one" in element.proto.body)
    assert "All &lt;b&gt;members" in paper and "The verdict was" in paper and "chi-squared" in paper
