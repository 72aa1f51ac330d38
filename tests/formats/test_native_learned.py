import copy
import json
import random
from pathlib import Path

import numpy as np
import pytest

from pfa_ext import END, PfaError, learn, load, save

WORDS = {("open", "close"): 30, ("open", "wait", "close"): 10}
PINNED = Path(__file__).parent / "pinned" / "learned-model.json"


def test_the_pinned_file_opens_with_its_counts_and_scores():
    model = load(PINNED)
    assert model.counts == {
        0: {"open": 40},
        1: {"close": 30, "wait": 10},
        2: {END: 40},
        3: {"close": 10},
    }
    assert (model.method, model.symbols) == ("blend", "tokens")
    fields = json.loads(PINNED.read_text())
    first_steps = [
        part["weight"] * np.exp(log)
        for part in fields["predictors"]
        for state, outcome, _, log in part["arcs"]
        if (state, outcome) == (part["initial_state"], fields["symbols"].index("open"))
    ]
    assert model.next_symbol_distribution([])["open"] == pytest.approx(sum(first_steps))


@pytest.mark.parametrize("method", ["bayes", "ngram", "blend"])
def test_saving_loses_nothing(method, tmp_path):
    model, words = learn(WORDS, method), [*WORDS, ("close", "new"), ()]
    save(model, tmp_path / "a.json")
    loaded = load(tmp_path / "a.json")
    assert loaded == model != learn({**WORDS, ("open",): 1}, method)
    assert loaded.anomalies(words) == model.anomalies(words)
    assert (loaded.counts, loaded.free_energy) == (model.counts, model.free_energy)


def places(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, key
        if isinstance(item, dict | list):
            yield from places(item)


def test_a_damaged_file_gives_a_distribution_or_a_clear_error(tmp_path):
    rng, original, refused = random.Random(0), json.loads(PINNED.read_text()), 0
    for _ in range(400):
        document = copy.deepcopy(original)
        holder, key = rng.choice(list(places(document)))
        holder[key] = rng.choice(
            [-2, -1, 0, 1, 3, 99, 2**31 - 1, 10**30, 0.5, -1e308, "x", None, [], {}]
        )
        (tmp_path / "m.json").write_text(json.dumps(document))
        try:
            model = load(tmp_path / "m.json")
        except PfaError:
            refused += 1
        else:
            model.smoothed().validate()
    assert 200 < refused < 400
