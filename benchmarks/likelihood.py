"""ML degrees beside Macaulay2's GraphicalModelsMLE, and the pace of the exact test's walk.

    python benchmarks/likelihood.py [--long] [--cap SECONDS] [part of a name ...]

Times are CPU seconds from a model to its degree. Macaulay2's leave out its start and the loading of
the package. It computes over the rationals, once; graphoid computes modulo primes, at least twice.
The package has neither colors nor tables. Wherever both programs finish, they must agree.
"""

import argparse
import math
import resource
import subprocess
import time
from itertools import combinations, pairwise, product

import numpy as np
import pandas as pd

import graphoid as gd
from graphoid.errors import TooLargeError

START = 4
"""Seconds that Macaulay2 gets beyond the cap, to load."""


def cycle(n):
    return [*pairwise([*range(1, n + 1), 1])]


def gaussian(edges, **colors):
    return gd.Gaussian(gd.UG(edges, **colors))


CASES = {
    "Gaussian path of 4": gaussian(cycle(4)[:-1]),
    "Gaussian 4-cycle": gaussian(cycle(4)),
    "Gaussian 4-cycle with a tail": gaussian([*cycle(4), (4, 5)]),
    "Gaussian K(2,3)": gaussian([*product((1, 2), (3, 4, 5))]),
    "Gaussian 5-cycle": gaussian(cycle(5)),
    "Gaussian 6-cycle": gaussian(cycle(6)),
    "Gaussian DAG, a collider": gd.Gaussian(gd.DAG("1 -> 3 <- 2")),
    "5-cycle, one vertex color": gaussian(cycle(5), colors=[range(1, 6)]),
    "chain of 12, one edge color": gd.Gaussian(gd.DAG(cycle(12)[:-1], colors=[cycle(12)[:-1]])),
    "binary 4-cycle": gd.LogLinear(cycle(4)),
    "binary 5-cycle": gd.LogLinear(cycle(5)),
    "no three-way term, 2 × 3 × 4": gd.LogLinear(cycle(3), {1: 2, 2: 3, 3: 4}),
}
LONG = {
    "Gaussian K(3,3)": gaussian([*product((1, 2, 3), (4, 5, 6))]),
    "Gaussian 7-cycle": gaussian(cycle(7)),
}
WALKS = {
    "4 × 4, 30 rows": ([1, 2], (4, 4), 30),
    "no three-way term, 3 × 3 × 3, 60 rows": (cycle(3), (3, 3, 3), 60),
    "no three-way term, 2 × 2 × 6, 5,000 rows": (cycle(3), (2, 2, 6), 5000),
    "no five-way term, binary, 5,000 rows": ([*combinations(range(1, 6), 4)], (2,) * 5, 5000),
}


def ours(model, cap):
    """The time and the degree, or infinity and None."""
    start = time.process_time()
    try:
        degree = model.ml_degree(seconds=cap)
    except TooLargeError:
        return math.inf, None
    return time.process_time() - start, degree


def peer(model, cap):
    """The same for Macaulay2, or NaN and None for a model that it does not have."""
    graph = getattr(model, "graph", None)
    if graph is None or model.dimension < len(graph.vertices) + len(graph.edges):
        return math.nan, None
    edges = ", ".join(f"{{{u}, {v}}}" for u, v in graph.edges)
    script = f"""needsPackage "GraphicalModelsMLE";
        R = gaussianRing {"graph" if isinstance(graph, gd.UG) else "digraph"} {{{edges}}};
        t = cpuTime(); d = MLdegree R; print(cpuTime() - t); print d; exit 0"""
    run = subprocess.run(
        ["M2", "--silent", "--stop", "-q", "-e", script],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (cap + START,) * 2),
    )
    if run.returncode < 0:
        return math.inf, None
    run.check_returncode()
    seconds, degree = run.stdout.split()[-2:]
    return float(seconds), int(degree)


def walk(generators, shape, n):
    """The time for a million steps, with the fit and the Markov basis."""
    rows = pd.DataFrame(np.random.default_rng(0).integers(shape, size=(n, len(shape))))
    rows.columns += 1
    start = time.process_time()
    gd.exact_test(gd.LogLinear(generators), rows, steps=10**6, seed=0)
    return time.process_time() - start


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[""])
    parser.add_argument("--long", action="store_true")
    parser.add_argument("--cap", type=int, default=15)
    args = parser.parse_args()
    print("| Model | ML degree | graphoid | Macaulay2 |\n|---|---|---|---|")
    for name, model in (CASES | LONG if args.long else CASES).items():
        if any(part in name for part in args.names):
            times, (mine, theirs) = zip(ours(model, args.cap), peer(model, args.cap), strict=True)
            assert mine == theirs or None in (mine, theirs), (name, mine, theirs)
            shown = (
                "" if math.isnan(t) else f"{t:.3f}" if t < math.inf else f"over {args.cap}"
                for t in times
            )
            print(f"| {name} | {mine or theirs or '?'} | {' | '.join(shown)} |", flush=True)
    print("\n| Table | 10⁶ steps |\n|---|---|")
    for name, case in WALKS.items():
        if any(part in name for part in args.names):
            print(f"| {name} | {walk(*case):.1f} |", flush=True)
