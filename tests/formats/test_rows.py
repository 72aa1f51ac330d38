"""Every row of a table is an event or is accounted for, and one performance is one event."""

import pytest

from pfa_ext import PfaError, read_sample
from pfa_ext.formats import FormatWarning
from tests.formats.advice import questions_until, traces

TRUE = {"1": ("Order", "Pay")}


def test_stray_quotation_marks_swallow_no_rows(file):
    notes = {20: '"urgent', 266: 'a 5" pipe'}
    rows = "".join(f"{n // 3},step {n % 3},{notes.get(n, '')}\n" for n in range(300))
    with pytest.raises(PfaError, match="line 22: a quotation mark swallows"):
        read_sample(file("log.csv", "case,activity,note\n" + rows))


def test_a_note_of_several_lines_is_one_cell(file):
    assert (
        traces(file("log.csv", 'case,activity,note\n1,Order,"so,\nand, so, on"\n1,Pay,\n')) == TRUE
    )


@pytest.mark.parametrize("name", ["lifecycle", "lifecycle:transition", "Transition", "phase"])
@pytest.mark.parametrize(
    "stages", ["start end", "start complete", "STARTED Finished", "TaskStarted TaskSucceeded"]
)
def test_a_start_and_its_end_are_one_event(file, name, stages):
    rows = "".join(f"1,{step},{stage}\n" for step in TRUE["1"] for stage in stages.split())
    assert traces(file("log.csv", f"case,activity,{name}\n{rows}")) == TRUE


def test_a_status_named_lifecycle_filters_nothing(file):
    path = file("log.csv", "case,activity,Lifecycle\n1,a,New\n1,b,Active\n1,c,Completed\n")
    assert questions_until({"1": ("a", "b", "c")}, path) == 1


def test_a_status_of_the_case_filters_nothing(file):
    rows = "1,a,completed\n1,b,completed\n2,a,running\n"
    assert traces(file("log.csv", "case,activity,status\n" + rows)) == {
        "1": ("a", "b"),
        "2": ("a",),
    }


@pytest.mark.parametrize("ending", ["failed", "ate_abort", "unknown"])
@pytest.mark.parametrize("starts", ["", "1,build,start\n1,deploy,start\n"])
def test_a_performance_that_ends_otherwise_stays_and_is_told_apart(file, starts, ending):
    text = f"case,activity,lifecycle\n{starts}1,build,completed\n1,deploy,{ending}\n"
    assert traces(file("log.csv", text)) == {"1": ("build", f"deploy+{ending}")}


def test_a_classifier_tells_events_apart(file):
    events = "".join(
        '<event><string key="concept:name" value="Accepted"/>'
        f'<string key="lifecycle:transition" value="{stage}"/></event>'
        for stage in ("Assigned", "Wait")
    )
    classifier = '<classifier name="Step" keys="concept:name lifecycle:transition"/>'
    path = file("log.xes", f"<log>{classifier}<trace>{events}</trace></log>")
    expected = {"1": ("Accepted+Assigned", "Accepted+Wait")}
    assert questions_until(expected, path) == 1
    assert traces(path, activity="Step") == expected


@pytest.mark.parametrize(
    "text",
    [
        "Case,Activity\n1,Order\n1,Pay\nTotal,2\n",
        "row,Case,Activity\n1,1,Order\n2,1,Pay\n(2 rows affected)\n",
        "Case,Activity\n----,----\n1,Order\n1,Pay\n",
        "Case,Activity\n1,Order\n1,Pay\n\n(2 rows affected)\n",
        "Case,Activity\n1,Order\n1,Pay\nSumme,2\nExported by the shop,\n",
    ],
)
def test_footers_and_rules_are_no_cases(file, text):
    assert traces(file("log.csv", text)) == TRUE


def test_a_last_row_that_may_be_either_is_a_question(file):
    path = file("log.csv", "Case,Activity\n1,Order\n1,Pay\nPrinted by,the shop\n")
    assert questions_until(TRUE, path) == 1
    assert questions_until(TRUE | {"Printed by": ("the shop",)}, path) == 1


