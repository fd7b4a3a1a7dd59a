"""Reading the parameters of one model off the distributions of another, as evidence."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import sympy

from graphoid.algebra.maps import Point
from graphoid.graphs import DAG, Digraph, Graph, MixedGraph
from graphoid.graphs.separation import reach
from graphoid.labels import Edge, Link, Vertex, ordered
from graphoid.models.discrete.network import BayesianNetwork
from graphoid.models.discrete.toric import Toric
from graphoid.models.gaussian.covariance import CovarianceModel, Matrix
from graphoid.models.gaussian.linear import LinearGaussian
from graphoid.models.gaussian.recovery import districts
from graphoid.models.gaussian.undirected import UndirectedGaussian
from graphoid.models.model import Model

Powers = Mapping[sympy.Symbol, Mapping[sympy.Symbol, Fraction]]


class Case(NamedTuple):
    """Formulas for the `coefficients` of one model, `where` the parameters of another are special.

    The coefficient of 1 -> 2 is called m12 here. One without a formula may take almost any value.
    """

    where: dict[sympy.Symbol, sympy.Expr]
    coefficients: dict[sympy.Symbol, sympy.Expr]


@dataclass(frozen=True, repr=False)
class Cases:
    """The generic case, and one for each kind of point at which a denominator of a case is zero.

    They are in the parameters of `model`, which has the distributions of the small model.
    """

    model: LinearGaussian
    cases: tuple[Case, ...]

    def __repr__(self) -> str:
        return f"formulas in {len(self.cases):,} case{'s' * (len(self.cases) > 1)}"


@dataclass(frozen=True, repr=False)
class Districts:
    """For each district with a knot, that its model holds all that its separations allow."""

    parts: tuple["Embedding", ...]

    def __repr__(self) -> str:
        return "district by district: " + "; ".join(map(repr, self.parts))


@dataclass(frozen=True, repr=False)
class Embedding:
    """The `rule` that gives parameters of the model `large` for each distribution of `small`.

    For tables, it has each parameter as a product of powers of the other model's. For covariances
    it is a subgraph of the large model's graph, whose parameters can be read off vertex by vertex.
    Where none will do, it has formulas in `Cases`, or an embedding for each of some `Districts`.
    For Lyapunov models it is a chain of digraphs, each with its model inside that of the next.

    >>> gd.contains(gd.LogLinear([(1, 2)]), gd.Potts(gd.UG("1 -- 2"), levels=2)).witness
    t1 = t1/t12, t2 = t2/t12, t12 = t12**2
    """

    large: Model
    small: Model
    rule: Graph | Powers | Cases | Districts | tuple[Digraph, ...]

    def __repr__(self) -> str:
        if isinstance(self.rule, Cases | Districts):
            return repr(self.rule)
        if isinstance(self.rule, tuple):
            return " ⊆ ".join(map(repr, self.rule))
        if not isinstance(self.rule, Mapping):
            return f"solve for the parameters of {self.rule!r}"
        products = (
            (t, sympy.Mul(*(s ** sympy.Rational(e) for s, e in powers.items())))
            for t, powers in self.rule.items()
        )
        return ", ".join(f"{t} = {product}" for t, product in products)


@dataclass(frozen=True)
class Outside:
    """No parameters of `owner` give the distribution that `other` has at its exact `parameters`.

    This is the evidence where no polynomial tells the models apart, or it is too long to write.
    """

    owner: Model
    other: Model
    parameters: Point


class Reading(NamedTuple):
    """The `values` of the parameters, or else the first vertex whose equations cannot be met."""

    values: list[Any] | None
    stuck: Vertex | None = None


def same_space(a: Model, b: Model) -> bool:
    """Whether two models have the same variables and coordinates, which need not be named."""
    if a.variables != b.variables:
        return False
    if isinstance(a, Toric | BayesianNetwork) and isinstance(b, Toric | BayesianNetwork):
        return all(len(a.states[v]) == len(b.states[v]) for v in a.variables)
    normal = isinstance(a, CovarianceModel) and isinstance(b, CovarianceModel)
    return normal or a.coordinates == b.coordinates


def mixed(graph: DAG | MixedGraph) -> MixedGraph:
    """Any graph of arrows as a mixed graph, with its colors."""
    if isinstance(graph, MixedGraph):
        return graph
    colors = [*graph.vertex_colors, *graph.edge_colors]
    return MixedGraph(graph.edges, vertices=graph.vertices, colors=colors)


def knot(graph: MixedGraph) -> MixedGraph | None:
    """Two or more vertices that bidirected edges connect, and that are ancestors of one of them.

    Both must hold within the induced subgraph, which is returned. A graph with no knot, such as an
    ancestral graph, is identifiable at every point (Drton, Foygel and Sullivant).
    """
    links: dict[Vertex, list[Link]] = {v: [] for v in graph.vertices}
    for link in graph.links():
        links[link.start].append(link)
        links[link.end].append(link.reverse())
    for v in (v for v, own in links.items() if {"←", "↔"} <= {link.symbol for link in own}):
        kept, size = reach(links, [v], "←"), 0
        while len(kept) != size:
            size = len(kept)
            for kind in "↔←":
                kept = reach({u: [k for k in links[u] if k.end in kept] for u in kept}, [v], kind)
        if size > 1:
            return graph.subgraph(kept)
    return None


def untied(graph: MixedGraph) -> tuple[MixedGraph, list[MixedGraph]]:
    """An uncolored graph with a MAG in place of each district that has a knot; and those districts.

    The new graph has no knot, and its model contains the old one. The two are equal if each of
    those districts has the model of its MAG.
    """
    parts = [*filter(knot, districts(graph))]
    arrows, others = {*graph.edges}, {*graph.bidirected}
    for part in parts:
        mag = part.maximal_ancestral_graph()
        arrows |= {*mag.edges}
        others = others - {*part.bidirected} | {*mag.bidirected}
    return MixedGraph(arrows, bidirected=others, vertices=graph.vertices), parts


def read_off(model: LinearGaussian, sigma: Matrix, matrix: Callable[[Any], Any]) -> Reading:
    """The parameters of a graph without a knot, in the arithmetic for which `matrix` is FLINT's.

    The error of each vertex is uncorrelated with the earlier errors, but for those of its siblings.
    These linear equations never have two solutions, so the model is closed among covariances.
    """
    place, graph = model.place, model.graph
    errors: dict[Vertex, Matrix] = {}  # the covariances of an error with all variables
    values: dict[int, Any] = {}
    for v in graph.topological_order():
        parents = ordered(graph.parents(v))
        family = [place[u] for u in (*parents, v)]
        rows = [[*row[family]] for u, row in errors.items() if (u, v) not in model.tops]
        slopes = _solve(matrix(rows), len(parents)) if rows else []
        if slopes is None:
            return Reading(None, v)
        weights = [*zip(family, [*(-x for x in slopes), 1], strict=True)]
        errors[v] = sum(sigma[i] * [x] for i, x in weights)  # type: ignore[assignment]
        found: list[tuple[Mapping[Edge, int], Vertex, Any]] = [
            (model.tops, u, sum(row[i] * x for i, x in weights))
            for u, row in errors.items()
            if (u, v) in model.tops
        ]
        found += [(model.arrows, u, x) for u, x in zip(parents, slopes, strict=True)]
        if any(values.setdefault(entries[u, v], x) != x for entries, u, x in found):
            return Reading(None, v)
    return Reading([values[k] for k in range(len(values))])


def parameters_at(
    model: LinearGaussian | UndirectedGaussian, sigma: Matrix, matrix: Callable[[Any], Any]
) -> list[Any] | None:
    """Parameters that are seen to give a covariance. There are None if the graph has a knot."""
    if isinstance(model, UndirectedGaussian):
        k = matrix(sigma.tolist()).inv()
        entries = {color: k[i, j] for (i, j), color in np.ndenumerate(model.color)}
        values: list[Any] | None = [entries[color] for color in range(len(model.parameters))]
    else:
        values = None if knot(mixed(model.graph)) else read_off(model, sigma, matrix).values
    return (
        values if values and (model.covariances(values, model.variables) == sigma).all() else None
    )


def _solve(augmented: Any, unknowns: int) -> list[Any] | None:
    solved, rank = augmented.rref()
    if rank != unknowns or (rank and solved[rank - 1, rank - 1] == 0):
        return None
    return [solved[i, rank] for i in range(rank)]


def is_subgraph(part: Graph, whole: Graph) -> bool:
    """Whether zeros and further ties among the parameters of `whole` give the model of `part`."""
    if part.vertices != whole.vertices or not {*part.links()} <= {*whole.links()}:
        return False
    classes: list[Any] = [*part.vertex_colors, *part.edge_colors]
    color = {member: n for n, members in enumerate(classes) for member in members}
    return all(
        len({*map(color.get, members)}) == 1
        for members in (*whole.vertex_colors, *whole.edge_colors)
    )
