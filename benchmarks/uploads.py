"""One browser uploads twenty different tables of 50 MB. The server's memory must level off."""

import tempfile
from pathlib import Path

import pandas as pd
import psutil

from benchmarks import common
from benchmarks.browser import chromium, dashboard
from benchmarks.planted import income_like

UPLOADS = 20
MEGABYTES = 50
PATIENCE = 300_000  # ms


def main() -> None:
    text = income_like(600_000).to_csv(index=False).encode()
    text = text[: text.index(b"\n", MEGABYTES * 10**6)]
    memory = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        dashboard(Path(folder) / "log") as (address, pid),
        chromium() as browser,
    ):
        page = browser.new_page()
        page.set_default_timeout(PATIENCE)
        page.goto(address)
        for number in range(1, UPLOADS + 1):
            path = Path(folder) / f"table{number}.csv"
            path.write_bytes(f"{number}".encode() + text)  # another first column name makes it another table
            page.locator("input[type=file]").set_input_files(path)
            page.get_by_role("heading", name=path.name).wait_for()
            path.unlink()
            memory[number] = psutil.Process(pid).memory_info().rss / 1e6
    series = pd.Series(memory)
    common.show("Server memory in MB after each upload", series.to_frame("MB").T, ".0f")
    print(f"\nUploads 16 to 20 ÷ uploads 6 to 10: {series.loc[16:].mean() / series.loc[6:10].mean():.2f}×")


if __name__ == "__main__":
    main()
