"""A model reads new data as its own was read."""

import pandas as pd
import pytest

from pfa_ext import PfaError, learn, load, read_sample, save
from tests.formats.advice import traces

LOG = pd.DataFrame(
    [(n, step, stage) for n in range(30) for step in ("a", "b") for stage in ("start", "complete")],
    columns=["order", "step", "lifecycle"],
)
COLUMNS = {"case": "order", "activity": "step"}


@pytest.fixture
def model(tmp_path):
    save(learn(read_sample(LOG, lifecycle="all", **COLUMNS)), tmp_path / "model.json")
    return load(tmp_path / "model.json")


def test_a_saved_model_remembers_its_columns_and_its_lifecycle(model, file):
    assert traces(file("new.csv", LOG.to_csv()), like=model)["0"] == ("a", "a", "b", "b")
    assert model.log_probabilities(LOG) == pytest.approx(model.log_probability(tuple("aabb")))


def test_an_option_wins_over_what_the_model_remembers(model):
    assert traces(LOG, like=model, lifecycle="complete")["0"] == ("a", "b")


def test_remembered_columns_yield_to_usual_ones_where_they_are_absent(model):
    renamed = LOG.rename(columns={"order": "case", "step": "activity"})
    assert traces(renamed, like=model)["0"] == ("a", "a", "b", "b")


def test_a_sample_that_was_read_another_way_is_refused(model):
    with pytest.raises(PfaError, match="like=model"):
        model.log_probabilities(read_sample(LOG, on_note=len, **COLUMNS))


def test_one_files_encoding_is_not_forced_on_another(file):
    text = "case,activity\n1,Café\n"
    model = learn(read_sample(file("old.csv", text.encode("cp1252")), encoding="cp1252"))
    for content in (text.encode("cp1252"), text.encode()):
        assert traces(file("new.csv", content), like=model) == {"1": ("Café",)}
