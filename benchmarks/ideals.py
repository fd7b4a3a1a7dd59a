"""Time vanishing ideals beside Macaulay2, and print Markdown tables.

    python benchmarks/ideals.py [CASE ...]

`M2` must be on the PATH, with 4ti2 and the packages GraphicalModels and
MultigradedImplicitization. Times are CPU seconds, each from a fresh process, without start-up or
imports; ours include starting the worker process. Macaulay2 gets its best documented route, and is
stopped once it has taken 50 times our time, or 20 s if that is more (60 s up to a degree).
"""

import json
import math
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import geometric_mean

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from ideal_cases import cases, model_of

import graphoid as gd


def undirected(text):
    graph = gd.UG(text)
    return {"family": "undirected", "model": {"vertices": graph.vertices, "edges": graph.edges}}


LADDER = cases("ladder")
OTHERS = {
    "house": undirected("1--2--3--4--5--1; 1--3"),
    "wheel5": undirected("1--2--3--4--1; 1--5--2; 3--5--4"),
    "square_and_tail5": undirected("1--2--3--4--1; 4--5"),
    "path6": undirected("1--2--3--4--5--6"),
    "domino6": undirected("1--2--3--4--5--6--1; 2--5"),
    "fan6": undirected("1--2--3--4--5; 1--6--2; 3--6--4; 5--6"),
    "prism6": undirected("1--2--3--1; 4--5--6--4; 1--4; 2--5; 3--6"),
}
ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}


def cpu():
    return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def measure(name, task):
    case = (LADDER | OTHERS)[name]
    sum(model_of(case).parameters)  # loads its modules, and those of sympy's first sum
    start, model = cpu(), model_of(case)
    if task == "bounded":
        top = case["bounded_degree"]["max_degree"]
        count = sum(len(model.invariants(degree)) for degree in range(1, top + 1))
    else:
        try:
            count = len(model.vanishing_ideal().generators)
        except gd.GraphoidError:
            count = None
    usage = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return cpu() - start, count, sum(u.ru_maxrss for u in usage) / 1024


def ours(name, task):
    command = [sys.executable, __file__, "--measure", name, task]
    output = subprocess.check_output(
        command, env=os.environ | ONE_THREAD, stderr=subprocess.DEVNULL
    )
    return json.loads(output)


def listed(items):
    return json.dumps([*items]).replace("[", "{").replace("]", "}")


def ring_map(case, field="QQ"):
    """F, a polynomial map onto the model's cone. Denominators are dropped, as they are common."""
    model = model_of(case)
    names = {t: f"u{i}" for i, t in enumerate(model.parameters)}
    images = [f.as_numer_denom()[0].subs(names) for f in model.parametrization.values()]
    scale = "h*" if case["family"] == "loglinear" else ""
    formulas = ", ".join(f"{scale}({f})" for f in images).replace("**", "^")
    source = ", ".join(["h"] * bool(scale) + [*names.values()])
    return (
        f"S = {field}[z_1..z_{len(images)}]; T = {field}[{source}]; F = map(T, S, {{{formulas}}});"
    )


def whole_routes(case):
    """Pairs of set-up and computation."""
    family, m = case["family"], case["model"]
    package = 'needsPackage "GraphicalModels"; R = gaussianRing '
    if family == "undirected":
        return [(f"{package} graph {listed(m['edges'])};", "gaussianVanishingIdeal R")]
    if family == "dag":
        setup = f"{package} digraph {listed(m['directed'])};"
        return [
            (setup, f"gaussianVanishingIdeal(R, OldVersion => {old})") for old in ("true", "false")
        ]
    if family == "mixed":
        graph = f"mixedGraph(digraph {listed(m['directed'])}, bigraph {listed(m['bidirected'])})"
        return [(f"{package} {graph};", "gaussianVanishingIdeal R")]
    if family == "loglinear":
        design = listed(model_of(case)._design.tolist())
        return [(f'needsPackage "FourTiTwo"; A = matrix {design};', "toricMarkov A")]
    return [(ring_map(case), "ker F")]


