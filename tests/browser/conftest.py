import os

import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium, dashboard, find_chromium, slow_down

PATIENCE = int(os.environ.get("MAI_PATIENCE", 120_000))  # milliseconds
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        reason = "no Chromium or Chrome on PATH; install one, or set MAI_BROWSER to its path"
        (pytest.fail if os.environ.get("MAI_REQUIRE_BROWSER") else pytest.skip)(reason)
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    """A fresh server for each module, whose log must stay clean."""
    log = tmp_path_factory.mktemp("server") / "log"
    with dashboard(log) as (address, _):
        yield address
    assert "Traceback" not in log.read_text() and "Warning" not in log.read_text(), log.read_text()


@pytest.fixture
def visit(browser, server):
    """Open an address as a new visitor, or in a tab `beside` another. No page may ask anything of another host."""
    contexts, requests = [], []

    def open_page(path="/", throttle=0, beside=None, size=(1280, 1100)):
        if not beside:
            contexts.append(browser.new_context(base_url=server, viewport={"width": size[0], "height": size[1]}))
        page = (beside.context if beside else contexts[-1]).new_page()
        if throttle:
            slow_down(page, throttle=throttle)
        page.set_default_timeout(PATIENCE)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert [url for url in requests if not url.startswith((server, "blob:", "data:"))] == []
