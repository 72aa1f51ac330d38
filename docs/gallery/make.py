"""Draw the gallery from the project's own examples: `python docs/gallery/make.py`."""

from pathlib import Path

from automata.fa.dfa import DFA

import pfa_ext
from pfa_ext import SDFA, Grammar, draw, drawing
from pfa_ext.theory.slopes import figure_1

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "examples"

SENTENCES = """
S -> NP VP [1]
NP -> 'she' [3/10] | Det N [1/2] | NP PP [1/5]
VP -> V NP [7/10] | VP PP [3/10]
PP -> 'with' NP [1]
Det -> 'the' [2/3] | 'a' [1/3]
N -> 'comet' [1/2] | 'lens' [1/2]
V -> 'saw' [1]
"""


def orders() -> None:
    """The example log: its model, its strangest case, and the scores of old and new cases."""
    log = pfa_ext.read_sample(EXAMPLES / "orders.csv")
    model = pfa_ext.learn(log)
    draw(model, HERE / "orders.svg")
    draw(model, HERE / "word.svg", word=list(log)[model.anomaly_scores(log).argmax()])
    normal = pfa_ext.read_sample(EXAMPLES / "normal-orders.csv")
    cases = [*list(normal)[-60:], *pfa_ext.read_sample(EXAMPLES / "new-orders.csv")]
    scores, threshold = model.anomaly_scores(cases), model.anomaly_threshold(normal)
    drawing.plot_anomaly_scores(scores, threshold, HERE / "scores.svg")


def shop(pay: str, back: str, leave: str) -> SDFA:
    """A visit to a shop, with the given chances at the basket."""
    arcs = [
        ("shelf", "look", "shelf", "1/2"),
        ("shelf", "add", "basket", "1/4"),
        ("basket", "back", "shelf", back),
        ("basket", "pay", "done", pay),
    ]
    stops = {"shelf": "1/4", "basket": leave, "done": 1}
    return SDFA.from_arcs(arcs, final_weights=stops, initial_state="shelf")


def automata() -> None:
    """An exact automaton, a comparison, and the reduction of a DFA."""
    before, after = shop("1/2", "1/3", "1/6"), shop("3/4", "1/6", "1/12")
    draw(before, HERE / "automaton.svg")
    draw(before, HERE / "comparison.svg", against=after)
    even = DFA.count_mod({"a", "b"}, 2, symbols_to_count={"a"})
    draw(pfa_ext.reduce_dfa(even), HERE / "reduction.svg")


def grammars() -> None:
    """A grammar, a parse, and the learning of aⁿbⁿ."""
    grammar = Grammar.from_string(SENTENCES)
    draw(grammar, HERE / "grammar.svg")
    draw(grammar.parse(["she", "saw", "the", "comet", "with", "a", "lens"]), HERE / "tree.svg")
    words = Grammar.from_string("S -> 'a' S 'b' [1/2] | 'a' 'b' [1/2]").sample(300, seed=0)
    selection = pfa_ext.select_grammar(words, range(1, 7), n_jobs=1)
    drawing.plot_selection(selection, HERE / "selection.svg")
    drawing.plot_history(selection.best, HERE / "history.svg")


if __name__ == "__main__":
    orders()
    automata()
    grammars()
    figure_1(HERE / "figure-1.svg")
