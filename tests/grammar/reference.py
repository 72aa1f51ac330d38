"""Small grammars, and slow methods that share nothing with the code under test."""

import heapq
import itertools
import operator
import random
from fractions import Fraction

from pfa_ext.grammar import Grammar, Rule, Terminal

CATALAN = Grammar.from_string("S -> S S [1/3] | 'a' [2/3]")
BALANCED = Grammar.from_string("S -> 'a' S 'b' [1/2] | [1/2]")
DYCK = Grammar.from_string("S -> '(' S ')' S [3/10] | [7/10]")
CRITICAL = Grammar.from_string("S -> S S [1/2] | 'a' [1/2]")
EXPLOSIVE = Grammar.from_string("S -> S S [3/5] | 'a' [2/5]")
IRRATIONAL = Grammar.from_string("S -> S S [1/4] | 'a' [1/4] | [1/2]")
TOY = """
S -> NP VP [1.0]
NP -> Det N [0.5] | NP PP [0.3] | 'she' [0.2]
VP -> VP PP [0.15] | V NP [0.55] | V [0.2] | V NP 'to' NP [0.1]
PP -> 'with' NP [1.0]
Det -> 'the' [0.7] | 'a' [0.3]
N -> 'owl' [0.6] | 'lens' [0.4]
V -> 'saw' [0.75] | 'gave' [0.25]
"""


def random_grammar(seed, *, linear=False):
    """Long, unary and empty rules at random. With `linear`, no rule has two nullable children."""
    rng = random.Random(seed)
    names, letters = "SAB", [Terminal("a"), Terminal("b")]
    rules = [Rule(name, (rng.choice(letters),), 6) for name in names]
    for name in names:
        for _ in range(4):
            body = rng.choices([*names, *names, *letters], k=rng.choice([0, 1, 1, 2, 2, 3, 4]))
            if linear and len(body) > 1:
                body[rng.randrange(len(body))] = rng.choice(letters)
            rules.append(Rule(name, tuple(body), rng.randint(1, 3)))
    return Grammar(rules, rescale=True)


def language(grammar, longest, *, weights=None, add=operator.add):
    """Each short word's weight, by iterating the grammar's equations on whole languages."""
    weights = [float(rule.weight) for rule in grammar.rules] if weights is None else weights
    known = {name: {} for name in grammar.nonterminals}
    for _ in range(400):
        new = {name: {} for name in known}
        for rule, weight in zip(grammar.rules, weights, strict=True):
            words = {"": weight}
            for child in rule.children:
                tails = {child.symbol: 1} if isinstance(child, Terminal) else known[child]
                heads, words = words, {}
                for (head, p), (tail, q) in itertools.product(heads.items(), tails.items()):
                    if len(head + tail) <= longest:
                        words[head + tail] = add(words.get(head + tail, 0), p * q)
            for word, p in words.items():
                new[rule.parent][word] = add(new[rule.parent].get(word, 0), p)
        if new == known:
            break
        known = new
    return known[grammar.start]


def best_derivations(grammar, word, least):
    """The probabilities, down to `least`, of the leftmost derivations, by best-first search."""
    tick = itertools.count()
    queue, found = [(-Fraction(1), 0, 0, (grammar.start,))], []
    while queue and -queue[0][0] >= least:
        weight, _, read, form = heapq.heappop(queue)
        while form and read < len(word) and form[0] == Terminal(word[read]):
            read, form = read + 1, form[1:]
        if not form and read == len(word):
            found.append(-weight)
        elif form and isinstance(form[0], str):
            for rule in grammar.rules:
                rest = rule.children + form[1:]
                needed = sum(isinstance(child, Terminal) for child in rest)
                if rule.parent == form[0] and needed <= len(word) - read:
                    heapq.heappush(queue, (weight * rule.weight, next(tick), read, rest))
    return found


def short_words(longest):
    return ["".join(w) for n in range(longest + 1) for w in itertools.product("ab", repeat=n)]
