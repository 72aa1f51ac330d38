"""What a search shares with its caller: its best run so far, and its progress."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any

from pfa_ext.grammar.training.descent import Run


class Monitor:
    """Hears of every run as it improves, from any thread, and keeps the best.

    A job in another process gets a monitor of its own, so there only finished jobs are heard of.
    """

    def __init__(self, advance: Callable[[], None] = lambda: None) -> None:
        self.best: Run | None = None
        self.finished: Run | None = None
        self._advance, self._lock = advance, threading.Lock()

    def report(self, run: Run) -> None:
        """Take note of a run."""
        with self._lock:
            if self.best is None or run.value < self.best.value:
                self.best = run._replace(converged=False)
        self.tick()

    def tick(self) -> None:
        """Show progress."""
        self._advance()

    def __reduce__(self) -> tuple[Any, ...]:
        return Monitor, ()
