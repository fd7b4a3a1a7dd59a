"""Time `equivalent` on 50 vertices, and print a Markdown table.

    python benchmarks/equivalence.py

Times are CPU milliseconds for models that are already built: the median of 15 calls. A
certificate's exact value and expanded polynomial are computed when asked for, and are not included.
"""

import time
from itertools import combinations
from random import Random
from statistics import median

import graphoid as gd

VERTICES = range(1, 51)


def blocked(edges):
    """The BPEC DAG with one color for each head, without the edges that would be alone."""
    blocks = [block for v in VERTICES if len(block := [e for e in edges if e[1] == v]) > 1]
    return gd.DAG([e for block in blocks for e in block], vertices=VERTICES, colors=blocks)


def pairs():
    rng = Random(0)
    complete = list(combinations(VERTICES, 2))
    sparse = [(1, 2), *(e for e in complete[1:] if rng.random() < 0.1)]
    for name, edges in (("sparse", sparse), ("complete", complete)):
        g = gd.DAG(edges, vertices=VERTICES)
        turned = gd.DAG([(2, 1), *edges[1:]], vertices=VERTICES)
        yield f"DAGs, {name}, a covered edge reversed", g, turned
        colored = gd.DAG(edges, vertices=VERTICES, colors=[edges[-2:]])
        yield f"DAGs, {name}, two edges colored", g, colored
        u = gd.UG(edges, vertices=VERTICES, colors=[edges[-2:]])
        yield f"Undirected, {name}, two edges colored", g.skeleton(), u
        yield f"BPEC DAGs, {name}, an edge removed", blocked(edges), blocked(edges[:-1])
    swapped = [(50, 49) if e == (49, 50) else e for e in complete]
    yield "BPEC DAGs, complete, an edge reversed", blocked(complete), blocked(swapped)
    path = [(v, v + 1) for v in VERTICES[:-1]]
    yield "A directed and an undirected path", gd.DAG(path), gd.UG(path)


def main():
    print("| Pair on 50 vertices | Edges | Equivalent | Time (ms) |\n|---|---:|---|---:|")
    for name, g, h in pairs():
        a, b, times = gd.Gaussian(g), gd.Gaussian(h), []
        for _ in range(15):
            start = time.process_time()
            verdict = gd.equivalent(a, b)
            times.append(1000 * (time.process_time() - start))
        print(f"| {name} | {len(g.edges)} | {'yes' if verdict else 'no'} | {median(times):.1f} |")


if __name__ == "__main__":
    main()
