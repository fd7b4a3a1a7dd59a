"""Points of the Gaussian models of colored graphs, modulo a prime.

A residue that is not zero proves that the exact number is not zero. The converse can fail in two
ways. On 200 vertices, a Markov polynomial has a degree below 2¹⁸ in the parameters, and its
coefficients have fewer than 2¹⁹ bits. So a random point is rarely a root, and a random prime of 128
bits rarely divides them all. Both chances together are far below 2⁻⁶⁴.
"""

import secrets
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from random import Random
from typing import Any

import sympy
from flint import fmpz_mod_ctx, fmpz_mod_mat

from graphoid.algebra.finite_field import random_prime
from graphoid.algebra.maps import Point
from graphoid.algebra.rings import rational
from graphoid.identify.certificate import Minor, Minors
from graphoid.labels import Vertex
from graphoid.models.gaussian.dag import DirectedGaussian
from graphoid.models.gaussian.mixed import MixedGaussian
from graphoid.models.gaussian.undirected import UndirectedGaussian
from graphoid.models.model import Model

MAX_VERTICES = 200
CHANCE = "the chance of error is below 2⁻⁶⁴"
Colored = DirectedGaussian | UndirectedGaussian
Graphical = Colored | MixedGaussian
Sparse = dict[Vertex, dict[Vertex, int]]


class Reduced:
    """A model at integer parameters, modulo a prime."""

    def __init__(self, model: Graphical, values: Sequence[int], prime: int) -> None:
        self.model, self.values, self.prime = model, values, prime
        self._field = fmpz_mod_ctx(prime)
        self._residues = [*map(self._field, values)]

    @property
    def parameters(self) -> Point:
        """The exact parameters, by name."""
        return named(self.model, self.values)

    def concentration(self) -> Sparse:
        """The rows of K, not yet reduced, and without the entries that are always zero."""
        model, x = self.model, self.values
        k: Sparse = {v: {} for v in model.variables}
        if isinstance(model, UndirectedGaussian):
            for u, v in (*model.graph.edges, *zip(k, k, strict=True)):
                k[u][v] = k[v][u] = x[model.color[model.place[u], model.place[v]]]
            return k
        if isinstance(model, MixedGaussian):
            rows = zip(k, self.matrix(self.sigma.tolist()).inv().tolist(), strict=True)
            return {v: dict(zip(k, map(int, row), strict=True)) for v, row in rows}
        columns: Sparse = {v: {v: 1} for v in k}  # those of I − Λ
        for (u, v), n in model.arrows.items():
            columns[v][u] = -x[n]
        for v, column in columns.items():  # K = (I − Λ) Ω⁻¹ (I − Λ)ᵀ
            add_square(k, column, pow(x[model.tops[v, v]], -1, self.prime), self.prime)
        return k

    def violates(self, f: Minors) -> bool:
        """Whether a polynomial is not zero here. Only the entries of Σ that it names are found."""
        return bool(f.at(self.model, self._residues, self.matrix) != 0)

    def is_regular(self, minor: Minor) -> bool:
        """Whether a minor is not zero here. All of Σ is found once, for many such questions."""
        return bool(self.minor(minor) != 0)

    def minor(self, minor: Minor) -> Any:
        """The residue of a minor."""
        return self.matrix(minor.of(self.sigma, self.model.variables)).det()

    @cached_property
    def sigma(self) -> Any:
        """The residues of all covariances."""
        return self.model.covariances(self._residues, self.model.variables)

    def matrix(self, rows: list[list[Any]]) -> fmpz_mod_mat:
        """Residues as a matrix of FLINT."""
        return fmpz_mod_mat(rows, self._field)


def named(model: Model, values: Sequence[Any]) -> Point:
    """Exact parameters by name, from FLINT's numbers or whole ones."""
    return dict(zip(model.parameters, map(rational, values), strict=True))


def add_square(matrix: Sparse, column: dict[Vertex, int], scale: int, prime: int) -> None:
    """Add a multiple of the outer product of a column with itself. The sums are not reduced."""
    for i, x in column.items():
        row, scaled = matrix[i], scale * x % prime
        row.update({j: row.get(j, 0) + scaled * y for j, y in column.items()})


def generic(model: Graphical) -> Reduced:
    """A uniformly random point, modulo a random prime."""
    prime = random_prime()
    return Reduced(model, [1 + secrets.randbelow(prime - 1) for _ in model.parameters], prime)


def simple(model: Graphical) -> Iterator[Reduced]:
    """Points of the model with positive integer parameters, in a fixed order, small ones first."""
    rng, prime = Random(0), 2**61 - 2
    for attempt in count():
        most = max(2, len(model.parameters) // 10) + attempt**2
        values = [1 + int(rng.random() * most) for _ in model.parameters]
        if isinstance(model, UndirectedGaussian):  # a dominant diagonal makes K positive definite
            crowd = int((model.color >= 0).sum(axis=1).max()) - 1
            for k in set(model.color.diagonal().tolist()):
                values[k] += most * crowd
        if isinstance(model, MixedGaussian):
            values = positive(model, values)
        yield Reduced(model, values, prime := int(sympy.nextprime(prime)))


def positive(model: Graphical, values: Sequence[int]) -> list[int]:
    """These parameters with a diagonal of K, or of Ω, that dominates. They are in the domain."""
    if isinstance(model, UndirectedGaussian):
        pairs = [*model.graph.edges, *zip(model.variables, model.variables, strict=True)]
        at = {(u, v): int(model.color[model.place[u], model.place[v]]) for u, v in pairs}
        at |= {(v, u): k for (u, v), k in at.items()}
    else:
        at = model.tops
    crowd, result = dict.fromkeys(model.variables, 0), [*values]
    for (u, v), k in at.items():
        crowd[u] += abs(values[k]) * (u != v)
    for v, total in crowd.items():
        result[at[v, v]] = max(result[at[v, v]], total + 1)
    return result
