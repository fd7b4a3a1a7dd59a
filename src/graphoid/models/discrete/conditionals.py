"""The conditional tables of a Bayesian network: their layout, their entries, and queries."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, product
from math import lcm, prod
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray

from graphoid.errors import GraphoidError, limit
from graphoid.exact import exact
from graphoid.graphs import DAG
from graphoid.independence.building import distinct
from graphoid.independence.states import State, joint_state, weight
from graphoid.independence.table import Event, positions_in, show_event
from graphoid.labels import Vertex, Vertices, as_set, ordered
from graphoid.models.discrete.elimination import FLOATS, LOGARITHMS, WHOLE, Factor, eliminate
from graphoid.models.discrete.levels import States

MAX_ENTRIES = 200_000
_SINGLETONS = sympy.S.Zero, sympy.S.Half, sympy.S.One
Entries = NDArray[Any]
"""The entries of all tables in one array: vertex by vertex, and row by row."""
Answer = dict[Any, Any]
"""The probability of each state, or of each tuple of states."""


class Layout:
    """A table for each vertex, with a row for each state of its sorted parents.

    The first entry of a row is 1 less the others, and these others are the parameters.
    """

    def __init__(self, graph: DAG, states: States) -> None:
        self.graph, self.states = graph, {v: tuple(states[v]) for v in graph.vertices}
        self.family = {v: (*ordered(graph.parents(v)), v) for v in graph.vertices}
        self.shape = {v: tuple(len(states[u]) for u in own) for v, own in self.family.items()}
        self.place, self.size = dict[Vertex, slice](), 0
        for v, shape in self.shape.items():
            self.place[v] = slice(self.size, self.size + prod(shape))
            self.size += prod(shape)
        limit(self.size, MAX_ENTRIES, "a Bayesian network", "entries in its tables")
        widths = np.array(
            [k for *rows, k in self.shape.values() for _ in range(prod(rows))], np.intp
        )
        self.first = widths.cumsum() - widths
        self.row = np.repeat(np.arange(len(widths)), widths)
        self.free = np.delete(np.arange(self.size), self.first)
        self._first_free = self.first - np.arange(len(widths))
        self._owner = np.repeat(np.arange(len(self.shape)), [*map(prod, self.shape.values())])
        self._rank = {v: i for i, v in enumerate(self.family)}

    def strata(self, v: Vertex) -> Iterator[dict[Vertex, State]]:
        """The states of the parents, for each row."""
        parents = self.family[v][:-1]
        return (
            dict(zip(parents, x, strict=True))
            for x in product(*map(self.states.__getitem__, parents))
        )

    @cached_property
    def events(self) -> list[tuple[Vertex, State, dict[Vertex, State]]]:
        """For each entry, the vertex, its state, and the states of its parents."""
        return [(v, s, x) for v, own in self.states.items() for x in self.strata(v) for s in own]

    def describe(self, entry: int) -> str:
        """An entry as a conditional probability."""
        v, s, given = self.events[entry]
        return f"P({show_event({v: s})}{' | ' * bool(given)}{show_event(given)})"

    def table(self, entries: Entries, v: Vertex) -> NDArray[Any]:
        """A view with an axis for each member of the family."""
        return entries[self.place[v]].reshape(self.shape[v])

    def factor(self, entries: Entries, v: Vertex) -> Factor:
        """A table, with the names of its axes."""
        return self.family[v], self.table(entries, v)

    def row_sums(self, entries: Entries) -> Entries:
        """For each entry, the sum of its row."""
        return np.asarray(np.add.reduceat(entries, self.first)[self.row])

    def filled(self, values: Sequence[Any] | NDArray[Any]) -> Entries:
        """All entries from the parameters: an array of floats, or a list in any arithmetic."""
        if not isinstance(values, np.ndarray):
            values = np.fromiter(values, object)
        entries = np.zeros(self.size, values.dtype)
        entries[self.free] = values
        entries[self.first] = 1 - np.add.reduceat(values, self._first_free)
        return entries

    def probabilities(self, values: Sequence[Any] | NDArray[Any]) -> Entries:
        """Like `filled`, for numbers that must be probabilities."""
        if (entries := self.filled(values)).min() > 1e-15:
            return entries
        if entries.dtype == float:  # rounding leaves this much of a first entry that is 0
            left = entries[self.first]
            entries[self.first[(left > -1e-12) & (left < 1e-15)]] = 0
        for i in sorted(np.flatnonzero(entries < 0), key=lambda i: i in self.first)[:1]:
            raise GraphoidError(
                f"these parameters make {self.describe(int(i))} = {entries[i]}: each is a "
                "probability, and those of one row may add up to at most 1"
            )
        return entries

    def whole(self, values: Sequence[Any]) -> Entries:
        """Like `probabilities`, for exact numbers, with each table scaled to whole numbers."""
        if {*map(type, values)} - {sympy.Rational, sympy.Integer, *map(type, _SINGLETONS)}:
            values = [sympy.Rational(exact(x)) for x in values]
        tops, bottoms = [x.p for x in values], [x.q for x in values]
        ends = np.bincount(self._owner[self.free]).cumsum().tolist()
        scales = np.array([lcm(*bottoms[a:b]) for a, b in pairwise([0, *ends])], object)
        scales = scales[self._owner]
        entries = self.filled(
            scales[self.free] // np.array(bottoms, object) * np.array(tops, object)
        )
        entries[self.first] += scales[self.first] - 1
        if entries.min() < 0:
            self.probabilities(values)
        return entries

    def read(self, tables: Mapping[Vertex, Any]) -> Entries:
        """Exact entries, from the tables as a reader types them."""
        if not isinstance(tables, Mapping):
            raise GraphoidError(f"expected a dictionary with a table for each vertex: {tables!r}")
        if missing := ordered(self.states.keys() - as_set(tables, self.states)):
            raise GraphoidError(f"no table is given for {missing[0]!r}")
        entries: list[Fraction] = []
        for v, (*parents, _) in self.family.items():
            typed = tables[v] if parents else {(): tables[v]}
            if not isinstance(typed, Mapping):
                raise GraphoidError(
                    f"the table of {v!r} must be a dictionary from the states of {parents} to rows"
                )
            named = self.states[parents[0]] if len(parents) == 1 else ()  # "01" may be a state
            rows = {
                (key,) if key in named else joint_state(key, len(parents)): row
                for key, row in typed.items()
            }
            if len(rows) < len(typed):
                raise GraphoidError(f"the table of {v!r} has two rows for one state of {parents}")
            for given in self.strata(v):
                where = f"the row of {v!r}" + f" given {show_event(given)}" * bool(given)
                row, size = rows.pop((*given.values(),), None), len(self.states[v])
                if row is None:
                    raise GraphoidError(
                        f"{where} is missing"
                        + f": a key lists the states of {parents}, in this order" * bool(parents)
                    )
                if not isinstance(row, list | tuple | np.ndarray) or len(row) != size:
                    raise GraphoidError(f"{where} must list {size} probabilities, not {row!r}")
                entries += [weight(x, where) for x in row]
                if (total := sum(entries[-size:])) != 1:
                    raise GraphoidError(f"{where} sums to {total}, not to 1")
            if rows:
                raise GraphoidError(f"the parents {parents} have no state {next(iter(rows))}")
        return np.array(entries, object)

    def asked(self, variables: Vertices, given: Event) -> tuple[Vertex, ...]:
        """The variables of a query, in the order listed."""
        names = distinct(
            ordered(variables) if isinstance(variables, set | frozenset) else variables
        )
        if not names:
            raise GraphoidError("a query needs a variable to ask about")
        for v in ordered(
            as_set(names, self.states, "variable") & positions_in(given, self.states).keys()
        ):
            raise GraphoidError(f"{v!r} is both asked about and given")
        return names

    def relevant(self, entries: Entries, names: Sequence[Vertex], given: Event) -> list[Vertex]:
        """The vertices whose tables a query needs.

        One that is no ancestor of a variable asked about or given sums to 1. Tables that the
        evidence cuts off from the question make a constant, which matters only if it may be 0.
        """
        needed, holders = {*(queue := [*names, *given])}, defaultdict[Vertex, list[Vertex]](list)
        for v in queue:
            for u in self.family[v]:
                holders[u].append(v)
                if u not in needed:
                    needed.add(u)
                    queue.append(u)
        if given:
            zeros = {self.graph.vertices[i] for i in self._owner[entries == 0].tolist()}
            needed = {*(queue := [*names, *zeros & needed])}
            for v in queue:
                for u in self.family[v]:
                    if u not in given:
                        queue += (more := [w for w in holders.pop(u, ()) if w not in needed])
                        needed.update(more)
        return sorted(needed, key=self._rank.__getitem__)

    def weights(
        self, entries: Entries, names: Sequence[Vertex], given: Event, tables: Iterable[Vertex]
    ) -> NDArray[Any]:
        """The product of some tables at the evidence, summed over all but some variables.

        The entries are `whole` numbers, or else floats, of which these are the logarithms.
        """
        fixed, factors = positions_in(given, self.states), list[Factor]()
        for v in tables:
            family, table = self.factor(entries, v)
            if not fixed.keys().isdisjoint(family):
                table = table[(*[fixed.get(u, slice(None)) for u in family], ...)]
                family = (*[u for u in family if u not in fixed],)
            factors.append((family, table))
        if entries.dtype == object:
            return eliminate(factors, names, WHOLE)
        with np.errstate(divide="ignore"):
            if (found := eliminate(factors, names, FLOATS)).max() > 1e-200:
                return np.asarray(np.log(found))  # what underflowed does not count
            return eliminate(
                [(own, np.asarray(np.log(t))) for own, t in factors], names, LOGARITHMS
            )

    def family_chances(self, entries: Entries) -> Entries:
        """For each of some floats, the probability of its family's states."""
        found = entries.copy()
        for v in self.graph.topological_order():
            if parents := self.family[v][:-1]:
                known = [self.factor(found, u) for u in parents if {*parents} <= {*self.family[u]}]
                chances = (
                    eliminate(known, parents, FLOATS)
                    if known
                    else np.exp(
                        self.weights(entries, parents, {}, self.relevant(entries, parents, {}))
                    )
                )
                self.table(found, v)[...] *= chances[..., None]
        return found

    def query(self, entries: Entries, variables: Vertices, given: Event) -> Answer:
        """The distribution of some variables given the evidence, in the entries' arithmetic."""
        names = self.asked(variables, given)
        weights = self.weights(entries, names, given, self.relevant(entries, names, given)).ravel()
        if weights.max() == (0 if (whole := entries.dtype == object) else -np.inf):
            shown = show_event(dict([*given.items()][:12])) + ", …" * (len(given) > 12)
            raise GraphoidError(f"cannot condition on {shown}: it has probability 0")
        weights = weights * Fraction(1) if whole else np.exp(weights - weights.max())
        keys = product(*map(self.states.__getitem__, names)) if names[1:] else self.states[names[0]]
        return dict(zip(keys, (weights / weights.sum()).tolist(), strict=True))
