"""Event tables and XES, as tools export them and as people save them."""

import gzip
import random

import numpy as np
import pytest

from pfa_ext import PfaError, read_sample

HEADER = "Case ID,Activity,Timestamp\n"
ROWS = (
    "007,Pay,2024-01-02 14:05:00\n"
    "NA,Ship,2024-02-01 08:00:00\n"
    "007,Café order,2024-01-02 09:30:00\n"
    "NA,NA,2024-01-25 12:30:00\n"
)
TABLE = HEADER + ROWS
CASES = [("007", ("Café order", "Pay")), ("NA", ("NA", "Ship"))]

SAVED = {
    "clean": TABLE,
    "gzip": gzip.compress(TABLE.encode()),
    "windows": "\ufeff" + TABLE.replace("\n", "\r\n"),
    "semicolons": TABLE.replace(",", ";"),
    "tabs": TABLE.replace(",", "\t"),
    "sep line": "sep=;\n" + TABLE.replace(",", ";"),
    "padded": TABLE.replace(",", " , "),
    "quoted": '"' + TABLE.replace(",", '","').replace("\n", '"\n"')[:-1],
    "look-alikes": TABLE.replace("é ", "e\u0301\xa0"),
    "capitals": HEADER.upper() + ROWS,
    "xes names": "case:concept:name,concept:name,time:timestamp\n" + ROWS,
    "title": 'Orders, 5" pipes,,\n\n' + TABLE,
    "empty rows": HEADER + "\n,,\n" + ROWS.replace("\nNA", "\n  \nNA") + ",,\n\n",
    "trailing commas": HEADER + ROWS.replace("\n", ",\n"),
    "joined files": HEADER + ROWS.replace("\nNA", f"\n{HEADER}NA"),
    "joined with marks": HEADER + ROWS.replace("\nNA", f"\n\ufeff{HEADER.upper()}NA"),
    "timestamp with unit": HEADER.replace("Timestamp", "Timestamp (UTC)") + ROWS,
    "date and time": "case,activity,date,time\n" + ROWS.replace(" 0", ",0").replace(" 1", ",1"),
}


def cases(path, **options):
    sample = read_sample(path, **{"on_note": len} | options)
    return list(zip(sample.ids, sample, strict=True))


@pytest.mark.parametrize("name", ["log.csv", "export.txt"])
@pytest.mark.parametrize("how", SAVED)
def test_a_table_reads_alike_however_it_was_saved(file, name, how):
    assert cases(file(name, SAVED[how])) == CASES


def test_events_are_in_time_order_and_ties_in_file_order(file):
    rng = random.Random(0)
    events = [(f"c{rng.randrange(30)}", f"a{n}", rng.randrange(10, 14)) for n in range(2000)]
    rows = "".join(f"{case},{activity},2024-01-{day}\n" for case, activity, day in events)
    expected = {case: () for case, _, _ in events}
    for case, activity, _ in sorted(events, key=lambda event: event[2]):
        expected[case] += (activity,)
    assert cases(file("log.csv", HEADER + rows)) == list(expected.items())


def test_file_order_holds_without_times_and_repeated_rows_are_events(file):
    assert cases(file("log.csv", TABLE), time=False)[0] == ("007", ("Pay", "Café order"))
    assert cases(file("log.csv", "case,event\n1,b\n1,a\n1,a\n")) == [("1", ("b", "a", "a"))]


def test_unusual_columns_are_listed_and_can_be_named(file):
    path = file("log.csv", "Title\nOrder;Step;When\n1;b;2024-01-02\n1;a;2024-01-01\n")
    with pytest.raises(PfaError, match=r"'Order', 'Step', 'When'.*--case"):
        read_sample(path)
    assert cases(path, case="order", activity="Step") == [("1", ("a", "b"))]


def test_several_time_columns_are_a_question(file):
    path = file("log.csv", "case,activity,Start Time,End Time\n1,a,1,9\n1,b,2,3\n")
    with pytest.raises(PfaError, match=r"--time 'Start Time'.*--time 'End Time'"):
        read_sample(path)
    assert cases(path, time="End Time") == [("1", ("b", "a"))]


def test_day_or_month_first_is_asked_only_where_it_matters(file):
    path = file("log.csv", HEADER + "1,a,01/02/2024\n1,b,02/01/2024\n")
    with pytest.raises(PfaError, match=r"line 2.*'01/02/2024'.*--day-first.*--month-first"):
        read_sample(path)
    assert cases(path, day_first=True) == [("1", ("b", "a"))]
    assert cases(path, day_first=False) == [("1", ("a", "b"))]
    shown = HEADER + "1,a,01/02/2024\n1,b,02/01/2024\n2,a,13/01/2024\n"
    assert cases(file("log.csv", shown))[0] == ("1", ("b", "a"))
    harmless = HEADER + "1,a,01/03/2024\n1,b,01/02/2024\n"
    assert cases(file("log.csv", harmless)) == [("1", ("b", "a"))]


def test_only_complete_events_count_and_no_case_is_lost(file):
    rows = "1,a,start\n1,a,COMPLETE\n1,b,\n2,a,start\n"
    path, notes = file("log.csv", "case,activity,lifecycle:transition\n" + rows), []
    assert cases(path, on_note=notes.append) == [("1", ("a", "b")), ("2", ())]
    assert "left out 2 events" in notes[1]
    assert cases(path, lifecycle="all") == [("1", ("a", "a", "b")), ("2", ("a",))]
    assert cases(file("log.csv", "case,activity,lifecycle\n1,a,start\n")) == [("1", ("a",))]


