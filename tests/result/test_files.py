import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from mai_core.result.files import embedding_file, rows_file
from mai_core.result.repeating import python_snippet

WHOLE = Path(__file__).parents[1] / "release" / "saved" / "v1-whole.mai"


def test_downloads(open_file):
    ws = open_file(WHOLE)
    answer = ws.answer(ws.analysis())
    rows = pd.read_csv(io.BytesIO(rows_file(answer, "csv")))
    assert list(rows)[-4:] == ["cluster", "cluster_name", "map_x", "map_y"]
    with_confidence = pd.read_csv(io.BytesIO(rows_file(answer, "csv", with_confidence=True)))
    assert list(with_confidence) == [*rows, "confidence", "second_cluster"]
    assert set(rows["cluster_name"][rows["cluster"] == 0]) == {"<i>first</i>"}
    assert pd.read_parquet(io.BytesIO(embedding_file(answer, "parquet"))).shape == (60, 16)


@pytest.mark.slow
def test_the_python_snippet_repeats_the_run(inputs, open_file):
    ws = open_file(inputs / "clean.csv")
    ws.decisions.set_settings(steps=30, embedding_size=8, tau=0.3)
    ws.set_grouping(k=5)
    ws.training.start()
    assert ws.history.training.wait(120) and ws.analysis().segmentation().wait(120)
    answer = ws.answer(ws.analysis())
    script = python_snippet(answer.clusters) + "print(result.labels.tolist())"
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=inputs, env=environment)
    assert json.loads(printed) == answer.clusters.labels.tolist()
