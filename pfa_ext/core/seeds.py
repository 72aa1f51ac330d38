"""From a user's `seed=` to a source of random numbers."""

from typing import TypeAlias

import numpy as np

from pfa_ext.core.errors import require_count

Seed: TypeAlias = int | np.random.Generator | None


def generator(seed: Seed) -> np.random.Generator:
    """Return the source of random numbers that a seed stands for."""
    if seed is not None and not isinstance(seed, np.random.Generator):
        require_count("seed", seed)
    return np.random.default_rng(seed)
