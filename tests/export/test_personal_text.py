"""What is handed to others holds no cell of a text, and no word from fewer than five rows."""

import json
import zipfile

import numpy as np
import pandas as pd
import pytest

import mai_core
from mai_core.cli import main
from mai_core.export.disclosure.cells import suppressed_terms

ROWS = 120
GROUP = np.arange(ROWS) % 2
SECRETS = ["wombatry", "quokka", "xylophone"]
REPEATED = "please send my parcel to the depot by noon"


def table():
    rng = np.random.default_rng(0)
    filler = ["please", "help", "today", "again", "soon", "thanks", "now", "there"]
    notes = [" ".join([*rng.choice(filler, 5), "refund" if own else "parcel"]) for own in GROUP]
    for row in (1, 3, 5, 7):  # four rows of one cluster, which say it often
        notes[row] += " wombatry wombatry wombatry"
    notes[9], notes[11] = "Quokka refund please", "quokka REFUND please"  # which the reader merges
    notes[13] = "xylophone"
    notes[20:32:2] = [REPEATED] * 6
    return pd.DataFrame(
        {"note": notes, "x": 10 * GROUP + rng.normal(size=ROWS), "y": 8 * GROUP + rng.normal(size=ROWS)}
    )


def everything_in(path):
    if not zipfile.is_zipfile(path):
        return path.read_text(encoding="utf-8").lower()
    with zipfile.ZipFile(path) as archive:
        parts = [archive.read(name) for name in archive.namelist()]
    return b"".join(parts).replace(b"\0", b"").decode("latin-1").lower()


@pytest.mark.slow
@pytest.mark.parametrize("role", ["text", "describe"])
def test_no_file_for_others_holds_a_rare_word_or_a_cell(role, tmp_path):
    table().to_csv(tmp_path / "t.csv", index=False)
    files = {"--html": "r.html", "--profile": "p.xlsx", "--sql": "q.sql", "--report": "r.json", "--save": "whole.mai"}
    files["--typing-tool"] = "tool.xlsx"
    outputs = [part for flag, name in files.items() for part in (flag, str(tmp_path / name))]
    assert not main(["cluster", str(tmp_path / "t.csv"), f"--{role}", "note", "--method", "plain", "-k", "2", *outputs])
    mai_core.load(tmp_path / "whole.mai").save(tmp_path / "alone.mai", without_rows=True)

    for name in ["r.html", "p.xlsx", "q.sql", "r.json", "alone.mai", "tool.xlsx"]:
        held = everything_in(tmp_path / name)
        assert not [secret for secret in [*SECRETS, REPEATED] if secret in held], name
    assert "refund" in everything_in(tmp_path / "p.xlsx")
    assert "refund" in str(json.loads(everything_in(tmp_path / "r.json"))["clusters"])
    assert len(mai_core.load(tmp_path / "alone.mai").assign(table()[12:])) == ROWS - 12


def rows(*by_group):
    """Mark the first so many rows of each of four groups of 100."""
    return np.concatenate([np.arange(100) < count for count in by_group])


BASES = [np.arange(400) // 100 == group for group in range(5)]  # the last, for the rest, is empty


def test_shares_that_overlap_are_all_shown_if_none_rests_on_a_few_rows():
    assert not suppressed_terms([rows(90, 10, 0, 20), rows(70, 30, 100, 20)], BASES).any()


@pytest.mark.parametrize("few", [2, 98])
def test_a_few_rows_with_or_without_a_word_are_suppressed_with_a_second_share(few):
    assert suppressed_terms([rows(few, 10, 50, 60)], BASES)[0, 1:].sum() >= 2
    assert suppressed_terms([rows(few, 10, 50, 60)], BASES)[0, 1]


def test_a_word_with_a_few_strays_keeps_its_own_segments_share_and_loses_the_tables():
    assert suppressed_terms([rows(80, 2, 0, 0)], BASES)[0].tolist() == [True, False, True, False, False]


def test_a_phrase_is_suppressed_where_its_word_has_only_a_few_rows_more():
    word, phrase = suppressed_terms([rows(60, 40, 30, 50), rows(58, 20, 10, 10)], BASES)
    assert not word.any()
    assert phrase[1] and phrase.sum() >= 2
