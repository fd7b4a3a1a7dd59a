"""Whether a covariance determines the parameters of a mixed graph, and which ones it comes from.

Given Σ, the coefficients fix Ω = (I − Λ)ᵀ Σ (I − Λ), which is positive definite if Λ is real. So a
fiber is the set of coefficients for which this matrix has the zeros and equal entries of the graph.
"""

import secrets
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import combinations
from math import prod
from random import Random
from typing import Any, NamedTuple

import networkx as nx
import sympy
from flint import fmpq_mpoly_ctx

from graphoid.algebra.budget import Budget, checkpoint
from graphoid.algebra.finite_field import random_prime, rank
from graphoid.algebra.maps import Point
from graphoid.algebra.solutions import INFINITE, Solutions, solutions
from graphoid.errors import TooLargeError, limit
from graphoid.graphs import MixedGraph
from graphoid.graphs.graph import is_tied
from graphoid.labels import Edge, Vertex, write_label
from graphoid.models.gaussian.instruments import Instruments
from graphoid.models.gaussian.linear import LinearGaussian
from graphoid.models.model import Model
from graphoid.verdict import Verdict

MAX_FOR_RANK = 500
MAX_UNKNOWNS = 10
"""Coefficients that algebra must find at once. Five vertices have no more."""
_POINTS = 200


class Excess(NamedTuple):
    """More `parameters` than dimensions. The `dimension` is None if only that much is known."""

    parameters: int
    dimension: int | None


class Fiber(NamedTuple):
    """Almost every distribution of the model has `size` complex preimages.

    Of that at the exact `parameters`, `real` preimages are in the domain. There are no parameters
    if no distribution was found to have several.
    """

    size: int
    real: int
    parameters: Point


def excess(model: Model, dimension: int) -> Verdict:
    """The verdict on a model whose dimension is too small."""
    count = len(model.parameters)
    reason = f"the fibers are infinite: {count:,} parameters give the dimension {dimension:,}"
    return Verdict(False, reason, Excess(count, dimension))


def identifiability(model: LinearGaussian, graph: MixedGraph, budget: Budget) -> Verdict:
    """The half-trek criterion, then the dimension, then the number of points in a fiber."""
    found, plain = graph.half_treks(), not is_tied(graph)
    # Colors might confine a model to where the systems fail, but not at Λ = 0 without a bow.
    if not found.unsolved and (plain or model.arrows.keys().isdisjoint(model.tops)):
        return Verdict(True, "every vertex has a half-trek system", found.systems)
    if not plain and not Instruments(model, graph).unsolved:
        return Verdict(True, "every vertex has enough instruments", found.systems)
    try:
        with budget.spending():
            if (spanned := dimension(model, graph)) < len(model.parameters):
                return excess(model, spanned)
            return _by_algebra(model, graph, budget)
    except TooLargeError as error:
        count, size = len(model.parameters), len(model.variables)
        if plain and found.starved:
            why = f"no half-trek system reaches the parents of {write_label(found.starved[0])}"
        elif count > size * (size + 1) // 2:
            why = "parameters outnumber covariances"
        else:
            return Verdict(None, f"the half-trek criterion does not settle it, and {error}")
        return Verdict(False, f"the fibers are infinite: {why}", Excess(count, None))


def _by_algebra(model: LinearGaussian, graph: MixedGraph, budget: Budget) -> Verdict:
    generic = [1 + secrets.randbits(80) for _ in model.parameters]
    best = Fiber(size := preimages(model, graph, generic, budget).complex, 1, {})
    if size == 1:
        return Verdict(True, "by algebra, a generic fiber is a single point", best)
    reason, rng = f"the map is {size}-to-one over the complex numbers", Random(0)
    for _ in range(_POINTS):
        there = preimages(model, graph, values := _wide_point(model, rng), budget)
        if there.complex == size and there.real > 1:  # simple real solutions stay real nearby
            point = dict(zip(model.parameters, map(sympy.Integer, values), strict=True))
            best = Fiber(size, there.real, point)
            reason += f", and on an open set {there.real} preimages are real"
            break
    return Verdict(False, reason, best)


def _wide_point(model: LinearGaussian, rng: Random) -> list[int]:
    """Whole parameters in the domain, with strong correlations among the errors."""

    def draw() -> int:
        return round(10 ** rng.random()) * (1 if rng.random() < 0.5 else -1)

    values, load = [draw() for _ in model.parameters], dict.fromkeys(model.variables, 1)
    for (u, v), k in model.tops.items():
        if model.place[u] < model.place[v]:  # a hidden cause with the weights a and b
            values[k] = (a := draw()) * (b := draw())
            load[u], load[v] = load[u] + a * a, load[v] + b * b
    for v, total in load.items():
        values[model.tops[v, v]] = max(values[model.tops[v, v]], total)
    return values


def _unknown(model: LinearGaussian, graph: MixedGraph) -> set[int]:
    """The coefficients that the half-trek criterion does not determine."""
    heads = {*(graph.vertices if is_tied(graph) else graph.half_treks().unsolved)}
    return {k for (_, v), k in model.arrows.items() if v in heads}


