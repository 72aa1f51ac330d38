import json
from fractions import Fraction

import pytest

import pfa_ext
from pfa_ext import SDFA, WeightedDFA, save
from pfa_ext.theory.instances import geometric


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(geometric(Fraction(1, 2)), "half.json")
    save(geometric(Fraction(1, 3)), "third.sdfa")
    (tmp_path / "one.txt").write_text("go on\ngo on\ngo\nstop\n")
    (tmp_path / "two.txt").write_text("go on\ngo\n")


def test_two_automata_have_exact_distances(cli):
    status, out, _ = cli("compare", "half.json", "third.sdfa")
    assert status == 0
    assert all(text in out for text in ("7/18", "(1/30)^(1/2)", "1/6, at ''", "0.1177830357"))


def test_two_files_of_data_are_their_frequencies(cli):
    found = json.loads(cli("compare", "one.txt", "two.txt", "--json").out)
    assert (found["equal"], found["d1"]["power"], found["d2"]["power"]) == (False, "1/2", "1/8")
    assert found["d-infinity"]["witness"] in (["go"], ["stop"])
    assert (found["kl"], found["kl_reverse"]) == ("inf", pytest.approx(0.34657359))


def test_a_learned_model_is_its_automaton_and_says_how_to_read_lines(cli, tmp_path):
    save(pfa_ext.learn([["go"], ["go"]]), "model.json")
    (tmp_path / "words.txt").write_text("go\ngo\n")
    assert json.loads(cli("compare", "model.json", "words.txt", "--json").out)["equal"]


def test_large_automata_are_compared_in_floats_unless_told(cli):
    for seed in (0, 1):
        save(SDFA.random(45, "a", seed=seed), f"{seed}.json")
    rough, exact = (
        cli("compare", "0.json", "1.json", "--order", "2", "--json", *flag)
        for flag in ([], ["--exact"])
    )
    first, second = json.loads(rough.out)["d2"], json.loads(exact.out)["d2"]
    assert ("floats" in rough.err, first["power"]) == (True, None)
    assert first["lower"] ** 2 <= Fraction(second["power"]) <= first["upper"] ** 2


def test_the_picture_shows_both_chances(cli, tmp_path):
    assert cli("compare", "half.json", "third.sdfa", "--draw", "gap.svg").status == 0
    assert "1/2 → 2/3" in (tmp_path / "gap.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["half.json", "missing.json"], "missing.json"),
        (["half.json", "heavy.json"], "normalize()"),
        (["half.json", "half.json", "--order", "1.5"], "--order"),
        (["half.json", "half.json", "--order", "0"], "order must be"),
    ],
)
def test_bad_input_is_one_message(cli, arguments, message):
    save(WeightedDFA.from_arcs([], final_weights={0: 2}, initial_state=0), "heavy.json")
    status, out, err = cli("compare", *arguments)
    assert (status, out, message in err) == (2, "", True)
