import gc
import re
import subprocess
import sys
import time
import weakref
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.pages_manager import PagesManager
from streamlit.runtime.state.common import TESTING_KEY

from mai_core import FAMD, InputError
from mai_core.base.errors import DeviceMemoryError
from mai_core.export import rows as export
from mai_core.maps import tsne as maps
from mai_core.pipeline.registry import METHODS, PAPER_METHODS, vector_methods
from mai_core.representations.base import Representation
from mai_core.representations.mai.training.session import TrainingSession
from mai_core.result.comparison.entrants import entrants
from mai_core.ui.common.glossary import LESSON_STEP
from mai_core.ui.common.navigation import PAGES
from mai_core.ui.compare.choices import COMPARED_METHODS
from mai_core.workspace import steering
from tests.ui.canvas import drawn_maps

ROOT = Path(__file__).parents[2]
TABLES = sorted(
    path.name
    for path in (ROOT / "tests" / "inputs").glob("*.*")
    if path.name not in (".gitattributes", "expected.json", "header_only.csv", "identical_rows.csv")
)


@pytest.mark.parametrize("page", [page for page in PAGES if page not in ("data", "learn")])
def test_an_empty_page_says_what_to_do(visitor, page):
    assert "No table yet" in visitor.open(page).info[0].value


@pytest.mark.slow
def test_the_first_page_does_not_import_torch():
    script = (
        "import sys; from streamlit.testing.v1 import AppTest as T; app = T.from_file(sys.argv[1]).run(timeout=120); "
        "print(app.title[0].value, 'torch' in sys.modules)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script, ROOT / "app.py"], cwd=ROOT, text=True).strip()
        == "Data False"
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["markup.csv", "only_numbers.csv", "only_categories.csv"])
def test_every_page_opens_with_no_label_and_with_one_kind_of_column(visitor, inputs, name):
    visitor.upload(inputs / name)
    for page in PAGES:
        assert visitor.open(page).title[0].value.replace(" ", "") == page.capitalize()
    for step in ["gates", "triplets", "training", "recipes"][: None if name == "markup.csv" else -1]:
        LESSON_STEP.of(visitor.ws).set(step)
        assert visitor.settle().get("plotly_chart") or drawn_maps(visitor.app)[0].panels[0].positions is not None


@pytest.mark.slow
@pytest.mark.parametrize("name", TABLES)
def test_example_files_go_through_training_and_every_comparison(visitor, inputs, name):
    visitor.upload(inputs / name)
    assert visitor.ws.history.training.wait(60) and visitor.ws.history.training.done
    visitor.ws.set_grouping(k=3)
    analysis = visitor.ws.analysis()
    drawn, scored = [*map(analysis.map, vector_methods())], [*map(analysis.scores, METHODS)]
    assert all(job.wait(60) and job.done for job in drawn + scored)
    for positions in (job.result.positions for job in drawn):
        assert positions.shape == (len(visitor.ws.dataset), 2) and np.isfinite(positions).all()
    assert all(2 <= job.result["clusters"] <= 3 for job in scored)


@pytest.mark.slow
def test_looking_around_retrains_and_remaps_nothing(penguins, monkeypatch):
    for page in ("train", "clusters", "compare"):
        penguins.open(page)
    first, work = penguins.ws.settings, []
    monkeypatch.setattr("mai_core.workspace.training.trainer.LIVE_SECONDS", 0)
    for owner, name in ((TrainingSession, "__init__"), (Representation, "fit"), (maps, "_tsne")):
        monkeypatch.setattr(owner, name, lambda *_, name=name, **__: work.append(name))
    penguins.widget("selectbox", "Colour by").set_value("body_mass_g")
    penguins.ws.view.select(np.arange(20))
    penguins.settle()
    assert "What sets them apart" in penguins.words()
    penguins.open("train")
    penguins.widget("select_slider", "λ").set_value(0.5)
    assert "Stale" in penguins.settle().warning[0].value
    penguins.ws.decisions.set_settings(lam=first.lam)
    penguins.open("clusters")
    penguins.open("compare")
    assert (work, "Stale" in penguins.words()) == ([], False)


