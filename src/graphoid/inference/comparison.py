"""The likelihood ratio test of one fitted model inside another."""

import math
from collections import deque
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphoid.data import Floats
from graphoid.errors import ConvergenceError, GraphoidError, TooLargeError
from graphoid.identify.equivalence import contains
from graphoid.identify.points import MAX_VERTICES, Colored
from graphoid.models.discrete.network import BayesianNetwork
from graphoid.models.discrete.toric import Toric
from graphoid.models.fit import Fit, tail
from graphoid.models.gaussian.covariance import GraphGaussian
from graphoid.models.information import spectrum
from graphoid.models.model import Model

_PROBES, _SPARE_PROBES = 3, 3
_MANY_PROBES = 12
"""For a large model with inequalities, which a few points of another family may meet by chance."""
_EXACT = 1e-9
"""A deviance for each row, or an eigenvalue of the information, below this counts as zero."""
_ROUGHLY = 1e-7
"""The same for the deviance after EM, which stops short of a flat maximum."""
_probed = deque[tuple[Model, Model]](maxlen=16)
"""The latest pairs that passed, since a simulation compares the same two models many times."""


@dataclass(frozen=True, repr=False)
class Comparison:
    """Twice the log-likelihood that the larger model gains, with `df` more dimensions."""

    statistic: float
    df: int
    p_value: float
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        line = f"statistic {self.statistic:.2f} on {self.df} df, p-value {self.p_value:.3g}"
        return "\n".join([line, *self.notes])


def compare(small: Fit, large: Fit) -> Comparison:
    """Test the model of one fit against a larger model that was fitted to the same data.

    The p-value is the chi-squared tail, unless a note says that it is corrected for a small sample.
    Models that are not nested are refused. So are those for which that limit fails: a fit on a
    boundary, or a small model among the singular points of the large one, as one factor is in two.

    Within a Gaussian DAG or undirected graph, and for a network within one that hides nothing,
    `contains` decides the nesting. Otherwise the large model must reproduce three random
    distributions of the small one, or twelve if it is of another family and has inequalities.

    >>> frets = gd.dataset("frets")
    >>> path, cycle = gd.UG("l1 -- b1 -- b2 -- l2"), gd.UG("l1 -- b1 -- b2 -- l2 -- l1")
    >>> compare(gd.Gaussian(path).fit(frets), gd.Gaussian(cycle).fit(frets)).df
    1
    """
    for fit in (small, large):
        if not isinstance(fit, Fit) or fit.model is None:
            raise GraphoidError(f"expected a fit, such as model.fit(data), not {fit!r}")
    if not small.same_data(large):
        raise GraphoidError(
            "the fits are to different data: use the same rows, variables and states for both"
        )
    if (df := large.dimension - small.dimension) <= 0:
        raise GraphoidError(
            f"the first model is not nested properly in the second: their dimensions are "
            f"{small.dimension} and {large.dimension}. Put the smaller first, or compare their bic"
        )
    _require_nested(small, large)
    for which, fit in (("small", small), ("large", large)):
        if fit.irregular:
            raise _no_limit(f"in the {which} fit, {fit.irregular}")
    statistic = 2 * (large.log_likelihood - small.log_likelihood)
    if statistic < -1e-7 * small.n:
        raise GraphoidError("the large fit missed its maximum: the small one fits better")
    statistic = max(statistic, 0.0)
    if large.df or math.isinf(small.deviance):
        null = small.null_within(large)
    elif small.untested:
        raise _no_limit(small.untested)
    else:  # the statistic is the small fit's deviance
        null = small.null
    notes = ("The p-value is corrected for the size of the sample.",) if null else ()
    return Comparison(statistic, df, tail(statistic, df, null), notes)


def _no_limit(reason: str) -> GraphoidError:
    return GraphoidError(f"the chi-squared limit does not hold: {reason}")


def _not_nested(reason: str) -> GraphoidError:
    return GraphoidError(f"the models are not nested: {reason}. Compare their bic instead")


def _require_nested(small: Fit, large: Fit) -> None:
    """Refuse unless the small model lies in the large one, and its typical points are smooth."""
    inner: Any = small.model
    outer: Any = large.model
    graphical = isinstance(inner, GraphGaussian) and len(inner.variables) <= MAX_VERTICES
    networks = isinstance(inner, BayesianNetwork) and isinstance(outer, BayesianNetwork)
    if graphical and isinstance(outer, Colored):
        if not (verdict := contains(outer, inner)):
            raise _not_nested(f"{verdict.witness.constraint} vanishes on the large one only")
    elif networks and not outer.hidden:
        states = {v: inner.states[v] for v in inner.variables}  # the fits may order them otherwise
        if not (verdict := contains(BayesianNetwork(outer.graph, states), inner)):
            raise _not_nested(f"{verdict.witness} holds in the large one only")
    elif (inner, outer) not in _probed:
        _probe(small, inner, outer)
        _probed.append((inner, outer))


def _probe(small: Fit, inner: Any, outer: Any) -> None:
    """Fit the large model to random distributions of the small one."""
    bounded = type(inner) is not type(outer) and not isinstance(outer, GraphGaussian | Toric)
    wanted = _MANY_PROBES if bounded else _PROBES
    exact = _ROUGHLY if getattr(outer, "hidden", ()) else _EXACT
    for seed in range(wanted + _SPARE_PROBES):
        point: Floats = np.array([*inner.random_parameters(seed=seed).values()], float)
        point *= np.random.default_rng(seed).uniform(0.95, 1, len(point))  # undo chance ties
        try:
            found = small.refit(outer, point)
        except ConvergenceError:  # at a point that is hard to fit, this shows nothing
            continue
        except TooLargeError:
            raise
        except GraphoidError as error:
            raise _not_nested(f"the large one cannot be fitted to the small, as {error}") from None
        if found.deviance > exact * found.n:
            raise _not_nested(f"{inner!r} has distributions that {outer!r} lacks")
        if not isinstance(outer, Colored | Toric) and (
            found.irregular
            or (spectrum(outer.information(found.estimates))[0] > _EXACT).sum() < outer.dimension
        ):
            raise _no_limit("the small model lies where the large one is singular, or on its edge")
        if not (wanted := wanted - 1):
            return
    raise GraphoidError(
        "the models seem not nested: fits of the large one to distributions of the small one do "
        "not converge. Compare their bic instead"
    )
