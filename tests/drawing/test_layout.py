import pytest

from pfa_ext import SDFA
from pfa_ext.drawing import picture_of
from pfa_ext.drawing.boxed import with_boxed_labels
from pfa_ext.drawing.layout import Spline, lay_out, numbers
from tests.examples import G


@pytest.mark.parametrize("seed", range(8))
def test_each_box_lies_on_an_arrow_from_its_source_to_its_target(seed):
    picture = picture_of(SDFA.random(5, "abc", seed=seed))
    layout = lay_out(with_boxed_labels(picture))
    halves = {}
    for tail, head, _, place in layout.edges():
        if tail != "start":
            box, state = (tail, head) if tail.startswith("t") else (head, tail)
            tip = Spline.parse(place["pos"]).tip
            halves.setdefault(box, {})["source" if tip is None else "target"] = state
            if tip is not None:  # the arrow points at the state, not at the box
                node = layout.placed.get_node(state).attr
                size = 72 * numbers(f"{node['width']},{node['height']}")
                assert (abs(tip - numbers(node["pos"])) <= size / 2 + 6).all()
    read = [(h["source"], h["target"], layout.picture.nodes[t]["label"]) for t, h in halves.items()]
    assert sorted(read) == sorted(edge for edge in picture.edges(data="label") if edge[2])


def test_labels_go_in_boxes_only_where_a_line_would_cross_one():
    picture = picture_of(G)
    assert len(lay_out(picture).picture) == len(picture)
    picture.add_edge("q0", "q0", label="a second loop")  # Graphviz draws it through the first
    picture.graph["graph"]["rankdir"] = "LR"
    assert len(lay_out(picture).picture) == len(picture) + 3


def test_the_direction_follows_the_page():
    picture = picture_of(SDFA.from_distribution({"abcdef": 1}))
    wide, tall = (lay_out(picture, page=page).extent for page in [(900, 100), (100, 900)])
    assert wide[0] > wide[1]
    assert tall[0] < tall[1]
