"""Splitting the real zeros of polynomials into pieces, each given by formulas.

An equation g·x + h = 0, in which g and h are free of x, has two cases: x = −h/g, or g = h = 0. A
product has a case for each factor, and a sum of squares is zero only if each square is. Nothing
else is tried, so some equations can be left over.
"""

from collections.abc import Iterable, Iterator, Sequence
from math import prod
from typing import NamedTuple

from flint import fmpz_mpoly

from graphoid.algebra.groebner.jobs import factors
from graphoid.algebra.rings import times

Polynomials = list[fmpz_mpoly]
_MOST_TO_COMPLETE = 200


class Formula(NamedTuple):
    """The variable at the place `k` is `top` / `bottom`."""

    k: int
    top: fmpz_mpoly
    bottom: fmpz_mpoly

    def into(self, f: fmpz_mpoly, degree: int = 0) -> fmpz_mpoly:
        """Substitute, and clear the denominator as if the variable had at least this degree."""
        if not (degree := max(degree, int(f.degrees()[self.k]))):
            return f
        x, power = f.context().gen(self.k), self.top
        f, total = divmod(f, x)
        for _ in range(degree):
            f, coefficient = divmod(f, x)
            total = times(total, self.bottom) + times(coefficient, power)
            power = times(power, self.top) if f else power
        return total


class Piece(NamedTuple):
    """Where the `formulas` and the `leftover` equations hold, and none of `nonzero` vanishes.

    Each formula is free of the variables of those before it, and the rest is free of all.
    """

    formulas: tuple[Formula, ...]
    nonzero: Polynomials
    leftover: Polynomials


def substitute(formulas: Iterable[Formula], polynomials: Polynomials) -> Polynomials:
    """The polynomials with each formula put in, in turn, and the denominators cleared."""
    for formula in formulas:
        polynomials = [*map(formula.into, polynomials)]
    return polynomials


def resolve(formulas: Sequence[Formula]) -> list[Formula]:
    """The formulas of a piece in its free variables alone, and in lowest terms."""
    done: list[Formula] = []
    for k, top, bottom in reversed(formulas):
        for later in done:
            degree = int(max(top.degrees()[later.k], bottom.degrees()[later.k]))
            top, bottom = later.into(top, degree), later.into(bottom, degree)
            top, bottom = top / (common := top.gcd(bottom)), bottom / common
        done.append(Formula(k, top, bottom))
    return done


def coefficients(f: fmpz_mpoly, places: Iterable[int]) -> Polynomials:
    """Those of the monomials in some of the variables, as polynomials in the others."""
    found = [f]
    for x in (f.context().gen(k) for k in places if f.degrees()[k] > 0):
        pending, found = found, []
        while pending:
            higher, constant = divmod(pending.pop(), x)
            found += [constant] if constant else []
            pending += [higher] if higher else []
    return found


class Splitter(NamedTuple):
    """It solves for the `unknown` variables, and treats the others as generic numbers.

    The `positive` variables are solved for last, and may weigh the terms of a sum of squares.

    >>> from graphoid.algebra.groebner.jobs import ring
    >>> x, y = ring(2).gens()
    >>> [piece.formulas for piece in Splitter([0, 1]).pieces([(x * y - 1) * (x**2 + 1)], [])]
    [(Formula(k=0, top=1, bottom=x1),)]
    """

    unknown: Sequence[int]
    positive: Sequence[int] = ()

    def pieces(self, equations: Polynomials, nonzero: Polynomials) -> Iterator[Piece]:
        """Pieces that make up the real zeros. The `nonzero` polynomials must be irreducible."""
        return self._split([self._factors([f]) for f in equations if f], nonzero, ())

    def _factors(self, polynomials: Polynomials) -> Polynomials:
        return [f for f in factors(polynomials) if self._varies(f)]

    def _varies(self, f: fmpz_mpoly) -> bool:
        return any(map(f.degrees().__getitem__, self.unknown))

    def _pivot(self, f: fmpz_mpoly) -> tuple[int, ...]:
        """How much it costs to solve for a variable, and then the cheapest one."""
        degrees = f.degrees()
        slopes = ((k, f.derivative(k)) for k in self.unknown if degrees[k] == 1)
        costs = ((k in self.positive, self._varies(g), len(g), len(f), k) for k, g in slopes)
        return min(costs, default=(2,))

    def _split(
        self, products: list[Polynomials], nonzero: Polynomials, done: tuple[Formula, ...]
    ) -> Iterator[Piece]:
        products = [[f for f in product if f not in nonzero] for product in products]
        if not products:
            yield Piece(done, nonzero, [])
        if not (products and all(products)):
            return
        first, *rest = sorted(products, key=lambda fs: (max(map(self._pivot, fs)), len(fs)))
        for f in sorted(first, key=self._pivot):
            if squares := self._weighted(f):
                yield from self._split(rest + [self._factors([q]) for q in squares], nonzero, done)
            elif len(pivot := self._pivot(f)) == 1:
                yield Piece(done, nonzero, [f, *(prod(fs[1:], start=fs[0]) for fs in rest)])
            else:
                g, h = f.derivative(k := pivot[-1]), f.subs({k: 0})
                formula = Formula(k, -h, g)
                if (kept := self._moved(formula, nonzero)) is not None:
                    moved = (self._moved(formula, product) for product in rest)
                    kept += [q for q in self._factors([g]) if q not in kept]
                    left = [product for product in moved if product is not None]
                    yield from self._split(left, kept, (*done, formula))
                both = [self._factors([q]) for q in (g, h) if q]
                yield from self._split(rest + both, nonzero, done)
            nonzero = [*nonzero, f]

    def _moved(self, formula: Formula, product: Polynomials) -> Polynomials | None:
        """The factors of a product once a formula is put in, or None if that makes it zero."""
        same = [f for f in product if not f.degrees()[formula.k]]
        changed = [formula.into(f) for f in product if f.degrees()[formula.k]]
        return same + [f for f in self._factors(changed) if f not in same] if all(changed) else None

    def _weighted(self, f: fmpz_mpoly) -> Polynomials | None:
        """Simpler equations for the zeros of a sum of squares with positive weights."""
        if any(d % 2 for k, d in enumerate(f.degrees()) if k not in self.positive):
            return None
        found = []
        for part in coefficients(f, self.positive):
            if (equations := _minima(part)) is None:
                return None
            found += equations
        return found


def _minima(f: fmpz_mpoly) -> Polynomials | None:
    """Equations for the zeros of f, if it is plain to see that f is never negative."""
    if not f or f.leading_coefficient() < 0:
        return None if f else []
    if all(c > 0 and not any(e % 2 for e in powers) for powers, c in f.terms()):
        return [f.context().term(c, powers) for powers, c in f.terms()]
    if not any(e % 2 for _, e in f.factor_squarefree()[1]):
        return [f]
    if 2 not in f.degrees() or len(f) > _MOST_TO_COMPLETE:
        return None
    slope = f.derivative(k := f.degrees().index(2))  # complete the square in this variable
    bend = slope.derivative(k)
    if _minima(bend) is None or (rest := _minima(2 * bend * f - slope**2)) is None:
        return None
    return [*filter(None, [slope, 2 * f - f.context().gen(k) * slope, *rest])]
