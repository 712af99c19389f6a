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
    assert "` Lower years lived `" in [button.label for button in visitor.settle().button]
    assert ws.training.stale is None
    snippet = python_snippet(ws.answer(ws.analysis()).clusters)
    assert "title={'age': 'years lived'}" in snippet and "outcome='city'" in snippet
