"""Bayesian networks side by side: queries against pgmpy, and ideals against Macaulay2.

    python benchmarks/networks.py [queries] [ideals] [--seconds 10] [--large | --random SEED]

Times are CPU seconds, without imports or Macaulay2's start. A query is timed on each of ten
networks: the first on a new model, the least of three more, and ours also in exact fractions.
pgmpy's VariableElimination keeps its defaults. The answers must agree, and so must the numbers of
generators in each degree.
pgmpy is no dependency of the project: `pip install pgmpy` first. A missing peer is left out.
"""

import argparse
import gc
import os
import shutil
import subprocess
import time
from collections import Counter
from importlib.util import find_spec
from itertools import combinations
from math import prod
from random import Random

import numpy as np
import sympy

import graphoid as gd

IDEALS = [
    ("1->2->3", [3, 2, 3]),
    ("1->3<-2", [3, 3, 2]),
    ("1->2->3->4", [2] * 4),
    ("1->3<-2; 2->4<-3", [2] * 4),
    ("1->4<-3<-2", [2] * 4),
    ("1->2->4<-3<-1", [2] * 4),
    ("1->4<-2; 3->4", [2] * 4),
    ("1->3<-2; 2->4", [2] * 4),
    ("1; 2->4<-3", [2] * 4),
    ("1->3<-2; 3->4", [2, 2, 3, 2]),
    ("1->2->3->4->5", [2] * 5),
    ("1->3<-2; 4<-3->5", [2] * 5),
]
LARGE = [
    ("1->2->4<-3<-1", [3, 2, 2, 3]),
    ("1->3<-2; 3->4->5", [2] * 5),
    ("1->2->4<-3<-1; 4->5", [2] * 5),
    ("1->3<-2; 3->5<-4", [2] * 5),
    ("1->4<-2->5<-3", [2] * 5),
    ("1->2->3->5<-4<-1", [2] * 5),
]


def random_cases(rng, count=10):
    """Networks with a v-structure, 4 to 6 vertices of 2 or 3 states, and at most 72 cells."""
    while count:
        size = rng.randint(4, 6)
        edges = [
            e for e in combinations(rng.sample(range(1, size + 1), size), 2) if rng.random() < 0.5
        ]
        graph = gd.DAG(edges, vertices=range(1, size + 1))
        levels = [rng.choice([2, 2, 3]) for _ in range(size)]
        if graph.v_structures() and prod(levels) <= 72:
            yield graph.texts()[0].replace(" ", ""), levels
            count -= 1


def timed(call, repeats=1):
    times = []
    for _ in range(repeats):
        gc.disable()  # as timeit does
        start = time.process_time() + sum(os.times()[2:4])
        result = call()
        times.append(time.process_time() + sum(os.times()[2:4]) - start)
        gc.enable()
    return min(times), result


def sparse(size, rng, reach):
    """Up to two parents for each vertex, among the `reach` before it."""
    edges = {(rng.randint(max(1, v - reach), v - 1), v) for v in range(2, size + 1) for _ in "ab"}
    return gd.DAG(edges), {v: rng.choice([2, 2, 3]) for v in range(1, size + 1)}


def in_pgmpy(net, point):
    from pgmpy import models
    from pgmpy.factors.discrete import TabularCPD
    from pgmpy.inference import VariableElimination

    kind = getattr(models, "DiscreteBayesianNetwork", None) or models.BayesianNetwork
    model, values = kind(net.graph.edges), iter(point.values())
    for v, states in net.states.items():
        parents = sorted(net.graph.parents(v))
        sizes = [len(net.states[u]) for u in parents]
        rows = [[next(values) for _ in states[1:]] for _ in range(prod(sizes))]
        table = np.array([[1 - sum(row), *row] for row in rows]).T
        model.add_cpds(TabularCPD(v, len(states), table, parents or None, sizes or None))
    return VariableElimination(model)


def queries(first):
    print("200 variables: mean milliseconds, then the ratio of the means and the least ratio")
    heads = "made pgmpy query pgmpy ratio least first pgmpy ratio least exact ratio least"
    print(" " * 28, *(f"{head:>8}" for head in heads.split()))
    one_query(Random(-1), 8, 5)  # loads the modules
    for reach, evidence in [(200, 0), (200, 5), (200, 10), (8, 0), (8, 5), (8, 50)]:
        seeds = range(first, first + 10)
        rows = np.array([one_query(Random(seed), reach, evidence) for seed in seeds]).T * 1000
        made, built, *ours, best, cold = rows
        figures = [made.mean(), built.mean()]
        for mine, theirs in zip(ours, [best, cold, best], strict=True):
            figures += [mine.mean(), theirs.mean(), theirs.sum() / mine.sum(), min(theirs / mine)]
        del figures[-3]
        print(f"parents within {reach:3}, {evidence:2} given", *(f"{x:8.1f}" for x in figures))


