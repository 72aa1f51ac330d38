"""The program among pipes, full disks and a lack of memory."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from pfa_ext import save
from tests.examples import G

PROGRAM = [sys.executable, "-m", "pfa_ext"]
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's pipes and devices")


@pytest.fixture
def model(tmp_path):
    save(G, tmp_path / "g.json")
    return tmp_path / "g.json"


COMMANDS = ["learn", "score", "sample", "show", "draw", "convert", "compare"]
COMMANDS += ["grammar learn", "grammar select", "grammar parse"]


@pytest.mark.parametrize("command", ["", "verify", "grammar", *COMMANDS])
def test_every_command_has_help_and_names_an_unknown_option(cli, command):
    status, out, _ = cli(*command.split(), "--help")
    assert (status, out.startswith(f"Usage: pfa-ext {command}")) == (0, True)
    status, _, err = cli(*command.split(), "--colour")
    assert (status, "--colour" in err) == (2, True)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_missing_argument_is_a_usage_error(cli, command):
    status, _, err = cli(*command.split())
    assert (status, "Missing argument" in err) == (2, True)


@linux
def test_a_closed_pipe_ends_the_program_quietly(model):
    with subprocess.Popen(
        [*PROGRAM, "show", model], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", -signal.SIGPIPE)


@linux
def test_a_full_disk_is_one_message(model, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*PROGRAM, "show", model], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 2
    assert done.stderr == b"error: cannot write the results: No space left on device\n"


@linux
def test_a_dash_is_standard_input(model):
    done = subprocess.run([*PROGRAM, "compare", model, "-"], input=b"b\n", capture_output=True)
    assert b"exactly 4/3" in done.stdout  # G gives b a third


@pytest.mark.parametrize("place", ["pathlib.Path.read_bytes", "pfa_ext.formats.load"])
def test_a_lack_of_memory_is_one_message(cli, model, monkeypatch, place):
    def exhausted(*_, **__):
        raise MemoryError

    monkeypatch.setattr(place, exhausted)
    status, _, err = cli("show", model)
    assert (status, "memory" in err) == (2, True)
