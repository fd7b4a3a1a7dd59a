"""Discrete Lyapunov models: the equilibria of X(t + 1) = ΛᵀX(t) + ε(t), seen at one time."""

import math
import secrets
from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import combinations_with_replacement, product
from typing import Any

import networkx as nx
import numpy as np
import sympy
from flint import fmpq, fmpq_mat, fmpz_mod_ctx, fmpz_mpoly

from graphoid.algebra.budget import optional
from graphoid.algebra.determinants import determinant
from graphoid.algebra.finite_field import random_prime, rank, solve
from graphoid.algebra.groebner.jobs import codimension, factors
from graphoid.algebra.groebner.runner import Engine
from graphoid.algebra.maps import Point, RationalMap
from graphoid.algebra.resultants import eliminant
from graphoid.algebra.rings import Ring, times
from graphoid.algebra.symbols import symbol
from graphoid.data import Data, Floats, moments
from graphoid.errors import GraphoidError, limit
from graphoid.graphs import Digraph, Graph
from graphoid.independence.covariance import Covariance
from graphoid.models.gaussian.covariance import CovarianceModel, GaussianFit, Matrix
from graphoid.models.gaussian.equilibria import Likelihood, System, series
from graphoid.models.information import of_normal, spectrum
from graphoid.models.starts import NOT_UNIQUE

MAX_EXACT_VERTICES, MAX_FITTED_PARAMETERS = 30, 100
MAX_TERMS, MAX_PRODUCTS = 25_000, 1_000_000
Pair = tuple[int, int]


