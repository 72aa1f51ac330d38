"""The E-step against torch-struct and dgemm, on two cores, and with sparse grammars."""

import os
import time
from itertools import groupby, product

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # numpy reads this once, as it is imported

import numpy as np
from harness import parser, print_table, timed

import pfa_ext
from pfa_ext.grammar.chart_rules import ChartRules
from pfa_ext.grammar.compiled_form import RuleExpectations
from pfa_ext.grammar.inside_outside import InsideOutside

# Johnson's `io` and torch-struct agree on these, by the number of EM steps.
CROSS_CHECK = {0: -441.2398018182, 1: -375.3240502565, 5: -361.2176961322}
SPARSE = [("gum.lt", "tags/gum-bench1000.txt"), ("g6.lt", "rna/trna.fa")]


def first(sample, count):
    return sample.select(np.arange(min(count, len(sample))))


def cross_check(data):
    grammar = pfa_ext.load(data / "crosscheck/grammar.pcfg")
    sample = pfa_ext.read_sample(data / "crosscheck/sentences.txt")
    for steps, expected in CROSS_CHECK.items():
        if steps:
            fit = pfa_ext.learn_grammar(sample, start=grammar, method="em", max_iterations=steps)
        found = fit.log_likelihood if steps else grammar.log_probabilities(sample).sum()
        yield steps, f"{found:.10f}", f"{expected:.10f}", str(abs(found - expected) < 1e-8)


def dense_step(sample, size, n_jobs):
    """Return one E-step as a function. Repeated sentences are not merged, as no peer does that."""
    terminals = len(sample.alphabet)
    lexical = np.array([*product(range(size), range(terminals))], np.int32)
    binary = np.array([*product(range(size), repeat=3)], np.int32)
    rules = ChartRules(size, 0, lexical, binary, np.empty((0, 2), np.int32))
    rng = np.random.default_rng(0)
    rows = [rng.dirichlet(np.ones(width), size) / 2 for width in (terminals, size**2)]
    weights, ones = np.append(*rows), np.ones(len(sample))
    charts = InsideOutside(rules, sample.codes, sample.offsets, n_jobs)
    counts = charts.expectations(weights, ones)[1]
    assert np.isclose(counts.sum(), np.sum(2 * sample.lengths - 1))
    return lambda: charts.expectations(weights, ones)


def peer_step(sample, size):
    """Return torch-struct's E-step, with K preterminals too, on batches of equal length."""
    import torch
    from torch_struct import SentCFG

    torch.set_num_threads(1)
    torch.manual_seed(0)
    torch.distributions.Distribution.set_default_validate_args(False)
    shapes = (size, len(sample.alphabet)), (size, 4 * size**2), (size,)
    terms, rules, roots = (
        torch.randn(shape, dtype=torch.float64).log_softmax(-1).requires_grad_() for shape in shapes
    )
    words = sorted(map(sample.alphabet.encode, sample), key=len)
    batches = [torch.tensor(list(group)) for _, group in groupby(words, len)]

    def step():
        for batch in batches:
            binary = rules.view(size, 2 * size, 2 * size).expand(len(batch), -1, -1, -1)
            potentials = terms.T[batch], binary, roots.expand(len(batch), -1)
            SentCFG(potentials).partition.sum().backward()

    return step


def dgemm_rate(size=1000):
    a, b = np.random.default_rng(0).random((2, size, size))
    return 2 * size**3 / timed(lambda: a @ b, 5)[0]


def dense_rows(sample, sizes, repeats):
    n, dgemm = sample.lengths, dgemm_rate()
    spans, splits = np.sum(n * (n - 1) / 2), np.sum((n**3 - n) / 6)
    for size in sizes:
        ours = timed(dense_step(sample, size, 1), repeats)[0]
        one, two = (
            timed(dense_step(sample, size, jobs), repeats, time.perf_counter)[0] for jobs in (1, 2)
        )
        peer = timed(peer_step(sample, size), 2 if size <= 10 else 1)[0]
        flops = 6 * (spans * size**3 + splits * size**2) / ours
        share = f"{flops / dgemm:.0%} of {dgemm / 1e9:.0f}"
        yield size, len(n) / ours, len(n) / peer, peer / ours, flops / 1e9, share, one / two


def sparse_row(data, grammar_name, sample_name, count, repeats):
    grammar = pfa_ext.load(data / "grammars" / grammar_name)
    sample = first(pfa_ext.read_sample(data / sample_name), count)
    weights, ones = grammar.table.vector.astype(float), np.ones(len(sample))
    charts = RuleExpectations(grammar, sample, n_jobs=1)
    derived = int(np.isfinite(charts.expectations(weights, ones)[0]).sum())
    seconds = timed(lambda: charts.expectations(weights, ones), repeats)[0]
    return grammar_name, len(grammar.rules), len(sample), derived, derived / seconds


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--sizes", type=int, nargs="*", default=[4, 10, 20, 30])
    arguments.add_argument("--sequences", type=int, default=10**6, help="use only the first ones")
    arguments.add_argument("--repeats", type=int, default=5)
    options = arguments.parse_args()
    data, count, repeats = options.data, options.sequences, options.repeats
    if data is None:
        arguments.error("--data is needed")
    print_table(["EM steps", "log-likelihood", "peers", "within 1e-8"], cross_check(data))
    sample = first(pfa_ext.read_sample(data / "tags/ewt-bench1000.txt"), count)
    header = ["K", "sentences/s", "torch-struct", "ratio", "GFLOP/s", "dgemm", "two cores / one"]
    print_table(header, dense_rows(sample, options.sizes, repeats))
    print_table(
        ["grammar", "rules", "sequences", "derivable", "derivable sequences/s"],
        (sparse_row(data, *names, count, min(repeats, 2)) for names in SPARSE),
    )


if __name__ == "__main__":
    main()
