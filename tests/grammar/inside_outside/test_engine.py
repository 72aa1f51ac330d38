import math
import tracemalloc
from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.special import gammaln, logsumexp

from pfa_ext.core.arrays import offsets_of
from pfa_ext.core.errors import LimitError
from pfa_ext.grammar.chart_rules import ChartRules
from pfa_ext.grammar.inside_outside import InsideOutside, engine, shards

both_contractions = pytest.mark.parametrize("dense", [True, False])


def chart_rules(size, lexical, binary=(), unary=()):
    tables = zip((lexical, binary, unary), (2, 3, 2), strict=True)
    return ChartRules(size, 0, *(np.array(rows, np.int32).reshape(-1, n) for rows, n in tables))


def full_rules(size, terminals):
    symbols = range(size)
    return chart_rules(size, [*product(symbols, range(terminals))], [*product(symbols, repeat=3)])


def over(rules, words, **options):
    codes = np.array([code for word in words for code in word], np.int32)
    return InsideOutside(rules, codes, offsets_of([len(word) for word in words]), **options)


def textbook(rules, log_weights, word):
    """The log inside value and the mean rule counts, by recursion over the top rule."""
    lexical, binary, unary = rules.lexical.tolist(), rules.binary.tolist(), rules.unary.tolist()

    @cache
    def visit(symbol, start, end):
        ways = [
            (rule, [])
            for rule, row in enumerate(lexical)
            if row == [symbol, word[start]] and end == start + 1
        ]
        ways += [
            (rule, [visit(left, start, split), visit(right, split, end)])
            for rule, (parent, left, right) in enumerate(binary, len(lexical))
            if parent == symbol
            for split in range(start + 1, end)
        ]
        ways += [
            (rule, [visit(child, start, end)])
            for rule, (parent, child) in enumerate(unary, len(lexical) + len(binary))
            if parent == symbol
        ]
        logs = [log_weights[rule] + sum(log for log, _ in parts) for rule, parts in ways]
        total, counts = np.logaddexp.reduce([-np.inf, *logs]), np.zeros(len(rules))
        for log, (rule, parts) in zip(logs, ways, strict=True):
            if log > -np.inf:
                counts += math.exp(log - total) * sum(part for _, part in parts)
                counts[rule] += math.exp(log - total)
        return total, counts

    return visit(rules.start, 0, len(word))


