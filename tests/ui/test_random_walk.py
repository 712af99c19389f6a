"""A seeded walk through all that a user can do to one log. After each action, four things must hold.

No page fails. Nothing typed is gone unless the action was about it. Pages give the same sizes. Undo is exact.
MAI_WALK_ACTIONS and MAI_WALK_SEEDS make it longer, as in `MAI_WALK_ACTIONS=300 MAI_WALK_SEEDS=5,6`.
"""

import copy
import io
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pytest

from mai_core import InputError
from mai_core.data.conditions import Condition
from mai_core.data.logs.guessing import guess_roll_up
from mai_core.project.file import project_bytes, read_project
from mai_core.result.entries import opened_stages, project_of
from mai_core.ui.common.session import visitors
from mai_core.workspace import set_aside, steering, tables
from mai_core.workspace.server.tab import Tab
from mai_core.workspace.state.loading import Upload

ACTIONS = int(os.environ.get("MAI_WALK_ACTIONS", "16"))
SEEDS = [int(seed) for seed in os.environ.get("MAI_WALK_SEEDS", "0").split(",")]
OTHER_PAGES = ("data", "train", "compare", "tune", "learn")
CUSTOMERS = 48
PATIENCE = 300  # seconds


def log_and_details():
    """Customers of three habits, a third of whom first appear in February, and a table of their ages."""
    rng = np.random.default_rng(0)
    lines = []
    for customer in rng.permutation(CUSTOMERS):
        product, price = [("tea", 5), ("wine", 50), ("beer", 18)][customer % 3]
        for day in sorted(rng.choice(np.arange(35 if customer % 9 < 3 else 0, 70), 4, replace=False)):
            when = np.datetime64("2024-01-01") + day
            lines.append((f"c{customer:02}", str(when), product, round(price * rng.uniform(0.8, 1.2), 2)))
    details = {"customer_id": [f"c{at:02}" for at in range(CUSTOMERS)], "age": rng.normal(45, 12, CUSTOMERS).round(1)}
    log = pd.DataFrame(lines, columns=["customer_id", "date", "product", "amount"])
    return [
        Upload(name, frame.to_csv(index=False).encode())
        for name, frame in (("log.csv", log), ("ages.csv", pd.DataFrame(details)))
    ]


@dataclass
class Typed:
    """What the user typed, as the walk itself keeps track of it. Rows' choices are by whether the log is rolled up."""

    titles: dict = field(default_factory=dict)
    roles: dict = field(default_factory=dict)
    conditions: dict = field(default_factory=lambda: {False: set(), True: set()})
    left_out: dict = field(default_factory=lambda: {False: set(), True: set()})
    examples: dict = field(default_factory=lambda: {False: set(), True: set()})
    names: dict = field(default_factory=lambda: {False: {}, True: {}})  # the rows of each
    kept: set = field(default_factory=set)


