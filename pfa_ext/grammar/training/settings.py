"""The options of a fit, checked once."""

from __future__ import annotations

import math
from dataclasses import dataclass
from numbers import Real
from typing import Literal, TypeAlias, get_args

from pfa_ext.core.errors import ArgumentError, require_count

Method: TypeAlias = Literal["vb", "em"]
Model: TypeAlias = Literal["pcfg", "given-length"]

_PRIOR_RANGE = (1e-12, 1e12)  # outside it, differences of log-gamma values lose their digits


@dataclass(frozen=True)
class Settings:
    """See `learn_grammar` for the meaning of each."""

    method: Method = "vb"
    model: Model = "pcfg"
    # A row has K² of these. Where they sum to much more than 1, each nonterminal in use pays so
    # dearly for the spare ones that a smaller grammar, of a worse fit, has the lower free energy.
    rule_prior: float = 0.02
    terminal_prior: float = 0.1
    restarts: int = 8
    max_iterations: int | None = None
    tolerance: float = 1e-7
    accelerate: bool = True
    moves: bool = True

    def __post_init__(self) -> None:
        for name, choices in (("method", get_args(Method)), ("model", get_args(Model))):
            if getattr(self, name) not in choices:
                listed = " or ".join(map(repr, choices))
                raise ArgumentError(f"{name} is {listed}, not {getattr(self, name)!r}")
        _require_between("rule_prior", self.rule_prior, *_PRIOR_RANGE)
        _require_between("terminal_prior", self.terminal_prior, *_PRIOR_RANGE)
        _require_between("tolerance", self.tolerance, 0, 1)
        require_count("restarts", self.restarts, 1)
        if self.max_iterations is not None:
            require_count("max_iterations", self.max_iterations, 1)

    @property
    def given_length(self) -> bool:
        """Whether branching and emission are normalised apart, as in the paper."""
        return self.model == "given-length"

    @property
    def iterations(self) -> int:
        """The most updates in the history of one fit."""
        return self.max_iterations or 2_000


def _require_between(name: str, value: object, least: float, most: float) -> None:
    if not isinstance(value, Real) or math.isnan(value) or not least <= float(value) <= most:
        raise ArgumentError(f"{name} must be a number from {least:g} to {most:g}, not {value!r}")
