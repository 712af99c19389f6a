"""The pages without a browser. AppTest never ticks, so `settle` reruns a page until its jobs are done."""

import math
import re
import time
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest
from streamlit import config
from streamlit.components.v2 import manifest_scanner
from streamlit.testing.v1 import AppTest

from mai_core.maps import tsne as maps
from mai_core.pipeline.registry import METHODS
from mai_core.ui.common.session import visitors
from mai_core.workspace.server.tab import Tab
from mai_core.workspace.state.loading import Upload

ROOT = Path(__file__).parents[2]
PATIENCE = 600  # seconds, enough for the slowest page on a busy machine

# As in .streamlit/config.toml, which AppTest finds only in the working directory. The server would otherwise be shared.
config.set_option("server.address", "127.0.0.1")
config.set_option("server.allowedHosts", ["localhost"])

# Every AppTest would read the metadata of all installed packages again.
manifest_scanner.scan_component_manifests = cache(manifest_scanner.scan_component_manifests)


class Visitor:
    def __init__(self):
        self.app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
        self.app.session_state["token"], visitor = visitors().visitor(None)
        self.tab = self.app.session_state["tab"] = Tab(visitor)

    @property
    def ws(self):
        return self.tab.workspace

    def upload(self, path):
        self.tab.open_upload(Upload(path.name, path.read_bytes()))
        self.tab.attempt[1].wait(60)
        self.tab.catch_up()
        if self.ws:
            self.train()

    def sample(self, name, **settings):
        self.tab.open_sample(name)
        self.train(**settings)

    def train(self, **settings):
        self.ws.decisions.set_settings(**{"steps": 6, "embedding_size": 8} | settings)
        self.ws.training.start()

    def widget(self, kind, label):
        return next(widget for widget in getattr(self.app, kind) if widget.label.startswith(label))

    def settle(self, errors=0):
        scheduler = self.tab.visitor.scheduler
        deadline = time.monotonic() + PATIENCE
        while True:
            assert time.monotonic() < deadline, "the page never stopped waiting"
            self.app.run()
            if not (busy := scheduler.unfinished()) and not self.waiting():
                break
            assert all(job.wait(120) for job in busy)
        assert not self.app.exception
        assert len(found := [box.value for box in self.app.error]) == errors, found
        return self.app

    def waiting(self):
        has_bar = any(bar.proto.text.endswith(("…", "left")) for bar in self.app.get("progress"))
        return has_bar or any(re.search(r"… \d+%$", caption.value) for caption in self.app.caption)

    def open(self, page, errors=0):
        self.app.switch_page(f"pages/{page}.py")
        return self.settle(errors)

    def section(self, title, page="clusters"):
        self.open(page)
        self.widget("button_group", "Section").set_value(title)
        return self.settle()

    def ways_in(self):
        """Open the Data page with its recent work and samples unfolded."""
        self.app.switch_page("pages/data.py")
        self.app.session_state[f"ways in {self.tab.open_id}"] = True
        return self.app.run()

    def words(self):
        kinds = ("markdown", "caption", "info", "warning", "success", "error")
        return " ".join(element.value for kind in kinds for element in getattr(self.app, kind))

    def press(self, label):
        next(button for button in self.app.button if button.label == label).click()


@pytest.fixture(autouse=True)
def rough_maps_and_autoencoder(monkeypatch):
    """These two take most of a page's time, and their quality is tested elsewhere."""
    monkeypatch.setattr(maps, "STRETCH", 2)
    monkeypatch.setitem(METHODS, "autoencoder", replace(METHODS["autoencoder"], fixed={"max_steps": 5}))


@pytest.fixture
def visitor():
    yield Visitor()
    visitors().tidy(now=math.inf)  # or the autosave would go on checking every earlier test's work


@pytest.fixture
def penguins(visitor):
    visitor.sample("penguins")
    return visitor
