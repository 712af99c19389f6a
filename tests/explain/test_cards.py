import numpy as np
import pandas as pd
import pytest

from mai_core import cluster, load, read_table
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.data.columns.outcome import OutcomeChoice
from mai_core.evaluation.scores import agreement
from mai_core.explain.profiles.cards import cards_of
from mai_core.explain.profiles.clusters import describe
from mai_core.explain.profiles.table import profile_table
from mai_core.figures.profile_table import profile_html


def profiled(frame, labels, **choices):
    dataset = chosen_dataset("t.csv", read_table(frame), Choices(**choices))
    return describe(dataset, labels, np.zeros((len(frame), 1)))


def test_a_card_gives_short_traits_and_the_outcome_with_its_interval(mixed):
    labels = np.arange(120) % 2
    frame = mixed.assign(left=np.where(np.arange(120) < 12 + 36 * labels, "yes", "no"))
    first, second = cards_of(profiled(frame, labels, roles={"describe": ["left"]}, outcome=OutcomeChoice("left")))
    age = f"Lower age (median {frame['age'][::2].median():.1f}, against {frame['age'].median():.1f} overall)"
    assert age in [trait.text for trait in first.traits]
    assert "Plan: family (100%, against 50% overall)" in [trait.text for trait in second.traits]
    assert first.outcome.text == "Left = yes: 10% (95% interval 5% to 20%; 25% overall)"  # Wilson's, for 6 of 60


def test_an_amount_as_the_outcome_has_each_clusters_share_of_the_total(mixed):
    cards = cards_of(profiled(mixed, np.arange(120) % 2, roles={"describe": ["spend"]}, outcome=OutcomeChoice("spend")))
    assert cards[1].outcome.detail.endswith(f"{mixed['spend'][1::2].sum() / mixed['spend'].sum():.0%} of the total")


def test_a_rating_takes_one_row_with_its_mean_and_top_two_share():
    frame = pd.DataFrame({"like": [1, 2, 3, 4, 5, 5] * 10, "trust": [2, 1, 5, 3, 4, 5] * 10})
    profiles = profiled(frame, np.arange(60) % 2)
    lines = profile_table(profiles)
    assert [(line.figure, line.values[1]) for line in lines[:2]] == [("Mean, 1 to 5", 3), ("Top two", 1 / 3)]
    assert profile_html(profiles, lines, {}).count("top two") == 2


def test_the_share_of_gaps_is_weighted(mixed):
    frame = mixed.assign(age=mixed["age"].mask(np.arange(120) < 12), w=[5.0] * 12 + [1.0] * 108)
    lines = profile_table(profiled(frame, np.arange(120) % 2, roles={"row-weight": ["w"]}))
    assert next(line for line in lines if line.figure == "Gaps").values[0] == pytest.approx(60 / 168)


@pytest.mark.slow
@pytest.mark.parametrize("case", ["weights that differ by cluster", "a skewed mean in a small cluster"])
def test_null_tables_are_seldom_marked(case):
    rng = np.random.default_rng(0)
    labels = (np.arange(400) < (20 if "skewed" in case else 80)).astype(int)
    alarms = []
    for _ in range(150):
        frame = pd.DataFrame({"x": rng.normal(size=400), "w": 1.0})
        frame["null"] = rng.lognormal(0, 1.5, 400) if "skewed" in case else rng.normal(size=400)
        if "weights" in case:
            frame["w"] = np.where(labels, rng.lognormal(0, 1, 400), 1.0)
        lines = profile_table(profiled(frame, labels, roles={"describe": ["null"], "row-weight": ["w"]}))
        alarms.append(any(line.significance.any() for line in lines))
    assert np.mean(alarms) < 0.08  # 5%, and the simulation's own error


