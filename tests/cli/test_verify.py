import json
from fractions import Fraction

from pfa_ext.theory import sampling_claims


def test_the_table_has_the_verdict_and_the_values(cli):
    status, out, _ = cli("verify", "pfa/proposition-1")
    assert status == 0
    assert all(text in out for text in ("pfa/proposition-1", "proved for this instance", "26/121"))


def test_json_has_one_row_a_claim(cli):
    rows = json.loads(cli("verify", "theorem-7", "pfa/corollary-2", "Theorem 7", "--json").out)
    assert [(row["claim"], row["verdict"]) for row in rows] == [
        ("pfa/theorem-7", "holds as corrected"),
        ("pfa/corollary-2", "holds as corrected"),
    ]


def test_a_failure_is_exit_status_one(cli, monkeypatch):
    monkeypatch.setattr(sampling_claims, "identification_bound", lambda n, m: Fraction(0))
    status, out, err = cli("verify", "pfa/proposition-1")
    assert (status, "failed" in out, "pfa/proposition-1" in err) == (1, True, True)


def test_an_unknown_claim_is_bad_input_and_the_list_names_the_known(cli):
    assert cli("verify", "theorem-99").status == 2
    assert "pfa/lemma-1" in cli("verify", "--list").out