@pytest.mark.parametrize(
    ("row", "gap"),
    [(",Pay,2024-03-01", "case id"), ("007, ,2024-03-01", "activity"), ("007,Pay,", "time")],
)
def test_an_empty_field_names_its_line_and_the_option(file, row, gap):
    path = file("log.csv", f"Title\n{TABLE}\n{row}\n")
    with pytest.raises(PfaError, match=f"line 8: the event has no {gap}.*--lenient"):
        read_sample(path)
    assert cases(path, lenient=True) == CASES


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2,Pay, late", "line 4: the row has more fields"),
        ("2,Pay, late, twice", "line 4: the row has more fields"),
        ('2,"Pay\n3,Ship', "line 4: a quotation mark is never closed"),
    ],
)
def test_a_broken_row_is_not_misread(file, row, message):
    with pytest.raises(PfaError, match=message):
        read_sample(file("log.csv", f'case,activity\n1,"two\nlines"\n{row}\n'))


def test_a_wide_header_over_empty_rows_is_refused(file):
    with pytest.raises(PfaError, match="limit of 10 cells"):
        read_sample(file("log.csv", "case,activity" + ",x" * 9999 + "\n" * 10**6))


def event(name, time, more=""):
    return (
        f'<event><string key="concept:name" value="{name}"/>'
        f'<date key="time:timestamp" value="2024-01-02T{time}"/>{more}</event>\n'
    )


NESTED = '<list key="parts"><string key="concept:name" value="inner"/></list>'
START = '<string key="lifecycle:transition" value="start"/>'
XES = (
    '<?xml version="1.0"?>\n<log xmlns="http://www.xes-standard.org/">\n'
    '<global scope="event"><string key="concept:name" value="default"/></global>\n'
    f'<trace><string key="concept:name" value="007"/>{NESTED}\n'
    + event("Pay", "09:00:00Z", NESTED + START.replace("start", "complete"))
    + event("Pay", "08:59:00Z", START)
    + event("R&amp;D", "09:30:00.000+01:00", '<string key="org:resource" value="Ana"/>')
    + "</trace>\n<trace/>\n</log>"
)


@pytest.mark.parametrize("name", ["log.xes", "log.XES.gz", "log.xml"])
def test_xes_orders_by_instant_and_keeps_an_empty_trace(file, name):
    content = gzip.compress(XES.encode()) if name.endswith("gz") else XES
    assert cases(file(name, content)) == [("007", ("R&D", "Pay")), ("2", ())]


def test_xes_options_name_attributes(file):
    path = file("log.xes", XES)
    assert cases(path, time=False, lifecycle="all")[0] == ("007", ("Pay", "Pay", "R&D"))
    assert cases(path, activity="org:resource", lenient=True)[0] == ("007", ("Ana",))
    with pytest.raises(PfaError, match="line 5: the event has no activity"):
        read_sample(path, activity="org:resource")
    with pytest.raises(PfaError, match="no column is named 'when'"):
        read_sample(path, time="when")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('<!DOCTYPE log [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><log>&b;</log>', "entities"),
        ("<log>" + "<list>" * 1000, "deeper than the limit"),
        (XES[:-20], "not XML"),
        ("<html/>", "out of place"),
        ("<log><event/></log>", "out of place"),
    ],
    ids=["entities", "deep", "cut", "html", "no trace"],
)
def test_bad_xes_is_refused(file, text, message):
    with pytest.raises(PfaError, match=message):
        read_sample(file("log.xes", text))


def test_a_table_with_unusual_names_is_not_taken_for_lines(file):
    with pytest.raises(PfaError, match=r"'id', 'step', 'when'.*--case"):
        read_sample(file("export.txt", "id,step,when\n1,Pay bill,2024-01-01 10:00\n"))


@pytest.mark.parametrize(
    ("early", "late"),
    [
        ("2024-01-31 9 AM", "2024-01-31 2pm"),
        ("2024-01-31 9h05", "2024-01-31 14h05"),
        ("2024年1月9日 9:00", "2024年1月31日 8:00"),
        ("2024. 1. 9. 10:00", "2024. 1. 31. 9:00"),
        ("2024-01-31 14:05:00 +0100 CET", "2024-01-31 13:30:00 +0000 UTC"),
        ("2024-01-31T14:05+01:00[Europe/Paris]", "2024-01-31T13:30+00:00[Europe/London]"),
        ("Tue Jan 02 2024 15:04:05 GMT+0100 (CET)", "Tue Jan 02 2024 14:30:00 GMT+0000 (GMT)"),
        ("31-01-24", "01-02-24"),
    ],
)
def test_times_as_other_programs_write_them(file, early, late):
    path = file("log.csv", f"{HEADER}1,late,{late}\n1,early,{early}\n")
    assert cases(path) == [("1", ("early", "late"))]


def test_a_short_year_that_may_come_first_is_a_question(file):
    with pytest.raises(PfaError, match="write dates like 2024-01-31"):
        read_sample(file("log.csv", f"{HEADER}1,late,24/02/01\n1,early,24/01/31\n"))


@pytest.mark.skipif(np.finfo(np.longdouble).nmant < 63, reason="needs extended precision")
def test_unix_times_keep_their_nanoseconds(file):
    path = file("log.csv", f"{HEADER}1,b,1700000000.123456782\n1,a,1700000000.123456781\n")
    assert cases(path) == [("1", ("a", "b"))]
