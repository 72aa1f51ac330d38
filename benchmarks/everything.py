"""Time, peak memory and growth of the API and the command line, on Linux.

Each row runs on a small input, a large one, and ten times that. Growth is the last time over
the one before: 10 is linear. Name words to run only the rows that hold them.
"""

import functools
import math
import tempfile
from collections import Counter
from fractions import Fraction
from operator import methodcaller
from pathlib import Path

import numpy as np
import pandas as pd
import sympy
import workloads as w
from harness import measure_call, measure_command, parser, print_table

import pfa_ext
from pfa_ext import SDFA, Grammar, Sample, WeightedDFA, drawing, queries, theory

FOLDER = tempfile.TemporaryDirectory()
CASES = []


def case(name, unit, large, prepare, run, small=None):
    """Add a row: `run(prepare(size))` is timed, at three sizes that are counted in `unit`."""
    CASES.append((name, unit, (small or max(1, large // 100), large, 10 * large), prepare, run))


def path(name):
    return Path(FOLDER.name) / name


def saved(make, ending):
    @functools.cache
    def prepare(size):
        file = path(f"{make.__name__}-{size}{ending}")
        pfa_ext.save(make(size), file, on_note=len)
        return file

    return prepare


def written(make, ending):
    @functools.cache
    def prepare(size):
        sample, file = make(size), path(f"{make.__name__}-{size}{ending}")
        events = [(n, symbol) for n, word in enumerate(sample) for symbol in word]
        event = '<event><string key="concept:name" value="{}"/></event>'.format
        texts = {
            ".txt": lambda: "".join(" ".join(map(str, word)) + "\n" for word in sample),
            ".fa": lambda: "".join(f">{n}\n{word}\n" for n, word in enumerate(sample)),
            ".csv": lambda: "case,activity\n" + "".join(f"{n},{a}\n" for n, a in events),
            ".xes": lambda: (
                "<log>"
                + "".join(f"<trace>{''.join(map(event, word))}</trace>" for word in sample)
                + "</log>"
            ),
        }
        file.write_text(texts[ending]())
        return file

    return prepare


def renamed(g):
    arcs = [(-q, symbol, -r, weight) for q, symbol, r, weight in w.arcs_of(g)]
    finals = {-q: weight for q, weight in g.final_weights.items()}
    return SDFA.from_arcs(arcs, final_weights=finals, initial_state=0)


def automata():
    pattern, other = [..., "t1", "t2", ...], w.floats(7)
    for kind, make, large, solvable in (
        ("exact", w.graph, 3000, 60),
        ("float", w.floats, 3000, 3000),
    ):

        def add(name, run, size=large, kind=kind, make=make):
            case(f"{name}, {kind}", "states", size, lambda n: make(n).copy(), run, small=10)

        for name in (
            "trim",
            "minimize",
            "to_exact",
            "to_float",
            "validate",
            "to_networkx",
            "__repr__",
        ):
            add(name, methodcaller(name))
        for name in ("total_mass", "normalize", "entropy", "expected_length", "expected_counts"):
            add(name, methodcaller(name), solvable)
        add("support", lambda g: g.support)
        case(
            f"==, {kind}",
            "states",
            large,
            lambda n, make=make: (make(n), renamed(make(n))),
            lambda pair: pair[0] == pair[1],
        )
        add("is_close", lambda g: g.is_close(g))
        add("most_probable(100)", methodcaller("most_probable", 100))
        add("probability_of", methodcaller("probability_of", pattern), solvable // 2)
        add("condition", methodcaller("condition", pattern), solvable // 2)
        add("to_matrices", methodcaller("to_matrices"), 60)
        add("kl_divergence", lambda g: pfa_ext.kl_divergence(g, w.graph(3)), solvable // 3)
        for order in (1, 2, 3, math.inf):
            add(
                f"distance, order {order}",
                lambda g, k=order: pfa_ext.distance(g, w.graph(3), k, tolerance=0.01),
                solvable // 6,
            )
        case(
            f"from_arcs, {kind}",
            "states",
            large,
            lambda n, make=make: (w.arcs_of(make(n)), make(n).final_weights),
            lambda x: SDFA.from_arcs(x[0], final_weights=x[1], initial_state=0),
        )
        case(
            f"from_networkx, {kind}",
            "states",
            large,
            lambda n, make=make: make(n).to_networkx(),
            SDFA.from_networkx,
        )
        for ending in (".json", ".att", ".sdfa", ".pm", ".graphml"):
            add(f"save {ending}", lambda g, e=ending: pfa_ext.save(g, path(f"out{e}"), on_note=len))
        for ending in (".json", ".att", ".sdfa"):
            case(f"load {ending}, {kind}", "states", large, saved(make, ending), pfa_ext.load)
    for make, unit in ((w.chain, "states"), (w.tree, "symbols"), (w.dense, "arcs")):
        for name in ("normalize", "minimize", "entropy", "expected_length"):
            case(f"{name}, {make.__name__}", unit, 10_000, make, methodcaller(name))
    case("SDFA.random", "states", 3000, int, lambda n: SDFA.random(n, "abc", seed=0))
    case("from_dfa", "states", 3000, w.dfa, SDFA.from_dfa)
    case(
        "to_bits, from_bits, encoding_size",
        "states",
        3000,
        w.graph,
        lambda g: SDFA.from_bits(g.to_bits(), g.input_symbols),
    )
    case("draw", "states", 3000, w.floats, lambda g: pfa_ext.draw(g, path("out.svg")))
    case(
        "draw, two compared",
        "states",
        3000,
        w.floats,
        lambda g: pfa_ext.draw(g, path("out.svg"), against=other),
    )
    case("to_dot", "states", 1000, w.floats, drawing.to_dot)
    for kind, g in (
        ("exact", SDFA.random(9, "abc", seed=0)),
        ("float", SDFA.random(9, "abc", seed=0).to_float()),
    ):
        for name in (
            "probability",
            "log_probability",
            "prefix_probability",
            "next_symbol_distribution",
        ):
            case(f"{name}, one word, {kind}", "symbols", 100_000, w.long_word, getattr(g, name))


def samples():
    large = 100_000
    for name, form in (("strings", str), ("lists", list)):
        case(
            f"Sample from {name}",
            "symbols",
            large,
            lambda n, form=form: list(map(form, w.words(n))),
            Sample,
        )
    case("Sample, iterated", "symbols", large, w.words, list)
    case("Sample.split", "symbols", large, w.words, methodcaller("split", 0.8, seed=0))
    for ending in (".txt", ".fa", ".csv", ".xes"):
        case(
            f"read_sample {ending}", "symbols", large, written(w.words, ending), pfa_ext.read_sample
        )
    case("SDFA.sample", "words", 10_000, int, lambda n: w.source().sample(n, seed=0))
    case(
        "SDFA.log_probabilities",
        "symbols",
        large,
        w.words,
        lambda s: w.source().log_probabilities(s),
        small=3000,
    )
    case("prefix_tree", "symbols", large // 3, w.words, pfa_ext.prefix_tree)
    case("estimate", "symbols", large, w.words, lambda s: pfa_ext.estimate(w.source(), s))
    case(
        "distance to a sample",
        "symbols",
        large // 10,
        w.words,
        lambda s: pfa_ext.distance(w.source(), s, math.inf),
    )
    for make, size in ((w.words, 10 * large), (w.hidden_markov, 10 * large), (w.vocabulary, large)):
        case(f"learn, {make.__name__}", "symbols", size, make, pfa_ext.learn, small=1000)
    case("learn, one word", "symbols", large, lambda n: [w.long_word(n)], pfa_ext.learn)
    case(
        "learn, max_states=12",
        "symbols",
        large,
        w.hidden_markov,
        functools.partial(pfa_ext.learn, max_states=12),
    )
    for method in ("alergia", "mdi", "ngram", "blend"):
        case(
            f"learn, {method}",
            "symbols",
            large // (5 if method == "mdi" else 1),
            w.words,
            functools.partial(pfa_ext.learn, method=method),
        )
    for name in ("log_probabilities", "bits_per_symbol", "anomaly_scores", "anomalies"):
        case(
            f"LearnedModel.{name}",
            "symbols",
            large,
            w.words,
            lambda s, name=name: getattr(w.model(10**5), name)(s),
        )
    case(
        "LearnedModel.surprises",
        "symbols",
        large,
        w.long_word,
        lambda word: w.model(10**5).surprises(word),
    )
    case("LearnedModel.smoothed", "symbols", large, w.model, methodcaller("smoothed"))
    case(
        "save a learned model",
        "symbols",
        large,
        w.model,
        lambda m: pfa_ext.save(m, path("out.json")),
    )
    case("load a learned model", "symbols", large, saved(w.model, ".json"), pfa_ext.load)


def query_learning():
    def reduced(n):
        return w.dfa(n), queries.reduce_dfa(w.dfa(n))

    case("reduce_dfa", "states", 3000, w.dfa, queries.reduce_dfa)
    case("recover_dfa", "states", 3000, reduced, lambda pair: queries.recover_dfa(pair[1]))
    case("verify_reduction", "states", 3000, reduced, lambda pair: queries.verify_reduction(*pair))
    for learner in (queries.learn_dfa, queries.sdfa_from_membership):
        case(
            learner.__name__,
            "states",
            300,
            w.dfa,
            lambda d, f=learner: f(d.accepts_input, "ab", equivalence=d),
        )
    for name, make in (("exact", w.graph), ("float", w.floats)):
        for kind in ("membership", "prefix"):
            case(
                f"learn_with_queries, {kind}, {name}",
                "states",
                100,
                make,
                lambda g, kind=kind: queries.learn_with_queries(queries.AutomatonOracle(g), kind),
            )
    case("complete_set", "states", 10, w.graph, queries.complete_set)
    case(
        "is_complete",
        "states",
        5,
        lambda n: (w.graph(n), queries.complete_set(w.graph(n))),
        lambda pair: queries.is_complete(*pair),
    )
    case(
        "learn_from_complete_set",
        "states",
        5,
        lambda n: (queries.AutomatonOracle(w.graph(n)), queries.complete_set(w.graph(n))),
        lambda pair: queries.learn_from_complete_set(*pair),
    )
    case(
        "round_to_grid, is_k_sdfa",
        "states",
        3000,
        w.graph,
        lambda g: queries.is_k_sdfa(queries.round_to_grid(g, 40), 40),
    )
    case(
        "learn_k_sdfa",
        "states",
        3,
        lambda n: queries.AutomatonOracle(queries.round_to_grid(w.graph(n), 10)),
        lambda teacher: queries.learn_k_sdfa(teacher, 10),
    )
    case(
        "return_pta",
        "1/ε²",
        1000,
        lambda n: n**-0.5,
        lambda epsilon: queries.return_pta(
            queries.AutomatonOracle(w.graph(5)), epsilon=epsilon, delta=0.05
        ),
    )
    case(
        "learn_by_enumeration",
        "words",
        10_000,
        lambda n: SDFA.random(1, "a", seed=0).sample(n, seed=0),
        queries.learn_by_enumeration,
    )
    case(
        "sample sizes",
        "1/ε",
        1000,
        lambda n: Fraction(1, n),
        lambda epsilon: [
            size(epsilon, 0.05)
            for size in (theory.angluin_sample_size, theory.dkw_sample_size, theory.l2_sample_size)
        ],
    )
    case(
        "best_identification_probability",
        "examples",
        30,
        int,
        lambda m: theory.best_identification_probability(20, m),
    )


def grammars():
    exact, rounded = w.ARITHMETIC, w.ARITHMETIC.to_float()
    for kind, is_exact, solvable in (("exact", True, 300), ("float", False, 3000)):

        def fresh(n, is_exact=is_exact):
            return Grammar(w.rules(n, is_exact).rules)

        case(
            f"Grammar.from_string, {kind}",
            "rules",
            3000,
            lambda n, fresh=fresh: str(fresh(n)),
            Grammar.from_string,
        )
        for name in (
            "termination_probability",
            "normalize",
            "expected_length",
            "entropy",
            "to_cnf",
            "to_networkx",
        ):
            case(f"Grammar.{name}, {kind}", "rules", solvable, fresh, methodcaller(name), small=30)
    for ending in (".json", ".pcfg"):
        case(
            f"save a grammar as {ending}",
            "rules",
            3000,
            w.rules,
            lambda g, e=ending: pfa_ext.save(g, path(f"out{e}")),
        )
        case(f"load a grammar from {ending}", "rules", 3000, saved(w.rules, ending), pfa_ext.load)
    for kind, g in (("exact", exact), ("float", rounded)):
        for name in ("probability", "log_probability", "prefix_probability", "parse"):
            case(
                f"Grammar.{name}, one word, {kind}",
                "symbols",
                32,
                w.sentence,
                getattr(g, name),
                small=8,
            )
        case(f"Grammar.expected_counts, {kind}", "words", 300, w.sentences, g.expected_counts)
    ambiguous = Grammar.from_string("S -> S S [0.3] | 'a' [0.7]")
    case("Grammar.parses", "trees", 300, int, lambda k: ambiguous.parses("a" * 15, k))
    case("Grammar.log_probabilities", "words", 3000, w.sentences, rounded.log_probabilities)
    case("Grammar.parse_all", "words", 3000, w.sentences, lambda s: list(rounded.parse_all(s)))
    case("Grammar.sample", "words", 10_000, int, lambda n: rounded.sample(n, seed=0))
    case(
        "Grammar.from_trees",
        "trees",
        1000,
        lambda n: [parse.tree for parse in rounded.parse_all(w.sentences(n))],
        Grammar.from_trees,
    )
    case("Grammar.from_sdfa", "states", 1000, w.graph, Grammar.from_sdfa)
    for name, options in (("probability_of", {}), ("approximate", {"conditional": True})):
        case(
            f"Grammar.{name}",
            "states",
            3,
            lambda n: SDFA.count_mod(set(rounded.terminals), n, symbols_to_count={"x"}),
            lambda d, name=name, options=options: getattr(rounded, name)(d, **options),
        )
    case("draw a grammar", "rules", 1000, w.rules, lambda g: pfa_ext.draw(g, path("out.svg")))
    case(
        "learn_grammar",
        "words",
        300,
        w.sentences,
        functools.partial(pfa_ext.learn_grammar, nonterminals=8),
        small=30,
    )
    case(
        "learn_grammar, given rules",
        "words",
        3000,
        w.sentences,
        functools.partial(pfa_ext.learn_grammar, start=rounded),
    )
    case(
        "select_grammar",
        "words",
        100,
        w.sentences,
        lambda s: pfa_ext.select_grammar(s, range(1, 7)),
        small=10,
    )


def others():
    def symbolic(n):
        p = sympy.Symbol("p", positive=True)
        arcs = [(q, "a", (q + 1) % n, p) for q in range(n)]
        return WeightedDFA.from_arcs(arcs, final_weights={0: 1}, initial_state=0)

    def distribution(n):
        return {
            word: Fraction(count, len(w.words(n))) for word, count in Counter(w.words(n)).items()
        }

    def frame(n):
        return pd.read_csv(written(w.words, ".csv")(n))

    def tensors(k):
        return np.full((k, k, k), 1 / k**2), np.full((k, 10), 0.1)

    truth = theory.Truth([[[1.0]]], [[0.5, 0.3, 0.2]])
    case("normalize, symbolic", "states", 5, symbolic, methodcaller("normalize"))
    case("subs", "states", 1000, symbolic, methodcaller("subs", {"p": "1/2"}))
    case("from_distribution", "symbols", 10_000, distribution, SDFA.from_distribution)
    case(
        "Sample.from_events",
        "symbols",
        100_000,
        frame,
        lambda f: Sample.from_events(f, case="case", activity="activity"),
    )
    case(
        "anomaly_threshold",
        "symbols",
        100_000,
        w.words,
        lambda s: w.model(10**5).anomaly_threshold(s),
        small=3000,
    )
    case("Grammar.from_tensors", "nonterminals", 3, tensors, lambda ab: Grammar.from_tensors(*ab))
    case(
        "Grammar.sample, one length",
        "symbols",
        30,
        int,
        lambda n: w.ARITHMETIC.sample(100, length=n + 1, seed=0),
        small=4,
    )
    case(
        "draw a tree",
        "symbols",
        32,
        lambda n: w.ARITHMETIC.parse(w.sentence(n)),
        lambda t: pfa_ext.draw(t, path("out.svg")),
        small=8,
    )
    case(
        "plot_anomaly_scores",
        "scores",
        10_000,
        np.random.default_rng(0).random,
        lambda s: drawing.plot_anomaly_scores(s, 0.99, path("out.png")),
    )
    case(
        "bayes_free_energy",
        "words",
        2,
        lambda n: ["ab"] * n,
        lambda s: theory.bayes_free_energy(s, 2),
    )
    case("measure_slope", "nonterminals", 1, int, lambda k: theory.measure_slope(truth, k, 0.1))


def commands():
    def add(line, unit, large, *inputs, small=None):
        def arguments(n):
            filled = iter([make(n) for make in inputs])
            parts = (next(filled) if part == "{}" else part for part in line.split())
            return ["-m", "pfa_ext", *map(str, parts)]

        case(f"pfa-ext {line.replace(' {}', '')}", unit, large, arguments, None, small)

    log, model, graph = written(w.words, ".csv"), saved(w.model, ".json"), saved(w.floats, ".json")
    text = written(w.sentences, ".txt")

    def grammar(_):
        pfa_ext.save(w.ARITHMETIC, path("arithmetic.json"))
        return path("arithmetic.json")

    add("learn {} -o out.json --draw out.svg", "symbols", 100_000, log)
    add("score {} {}", "symbols", 100_000, lambda _: model(100_000), log)
    add("sample {} -n {}", "words", 10_000, lambda _: model(100_000), int)
    add("show {}", "states", 3000, graph)
    add("draw {} -o out.svg", "states", 3000, graph)
    add("convert {} out.att", "states", 3000, graph)
    add("compare {} {}", "states", 300, graph, lambda _: graph(3))
    add("grammar learn {}", "words", 300, text, small=30)
    add("grammar select {} -k 6", "words", 100, text, small=10)
    add("grammar parse {} {}", "words", 3000, grammar, text)
    CASES.append(("pfa-ext verify", "run", (1,), lambda _: ["-m", "pfa_ext", "verify"], None))


def row(name, unit, sizes, prepare, run):
    def measure(size):
        argument = prepare(size)
        return measure_call(run, argument) if run else measure_command(argument, cwd=FOLDER.name)

    measure(sizes[0])  # imports and kernels are loaded once
    seconds, peaks = zip(*map(measure, sizes), strict=True)
    growth = seconds[-1] / seconds[-2] if len(sizes) > 1 else math.nan
    shown = " / ".join(f"{1000 * each:,.1f}" for each in seconds)
    return (
        name,
        " / ".join(f"{size:,}" for size in sizes) + f" {unit}",
        shown,
        round(peaks[-1]),
        round(growth, 1),
    )


def main():
    arguments = parser(__doc__)
    arguments.add_argument("words", nargs="*")
    wanted = arguments.parse_args().words
    for group in (automata, samples, query_learning, grammars, others, commands):
        group()
    chosen = [each for each in CASES if not wanted or any(word in each[0] for word in wanted)]
    print_table(
        ["operation", "sizes", "CPU ms", "peak MB", "growth"], (row(*each) for each in chosen)
    )


if __name__ == "__main__":
    main()
