"""Solving a mixed graph for its parameters, one vertex at a time.

The error ε_v is uncorrelated with ε_y unless y is v or y <-> v, and with X_y if that holds for all
ancestors of y. Each such instrument gives a linear equation for the coefficients into v, but ε_y
can serve only once y is solved. This succeeds on every half-trek identifiable graph.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, reduce
from itertools import combinations
from random import Random
from typing import NamedTuple

import numpy as np
from flint import fmpz_mat, fmpz_mpoly

from graphoid.algebra.determinants import Minors
from graphoid.algebra.groebner.jobs import irreducible
from graphoid.algebra.rings import Ratio, Ring
from graphoid.data import Floats
from graphoid.errors import limit
from graphoid.graphs import MixedGraph
from graphoid.labels import Vertex, ordered
from graphoid.models.gaussian.linear import LinearGaussian
from graphoid.models.gaussian.minors import MAX_SIZE, Sigma, equal_ratios

MAX_VERTICES = 24
MAX_TERMS = 20_000
_MAX_PRODUCTS = 2_000_000
Combination = dict[Vertex, fmpz_mpoly]
"""A linear combination of the variables, with polynomials in Σ as its weights."""


class Instrument(NamedTuple):
    """The error of a vertex, or else its variable."""

    vertex: Vertex
    error: bool


class Instruments:
    """Instruments for as many vertices as possible, chosen by rank at a random point of the model.

    The formulas exist only if no vertex is `unsolved`.
    """

    def __init__(self, model: LinearGaussian, graph: MixedGraph) -> None:
        self.model, self.graph = model, graph
        rng, place = Random(0), model.place
        values = np.array([rng.getrandbits(96) for _ in model.parameters], object)
        covariances = [f(values, model.variables) for f in (model.covariances, model.with_errors)]
        self.point = [*covariances[False][np.triu_indices(len(place))]]
        self.above = {v: self.graph.ancestors(v) | {v} for v in place}
        self.order = sorted(place, key=lambda v: len(self.above[v]))
        self.chosen: dict[Vertex, list[Instrument]] = {}
        self.errors: dict[Vertex, Combination] = {}

        def choose(v: Vertex) -> bool:
            parents = self.graph.parents(v)
            usable = [Instrument(y, False) for y in self.order if self._exogenous(y, v)]
            usable += [Instrument(y, True) for y in self.chosen if (y, v) not in model.tops]
            rows: dict[Instrument, list[int]] = {}
            for z in sorted(usable, key=lambda z: z.vertex not in parents):
                row = [covariances[z.error][place[z.vertex], place[p]] for p in parents]
                if len(rows) < len(parents) and fmpz_mat([*rows.values(), row]).rank() > len(rows):
                    rows[z] = row
            if len(rows) == len(parents):
                self.chosen[v] = [*rows]
            return v in self.chosen

        self.unsolved = self.order
        while (left := [v for v in self.unsolved if not choose(v)]) != self.unsolved:
            self.unsolved = left

    @cached_property
    def ring(self) -> Ring:
        """The polynomials in the covariances."""
        limit(len(self.order), MAX_VERTICES, "solving a mixed graph", "vertices")
        return Ring(self.model.coordinates)

    @cached_property
    def sigma(self) -> Sigma:
        """The matrix of the ring's variables."""
        return Sigma(self.model.variables, self.ring)

    def _exogenous(self, y: Vertex, v: Vertex) -> bool:
        """Whether the graph makes X_y uncorrelated with ε_v."""
        return not any((a, v) in self.model.tops for a in self.above[y])

    def estimate(self, s: Floats) -> Floats:
        """The parameters that the instruments give for a sample. Unsolved coefficients are 0."""
        place, spread = self.model.place, np.sqrt(s.diagonal())
        r, errors = s / spread / spread[:, None], np.eye(len(s))
        for v, tools in self.chosen.items():
            parents = [place[p] for p in ordered(self.graph.parents(v))]
            if rows := [errors[:, place[y]] @ r if error else r[place[y]] for y, error in tools]:
                table = np.array(rows)
                errors[parents, place[v]] = -np.linalg.lstsq(
                    table[:, parents], table[:, place[v]], rcond=1e-8
                )[0]
        errors *= spread / spread[:, None]
        values = np.zeros(len(self.model.parameters))
        for entries, matrix in [
            (self.model.arrows, -errors),
            (self.model.tops, errors.T @ s @ errors),
        ]:
            for (u, v), k in entries.items():
                values[k] = matrix[place[u], place[v]]
        return values

    def _covariance(self, a: Combination, b: Combination) -> fmpz_mpoly:
        inner = [_dot(a.values(), [self.sigma.entry[i, j] for i in a]) for j in b]
        return _dot(inner, b.values())

    def _error(self, v: Vertex) -> Combination:
        """A multiple of ε_v, by Cramer's rule. Its weight on X_v is the denominator."""
        if v not in self.errors:
            family, one = [v, *ordered(self.graph.parents(v))], self.sigma.one
            limit(len(family), MAX_SIZE, "solving for the coefficients", "vertices in a family")
            tools = [self._error(y) if error else {y: one} for y, error in self.chosen[v]]
            rows = [[self._covariance(z, {p: one}) for p in family] for z in tools]
            self.errors[v] = dict(zip(family, _kernel(rows, one), strict=True))
        return self.errors[v]

    def _coefficient(self, u: Vertex, v: Vertex) -> Ratio:
        return _lowest(-self._error(v)[u], self._error(v)[v])

    def _omega(self, u: Vertex, v: Vertex) -> Ratio:
        a, b = self._error(u), self._error(v)
        return _lowest(self._covariance(a, b), _dot([a[u]], [b[v]]))

    def inverse(self) -> list[Ratio]:
        """A formula for each parameter. A color is read off its first member."""
        entries = {k: pair for pair, k in reversed(self.model.tops.items())}
        coefficients = [self._coefficient(*edges[0]) for edges in self.graph.edge_colors]
        return coefficients + [self._omega(*entries[k]) for k in sorted(entries)]

    def _equations(self) -> Iterator[fmpz_mpoly]:
        for u, v in combinations(self.order, 2):
            if self._exogenous(u, v):  # the same condition, given those for the ancestors of u
                yield self._covariance({u: self.sigma.one}, self._error(v))
            elif (u, v) not in self.model.tops and Instrument(u, True) not in self.chosen[v]:
                yield self._covariance(self._error(u), self._error(v))
        edges, vertices = self.graph.edge_colors, self.graph.vertex_colors
        yield from equal_ratios([self._coefficient(*e) for e in c] for c in edges if c[1:])
        yield from equal_ratios([self._omega(v, v) for v in c] for c in vertices if c[1:])

    def constraints(self) -> list[fmpz_mpoly]:
        """Uncorrelated errors, then equal colors. Of each, a factor that vanishes on the model."""
        found = []
        for f in filter(None, self._equations()):
            limit(len(f), MAX_TERMS, "a constraint", "terms")
            found.append(next(g for g in irreducible(f) if not g(*self.point)))
        return found


