"""Seeded random targets."""

import random

from automata.fa.dfa import DFA

from pfa_ext import SDFA, WeightedDFA
from tests.examples import words_up_to

ALPHABETS = ["a", "ab", "abc", ("open", "close"), (1, 2, 10), (("x", 1), "y")]


def random_sdfa(seed, most_states=8):
    """Sparse or full, with zero finals; odd seeds have equal weights, so that rows look alike."""
    rng = random.Random(seed)
    alphabet, density = rng.choice(ALPHABETS), rng.choice([0.3, 0.6, 1.0])
    sdfa = SDFA.random(rng.randint(1, most_states), alphabet, density=density, seed=seed)
    return SDFA.from_dfa(sdfa.support) if seed % 2 else sdfa


def few_rows(states, alphabet, seed):
    """All transitions, equal weights, and nine finals in ten 0."""
    dfa = random_dfa(states, alphabet, seed, accepting=0.1)
    arcs = [(q, a, r, "1/8") for q, row in dfa.transitions.items() for a, r in row.items()]
    finals = dict.fromkeys({0, *dfa.final_states}, 1)
    return WeightedDFA.from_arcs(arcs, final_weights=finals, initial_state=0).normalize()


def random_dfa(states, alphabet, seed, accepting=0.5, density=1.0):
    rng = random.Random(seed)
    return DFA(
        states=set(range(states)),
        input_symbols=set(alphabet),
        transitions={
            q: {a: rng.randrange(states) for a in alphabet if rng.random() < density}
            for q in range(states)
        },
        initial_state=0,
        final_states={q for q in range(states) if rng.random() < accepting},
        allow_partial=density < 1,
    )


def small_dfa(seed):
    rng = random.Random(seed)
    alphabet = rng.choice([*ALPHABETS, "+-"][: 6 + seed % 2])
    return random_dfa(rng.randint(1, 6), alphabet, seed, density=rng.choice([0.7, 1.0]))


def minimal_size(dfa):
    """The states of the minimal complete DFA."""
    return len(dfa.to_complete().minify().to_complete().states)


EVEN = DFA.count_mod({"a", "b"}, 2, symbols_to_count={"a"})


def words_over(symbols, length):
    """Every word of at most `length` symbols, which may be of mixed types."""
    ordered = sorted(symbols, key=repr)
    return [[ordered[i] for i in word] for word in words_up_to(range(len(ordered)), length)]
