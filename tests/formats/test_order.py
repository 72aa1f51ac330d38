"""The order of a case's events, whatever its time columns are called or look like."""

import numpy as np
import pandas as pd
import pytest

from pfa_ext import PfaError
from tests.formats.advice import questions_until, traces
from tests.formats.test_event_logs import event

TRUE = {"1": ("Order", "Pay", "Ship")}
IN_ORDER, SHUFFLED, REVERSED = (0, 1, 2), (1, 2, 0), (2, 1, 0)
HOURS = "09:00", "10:00", "11:00"
UNIX = 1706691600, 1706695200, 1706698800
STAMPS = [f"2024-01-31 {hour}" for hour in HOURS]
DAY = ["2024-01-31"] * 3
MIDNIGHT = "23:59:58", "00:00:03", "00:00:04"

READ = {
    "clock with a zone": ({"Date": DAY, "Time (UTC)": HOURS}, SHUFFLED),
    "time of day": ({"Date": DAY, "Time of day": HOURS}, SHUFFLED),
    "hour": ({"Date": DAY, "Hour": HOURS}, SHUFFLED),
    "whole hour": ({"Date": DAY, "Hour": [9, 10, 11]}, SHUFFLED),
    "unknown names": ({"Tag": DAY, "Uhr": HOURS}, SHUFFLED),
    "two days": (
        {"Event Date": ["2024-01-31", "2024-02-01", "2024-02-01"], "Event Time": MIDNIGHT},
        SHUFFLED,
    ),
    "date in digits": ({"LogDate": [20240630, 20240701, 20240701], "Time": MIDNIGHT}, SHUFFLED),
    "all in digits": (
        {"Date": ["081109", "081110", "081110"], "Time": ["235958", "000003", "000004"]},
        IN_ORDER,
    ),
    "coarse beside fine": ({"date": DAY, "created_at": STAMPS}, SHUFFLED),
    "a date of the case": ({"Created At": STAMPS, "End Date": ["2024-02-05"] * 3}, SHUFFLED),
    "unix": ({"created_at": UNIX}, SHUFFLED),
    "milliseconds": ({"time_ms": [1000 * each for each in UNIX]}, SHUFFLED),
    "mixed units": ({"timestamp": [UNIX[0], 1000 * UNIX[1], UNIX[2]]}, IN_ORDER),
    "half of the day apart": (
        {"Date": DAY, "Time": ["09:00", "11:00", "02:00"], "AM/PM": ["AM", "AM", "PM"]},
        SHUFFLED,
    ),
    "a. m.": ({"time": [f"{DAY[0]} {h}. m." for h in ("9:00 a", "12:30 p", "2:00 p")]}, SHUFFLED),
    "offset apart": ({"time": STAMPS[::-1], "tz": ["+04:00", "+02:00", "-05:00"]}, SHUFFLED),
    "clock on a null day": ({"Date": DAY, "Time": [f"1899-12-30 {h}" for h in HOURS]}, SHUFFLED),
    "French clock": ({"Date": DAY, "Heure": ["9h00", "10h00", "11h00"]}, SHUFFLED),
    "sequence within a day": (
        {"date": [*DAY[:2], "2024-02-01"], "_SORTING": [10, 20, 30]},
        SHUFFLED,
    ),
    "id within a day": ({"date": [*DAY[:2], "2024-02-01"], "id": [71, 75, 90]}, SHUFFLED),
    "numbered from the newest": ({"time": [STAMPS[0], *STAMPS[:2]], "index": [3, 2, 1]}, REVERSED),
    "units": ({"year": [2023, 2024, 2024], "month": [12, 1, 2], "day": [5, 9, 1]}, SHUFFLED),
    "units and a clock": (
        {"Year": 2024, "Month": 3, "Day": [1, 2, 2], "Time": MIDNIGHT, "Opened": STAMPS[0]},
        SHUFFLED,
    ),
    "hour and minute": ({"date": DAY, "hour": [9, 9, 10], "minute": [10, 40, 5]}, SHUFFLED),
    "unknown name": ({"Wann": ["2024-01-30 09:00", "2024-01-31 09:00", STAMPS[1]]}, SHUFFLED),
    "counter": ({"timestamp": [9, 10, 11]}, SHUFFLED),
    "durations": ({"time": [30, 5, 12], "logged": UNIX}, SHUFFLED),
    "day first in digits": ({"date": ["300124", "310124", "010224"]}, IN_ORDER),
    "no year": ({"date": ["30.01", "31.01", "01.02"]}, IN_ORDER),
    "newest first": ({"Time": ["9:00", "9:00", "9:05"]}, REVERSED),
    "newest first, dated": ({"timestamp": [STAMPS[0], *STAMPS[:2]]}, REVERSED),
    "the standard's name": ({"start_timestamp": STAMPS[::-1], "time:timestamp": STAMPS}, SHUFFLED),
}
ASKED = {
    "clock alone": ({"Time": MIDNIGHT}, IN_ORDER),
    "clock alone, shuffled": ({"Time": HOURS}, SHUFFLED),
    "duration alone": ({"time": [30, 5, 12]}, IN_ORDER),
    "sequence beside a date of the export": ({"date": DAY, "index": [3, 1, 2]}, IN_ORDER),
    "sequence alone": ({"step_no": [1, 2, 3]}, SHUFFLED),
    "duration beside a date": ({"date": DAY, "talk_time": ["00:30", "00:05", "00:10"]}, IN_ORDER),
    "some other day": ({"hired": ["2024-03-01", "2023-12-01", "2024-01-15"]}, IN_ORDER),
    "no Unix time": ({"timestamp": [UNIX[0], -1, UNIX[2]]}, IN_ORDER),
    "unknown half of the day": (
        {"time": [f"{DAY[0]} {hour}" for hour in ("9:00 vorm.", "11:00 vorm.", "2:00 nachm.")]},
        IN_ORDER,
    ),
    "two that disagree": ({"Start": STAMPS[::-1], "End": STAMPS}, SHUFFLED),
    "day or month": ({"date": ["03/01/2024", "02/02/2024", "01/03/2024"]}, SHUFFLED),
    "seconds since the case began": (
        {"time": [0, 15052, 20000], "Case start": [f"{DAY[0]} 22:51"] * 3},
        SHUFFLED,
    ),
    "a date without its hour": ({"time": [STAMPS[0], DAY[0], STAMPS[2]]}, IN_ORDER),
    "past midnight": ({"visit_date": DAY, "time": MIDNIGHT}, IN_ORDER),
}


