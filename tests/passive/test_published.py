"""ALERGIA, MDI and Kneser-Ney against plain transcriptions of their definitions."""

import copy
import math
import random
from collections import Counter, defaultdict
from fractions import Fraction

import pytest

from pfa_ext import END, SDFA, learn


class Frequencies:
    """A frequency automaton whose states are prefixes."""

    def __init__(self, words):
        self.counts, self.targets = defaultdict(Counter), {}
        for word in words:
            for at, symbol in enumerate([*word, END]):
                self.counts[word[:at]][symbol] += 1
                if symbol is not END:
                    self.targets[word[:at], symbol] = word[: at + 1]

    def merged(self, arc, red):
        result = copy.deepcopy(self)
        blue, result.targets[arc] = result.targets[arc], red
        result.fold(red, blue)
        return result

    def fold(self, red, blue):
        for symbol, count in self.counts.pop(blue).items():
            self.counts[red][symbol] += count
            if symbol is not END:
                child = self.targets.pop((blue, symbol))
                if (red, symbol) in self.targets:
                    self.fold(self.targets[red, symbol], child)
                else:
                    self.targets[red, symbol] = child

    def log_likelihood(self):
        return sum(
            n * math.log(n / row.total()) for row in self.counts.values() for n in row.values()
        )

    def sdfa(self):
        share = {
            (q, a): Fraction(n, row.total())
            for q, row in self.counts.items()
            for a, n in row.items()
        }
        arcs = [(q, a, r, share[q, a]) for (q, a), r in self.targets.items()]
        finals = {q: p for (q, a), p in share.items() if a is END}
        return SDFA.from_arcs(arcs, final_weights=finals, initial_state="")


def red_blue(words, accepts):
    automaton, reds = Frequencies(words), [""]
    while blues := [
        (len(r), r, arc) for arc, r in automaton.targets.items() if arc[0] in reds and r not in reds
    ]:
        _, blue, arc = min(blues)
        red = next((red for red in reds if accepts(automaton, arc, red)), None)
        if red is None:
            reds.append(blue)
        else:
            automaton = automaton.merged(arc, red)
    return automaton.sdfa()


def words_of(seed):
    return list(SDFA.random(3, "ab", density=0.8, seed=seed).sample(150, seed=seed))


def wide_words(seed):
    """Words over a dozen letters, of which a few are frequent."""
    rng, letters = random.Random(seed), "abcdefghijkl"
    laws = [rng.sample([1 / rank**2 for rank in range(1, 13)], 12) for _ in range(3)]
    return ["".join(rng.choices(letters, law)[0] for law in laws) for _ in range(150)]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("alpha", [0.05, 0.9])
@pytest.mark.parametrize("words_of", [words_of, wide_words])
def test_alergia_is_as_published(seed, alpha, words_of):
    def compatible(automaton, q, r):
        one, two = automaton.counts[q], automaton.counts[r]
        bound = math.sqrt(math.log(2 / alpha) / 2) * (one.total() ** -0.5 + two.total() ** -0.5)
        if any(abs(one[a] / one.total() - two[a] / two.total()) > bound for a in one | two):
            return False
        shared = (one.keys() & two.keys()) - {END}
        return all(
            compatible(automaton, automaton.targets[q, a], automaton.targets[r, a]) for a in shared
        )

    expected = red_blue(words_of(seed), lambda f, arc, red: compatible(f, red, f.targets[arc]))
    assert learn(words_of(seed), "alergia", alpha=alpha).automaton == expected


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("words_of", "alpha"), [(words_of, 0.004), (words_of, 0.012), (wide_words, 0.03)]
)
def test_mdi_is_as_published(seed, alpha, words_of):
    def accepts(before, arc, red):
        after = before.merged(arc, red)
        divergence = (before.log_likelihood() - after.log_likelihood()) / 150
        return divergence / (len(before.counts) - len(after.counts)) < alpha

    assert learn(words_of(seed), "mdi", alpha=alpha).automaton == red_blue(words_of(seed), accepts)


def test_alergia_finds_the_geometric_law():
    found = learn({"": 8, "a": 4, "aa": 2, "aaa": 1}, "alergia", alpha=0.05).automaton
    assert found.transition_weights == {0: {"a": Fraction(11, 26)}}
    assert found.final_weights == {0: Fraction(15, 26)}


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_the_ngram_is_interpolated_kneser_ney(order):
    words = words_of(1)
    grams = Counter(
        f"^{word}$"[max(0, end - order) : end] for word in words for end in range(2, len(word) + 3)
    )
    for length in range(order, 1, -1):  # a shorter n-gram counts the longer ones that it ends
        grams.update(gram[1:] for gram in list(grams) if len(gram) == length)

    def chance(context, symbol):
        lower = chance(context[1:], symbol) if context else 1 / 4  # a, b, the end and the unknown
        row = {gram[-1]: n for gram, n in grams.items() if gram[:-1] == context}
        if not row:
            return lower
        return (max(row.get(symbol, 0) - 0.75, 0) + 0.75 * len(row) * lower) / sum(row.values())

    model = learn(words, "ngram", order=order)
    for word in [*words_of(2)[:20], "azb", "bbbbbbbaaaaaab"]:
        text = f"^{word}$"
        steps = [chance(text[max(0, at - order + 1) : at], text[at]) for at in range(1, len(text))]
        assert model.surprises(word) == pytest.approx([-math.log(p) for p in steps])
