"""A proof that no generator is missing, by linear algebra on finitely many points of a variety.

Let J be a homogeneous ideal inside a prime ideal I of codimension c. Suppose that the two agree
where a polynomial d is not zero, and that the variety is smooth there. Then J = I exactly if d is
no zero divisor modulo J. To show that, restrict J to a linear space of dimension c + 1, with the
coordinates x_1, …, x_c, y, and call the quotient ring A. It is enough that

1. A/y has a finite dimension D,
2. A/(y − 1) has the same dimension, so that y is no zero divisor in A, and
3. d is invertible in A/(y − 1).

For then d is no zero divisor in A. Undo the cuts one at a time. Each is by a linear form that is no
zero divisor where d ≠ 0, by smoothness. So whatever a power of d kills before a cut is a multiple
of that form by something of lower degree that it kills too, and hence is zero. Working modulo a
prime is sound, as that can only shrink J and enlarge I in each degree.

The test succeeds only on Cohen–Macaulay rings, so a failure proves nothing.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from flint import fmpz_mpoly
from numpy.typing import NDArray

from graphoid.algebra.budget import checkpoint
from graphoid.algebra.finite_field import FLOAT_PRIME, echelon, matrix, remainders
from graphoid.algebra.groebner.runner import Engine
from graphoid.algebra.interpolation import Interpolation
from graphoid.algebra.rings import sparse_terms

MAX_CODIMENSION = 12
_MOST_MONOMIALS = 4_000_000
_MOST_POINTS = 1_500
_FEWEST_TRIALS, _MOST_TRIALS = 6, 40
_SPARE = 10
"""With this many random relations to spare, one is missed with probability below 2⁻⁶⁴."""
Floats = NDArray[Any]
Monomial = tuple[int, ...]


class Presentation(NamedTuple):
    """A model's ideal is that of the `equations`, saturated by the `denominators`.

    Where no denominator vanishes, the equations must define the model without multiplicity.
    """

    equations: list[fmpz_mpoly]
    denominators: list[fmpz_mpoly]


def complete(found: Interpolation, given: Presentation, engine: Engine) -> bool:
    """Interpolate where the test points, until it proves that all is found or it gives no lead."""
    if not (equations := [f for f in given.equations if f]):
        return True
    codimension = equations[0].context().nvars() - found.dimension
    if codimension - sum(f.total_degree() == 1 for f in found.generators) > MAX_CODIMENSION:
        return False
    while gap := first_gap(found.generators + equations, given.denominators, codimension):
        if gap.degree < len(found.by_degree):
            return not gap.generators
        while len(found.by_degree) <= gap.degree:
            wanted = gap.generators * (len(found.by_degree) == gap.degree)
            found.next_degree(engine, most=_MOST_MONOMIALS, wanted=wanted)
    return False


class Gap(NamedTuple):
    """A guess at the next generators that are missing. The guess (0, 0) is a proof that none is."""

    degree: int
    generators: int


def first_gap(
    generators: Sequence[fmpz_mpoly], denominators: Sequence[fmpz_mpoly], codimension: int
) -> Gap | None:
    """The test, with d the product of the denominators, or None if it would be too large."""
    if not (section := _Section(codimension, generators[0].context().nvars())).close(generators):
        return None
    degrees = [*map(len, section.lost or section.killed_by(denominators))]
    return Gap(least := min(degrees, default=0), degrees.count(least))


def is_prime(generators: Sequence[fmpz_mpoly], codimension: int) -> bool:
    """Whether sections show that an ideal is prime. If it lies in I, it is then all of I.

    Where 1 and 2 hold the ring is Cohen–Macaulay, unless a cut lay in an associated prime, which is
    too rare to happen in every trial. So all components have this codimension. If the D points are
    distinct, none is multiple, and each takes whole factors of the polynomial whose roots are their
    x_1. A degree that those factors cannot make up is that of no component.
    """
    possible = -1  # as bits, the degrees that a component may have
    for trial in range(_MOST_TRIALS):
        section = _Section(codimension, generators[0].context().nvars())
        if not section.close(generators) or section.lost:
            return False
        sums, factors = 1, section.factors()
        for f, _ in factors:
            sums |= sums << f.degree()
        if all(power == 1 for _, power in factors):
            possible &= sums
        if trial >= _FEWEST_TRIALS and possible == 1 + 2 ** len(section.basis):
            return True
    return False


class _Section:
    """The ring A/(y − 1) up to some degree, as a basis of monomials and a table for each x_i.

    A monomial lists its variables from the last to the first, and the basis rises in grevlex order.
    Row s of table i is the product of x_i and the s-th monomial.
    """

    def __init__(self, codimension: int, variables: int) -> None:
        self._rng = np.random.default_rng()
        self._forms = self._random(variables, codimension + 1)
        self.basis: list[Monomial] = [()]
        self._tables = np.zeros((codimension, 0, 1))
        self._older = 0
        """The number of monomials at least two degrees below the last."""
        self.lost: list[Monomial] = []
        """What y was found to kill."""

    def close(self, generators: Sequence[fmpz_mpoly]) -> bool:
        """Go on until the basis ends or something is `lost`. False if that is too large."""
        degree, top = 0, max(f.total_degree() for f in generators)
        while not self.lost and degree < max(top, len(self.basis[-1]) + 2):
            degree += 1
            if degree > len(self._tables) * (top - 1) + 2 or not self.extend():  # A/y is endless
                return False
            self.lost = self.impose([f for f in generators if f.total_degree() == degree])
        return True

    def factors(self) -> Any:
        """Those of the characteristic polynomial of x_1, each with its power."""
        checkpoint()
        rows = (self._tables[0] % FLOAT_PRIME).astype(np.int64).tolist()
        return matrix(rows, FLOAT_PRIME).charpoly().factor()[1]

    def _random(self, *shape: int) -> Floats:
        return self._rng.integers(-(FLOAT_PRIME // 2), FLOAT_PRIME // 2 + 1, shape).astype(float)

    def extend(self) -> bool:
        """Reach one more degree, without its relations yet. False if that is too large."""
        older, old = self._tables.shape[1:]
        self._older = older
        place = {m: s for s, m in enumerate(self.basis)}
        origins: dict[Monomial, list[tuple[int, int]]] = {}
        for i, s in product(range(len(self._tables)), range(older, old)):
            origins.setdefault((*sorted([i, *self.basis[s]], reverse=True),), []).append((i, s))
        products = sorted(origins, reverse=True)
        new = [m for m in products if len(origins[m]) == len({*m})]  # no divisor is a leading term
        if old + len(new) > _MOST_POINTS:
            return False
        self.basis += new
        place |= {m: s for s, m in enumerate(new, old)}
        tables = self._tables = np.pad(self._tables, [(0, 0), (0, old - older), (0, len(new))])
        for m in products:
            if m in place:
                row = np.eye(1, len(self.basis), place[m])[0]
            else:  # m = x_i x_j t, where x_i t is already written in smaller monomials
                i, s = origins[m][0]
                j = min({*m} - {i for i, _ in origins[m]})
                t = [*self.basis[s]]
                t.remove(j)
                row = remainders(tables[i, place[(*t,)], :old] @ tables[j])
            for i, s in origins[m]:
                tables[i, s] = row
        return True

    def _commutators(self, size: int, count: int) -> Floats:
        """Random combinations of x_i (x_j m) − x_j (x_i m), for the first monomials m."""
        variables, known, _ = self._tables.shape
        once = remainders(self._random(count, size) @ self._tables[:, :size, :known])
        mix = self._random(count, variables, variables)
        mixed = remainders((mix - mix.transpose(0, 2, 1)) @ once.transpose(1, 0, 2))
        parts = [remainders(mixed[:, j] @ table) for j, table in enumerate(self._tables)]
        return remainders(np.sum(parts, axis=0))

    def impose(self, generators: list[fmpz_mpoly]) -> list[Monomial]:
        """Apply the relations of the last degree. If y is a zero divisor, return what it kills."""
        _, old, size = self._tables.shape
        commutators = self._commutators(self._older, size - old + _SPARE)
        values = self._times(generators, np.eye(1, size)[0])
        solved, leads = echelon(np.vstack([commutators, values])[:, ::-1])
        leads = size - 1 - leads
        if lost := [self.basis[s] for s in leads if s < old]:
            return lost
        kept = np.setdiff1d(np.arange(len(self.basis)), leads)
        tails = solved[:, ::-1][:, kept]
        self._tables = np.array(
            [remainders(t[:, kept] - t[:, leads] @ tails) for t in self._tables]
        )
        self.basis = [self.basis[s] for s in kept]
        return []

    def _times(self, polynomials: Sequence[fmpz_mpoly], element: Floats) -> Floats:
        """An element times each of some polynomials of one degree, in the ideal's own variables."""
        terms = [
            (k, c % FLOAT_PRIME, [i for i, e in m for _ in range(e)])
            for k, f in enumerate(polynomials)
            for c, m in sparse_terms(f)
        ]
        total = np.zeros((len(polynomials), len(element)))
        if not terms:
            return total
        owners, coefficients, factors = map(np.array, zip(*terms, strict=True))
        known = self._tables.shape[1]
        values, nodes = element[None], np.zeros(len(terms), np.intp)
        for column in factors.T[:-1]:  # monomials that begin alike share their work
            pairs, nodes = np.unique(np.column_stack([nodes, column]), axis=0, return_inverse=True)
            values = self._step(values[pairs[:, 0]], self._forms[pairs[:, 1]])
            nodes = nodes.ravel()
        weights = np.zeros((self._forms.shape[1], len(polynomials), len(values)))
        scaled = remainders(self._forms[factors[:, -1]] * coefficients[:, None])
        np.add.at(weights.transpose(1, 2, 0), (owners, nodes), scaled)
        *parts, total = remainders(remainders(weights) @ values)
        for part, table in zip(parts, self._tables, strict=True):
            total = remainders(total + part[:, :known] @ table)
        return total

    def _step(self, values: Floats, forms: Floats) -> Floats:
        """Each element times its own linear form."""
        used = np.flatnonzero(values.any(axis=0)).max(initial=0) + 1
        total = values * forms[:, -1:]
        for weight, table in zip(forms.T, self._tables, strict=False):
            total += remainders(values[:, :used] @ table[:used]) * weight[:, None]
        return remainders(total)

    def killed_by(self, denominators: Sequence[fmpz_mpoly]) -> list[Monomial]:
        """The leading monomials of the elements that the product of the denominators kills."""
        rows: dict[Monomial, Floats] = {(): np.eye(1, len(self.basis))[0]}
        for d in (d for d in denominators if not d.is_constant()):
            (rows[()],) = self._times([d], rows[()])
        for m in self.basis[1:]:
            rows[m] = remainders(rows[m[1:]] @ self._tables[m[0]])
        independent = {*echelon(np.array([*rows.values()]).T)[1].tolist()}
        return [m for s, m in enumerate(self.basis) if s not in independent]
