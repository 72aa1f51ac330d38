import itertools

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from pfa_ext import SDFA, Grammar, draw
from pfa_ext.grammar import Tree
from tests.drawing.reading import lines, star
from tests.examples import E, G

PICTURES = {
    "large": (SDFA.random(200, ["open", "send the invoice", "close"], seed=2), {}),
    "word": (G, {"word": "aba"}),
    "comparison": (G, {"against": E}),
    "dollars": (star({"$\\x$": 1}), {}),
    "grammar": (Grammar.from_string("S -> A S [1/4] | [3/4]\nA -> 'a' [1]"), {}),
    "tree": (Tree.from_string("(S (NP she) (VP runs fast))"), {}),
}


@pytest.mark.parametrize(("model", "options"), PICTURES.values(), ids=PICTURES)
def test_axes_show_the_same_text_with_none_overlapping_or_cut_off(model, options):
    figure = FigureCanvasAgg(Figure(figsize=(12, 12))).figure
    ax = figure.add_subplot()
    assert draw(model, ax=ax, **options) is ax
    shown = [line for text in ax.texts for line in text.get_text().split("\n") if line.strip()]
    assert sorted(shown) == sorted(line for line in lines(model, **options) if line.strip())

    figure.set_size_inches(5, 4)  # text has to follow the figure
    figure.canvas.draw()
    boxes = [text.get_window_extent() for text in ax.texts if text.get_text()]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.corners())
