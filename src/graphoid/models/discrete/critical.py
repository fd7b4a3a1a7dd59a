"""The likelihood equations of a log-linear model at a generic table."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations, compress, pairwise
from operator import mul
from typing import Any

import networkx as nx
import numpy as np
from flint import fmpz_mat
from numpy.typing import NDArray

from graphoid.algebra.budget import checkpoint
from graphoid.algebra.critical import System, critical_systems, generic
from graphoid.algebra.groebner import jobs
from graphoid.algebra.groebner.runner import Engine
from graphoid.algebra.rings import MAX_TERMS
from graphoid.errors import limit
from graphoid.labels import Vertex

_GROUP = 4
"""So many cells of separators share one unknown, the reciprocal of their product."""


def of_design(
    design: NDArray[np.int64], moves: Callable[[], NDArray[Any]], engine: Engine
) -> Iterator[System]:
    """The tables with generic margins at which the binomials of the moves vanish.

    Each row of the design has the shape of the table. No such table has a zero, as the margins
    would then lie on a proper face. It is a product of its margins on cliques over those on
    separators, which may have far fewer unknowns. With few parameters, those are solved for.
    """
    rows, size = design.reshape(len(design), -1), len(design) - 1
    kernel = fmpz_mat(rows.tolist()).nullspace()[0]
    graphs = nx.complete_graph(design.ndim - 1), _interactions(design)
    found = [_Margins(design.shape[1:], graph, kernel) for graph in graphs]
    best = min(found, key=lambda margins: margins.unknowns + len(margins.divisors))
    if 2 * size < best.unknowns:
        ring = jobs.ring(size)
        total = ring.from_dict(Counter(map(tuple, rows[1:].T.tolist())))
        yield from critical_systems([(generic(), f) for f in (total, *ring.gens())], engine)
    elif best.unknowns:
        yield best.equations(moves().reshape(-1, rows.shape[1]))


def _interactions(design: NDArray[np.int64]) -> "nx.Graph[int]":
    """Two axes are joined unless every row is a sum of functions that each ignore one of them."""
    graph: nx.Graph[int] = nx.empty_graph(design.ndim - 1)
    for i, j in combinations(range(len(graph)), 2):
        if np.diff(np.diff(design, axis=1 + i), axis=1 + j).any():
            graph.add_edge(i, j)
    return graph


class _Margins:
    """The cells of a table's margins on the cliques and separators of a graph made chordal.

    Each has a row in `sums` that adds it up, its power in the formula for the table, and its
    `slopes` by the unknowns, as the table moves along the columns of the kernel.
    """

    def __init__(self, shape: tuple[int, ...], graph: "nx.Graph[int]", kernel: fmpz_mat) -> None:
        tree = nx.approximation.treewidth_min_fill_in(graph)[1]
        powers, cells = Counter([*tree]), np.indices(shape).reshape(len(shape), -1).T
        powers.subtract(a & b for a, b in tree.edges)
        rows = [
            ((cells[:, axes] == states).all(axis=1), power)
            for members, power in powers.items()
            if power and (axes := sorted(members))
            for states in np.unique(cells[:, axes], axis=0)
        ]
        self.sums, self.powers = (np.array(own, np.int64) for own in zip(*rows, strict=True))
        echelon, _, self.unknowns = (fmpz_mat(self.sums[::-1].tolist()) * kernel).transpose().rref()
        self.slopes = np.array(echelon.tolist(), object)[: self.unknowns].T[::-1]
        self.divisors = np.flatnonzero(self.slopes.astype(bool).any(axis=1) & (self.powers < 0))

    def equations(self, moves: NDArray[Any]) -> System:
        """The binomial of each move, in lowest terms, and that no divisor is zero."""
        groups = [self.divisors[k : k + _GROUP] for k in range(0, len(self.divisors), _GROUP)]
        ring, table = jobs.ring(len(groups) + self.unknowns), [generic() for _ in moves.T]
        cells = [
            sum(map(mul, row, ring.gens()[len(groups) :]), ring.constant(sum(compress(table, own))))
            for row, own in zip(self.slopes, self.sums, strict=True)
        ]

        def product(chosen: NDArray[Any]) -> Any:
            f = ring.constant(1)
            for i in chosen:
                checkpoint()
                limit(len(f) * len(cells[i]), MAX_TERMS, "a likelihood equation", "terms")
                f *= cells[i]
            return f

        ratios = np.unique(moves @ self.sums.T * self.powers, axis=0)
        sides = ([np.repeat(range(len(e)), s.clip(0).tolist()) for s in (e, -e)] for e in ratios)
        return [product(top) - product(bottom) for top, bottom in sides] + [
            ring.gen(k) * product(group) - 1 for k, group in enumerate(groups)
        ]


def atoms(generators: Iterable[Iterable[Vertex]]) -> Iterator[frozenset[Vertex]]:
    """The variables of the pieces that are left by cutting along subsets of generators.

    A single generator is its own fit, and is left out. The whole fit is the product of the pieces'
    fits, over the observed margins of the cuts.
    """
    todo = [[*map(frozenset, generators)]]
    while todo:
        sets = todo.pop()
        variables = frozenset[Vertex]().union(*sets)
        if variables in sets or not sets:
            continue
        for cut in sets[len(sets) // 2 :] + sets[: len(sets) // 2]:  # this halves a long chain
            checkpoint()
            graph = nx.Graph(pair for members in sets for pair in pairwise(members - cut))
            graph.add_nodes_from(variables - cut)
            side = {v: k for k, part in enumerate(nx.connected_components(graph)) for v in part}
            pieces = defaultdict(list)
            for members in sets:
                if outside := members - cut:
                    pieces[side[next(iter(outside))]].append(members)
            seams = [cut & frozenset[Vertex]().union(*own) for own in pieces.values()]
            if seams != [cut]:
                todo += ([*own, seam] for own, seam in zip(pieces.values(), seams, strict=True))
                break
        else:
            yield variables
