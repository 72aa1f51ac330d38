"""The claims of de la Higuera and Oncina (2004) on learning from queries: sections 5 and 6."""

from __future__ import annotations

import math
from fractions import Fraction
from typing import Literal

from automata.fa.dfa import DFA

from pfa_ext import queries
from pfa_ext.automaton.mass import row_sums
from pfa_ext.automaton.sdfa import SDFA
from pfa_ext.automaton.weighted import WeightedDFA
from pfa_ext.theory.claims import Claim, Finding, Verdict
from pfa_ext.theory.instances import geometric, random_targets, running_example, words_up_to

_TARGETS, _STATES = 20, 8
_SECRET = 6  # the length of an adversary's secret
_SECRETS = [word for word in words_up_to("ab", _SECRET) if len(word) == _SECRET]


def _is_minimal_form(learned: SDFA, target: SDFA) -> bool:
    return learned == target and len(learned.states) == len(target.minimize().states)


def _queries_forced(adversary: queries.Adversary, ask: str, ending: str = "") -> int:
    """Try the secrets in turn, and count the queries until only one is left."""
    for asked, secret in enumerate(_SECRETS):
        if adversary.remaining == 1:
            return asked
        getattr(adversary, ask)(secret + ending)
    return len(_SECRETS)


def _refutations_forced(adversary: queries.Adversary) -> int:
    """Submit each member of the family in turn, and count the ones that are refuted."""
    guesses = map(adversary.language, _SECRETS)
    return next((n for n, g in enumerate(guesses) if adversary.counterexample(g) is None), 0)


def _theorem_3() -> Finding:
    dfas = [DFA.count_mod({"a", "b"}, 2, symbols_to_count={"a"})]
    dfas += [target.support for target in random_targets(_TARGETS, _STATES)]

    def is_reduced(dfa: DFA) -> bool:
        sdfa = queries.reduce_dfa(dfa)
        return bool(queries.verify_reduction(dfa, sdfa)) and all(
            sdfa.probability(word + "-+"[dfa.accepts_input(word)])
            == Fraction(1, 2 * 4 ** len(word))
            for word in words_up_to("ab", 4)
        )

    reduced = sum(map(is_reduced, dfas))
    forced = _queries_forced(queries.LockAdversary(_SECRET), "probability", "+")
    return Finding(
        reduced == len(dfas) and forced == 2**_SECRET - 1,
        f"p(w±) = (2|Σ|)^-|w|/2 holds on all words for {reduced} of {len(dfas)} DFAs; "
        f"the reduction of a lock of {_SECRET} symbols took {forced} membership queries",
    )


def _theorem_4() -> Finding:
    targets = [running_example(), *random_targets(_TARGETS, _STATES)]
    learned = sum(
        _is_minimal_form(queries.learn_from_complete_set(g, queries.complete_set(g)), g)
        for g in targets
    )
    gap = queries.completeness_gap(geometric(Fraction(1, 2)), [""])
    return Finding(
        learned == len(targets) and gap is not None,
        f"{learned} of {len(targets)} targets learned exactly from repaired complete sets; "
        f"as printed, Definition 9 accepts the empty word alone for a loop of 1/2, though {gap}",
    )


def _theorem_5() -> Finding:
    def is_restored(target: SDFA) -> bool:
        """Scale the suffixes of state q by 1/(q + 1), which changes no word, and normalise."""
        scaled = target.table.reweighted(
            arc=lambda source, weight, to: weight * (to + 1) / (source + 1),
            final=lambda state, weight: weight / (state + 1),
        )
        normal = WeightedDFA.from_table(scaled).normalize()
        return normal == target and set(row_sums(normal.table)) == {1}

    restored = sum(map(is_restored, random_targets(_TARGETS, _STATES)))
    arcs = [(0, "a", 1, "1/2"), (1, "a", 1, 1)]
    dead_loop = WeightedDFA.from_arcs(arcs, final_weights={0: 1}, initial_state=0)
    (a, b), (c, d) = dead_loop.to_matrices().transitions["a"]
    determinant = (1 - a) * (1 - d) - b * c
    return Finding(
        restored == _TARGETS and determinant == 0 and dead_loop.normalize().probability("") == 1,
        f"{restored} of {_TARGETS} automata normalised with every word unchanged; trim first: "
        f"a dead loop of weight 1 has mass {dead_loop.total_mass()} but det(I - M) = {determinant}",
    )


def _learned_in_few_rounds(kind: Literal["membership", "prefix"]) -> tuple[bool, str]:
    successes, most = 0, 0
    for target in random_targets(_TARGETS, _STATES):
        teacher = queries.AutomatonOracle(target)
        is_right = _is_minimal_form(queries.learn_with_queries(teacher, kind), target)
        successes += is_right and teacher.counts["equivalence"] <= _STATES + 1
        most = max(most, teacher.counts[kind])
    return successes == _TARGETS, (
        f"{successes} of {_TARGETS} targets of {_STATES} states learned exactly, within n + 1 "
        f"equivalence queries and {most} {kind} queries"
    )


