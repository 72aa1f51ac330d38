"""XES event logs (IEEE 1849), read as a stream of tags so that no tree is built."""

from __future__ import annotations

from xml.parsers import expat

import numpy as np

from pfa_ext.core.errors import FormatError, LimitError
from pfa_ext.core.events import Labels, as_stamps
from pfa_ext.core.sample import Sample
from pfa_ext.formats.event_log import EventLog, sample_of, text_labels
from pfa_ext.formats.reading import Reading
from pfa_ext.formats.text import normalized

MAX_DEPTH = 100
"""How deep elements may nest."""

_NAME, _TIME, _LIFECYCLE = "concept:name", "time:timestamp", "lifecycle:transition"
_TRACE_DEPTH, _EVENT_DEPTH = 2, 3


class _Collector:
    """Gathers the wanted attributes of each event, and passes over the rest."""

    def __init__(self, reading: Reading, case: str, keys: list[str]) -> None:
        self.reading, self.case = reading, case
        self.columns: dict[str, list[str]] = {key: [] for key in keys}
        self.ids: list[str | None] = []
        self.cases: list[int] = []
        self.lines: list[int] = []
        self.depth, self.in_trace, self.in_event = 0, False, False
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self.start
        self.parser.EndElementHandler = self.end
        self.parser.StartDoctypeDeclHandler = self.refuse_doctype

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        self.depth = depth = self.depth + 1
        if depth == _EVENT_DEPTH + 1:
            column = self.columns.get(attributes.get("key", ""))
            if column is not None and self.in_event:
                column[-1] = attributes.get("value", "")
        elif depth <= _EVENT_DEPTH:
            self.open(tag.rpartition(":")[2], attributes)
        elif depth > MAX_DEPTH:
            raise LimitError(f"{self.place()}: elements nest deeper than the limit of {MAX_DEPTH}")

    def open(self, tag: str, attributes: dict[str, str]) -> None:
        self.in_event = self.in_trace and self.depth == _EVENT_DEPTH and tag == "event"
        if self.in_event:
            self.cases.append(len(self.ids) - 1)
            self.lines.append(self.parser.CurrentLineNumber)
            for column in self.columns.values():
                column.append("")
        elif tag == "event" or (self.depth == 1 and tag != "log"):
            raise FormatError(f"{self.place()}: <{tag}> is out of place in <log><trace><event>")
        elif self.depth == _TRACE_DEPTH:
            self.in_trace = tag == "trace"
            self.ids += [None] * self.in_trace
        elif self.in_trace and attributes.get("key") == self.case:
            self.ids[-1] = attributes.get("value")

    def end(self, _tag: str) -> None:
        self.depth -= 1

    def refuse_doctype(self, *_declaration: object) -> None:
        raise FormatError(
            f"{self.place()}: XES has no DOCTYPE, and entities are never expanded; remove it"
        )

    def place(self) -> str:
        return self.reading.place(self.parser.CurrentLineNumber)


def read(data: bytes, reading: Reading) -> Sample:
    """Return one word a trace. The options name attributes, where a table's name columns."""
    case = (reading.case or _NAME).removeprefix("case:")
    activity, time = reading.activity or _NAME, reading.time or _TIME
    found = _Collector(reading, case, [activity, time, _LIFECYCLE])
    try:
        found.parser.Parse(data.lstrip(), True)
    except (expat.ExpatError, LookupError, ValueError) as error:
        if isinstance(error, FormatError):
            raise
        raise FormatError(f"{reading.source} is not XML ({error}); export it again") from None
    columns = found.columns
    for role, given, values in (
        ("case", reading.case, found.ids),
        ("activity", activity, columns[activity]),
        ("time", reading.time, columns[time]),
    ):
        if given and values and not any(values):
            raise FormatError(
                f"{reading.source} has no attribute {given!r}; name the key with {role}= (--{role})"
            )
    is_timed = reading.time is not False and any(columns[time])
    order = f"time {time!r}" if is_timed else "no time (events stay in file order)"
    reading.note(f"attributes: case {case!r}, activity {activity!r}, {order}")
    ids = [name or str(number) for number, name in enumerate(found.ids, 1)]
    log = EventLog(
        Labels(np.array(found.cases, np.int64), ids),
        text_labels(list(map(normalized, columns[activity]))),
        as_stamps(columns[time]) if is_timed else None,
        text_labels(columns[_LIFECYCLE]),
        lambda event: reading.place(found.lines[event]),
    )
    return sample_of(log, reading)
