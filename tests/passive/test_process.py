"""The learners cannot crash the interpreter, stop on Ctrl-C, and run without the compiler."""

import copy
import os
import pickle
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from pfa_ext import LearnedModel, PfaError, Sample, learn, load, save
from pfa_ext.core.alphabet import Alphabet
from pfa_ext.core.compiled import IS_INTERPRETED
from pfa_ext.passive import backoff, stream

WORDS = {"ab": 30, "abab": 10, "c": 5}
MODEL = learn(WORDS, "blend")


def arrays_of(model):
    fields = [*model.traffic.rows, model.traffic.targets, *model.bigram]
    fields += [field for part in model.mixture.parts for field in part]
    return [field for field in fields if isinstance(field, np.ndarray)]


def test_no_array_of_a_model_can_be_written_however_it_was_made(tmp_path):
    save(MODEL, tmp_path / "model.json")
    copies = load(tmp_path / "model.json"), copy.deepcopy(MODEL), pickle.loads(pickle.dumps(MODEL))
    for model in (MODEL, *copies):
        assert model == MODEL
        for array in arrays_of(model):
            with pytest.raises(ValueError, match="WRITEABLE"):
                array.flags.writeable = True


@pytest.mark.parametrize(
    ("field", "damage"),
    [
        ("targets", lambda targets: targets + 10**6),
        ("targets", lambda targets: targets[:-1]),
        ("symbols", lambda symbols: symbols - 1),
        ("starts", lambda starts: starts[::-1]),
        ("logs", lambda logs: logs[:1]),
        ("log_rests", lambda rests: rests[:1]),
        ("fallbacks", lambda fallbacks: fallbacks[:1]),
        ("fallbacks", np.zeros_like),
        ("initial", lambda initial: 10**6),
    ],
)
def test_a_model_with_damaged_arrays_is_refused(field, damage):
    state = dict(vars(MODEL))
    state["bigram"] = MODEL.bigram._replace(**{field: damage(getattr(MODEL.bigram, field))})
    with pytest.raises(PfaError):
        LearnedModel.__new__(LearnedModel).__setstate__(state)


@pytest.mark.parametrize(
    ("codes", "offsets"), [([0, -1, 1, 2], [0, 2, 4]), ([0, 1, 1, 2], [0, 10**6, 4])]
)
def test_codes_and_offsets_out_of_range_are_refused(codes, offsets):
    with pytest.raises(PfaError):
        stream.Stream.of(np.array(codes), np.array(offsets), np.ones(2), 3)


def test_states_and_alphabets_that_are_not_the_models_own_are_refused():
    with pytest.raises(PfaError, match="states"):
        MODEL.mixture.rows(np.array([[10**6, 0]]))
    model = copy.copy(MODEL)
    model.alphabet = Alphabet("abcdefgh")
    with pytest.raises(PfaError, match="another alphabet"):
        model.log_probability("hg")


@pytest.mark.skipif(IS_INTERPRETED, reason="nothing is compiled")
def test_read_only_arrays_compile_no_kernel_again():
    frozen = Sample(WORDS)
    for array in (frozen.codes, frozen.offsets, frozen.counts):
        array.flags.writeable = False
    for sample in (WORDS, frozen):
        learn(sample, "blend").anomalies(sample)
    for kernel in (stream._close_words, backoff._steps, backoff._find_arcs):
        assert len(kernel.signatures) == 1
    assert len(backoff._walk.signatures) == 2  # one gives states, and the other chances


ENDLESS = """
import numpy as np
from pfa_ext import learn
rng = np.random.default_rng(0)
learn(rng.integers(9, size=(99, 5)).tolist(), {options})  # compiles
words = rng.integers(30_000, size=(50_000, 4)).repeat(2, axis=0).tolist()
print(flush=True)
while True:
    learn(words, {options})
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
@pytest.mark.parametrize("options", ["'alergia', alpha=1", "'mdi', alpha=1e-9", "'blend'"])
def test_ctrl_c_ends_a_long_run(options):
    command = [sys.executable, "-c", ENDLESS.format(options=options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            time.sleep(1)
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=10)[1]
        finally:
            process.kill()


def test_the_interpreter_learns_what_the_kernels_do():
    methods = ["bayes", "alergia", "mdi", "ngram", "blend"]
    words = (np.random.default_rng(0).zipf(2, (30, 4)).cumsum(axis=1) % 12).tolist()
    code = (
        f"from pfa_ext import learn\nfor method in {methods}:\n"
        f"    print(learn({words}, method, n_jobs=1).anomalies({words})[0].log_probability)"
    )
    environment = {**os.environ, "NUMBA_DISABLE_JIT": "1"}
    printed = subprocess.check_output([sys.executable, "-W", "error", "-c", code], env=environment)
    compiled = [learn(words, method, n_jobs=1).log_probability(words[0]) for method in methods]
    assert list(map(float, printed.split())) == pytest.approx(compiled)
