"""The one way in which a function becomes a numba kernel. Import this only beside kernels."""

from __future__ import annotations

import functools
import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event

from pfa_ext.core import progress
from pfa_ext.core.parallel import unless_stopped

F = TypeVar("F", bound=Callable[..., Any])


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the pause. Numba signals a real compilation only, not a load from its cache."""

    when, has_spoken = "once", False

    def on_start(self, signal: Any) -> None:
        if not self.has_spoken:
            self.has_spoken = True
            progress.note(
                f"Compiling numerical kernels. This takes some seconds, and happens {self.when}."
            )

    def on_end(self, signal: Any) -> None:
        """Numba's interface asks for this method too."""


_ANNOUNCER = _Announcer()
if progress.is_program:  # a listener hears every compilation in the process
    event.register("numba:compile", _ANNOUNCER)

IS_INTERPRETED: bool = bool(numba.config.DISABLE_JIT)
"""Whether `NUMBA_DISABLE_JIT` has kernels run as plain Python."""


@functools.cache
def _fingerprint(folder: Path) -> str:
    """Digest the source that a folder's kernels may be built from: its own, and other kernels'."""
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        source = path.read_bytes()
        if path.parent == folder or b"core.compiled" in source:
            digest.update(source)
    return digest.hexdigest()[:8]


def _compiler(**options: Any) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        if IS_INTERPRETED:  # compiled arithmetic overflows and divides by zero in silence too
            return np.errstate(all="ignore")(function)
        # Numba would notice a change to this function's file, but not to those that it calls.
        function.__qualname__ += f"_{_fingerprint(Path(inspect.getfile(function)).parent)}"
        dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
        # Python waits for a worker as it exits, so a stopped one compiles no further kernel.
        dispatcher.compile = functools.partial(unless_stopped, dispatcher.compile)
        try:
            dispatcher.enable_caching()
        except RuntimeError:  # neither the package's folder nor the user's cache is writable
            _ANNOUNCER.when = "on each run, until NUMBA_CACHE_DIR names a writable folder"
        return dispatcher  # type: ignore[no-any-return]

    return decorate


def kernel(function: F) -> F:
    """Compile a function over flat arrays on first use, and cache the result.

    It may not allocate. So it need not count references to arrays, which costs more than most
    inner loops do.
    """
    return _compiler(_nrt=False)(function)


def allocating_kernel(function: F) -> F:
    """Compile a kernel that builds arrays or lists of its own."""
    return _compiler(_nrt=True)(function)


def inline(function: F) -> F:
    """Compile a small helper into each kernel that calls it."""
    return _compiler(inline="always")(function)


wide: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Widens an integer inside a kernel, so that what it is passed to is compiled for one type only."""
