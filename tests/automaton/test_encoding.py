import itertools
from fractions import Fraction

import pytest

from pfa_ext import SDFA, PfaError, WeightedDFA
from pfa_ext.core.errors import FormatError
from tests.examples import E

MODELS = [SDFA.random(1 + seed % 4, "ab", density=0.7, seed=seed) for seed in range(30)]


def test_the_code_of_the_empty_word_is_six_gamma_codes():
    g = SDFA.from_distribution({"": 1})
    assert g.to_bits() == "1" + "1" + "1" + "010" + "010" + "1"


def test_a_code_decodes_to_its_automaton_and_has_the_stated_size():
    for g in (*MODELS, E.to_float()):
        decoded = SDFA.from_bits(g.to_bits(), "ab")
        assert (decoded, decoded.is_exact) == (g, g.is_exact)
        assert g.encoding_size() == len(g.to_bits())


def test_no_code_starts_another():
    codes = sorted({g.to_bits() for g in MODELS})
    assert not any(later.startswith(code) for code, later in itertools.pairwise(codes))


def test_the_size_grows_with_the_digits_of_a_weight():
    def size(digits):
        stop = {0: Fraction(1, 2**digits)}
        return WeightedDFA.from_arcs([], final_weights=stop, initial_state=0).encoding_size()

    assert size(20_000) - size(10_000) == 20_000


def test_a_damaged_code_is_refused():
    bits = E.to_bits()
    for damaged in (*(bits[:end] for end in range(len(bits))), bits + "1", bits.replace("1", "2")):
        with pytest.raises(FormatError):
            SDFA.from_bits(damaged, "ab")
    with pytest.raises(PfaError, match="alphabet"):
        SDFA.from_bits(bits, "abc")
