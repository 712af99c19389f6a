import os

import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium, dashboard, delay_widgets, find_chromium, slow_down

PATIENCE = int(os.environ.get("MAI_PATIENCE", 120_000))  # milliseconds
# Without a graphics card, Chromium would emulate one to paint every frame. WebGL still works with these.
PAINT_ON_CPU = ["--disable-gpu-compositing", "--disable-gpu-rasterization"]
# No page lives long enough to repay the optimising compiler, or to need its garbage collected.
SHORT_LIVED = ["--js-flags=--no-turbofan --min-semi-space-size=32 --initial-old-space-size=512"]
expect.set_options(timeout=PATIENCE)


def pytest_itemcollected(item):
    item.add_marker("slow")


@pytest.fixture(scope="package")
def browser():
    if not find_chromium():
        reason = "no Chromium or Chrome on PATH; install one, or set MAI_BROWSER to its path"
        (pytest.fail if os.environ.get("MAI_REQUIRE_BROWSER") else pytest.skip)(reason)
    with chromium(PAINT_ON_CPU + SHORT_LIVED) as launched:
        yield launched


def serve(folder):
    """Yield a server's address, and a function that checks what it has logged since the last check."""

    def check_log():
        written = log.read()
        assert "Traceback" not in written and "Warning" not in written, written

    with dashboard(folder / "log") as (address, _), (folder / "log").open() as log:
        yield address, check_log
        check_log()


@pytest.fixture(scope="package")
def shared_server(browser, tmp_path_factory):
    yield from serve(tmp_path_factory.mktemp("server"))


@pytest.fixture
def own_server(browser, tmp_path_factory):
    yield from serve(tmp_path_factory.mktemp("server"))


@pytest.fixture
def server(request):
    """The address of a server whose log must stay clean. Tests share one, unless they are marked `fresh_server`."""
    is_fresh = request.node.get_closest_marker("fresh_server")
    address, check_log = request.getfixturevalue("own_server" if is_fresh else "shared_server")
    yield address
    check_log()


@pytest.fixture
def visit(browser, server):
    """Open an address as a new visitor, or in a tab `beside` another. No page may ask anything of another host."""
    contexts, requests = [], []

    def open_page(path="/", throttle=0, beside=None, size=(1280, 1100)):
        if not beside:
            viewport = {"width": size[0], "height": size[1]}
            contexts.append(browser.new_context(base_url=server, viewport=viewport, reduced_motion="reduce"))
        page = (beside.context if beside else contexts[-1]).new_page()
        if throttle:
            delay_widgets(page)
        page.set_default_timeout(PATIENCE)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path)
        if throttle:  # only Streamlit's empty shell has loaded so far, and slowing that would test nothing
            slow_down(page, throttle)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert [url for url in requests if not url.startswith((server, "blob:", "data:"))] == []