@pytest.mark.slow
def test_one_method_failing_leaves_the_others(visitor, inputs, monkeypatch):
    def fail(*_):
        raise InputError("Too wide.")

    monkeypatch.setattr(FAMD, "_fit", fail)
    visitor.upload(inputs / "clean.csv")
    visitor.open("compare")
    visitor.press("Add all")
    assert len(visitor.settle().dataframe[0].value) == len(METHODS) - 1
    assert "**FAMD is left out.** Too wide." in visitor.words()
    assert "CH alone cannot rank" in visitor.words()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "grouping", "words"),
    [
        ("plain", {"algorithm": "dbscan", "eps": 1e-6}, "Every row is noise"),
        ("mai-d", {"algorithm": "hdbscan"}, "Rule:"),
        ("category-distance", {}, "This is the plain encoding's map"),
    ],
)
def test_other_ways_to_cluster(penguins, method, grouping, words):
    penguins.ws.set_grouping(method)
    penguins.ws.set_grouping(**grouping)
    penguins.open("clusters")
    assert words in penguins.words()


def test_users_text_stays_text(visitor, inputs):
    visitor.upload(inputs / "markup.csv")
    visitor.ws.set_grouping(k=3)
    app = visitor.open("clusters")
    traits = [button.label for button in app.button if "![i]" in button.label]
    assert traits and all(re.fullmatch("` [^`]*<b>%{x}</b>[^`]* `", label) for label in traits)
    figures = " ".join(chart.proto.spec for chart in app.get("plotly_chart"))
    assert "&#37;{x}" in figures and "%{x}\\u003c" not in figures and "%{x}</b>" not in figures


def test_a_full_gpu_offers_the_cpu(visitor, monkeypatch):
    start = TrainingSession.__init__

    def only_on_cpu(fitting, model, *arguments, **options):
        if model.device != "cpu":
            raise DeviceMemoryError("The CUDA device ran out of memory.")
        return start(fitting, model, *arguments, **options)

    monkeypatch.setattr(TrainingSession, "__init__", only_on_cpu)
    visitor.sample("echo")
    visitor.open("train", errors=1)
    visitor.press("Train on the CPU instead")
    visitor.settle()
    assert visitor.ws.run.device == "cpu"


def test_an_absent_device_is_named(visitor):
    visitor.sample("echo", device="mps" if sys.platform != "darwin" else "cuda")
    assert "is not available here" in visitor.open("train", errors=1).error[0].value


def test_a_model_without_rows_says_what_it_cannot_do(visitor):
    visitor.upload(ROOT / "tests" / "release" / "saved" / "v1-model.mai")
    assert "cannot draw maps" in visitor.open("clusters").info[0].value


@pytest.mark.slow
def test_another_method_or_eps_on_clusters_changes_no_score_on_compare(penguins):
    before = penguins.open("compare").dataframe[0].value
    for method in ("plain", "famd", "coupledmc"):
        penguins.ws.set_grouping(method)
        penguins.open("clusters")
        if penguins.ws.analysis().k != penguins.ws.of_mai().k:
            break
    else:
        pytest.fail("This needs a method with another recommended k")
    assert penguins.open("compare").dataframe[0].value.equals(before)
    assert f"k = {penguins.ws.of_mai().k}, as recommended for MAI-F" in penguins.words()

    penguins.widget("selectbox", "Algorithm").set_value("dbscan")
    suggested = penguins.settle().dataframe[0].value["eps"]
    assert penguins.ws.grouping.algorithm == "k-means"
    penguins.ws.set_grouping("mai-f", algorithm="dbscan")
    penguins.ws.set_grouping(eps=123.0)
    assert penguins.settle().dataframe[0].value["eps"].equals(suggested)


