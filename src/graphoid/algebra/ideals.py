"""Ideals of polynomials with rational coefficients."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self, Unpack

import sympy
from flint import fmpz_mpoly

from graphoid.algebra import scripts
from graphoid.algebra.budget import Budget, Options, checkpoint
from graphoid.algebra.display import Polynomials, typeset
from graphoid.algebra.groebner import jobs
from graphoid.algebra.groebner.basis import Divisors
from graphoid.algebra.groebner.runner import Engine
from graphoid.algebra.parsing import read, read_all
from graphoid.algebra.radicals import intersection
from graphoid.algebra.rings import Ring, inferred, symbols_in, variables_of
from graphoid.errors import GraphoidError, limit, unknown

MAX_VARIABLES = 600
Test = Callable[[fmpz_mpoly], bool]


class Ideal:
    """All combinations of the `generators`, with polynomials in the `variables` as coefficients.

    Generators are text or sympy expressions. The variables default to those that appear, in
    alphabetical order, and term orders take the first as the largest. Each call, `in` and `==`
    included, may take `seconds=60` and `megabytes=1500`; `engine="singular"` hands its Gröbner
    bases to Singular. `+` adds two ideals and `&` intersects them. Your own s12 and s21 are two
    variables, but a model's ideal reads both as one covariance.

    >>> circle_and_line = Ideal(["x^2 + y^2 - 1", "x - y"])
    >>> "2y^2 - 1" in circle_and_line, circle_and_line == Ideal("x = y, 2*x*y = 1")
    (True, True)
    """

    made_by = ""
    """The function that returned this ideal, if an exercise may forbid it."""
    _table: tuple[object, ...] = ()
    """The random variables whose cells are the variables, for the ideal of a statement."""
    _divisors: Divisors | None = None
    _dimension: int | None = None
    _minimal = False
    _test: Test | None = None

    def __init__(
        self, generators: Iterable[object], variables: object = None, **options: Unpack[Options]
    ) -> None:
        self._budget, self._declared = Budget(**options), variables is not None
        with self._budget.spending():
            if self._declared:
                self._ring = checked_ring(variables_of(variables))
            expressions = read_all(generators, self._ring.names if self._declared else None)
            if not self._declared:
                symmetric = getattr(generators, "symmetric", False)
                self._ring = checked_ring(inferred(expressions), symmetric)
            self._polynomials = [p for f in expressions if (p := self._ring.polynomial(f))]

    @classmethod
    def of(
        cls,
        ring: Ring,
        polynomials: Sequence[fmpz_mpoly],
        budget: Budget,
        *,
        dimension: int | None = None,
        minimal: bool = False,
        test: Test | None = None,
        table: tuple[object, ...] = (),
    ) -> "Ideal":
        """For the library's own use: an ideal of FLINT's polynomials, and what is known about it.

        That may be its dimension, that these are its minimal generators, and a test of membership.
        """
        ideal = cls.__new__(cls)
        vars(ideal).update(_ring=ring, _polynomials=[*polynomials], _budget=budget, _declared=True)
        vars(ideal).update(_dimension=dimension, _minimal=minimal, _test=test, _table=table)
        return ideal

    @classmethod
    def of_basis(cls, ring: Ring, basis: list[fmpz_mpoly], engine: Engine) -> "Ideal":
        """For the library's own use: the ideal with this reduced grevlex basis."""
        minimal = all(map(jobs.is_homogeneous, basis)) and len(basis) > 1
        ideal = cls.of(ring, engine.minimal(basis, []) if minimal else basis, engine.budget)
        vars(ideal).update(_divisors=Divisors(basis))
        return ideal

    def __getstate__(self) -> dict[str, Any]:
        """FLINT's polynomials cannot be pickled, so they are kept as text."""
        basis = self._divisors and [*map(str, self._divisors.polynomials)]
        return vars(self) | {"_polynomials": [*map(str, self._polynomials)], "_divisors": basis}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._polynomials = [fmpz_mpoly(f, self._ring.context) for f in state["_polynomials"]]
        if (basis := state["_divisors"]) is not None:
            self._divisors = Divisors(fmpz_mpoly(f, self._ring.context) for f in basis)

    @property
    def variables(self) -> tuple[sympy.Symbol, ...]:
        """The variables of the polynomial ring."""
        return self._ring.variables

    @property
    def generators(self) -> Polynomials:
        """The generators, multiplied out and scaled to have coprime whole coefficients."""
        with Engine(self._budget):
            return self._signed(self._ring.listed(self._polynomials))

    def _signed(self, polynomials: Polynomials) -> Polynomials:
        polynomials.made_by = self.made_by
        return polynomials

    def _basis(self, engine: Engine) -> Divisors:
        if self._divisors is None:
            self._divisors = Divisors(engine.groebner(self._polynomials))
        return self._divisors

    def groebner(self, order: str = "grevlex", variables: object = None) -> Polynomials:
        """The reduced Gröbner basis in the order "lex", "grlex" or "grevlex", smallest first.

        `variables` lists all variables again, from the largest down. Each element is scaled to
        have coprime whole coefficients.

        >>> Ideal(["x*y - 1", "x - y"]).groebner("lex")
        [y**2 - 1, x - y]
        """
        if not isinstance(order, str) or order not in jobs.ORDERS:
            raise unknown("term order", order, jobs.ORDERS)
        ring = self._ring.like(
            self.variables if variables is None else variables_of(variables, self._ring.names)
        )
        if missing := [x for x in self.variables if x not in ring.gens]:
            raise GraphoidError(f"the order must rank every variable, and leaves out {missing}")
        with Engine(self._budget) as engine:
            if (order, ring.variables) == ("grevlex", self.variables):
                basis = self._basis(engine).polynomials
            else:
                basis = engine.groebner(self._in(ring), order)
            return self._signed(ring.listed(basis, keep_signs=True))

    def _in(self, ring: Ring) -> list[fmpz_mpoly]:
        return [ring.adopt(f, self._ring) for f in self._polynomials]

    def __contains__(self, f: object) -> bool:
        """Membership. A symbol that is not among declared variables is refused as a likely typo."""
        with Engine(self._budget) as engine:
            names, home = self._ring.names, self._ring
            expression = read(f, names if self._declared else None)
            if not self._declared:
                if names.symmetric:
                    new = {x: names.find(x.name) or x for x in expression.free_symbols}
                    expression = expression.xreplace(new)
                home = Ring(inferred([expression, *self.variables]))
            return self._holds([home.polynomial(expression)], home, engine)

    def _holds(self, polynomials: list[fmpz_mpoly], home: Ring, engine: Engine) -> bool:
        """A polynomial in further variables belongs if each of its coefficients does."""
        further = [x for x in home.variables if x not in self._ring.gens]
        ring, size = Ring([*self.variables, *further]), len(self.variables)
        polynomials = [ring.adopt(f, home) for f in polynomials]
        if further:
            parts: dict[object, dict[tuple[int, ...], Any]] = {}
            for i, f in enumerate(polynomials):
                for m, c in f.terms():
                    checkpoint()
                    parts.setdefault((i, m[size:]), {})[m[:size] or (0,)] = c
            polynomials = [*map(self._ring.context.from_dict, parts.values())]
        if self._test:
            return all(map(self._test, polynomials))
        if self._divisors is None:  # a generator belongs, whatever the basis is
            listed = {str(sign * f) for f in self._polynomials for sign in (1, -1)}
            polynomials = [f for f in polynomials if f and str(f) not in listed]
        return not polynomials or engine.run(jobs.divide_all, self._basis(engine), polynomials)

    def _beside(self, other: Self) -> tuple["Ideal", "Ideal"]:
        """Both ideals, spelled as the one that is about a symmetric matrix reads them."""
        self._require_same_table(other)
        other._require_same_table(self)
        if other._ring.names.symmetric:
            return self._spelled(other._ring), other
        return self, other._spelled(self._ring) if self._ring.names.symmetric else other

    def _require_same_table(self, other: Self) -> None:
        """A cell's name does not say whose states it lists, but its length says how many."""
        if not self._table or other._table == self._table:
            return
        corners = {x for x in other.variables if re.fullmatch("p00+", x.name)}
        if other._table or (corners and self.variables[0] not in corners):
            raise GraphoidError(
                f"these ideals are about different tables, one of them of {[*self._table]}: give "
                "each statement all the variables, as in ideal([1, 2, 3], levels=2)"
            )

    def _spelled(self, ring: Ring) -> "Ideal":
        new = {x: ring.names.find(x.name) or x for x in self.variables}
        if (*new.values(),) == self.variables:
            return self
        generators = [f.xreplace(new) for f in self.generators]
        return Ideal(generators, dict.fromkeys(new.values()), **vars(self._budget))

    def __le__(self, other: Self) -> bool:
        if not isinstance(other, Ideal):
            return NotImplemented
        with Engine(self._shared_budget(other)) as engine:
            inner, outer = self._beside(other)
            return outer._holds(inner._polynomials, inner._ring, engine)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Ideal):
            return NotImplemented
        with self._shared_budget(other).spending():
            return self <= other <= self

    __hash__ = None  # type: ignore[assignment]

    def _shared_budget(self, other: Self) -> Budget:
        """A budget that the reader has set, if there is one."""
        return other._budget if self._budget == Budget() else self._budget

    def __add__(self, other: Self) -> "Ideal":
        """The ideal that both generate, whose variety is the intersection of the two."""
        if not isinstance(other, Ideal):
            return NotImplemented
        ring, first, second = self._together(other)
        table = self._table or other._table
        return self.of(ring, first + second, self._shared_budget(other), table=table)

    def __and__(self, other: "Ideal") -> "Ideal":
        """The intersection, whose variety is the union of the two.

        >>> Ideal(["x"]) & Ideal(["y", "z"])
        Ideal(['x*z', 'x*y'])
        """
        if not isinstance(other, Ideal):
            return NotImplemented
        ring, first, second = self._together(other)
        with Engine(self._shared_budget(other)) as engine:
            both = self.of_basis(ring, intersection(first, second, ring, engine), engine)
        vars(both).update(_table=self._table or other._table)
        return both

    def _together(self, other: "Ideal") -> tuple[Ring, list[fmpz_mpoly], list[fmpz_mpoly]]:
        first, second = self._beside(other)
        symmetric = first._ring.names.symmetric or second._ring.names.symmetric  # noqa: SLF001
        ring = checked_ring([*dict.fromkeys(first.variables + second.variables)], symmetric)
        return ring, first._in(ring), second._in(ring)  # noqa: SLF001

    def eliminate(self, variables: object) -> "Ideal":
        """The polynomials of the ideal that are free of these variables.

        >>> Ideal(["x - t^2", "y - t^3"]).eliminate("t")
        Ideal(['x**3 - y**2'])
        """
        gone = variables_of(variables, self._ring.names)
        kept = self._ring.like([x for x in self.variables if x not in gone])
        whole = Ring([*gone, *kept.variables])
        with Engine(self._budget) as engine:
            basis = engine.groebner(self._in(whole), eliminate=len(gone))
            return self.of_basis(kept, [kept.adopt(f, whole) for f in basis], engine)

    def saturate(self, by: object) -> "Ideal":
        """The polynomials that enter the ideal when multiplied by a power of `by`.

        A list stands for the product of its members.

        >>> Ideal(["x*y", "x*z"]).saturate("x")
        Ideal(['z', 'y'], variables='x y z')
        """
        with Engine(self._budget) as engine:
            factors = [*map(self._ring.polynomial, read_all(by, self._ring.names))]
            if not all(factors):
                raise GraphoidError("cannot saturate by 0")
            generators = engine.saturate(self._polynomials, engine.run(jobs.factors, factors))
            return self.of_basis(self._ring, engine.groebner(generators), engine)

    def minimal_generators(self) -> Polynomials:
        """Generators of which none can be left out, and that depend only on the ideal.

        For a homogeneous ideal, no smaller set generates it.

        >>> Ideal(["x*y", "x^2*y + x*y^2", "z"]).minimal_generators()
        [z, x*y]
        """
        if self._minimal:
            return self.generators
        with Engine(self._budget) as engine:
            found = engine.minimal(self._basis(engine).polynomials, [])
            return self._signed(self._ring.listed(found))

    @property
    def dimension(self) -> int:
        """The dimension of the variety over the complex numbers, or -1 if it is empty.

        >>> Ideal(["x^2 + y^2 - 1"]).dimension, Ideal(["x", "x - 1"]).dimension
        (1, -1)
        """
        if self._dimension is None:
            with Engine(self._budget) as engine:
                lost = engine.run(jobs.codimension, self._basis(engine).polynomials)
            self._dimension = -1 if lost is None else len(self.variables) - lost
        return self._dimension

    @property
    def degree(self) -> int:
        """The number of complex points left by as many generic linear equations as the dimension.

        Points count with their multiplicities. So where there are finitely many solutions, this is
        their number. It is exact, being read off the leading monomials of a Gröbner basis.

        >>> Ideal(["x^2 + y^2 - 1"]).degree, Ideal(["x^2", "y^3 - x"]).degree, Ideal(["1"]).degree
        (2, 6, 0)
        """
        with Engine(self._budget) as engine:
            return engine.run(jobs.degree, self._basis(engine).polynomials)

    def export(self, system: str) -> str:
        """Input for "macaulay2" or "singular" that defines this ideal as I, in a ring R.

        >>> print(Ideal(["x^2 - y"]).export("singular"))
        ring R = 0, (x, y), dp;
        ideal I =
          x^2 - y;
        """
        if system not in ("macaulay2", "singular"):
            raise unknown("system", system, ["macaulay2", "singular"])
        return scripts.export(system, [x.name for x in self.variables], self._polynomials)

    def __repr__(self) -> str:
        generators, names = self.generators, [x.name for x in self.variables]
        texts = [*map(str, generators)]
        if self._ring.names.punctuated:
            return f"Ideal({texts}, variables={names})"
        listed = (
            "" if symbols_in(generators) == self.variables else f", variables={' '.join(names)!r}"
        )
        return f"Ideal({texts}{listed})"

    def _repr_latex_(self) -> str:
        if not self._polynomials:
            return r"$\langle 0 \rangle$"
        shown = (self._ring.listed([f])[0] for f in self._polynomials)
        return rf"$$\left\langle {typeset(shown, len(self._polynomials))} \right\rangle$$"


def checked_ring(variables: Sequence[sympy.Symbol], symmetric: bool | None = None) -> Ring:
    """The ring of an ideal."""
    limit(len(variables), MAX_VARIABLES, "an ideal", "variables")
    return Ring(variables, symmetric)
