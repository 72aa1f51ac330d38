"""Load PAutomaC's deterministic models, and hold them against the competition's solution files."""

import csv

import numpy as np
from harness import parser, print_table

from pfa_ext import load, read_sample

TOLERANCE = 1e-8


def checked(folder, problem):
    model = load(folder / f"{problem}.pautomac_model.txt")
    words = read_sample(folder / f"{problem}.pautomac.test")
    ours = np.array([model.probability(word) for word in words])
    theirs = np.loadtxt(folder / f"{problem}.pautomac_solution.txt", skiprows=1)
    error = np.abs(ours / ours.sum() / theirs - 1).max()
    return problem, len(model.states), len(words), float(error)


if __name__ == "__main__":
    options = parser(__doc__)
    folder = (options.parse_args().data or options.error("--data is needed")) / "pautomac"
    problems = csv.DictReader((folder / "reference.tsv").read_text().splitlines(), delimiter="\t")
    rows = [checked(folder, row["problem"]) for row in problems if row["kind"] == "DPFA"]
    print_table(["problem", "states", "test words", "largest relative error"], rows)
    raise SystemExit(not all(error <= TOLERANCE for *_, error in rows))