def test_a_widget_is_born_with_the_true_value(visitor):
    visitor.sample("echo", tau=0.25, lam=0.125, metric_size=7)
    visitor.ws.set_grouping(k=4)
    visitor.open("train")
    for kind, label, shown in (("select_slider", "τ", "0.25"), ("select_slider", "λ", "0.125")):
        proto = visitor.widget(kind, label).proto
        assert proto.options[int(proto.default[0])] == shown
    box = visitor.widget("selectbox", "Clusters, k").proto
    assert (box.options[box.default], visitor.widget("number_input", "Metric size").proto.default) == ("4", 7)


def test_a_page_that_fails_offers_a_way_back_that_keeps_the_work(penguins):
    penguins.open("clusters")
    penguins.widget("text_input", "Name of cluster 0").set_value("Big")
    penguins.settle()
    run = penguins.ws.run
    penguins.ws.view.selection = np.zeros(1, dtype=[("no", int), ("row", int)])
    assert "failed unexpectedly" in penguins.settle(errors=1).error[-1].value
    penguins.press("Reset this page")
    penguins.settle()
    assert (penguins.widget("text_input", "Name of cluster 0").value, penguins.ws.run) == ("Big", run)


@pytest.mark.slow
def test_a_download_that_fails_says_why(penguins, monkeypatch):
    monkeypatch.setattr(export, "EXCEL_ROWS", 10)
    penguins.open("handover")
    penguins.press("Excel")
    assert "Excel holds at most 10 rows" in penguins.settle(errors=1).error[0].value


def test_the_snippet_names_the_file_of_its_run(penguins, inputs):
    penguins.upload(inputs / "clean.csv")
    penguins.ws.decisions.set_settings(tau=0.3)
    assert "cluster(\n    'clean.csv'," in penguins.open("handover").code[0].value


def test_an_upload_is_taken_out_of_streamlit(visitor, inputs, monkeypatch):
    removed = []
    monkeypatch.setattr(MemoryUploadedFileManager, "remove_file", lambda _, session, file: removed.append(file))
    visitor.open("data").file_uploader[0].set_value(("clean.csv", (inputs / "clean.csv").read_bytes(), "text/csv"))
    visitor.settle()
    assert (len(removed), visitor.ws.dataset.name) == (1, "clean.csv")


def test_the_first_lesson_says_when_it_filled_a_gap(penguins):
    penguins.open("learn")
    assert "has no value" not in penguins.words()
    penguins.widget("number_input", "Row").set_value(4)
    penguins.settle()
    assert "has no value for ` sex `" in penguins.words()


def test_the_trait_grid_says_when_it_leaves_clusters_out(penguins):
    penguins.ws.set_grouping("plain", k=14)
    figures = [chart.proto.spec for chart in penguins.section("Traits").get("plotly_chart")]
    assert any("The largest 12 of the 14 clusters" in figure for figure in figures)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("title", "words"),
    [
        ("Learned distances", "The categories that define each cluster"),
        ("Borderline rows", "Confidence runs from 0"),
        ("Outliers", "No row lies far"),
        ("Are they real?", "Every reference goes through the same method"),
        ("Against the label", "and class. AMI"),
    ],
)
def test_each_section_of_the_clusters_page(penguins, title, words):
    penguins.ws.set_grouping("category-distance", k=3)
    penguins.section(title)
    for job in penguins.tab.visitor.scheduler.unfinished():
        job.wait(120)
    penguins.section(title)
    assert words in penguins.words()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("title", "words"),
    [
        ("Teach by example", "Where do these belong?"),
        ("Split and merge", "The other clusters keep their rows"),
        ("Number of clusters", "is recommended"),
        ("Other groupings", "steady"),
        ("Keep and compare", "Agreement (ARI) is"),
    ],
)
def test_each_section_of_the_steer_page(penguins, title, words):
    penguins.ws.set_grouping("latent-class", k=3)
    penguins.open("steer")
    steering.keep(penguins.ws, penguins.ws.analysis(), "Automatic")
    steering.teach(penguins.ws, [0, 5, 7], "Adelie")
    steering.teach(penguins.ws, [200, 202], "Gentoo")
    penguins.section(title, "steer")
    assert words in penguins.words()


@pytest.mark.parametrize(("title", "words"), [("Profile table", "An index of 100"), ("Rules and SQL", "held-out rows")])
def test_each_section_of_the_hand_over_page(penguins, title, words):
    penguins.section(title, "handover")
    assert words in penguins.words()


