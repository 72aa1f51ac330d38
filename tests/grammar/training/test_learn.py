import math
import pickle
from itertools import count, pairwise, product

import numpy as np
import pytest

from pfa_ext import Grammar, PfaError, Sample, learn_grammar, select_grammar
from pfa_ext.core.errors import ArgumentError, LimitError, ModelError, WordError
from pfa_ext.grammar.training.objective import Objective
from pfa_ext.theory.slopes import T1

COIN = Grammar.from_string("S -> 'a' | 'b'")
NESTED = {"a" * n + "b" * n: 2 ** (9 - n) for n in range(9)}


def test_one_em_step_gives_relative_frequencies_and_has_not_converged():
    fit = learn_grammar(list("aaab"), start=COIN, method="em", max_iterations=1)
    assert [rule.weight for rule in fit.grammar.rules] == pytest.approx([3 / 4, 1 / 4])
    assert fit.log_likelihood == pytest.approx(-2.2493, abs=1e-4)
    assert fit.history == pytest.approx([-fit.log_likelihood])
    assert not fit.converged


def test_em_iterations_from_a_grammar_are_the_textbooks():
    """The word a has two derivations, and b pulls the weight of the second up."""
    start = Grammar.from_string("S -> 'a' [0.5] | X [0.5]\nX -> 'a' [0.9] | 'b' [0.1]")
    direct, emits_a = 0.5, 0.9
    for _ in range(5):
        share = direct / (direct + (1 - direct) * emits_a)
        direct, emits_a = 3 * share / 4, 3 * (1 - share) / (3 * (1 - share) + 1)
    fit = learn_grammar(list("aaab"), start=start, method="em", max_iterations=5)
    assert [rule.weight for rule in fit.grammar.rules][::2] == pytest.approx([direct, emits_a])


def test_an_unused_nonterminal_leaves_no_nan():
    start = Grammar.from_string("S -> 'a' [1/2] | B [1/2]\nB -> 'b' [1]")
    fit = learn_grammar(["a"], start=start, method="em")
    assert (fit.grammar.probability("a"), fit.log_likelihood) == (1, 0)
    assert (fit.nonterminals, fit.nonterminals_used, fit.converged) == (2, 1, True)


@pytest.mark.parametrize("method", ["em", "vb"])
def test_a_start_with_an_infinite_count_is_refused(method):
    start = Grammar.from_string("S -> 'a' E; E -> E E | ")
    with pytest.raises(ModelError, match="E -> E E has an infinite"):
        learn_grammar(["a"], start=start, method=method)


def test_an_underivable_sequence_is_named_or_skipped_on_request():
    start, sample = Grammar.from_string("S -> 'a' 'b' [1]"), ["ab", "ba", "ab", "aN"]
    with pytest.raises(WordError, match=r"sequence 2, 'ba'.*1 more.*skip_underivable"):
        learn_grammar(sample, start=start)
    assert learn_grammar(sample, start=start, skip_underivable=True).skipped == ("2", "4")
    with pytest.raises(WordError, match="'ba'"):
        learn_grammar(["ba"], start=start, skip_underivable=True)


def test_without_hidden_variables_the_free_energy_is_the_bayes_value():
    fit = learn_grammar(["112"], 1, model="given-length", rule_prior=0.1, terminal_prior=1)
    assert fit.free_energy == pytest.approx(math.log(12), rel=1e-14)
    assert fit.posterior == pytest.approx({"N0 -> '1'": 3, "N0 -> '2'": 2, "N0 -> N0 N0": 2.1})
    assert fit.grammar.probability("1") == pytest.approx(3 / 5 * 3 / 5)  # it branches 2 times in 5


def test_a_rule_keeps_its_own_prior():
    start = Grammar([COIN.rules[0]._replace(prior=5), COIN.rules[1]])
    fit = learn_grammar(list("aaab"), start=start, terminal_prior=1)
    assert fit.posterior == pytest.approx({"S -> 'a'": 8, "S -> 'b'": 2})
    assert fit.free_energy == pytest.approx(-math.log(5 / 6 * 6 / 7 * 7 / 8 * 1 / 9))
    assert fit.grammar.probability("a") == pytest.approx(0.8)


