"""Whether the model of a mixed graph with a knot, which need not be closed, contains another."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice
from random import Random

import numpy as np
from flint import fmpq, fmpq_mat

from graphoid.algebra.budget import Budget, checkpoint, optional
from graphoid.algebra.pieces import Formula
from graphoid.errors import GraphoidError, TooLargeError
from graphoid.graphs import DAG, PDAG, UG, MixedGraph
from graphoid.graphs.graph import is_tied
from graphoid.identify.cases import Covering
from graphoid.identify.embeddings import (
    Cases,
    Districts,
    Embedding,
    Outside,
    mixed,
    parameters_at,
    untied,
)
from graphoid.identify.mixed import embedding
from graphoid.identify.points import Graphical, named, positive, simple
from graphoid.identify.preimages import has_preimage
from graphoid.models.gaussian.dag import DirectedGaussian
from graphoid.models.gaussian.linear import LinearGaussian
from graphoid.models.gaussian.mixed import MixedGaussian
from graphoid.models.gaussian.undirected import UndirectedGaussian

BUDGET = Budget(seconds=20)
_VALUES = (-1, 0, 1, 1, 2, -2, 0, 3, -7, 30, -100)
_MOST_POINTS, _MOST_DRAWS = 300, 3_000


def misses_most(large: MixedGaussian, small: Graphical) -> bool:
    """Whether a point with large parameters is outside. If not, no polynomial is likely to help."""
    values = next(islice(simple(small), 30, None)).values
    with suppress(TooLargeError):
        return not has_preimage(large, small, [*map(fmpq, values)], BUDGET)
    return True


def decide(large: MixedGaussian, small: Graphical) -> Embedding | Outside | None:
    """A rule for all of `small`, or a point of it with no real preimage, within 20 seconds."""
    points = islice(_special(small), _MOST_POINTS)  # shared, so that none is tried twice
    with suppress(TooLargeError), BUDGET.spending():
        return (
            _by_districts(large, small)
            or _by_points(
                large, small, islice(points, min(2 ** len(large.variables), _MOST_POINTS))
            )
            or _by_cases(large, small)
            or _by_points(large, small, points)
        )
    return None


def _by_cases(large: MixedGaussian, small: Graphical) -> Embedding | Outside | None:
    if not isinstance(model := _aligned(small, large.graph), UndirectedGaussian):
        with optional():
            if isinstance(found := Covering(large, model).search(BUDGET), tuple):
                return Embedding(large, small, Cases(model, found))
            points = (x for gap in found for x in islice(_special(model, gap), _MOST_POINTS))
            if point := _by_points(large, model, points):
                return point if model is small else _lifted(large, small, point)
    return None


def _aligned(model: Graphical, graph: MixedGraph) -> Graphical:
    """The same model by a DAG whose arrows follow a graph's, if any. That keeps formulas short."""
    dag, own = None, model.graph
    if isinstance(own, UG):
        with suppress(GraphoidError):  # only a chordal graph can be directed
            dag = PDAG(undirected=own.edges, vertices=own.vertices).extension()
    elif (own := mixed(own)) == own.maximal_ancestral_graph():
        dag = equivalent_dag(own)
    if dag is None or is_tied(own):
        return model
    rank = graph.topological_order().index
    while wrong := [(u, v) for u, v in dag.covered_edges() if rank(u) > rank(v)]:
        dag = DAG({*dag.edges} ^ {wrong[0], wrong[0][::-1]}, vertices=dag.vertices)
    return DirectedGaussian(dag)


def _by_districts(large: MixedGaussian, small: Graphical) -> Embedding | Outside | None:
    """Compare each district with its MAG, which is a smaller problem."""
    if is_tied(large.graph):
        return None
    graph, parts = untied(large.graph)
    if any(part.vertices == graph.vertices for part in parts):
        return None
    rules = []
    for part in parts:
        pair = MixedGaussian(part), MixedGaussian(part.maximal_ancestral_graph())
        if isinstance(found := embedding(*pair) or decide(*pair), Embedding):
            rules.append(found)
        elif found and (point := _lifted(large, small, found)):
            return point
    if len(rules) == len(parts) and embedding(MixedGaussian(graph), small):
        return Embedding(large, small, Districts((*rules,)))
    return None


def equivalent_dag(mag: MixedGraph) -> DAG | None:
    """A DAG with the same separations, if there is one."""
    heads = [*mag.edges, *mag.bidirected, *(edge[::-1] for edge in mag.bidirected)]
    arrows = {
        edge
        for (a, v), (b, w) in combinations(heads, 2)
        if v == w and a not in mag.neighbors(b)
        for edge in ((a, v), (b, v))
    }
    lines = [e for e in (*mag.edges, *mag.bidirected) if arrows.isdisjoint([e, e[::-1]])]
    with suppress(GraphoidError):  # there may be no way to direct the lines
        dag = PDAG(arrows, undirected=lines, vertices=mag.vertices).extension()
        return dag if mag.markov_equivalent(dag) else None
    return None


def _lifted(large: MixedGaussian, small: Graphical, point: Outside) -> Outside | None:
    """Try a point of another model, with any further variables independent of all else."""
    inner = point.other
    assert isinstance(inner, LinearGaussian)
    places = [small.place[v] for v in inner.variables]
    sigma = np.eye(len(small.variables), dtype=object)
    exact = (fmpq(x.p, x.q) for x in point.parameters.values())
    sigma[np.ix_(places, places)] = inner.covariances(exact, inner.variables)
    values = parameters_at(small, sigma + fmpq(), fmpq_mat)
    return _by_points(large, small, [values]) if values else None


def _by_points(
    large: MixedGaussian, small: Graphical, points: Iterable[list[fmpq]]
) -> Outside | None:
    """The first of some parameters of `small` whose covariance has no real preimage."""
    missed = (values for values in points if not has_preimage(large, small, values, BUDGET))
    return next((Outside(large, small, named(small, values)) for values in missed), None)


def _special(model: Graphical, where: Sequence[Formula] = ()) -> Iterator[list[fmpq]]:
    """Parameters in the domain, in a fixed order, with many zeros and ties, where formulas hold.

    Later ones may be large, since a formula for a variance may be positive only there.
    """
    rng = Random(0)
    for n in range(_MOST_DRAWS):
        checkpoint()
        choices = _VALUES[: 3 + int((6 if n < 50 else 9) * rng.random())]
        drawn = [choices[int(len(choices) * rng.random())] for _ in model.parameters]
        exact = [*map(fmpq, values := positive(model, drawn))]
        with suppress(ZeroDivisionError, GraphoidError):  # a formula may leave the domain
            for k, top, bottom in where:
                padded = values + [0] * (top.context().nvars() - len(values))
                exact[k] = fmpq(top(*padded), bottom(*padded))
            if where:
                model.distribution(named(model, exact))
            yield exact
