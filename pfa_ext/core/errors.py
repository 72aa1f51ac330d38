"""The family of exceptions. Each message names the cause, the place and the mend."""

import math
from numbers import Real
from typing import SupportsFloat

from automata.base.exceptions import AutomatonException


class PfaError(AutomatonException):
    """Base of every error that this package raises."""


class ArgumentError(PfaError, ValueError):
    """An option is out of range, or contradicts another."""


class WeightError(PfaError, ValueError):
    """A weight is not a finite, non-negative number."""


class WordError(PfaError, ValueError):
    """A word, a sample or a pattern does not suit the model that was given it."""


class ModelError(PfaError, ValueError):
    """An automaton or a grammar is malformed, or lacks a property that the operation needs."""


class FormatError(PfaError, ValueError):
    """A file or a text cannot be read, or its format cannot hold the model."""


class LimitError(PfaError):
    """The input or the work is past a stated limit."""


class ConvergenceError(PfaError):
    """An iteration did not reach its tolerance."""


def require_count(name: str, value: object, least: int = 0) -> int:
    """Return an argument that has to be a whole number of at least `least`."""
    index = getattr(value, "__index__", None)
    if index is None or isinstance(value, bool) or index() < least:
        raise ArgumentError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(index())


def require_threshold(threshold: object) -> float:
    """Refuse NaN, which no score exceeds, so that every word would pass for normal."""
    if not isinstance(threshold, SupportsFloat) or math.isnan(threshold):
        raise ArgumentError(f"the threshold must be a number, not {threshold!r}")
    return float(threshold)


def require_tolerance(tolerance: object) -> None:
    """Refuse a relative tolerance that is not a number from 0 up to, but not including, 1."""
    if not (isinstance(tolerance, Real) and 0 <= float(tolerance) < 1):
        raise ArgumentError(f"tolerance must be at least 0 and below 1, not {tolerance!r}")
