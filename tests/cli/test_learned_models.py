"""`learn`, `score`, `sample` and `show`, from the example log onwards."""

import csv
import io
import math
from pathlib import Path

import pytest

from pfa_ext import SDFA, Grammar, WeightedDFA, learn, load, read_sample, save
from tests.examples import G

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def orders(tmp_path):
    save(learn(read_sample(EXAMPLES / "orders.csv")), tmp_path / "orders.json")
    return tmp_path / "orders.json"


@pytest.fixture
def write(tmp_path):
    def written(name, content):
        path = tmp_path / name
        path.write_text(content) if isinstance(content, str) else save(content, path)
        return path

    return written


def test_learn_saves_draws_and_reports(cli, tmp_path):
    status, out, err = cli(
        "learn", EXAMPLES / "orders.csv", "-o", tmp_path / "m.json", "--draw", tmp_path / "m.svg"
    )
    fields = dict(line.split(": ") for line in out.splitlines())
    assert (status, fields["sequences"], fields["states"], fields["transitions"]) == (
        0,
        "300",
        "11",
        "14",
    )
    assert 0.4 < float(fields["held-out bits a symbol"]) < 0.7
    assert "Case ID" in err
    assert "Send reminder" in (tmp_path / "m.svg").read_text()
    assert load(tmp_path / "m.json").sequences == 300


def test_score_flags_the_odd_orders_and_says_why(cli, orders):
    normal = EXAMPLES / "normal-orders.csv"
    status, out, err = cli(
        "score", orders, EXAMPLES / "new-orders.csv", "--normal", normal, "--only-flagged"
    )
    found = [(row["id"], row["position"], row["symbol"]) for row in rows_of(out)]
    assert (status, found) == (
        0,
        [("B3", "1", "Pick goods"), ("B4", "4", "END"), ("B5", "4", "Refund")],
    )
    assert rows_of(out)[1]["expected"].startswith("Send invoice")
    assert "flagged 3 of 5" in err


def test_sampled_tokens_with_spaces_read_back_whole(cli, orders, write):
    drawn = read_sample(write("drawn.csv", cli("sample", orders, "-n", 50, "--seed", 1).out))
    assert drawn == load(orders).sample(50, seed=1)


@pytest.mark.parametrize("word", [("open", "close"), ("Pay bill", "Ship")])
@pytest.mark.parametrize("seed", range(8))
def test_sampled_empty_words_read_back(cli, write, word, seed):
    g = SDFA.from_distribution({(): "1/2", word: "1/2"})
    text = cli("sample", write("g.json", g), "-n", 3, "--seed", seed).out
    assert sorted(map(tuple, read_sample(write("drawn", text)))) == sorted(g.sample(3, seed=seed))


def test_sample_says_when_it_respells_a_symbol(cli, write):
    _, out, err = cli("sample", write("g.json", SDFA.from_distribution({("= 1",): 1})), "-n", 1)
    assert (out, "'= 1'" in err) == ("case,activity\n1,'= 1\n", True)


def test_a_smoothed_automaton_reads_characters_as_its_model_does(cli, write):
    model = learn(["ab", "b", "aab"])
    _, out, err = cli("score", write("m.json", model.smoothed()), write("w.txt", "abz\n"))
    assert float(rows_of(out)[0]["log_probability"]) == pytest.approx(model.log_probability("abz"))
    assert "never seen 1 symbol, such as 'z'" in err


def test_score_gives_a_row_to_every_label(cli, write):
    out = cli("score", write("g.json", G), write("w.abbadingo", "2 2\n1 1 b\n0 2 b a\n")).out
    assert [row["id"] for row in rows_of(out)] == ["2", "3"]


def test_a_model_remembers_that_lines_are_characters(cli, write, tmp_path):
    data = write("words.txt", "ab\nabab\nab\n")
    assert cli("learn", data).status == 2
    cli("learn", data, "--symbols", "characters", "-o", tmp_path / "m.json")
    assert all(
        float(row["anomaly_score"]) < 2
        for row in rows_of(cli("score", tmp_path / "m.json", data).out)
    )
    assert set(cli("sample", tmp_path / "m.json", "--seed", 0).out) == set("ab\n")


