from collections import UserDict

import pandas as pd
import pytest

from pfa_ext import PfaError, Sample, learn, prefix_tree, read_sample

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
    sample = Sample.from_events(frame, case="c", activity="a", time="t", newest_first=False)
    assert (list(sample), sample.ids) == ([("b", "a", "z"), ("x",)], ["7", "1"])
    assert Sample.from_events(frame, case="c", activity="a", time=False)[0] == ("z", "b", "a")


@pytest.mark.parametrize(("column", "role"), [("c", "case id"), ("a", "activity"), ("t", "time")])
def test_a_missing_value_is_refused_with_its_row(column, role):
    frame = pd.DataFrame({"c": ["1", "1"], "a": ["x", "y"], "t": DAYS[:2]}, index=[5, 6])
    frame.loc[6, column] = None
    with pytest.raises(PfaError, match=f"row 6: the event has no {role}"):
        Sample.from_events(frame, case="c", activity="a", time="t")


def test_a_wrong_name_lists_the_columns():
    with pytest.raises(PfaError, match="the columns are 'c', 'a'"):
        Sample.from_events(pd.DataFrame({"c": [1], "a": [2]}), case="id", activity="a")


SHUFFLED = pd.DataFrame(
    {
        "case": [1, 1, 1],
        "activity": ["Pay", "Ship", "Order"],
        "timestamp": [*DAYS[1::-1], "2024-01-01"],
    }
)
WORDS = [("Order", "Pay", "Ship")]


@pytest.mark.parametrize("backend", ["pyarrow", "numpy_nullable"])
@pytest.mark.parametrize("dates", [[], ["timestamp"]])
def test_a_frame_gives_what_its_file_gives(file, backend, dates):
    path = file("log.csv", SHUFFLED.to_csv(index=False))
    frame = pd.read_csv(path, dtype_backend=backend, parse_dates=dates)
    assert list(Sample.from_events(frame)) == list(read_sample(frame)) == WORDS
    assert learn(frame) == learn(read_sample(path))


def test_a_series_of_words_keeps_its_ids():
    assert Sample(pd.Series([["a"], ["b"], ["a", "b"]], index=[2, 3, 4])).ids == ["2", "3", "4"]


def test_a_column_of_activities_is_not_taken_for_words():
    with pytest.raises(PfaError, match=r"read_sample\(frame, activity='activity'\)"):
        learn(SHUFFLED.activity)


def test_events_with_their_attributes_are_not_taken_for_symbols():
    class Event(UserDict):  # hashable, as pm4py's
        def __hash__(self):
            return hash(tuple(self.items()))

    with pytest.raises(PfaError, match="convert_to_dataframe"):
        learn([[Event(row) for row in SHUFFLED.to_dict("records")]])


def test_a_frame_is_not_taken_for_the_word_of_its_columns():
    model = learn(SHUFFLED)
    for method in (model.log_probability, model.surprises, model.automaton.probability):
        with pytest.raises(PfaError, match="a frame is a sample"):
            method(SHUFFLED)


def test_a_series_of_weights_goes_by_its_ids():
    words, weights = pd.Series({"x": "a", "y": "b"}), pd.Series({"y": 9, "x": 1})
    for automaton in (learn(words, weights=weights).automaton, prefix_tree(words, weights=weights)):
        assert float(automaton.probability("a")) == pytest.approx(0.1)
