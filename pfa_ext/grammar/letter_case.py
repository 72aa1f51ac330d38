"""Letter case in biological sequences, where it carries no meaning."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from pfa_ext.core.alphabet import Alphabet, Symbol
from pfa_ext.core.sample import Sample

_BASES = [set(letters) for bases in ("acgu", "acgt") for letters in (bases, bases.upper())]


def terminal_alphabet(symbols: Iterable[Symbol]) -> Alphabet:
    """Return a grammar's alphabet. One of the four bases of RNA or DNA reads either case.

    >>> terminal_alphabet("acgu").encode("GAu"), terminal_alphabet("ab").encode("Ab")
    ([2, 0, 3], [-1, 1])
    """
    alphabet = Alphabet(symbols)
    if set(alphabet) in _BASES:
        alphabet.index |= {base.swapcase(): code for base, code in alphabet.index.items()}
    return alphabet


def match_case(sample: Sample, symbols: Iterable[Symbol]) -> Sample:
    """Respell a FASTA sample's letters in the case that a model's symbols have.

    >>> list(match_case(Sample(["MKv", "X"]), "kmv"))
    ['mkv', 'X']
    """
    known = set(symbols)
    spelled = [
        own.swapcase() if own not in known and str(own).swapcase() in known else own
        for own in sample.alphabet
    ]
    alphabet = Alphabet(spelled)
    words = sample.select(np.repeat(np.arange(len(sample.counts)), sample.counts))
    codes = np.array([alphabet.index[symbol] for symbol in spelled], np.int32).take(words.codes)
    is_text = sample.symbols == "characters"
    return Sample.from_codes(alphabet.symbols, codes, words.offsets, ids=sample.ids, text=is_text)
