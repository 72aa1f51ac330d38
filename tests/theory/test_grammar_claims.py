import pytest

from pfa_ext import Grammar
from pfa_ext.core.dirichlet import DirichletRows
from pfa_ext.theory import free_energy
from pfa_ext.theory.claims import Verdict
from pfa_ext.theory.grammar_claims import CLAIMS

WRONG_DIVERGENCE = (DirichletRows, "divergence", 0.9)
FAULTS = {
    "scfg/equation-1": (Grammar, "probability", 2),
    "scfg/equation-2": (free_energy, "bayes_coefficient_bound", 2),
    "scfg/equation-4": (free_energy, "prior_threshold", 2),
    "scfg/generalization-error": (free_energy, "bayes_free_energy", 1.001),
}

every_claim = pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.name)


@every_claim
def test_the_claim_holds(claim):
    result = claim.run()
    assert result.verdict is not Verdict.FAILED, result.computed


@every_claim
def test_a_wrong_formula_fails_the_claim(claim, monkeypatch):
    owner, name, factor = FAULTS.get(claim.name, WRONG_DIVERGENCE)
    right = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *args, **options: factor * right(*args, **options))
    assert claim.run().verdict is Verdict.FAILED
