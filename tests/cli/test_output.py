import csv

import pytest
import typer

from pfa_ext.cli.options import Data, read_data, reads_data
from pfa_ext.cli.output import print_table, write_csv


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1"])
def test_a_spreadsheet_runs_no_cell_and_numbers_stay_numbers(capsys, text):
    write_csv(["id", "score", "name"], [(text, -1.5, 'a,"b"')])
    _, row = csv.reader(capsys.readouterr().out.splitlines())
    assert row == [f"'{text}", "-1.5", 'a,"b"']


def test_a_table_shows_markup_and_escapes_as_text(capsys):
    print_table(["symbol", "n"], [("[red]\x1b", 1), ("注文", 20)])
    lines = capsys.readouterr().out.splitlines()
    assert lines == ["symbol     n", "---------  --", r"[red]\x1b  1", "注文       20"]


def test_a_command_gets_every_reading_option(tmp_path):
    (tmp_path / "log.csv").write_text("case,activity,time\n1,a,01/02/2024\n1,b,02/01/2024\n")
    app, words = typer.Typer(), []

    @app.command()
    @reads_data
    def command(data: Data, **reading):
        words.extend(read_data(data, **reading))

    for flag in ("--day-first", "--month-first"):
        app([str(tmp_path / "log.csv"), flag], standalone_mode=False)
    assert words == [("b", "a"), ("a", "b")]


def test_reading_notes_its_columns_on_standard_error(capsys, tmp_path):
    (tmp_path / "log.csv").write_text("Case,Activity,Time\n1,b,2\n1,a,1\n")
    assert list(read_data(tmp_path / "log.csv", time=["none"])) == [("b", "a")]
    out, err = capsys.readouterr()
    assert not out and "case 'Case', activity 'Activity', no time" in err
