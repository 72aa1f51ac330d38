"""Whatever is done to a file, reading it ends in a result or a `PfaError`."""

import json
import random

import pytest

from pfa_ext import PfaError, load, read_sample, save
from tests.formats.test_event_logs import SAVED, TABLE, XES
from tests.formats.test_exchange import FLEXFRINGE, PAUTOMAC, ebi
from tests.formats.test_native import MODELS

ROUNDS = 150
PIECES = [
    *(bytes([byte]) for byte in b"\n\r\t ,;\"'<>()[]{}/-.:0 9e\0\xff"),
    *(text.encode() for text in ["1e999999999", "9" * 5000, "nan", "null", "²", "٣", "\n\n"]),
]
VALUES = [None, True, -1, 0, 10**30, 1e308, "", "x", "1/0", [], [[]], {}, {"set": 1}, {"sum": []}]

TEXTS = [
    (read_sample, "lines", "a b\n\nc\n"),
    (read_sample, "pautomac", "3 2\n2 0 1\n0\n1 1\n"),
    (read_sample, "w.abbadingo", "3 2\n1 2 a b\n0 1 b\n1 0\n"),
    (read_sample, "r.dbn", ">one\nGAAC\n(..)\n>two\nac\n"),
    (read_sample, "log.csv", TABLE),
    (read_sample, "two.csv", SAVED["date and time"]),
    (read_sample, "us.csv", "case,event,time\n1,a,1/2/24 1:05 PM\n1,b,3 Feb 2024\n"),
    (read_sample, "numbers.csv", "case,event,ts,lifecycle\n1,a,1,start\n1,a,2.5,complete\n"),
    (
        read_sample,
        "log.jsonl",
        '{"case": 1, "event": "a", "ts": 1700000000}\n{"case": 2, "event": 3, "ts": 1700000001}\n',
    ),
    (read_sample, "r.fastq", "@one\nGAAC\n+\nIIII\n"),
    (read_sample, "r.sto", "# STOCKHOLM 1.0\none GA-C\n#=GC SS_cons <..>\n//\n"),
    (read_sample, "log.xes", XES),
    (load, "m.att", "0 0 a 0.7\n0 1 b 1.1\n0 1.8\n1\n"),
    (load, "m.sdfa", ebi("1/3", 0.5)),
    (load, "m.pautomac_model.txt", PAUTOMAC),
    (load, "m.json", json.dumps(FLEXFRINGE)),
]


def mutated_bytes(data, rng):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(data) + 1)
        piece = rng.choice([b"", rng.choice(PIECES), data[rng.randrange(at + 1) :][:20]])
        data = data[:at] + piece + data[at + rng.choice([0, 1, 5]) :]
    return data


def mutated_value(value, rng):
    if not value or not isinstance(value, list | dict) or rng.random() < 0.1:
        return rng.choice(VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy = value.copy()
    copy[key] = mutated_value(value[key], rng)
    return copy


def refusals(read, path, contents):
    count = 0
    for content in contents:
        path.write_bytes(content)
        try:
            read(path, on_note=len)
        except PfaError as error:
            assert path.name in str(error)
            count += 1
    return count


@pytest.mark.parametrize(("read", "name", "text"), TEXTS, ids=[name for _, name, _ in TEXTS])
def test_mutated_text_is_read_or_refused(tmp_path, read, name, text):
    rng = random.Random(name)
    assert refusals(read, tmp_path / name, [text.encode()]) == 0
    contents = (mutated_bytes(text.encode(), rng) for _ in range(ROUNDS))
    assert refusals(read, tmp_path / name, contents) > 0


@pytest.mark.parametrize("which", ["exact", "symbolic", "nested names", "flexfringe", "ebi"])
def test_mutated_json_is_read_or_refused(tmp_path, which):
    path, rng = tmp_path / ("m.sdfa" if which == "ebi" else "m.json"), random.Random(which)
    if which in MODELS:
        save(MODELS[which], path)
    else:
        path.write_text(ebi("1/3", 0.5) if which == "ebi" else json.dumps(FLEXFRINGE))
    document = json.loads(path.read_text())
    contents = (json.dumps(mutated_value(document, rng)).encode() for _ in range(ROUNDS))
    assert refusals(load, path, contents) > 0