def _dot(first: Iterable[fmpz_mpoly], second: Iterable[fmpz_mpoly]) -> fmpz_mpoly:
    pairs = [*zip(first, second, strict=True)]
    task = "solving a mixed graph"
    limit(sum(len(f) * len(g) for f, g in pairs), _MAX_PRODUCTS, task, "products of terms")
    total = sum((f * g for f, g in pairs), 0 * pairs[0][0])
    limit(len(total), MAX_TERMS, task, "terms in a formula")
    return total


def _lowest(top: fmpz_mpoly, bottom: fmpz_mpoly) -> Ratio:
    common = top.gcd(bottom) * (1 if bottom.leading_coefficient() > 0 else -1)
    return top // common, bottom // common


class _Limited:
    """A polynomial that refuses a product with too many terms."""

    def __init__(self, f: fmpz_mpoly) -> None:
        self.f = f

    def __mul__(self, other: fmpz_mpoly) -> fmpz_mpoly:
        return _dot([self.f], [other])


def _kernel(rows: Sequence[Sequence[fmpz_mpoly]], one: fmpz_mpoly) -> list[fmpz_mpoly]:
    """The signed maximal minors of k independent rows of length k + 1, without a common factor."""
    entries = {(i, j): _Limited(f) for i, row in enumerate(rows) for j, f in enumerate(row)}
    minor, columns = Minors(entries, one), range(len(rows) + 1)
    weights = [(-1) ** k * minor(columns[:-1], [j for j in columns if j != k]) for k in columns]
    common = reduce(fmpz_mpoly.gcd, weights)
    return [weight // common for weight in weights]