@pytest.mark.slow
def test_without_a_label_compare_names_no_best_method(visitor, inputs):
    visitor.upload(inputs / "clean.csv")
    app = visitor.open("compare")
    assert not app.success and not app.warning
    assert app.dataframe[0].value.index.tolist() == [METHODS[method].title for method in PAPER_METHODS]
    assert "leads" not in visitor.words()
    assert visitor.section("Stability and agreement", "compare").dataframe[0].value["Stability"].notna().all()


@pytest.mark.slow
def test_without_a_label_compare_gives_the_verdict_and_each_ch(visitor, inputs):
    visitor.upload(inputs / "clean.csv")
    COMPARED_METHODS.of(visitor.ws).set(["plain", "latent-class", "k-prototypes"])
    table = visitor.open("compare").dataframe[0].value
    analysis = visitor.ws.of_mai()
    verdict = visitor.ws.analysis().verdict.finished
    assert f"**{verdict.headline} under MAI-F:** {verdict.summary}." in visitor.words()
    assert table.loc["Plain", "CH"] == round(entrants(analysis, ["plain"])[0].scores(0).finished.ch, 1)
    assert table.loc[["Latent class", "k-prototypes"], "CH"].isna().all()


def test_a_map_can_be_rescaled_and_set_beside_its_twin(penguins):
    penguins.open("clusters")
    penguins.widget("button_group", "Scale").set_value("axes")
    penguins.widget("checkbox", "Beside data with no groups").check()
    own, twin = drawn_maps(penguins.settle())[0].panels
    assert twin.title == "The same, with no groups" and twin.is_null_reference and twin.positions is not None
    on_axes = penguins.ws.analysis().own_map("axes").result
    assert np.array_equal(own.positions, on_axes.positions)
    assert on_axes.faithfulness in penguins.words()


@pytest.mark.slow
def test_any_method_can_be_used_without_training_mai(visitor, monkeypatch):
    monkeypatch.delattr(TrainingSession, "train")
    visitor.tab.open_sample("vote")
    assert "needs a trained MAI model" in visitor.open("clusters").info[0].value
    visitor.press("Try category distance")
    visitor.ws.set_grouping(k=2)
    name_boxes = [box for box in visitor.settle().text_input if box.label.startswith("Name of cluster")]
    assert (len(name_boxes), visitor.ws.run) == (2, None)


def test_recent_work_can_be_opened_and_forgotten(penguins):
    first = penguins.ws
    penguins.tab.open_sample("echo")
    penguins.ways_in().button(key=f"open {first.id}").click()
    assert penguins.settle().header[0].value == "` Penguins `"
    penguins.ways_in().button(key=f"forget {first.id}").click()
    penguins.settle()
    assert (penguins.ws, [line.origin for line in penguins.tab.visitor.recent()]) == (None, ["sample echo"])


@pytest.mark.slow
def test_a_forgotten_table_is_let_go(penguins, monkeypatch):
    penguins.open("clusters")
    table = weakref.ref(penguins.ws.dataset.source)
    penguins.tab.visitor.forget(penguins.ws.id)
    penguins.tab.open_sample("echo")
    # AppTest runs a page as a deep link, which ends in `st.stop`, and after that Streamlit tidies nothing.
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)
    for _ in range(3):
        penguins.open("data")
    penguins.app.session_state[TESTING_KEY].clear()  # AppTest's own record of the widgets
    for _ in range(20):  # an autosave may still be under way
        gc.collect()
        if table() is None:
            break
        time.sleep(0.1)
    assert table() is None


