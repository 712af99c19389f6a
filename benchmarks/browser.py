"""A dashboard on a free loopback port and a Chromium to drive it, for the browser tests and the class benchmark."""

import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import Browser, Error, Page, Route, sync_playwright
from playwright.sync_api import TimeoutError as Timeout

ROOT = Path(__file__).resolve().parent.parent
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def find_chromium() -> str | None:
    names = (os.environ.get("MAI_BROWSER", ""), "chromium", "chromium-browser", "google-chrome", "chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium(flags: Sequence[str] = ()) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=[*QUIET, *flags])


@contextmanager
def dashboard(log: Path, port: int = 0, flags: Sequence[str] = (), root: Path = ROOT) -> Iterator[tuple[str, int]]:
    """The server's address and process id. It autosaves beside its log, and is killed without warning at the end."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = port or probe.getsockname()[1]
    environment = os.environ | {"MAI_HOME": str(log.parent)}
    command = [sys.executable, "-m", "mai_core", "app", f"--server.port={port}", "--server.headless=true", *flags]
    with (
        log.open("a") as output,
        subprocess.Popen(command, cwd=root, env=environment, stdout=output, stderr=output) as server,
    ):
        try:
            for _ in range(300):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}", server.pid
        finally:
            server.kill()


def delay_widgets(page: Page, late: float = 1.5) -> None:
    """Act as a slow network, on which the widgets' scripts come `late` seconds late."""

    def hold_back(route: Route) -> None:
        with suppress(Error):  # the page may close meanwhile
            page.wait_for_timeout(1000 * late)
            route.continue_()

    page.route(re.compile(r"/static/js/(Slider|ButtonGroup|Selectbox|NumberInput|TextInput)\."), hold_back)


def slow_down(page: Page, throttle: int) -> None:
    """Act as a laptop that is `throttle` times slower."""
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": throttle})


def choose(page: Page, label: str, option: str) -> None:
    """A list closes when the page scrolls or shifts under it, so it is opened again, as a person would."""
    # By attributes, since a search by role takes seconds on a slowed browser.
    box = page.locator(f'input[role="combobox"][aria-label*="{label}"]')
    for tries_left in reversed(range(20)):
        if box.get_attribute("aria-expanded") != "true":
            box.click()
        try:
            page.locator('[role="option"]').get_by_text(option, exact=True).click(timeout=6_000)
            return
        except Timeout:
            if not tries_left:
                raise


def open_tab(page: Page, title: str) -> None:
    page.locator(".st-key-sections").get_by_role("radio", name=title).click()


def cluster_as_it_is(page: Page) -> None:
    """Go from an open table to the Clusters page, and decline the question about roles if it is asked."""
    page.locator(".st-key-cluster button").click()
    decline = page.get_by_role("button", name="No, change nothing")
    decline.or_(page.locator(".st-key-answer")).first.wait_for()
    if decline.is_visible():
        decline.click()


def downloaded(page: Page, label: str) -> bytes:
    with page.expect_download() as download:
        press(page, label)
    return download.value.path().read_bytes()


def go_to(page: Page, name: str) -> None:
    page.get_by_test_id("stTopNavLink").filter(has_text=name).click()
    page.get_by_role("heading", name=name, exact=True).wait_for()


def press(page: Page, name: str) -> None:
    page.get_by_role("button", name=name, exact=True).locator("visible=true").first.click()


def upload(page: Page, name: str, data: bytes) -> None:
    page.locator("input[type=file]").set_input_files(
        {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    )