def random_rules(rng):
    """Rules with repeats, unary chains, and symbols that yield one terminal or none."""
    size = int(rng.integers(1, 12))
    lexical = rng.integers(0, (size, 2), (2 * size, 2))
    binary = rng.integers(0, (size // 2 + 1, size, size), (4 * size, 3))
    unary = [sorted(pair) for pair in rng.integers(0, size, (size, 2)).tolist() if len({*pair}) > 1]
    return chart_rules(size, lexical, binary, sorted(unary, reverse=True))


@pytest.fixture
def kinds(monkeypatch):
    """The names of the kinds of number that were swept."""
    seen, sweep = set(), engine.sweep

    def spy(kind, *arguments):
        seen.add(type(kind).__name__)
        sweep(kind, *arguments)

    monkeypatch.setattr(engine, "sweep", spy)
    return seen


@both_contractions
@pytest.mark.parametrize(("low", "high"), [(-3, 0), (-90, 0), (-400, 0), (-3000, 0), (0, 300)])
def test_values_and_counts_are_the_textbooks_for_weights_of_any_size(dense, low, high):
    rng, derived = np.random.default_rng(high - low), 0
    for _ in range(5):
        rules = random_rules(rng)
        logs = np.where(rng.random(len(rules)) < 0.1, -np.inf, rng.uniform(low, high, len(rules)))
        words = [rng.integers(0, 2, n).tolist() for n in (1, 1, 2, 2, 3, 3, 4, 5, 6, 9)]
        words += [[0, -1], [2, 0]]
        weights = rng.choice([0, 1e-3, 1, 7], len(words))
        expected = [textbook(rules, logs, word) for word in words]
        found, counts = over(rules, words, dense=dense).expectations_from_logs(logs, weights)
        assert found == pytest.approx([log for log, _ in expected], rel=1e-12, abs=1e-12)
        assert counts == pytest.approx(weights @ [n for _, n in expected], rel=1e-9, abs=1e-15)
        if low > -700:
            alone = over(rules, words, dense=dense).log_inside(np.exp(logs))
            assert alone == pytest.approx(found, rel=1e-12, abs=1e-12)
        derived += np.isfinite(found).sum()
    assert derived > 15


@pytest.mark.parametrize("size", [2, 5, 7, 13, 17])
def test_the_contractions_agree_at_every_edge_of_a_tile(size):
    rng = np.random.default_rng(size)
    rules, words = full_rules(size, 3), [rng.integers(0, 3, n) for n in range(1, 12)]
    weights = rng.random(len(rules))
    dense, sparse = (
        over(rules, words, dense=flag).expectations(weights, np.ones(11)) for flag in (True, False)
    )
    assert dense[0] == pytest.approx(sparse[0], rel=1e-12)
    assert dense[1] == pytest.approx(sparse[1], rel=1e-11)


def log_catalan(n):
    return gammaln(2 * n + 1) - gammaln(n + 1) - gammaln(n + 2)


def test_a_thousand_symbols_stay_in_plain_floats_and_in_one_lane(kinds):
    word = np.random.default_rng(0).integers(0, 2, 1000)
    [log] = over(full_rules(1, 2), [word]).log_inside(np.array([0.9, 0.09, 0.01]))
    leaves = np.log([0.9, 0.09])[word].sum()
    assert log == pytest.approx(log_catalan(999) + 999 * math.log(0.01) + leaves, rel=1e-13)
    assert kinds == {"Single"}


@both_contractions
def test_long_words_have_the_counts_of_a_binary_tree(dense, kinds):
    words = [[0] * n for n in (150, 149, 90, 3)]
    logs, counts = over(full_rules(1, 1), words, dense=dense).expectations([0.5, 1e-9], np.ones(4))
    lengths = np.array([150, 149, 90, 3])
    trees = log_catalan(lengths - 1) + (lengths - 1) * math.log(1e-9) + lengths * math.log(0.5)
    assert logs == pytest.approx(trees, rel=1e-13)
    assert counts == pytest.approx([392, 388], rel=1e-11)
    assert kinds == {"Eight"}


def test_a_symbol_far_below_its_neighbours_is_not_lost(kinds):
    """S -> A S | a with a tiny weight, beside X -> A X | a with weight 1."""
    rules = chart_rules(3, [(0, 0), (1, 0), (2, 0)], [(0, 2, 0), (1, 2, 1)])
    weights = np.array([1, 1, 1, 1e-3, 1])
    logs, counts = over(rules, [[0] * 1000, [0, 0]]).expectations(weights, np.ones(2))
    assert logs == pytest.approx([999 * math.log(1e-3), math.log(1e-3)], rel=1e-13)
    assert counts == pytest.approx([2, 0, 1000, 1000, 0], rel=1e-9)
    assert "Logs" in kinds


def test_tiny_weights_that_do_not_matter_need_no_logarithms(kinds):
    rules = full_rules(2, 1)
    logs = np.full(len(rules), -1000.0)
    logs[[0, 2]] = math.log(0.5)
    [log], counts = over(rules, [[0] * 12]).expectations_from_logs(logs, np.ones(1))
    assert log == pytest.approx(log_catalan(11) + 23 * math.log(0.5))
    assert counts == pytest.approx([12, 0, 11, *[0] * 7])
    assert kinds == {"Eight"}


def test_words_of_one_length_share_the_mass_of_their_tree_shapes():
    rng = np.random.default_rng(1)
    weights = np.append(rng.dirichlet(np.ones(2), 3), rng.dirichlet(np.ones(9), 3))
    logs = over(full_rules(3, 2), [*product(range(2), repeat=6)]).log_inside(weights)
    assert math.exp(logsumexp(logs)) == pytest.approx(42)


def test_results_do_not_depend_on_the_number_of_threads(monkeypatch):
    monkeypatch.setattr(shards, "_SHARD_STEPS", 1000)
    rng = np.random.default_rng(2)
    rules, words = full_rules(4, 3), [rng.integers(0, 3, n) for n in rng.integers(1, 15, 200)]
    weights = rng.random(len(rules))
    one, three = (over(rules, words, n_jobs=n).expectations(weights, np.ones(200)) for n in (1, 3))
    assert np.array_equal(one[0], three[0])
    assert np.array_equal(one[1], three[1])


def test_more_words_take_no_more_charts():
    rules, rng = full_rules(8, 2), np.random.default_rng(3)

    def peak(count):
        ready = over(rules, rng.integers(0, 2, (count, 30)), n_jobs=1)
        tracemalloc.start()
        ready.expectations(np.full(len(rules), 0.01), np.ones(count))
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(8)
    assert peak(400) < 1.5 * peak(8)


def test_a_word_too_long_for_memory_is_refused_with_the_limit():
    with pytest.raises(LimitError, match=r"100,000 symbols.*limit is 8,191"):
        over(full_rules(8, 1), [[0] * 100_000])


def test_no_words_and_no_binary_rules_are_no_trouble():
    rules = chart_rules(1, [(0, 0)])
    assert over(rules, []).expectations(np.ones(1), np.ones(0))[1].tolist() == [0]
    assert over(rules, [[0], [0, 0]]).log_inside(np.ones(1)).tolist() == [0, -np.inf]