def test_names_sum_up_related_columns_and_tell_clusters_apart():
    rng = np.random.default_rng(0)
    groups = np.arange(300) % 3
    spend = {f"Spend{thing}": 50 * (groups > 0) + rng.normal(20, 5, 300) for thing in ("Wine", "Fish", "Fruit")}
    result = cluster(pd.DataFrame(spend | {"age": 30 + 30 * (groups == 2) + rng.normal(size=300)}), 3, method="plain")
    low, young, old = (result.names[label] for label in result.labels[:3])
    assert "spend overall" in low and "low age" in young.lower().replace("lowest", "low") and "high age" in old.lower()


def test_a_title_reaches_every_output_and_changes_no_cluster(mixed, tmp_path):
    usual = cluster(mixed[["age", "spend"]], 2, method="plain")
    titled = cluster(mixed[["age", "spend"]], 2, method="plain", title={"age": "seniority", "spend": "outlay"})
    titled.save(tmp_path / "t.mai")
    summary = load(tmp_path / "t.mai").summary()
    assert (titled.labels == usual.labels).all()
    for text in summary[["name", "description", "rule"]].to_numpy().ravel():
        assert "seniority" in text or "outlay" in text


def spending(rows=600):
    """How much people spend varies widely and evenly. What they spend it on takes two forms."""
    rng = np.random.default_rng(0)
    taste = np.arange(rows) % 2
    leaning = np.outer(2 * taste - 1, [1, 1, 1, -1, -1, -1])
    amounts = rng.uniform(0, 6, (rows, 1)) + 0.35 * leaning + rng.normal(0, 0.2, (rows, 6))
    return pd.DataFrame(amounts.round(2)).add_prefix("spend "), taste


def test_bands_of_one_level_are_called_so_and_grouping_by_pattern_looks_past_them(tmp_path):
    frame, taste = spending()
    bands = cluster(frame, 2, method="famd")
    assert profiled(frame, bands.labels).bands and not profiled(frame, taste).bands
    pattern = cluster(frame, 2, method="famd", by_pattern=list(frame))
    assert agreement(bands.labels, taste) < 0.1 and agreement(pattern.labels, taste) > 0.9
    pattern.save(tmp_path / "p.mai")
    assert (load(tmp_path / "p.mai").assign(frame)["cluster"] == pattern.labels).all()


@pytest.mark.parametrize(
    ("column", "cells", "tags", "traits"),
    [
        ("spiders", (0, 1), ["mostly without spiders", "with spiders"], ["Spiders: no", "Spiders: yes"]),
        ("approved", ("f", "t"), ["mostly not approved", "approved"], ["Approved: no", "Approved: yes"]),
        ("A6", (7, 1), ["A6 mostly 7", "A6 is 1"], ["A6 is 7", "A6 is 1"]),
    ],
)
def test_codes_and_flags_are_put_in_words(column, cells, tags, traits):
    labels = np.arange(200) // 100
    frame = pd.DataFrame({column: np.where(np.arange(200) < 70, *cells)})
    cards = cards_of(profiled(frame, labels, roles={"categorical": [column]}))
    assert [card.profile.contrasts[0].tag for card in cards] == tags
    assert [(card.traits[0].words, card.traits[0].own) for card in cards] == [(traits[0], "70%"), (traits[1], "100%")]


def test_a_count_of_few_levels_is_told_by_the_end_that_a_cluster_tends_to():
    teens = np.repeat([0, 1, 0, 1, 2], [90, 10, 20, 60, 20])
    cards = cards_of(profiled(pd.DataFrame({"teens": teens}), np.arange(200) // 100, orders={"teens": [0, 1, 2]}))
    assert [card.traits[0].text for card in cards] == [
        "Lower teens (none) (90%, against 55% overall)",
        "Higher teens (1 or more) (80%, against 45% overall)",
    ]


def test_a_long_title_is_never_cut_in_a_name():
    title = "adoption of the budget resolution in the second session"
    result = cluster(pd.DataFrame({title: ["y", "n"] * 30}), 2, method="plain")
    assert set(result.names.values()) == {f"With {title}", f"Without {title}"}
