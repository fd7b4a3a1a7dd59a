"""How often each test in the library rejects a true hypothesis.

    python benchmarks/levels.py [--repeats 400] [part of a test's name or setting ...]

Each row draws samples in which the hypothesis holds. It gives the share that were refused, or got
no p-value, and the share of all that were rejected at the levels 5% and 1%. A row is marked FAILS,
and the exit status is 1, if a rate is above twice its level by more than chance explains (a
binomial tail below 0.001). Slow tests get a fraction of the repeats. A second table gives power.
"""

import argparse
import sys
from functools import partial
from itertools import combinations, pairwise, product

import numpy as np
import pandas as pd
from intervals import at, classes, drawn
from scipy.stats import binom

import graphoid as gd

LEVELS = (0.05, 0.01)
INSTRUMENT = gd.Gaussian(gd.MixedGraph("1 -> 2 -> 3; 2 <-> 3"))


def chain(size, kind=gd.DAG):
    return kind(pairwise(range(1, size + 1)))


def walk(rng, n, size):
    """Gaussian rows that are Markov to a chain."""
    return rng.normal(size=(n, size)).cumsum(axis=1)


def copies(rng, n, size, states):
    """Discrete rows that are Markov to a chain: each column copies the last half of the time."""
    rows = rng.integers(states, size=(n, size))
    for j in range(1, size):
        rows[:, j] = np.where(rng.random(n) < 0.5, rows[:, j - 1], rows[:, j])
    return rows


def discrete(rows, alpha=0.01):
    return gd.Sample(rows, alpha, discrete=True, count=False)


def gaussian(n, left, right, given, rng):
    rows = rng.normal(size=(n, left + right + given))
    rows[:, : left + right] += rows[:, left + right :].sum(axis=1, keepdims=True)
    sides = np.split(np.arange(1, rows.shape[1] + 1), [left, left + right])
    covariance = np.cov(rows.T, ddof=0)
    return gd.Sample(covariance=covariance, n=n).independent(*sides).witness.p_value


def table(n, left, right, strata, margins, rng, link=0):
    """Two columns that depend on a stratum, and on each other only with the chance `link`."""
    stratum = rng.integers(strata, size=n)
    sides = []
    for states in (left, right):
        chances = {"skewed": 0.3, "rare": 0.05}.get(margins, 1) ** np.arange(states)
        own = rng.choice(states, size=n, p=chances / chances.sum())
        sides.append(rng.permutation(n) % states if margins == "fixed" else own)
    sides[1] = np.where(rng.random(n) < link, sides[0] % right, sides[1])
    columns = [(sides[0] + stratum) % left, (sides[1] + stratum) % right, stratum]
    sample = discrete(np.column_stack(columns[: 2 + (strata > 1)]))
    return sample.independent(1, 2, sample.variables[2:]).witness.p_value


def whole_graph(check, n, size, states, rng):
    rows = copies(rng, n, size, states) if states else walk(rng, n, size)
    samples = (discrete(rows, alpha) if states else gd.Sample(rows, alpha) for alpha in LEVELS)
    return [check(sample, chain(size)).value is False for sample in samples]


def constraint(polynomial, n, rng):
    return gd.constraint_test(polynomial, rng.normal(size=(n, 4))).p_value


def gaussian_fit(model, n, rng):
    return model.fit(walk(rng, n, len(model.variables))).p_value


def factor_fit(size, factors, true_factors, n, rng):
    rows = rng.normal(size=(n, size)) + rng.normal(size=(n, true_factors)).sum(axis=1)[:, None]
    return gd.FactorModel(size, factors=factors).fit(rows).p_value


def discrete_fit(model, states, n, rng):
    return model.fit(copies(rng, n, len(model.variables), states)).p_value


def comparison(small, point, large, n, rng):
    rows = small.sample(n, point, seed=int(rng.integers(2**31)))
    return gd.compare(small.fit(rows), large.fit(rows)).p_value


