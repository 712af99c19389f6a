import gc
import inspect
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from mai_core.clustering import imitation
from mai_core.data.samples import load_sample
from mai_core.workspace.scheduler import Scheduler
from mai_core.workspace.server.tab import Tab
from mai_core.workspace.server.visitor import Visitor
from mai_core.workspace.state.loading import Upload
from tests import memo

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

ALLOCATIONS_PER_COLLECTION = 50_000  # Python's own 700 would have it search for garbage all the time


def pytest_collection_finish():
    """Spare the garbage collector from going through every library's objects again and again."""
    gc.freeze()
    gc.set_threshold(ALLOCATIONS_PER_COLLECTION)


@pytest.fixture(autouse=True)
def memoised_fits(request):
    """Use the memo, except in tests of fitting itself and in those that may patch what a fit depends on."""
    function = getattr(request.node, "function", None)
    may_patch = function and "monkeypatch" in inspect.signature(function).parameters
    is_of_fitting = request.path.parent.name in ("representations", "maps") or request.node.get_closest_marker("refit")
    with pytest.MonkeyPatch.context() as patch:
        if not (may_patch or is_of_fitting):
            for owner, name, replacement in memo.REPLACEMENTS:
                patch.setattr(owner, name, replacement)
        yield


@pytest.fixture
def quick_imitation(monkeypatch):
    """Teach a model alone from fewer made-up rows, where its accuracy near the borders is not the point."""
    monkeypatch.setattr(imitation, "ROUND_ROWS", 1_000)


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """No test autosaves into the user's data folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MAI_HOME", str(tmp_path_factory.mktemp("home")))
        yield


@pytest.fixture(scope="session")
def sample():
    return cache(load_sample)


@pytest.fixture(scope="session")
def inputs():
    return Path(__file__).parent / "inputs"


@pytest.fixture
def mixed():
    """Two plain groups of 60 rows."""
    rng = np.random.default_rng(0)
    group = np.arange(120) % 2
    return pd.DataFrame(
        {
            "age": (30 + 30 * group + rng.normal(0, 4, 120)).round(1),
            "spend": (100 + 400 * group + rng.normal(0, 30, 120)).round(2),
            "plan": np.where(group, "family", rng.choice(["basic", "plus"], 120)),
            "city": rng.choice(["Leeds", "Zürich"], 120),
        }
    )


@pytest.fixture
def two_periods():
    """A log of twice 28 days. Between the two, 10 customers turn from tea to wine, 3 leave and 1 arrives."""
    rng = np.random.default_rng(0)
    lines = []
    for period, customers in enumerate([range(59), [*range(56), 59]]):
        for customer in customers:
            buys_wine = customer % 2 or (period and customer < 20)
            product, price = ("wine", 50) if buys_wine else ("tea", 5)
            for day in (0, 9, 18, 27):
                when = np.datetime64("2024-01-01") + np.timedelta64(28 * period + day, "D")
                lines.append((f"{customer:03}", str(when), product, round(price * rng.uniform(0.9, 1.1), 2)))
    return pd.DataFrame(lines, columns=["customer_id", "date", "product", "amount"])


@pytest.fixture
def tab():
    return Tab(Visitor(Scheduler()))


@pytest.fixture
def open_file(tab):
    """Upload a path or an `Upload` in the tab, and give the workspace that is then open."""

    def upload(file):
        tab.open_upload(Upload(file.name, file.read_bytes()) if isinstance(file, Path) else file)
        assert tab.attempt[1].wait(120)
        tab.catch_up()
        return tab.workspace

    return upload
