"""Linear Gaussian models of mixed graphs: a bidirected edge lets two errors covary."""

import math
from functools import cached_property
from random import Random

import numpy as np
import sympy
from sympy.polys.matrices import DomainMatrix

from graphoid.algebra.maps import Point
from graphoid.data import Data, Floats, moments
from graphoid.errors import ConvergenceError, GraphoidError, limit
from graphoid.graphs import MixedGraph
from graphoid.independence.covariance import Covariance
from graphoid.models.gaussian import GaussianFit
from graphoid.models.linear import LinearGaussian, Matrix
from graphoid.models.regression import Regressions
from graphoid.models.starts import SEVERAL_MAXIMA, first_best, fixed_starts
from graphoid.progress import progress

MAX_PARAMETERS = 250
MAX_STEPS = 1000
_PRIME = 2**127 - 1


class MixedGaussian(LinearGaussian):
    """Linear structural equations whose errors have the covariance w12 if 1 <-> 2.

    >>> gd.Gaussian(gd.MixedGraph("1 -> 2; 1 <-> 2")).parametrization["s12"]
    l12*w1 + w12
    """

    graph: MixedGraph

    def __init__(self, graph: MixedGraph) -> None:
        super().__init__(graph, graph.bidirected)

    def _derivatives(self, paths: Matrix, omega: Matrix) -> Matrix:
        """For each parameter, (I - Λ)ᵀ dΣ (I - Λ) = dΩ + M dΛ + (M dΛ)ᵀ, with M = Ω(I - Λ)⁻¹."""
        found = np.zeros((len(self.parameters), *omega.shape), dtype=omega.dtype)
        m = omega @ paths
        for tail, head, k in self._steps:
            found[k, :, head] += m[:, tail]
            found[k, head, :] += m[:, tail]
        for (u, v), k in self._tops.items():
            found[k, self._place[u], self._place[v]] = 1
        return found

    @cached_property
    def dimension(self) -> int:
        """The rank of the parametrization's Jacobian, which may be less than the parameter count.

        It is full unless there is a bow: an arrow and a bidirected edge between the same vertices.
        With a bow it is found exactly at a random point modulo a prime, for at most 250
        parameters. The chance that the point is too special is below 2⁻⁶⁴.

        >>> gd.Gaussian(gd.MixedGraph("1 -> 2; 1 <-> 2")).dimension
        3
        """
        if self._arrows.keys().isdisjoint(self._tops):
            return len(self.parameters)  # at Λ = 0 and Ω = I, each moves entries of its own
        limit(len(self.parameters), MAX_PARAMETERS, "the dimension with a bow", "parameters")
        draw = Random(0).randrange
        paths, omega = self._matrices(np.array([draw(_PRIME) for _ in self.parameters], object))
        rows, columns = np.triu_indices(len(omega))
        jacobian = self._derivatives(paths % _PRIME, omega)[:, rows, columns] % _PRIME
        field = sympy.GF(_PRIME)
        entries = {i: {j: field(x) for j, x in enumerate(r) if x} for i, r in enumerate(jacobian)}
        return int(DomainMatrix(entries, jacobian.shape, field).rank())

    def _outside(self, values: Floats | list[sympy.Rational]) -> GraphoidError:
        count = len(self.graph.edge_colors)
        given = ", ".join(
            f"{p} = {x}" for p, x in [*zip(self.parameters, values, strict=True)][count:]
        )
        return GraphoidError(f"the covariance of the errors is not positive definite at {given}")

    def _distribution(self, point: Point) -> Covariance:
        values = [point[p] for p in self.parameters]
        try:
            return super()._distribution(point)
        except GraphoidError:
            raise self._outside(values) from None

    def _covariance(self, values: Floats) -> Floats:
        try:
            np.linalg.cholesky(self._matrices(values)[1])
        except np.linalg.LinAlgError:
            raise self._outside(values) from None
        return super()._covariance(values)

    def _whitened(self, values: Floats, s: Floats) -> tuple[float, Floats, Matrix]:
        """The misfit, then the sample and a change of basis that makes Ω the identity."""
        paths, omega = self._matrices(values)
        try:
            white = np.linalg.inv(np.linalg.cholesky(omega))
        except np.linalg.LinAlgError:
            return math.inf, s, omega
        errors = white @ np.linalg.inv(paths).T
        ratio = errors @ s @ errors.T
        return float(np.trace(ratio) - 2 * np.log(abs(white.diagonal())).sum()), ratio, white

    def _climb(self, values: Floats, s: Floats) -> tuple[float, Floats, bool]:
        """Fisher scoring: regress the sample's departure on the Jacobian, and step that way."""
        misfit, ratio, white = self._whitened(values, s)
        for _ in range(MAX_STEPS):
            slopes = white @ self._derivatives(*self._matrices(values)) @ white.T
            jacobian = slopes.reshape(len(values), -1).T
            units = np.linalg.norm(jacobian, axis=0)
            departure = (ratio - np.eye(len(s))).ravel()
            step = np.linalg.lstsq(jacobian / units, departure, rcond=None)[0] / units
            if (promised := np.sum((jacobian @ step) ** 2)) < 1e-12:
                return misfit, values, True
            for length in 0.5 ** np.arange(30):
                trial = self._whitened(values + length * step, s)
                if trial[0] <= misfit - length * promised / 4:
                    break
            else:
                break
            values, (misfit, ratio, white) = values + length * step, trial
        return misfit, values, False

    def fit(
        self, data: Data | None = None, *, covariance: Data | None = None, n: int | None = None
    ) -> GaussianFit:
        """The best maximum of the likelihood from several fixed starts, for up to 250 parameters.

        The sample covariance must be invertible. A model with more parameters than dimensions is
        refused, since no data could determine them.

        >>> model = gd.Gaussian(gd.MixedGraph("1 -> 2 -> 3; 2 <-> 3"))
        >>> fit = model.fit(covariance=[[1, 1, 2], [1, 2, 3], [2, 3, 9]], n=50)
        >>> round(fit.parameters["l23"], 3), round(fit.parameters["w23"], 3)
        (2.0, -1.0)
        """
        limit(len(self.parameters), MAX_PARAMETERS, "fitting a mixed graph", "parameters")
        if self.dimension < len(self.parameters):
            raise GraphoidError(
                f"no data determine the {len(self.parameters)} parameters of {self.graph!r}, "
                f"as its model has dimension {self.dimension}"
            )
        sample = moments(data, covariance, n, variables=self.variables)
        regressions = Regressions(self.graph, sample.covariance)
        zero = np.zeros(len(self.graph.edge_colors))
        usual = regressions.coefficients(regressions.variances(zero))
        ends = []
        with progress("fitting", unit="starts") as bar:
            for start in [usual, *usual * (6 * fixed_starts(len(usual)) - 3)]:
                uncorrelated = np.zeros(len(self.graph.bidirected))
                values = np.concatenate([start, regressions.variances(start), uncorrelated])
                ends.append(self._climb(values, sample.covariance))
                bar.update()
        ends.sort(key=lambda end: not end[2])
        best, values, converged = ends[first_best([end[0] for end in ends])]
        if not converged:
            raise ConvergenceError(
                f"the fit of {self.graph!r} did not converge; its maximum may not exist"
            )
        several = any(done and misfit > best + 1e-7 for misfit, _, done in ends)
        return self._fitted(sample, values, [SEVERAL_MAXIMA] * several)
