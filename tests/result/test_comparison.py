"""`compare` and `mai compare`: their figures, the user's own entrants, and what they write."""

import io
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_mutual_info_score, calinski_harabasz_score

from mai_core import InputError, PlainEncoding, __version__, cluster, compare
from mai_core.cli import main
from mai_core.data import features
from mai_core.evaluation.scores import agreement
from mai_core.pipeline.pipeline import Pipeline
from mai_core.result.comparison.scoreboard import Scoreboard

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::UserWarning")]

ROWS = 150
RNG = np.random.default_rng(0)
GROUPS = RNG.integers(3, size=ROWS)
TABLE = pd.DataFrame(
    {
        "id": np.arange(1000, 1000 + ROWS),
        "size": 4 * GROUPS + RNG.normal(size=ROWS),
        "price": 3 * (GROUPS == 1) + RNG.normal(size=ROWS),
        "coin": RNG.choice(["heads", "tails"], ROWS),
        "label": np.array([*"abc"])[GROUPS],
    }
)
VECTORS = 9 * np.eye(3)[GROUPS] + RNG.normal(size=(ROWS, 3))
HOSTILE = r"=<b>&50%_$x$ \input{y}"


@pytest.fixture(scope="module")
def comparison():
    own = {"embeddings": {"mine": VECTORS}, "clusters": {HOSTILE: TABLE["coin"].replace("heads", "<i>\x01")}}
    return compare(TABLE, 3, ["famd", "plain", "latent-class"], seeds=3, seed=4, **own)


def test_the_scores_are_those_of_the_labels_and_of_the_vectors(comparison):
    scores = comparison.scores()
    assert list(scores) == ["method", "seed", "k", "ch", "ami"]
    assert scores["seed"].tolist() == [4, 5, 6] * 5
    shown = scores.drop_duplicates("method").set_index("method")
    for method, ami in shown["ami"].items():
        assert ami == pytest.approx(adjusted_mutual_info_score(GROUPS, comparison.labels(method), average_method="max"))
    plain = PlainEncoding().fit_transform(TABLE[["size", "price", "coin"]])
    assert shown["ch"]["plain"] == pytest.approx(calinski_harabasz_score(plain, GROUPS), rel=1e-4)
    assert shown["ch"]["mine"] == pytest.approx(calinski_harabasz_score(VECTORS, GROUPS))
    assert shown["ami"]["mine"] == pytest.approx(1)
    assert comparison.summary()["ami_max"].tolist() == scores.groupby("method", sort=False)["ami"].max().tolist()


def test_each_seed_is_the_run_that_cluster_gives_with_that_seed():
    settings = {"steps": 20, "embedding_size": 16}
    scores = compare(TABLE, 5, ["mai-f"], seeds=2, **settings).scores()
    for seed, ami in scores.set_index("seed")["ami"].items():
        labels = cluster(TABLE, 5, seed=seed, **settings).labels
        assert ami == pytest.approx(adjusted_mutual_info_score(GROUPS, labels, average_method="max"))
    assert scores["ch"].nunique() == 2


def test_deterministic_vectors_are_fitted_once(monkeypatch):
    fitted, embed = [], Pipeline.embed
    monkeypatch.setattr(Pipeline, "embed", lambda self, *given: fitted.append(self.method) or embed(self, *given))
    compare(TABLE, 3, ["plain", "famd"], seeds=4).curves()
    assert fitted == ["plain", "famd"]


def test_the_curve_passes_through_the_run_on_show():
    comparison = compare(TABLE.drop(columns="label"), 4, ["famd"], seeds=1, embeddings={"mine": VECTORS})
    curves = comparison.curves()
    assert list(curves) == ["method", "k", "ch"] and "ami" not in comparison.scores()
    np.testing.assert_allclose(curves[curves["k"] == 4]["ch"], comparison.scores()["ch"])
    assert curves[curves["method"] == "mine"].set_index("k")["ch"].idxmax() == 3


def test_maps_and_clusters_are_matched_to_the_first():
    comparison = compare(TABLE, 3, [], seeds=1, embeddings={"one": VECTORS, "mirrored": -VECTORS[:, ::-1]})
    assert comparison.labels("one").equals(comparison.labels("mirrored"))
    assert np.trace(comparison.crosstab("one", "mirrored")) == ROWS
    assert (comparison.map("one").corrwith(comparison.map("mirrored")) > 0.9).all()


def test_a_method_with_no_map_says_why(comparison):
    with pytest.raises(InputError, match="Latent class has no map, since"):
        comparison.map("latent-class")
    assert "Latent class has no map" in comparison._repr_html_()


def test_own_lines_follow_their_rows_through_a_filter_and_a_sample(monkeypatch):
    monkeypatch.setattr(features, "SAMPLE_ROWS", 80)
    monkeypatch.setattr(features, "MAP_ROWS", 60)
    kept = np.flatnonzero(TABLE["size"] > 0)
    vectors = np.where(TABLE[["size"]] > 0, VECTORS, np.nan)
    comparison = compare(TABLE, 3, ["famd"], 2, {"mine": vectors}, {"true": GROUPS}, where="size > 0")
    for name in ("mine", "true"):
        assert comparison.labels(name).index.tolist() == comparison.map(name).dropna().index.tolist() == kept.tolist()
        assert agreement(comparison.labels(name), GROUPS[kept]) == 1
    with pytest.raises(InputError, match=f"{len(kept)} rows, and the table has {ROWS}"):
        compare(TABLE, 3, ["famd"], embeddings={"mine": VECTORS[kept]}, where="size > 0")


