"""Best parses on one core: a treebank grammar beside NLTK, and RNA folding with G6."""

import math

from harness import parser, print_table, timed

import pfa_ext


def treebank_rows(data, sentences, longest):
    """Parse the same short tag sequences with both libraries, trees included."""
    import nltk

    path = data / "grammars" / "gum.pcfg"
    sample = pfa_ext.read_sample(data / "tags" / "gum-bench1000.txt")
    words = [word for word in sample if len(word) <= longest][:sentences]
    ours = pfa_ext.load(path)
    peer = nltk.ViterbiParser(nltk.PCFG.fromstring(path.read_text()), max_time=None)
    ours.parse(words[0])
    own_time, trees = timed(lambda: [ours.parse(word) for word in words], repeats=5)
    peer_time, expected = timed(lambda: [next(iter(peer.parse(list(word)))) for word in words])
    gaps = [a.log_probability - math.log(b.prob()) for a, b in zip(trees, expected, strict=True)]
    rate, peer_rate = len(words) / own_time, len(words) / peer_time
    yield len(words), rate, peer_rate, rate / peer_rate, max(map(abs, gaps))


def rna_rows(data, limit):
    """Fold tRNAs, and compare the base pairs of those that parse with the known structures."""
    grammar = pfa_ext.load(data / "grammars" / "g6.lt")
    rnas = pfa_ext.read_sample(data / "rna" / "trna.fa")
    rnas = pfa_ext.Sample(list(rnas)[:limit], ids=rnas.ids[:limit])
    structures = (data / "rna" / "trna.dbn").read_text().splitlines()[2::3][:limit]
    grammar.parse(rnas[0])
    seconds, parses = timed(lambda: list(grammar.parse_all(rnas, n_jobs=1)), repeats=3)
    right = given = known = 0
    for parse, structure in zip(parses, structures, strict=True):
        if parse.tree is not None:
            found, truth = set(parse.tree.pairs()), base_pairs(structure)
            right, given, known = right + len(found & truth), given + len(found), known + len(truth)
    failed = sum(parse.tree is None for parse in parses)
    yield len(rnas), failed, len(rnas) / seconds, 100 * right / known, 100 * right / given


def base_pairs(structure):
    """Return the matching brackets of a dot-bracket string."""
    opened, pairs = [], set()
    for position, mark in enumerate(structure):
        if mark == "(":
            opened.append(position)
        elif mark == ")":
            pairs.add((opened.pop(), position))
    return pairs


def main():
    options = parser(__doc__)
    options.add_argument("--sentences", type=int, default=20, help="how many NLTK has to parse")
    options.add_argument("--longest", type=int, default=10, help="most tags in a sentence")
    options.add_argument("--rnas", type=int, help="how many tRNAs; by default all")
    arguments = options.parse_args()
    if arguments.data is None:
        options.error("this benchmark needs --data")
    print_table(
        ["sentences", "pfa_ext a second", "NLTK a second", "ratio", "largest gap in log p"],
        treebank_rows(arguments.data, arguments.sentences, arguments.longest),
    )
    print_table(
        ["tRNAs", "without a parse", "a second", "true pairs found, %", "given pairs true, %"],
        rna_rows(arguments.data, arguments.rnas),
    )


if __name__ == "__main__":
    main()
