"""One workspace holds all the work on a file, and going back to a table or to clusters takes nothing typed since."""

import io

import numpy as np
import pandas as pd
import pytest

from mai_core import cluster, load
from mai_core.data.conditions import Condition
from mai_core.project.autosave import AutosaveRoot
from mai_core.project.file import project_bytes, read_project
from mai_core.result.entries import project_of
from mai_core.workspace import set_aside, steering, tables
from mai_core.workspace.scheduler import Scheduler
from mai_core.workspace.server.autosave import Autosave
from mai_core.workspace.server.tab import Tab
from mai_core.workspace.server.visitor import Visitor
from mai_core.workspace.state import decisions
from mai_core.workspace.state.loading import Upload


@pytest.fixture
def root(tmp_path):
    return AutosaveRoot(tmp_path / "autosave")


def started(root):
    tab = Tab(Visitor(Scheduler(), Autosave(root.folder("mine"), root.max_bytes)))
    assert not tab.reopening or tab.reopening[1].wait(120)
    tab.catch_up()
    return tab


@pytest.fixture
def tab(root):
    return started(root)


def as_upload(name, frame):
    return Upload(name, frame.to_csv(index=False).encode())


@pytest.fixture
def log(open_file, two_periods):
    """Rolled up. Customer 059 comes first in the file and only in February, so January's rows are all one place up."""
    ws = open_file(as_upload("log.csv", pd.concat([two_periods[-4:], two_periods[:-4]])))
    ws.set_grouping("plain", k=2)
    return tables.roll_up_as_offered(ws)


@pytest.fixture
def penguins(tab):
    ws = tab.open_sample("penguins")
    ws.set_grouping("plain", k=3)
    return ws


def arrived(ws):
    assert not ws.next_table or ws.next_table.job.wait(120)
    ws.catch_up()


def as_of(ws, day):
    ws.open_draft(ws.loaded.plan.roll_up)
    ws.view.draft.set_as_of(pd.Timestamp(day).date())
    tables.roll_up(ws)
    arrived(ws)


def join_ages(ws):
    ages = pd.DataFrame({"customer_id": [f"{at:03}" for at in range(60)], "age": np.linspace(20.5, 70, 60)})
    tables.join(ws, "customer_id", as_upload("ages.csv", ages))
    arrived(ws)


def clusters(ws):
    analysis = ws.analysis()
    assert analysis.settled().wait(120) and analysis.segmentation().wait(120)
    return ws.answer(analysis).clusters


def customers(ws, rows):
    return ws.dataset.source.cells["customer_id"].iloc[list(rows)].tolist()


def test_removing_a_join_keeps_later_names_titles_roles_and_filters(log):
    join_ages(log)
    log.columns.retitle("total amount", "Spent")
    log.columns.retitle("age", "Years")
    log.columns.set_role("number of rows", "describe")
    on_spending, on_age = Condition("total amount", ">", "20"), Condition("age", "<", "69")
    log.rows.keep_where(on_spending)
    log.rows.keep_where(on_age)
    steering.rename(log, clusters(log), 0, "Typed later")

    tables.remove_join(log)
    arrived(log)
    specs = log.dataset.specs
    assert (specs["total amount"].title, specs["number of rows"].role) == ("Spent", "describe") and "age" not in specs
    assert log.dataset.row_filter.conditions == (on_spending,)
    assert "Typed later" in clusters(log).names.values()

    join_ages(log)
    assert (log.dataset.specs["age"].title, log.dataset.row_filter.conditions) == ("Years", (on_spending, on_age))