def test_score_takes_a_plain_automaton(cli, write):
    rows = rows_of(cli("score", write("g.json", G), write("words.txt", "\nb\nab\nba\n")).out)
    assert [math.exp(float(row["log_probability"])) for row in rows] == pytest.approx(
        [1 / 6, 1 / 3, 1 / 6, 0]
    )
    assert (rows[3]["position"], rows[3]["symbol"], rows[3]["expected"]) == ("1", "a", "END 100%")


def test_score_reads_numbers_for_a_model_over_integers(cli, write):
    g = write("g.json", SDFA.from_distribution({(1, 22): 1}))
    rows = rows_of(cli("score", g, write("words.txt", "1 22\n1 7 7\n1 22\n")).out)
    assert [(row["log_probability"], row["symbol"]) for row in rows] == [
        ("0.0", "1"),
        ("-inf", "7"),
        ("0.0", "1"),
    ]


def test_score_sample_and_show_take_a_grammar(cli, write):
    g = write("g.json", Grammar.from_string("S -> S S [1/3] | 'a' [2/3]"))
    good, bad = rows_of(cli("score", g, write("words.txt", "aaa\nab\n")).out)
    assert float(good["log_probability"]) == pytest.approx(math.log(16 / 243))
    assert (bad["log_probability"], "'b'" in bad["reason"]) == ("-inf", True)
    assert set(cli("sample", g, "--seed", 0).out) == set("a\n")
    assert "S -> S S [1/3]" in cli("show", g).out


def test_show_lists_the_transitions(cli, orders, write):
    assert ["0", "Receive", "order", "1", "1", "300"] in [
        line.split() for line in cli("show", orders).out.splitlines()
    ]
    assert ["0", "b", "1", "1/3"] in [
        line.split() for line in cli("show", write("g.json", G)).out.splitlines()
    ]
    assert "left out" in cli("show", orders, "--limit", 2).err


def test_a_symbol_is_never_a_formula(cli, write):
    row = rows_of(
        cli(
            "score",
            write("g.json", SDFA.from_distribution({("=1+1",): 1})),
            write("w.txt", "@x y\n"),
        ).out
    )[0]
    assert (row["symbol"], row["expected"]) == ("'@x", "'=1+1 100%")


def test_bad_input_is_one_message_and_harms_no_file(cli, write, orders):
    data, before = write("log.txt", "a b\n"), orders.read_text()
    heavy = write("w.json", WeightedDFA.from_arcs([], final_weights={0: 2}, initial_state=0))
    for arguments, cause in [
        (["learn", "missing.csv", "-o", orders], "missing.csv"),
        (["learn", data, "-o", data], "another file"),
        (["learn", data, "--method", "magic", "-o", orders], "magic"),
        (["learn", data, "-o", orders, "--draw", "picture.xyz"], "picture.xyz"),
        (["score", orders, data, "--only-flagged"], "--normal"),
        (["score", orders, data, "--threshold", "nan"], "nan"),
        (["sample", heavy], "normalize"),
    ]:
        status, out, err = cli(*arguments)
        assert (status, out) == (2, "")
        assert cause in err
    assert (data.read_text(), orders.read_text()) == ("a b\n", before)


def test_score_reads_a_log_as_learn_did(cli, write, tmp_path):
    rows = (
        f"{n},{step},{stage}\n" for n in range(40) for step in "ab" for stage in ("start", "end")
    )
    log, model = write("log.csv", "id,step,lifecycle\n" + "".join(rows)), tmp_path / "m.json"
    cli("learn", log, "-o", model, "--case", "id", "--activity", "step", "--lifecycle", "all")
    scores = rows_of(cli("score", model, log).out)
    assert len(scores) == 40
    assert all(float(row["log_probability"]) > -0.1 for row in scores)
