"""How often an estimate is within 1.96 standard errors of the truth, in every family with a fit.

    python benchmarks/intervals.py [--repeats 1000] [part of a family's name ...]

Each row draws samples at one point. It gives the share of the fits that had no
standard errors, the share of the others' intervals that cover, and the least and the greatest such
share of one parameter. A row is marked FAILS, and the exit status is 1, if the whole share is
outside 93% to 97%, or one parameter's is by more than chance explains (a binomial tail below
0.001). Fits from many starts get a fraction of the repeats.
"""

import argparse
import sys
from itertools import combinations

import numpy as np
from scipy.stats import binom

import graphoid as gd

ROWS, LOW, HIGH = 2_000, 0.93, 0.97
MORE_ROWS = {"Lyapunov, colored cycle": 20_000}
"""With 2,000 rows a rival maximum is sometimes the higher, and the intervals cover only 92%."""
SQUARE = gd.UG("1 -- 2 -- 3 -- 4 -- 1")


def drawn(model):
    return model, model.random_parameters(seed=1)


def at(model, *values):
    """A point with the signs that a fit reports, for a model that cannot tell them."""
    return model, dict(zip(model.parameters, values, strict=True))


def classes(shares, rows, items):
    """Hidden classes, by falling share as in a fit, and each one's chances for any item."""
    names = range(1, items + 1)
    levels = dict.fromkeys(names, len(rows[0])) | {"h": len(shares)}
    model = gd.BayesianNetwork(gd.DAG([("h", v) for v in names]), levels, hidden=["h"])
    return model, model.from_tables({v: dict(enumerate(rows)) for v in names} | {"h": shares})


def cases():
    """The family, the share of the repeats, the model and its true parameters."""
    for name, share, graph in [
        ("undirected", 1, SQUARE),
        ("colored undirected", 1, gd.UG(SQUARE.edges, colors="1 = 3; 1--2 = 3--4")),
        ("DAG", 1, gd.DAG("1 -> 2 -> 4 <- 3 <- 1")),
        ("colored DAG", 1, gd.DAG("1 -> 2 -> 4 <- 3", colors="1 = 3; 2->4 = 3->4")),
        ("colored DAG, tied equations", 1, gd.DAG("1 -> 2 -> 3", colors="1->2 = 2->3")),
        ("mixed, ancestral", 0.5, gd.MixedGraph("1 -> 2 <-> 3 <- 4")),
        ("mixed, Verma's graph", 0.4, gd.MixedGraph("1 -> 2 -> 3 -> 4; 1 -> 3; 2 <-> 4")),
        ("mixed, with a bow", 1, gd.MixedGraph("1 -> 2 -> 3; 2 <-> 3")),
        ("mixed, with a bow and df", 0.4, gd.MixedGraph("1 -> 3 <- 2; 3 -> 4; 3 <-> 4")),
    ]:
        yield name, share, *drawn(gd.Gaussian(graph))
    loadings, variances = (0.9, 0.8, -0.7, 0.6, 0.5), (0.4, 0.5, 0.6, 1.0, 0.3)
    yield "one factor", 0.2, *at(gd.FactorModel(5, factors=1), *loadings, *variances)
    for name, model in [
        ("log-linear, decomposable", gd.LogLinear(gd.UG("1 -- 2 -- 3"), 3)),
        ("log-linear, no three-way term", gd.LogLinear(combinations((1, 2, 3), 2), 3)),
        ("Ising", gd.Ising(SQUARE)),
        ("Ising, colored", gd.Ising(gd.UG(SQUARE.edges, colors="1 = 3; 1--2 = 3--4"))),
        ("Potts", gd.Potts(SQUARE, 3)),
        ("network", gd.BayesianNetwork(gd.DAG("1 -> 3 <- 2; 3 -> 4"), {1: 2, 2: 3, 3: 3, 4: 2})),
    ]:
        yield name, 1, *drawn(model)
    yield "two hidden classes", 0.2, *classes([0.6, 0.4], [[0.8, 0.2], [0.25, 0.75]], 4)
    leaning = [[0.7, 0.2, 0.1], [0.15, 0.7, 0.15], [0.1, 0.2, 0.7]]
    yield "three hidden classes", 0.2, *classes([0.5, 0.3, 0.2], leaning, 4)
    chain = gd.Lyapunov(gd.Digraph("1 -> 1 -> 2 -> 3"))
    yield "Lyapunov", 0.2, *at(chain, 0.7, 0.8, -0.6, 1, 0.8, 1.2)
    ring = gd.Lyapunov(gd.Digraph("1 -> 1 -> 2 -> 3 -> 1", colors="1 = 2 = 3"))
    yield "Lyapunov, colored cycle", 0.15, *at(ring, 0.5, 0.8, -0.6, 0.4, 1)


def covered(model, point, rows, repeats):
    """For each fit with standard errors, whether each interval covers."""
    truth = np.array([*point.values()], float)
    for seed in range(repeats):
        fit = model.fit(model.sample(rows, point, seed=seed))
        if hasattr(fit, "standard_errors"):
            yield abs(fit.estimates - truth) < 1.96 * fit.standard_errors.to_numpy()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=[""])
    parser.add_argument("--repeats", type=int, default=1_000)
    options, failures = parser.parse_args(), 0
    print("| Family | Rows | Samples | Absent | Cover | Least | Most | |\n" + "|---" * 8 + "|")
    for name, share, model, point in cases():
        if any(part in name for part in options.names):
            repeats = max(int(share * options.repeats), 1)
            hits = np.array([*covered(model, point, rows := MORE_ROWS.get(name, ROWS), repeats)])
            fits, own = len(hits), hits.sum(axis=0)
            chance = min(binom.cdf(own.min(), fits, LOW), binom.sf(own.max() - 1, fits, HIGH))
            failures += (fails := chance < 0.001 or not LOW <= hits.mean() <= HIGH)
            shares = 1 - fits / repeats, hits.mean(), own.min() / fits, own.max() / fits
            rates = " | ".join(f"{x:.1%}" for x in shares)
            print(
                f"| {name} | {rows:,} | {repeats} | {rates} | {'FAILS' * bool(fails)} |",
                flush=True,
            )
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
