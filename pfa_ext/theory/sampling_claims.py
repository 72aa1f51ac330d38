"""The claims of de la Higuera and Oncina (2004) on distances and on learning from examples."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from fractions import Fraction

from pfa_ext.automaton.distance import distance
from pfa_ext.automaton.estimation import prefix_tree
from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.core.bounds import angluin_radius_squared, dkw_sample_size
from pfa_ext.queries import (
    identification_rates,
    learn_by_enumeration,
    maximum_likelihood,
    two_word_family,
)
from pfa_ext.theory.approximation import expected_squared_l2_error
from pfa_ext.theory.claims import Claim, Finding, Verdict
from pfa_ext.theory.identification import (
    best_identification_probability,
    identification_bound,
    identification_limit,
    two_word_language,
)
from pfa_ext.theory.instances import geometric, running_example, words_up_to


def _distances() -> Finding:
    """Hold each distance against its definition, summed over the short words."""
    first, second, depth = geometric(Fraction(1, 2)), geometric(Fraction(1, 3)), 120
    words = words_up_to("a", depth - 1)
    gaps = [abs(Fraction(first.probability(word) - second.probability(word))) for word in words]
    tail = first.prefix_probability("a" * depth) + second.prefix_probability("a" * depth)
    found = {order: distance(first, second, order) for order in (1, 2, 3, 4)}
    largest = distance(first, second, math.inf)
    sums_agree = all(
        d.power is not None and 0 <= d.power - sum(gap**order for gap in gaps) <= tail
        for order, d in found.items()
    )
    values = ", ".join(f"d{order} = {d}" for order, d in found.items())
    return Finding(
        sums_agree and largest.lower == largest.upper == max(gaps) > tail,
        f"one state that stops with 1/2 or 1/3: {values}, d∞ = {largest}, "
        f"as the sums over the first {depth} words confirm",
    )


def _lemma_1() -> Finding:
    n, p = 1024, Fraction(1, 3)
    target, radius_squared = two_word_language(p), angluin_radius_squared(n)
    risk = sum(
        math.comb(n, k) * p**k * (1 - p) ** (n - k)
        for k in range(n + 1)
        if distance(target, {"x": k, "y": n - k}, math.inf).lower ** 2 > radius_squared
    )
    return Finding(
        risk <= Fraction(1, n**2),
        f"p(x) = {p}, a = 2, n = {n}: I(n)² = {radius_squared}; over all samples, "
        f"Pr[d∞ > I(n)] = {float(risk):.1e}, against n^-2 = {n**-2:.1e}",
    )


def _theorem_1() -> Finding:
    target = geometric(Fraction(1, 3))
    sizes, runs = (100, 1_000, 10_000, 100_000), 3
    guesses = {
        n: [learn_by_enumeration(target.sample(n, seed=s), max_states=1) for s in range(runs)]
        for n in sizes
    }
    stops = {n: sorted({g.automaton.probability("") for g in each}) for n, each in guesses.items()}
    found = ", ".join(f"{' or '.join(map(str, stops[n]))} at n = {n:,}" for n in sizes)
    return Finding(
        all(guess.automaton == target for n in sizes[-2:] for guess in guesses[n]),
        f"one state that stops with 1/3; in {runs} runs the enumeration answered {found}",
    )


def _proposition_1() -> Finding:
    n = 10
    family = two_word_family(n)
    holds, found = True, []
    for m in (1, 2):
        success = identification_rates(maximum_likelihood(family), family, m)
        best, bound = best_identification_probability(n, m), identification_bound(n, m)
        holds &= sum(success) / n == best <= bound
        found.append(f"m = {m}: {best} ≤ {bound}")
    return Finding(
        holds,
        f"p = i/{n + 1}; the best mean success, which maximum likelihood attains, against the "
        f"bound: {'; '.join(found)}",
    )


def _corollary_2() -> Finding:
    told_apart = best_identification_probability([0, 1], 1)
    precisions = (4, 8, 16, 32)
    holds = all(
        best_identification_probability(2**b, b - 1)
        <= identification_bound(2**b, b - 1)
        <= Fraction(b**2, 2**b)
        for b in precisions
    )
    return Finding(
        holds and told_apart > Fraction(1, 2),
        f"k = 1: it holds at log n = {', '.join(map(str, precisions))}; it needs log n ≥ 3.57, "
        f"since at n = 2 it claims 1/2, yet one example tells p = 0 from 1: chance {told_apart}",
    )


def _theorem_2() -> Finding:
    limits = [identification_limit(precision) for precision in (16, 32, 64)]
    best = [best_identification_probability(each.languages, each.examples) for each in limits]
    is_linear = all(b.bits <= 2 * a.bits for a, b in itertools.pairwise(limits))
    is_bounded = all(p <= each.bound < 1 for p, each in zip(best, limits, strict=True))
    found = "; ".join(
        f"{each.bits} bits: {float(p):.1e}" for p, each in zip(best, limits, strict=True)
    )
    return Finding(
        is_linear and is_bounded and all(q < p**2 * 1000 for p, q in itertools.pairwise(best)),
        f"the best chance of identification from as many examples as the target has bits: {found}",
    )


def _proposition_2() -> Finding:
    epsilon, delta, runs = Fraction(1, 10), Fraction(1, 20), 40
    target, n = running_example(), dkw_sample_size(epsilon, delta)
    trees = (prefix_tree(target.sample(n, seed=seed)) for seed in range(runs))
    errors = [distance(target, tree, math.inf).upper for tree in trees]
    misses = sum(error >= epsilon for error in errors)
    return Finding(
        misses <= delta * runs,
        f"RETURNPTA on {n} examples missed ε = {epsilon} in {misses} of {runs} runs "
        f"(δ = {delta} allows {delta * runs}); the largest d∞ was {float(max(errors)):.3f}",
    )


def _other_norms() -> Finding:
    target, n, length = SDFA.from_distribution({"a": "1/2", "b": "1/3", "c": "1/6"}), 4, 10
    samples = Counter(tuple(sorted(words)) for words in itertools.product("abc", repeat=n))
    mean = sum(
        orders * math.prod(map(target.probability, words)) * (distance(target, words, 2).power or 0)
        for words, orders in samples.items()
    )
    coins = [(i, symbol, i + 1, "1/2") for i in range(length) for symbol in "ab"]
    uniform = SDFA.from_arcs(coins, final_weights={length: 1}, initial_state=0)
    words = list(itertools.islice(uniform.words_of_length(length), 100))
    d1, d2 = distance(uniform, words, 1), distance(uniform, words, 2)
    return Finding(
        mean == expected_squared_l2_error(target, n) < Fraction(1, n)
        and d1.lower >= 2 * (1 - Fraction(len(words), 2**length))
        and d2.upper**2 < Fraction(1, len(words)),
        f"true of L1 alone: {len(words)} of {2**length} equally likely words are at "
        f"d1 = {float(d1):.3f} but d2 = {float(d2):.3f}; E[d2²] = (1 - Σp²)/n < 1/n, "
        f"which is {mean} over all samples of {n} from (1/2, 1/3, 1/6)",
    )


CLAIMS = (
    Claim(
        "pfa/section-2",
        "the distances d1, d2, ... and d∞ run over all words, and can be computed",
        Verdict.PROVED,
        _distances,
    ),
    Claim(
        "pfa/lemma-1",
        "a sample of n words is within I(n) in d∞, except with chance n^-a",
        Verdict.PROVED,
        _lemma_1,
    ),
    Claim(
        "pfa/theorem-1",
        "trying every automaton in turn identifies the target in the limit (and Corollary 1)",
        Verdict.MEASURED,
        _theorem_1,
    ),
    Claim(
        "pfa/proposition-1",
        "m examples identify some one of n languages with chance at most (m+1)(m+2)/(2n)",
        Verdict.PROVED,
        _proposition_1,
    ),
    Claim(
        "pfa/corollary-2",
        "fewer than log^k n examples succeed with chance at most log^2k(n)/n",
        Verdict.CORRECTED,
        _corollary_2,
    ),
    Claim(
        "pfa/theorem-2",
        "polynomially many examples do not identify an SDFA",
        Verdict.PROVED,
        _theorem_2,
    ),
    Claim(
        "pfa/proposition-2",
        "the prefix tree of a sample PAC-learns in d∞",
        Verdict.MEASURED,
        _proposition_2,
    ),
    Claim(
        "pfa/section-4",
        "the prefix tree does not PAC-learn in the L1 and L2 norms",
        Verdict.CORRECTED,
        _other_norms,
    ),
)
