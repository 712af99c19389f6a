"""The New rows tab."""

import numpy as np

from mai_core import cluster
from mai_core.workspace.state.loading import Upload


def test_the_tab_follows_a_survey_weight_that_is_chosen_after_the_upload(visitor, mixed, tmp_path):
    table = mixed.assign(wt=np.where(mixed["plan"] == "family", 3, 1))
    cluster(table, 2, method="plain", ignore="wt").save(tmp_path / "it.mai")
    visitor.tab.open_upload(Upload("it.mai", (tmp_path / "it.mai").read_bytes()))
    assert visitor.tab.attempt[1].wait(120)
    visitor.tab.catch_up()
    visitor.tab.take_new_rows(Upload("new.csv", table.to_csv(index=False).encode()))
    assert visitor.section("New rows", "handover").dataframe[0].value["Originally"].tolist() == [0.5, 0.5]

    visitor.ws.columns.set_role("wt", "row-weight")
    sizes = visitor.settle().dataframe[0].value
    assert sorted(sizes["Now (weighted)"]) == sorted(sizes["Originally (weighted)"]) == [0.25, 0.75]
    assert "Weighted shares use the survey weight" in visitor.words()
