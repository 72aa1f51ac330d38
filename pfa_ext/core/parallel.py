"""Independent jobs through joblib, in threads by default, and kernels that Ctrl-C can stop.

Python sees a signal only between two calls. So a long kernel runs in a worker thread and watches
a flag, which the waiting caller raises when it leaves.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np

from pfa_ext.core.arrays import Flags
from pfa_ext.core.errors import ArgumentError

T = TypeVar("T")
R = TypeVar("R")

_LONG_WORK = 10**7  # steps of an inner loop; starting a thread costs a small share of that
_WAKE_SECONDS = 0.1  # not every interrupt ends a wait on a lock

_stop: ContextVar[Flags | None] = ContextVar("stop", default=None)
"""In a worker thread, the flag of the call that it works for."""


class _Stopped(BaseException):
    """Ends a worker. Numba would remember an `Exception` as a kernel's failure to compile."""


def run_jobs(job: Callable[[T], R], inputs: Iterable[T], n_jobs: int | None = -1) -> list[R]:
    """Return `job(input)` for each input, in order, whatever the number of workers.

    Kernels release the interpreter lock, so threads suffice. A job that can be pickled and has
    no side effect also runs under `joblib.parallel_config(backend="dask")`.
    """
    if n_jobs == 0:
        raise ArgumentError("n_jobs must be a number of workers, or -1 for all cores, not 0")
    pending = list(inputs)
    if n_jobs == 1 or len(pending) < 2:
        return [job(each) for each in pending]
    from joblib import Parallel, delayed, effective_n_jobs
    from joblib.parallel import ThreadingBackend, get_active_backend

    if not isinstance(get_active_backend(prefer="threads")[0], ThreadingBackend):
        return list(Parallel(n_jobs)(delayed(job)(each) for each in pending))
    # Joblib's own threads are polled every 10 ms, which is longer than many an E-step takes.
    return _in_threads(job, pending, effective_n_jobs(n_jobs))


def run_stoppable(kernel: Callable[..., R], *arguments: Any, steps: float) -> R:
    """Return `kernel(*arguments, stop)`, a call of about so many steps, unless interrupted.

    The kernel has to return soon after `stop[0]` is set. What it returns then is never used.
    """
    stop = _stop.get()
    if stop is not None:
        return unless_stopped(kernel, *arguments, stop)
    if steps < _LONG_WORK:
        return kernel(*arguments, np.zeros(1, bool))
    # The worker also compiles the kernel: an interrupt that arrives within LLVM is lost.
    [result] = _in_threads(lambda given: run_stoppable(kernel, *given, steps=steps), [arguments], 1)
    return result


def unless_stopped(function: Callable[..., R], *arguments: Any) -> R:
    """Call a function, and end the worker before or after it if its caller has left."""
    _end_if_stopped()
    result = function(*arguments)
    _end_if_stopped()
    return result


def _end_if_stopped() -> None:
    stop = _stop.get()
    if stop is not None and stop[0]:
        raise _Stopped


def _in_threads(job: Callable[[T], R], inputs: list[T], workers: int) -> list[R]:
    """Run jobs in a pool. Pools within it share its flag, which only the outermost raises."""
    own, outer = np.zeros(1, bool), _stop.get()
    pool = ThreadPoolExecutor(
        workers, initializer=_stop.set, initargs=(own if outer is None else outer,)
    )
    try:
        return list(map(_awaited, [pool.submit(job, each) for each in inputs]))
    finally:
        own[0] = True
        pool.shutdown(wait=False, cancel_futures=True)


def _awaited(future: Future[R]) -> R:
    while not future.done():
        wait([future], _WAKE_SECONDS)
    return future.result()
