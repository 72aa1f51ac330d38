"""Written times, held against the standard library's own calendar."""

import random
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pytest

from pfa_ext import PfaError
from pfa_ext.core.events import as_stamps
from pfa_ext.core.timestamps import time_keys

RNG = random.Random(0)
TIMES = [datetime(1995, 1, 1) + timedelta(seconds=RNG.randrange(10**9)) for _ in range(300)]


def keys_of(texts, **options):
    (keys,) = time_keys(as_stamps(texts), lambda row: f"row {row}", **options)
    return keys.tolist()


def nanoseconds(times):
    first = min(times).replace(microsecond=0)
    return [(time - first) // timedelta(microseconds=1) * 1000 for time in times]


@pytest.mark.parametrize(
    "spelling",
    [
        "{0:%Y-%m-%d %H:%M:%S}",
        "{0:%Y/%m/%d %H:%M:%S}.000",
        "{0:%Y-%m-%dT%H:%M:%S}Z",
        "{0:%Y%m%dT%H%M%S}",
        "{0:%d.%m.%Y %H:%M:%S}",
        "{0:%d/%m/%y %H:%M:%S}",
        "{0.month}/{0.day}/{0.year} {0:%I:%M:%S %p}",
        "{0.month}/{0.day}/{0.year}, {0:%I:%M:%S}\u202f{0:%p}",
        "{0:%d-%b-%Y %H:%M:%S} CET",
        "{0:%A, %B} {0.day}, {0:%Y %H:%M:%S}",
        "{0:%a, %d %b %Y %H:%M:%S} GMT",
        "{0:%d/%b/%Y:%H:%M:%S} +0200",
        "{0:%c}",
    ],
)
def test_each_spelling_gives_the_true_intervals(spelling):
    assert keys_of(map(spelling.format, TIMES)) == nanoseconds(TIMES)


def test_offsets_and_fractions_may_differ_from_row_to_row():
    rng = random.Random(1)
    times = [t.replace(tzinfo=UTC, microsecond=rng.choice([0, 5, 250_000])) for t in TIMES]
    zones = [timezone(timedelta(minutes=rng.randrange(-720, 720, 15))) for _ in times]
    texts = [time.astimezone(zone).isoformat() for time, zone in zip(times, zones, strict=True)]
    assert keys_of(texts) == nanoseconds(times)


@pytest.mark.parametrize(
    "ascending",
    [
        ["-3", "9", "10"],
        ["1700000000000000001", "1700000000000000002"],
        ["45293,5", "45293,75", "45294"],
        ["9:05", "10:00"],
        ["2024-01-01 00:00:00.000000001", "2024-01-01 00:00:00.000000002"],
        ["0001-01-01", "2024-02-29", "9999-12-31"],
    ],
)
def test_keys_ascend_with_time(ascending):
    keys = keys_of(ascending)
    assert keys == sorted(set(keys))


@pytest.mark.parametrize(
    "texts",
    [
        ["2024-01-01", "2023-02-29"],
        ["2024-01-01", "2024-13-01"],
        ["2024-01-01", "2024-01-01 10:61"],
        ["2024-01-01", "yesterday"],
        ["13/01/2024", "01/13/2024"],
        ["2024-01-01 10:00Z", "2024-01-01 10:00"],
        ["2024-01-01 10:00 CET", "2024-01-01 10:00 EST"],
        ["2024-01-01 10:00", "10:00"],
        ["1", "nan"],
        ["900", "1,200"],
    ],
)
def test_a_time_that_does_not_fit_names_its_row(texts):
    with pytest.raises(PfaError, match=f"row 1: '{texts[1]}'"):
        keys_of(texts)


def test_a_long_column_is_one_order_and_its_bad_row_is_named():
    times = np.datetime64("2023-12-30") + np.random.default_rng(0).permutation(
        40_000
    ) * np.timedelta64(7, "m")
    stamps = times.astype(bytes)
    [keys] = time_keys(stamps, str)
    assert (keys.argsort() == times.argsort()).all()
    stamps[33_333] = b"soon"
    with pytest.raises(PfaError, match="33333: 'soon'"):
        time_keys(stamps, str)


def test_digits_alone_are_a_date_only_where_the_year_comes_first():
    [keys] = time_keys(as_stamps(["20240201", "20240131"]), str)
    assert keys.argsort().tolist() == [1, 0]
    for texts in (["01022024", "31012024"], ["2012024", "1312024"]):
        with pytest.raises(PfaError, match="ends in its year"):
            time_keys(as_stamps(texts), str)