def table(times, rows):
    return pd.DataFrame({"case": "1", "activity": TRUE["1"]} | times).iloc[list(rows)]


@pytest.fixture(params=["file", "frame", "read_csv"])
def source(request, file):
    def of(frame):
        path = file("log.csv", frame.to_csv(index=False))
        return {"file": path, "frame": frame, "read_csv": pd.read_csv(path)}[request.param]

    return of


@pytest.mark.parametrize("name", READ)
def test_the_true_order_needs_no_question(source, name):
    assert traces(source(table(*READ[name]))) == TRUE


@pytest.mark.parametrize("name", ASKED)
def test_a_doubt_is_a_question_whose_advice_gives_the_true_order(source, name):
    assert questions_until(TRUE, source(table(*ASKED[name]))) == 1


def test_a_date_and_a_clock_can_be_named_with_their_format(source):
    log = source(table(READ["all in digits"][0], SHUFFLED))
    assert traces(log, time=["Date", "Time"], time_format="%y%m%d %H%M%S") == TRUE


@pytest.mark.parametrize("placeholder", ["1970-01-01T00:00:00Z", "0001-01-01T00:00:00Z"])
def test_a_placeholder_time_does_not_move_its_event(file, placeholder):
    events = event("Order", "09:00:00Z") + event("Pay", "10:00:00Z")
    events += event("Ship", "never").replace("2024-01-02Tnever", placeholder)
    path = file("log.xes", f"<log><trace>{events}</trace></log>")
    with pytest.raises(PfaError, match="line 3: the event has no time"):
        traces(path)
    assert questions_until(TRUE, path) == 1


def test_columns_that_are_no_time_alone_are_one_when_named(source):
    log = source(
        table({"Month": ["Jan", "Feb", "Feb"], "Day": [31, 1, 1], "At": MIDNIGHT}, SHUFFLED)
    )
    assert traces(log, time=["Month", "Day", "At"]) == TRUE


def test_a_frames_index_may_be_its_time():
    assert traces(table({}, SHUFFLED).set_axis(pd.to_datetime(STAMPS)[list(SHUFFLED)])) == TRUE


def orderly(times):
    """Return forty equal cases in their true order, and their traces."""
    word = "Quote", "Order", "Pay"
    log = pd.DataFrame({"case": np.arange(120) // 3, "activity": word * 40, "modified": times})
    return log, {str(case): word for case in range(40)}


def test_a_time_that_scrambles_an_orderly_file_is_a_question():
    log, expected = orderly(UNIX[0] + np.random.default_rng(0).integers(10**6, size=120))
    assert questions_until(expected, log) == 1


@pytest.mark.parametrize("by", [["activity"], ["case", "activity"]])
def test_a_file_that_is_sorted_by_activity_is_not_taken_for_orderly(by):
    log, _ = orderly(UNIX[0] + np.random.default_rng(0).integers(10**6, size=120))
    expected = log.sort_values("modified").groupby("case").activity.agg(tuple).rename(str)
    assert traces(log.sort_values(by, ascending=False)) == dict(expected)


def test_a_footer_does_not_hide_the_numbers_above_it(file):
    text = table(*READ["units and a clock"]).set_index("Month").to_csv() + "3 rows\n"
    assert traces(file("log.csv", text)) == TRUE
