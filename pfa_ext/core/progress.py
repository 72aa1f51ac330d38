"""Notes and progress bars. Both go to standard error, and bars only to a terminal."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator

is_program = False
"""Whether this process is the `pfa-ext` program. In any other, the library writes no note."""


def note(message: str) -> None:
    """Tell the program's user something that is not a result."""
    print(message, file=sys.stderr, flush=True)


@contextlib.contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """Show a bar while the block runs, and give the function that advances it by one."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, redirect_stdout=False, redirect_stderr=False
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda: bar.advance(task)
