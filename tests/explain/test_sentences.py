import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mai_core import read_table
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.explain.profiles.clusters import describe
from mai_core.explain.profiles.naming import with_suggested_names
from mai_core.explain.profiles.table import profile_table
from mai_core.export.rows import rows_as_bytes
from mai_core.pipeline.pipeline import Pipeline
from mai_core.pipeline.steering import edited
from mai_core.result.stages import segment
from mai_core.ui.common.text import safe

LEVELS = ["Low", "Medium", "High"]
BASE = r"(?: \(of ([\d,]+)(?: with a value)?\))?"


def dataset_of(frame, **roles):
    return chosen_dataset("t.csv", read_table(frame.to_csv(index=False).encode()), Choices(roles))


def profiled(frame, labels, **roles):
    return describe(dataset_of(frame, **roles), labels, np.random.default_rng(0).normal(size=(len(frame), 2)))


def recomputed(phrase, rows):
    """The phrase's two printed figures and bases, and the function that should give each figure."""
    column = re.search("“(.*?)”", phrase)[1]
    if match := re.search(rf"(median|mean) \$?([-\d,.e]+){BASE} against \$?([-\d,.e]+){BASE}$", phrase):
        return column, match.groups()[1:], lambda cells: cells.agg(match[1])
    if match := re.search(rf"([\d.]+)% at “(.*)”(?: or (above|below))?{BASE} against ([\d.]+)%{BASE}$", phrase):
        at = LEVELS.index(match[2])
        wanted = {"above": LEVELS[at:], "below": LEVELS[: at + 1], None: [match[2]]}[match[3]]
        return column, match.group(1, 4, 5, 6), lambda cells: 100 * cells.isin(wanted).mean()
    match = re.search(
        rf"^(?:([\d.]+)% with|none has(?: any)?) “.*?”(?: = “(.*)”)?{BASE}, against ([\d.]+)%{BASE}$", phrase
    )
    figures = match[1] or "0", *match.group(3, 4, 5)
    return column, figures, lambda cells: 100 * (cells == match[2] if match[2] else cells != 0).mean()


@pytest.mark.slow
@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(40, 300), st.sampled_from([0, 0.1, 0.5]))
def test_every_printed_figure_can_be_recomputed_from_the_exported_rows(seed, size, gaps):
    rng = np.random.default_rng(seed)
    labels = rng.integers(3, size=size)
    frame = (
        pd.DataFrame(
            {
                "spend": [f"${value:.2f}" for value in rng.lognormal(3 + labels)],
                "visits": rng.poisson(9, size) * rng.integers(2, 5, size) * (labels > 0),
                "smoker": np.where(rng.random(size) < labels / 2, "yes", "no"),
                "town": np.array(["Leeds", "York", "Hull", "Bath"])[labels + rng.integers(2, size=size)],
                "trust": np.array(LEVELS)[np.clip(labels + rng.integers(-1, 2, size), 0, 2)],
            }
        )
        .mask(rng.random((size, 5)) < gaps)
        .assign(year=2026)
    )  # so that no row is wholly empty
    dataset = dataset_of(frame, continuous=["spend", "visits"], describe=["town"])
    rows = pd.read_csv(io.BytesIO(rows_as_bytes("csv", dataset.source, {"cluster": labels}, None)))
    rows["spend"] = rows["spend"].str[1:].astype(float)

    for profile in describe(dataset, labels, rng.normal(size=(size, 2))).clusters:
        for contrast in (each for each in profile.contrasts + profile.described if each.phrase):
            column, (inside, base, overall, whole_base), figure = recomputed(contrast.phrase, rows)
            for printed, stated, group in (
                (inside, base, rows[rows["cluster"] == profile.cluster]),
                (overall, whole_base, rows),
            ):
                cells, printed = group[column].dropna(), printed.replace(",", "")
                assert int((stated or str(len(group))).replace(",", "")) == len(cells)
                assert float(printed) == pytest.approx(
                    figure(cells), abs=0.501 * 10.0 ** -len(printed.partition(".")[2])
                )


