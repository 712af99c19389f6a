import numpy as np
import pandas as pd
import pytest

from mai_core import InputError, cluster
from mai_core.data.choices import Choices, chosen_dataset
from mai_core.data.offers import offers
from mai_core.evaluation.references import NullReference
from mai_core.reading.source import read_source

CLOCK = [f"{hour:02}:30" for hour in range(24)]


def dataset_of(columns, **periods):
    choices = Choices(roles={"cyclic": list(periods)}, parameters=periods)
    return chosen_dataset("table", read_source(pd.DataFrame(columns)), choices)


@pytest.mark.parametrize(
    ("name", "values", "period"),
    [
        ("pickupHour", range(24), 24),
        ("month", range(1, 13), 12),
        ("day_of_week", range(7), 7),
        ("Wind direction", range(0, 360, 10), 360),
        ("lon", range(-175, 180, 10), 360),
        ("hour", range(9, 18), None),
        ("hours_worked", range(24), None),
        ("visits_per_month", range(1, 13), None),
        ("month", range(1, 37), None),
        ("longitude", range(-10, 30), None),
    ],
)
def test_only_likely_columns_are_offered_and_none_is_changed(name, values, period):
    dataset = dataset_of({name: list(values) * 3})
    assert [offer.parameter for offer in offers(dataset).values()] == ([period] if period else [])
    assert dataset.specs[name].role != "cyclic"


@pytest.mark.parametrize("cells", [CLOCK, [f"{time}:00" for time in CLOCK], np.arange(24) + 0.5])
def test_times_of_day_have_the_period_24_however_they_are_written(cells):
    features = dataset_of({"start": list(cells) * 2}, start=24).features
    cosines = features.prepared.encode(features.frame).values[:24, 0]
    assert cosines == pytest.approx(np.cos(2 * np.pi * (np.arange(24) + 0.5) / 24))


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"city": 24}, "holds words"),
        ({"age": 0}, "period of .age. must be a number from"),
        ("age=day", "must be a number, not"),
        ("age", "lacks an ="),
        ({"nowhere": 24}, "no column"),
    ],
)
def test_a_bad_request_names_its_cause(mixed, asked, message):
    with pytest.raises(InputError, match=message):
        cluster(mixed, 2, cyclic=asked)


def test_a_value_beyond_the_cycle_gets_a_warning():
    assert "1 out-of-cycle value" in dataset_of({"hour": [*range(24), 99] + [5] * 9}, hour=24).warnings[0]


def drawn_counts(hours):
    features = dataset_of({"hour": hours}, hour=24).features
    return np.bincount(NullReference(features).draw(np.random.default_rng(0)).frame["hour"].astype(int), minlength=24)


def test_the_table_with_no_groups_keeps_an_even_circle_even():
    assert drawn_counts(np.arange(4800) % 24) == pytest.approx(200, rel=0.25)


def test_the_table_with_no_groups_keeps_one_peak_across_midnight_and_fills_a_valley():
    noise = np.random.default_rng(0).normal(0, 1.5, 2000)
    assert drawn_counts(np.rint(noise) % 24)[[22, 23, 0, 1, 2]].sum() > 1700
    two_peaks = drawn_counts(np.rint(noise + np.resize([20, 4], 2000)) % 24)
    assert two_peaks[0] > min(two_peaks[20], two_peaks[4]) / 2
