"""Clocks for work and for whole processes, and ratios of times, since a shared machine's speed keeps changing."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil

from benchmarks.common import ROOT, show

Line = tuple[str, str, str, str]  # the work, its figures, the ratio, the target


def seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def cpu_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


class Finished(NamedTuple):
    seconds: float
    gigabytes: float  # at the peak
    printed: str


def python(*arguments: object, **variables: str) -> Finished:
    """Run Python as a user would, with no limit on its threads unless `variables` set one."""
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")} | variables
    command = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(command, cwd=ROOT, env=environment, stdout=output)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        took = time.perf_counter() - began
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Finished(took, peak / 1e9, output.read())


def mai(*arguments: object, **variables: str) -> Finished:
    return python("-m", "mai_core", *arguments, **variables)


def ratio(work: str, first: float, second: float, target: str) -> Line:
    return work, f"{first:.1f} s ÷ {second:.1f} s", f"{first / second:.2f}×", target


def in_turns(work: str, first: Callable[[], float], second: Callable[[], float], turns: int, target: str) -> Line:
    """Each side returns its seconds. The result is the median of the turns' ratios, and their range."""
    pairs = np.array([(first(), second()) for _ in range(turns)])
    (above, below), ratios = np.median(pairs, axis=0), pairs[:, 0] / pairs[:, 1]
    result = f"{np.median(ratios):.2f}× ({ratios.min():.2f} to {ratios.max():.2f})"
    return work, f"{above:.2f} s ÷ {below:.2f} s", result, target


def show_lines(lines: list[Line], device: str) -> None:
    table = pd.DataFrame(lines, columns=["", "Measured", "Result", "Target"]).set_index("")
    show(f"{os.cpu_count()} cores, {platform.machine()}, device {device}", table)
