"""Who moved between two waves, and between two periods of a log."""

from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest

from mai_core import InputError, cluster
from mai_core.cli import main
from mai_core.figures.moves import moves_chart
from mai_core.project.file import read_project_file
from mai_core.result.moves import moves_around, moves_to
from mai_core.scoring.chance import is_like_chance
from mai_core.scoring.changes import FEW_MOVED, FEW_STAYED, NO_CHANGE, NOBODY_MOVED
from mai_core.scoring.moves import ABSENT, Wave, likely_id
from mai_core.scoring.new_rows import assign_rows
from mai_core.scoring.periods import usual_cut

PEOPLE = 200
HIGH = {"age": 60, "spend": 500}


def survey(seed):
    """Even rows are one plain group, and odd rows another. Shoes and towns are drawn anew in each wave."""
    rng = np.random.default_rng(seed)
    group = np.arange(PEOPLE) % 2
    return pd.DataFrame(
        {
            "person_id": [f"{number:04}" for number in range(PEOPLE)],
            "age": (30 + 30 * group + rng.normal(0, 3, PEOPLE)).round(1),
            "spend": (100 + 400 * group + rng.normal(0, 20, PEOPLE)).round(2),
            "plan": np.where(group, "family", "basic"),
            "shoe": rng.normal(40, 3, PEOPLE).round(1),
            "town": rng.choice(["Leeds", "York", "Hull"], PEOPLE),
        }
    )


