"""Every public method and operator of automata-lib's `DFA`, on an SDFA, against brute force."""

import copy
import inspect
import itertools
import pickle
import random

import automata.base.config as host_config
import pytest
from automata.base.exceptions import InfiniteLanguageException, RejectionException
from automata.fa.dfa import DFA
from automata.fa.nfa import NFA

from pfa_ext import SDFA, PfaError, load, save
from tests.examples import G, path_weight, words_up_to

LENGTH = 5  # no automaton here has more states, so a finite language lies within it
CHECKS = {}


def checks(*names):
    def register(check):
        CHECKS.update(dict.fromkeys(names, check))
        return check

    return register


def host_names():
    special = {
        n for kind in DFA.__mro__[:-1] for n, v in vars(kind).items() if inspect.isfunction(v)
    }
    public = {name for name in dir(DFA) if not name.startswith("_")}
    return sorted(public | {name for name in special if name.startswith("__")})


def automata(symbols):
    for seed in range(12):
        yield SDFA.random(1 + seed % 5, symbols, density=[0.0, 0.5, 0.8][seed % 3], seed=seed)


def language(g, length=LENGTH):
    return [word for word in words_up_to(g.input_symbols, length) if path_weight(g, word)]


def spell(g, word):
    return "".join(word) if all(len(s) == 1 for s in g.input_symbols) else tuple(word)


def is_finite(g):
    return all(len(word) < len(g.states) for word in language(g, 2 * len(g.states)))


def accepted(dfa):
    assert type(dfa) is DFA
    return {word for word in words_up_to(dfa.input_symbols, LENGTH) if dfa.accepts_input(word)}


def test_every_public_name_of_the_host_has_a_check():
    assert sorted(CHECKS) == host_names()


@pytest.mark.parametrize("symbols", ["ab", ["go", "stop"]], ids=["characters", "tokens"])
@pytest.mark.parametrize("name", host_names())
def test_an_inherited_method_is_right(name, symbols):
    models = list(automata(symbols))
    for g, other in zip(models, models[5:] + models[:5], strict=True):
        CHECKS[name](name, g, other)


SET_OPERATIONS = {
    ("union", "__or__"): set.__or__,
    ("intersection", "__and__"): set.__and__,
    ("difference", "__sub__"): set.__sub__,
    ("symmetric_difference", "__xor__"): set.__xor__,
}


@checks(*itertools.chain(*SET_OPERATIONS))
def set_operation(name, g, other):
    (operation,) = (op for names, op in SET_OPERATIONS.items() if name in names)
    expected = operation(set(language(g)), set(language(other)))
    for left, right in [(g, other), (g, other.support), (g.support, other)]:
        assert accepted(getattr(left, name)(right)) == expected


@checks("complement", "__invert__")
def complement(name, g, _):
    everything = set(words_up_to(g.input_symbols, LENGTH))
    assert accepted(getattr(g, name)()) == everything - set(language(g))


@checks("minify", "to_partial", "to_complete")
def same_language(name, g, _):
    assert accepted(getattr(g, name)()) == set(language(g))


@checks("issubset", "issuperset", "isdisjoint", "__le__", "__ge__", "__lt__", "__gt__")
def comparison(name, g, other):
    reweighted = SDFA.from_dfa(g.support)
    for right in (other, other.support, reweighted):
        theirs = language(reweighted if right is reweighted else other, 9)
        assert getattr(g, name)(right) == getattr(set(language(g, 9)), name)(set(theirs))


@checks("__eq__")
def equality(_, g, other):
    for right in (other, SDFA.from_dfa(g.support), g.minimize()):
        words = words_up_to(g.input_symbols, 8)
        assert (g == right) == all(path_weight(g, w) == path_weight(right, w) for w in words)
    assert g != g.support
    assert g.support != g


@checks("accepts_input", "__contains__")
def membership(name, g, _):
    for word in words_up_to(g.input_symbols, LENGTH):
        for form in (word, list(word), spell(g, word)):
            assert getattr(g, name)(form) == bool(path_weight(g, word))


@checks("read_input", "read_input_stepwise")
def reading(name, g, _):
    for word in words_up_to(g.input_symbols, 3):
        path = [g.initial_state]
        for symbol in word:
            path.append(g.transitions.get(path[-1], {}).get(symbol))
        assert list(g.read_input_stepwise(word, ignore_rejection=True)) == path
        if path_weight(g, word):
            assert g.read_input(word) == path[-1]
        else:
            with pytest.raises(RejectionException):
                g.read_input(word)


@checks("isempty", "isfinite", "minimum_word_length", "maximum_word_length")
def summary(name, g, _):
    lengths = list(map(len, language(g)))
    expected = {
        "isempty": False,
        "isfinite": is_finite(g),
        "minimum_word_length": min(lengths),
        "maximum_word_length": max(lengths) if is_finite(g) else None,
    }
    assert getattr(g.copy(), name)() == expected[name]  # on a temporary, which the host drops
    assert g


@checks("cardinality", "__len__")
def size(name, g, _):
    if is_finite(g):
        assert getattr(g.copy(), name)() == len(language(g))
    else:
        with pytest.raises(InfiniteLanguageException):
            getattr(g, name)()


