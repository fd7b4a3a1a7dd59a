"""The ideal of a Bayesian network without hidden vertices, by adding one vertex at a time.

Let I be the ideal so far, in the cells x. A new vertex splits each cell x of a stratum into the
cells x·t, with one factor t for each of its states, and the sum u of these factors is 1. Keep u as
a variable, and write x = X·u. Then I becomes an ideal H in the X and the u, which is homogeneous in
each stratum if an X counts 1 and a u counts −1.

The new cells are the products X·t. So their relations are 2 × 2 minors, and the elements of H times
as many factors t as make every degree 0. Among the latter, minimal generators come from a basis of
H modulo its multiples by the X. So no parameter is ever eliminated, and Gröbner bases are needed
only in the old cells, and only where I is not homogeneous already.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, combinations_with_replacement, product
from math import lcm, prod
from typing import Any

import numpy as np
import sympy
from flint import fmpz_mpoly
from numpy.typing import NDArray
from sympy.polys.matrices import DomainMatrix

from graphoid.algebra.budget import checkpoint
from graphoid.algebra.groebner.basis import Basis, Divisors, fine_weights, normal
from graphoid.algebra.groebner.jobs import is_homogeneous, ring
from graphoid.algebra.groebner.monomials import Monomials
from graphoid.algebra.groebner.runner import Engine
from graphoid.algebra.rings import sparse_terms
from graphoid.labels import Vertex
from graphoid.models.discrete.conditionals import Layout

Terms = list[tuple[int, list[int]]]
"""A polynomial, as its coefficients, each with the numbers of its factors."""
Seed = tuple[Terms, Sequence[int]]
"""An element of H with every u set to 1, and its degree in each stratum."""


def generators(layout: Layout, cells: NDArray[Any], engine: Engine) -> list[fmpz_mpoly]:
    """Minimal generators of the homogeneous ideal, in `cells`, by rising degree.

    The cells are numbered with the first vertex changing fastest. While a vertex has no child, the
    place of its first state holds the sum over all its states, which is the old cell X·u.
    """
    order, shape = _order(layout), list[int]()
    found, summed = list[Terms](), set[int]()
    for i, v in enumerate(order):
        axes, size = [*map(order.index, layout.family[v][:-1])], prod(shape)
        strata = np.zeros(shape, int)
        for axis in axes:
            strata = strata * shape[axis] + np.indices(shape)[axis]
        stratum = strata.ravel("F").tolist()
        plain = np.fromiter(ring(size + max(stratum) + 1).gens(), object, size)
        old = _in_cells(found, plain.reshape(shape, order="F"), summed & {*axes})
        if old and len(axes) < i:
            seeds = engine.run(_seeds, old, stratum)
        else:  # if each cell is a stratum, the new coordinates are free
            seeds = [(_terms(f), [0] * size) for f in old]
        shape.append(len(layout.states[v]))
        found, summed = [*_split(seeds, stratum, shape[-1])], summed - {*axes} | {i}
    whole = _in_cells(found, cells.transpose([*map([*layout.family].index, order)]), summed)
    higher = [normal(f) for f in whole if f.total_degree() > 2]
    quadrics = _echelon([f for f in whole if f.total_degree() == 2], cells.ravel().tolist())
    return quadrics + sorted(higher, key=lambda f: f.total_degree())


def _order(layout: Layout) -> list[Vertex]:
    """Last comes the sink that is cheapest to add: it has few strata, and leaves few old cells."""
    left, order = dict(layout.shape), list[Vertex]()
    while left:
        sinks = (v for v in left if not layout.graph.children(v) & left.keys())
        order.insert(0, min(sinks, key=lambda v: prod(left[v][:-1]) / left[v][-1] ** 3))
        del left[order[0]]
    return order


def _terms(f: fmpz_mpoly) -> Terms:
    checkpoint()
    return [(c, [i for i, e in m for _ in range(e)]) for c, m in sparse_terms(f)]


def _at(f: Terms, x: Sequence[Any]) -> Any:
    checkpoint()
    return sum(prod(map(x.__getitem__, m), start=c) for c, m in f)


def _in_cells(found: list[Terms], cells: NDArray[Any], axes: Iterable[int]) -> list[fmpz_mpoly]:
    """The polynomials in these cells, if their variables had sums along the axes."""
    cells = cells.copy()
    for axis in axes:
        np.moveaxis(cells, axis, 0)[0] = cells.sum(axis=axis)
    x = cells.ravel("F").tolist()
    return [_at(f, x) for f in found]


def _split(seeds: list[Seed], stratum: list[int], states: int) -> Iterator[Terms]:
    """The minors, and each seed with every choice of factors t. Any X may take any t it can."""
    shifts = range(0, len(stratum) * states, len(stratum))
    for i, j in combinations(range(len(stratum)), 2):
        for s, t in combinations(shifts, 2) if stratum[i] == stratum[j] else ():
            yield [(1, [i + s, j + t]), (-1, [i + t, j + s])]
    for f, degrees in seeds:
        for chosen in product(*(combinations_with_replacement(shifts[1:], d) for d in degrees)):
            checkpoint()
            yield [
                (c, [i + next(left[stratum[i]], 0) for i in m])
                for c, m in f
                for left in [[*map(iter, chosen)]]
            ]


def _seeds(old: list[fmpz_mpoly], stratum: list[int]) -> list[Seed]:
    """A basis of H modulo its multiples by the X, in the degrees that are nowhere negative."""
    size, u = len(stratum), old[0].context().gens()[len(stratum) :]

    def degrees(f: Terms) -> NDArray[np.intp]:
        return np.array([np.bincount([stratum[i] for i in m], minlength=len(u)) for _, m in f])

    mixed = np.any([np.ptp(degrees(_terms(f)), axis=0) for f in old], axis=0)
    by_degree = defaultdict[int, list[tuple[fmpz_mpoly, Terms]]](list)
    for f in _homogenized(old, stratum, mixed.tolist()) if mixed.any() else old:
        plain = [(c, [i for i in m if i < size]) for c, m in _terms(f)]
        by_degree[len(plain[0][1])].append((f, plain))
    heavy = max(by_degree) + 2  # so that the degree in the X decides the order of the pairs
    lower, seeds = Basis([heavy - 1] * size + [1] * len(u)), list[Seed]()
    for degree, found in sorted(by_degree.items()):
        for weight in lower.steps([]):
            if weight > heavy * degree:
                break
        spans = defaultdict[tuple[int, ...], Divisors](Divisors)
        for f, plain in found:
            top = degrees(plain).min(axis=0).tolist()
            for own in product(*(range(d + 1) for d in top)):
                if mixed.any():  # or else H has a free basis
                    g = prod((x ** (d - e) for x, d, e in zip(u, top, own, strict=True)), start=f)
                    if not (rest := spans[own].reduce(lower.reduce(g))):
                        continue
                    spans[own].add(rest)
                seeds.append((plain, own))
        for f, _ in found if mixed.any() and degree < max(by_degree) else ():
            lower.add(lower.reduce(f))
    return seeds


def _homogenized(old: list[fmpz_mpoly], stratum: list[int], mixed: list[bool]) -> list[fmpz_mpoly]:
    """Minimal generators of H. A cell is written as X² until it is its stratum's turn to be X·u.

    Then it is written as X, and a grevlex basis is made homogeneous with u. That keeps its leading
    terms, whose Hilbert series guides the next turn.
    """
    size, count, x = len(stratum), len(mixed), old[0].context().gens()
    stretch = [1 + mixed[a] for a in stratum] + [1] * count
    fine = zip(fine_weights(old, size + count), stretch, strict=True)
    weights, series = [2 * (w + count) // s for w, s in fine], None
    found = [f.inflate(stretch) for f in old]
    for a in (a for a in range(count) if mixed[a]):
        stretch = [1 + (b == a) for b in stratum] + [1] * count
        weights = [w * s for w, s in zip(weights, stretch, strict=True)]
        basis = Basis(weights).grow([f.deflate(stretch) for f in found], target=series)
        found = [
            f if is_homogeneous(f) else _at(_padded(_terms(f), size + a), x)
            for f in basis.polynomials
        ]
        weights = [w - (a + 1) * (s - 1) for w, s in zip(weights, stretch, strict=True)]
        weights[size + a] = a + 1
        series = (monomials := Monomials(weights)).numerator(monomials.minimal(basis.leads))
    return Basis(weights).grow(found, target=series).generators


def _padded(f: Terms, factor: int) -> Terms:
    return [(c, m + [factor] * (len(f[0][1]) - len(m))) for c, m in f]


def _echelon(quadrics: list[fmpz_mpoly], x: list[fmpz_mpoly]) -> list[fmpz_mpoly]:
    """The reduced basis of their span, which is short, and the same in any order of vertices."""
    size, field = len(x), sympy.QQ
    rows = {k: {j * size + i: field(c) for c, (i, j) in _terms(f)} for k, f in enumerate(quadrics)}
    solved = DomainMatrix(rows, (len(rows), size**2), field).rref(method="GJ")[0].to_dod()
    found = []
    for _, row in sorted(solved.items(), reverse=True):
        scale = lcm(*(int(c.denominator) for c in row.values()))
        found.append(_at([(int(c * scale), [*divmod(k, size)]) for k, c in row.items()], x))
    return found
