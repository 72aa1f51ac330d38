"""Reading a picture back, as a viewer would."""

from xml.etree import ElementTree

from pfa_ext import SDFA, draw


def svg_lines(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def lines(model, **options):
    """Each line of text that the picture shows."""
    return svg_lines(draw(model, **options).draw(format="svg"))


def caption(picture):
    return " ".join(picture.graph["graph"].get("label", "").split())


def edges(picture):
    """Each labelled edge's attributes, by its label."""
    return {data["label"]: data for *_, data in picture.edges(data=True) if "label" in data}


def star(chances):
    """One transition for each symbol, each to a state of its own that stops."""
    arcs = [(0, symbol, n, chance) for n, (symbol, chance) in enumerate(chances.items(), 1)]
    return SDFA.from_arcs(arcs, final_weights={arc[2]: 1 for arc in arcs}, initial_state=0)
