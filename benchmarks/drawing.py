"""How the time to draw an automaton splits between its graph and its picture, as it grows."""

from functools import partial

from harness import parser, print_table, timed

from pfa_ext import SDFA, draw


def svg(graph, **options):
    return draw(graph, **options).draw(format="svg")


def row(states):
    graphs = []
    for seed in (0, 1):
        seconds, graph = timed(SDFA.random(states, "abc", seed=seed).to_networkx)
        graphs.append(graph)
    picture, _ = timed(partial(svg, graphs[0]))
    comparison, _ = timed(partial(svg, graphs[0], against=graphs[1]))
    return states, seconds, picture, comparison


if __name__ == "__main__":
    arguments = parser(__doc__)
    arguments.add_argument("--states", type=int, nargs="+", default=[10, 500, 10_000, 100_000])
    sizes = arguments.parse_args().states
    row(400)  # loads the libraries and the fonts
    print_table(["states", "to_networkx (s)", "SVG (s)", "comparison (s)"], map(row, sizes))