class Walk:
    def __init__(self, visitor, seed):
        self.visitor = visitor
        self.rng = np.random.default_rng(seed)
        self.log, self.details = log_and_details()
        self.typed = Typed()
        self.typed_at = {}  # by the identity of a step's decisions
        self.count = 0
        visitor.tab.open_upload(self.log)
        assert visitor.tab.attempt[1].wait(PATIENCE)
        visitor.tab.catch_up()
        visitor.train()
        self.finish()
        self.note_steps(Typed())

    @property
    def ws(self):
        return self.visitor.ws

    @property
    def is_rolled_up(self):
        return bool(self.ws.loaded.plan.roll_up)

    def pick(self, options):
        options = list(options)
        return options[self.rng.integers(len(options))]

    def ids(self, positions):
        """Rows as a person knows them: by customer once the log is rolled up, and else by their place."""
        cells = self.ws.dataset.source.cells["customer_id"]
        return {cells.iloc[row] if self.is_rolled_up else int(row) for row in positions}

    def finish(self):
        """Wait as a page does, and return the clusters if there are any."""
        for _ in range(20):
            self.visitor.tab.catch_up()
            busy = self.visitor.tab.visitor.scheduler.unfinished()
            assert all(job.wait(PATIENCE) for job in busy)
            if not busy:
                break
        ws = self.ws
        if ws.problem or (ws.needs_run and not (ws.run and ws.run.model)):
            return None
        analysis = ws.analysis()
        if not (analysis.settled().wait(PATIENCE) and analysis.settled().done):
            return None
        job = analysis.segmentation()
        return ws.answer(analysis).clusters if job.wait(PATIENCE) and job.done else None

    # Actions. Each keeps `typed` up to date with what it is about.

    def role(self):
        column = self.pick(name for name in self.ws.dataset.specs if name != "customer_id")
        role = self.pick(["describe", "ignore", "continuous", "categorical"])
        self.ws.columns.set_role(column, role)
        self.typed.roles[column] = role

    def title(self):
        column = self.pick(self.ws.dataset.specs)
        self.ws.columns.retitle(column, f"Title {self.count}")
        self.typed.titles[column] = f"Title {self.count}"

    def filter(self):
        frame = self.ws.dataset.source.frame
        column = self.pick(name for name in frame.select_dtypes("number") if frame[name].nunique() > 9)
        condition = Condition(column, ">", f"{frame[column].quantile(0.08):.3f}")
        self.ws.rows.keep_where(condition)
        self.typed.conditions[self.is_rolled_up].add(condition)

    def leave_out(self):
        rows = self.rng.choice(len(self.ws.dataset.source.frame), 2, replace=False)
        self.ws.rows.leave_out(rows)
        self.typed.left_out[self.is_rolled_up] |= self.ids(rows)

    def keep_all(self):
        self.ws.rows.keep_all()
        self.forget_unless_present("conditions", "left_out")

    def roll_up(self):
        self.ws.open_draft(guess_roll_up(self.ws.loaded.file, "customer_id"))
        if as_of := self.pick([None, "2024-01-31", "2024-02-20"]):
            self.ws.view.draft.set_as_of(pd.Timestamp(as_of).date())
        tables.roll_up(self.ws)

    def back_to_lines(self):
        tables.back_to_lines(self.ws)

    def join(self):
        if self.ws.loaded.plan.join:
            tables.remove_join(self.ws)
        else:
            tables.join(self.ws, "customer_id", self.details)

    def train(self):
        self.ws.set_grouping("mai-f")
        self.ws.decisions.set_settings(lam=self.pick([0.1, 0.5]))
        self.ws.training.start()

    def method(self):
        self.ws.set_grouping(self.pick(["plain", "famd", "k-prototypes"]))

    def k(self):
        self.ws.set_grouping(k=self.pick([None, 2, 3, 4]))

    def teach(self):
        for group in ("One", "Other"):
            rows = self.rng.choice(self.ws.dataset.kept, 2, replace=False)
            with self.ws.decisions.step("teaching"):
                steering.teach(self.ws, rows, group)
            self.typed.examples[self.is_rolled_up] |= self.ids(rows)

    def edit(self):
        if clusters := self.finish():
            chosen = self.rng.permutation(clusters.partition.clusters)[: self.pick([1, 2])]
            steering.edit(self.ws, self.ws.analysis(), tuple(chosen.tolist()))

    def name(self):
        if not (clusters := self.finish()):
            return
        cluster = self.pick(clusters.partition.clusters)
        name = f"Name {self.count}"
        steering.rename(self.ws, clusters, cluster, name)
        assert self.finish().names[cluster] == name
        names = self.typed.names[self.is_rolled_up]
        rows = self.ids(clusters.dataset.kept[clusters.labels == cluster])
        present = {group.name for group in self.ws.decisions.request.names}
        for replaced in [other for other in names if other not in present and names[other] & rows]:
            del names[replaced]
        if name in present:  # or else it is a taught group's
            names[name] = rows

    def keep(self):
        if self.finish():
            steering.keep(self.ws, self.ws.analysis(), f"Kept {self.count}")
            self.typed.kept.add(f"Kept {self.count}")

    def open(self):
        if kept := self.ws.decisions.now.kept:
            title = self.pick(kept)
            self.go_back(lambda: steering.open_kept(self.ws, title))
            assert self.finish().labels.tolist() == kept[title].segmentation.labels.tolist()

    def back_to_edits(self):
        if self.finish() and (edited := set_aside.last_edited(self.ws, self.ws.analysis())):
            self.go_back(lambda: set_aside.go_back(self.ws, edited))

    def go_back(self, action):
        """It may change what makes clusters, but never in silence."""
        action()
        if self.ws.decisions.now.note:
            specs = self.ws.dataset.specs
            self.typed.roles |= {name: specs[name].role for name in self.typed.roles if name in specs}
            self.forget_unless_present("conditions", "left_out", "examples")

    def undo(self):
        self.ws.undo()
        self.typed = copy.deepcopy(self.typed_at[id(self.ws.decisions.now)][1])

    def redo(self):
        self.ws.redo()
        self.typed = copy.deepcopy(self.typed_at[id(self.ws.decisions.now)][1])

    def save(self):
        if clusters := self.finish():
            kept = self.ws.decisions.now.kept
            project = read_project(
                io.BytesIO(project_bytes(project_of(self.ws.answer(self.ws.analysis()), kept.values())))
            )
            opened = opened_stages(project)
            assert (opened.clusters.labels.tolist(), opened.names) == (clusters.labels.tolist(), clusters.names)
            assert opened.request.names == self.ws.decisions.request.names
            assert [entry.title for entry in project.entries[1:]] == list(kept)

    def restart(self):
        clusters = self.finish()
        is_current = clusters and not (self.ws.needs_run and self.ws.training.stale)
        token = self.visitor.app.session_state["token"]
        old = self.visitor.tab.visitor
        old.autosave.save(self.ws)
        assert not old.autosave.warnings
        del visitors()._visitors[token]
        self.visitor.tab = self.visitor.app.session_state["tab"] = Tab(visitors().visitor(token)[1])
        assert self.visitor.tab.reopening[1].wait(PATIENCE)
        again = self.finish()
        assert not self.visitor.tab.warning and len(self.visitor.tab.visitor.recent()) == 1
        if is_current:
            assert (again.labels.tolist(), again.names) == (clusters.labels.tolist(), clusters.names)

    # What must hold

    def present(self):
        request = self.ws.decisions.request
        return {
            "conditions": set(request.row_filter.conditions),
            "left_out": self.ids(request.row_filter.left_out),
            "examples": self.ids(example.row for example in request.examples),
        }

    def applicable(self, what):
        """Those of the typed choices that the open table has the column or the row for."""
        table = self.ws.dataset.source.frame
        typed = getattr(self.typed, what)[self.is_rolled_up]
        if what == "conditions":
            return {condition for condition in typed if condition.column in table}
        return typed & self.ids(range(len(table)))

    def forget_unless_present(self, *kinds):
        for what in kinds:
            getattr(self.typed, what)[self.is_rolled_up] -= self.applicable(what) - self.present()[what]

    def check_typed(self):
        specs = self.ws.dataset.specs
        assert all(specs[name].title == title for name, title in self.typed.titles.items() if name in specs)
        assert all(specs[name].role == role for name, role in self.typed.roles.items() if name in specs)
        for what, present in self.present().items():
            assert self.applicable(what) <= present, what
        everyone = self.ids(range(len(self.ws.dataset.source.frame)))
        named_rows = {name: self.ids(rows) for name, rows in self.ws.decisions.request.names}
        for name, rows in self.typed.names[self.is_rolled_up].items():
            assert named_rows.get(name, set()) == rows & everyone, name
        assert self.typed.kept == set(self.ws.decisions.now.kept)

    def draw(self, page, section=None):
        """Return a page's HTML once it has stopped waiting. It may refuse, with a message, but not fail."""
        app = self.visitor.app
        app.switch_page(f"pages/{page}.py")
        for _ in range(50):
            app.run()
            assert not app.exception
            assert not [box.value for box in app.error if "unexpectedly" in box.value], page
            tabs = [each for each in app.button_group if each.label == "Section"]
            if busy := self.visitor.tab.visitor.scheduler.unfinished():
                assert all(job.wait(PATIENCE) for job in busy)
            elif section and tabs and tabs[0].value != section:
                tabs[0].set_value(section)
            elif not self.visitor.waiting():
                return " ".join(element.proto.body for element in app.get("html"))
        pytest.fail(f"{page} never stopped waiting")

    def check_pages(self):
        for page in OTHER_PAGES:
            self.draw(page)
        clusters = self.finish()
        pages = [self.draw("clusters"), self.draw("steer", "Split and merge"), self.draw("handover", "Profile table")]
        if clusters:
            sizes = [str((clusters.labels == cluster).sum()) for cluster in clusters.partition.clusters]
            patterns = [r">(\d+) rows? · ", r">(\d+) rows?<", r"<td>(\d+)<br>"]
            assert [re.findall(pattern, page) for pattern, page in zip(patterns, pages, strict=True)] == [sizes] * 3

    def snapshot(self):
        clusters = self.finish()
        is_current = clusters and not (self.ws.needs_run and self.ws.training.stale)
        decided = self.ws.decisions.now
        return decided, self.ws.dataset.key, is_current and (clusters.labels.tolist(), clusters.names)

    def check_undo(self, before, steps):
        after = self.snapshot()
        for _ in range(steps):
            self.ws.undo()
        undone = self.snapshot()
        assert undone[:2] == before[:2] and (not before[2] or undone[2] == before[2])
        for _ in range(steps):
            self.ws.redo()
        redone = self.snapshot()
        assert redone[:2] == after[:2] and (not after[2] or redone[2] == after[2])

    def note_steps(self, typed_before):
        """Record what was typed at each step. Those on an action's way to its last have what it began with."""
        decisions = self.ws.decisions
        for step in decisions.steps:  # each is held, so that its identity stays its own
            self.typed_at.setdefault(id(step), (step, typed_before))
        self.typed_at[id(decisions.now)] = decisions.now, copy.deepcopy(self.typed)

    def take(self, action):
        self.count += 1
        before = self.snapshot()
        typed_before = copy.deepcopy(self.typed)
        with suppress(InputError):  # a refusal, which the page would show beside the control
            getattr(self, action)()
        self.finish()
        self.note_steps(typed_before)
        decisions = self.ws.decisions
        earlier = [at for at, step in enumerate(decisions.steps) if step is before[0]]
        if action not in ("undo", "redo") and earlier and earlier[0] < decisions.cursor:
            self.check_undo(before, decisions.cursor - earlier[0])
        self.check_pages()
        assert self.ws.decisions.now is decisions.steps[decisions.cursor]  # drawing pages decides nothing
        self.check_typed()


TWICE_AS_LIKELY = ["roll_up", "name", "edit", "open", "undo"]
ALL_ACTIONS = [
    *("role", "title", "filter", "leave_out", "keep_all", "roll_up", "back_to_lines", "join", "train", "method", "k"),
    *("teach", "edit", "name", "keep", "open", "back_to_edits", "undo", "redo", "save", "restart"),
]


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_no_sequence_of_actions_loses_work_or_breaks_a_page(visitor, seed):
    walk = Walk(visitor, seed)
    # Dealt like cards, so that even a short walk repeats few actions.
    decks = [walk.rng.permutation(ALL_ACTIONS + TWICE_AS_LIKELY) for _ in range(1 + ACTIONS // len(ALL_ACTIONS))]
    for action in ["roll_up", *np.concatenate(decks)][:ACTIONS]:
        print(walk.count, action)
        walk.take(action)
