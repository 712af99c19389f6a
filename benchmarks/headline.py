"""The README's figures, which are quoted from the other benchmarks' blocks and so always agree with them."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from benchmarks import blocks, common, large, waiting

SETS = {
    common.HELD_BACK: "28 tables held back from tuning",
    common.FURTHER: "26 further tables, looked at during tuning",
    common.PAPER: "The MAI paper's 7 tables, used in tuning",
}


def _tables(name: str, documents: Sequence[Path]) -> list[blocks.Cells]:
    if tables := blocks.tables(blocks.read(name, documents)):
        return tables
    raise LookupError(f"The block {name} has no figures to quote. Run that benchmark first.")


def figures(setup: common.Setup, documents: Sequence[Path] = blocks.DOCUMENTS) -> str:
    means, against = _tables("quality", documents)
    lines = {}
    for name, title in SETS.items():
        peer = against[name]["Best peer"]
        lines[title] = means[name]["MAI"], f"{means[name][peer]} ({peer})", means[name]["one-hot k-means"]
    table = pd.DataFrame(lines, ["MAI", "Best peer", "One-hot k-means"]).T

    held_back = against[common.HELD_BACK]
    ch = _tables("centres", documents)[0]["MAI-F"]
    small, big = (_tables("waiting", documents)[0][title] for title in waiting.TABLES)
    million = _tables("large", documents)[0][large.MILLION]
    return f"""{common.markdown("Mean AMI with known classes, when the number of clusters is given:", table)}

- On the held-back tables, MAI beats the best peer on {held_back["Wins"]} and loses on {held_back["Losses"]}. \
The mean difference is {held_back["Difference"]}, with a standard error of {held_back["Standard error"]}.
- Like for like, with no centres step for either, MAI's CH is {ch[f"{common.HELD_BACK}, no centres"]} times plain \
encoding's on the held-back tables, and {ch[f"{common.PAPER}, no centres"]} times on the paper's.
- On {common.CORES} cores, the whole answer takes {small["`mai cluster`"]} for {small["Rows"]} rows and \
{big["`mai cluster`"]} for {big["Rows"]}, where a plain k-means script takes {small["Plain script"]} and \
{big["Plain script"]}. A million rows take {million["Time"]} and {million["Peak memory"]}."""
