"""A paper's statement paired with a computation that can refute it, and the table of verdicts."""

from __future__ import annotations

import enum
import html
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pfa_ext.core.errors import ArgumentError, PfaError
from pfa_ext.core.progress import progress


class Verdict(enum.StrEnum):
    """What a computation showed about a claim."""

    PROVED = "proved for this instance"
    MEASURED = "measured"
    CORRECTED = "holds as corrected"
    FAILED = "failed"


class Finding(NamedTuple):
    """The outcome of a check."""

    holds: bool
    computed: str
    """The values found: with the tolerance of a measurement, the counterexample to a misprint."""


class Result(NamedTuple):
    """One row of the table that `verify` returns."""

    claim: str
    statement: str
    computed: str
    verdict: Verdict


class Claim(NamedTuple):
    """A statement, the check of it, and the verdict that it earns if the check holds."""

    name: str
    """The paper's prefix and its own numbering, such as `pfa/theorem-3` or `scfg/equation-4`."""
    statement: str
    verdict: Verdict
    check: Callable[[], Finding]

    def run(self) -> Result:
        """Compute the verdict. A construction that is refused on the way has failed."""
        try:
            holds, computed = self.check()
        except PfaError as error:
            holds, computed = False, f"{type(error).__name__}: {error}"
        return Result(
            self.name, self.statement, computed, self.verdict if holds else Verdict.FAILED
        )


class Report(list[Result]):
    """The rows of a verification, which a notebook shows as a table."""

    @property
    def passed(self) -> bool:
        """Whether no claim failed."""
        return all(row.verdict is not Verdict.FAILED for row in self)

    def __str__(self) -> str:
        return "\n".join(
            f"{row.claim}: {row.verdict}\n  claim: {row.statement}\n  found: {row.computed}"
            for row in self
        )

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Sequence[str]) -> str:
            start = f'<{tag} style="text-align: left">'
            return f"<tr>{''.join(f'{start}{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

        return f"<table>{line('th', Result._fields)}{''.join(line('td', r) for r in self)}</table>"


def all_claims() -> list[Claim]:
    """Return the claims of both papers, without running any."""
    from pfa_ext.theory import grammar_claims, query_claims, sampling_claims

    return [*sampling_claims.CLAIMS, *query_claims.CLAIMS, *grammar_claims.CLAIMS]


def select_claims(name: str | None) -> list[Claim]:
    """Return the claims whose names hold the given words; "Theorem 3" finds `pfa/theorem-3`."""
    claims = all_claims()
    if name is None:
        return claims
    chosen = [claim for claim in claims if _words(str(name)) in _words(claim.name)]
    if not chosen:
        names = ", ".join(claim.name for claim in claims)
        raise ArgumentError(f"there is no claim {name!r}; choose among {names}")
    return chosen


def _words(name: str) -> str:
    return f" {' '.join(re.findall(r'[a-z]+|[0-9]+', name.lower()))} "


def run_claims(claims: Sequence[Claim]) -> Report:
    """Check each of the given claims."""
    report = Report()
    with progress("Checking claims", len(claims)) as advance:
        for claim in claims:
            report.append(claim.run())
            advance()
    return report


def verify(claim: str | None = None) -> Report:
    """Check the papers' claims by computation: all, one paper's ("pfa", "scfg"), or one by name.

    >>> [str(row.verdict) for row in verify("pfa/theorem-3")]
    ['proved for this instance']
    """
    return run_claims(select_claims(claim))
