"""Treebanks: trees in brackets, one a line or spread over many."""

from __future__ import annotations

from pfa_ext.core.alphabet import normalized
from pfa_ext.core.errors import FormatError
from pfa_ext.core.files import PathLike
from pfa_ext.formats.text import read_text
from pfa_ext.grammar.tree import Tree, parse_trees


def read_trees(path: PathLike, encoding: str | None = None) -> list[Tree]:
    """Return the trees of a file. The Penn Treebank's unlabelled outer bracket becomes ROOT."""
    trees = list(parse_trees(normalized(read_text(path, encoding)), str(path)))
    if not trees:
        raise FormatError(f"{path} holds no tree; write them like (S (NP she) (VP runs))")
    return trees
