"""Learning from samples: accuracy on PAutomaC and real logs, anomalies, and time beside AALpy."""

import csv
from functools import partial

import numpy as np
from harness import parser, print_table, timed

import pfa_ext

LOGS = {
    "sepsis": "logs/sepsis.csv",
    "helpdesk": "logs/helpdesk.csv",
    "HDFS": "logs/hdfs_train",
    "EWT tags": "tags/ewt-train.txt",
}
FOLDS = 5
FALSE_ALARMS = 24


def excess(logs, solution):
    """The competition's perplexity over the optimal one, minus 1, in percent."""
    truth = solution / solution.sum()
    seen = truth > 0
    guess = logs - np.logaddexp.reduce(logs)
    return 100 * float(np.expm1(truth[seen] @ (np.log(truth[seen]) - guess[seen])))


def aalpy_seconds(sample):
    from aalpy.learning_algs import run_Alergia

    marked = [["start", *word, "end"] for word in sample]
    return timed(lambda: run_Alergia(marked, "mc", eps=0.05))[0]


def problem_results(folder, row, with_aalpy):
    stem = folder / f"{row['problem']}.pautomac"
    training, test = (pfa_ext.read_sample(f"{stem}.{part}") for part in ("train", "test"))
    solution = np.loadtxt(f"{stem}_solution.txt", skiprows=1)
    seconds, model = timed(lambda: pfa_ext.learn(training))
    result = {
        "problem": row["problem"],
        "kind": row["kind"],
        "excess %": excess(model.log_probabilities(test), solution),
        "FlexFringe %": 100
        * (float(row["flexfringe_perplexity"]) / float(row["optimal_perplexity"]) - 1),
        "states": len(model.automaton.states),
        "true states": int(row["true_states"]),
        "CPU s": seconds,
        "FlexFringe s (recorded)": float(row["flexfringe_cpu_s"]),
        "AALpy s": np.nan,
        "true automaton %": np.nan,
    }
    if row["kind"] == "DPFA":  # what knowing the structure would give: the noise of the counts
        best = pfa_ext.estimate(pfa_ext.load(f"{stem}_model.txt").support, training)
        logs = best.log_probabilities(test)
        result["true automaton %"] = excess(
            np.where(logs > -np.inf, logs, model.log_probabilities(test)), solution
        )
        result["AALpy s"] = aalpy_seconds(training) if with_aalpy else np.nan
    return result


def pautomac(data, with_aalpy):
    with (data / "pautomac" / "reference.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    results = [problem_results(data / "pautomac", row, with_aalpy) for row in rows]
    print_table(list(results[0]), (result.values() for result in results))
    means = ["excess %", "FlexFringe %", "true automaton %"]
    totals = ["CPU s", "FlexFringe s (recorded)", "AALpy s"]
    summary = []
    for name, wanted in (("deterministic", True), ("others", False)):
        group = [result for result in results if (result["kind"] == "DPFA") == wanted]
        figures = [np.mean([each[key] for each in group]) for key in means]
        summary.append([name, *figures, *(sum(each[key] for each in group) for key in totals)])
    print_table(
        ["problems", *(f"mean {key}" for key in means), *(f"total {key}" for key in totals)],
        summary,
    )


def fold_of(words, fold):
    return [word for at, word in enumerate(words) if at % FOLDS != fold], words[fold::FOLDS]


def log_row(name, path):
    training, test = fold_of(list(pfa_ext.read_sample(path)), 0)
    ngrams = [pfa_ext.learn(training, "ngram", order=order) for order in range(1, 13)]
    ngram = min(ngrams, key=lambda model: model.bits_per_symbol(test))  # chosen in hindsight
    row = [name, ngram.bits_per_symbol(test), len(ngram.automaton.states)]
    for method in ("bayes", "blend"):
        seconds, model = timed(partial(pfa_ext.learn, training, method))
        bits = model.bits_per_symbol(test)
        row += [bits, 100 * (bits / row[1] - 1), seconds]
    return [*row, len(model.automaton.states)]


def logs(data):
    header = [
        "log",
        "best n-gram",
        "contexts",
        "default",
        "gap %",
        "CPU s",
        "blend",
        "gap %",
        "CPU s",
        "states",
    ]
    print_table(header, (log_row(name, data / path) for name, path in LOGS.items()))


def anomalies(data):
    """One threshold over the held-out scores of all folds; recall is the mean over the folds."""
    words = list(pfa_ext.read_sample(data / LOGS["HDFS"]))
    abnormal = pfa_ext.read_sample(data / "logs" / "hdfs_test_abnormal")
    normal_scores, abnormal_scores = [], []
    for fold in range(FOLDS):
        training, test = fold_of(words, fold)
        model = pfa_ext.learn(training)
        normal_scores.extend(model.anomaly_scores(test))
        abnormal_scores.extend(model.anomaly_scores(abnormal))
    ranked = np.sort(normal_scores)[::-1]
    found = [100 * np.mean(np.array(abnormal_scores) > threshold) for threshold in ranked[:200]]
    needed = next((alarms for alarms, share in enumerate(found) if share >= 99), ">200")
    header = [
        f"found with {FALSE_ALARMS} false alarms, %",
        "found with 56, %",
        "false alarms to find 99%",
    ]
    print_table(header, [[found[FALSE_ALARMS], found[56], needed]])


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--no-aalpy", action="store_true", help="leave out the slow peer")
    options = arguments.parse_args()
    if options.data is None:
        arguments.error("this benchmark needs --data")
    pfa_ext.learn(
        pfa_ext.SDFA.random(9, "abc", seed=0).sample(999, seed=0), "blend"
    )  # load the kernels
    pautomac(options.data, not options.no_aalpy)
    logs(options.data)
    anomalies(options.data)


if __name__ == "__main__":
    main()
