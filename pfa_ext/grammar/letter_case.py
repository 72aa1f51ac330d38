"""Letter case in biological sequences, where it carries no meaning."""

from __future__ import annotations

from collections.abc import Iterable

from pfa_ext.core.alphabet import Alphabet, Symbol
from pfa_ext.core.errors import WordError
from pfa_ext.core.sample import Sample

# The letters that an alphabet of residues has to have, and those that it may add.
_RESIDUES = [("acgu", "tn-."), ("acgt", "un-."), ("acdefghiklmnpqrstvwy", "x*-.")]


def terminal_alphabet(symbols: Iterable[Symbol]) -> Alphabet:
    """Return a grammar's alphabet. One of RNA, DNA or proteins, in one case, reads either.

    >>> terminal_alphabet("acgu").encode("GAu"), terminal_alphabet("ab").encode("Ab")
    ([2, 0, 3], [-1, 1])
    """
    alphabet = Alphabet(symbols)
    if any(
        set(case(needed)) <= set(alphabet) <= set(case(needed + allowed))
        for needed, allowed in _RESIDUES
        for case in (str.lower, str.upper)
    ):
        alphabet.index |= {letter.swapcase(): code for code, letter in enumerate(alphabet)}
    return alphabet


def require_own_case(symbols: Iterable[Symbol], alphabet: Alphabet) -> None:
    """Refuse an automaton that spells residues in the other case, where it would match nothing."""
    others = sorted(map(str, set(symbols) & (alphabet.index.keys() - set(alphabet))))
    if others:
        raise WordError(
            f"the automaton reads {others[0]!r}, but the grammar writes {others[0].swapcase()!r}; "
            "build it over the grammar's terminals"
        )


def match_case(sample: Sample, symbols: Iterable[Symbol]) -> Sample:
    """Respell the letters of a FASTA sample in the case that a model's symbols have.

    >>> list(match_case(Sample(["MKv", "X"]), "kmv"))
    ['mkv', 'X']
    """
    known = set(symbols)
    spelling = {
        own: own.swapcase() if own not in known and str(own).swapcase() in known else own
        for own in sample.alphabet
    }
    join = "".join if sample.symbols == "characters" else tuple
    return Sample([join(map(spelling.__getitem__, word)) for word in sample], ids=sample.ids)
