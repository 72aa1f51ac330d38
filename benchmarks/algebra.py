"""The cost of exact normalisation against a bare solve, and how the algebra grows with size."""

import numpy as np
from flint import fmpq, fmpq_mat
from harness import parser, print_table, timed

from pfa_ext import SDFA, WeightedDFA, prefix_tree


def strongly_connected(states, weight, seed=0):
    """Return a ring with three random arcs a state. No row sums to one, and the mass is finite."""
    rng = np.random.default_rng(seed)
    targets = rng.integers(states, size=(states, 4))
    targets[:, 0] = (np.arange(states) + 1) % states
    numerators = rng.integers(1, 10, size=(states, 5)).tolist()
    arcs = [
        (state, symbol, target, weight(numerator))
        for state, row in enumerate(targets.tolist())
        for symbol, target, numerator in zip("abcd", row, numerators[state], strict=False)
    ]
    finals = {state: weight(row[4]) for state, row in enumerate(numerators)}
    return WeightedDFA.from_arcs(arcs, final_weights=finals, initial_state=0)


def against_flint(states, repeats):
    """Time `normalize`, and flint alone on the same system, already built."""
    automaton = strongly_connected(states, lambda numerator: f"{numerator}/37")
    system = fmpq_mat(states, states)
    for state in range(states):
        system[state, state] = 1
    for source, _, target, weight in automaton.table.arcs():
        system[source, target] -= fmpq(*weight.as_integer_ratio())
    finals = fmpq_mat(states, 1, [fmpq(*w.as_integer_ratio()) for w in automaton.table.finals])
    bare, solution = timed(lambda: system.solve(finals), repeats)
    ours, normal = timed(automaton.normalize, repeats)
    assert fmpq(*normal.probability("").as_integer_ratio()) == finals[0, 0] / solution[0, 0]
    return states, bare, ours, ours / bare


def tree_words(states):
    """Return random words whose prefix tree has about so many states."""
    rng = np.random.default_rng(0)
    words, prefixes = [], set()
    while len(prefixes) < states:
        words.append("".join(rng.choice(list("abcd"), rng.integers(5, 25))))
        prefixes.update(words[-1][:end] for end in range(len(words[-1]) + 1))
    return words


def operations(states):
    """Return the calls to time at one size, by name."""
    words = tree_words(states)
    tree, chain = prefix_tree(words), prefix_tree(["a" * (states - 1)])
    small = tree.minimize()
    floats = strongly_connected(states, lambda numerator: numerator / 37)
    stochastic = SDFA.random(states, "abcd", seed=0).to_float()
    return {
        "prefix_tree": lambda: prefix_tree(words),
        "exact normalize, tree": tree.normalize,
        "minimize, tree": tree.minimize,
        "minimize, chain": chain.minimize,
        "==, tree and its minimal form": lambda: tree == small,
        "float normalize, strongly connected": floats.normalize,
        "float entropy, random": stochastic.entropy,
    }


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--exact-states", type=int, default=1_000)
    arguments.add_argument("--states", type=int, default=100_000)
    arguments.add_argument("--repeats", type=int, default=3)
    options = arguments.parse_args()
    print_table(
        ["states", "flint solve, s", "exact normalize, s", "ratio"],
        [against_flint(options.exact_states, options.repeats)],
    )
    sizes = options.states // 10, options.states
    small, large = map(operations, sizes)

    def row(name):
        seconds = [timed(calls[name], options.repeats)[0] for calls in (small, large)]
        return name, *seconds, seconds[1] / seconds[0]

    print_table(["operation", *(f"{n:,} states, s" for n in sizes), "growth"], map(row, small))


if __name__ == "__main__":
    main()
