import os
import subprocess
import sys

KERNEL = "from pfa_ext.passive.evidence import log_rising; print(round(log_rising(1.0, 3.0), 4))"


def run(code, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, env={**os.environ, **environment}, capture_output=True, text=True
    )


def test_compiling_is_announced_once_and_then_cached(tmp_path):
    first, second = (run(KERNEL, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2))
    assert first.stdout == second.stdout == "1.7918\n"  # ln 3!
    assert "Compiling" in first.stderr
    assert second.stderr == ""


def test_kernels_run_where_no_folder_is_writable():
    read_only = (
        "import tempfile\n"
        "def refuse(*args, **kwargs): raise PermissionError\n"
        "tempfile.TemporaryFile = refuse\n"  # numba's probe of a cache folder
    )
    result = run(read_only + KERNEL)
    assert result.stdout == "1.7918\n"
    assert "Compiling" in result.stderr
