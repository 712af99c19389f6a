"""The pages without a browser. AppTest never ticks, so `settle` reruns a page until its jobs are done."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from mai_core import FAMD, MAI, InputError, maps
from mai_core.errors import DeviceMemoryError
from mai_core.representations.base import Representation
from mai_core.representations.registry import MAPPED, METHODS
from mai_core.settings import Settings
from mai_core.ui.lessons import STEPS
from mai_core.ui.session import visitors
from mai_core.ui.shell import PAGES
from mai_core.workspace.loading import Upload

ROOT = Path(__file__).parents[2]
TABLES = sorted(
    path.name
    for path in (ROOT / "tests" / "inputs").glob("*.*")
    if path.name not in (".gitattributes", "expected.json", "header_only.csv", "identical_rows.csv")
)


class Visitor:
    def __init__(self):
        self.app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
        self.app.session_state["token"], self.ws = visitors().workspace(None)
        self.ws.settings = Settings(steps=6, embedding_size=8)

    def upload(self, path):
        self.ws.open_upload(Upload(path.name, path.read_bytes()))
        self.ws.attempt[1].wait(60)
        self.ws.catch_up()
        self.ws.train()

    def settle(self, errors=0):
        scheduler = self.ws.results.scheduler
        while True:
            self.app.run()
            if not (busy := [*scheduler._queue, *scheduler._running]) and not self.waiting():
                break
            assert all(job.wait(120) for job in busy)
        assert not self.app.exception
        assert len(found := [box.value for box in self.app.error if "No real clusters" not in box.value]) == errors, (
            found
        )
        return self.app

    def waiting(self):
        return any(bar.proto.text.endswith(("…", "left")) for bar in self.app.get("progress"))

    def open(self, page, errors=0):
        self.app.switch_page(f"pages/{page}.py")
        return self.settle(errors)

    def words(self):
        kinds = ("markdown", "caption", "info", "warning", "success", "error")
        return " ".join(element.value for kind in kinds for element in getattr(self.app, kind))

    def press(self, label):
        next(button for button in self.app.button if button.label == label).click()


@pytest.fixture
def visitor():
    return Visitor()


@pytest.fixture
def penguins(visitor):
    visitor.ws.open_sample("penguins")
    visitor.ws.train()
    return visitor


@pytest.mark.parametrize("page", [page for page in PAGES if page != "data"])
def test_an_empty_page_says_what_to_do(visitor, page):
    assert "No table yet" in visitor.open(page).info[0].value


def test_the_first_page_does_not_import_torch():
    script = (
        "import sys; from streamlit.testing.v1 import AppTest as T; app = T.from_file(sys.argv[1]).run(timeout=120); "
        "print(app.title[0].value, 'torch' in sys.modules)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script, ROOT / "app.py"], cwd=ROOT, text=True).strip()
        == "Data False"
    )


@pytest.mark.parametrize("name", ["markup.csv", "only_numbers.csv", "only_categories.csv"])
def test_every_page_opens_with_no_label_and_with_one_kind_of_column(visitor, inputs, name):
    visitor.upload(inputs / name)
    for page in PAGES:
        assert visitor.open(page).title[0].value == page.capitalize()
    for step in list(STEPS)[1 : None if name == "markup.csv" else -1]:
        visitor.ws.choices["lesson"] = step
        assert visitor.settle().latex


@pytest.mark.parametrize("name", TABLES)
def test_example_files_go_through_training_and_every_comparison(visitor, inputs, name):
    visitor.upload(inputs / name)
    assert visitor.ws.training.wait(60) and visitor.ws.training.done
    visitor.ws.set_grouping(k=3)
    analysis = visitor.ws.analysis()
    assert all(job.wait(60) and job.done for job in [*map(analysis.map, MAPPED), *map(analysis.scores, METHODS)])


def test_looking_around_retrains_and_remaps_nothing(penguins, monkeypatch):
    for page in ("train", "clusters", "compare"):
        app = penguins.open(page)
    first, work = penguins.ws.settings, []
    for owner, name in ((MAI, "_start"), (Representation, "fit"), (maps, "_tsne")):
        monkeypatch.setattr(owner, name, lambda *_, name=name, **__: work.append(name))
    app.selectbox(key="compare colour").set_value("body_mass_g")
    penguins.ws.selection = np.arange(20)
    penguins.settle()
    assert "What sets them apart" in penguins.words()
    penguins.open("train").slider(key="lam").set_value(0.5)
    assert "Stale" in penguins.settle().warning[0].value
    penguins.ws.settings = first
    penguins.open("clusters")
    penguins.open("compare")
    assert (work, "Stale" in penguins.words()) == ([], False)


def test_one_method_failing_leaves_the_others(visitor, inputs, monkeypatch):
    def fail(*_):
        raise InputError("Too wide.")

    monkeypatch.setattr(FAMD, "_fit", fail)
    visitor.upload(inputs / "clean.csv")
    assert len(visitor.open("compare").dataframe[0].value) == len(METHODS) - 1
    assert "**FAMD is left out.** Too wide." in visitor.words()
    assert "CH alone cannot rank" in visitor.words()


@pytest.mark.parametrize(
    ("method", "grouping", "words"),
    [
        ("plain", {"algorithm": "dbscan", "eps": 1e-6}, "Every row is noise"),
        ("mai-d", {"algorithm": "hdbscan"}, "Rule:"),
        ("category-distance", {}, "The categories that define each cluster"),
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
    assert "` <b>%{x}</b> ![i](i.png) `" in visitor.words()
    figures = " ".join(chart.proto.spec for chart in app.get("plotly_chart"))
    assert "&#37;{x}" in figures and "%{x}\\u003c" not in figures and "%{x}</b>" not in figures


def test_a_full_gpu_offers_the_cpu(visitor, monkeypatch):
    start = MAI._start

    def only_on_cpu(model, *arguments, **options):
        if model.device != "cpu":
            raise DeviceMemoryError("The CUDA device ran out of memory.")
        return start(model, *arguments, **options)

    monkeypatch.setattr(MAI, "_start", only_on_cpu)
    visitor.ws.open_sample("echo")
    visitor.ws.train()
    visitor.open("train", errors=1)
    visitor.press("Train on the CPU instead")
    visitor.settle()
    assert visitor.ws.run.device == "cpu"


def test_an_absent_device_is_named(visitor):
    visitor.ws.open_sample("echo")
    visitor.ws.settings = replace(visitor.ws.settings, device="mps" if sys.platform != "darwin" else "cuda")
    visitor.ws.train()
    assert "is not available here" in visitor.open("train", errors=1).error[0].value


def test_a_model_without_rows_says_what_it_cannot_do(visitor):
    visitor.upload(ROOT / "tests" / "project" / "saved" / "v1-model.mai")
    assert "cannot draw maps" in visitor.open("clusters").info[0].value
