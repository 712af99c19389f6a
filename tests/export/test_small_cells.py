"""No figure in a file for others rests on fewer than five rows, and none such can be had by subtraction."""

import io
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plotly.offline import get_plotlyjs

import mai_core
from mai_core import read_table
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.data.columns.outcome import OutcomeChoice
from mai_core.explain.profiles.cards import cards_of
from mai_core.explain.profiles.naming import with_suggested_names
from mai_core.explain.profiles.table import profile_table
from mai_core.export.disclosure.cells import suppressed_cells
from mai_core.export.html_report import html_report
from mai_core.export.workbook import profile_workbook
from mai_core.maps.tsne import Map
from mai_core.pipeline.pipeline import Pipeline
from mai_core.project.contents import Entry, Project
from mai_core.result.entries import opened_stages
from mai_core.result.files import report_file
from mai_core.result.stages import segment
from mai_core.result.summary import report_data


def view_of(frame, labels, outcome=None, **roles):
    roles |= {"describe": [outcome]} if outcome else {}
    dataset = chosen_dataset("t.csv", read_table(frame), Choices(roles, outcome=outcome and OutcomeChoice(outcome)))
    found = segment(dataset, Pipeline("plain").with_k(2))
    found = replace(found, labels=labels, partition=replace(found.partition, labels=labels, count=labels.max() + 1))
    return opened_stages(Project.of(Entry(with_suggested_names(found)))).shareable()


def workbook_of(view):
    return openpyxl.load_workbook(io.BytesIO(profile_workbook(view)))


def handed_over(frame, labels, **roles):
    """The view's lines by column and figure, and all the text of both files."""
    view = view_of(frame, labels, **roles)
    text = html_report(view, Map(np.zeros((len(frame), 2)), 1.0)).decode().replace(get_plotlyjs(), "")
    text += " ".join(str(cell) for sheet in workbook_of(view) for line in sheet.values for cell in line)
    return {(line.column.name, line.figure): line.values for line in view.statistics}, text


def people(rows):
    rng = np.random.default_rng(0)
    return pd.DataFrame({"age": rng.normal(40, 9, rows).round(1), "salary": rng.normal(50_000, 9_000, rows).round()})


def can_be_worked_out(cells, counts, suppressed, signs=1):
    """Whether the sum of these cells follows from the published cells and totals, by linear algebra alone."""
    places = np.arange(counts[:, 1:].size).reshape(len(counts), -1)
    known = [[place] for place in places[~suppressed[:, 1:]]] + list(places.T) + list(places[~suppressed[:, 0]])
    equations = np.array([np.isin(places.ravel(), summed) for summed in known], dtype=float)
    wanted = np.zeros(places.size)
    wanted[[places[cell] for cell in cells]] = signs
    return np.linalg.matrix_rank(np.vstack([equations, wanted])) == np.linalg.matrix_rank(equations)


@given(st.integers(0, 10**6))
def test_no_sum_of_a_few_rows_follows_from_what_is_published(seed):
    rng = np.random.default_rng(seed)
    cells = rng.choice([0, 1, 1, 2, 4, 6, 30], (rng.integers(2, 5), rng.integers(2, 5)))
    cells[0] += 5 * (cells.sum(axis=0) < 5)
    counts = np.column_stack([cells.sum(axis=1), cells])
    suppressed = suppressed_cells(counts, np.zeros(counts.shape, dtype=bool), rng.uniform(1, 5, counts.shape))
    small = [tuple(cell) for cell in np.argwhere((cells > 0) & (cells < 5))]
    for chosen in (some for size in (1, 2, 3, 4) for some in combinations(small, size)):
        if sum(cells[cell] for cell in chosen) < 5:
            assert not can_be_worked_out(chosen, counts, suppressed)
    assert small or not suppressed.any()


@given(st.integers(0, 10**6))
def test_no_cell_is_suppressed_that_the_rule_does_not_need(seed):
    rng = np.random.default_rng(seed)
    cells = rng.choice([0, 1, 3, 6, 9, 30, 40], (rng.integers(2, 4), rng.integers(2, 5)))
    cells[0] += 5 * (cells.sum(axis=0) < 5)
    counts = np.column_stack([cells.sum(axis=1), cells])
    suppressed = suppressed_cells(counts, np.zeros(counts.shape, dtype=bool), rng.uniform(1, 5, counts.shape))
    small = [tuple(cell) for cell in np.argwhere((cells > 0) & (cells < 5))]
    sums = [some for size in (1, 2, 3, 4) for some in combinations(small, size) if sum(map(cells.item, some)) < 5]
    for cell in np.argwhere(suppressed & (counts >= 5)):
        fewer = suppressed.copy()
        fewer[tuple(cell)] = False
        signed = ((chosen, signs) for chosen in sums for signs in product([1, -1], repeat=len(chosen)))
        assert any(can_be_worked_out(chosen, counts, fewer, signs) for chosen, signs in signed)


