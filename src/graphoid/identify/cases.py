"""Formulas, case by case, for the coefficients of one graph at every point of another's model.

The equations of the fiber are solved for a generic point. That fails only where a denominator
vanishes, whatever the free coefficients are. Those points fall into pieces of lower dimension, each
with parameters of its own, and on each piece the equations are solved anew.
"""

from collections.abc import Iterable, Iterator, Sequence

import sympy

from graphoid.algebra.budget import Budget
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
        self.system = [*filter(None, equations(large, sigma, dict(enumerate(x[count:]))))]
        variances = sorted({small.tops[v, v] for v in small.variables})
        self.splitters = (
            Splitter(range(count), variances),
            Splitter(range(count, len(x)), variances),
        )

    def search(self, budget: Budget) -> tuple[Case, ...] | list[list[Formula]]:
        """All cases, or else formulas for some pieces on which no solution was found."""
        with Engine(budget) as engine:
            solved, gaps = engine.run(_cover, self.system, *self.splitters, None)
            return gaps or tuple(Case(*map(self._written, pair)) for pair in solved)

    def is_covered_by(self, cases: Iterable[Case], budget: Budget) -> bool:
        """Whether the formulas of each case solve the equations, and no case is missing."""
        given = [((*self._read(case.where),), self._read(case.coefficients)) for case in cases]
        with Engine(budget) as engine:
            return not engine.run(_cover, self.system, *self.splitters, given)[1]

    def _written(self, formulas: Iterable[Formula]) -> dict[sympy.Symbol, sympy.Expr]:
        write = self.ring.expression
        return {self.ring.variables[k]: write(top) / write(bottom) for k, top, bottom in formulas}

    def _read(self, formulas: dict[sympy.Symbol, sympy.Expr]) -> list[Formula]:
        return [
            Formula(self.ring.variables.index(x), *self.ring.ratio(f)) for x, f in formulas.items()
        ]


def _cover(
    system: Polynomials, points: Splitter, fibers: Splitter, given: Solved | None
) -> tuple[Solved, list[list[Formula]]]:
    """The cases and the gaps. Solutions are looked up and checked, if some are `given`."""
    solved: Solved = []
    gaps, pending = [], [(Piece((), [], []), system)]
    for piece, system in pending:  # the list grows
        where = piece.formulas
        if piece.leftover:
            found = None
        elif given is None:
            found, stuck = None, False
            for solution in fibers.pieces(system, []):
                if not (stuck := bool(solution.leftover)):
                    found = resolve(solution.formulas)
                    break
            if found is None and not stuck:  # a generic point of this piece has no preimage
                return solved, [resolve(where)]
        else:
            offered = (formulas for at, formulas in given if _same(at, where))
            found = next((f for f in offered if _solves(f, system, fibers.unknown)), None)
        if found is None:
            gaps.append(resolve(where))
            continue
        solved.append((where, found))
        for part in _exceptions(found, piece.nonzero, points, fibers.unknown):
            whole = part._replace(formulas=where + part.formulas)
            pending.append((whole, substitute(part.formulas, system)))
    return solved, gaps


def _exceptions(
    solution: list[Formula], nonzero: Polynomials, points: Splitter, unknown: Sequence[int]
) -> Iterator[Piece]:
    """Where no choice of the free coefficients keeps the denominators from zero."""
    for factor in factors([formula.bottom for formula in solution]):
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
    return explicit and not any(substitute(solution, system))
