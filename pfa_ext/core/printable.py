"""A user's text made safe to print on one line."""

import re

# Control characters, line separators, overrides of the writing direction, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def plain(text: object) -> str:
    r"""Spell out the characters that would steer a terminal or end the line.

    >>> print(plain("注文\x1b[2J\n"))
    注文\x1b[2J\n
    """
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def counted(count: int, noun: str) -> str:
    """Write "1 event" or "2,000 events"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
