import pandas as pd
import pytest

from pfa_ext import PfaError, Sample

DAYS = ["2024-01-10", "2024-01-09", "2024-01-09", "2024-01-09"]


@pytest.mark.parametrize(
    "times",
    [
        DAYS,
        [10, 9, 9, 9],
        [1.5, 0.5, 0.5, 0.5],
        pd.to_datetime(DAYS),
        pd.to_datetime(DAYS).tz_localize("UTC"),
        pd.to_datetime(DAYS).date,
        pd.to_timedelta([10, 9, 9, 9], "s"),
        pd.Categorical(DAYS),
    ],
)
def test_a_frame_gives_one_word_a_case_in_stable_time_order(times):
    frame = pd.DataFrame({"c": [7, 1, 7, 7], "a": ["z", "x", "b", "a"], "t": times})
    sample = Sample.from_events(frame, case="c", activity="a", time="t")
    assert (list(sample), sample.ids) == ([("b", "a", "z"), ("x",)], ["7", "1"])
    assert Sample.from_events(frame, case="c", activity="a")[0] == ("z", "b", "a")


@pytest.mark.parametrize("column", "cat")
def test_a_missing_value_is_refused_with_its_row(column):
    frame = pd.DataFrame({"c": ["1", "1"], "a": ["x", "y"], "t": DAYS[:2]}, index=[5, 6])
    frame.loc[6, column] = None
    with pytest.raises(PfaError, match=f"row 6 has no '{column}'"):
        Sample.from_events(frame, case="c", activity="a", time="t")


def test_a_wrong_name_lists_the_columns():
    with pytest.raises(PfaError, match=r"\['c', 'a'\]"):
        Sample.from_events(pd.DataFrame({"c": [1], "a": [2]}), case="id", activity="a")
