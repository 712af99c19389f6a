"""A paper's first table: its figures against worked values, its tests under the null, and what it must not tell."""

import io
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import stats

import mai_core
from mai_core.explain.profiles import group_tests
from mai_core.explain.profiles.group_tests import compare_amounts, compare_levels
from mai_core.export.methods import methods_text
from mai_core.export.references import with_references
from mai_core.export.table_one import MEDIAN, table_one
from mai_core.export.workbook import profile_workbook
from tests.export.test_small_cells import view_of

HALVES = np.repeat([0, 1], 20)


def patients(**columns):
    return pd.DataFrame({"age": np.arange(40) + 20.5, "dose": np.arange(40) % 17 + 0.5, **columns})


def table_of(frame, labels=HALVES, **roles):
    return table_one(view_of(frame, labels, **roles)).frame()


def line(table, column, figure):
    return table.loc[(column, figure)].tolist()


def cells_of(counts):
    """The level and the group of each row of a table of counts, and equal weights."""
    groups, codes = np.divmod(np.repeat(np.arange(np.size(counts)), np.ravel(counts)), len(counts[0]))
    return codes, groups, np.ones(len(codes))


def test_the_figures_and_tests_are_those_worked_by_hand():
    sex = ["F"] * 15 + ["M"] * 5 + ["F"] * 5 + ["M"] * 15
    table = table_of(patients(sex=sex, stay=np.arange(40) + 1.0), describe=["sex", "stay"])
    assert line(table, "n", "")[:3] == ["40", "20", "20"]
    assert line(table, "Age", MEDIAN) == ["40.0 [30.2, 49.8]", "30.0 [25.2, 34.8]", "50.0 [45.2, 54.8]", "", ""]
    # χ² = 4 × 5²/10 = 10 on one degree of freedom.
    assert line(table, "Sex", "F") == ["20 (50.0%)", "15 (75.0%)", "5 (25.0%)", "0.002", "Pearson's chi-squared test"]
    assert line(table, "Stay", MEDIAN)[3:] == ["<0.001", "Kruskal–Wallis test"]
    assert "made to differ" in " ".join(table.attrs["notes"])


