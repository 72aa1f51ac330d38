"""Ctrl-C reaches the caller during one long kernel, and the kernel leaves its work undone."""

import threading
from concurrent.futures import Future

import numpy as np
import pytest

from pfa_ext import Grammar, learn_grammar
from pfa_ext.core.compiled import kernel
from pfa_ext.core.parallel import run_stoppable
from pfa_ext.grammar.inside_outside import engine
from pfa_ext.grammar.parsing import viterbi

WORD = "ab" * 1500
DENSE = Grammar.from_tensors(np.full((4, 4, 4), 1 / 16), np.full((4, 2), 1 / 2), terminals="ab")
SPARSE = Grammar.from_string("S -> S A [.3] | 'a' [.3] | 'b' [.4]; A -> S B [1.]; B -> S S | 'b'")


@pytest.fixture
def interrupted(monkeypatch, ctrl_c):
    """Press Ctrl-C while a kernel runs, and return its arguments and result when it has ended."""

    def run(module, name, call):
        original, ending = getattr(module, name), Future()

        def watched(*arguments):
            original(*arguments[:-1], np.ones(1, bool))  # compiles it
            threading.Timer(0.05, ctrl_c).start()
            ending.set_result((arguments, original(*arguments)))

        monkeypatch.setattr(module, name, watched)
        with pytest.raises(KeyboardInterrupt):
            call()
        return ending.result()

    return run


@pytest.mark.parametrize("call", [DENSE.parse, lambda word: list(DENSE.parse_all([word]))])
def test_a_parse_stops(interrupted, call):
    _, steps = interrupted(viterbi, "best_steps", lambda: call(WORD))
    assert not len(steps)


@pytest.mark.parametrize(
    "call",
    [
        lambda: DENSE.expected_counts([WORD]),
        lambda: SPARSE.expected_counts([WORD]),
        lambda: learn_grammar([WORD], 4, restarts=1),
    ],
)
def test_an_e_step_stops(interrupted, call):
    (*_, gradient, _, _, _), _ = interrupted(engine, "sweep", call)
    assert len(gradient) and not gradient.any()


def test_a_stopped_worker_compiles_no_more_and_spoils_no_kernel(ctrl_c):
    answer, ending = kernel(lambda: 42), Future()

    def job(stop):
        ctrl_c()
        while not stop[0]:
            pass
        try:
            answer()
        finally:
            ending.set_result(list(answer.signatures))

    with pytest.raises(KeyboardInterrupt):
        run_stoppable(job, steps=np.inf)
    assert ending.result() == []
    assert answer() == 42
