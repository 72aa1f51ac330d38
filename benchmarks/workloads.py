"""Inputs of any size for `everything.py`, none of which any setting was chosen on."""

import functools
from fractions import Fraction

import numpy as np
from automata.fa.dfa import DFA

import pfa_ext
from pfa_ext import SDFA, Grammar, Sample

ARITHMETIC = Grammar.from_string("""
    E -> E '+' T [1/4] | T [3/4]
    T -> T '*' F [1/5] | F [4/5]
    F -> '(' E ')' [1/5] | 'x' [1/2] | 'y' [3/10]
""")


@functools.cache
def graph(states, letters=3):
    """A random automaton, nearly all of it strongly connected."""
    return SDFA.random(states, [f"t{n}" for n in range(letters)], seed=states)


@functools.cache
def floats(states):
    return graph(states).to_float()


@functools.cache
def dense(arcs):
    """As many symbols as states."""
    return graph(int(arcs**0.5), int(arcs**0.5)).to_float()


@functools.cache
def chain(states):
    arcs = [(q, "ab"[q % 3 == 0], q + 1, 1) for q in range(states - 1)]
    return SDFA.from_arcs(arcs, final_weights={states - 1: 1}, initial_state=0)


@functools.cache
def tree(states):
    return pfa_ext.prefix_tree(words(states))


def arcs_of(automaton):
    weights = automaton.transition_weights
    return [(q, a, r, weights[q][a]) for q, r, a in automaton.iter_transitions()]


@functools.cache
def dfa(states):
    rng = np.random.default_rng(states)
    targets = rng.integers(states, size=(states, 2)).tolist()
    return DFA(
        states=set(range(states)),
        input_symbols={"a", "b"},
        transitions={q: dict(zip("ab", row, strict=True)) for q, row in enumerate(targets)},
        initial_state=0,
        final_states=set(np.flatnonzero(rng.random(states) < 0.5).tolist()),
    )


@functools.cache
def source():
    """A float automaton of 60 states and 12 letters, whose words have about 20 symbols."""
    return SDFA.random(60, "abcdefghijkl", density=0.5, seed=1).condition(".{8,}").to_float()


@functools.cache
def words(symbols):
    return source().sample(max(1, round(symbols / source().expected_length())), seed=symbols)


@functools.cache
def hidden_markov(symbols):
    """Words that no finite automaton gives, so that the model keeps growing with the sample."""
    rng, size = np.random.default_rng(0), symbols // 20
    moves, emissions = (rng.dirichlet(np.full(n, 0.15), 30).cumsum(axis=1) for n in (30, 16))
    state, columns = np.zeros(size, int), []
    for _ in range(20):
        columns.append((rng.random((size, 1)) > emissions[state, :-1]).sum(axis=1))
        state = (rng.random((size, 1)) > moves[state, :-1]).sum(axis=1)
    return Sample.from_codes(range(16), np.column_stack(columns).ravel(), np.arange(size + 1) * 20)


@functools.cache
def noise(symbols, tokens, exponent=0):
    """Words of ten independent tokens, under a Zipf law; with exponent 0 that is uniform."""
    rng, size = np.random.default_rng(0), symbols // 10
    law = rng.permutation(np.arange(1.0, tokens + 1) ** -exponent)
    codes = rng.choice(tokens, 10 * size, p=law / law.sum())
    return Sample.from_codes(range(tokens), codes, np.arange(size + 1) * 10)


@functools.cache
def vocabulary(symbols, tokens=10_000):
    """Words over many tokens, where each token has its own Zipf law of followers."""
    rng, size = np.random.default_rng(0), symbols // 10
    steps = rng.zipf(1.5, (size, 10)) % tokens
    for column in range(1, 10):
        steps[:, column] = (31 * steps[:, column - 1] + 997 * steps[:, column]) % tokens
    return Sample.from_codes(range(tokens), steps.ravel(), np.arange(size + 1) * 10)


@functools.cache
def long_word(symbols):
    return "".join(np.random.default_rng(0).choice(["ab", "abb", "c"], symbols // 2))


@functools.cache
def model(symbols):
    return pfa_ext.learn(words(symbols))


@functools.cache
def sentences(count):
    drawn = ARITHMETIC.sample(4 * count, seed=0)
    return Sample([word for word in drawn if len(word) <= 30][:count])


def sentence(length):
    return ("x+(y*x)*" * length)[: length // 8 * 8] + "x"


@functools.cache
def rules(count, exact=False):
    """A grammar with that many rules, ten to a nonterminal."""
    rng, size, lines = np.random.default_rng(count), max(1, count // 10), []
    weight = Fraction(1, 10) if exact else 0.1
    for parent in range(size):
        pairs = enumerate(rng.integers(size, size=(3, 2)))
        bodies = [f"N{left} 't{n}' N{right}" for n, (left, right) in pairs]
        bodies += [f"'t{n}'" for n in range(7)]
        lines.append(f"N{parent} -> " + " | ".join(f"{body} [{weight}]" for body in bodies))
    return Grammar.from_string("\n".join(lines))
