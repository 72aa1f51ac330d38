"""XES event logs (IEEE 1849) as a table, read as a stream of tags so that no tree is built."""

from __future__ import annotations

import dataclasses
import re
import sys
from xml.parsers import expat

import numpy as np
import pandas as pd

from pfa_ext.core.errors import FormatError, LimitError, PfaError
from pfa_ext.core.sample import Sample
from pfa_ext.formats.samples.events import sample_of
from pfa_ext.formats.samples.labels import Labels
from pfa_ext.formats.samples.reading import Reading
from pfa_ext.formats.samples.table import Table, require_size
from pfa_ext.formats.text import ENCODING, decode

MAX_DEPTH = 100
"""How deep elements may nest."""

_TRACE_DEPTH, _EVENT_DEPTH = 2, 3


class _Collector:
    """Gathers the attributes of each trace and event, and the classifiers."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.traces: list[dict[str, str]] = []
        self.events: list[dict[str, str]] = []
        self.places: list[tuple[int, int]] = []  # of each event: its trace and its line
        self.classifiers: dict[str, list[str]] = {}
        self.depth, self.in_trace, self.in_event = 0, False, False
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.StartDoctypeDeclHandler = self.refuse_doctype

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth = depth = self.depth + 1
        if depth == _EVENT_DEPTH + 1 and self.in_event:
            self.events[-1][sys.intern(attributes.get("key", ""))] = attributes.get("value", "")
        elif depth <= _EVENT_DEPTH:
            self.open(tag.rpartition(":")[2], attributes)
        elif depth > MAX_DEPTH:
            raise LimitError(str(self.error(f"elements nest deeper than the limit of {MAX_DEPTH}")))

    def open(self, tag: str, attributes: dict[str, str]) -> None:
        self.in_event = self.in_trace and self.depth == _EVENT_DEPTH and tag == "event"
        if self.in_event:
            self.events.append({})
            self.places.append((len(self.traces) - 1, self.parser.CurrentLineNumber))
        elif tag == "event" or (self.depth == 1 and tag != "log"):
            raise self.error(f"<{tag}> is out of place in <log><trace><event>")
        elif self.depth == _TRACE_DEPTH:
            self.in_trace = tag == "trace"
            self.traces += [{}] * self.in_trace
            if tag == "classifier":
                keys = re.findall(r"'([^']+)'|(\S+)", attributes.get("keys", ""))
                self.classifiers[attributes.get("name", "")] = list(map("".join, keys))
        elif self.in_trace:
            self.traces[-1][attributes.get("key", "")] = attributes.get("value", "")

    def end(self, _tag: str) -> None:
        self.depth -= 1

    def refuse_doctype(self, *_declaration: object) -> None:
        raise self.error("XES has no DOCTYPE, and entities are never expanded; remove it")

    def error(self, message: str) -> FormatError:
        return self.reading.error(self.parser.CurrentLineNumber, message)


def read(data: bytes, reading: Reading) -> Sample:
    """Return one word a trace. The options name attributes, where a table's name columns."""
    log = _Collector(reading)
    content = decode(data, reading.source, reading.encoding) if reading.encoding else data
    try:
        log.parser.Parse(content.lstrip(), True)
    except PfaError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise FormatError(
            f"{reading.source} is not XML in UTF-8 ({error}); export it again, or {ENCODING}"
        ) from None
    keys = set().union(*log.events) or {"concept:name"}
    require_size(len(log.events), len(keys), len(data), reading)
    owners, lines = np.array(log.places, np.int64).reshape(-1, 2).T
    frame = pd.DataFrame(log.events, lines, sorted(keys), object)
    if reading.activity and not keys >= set(reading.activity):
        parts = [part for name in reading.activity for part in log.classifiers.get(name, [name])]
        reading = dataclasses.replace(reading, activity=parts)
    name = (reading.case or ["concept:name"])[0].removeprefix("case:")
    ids = [trace.get(name) for trace in log.traces]
    if reading.case and "case" not in reading.recalled and not any(ids):
        raise FormatError(
            f"{reading.source} has no attribute {name!r}; name one with case= (--case)"
        )
    cases = Labels(owners, [each or str(number) for number, each in enumerate(ids, 1)])
    return sample_of(Table.of(frame, f"{reading.source}, line"), reading, cases)