def test_defaults_find_nested_pairs_and_drop_spare_nonterminals():
    fit = learn_grammar(NESTED, n_jobs=1)
    assert (fit.nonterminals, fit.nonterminals_used, fit.converged) == (8, 4, True)
    for n in (0, 1, 5, 12):
        assert fit.grammar.probability("a" * n + "b" * n) == pytest.approx(0.5 ** (n + 1), rel=0.25)
    assert fit.grammar.probability("abab") == 0
    assert all(b <= a for a, b in pairwise(fit.history))
    assert fit.history[-1] == fit.free_energy > -fit.log_likelihood
    assert pickle.loads(pickle.dumps(fit)).posterior == fit.posterior


@pytest.mark.parametrize(
    ("text", "seed", "unpaired"),
    [
        (
            "S -> 'a' S 'a' [.2] | 'b' S 'b' [.2] | 'c' S 'c' [.2] | 'm' [.4]",
            2,
            ["amb", "bmc", "cma"],
        ),
        ("S -> 'g' S 'c' [.3] | 'c' S 'g' [.3] | L [.4]; L -> 'a' L [.5] | 'a' [.5]", 0, ["gag"]),
    ],
)
def test_symbols_that_agree_at_a_distance_are_told_apart(text, seed, unpaired):
    sample = Grammar.from_string(text).sample(2000, seed=2 * seed)
    learned = learn_grammar(sample, seed=seed).grammar
    assert sum(map(learned.probability, unpaired)) < 1e-4


def test_merging_empties_the_spare_nonterminals_where_plain_updates_stall():
    words = list(product(range(3), repeat=4))
    options = {
        "weights": [1e6 * np.prod(np.take(T1.b, word)) for word in words],
        "model": "given-length",
        "rule_prior": 0.1,
        "terminal_prior": 1,
        "restarts": 1,
    }
    plain = learn_grammar(words, 3, moves=False, accelerate=False, **options)
    merged = learn_grammar(words, 3, **options)
    assert (plain.nonterminals_used, merged.nonterminals_used) == (3, 1)
    assert merged.free_energy < plain.free_energy - 50


@pytest.mark.parametrize("method", ["vb", "em"])
@pytest.mark.parametrize("model", ["pcfg", "given-length"])
@pytest.mark.parametrize("prior", [1e-4, 5])
@pytest.mark.parametrize("words", [["a"], ["ab", "ab"], ["ab", "abb", "b", "baab"]])
def test_the_grammar_terminates_and_has_the_stated_likelihood(method, model, prior, words):
    priors = {"rule_prior": prior, "terminal_prior": prior}
    fit = learn_grammar(words, 3, method=method, model=model, restarts=1, **priors)
    logs = fit.grammar.log_probabilities(words, given_length=model == "given-length")
    assert np.isfinite(logs).all()
    assert fit.log_likelihood == pytest.approx(logs.sum(), abs=1e-9)
    assert fit.grammar.termination_probability() == pytest.approx(1)


def test_a_sample_of_empty_words_has_a_grammar():
    assert learn_grammar(["", ""], 2, n_jobs=1).grammar.probability("") == 1


def test_the_papers_model_can_start_from_tensors():
    start = Grammar.from_tensors(*T1, terminals="xyz")
    fit = learn_grammar(["xxy", "xz"], start=start, model="given-length", method="em")
    assert fit.log_likelihood == pytest.approx(math.log(0.6**3 * 0.2**2))
    assert fit.grammar.probability("x") == pytest.approx(5 / 8 * 0.6)


def test_order_form_and_workers_make_no_difference():
    words = ["ab", "aabb", "ab", "ba", ""]
    fits = [
        learn_grammar(words, 3, restarts=3, n_jobs=1),
        learn_grammar(words[::-1], 3, restarts=3, n_jobs=3),
        learn_grammar({"ab": 2, "ba": 1, "": 1, "aabb": 1}, 3, restarts=3, n_jobs=2),
        learn_grammar([*words[1:], "bbb"], 3, restarts=3, weights=[1, 2, 1, 1, 0]),
        select_grammar(words, [3, 2], restarts=3).fits[1],
    ]
    assert len({(fit.history, fit.grammar) for fit in fits}) == 1


