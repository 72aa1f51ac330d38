"""A model remembers how its data was read, and new data is read the same way."""

from __future__ import annotations

import re
from typing import Any

from pfa_ext.core.alphabet import UNKNOWN, Alphabet
from pfa_ext.core.sample import Sample
from pfa_ext.formats.samples.reading import FORM, MEANING, Reading


def to_remember(reading: Reading) -> dict[str, Any]:
    """Return the options that were given, and those that the data settled."""
    blank = vars(Reading(""))
    given = {name: value for name, value in vars(reading).items() if value != blank[name]}
    return {name: v for name, v in (reading.found | given).items() if name in MEANING + FORM}


def readings(source: str, given: dict[str, Any], model: Any) -> list[Reading]:
    """Return the options to try in turn. The form of a model's file only answers a question."""
    if model is None:
        return [Reading(source, **given)]
    spelling = "characters" if " " in model.alphabet.index else "tokens"
    known: dict[str, Any] = {"symbols": getattr(model, "symbols", None) or spelling}
    known |= getattr(model, "reading", {})
    vocabulary = "\n".join(map(str, model.alphabet))
    tries = []
    for names in (MEANING, MEANING + FORM) if known.keys() & FORM else (MEANING,):
        recalled = frozenset(known.keys() - given.keys()).intersection(names)
        options = {name: known[name] for name in recalled} | given
        tries.append(Reading(source, **options, recalled=recalled, vocabulary=vocabulary))
    return tries


def spells_characters(model: Any) -> bool:
    """Tell whether a model's words are written with no spaces between their symbols."""
    known = (symbol for symbol in model.alphabet if symbol is not UNKNOWN)
    return getattr(model, "symbols", None) != "tokens" and Alphabet(known).is_characters


def spelled_like(model: Any, sample: Sample, reading: Reading) -> Sample:
    """Give symbols the form that a model's have: characters, a letter case, or numbers."""
    if model is None:
        return sample
    is_open = "symbols" in reading.recalled and getattr(model, "symbols", None) is None
    if is_open and spells_characters(model) and sample.lengths.max() <= 1:
        sample = Sample(map("".join, sample), ids=sample.ids)  # lines without spaces
    if reading.found.get("kind") in ("fasta", "dbn", "fastq", "stockholm"):
        from pfa_ext.grammar import match_case

        return match_case(sample, model.alphabet.symbols)
    if {type(symbol) for symbol in model.alphabet} == {int}:  # a file holds numbers as text
        named = [int(s) if re.fullmatch(r"-?[0-9]{1,100}", str(s)) else s for s in sample.alphabet]
        return Sample.from_codes(named, sample.codes, sample.offsets, ids=sample.ids)
    return sample
