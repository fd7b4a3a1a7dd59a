"""Bayesian networks: the discrete model of a DAG, some of whose vertices may be hidden."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy
from flint import fmpz_mpoly
from numpy.typing import NDArray

from graphoid.algebra.budget import optional
from graphoid.algebra.critical import System
from graphoid.algebra.groebner.runner import Engine
from graphoid.algebra.ideals import Ideal
from graphoid.algebra.maps import Point, RationalMap, values_for
from graphoid.algebra.rings import Ring
from graphoid.algebra.sections import MAX_CODIMENSION, is_prime
from graphoid.algebra.symbols import symbol
from graphoid.data import Count, Data, Floats, counts
from graphoid.data.frames import as_frame
from graphoid.errors import GraphoidError, limit
from graphoid.graphs import DAG, remedy
from graphoid.independence import Table
from graphoid.independence.table import Event
from graphoid.labels import Vertex, Vertices, as_set, ordered
from graphoid.models.discrete.conditionals import Answer, Layout
from graphoid.models.discrete.elimination import eliminate
from graphoid.models.discrete.levels import Levels, read_states, recoded, states_in
from graphoid.models.discrete.loglinear import LogLinear
from graphoid.models.discrete.network_algebra import family_margins, lost_dimensions, ordered_markov
from graphoid.models.discrete.network_ideal import generators
from graphoid.models.discrete.toric import MAX_CELLS, MAX_CELLS_FOR_FORMULAS
from graphoid.models.model import Model, Parameters

if TYPE_CHECKING:
    import pandas as pd

    from graphoid.models.discrete.network_fit import NetworkFit


class BayesianNetwork(Model):
    """The tables that are products of one conditional table for each vertex of a DAG.

    `levels` is as for `LogLinear`. The `hidden` vertices are summed out, and the others are the
    `variables`. The parameter t_3.1_1.0_2.1 is the probability of X3 = 1 given X1 = 0 and X2 = 1.
    A vertex's first state has none, as it takes what the others leave. Probabilities may be 0.

    Queries, samples, fits and the dimension never form the whole table. Whatever does is limited
    to 16,384 cells, and formulas to 512.

    >>> BayesianNetwork(gd.DAG("1 -> 2")).parameters
    (t_1.1, t_2.1_1.0, t_2.1_1.1)
    >>> BayesianNetwork(gd.DAG("1 <- h -> 2"), levels={1: 3, 2: 3, "h": 2}, hidden=["h"]).dimension
    7
    """

    def __init__(
        self,
        graph: DAG,
        levels: Levels | Mapping[Vertex, Levels] | None = None,
        hidden: Vertices = (),
    ) -> None:
        if not isinstance(graph, DAG):
            raise GraphoidError(f"a Bayesian network needs a DAG, not {graph!r}{remedy(graph)}")
        if graph.texts()[1]:
            raise GraphoidError("a Bayesian network cannot express colors: drop them")
        self.graph, self.hidden = graph, ordered(as_set(hidden, graph.vertices))
        self._levels = read_states(2 if levels is None else levels, graph.vertices)
        self._open, self._layout = levels is None, Layout(graph, self._levels)
        self.states = self._layout.states
        events = map(self._layout.events.__getitem__, self._layout.free)
        names = [symbol("t", *(f"{u}.{x}" for u, x in ({v: s} | c).items())) for v, s, c in events]
        self._name(ordered({*graph.vertices} - {*self.hidden}), names)

    def _definition(self) -> Hashable:
        return self.graph, tuple(self.states.items()), self.hidden

    def __repr__(self) -> str:
        levels = {v: len(s) if isinstance(s, range) else [*s] for v, s in self._levels.items()}
        options = f", levels={levels}" * (not self._open)
        options += f", hidden={[*self.hidden]}" * bool(self.hidden)
        return f"BayesianNetwork({self.graph!r}{options})"

    # ---- Tables, samples and queries

    def from_tables(self, tables: Mapping[Vertex, Any]) -> Point:
        """The exact parameters for a dictionary with the conditional table of each vertex.

        A row lists the probabilities of the vertex's states. A vertex without parents has one row,
        and any other a dictionary with a row for each state of its sorted parents.

        >>> net = BayesianNetwork(gd.DAG("1 -> 2"))
        >>> net.from_tables({1: [0.9, 0.1], 2: {0: [1, 0], 1: ["1/3", "2/3"]}})
        {t_1.1: 1/10, t_2.1_1.0: 0, t_2.1_1.1: 2/3}
        """
        values = self._layout.read(tables)[self._layout.free]
        return dict(zip(self.parameters, map(sympy.Rational, values), strict=True))

    def _random_point(self, rng: np.random.Generator) -> list[sympy.Rational]:
        weights, free = rng.integers(1, 10, self._layout.size), self._layout.free
        pairs = np.column_stack([weights, self._layout.row_sums(weights)])[free]
        return [sympy.Rational(*pair) for pair in pairs.tolist()]

    def _shape(self, most: int = MAX_CELLS, task: str = "a model's whole table") -> list[int]:
        shape = [len(self.states[v]) for v in self.variables]
        limit(prod(shape), most, task, "cells", "query(…) and sample(…) need no such table")
        return shape

    def image(self, values: Sequence[Any]) -> Sequence[Any]:
        self._shape()
        entries = self._layout.filled([*values])
        factors = [self._layout.factor(entries, v) for v in self.graph.vertices]
        return [*eliminate(factors, self.variables).flat]

    def _distribution(self, point: Point) -> Table:
        self._shape()
        tables = self._layout.relevant(
            entries := self._layout.whole([*point.values()]), self.variables, {}
        )
        weights = self._layout.weights(entries, self.variables, {}, tables)
        cells = product(*(self.states[v] for v in self.variables))
        return Table(dict(zip(cells, weights.flat, strict=True)), self.variables)

    def _sample(self, n: int, values: Floats, rng: np.random.Generator) -> "pd.DataFrame":
        import pandas as pd

        entries, drawn = self._layout.probabilities(values), dict[Vertex, NDArray[np.int16]]()
        for v in self.graph.topological_order():
            (*parents, _), table = self._layout.factor(entries, v)
            rows, chance = tuple(drawn[u] for u in parents), rng.random(n)
            drawn[v] = np.zeros(n, np.int16)
            for bound in np.moveaxis(table.cumsum(axis=-1), -1, 0)[:-1]:
                drawn[v] += chance >= bound[rows]
        return pd.DataFrame({v: pd.Index(self.states[v])[drawn[v]] for v in self.variables})

    def query(
        self, variables: Vertices, parameters: Parameters, *, given: Event | None = None
    ) -> Answer:
        """The probability of each state of a vertex, or each tuple of states of several.

        It is computed by variable elimination: in fractions, or in floats if any parameter is one.
        The cost grows with the largest table on the way, which may have 2²⁰ fractions or 2²⁴
        floats. Hidden vertices may be asked about, or `given`, like any others.

        >>> net = BayesianNetwork(gd.DAG("1 -> 2"))
        >>> point = net.from_tables({1: [0.9, 0.1], 2: {0: [0.8, 0.2], 1: [0.1, 0.9]}})
        >>> net.query(1, point, given={2: 1})
        {0: 2/3, 1: 1/3}
        """
        values = values_for(self.parameters, parameters)
        floats = np.array(values if isinstance(values[0], float) else [np.nan])
        if floats.dtype == float and np.isfinite(floats).all():
            entries = self._layout.probabilities(floats)
        elif any(issubclass(k, float | np.floating | sympy.Float) for k in {*map(type, values)}):
            entries = self._layout.probabilities(self._floats(parameters))
        else:
            entries = self._layout.whole(values)
        found = self._layout.query(entries, variables, {} if given is None else given)
        return found if entries.dtype == float else {x: sympy.Rational(p) for x, p in found.items()}

    def fit(self, data: Data, *, count: Count = None) -> "NetworkFit":
        """The maximum likelihood fit, to data that are read as by `LogLinear.fit`.

        Each row of a table is the proportions in its stratum. A parent's state that never occurs
        is refused. If only a combination of states never does, the likelihood and the BIC stand,
        its row has no estimate, and a fitted count that needs it is NaN. A query that needs it is
        refused. The fit's `model` and parameters name the states as the data do.

        With hidden vertices it is the best end of EM from a dozen or more fixed starts, finished by
        L-BFGS where EM is slow. Hidden states are numbered by falling probability. Hidden vertices
        that are linked, by an arrow or a common child, may have 1,024 joint states.

        >>> net = BayesianNetwork(gd.DAG("gender -> dept -> admit"))
        >>> fit = net.fit(gd.dataset("ucb_admissions"))
        >>> round(fit.deviance, 1), fit.df, round(fit.parameters["t_admit.Rejected_dept.A"], 3)
        (21.7, 6, 0.356)
        """
        from graphoid.models.discrete.network_fit import fit_network

        frame = as_frame(data, self.variables)
        for h in self.hidden:
            if str(h) in map(str, frame.columns):
                raise GraphoidError(
                    f"{h!r} is hidden, but the data have such a column: drop the column, or leave "
                    "it out of hidden="
                )
        found, model = counts(frame, count, variables=self.variables), self
        if self._open:
            levels = dict.fromkeys(self.hidden, 2) | states_in(found)
            model = BayesianNetwork(self.graph, levels, self.hidden)
        unnamed = {v for v, own in model._levels.items() if isinstance(own, range)}
        found, notes = recoded(found, model.states, unnamed)
        seen = zip(found.variables, found.states, strict=True)
        if renamed := {v: own for v, own in seen if own != model.states[v]}:
            model = BayesianNetwork(self.graph, {**model._levels, **renamed}, self.hidden)
        return fit_network(model, model._layout, found, notes)

    def information(self, values: Floats) -> Floats:
        # Without hidden vertices, each row of a table is a multinomial experiment of its own.
        if self.hidden:
            return super().information(values)
        layout, entries = self._layout, self._layout.filled(values)
        own, row = layout.family_chances(entries) / entries**2, layout.row[layout.free]
        return np.asarray(
            np.diag(own[layout.free]) + (row[:, None] == row) * own[layout.first][row]
        )

    # ---- Algebra

    @cached_property
    def dimension(self) -> int:
        """The number of parameters, less any that hidden vertices make redundant.

        That loss comes from the rank of a Jacobian at a random point, and errs with probability
        below 2⁻⁶⁴. Hidden vertices may link 300 parameters.

        >>> net = BayesianNetwork(gd.DAG("h -> 1; h -> 2; h -> 3; h -> 4"), hidden=["h"])
        >>> net.dimension
        9
        """
        return len(self.parameters) - lost_dimensions(self._layout, self.hidden)

    @property
    def _coordinate_count(self) -> int:
        return prod(len(self.states[v]) for v in self.variables)

    def _coordinates(self) -> Iterable[sympy.Symbol]:
        return (symbol("p", *cell) for cell in np.ndindex(*self._shape()))

    def _array(self, cells: Iterable[Any]) -> NDArray[Any]:
        shape = self._shape(MAX_CELLS_FOR_FORMULAS, "a list of formulas")
        return np.fromiter(cells, object).reshape(shape)

    @cached_property
    def parametrization(self) -> RationalMap:
        """Each probability as a product of entries, summed over the hidden states.

        >>> BayesianNetwork(gd.DAG("1 -> 2")).parametrization["p10"]
        t_1.1*(1 - t_2.1_1.1)
        """
        self._shape(MAX_CELLS_FOR_FORMULAS, "a parametrization")
        formulas = zip(self.coordinates, self.image(self.parameters), strict=True)
        return RationalMap(dict(formulas), self.parameters)

    @cached_property
    def inverse(self) -> RationalMap | None:
        """Each parameter as a ratio of two margins, or None if a vertex is hidden.

        >>> BayesianNetwork(gd.DAG("1 -> 2")).inverse["t_2.1_1.0"]
        p01/(p00 + p01)
        """
        if self.hidden:
            return None
        tops = family_margins(self._layout, self._array(self.coordinates))
        ratios = (tops / self._layout.row_sums(tops))[self._layout.free]
        return RationalMap(dict(zip(self.parameters, ratios, strict=True)), self.coordinates)

    def _normalization(self, ring: Ring) -> list[fmpz_mpoly]:
        return [sum(ring.gens.values(), ring.context.constant(-1))]

    def _markov(self, ring: Ring) -> list[fmpz_mpoly]:
        if self.hidden:
            return super()._markov(ring)
        return [*ordered_markov(self._layout, self._array(ring.gens.values()))]

    def _likelihood_equations(self, engine: Engine) -> Iterable[System]:
        return super()._likelihood_equations(engine) if self.hidden else ()

    def _ideal(self, ring: Ring, engine: Engine) -> Ideal:
        if self.hidden or self.graph.v_structures():
            return super()._ideal(ring, engine)
        return LogLinear(self.graph.skeleton(), self.states).vanishing_ideal(**vars(engine.budget))

    def _cone_generators(self, ring: Ring, engine: Engine) -> list[fmpz_mpoly]:
        if not self.hidden:
            return generators(self._layout, self._array(ring.gens.values()), engine)
        codimension, found = len(ring.variables) - 1 - self.dimension, self._interpolation(ring)
        if codimension <= 1:  # a hypersurface has one equation, of least degree
            while len(found.generators) < codimension:
                found.next_degree(engine)
            return found.generators
        with optional():
            for _ in range(6 if codimension <= MAX_CODIMENSION else 0):
                enough = found.next_degree(engine) and len(found.generators) >= codimension
                if enough and is_prime(found.generators, codimension):
                    return found.generators
        return super()._cone_generators(ring, engine)
