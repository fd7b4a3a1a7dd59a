"""Formulas, case by case, for the coefficients of one graph at every point of another's model.

The equations of the fiber are solved for a generic point. That fails only where a denominator
vanishes, whatever the free coefficients are. Those points fall into pieces of lower dimension, each
with parameters of its own, and on each piece the equations are solved anew.
"""

import secrets
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from math import isqrt

import sympy

from graphoid.algebra.budget import Budget
from graphoid.algebra.finite_field import random_prime, rank
from graphoid.algebra.groebner.jobs import factors
from graphoid.algebra.groebner.runner import Engine
from graphoid.algebra.pieces import (
    Formula,
    Piece,
    Polynomials,
    Splitter,
    coefficients,
    resolve,
    substitute,
)
from graphoid.algebra.rings import Ring
from graphoid.algebra.symbols import symbol
from graphoid.errors import limit
from graphoid.identify.embeddings import Case
from graphoid.labels import subsets
from graphoid.models.gaussian.linear import MAX_TREKS, LinearGaussian
from graphoid.models.gaussian.recovery import equations

MAX_VERTICES = 10
Solved = list[tuple[tuple[Formula, ...], list[Formula]]]


class Covering:
    """The equations of `large`, whose coefficients are called m12 and so on, on `small`."""

    def __init__(self, large: LinearGaussian, small: LinearGaussian) -> None:
        task, count = "solving case by case", len(small.parameters)
        limit(len(small.variables), MAX_VERTICES, task, "vertices")
        limit(small.covariances([1] * count, small.variables).sum(), 2 * MAX_TREKS, task, "treks")
        unknowns = (symbol("m", *edges[0]) for edges in large.graph.edge_colors)
        self.ring = Ring([*small.parameters, *unknowns])
        x = [*self.ring.gens.values()]
        sigma = small.covariances(x[:count], small.variables)
        system = [*filter(None, equations(large, sigma, dict(enumerate(x[count:]))))]
        variances = sorted({small.tops[v, v] for v in small.variables})
        points, fibers = (Splitter(r, variances) for r in (range(count), range(count, len(x))))
        self.problem = system, [0 * x[0] + f for f in sigma.flat], points, fibers

    def search(self, budget: Budget) -> tuple[Case, ...] | list[list[Formula]]:
        """All cases, or else formulas for some pieces on which no solution was found."""
        with Engine(budget) as engine:
            solved, gaps = engine.run(_cover, *self.problem, None)
            return gaps or tuple(Case(*map(self._written, pair)) for pair in solved)

    def is_covered_by(self, cases: Iterable[Case], budget: Budget) -> bool:
        """Whether the formulas of each case solve the equations, and no case is missing."""
        given = [((*self._read(case.where),), self._read(case.coefficients)) for case in cases]
        with Engine(budget) as engine:
            return not engine.run(_cover, *self.problem, given)[1]

    def _written(self, formulas: Iterable[Formula]) -> dict[sympy.Symbol, sympy.Expr]:
        write = self.ring.expression
        return {self.ring.variables[k]: write(top) / write(bottom) for k, top, bottom in formulas}

    def _read(self, formulas: dict[sympy.Symbol, sympy.Expr]) -> list[Formula]:
        """A name that is neither a parameter nor a coefficient raises a KeyError."""
        place = {x: k for k, x in enumerate(self.ring.variables)}
        return [Formula(place[x], *self.ring.ratio(f)) for x, f in formulas.items()]


def _cover(
    system: Polynomials,
    sigma: Polynomials,
    points: Splitter,
    fibers: Splitter,
    given: Solved | None,
) -> tuple[Solved, list[list[Formula]]]:
    """The cases and the gaps. Solutions are looked up and checked, if some are `given`."""
    solved: Solved = []
    gaps = []
    # The exceptions of all cases take turns, so that a simple failure is met early.
    pending: deque[tuple[Iterator[Piece], tuple[Formula, ...], Polynomials]]
    pending = deque([(iter([Piece((), [], [])]), (), system)])
    while pending:
        pieces, above, system = entry = pending.popleft()
        if (piece := next(pieces, None)) is None:
            continue
        pending.append(entry)
        if (where := above + piece.formulas) and _is_singular(sigma, where):
            continue
        system = substitute(piece.formulas, system)
        if piece.leftover:
            gaps.append(resolve(where))
        elif (found := _solution(system, where, fibers, given)) is not None:
            solved.append((where, found))
            exceptions = _exceptions(found, piece.nonzero, points, fibers.unknown)
            pending.append((exceptions, where, system))
        elif next(fibers.pieces(system, []), None):
            gaps.append(resolve(where))
        else:  # a generic point of this piece has no preimage at all
            return solved, [resolve(where), *gaps]
    return solved, gaps


def _solution(
    system: Polynomials, where: Sequence[Formula], fibers: Splitter, given: Solved | None
) -> list[Formula] | None:
    if given is not None:
        offered = (formulas for at, formulas in given if _same(at, where))
        return next((f for f in offered if _solves(f, system, fibers.unknown)), None)
    stuck = False
    for free in (None, *fibers.unknown):  # a square may come only from the order of solving
        splitter = fibers._replace(unknown=[k for k in fibers.unknown if k != free])
        for piece in splitter.pieces(system, []):
            if not (stuck := bool(piece.leftover)):
                return resolve(piece.formulas)
        if not stuck:
            break
    return None


def _at_random(formulas: Sequence[Formula], polynomials: Polynomials, prime: int) -> list[int]:
    """The residues of polynomials at a random point where the formulas hold."""
    point = [secrets.randbelow(prime) for _ in polynomials[0].degrees()]
    for k, top, bottom in reversed(formulas):
        point[k] = int(top(*point)) * pow(int(bottom(*point)), -1, prime) % prime
    return [int(f(*point)) % prime for f in polynomials]


def _is_singular(sigma: Polynomials, where: Sequence[Formula]) -> bool:
    """Whether a principal minor is zero on a piece, which then holds no covariance matrix."""
    at, size = _at_random(where, sigma, prime := random_prime()), isqrt(len(sigma))
    blocks = ([[at[i * size + j] for j in rows] for i in rows] for rows in subsets(range(size)))
    return any(block and rank(block, prime) < len(block) for block in blocks)


def _exceptions(
    solution: list[Formula], nonzero: Polynomials, points: Splitter, unknown: Sequence[int]
) -> Iterator[Piece]:
    """Where no choice of the free coefficients keeps the denominators from zero."""
    for factor in sorted(factors([formula.bottom for formula in solution]), key=len):
        yield from points.pieces(conditions := coefficients(factor, unknown), nonzero)
        if len(conditions) == 1:
            nonzero = [*nonzero, factor]


def _same(first: Sequence[Formula], second: Sequence[Formula]) -> bool:
    return len(first) == len(second) and all(
        a.k == b.k and a.top * b.bottom == b.top * a.bottom
        for a, b in zip(first, second, strict=True)
    )


def _solves(solution: list[Formula], system: Polynomials, unknown: Sequence[int]) -> bool:
    places, sides = [f.k for f in solution], [p for f in solution for p in (f.top, f.bottom)]
    explicit = all(k in unknown and all(p.degrees()[k] <= 0 for p in sides) for k in places)
    return explicit and not (system and any(_at_random(solution, system, random_prime())))
