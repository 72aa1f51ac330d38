"""How often default settings recover a known grammar from 2,000 of its strings."""

import math
from statistics import median
from unittest import mock

from harness import parser, print_table

from pfa_ext import Grammar, learn_grammar
from pfa_ext.grammar.training.objective import Objective

GRAMMARS = {
    "aⁿbⁿ": "S -> 'a' S 'b' [1/2] | [1/2]",
    "brackets": "S -> '(' S ')' S [3/10] | [7/10]",
    "palindromes": "S -> 'a' S 'a' [3/10] | 'b' S 'b' [3/10] | 'a' 'a' [1/5] | 'b' 'b' [1/5]",
    "arithmetic": """
        E -> E '+' T [3/10] | T [7/10]
        T -> '(' E ')' [1/5] | 'x' [1/2] | 'y' [3/10]
    """,
    "clauses": """
        S -> NP VP [1]
        NP -> 'd' 'n' [3/5] | 'd' 'n' PP [1/5] | 'n' [1/5]
        VP -> 'v' [3/10] | 'v' NP [7/10]
        PP -> 'p' NP [1]
    """,
}
MARGIN = 0.02  # bits a symbol, where each word's end counts as one


def trial(truth, seed):
    """Return the excess on fresh strings, the nonterminals used, and the E-steps spent."""
    train, fresh = (truth.sample(2000, seed=2 * seed + part) for part in (0, 1))
    with mock.patch.object(Objective, "expect", autospec=True, side_effect=Objective.expect) as spy:
        fit = learn_grammar(train, nonterminals=8, seed=seed, n_jobs=1)
    nats = truth.log_probabilities(fresh).sum() - fit.grammar.log_probabilities(fresh).sum()
    symbols = sum(len(word) + 1 for word in fresh)
    return nats / math.log(2) / symbols, fit.nonterminals_used, spy.call_count


def row(name, seeds):
    truth = Grammar.from_string(GRAMMARS[name])
    excess, used, steps = zip(*(trial(truth, seed) for seed in range(seeds)), strict=True)
    recovered = f"{sum(bits <= MARGIN for bits in excess)} of {seeds}"
    return name, recovered, max(excess), " ".join(map(str, used)), median(steps)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--seeds", type=int, default=10)
    arguments.add_argument("--grammars", nargs="*", choices=GRAMMARS, default=list(GRAMMARS))
    options = arguments.parse_args()
    header = ["grammar", f"within {MARGIN} bits", "worst excess", "nonterminals", "median E-steps"]
    print_table(header, (row(name, options.seeds) for name in options.grammars))


if __name__ == "__main__":
    main()
