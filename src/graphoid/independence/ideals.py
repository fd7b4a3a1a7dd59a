"""A statement of independence as equations: the minors of a table or of a covariance matrix."""

from collections.abc import Iterator, Mapping
from itertools import combinations, combinations_with_replacement, product
from math import comb, factorial, prod
from typing import Any

import numpy as np
from flint import fmpz_mpoly

from graphoid.algebra.budget import Budget, checkpoint
from graphoid.algebra.determinants import Minors
from graphoid.algebra.groebner.basis import normal
from graphoid.algebra.ideals import MAX_VARIABLES, Ideal, checked_ring
from graphoid.algebra.symbols import symbol
from graphoid.data import sample_size
from graphoid.errors import GraphoidError, limit
from graphoid.labels import Vertex, Vertices, as_set, label, ordered

MAX_MINORS = 20_000
MAX_TERMS = 1_000_000
MAX_GIVEN = 6
Sides = list[tuple[Vertex, ...]]


def ideal_of(sides: Sides, variables: Vertices | None, levels: Any, budget: Budget) -> Ideal:
    """The ideal of the statement with these two sides and this conditioning set."""
    if isinstance(variables, Mapping):
        raise GraphoidError("give the numbers of states by name, as in ideal(levels={1: 2, 2: 3})")
    named = [v for side in sides for v in side]
    sizes = {label(v): n for v, n in levels.items()} if hasattr(levels, "items") else None
    names = ordered(as_set((sizes or named) if variables is None else variables))
    as_set(named, names, "variable")
    with budget.spending():
        if levels is None:
            limit(comb(len(names) + 1, 2), MAX_VARIABLES, "an ideal", "variables")
            pairs = [*combinations_with_replacement(names, 2)]
            ring = checked_ring([symbol("s", *pair) for pair in pairs], symmetric=True)
            if len(ring.gens) < len(pairs):
                raise GraphoidError("two covariances would have one name: rename a variable")
            upper = dict(zip(pairs, ring.gens.values(), strict=True))
            minors = _of_covariances(upper | {(v, u): x for (u, v), x in upper.items()}, sides)
        else:
            own = dict.fromkeys(names, levels) if sizes is None else sizes
            shape = [sample_size(own.get(v), f"the number of states of {v!r}") for v in names]
            limit(prod(shape), MAX_VARIABLES, "the ideal of a statement", "cells")
            ring = checked_ring([symbol("p", *cell) for cell in product(*map(range, shape))])
            cells = np.fromiter(ring.gens.values(), object).reshape(shape)
            axes = [names.index(v) for v in (*named, *(v for v in names if v not in named))]
            margin = [prod(shape[names.index(v)] for v in side) for side in sides]
            minors = _of_table(cells.transpose(axes).reshape(*margin, -1).sum(axis=3))
        table = () if levels is None else names
        return Ideal.of(ring, [*map(normal, minors)], budget, table=table)


def _of_covariances(entries: dict[Any, fmpz_mpoly], sides: Sides) -> Iterator[fmpz_mpoly]:
    a, b, given = sides
    if a and b:
        size = len(given) + 1
        limit(len(given), MAX_GIVEN, "the ideal of a statement", "conditioning variables")
        terms = comb(len(a + given), size) * comb(len(b + given), size) * factorial(size)
        limit(terms, MAX_TERMS, "the ideal of a statement", "terms")
        minor = Minors(entries, entries[a[0], a[0]] ** 0)
        for rows, columns in product(combinations(a + given, size), combinations(b + given, size)):
            yield minor(rows, columns)


def _of_table(p: Any) -> Iterator[fmpz_mpoly]:
    rows, columns, slices = p.shape
    count = comb(rows, 2) * comb(columns, 2) * slices
    limit(count, MAX_MINORS, "the ideal of a statement", "minors")
    for c, (i, j), (k, m) in product(
        range(slices), combinations(range(rows), 2), combinations(range(columns), 2)
    ):
        checkpoint()
        yield p[i, k, c] * p[j, m, c] - p[i, m, c] * p[j, k, c]