def _theorem_6() -> Finding:
    holds, learned = _learned_in_few_rounds("membership")
    forced = _refutations_forced(queries.PointMassAdversary(_SECRET))
    return Finding(
        holds and forced == 2**_SECRET - 1,
        f"{learned}; hypotheses must be allowed any mass, since distributions alone were refuted "
        f"{forced} times on a point mass of {_SECRET} symbols",
    )


def _section_5_3() -> Finding:
    target = running_example()
    oracle = queries.Oracle("ab", prefix_probability=target.prefix_probability)
    value, asked = oracle.probability("a"), oracle.counts["prefix"]
    return Finding(
        asked == 3
        and all(oracle.probability(w) == target.probability(w) for w in words_up_to("ab", 5)),
        f"p(w) = P(w) - ΣP(wa) takes |Σ| + 1 queries: p(a) = {value} took {asked} over two letters",
    )


def _theorem_7() -> Finding:
    forced = _queries_forced(queries.ExtensionAdversary(_SECRET), "prefix_probability", "a")
    language = queries.extension_language(_SECRETS[-1])
    states = len(language.minimize().states)
    return Finding(
        forced == 2**_SECRET - 1 and states == 2 * _SECRET + 1 and language.total_mass() == 1,
        f"n = {_SECRET}: {states} states took {forced} prefix queries, which is 2^n - 1 where "
        "the proof says 2^n; it needs |Σ| = 2, or the weight |Σ|^-n",
    )


def _theorem_8() -> Finding:
    holds, learned = _learned_in_few_rounds("prefix")
    forced = _refutations_forced(queries.BlockAdversary(_SECRET))
    return Finding(
        holds and forced == 2**_SECRET - 1,
        f"{learned}; hypotheses must be allowed mass below 1, since distributions alone were "
        f"refuted {forced} times on blocks of {_SECRET} symbols",
    )


def _specific_sampling() -> Finding:
    arcs = [(0, "a", 0, "1/3"), (0, "b", 0, "1/3")]
    thirds = SDFA.from_arcs(arcs, final_weights={0: "1/3"}, initial_state=0)
    pattern, draws = ["a", ..., "b"], 2_000
    chance = thirds.probability("ab") / thirds.probability_of(pattern)
    teacher = queries.AutomatonOracle(thirds, seed=0)
    share = sum(teacher.sample(pattern) == "ab" for _ in range(draws)) / draws
    tolerance = 4 * math.sqrt(chance * (1 - chance) / draws)
    adversary = queries.ExtensionAdversary(_SECRET, seed=0)
    word = adversary.sample("." * (_SECRET + 1))
    is_found = word is not None and adversary.language(word[:-1]) == adversary.reveal()
    return Finding(
        abs(share - chance) <= tolerance and is_found,
        f"ab was {share:.3f} of {draws:,} draws from aΣ*b, against {chance} ± {tolerance:.3f}; one "
        f"draw from Σ^(n+1) {'found' if is_found else 'missed'} the secret of Theorem 7's family",
    )


def _k_sdfa() -> Finding:
    k, delta = 4, Fraction(1, 20)
    targets = list(queries.k_sdfas("ab", k, max_states=2))[::80]
    teachers = [queries.AutomatonOracle(target, seed=0) for target in targets]
    learned = sum(queries.learn_k_sdfa(each, k, delta=delta) == each.target for each in teachers)
    draws = max(each.counts["sampling"] for each in teachers)
    return Finding(
        learned == len(targets),
        f"K = {k}, δ = {delta}: {learned} of {len(targets)} targets learned exactly from "
        f"equivalence queries and at most {draws:,} specific samples; the d1 conjecture stays open",
    )


CLAIMS = (
    Claim(
        "pfa/theorem-3",
        "extended membership queries alone do not learn an SDFA",
        Verdict.PROVED,
        _theorem_3,
    ),
    Claim(
        "pfa/theorem-4",
        "extended membership queries and a complete set learn an SDFA",
        Verdict.CORRECTED,
        _theorem_4,
    ),
    Claim(
        "pfa/theorem-5",
        "an automaton of mass 1 has an equal one that sums to 1 at each state",
        Verdict.CORRECTED,
        _theorem_5,
    ),
    Claim(
        "pfa/theorem-6",
        "extended membership and equivalence queries learn an SDFA in polynomial time",
        Verdict.CORRECTED,
        _theorem_6,
    ),
    Claim(
        "pfa/section-5.3",
        "|Σ| prefix queries simulate a membership query",
        Verdict.CORRECTED,
        _section_5_3,
    ),
    Claim(
        "pfa/theorem-7",
        "prefix queries alone do not learn an SDFA in polynomial time",
        Verdict.CORRECTED,
        _theorem_7,
    ),
    Claim(
        "pfa/theorem-8",
        "prefix and equivalence queries learn an SDFA in polynomial time",
        Verdict.CORRECTED,
        _theorem_8,
    ),
    Claim(
        "pfa/section-6-sampling",
        "specific sampling learns where other queries do not (a conjecture)",
        Verdict.MEASURED,
        _specific_sampling,
    ),
    Claim(
        "pfa/section-6-grid",
        "probabilities on a grid of 1/K make an SDFA learnable (a conjecture)",
        Verdict.MEASURED,
        _k_sdfa,
    ),
)
