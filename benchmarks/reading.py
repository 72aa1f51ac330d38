"""Reading an event table, beside `read_csv` and `to_datetime` with the known format.

The limit is twice their time.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import parser, print_table, timed

from pfa_ext import read_sample

SPELLINGS = {
    "ISO": "%Y-%m-%d %H:%M:%S",
    "ISO with offset": "%Y-%m-%dT%H:%M:%S.%f%z",
    "day first": "%d/%m/%Y %H:%M:%S",
    "month name": "%d %b %Y %I:%M:%S %p",
    "month first, short year": "%m/%d/%y %I:%M %p",
}
LOGS = {
    "helpdesk.csv": ("Complete Timestamp", "%Y/%m/%d %H:%M:%S.%f"),
    "sepsis.csv": ("time:timestamp", "%Y-%m-%d %H:%M:%S%z"),
}


def events(rows):
    """Return a narrow log in time order: ten events a case, and nearly all times distinct."""
    rng = np.random.default_rng(0)
    seconds = np.sort(rng.integers(10**9, 16 * 10**8, rows))
    return pd.DataFrame(
        {
            "case": rng.integers(rows // 10, size=rows),
            "activity": np.strings.add("step ", rng.integers(30, size=rows).astype(str)),
            "timestamp": pd.to_datetime(seconds, unit="s", utc=True),
        }
    )


def tables(rows):
    log = events(rows)
    for name, spelling in SPELLINGS.items():
        yield f"3 columns, {name}", log, spelling
    iso = SPELLINGS["ISO"]
    yield "3 columns, rows shuffled", log.sample(frac=1, random_state=0), iso
    yield "3 columns, newest first", log[::-1], iso
    yield (
        "3 columns, Unix times",
        log.assign(timestamp=log["timestamp"].dt.as_unit("s").astype(int)),
        None,
    )
    yield "3 columns, by case", log.sort_values("case", kind="stable"), iso
    yield "3 columns, text ids", log.assign(case="Case " + log["case"].astype(str)), iso
    yield "13 columns", log.assign(**{f"field {n}": log["activity"] for n in range(10)}), iso


def by_pandas(path, column, spelling):
    frame = pd.read_csv(path)
    return pd.to_datetime(frame[column], **({"format": spelling} if spelling else {"unit": "s"}))


def compared(name, path, column, spelling, repeats):
    theirs, times = timed(lambda: by_pandas(path, column, spelling), repeats)
    ours, _ = timed(lambda: read_sample(path), repeats)
    return name, len(times), theirs, ours, ours / theirs


def results(arguments):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "log.csv"
        for name, frame, spelling in tables(arguments.rows):
            frame.to_csv(path, index=False, date_format=spelling)
            yield compared(name, path, "timestamp", spelling, arguments.repeats)
    for name, (column, spelling) in LOGS.items() if arguments.data else ():
        yield compared(name, arguments.data / "logs" / name, column, spelling, arguments.repeats)


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--rows", type=int, default=10**6)
    options.add_argument("--repeats", type=int, default=3)
    header = ["table", "rows", "pandas, CPU s", "read_sample, CPU s", "ratio"]
    print_table(header, results(options.parse_args()))