def with_movers(table, number):
    """Make the first few of the even rows like the odd ones."""
    table = table.copy()
    table.loc[range(0, 2 * number, 2), [*HIGH, "plan"]] = [*HIGH.values(), "family"]
    return table


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Cluster a table, save it as it.mai in the working folder, and give its segmentation."""
    monkeypatch.chdir(tmp_path)

    def save(table, k=2, **choices):
        cluster(table, k, **{"method": "plain"} | choices).save("it.mai")
        return read_project_file("it.mai").segmentation

    return save


@pytest.fixture
def first(saved):
    return saved(survey(0), describe=["shoe", "town"])


def story_of(segmentation, later, id_column="person_id"):
    return moves_to(assign_rows(later, segmentation), segmentation, id_column)


def test_planted_moves_are_counted_and_explained_whatever_the_order_of_the_rows(first):
    later = with_movers(survey(1), 20).iloc[:190]
    later = pd.concat([later, survey(2).head(3).assign(person_id=["a", "b", "c"])]).sample(frac=1, random_state=0)
    story = story_of(first, later)
    low, high = first.labels[:2]
    assert story.moves.counts == {"stayed": 170, "moved": 20, "arrived": 3, "left": 10}
    assert story.moves.flows.loc[[low, high, ABSENT], [low, high, ABSENT]].to_numpy().tolist() == [
        [75, 20, 5],
        [0, 95, 5],
        [2, 1, 0],
    ]
    assert story.notes == story.warnings == []
    everybody, flow = story.changes.groups
    assert (flow.flow, flow.size) == ((low, high), 20)
    for group in (everybody, flow):
        assert {change.column for change in group.changes} == {"age", "spend", "plan"}
    texts = [change.text for change in flow.changes]
    assert "“plan”, share with “family”: 0% → 100%, against 0% → 0%" in texts
    spend_before = survey(0)["spend"][:40:2].median()
    assert any(f"“spend”, median: {spend_before:.3g} → 500," in text for text in texts)

    bars = [trace for trace in moves_chart(story.moves.flows, {low: "<b>"}).data if trace.type == "bar"]
    assert [sum(bar.y) for bar in bars] == pytest.approx([1, 1])
    assert "&lt;b&gt;" in bars[0].hovertext[low]


def test_moves_in_opposite_directions_do_not_cancel_out(first):
    later = survey(1)
    later["person_id"] = [f"{number ^ 1 if number < 40 else number:04}" for number in range(PEOPLE)]
    everybody = story_of(first, later).changes.groups[0]
    assert {change.column for change in everybody.changes} == {"age", "spend", "plan"}


@pytest.mark.parametrize("choices", [{}, {"algorithm": "hdbscan", "k": None}, {"algorithm": "dbscan", "k": None}])
def test_nobody_moves_in_the_same_table(saved, choices):
    story = story_of(saved(survey(0), **choices), survey(0))
    assert story.moves.counts == {"stayed": PEOPLE, "moved": 0, "arrived": 0, "left": 0}
    assert [group.otherwise for group in story.changes.groups] == [NOBODY_MOVED]


def test_too_few_movers_or_stayers_explain_nothing(first):
    assert [group.otherwise for group in story_of(first, with_movers(survey(1), 1)).changes.groups] == [FEW_MOVED]
    swapped = survey(1).assign(person_id=[f"{number ^ 1:04}" for number in range(PEOPLE)])
    assert {group.otherwise for group in story_of(first, swapped).changes.groups} == {FEW_STAYED}


def test_rows_that_barely_cross_a_border_show_no_change(saved):
    rng = np.random.default_rng(0)
    earlier = pd.DataFrame({"person_id": range(2000), "x": rng.normal(size=2000)})
    later = earlier.assign(x=earlier["x"] + 0.06)
    everybody = story_of(saved(earlier), later).changes.groups[0]
    assert everybody.size >= 30
    assert (everybody.changes, everybody.otherwise) == ([], NO_CHANGE)


def test_ids_that_match_strangers_are_doubted(first):
    strangers = survey(1).assign(person_id=survey(1)["person_id"].sample(frac=1, random_state=1).to_numpy())
    assert "matched at random" in story_of(first, strangers).notes[0]


def test_noise_is_a_cluster_of_its_own(saved):
    segmentation = saved(survey(0), None, algorithm="dbscan", eps=0.5, ignore=["shoe", "town"])
    later = survey(0)
    later.loc[0, ["age", "spend"]] = 900, 90_000
    story = story_of(segmentation, later)
    assert story.moves.table({}).loc[f"Cluster {segmentation.labels[0]}", "Noise"] == 1
    assert any("Noise counts as a cluster" in note for note in story.notes)


def test_blank_ids_and_rows_left_out_are_noted(saved):
    earlier = survey(0).assign(active="yes")
    later = earlier.copy()
    earlier.loc[[1, 2], "active"] = later.loc[[2, 3, 4], "active"] = "no"
    later.loc[[5, 6], "person_id"] = ""
    story = story_of(saved(earlier, where="active=yes", leave_out=[0]), later)
    moves = story.moves
    assert moves.ids[moves.kinds == "arrived"].tolist() == ["0001"]
    assert moves.ids[moves.kinds == "left"].tolist() == ["0003", "0004", "0005", "0006"]
    assert moves.previous_cluster.isna()[:8].tolist() == [True, True, True, False, False, True, True, False]
    assert [note.split(" ID")[0].split(" row")[0] for note in story.notes] == [
        "Not counted: 2",
        "Counted as arrived: 1",
        "Counted as left: 2",
        "Not counted: 2",
    ]


@pytest.mark.parametrize(
    ("ids", "words"),
    [
        (["0007", "0008", "0007"], "“0007” in rows 1 and 3"),
        (["7", "8", "9"], "“0007” and “7”"),
        (["x", "y", "z"], "No “person_id” is in both"),
        (["", "", ""], "is empty"),
    ],
)
def test_ids_that_cannot_be_matched_are_refused(first, ids, words):
    with pytest.raises(InputError, match=words):
        story_of(first, survey(1).head(3).assign(person_id=ids))


def test_an_id_is_suggested_only_if_it_is_named_so_and_distinct(saved):
    table = survey(0).assign(index=range(PEOPLE))
    earlier = saved(table[["index", *survey(0)]])

    def suggested(later):
        return likely_id(Wave.clustered(earlier), Wave.assigned(assign_rows(later, earlier)))

    assert suggested(table) == "person_id"
    assert suggested(table.assign(person_id="0001")) == suggested(table.drop(columns="person_id")) == ""


def test_the_command_adds_the_previous_cluster_only_when_asked_and_keeps_text_as_text(first, capsys):
    later = with_movers(survey(1), 20)
    later.loc[199, "person_id"] = "=1+1"
    later.to_csv("new.csv", index=False)
    main(["assign", "it.mai", "new.csv", "--out", "plain.csv"])
    assert "previous_cluster" not in pd.read_csv("plain.csv")

    main(["assign", "it.mai", "new.csv", "--id", "Person_ID", "--out", "out.csv", "--moves", "moves.xlsx"])
    assert "179 stayed in their cluster and 20 moved to another. 1 arrived and 1 left." in capsys.readouterr().out
    previous = pd.read_csv("out.csv", dtype=str, keep_default_na=False)["previous_cluster"]
    assert previous.tolist() == [*map(str, first.labels[:199]), ""]
    book = openpyxl.load_workbook("moves.xlsx")
    assert book.sheetnames == ["Summary", "From and to", "What changed", "IDs"]
    assert "individual rows" in book["Summary"]["B2"].value
    assert list(book["From and to"].values)[-1][-1] == PEOPLE + 1
    lines = list(book["IDs"].values)
    low, high = first.labels[:2]
    assert lines[1] == ("0000", "moved", low, first.names[low], high, first.names[high])
    assert lines[-1][:4] == ("=1+1", "arrived", None, None)
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)


@pytest.mark.parametrize(
    ("project", "flags", "words"),
    [
        ("model.mai", ["--id", "person_id"], "saved without its rows"),
        ("it.mai", ["--moves", "moves.xlsx"], "Add --id"),
        ("it.mai", ["--id", "person_id", "--moves", "moves.csv"], "must end in .xlsx"),
        ("it.mai", ["--id", "nobody"], "no column “nobody” in the clustered table"),
    ],
)
def test_the_command_refuses_and_writes_nothing(first, capsys, tmp_path, project, flags, words):
    survey(0).to_csv("new.csv", index=False)
    if project == "model.mai":
        main(["cluster", "new.csv", "-k2", "--method=plain", "--no-verdict", "--save", project, "--without-rows"])
    assert main(["assign", project, "new.csv", "--out", "out.csv", *flags]) == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "out.csv").exists()


def test_a_log_is_cut_at_its_as_of_date_as_if_the_rest_were_a_new_file(saved, two_periods):
    segmentation = saved(two_periods, per="customer_id", as_of="2024-01-28")
    assert usual_cut(segmentation) == date(2024, 1, 28)
    story = moves_around(date(2024, 1, 28), segmentation)
    assert story.moves.counts == {"stayed": 46, "moved": 10, "arrived": 1, "left": 3}
    assert story.moves.ids[story.moves.kinds == "moved"].tolist() == [f"{number:03}" for number in range(0, 20, 2)]
    assert story.warnings == []

    two_periods[two_periods["date"] > "2024-01-28"].to_csv("later.csv", index=False)
    main(["assign", "it.mai", "later.csv", "--moves", "moves.xlsx", "--out", "out.csv"])
    rows = pd.read_csv("out.csv", dtype={"customer_id": str})
    assert len(rows) == 57 and "total amount" in rows
    moved = rows["customer_id"][rows["previous_cluster"].notna() & (rows["previous_cluster"] != rows["cluster"])]
    assert sorted(moved) == story.moves.ids[story.moves.kinds == "moved"].tolist()
    assert "overlap" in story_of(segmentation, two_periods, "").warnings[0]


def test_periods_of_other_lengths_are_scaled(saved, two_periods):
    two_periods.loc[0, "date"] = None
    segmentation = saved(two_periods, per="customer_id")
    assert usual_cut(segmentation) == date(2024, 1, 28)
    story = moves_around(date(2024, 1, 28), segmentation)
    assert story.moves.counts == {"stayed": 46, "moved": 10, "arrived": 1, "left": 3}
    assert sum("28 days" in note and "scaled to the 56" in note for note in story.notes) == 2
    (undated,) = story.warnings
    assert "1 row with no “date”" in undated
    assert "the 46 days from 2024-01-11" in moves_around(date(2024, 1, 10), segmentation).notes[1]
    with pytest.raises(InputError, match="from 2024-01-01 to 2024-02-24"):
        moves_around(date(2024, 2, 25), segmentation)


def test_everybody_moving_on_together_is_not_like_chance():
    # In both, a third stay, as a random matching would have it.
    assert is_like_chance(np.full((3, 3), 20))
    assert not is_like_chance(np.array([[0, 60, 0], [60, 0, 0], [0, 0, 60]]))