def test_choices_about_rows_follow_their_customers_to_another_date_and_back_through_a_restart(log, tab, root):
    log.rows.leave_out([0, 5])
    steering.teach(log, [7], "Mine")
    assert customers(log, [0, 5, 7]) == ["059", "004", "006"]
    as_of(log, "2024-01-28")
    assert customers(log, [*log.dataset.row_filter.left_out, log.examples[0].row]) == ["004", "006"]
    named = clusters(log)
    steering.rename(log, named, 0, "Typed in January")
    tab.visitor.autosave.save(log)

    ws = started(root).workspace
    as_of(ws, "2024-02-25")
    assert customers(ws, [*ws.dataset.row_filter.left_out, ws.examples[0].row]) == ["059", "004", "006"]
    ((name, rows),) = ws.decisions.request.names
    assert (name, customers(ws, rows)) == ("Typed in January", customers(log, named.dataset.kept[named.labels == 0]))


def test_undo_and_redo_cross_tables_in_one_list(log):
    log.columns.retitle("total amount", "Spent")
    join_ages(log)
    tables.back_to_lines(log)
    arrived(log)
    seen = []
    while log.decisions.to_undo:
        seen.append((log.decisions.to_undo.words, len(log.dataset), "age" in log.dataset.specs))
        log.undo()
    assert seen[:4] == [
        ("going back to the log's lines", 464, True),
        ("joining “ages.csv”", 60, True),
        ("changing the title of “total amount”", 60, False),
        ("rolling up", 60, False),
    ]
    while log.decisions.to_redo:
        log.redo()
    assert (len(log.dataset), "age" in log.dataset.specs) == (464, True)


def test_undo_lets_go_of_the_oldest_tables(log, monkeypatch):
    monkeypatch.setattr(decisions, "MAX_TABLES", 3)
    for day in range(10, 15):
        as_of(log, f"2024-02-{day}")
    assert len(log.decisions.tables) == 3
    while log.decisions.to_undo:
        log.undo()
    assert log.loaded.plan.roll_up.as_of == "2024-02-12"


def test_forget_on_a_log_leaves_none_of_it(log, tab, root):
    for change in (join_ages, lambda ws: as_of(ws, "2024-01-28"), tables.back_to_lines):
        change(log)
        arrived(log)
        tab.visitor.autosave.save(log)
    (line,) = tab.visitor.recent()
    tab.visitor.forget(line.id)
    assert not tab.visitor.recent() and not list(root.path.rglob("*.zip"))


def test_clusters_that_were_kept_on_another_date_are_saved_and_open_there(log, open_file):
    kept = clusters(log)
    steering.keep(log, log.analysis(), "February")
    as_of(log, "2024-01-28")
    clusters(log)
    data = project_bytes(project_of(log.answer(log.analysis()), log.decisions.now.kept.values()))
    project = read_project(io.BytesIO(data))
    assert project.entries[1].table.file is project.table.file  # the log is in the file once

    ws = open_file(Upload("log.mai", data))
    assert len(ws.dataset) == 59
    steering.open_kept(ws, "February")
    assert clusters(ws).labels.tolist() == kept.labels.tolist() and "the roll-up" in ws.decisions.now.note


def open_kept(ws):
    steering.open_kept(ws, "First")


def go_back_to_edits(ws):
    set_aside.go_back(ws, set_aside.last_edited(ws, ws.analysis()))


@pytest.mark.parametrize("go_back", [open_kept, go_back_to_edits])
def test_going_back_changes_only_what_makes_clusters_and_says_what(penguins, go_back):
    ws = penguins
    clusters(ws)
    steering.edit(ws, ws.analysis(), (0,))
    first = clusters(ws)
    steering.keep(ws, ws.analysis(), "First")
    steering.rename(ws, first, 1, "Typed later")
    ws.columns.retitle("bill_length_mm", "Beak")
    ws.columns.set_role("species", "describe")
    ws.set_grouping(k=2)
    clusters(ws)
    go_back(ws)
    assert (clusters(ws).labels.tolist(), clusters(ws).names[1]) == (first.labels.tolist(), "Typed later")
    assert (ws.dataset.titles["bill_length_mm"], ws.dataset.roles["species"]) == ("Beak", "describe")
    assert not ws.decisions.now.note

    ws.columns.set_role("sex", "ignore")
    ws.rows.leave_out([3])
    clusters(ws)
    go_back(ws)
    assert clusters(ws).labels.tolist() == first.labels.tolist()
    assert "“sex”" in ws.decisions.now.note and "filter" in ws.decisions.now.note
    ws.undo()
    assert (ws.dataset.roles["sex"], ws.dataset.row_filter.left_out) == ("ignore", (3,))


