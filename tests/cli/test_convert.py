from pfa_ext import load, save
from tests.examples import G


def test_a_model_travels_to_ebi_and_back(cli, tmp_path):
    save(G, tmp_path / "g.json")
    assert cli("convert", tmp_path / "g.json", tmp_path / "g.txt", "--to", "sdfa") == (0, "", "")
    assert cli("convert", tmp_path / "g.txt", tmp_path / "h.json", "--from", "sdfa").status == 0
    assert load(tmp_path / "h.json") == G


def test_rounding_is_noted(cli, tmp_path):
    save(G, tmp_path / "g.json")
    outcome = cli("convert", tmp_path / "g.json", tmp_path / "g.att")
    assert outcome.status == 0 and "exact weights are rounded" in outcome.err


def test_the_source_is_never_written_over(cli, tmp_path):
    save(G, tmp_path / "g.json")
    assert cli("convert", tmp_path / "g.json", tmp_path / "g.json", "--to", "dot").status == 2
    assert load(tmp_path / "g.json") == G
