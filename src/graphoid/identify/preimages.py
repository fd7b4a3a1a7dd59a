"""Whether one exact covariance is in the Gaussian model of a mixed graph."""

from math import lcm

import numpy as np
from flint import fmpq, fmpq_mat, fmpq_mpoly_ctx, fmpz_mpoly

from graphoid.algebra.budget import Budget
from graphoid.algebra.groebner.jobs import ring
from graphoid.algebra.groebner.runner import Engine
from graphoid.algebra.pieces import Splitter
from graphoid.algebra.solutions import solutions
from graphoid.graphs import MixedGraph
from graphoid.identify.embeddings import knot, mixed, read_off
from graphoid.identify.points import Graphical
from graphoid.models.gaussian.covariance import Matrix
from graphoid.models.gaussian.linear import LinearGaussian
from graphoid.models.gaussian.mixed import MixedGaussian
from graphoid.models.gaussian.recovery import districts, equations

_MOST_AT_ONCE, _MOST_IN_A_DISTRICT = 20, 100


def has_preimage(
    owner: LinearGaussian, other: Graphical, values: list[fmpq], budget: Budget
) -> bool:
    """False if the covariance at these parameters of `other` is certainly not in `owner`."""
    graph = mixed(owner.graph)
    sigma = other.covariances(values, other.variables) + fmpq()
    whole = len(owner.arrows) <= _MOST_AT_ONCE or knot(graph) is None
    if whole or (parts := districts(graph)) == [graph]:
        return _reaches(owner, sigma, budget)
    return all(_reaches(MixedGaussian(part), _kernel(owner, part, sigma), budget) for part in parts)


def _kernel(model: LinearGaussian, part: MixedGraph, sigma: Matrix) -> Matrix:
    """The covariance of a district and its parents, had those been drawn independently.

    If Σ is in the model, this is in that of the district. Each of its vertices keeps its regression
    on the earlier ones, since no vertex outside adds anything to that.
    """
    order = [v for v in model.graph.topological_order() if v in part.vertices]
    inside = {v for edge in part.bidirected for v in edge}
    places = [model.place[v] for v in order]
    known, found = sigma[np.ix_(places, places)], np.eye(len(order), dtype=object) + fmpq()
    for i in (i for i, v in enumerate(order) if v in inside):
        earlier = fmpq_mat(i, i, [*known[:i, :i].flat])
        slopes = np.array(earlier.solve(fmpq_mat(i, 1, [*known[i, :i]])).entries(), object)
        found[i, :i] = found[:i, i] = found[:i, :i] @ slopes
        found[i, i] = known[i, i] + (found[i, :i] - known[i, :i]) @ slopes
    back = [order.index(v) for v in part.vertices]
    return np.asarray(found[np.ix_(back, back)])


def _reaches(model: LinearGaussian, sigma: Matrix, budget: Budget) -> bool:
    if knot(mixed(model.graph)) is None:
        return read_off(model, sigma, fmpq_mat).values is not None
    if (count := len(model.graph.edge_colors)) > _MOST_IN_A_DISTRICT:
        return True
    context, scale = ring(count), lcm(*(int(x.q) for x in sigma.flat))
    whole = np.frompyfunc(lambda x: context.constant((x * scale).p), 1, 1)(sigma)
    with Engine(budget) as engine:
        left = engine.run(_leftovers, equations(model, whole, dict(enumerate(context.gens()))))
        return left is None or any(_may_be_real(system, budget) for system in left)


def _leftovers(system: list[fmpz_mpoly]) -> list[list[fmpz_mpoly]] | None:
    """Equations of which some have a real solution if these do. None if these plainly do."""
    found = []
    for piece in Splitter(range(system[0].context().nvars() if system else 0)).pieces(system, []):
        if not piece.leftover:
            return None
        found.append(piece.leftover)
    return found


def _may_be_real(system: list[fmpz_mpoly], budget: Budget) -> bool:
    degrees = zip(*(f.degrees() for f in system), strict=True)
    used = [k for k, powers in enumerate(degrees) if any(powers)]
    if len(system) < len(used):  # any solutions are infinitely many, and cannot be counted
        return True
    context = fmpq_mpoly_ctx.get(("x", len(used) + 1), "degrevlex")
    terms = ({(*(m[k] for k in used), 0): c for m, c in f.terms()} for f in system)
    return solutions(map(context.from_dict, terms), context, budget).real != 0