def test_a_name_typed_on_half_of_a_taught_group_stays_with_its_rows(penguins):
    ws = penguins
    frame = ws.dataset.source.frame
    for species, rows in frame.groupby("species").indices.items():
        steering.teach(ws, rows[4:10], species)
    gentoo = next(cluster for cluster, name in clusters(ws).names.items() if name == "Gentoo")
    steering.edit(ws, ws.analysis(), (gentoo,))
    halves = clusters(ws)
    for half in (gentoo, 3):
        steering.rename(ws, halves, half, f"Gentoo {frame['sex'][halves.labels == half].mode()[0]}")
    assert "Gentoo" in {example.group for example in ws.examples}

    # These answers take enough rows from the larger half for it to become the smaller, which gets the new number.
    larger = np.flatnonzero(halves.labels == gentoo)
    steering.teach(ws, larger[-9:], "Adelie")
    clusters(ws)
    set_aside.repeat(ws, ws.analysis(), set_aside.last_edited(ws, ws.analysis()))
    again = clusters(ws)
    sexes = {cluster: frame["sex"][again.labels == cluster].mode()[0] for cluster in (gentoo, 3)}
    assert sexes[gentoo] != frame["sex"][larger].mode()[0]
    assert again.typed_names and all(name == f"Gentoo {sexes[at]}" for at, name in again.typed_names.items())


def test_names_typed_at_another_k_are_in_the_project(penguins, open_file):
    penguins.set_grouping(k=6)
    steering.rename(penguins, clusters(penguins), 5, "Only at six")
    penguins.set_grouping(k=2)
    assert "Only at six" not in clusters(penguins).names.values()
    ws = open_file(Upload("it.mai", project_bytes(project_of(penguins.answer(penguins.analysis())))))
    ws.set_grouping(k=6)
    assert clusters(ws).names[5] == "Only at six"


def test_five_links_to_one_sample_make_one_entry_also_after_a_restart(tab, root):
    for tau in (0.1, 0.2, 0.3, 0.4):
        tab.follow_link({"sample": "penguins", "tau": str(tau), "steps": "2"})
    assert tab.workspace.history.training.wait(120)
    tab.visitor.autosave.save(tab.workspace)
    again = started(root)
    again.follow_link({"sample": "penguins", "tau": "0.5", "steps": "2"})
    assert (len(again.visitor.recent()), again.workspace.settings.tau, again.warning) == (1, 0.5, "")

    again.workspace.columns.retitle("sex", "Mine")
    again.follow_link({"sample": "penguins", "tau": "0.6", "steps": "2"})
    assert len(again.visitor.recent()) == 2 and "under Recent work" in again.warning


@pytest.mark.parametrize("query", [{"sample": "penguins", "tau": "many"}, {"sample": "puffins"}])
def test_a_bad_links_error_stays_until_it_is_dismissed(tab, query):
    for _ in range(2):
        tab.follow_link(query)
        tab.catch_up()
        assert "“many”" in tab.warning or "“puffins”" in tab.warning
    tab.dismiss_warning()
    assert not tab.warning


def test_renaming_a_taught_group_of_a_saved_project_fits_nothing_again(mixed, tmp_path, monkeypatch):
    cluster(mixed, method="plain", examples={0: "Young", 1: "Old"}).split(0).save(tmp_path / "it.mai")
    monkeypatch.setattr("mai_core.pipeline.steering.TaughtGroups.fit", None)
    renamed = load(tmp_path / "it.mai").rename({1: "Older"})
    assert renamed.names[1] == "Older" and renamed.merge(0, 2).k == 2
