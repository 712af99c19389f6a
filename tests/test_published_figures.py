"""The script that writes the benchmarks' figures into their blocks."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from benchmarks import blocks, common, headline, large, peers, publishing, quality


def block(name, text="old"):
    return f"<!-- figures: {name} -->\n\n{text}\n\n<!-- end -->\n"


@pytest.fixture
def page(tmp_path):
    return tmp_path / "page.md"


def test_writing_changes_only_its_own_block(page):
    page.write_text(f"# Title\n{block('text')}between\n{block('text_2')}after", encoding="utf-8")
    new = r"| λ \1 \g<0> |"
    for _ in range(2):
        blocks.write("text", new, [page])
        assert page.read_text(encoding="utf-8") == f"# Title\n{block('text', new)}between\n{block('text_2')}after"


@pytest.mark.parametrize(
    "text",
    [
        block("other"),
        2 * block("maps"),
        "<!-- figures: maps -->\nprose",
        f"<!-- figures: maps -->\nprose\n{block('x')}",
    ],
    ids=["missing", "twice", "never closed", "closed only by the next"],
)
def test_a_faulty_block_is_an_error_and_nothing_is_lost(page, text):
    page.write_text(text)
    with pytest.raises(LookupError, match="figures: maps"):
        blocks.write("maps", "new", [page])
    assert page.read_text() == text


def test_each_benchmark_has_one_block_and_each_block_a_benchmark():
    text = "".join(path.read_text(encoding="utf-8") for path in blocks.FOLDER.glob("*.md"))
    assert sorted([*re.findall(blocks.OPENING.format("(.*)"), text), "headline"]) == sorted(publishing.BENCHMARKS)


def test_the_run_goes_on_past_a_failure_and_says_what_it_left(page, monkeypatch, capsys):
    def measured(name, setup):
        assert name != "waiting", "a benchmark with no block is not worth the wait"
        if name == "logs":
            raise MemoryError
        return f"new {name}"

    monkeypatch.setattr(publishing, "measured", measured)
    page.write_text("".join(map(block, ["text", "logs", "maps", "large", "headline"])))
    assert publishing.main(["maps", "waiting", "logs", "text"], [page]) == 1

    found = [blocks.read(name, [page]) for name in ("text", "logs", "maps", "large", "headline")]
    assert found == ["old", "old", "new maps", "old", "new headline"]
    printed = capsys.readouterr().out
    assert "text: skipped, since --sets has no text/" in printed
    assert "logs: failed: MemoryError" in printed
    assert "waiting: failed: LookupError" in printed
    assert publishing.main(["maps"], [page]) == 0


def test_the_headline_quotes_the_best_peer_even_when_mai_loses(page):
    scores = pd.DataFrame(
        {"MAI": [0.3, 0.1, 0.1, 0.2], "one-hot k-means": 0.05, "FAMD": 0.2, "k-prototypes": 0.0, "latent class": 0.1}
    )
    ch = pd.DataFrame({"Held-back 28, no centres": 1.5, "Held-back 28, with centres": 9.0}, ["MAI-F"])
    waits = {"penguins": ["344", "2.0 s", "1.0 s"], "income": ["32,561", "4.0 s", "5.0 s"]}
    texts = {
        "quality": quality.summary(dict.fromkeys(headline.SETS, scores), 3),
        "centres": common.markdown("", ch.assign(**{"Paper 7, no centres": 1.25}), ".2f"),
        "waiting": common.markdown("", pd.DataFrame(waits, ["Rows", "`mai cluster`", "Plain script"]).T),
        "large": common.markdown("", pd.DataFrame({"Time": "50 s", "Peak memory": "0.90 GB"}, [large.MILLION])),
    }
    page.write_text("".join(block(name, text) for name, text in texts.items()), encoding="utf-8")
    text = headline.figures(common.Setup({}), [page])

    assert "| 28 tables held back from tuning | 0.175 | 0.200 (FAMD) | 0.050 |" in text
    assert "best peer on 1 and loses on 2. The mean difference is -0.025, with a standard error of 0.048." in text
    assert "1.50 times plain encoding's on the held-back tables, and 1.25 times" in text
    assert "2.0 s for 344 rows and 4.0 s for 32,561, where a plain k-means script takes 1.0 s and 5.0 s" in text
    assert "A million rows take 50 s and 0.90 GB" in text

    blocks.write("large", "", [page])
    with pytest.raises(LookupError, match="Run that benchmark first"):
        headline.figures(common.Setup({}), [page])


def test_a_slow_peer_runs_again_only_for_another_table_seed_or_version(tmp_path, monkeypatch):
    seeds = []

    def peer(dataset, seed, starts):
        seeds.append(seed)
        return np.array([seed])

    monkeypatch.setattr(peers, "RESULTS", tmp_path)
    monkeypatch.setattr(peers, "load", str)
    monkeypatch.setattr(peers, "version", lambda _: "1")
    monkeypatch.setitem(peers.LIBRARIES, peer, "library")
    (tmp_path / "manifest.json").write_text(json.dumps({"table": {"label": "a"}}))
    (tmp_path / "table.csv").write_text("a\n1\n")
    path = str(tmp_path / "table")

    assert [peers.remembered(peer, path, seed, 1)[0] for seed in (0, 1, 0, 1)] == [0, 1, 0, 1]
    assert seeds == [0, 1]
    (tmp_path / "table.csv").write_text("a\n2\n")
    peers.remembered(peer, path, 0, 1)
    monkeypatch.setattr(peers, "version", lambda _: "2")
    peers.remembered(peer, path, 0, 1)
    assert seeds == [0, 1, 0, 0]
