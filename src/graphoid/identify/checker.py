"""An independent check of a witness. It uses definitions only, and none of the search."""

import secrets
from collections.abc import Mapping
from contextlib import suppress
from functools import reduce

from flint import fmpq, fmpq_mat, fmpz_mod_ctx, fmpz_mod_mat

from graphoid.algebra.budget import Budget
from graphoid.algebra.finite_field import random_prime
from graphoid.algebra.maps import Point, exact_point
from graphoid.algebra.parsing import read
from graphoid.algebra.rings import Ring, rational, symbols_in
from graphoid.errors import GraphoidError
from graphoid.graphs import DAG, MixedGraph
from graphoid.graphs.graph import is_tied
from graphoid.graphs.reversal import Turning, written
from graphoid.identify import lyapunov, moves, networks, tables
from graphoid.identify.cases import Covering
from graphoid.identify.certificate import Certificate, Minors, Reversals
from graphoid.identify.embeddings import (
    Cases,
    Districts,
    Embedding,
    Outside,
    is_subgraph,
    knot,
    mixed,
    parameters_at,
    same_space,
    untied,
)
from graphoid.identify.points import CHANCE, Graphical, generic
from graphoid.identify.preimages import has_preimage
from graphoid.models.discrete.network import BayesianNetwork
from graphoid.models.discrete.toric import Toric
from graphoid.models.gaussian.covariance import GraphGaussian
from graphoid.models.gaussian.dag import DirectedGaussian
from graphoid.models.gaussian.linear import LinearGaussian
from graphoid.models.gaussian.lyapunov import Lyapunov
from graphoid.models.gaussian.mixed import MixedGaussian
from graphoid.models.gaussian.undirected import UndirectedGaussian
from graphoid.models.model import Model
from graphoid.verdict import Verdict


def verify(
    certificate: Certificate
    | Reversals
    | Outside
    | networks.Lost
    | Embedding
    | tuple[Embedding, Embedding],
) -> Verdict:
    """Whether the witness of a verdict of `equivalent` or `contains` proves that verdict.

    Reversals are replayed: each color must be reversible when its turn comes, and the last must
    give the other DAG. This is exact.

    A certificate must show that its other model has a distribution outside its owner. The
    parameters must be in the other model's domain, and the constraint must not be zero there, in
    exact arithmetic. It must vanish on the owner, which is tested at a random point modulo a large
    random prime. So "no" is certain, and "yes" errs with probability below 2⁻⁶⁴.

    An embedding's rule must give parameters that reproduce the small model's distribution, which
    for covariances is tested at such a point too. A pair must embed two models in each other. Cases
    must leave out no zero of their denominators, and a chain of digraphs is replayed link by link.
    For a point `Outside` a model, its equations are solved exactly, and must have no real solution.

    What a Bayesian network contains, or lacks, is checked by separations in the two graphs.

    >>> edge, none = gd.Gaussian(gd.DAG("1 -> 2")), gd.Gaussian(gd.DAG("1; 2"))
    >>> bool(verify(gd.equivalent(edge, none).witness))
    True
    >>> verify(gd.equivalent(edge, gd.Gaussian(gd.DAG("2 -> 1"))).witness)
    True: each color is reversible in its turn, and they lead to the other DAG
    """
    if isinstance(certificate, Reversals):
        return _replay(certificate)
    if isinstance(certificate, networks.Lost):
        return networks.check(certificate)
    if isinstance(certificate, Embedding):
        return _embeds(certificate)
    if isinstance(certificate, tuple) and [*map(type, certificate)] == [Embedding] * 2:
        there, back = certificate
        if (there.large, there.small) != (back.small, back.large):
            return Verdict(False, "the embeddings are not between the same two models")
        return _embeds(there) and _embeds(back)
    if not isinstance(certificate, Certificate | Outside):
        raise GraphoidError(
            f"expected the .witness of a verdict of equivalent or contains, not {certificate!r}"
        )
    owner, other = certificate.owner, certificate.other
    if not _comparable(owner, other):
        return Verdict(False, "the models have different coordinates")
    try:
        parameters = exact_point(other.parameters, certificate.parameters)
        _require_inside(other, parameters)
    except GraphoidError as error:
        return Verdict(False, f"the point is not in the other model: {error}")
    values = [fmpq(x.p, x.q) for x in parameters.values()]
    if isinstance(certificate, Outside):
        return _misses(owner, other, values)
    if not isinstance(f := certificate.constraint, Minors):
        # Both tests must see one polynomial, however its symbols and decimals were written.
        ring = Ring(symbols_in([f := read(f, owner.coordinates)]))
        f = ring.expression(ring.scaled(f)[0])
        vanishes = bool(owner.satisfies(f))
        exact = (rational(fmpq(x)) for x in other.image(values))
        value = f.xreplace(dict(zip(other.coordinates, exact, strict=True)))
    else:
        if not (isinstance(owner, GraphGaussian) and isinstance(other, GraphGaussian)):
            return Verdict(False, "the coordinates of these models are not covariances on a graph")
        if any(len(r) != len(c) or {*r, *c} - {*owner.variables} for r, c in f.plus + f.minus):
            return Verdict(False, f"{f} is not made of minors of the covariance matrix")
        field = fmpz_mod_ctx(prime := random_prime())
        random = [field(secrets.randbelow(prime)) for _ in owner.parameters]
        vanishes = f.at(owner, random, lambda rows: fmpz_mod_mat(rows, field)) == 0
        value = f.at(other, values, fmpq_mat)
    if not vanishes:
        return Verdict(False, "the constraint does not vanish on its owner")
    if value == 0:
        return Verdict(False, "the constraint is zero at the point")
    reason = "it vanishes on its owner, and not at the point (the chance of error is below 2⁻⁶⁴)"
    return Verdict(True, reason)


