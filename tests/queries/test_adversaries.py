import itertools
import random
from fractions import Fraction

import pytest

from pfa_ext import SDFA
from pfa_ext.queries import (
    BlockAdversary,
    ExtensionAdversary,
    LockAdversary,
    PointMassAdversary,
    block_language,
    extension_language,
    identification_rates,
    learn_dfa,
    learn_with_queries,
    maximum_likelihood,
    point_mass,
    two_word_family,
)
from tests.queries.targets import random_sdfa

ADVERSARIES = [LockAdversary, PointMassAdversary, BlockAdversary, ExtensionAdversary]


def secrets(length, alphabet="ab"):
    return list(map("".join, itertools.product(alphabet, repeat=length)))


def test_the_block_language():
    blocks = block_language("aba")
    assert (len(blocks.minimize().states), len(blocks.states), blocks.total_mass()) == (6, 6, 1)
    assert blocks.probability("aba") == Fraction(1, 8)
    assert blocks.probability("bbbaba") == Fraction(1, 64)


def test_the_family_of_theorem_7():
    language = extension_language("ab")
    assert language == SDFA.from_distribution(dict.fromkeys(["aa", "ba", "bb", "aba"], "1/4"))
    for secret in ("a", "ab", "abb", "baba"):
        assert len(extension_language(secret).minimize().states) == 2 * len(secret) + 1
    assert extension_language("cb", "abc").probability("cba") == Fraction(1, 9)


@pytest.mark.parametrize("adversary", ADVERSARIES)
def test_every_answer_is_true_of_every_remaining_secret(adversary):
    hypotheses = [h for h in map(random_sdfa, range(40)) if h.input_symbols == {"a", "b"}]
    for seed in range(25):
        rng, teacher = random.Random(seed), adversary(2)
        possible = [teacher.language(secret) for secret in secrets(2)]
        methods = ["probability", "prefix_probability"][: 1 + ("prefix" in teacher.kinds)]
        for _ in range(25):
            if rng.random() < 0.1:
                hypothesis = rng.choice(hypotheses)
                word = teacher.counterexample(hypothesis)
                possible = [p for p in possible if p.weight(word) != hypothesis.weight(word)]
            else:
                word = rng.choices(teacher.alphabet.symbols, k=rng.randrange(5))
                method = rng.choice(methods)
                answer = getattr(teacher, method)(word)
                possible = [p for p in possible if getattr(p, method)(word) == answer]
            assert 1 <= teacher.remaining <= len(possible)
        assert teacher.reveal() in possible


@pytest.mark.parametrize(
    ("adversary", "ask"),
    [
        (LockAdversary, lambda teacher, w: teacher.probability(w + "+")),
        (PointMassAdversary, lambda teacher, w: teacher.probability(w)),
        (PointMassAdversary, lambda teacher, w: teacher.counterexample(point_mass(w, "abc"))),
        (ExtensionAdversary, lambda teacher, w: teacher.prefix_probability(w + "a")),
    ],
)
@pytest.mark.parametrize(("length", "alphabet"), [(2, "ab"), (4, "ab"), (2, "abc")])
def test_all_secrets_but_one_have_to_be_tried(adversary, ask, length, alphabet):
    teacher, words = adversary(length, alphabet), secrets(length, alphabet)
    for asked, word in enumerate(words[:-1]):
        assert teacher.remaining == len(words) - asked
        ask(teacher, word)
    assert teacher.remaining == 1
    assert teacher.reveal() == teacher.language(words[-1])


def test_a_query_rules_out_no_more_secrets_than_it_has_blocks():
    teacher = BlockAdversary(3)
    assert teacher.prefix_probability("aaababb") == Fraction(1, 2**7)
    assert teacher.remaining == 6
    assert teacher.counterexample(block_language("bbb")) == "bbb"
    assert teacher.remaining == 5


@pytest.mark.parametrize("adversary", ADVERSARIES)
def test_weighted_hypotheses_beat_each_adversary_quickly(adversary):
    teacher = adversary(20)
    kind = "prefix" if adversary in (BlockAdversary, ExtensionAdversary) else "membership"
    assert learn_with_queries(teacher, kind) == teacher.reveal()
    assert teacher.counts.total() < 5000


def test_membership_queries_alone_try_every_key():
    teacher = LockAdversary(6)
    learned = learn_dfa(teacher.is_member, "ab", max_states=8)
    assert teacher.counts["membership"] >= 2**6 - 1
    assert learned.cardinality() == 1


def test_one_specific_sample_solves_theorem_7():
    teacher = ExtensionAdversary(5)
    assert extension_language(teacher.sample("(a|b){6,6}")[:-1]) == teacher.reveal()


@pytest.mark.parametrize(("examples", "best"), [(1, Fraction(2, 11)), (2, Fraction(26, 121))])
def test_no_learner_beats_maximum_likelihood_on_two_words(examples, best):
    family = two_word_family(10)
    rates = identification_rates(maximum_likelihood(family), family, examples)
    assert sum(rates) / 10 == best
    assert min(rates) <= Fraction((examples + 1) * (examples + 2), 20)
    assert (
        identification_rates(lambda sample: family[3], family, examples) == [0] * 3 + [1] + [0] * 6
    )
