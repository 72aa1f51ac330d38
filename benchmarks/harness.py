"""What every benchmark shares: the data folder, the clock, and the printed table."""

import argparse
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


def print_table(header, rows):
    """Print Markdown, a row as soon as it is measured."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(map(_cell, row)) + " |", flush=True)


def _cell(value):
    if isinstance(value, float) and abs(value) < 1000:
        return f"{value:.4g}"
    return f"{value:,.0f}" if isinstance(value, int | float) else str(value)
