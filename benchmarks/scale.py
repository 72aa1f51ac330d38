"""Start-up, the learner's growth and memory, and batch work beside the host's own loop."""

import os
import tempfile
from functools import partial
from pathlib import Path

import workloads as w
from harness import measure_call, measure_command, parser, print_table, timed

import pfa_ext

EXAMPLE = Path(__file__).parents[1] / "docs" / "examples" / "orders.csv"


def start_up():
    for statement in ("import automata.fa.dfa", "import pfa_ext", "from pfa_ext import SDFA"):
        yield statement, *min(measure_command(["-c", statement]) for _ in range(5))
    with tempfile.TemporaryDirectory() as cache:
        environment = {**os.environ, "NUMBA_CACHE_DIR": cache}
        for name in ("first", "second"):
            measured = measure_command(["-m", "pfa_ext", "learn", EXAMPLE], env=environment)
            yield f"pfa-ext learn on the example log, {name} run", *measured


def growth():
    for make in (w.words, w.hidden_markov):
        small, large = (measure_call(pfa_ext.learn, make(size)) for size in (10**6, 10**7))
        yield make.__name__, *small, *large, large[0] / small[0], large[1] / small[1]


def alphabet_growth():
    """Ten times the symbols over ten times the tokens should take about ten times as long."""
    sources = {"uniform": w.noise, "Zipf": partial(w.noise, exponent=1), "bigram": w.vocabulary}
    for name, make in sources.items():
        samples = [make(size, size // 10) for size in (10**4, 10**5)]
        calls = {
            method: [partial(pfa_ext.learn, sample, method) for sample in samples]
            for method in ("bayes", "alergia", "mdi")
        }
        calls["anomalies"] = [partial(pfa_ext.learn(each).anomalies, each) for each in samples]
        for operation, pair in calls.items():
            small, large = (timed(call, 3)[0] for call in pair)
            yield operation, name, small, large, large / small


def large_runs(data):
    with tempfile.TemporaryDirectory() as folder:
        lines = Path(folder) / "vocabulary.txt"
        lines.write_text("".join(" ".join(map(str, word)) + "\n" for word in w.vocabulary(10**6)))
        files = {"10^6 symbols over 10^4 tokens": lines}
        if data:
            files["PAutomaC 18"] = data / "pautomac" / "18.pautomac.train"
        for name, file in files.items():
            command = ["-m", "pfa_ext", "learn", file, "-o", Path(folder) / "model.json"]
            yield name, *measure_command(command)


def batches():
    g, sample = w.source(), w.words(10**6)
    words, host, model = list(sample), g.support, w.model(10**5)
    loop = timed(lambda: [host.accepts_input(word) for word in words], 3)[0]
    for name, work in {
        "SDFA.log_probabilities": lambda: g.log_probabilities(sample),
        "LearnedModel.log_probabilities": lambda: model.log_probabilities(sample),
        "SDFA.sample": lambda: g.sample(len(sample), seed=0),
    }.items():
        seconds = timed(work, 5)[0]
        yield name, 1000 * seconds, 1000 * loop, loop / seconds


def main():
    data = parser(__doc__).parse_args().data
    pfa_ext.learn(w.words(1000))  # load the kernels
    print_table(["start-up", "CPU s", "peak MB"], start_up())
    header = ["source", "10^6: CPU s", "MB", "10^7: CPU s", "MB", "time ratio", "memory ratio"]
    print_table(header, growth())
    header = ["a token for ten symbols", "source", "10^4: CPU s", "10^5: CPU s", "ratio"]
    print_table(header, alphabet_growth())
    print_table(["pfa-ext learn", "CPU s", "peak MB"], large_runs(data))
    print_table(["10^6 symbols", "ms", "accepts_input loop, ms", "ratio"], batches())


if __name__ == "__main__":
    main()