def test_the_free_energy_chooses_the_size():
    selection = select_grammar(NESTED, range(2, 7), n_jobs=1)
    assert [row.nonterminals for row in selection.table] == [2, 3, 4, 5, 6]
    assert selection.best.nonterminals == 4
    parameters = 4 * (16 + 2 - 1) + 1
    penalty = selection.best.bic + selection.best.log_likelihood
    assert penalty == pytest.approx(parameters / 2 * math.log(1022))
    assert str(selection).splitlines()[3].endswith("best")


@pytest.fixture
def interrupt(monkeypatch, ctrl_c):
    """Press Ctrl-C at an evaluation of the objective, and record the values before it."""

    def arm(step):
        values, calls, evaluate = [], count(), Objective.at

        def at(self, counts):
            if next(calls) == step:
                ctrl_c()
            point = evaluate(self, counts)
            values.append(point.value)
            return point

        monkeypatch.setattr(Objective, "at", at)
        return values

    return arm


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_interrupted_fit_keeps_its_best_result(interrupt, n_jobs, capsys):
    values = interrupt(50)
    fit = learn_grammar(NESTED, 5, n_jobs=n_jobs)
    assert fit.interrupted
    assert not fit.converged
    assert fit.free_energy in values
    assert fit.free_energy <= sorted(values[:40])[3]
    assert np.isfinite(fit.grammar.log_probabilities(NESTED)).all()
    assert not capsys.readouterr().err


def test_an_interrupted_selection_keeps_the_sizes_that_were_begun(interrupt):
    interrupt(20)
    [fit] = select_grammar(NESTED, [3, 4], n_jobs=1).fits
    assert fit.interrupted


def test_an_interrupt_in_the_first_warm_up_keeps_a_fit(monkeypatch):
    calls, expect = count(), Objective.expect

    def interrupted(self, log_weights):
        if next(calls) == 5:
            raise KeyboardInterrupt
        return expect(self, log_weights)

    monkeypatch.setattr(Objective, "expect", interrupted)
    try:
        fit = learn_grammar(NESTED, 3, n_jobs=1)
    except KeyboardInterrupt:
        pytest.fail("the fit so far was lost")
    assert fit.interrupted


def test_an_interrupt_before_any_result_is_passed_on(interrupt):
    interrupt(0)
    with pytest.raises(KeyboardInterrupt):
        learn_grammar(NESTED, 2, n_jobs=1)


@pytest.mark.parametrize(
    ("sample", "options", "error", "words"),
    [
        ([], {}, WordError, "nothing to learn"),
        ("ab", {}, WordError, "not the string"),
        (["a"], {"nonterminals": 0}, ArgumentError, "nonterminals"),
        (["a"], {"nonterminals": 10**6}, LimitError, "rules"),
        (["a" * 10**5], {}, LimitError, "the limit is"),
        (["a"], {"method": "gibbs"}, ArgumentError, "'vb' or 'em'"),
        (["a"], {"rule_prior": 0}, ArgumentError, "rule_prior"),
        (["a"], {"tolerance": math.nan}, ArgumentError, "tolerance"),
        (["a"], {"seed": -1}, ArgumentError, "seed"),
        (["a"], {"n_jobs": 0}, ArgumentError, "n_jobs"),
        (["a"], {"start": "S -> 'a'"}, ArgumentError, "from_string"),
        (["a"], {"start": COIN, "nonterminals": 2}, ArgumentError, "either"),
        (["a"], {"start": COIN, "model": "given-length"}, ModelError, "branch and emit"),
        (["a", ""], {"model": "given-length"}, WordError, "empty word"),
        (
            ["a", "b"],
            {"start": COIN, "terminal_prior": 1e-6, "weights": [1, 1e-6]},
            ArgumentError,
            "S -> 'b'.*too small",
        ),
    ],
)
def test_bad_input_is_refused_with_the_cause(sample, options, error, words):
    with pytest.raises(error, match=words):
        learn_grammar(sample, **options)


@pytest.mark.parametrize("options", [{"nonterminals": []}, {"nonterminals": 3}, {"start": COIN}])
def test_a_selection_needs_sizes_and_no_start(options):
    with pytest.raises(PfaError):
        select_grammar(Sample(["a"]), **options)
