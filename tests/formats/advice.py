"""Answering a reader's question as a user would: with an option that its message spells out."""

import ast
import re

from pfa_ext import PfaError, read_sample

_VALUE = r"""\[.*?\]|'(?:[^'\\]|\\.)*'|"[^"]*"|True|False|\d+"""
_OPTION = re.compile(rf"(, with )?(\w+)=({_VALUE}) \(--")


def advised(error):
    """Return each choice of options that an error offers."""
    choices, shared = [], {}
    for is_shared, name, value in _OPTION.findall(str(error)):
        if is_shared:
            shared[name] = ast.literal_eval(value)
        else:
            choices.append({name: ast.literal_eval(value)})
    return choices + [choice | shared for choice in choices if shared]


def traces(source, **options):
    sample = read_sample(source, on_note=len, **options)
    assert len(set(sample.ids)) == len(sample)
    return dict(zip(sample.ids, sample, strict=True))


def questions_until(expected, source, **options):
    """Count the questions on the way to the expected traces. Unasked, no others may come."""
    try:
        found = traces(source, **options)
    except PfaError as error:
        count = _answers(expected, source, options, error)
        assert count is not None, f"no advice gives the true traces: {error}"
        return count
    assert found == expected
    return 0


def _answers(expected, source, options, error):
    counts = []
    for choice in advised(error):
        if choice.keys() & options.keys():
            continue
        try:
            if traces(source, **options, **choice) == expected:
                return 1
        except PfaError as further:
            if (count := _answers(expected, source, options | choice, further)) is not None:
                counts.append(count + 1)
    return min(counts, default=None)
