"""What log-linear, Ising and Potts models share: each cell's probability is a monomial over Z."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import product
from math import lcm, prod
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import sympy
from flint import fmpq, fmpz_mpoly
from numpy.typing import NDArray

from graphoid.algebra.budget import Budget, Options
from graphoid.algebra.critical import System
from graphoid.algebra.groebner.runner import Engine
from graphoid.algebra.ideals import Ideal
from graphoid.algebra.maps import Point, RationalMap
from graphoid.algebra.rings import Ring
from graphoid.algebra.symbols import symbol
from graphoid.algebra.toric.binomials import binomials, vanishes
from graphoid.algebra.toric.moves import markov_basis, quadrics
from graphoid.data import Count, Counts, Data, Floats, counts
from graphoid.errors import GraphoidError, TooLargeError, limit
from graphoid.independence import Table
from graphoid.labels import Vertex, subsets
from graphoid.models.discrete.critical import atoms, of_design
from graphoid.models.discrete.decomposable import closed_form, margin, peeled
from graphoid.models.discrete.levels import States, tabulate
from graphoid.models.information import of_table
from graphoid.models.model import Model

if TYPE_CHECKING:
    import pandas as pd

    from graphoid.models.discrete.tables import TableFit

MAX_CELLS = 16_384
MAX_CELLS_FOR_FORMULAS = 512
MAX_PARAMETERS_FOR_TABLE = 1_024

Pattern = Mapping[Vertex, int]
"""Some variables, each with the position of one of its states."""
Term = frozenset[tuple[Vertex, int]]
"""A pattern without a baseline, as its pairs."""


class Toric(Model):
    """Tables p(x) = ∏ t ** a_t(x) / Z, with a positive value for each parameter t.

    Each parameter has some patterns, and a_t(x) counts those that x shows. The coordinate p021
    is the probability that the sorted variables take their states at the positions 0, 2 and 1.
    Whatever needs the whole table is limited to 16,384 cells and 1,024 parameters, and the
    parametrization to 512 cells.
    """

    _generators: Sequence[tuple[Vertex, ...]] = ()
    """The sets of variables that generate the model, if it is hierarchical."""

    def __init__(
        self,
        states: States,
        patterns: Sequence[tuple[sympy.Symbol, Sequence[Pattern]]],
        unnamed: Iterable[Vertex],
    ) -> None:
        self._name(tuple(states), [name for name, _ in patterns])
        self.states = {v: tuple(listed) for v, listed in states.items()}
        self._patterns = dict(patterns)
        self._unnamed = frozenset(unnamed)

    def _definition(self) -> Hashable:
        shown = (frozenset(frozenset(p.items()) for p in own) for own in self._patterns.values())
        return tuple(self.states.items()), frozenset(shown)

    @property
    def _shape(self) -> list[int]:
        return [*map(len, self.states.values())]

    def _limit_cells(self, most: int, task: str) -> None:
        if prod(self._shape) > most:
            raise TooLargeError(
                f"{task} is limited to {most:,} cells, and these "
                f"{len(self.variables):,} variables have more joint states"
            )

    @cached_property
    def _cells(self) -> NDArray[np.intp]:
        """A row of positions for each cell, with the last variable changing fastest."""
        self._limit_cells(MAX_CELLS, "a model's whole table")
        return np.indices(self._shape, np.intp).reshape(len(self.variables), -1).T

    def _coordinates(self) -> Iterable[sympy.Symbol]:
        return (symbol("p", *cell) for cell in self._cells.tolist())

    @cached_property
    def _design(self) -> NDArray[np.int64]:
        """The exponents: a column per coordinate, and a row of ones, then a row per parameter."""
        column = dict(zip(self.variables, self._cells.T, strict=True))
        limit(self.dimension, MAX_PARAMETERS_FOR_TABLE, "a model's whole table", "parameters")
        design = np.zeros((1 + self.dimension, len(self._cells)), dtype=np.int64)
        design[0] = 1
        for row, patterns in zip(design[1:], self._patterns.values(), strict=True):
            for pattern in patterns:
                row += np.all([column[v] == s for v, s in pattern.items()], axis=0)
        return design

    @property
    def dimension(self) -> int:
        """The number of parameters, since different values of them give different tables.

        >>> gd.LogLinear(gd.UG("1 -- 2 -- 3")).dimension
        5
        """
        return len(self.parameters)

    def interactions(self) -> dict[sympy.Symbol, dict[Term, int]]:
        """Each exponent a_t, up to a constant, as a sum of indicators of states off the baseline.

        :meta private:
        """
        found: dict[sympy.Symbol, dict[Term, int]] = {}
        for t, patterns in self._patterns.items():
            total = Counter[Term]()
            for pattern in patterns:
                total.update(indicator(pattern, self.states))
            found[t] = {term: c for term, c in total.items() if c}
        return found

    def _monomials(self, values: Sequence[Any]) -> list[Any]:
        """The weight of each cell, in whatever arithmetic the values have."""
        weights = [values[0] ** 0] * len(self._cells)
        for t, row in zip(values, self._design[1:], strict=True):
            for power in range(1, row.max() + 1):
                cells = np.flatnonzero(row == power).tolist()
                factor = t**power
                for cell in cells:
                    weights[cell] = weights[cell] * factor
        return weights

    @cached_property
    def parametrization(self) -> RationalMap:
        """Each probability as its monomial over the sum of all the monomials.

        >>> gd.LogLinear(gd.UG("1 -- 2")).parametrization["p10"]
        t1/(t1*t12*t2 + t1 + t2 + 1)
        """
        self._limit_cells(MAX_CELLS_FOR_FORMULAS, "a parametrization")
        total = sympy.Add(*(monomials := self._monomials(self.parameters)))
        formulas = {p: m / total for p, m in zip(self.coordinates, monomials, strict=True)}
        return RationalMap(formulas, self.parameters)

    def _interaction(self, pattern: Pattern) -> sympy.Expr:
        """The alternating product of the cells that keep a part of the pattern and are else 0."""
        return sympy.Mul(
            *(
                symbol("p", *(pattern[v] if v in kept else 0 for v in self.variables))
                ** (-1 if (len(pattern) - len(kept)) % 2 else 1)
                for kept in subsets(pattern)
            )
        )

    @cached_property
    def inverse(self) -> RationalMap | None:
        """Each parameter as an odds, an odds ratio, a ratio of odds ratios, and so on.

        >>> gd.LogLinear(gd.UG("1 -- 2")).inverse["t12"]
        p00*p11/(p01*p10)
        """
        coordinates = self.coordinates
        formulas = {t: self._interaction(first) for t, (first, *_) in self._patterns.items()}
        return RationalMap(formulas, coordinates)

    def image(self, values: Sequence[Any]) -> Sequence[Any]:
        scale = 1 / sum(weights := self._monomials(values))
        return [weight * scale for weight in weights]

    def _normalization(self, ring: Ring) -> list[fmpz_mpoly]:
        return [sum(ring.gens.values(), ring.context.constant(-1))]

    def _markov(self, ring: Ring) -> list[fmpz_mpoly]:
        """Each cell is the product of its parameters, as the inverse reads them off other cells."""
        if self.inverse is None:
            return super()._markov(ring)
        self._limit_cells(MAX_CELLS_FOR_FORMULAS, "the Markov polynomials")
        rebuilt = self._monomials([*self.inverse.values()])
        cells = zip(self.coordinates, rebuilt, strict=True)
        scale = rebuilt[0] / self.coordinates[0]  # Z; in a Potts model the first monomial is not 1
        return [ring.ratio(p * scale / monomial - 1)[0] for p, monomial in cells]

    def markov_basis(self, **options: Unpack[Options]) -> NDArray[np.int16]:
        """A smallest set of moves that connects all tables of counts with the same fit.

        A move is a table of whole numbers, to be added or subtracted. The moves are the exponents
        of the binomials that generate the `vanishing_ideal`, and take the same `seconds=` and
        `megabytes=`. They come by rising degree. The table may have 512 cells.

        >>> gd.LogLinear(gd.UG("1; 2")).markov_basis().tolist()
        [[[-1, 1], [1, -1]]]
        """
        self._limit_cells(MAX_CELLS_FOR_FORMULAS, "a Markov basis")
        with Budget(**options).spending():
            if peeled(self._generators):
                return quadrics(self._design).reshape(-1, *self._shape)
            return markov_basis(self._design, _relabelings(self._shape)).reshape(-1, *self._shape)

    def _ideal(self, ring: Ring, engine: Engine) -> Ideal:
        moves = self.markov_basis().reshape(-1, len(self._cells))
        return Ideal.of(
            ring,
            self._normalization(ring) + binomials(moves, ring),
            engine.budget,
            dimension=self.dimension,
            minimal=True,
            test=partial(vanishes, self._design),
        )

    def _likelihood_equations(self, engine: Engine) -> Iterator[System]:
        if not self._generators:
            self._limit_cells(MAX_CELLS_FOR_FORMULAS, "the ML degree")
            yield from of_design(self._design.reshape(-1, *self._shape), self.markov_basis, engine)
        for kept in atoms(self._generators):
            states = {v: own for v, own in self.states.items() if v in kept}
            patterns = [(t, own) for t, own in self._patterns.items() if own[0].keys() <= kept]
            yield from Toric._likelihood_equations(Toric(states, patterns, ()), engine)

    def _random_point(self, rng: np.random.Generator) -> list[sympy.Rational]:
        return [sympy.Rational(*pair) for pair in rng.integers(3, 10, (self.dimension, 2)).tolist()]

    def _require_positive(self, values: Iterable[sympy.Rational | float]) -> None:
        for name, value in zip(self.parameters, values, strict=True):
            if value <= 0:
                raise GraphoidError(f"{name} is a factor, so it must be positive, not {value}")

    def _distribution(self, point: Point) -> Table:
        self._require_positive(point.values())
        weights = self._monomials([fmpq(x.p, x.q) for x in point.values()])
        scale = lcm(*(int(weight.q) for weight in weights))
        cells = zip(product(*self.states.values()), weights, strict=True)
        return Table({x: int(weight * scale) for x, weight in cells}, self.variables)

    def _sample(self, n: int, values: Floats, rng: np.random.Generator) -> "pd.DataFrame":
        import pandas as pd
        from scipy.special import softmax

        self._require_positive(values)
        chances = softmax(np.log(values) @ self._design[1:])
        drawn = rng.choice(len(chances), size=n, p=chances)
        columns = zip(self.states.items(), self._cells.T, strict=True)
        return pd.DataFrame({v: pd.Index(states)[codes[drawn]] for (v, states), codes in columns})

    def information(self, values: Floats) -> Floats:
        from scipy.special import softmax

        return of_table(softmax(np.log(values) @ self._design[1:]), self.scores(values))

    def scores(self, values: Floats) -> Floats:
        return np.asarray(self._design[1:] / values[:, None])

    def _meeting(self, found: Counts) -> tuple["Toric", Counts]:
        """The model to fit, if the data decide its levels, and the data as it numbers them."""
        return self, found

    def fit(self, data: Data, *, count: Count = None) -> "TableFit":
        """The maximum likelihood fit to rows, or to a frequency table with the column `count`.

        A column called "count" need not be named. Other columns are summed out. A model that was
        given no levels reads them from the data. Where it has only their number, the data may use
        0, 1, … or exactly that many other states. The data's states are taken in sorted order.
        If they are three or more numbers, the fit's `model` and parameters are named after them.
        A Potts model compares states, so all of its variables must use the same ones.

        A chordal graph's log-linear model is fitted by a formula, as is an uncolored forest's
        Ising model, or its Potts model with two states. Others take Newton's method.

        >>> model = gd.LogLinear(gd.UG("admit; gender"))
        >>> fit = model.fit(gd.dataset("ucb_admissions"))
        >>> round(fit.deviance, 1), fit.df, round(float(fit.fitted["Admitted", "Male"]), 1)
        (93.4, 1, 1043.5)
        """
        model, found = self._meeting(counts(data, count, variables=self.variables))
        return Toric._fit(model, found)

    def _fit(self, found: Counts) -> "TableFit":
        from graphoid.models.discrete.tables import fit_table

        design = self._design
        observed, notes = tabulate(found, self.states, self._unnamed)
        table = np.asarray(observed, np.float64).reshape(self._shape)
        possible = np.ones(self._shape, bool)
        for members in self._generators:
            possible &= margin(table, self.variables, members) > 0
        logs = None
        if order := peeled(self._generators):  # one cell for each parameter determines them all
            shown = ([own[-1].get(v, 0) for own in self._patterns.values()] for v in self.variables)
            cells = [0, *np.ravel_multi_index([*shown], self._shape)]
            formula = closed_form(table, self.variables, order)
            logs = np.linalg.solve(design.T[cells], formula[cells]).astype(np.float64)
        return fit_table(self, design, observed, possible.ravel(), notes, logs)


def indicator(pattern: Pattern, states: States) -> dict[Term, int]:
    """A pattern's indicator, up to a constant. That of a baseline is 1 less those of the others."""
    factors = (
        [(((v, s),), 1)] if s else [((), 1), *((((v, r),), -1) for r in range(1, len(states[v])))]
        for v, s in pattern.items()
    )
    return {
        term: prod(sign for _, sign in chosen)
        for chosen in product(*factors)
        if (term := frozenset(pair for pairs, _ in chosen for pair in pairs))
    }


def _relabelings(shape: list[int]) -> Iterator[NDArray[np.intp]]:
    """Permutations of the cells that relabel the states of one variable, or of all alike."""
    cells = np.arange(prod(shape), dtype=np.intp).reshape(shape)
    for size in sorted({*shape}):
        axes = [axis for axis, own in enumerate(shape) if own == size]
        for order in sorted({(1, 0, *range(2, size)), (*range(1, size), 0)}):
            together = cells
            for axis in axes:
                together = together.take(order, axis)
                yield cells.take(order, axis).ravel()
            yield together.ravel()