def _comparable(*models: Model) -> bool:
    for model in models:
        if not isinstance(model, Model):
            raise GraphoidError(f"expected a model, such as gd.Gaussian(graph), not {model!r}")
    return same_space(*models)


def _embeds(found: Embedding) -> Verdict:
    large, small, rule = found.large, found.small, found.rule
    if not _comparable(large, small):
        return Verdict(False, "the models have different coordinates")
    if isinstance(large, Toric) and isinstance(small, tables.Small) and isinstance(rule, Mapping):
        return tables.reproduces(large, small, rule)
    if isinstance(large, BayesianNetwork):
        return networks.check(found)
    if isinstance(rule, tuple):
        return moves.replay(large, small, rule)
    if not (isinstance(large, Graphical) and isinstance(small, Graphical)):
        return Verdict(False, "the rule does not suit these models")
    if isinstance(large, MixedGaussian) and isinstance(rule, Cases):
        return _covers(large, small, rule)
    if isinstance(large, MixedGaussian) and isinstance(rule, Districts):
        return _by_districts(large, small, rule)
    if isinstance(large, UndirectedGaussian):
        reader: Graphical = large
    elif not (isinstance(rule, DAG | MixedGraph) and is_subgraph(mixed(rule), mixed(large.graph))):
        return Verdict(False, "the rule is not a subgraph of the large model's graph")
    elif isinstance(small, LinearGaussian) and mixed(rule) == mixed(small.graph):
        return Verdict(True, "the small model's graph is a subgraph of the large one's")
    elif knot(mixed(rule)):
        return Verdict(False, "the rule's graph may not determine its parameters everywhere")
    else:
        reader = MixedGaussian(mixed(rule))
    if parameters_at(reader, (point := generic(small)).sigma, point.matrix) is None:
        return Verdict(False, "the rule does not reproduce the small model's covariances")
    return Verdict(True, f"the rule reproduces the small model's covariances ({CHANCE})")


def _covers(large: MixedGaussian, small: Graphical, rule: Cases) -> Verdict:
    if rule.model != small and not _embeds(Embedding(rule.model, small, rule.model.graph)):
        return Verdict(False, "the cases are in the parameters of another model")
    covering = Covering(large, rule.model)
    with suppress(KeyError):
        if covering.is_covered_by(rule.cases, Budget()):
            return Verdict(True, f"each case solves the equations, and none is missing ({CHANCE})")
    return Verdict(False, "the cases do not solve the equations at every point of the small model")


def _by_districts(large: MixedGaussian, small: Graphical, rule: Districts) -> Verdict:
    graph, parts = untied(large.graph)
    claims = [(MixedGaussian(p), MixedGaussian(p.maximal_ancestral_graph())) for p in parts]
    if is_tied(large.graph) or claims != [(found.large, found.small) for found in rule.parts]:
        return Verdict(False, "the rule is not about the districts of the large model's graph")
    verdicts = map(_embeds, (*rule.parts, Embedding(MixedGaussian(graph), small, graph)))
    return reduce(lambda first, second: first and second, verdicts)


def _misses(owner: Model, other: Model, values: list[fmpq]) -> Verdict:
    if isinstance(owner, Toric) and isinstance(other, tables.Small):
        reached = not tables.misses(owner, other, values)
    elif isinstance(owner, Lyapunov) and isinstance(other, Lyapunov):
        reached = not lyapunov.misses(owner, other, values)
    elif isinstance(owner, LinearGaussian) and isinstance(other, Graphical):
        reached = has_preimage(owner, other, values, Budget())
    else:
        return Verdict(False, "the equations of these models cannot be solved here")
    if reached:
        return Verdict(False, "nothing shows that the point is outside the owner")
    return Verdict(True, "no parameters of the owner give the point")


def _require_inside(model: Model, parameters: Point) -> None:
    if isinstance(model, Toric) and all(x > 0 for x in parameters.values()):
        return  # the table may be too large to write
    if isinstance(model, BayesianNetwork):
        model.query(model.graph.topological_order()[0], parameters)  # it checks every table
        return
    if not isinstance(model, DirectedGaussian):
        model.distribution(parameters)
        return
    for k in model.tops.values():  # All of Σ would be too much for a large DAG.
        if (value := parameters[name := model.parameters[k]]) <= 0:
            raise GraphoidError(f"the error variance {name} is {value}, and must be positive")


def _replay(steps: Reversals) -> Verdict:
    if not all(isinstance(g, DAG) for g in (steps.start, steps.end)):
        raise GraphoidError(f"expected a DAG at each end, not {steps.start!r} and {steps.end!r}")
    state = Turning(steps.start)
    position = {frozenset(color): n for n, color in enumerate(state.colors)}
    for color in steps.colors:
        try:
            n = position.pop(frozenset(color))
        except (KeyError, TypeError):
            return Verdict(False, f"{color!r} is not an edge color when its turn comes")
        if reason := state.obstacle(n):
            return Verdict(False, f"{written(color)} cannot turn, since {reason}")
        state.turn(n)
        position[frozenset(state.colors[n])] = n
    goal = {*map(frozenset, steps.end.edge_colors)}
    if steps.start.vertex_colors != steps.end.vertex_colors or position.keys() != goal:
        return Verdict(False, "the reversals do not lead to the other DAG")
    return Verdict(True, "each color is reversible in its turn, and they lead to the other DAG")