def test_a_share_is_of_those_who_answered_and_units_and_absence_are_said():
    smoker = ["yes"] * 80 + ["no"] * 6 + [None] * 77 + ["no"] * 163
    frame = pd.DataFrame({"smoker": smoker, "children": [0] * 163 + [1, 2, 0] * 54 + [2]})
    frame["fee"] = [f"${30 + at % 7 * 10 + 40 * (at < 163)}" for at in range(326)]
    first = profiled(frame, np.arange(326) // 163).clusters[0]
    assert {contrast.phrase for contrast in first.contrasts} == {
        "93% with “smoker” = “yes” (of 86 with a value), against 32% (of 249)",
        "none has any “children”, against 33%",
        "higher “fee”, median $100 against $80",
    }
    assert r"median \$100 against \$80" in safe(first.sentence)
    # For two levels, the test value is the root of χ² × (N − 1) / N.
    chi_squared = 249 * (80 * 163) ** 2 / (86 * 163 * 80 * 169)
    assert first.contrasts[0].test_value == pytest.approx((chi_squared * 248 / 249) ** 0.5)


def test_copies_of_one_column_do_not_take_every_phrase():
    rng, labels = np.random.default_rng(0), np.arange(400) % 2
    height = 170 + 15 * labels + rng.normal(0, 6, 400)
    frame = pd.DataFrame(
        {"cm": height, "inches": height / 2.54, "feet": height / 30.5, "age": labels + rng.normal(size=400)}
    )
    assert "“age”" in profiled(frame, labels).clusters[0].sentence


def test_the_profile_table_marks_only_described_columns_and_only_real_differences(mixed):
    frame = mixed.assign(noise=np.random.default_rng(1).normal(size=120))
    lines = profile_table(profiled(frame, np.arange(120) % 2, describe=["spend", "noise"]))
    by_name = {(line.column.name, line.figure): line for line in lines}
    assert {name for (name, _), line in by_name.items() if line.significance.any()} == {"spend"}
    assert by_name["spend", "Mean"].significance.tolist() == [-1, 1]
    assert (by_name["plan", "family"].texts, by_name["plan", "family"].index.tolist()) == (
        ["50%", "0%", "100%"],
        [0, 200],
    )


def test_suggested_names_are_distinct_and_outlast_an_edit_elsewhere(mixed):
    found = with_suggested_names(segment(dataset_of(mixed), Pipeline("plain").with_k(8)))
    assert len(set(found.names.values())) == 8 and max(map(len, found.names.values())) < 60
    split = with_suggested_names(edited(found, (0,)))
    assert len(set(split.names.values())) == 9 and all(split.names[at] == found.names[at] for at in range(1, 8))


def test_a_grids_items_are_named_without_their_common_question():
    lines = [
        "ResponseId,Duration (in seconds),Q1_1,Q1_2,Q2_1,Q2_2",
        "Response ID,Duration,Is this you? - I like long walks,Is this you? - I stay in bed,"
        "How good do you find these? - Price,How good do you find these? - Staff",
        ",".join(['"{""ImportId"":""x""}"'] * 6),
    ]
    for row in range(60):
        walks = ["Agree", "Strongly agree"][row % 4 // 2] if row % 2 else ["Disagree", "Neutral"][row % 4 // 2]
        lines.append(f"R_{row},{100 + 7 * row},{walks},{['Agree', 'Disagree', 'Neutral'][row % 3]},{row % 5},{row % 3}")
    dataset = chosen_dataset("survey", read_table("\n".join(lines).encode()), Choices())
    assert list(dataset.features.frame) == ["Q1_1", "Q1_2", "Q2_1", "Q2_2"]
    assert [dataset.source.titles[name] for name in ("Q1_2", "Q2_1")] == [
        "I stay in bed",
        "How good do you find these? - Price",
    ]
    walkers = describe(dataset, np.arange(60) % 2, np.zeros((60, 2))).clusters[1]
    assert walkers.contrasts[0].tag == "agrees more: “I like long walks”"


def test_of_two_clusters_that_lean_one_way_the_further_is_named_so():
    frame = pd.DataFrame({"spend": np.repeat([10.0, 20, 30, 40], 30) + np.random.default_rng(0).random(120)})
    found = with_suggested_names(segment(dataset_of(frame), Pipeline("plain").with_k(4)))
    names = [found.names[cluster] for cluster in found.labels[::30]]
    assert names == ["Lowest spend", "Low spend", "High spend", "Highest spend"]
