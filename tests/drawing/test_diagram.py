import inspect
import os
import random
import subprocess
import sys

import pytest
from automata.fa.dfa import DFA
from pygraphviz import AGraph

from pfa_ext import SDFA, PfaError, draw
from pfa_ext.drawing import diagram, layout, to_dot
from pfa_ext.drawing.fonts import has_fonts
from tests.drawing.reading import lines, star, svg_lines
from tests.examples import G

needs_fonts = pytest.mark.skipif(not has_fonts(), reason="this machine has no fonts")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="fontconfig decides on Linux")
AWKWARD = [
    "<s>",
    'a"b',
    "\\N",
    "注文",
    "a\\",
    "&amp;",
    "<b>x</b>",
    "{a|b}",
    "charset=",
    "%s",
    "$x$",
]


@pytest.mark.parametrize("name", AWKWARD)
def test_text_shows_as_typed(name):
    model = SDFA.from_arcs([(0, name, name, 1)], final_weights={name: 1}, initial_state=0)
    exported = AGraph().from_string(to_dot(model)).draw(format="svg", prog="dot")
    for shown in (lines(model), svg_lines(exported)):
        assert [line.removesuffix(": 1") for line in shown].count(name) == 2


def test_what_would_be_invisible_is_spelled_out():
    model = star({"": "1/4", " ": "1/4", "\n": "1/4", "\x00": "1/4"})
    assert {"'': 1/4", "' ': 1/4", "'\\n': 1/4", "\\x00: 1/4"} <= set(lines(model))


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("m.svg", b"<?xml"),
        ("m", b"<?xml"),
        pytest.param("m.PNG", b"\x89PNG", marks=needs_fonts),
        pytest.param("m.pdf", b"%PDF", marks=needs_fonts),
    ],
)
def test_the_ending_chooses_the_format(tmp_path, name, start):
    draw(G, tmp_path / name, word="ab")
    assert (tmp_path / name).read_bytes().startswith(start)


@linux_only
@pytest.mark.parametrize("name", ["m.png", "m.pdf"])
def test_a_picture_of_boxes_never_replaces_a_file(tmp_path, name):
    (tmp_path / name).write_text("old")
    with pytest.raises(PfaError, match=r"no font .* draw to \.svg"):
        draw(star({"\U0010fffd": 1}), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@linux_only
def test_svg_needs_no_font(tmp_path):
    (tmp_path / "fonts.conf").write_text("<fontconfig/>")
    script = (
        "from pfa_ext import SDFA, draw\n"
        "g = SDFA.from_distribution({'a': 1})\n"
        "draw(g, 'm.svg')\n"
        "draw(g, 'm.png')"
    )
    environment = os.environ | {"FONTCONFIG_FILE": str(tmp_path / "fonts.conf")}
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=environment, capture_output=True
    )
    assert "a: 1" in svg_lines((tmp_path / "m.svg").read_bytes())
    assert b"no font on this machine" in run.stderr
    assert not (tmp_path / "m.png").exists()


def test_bad_requests_name_the_mend(tmp_path, monkeypatch):
    with pytest.raises(PfaError, match=r"\.svg"):
        draw(G, tmp_path / "m.json")
    with pytest.raises(PfaError, match="cannot write"):
        draw(G, tmp_path / "absent" / "m.svg")
    with pytest.raises(PfaError, match="from_dfa"):
        draw(G.support)
    with pytest.raises(PfaError, match="neato"):
        G.show_diagram(layout_method="spring")
    monkeypatch.setattr(layout, "MAX_EDGES", 2)
    with pytest.raises(PfaError, match="lower the coverage"):
        draw(G)


def test_dot_text_holds_the_whole_model():
    exported = AGraph().from_string(to_dot(SDFA.random(200, "a", seed=0)))
    assert (len(exported), exported.number_of_edges()) == (201, 201)  # with the start's arrow


def test_a_whole_tangled_model_is_laid_out():
    assert len(draw(SDFA.random(150, "abc", seed=0), coverage=1)) == 151


def test_show_diagram_takes_what_the_host_takes(tmp_path):
    ours = inspect.signature(diagram.show_diagram).parameters
    for name, host in list(inspect.signature(DFA.show_diagram).parameters.items())[1:]:
        assert (ours[name].default, ours[name].kind) == (host.default, host.kind)
    state = random.getstate()
    placed = G.show_diagram(
        "ab", tmp_path / "g.svg", horizontal=False, reverse_orientation=True, fig_size=(3, 2)
    )
    assert isinstance(placed, AGraph)
    assert (placed.graph_attr["rankdir"], placed.graph_attr["size"]) == ("BT", "3, 2")
    assert "a: 1/2 #1" in svg_lines((tmp_path / "g.svg").read_bytes())
    assert random.getstate() == state


@pytest.mark.parametrize("method", ["neato", "twopi", "circo", "fdp", "sfdp"])
def test_each_of_the_hosts_layouts_works(method):
    assert "b: 1/3" in svg_lines(G.show_diagram(layout_method=method).draw(format="svg"))


def test_a_notebook_gets_a_picture_unless_the_model_is_vast(monkeypatch):
    assert "a: 1/2" in svg_lines(G._repr_mimebundle_()["image/svg+xml"].encode())
    monkeypatch.setattr(diagram, "NOTEBOOK_STATES", 1)
    assert list(G._repr_mimebundle_()) == ["text/plain"]