def test_each_test_gives_a_worked_p_value():
    # H = 12/(9 × 10) × (6² + 15² + 24²)/3 − 30 = 7.2 on two degrees of freedom, so p = exp(−3.6).
    assert compare_amounts(np.arange(9.0), np.arange(9) // 3, np.ones(9)).p == pytest.approx(np.exp(-3.6))
    # The lady tasting tea: 34 of the 70 ways are as extreme.
    assert compare_levels(*cells_of([[3, 1], [1, 3]])) == (group_tests.FISHER, pytest.approx(34 / 70))
    # Of the 90 ways to deal six rows into three pairs, 6 keep each level together.
    permuted = compare_levels(*cells_of(2 * np.eye(3, dtype=int)))
    assert permuted == (group_tests.PERMUTED, pytest.approx(6 / 90, abs=0.008))
    assert compare_levels(*cells_of([[9], [9]])) is compare_amounts(np.ones(4), np.arange(4) % 2, np.ones(4)) is None


def test_nearly_equal_weights_give_nearly_the_plain_tests_at_any_scale():
    rng = np.random.default_rng(0)
    groups, values = rng.integers(3, size=900), rng.normal(size=900)
    weights = rng.uniform(999, 1_001, 900)
    for compare, cells in ((compare_amounts, values), (compare_levels, np.digitize(values, [-0.5, 0.5]))):
        assert compare(cells, groups, weights).p == pytest.approx(compare(cells, groups, np.ones(900)).p, abs=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("design", ["equal weights", "unequal weights", "unequal sampling"])
def test_p_values_are_uniform_on_a_column_unrelated_to_the_clusters(design):
    rng = np.random.default_rng(7)
    found, naive = [], []
    for _ in range(400):
        groups = rng.choice(3, 900, p=[0.5, 0.3, 0.2])
        values = rng.lognormal(size=900)
        weights = rng.lognormal(0, 0.6 * (design == "unequal weights"), 900)
        if design == "unequal sampling":  # the sample shows a link that the population does not have
            chance = np.where((groups == 0) & (values > 1), 0.4, 1)
            is_sampled = rng.random(900) < chance
            groups, values, weights = groups[is_sampled], values[is_sampled], 1 / chance[is_sampled]
        codes = np.digitize(values, [0.6, 1.5])
        found.append([compare_amounts(values, groups, weights).p, compare_levels(codes, groups, weights).p])
        naive.append(compare_amounts(values, groups, np.ones(len(values))).p)
    for p_values in np.transpose(found):
        assert stats.kstest(p_values, "uniform").pvalue > 0.005
    assert (np.mean(np.less(naive, 0.05)) > 0.5) == (design == "unequal sampling")


@pytest.mark.slow
@pytest.mark.parametrize(("spread", "repeats"), [(0, 150), (0.7, 600)])
def test_sparse_tables_raise_no_more_false_alarms_than_they_should(spread, repeats):
    rng = np.random.default_rng(8)
    draws = [(rng.choice(3, 70, p=[0.7, 0.2, 0.1]), rng.choice(3, 70, p=[0.6, 0.3, 0.1])) for _ in range(repeats)]
    p_values = np.array([compare_levels(*draw, rng.lognormal(0, spread, 70)).p for draw in draws])
    assert np.mean(p_values < 0.05) < 0.08 and 0.4 < p_values.mean() < 0.6


def test_a_weighted_test_finds_a_real_difference():
    rng = np.random.default_rng(9)
    groups, weights = rng.integers(2, size=500), rng.lognormal(0, 0.6, 500)
    values = rng.normal(0.6 * groups)
    assert max(compare_amounts(values, groups, weights).p, compare_levels(values > 0, groups, weights).p) < 0.001


def test_with_survey_weights_counts_are_plain_and_the_rest_is_weighted():
    is_woman = np.arange(40) % 2 == 0
    frame = patients(sex=np.where(is_woman, "F", "M"), w=np.where(is_woman, 3.0, 1.0))
    table = table_of(frame, describe=["sex"], **{"row-weight": ["w"]})
    assert line(table, "Sex", "F")[:3] == ["20 (75.0%)", "10 (75.0%)", "10 (75.0%)"]
    assert "Rao and Scott" in line(table, "Sex", "F")[4]


def test_missing_values_are_counted_and_a_few_cannot_be_had_by_subtraction():
    sex = pd.Series(["F", "M"] * 20)
    many = table_of(patients(sex=sex.mask(np.arange(40) < 6)), describe=["sex"])
    assert line(many, "Sex", "Missing")[:3] == ["6 (15.0%)", "6 (30.0%)", "0 (0.0%)"]
    assert line(many, "Sex", "F")[1] == "7 (50.0%)"
    few = table_of(patients(sex=sex.mask(np.arange(40) < 2)), describe=["sex"])
    assert line(few, "Sex", "Missing")[:2] == ["·", "·"]
    assert line(few, "Sex", "F")[:3] == ["≈20 (50%)", "≈10 (50%)", "10 (50.0%)"]


def test_a_small_count_is_told_by_neither_its_cell_nor_its_p_value():
    def smokers(first, second):
        smokes = np.where((np.arange(40) < first) | (np.arange(40) >= 40 - second), "yes", "no")
        return line(table_of(patients(smokes=smokes), describe=["smokes"]), "Smokes", "yes")

    for second, band in [(11, "<0.05"), (9, "·"), (5, "≥0.05")]:
        assert {tuple(smokers(first, second)[1:4:2]) for first in range(1, 5)} == {("·", band)}


def test_another_levels_small_counts_do_not_hide_the_outcome():
    status = np.repeat(["alive", "dead", "transplant"] * 2, [10, 8, 2, 6, 11, 3])
    table = table_of(patients(status=status), outcome="status")
    assert line(table, "Status", "dead")[:3] == ["19 (47.5%)", "8 (40.0%)", "11 (55.0%)"]
    assert table.loc["Status"].index.tolist() == ["dead", "Any other value"]
    assert line(table, "Status", "dead")[3] == f"{stats.chi2_contingency([[8, 12], [11, 9]], False).pvalue:.3f}"


def test_the_owner_can_ask_for_every_figure():
    view = view_of(patients(smokes=np.where(np.arange(40) < 2, "yes", "no")), np.repeat([0, 1], [37, 3]))
    assert line(table_one(view).frame(), "Smokes", "yes")[:3] == ["·", "·", "·"]
    whole = table_one(view, small_cells=True).frame()
    assert line(whole, "Smokes", "yes")[:3] == ["2 (5.0%)", "2 (5.4%)", "0 (0.0%)"]
    assert line(whole, "Age", MEDIAN)[2] == "58.5 [58.0, 59.0]"


def test_a_small_cluster_has_no_quartiles_and_a_tiny_one_no_figure():
    table = table_of(patients(), np.repeat([0, 1, 2], [30, 7, 3]))
    assert line(table, "Age", MEDIAN)[2:4] == ["53.5 [·, ·]", "·"]


@pytest.mark.parametrize("renamed", [False, True])
def test_a_column_that_steered_the_clusters_is_not_tested(renamed):
    frame = patients(arm=pd.Series(["a", "b"] * 20).where(np.arange(40) < 24), site=np.where(HALVES, "x", "y"))
    result = mai_core.cluster(frame, method="plain", describe=["arm", "site"], examples="arm")
    view = (result.rename({0: "Treated"}) if renamed else result)._stages.shareable()
    table = table_one(view)
    assert [each.title for each in table.characteristics if each.test] == ["Site"]
    assert "Nor has “arm”" in " ".join(table.notes)
    assert "24 examples of 2 groups, which follow “arm”" in methods_text(view, table)


def paragraph_of(frame, *arguments, **options):
    result = mai_core.cluster(frame, *arguments, **{"method": "plain"} | options)
    verdict = result.verdict
    view = result._stages.shareable()
    text = with_references(methods_text(view, table_one(view)))
    assert verdict.headline.lower() in text and mai_core.__version__ in text
    return text


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("options", "said", "unsaid"),
    [
        (
            {"k": 3},
            ["3, was set by the analyst", "No clustered value was missing", "k-means", "Lloyd, S. P."],
            ["weight", "Rouss"],
        ),
        ({"k": 2, "ignore": ["dose", "w"]}, ["(1 continuous): “age”", "“age” alone gave nearly the same"], ["dose"]),
        ({"k": 2, "ignore": ["dose", "w"], "edits": [(0,)]}, ["1 split"], ["alone gave"]),
        ({"where": "dose > 1", "gap_code": {"dose": [5.5]}}, ["missing value there were excluded too"], []),
        ({"k": range(3, 5)}, ["was the best from 3 to 4"], ["analyst"]),
        ({"k": 3, "edits": [(0, 1)]}, ["3, was set", "1 merge, which left 2 clusters", "before the edits"], []),
        ({"where": "age > 25", "leave_out": [39]}, ["34 rows of 40", "where age > 25", "excluded 1 row"], ["too."]),
        ({"algorithm": "dbscan"}, ["eps = ", "found the number of clusters itself", "Ester, M."], ["analyst"]),
        ({"row_weight": "w", "describe": ["dose"]}, ["the summaries and the fit", "Rao, J. N. K."], []),
        ({"row_weight": "w", "turn_off": "weighted-fit"}, ["but not the fit"], ["Rao"]),
        ({"gap_code": {"dose": [0.5]}, "method": "gower", "seed": 4}, ["mean difference", "seed 4"], ["k-means"]),
    ],
)
def test_the_paragraph_says_what_was_done(options, said, unsaid):
    text = paragraph_of(patients(w=1 + np.arange(40) % 7 / 4), **options)
    assert [words for words in said if words not in text] == [words for words in unsaid if words in text] == []


def test_the_workbook_has_the_same_table_and_the_paragraph():
    view = view_of(patients(sex=["F", "M"] * 20), HALVES, describe=["sex"])
    view.words = replace(view.words, rows_are="patients")
    rows = list(openpyxl.load_workbook(io.BytesIO(profile_workbook(view)))["Table 1"].values)
    assert rows[1][1] == "All patients\nn = 40"
    assert list(rows[2][:4]) == ["Age", *line(table_one(view).frame(), "Age", MEDIAN)[:3]]
    assert rows[-2][0].startswith("Methods. We clustered 40 patients")
    assert rows[-1][0].startswith("Lloyd, S. P. (1982)")
