"""The library in a process that is somebody else's."""

import math
import os
import subprocess
import sys
from pathlib import Path

import pytest

BYSTANDER = """
import gc, os, signal, sys, tempfile
import numba, numba.experimental, sympy
from numba.core import event

def settings():
    listeners = {kind: list(each) for kind, each in event._registered.items() if each}
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGPIPE)]
    return listeners, handlers, gc.get_threshold(), sys.stdout, sys.stderr, sys.getrecursionlimit()

def refuse(*arguments):
    raise AssertionError("this would reach every thread, even if it is undone")

before, disable = settings(), gc.disable
gc.disable = gc.freeze = os.dup2 = refuse

from pfa_ext import Grammar, draw, learn, load, save
from pfa_ext.cli.app import main

model = learn(["ab", "aab", "b"] * 20)
assert model.automaton.minimize() == model.automaton
Grammar.from_string("S -> S S [0.4] | 'a' [0.6]").parse("aaa")
with tempfile.TemporaryDirectory() as folder:
    save(model, f"{folder}/m.json")
    draw(load(f"{folder}/m.json"), f"{folder}/m.png")
    try:
        main(["convert", f"{folder}/m.json", f"{folder}/n.json"])
    except SystemExit as end:
        assert not end.code
assert settings() == before
gc.disable = disable  # Python's own exit calls it

x = sympy.Symbol("x")

@numba.experimental.jitclass([("value", numba.int64)])
class Box:
    def __init__(self, value):
        self.value = value

print(numba.njit(sympy.lambdify(x, x**2, "math"))(Box(3).value))
"""

INTERPRETED = """
from pfa_ext import SDFA, Grammar, learn, learn_grammar

coin = SDFA.from_arcs([(0, "a", 0, 0.5)], final_weights={0: 0.5}, initial_state=0)
words = coin.sample(6000, seed=0)
print(len(learn(words).automaton.states), coin.log_probabilities(["a"] * 20000)[0])
for rules in ("S -> S S [.25] | 'a' [.75]", "S -> A A [.25] | 'a' [.75]; A -> B [1.]; B -> S [1.]"):
    grammar = Grammar.from_string(rules)
    print(grammar.parse("aaa").probability, grammar.expected_counts(["aaa"])[grammar.rules[0]])
print(learn_grammar(["aaa", "a"], 1, method="em", restarts=1).log_likelihood)
"""


def output_of(code, **environment):
    result = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | environment,
        cwd=Path(__file__).parents[1],
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return list(map(float, result.stdout.split()))


def test_the_process_keeps_its_settings_and_its_own_numba_code_compiles():
    assert output_of(BYSTANDER) == [9]


def test_kernels_give_the_right_values_without_the_compiler():
    best_tree = [0.25**2 * 0.75**3, 2]
    likelihood = 2 * (1 / 3) ** 2 * (2 / 3) ** 4
    expected = [1, math.log(1 / 4), *best_tree, *best_tree, math.log(likelihood)]
    assert output_of(INTERPRETED, NUMBA_DISABLE_JIT="1") == pytest.approx(expected)