def _conditions(model: LinearGaussian, unknown: Set[int]) -> Iterator[list[tuple[Edge, int]]]:
    """Signed entries of Ω that sum to zero. With no unknowns named, all of them."""
    heads = {v for (_, v), k in model.arrows.items() if k in unknown}
    for pair in combinations(model.variables, 2):
        if pair not in model.tops and not (unknown and heads.isdisjoint(pair)):
            yield [(pair, 1)]
    for first, *others in model.graph.vertex_colors:
        yield from ([((first, first), 1), ((v, v), -1)] for v in others)


def dimension(model: LinearGaussian, graph: MixedGraph) -> int:
    """The number of parameters, less the dimension of a fiber at a random point modulo a prime."""
    if model.arrows.keys().isdisjoint(model.tops):
        return len(model.parameters)  # at Λ = 0 and Ω = I, each moves entries of its own
    column = {k: i for i, k in enumerate(sorted(_unknown(model, graph)))}
    limit(len(column), MAX_FOR_RANK, "the dimension", "coefficients without a half-trek system")
    if not column:
        return len(model.parameters)
    prime, place = random_prime(), model.place
    values = [secrets.randbelow(prime) for _ in model.parameters]
    m = (model.with_errors(values, model.variables) % prime).tolist()
    into: dict[Vertex, list[tuple[int, int]]] = {v: [] for v in place}
    for (p, v), k in model.arrows.items():
        into[v] += [(place[p], column[k])] if k in column else []
    gram = [[0] * len(column) for _ in column]  # JᵀDJ, for a random diagonal D, has the rank of J
    for condition in _conditions(model, column.keys()):
        row, weight = Counter[int](), secrets.randbits(120)
        for pair, sign in condition:
            for u, v in (pair, pair[::-1]):
                for p, i in into[v]:
                    row[i] += sign * m[place[u]][p]
        terms = [(i, x) for i, x in row.items() if x]
        for i, x in terms:
            line, scaled = gram[i], weight * x % prime
            for j, y in terms:
                line[j] += scaled * y
    return len(model.parameters) - len(column) + rank(gram, prime)


def preimages(
    model: LinearGaussian, graph: MixedGraph, values: Sequence[Any], budget: Budget
) -> Solutions:
    """How many parameters give the covariance of these exact ones, which must be generic."""
    parts = [*_count(model, graph, values, budget)]
    if any(s.complex == INFINITE for s in parts):
        return Solutions(INFINITE, INFINITE)
    return Solutions(prod(s.complex for s in parts), prod(s.real for s in parts))


def districts(graph: MixedGraph) -> list[MixedGraph]:
    """Each set that bidirected edges connect, with the arrows into it. Ties leave the graph whole.

    The model of a graph is the product of these models and of the regressions of all else.
    """
    if is_tied(graph):
        return [graph]
    joined: nx.Graph[Vertex] = nx.Graph(graph.bidirected)
    return [
        MixedGraph(
            [(u, v) for v in district for u in graph.parents(v)],
            bidirected=joined.edges(district),
        )
        for district in nx.connected_components(joined)
    ]


def _count(
    model: LinearGaussian, graph: MixedGraph, values: Sequence[Any], budget: Budget
) -> Iterator[Solutions]:
    """A fiber is the product of those of the districts."""
    named = dict(zip(model.parameters, values, strict=True))
    unsolved = {*(graph.vertices if is_tied(graph) else graph.half_treks().unsolved)}
    for part in (p for p in districts(graph) if any(v in unsolved for _, v in p.edges)):
        small = type(model)(part)
        own = [named[t] for t in small.parameters]
        if unknown := _unknown(small, part):
            sigma = small.covariances(own, small.variables)
            known = {k: x for k, x in enumerate(own) if k not in unknown}
            yield fiber(small, sigma, known, budget)


def equations(
    model: LinearGaussian, sigma: Any, value: Mapping[int, Any], unknown: Set[int] = frozenset()
) -> list[Any]:
    """What is zero if coefficients with this `value` belong to the fiber of a covariance."""
    errors: dict[Vertex, dict[int, Any]] = {v: {model.place[v]: 1} for v in model.variables}
    for (u, v), k in model.arrows.items():
        errors[v][model.place[u]] = -value[k]

    def omega(u: Vertex, v: Vertex) -> Any:
        checkpoint()
        return sum(a * b * sigma[i, j] for i, a in errors[u].items() for j, b in errors[v].items())

    return [sum(sign * omega(*e) for e, sign in c) for c in _conditions(model, unknown)]


def fiber(model: LinearGaussian, sigma: Any, known: dict[int, Any], budget: Budget) -> Solutions:
    """The parameters that give an exact covariance, among those with some `known` coefficients."""
    free = sorted({*model.arrows.values()} - known.keys())
    limit(len(free), MAX_UNKNOWNS, "solving for a fiber", "unknown coefficients")
    ring = fmpq_mpoly_ctx.get(("x", len(free) + 1), "degrevlex")
    value = known | dict(zip(free, ring.gens(), strict=False))
    found = equations(model, sigma, value, {*free} if known else set())
    return solutions([ring.constant(0) + f for f in found], ring, budget)
