"""Take the census of colored DAGs on up to five vertices, check it, and print Markdown tables.

    python benchmarks/census.py

Everything runs in one process, and times are in CPU seconds. The whole takes some minutes.
"""

import time
from collections import defaultdict
from random import Random

import graphoid as gd

FAMILIES = ["uncolored", "bpec", "vertex", "edge", "all"]
SAMPLE = 20


def pattern(g):
    """What Markov equivalent DAGs have in common."""
    return frozenset(map(frozenset, g.edges)), tuple(g.v_structures())


def second_route(found):
    """Check the four-vertex census by `equivalent`, which shares no code with it."""
    kinds = list(found.shared())
    for first, *others in kinds:
        assert all(gd.equivalent(gd.Gaussian(first), gd.Gaussian(g)) for g in others)

    # On four vertices every coloring admits a faithful distribution, so only Markov equivalent
    # DAGs with equally many colors can share a model.
    def key(g):
        return pattern(g), len(g.vertex_colors) + len(g.edge_colors)

    graphs, rivals, pairs = list(gd.colored_dags(4)), defaultdict(list), 0
    for g in graphs:
        rivals[key(g)].append(g)
    for g in Random(0).sample(graphs, SAMPLE):
        model = gd.Gaussian(g)
        same = {h for h in rivals[key(g)] if gd.equivalent(model, gd.Gaussian(h))}
        assert same == set(gd.model_class(g))
        pairs += len(rivals[key(g)])
    return (
        f"On four vertices, `equivalent` confirms all {len(kinds)} kinds of shared model. "
        f"It also finds the same classes for {SAMPLE} random colored DAGs, by comparing each with "
        f"every Markov equivalent colored DAG of its dimension: {pairs:,} pairs."
    )


def main():
    print(
        "| Vertices | Family | Colored DAGs | Models | Models of several DAGs "
        "| Kinds across Markov classes | CPU seconds |"
    )
    print("|---:|---|---:|---:|---:|---:|---:|")
    results = {}
    for size in (3, 4, 5):
        for family in FAMILIES:
            start = time.process_time()
            found = results[size, family] = gd.census(size, family)
            seconds = time.process_time() - start
            across = len(list(found.shared(across_markov_classes=True)))
            print(
                f"| {size} | {family} | {found.graphs:,} | {found.classes:,} "
                f"| {found.classes - found.sizes[1]:,} | {across} "
                f"| {seconds:.1f} |",
                flush=True,
            )
    print("\n| Members of a class | Classes on four vertices | Classes on five |\n|---:|---:|---:|")
    for members, count in results[5, "all"].sizes.items():
        print(f"| {members} | {results[4, 'all'].sizes.get(members, 0):,} | {count:,} |")
    print(f"\n{second_route(results[4, 'all'])}")


if __name__ == "__main__":
    main()