def nested():
    """A true model, a larger one, and sample sizes."""
    cycle, normal = gd.UG([*pairwise(range(1, 7)), (1, 6)]), gd.Gaussian
    tied = gd.UG(cycle.edges, colors="1 = 2 = 3; 1--2 = 3--4")
    wide = gd.DAG([(u, v) for u, v in combinations(range(1, 11), 2) if v - u < 5])
    yield "chain in 6-cycle", normal(chain(6)), normal(cycle), (10, 200)
    yield "colored 6-cycle in plain", normal(tied), normal(cycle), (12, 200)
    yield "chain of 10 in band", normal(chain(10)), normal(wide), (15, 200)
    yield "chain in instrument", normal(chain(3)), INSTRUMENT, (200,)
    two_way = gd.LogLinear(combinations((1, 2, 3), 2), levels=3)
    yield "chain in no three-way term", gd.LogLinear(chain(3, gd.UG), 3), two_way, (60, 1000)
    yield "Ising chain in 6-cycle", gd.Ising(chain(6, gd.UG)), gd.Ising(cycle), (40, 500)
    collider, full = (gd.BayesianNetwork(gd.DAG(f"1 -> 3 <- 2{e}"), 3) for e in ("; 4", " -> 4"))
    yield "Bayesian network, one more edge", collider, full, (1000,)
    paired = gd.DAG("1 -> 2 -> 3 -> 4", colors="1 = 2 = 3; 1->2 = 3->4")
    yield "colored DAG in plain", normal(paired), normal(chain(4)), (12, 200)
    yield "Potts chain in log-linear", gd.Potts(chain(3, gd.UG), 3), two_way, (300,)
    yield "network in log-linear", gd.BayesianNetwork(chain(3), 3), two_way, (2000,)


def searched():
    """The same for fits from many starts, with the true point and one sample size."""
    verma = gd.MixedGraph("1 -> 2 -> 3 -> 4; 1 -> 3; 2 <-> 4")
    less = gd.Gaussian(gd.MixedGraph("1 -> 2 -> 3 -> 4; 2 <-> 4"))
    yield "mixed graph in Verma's", *drawn(less), gd.Gaussian(verma), 200
    factor = at(gd.FactorModel(4, factors=1), 0.9, 0.8, -0.7, 0.6, 0.4, 0.5, 0.6, 1)
    yield "one factor in all", *factor, gd.Gaussian(gd.UG(combinations(range(1, 5), 2))), 200
    model, point = classes([0.6, 0.4], [[0.8, 0.2], [0.25, 0.75]], 5)
    linked = gd.BayesianNetwork(gd.DAG([*model.graph.edges, (1, 2)]), 2, hidden=["h"])
    yield "hidden classes, one more edge", model, point, linked, 2000
    equal, free = (gd.Lyapunov(gd.Digraph("1 -> 1 -> 2 -> 3", colors=c)) for c in ("1 = 2 = 3", ()))
    yield "colored Lyapunov in plain", *at(equal, 0.7, 0.8, -0.6, 1), free, 2000


def normality(n, size, rng):
    """The screen has the level 1%. It errs by calling a Gaussian error not Gaussian."""
    rows = rng.uniform(-2, 2, (n, size))
    rows[:, -1] = rng.normal(size=n)
    return [size not in gd.lingam(rows.cumsum(axis=1)).gaussian] * 2