@pytest.mark.parametrize("rounded", ["4.50001E+12", '"4,50001E+12"'])
def test_ids_that_a_spreadsheet_rounded_are_refused(file, rounded):
    with pytest.raises(PfaError, match=r"line 2: the case id 4.50001E\+12 was rounded"):
        read_sample(file("log.csv", f"case,activity\n{rounded},Order\n{rounded},Order\n"))


def test_rows_used_and_rows_left_out_add_up(file):
    rows = "1,Order,start\n1,Order,end\n,,\n1,Pay,end\nTotal,3,\n"
    path, notes = file("log.csv", "case,activity,phase\n" + rows), []
    read_sample(path, on_note=notes.append)
    assert notes[-1] == "read 5 rows: 2 used, 3 left out"
    assert sum("left out 1 " in note for note in notes) == 3
    with pytest.warns(FormatWarning) as caught:
        read_sample(path)
    assert len(caught) == 2  # an empty row is no loss


@pytest.mark.parametrize("stages", ["Beginn Ende", "B E", "0 1", "requested running success"])
def test_stages_in_unknown_words_are_a_question(file, stages):
    rows = "".join(f"1,{step},{stage}\n" for step in "abc" for stage in stages.split())
    assert (
        questions_until({"1": tuple("abc")}, file("log.csv", "case,activity,status\n" + rows)) == 1
    )


def test_a_tickets_status_drops_no_event_unasked(file):
    rows = "1,Comment,In Progress\n1,Call,In Progress\n1,Comment,Done\n"
    path = file("log.csv", "case,activity,status\n" + rows)
    assert questions_until({"1": ("Comment", "Call", "Comment")}, path) == 1


def test_a_last_code_among_codes_is_no_footer_unasked(file):
    path = file("log.csv", "case,activity\n1,200\n1,302\nguest,404\n")
    assert questions_until({"1": ("200", "302"), "guest": ("404",)}, path) == 1


@pytest.mark.parametrize("null", ["NULL", "\\N", "#N/A"])
def test_events_with_a_null_id_are_not_one_case(file, null):
    path = file("log.csv", f"case,activity\n1,Order\n{null},Pay\n{null},Order\n1,Pay\n")
    assert questions_until(TRUE, path) == 1


def test_ids_keep_their_spelling_wherever_they_stand(file):
    for ids in (["7", "007"], ["7", "+7"], ["7", "7.0"], ["True", "TRUE"], ["0", "-0"]):
        assert list(traces(file("a.csv", "case,event\n{},a\n{},a\n".format(*ids)), footer=0)) == ids
        assert (
            list(traces(file("b.csv", 'event,case\na,{}\na,"{}"\n'.format(*ids)), footer=0)) == ids
        )


def test_a_long_table_is_checked_in_every_row(file):
    rows = ["case,activity,note", *["7,a,1"] * 2**17, "007,b,x,,late"]
    with pytest.raises(PfaError, match=f"line {len(rows)}: the row has more fields"):
        read_sample(file("log.csv", "\n".join(rows)))


def test_a_total_in_the_column_of_activities_is_a_question(file):
    assert questions_until(TRUE, file("log.csv", "activity,case\nOrder,1\nPay,1\nTotal,2\n")) == 1


def test_a_total_can_be_kept(file):
    assert traces(file("log.csv", "case,activity\n1,a\nTotal,2\n"), footer=0)["Total"] == ("2",)


def test_a_stream_has_its_rules_and_footers_too(file):
    path = file("log.csv", "activity,user\n----,----\nOrder,Ana\nPay,Bo\nPrinted today,\n")
    assert traces(path, case=False, footer=1) == TRUE


def test_ends_before_their_starts_show_a_file_that_runs_backward(file):
    rows = "".join(f"1,{a},{s},2024-01-05\n" for a in ("Pay", "Order") for s in ("end", "start"))
    assert traces(file("log.csv", "case,activity,phase,date\n" + rows)) == TRUE


def test_a_flag_that_comes_in_pairs_does_not_hide_the_lifecycle(file):
    rows = "".join(f"1,{step},no,start\n1,{step},yes,end\n" for step in "abc")
    assert traces(file("log.csv", "case,activity,paid,phase\n" + rows)) == {"1": tuple("abc")}
