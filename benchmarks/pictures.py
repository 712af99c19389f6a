"""Take the manual's pictures, and the README's animation of a moving dial.

python -m benchmarks.pictures [NAME ...]
"""

import base64
import io
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from typing import Any

from PIL import Image
from playwright.sync_api import Page

from benchmarks.browser import ROOT, chromium, dashboard
from benchmarks.scenes import SCENES, settle

IMAGES = ROOT / "docs" / "images"
LAPTOP: Any = {"width": 1280, "height": 800}
PATIENCE = 120_000  # milliseconds
ANIMATION_WIDTH = 900
FRAME_SECONDS = 0.08
LAST_FRAME = 1_500  # milliseconds


def drag_lambda(page: Page, share: float) -> None:
    """Drag λ's handle along its track, by a share of the track's length."""
    dial = page.get_by_test_id("stSlider").filter(has_text="λ")
    track, handle = dial.bounding_box(), dial.get_by_role("slider").bounding_box()
    assert track and handle
    x, y = handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    for step in range(1, 11):
        page.mouse.move(x + share * track["width"] * step / 10, y)
        page.wait_for_timeout(50)
    page.mouse.up()


def animate(page: Page, path: Path) -> None:
    """Record λ being moved up and back, at the speed at which it happened."""
    frames: list[tuple[float, Image.Image]] = []
    session = page.context.new_cdp_session(page)

    def keep(frame: dict[str, Any]) -> None:
        session.send("Page.screencastFrameAck", {"sessionId": frame["sessionId"]})
        if not frames or time.monotonic() - frames[-1][0] >= FRAME_SECONDS:
            frames.append((time.monotonic(), Image.open(io.BytesIO(base64.b64decode(frame["data"])))))

    session.on("Page.screencastFrame", keep)
    session.send("Page.startScreencast", {"format": "png", "maxWidth": ANIMATION_WIDTH})
    for share in (0.7, -0.7):
        page.wait_for_timeout(1_000)
        drag_lambda(page, share)
        page.wait_for_timeout(5_000)
    session.send("Page.stopScreencast")

    times = [at for at, _ in frames]
    durations = [round(1000 * (later - at)) for at, later in pairwise(times)]
    palette = frames[-1][1].convert("RGB").quantize(128)
    first, *others = (image.convert("RGB").quantize(palette=palette, dither=Image.Dither.NONE) for _, image in frames)
    first.save(path, save_all=True, append_images=others, duration=[*durations, LAST_FRAME], loop=0)


def main() -> None:
    with tempfile.TemporaryDirectory() as home, chromium() as browser, dashboard(Path(home) / "log") as (address, _):
        for name in sys.argv[1:] or SCENES:
            scene = SCENES[name]
            page = browser.new_context(viewport=LAPTOP).new_page()
            page.set_default_timeout(PATIENCE)
            page.goto(f"{address}/{scene.link}")
            scene.steps(page)
            page.mouse.move(0, 0)
            settle(page, scene.words)
            if name == "dial":
                animate(page, IMAGES / "dial.gif")
            else:
                page.screenshot(path=IMAGES / f"{name}.png")
            page.context.close()


if __name__ == "__main__":
    main()
