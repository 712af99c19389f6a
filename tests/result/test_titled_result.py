"""What Python prints and draws calls each column by its title."""

import numpy as np
import pandas as pd
import pytest

import mai_core

TITLES = {"zqkind": "Kind of shop", "zqpaid": "Way of paying", "zqlabel": "Known type", "zqtext": "Remarks"}


@pytest.mark.filterwarnings("ignore:Gower cannot use text")
def test_the_text_the_notebook_and_the_hovers_use_titles():
    kinds = np.tile(["corner", "market"], 60)
    frame = pd.DataFrame({"zqkind": kinds, "zqpaid": np.random.default_rng(0).normal(size=120), "zqlabel": kinds})
    frame["zqtext"] = [f"the {kind} shop was good on day {at}" for at, kind in enumerate(kinds)]
    result = mai_core.cluster(frame, 2, method="gower", label="zqlabel", text=["zqtext"], title=TITLES)
    notebook = result._repr_html_()
    hovers = str([trace.text if trace.hovertext is None else trace.hovertext for trace in result.plot().data])
    assert "one column, “Kind of shop”" in notebook and "leaves out “Remarks”" in notebook
    assert "AMI with “Known type”" in str(result) and "Way of paying" in hovers
    assert "zq" not in f"{notebook} {result} {hovers}"
