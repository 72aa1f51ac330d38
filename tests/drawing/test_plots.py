from fractions import Fraction
from types import SimpleNamespace

import pytest
from matplotlib.figure import Figure

from pfa_ext import PfaError
from pfa_ext.drawing import plot_anomaly_scores, plot_history, plot_selection, plot_slopes
from tests.drawing.reading import svg_lines


@pytest.fixture
def ax():
    return Figure().add_subplot()


def points(ax):
    return [line.get_xydata().tolist() for line in ax.lines]


def test_a_history_is_plotted_by_iteration(ax):
    assert points(plot_history(SimpleNamespace(history=[9, 7]), ax=ax)) == [[[1, 9], [2, 7]]]


def test_the_lowest_free_energy_is_marked(ax):
    plot_selection({3: 8.0, 1: 9.0, 2: SimpleNamespace(free_energy=5.0)}, ax=ax)
    assert points(ax) == [[[1, 9], [2, 5], [3, 8]], [[2, 5]]]


def test_only_scores_strictly_above_the_threshold_are_flagged(ax):
    assert points(plot_anomaly_scores([1, 2, 3], 2, ax=ax))[:2] == [[[1, 1], [2, 2]], [[3, 3]]]


def test_a_threshold_of_nan_is_refused(ax):
    with pytest.raises(PfaError, match="must be a number"):
        plot_anomaly_scores([1, 2, 3], float("nan"), ax=ax)


def test_measured_points_take_the_colour_of_their_line(ax):
    plot_slopes({"weak": {2: 12, 3: Fraction(51, 2)}}, {"weak": {2: 12.1}}, ax=ax)
    assert points(ax) == [[[2, 12], [3, 25.5]], [[2, 12.1]]]
    assert len({line.get_color() for line in ax.lines}) == 1


def test_a_plot_is_written_with_its_text_and_the_same_each_time(tmp_path):
    for name in "ab":
        plot_history([3, 2], tmp_path / f"{name}.svg")
    assert "iteration" in svg_lines((tmp_path / "a.svg").read_bytes())
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()


def test_nothing_to_plot_is_said(ax):
    with pytest.raises(PfaError, match="at least one number"):
        plot_history([], ax=ax)
