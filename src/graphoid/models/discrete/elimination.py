"""Variable elimination: the sum of a product of small tables, without the product itself."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from heapq import heappop, heappush
from math import inf, log, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphoid.errors import TooLargeError, limit
from graphoid.labels import Vertex

Factor = tuple[tuple[Vertex, ...], NDArray[Any]]
"""Some variables, and an array with an axis for each."""
Cost = tuple[float, int, int, Vertex]
_MOST_OPERANDS, _CHEAP = 8, 10_000


class Arithmetic(NamedTuple):
    """How entries are multiplied and added, and how many of them one table may have."""

    times: np.ufunc
    plus: np.ufunc
    most: int
    small: int = 0
    """Up to so many cells, one call of `einsum` is quicker than several of anything else."""


EXACT = Arithmetic(np.multiply, np.add, 2**20)
WHOLE = Arithmetic(np.multiply, np.add, 2**20, 64)
FLOATS = Arithmetic(np.multiply, np.add, 2**24, 512)
LOGARITHMS = Arithmetic(np.add, np.logaddexp, 2**24)
"""The probability of much evidence is too small for a float, but its logarithm is not."""


def eliminate(
    factors: Sequence[Factor], kept: Sequence[Vertex], arithmetic: Arithmetic = EXACT
) -> NDArray[Any]:
    """The product of the factors, summed over all but the `kept` variables, which are its axes.

    >>> first, step = np.array([1, 2]), np.array([[3, 1], [1, 3]])
    >>> eliminate([((1,), first), ((1, 2), step), ((2, 3), step)], [3]).tolist()
    [22, 26]
    """
    sizes = {v: k for scope, table in factors for v, k in zip(scope, table.shape, strict=True)}
    steps = [*_order((scope for scope, _ in factors), sizes, kept, arithmetic.most)]
    limit(prod(sizes[v] for v in kept), arithmetic.most, "a table of results", "cells")
    rank = dict.fromkeys(kept, len(steps)) | {v: i for i, (v, _, _) in enumerate(steps)}
    buckets: list[list[Factor]] = [[] for _ in range(len(steps) + 1)]

    def put(factor: Factor) -> None:  # it waits for the first of its variables to be summed out
        buckets[min(map(rank.__getitem__, factor[0]), default=-1)].append(factor)

    def times(first: Factor, second: Factor, *summed: Vertex) -> Factor:
        """The axes are grouped into few, since numpy is slow on many short ones."""
        (a, left), (b, right) = first, second
        shared = sorted([v for v in a if v in b and v not in summed], key=rank.__getitem__)
        only_a, only_b = [v for v in a if v not in b], [v for v in b if v not in a]
        size, scope = prod(map(sizes.__getitem__, shared)), (*shared, *only_a, *only_b)
        inner = prod(map(sizes.__getitem__, summed))
        table = (np.matmul if summed else arithmetic.times)(
            left.transpose([*map(a.index, [*shared, *only_a, *summed])]).reshape(size, -1, inner),
            right.transpose([*map(b.index, [*shared, *summed, *only_b])]).reshape(size, inner, -1),
        )
        return scope, table.reshape([*map(sizes.__getitem__, scope)])

    for factor in factors:
        put(factor)
    for (v, others, cells), bucket in zip(steps, buckets, strict=False):
        if cells <= arithmetic.small and len(bucket) <= _MOST_OPERANDS:
            scope = (*sorted(others, key=rank.__getitem__),)
            axis, operands = (*scope, v).index, list[Any]()
            for own, table in bucket:
                operands += table, [*map(axis, own)]
            table = np.asarray(np.einsum(*operands, range(len(scope))), table.dtype)
            buckets[rank[scope[0]] if scope else -1].append((scope, table))
            continue
        *smaller, largest = sorted(bucket, key=lambda factor: factor[1].size)
        bucket.clear()
        if smaller and arithmetic is FLOATS:
            put(times(reduce(times, smaller), largest, v))
            continue
        scope, table = reduce(times, [*smaller, largest])
        i = scope.index(v)
        summed = arithmetic.plus.reduce(table, axis=i, keepdims=True).squeeze(i)
        put((scope[:i] + scope[i + 1 :], summed))
    scope, table = reduce(times, buckets[-1])
    return table.transpose([*map(scope.index, kept)])


def _order(
    scopes: Iterable[tuple[Vertex, ...]],
    sizes: Mapping[Vertex, int],
    kept: Sequence[Vertex],
    most: int,
) -> Iterator[tuple[Vertex, set[Vertex], int]]:
    """Each variable to be summed out, with its neighbors by then, and the cells of their table.

    While its table is cheap, the one with the fewest neighbors is next. Otherwise it is the one
    that adds the fewest edges, which is slower to find, and ties go to the smallest table.
    """
    near, place = {v: set[Vertex]() for v in sizes}, {v: i for i, v in enumerate(sizes)}
    for scope in scopes:
        for v in scope:
            near[v].update(scope)
    largest = max([3, *sizes.values()])
    stale, widest = sizes.keys() - (fixed := {*kept}), max(3, log(_CHEAP, largest))
    few = sorted((len(near[v]), place[v], v) for v in stale if len(near[v]) <= widest)
    costs, queue = dict[Vertex, Cost](), list[Cost]()

    def cells(v: Vertex) -> int:
        return prod(map(sizes.__getitem__, near[v])) if len(near[v]) < 32 else most + 1

    while len(near) > len(fixed):
        if few:
            count, _, v = heappop(few)
            if len(near.get(v, ())) != count:
                continue
        else:
            while stale:
                size, own = cells(u := stale.pop()), near[u]
                fill = inf if size > most else sum([len(own - near[w]) for w in own])
                costs[u] = fill, size, place[u], u
                heappush(queue, costs[u])
            if costs.get(v := (entry := heappop(queue))[-1]) is not entry:
                continue
        if (size := cells(v)) > most:
            raise TooLargeError(
                f"a step of variable elimination is limited to {most:,} cells, and this graph is "
                "too entangled for that: ask about, or give, fewer variables"
            )
        stale.discard(v)
        costs.pop(v, None)
        (others := near.pop(v)).remove(v)
        yield v, others, size
        for u in others:
            (own := near[u]).update(others)
            own.remove(v)
            if u not in fixed:
                stale.add(u)
                if len(own) <= widest:
                    heappush(few, (len(own), place[u], u))
