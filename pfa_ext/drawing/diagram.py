"""From a model to its picture: in a file, on matplotlib axes, in a notebook, or as DOT text."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any

import networkx as nx

from pfa_ext.core.alphabet import Word
from pfa_ext.core.errors import ArgumentError
from pfa_ext.core.files import PathLike
from pfa_ext.drawing.automata import automaton_picture
from pfa_ext.drawing.comparison import comparison_picture
from pfa_ext.drawing.dot import dot_text
from pfa_ext.drawing.grammars import grammar_picture, tree_picture
from pfa_ext.drawing.layout import lay_out
from pfa_ext.drawing.render import format_of, write_picture
from pfa_ext.drawing.style import Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pygraphviz import AGraph

NOTEBOOK_STATES = 50_000
"""The most states of a model that a notebook draws unasked."""


def draw(
    model: Any,
    path: PathLike | None = None,
    *,
    word: Word | None = None,
    coverage: float | None = None,
    against: Any = None,
    horizontal: bool | None = None,
    ax: Axes | None = None,
) -> Any:
    """Draw an automaton, a learned model, a grammar or a parse tree.

    Parameters
    ----------
    model
        Anything with `to_networkx()`, or the graph that it gave.
    path
        The file to write: `.svg`, `.png` or `.pdf`.
    word
        A word whose path through an automaton is highlighted.
    coverage
        The share of the traffic to show; 1 is everything. The default is what fits a page.
    against
        A second automaton: the picture then shows where the two differ most.
    horizontal
        Whether the picture runs left to right. The default is whichever fits a page better.
    ax
        Matplotlib axes to draw on.

    Returns
    -------
    `ax` where it is given, else a laid-out `pygraphviz.AGraph`, which a notebook displays.

    >>> from pfa_ext import SDFA
    >>> g = SDFA.from_arcs([(0, "a", 0, "2/3")], final_weights={0: "1/3"}, initial_state=0)
    >>> b"a: 2/3" in draw(g).draw(format="svg")
    True
    """
    if path is not None:
        format_of(path)
    picture = picture_of(model, word=word, coverage=coverage, against=against)
    if horizontal is not None:
        picture.graph["graph"]["rankdir"] = "LR" if horizontal else "TB"
    if ax is None:
        layout = lay_out(picture)
    else:
        from pfa_ext.drawing.axes import draw_on_axes

        layout = draw_on_axes(picture, ax)
    if path is not None:
        write_picture(layout, path)
    return layout.placed if ax is None else ax


def picture_of(
    model: Any, *, word: Word | None = None, coverage: float | None = None, against: Any = None
) -> Picture:
    """Return what `draw` shows, as a networkx graph whose attributes are Graphviz's."""
    graph = _graph_of(model)
    kind = graph.graph["kind"]
    if word is not None and (kind != "automaton" or against is not None):
        raise ArgumentError(
            "a word's path is drawn on one automaton; for a grammar, draw grammar.parse(word)"
        )
    if against is not None:
        return comparison_picture(graph, _graph_of(against), coverage)
    if kind == "automaton":
        return automaton_picture(graph, word, coverage)
    return (grammar_picture if kind == "grammar" else tree_picture)(graph, coverage)


def _graph_of(model: Any) -> Any:
    graph = model.to_networkx() if hasattr(model, "to_networkx") else model
    if isinstance(graph, nx.DiGraph) and graph.graph.get("kind") in (
        "automaton",
        "grammar",
        "tree",
    ):
        return graph
    raise ArgumentError(
        f"cannot draw a {type(model).__name__}; pass a weighted automaton (SDFA.from_dfa makes "
        "one of a DFA), a learned model, a grammar or a parse tree"
    )


def to_dot(model: Any) -> str:
    """Write the whole of a model, however large, in Graphviz's DOT language."""
    graph = copy.copy(_graph_of(model))
    graph.graph = graph.graph | {"sequences": None}  # weights, not a process map's percentages
    picture = picture_of(graph, coverage=1)
    picture.graph["graph"].setdefault("rankdir", "LR")
    return dot_text(picture)


def show_diagram(
    model: Any,
    input_str: Word | None = None,
    path: PathLike | None = None,
    *,
    layout_method: str = "dot",
    horizontal: bool = True,
    reverse_orientation: bool = False,
    fig_size: tuple[float, ...] | None = None,
    font_size: float = 14.0,
    arrow_size: float = 0.85,
    state_separation: float = 0.5,
    coverage: float | None = None,
) -> AGraph:
    """Draw a model with the arguments and the result of automata-lib's `show_diagram`."""
    picture = picture_of(model, word=input_str, coverage=coverage)
    direction = "LR" if horizontal else "TB"
    settings = picture.graph["graph"]
    settings["rankdir"] = direction[::-1] if reverse_orientation else direction
    settings["ranksep"] = state_separation
    if fig_size is not None:
        settings["size"] = ", ".join(map(str, fig_size))
    picture.graph["node"]["fontsize"] = font_size
    picture.graph["edge"] |= {"fontsize": font_size, "arrowsize": arrow_size}
    layout = lay_out(picture, layout_method)
    if path is not None:
        write_picture(layout, path)
    return layout.placed


def notebook_bundle(model: Any) -> dict[str, str]:
    """Return what a notebook displays: the default picture, and one line in place of the repr."""
    states = len(getattr(getattr(model, "automaton", model), "states", ()))
    name = type(model).__name__
    if states > NOTEBOOK_STATES:
        return {"text/plain": f"<{name} of {states:,} states; pfa_ext.draw shows its busiest part>"}
    return {"image/svg+xml": draw(model).draw(format="svg").decode(), "text/plain": f"<{name}>"}
