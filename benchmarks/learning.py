"""Time PC and GES beside causal-learn, and print a Markdown table.

    pip install '.[benchmarks]'
    python benchmarks/learning.py

The data are 2,000 rows from a random linear Gaussian DAG of mean degree 3, with coefficients of
size 0.3 to 1 and either sign, and error variances from 0.5 to 2. Each run has a fresh process with
one thread. Its time is in CPU seconds from data to graph, without imports. Its peak memory is that
of the whole process. Both libraries get the same data, PC at level 0.01 and GES with the same BIC.
"""

import json
import os
import resource
import subprocess
import sys
import time
from importlib.metadata import version
from itertools import combinations
from statistics import mean

import numpy as np

ROWS, DEGREE, ALPHA = 2000, 3, 0.01
OURS, PEER = "graphoid", "causal-learn"
# Method, variables, number of seeds, and whether the peer runs too.
CASES = [
    ("GES", 20, 3, True),
    ("GES", 50, 3, True),
    ("GES", 100, 1, True),
    ("GES", 500, 1, False),
    ("PC", 20, 3, True),
    ("PC", 50, 3, True),
    ("PC", 100, 3, True),
    ("PC", 500, 1, False),
]
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}


def simulate(size, seed):
    rng = np.random.default_rng([size, seed])
    pairs = list(combinations(range(size), 2))
    rows = rng.standard_normal((ROWS, size)) * np.sqrt(rng.uniform(0.5, 2, size))
    for k in sorted(rng.choice(len(pairs), DEGREE * size // 2, replace=False)):
        parent, child = pairs[k]
        rows[:, child] += rng.choice([-1, 1]) * rng.uniform(0.3, 1) * rows[:, parent]
    return rows[:, rng.permutation(size)]


def our_learner(method):
    """A function from rows to pairs (u, v): one for an arrow, and both ways for a line."""
    import graphoid as gd

    learn, options = (gd.pc, {"alpha": ALPHA}) if method == "PC" else (gd.ges, {})

    def pairs(rows):
        graph = learn(rows, **options)
        lines = [*graph.undirected, *(edge[::-1] for edge in graph.undirected)]
        return [(u - 1, v - 1) for u, v in [*graph.directed, *lines]]

    return pairs


def peer_learner(method):
    from causallearn.search.ConstraintBased.PC import pc
    from causallearn.search.ScoreBased.GES import ges

    def pairs(rows):
        graph = pc(rows, ALPHA, show_progress=False).G if method == "PC" else ges(rows)["G"]
        marks = graph.graph  # marks[u, v] is -1 for a tail at u, and 1 for an arrowhead
        return np.argwhere((marks == -1) | ((marks == 1) & (marks.T == 1))).tolist()

    return pairs


def measure(library, method, size, seed):
    learn = (our_learner if library == OURS else peer_learner)(method)
    learn(simulate(5, 0))  # so that imports made on first use are not timed
    rows = simulate(int(size), int(seed))
    start = time.process_time()
    pairs = learn(rows)
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    return {"seconds": seconds, "megabytes": megabytes, "pairs": pairs}


def run(*case):
    command = [sys.executable, __file__, *map(str, case)]
    return json.loads(subprocess.check_output(command, env=os.environ | ONE_THREAD))


def skeleton(result):
    return {frozenset(pair) for pair in result["pairs"]}


def bic(result, rows):
    """The BIC of a member of the class, by least squares and up to a constant."""
    import graphoid as gd

    pairs = {(u, v) for u, v in result["pairs"]}
    lines = {(u, v) for u, v in pairs if (v, u) in pairs}
    graph = gd.PDAG(
        pairs - lines, undirected=[(u, v) for u, v in lines if u < v], vertices=range(rows.shape[1])
    )
    dag, centered = graph.extension(), rows - rows.mean(axis=0)
    total = -len(dag.edges) * np.log(ROWS) / 2
    for v in dag.vertices:
        x, y = centered[:, sorted(dag.parents(v))], centered[:, v]
        total -= ROWS / 2 * np.log(np.mean((y - x @ np.linalg.lstsq(x, y, rcond=None)[0]) ** 2))
    return total


def table_row(method, size, seeds, with_peer):
    ours = [run(OURS, method, size, seed) for seed in range(seeds)]
    theirs = [run(PEER, method, size, seed) for seed in range(seeds) if with_peer]
    seconds = mean(result["seconds"] for result in ours)
    comparison = ["", "", "", ""]
    if theirs:
        both = list(zip(ours, theirs, strict=True))
        peer_seconds = mean(result["seconds"] for result in theirs)
        same = sum(skeleton(a) == skeleton(b) for a, b in both)
        comparison[:3] = (
            f"{peer_seconds:.2f}",
            f"{peer_seconds / seconds:.0f}",
            f"{same} of {seeds}",
        )
        if method == "GES":
            data = [simulate(size, seed) for seed in range(seeds)]
            gaps = [bic(a, rows) - bic(b, rows) for (a, b), rows in zip(both, data, strict=True)]
            comparison[3] = f"{round(mean(gaps), 1) + 0:+.1f}"
    peak = max(result["megabytes"] for result in ours)
    return [method, size, seeds, f"{seconds:.3f}", *comparison, f"{peak:.0f}"]


def main():
    print(f"{OURS} {version(OURS)} and {PEER} {version(PEER)}; means over the seeds.\n")
    header = ["Method", "Variables", "Seeds", f"{OURS} (s)", f"{PEER} (s)", "Times faster"]
    header += ["Same skeleton", "BIC, ours less theirs", "Our peak memory (MB)"]
    print("|", " | ".join(header), "|\n" + "|---" * len(header) + "|")
    for case in CASES:
        print("|", " | ".join(map(str, table_row(*case))), "|", flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        print(json.dumps(measure(*sys.argv[1:])))
    else:
        main()