@pytest.mark.slow
@pytest.mark.parametrize("is_quick", [False, True])
def test_the_dials_say_what_they_do_before_training_and_what_they_did_after(penguins, monkeypatch, is_quick):
    monkeypatch.setattr("mai_core.workspace.training.trainer.LIVE_SECONDS", np.inf if is_quick else 0)

    def balance(heading):
        return int(re.search(rf"{heading} <b>(\d+)", " ".join(html.proto.body for html in penguins.app.get("html")))[1])

    penguins.open("train")
    before = balance("Weight of categories")
    penguins.widget("select_slider", "λ").set_value(0.0)
    penguins.settle()
    assert ("Stale" in penguins.words()) != is_quick
    if not is_quick:
        aim = balance("Training aims at categories")
        penguins.widget("select_slider", "λ").set_value(0.05)
        penguins.settle()
        assert balance("Training aims at categories") < aim
        penguins.widget("select_slider", "λ").set_value(0.0)
        penguins.settle()
        penguins.press("Train")
        penguins.settle()
    assert balance("Weight of categories") > before
    assert re.search(r"\d+ of the 344 rows changed cluster", penguins.words())


@pytest.mark.slow
def test_the_categories_share_is_the_trained_models_even_with_every_gate_closed(penguins, monkeypatch):
    monkeypatch.setattr("mai_core.workspace.training.trainer.LIVE_SECONDS", np.inf)
    penguins.open("train")
    for dial, value in (("τ", 2.0), ("λ", 0.0)):
        penguins.widget("select_slider", dial).set_value(value)
        penguins.settle()
    shown = " ".join(html.proto.body for html in penguins.app.get("html"))
    assert int(re.search(r"Weight of categories <b>(\d+)", shown)[1]) > 30


@pytest.mark.slow
def test_a_map_of_noise_says_that_its_clumps_mean_nothing(visitor, tmp_path):
    pd.DataFrame(np.random.default_rng(0).random((200, 4)), columns=list("abcd")).to_csv(path := tmp_path / "noise.csv")
    visitor.upload(path)
    visitor.open("clusters")
    assert "a map draws some from data with no groups too" in visitor.words()


def test_a_likely_gap_code_comes_first_and_one_click_accepts_it(visitor):
    visitor.upload(ROOT / "tests" / "exports" / "codes_998_999.csv")
    assert "` 998 `" in visitor.open("data").warning[0].value
    visitor.press("Treat as missing")
    visitor.settle()
    assert (visitor.ws.dataset.features.frame["age"].isna().sum(), "` 998 `" in visitor.words()) == (4, False)


def test_an_evident_gap_code_is_missing_until_one_click_brings_it_back(visitor):
    visitor.upload(ROOT / "tests" / "exports" / "code_minus_99.csv")
    assert "` -99 ` as missing in 4 cells" in visitor.section("Notes and automatic choices", "data").info[0].value
    assert visitor.ws.dataset.features.frame["age"].isna().sum() == 4
    visitor.press("Turn off")
    visitor.settle()
    assert (visitor.ws.dataset.features.frame["age"] == -99).sum() == 4


@pytest.mark.slow
def test_outliers_can_be_left_out_and_brought_back(visitor, mixed, tmp_path):
    mixed.loc[7, "spend"] = 90_000
    mixed.to_csv(tmp_path / "odd.csv", index=False)
    visitor.upload(tmp_path / "odd.csv")
    visitor.section("Outliers")
    next(button for button in visitor.app.button if button.label.startswith("Leave out")).click()
    visitor.app.run()
    assert visitor.ws.dataset.row_filter.left_out == (7,)
    assert "119 of 120 rows" in visitor.words() and "now left out" in visitor.words()
    visitor.press("Undo")
    visitor.settle()
    assert (len(visitor.ws.dataset), visitor.ws.training.stale) == (120, None)


@pytest.mark.slow
def test_training_that_ends_while_its_page_is_drawn_does_not_leave_it_waiting(penguins, monkeypatch):
    penguins.open("train")
    penguins.train(steps=100_000)

    def stop_training(ws, **_):
        deadline = time.monotonic() + 120
        while not ws.run.checks:
            assert time.monotonic() < deadline, "training never reached its first check"
            time.sleep(0.05)
        ws.history.stop()
        assert ws.history.training.wait(120)

    monkeypatch.setattr("mai_core.ui.common.waiting.mark_stale", stop_training)
    penguins.app.run()
    assert penguins.widget("button", "Stop").disabled
