"""What every parametric family has: a rational map, a domain, a sampler and a fit."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import sympy

from graphoid.algebra.budget import Budget, Options
from graphoid.algebra.critical import System, generic_count
from graphoid.algebra.groebner.runner import Engine
from graphoid.algebra.maps import Point, RationalMap, exact_point, values_for
from graphoid.data import Floats, generator, sample_size
from graphoid.errors import GraphoidError
from graphoid.exact import exact
from graphoid.independence import Source
from graphoid.labels import Vertex
from graphoid.models.implicit import Implicit, require_distinct
from graphoid.models.information import of_table, slopes

if TYPE_CHECKING:
    import pandas as pd

Parameters = Mapping[Any, Any]
"""A value for each parameter, keyed by its symbol or its name."""


class Model(Implicit):
    """A set of distributions of `variables`: the image of a domain under a rational map.

    `parameters` are the map's free parameters, one per color. `coordinates` describe a
    distribution: its covariances, or the probabilities of its cells.
    """

    variables: tuple[Vertex, ...]

    def _name(
        self,
        variables: tuple[Vertex, ...],
        parameters: list[sympy.Symbol],
        coordinates: list[sympy.Symbol] | None = None,
    ) -> None:
        """Set the names. Leave out the coordinates to have `_coordinates` make them when needed."""
        if not variables:
            raise GraphoidError("a model needs at least one variable")
        require_distinct(parameters + (coordinates or []))
        self.variables, self.parameters = variables, tuple(parameters)
        if coordinates is not None:
            self.coordinates = tuple(coordinates)

    def _definition(self) -> Hashable:
        """What two models of one family share if they are equal."""
        return repr(self)

    def __eq__(self, other: object) -> bool:
        """Whether the definitions are the same. `gd.equivalent` compares the distributions."""
        if not isinstance(other, Model):
            return NotImplemented
        return type(self) is type(other) and self._definition() == other._definition()

    def __hash__(self) -> int:
        return hash(self._definition())

    @property
    def inverse(self) -> RationalMap | None:
        """The parameters as formulas in the coordinates, or None if the model has no such map."""
        return None

    @abstractmethod
    def _random_point(self, rng: np.random.Generator) -> list[sympy.Rational]:
        """Exact values of the parameters, inside the domain and of moderate size."""

    @abstractmethod
    def _distribution(self, point: Point) -> Source:
        """The exact distribution at a point, which is refused if it is outside the domain."""

    @abstractmethod
    def _sample(self, n: int, values: Floats, rng: np.random.Generator) -> "pd.DataFrame":
        """Draws at a point, which is refused if it is outside the domain."""

    def random_parameters(self, *, seed: int | None = None) -> Point:
        """Exact parameters, drawn at random from the domain.

        >>> list(gd.Gaussian(gd.DAG("1 -> 2")).random_parameters(seed=0))
        [l12, w1, w2]
        """
        values = self._random_point(generator(seed))
        return dict(zip(self.parameters, values, strict=True))

    def distribution(self, parameters: Parameters) -> Any:
        """The exact `Covariance` or `Table` that these parameters give.

        >>> gd.Gaussian(gd.DAG("1 -> 2")).distribution({"l12": "1/2", "w1": 4, "w2": 1})
        Covariance([[4, 2], [2, 2]], variables=[1, 2])
        """
        return self._distribution(exact_point(self.parameters, parameters))

    def sample(self, n: int, parameters: Parameters, *, seed: int | None = None) -> "pd.DataFrame":
        """`n` independent draws, with a column for each variable. Parameters may be floats.

        >>> model = gd.Gaussian(gd.DAG("1 -> 2"))
        >>> model.sample(50, model.random_parameters(seed=0), seed=0).shape
        (50, 2)
        """
        values = self._floats(parameters)
        return self._sample(sample_size(n, columns=len(self.variables)), values, generator(seed))

    def information(self, values: Floats) -> Floats:
        # The Fisher information of one observation, if the coordinates are probabilities.
        return of_table(np.array(self.image(values.tolist()), float), self.scores(values))

    def scores(self, values: Floats) -> Floats:
        # The derivatives of the coordinates' logarithms, up to a constant in each row.
        chances = np.array(self.image(values.tolist()), float)
        return np.asarray(slopes(self.image, values) / chances)

    def ml_degree(self, **options: Unpack[Options]) -> int:
        """The number of complex critical points of the likelihood, for generic data.

        Points where the log-likelihood is undefined do not count. The answer is 1 exactly when the
        estimate is a rational function of the data. It is computed for the Gaussian models of
        undirected graphs and DAGs, colored or not, and for log-linear, Ising and Potts models.

        The data are random numbers modulo a random prime of 52 bits. A trial goes wrong if the
        prime is one of finitely many, or if the data hit a certain hypersurface, which has a chance
        of at most its degree over 2⁵⁰. Trials are repeated until two agree, so an error needs two
        such accidents: a chance below 2⁻⁶⁴ if that degree, which is not computed, is below 100,000.
        The call may take `seconds=60` and `megabytes=1500`.

        >>> gd.Gaussian(gd.UG("1 -- 2 -- 3 -- 4 -- 1")).ml_degree()
        5
        """
        with Engine(Budget(**options)) as engine:
            return generic_count(lambda: self._likelihood_equations(engine))

    def _likelihood_equations(self, engine: Engine) -> Iterable[System]:
        """Systems with fresh generic data. A critical point is one solution of each."""
        raise GraphoidError(
            "the ML degree is computed for the Gaussian models of a UG or a DAG, and for "
            f"log-linear models, but not for {self!r}"
        )

    def _floats(self, parameters: Parameters) -> Floats:
        """The parameters in order, as floating-point numbers."""
        return np.array([*map(_real, values_for(self.parameters, parameters))])


def _real(value: object) -> float:
    if isinstance(value, float | np.floating | sympy.Float) and np.isfinite(float(value)):
        return float(value)
    return float(exact(value))
