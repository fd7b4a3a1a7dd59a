"""Time the half-trek criterion, identifiability and equivalence on mixed graphs.

    python benchmarks/mixed.py
    python benchmarks/mixed.py --dags 200     # so many drawn graphs of each size, against a DAG
    python benchmarks/mixed.py --four         # every containment on four vertices: half an hour

Times are CPU seconds for one call, on graphs that are already built. A random graph has each arrow
of a random order, and each bidirected edge, with the stated chances. The target is 2 s for the
criterion on 100 vertices. Comparisons with a DAG may start a process, and are timed by the clock.
"""

import argparse
import time
from collections import Counter
from itertools import combinations, count, islice, pairwise, permutations, product
from random import Random
from statistics import median

import graphoid as gd
from graphoid.identify.embeddings import knot
from graphoid.identify.knots import equivalent_dag
from graphoid.labels import subsets


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def random_graph(size, arrows, others, seed=0):
    rng = Random(seed)
    pairs = [*combinations(rng.sample(range(size), size), 2)]
    edges, bidirected = ([p for p in pairs if rng.random() < x] for x in (arrows, others))
    return gd.MixedGraph(edges, bidirected=bidirected, vertices=range(size))


def graphs():
    for arrows, others in [(0.03, 0.01), (0.05, 0.1), (0.1, 0.3), (0.3, 0.1), (0.5, 0.5), (1, 0)]:
        yield f"random, {arrows} and {others}", random_graph(100, arrows, others)
    path = [*pairwise(range(100))]
    yield (
        "a chain of bows, solved from its end",
        gd.MixedGraph([(v, u) for u, v in path], bidirected=path[:-1]),
    )
    yield "random, 0.005 and 0.002", random_graph(1000, 0.005, 0.002)


def hard_pairs(size, arrows, others):
    """Graphs with a knot, each with a DAG that has its separations and its dimension."""
    for g in (random_graph(size, arrows, others, seed) for seed in count()):
        if knot(g) and (dag := equivalent_dag(g.maximal_ancestral_graph())):
            a, b = gd.Gaussian(g), gd.Gaussian(dag)
            if a.dimension == b.dimension:
                yield a, b


def pairs_on_four():
    """Each mixed graph with a knot, with drawn labels, beside a DAG of each Markov class."""
    dags = [gd.Gaussian(d) for d in {d.cpdag(): d for d in gd.DAG.all(4)}.values()]
    shapes, rng = {}, Random(0)
    for arrows, others in product([*subsets([*combinations(range(1, 5), 2)])], repeat=2):
        names = (dict(enumerate(p, 1)) for p in permutations(range(4)))
        key = min(
            (sorted((p[u], p[v]) for u, v in arrows), sorted(sorted(map(p.get, e)) for e in others))
            for p in names
        )
        p = dict(enumerate(rng.sample(range(1, 5), 4), 1))
        edges, pairs = ([(p[u], p[v]) for u, v in part] for part in (arrows, others))
        shapes[str(key)] = gd.MixedGraph(edges, bidirected=pairs, vertices=range(1, 5))
    return product(map(gd.Gaussian, filter(knot, shapes.values())), dags)


def against_dags(name, function, pairs):
    answers, times = Counter(), []
    for a, b in pairs:
        start = time.perf_counter()
        answers[(verdict := function(a, b)).value] += 1
        times.append(time.perf_counter() - start)
        assert verdict.value is None or gd.verify(verdict.witness), (a, b)
    counts = " | ".join(f"{answers[x]:,}" for x in (True, False, None))
    print(f"| {name} | {counts} | {median(times):.2f} | {max(times):.1f} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dags", type=int, default=20)
    parser.add_argument("--four", action="store_true")
    options = parser.parse_args()
    gd.identifiable(gd.Gaussian(gd.MixedGraph("1 -> 2")))  # loads the modules
    print("| Graph | Vertices | Edges | Unsolved | Criterion (s) | Verdict | `identifiable` (s) |")
    print("|---|---:|---:|---:|---:|---|---:|")
    for name, g in graphs():
        found, first = timed(g.half_treks)
        verdict, second = timed(gd.identifiable, gd.Gaussian(g))
        print(
            f"| {name} | {len(g.vertices):,} | {len(g.links()):,} | {len(found.unsolved)} "
            f"| {first:.2f} | {verdict.value} | {second:.2f} |"
        )
    print("\n| Task | Result | Time (s) |\n|---|---|---:|")
    mag = random_graph(100, 0.02, 0.01).maximal_ancestral_graph()
    loose = gd.MixedGraph(mag.edges, bidirected=mag.bidirected[1:], vertices=mag.vertices)
    a, b = gd.Gaussian(mag), gd.Gaussian(loose)
    for name, function in [("equivalent", gd.equivalent), ("contains", gd.contains)]:
        verdict, seconds = timed(function, a, b)
        print(f"| `{name}`, a MAG on 100 vertices less an edge | {verdict.value} | {seconds:.2f} |")
    for size in (3, 4):
        census, seconds = timed(gd.census, size, "ancestral")
        print(f"| The census on {size} vertices | {census} | {seconds:.2f} |")
    print("\n| Pairs | Yes | No | Undecided | Median (s) | Longest (s) |\n|---|" + "---:|" * 5)
    for size, *chances in [(5, 0.5, 0.5), (6, 0.5, 0.5), (8, 0.3, 0.2), (12, 0.15, 0.07)]:
        pairs = islice(hard_pairs(size, *chances), options.dags)
        against_dags(f"`equivalent`, {size} vertices", gd.equivalent, pairs)
    if options.four:
        against_dags("`contains`, all on 4 vertices", gd.contains, pairs_on_four())


if __name__ == "__main__":
    main()
