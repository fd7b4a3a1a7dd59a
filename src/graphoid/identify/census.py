"""How many colored DAGs there are, how many models they give, and which of them share one."""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import combinations, permutations
from math import factorial
from typing import Any, NamedTuple

import numpy as np

from graphoid.errors import GraphoidError, limit
from graphoid.graphs import DAG
from graphoid.graphs.labels import numbered, subsets
from graphoid.identify.census_screen import Numbers, Pair, suspects
from graphoid.identify.classes import Blocks, family_named, model_class
from graphoid.progress import progress

MAX_VERTICES = 5
_COLORINGS_PER_JOB, _COLORINGS_PER_ARRAY = 2**18, 2**14

Shape = tuple[Pair, ...]
"""The edges of a DAG on 1, …, n, under the labeling that sorts first."""


@dataclass(frozen=True, repr=False)
class Census:
    """The colored DAGs of a family, grouped by their Gaussian model."""

    sizes: dict[int, int]
    """For each size, the number of classes with that many members."""
    shared: list[tuple[DAG, ...]]
    """The classes with several members, up to relabeling: one of each kind, fewest edges first."""

    @property
    def graphs(self) -> int:
        """The number of colored DAGs."""
        return sum(size * count for size, count in self.sizes.items())

    @property
    def classes(self) -> int:
        """The number of distinct models."""
        return sum(self.sizes.values())

    def __repr__(self) -> str:
        return f"{self.graphs:,} colored DAGs give {self.classes:,} models"


class _Job(NamedTuple):
    shape: Shape
    colorings: range


def census(
    size: int, family: str = "all", executor: Executor | None = None, *, seed: int = 0
) -> Census:
    """Group the colored DAGs of a family on 1, …, size by their model, for a size of at most 5.

    The families are those of `colored_dags`, and a class holds members of the family only. One
    labeling of each DAG stands for all. Its colorings are screened by a test that cannot miss an
    equivalence, and `model_class` lists the class of each that passes. So the result is wrong with
    probability below 2^-460.

    All 2.9 billion colored DAGs on five vertices take minutes. The work comes in independent jobs,
    which any `concurrent.futures` executor can run, such as a Dask client's `get_executor()`.

    >>> found = census(3)
    >>> found, found.sizes
    (305 colored DAGs give 288 models, {1: 278, 2: 6, 3: 3, 6: 1})
    >>> census(2).shared
    [(DAG('1 -> 2'), DAG('2 -> 1'))]
    """
    family_named(family)
    limit(len(numbered(size)), MAX_VERTICES, "a census", "vertices")
    if executor is not None and not isinstance(executor, Executor):
        raise GraphoidError(
            f"expected a concurrent.futures executor, not {executor!r}; "
            "a Dask client gives one by get_executor()"
        )
    jobs = []
    for shape in _shapes(size):
        of_vertices, of_edges = _colorings(size, family, shape)
        every = range(of_vertices.shape[1] * of_edges.shape[1])
        jobs += [_Job(shape, part) for part in _split(every, _COLORINGS_PER_JOB)]
    graphs: Counter[int] = Counter()
    shared = []
    results = (executor.map if executor else map)(partial(_count, size, family, seed), jobs)
    with progress("Census", sum(len(job.colorings) for job in jobs), "colorings") as bar:
        for job, (counts, classes) in zip(jobs, results, strict=True):
            labelings = factorial(size) // len(_best_labelings(size, job.shape))
            graphs.update({members: count * labelings for members, count in counts.items()})
            shared += classes
            bar.update(len(job.colorings))
    return Census({k: graphs[k] // k for k in sorted(graphs) if graphs[k]}, shared)


def _count(
    size: int, family: str, seed: int, job: _Job
) -> tuple[Counter[int], list[tuple[DAG, ...]]]:
    """Count a job's colorings by the size of their class, and keep the classes that they lead."""
    rule, rng = family_named(family), np.random.default_rng(seed)
    vertices, edges = numbered(size), [(u - 1, v - 1) for u, v in job.shape]
    of_vertices, of_edges = _colorings(size, family, job.shape)
    counts, classes = Counter({1: len(job.colorings)}), []
    for part in _split(job.colorings, _COLORINGS_PER_ARRAY):
        i, j = np.divmod(np.arange(part.start, part.stop), of_edges.shape[1])
        marked = suspects(edges, of_vertices[:, i], of_edges[:, j], rng)
        for a, b in zip(of_vertices.T[i[marked]], of_edges.T[j[marked]], strict=True):
            colors = [*_blocks(vertices, a), *_blocks(job.shape, b)]
            dag = DAG(job.shape, vertices=vertices, colors=colors)
            members = tuple(filter(rule.has, model_class(dag, seed=seed)))
            counts[1] -= 1
            counts[len(members)] += 1
            if len(members) > 1 and _leads(dag, members):
                classes.append(members)
    return counts, classes


def _split(whole: range, length: int) -> list[range]:
    return [whole[start : start + length] for start in range(0, len(whole), length)]


# ---- Colorings as arrays


@lru_cache(maxsize=1)
def _colorings(size: int, family: str, shape: Shape) -> tuple[Numbers, Numbers]:
    """The partitions of the vertices and of the edges, each a column of color numbers."""
    dag = DAG(shape, vertices=numbered(size))
    of_vertices, of_edges = family_named(family).colorings(dag)
    return _numbers(dag.vertices, of_vertices), _numbers(dag.edges, of_edges)


def _numbers(items: Sequence[Any], partitions: Sequence[Blocks]) -> Numbers:
    colors = ({x: n for n, block in enumerate(blocks) for x in block} for blocks in partitions)
    rows = [[color[x] for x in items] for color in colors]
    return np.array(rows, np.int64).reshape(len(rows), len(items)).T


def _blocks(items: Sequence[Any], numbers: Numbers) -> Blocks:
    return [[items[i] for i in np.flatnonzero(numbers == n)] for n in set(numbers)]


# ---- Relabeling


def _relabeled(edges: Sequence[Any], name: Sequence[int]) -> Shape:
    return tuple(sorted((name[u - 1], name[v - 1]) for u, v in edges))


@cache
def _best_labelings(size: int, edges: Shape) -> list[tuple[int, ...]]:
    """The relabelings that turn these edges into their shape: as many as it has symmetries."""
    images = {name: _relabeled(edges, name) for name in permutations(range(1, size + 1))}
    shape = min(images.values())
    return [name for name in images if images[name] == shape]


def _shapes(size: int) -> list[Shape]:
    ordered = subsets([*combinations(range(1, size + 1), 2)])
    shapes = {_relabeled(edges, _best_labelings(size, edges)[0]) for edges in ordered}
    return sorted(shapes, key=lambda shape: (len(shape), shape))


def _leads(dag: DAG, members: Sequence[DAG]) -> bool:
    """Whether `dag` sorts first among all relabelings of all members of its class."""

    def key(g: Any, name: Sequence[int]) -> tuple[Any, ...]:
        return (
            _relabeled(g.edges, name),
            sorted(sorted(name[v - 1] for v in color) for color in g.vertex_colors),
            sorted(_relabeled(color, name) for color in g.edge_colors),
        )

    size = len(dag.vertices)
    own = key(dag, range(1, size + 1))
    return all(own <= key(g, name) for g in members for name in _best_labelings(size, g.edges))
