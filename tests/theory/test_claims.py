from dataclasses import replace
from fractions import Fraction

import pytest

from pfa_ext import SDFA, prefix_tree, queries, theory
from pfa_ext.automaton import mass, pairs
from pfa_ext.automaton.distance.powers import PowerSums
from pfa_ext.core.errors import ArgumentError
from pfa_ext.queries import adversaries, enumeration, grid, reduction, simulation
from pfa_ext.theory import query_claims, sampling_claims
from pfa_ext.theory.claims import Claim, Finding, Verdict, all_claims, run_claims, select_claims

FIRST_PAPER = {claim.name: claim for claim in (*sampling_claims.CLAIMS, *query_claims.CLAIMS)}
NEVER_EVADES = (adversaries.Adversary, "_evades", lambda self, word: False)
ACCEPTS_ANYTHING = (queries.AutomatonOracle, "_compare", lambda self, hypothesis: None)
SMALL_BOUND = (sampling_claims, "identification_bound", lambda n, m: Fraction(1, n))

BREAKAGES = [
    ("section-2", PowerSums, "signed", lambda self, node: Fraction(0)),
    ("lemma-1", sampling_claims, "angluin_radius_squared", lambda n: Fraction(1, n)),
    ("theorem-1", enumeration, "angluin_radius_squared", lambda n, a: Fraction(1, 10)),
    ("proposition-1", *SMALL_BOUND),
    ("proposition-1", sampling_claims, "maximum_likelihood", lambda family: lambda _: family[0]),
    ("corollary-2", *SMALL_BOUND),
    ("theorem-2", SDFA, "encoding_size", lambda self: 1 + self.probability("x").numerator),
    ("proposition-2", sampling_claims, "dkw_sample_size", lambda epsilon, delta: 5),
    ("section-4", sampling_claims, "expected_squared_l2_error", lambda g, n: Fraction(1, n + 1)),
    ("theorem-3", queries, "reduce_dfa", lambda dfa: reduction.reduce_dfa(dfa, ("-", "+"))),
    ("theorem-3", *NEVER_EVADES),
    ("theorem-4", queries, "complete_set", lambda g: [g.most_probable()[0][0]]),
    ("theorem-5", mass, "normalize", mass.rescale_rows),
    ("theorem-6", queries, "learn_with_queries", lambda teacher, kind: prefix_tree(["a"])),
    ("theorem-6", *NEVER_EVADES),
    ("section-5.3", simulation, "stopping", lambda prefix, word, *_: prefix(word)),
    ("theorem-7", *NEVER_EVADES),
    ("theorem-8", *ACCEPTS_ANYTHING),
    ("theorem-8", *NEVER_EVADES),
    ("section-6-sampling", pairs, "condition", lambda table, pattern: replace(table)),
    ("section-6-grid", grid, "grid_sample_size", lambda k, symbols, delta: 1),
]


@pytest.mark.parametrize("claim", FIRST_PAPER.values(), ids=FIRST_PAPER)
def test_each_claim_earns_its_verdict(claim):
    row = claim.run()
    assert row.verdict is claim.verdict, row.computed


@pytest.mark.parametrize(("name", "owner", "attribute", "broken"), BREAKAGES)
def test_a_broken_construction_fails_its_claim(monkeypatch, name, owner, attribute, broken):
    monkeypatch.setattr(owner, attribute, broken)
    assert FIRST_PAPER[f"pfa/{name}"].run().verdict is Verdict.FAILED


def test_no_claim_is_left_unbroken():
    assert {f"pfa/{name}" for name, *_ in BREAKAGES} == set(FIRST_PAPER)


def test_claims_are_chosen_by_whole_words_of_their_names():
    assert select_claims("pfa") == list(FIRST_PAPER.values())
    assert [claim.name for claim in select_claims("Theorem 3")] == ["pfa/theorem-3"]
    assert len({claim.name for claim in all_claims()}) == len(select_claims(None))
    with pytest.raises(ArgumentError, match="choose among pfa/section-2"):
        theory.verify("theorem-33")


def test_a_notebook_shows_the_rows_as_text():
    report = run_claims([Claim("x", "a <b> c", Verdict.PROVED, lambda: Finding(False, "1 & 2"))])
    assert not report.passed
    assert all(text in report._repr_html_() for text in ("a &lt;b&gt; c", "1 &amp; 2", "failed"))
