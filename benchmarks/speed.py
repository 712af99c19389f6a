"""Hold parts of the product to their targets for speed, each beside a peer or a plainer way of doing the same."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
from openTSNE import TSNE
from playwright.sync_api import Browser, expect
from threadpoolctl import threadpool_limits

from benchmarks import common, peers
from benchmarks.browser import chromium, dashboard, go_to
from benchmarks.categories import category_distance
from benchmarks.maps import income_stages
from benchmarks.timing import Line, cpu_seconds, in_turns, mai, ratio, seconds, show_lines
from benchmarks.waiting import whole_answer
from mai_core.base.jobs import Job
from mai_core.base.progress import silent
from mai_core.clustering.base import Grouping
from mai_core.data.dataset import Dataset
from mai_core.data.samples import SAMPLE_FOLDER, load_sample
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.registry import METHODS, PAPER_METHODS, vector_methods
from mai_core.pipeline.settings import Settings
from mai_core.request.request import Request
from mai_core.result.comparison.entrants import entrants
from mai_core.result.stages import Stages, segment
from mai_core.ui.common.waiting import TICK
from mai_core.ui.train.curves import live_curves
from mai_core.workspace.analysis import Analysis
from mai_core.workspace.cache import Results
from mai_core.workspace.scheduler import Scheduler
from mai_core.workspace.training.run import Run

PATIENCE = 600_000  # milliseconds
SWEPT_MODELS = 60


def timed(work: Callable[..., object], *arguments: object, **options: object) -> Callable[[], float]:
    return partial(seconds, partial(work, *arguments, **options))


def against_peers(settings: Settings) -> list[Line]:
    income = load_sample("income")
    own = timed(segment, income, Pipeline("mai-f", settings, Grouping(k=2)))
    return [
        in_turns("Income: one k-prototypes start ÷ MAI", timed(peers.k_prototypes, income, 0, 1), own, 3, "≥ 7×"),
        in_turns("Income: MAI ÷ stepmix with 5 starts", own, timed(peers.latent_class, income, 0), 5, "≤ 1×"),
    ]


def _analysis(run: Run) -> Analysis:
    return Analysis(
        Results(Scheduler()), Request.about(run.dataset, pipeline=Pipeline(settings=run.settings)), run.dataset, run
    )


def live_charts(settings: Settings) -> list[Line]:
    """Both as dashboard jobs: one scored at each check, with its frames and curves at each tick, and a bare fit."""
    lines, results = [], Results(Scheduler())

    def watched(dataset: Dataset) -> None:
        run = Run(dataset, settings)
        run.watched_k = run.scoring_k(None)
        job = results.start(Job("Training", run.train))
        has_ended = False
        while not has_ended:  # the page draws at each tick, and once more at the end
            has_ended = job.wait(TICK)
            run.reel.frames(run.snapshots, None)
            live_curves(run, None, {})
        finish(job)

    def bare(dataset: Dataset) -> None:
        model = METHODS["mai-f"].build(dataset.features, settings)
        finish(results.start(Job("Training", lambda _: model.fit(dataset.features.frame))))

    for dataset in map(load_sample, ("penguins", "crx", "income")):
        work = f"{dataset.name}: training with the live map and curves ÷ without"
        lines.append(in_turns(work, timed(watched, dataset), timed(bare, dataset), 15, "≤ 1.3×"))
    return lines


def compare_page(settings: Settings) -> list[Line]:
    lines = []
    for dataset in map(load_sample, ("crx", "income")):
        run = Run(dataset, settings)
        run.train(silent)
        analysis = _analysis(run)
        first = seconds(partial(_wait, analysis.map, vector_methods()[:1]))
        analysis.results.drop(lambda *_: True)
        fitting = seconds(partial(_wait, analysis.embedding, vector_methods()))
        every = seconds(partial(_wait, analysis.map, vector_methods()))
        mapped_rows = dataset.features.checked.frame
        points = [analysis.embedding(method).result.unshrunk_points(mapped_rows) for method in vector_methods()]
        usual = [seconds(partial(TSNE(random_state=0).fit, mapped)) for mapped in points]
        lines += [
            ratio(f"{dataset.name}: first map ÷ a default openTSNE fit", first, usual[0], "≤ 1.5×"),
            ratio(
                f"{dataset.name}: all {len(vector_methods())} maps ÷ default openTSNE fits in turn",
                every,
                sum(usual),
                "≤ 1×",
            ),
            (f"{dataset.name}: fitting the representations", f"{fitting:.2f} s", "", ""),
        ]
    return lines


def first_four(settings: Settings) -> list[Line]:
    """The maps and scores that Compare opens on, against those of every method but Gower and the guide."""
    lines = []
    for dataset in map(load_sample, ("crx", "income")):
        run = Run(dataset, settings)
        run.train(silent)
        four = timed(_compare, run, list(PAPER_METHODS))
        ten = timed(_compare, run, [method for method in METHODS if method not in ("gower", "guide")])
        lines.append(in_turns(f"{dataset.name}: Compare's first four ÷ ten methods", four, ten, 3, "≤ 0.6×"))
    return lines


def _compare(run: Run, methods: list[str]) -> None:
    analysis = _analysis(run)
    compared = entrants(analysis, methods)
    maps = [entrant.map_stages()[0]() for entrant in compared if entrant.has_map]
    finish(analysis.settled())
    jobs: list[Job] = [*maps, *(entrant.scores(0)() for entrant in compared)]
    for job in jobs:
        finish(job)


def _wait(start: Callable[[str], Job], methods: list[str]) -> None:
    for job in [start(method) for method in methods]:
        finish(job)


def finish(job: Job) -> None:
    if not (job.wait(600) and job.done):
        raise RuntimeError(f"{job.title} did not finish: {job.error}")


def categories(settings: Settings) -> list[Line]:
    splice = load_sample("splice")
    small, large, ours = (timed(category_distance, _repeated(splice, copies), 0, n_init=5) for copies in (4, 16, 1))
    return [
        in_turns(
            "Splice, 5 starts: k-modes ÷ category distance", timed(peers.k_prototypes, splice, 0, 5), ours, 3, "≥ 5×"
        ),
        in_turns("Category distance: 51,040 rows ÷ 12,760", large, small, 3, "about 4×"),
    ]


def _repeated(dataset: Dataset, copies: int) -> Dataset:
    return replace(dataset, source=replace(dataset.table, frame=pd.concat([dataset.table.frame] * copies)))


def ward_and_gower(settings: Settings) -> list[Line]:
    device = ("--device", settings.device)
    ward = partial(whole_answer, "income", *device, "--algorithm", "ward")
    gower = mai("cluster", SAMPLE_FOLDER / "income.csv", "--label", "income", "--method", "gower")
    return [
        in_turns("Income: `--algorithm ward` ÷ k-means", ward, partial(whole_answer, "income", *device), 3, "≤ 1.5×"),
        ("Income: peak memory of `--method gower`", f"{gower.seconds:.0f} s", f"{gower.gigabytes:.2f} GB", "≤ 1 GB"),
    ]


@contextmanager
def _busy_cores() -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(common.CORES):
            spinner = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"]))
            stack.callback(spinner.kill)
        yield


def busy_machine(settings: Settings) -> list[Line]:
    usual = partial(whole_answer, "penguins", "--device", settings.device)
    one_thread = partial(usual, OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    with _busy_cores():
        return [in_turns("Penguins on busy cores ÷ with one thread", usual, one_thread, 5, "≤ 1.3×")]


def placing(settings: Settings) -> list[Line]:
    fitted = income_stages()

    def map_seconds(stage: str) -> float:
        stages = Stages(fitted.request, fitted.dataset)
        stages.embedding.hold(fitted.embedding.get())
        return cpu_seconds(getattr(stages, stage).get)

    work = "Income: the sample's map and every other row ÷ the sample's alone"
    with threadpool_limits(1):
        return [in_turns(work, partial(map_seconds, "placed_map"), partial(map_seconds, "clusters_map"), 3, "≤ 1.3×")]


def _sweep_seconds(browser: Browser, address: str) -> float:
    """Time Tune's default sweep on penguins, as a new visitor, for whom no fit is cached."""
    page = browser.new_context(viewport={"width": 1280, "height": 1100}).new_page()
    page.set_default_timeout(PATIENCE)
    page.goto(f"{address}/train?sample=penguins")
    page.get_by_text("as recommended").wait_for()
    go_to(page, "Tune")
    start = page.get_by_role("button", name="Start the sweep")
    expect(start).to_be_enabled(timeout=PATIENCE)
    page.wait_for_timeout(3_000)
    began = time.perf_counter()
    start.click()
    for state in ("visible", "hidden"):
        page.get_by_text(f" of {SWEPT_MODELS} models.").first.wait_for(state=state)
    took = time.perf_counter() - began
    page.context.close()
    return took


def sweep(settings: Settings) -> list[Line]:
    """The sweep is set against the same work done plainly, in this process and with no page."""
    features = load_sample("penguins").features

    def train_every_model() -> None:
        for seed in range(SWEPT_MODELS):
            Pipeline(settings=settings).with_seed(seed).embed(features)

    with tempfile.TemporaryDirectory() as folder, chromium() as browser, dashboard(Path(folder, "log")) as (address, _):
        work = f"Tune's default sweep ÷ {SWEPT_MODELS} trainings in turn"
        return [in_turns(work, partial(_sweep_seconds, browser, address), timed(train_every_model), 3, "≤ 1×")]


# The last three come last because a scheduler limits the threads of whatever starts after it.
PARTS = {
    part.__name__: part
    for part in (
        ward_and_gower,
        busy_machine,
        against_peers,
        categories,
        placing,
        sweep,
        live_charts,
        compare_page,
        first_four,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    settings = Settings(device=options.device)
    Pipeline(settings=settings).embed(load_sample("penguins").features)  # imports are nobody's time
    lines = [line for name, part in PARTS.items() if name in options.only for line in part(settings)]
    show_lines(lines, options.device)


if __name__ == "__main__":
    main()
