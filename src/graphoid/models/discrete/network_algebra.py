"""The dimension of a Bayesian network with hidden vertices, and the minors of one without."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, product
from math import prod
from secrets import randbits
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from graphoid.algebra.finite_field import Residues, jacobian_rank
from graphoid.errors import limit
from graphoid.labels import Vertex, ordered
from graphoid.models.discrete.conditionals import Layout
from graphoid.models.discrete.elimination import Factor, eliminate

MAX_LINKED_PARAMETERS = 300


def districts(layout: Layout, hidden: Collection[Vertex]) -> list[tuple[Vertex, ...]]:
    """The sets of vertices that arrows out of hidden vertices connect."""
    links = nx.Graph([(h, v) for h, v in layout.graph.edges if h in hidden])
    links.add_nodes_from(hidden)
    return [*map(ordered, nx.connected_components(links))]


def lost_dimensions(layout: Layout, hidden: Collection[Vertex]) -> int:
    """The number of parameters less the dimension.

    The distribution is a product with one factor for each district and each other vertex. It
    determines these factors, as products of its conditionals, so their dimensions add up.
    """
    return sum(_lost(layout, members, hidden) for members in districts(layout, hidden))


def _lost(layout: Layout, members: Sequence[Vertex], hidden: Collection[Vertex]) -> int:
    """The factor of a district may be huge, so its Jacobian is seen through random linear forms.

    Products of one weight for each variable span all forms, and elimination evaluates them.
    """
    rows = {v: (prod(layout.shape[v][:-1]), layout.shape[v][-1] - 1) for v in members}
    count = sum(map(prod, rows.values()))
    limit(count, MAX_LINKED_PARAMETERS, "a dimension", "parameters linked by hidden vertices")
    seen = {u: len(layout.states[u]) for v in members for u in layout.family[v] if u not in hidden}
    forms = min(count, prod(seen.values()))

    def projected(values: Sequence[Residues]) -> list[Residues]:
        modulus, rest, factors = values[0].modulus, iter(values), list[Factor]()
        for v, shape in rows.items():
            free = np.fromiter(rest, object, prod(shape)).reshape(shape)
            table = np.column_stack([1 - free.sum(axis=1), free])
            factors.append((layout.family[v], table.reshape(layout.shape[v])))
        for u, size in seen.items():
            draws = np.array([randbits(96) for _ in range(size * forms)], object)
            weights = (Residues(w, modulus) for w in draws.reshape(size, forms, 1))
            factors.append(((u,), np.fromiter(weights, object)))
        return [Residues(row, modulus) for row in eliminate(factors, []).item().values]

    return count - jacobian_rank(projected, count) if seen else count


def family_margins(layout: Layout, cells: NDArray[Any]) -> NDArray[Any]:
    """The probability of each entry's states, whose rows normalize to the conditional tables."""
    whole = (tuple(layout.family), cells)
    return np.concatenate([eliminate([whole], own).ravel() for own in layout.family.values()])


def ordered_markov(layout: Layout, cells: NDArray[Any]) -> Iterator[Any]:
    """The minors that make each vertex independent of the earlier ones, given its parents."""
    whole, order = (tuple(layout.family), cells), layout.graph.topological_order()
    for i, v in enumerate(order):
        (*parents, _), (*strata, size) = layout.family[v], layout.shape[v]
        rest = [u for u in order[:i] if u not in parents]
        for rows in eliminate([whole], [*parents, *rest, v]).reshape(prod(strata), -1, size):
            for (a, b), (j, k) in product(combinations(rows, 2), combinations(range(size), 2)):
                yield a[j] * b[k] - a[k] * b[j]
