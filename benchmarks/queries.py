"""Learning from queries: `learn_dfa` beside AALpy's L* and KV, and weighted targets.

All three DFA learners get the same target and a teacher that knows it; times include that teacher.
"""

import random

from aalpy.learning_algs import run_KV, run_Lstar
from aalpy.oracles import PerfectKnowledgeEqOracle
from aalpy.SULs import AutomatonSUL
from aalpy.utils import generate_random_dfa
from automata.fa.dfa import DFA
from harness import parser, print_table, timed

from pfa_ext import SDFA
from pfa_ext.queries import AutomatonOracle, learn_dfa, learn_with_queries

LETTERS = ["a", "b", "c", "d"]


def plain(machine):
    """Return AALpy's DFA as automata-lib's."""
    return DFA(
        states={state.state_id for state in machine.states},
        input_symbols=set(LETTERS),
        transitions={
            state.state_id: {a: to.state_id for a, to in state.transitions.items()}
            for state in machine.states
        },
        initial_state=machine.initial_state.state_id,
        final_states={state.state_id for state in machine.states if state.is_accepting},
    )


def peer(name, run, machine, target):
    system = AutomatonSUL(machine)
    teacher = PerfectKnowledgeEqOracle(LETTERS, system, machine)
    seconds, (learned, info) = timed(
        lambda: run(LETTERS, system, teacher, "dfa", return_data=True, print_level=0)
    )
    assert plain(learned) == target
    return name, seconds, info["queries_learning"], info["learning_rounds"]


def ours(name, target, equivalence, **options):
    rounds = []
    seconds, learned = timed(
        lambda: learn_dfa(
            target.accepts_input,
            LETTERS,
            equivalence,
            on_round=lambda turn: rounds.append(turn.counts),
            **options,
        )
    )
    assert learned == target
    return name, seconds, rounds[-1]["membership"], len(rounds)


def shortest_difference(target):
    """Return an equivalence function such as a user would write."""

    def counterexample(hypothesis):
        queue = [(target.initial_state, hypothesis.initial_state, "")]
        seen = {queue[0][:2]}
        for left, right, word in queue:
            if (left in target.final_states) != (right in hypothesis.final_states):
                return word
            for letter in LETTERS:
                pair = target.transitions[left][letter], hypothesis.transitions[right][letter]
                if pair not in seen:
                    seen.add(pair)
                    queue.append((*pair, word + letter))
        return None

    return counterexample


def dfa_rows(states, accepting):
    machine = generate_random_dfa(states, LETTERS, num_accepting_states=accepting)
    target = plain(machine)
    yield ours("learn_dfa, given the DFA", target, target)
    yield ours("learn_dfa, given a function", target, shortest_difference(target))
    yield ours("learn_dfa, probes=0", target, target, probes=0)
    yield peer("AALpy L*", run_Lstar, machine, target)
    yield peer("AALpy KV", run_KV, machine, target)


def few_rows(states, letters, rows=4):
    """Return a target whose states share a few distributions, so that one step tells little."""
    shares = [[random.randint(1, 9) for _ in range(len(letters) + 1)] for _ in range(rows)]
    arcs, finals = [], {}
    for state in range(states):
        *weights, stop = row = random.choice(shares)
        finals[state] = f"{stop}/{sum(row)}"
        for letter, weight in zip(letters, weights, strict=True):
            arcs.append((state, letter, random.randrange(states), f"{weight}/{sum(row)}"))
    return SDFA.from_arcs(arcs, final_weights=finals, initial_state=0).minimize()


def weighted_row(target, kind):
    teacher = AutomatonOracle(target)
    seconds, learned = timed(lambda: learn_with_queries(teacher, kind))
    assert learned == target
    size, letters = len(target.states), len(target.input_symbols)
    return size, letters, kind, seconds, teacher.counts[kind], teacher.counts["equivalence"]


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--states", type=int, default=1000)
    arguments.add_argument("--accepting", type=int, help="accepting states; half by default")
    options = arguments.parse_args()
    random.seed(0)
    print_table(
        ["learner", "CPU s", "membership queries", "equivalence queries"],
        dfa_rows(options.states, options.accepting or options.states // 2),
    )
    targets = [few_rows(options.states // 5, LETTERS), few_rows(options.states * 5 // 4, "ab")]
    print_table(
        ["states", "letters", "kind", "CPU s", "value queries", "equivalence queries"],
        (weighted_row(target, kind) for target in targets for kind in ("membership", "prefix")),
    )


if __name__ == "__main__":
    main()