def test_hiding_the_small_cell_alone_would_not_do():
    counts = np.array([[42, 2, 40], [30, 10, 20]])
    assert can_be_worked_out([(0, 0)], counts, counts < 5)


@pytest.mark.parametrize("rows", [24, 200])
def test_one_answer_in_a_segment_is_never_quoted(rows):
    labels = np.arange(rows) % 2
    drug = np.where(labels, np.resize(["aspirin", "aspirin", "heroin", "heroin"], rows), None)
    drug[0] = "heroin"
    lines, text = handed_over(people(rows).assign(drug=drug), labels, describe=["drug"])
    whole, first, second = lines["drug", "heroin"]
    assert np.isnan([whole, first]).all() and second == 0.5
    assert "Drug: heroin" not in text and "often heroin" not in text


@pytest.mark.parametrize("lone", [2, -1])
def test_the_means_and_counts_do_not_give_back_one_persons_salary(lone):
    frame = people(101)
    labels = np.append(np.arange(100) % 2, lone)
    frame.loc[100, "salary"] = 987_654
    lines, text = handed_over(frame, labels)
    whole, first, second, *_ = lines["salary", "Mean"]
    assert np.isnan(whole) and [first, second] == pytest.approx(frame["salary"].groupby(labels).mean()[[0, 1]].tolist())
    assert "987,6" not in text and "9876" not in text


def test_rare_answers_in_yes_no_and_ordered_columns_are_suppressed():
    labels = np.arange(120) % 2
    frame = people(120).assign(
        ill=["yes"] * 2 + ["no"] * 118,
        risk=["High"] + ["Low", "Low", "Medium", "Medium"] * 29 + ["Low"] * 3,
        debt=[0.0] * 119 + [7_777.5],
        town=["Leeds"] * 60 + ["York"] * 60,
    )
    lines, _ = handed_over(frame, labels, describe=["ill", "risk", "town"], continuous=["debt"])
    assert np.isnan(lines["ill", "yes"]).all()
    assert [figure for name, figure in lines if name == "risk"] == ["Low", "Medium or rarer"]
    assert np.isnan(lines["debt", "Mean"]).tolist() == [True, False, True]
    assert lines["town", "Leeds"].tolist() == [0.5, 0.5, 0.5]


@pytest.mark.parametrize("seed", range(12))
def test_every_figure_is_the_true_one_or_is_marked(seed):
    rng = np.random.default_rng(seed)
    sizes = rng.choice([1, 2, 3, 4, 6, 9, 30, 60], 6)
    sizes[0] += 20
    labels = np.repeat(np.arange(6), sizes)
    rows = len(labels)
    frame = people(rows).assign(
        left=rng.choice(["yes", "no"], rows, p=[0.2, 0.8]),
        town=rng.choice(list("ABCDE"), rows, p=[0.5, 0.3, 0.15, 0.03, 0.02]),
    )
    frame = frame.mask(rng.random(frame.shape) < 0.08)
    view = view_of(frame, labels, describe=["left", "town"])
    truth = {(line.column.name, line.figure): line.values for line in profile_table(view.profiles)}
    assert {line.column.name for line in view.statistics} == set(frame)
    for line in view.statistics:
        true = truth.get((line.column.name, line.figure))
        if "rarer" in line.figure.lower():
            named = [
                each.figure for each in view.statistics if each.column is line.column and not each.is_about_missing
            ]
            is_rarer = (~frame["town"].isin(named)).where(frame["town"].notna()).astype(float)
            true = np.array([is_rarer.mean(), *is_rarer.groupby(labels).mean()])
        assert line.values[~line.suppressed] == pytest.approx(true[~line.suppressed], nan_ok=True)
        assert np.isnan(line.values[line.suppressed]).all()


def test_the_overall_share_counts_the_people_of_small_segments():
    labels = np.repeat([0, 1, 2, 3], [30, 27, 3, 3])
    left = np.isin(np.arange(63), [*range(6), *range(30, 36)])
    view = view_of(people(63).assign(left=np.where(left, "yes", "no")), labels, outcome="left")
    assert "19% overall" in view.cards[0].outcome.detail  # 12 of 63; without the six it would be 21%


@pytest.mark.parametrize("k", [2, 4])
def test_a_cell_of_three_does_not_hide_the_outcomes_main_finding(k):
    labels = np.repeat(np.arange(k), 100)
    answered = np.concatenate([np.arange(100) < yes for yes in [3, 60, 22, 25][:k]])
    view = view_of(people(100 * k).assign(bought=np.where(answered, "yes", "no")), labels, outcome="bought")
    assert [card.outcome.own for card in view.cards[:2]] == ["under 5%", "60%"]


