import os
import shutil
import subprocess
import sys
from pathlib import Path

import pfa_ext

PROGRAM = "from pfa_ext.cli.app import _own_process; _own_process()\n"
KERNEL = "from pfa_ext.passive.evidence import log_rising; print(round(log_rising(1.0, 3.0), 4))"


def run(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, env={**os.environ, **environment}, capture_output=True, text=True
    )


def test_the_program_announces_compiling_once_and_then_has_it_cached(tmp_path):
    first, second = (run(PROGRAM + KERNEL, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert first.stdout == second.stdout == "1.7918\n"  # ln 3!
    assert "Compiling" in first.stderr
    assert second.stderr == ""


def test_the_library_compiles_in_silence(tmp_path):
    result = run(KERNEL, NUMBA_CACHE_DIR=str(tmp_path))
    assert (result.stdout, result.stderr) == ("1.7918\n", "")


def test_kernels_run_where_no_folder_is_writable():
    read_only = (
        "import tempfile\n"
        "def refuse(*args, **kwargs): raise PermissionError\n"
        "tempfile.TemporaryFile = refuse\n"  # numba's probe of a cache folder
    )
    result = run(read_only + PROGRAM + KERNEL)
    assert result.stdout == "1.7918\n"
    assert "NUMBA_CACHE_DIR" in result.stderr


def test_a_change_to_a_called_kernel_is_not_hidden_by_the_cache(tmp_path):
    package = Path(pfa_ext.__file__).parent
    shutil.copytree(package, tmp_path / "pfa_ext", ignore=shutil.ignore_patterns("__pycache__"))
    header = "from pfa_ext.core.compiled import kernel\n"
    caller = "from pfa_ext.core.callee import g\n@kernel\ndef f(): return g()"
    (tmp_path / "pfa_ext/passive/caller.py").write_text(header + caller)
    code = f"import sys; sys.path[:0] = [{str(tmp_path)!r}]; import pfa_ext.passive.caller as c"
    for value in (1, 22):
        (tmp_path / "pfa_ext/core/callee.py").write_text(
            f"{header}@kernel\ndef g(): return {value}"
        )
        assert run(f"{code}; print(c.f())").stdout == f"{value}\n"
