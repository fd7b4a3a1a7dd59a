"""Whether two models are equal, or one contains the other, without Gröbner bases."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import comb
from typing import Any

import sympy

from graphoid.errors import GraphoidError, TooLargeError, limit
from graphoid.graphs.graph import is_tied
from graphoid.graphs.reversal import reversals
from graphoid.identify import lyapunov, moves, networks, tables
from graphoid.identify.bpec import argue
from graphoid.identify.certificate import Certificate, Reversals
from graphoid.identify.embeddings import Embedding, Outside, knot, mixed, same_space
from graphoid.identify.knots import decide, misses_most
from graphoid.identify.mixed import constraint, embedding, outside
from graphoid.identify.points import CHANCE, MAX_VERTICES, Colored, Graphical, generic, simple
from graphoid.identify.violations import suspects
from graphoid.models.discrete.toric import Toric
from graphoid.models.gaussian.dag import DirectedGaussian
from graphoid.models.gaussian.linear import LinearGaussian
from graphoid.models.gaussian.lyapunov import Lyapunov
from graphoid.models.gaussian.mixed import MixedGaussian
from graphoid.models.model import Model
from graphoid.verdict import Verdict

_MOST_MONOMIALS, _HIGHEST_DEGREE, _MOST_COORDINATES = 12_000, 5, 36
_MOST_TO_NAME, _MOST_TO_INTERPOLATE = 6, 24
_SAME = Verdict(True, "the models have the same definition")
_UNSETTLED = Verdict(None, "no rule was found for all of one model, and no point outside the other")


def equivalent(a: Model, b: Model) -> Verdict:
    """Whether two models of the same variables hold the same distributions.

    For the Gaussian models of two DAGs, colored or not, the answer is exact, at any size. The
    witness of "yes" lists the colors whose reversal turns one into the other. That of "no" is a
    `Certificate`, which for two BPEC DAGs follows the proof that their models differ.

    Log-linear, Ising and Potts models are decided exactly, and so are MAGs, by their separations.
    With an undirected graph, or an ancestral graph that is colored or not maximal, "yes" errs with
    probability below 2⁻⁶⁴. These graphs may have 200 vertices. For tables and mixed graphs, the
    witness of "yes" is an `Embedding` each way. Bayesian networks without hidden vertices are
    decided by their separations too, and the witness of "no" is a statement. So is such a network
    against a log-linear, Ising or Potts model, where only its positive tables count.

    Any other mixed graph can differ from a DAG at special points alone. Its equations are solved
    case by case, for at most 20 seconds, which gives formulas or a covariance with no real
    preimage. Without colors, that settles every shape on four vertices against every DAG. Larger
    graphs are taken district by district, and are seldom left undecided.

    Lyapunov models without colors are decided exactly on up to three vertices. The witness of "yes"
    is a chain of digraphs each way, and that of "no" a zero covariance or a point `Outside`.

    Other families get "no" from a constraint of low degree, and "yes" if they have one definition.
    What is left is undecided.

    >>> chain, fork = gd.Gaussian(gd.DAG("1 -> 2 -> 3")), gd.Gaussian(gd.DAG("1 <- 2 -> 3"))
    >>> equivalent(chain, fork)
    True: the models are equal: reverse 1 → 2
    >>> equivalent(chain, gd.Gaussian(gd.DAG("1 -> 2 <- 3"))).witness.polynomial
    -s12*s23 + s13*s22
    """
    _require_comparable(a, b)
    if isinstance(a, DirectedGaussian) and isinstance(b, DirectedGaussian):
        return _of_dags(a, b)
    if any(isinstance(a, kind) and isinstance(b, kind) for kind in (Toric, Lyapunov)):
        return _both_ways(a, b, "")
    if (verdict := networks.equivalent(a, b)) is not None:
        return verdict
    if a == b and not isinstance(a, MixedGaussian):
        return _SAME
    if a != b:
        task = "comparing models other than those of DAGs"
        limit(len(a.variables), MAX_VERTICES, task, "variables")
    if not (isinstance(a, Graphical) and isinstance(b, Graphical)):
        return _by_low_degrees(a, [(a, b), (b, a)])
    if not (isinstance(a, Colored) and isinstance(b, Colored)):
        return _of_mixed(a, b)
    # Each model is the positive definite part of an irreducible variety, so it cannot lie inside
    # another of the same or a smaller dimension without being equal to it.
    owner, other = (a, b) if a.dimension <= b.dimension else (b, a)
    if suspects(owner.graph, generic(other)):
        return _refuted(a, _escape(owner, other))
    return Verdict(True, f"the models are equal ({CHANCE})")


def _of_mixed(a: Graphical, b: Graphical) -> Verdict:
    if isinstance(a, LinearGaussian) and isinstance(b, LinearGaussian):
        g, h = mixed(a.graph), mixed(b.graph)
        if g == h:
            return Verdict(True, _SAME.reason, (Embedding(a, b, g), Embedding(b, a, h)))
        if all(graph == graph.maximal_ancestral_graph() for graph in (g, h)):
            if same := g.markov_equivalent(h):
                witness = Embedding(a, b, g), Embedding(b, a, h)
                return Verdict(True, f"the models are equal: {same.reason}", witness)
            found = _both_ways(a, b, "")
            return Verdict(False, f"{found.reason}; {same.reason}", found.witness)
    return _both_ways(a, b, f" ({CHANCE})")


def _both_ways(a: Model, b: Model, chance: str) -> Verdict:
    """The steps of both containments take turns, so that the cheapest evidence is found."""
    open_steps, rules = {0: _evidence(a, b), 1: _evidence(b, a)}, {}
    while open_steps:
        for side, steps in [*open_steps.items()]:
            found = next(steps, _UNSETTLED)
            if isinstance(found, Certificate | Outside):
                return _refuted(a, found)
            if found is not None:
                rules[side] = found
                del open_steps[side]
    if isinstance(rules[0], Embedding) and isinstance(rules[1], Embedding):
        return Verdict(True, f"the models are equal{chance}", (rules[0], rules[1]))
    return _UNSETTLED


def _evidence(large: Any, small: Any) -> Iterator[Embedding | Certificate | Outside | None]:
    """Attempts to show that one model contains another, or does not, the cheapest first."""
    if isinstance(large, Toric):
        yield tables.compare(large, small)
    elif isinstance(large, Lyapunov):
        yield moves.embedding(large, small)
        yield lyapunov.zero(large, small)
        if len(large.variables) > 3 or is_tied(large.graph):
            yield _by_low_degrees(large, [(large, small)]).witness
        yield from lyapunov.outside(large, small)
    elif isinstance(large, Colored):
        escapes = suspects(large.graph, generic(small))
        yield _escape(large, small) if escapes else Embedding(large, small, large.graph)
    else:
        yield embedding(large, small)
        yield constraint(large, small)
        if knot(large.graph) is None:
            yield outside(large, small)
            return
        if len(large.variables) <= _MOST_TO_INTERPOLATE and misses_most(large, small):
            yield _by_low_degrees(large, [(large, small)]).witness
        yield decide(large, small)


def _of_dags(a: DirectedGaussian, b: DirectedGaussian) -> Verdict:
    g, h = a.graph, b.graph
    if (colors := reversals(g, h)) is not None:
        steps = Reversals(g, h, tuple(colors))
        how = steps if len(colors) <= _MOST_TO_NAME else f"reverse {len(colors):,} colors in turn"
        return Verdict(True, f"the models are equal: {how}" if colors else _SAME.reason, steps)
    if not (g.is_bpec() and h.is_bpec()):
        return _refuted(a, _escape(a, b) if a.dimension <= b.dimension else _escape(b, a))
    case, graph, f, deciding = argue(g, h)
    owner, other = (a, b) if graph is g else (b, a)
    point = next(p for p in simple(other) if p.violates(f))
    return _refuted(a, Certificate(f, owner, other, point.parameters, case, deciding))


def contains(a: Model, b: Model) -> Verdict:
    """Whether every distribution of `b` is in `a`, for at most 200 variables.

    Gaussian models of DAGs and undirected graphs, colored or not, are always decided. "Yes" errs
    with probability below 2⁻⁶⁴, and "no" has a `Certificate`. So is an ancestral graph as `a`,
    with any graph as `b`. Log-linear, Ising and Potts models are decided exactly, at any size.
    So is a Bayesian network without hidden vertices, against one of these either way, or with any
    network as `b`. Others fare as in `equivalent`.

    >>> chain, edge = gd.Gaussian(gd.DAG("1 -> 2 -> 3")), gd.Gaussian(gd.UG("1 -- 2; 3"))
    >>> bool(contains(chain, edge)), contains(edge, chain).witness.polynomial
    (True, s11*s23 - s12*s13)
    """
    _require_comparable(a, b)
    if (verdict := networks.contains(a, b)) is not None:
        return verdict
    exact = any(isinstance(a, kind) and isinstance(b, kind) for kind in (Toric, Lyapunov))
    if not exact:
        if a == b and not isinstance(a, MixedGaussian):
            return _SAME
        if a != b:
            limit(len(a.variables), MAX_VERTICES, "deciding containment", "variables")
        if not (isinstance(a, Graphical) and isinstance(b, Graphical)):
            return _by_low_degrees(a, [(a, b)])
    if (found := next(filter(None, _evidence(a, b)), None)) is None:
        return _UNSETTLED
    if isinstance(found, Embedding):
        chance = "" if exact else f" ({CHANCE})"
        return Verdict(True, f"the first model contains the second{chance}", found)
    return _refuted(a, found)


def _require_comparable(a: Model, b: Model) -> None:
    for model in (a, b):
        if not isinstance(model, Model):
            raise GraphoidError(f"expected a model, such as gd.Gaussian(graph), not {model!r}")
    if a.variables != b.variables:
        raise GraphoidError(
            "the models must have the same variables in the same order, "
            f"not {list(a.variables)} and {list(b.variables)}"
        )
    if not same_space(a, b):
        raise GraphoidError(f"the variables of {a!r} and of {b!r} take different values")


def _escape(owner: Colored, other: Graphical) -> Certificate:
    """The first simple point of `other` outside `owner`, which must not contain it."""
    return next(
        Certificate(f, owner, other, point.parameters)
        for point in simple(other)
        for f in suspects(owner.graph, point)
        if point.violates(f)
    )


def _refuted(first: Model, found: Certificate | Outside) -> Verdict:
    owner, other = ("first", "second") if found.owner is first else ("second", "first")
    if isinstance(found, Outside):
        reason = f"no parameters of the {owner} model give a certain distribution of the {other}"
        return Verdict(False, reason, found)
    reason = f"{found.constraint} vanishes on the {owner} model, but not on the {other}"
    return Verdict(False, reason + (f" (case: {found.case})" if found.case else ""), found)


def _by_low_degrees(first: Model, roles: Sequence[tuple[Model, Model]]) -> Verdict:
    for owner, other in roles:
        for f in _cheap_constraints(owner):
            if not (verdict := other.satisfies(f)) and owner.satisfies(f):
                return _refuted(first, Certificate(f, owner, other, verdict.witness.parameters))
    return Verdict(
        None,
        "a quick search found no constraint that settles it, and equal ideals would not: "
        "such models can differ by inequalities",
    )


def _cheap_constraints(model: Model) -> Iterator[sympy.Expr]:
    size = len(model.coordinates)
    with suppress(TooLargeError):
        for degree in range(1, _HIGHEST_DEGREE + 1):
            if comb(size + degree - 1, degree) <= _MOST_MONOMIALS:
                yield from model.invariants(degree)
    if size <= _MOST_COORDINATES:
        with suppress(GraphoidError):  # not every model has Markov polynomials
            yield from model.markov_polynomials()
