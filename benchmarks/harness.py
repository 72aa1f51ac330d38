"""What every benchmark shares: the data folder, gauges of time and memory, and the table."""

import argparse
import ctypes
import gc
import re
import subprocess
import sys
import time
from pathlib import Path


def parser(description):
    """Return a parser that already takes the folder of public data sets."""
    arguments = argparse.ArgumentParser(description=description)
    arguments.add_argument("--data", type=Path, help="folder of public data sets")
    return arguments


def timed(function, repeats=1, clock=time.process_time):
    """Return the least time of some calls, in CPU seconds by default, and the last result."""
    best = float("inf")
    for _ in range(repeats):
        start = clock()
        result = function()
        best = min(best, clock() - start)
    return best, result


def _megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def measure_call(run, argument):
    """Return the CPU seconds of a call, and the most megabytes that it added. Linux only."""
    gc.collect()
    gc.freeze()  # what earlier measurements left behind is not this one's to pay for
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # the peak starts again from here
    before, start = _megabytes("VmRSS"), time.process_time()
    run(argument)
    return time.process_time() - start, _megabytes("VmHWM") - before


_LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


def measure_command(arguments, **options):
    """Return the CPU seconds and peak megabytes of `python arguments`.

    A small process starts it, since a child's peak begins at its parent's size.
    """
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, *map(str, arguments)]
    return tuple(map(float, subprocess.check_output(command, **options).split()))


def print_table(header, rows):
    """Print Markdown, a row as soon as it is measured."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(_cell, row)) + " |", flush=True)


def _cell(value):
    if isinstance(value, float) and abs(value) < 1000:
        return f"{value:.4g}"
    return f"{value:,.0f}" if isinstance(value, int | float) else str(value)