class Lyapunov(CovarianceModel):
    """The solutions of Σ = ΛᵀΣΛ + Ω, where Λ is stable and Ω is diagonal and positive.

    Λ has the entry l12 for an arrow 1 -> 2 of a `Digraph`, and is stable if its eigenvalues lie
    inside the unit circle. A color class has one parameter, named after its first member. Samples
    are independent draws from the equilibrium. All else is limited to 30 vertices.

    >>> model = Lyapunov(gd.Digraph("1 -> 1 -> 2"))
    >>> model.distribution({"l11": "1/2", "l12": 2, "w1": 3, "w2": 1})
    Covariance([[4, 4], [4, 17]], variables=[1, 2])
    """

    def __init__(self, graph: Digraph) -> None:
        if not isinstance(graph, Digraph):
            raise GraphoidError(
                f"Lyapunov needs a Digraph, such as gd.Digraph('1 -> 1 -> 2'), not {graph!r}"
            )
        self.graph, at = graph, {v: i for i, v in enumerate(graph.vertices)}
        lambdas = [symbol("l", *edges[0]) for edges in graph.edge_colors]
        self._name(graph.vertices, lambdas + [symbol("w", c[0]) for c in graph.vertex_colors])
        arrows = [(at[u], at[v], k) for k, c in enumerate(graph.edge_colors) for u, v in c]
        colors = enumerate(graph.vertex_colors, len(lambdas))
        self._arrows = np.array(arrows, np.intp).reshape(-1, 3).T
        self._tops = np.array(sorted((at[v], at[v], k) for k, c in colors for v in c), np.intp).T

    def __repr__(self) -> str:
        return f"Lyapunov({self.graph!r})"

    def _definition(self) -> Graph:
        return self.graph

    # ---- The equation, exactly

    @cached_property
    def _treks(self) -> "nx.DiGraph[Pair]":
        """The pairs i ≤ j whose covariance is not always 0, and how each step passes it on.

        An edge holds the `terms` of its coefficient, each as two positions of parameters.
        """
        size = len(self.variables)
        limit(size, MAX_EXACT_VERTICES, "solving the Lyapunov equation exactly", "vertices")
        found: nx.DiGraph[Pair] = nx.empty_graph(
            diagonal := [(i, i) for i in range(size)], nx.DiGraph
        )
        for (u, i, a), (v, j, b) in product(self._arrows.T.tolist(), repeat=2):
            if i <= j:
                found.add_edge(*(edge := ((min(u, v), max(u, v)), (i, j))))
                found.edges[edge].setdefault("terms", []).append((a, b))
        reached = [pair for layer in nx.bfs_layers(found, diagonal) for pair in layer]
        found.remove_nodes_from({*found} - {*reached})
        return found

    def correlated(self) -> set[Pair]:
        # The positions i < j that a balanced trek joins.
        return {(i, j) for i, j in self._treks if i < j}

    @cached_property
    def _blocks(self) -> list[list[Pair]]:
        """The covariances that must be solved for together, each set after those that it needs."""
        blocks = nx.condensation(self._treks)
        return [sorted(blocks.nodes[b]["members"]) for b in nx.topological_sort(blocks)]

    def _row(self, pair: Pair, values: Sequence[Any]) -> dict[Pair, Any]:
        """The coefficients of the covariances in one entry of ΛᵀΣΛ."""
        sources = self._treks.pred[pair].items()
        return {s: sum(values[a] * values[b] for a, b in edge["terms"]) for s, edge in sources}

    def _error(self, pair: Pair, values: Sequence[Any]) -> Any:
        return values[self._tops[2, pair[0]]] if pair[0] == pair[1] else 0

    def _system(self, pairs: list[Pair], values: Sequence[Any]) -> list[list[Any]]:
        """The matrix of Σ ↦ Σ - ΛᵀΣΛ on some of the covariances."""
        rows = {pair: self._row(pair, values) for pair in pairs}
        return [[int(p == q) - rows[p].get(q, 0) for q in pairs] for p in pairs]

    def _solved(self, values: Sequence[Any], solver: Any) -> Matrix:
        """Σ, by a solver of linear systems that can choose its pivots."""
        pairs, sigma = [*self._treks], np.zeros((len(self.variables),) * 2, object)
        found = solver(self._system(pairs, values), [[self._error(p, values)] for p in pairs])
        for (i, j), (x,) in zip(pairs, found, strict=True):
            sigma[i, j] = sigma[j, i] = x
        return sigma

    def solution(self, values: Sequence[fmpq]) -> Matrix:
        return self._solved(values, lambda a, b: fmpq_mat(a).solve(fmpq_mat(b)).tolist())

    def image(self, values: Sequence[Any]) -> Sequence[Any]:
        if all(isinstance(x, fmpq) for x in values) and max(map(len, self._blocks)) > 1:
            return [*self.solution(values)[np.triu_indices(len(self.variables))]]
        # Elimination without a choice of pivots, which are seldom 0 at a random point.
        known: dict[Pair, Any] = {}
        for block in self._blocks:
            rows: dict[Pair, dict[Pair | None, Any]] = {}
            for pair in block:  # each in terms of later ones and of the constant, under None
                row: dict[Any, Any] = {None: self._error(pair, values)} | self._row(pair, values)
                for source in row.keys() & known.keys():
                    row[None] = row[None] + row.pop(source) * known[source]
                for earlier in (p for p in rows if p in row):
                    weight = row.pop(earlier)
                    row |= {p: row.get(p, 0) + weight * x for p, x in rows[earlier].items()}
                scale = 1 / (1 - row.pop(pair)) if pair in row else 1
                rows[pair] = {p: x * scale for p, x in row.items()}
            for pair in reversed(block):
                known[pair] = sum(x * known[p] if p else x for p, x in rows[pair].items())
        pairs = combinations_with_replacement(range(len(self.variables)), 2)
        return [known.get(pair, 0 * values[0]) for pair in pairs]

    @cached_property
    def parametrization(self) -> RationalMap:
        """Each covariance as a ratio of polynomials, with at most 25,000 terms in all.

        >>> Lyapunov(gd.Digraph("1 -> 1")).parametrization
        s11 = w1/(1 - l11**2)
        """
        ring = Ring(self.parameters)
        values, one = [*ring.gens.values()], ring.context.constant(1)
        known: dict[Pair, tuple[fmpz_mpoly, fmpz_mpoly]] = {}
        for block in self._blocks:  # Cramer's rule
            system = [[one * x for x in row] for row in self._system(block, values)]
            products = math.prod(sum(map(len, row)) for row in system)
            limit(products, MAX_PRODUCTS, "writing out a model", "products in a determinant")
            rows = [{p: x for p, x in self._row(q, values).items() if p in known} for q in block]
            common = one
            for bottom in (known[p][1] for row in rows for p in row):
                common *= bottom / common.gcd(bottom)
            right = [
                common * self._error(q, values)
                + sum(x * known[p][0] * (common / known[p][1]) for p, x in row.items())
                for q, row in zip(block, rows, strict=True)
            ]
            common *= determinant(system)
            for k, pair in enumerate(block):
                rest = [row[:k] + row[k + 1 :] for row in system]
                top = (-1) ** k * determinant([[x, *r] for x, r in zip(right, rest, strict=True)])
                known[pair] = top / (shared := top.gcd(common)), common / shared
            terms = sum(len(f) + len(g) for f, g in known.values())
            limit(terms, MAX_TERMS, "writing out a model", "terms")
        pairs = combinations_with_replacement(range(len(self.variables)), 2)
        ratios = (known.get(pair, (0 * one, one)) for pair in pairs)
        formulas = (ring.expression(f) / ring.expression(g) for f, g in ratios)
        return RationalMap(dict(zip(self.coordinates, formulas, strict=True)), self.parameters)

    @cached_property
    def dimension(self) -> int:
        """The rank of the Jacobian at a random point. It errs with probability below 2⁻⁶⁴.

        >>> [Lyapunov(gd.Digraph(text)).dimension for text in ("1 -> 2", "1 -> 1 -> 2")]
        [2, 3]
        """
        prime, (tail, head, k), (v, _, j) = random_prime(), self._arrows, self._tops
        values = np.array([secrets.randbelow(prime) for _ in self.parameters], object)
        sigma = self._solved([*values], lambda left, right: solve(left, right, prime))
        step, half = 0 * sigma, np.zeros((len(values), *sigma.shape), object)
        step[tail, head], half[j, v, v] = values[k], 1
        np.add.at(half, (k, head), (sigma @ step)[tail])  # dΣ - ΛᵀdΣΛ has the same rank as dΣ
        rows, columns = np.triu_indices(len(sigma))
        return rank((half[:, rows, columns] + half[:, columns, rows]) % prime, prime)

    def _cone_generators(self, ring: Ring, engine: Engine) -> list[fmpz_mpoly]:
        """A linear space, or a hypersurface in one, needs no elimination."""
        pairs = combinations_with_replacement(range(len(self.variables)), 2)
        if self.dimension == len(self._treks):
            return [
                s for p, s in zip(pairs, ring.gens.values(), strict=True) if p not in self._treks
            ]
        found, needed = self._interpolation(ring), self._coordinate_count - self.dimension
        with optional():
            found.next_degree(engine)
            while len(found.generators) == needed - 1:
                found.next_degree(engine)
            if len(found.generators) == needed:
                return found.generators
        return super()._cone_generators(ring, engine)

    def _cone(self, ring: Ring, engine: Engine, seeds: list[fmpz_mpoly]) -> list[fmpz_mpoly]:
        """Eliminate Λ from the zero and equal entries of Σ - ΛᵀΣΛ, where it determines Σ."""
        count = len(self.graph.edge_colors)
        whole = Ring([sympy.Dummy(), *self.parameters[:count], *ring.variables])
        guard, *values = whole.gens.values()
        pairs = combinations_with_replacement(range(len(self.variables)), 2)
        entry, zero = dict(zip(pairs, values[count:], strict=True)), 0 * guard
        equations, first = [], {-1: zero}
        for (i, j), s in entry.items():
            row = self._row((i, j), values) if (i, j) in self._treks else {}
            rest = s - sum(x * entry[p] for p, x in row.items())
            if gap := rest - first.setdefault(self._tops[2, i] if i == j else -1, rest):
                equations.append(gap)
        if self.dimension == len(self._treks) - 1:
            field = fmpz_mod_ctx(prime := random_prime())
            at = [field(secrets.randbelow(prime)) for _ in self.parameters]
            point = [0, *map(int, [*at[:count], *self.image(at)])]
            zeros = [s for pair, s in entry.items() if pair not in self._treks]
            others = [f for f in equations if f not in zeros]
            if f := eliminant(others, 1 + count, lambda f: f(*point) % prime == 0, engine):
                return [ring.adopt(g, whole) for g in (*zeros, f)]
        # Where the determinant is 0, the equations may have other components. Away from the factors
        # that hold a large one, they are a complete intersection, which has no small ones.
        systems = (self._system(block, values) for block in self._blocks)
        dets = [determinant([[zero + x for x in row] for row in rows]) for rows in systems]
        reduce(times, candidates := engine.run(factors, dets), guard)  # refuses a huge one at once
        for factor in candidates:
            depth = engine.run(codimension, engine.groebner([*equations, factor]))
            if depth is not None and depth <= len(equations):
                guard = times(guard, factor)
        equations += [whole.adopt(f, ring) for f in seeds]
        basis = engine.groebner([*equations, guard - 1], eliminate=1 + count)
        return engine.minimal([ring.adopt(f, whole) for f in basis], seeds)

    # ---- The domain

    def _random_point(self, rng: np.random.Generator) -> list[sympy.Rational]:
        count = len(self.graph.edge_colors)
        values = np.append(
            rng.integers(300, 900, count) * rng.choice([-1, 1], count),
            rng.integers(500, 2000, len(self.graph.vertex_colors)),
        )
        while self.radius(abs(values) / 1000) > 0.9:  # then no principal minor can vanish
            values[:count] = np.sign(values[:count]) * (abs(values[:count]) * 4 // 5)
        return [sympy.Rational(int(x), 1000) for x in values]

    @cached_property
    def _floating(self) -> System:
        return System(self._arrows, self._tops, np.ones(len(self.variables)))

    def radius(self, values: Floats) -> float:
        return float(abs(np.linalg.eigvals(self._floating.matrices(values)[0])).max())

    def _require_positive(self, values: Sequence[Any] | Floats) -> None:
        for k in self._tops[2]:
            if values[k] <= 0:
                raise GraphoidError(
                    f"the error variance {self.parameters[k]} is {values[k]}, and must be positive"
                )

    def _unstable(self, values: Sequence[Any] | Floats) -> GraphoidError:
        radius = self.radius(np.array(values, float).clip(-1e300, 1e300))
        return GraphoidError(
            f"Λ is not stable, so the system has no equilibrium: it has an eigenvalue of modulus "
            f"{radius:.4g}, and all must be below 1. Use smaller coefficients on loops and cycles"
        )

    def _distribution(self, point: Point) -> Covariance:
        """Λ is stable exactly if the equation has one solution, which is positive definite."""
        self._require_positive(values := [point[p] for p in self.parameters])
        try:
            sigma = self.solution([fmpq(x.p, x.q) for x in values])
        except ZeroDivisionError:
            raise self._unstable(values) from None
        try:
            return self._exact(sigma)
        except GraphoidError:
            raise self._unstable(values) from None

    def _covariance(self, values: Floats) -> Floats:
        self._require_positive(values)
        if (sigma := series(*self._floating.matrices(values))) is None:
            if abs(values).max() > 1e9 and self.radius(values) < 1:
                raise GraphoidError("the coefficients are too large for floats: use other units")
            raise self._unstable(values)
        return sigma

    # ---- The fit

    def information(self, values: Floats) -> Floats:
        white = np.linalg.inv(np.linalg.cholesky(sigma := self._covariance(values)))
        return of_normal(self._floating.changes(values, sigma, white))

    def _signs(self) -> list[list[int]]:
        """The coefficients that can change sign together: those out of a block of Σ."""
        size, (tail, _, k) = len(self.variables), self._arrows
        tied = nx.Graph([*self._treks, *zip(tail.tolist(), (size + k).tolist(), strict=True)])
        blocks = (sorted(x - size for x in c if x >= size) for c in nx.connected_components(tied))
        return [*filter(None, blocks)]

    def fit(
        self, data: Data | None = None, *, covariance: Data | None = None, n: int | None = None
    ) -> GaussianFit:
        """The best maximum of the likelihood from many fixed starts, for at most 100 parameters.

        The rows must be independent snapshots, and not one time series. Λ and -Λ fit equally well,
        and the first coefficient is reported as positive. A note says if still other values do,
        or if the fit stopped at the boundary, where an error variance is zero.

        >>> model = Lyapunov(gd.Digraph("1 -> 1 -> 2", colors="1 = 2"))
        >>> fit = model.fit(covariance=[[4, 4], [4, 19]], n=100)
        >>> {name: round(x, 3) for name, x in fit.parameters.items()}
        {'l11': 0.5, 'l12': 2.0, 'w1': 3.0}
        """
        limit(len(self.parameters), MAX_FITTED_PARAMETERS, "fitting a Lyapunov model", "parameters")
        sample = moments(data, covariance, n, variables=self.variables)
        values, notes = Likelihood(self._arrows, self._tops, self._signs(), sample).maximize()
        notes += [NOT_UNIQUE] * (self.dimension < len(values))
        if self.graph.edges and NOT_UNIQUE not in notes:
            notes.append("The coefficients are determined only up to sign.")
        # No error varies more than its variable does given all the others.
        shares = values[self._tops[2]] * np.linalg.inv(self._covariance(values)).diagonal()
        untested = ""
        if stuck := [v for v, x in zip(self.variables, shares, strict=True) if x < 1e-5]:
            notes.append(f"The fit stopped at the boundary, with no error variance for {stuck}.")
            untested = "the chi-squared limit does not hold at the boundary"
        elif (spectrum(self.information(values))[0] > 1e-10).sum() < self.dimension:
            untested = "the parametrization is singular at the fit"
        return self._fitted(sample, values, notes, untested)
