"""Whether the Gaussian model of a mixed graph contains that of another graph."""

from collections.abc import Iterator
from contextlib import suppress

from graphoid.errors import GraphoidError
from graphoid.graphs import MixedGraph
from graphoid.identify.certificate import Certificate, Minors, partial
from graphoid.identify.embeddings import (
    Embedding,
    Outside,
    Reading,
    is_subgraph,
    knot,
    mixed,
    read_off,
)
from graphoid.identify.points import Graphical, Reduced, generic, simple
from graphoid.identify.violations import unequal_regressions
from graphoid.labels import ordered
from graphoid.models.gaussian.linear import LinearGaussian
from graphoid.models.gaussian.mixed import MixedGaussian

_MOST_SUBGRAPHS, _MOST_FOR_FORMULAS = 300, 7


def embedding(large: LinearGaussian, small: Graphical) -> Embedding | None:
    """Find `small` inside a subgraph without a knot. If `large` has none, None means no."""
    graph = mixed(large.graph)
    if isinstance(small, LinearGaussian) and is_subgraph(mixed(small.graph), graph):
        return Embedding(large, small, small.graph)
    point, seen, stack = generic(small), set[MixedGraph](), [graph]
    while stack and len(seen) * len(graph.vertices) < 5 * _MOST_SUBGRAPHS:
        if (part := stack.pop()) not in seen:
            seen.add(part)
            if tangle := knot(part):
                stack += _loosened(part, tangle)
            elif _read(MixedGaussian(part), point).values:
                return Embedding(large, small, part)
    return None


def _loosened(graph: MixedGraph, tangle: MixedGraph) -> Iterator[MixedGraph]:
    """The graph without one color, or one bidirected edge, of a knot."""
    for gone in (*(c for c in graph.edge_colors if {*c} & {*tangle.edges}), *tangle.bidirected):
        colors = [c for c in graph.edge_colors if c != gone]
        yield MixedGraph(
            [edge for color in colors for edge in color],
            bidirected=[pair for pair in graph.bidirected if pair != gone],
            vertices=graph.vertices,
            colors=[*graph.vertex_colors, *colors],
        )


def _read(model: LinearGaussian, point: Reduced) -> Reading:
    return read_off(model, point.sigma, point.matrix)


def constraint(owner: MixedGaussian, other: Graphical) -> Certificate | None:
    """A polynomial that the graph of `owner` gives directly, and that `other` violates."""
    somewhere = generic(other)
    if f := next(filter(somewhere.violates, _minors(owner.graph, somewhere)), None):
        point = next(p for p in simple(other) if p.violates(f))
        return Certificate(f, owner, other, point.parameters)
    if len(owner.variables) <= _MOST_FOR_FORMULAS:
        with suppress(GraphoidError):  # there may be no formulas, or they may be too long
            for g in owner.markov_polynomials():
                if not (verdict := other.satisfies(g)):
                    return Certificate(g, owner, other, verdict.witness.parameters)
    return None


def _minors(graph: MixedGraph, point: Reduced) -> Iterator[Minors]:
    """The separations of the first vertex that does not fit the MAG, and then the colors."""
    mag = graph.maximal_ancestral_graph()
    if (v := _read(MixedGaussian(mag), point).stuck) is not None:
        order = mag.topological_order()
        others = [u for u in order[: order.index(v)] if u not in mag.neighbors(v)]
        for u in others:
            above = mag.ancestors({u, v}) - {u, v}
            if point.is_regular(whole := partial(u, v, ordered(above))):
                yield Minors((partial(u, v, ordered(mag.separator(u, v).witness)),))
                yield Minors((whole,))
    if graph.is_ancestral():
        yield from unequal_regressions(graph, point)


def outside(owner: MixedGaussian, other: Graphical) -> Outside:
    """A distribution of `other` that is not in `owner`, which has no knot. There must be one."""
    point = next(p for p in simple(other) if _read(owner, p).stuck is not None)
    return Outside(owner, other, point.parameters)
