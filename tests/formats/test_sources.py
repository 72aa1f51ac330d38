"""Workbooks, Parquet, JSON Lines, folders, other encodings, and files in disguise."""

import sys

import pandas as pd
import pytest

from pfa_ext import PfaError, read_sample
from tests.formats.advice import questions_until, traces

LOG = pd.DataFrame(
    {
        "case": ["007", "NA", "007"],
        "activity": ["Pay", "NA", "Café"],
        "when": pd.to_datetime(["2024-01-31 10:00", "2024-01-31 08:00", "2024-01-31 09:00"]),
    }
)
TRUE = {"007": ("Café", "Pay"), "NA": ("NA",)}
WRITERS = {
    "xlsx": lambda path: LOG.to_excel(path, index=False, startrow=2, startcol=1),
    "parquet": LOG.to_parquet,
    "jsonl": lambda path: LOG.to_json(path, orient="records", lines=True, date_format="iso"),
}


@pytest.mark.parametrize("ending", WRITERS)
def test_each_kind_of_table_reads_alike_by_its_ending_or_its_content(tmp_path, ending):
    path = tmp_path / f"log.{ending}"
    WRITERS[ending](path)
    assert traces(path) == TRUE
    assert traces(path.rename(tmp_path / "download")) == TRUE


def test_a_missing_library_names_the_extra(tmp_path, monkeypatch):
    WRITERS["xlsx"](tmp_path / "log.xlsx")
    monkeypatch.setitem(sys.modules, "openpyxl", None)
    with pytest.raises(PfaError, match=r"\.\[tables\]"):
        read_sample(tmp_path / "log.xlsx")


def test_the_sheet_with_the_log_is_found_and_two_are_a_question(tmp_path):
    path = tmp_path / "log.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["an export"]}).to_excel(book, sheet_name="Cover")
        LOG.to_excel(book, sheet_name="May")
    assert traces(path) == TRUE
    with pd.ExcelWriter(path, mode="a") as book:
        LOG[:1].to_excel(book, sheet_name="June")
    assert questions_until(TRUE, path) == 1


def test_a_case_may_span_the_files_of_a_folder(tmp_path, file):
    paths = [file(f"part{n}.csv", LOG[n : n + 1].to_csv(index=False)) for n in range(3)]
    file(".hidden", b"\xff")
    assert traces(paths) == traces(tmp_path) == TRUE


def test_files_that_each_number_their_own_cases_are_a_question(file):
    paths = [file(name, "case,activity\n1,Order\n1,Pay\n") for name in ("a.csv", "b.csv")]
    assert questions_until({"1+1": ("Order", "Pay"), "2+1": ("Order", "Pay")}, paths) == 1


def test_files_of_different_kinds_are_refused(tmp_path, file):
    file("log.csv", LOG.to_csv())
    file("README", "the log of the shop\n")
    with pytest.raises(PfaError, match="README is read as lines"):
        read_sample(tmp_path)


def test_a_table_without_cases_is_one_stream(file):
    path = file("log.csv", LOG.drop(columns="case").to_csv(index=False))
    assert questions_until({"1": ("NA", "Café", "Pay")}, path) == 1


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_by_the_error(file, encoding):
    assert questions_until(TRUE, file("log.csv", LOG.to_csv().encode(encoding))) == 1


def test_xes_in_a_multibyte_encoding_is_read_once_it_is_named(file):
    text = '<?xml version="1.0" encoding="Shift_JIS"?><log><trace><event>'
    text += '<string key="concept:name" value="注文"/></event></trace></log>'
    path = file("log.xes", text.encode("shift_jis"))
    with pytest.raises(PfaError, match="encoding="):
        read_sample(path)
    assert traces(path, encoding="shift_jis") == {"1": ("注文",)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Order, Pay, Ship\n", {"1": ("Order", "Pay", "Ship")}),
        ("Order\tShip goods\n", {"1": ("Order", "Ship goods")}),
        ("Order -> Ship goods\nOrder\n", {"1": ("Order", "Ship goods"), "2": ("Order",)}),
        ("# my traces\nOrder Pay\n", {"2": ("Order", "Pay")}),
    ],
)
def test_lines_with_other_separators_or_comments_are_a_question(file, text, expected):
    assert questions_until(expected, file("traces.txt", text)) == 1


@pytest.mark.parametrize("name", ["log.csv", "log.txt"])
def test_a_table_with_no_header_is_a_question(file, name):
    assert questions_until(
        {"1": ("Order", "Pay"), "2": ("Order",)}, file(name, "1,Order\n1,Pay\n2,Order\n")
    )


TREE = "( (S (NP she)\n  (VP runs)) )\n"


@pytest.mark.parametrize(
    ("name", "text", "word"),
    [
        ("t.ptb", TREE, ("she", "runs")),
        ("t.prd", TREE, ("she", "runs")),
        ("t.txt", TREE, ("she", "runs")),
        ("t.txt", "# STOCKHOLM 1.0\nr GA-\n#=GC SS_cons <..\n\nr ac\n//\n", "GAAC"),
        ("t.txt", "@r\nGAAC\n+\n@III\n", "GAAC"),
        ("t.txt", "1 2:1\n1 2 a:1.0 b:2.0\n", ("a", "b")),
        ("t.txt", "1 2\n1 2 a/x b/y\n", ("a", "b")),
        ("t.txt", "1:d/weight 2\n1:0.5 2 a b\n", ("a", "b")),
        ("t.dbn", "#Name: r\n#Length: 4\nGAAC\n(..)\n", "GAAC"),
        ("t.dbn", ">r\nGGAACCUU\n((AA))aa\n", "GGAACCUU"),
    ],
)
def test_a_file_is_read_as_what_it_is(file, name, text, word):
    assert list(traces(file(name, text)).values()) == [word]


def test_exports_that_overlap_count_no_event_twice(file):
    paths = [
        file("a.csv", LOG[:2].to_csv() + "\n"),
        file("b.csv", LOG.rename(columns=str.upper).to_csv()),
    ]
    assert questions_until(TRUE, paths) == 1


def test_files_named_by_day_do_not_order_a_case(tmp_path, file):
    paths = [file(f"{day}-2024.csv", f"case,event\n1,{day}\n") for day in ("31-01", "01-02")]
    with pytest.raises(PfaError, match="from the oldest to the newest"):
        read_sample(tmp_path)
    assert traces(paths, time=False) == {"1": ("31-01", "01-02")}


def test_ids_past_a_spreadsheets_digits_are_refused(tmp_path):
    LOG.assign(case=10**18 + LOG.index).to_excel(tmp_path / "log.xlsx")
    with pytest.raises(PfaError, match="was rounded"):
        read_sample(tmp_path / "log.xlsx")


def test_columns_may_be_parted_by_spaces(file):
    path = file("log.txt", "case  activity\n----  --------\n1     Order\n1     Pay\n")
    assert traces(path) == {"1": ("Order", "Pay")}
