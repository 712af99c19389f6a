"""Files that released versions wrote, with the clusters that they gave. Add to them, and never regenerate them."""

import json
import re
from pathlib import Path

import pandas as pd
import pytest

from mai_core.cli import main

SAVED = Path(__file__).parent / "saved"
CLEAN = Path(__file__).parent.parent / "inputs" / "clean.csv"
CASES = [
    (name, rows, clusters)
    for answers, rows in (("clusters.json", CLEAN), ("new_rows.json", SAVED / "new_rows.csv"))
    for name, clusters in json.loads((SAVED / answers).read_text()).items()
]


@pytest.mark.parametrize(("name", "rows", "clusters"), CASES, ids=[case[0] for case in CASES])
def test_a_saved_file_gives_new_rows_the_clusters_that_it_always_gave(name, rows, clusters, tmp_path):
    assert main(["assign", str(SAVED / name), str(rows), "--out", str(tmp_path / "out.csv")]) == 0
    expected = [int(mark) for mark in re.findall(r"-?\d", clusters)]
    assert pd.read_csv(tmp_path / "out.csv")["cluster"].tolist() == expected
