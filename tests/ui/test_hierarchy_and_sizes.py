"""Ward, Gower, a minimum size and the choice of methods, on the pages."""

import numpy as np
import pytest

from mai_core.pipeline.registry import METHODS, PAPER_METHODS


def sizes(visitor):
    visitor.settle()
    return np.bincount(visitor.ws.analysis().segmentation().result.labels)


@pytest.mark.slow
def test_compare_works_out_only_the_methods_on_show(penguins):
    def fitted():
        return {method for method in METHODS if penguins.ws.of_mai().of_method(method).partition.finished}

    assert list(penguins.open("compare").dataframe[0].value.index) == ["MAI-F", "Plain", "CoupledMC", "Autoencoder"]
    assert fitted() == set(PAPER_METHODS)
    penguins.widget("multiselect", "Beside MAI-F").set_value(["gower"])
    assert list(penguins.settle().dataframe[0].value.index) == ["MAI-F", "Gower"]
    assert fitted() == {*PAPER_METHODS, "gower"} and penguins.ws.of_mai().of_method("gower").automatic_map.finished


@pytest.mark.slow
def test_a_least_size_is_typed_refused_and_follows_the_survey_weight(visitor):
    visitor.tab.open_sample("penguins")
    visitor.ws.set_grouping("plain", k=4)
    visitor.ws.columns.set_role("body_mass_g", "ignore")
    visitor.open("clusters")
    assert sizes(visitor).min() < 80
    visitor.widget("text_input", "Minimum size").set_value("23%")
    unweighted = sizes(visitor)
    assert len(unweighted) == 4 and unweighted.min() >= 80

    visitor.ws.columns.set_role("body_mass_g", "row-weight")
    assert sizes(visitor).tolist() != unweighted.tolist()
    assert min(profile.share for profile in visitor.ws.analysis().profiles().result.clusters) >= 0.23
    visitor.widget("text_input", "Minimum size").set_value("lots")
    assert "such as 5%" in visitor.settle(errors=1).error[0].value and visitor.ws.grouping.min_size == "23%"


def test_gower_shows_its_medoids(visitor):
    visitor.tab.open_sample("penguins")
    visitor.ws.set_grouping("gower", k=3)
    medoids = visitor.open("clusters").dataframe[0].value
    labels = visitor.ws.analysis().segmentation().result.labels
    assert labels[medoids["Row"] - 1].tolist() == [0, 1, 2]


def test_a_small_tables_leaves_take_a_chosen_label(visitor, mixed, tmp_path):
    mixed[:24].assign(name=[f"Town {letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWX"]).to_csv(
        tmp_path / "it.csv", index=False
    )
    visitor.upload(tmp_path / "it.csv")
    visitor.ws.set_grouping("plain", algorithm="ward", k=2)

    def charts():
        return " ".join(
            chart.proto.spec for chart in visitor.settle().get("plotly_chart") if "cut here" in chart.proto.spec
        )

    visitor.open("clusters")
    assert "Town X" in charts()
    visitor.widget("selectbox", "Label the rows by").set_value("")
    assert "Row 24" in charts() and "Town X" not in charts()
