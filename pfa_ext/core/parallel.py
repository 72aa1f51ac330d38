"""Independent jobs through joblib: threads by default, or the back end that the user chose."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from pfa_ext.core.errors import ArgumentError

T = TypeVar("T")
R = TypeVar("R")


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
    pool = ThreadPoolExecutor(effective_n_jobs(n_jobs))
    try:
        return list(pool.map(job, pending))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
