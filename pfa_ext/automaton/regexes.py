"""Regexes: automata-lib's operators, with Python's meaning wherever the two share a syntax.

Python's `re` decides which symbols a character, an escape or a class stands for. The host then
gets only the operators that it has right, over stand-in letters that need no escaping.
"""

from __future__ import annotations

import re
import reprlib
from collections.abc import Callable

from automata.base.exceptions import AutomatonException, RegexException
from automata.fa.dfa import DFA
from automata.fa.nfa import NFA

from pfa_ext.automaton.host import respelled
from pfa_ext.core.alphabet import UNKNOWN, Alphabet
from pfa_ext.core.errors import LimitError, WordError

MAX_REPETITIONS = 10**6
"""The largest count in braces. Each repetition is a state."""

_TOKEN = re.compile(
    r"""(?P<open>\((?:\?:)?) | (?P<close>\)) | (?P<infix>[|&^])
      | (?P<repeat>(?P<count>[*+?]|\{(?:\d+|\d*,\d*)\})(?P<mode>[?+]?))
      | (?P<set>\.|\\[dDsSwW]|\[\^\]?+(?:\\.|[^\]\\])*\])
      | (?P<choice>\[\]?+(?:\\.|[^\]\\])*\])
      | (?P<escape>\\(?:x\w{2}|u\w{4}|U\w{8}|N\{[^}]*\}|\d{1,3}|.))
      | (?P<literal>.)""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_OPERATORS = frozenset("*|()?&+.^{}[]")
_NEVER = re.compile(r"\{(0+|0*,0+)\}")
_NOTHING = 0x100
"""The stand-in for no symbol, which keeps a class from being empty. The symbols' follow it."""


def regex_dfa(regex: str, alphabet: Alphabet, on_lack: Callable[[str], None]) -> DFA:
    """Return a regex's partial DFA over the symbols that it names.

    `on_lack` is told of each character or class that stands for no symbol of the alphabet.
    """
    _require_characters(regex, alphabet)
    named: dict[str, str] = {}

    def stand_in(token: re.Match[str]) -> str:
        matcher = re.compile(_for_python(token), re.DOTALL)
        own = {chr(_NOTHING + 1 + c): s for c, s in enumerate(alphabet) if matcher.fullmatch(s)}
        if not own and token.lastgroup != "set":
            on_lack(token[0])
        named.update(own)
        return f"[{chr(_NOTHING)}{''.join(own)}]"

    try:
        dfa = DFA.from_nfa(NFA.from_regex(_for_host(regex, stand_in)))
    except LimitError:
        raise
    except (AutomatonException, RegexException, re.error) as error:
        raise WordError(
            f"{regex!r} is not a regex over the symbols {reprlib.repr(alphabet.symbols)}: {error}"
        ) from None
    return respelled(dfa, named, named.values())


def _for_host(regex: str, stand_in: Callable[[re.Match[str]], str]) -> str:
    pieces: list[str] = []
    groups: list[int] = []
    operand = None  # where the pieces start that a repetition here would apply to
    for token in _TOKEN.finditer(regex):
        kind = token.lastgroup
        if kind == "open":
            groups.append(len(pieces))
            operand, piece = None, "("
        elif kind == "close" and groups and (operand is not None or pieces[-1] == "("):
            operand, piece = groups.pop(), ")"
        elif kind == "infix" and operand is not None:
            operand, piece = None, token[0]
        elif kind == "repeat" and operand is not None:
            if token["mode"] == "+":  # a lazy repetition matches the same whole words
                raise re.error(f"{token[0]} is possessive; drop the +, or repeat a group")
            piece = token["count"]
            if any(float(count) > MAX_REPETITIONS for count in re.findall(r"\d+", piece)):
                raise LimitError(
                    f"{piece:.30} is past the limit of {MAX_REPETITIONS:,} repetitions"
                )
            if _NEVER.fullmatch(piece):  # the host would allow one repetition
                del pieces[operand:]
                piece = "()"
        elif kind in ("close", "infix", "repeat"):
            raise re.error(f"{token[0]} lacks an operand", regex, token.start())
        else:
            operand, piece = len(pieces), stand_in(token)
        pieces.append(piece)
    return "".join(pieces)


def _for_python(token: re.Match[str]) -> str:
    """Return what matches one symbol. Python warns of some characters that are bare in a class."""
    if token.lastgroup == "literal":
        if token[0] in "\\[{":
            raise re.error(f"{token[0]} is not completed", token.string, token.start())
        return re.escape(token[0])
    return re.sub(r"(\\.)|(?!^)([\[&|~])", lambda each: each[1] or f"\\{each[2]}", token[0])


def _require_characters(regex: str, alphabet: Alphabet) -> None:
    tokens = [s for s in alphabet if not (isinstance(s, str) and len(s) == 1)]
    if tokens:
        named = "the outcome" if tokens[0] is UNKNOWN else "tokens such as"
        raise WordError(
            f"a regex knows only characters, but the model has {named} {tokens[0]!r}; "
            "write a list of symbols with ... for any run, or pass a DFA"
        )
    bare = "".join(
        t[0] for t in _TOKEN.finditer(regex) if not re.match(r"[\\\[].", t[0], re.DOTALL)
    )
    if clashes := sorted(_OPERATORS.intersection(bare, alphabet)):
        raise WordError(
            f"{clashes[0]!r} in the regex {regex!r} is both an operator and a symbol; "
            f"write \\{clashes[0]} for the symbol, or pass a list or a DFA"
        )
