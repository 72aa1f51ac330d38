import io
import pickle
from fractions import Fraction

import networkx as nx
import pytest
import sympy

from pfa_ext import SDFA, UNKNOWN, PfaError, WeightedDFA
from tests.examples import E, G, path_weight, words_up_to

P = sympy.Symbol("p", positive=True)
HUGE = Fraction(10**5000 + 1, 3)


def weighted(arcs, finals, initial=0, **options):
    return WeightedDFA.from_arcs(arcs, final_weights=finals, initial_state=initial, **options)


MODELS = {
    "exact": G,
    "float": SDFA.random(6, "ab", seed=1).to_float(),
    "symbolic": weighted([(0, "a", 0, P), (0, "b", 1, "1/3")], {1: 1 - P}),
    "irrational": weighted([(0, "a", 1, sympy.sqrt(2))], {1: 1}),
    "unused": weighted([], {0: 1}, states={0, 7}, input_symbols={"z", 3, ("t", 1), UNKNOWN}),
    "labels": weighted(
        [((0, 1), ("a",), 1, 2), ((0, 1), "('a',)", "x", 3), (1, 1, "x", 5), (1, "1", "x", 7)],
        {"x": 1, frozenset({1}): 2},
        (0, 1),
    ),
    "past floats": weighted([(0, "a", 1, HUGE), (0, "b", 1, 1 / HUGE)], {1: 1}),
    "infinite mass": weighted([(0, "a", 0, 2)], {0: 1}),
    "no mass": weighted([(0, "a", 0, 1)], {}),
}


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_the_graph_holds_the_whole_automaton(model):
    graph = pickle.loads(pickle.dumps(model.to_networkx().copy()))
    assert type(graph) is nx.MultiDiGraph
    back = type(model).from_networkx(graph)
    assert back.input_parameters == model.input_parameters
    assert back.table.kind is model.table.kind
    nx.write_graphml(graph, io.BytesIO())


def test_exact_weights_and_unused_symbols_survive_graphml():
    model = weighted(
        [("p", "1", "q", "1/3"), ("p", "<s>", "q", "1/7"), ("q", "1", "p", "2/3")],
        {"q": "1/3"},
        "p",
        input_symbols={"1", "<s>", "unused"},
    )
    graph = nx.parse_graphml("\n".join(nx.generate_graphml(model.to_networkx())))
    assert WeightedDFA.from_networkx(graph).input_parameters == model.input_parameters


def test_networkx_algorithms_read_the_weights():
    graph = G.to_networkx()
    assert nx.to_numpy_array(graph).tolist() == [[1 / 2, 1 / 3], [0, 0]]
    assert nx.shortest_path_length(graph, 0, 1, weight="weight") == 1 / 3
    assert sum(nx.pagerank(graph).values()) == pytest.approx(1)


def test_traffic_is_the_expected_number_of_visits():
    # v0 = 1 + 2/3 v0 + 1/2 v1 and v1 = v0 / 3
    graph = E.to_networkx()
    assert dict(graph.nodes(data="traffic")) == pytest.approx({0: 6, 1: 2})
    assert graph.edges[0, 0, "b"]["traffic"] == pytest.approx(4)
    assert graph.graph["stochastic"]


def test_the_traffic_of_any_weights_is_that_of_their_distribution():
    model = weighted([(0, "a", 1, 2), (0, "b", 1, 3), (1, "a", 2, 5), (0, "c", 3, 9)], {1: 1, 2: 2})
    weights = {word: path_weight(model, word) for word in words_up_to("abc", 2)}
    longer = sum(w for word, w in weights.items() if len(word) == 2) / sum(weights.values())
    graph = model.to_networkx()
    assert dict(graph.nodes(data="traffic")) == pytest.approx({0: 1, 1: 1, 2: longer, 3: 0})
    assert not graph.graph["stochastic"]


def test_an_edited_weight_counts():
    graph = G.to_networkx()
    graph.edges[0, 1, "b"]["weight"] = 0.25
    assert WeightedDFA.from_networkx(graph).weight("b") == 0.25
    with pytest.raises(PfaError, match="state 0 sum"):
        SDFA.from_networkx(graph)


def test_a_graph_written_by_hand_is_read_or_told_what_it_lacks():
    graph = nx.MultiDiGraph()
    graph.add_edge("p", "p", weight="1/2")
    with pytest.raises(PfaError, match="initial=True"):
        SDFA.from_networkx(graph)
    graph.add_node("p", initial=True, final_weight="1/2")
    with pytest.raises(PfaError, match="from 'p' to 'p' needs"):
        SDFA.from_networkx(graph)
    graph.edges["p", "p", 0]["symbol"] = "a"
    assert SDFA.from_networkx(graph).probability("a") == Fraction(1, 4)


@pytest.mark.parametrize(("letter", "marked"), [("1/2", {"+": 0, "-": 1}), ("1/3", {})])
def test_signs_are_marked_on_the_shape_of_the_reduction_alone(letter, marked):
    arcs = [(0, "a", 1, letter), (1, "a", 0, "1/2"), (0, "+", 2, "1/2"), (1, "-", 2, "1/2")]
    edges = weighted(arcs, {2: 1}).to_networkx().edges(keys=True, data="sign")
    assert {symbol: sign for _, _, symbol, sign in edges if sign is not None} == marked