def test_rare_levels_are_pooled_so_that_common_ones_are_shown():
    labels = np.arange(600) % 4
    status = np.resize(["Married"] * 5 + ["Single"] * 3 + ["Widow"], 600).astype(object)
    status[:7] = ["Alone"] * 3 + ["Absurd"] * 2 + ["YOLO"] * 2
    lines, text = handed_over(people(600).assign(status=status), labels, describe=["status"])
    shown = {figure: values for (name, figure), values in lines.items() if name == "status"}
    assert list(shown) == ["Married", "Single", "Widow or rarer"]
    assert sum(shown.values()) == pytest.approx(np.ones(5))
    assert "Absurd" not in text


@pytest.mark.parametrize("large", [[4_750_000], [900_000, 800_000], [-4_750_000]])
def test_a_mean_that_one_or_two_rows_dominate_is_suppressed(large):
    labels = np.repeat([0, 1], [100, 12])
    bonus = np.random.default_rng(1).normal(2_000, 300, 112).round()
    bonus[-len(large) :] = large
    frame = people(112).assign(bonus=bonus)
    lines, _ = handed_over(frame, labels, describe=["bonus"])
    assert np.isnan(lines["bonus", "Mean"]).tolist() == [True, False, True]
    assert not np.isnan(lines["bonus", "Median"]).any()


def test_the_interval_of_a_positive_amount_starts_above_zero():
    frame = people(112).assign(bonus=[2_000.0, 2_100.0] * 55 + [1_900.0, 4_750_000.0])
    card = cards_of(view_of(frame, np.repeat([0, 1], [100, 12]), outcome="bonus").profiles)[1]
    low = float(card.outcome.detail.split()[2].replace(",", ""))
    assert 0 < low < 397_700  # the mean


def test_a_card_says_whether_each_amount_is_a_mean_or_a_median():
    labels = np.arange(200) % 2
    frame = people(200).assign(debt=np.where(np.arange(200) % 6 == 1, 900.0 + np.arange(200), 0))
    frame["age"] += 30 * labels
    traits = {trait.column: trait for trait in view_of(frame, labels, continuous=["debt"]).cards[1].traits}
    assert f"median {frame['age'][labels == 1].median():.1f}," in traits["age"].text
    assert f"mean {frame['debt'][labels == 1].mean():.0f}," in traits["debt"].text


@pytest.mark.slow
def test_the_workbook_shows_only_none_as_0_and_only_all_as_100_percent():
    labels = np.arange(12_000) % 2
    frame = people(12_000).assign(town=np.where(np.arange(12_000) < 12, "Wells", "Leeds"))
    dataset = mai_core.cluster(frame.assign(age=frame["age"] + 99 * labels), 2, method="plain", describe=["town"])
    book = workbook_of(dataset._stages.shareable())
    formats = {line[1].value: line[2].number_format for line in book["Profile"].iter_rows(min_row=4)}
    assert (formats["Wells"], formats["Leeds"]) == ("0.0%", "0.0%")  # 0.1% and 99.9%

    rules = list(book["Rules"].values)
    assert "estimated from a random 10,000 rows" in rules[1][0]
    assert sum(line[2] or 0 for line in rules[3:]) == pytest.approx(12_000, abs=20)


def test_a_common_level_keeps_a_figure_beside_one_that_is_thin_in_most_segments():
    counts = {"Basic": [52, 1, 1], "Second": [109, 69, 25], "Degree": [500, 400, 220], "Master": [160, 120, 90]}
    labels = np.concatenate([np.repeat([0, 1, 2], each) for each in counts.values()])
    education = np.repeat(list(counts), [sum(each) for each in counts.values()])
    lines, _ = handed_over(people(len(labels)).assign(education=education), labels, describe=["education"])
    assert all(np.isfinite(lines["education", level][1:]).any() for level in counts)
    assert np.isnan(lines["education", "Basic"][2:]).all()


def test_nothing_says_how_a_segment_of_one_differs():
    frame = people(101)
    frame.loc[100] = [97.0, 987_654.0]
    stages = mai_core.cluster(frame, 2, method="plain", no_logarithm=list(frame))._stages
    assert stages.verdict.get().only_column and stages.clusters.labels.tolist() == [0] * 100 + [1]
    data = report_data(stages)
    assert data["one_column"] is None and not any("one column" in note for note in data["notes"])
    assert "alone gives" not in report_file(stages).decode()
    assert stages.shareable().mappable(stages.dataset.map_rows).tolist() == [True] * 100 + [False]