def cases():
    """The test, the setting, the share of the repeats, and a function of a random generator."""
    for n, given in [(4, 0), (8, 0), (8, 4), (30, 2), (30, 25), (500, 10)]:
        yield "Fisher's z", f"n = {n}, {given} given", 2, partial(gaussian, n, 1, 1, given)
    for n, a, b in [(6, 2, 2), (12, 1, 9), (8, 3, 3), (22, 10, 10), (30, 10, 10), (200, 5, 20)]:
        yield "Wilks", f"n = {n}, {a} against {b}, 1 given", 2, partial(gaussian, n, a, b, 1)
    shapes = [(2, 2, 1), (2, 2, 64), (3, 3, 9), (2, 8, 4), (10, 10, 1)]
    for (r, c, k), margins in product(shapes, ["even", "fixed", "skewed", "rare"]):
        for per_cell in {"even": (1.25, 10), "fixed": (1, 4), "skewed": (1.25, 10), "rare": (20,)}[
            margins
        ]:
            n = int(max(per_cell, 8 / (r * c * k)) * r * c * k)
            setting = f"n = {n}, {r} × {c} in {k} strata, {margins}"
            yield "G²", setting, 1, partial(table, n, r, c, k, margins)
    for n, size, states in [(12, 5, 0), (1000, 6, 0), (60, 4, 2), (300, 4, 3), (5000, 4, 2)]:
        setting = f"n = {n}, chain of {size}, " + (f"{states} states" if states else "Gaussian")
        yield "is_markov", setting, 0.25, partial(whole_graph, gd.is_markov, n, size, states)
    for n in (20, 1000):
        yield (
            "is_faithful",
            f"n = {n}, chain of 4",
            0.25,
            partial(whole_graph, gd.is_faithful, n, 4, 0),
        )
    for f, n in product(["s12", "s11^2 - 1", "s12*s34 - s13*s24"], [40, 400]):
        yield "constraint_test", f"n = {n}, {f}", 0.25, partial(constraint, f, n)
    for kind, (size, n) in product([gd.DAG, gd.UG], [(4, 8), (10, 20), (10, 200), (30, 100)]):
        run = partial(gaussian_fit, gd.Gaussian(chain(size, kind)), n)
        yield "Gaussian fit", f"n = {n}, {kind.__name__} chain of {size}", 0.5, run
    cycle = gd.Gaussian(gd.UG([*pairwise(range(1, 7)), (1, 6)]))
    mixed = gd.Gaussian(gd.MixedGraph("1 -> 2 -> 3 -> 4; 2 <-> 4"))
    for n in (12, 200):
        yield "Gaussian fit", f"n = {n}, 6-cycle", 0.25, partial(gaussian_fit, cycle, n)
        yield "Gaussian fit", f"n = {n}, mixed graph on 4", 0.1, partial(gaussian_fit, mixed, n)
    for size, factors, true, n in [(8, 1, 1, 20), (8, 1, 1, 200), (8, 1, 0, 200), (8, 2, 1, 200)]:
        setting = f"n = {n}, {factors} fitted to {true} on {size}"
        yield "factor fit", setting, 0.1, partial(factor_fit, size, factors, true, n)
    for size, states, n in [(3, 2, 30), (3, 2, 500), (4, 3, 200), (8, 2, 600), (4, 3, 10_000)]:
        run = partial(discrete_fit, gd.LogLinear(chain(size, gd.UG), levels=states), states, n)
        yield "log-linear fit", f"n = {n}, chain of {size}, {states} states", 0.25, run
    for n in (100, 2000):
        run = partial(discrete_fit, gd.LogLinear(combinations((1, 2, 3), 2), levels=3), 3, n)
        yield "log-linear fit", f"n = {n}, no three-way term, 3 states", 0.25, run
    for setting, small, large, sizes in nested():
        for n in sizes:
            run = partial(comparison, *drawn(small), large, n)
            yield "compare", f"n = {n}, {setting}", 0.5, run
    for setting, small, point, large, n in searched():
        yield "compare", f"n = {n}, {setting}", 0.25, partial(comparison, small, point, large, n)
    for n, size in [(30, 1), (100, 1), (2000, 1), (500, 3)]:
        yield "LiNGAM's screen", f"n = {n}, {size} variables", 1, partial(normality, n, size)


def measure(run, repeats):
    """The number of refusals, and of rejections at each level."""
    rng, refused, rejected = np.random.default_rng(0), 0, np.zeros(len(LEVELS), int)
    for _ in range(repeats):
        try:
            found = run(rng)
        except gd.GraphoidError:
            found = None
        if isinstance(found, list):
            rejected += found
        elif pd.isna(found):
            refused += 1
        else:
            rejected += found <= np.array(LEVELS)
    return refused, rejected


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=[""])
    parser.add_argument("--repeats", type=int, default=400)
    options, failures = parser.parse_args(), 0
    print("| Test | Setting | Samples | Refused | At 5% | At 1% | |\n" + "|---" * 7 + "|")
    for name, setting, share, run in cases():
        if any(part in f"{name}, {setting}" for part in options.names):
            repeats = max(int(share * options.repeats), 1)
            refused, rejected = measure(run, repeats)
            fails = binom.sf(rejected - 1, repeats, 2 * np.array(LEVELS)).min() < 0.001
            failures += fails
            rates = " | ".join(f"{k / repeats:.1%}" for k in (refused, *rejected))
            print(
                f"| {name} | {setting} | {repeats} | {rates} | {'FAILS' if fails else ''} |",
                flush=True,
            )
    if any(part in "G²" for part in options.names):
        print("\n| G², where one column copies the other | Power at 5% | At 1% |\n|---|---|---|")
        for n, r, k, link in [
            (30, 2, 1, 0.6),
            (320, 2, 64, 0.5),
            (100, 3, 9, 0.5),
            (150, 10, 1, 0.3),
        ]:
            _, rejected = measure(partial(table, n, r, r, k, "even", link=link), 100)
            setting = f"{link:.0%} of n = {n}, {r} × {r} in {k} strata"
            print(f"| {setting} | {rejected[0]}% | {rejected[1]}% |")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
