import io

import networkx as nx
import pytest

from pfa_ext.grammar import Grammar, Tree


def test_traffic_is_the_expected_uses_of_a_rule():
    # Each S has 2/3 children on average, so a derivation has 1 / (1 - 2/3) of them.
    graph = Grammar.from_string("S -> S S [1/3] | 'a' [2/3]").to_networkx()
    assert dict(graph.nodes(data="traffic")) == pytest.approx(
        {"S": 3, "S -> S S": 1, "S -> 'a'": 2}
    )
    assert graph.number_of_edges("S -> S S", "S") == 2
    assert graph.nodes["S -> S S"]["exact_weight"] == "1/3"
    nx.write_graphml(graph, io.BytesIO())


def test_a_grammar_of_infinite_expected_length_has_no_traffic():
    graph = Grammar.from_string("S -> S S [1/2] | 'a' [1/2]").to_networkx()
    assert not nx.get_node_attributes(graph, "traffic")


def test_a_tree_is_numbered_in_reading_order():
    graph = Tree.from_string("(S (A a) (S (A a) b))").to_networkx()
    assert [label for _, label in graph.nodes(data="label")] == list("SAaSAab")
    assert list(graph.edges) == [(0, 1), (0, 3), (1, 2), (3, 4), (3, 6), (4, 5)]
    nx.write_graphml(graph, io.BytesIO())