def one_query(rng, reach, evidence):
    """The times to make both models, of our best, first and exact query, and of their two."""
    graph, levels = sparse(200, rng, reach)
    made, net = timed(lambda: gd.BayesianNetwork(graph, levels))
    exact = net.random_parameters(seed=0)
    point = {t: float(x) for t, x in exact.items()}
    asked, *known = rng.sample(range(1, 201), 1 + evidence)
    given = {v: rng.randrange(levels[v]) for v in known}
    first, answer = timed(lambda: net.query(asked, point, given=given))
    ours, _ = timed(lambda: net.query(asked, point, given=given), 3)
    fractions, _ = timed(lambda: net.query(asked, exact, given=given), 2)
    if not find_spec("pgmpy"):
        return made, np.nan, ours, first, fractions, np.nan, np.nan
    built, peer = timed(lambda: in_pgmpy(net, point))
    cold, factor = timed(lambda: peer.query([asked], given, show_progress=False))
    theirs, _ = timed(lambda: peer.query([asked], given, show_progress=False), 3)
    assert np.allclose([*answer.values()], factor.values)
    return made, built, ours, first, fractions, theirs, cold


def in_macaulay2(graph, levels, seconds):
    """Version 1.21 sorts the vertices and confuses that permutation with its inverse.

    So they are numbered in the first way for which the two are the same.
    """
    edges = ",".join(f"{{{u},{v}}}" for u, v in graph.edges)
    script = f"""needsPackage "GraphicalModels"; V = toList(1..{len(levels)});
    for p in permutations V do (
        G = digraph(V, apply({{{edges}}}, e -> apply(e, v -> p#(v - 1))), EntryMode => "edges");
        d = toSequence apply(V, v -> {tuple(levels)}#(position(p, w -> w == v)));
        m = (topSort G)#map; if all(V, v -> m#(m#v) == v) then break);
    R = markovRing d;
    t = cpuTime(); I = discreteVanishingIdeal(R, G); print(cpuTime() - t);
    scan(flatten degrees trim I, print)"""
    try:
        line = ["M2", "--silent", "--stop", "-q", "-e", script, "-e", "exit 0"]
        run = subprocess.run(line, capture_output=True, text=True, timeout=seconds + 3, check=True)
    except subprocess.TimeoutExpired:
        return np.inf, None
    spent, *degrees = run.stdout.split()
    return float(spent), Counter(map(int, degrees))


def ideals(cases, seconds):
    print(f"ideals, seconds (inf: over {seconds:g}): graphoid, Macaulay2, ratio")
    for text in "1->3<-2", "1->2->3":
        gd.BayesianNetwork(gd.DAG(text)).vanishing_ideal()  # loads the modules
    for text, levels in cases:
        net = gd.BayesianNetwork(gd.DAG(text), dict(enumerate(levels, 1)))
        try:
            ours, ideal = timed(lambda net=net: net.vanishing_ideal(seconds=seconds))
            degrees = Counter(int(sympy.total_degree(f)) for f in ideal.generators[1:])
        except gd.GraphoidError:
            ours, degrees = np.inf, None
        theirs, known = np.nan, None
        if shutil.which("M2"):
            theirs, known = in_macaulay2(net.graph, levels, seconds)
        assert None in (degrees, known) or degrees == known, (text, degrees, known)
        figures = (f"{x:8.3f}" for x in (ours, theirs, theirs / ours))
        print(f"{text:44}{levels!s:20}", *figures, dict(degrees or {}), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["queries", "ideals"])
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--large", action="store_true", help="harder ideals instead")
    parser.add_argument("--random", type=int, metavar="SEED", help="other random networks")
    options = parser.parse_args()
    if "queries" in options.parts:
        queries(options.random or 0)
    if "ideals" in options.parts:
        cases = LARGE if options.large else IDEALS
        if options.random is not None:
            cases = random_cases(Random(options.random))
        ideals(cases, options.seconds)
