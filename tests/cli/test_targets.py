"""A file that cannot be written is refused before the data is read."""

import pytest

ABSENT = "absent.txt"  # reading it would be another error


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder.json").mkdir()


@pytest.mark.parametrize("command", ["learn", "grammar learn", "grammar select"])
@pytest.mark.parametrize(
    ("target", "cause"),
    [("no/m.json", "no folder"), ("folder.json", "is a folder"), ("m.xyz", "no model format")],
)
def test_a_model_file_is_checked_first(cli, command, target, cause):
    status, out, err = cli(*command.split(), ABSENT, "-o", target)
    assert (status, out, cause in err) == (2, "", True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (f"learn {ABSENT} -o m.pcfg", "holds grammars"),
        (f"grammar learn {ABSENT} -o m.att", "holds automata"),
        (f"learn {ABSENT} -o m.dot --draw ./m.dot", "another file"),
        (f"learn {ABSENT} --draw no/m.svg", "no folder"),
        (f"grammar learn {ABSENT} --draw m.xyz", "m.xyz"),
        (f"grammar select {ABSENT} --plot m.xyz", "m.xyz"),
        (f"compare {ABSENT} {ABSENT} --draw no/m.svg", "no folder"),
    ],
)
def test_pictures_and_formats_are_checked_first(cli, arguments, cause):
    status, _, err = cli(*arguments.split())
    assert (status, cause in err) == (2, True)