def test_a_column_of_clusters_is_not_shown_to_the_methods():
    with_column = compare(TABLE.assign(old=TABLE["label"]), 3, ["plain"], seeds=1, clusters="old").scores()
    pd.testing.assert_frame_equal(with_column[:1], compare(TABLE, 3, ["plain"], seeds=1).scores())
    assert with_column["ami"][1] == pytest.approx(1)


def test_the_sentence_on_the_centres_follows_the_figures(comparison):
    board = comparison._board()
    factors = board.scores["method"].map({"famd": 2, "plain": 0.5, "mine": 1})
    board = Scoreboard(board.stages, board.entrants, 3, board.scores.assign(ch_centres=board.scores["ch"] * factors))
    assert "raises CH for FAMD; it lowers CH for Plain; it hardly changes CH for “mine”." in board.centres_sentence


def test_a_copy_of_a_method_neither_leads_it_nor_trails_it():
    copy = PlainEncoding().fit_transform(TABLE[["size", "price", "coin"]])
    assert "too close to call" in str(compare(TABLE, 4, ["plain"], embeddings={"copy": copy}))


def test_with_no_label_the_verdict_speaks_and_no_method_leads():
    table = TABLE.drop(columns="label")
    text = str(compare(table, 3, ["famd", "plain"], seeds=3))
    assert cluster(table, 3, method="famd").verdict.summary in text and "leads" not in text


def test_a_name_stays_text_in_every_file(comparison, tmp_path):
    for ending, write in {"csv": "csv", "tex": "latex", "svg": "svg", "html": "html"}.items():
        getattr(comparison, f"to_{write}")(tmp_path / f"it.{ending}")
    assert pd.read_csv(tmp_path / "it.csv")["method"].iloc[-1] == f"'{HOSTILE}"
    latex = (tmp_path / "it.tex").read_text()
    assert r"=\textless{}b\textgreater{}\&50\%\_\$x\$ \textbackslash{}input\{y\} & 3" in latex
    drawing = ElementTree.parse(tmp_path / "it.svg")
    assert HOSTILE in [text.text for text in drawing.iterfind(".//{*}text")]
    assert len(drawing.findall(".//{*}circle")) > 4 * ROWS and not drawing.findall(".//{*}image")
    for text in ((tmp_path / "it.html").read_text(), str(comparison.plot().to_dict())):
        assert "&lt;b&gt;" in text and "<b>" not in text and "<i>" not in text


def test_the_paragraph_cites_what_was_used_and_nothing_else(comparison):
    text = comparison.methods_paragraph()
    assert all(words in text for words in (__version__, "k = 3", "seeds 4, 5 and 6", "Vinh, N. X.", "150 rows"))
    assert "k-means (Lloyd, 1982)" in text and "Lloyd, S." in text
    assert "Jian" not in text and "Ester" not in text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"methods": ["nope"]}, "nope"),
        ({"methods": ["plain", "nope"]}, "nope"),
        ({"methods": []}, "nothing to compare"),
        ({"seeds": 0}, "seeds"),
        ({"methods": ["plain", "gower"], "algorithm": "ward"}, "makes its own clusters"),
        ({"examples": {0: "a", 1: "b"}}, "automatic clusters"),
        ({"embeddings": VECTORS}, "a dict"),
        ({"clusters": GROUPS}, "a dict"),
        ({"embeddings": {"mine": VECTORS * np.nan}}, "150 of the 150 rows"),
    ],
)
def test_what_cannot_be_compared_is_refused(arguments, words):
    with pytest.raises(InputError, match=words):
        compare(TABLE, **{"k": 3, "methods": ["plain"]} | arguments)


def test_the_command_gives_the_figures_of_python_and_matches_a_file_by_id(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    TABLE.assign(old=TABLE["coin"]).to_csv("table.csv", index=False)
    pd.DataFrame(VECTORS, columns=[*"xyz"]).assign(id=TABLE["id"])[::-1].to_csv("mine.csv", index=False)
    command = "compare table.csv --methods famd,plain --seeds 2 --embedding mine=mine.csv --clusters old"
    assert main([*command.split(), "--where", "size>0", "--out", "scores.csv", "--html", "page.html"]) == 0
    expected = compare("table.csv", None, "famd,plain", 2, {"mine": VECTORS}, "old", where="size>0")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO((tmp_path / "scores.csv").read_text())), expected.scores())
    assert capsys.readouterr().out.startswith(str(expected)) and "<svg" in (tmp_path / "page.html").read_text()

    assert main([*command.split(), "--out", "mine.csv"]) == 2
    assert "overwrite" in capsys.readouterr().err
