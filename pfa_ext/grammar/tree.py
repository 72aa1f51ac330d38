"""Parse trees. No method recurses, so a tree may be of any depth."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from pfa_ext.core.errors import FormatError
from pfa_ext.core.weights import Weight, kind_of, log_weight, product
from pfa_ext.grammar.rule import Rule, Terminal

if TYPE_CHECKING:
    import networkx as nx

_TOKEN = re.compile(r"[()]|(?:\\[()\\\s]|[^\s()])+")
_SPECIAL = re.compile(r"[()\s]|\\(?=[()\\\s]|\Z)")
_ESCAPED = re.compile(r"\\([()\\\s])")


class Tree:
    """A nonterminal with its children, each a `Tree` or a terminal symbol.

    >>> tree = Tree.from_string("(S (NP she) (VP runs fast))")
    >>> tree.leaves(), tree.spans()
    (('she', 'runs', 'fast'), [('S', 0, 3), ('NP', 0, 1), ('VP', 1, 3)])
    """

    __slots__ = ("children", "label", "weight")

    def __init__(self, label: str, children: Iterable[Any], weight: Weight | None = None) -> None:
        self.label = label
        self.children = tuple(children)
        self.weight = weight
        """The probability of the rule at this node, where a grammar gave the tree."""

    @classmethod
    def from_string(cls, text: str) -> Tree:
        """Read one tree in brackets, as `str` writes it."""
        trees = list(parse_trees(text, "the text"))
        if len(trees) != 1:
            raise FormatError(f"the text holds {len(trees)} trees, not one; use read_trees")
        return trees[0]

    def subtrees(self) -> Iterator[Tree]:
        """Yield this tree and all those below it, parents first and from left to right."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += [child for child in reversed(node.children) if isinstance(child, Tree)]

    def rules(self) -> list[Rule]:
        """Return the rules of the leftmost derivation."""
        return [
            Rule(node.label, tuple(map(_as_child, node.children)), node.weight or 1)
            for node in self.subtrees()
        ]

    @property
    def probability(self) -> Weight | None:
        """The product of the rules' probabilities, or `None` for a tree from no grammar."""
        weights = [node.weight for node in self.subtrees()]
        return None if None in weights else product(weights, kind_of(weights))

    @property
    def log_probability(self) -> float | None:
        """The natural logarithm of `probability`, without underflow."""
        weights = [node.weight for node in self.subtrees()]
        return None if None in weights else math.fsum(map(log_weight, weights))

    def leaves(self) -> tuple[Any, ...]:
        """Return the word that the tree derives."""
        return tuple(item for item in self._walk() if not isinstance(item, (Tree, _Close)))

    def spans(self) -> list[tuple[str, int, int]]:
        """Return (label, start, end) for each of `subtrees()`; it covers `leaves()[start:end]`."""
        spans: list[tuple[str, int, int]] = []
        unclosed, position = [], 0
        for item in self._walk():
            if isinstance(item, Tree):
                unclosed.append(len(spans))
                spans.append((item.label, position, position))
            elif item is _CLOSE:
                index = unclosed.pop()
                spans[index] = (*spans[index][:2], position)
            else:
                position += 1
        return spans

    def pairs(self) -> list[tuple[int, int]]:
        """Return the positions of the terminals that one rule puts at the two ends of its span.

        A terminal counts whether it stands in the rule or under a preterminal. A rule of two
        preterminals and nothing else is the plain branching of Chomsky form, and pairs nothing.
        """
        return [
            (start, end - 1)
            for node, (_, start, end) in zip(self.subtrees(), self.spans(), strict=True)
            if _is_pair(node.children)
        ]

    def dot_bracket(self) -> str:
        """Write `pairs()` as an RNA secondary structure.

        >>> Tree.from_string("(S g (S c (S (L a) (L a)) g) c)").dot_bracket()
        '((..))'
        """
        marks = ["."] * len(self.leaves())
        for left, right in self.pairs():
            marks[left], marks[right] = "()"
        return "".join(marks)

    def to_networkx(self) -> nx.DiGraph[Any]:
        """Return the tree as a graph."""
        from pfa_ext.grammar.graph_view import graph_from_tree

        return graph_from_tree(self)

    def _repr_mimebundle_(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        from pfa_ext.drawing.diagram import notebook_bundle

        return notebook_bundle(self)

    def _walk(self) -> Iterator[Any]:
        """Yield each node as it opens, each leaf, and `_CLOSE` as a node ends."""
        pending: list[Any] = [self]
        while pending:
            item = pending.pop()
            yield item
            if isinstance(item, Tree):
                pending.append(_CLOSE)
                pending += reversed(item.children)

    def __str__(self) -> str:
        return "".join(map(_bracket_text, self._walk()))[1:]

    def __repr__(self) -> str:
        return f"Tree.from_string({str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return self._shape() == other._shape() if isinstance(other, Tree) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._shape())

    def __reduce__(self) -> tuple[Any, ...]:
        return tree_of, (self.rules(), self.weight is not None)

    def _shape(self) -> tuple[Any, ...]:
        return tuple(rule[:2] for rule in self.rules())


class _Close:
    """The end of a node, in a walk."""


_CLOSE = _Close()


def tree_of(derivation: list[Rule], weighted: bool = True) -> Tree:
    """Build the tree of a leftmost derivation."""
    built: list[Tree] = []
    for parent, children, weight, _ in reversed(derivation):
        below = [child.symbol if isinstance(child, Terminal) else built.pop() for child in children]
        built.append(Tree(parent, below, weight if weighted else None))
    return built[0]


def parse_trees(text: str, source: str) -> Iterator[Tree]:
    """Yield bracketed trees, in any layout. The Penn Treebank's unlabelled root is named ROOT."""

    def refuse(position: int, problem: str) -> FormatError:
        line = text.count("\n", 0, position) + 1
        return FormatError(f"{source}, line {line}: {problem}")

    unclosed: list[list[Any]] = []  # each holds a label, once it is read, and then children
    opened = 0
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token == "(":
            if not unclosed:
                opened = match.start()
            elif not unclosed[-1]:
                if len(unclosed) > 1:
                    raise refuse(opened, "a bracket of this tree has no label, or is not closed")
                unclosed[-1].append("ROOT")
            unclosed.append([])
        elif not unclosed:
            raise refuse(match.start(), f"{token[:40]!r} is outside any tree; check the brackets")
        elif token != ")":
            unclosed[-1].append(_ESCAPED.sub(r"\1", token) if "\\" in token else token)
        elif not unclosed[-1]:
            raise refuse(match.start(), "empty brackets; write a node as (label children)")
        else:
            label, *children = unclosed.pop()
            if unclosed:
                unclosed[-1].append(Tree(label, children))
            else:
                yield Tree(label, children)
    if unclosed:
        raise refuse(opened, f"this tree is not closed; it lacks {len(unclosed)} of ')'")


def _bracket_text(item: Any) -> str:
    if item is _CLOSE:
        return ")"
    opening, name = (" (", item.label) if isinstance(item, Tree) else (" ", item)
    return opening + _SPECIAL.sub(r"\\\g<0>", str(name))


def _as_child(child: Any) -> str | Terminal:
    return child.label if isinstance(child, Tree) else Terminal(child)


def _is_pair(children: tuple[Any, ...]) -> bool:
    if len(children) == 2:
        return not any(isinstance(child, Tree) for child in children)
    return len(children) > 2 and _is_one_terminal(children[0]) and _is_one_terminal(children[-1])


def _is_one_terminal(child: Any) -> bool:
    if not isinstance(child, Tree):
        return True
    return len(child.children) == 1 and not isinstance(child.children[0], Tree)