@checks("__iter__")
def iteration(_, g, __):
    expected = [spell(g, word) for word in language(g)]
    assert list(itertools.islice(g, len(expected))) == expected


@checks("words_of_length", "count_words_of_length", "random_word", "clear_cache")
def by_length(_, g, __):
    for k in range(LENGTH):
        expected = [spell(g, word) for word in language(g) if len(word) == k]
        assert list(g.words_of_length(k)) == expected
        assert g.count_words_of_length(k) == len(expected)
        assert not expected or g.random_word(k, seed=k) in expected
        g.clear_cache()


@checks("successor", "successors", "predecessor", "predecessors")
def neighbours(name, g, _):
    backwards = name.startswith("pre")
    if backwards and not is_finite(g):
        with pytest.raises(InfiniteLanguageException):
            list(g.predecessors(()))
        return
    for start in words_up_to(g.input_symbols, 2):
        others = [w for w in language(g, 4) if (w < start if backwards else w > start)]
        expected = [spell(g, word) for word in sorted(others, reverse=backwards)]
        found = getattr(g, name)(spell(g, start), max_length=4)
        if name.endswith("s"):
            assert list(found) == expected
        else:
            assert found == next(iter(expected), None)


@checks("iter_transitions", "transitions", "states", "final_states", "input_symbols")
@checks("initial_state", "allow_partial", "validate", "__post_init__")
def structure(_, g, __):
    g.validate()
    weights = g.transition_weights
    assert {(q, a) for q, _, a in g.iter_transitions()} == {
        (q, a) for q in weights for a in weights[q]
    }
    assert all(weight > 0 for row in weights.values() for weight in row.values())
    assert g.final_states == set(g.final_weights)
    fields = ("states", "input_symbols", "transitions", "initial_state", "final_states")
    plain = DFA(**{name: getattr(g, name) for name in fields}, allow_partial=g.allow_partial)
    assert accepted(plain) == set(language(g))


@checks("copy", "input_parameters", "__init__", "__repr__", "__getstate__", "__setstate__")
def copies(_, g, __):
    rebuilt = [SDFA(**g.input_parameters), eval(repr(g)), pickle.loads(pickle.dumps(g))]
    for twin in (g.copy(), copy.copy(g), copy.deepcopy(g), *rebuilt):
        assert type(twin) is SDFA
        assert twin.input_parameters == g.input_parameters


@checks("__setattr__", "__delattr__")
def immutability(name, g, _):
    with pytest.raises(AttributeError):
        getattr(g, name)(*["final_weights", {}][: 2 if name == "__setattr__" else 1])


@checks("show_diagram", "diagram")
def picture(name, g, _):
    before = random.getstate()
    graph = g.diagram if name == "diagram" else g.show_diagram()
    assert graph.number_of_nodes() >= len(g.states)
    assert random.getstate() == before
    ours, hosts = (inspect.signature(each.show_diagram).parameters for each in (g, g.support))
    assert all((ours[n].kind, ours[n].default) == (p.kind, p.default) for n, p in hosts.items())


@checks("animate_reading_input")
def animation(name, g, _):
    assert getattr(type(g), name) is getattr(DFA, name)  # it reads only what `structure` checks


CONSTRUCTORS = {
    "from_prefix": (["ab"], lambda w: w.startswith("ab")),
    "from_suffix": (["ab"], lambda w: w.endswith("ab")),
    "from_substring": (["ab"], lambda w: "ab" in w),
    "from_substrings": ([{"aa", "bb"}], lambda w: "aa" in w or "bb" in w),
    "from_subsequence": (["bb"], lambda w: w.count("b") >= 2),
    "of_length": ([], lambda w: True),
    "count_mod": ([2], lambda w: len(w) % 2 == 0),
    "universal_language": ([], lambda w: True),
    "empty_language": ([], lambda w: False),
    "nth_from_start": (["a", 2], lambda w: w[1:2] == "a"),
    "nth_from_end": (["a", 2], lambda w: w[-2:-1] == "a"),
    "from_finite_language": ([{"a", "bb"}], lambda w: w in ("a", "bb")),
}


@checks(*CONSTRUCTORS)
def constructor(name, g, _):
    arguments, holds = CONSTRUCTORS[name]
    expected = {word for word in words_up_to("ab", LENGTH) if holds("".join(word))}
    assert accepted(getattr(type(g), name)({"a", "b"}, *arguments)) == expected


@checks("from_nfa")
def from_nfa(_, g, __):
    assert accepted(type(g).from_nfa(NFA.from_dfa(g))) == set(language(g))


def test_json_keeps_the_weights(tmp_path):
    for g in automata(["go", "stop"]):
        save(g, tmp_path / "g.json")
        assert load(tmp_path / "g.json").input_parameters == g.input_parameters


def test_weights_are_copied_and_checked_whatever_the_hosts_flags(monkeypatch):
    monkeypatch.setattr(host_config, "allow_mutable_automata", True)
    monkeypatch.setattr(host_config, "should_validate_automata", False)
    weights = {0: {"a": "1/2", "b": "1/3"}}
    g = SDFA(**{**G.input_parameters, "transition_weights": weights})
    weights[0]["a"] = 7
    assert g == G
    with pytest.raises(PfaError, match="state 0"):
        SDFA(**{**G.input_parameters, "transition_weights": weights})
