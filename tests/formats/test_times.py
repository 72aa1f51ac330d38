"""Written times, held against the standard library's own calendar."""

import random
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest

from pfa_ext import PfaError, read_sample
from pfa_ext.formats.samples.times import readings

RNG = random.Random(0)
TIMES = [datetime(1995, 1, 1) + timedelta(seconds=RNG.randrange(10**9)) for _ in range(300)]


def instants(texts):
    (keys,) = (keys for form, keys in readings(pd.Series(list(texts))).items() if form != "number")
    return keys.astype("M8[us]").tolist()


def order_of(times, **options):
    """Return the positions of some times, from the earliest on."""
    frame = pd.DataFrame({"case": "1", "activity": range(len(times)), "when": times})
    return list(map(int, read_sample(frame, time="when", **options)[0]))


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
        "{0:%d/%b/%Y:%H:%M:%S} +0000",
        "{0:%d%b%Y:%H:%M:%S}",
        "{0:%d-%b-%y %I.%M.%S}.000000 {0:%p}",
        "{0:%Y-%m-%d-%H.%M.%S}.000000",
        "{0:%Y-%m-%d %H:%M:%S},000",
        "{0:%Y-%m-%d_%H-%M-%S}",
        "{0:%Y-%b-%d %H:%M:%S}",
        "{0:%Y%m%d_%H%M%S}",
        "{0:%Y%m%d %H:%M:%S}",
        "{0:%Y%m%d%H%M%S}",
        "{0:%d%m%Y%H%M%S}",
        "{0.year}年{0.month}月{0.day}日 {0:%H:%M:%S}",
        "{0.year}. {0.month}. {0.day}. {0:%H:%M:%S}",
        "{0.day}. {0:%B %Y %H:%M:%S}",
        "{0:%b}. {0.day}th, {0:%Y} at {0:%I:%M:%S %p}",
        "{0:%a %b %d %H:%M:%S} UTC {0:%Y}",
        "{0:%a %b %d %Y %H:%M:%S} GMT+0000 (Greenwich Mean Time)",
        "  {0:%Y-%m-%d %H:%M:%S} ",
        "{0:%c}",
    ],
)
def test_each_spelling_gives_the_true_times(spelling):
    assert instants(map(spelling.format, TIMES)) == TIMES


def test_offsets_and_fractions_may_differ_from_row_to_row():
    rng = random.Random(1)
    times = [t.replace(tzinfo=UTC, microsecond=rng.choice([0, 5, 250_000])) for t in TIMES]
    zones = [timezone(timedelta(minutes=rng.randrange(-720, 720, 15))) for _ in times]
    texts = [time.astimezone(zone).isoformat() for time, zone in zip(times, zones, strict=True)]
    assert instants(texts) == [time.replace(tzinfo=None) for time in times]


@pytest.mark.parametrize(
    "ascending",
    [
        ["-3", "9", "10"],
        ["1700000000000000001", "1700000000000000002"],
        ["45293,5", "45293,75", "45294"],
        ["9:05", "10:00"],
        ["2024-01-01 00:00:00.000000001", "2024-01-01 00:00:00.000000002"],
        ["1700-01-05", "2024-02-29", "2200-12-31"],
        ["1700000000", "1700000001000", "1700000002"],
        ["31012024", "01022024"],
        ["20240131", "20240201"],
        ["Aug 31, 2024 11:00 p.m.", "Sept 1, 2024 12:05 a.m.", "Sept 1, 2024 1:00 a.m."],
    ],
)
def test_keys_ascend_with_time(ascending):
    assert order_of(ascending[::-1]) == list(range(len(ascending)))[::-1]


@pytest.mark.parametrize(
    "texts",
    [
        ["2024-01-01", "2023-02-29"],
        ["2024-01-01", "2024-13-01"],
        ["2024-01-01", "2024-01-01 10:61"],
        ["2024-01-01", "2 days later"],
        ["13/01/2024", "01/13/2024"],
        ["2024-01-01 10:00Z", "2024-01-01 10:00"],
        ["2024-01-01 10:00 CET", "2024-01-01 10:00 EST"],
        ["2024-01-01 10:00", "10:00"],
        ["1", "1.2.3.4", "5"],
        ["900", "1,200"],
    ],
)
def test_a_time_that_does_not_fit_names_its_row(texts):
    with pytest.raises(PfaError, match=f"row 1: '{texts[1]}'"):
        order_of(texts)


def test_a_long_column_is_one_order_and_its_bad_row_is_named():
    times = np.datetime64("2023-12-30") + np.random.default_rng(0).permutation(
        40_000
    ) * np.timedelta64(7, "m")
    stamps = times.astype(str).tolist()
    assert order_of(stamps) == times.argsort().tolist()
    stamps[33_333] = "soon"
    with pytest.raises(PfaError, match="33333: the event has no time"):
        order_of(stamps)


def test_a_format_reads_what_no_guess_can():
    assert order_of(["2024/032", "2024/031"], time_format="%Y/%j") == [1, 0]
    with pytest.raises(PfaError, match="--time-format"):
        order_of(["2024/032", "2024/031"])
    with pytest.raises(PfaError, match="no format of strptime"):
        order_of(["2024/032", "2024/031"], time_format="%Q")