def bounded_routes(case):
    package = 'needsPackage "MultigradedImplicitization";'
    call = f"componentsOfKernel({case['bounded_degree']['max_degree']}, F, Verbose => false"
    return [
        (package + ring_map(case), f"{call})"),
        (package + ring_map(case, "ZZ/32003"), f"{call}, UseInterpolation => true)"),
    ]


def macaulay2(routes, cap):
    """The best time of the routes, or infinity if none ends within the cap."""
    best = math.inf
    for setup, computation in routes:
        seconds = math.ceil(min(cap, best)) + 3  # with time to start
        script = (
            f'{setup} t0 = cpuTime(); {computation}; print("took " | toString(cpuTime() - t0));'
        )
        run = subprocess.run(
            ["M2", "--silent", "-q", "--stop", "--no-readline", "-e", script + "exit 0"],
            preexec_fn=lambda s=seconds: resource.setrlimit(resource.RLIMIT_CPU, (s, s)),
            env=os.environ | {"GC_MARKERS": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        if "took " in run.stdout:
            best = min(best, float(run.stdout.rsplit("took ", 1)[1].split("p")[0]))
        elif run.returncode > 0 and "error" in run.stderr:
            sys.exit(run.stderr)
    return best


def compare(name, task, routes):
    seconds, count, megabytes = ours(name, task)
    if count is None:
        print(f"| {name} | | stopped at its limit | not run | | {megabytes:.0f} |", flush=True)
        return seconds, None
    cap = max(60 if task == "bounded" else 20, math.ceil(50 * seconds))
    theirs = macaulay2(routes, cap)
    over, theirs = ("over ", cap) if math.isinf(theirs) else ("", max(theirs, 0.001))
    ratio = f"{over}{theirs / seconds:.{0 if theirs > 10 * seconds else 2}f}"
    cells = [name, count, f"{seconds:.2f}", f"{over}{theirs:.3g}", ratio, f"{megabytes:.0f}"]
    print("|", " | ".join(map(str, cells)), "|", flush=True)
    return seconds, theirs / seconds


def header(title):
    print(
        f"\n{title}\n\n| Case | Generators | graphoid (s) | Macaulay2 (s) | Times faster | Our MB |"
    )
    print("|---" * 6 + "|")


def large_models():
    print("\nOn 50 vertices, each with two earlier neighbors\n")
    print(
        "| Graph | `dimension` (s) | `satisfies`, yes (s) | `satisfies`, no (s) |\n"
        + "|---" * 4
        + "|"
    )
    edges = [(u, v) for v in range(2, 51) for u in (v - 2, v - 1) if u]
    mixed = gd.MixedGraph(edges[1:], bidirected=[(1, 2), (48, 50)])
    for graph in (gd.UG(edges), gd.DAG(edges), mixed):
        model, times = gd.Gaussian(graph), []
        minor = model.minor([3, 24, 25], [47, 24, 25])
        for ask in (None, minor, "s_1_50"):
            start = cpu()
            answer = model.dimension if ask is None else model.satisfies(ask)
            times.append(f"{cpu() - start:.2f}")
            assert bool(answer) == (ask != "s_1_50")
        print("|", " | ".join([type(graph).__name__, *times]), "|")


def main(chosen):
    print("Macaulay2", subprocess.check_output(["M2", "--version"], text=True).strip())
    large_models()
    header("Generators up to a degree, beside MultigradedImplicitization")
    rows = [compare(n, "bounded", bounded_routes(LADDER[n])) for n in chosen if n in LADDER]
    if rows:
        times, ratios = zip(*rows, strict=True)
        print(f"\nIn all {sum(times):.2f} s; at least {geometric_mean(ratios):.0f} times faster.")
    header("Whole ideals")
    for name in chosen:
        compare(name, "whole", whole_routes((LADDER | OTHERS)[name]))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        print(json.dumps(measure(*sys.argv[2:])))
    else:
        main(sys.argv[1:] or [*LADDER, *OTHERS])
