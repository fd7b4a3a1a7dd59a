"""The EM algorithm: share each record among the hidden states, and take proportions again."""

from collections.abc import Iterable
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array

from graphoid.data import Counts, Floats
from graphoid.errors import ConvergenceError, limit
from graphoid.graphs import DAG
from graphoid.independence.contingency import tallied
from graphoid.labels import Vertex, ordered
from graphoid.models.discrete.conditionals import Layout
from graphoid.models.discrete.network_algebra import districts
from graphoid.models.starts import End, best_end

MAX_HIDDEN_STATES = 1_024
MAX_LOOKUPS = 30_000_000
MAX_STEPS, _EM_ROUNDS = 5_000, 30
_TIE = 1e-7
_SMALL = 1e-6
"""EM only creeps toward the boundary. An entry that ends below this is tried at 0."""


class Records:
    """Distinct records, and the entries that each may use, depending on the hidden states.

    A record's probability is a product with a sum for each district, and a last factor for all
    other vertices. A term of such a sum is a *case*. A *slot* is a vertex with states of the hidden
    members of its family, and `index` has its entry for each record.
    """

    def __init__(self, layout: Layout, data: Counts) -> None:
        self.layout, self.weights = layout, data.weights
        self.hidden = [v for v in layout.states if v not in data.variables]
        groups = districts(layout, self.hidden)
        groups += filter(None, [ordered(layout.states.keys() - {v for g in groups for v in g})])
        codes = dict(zip(data.variables, data.codes.T, strict=True))
        self._sums, index, used = list[slice](), list[NDArray[np.intp]](), list[NDArray[np.intp]]()
        for members in groups:
            joint = self._joint(members)
            cases = prod(len(layout.states[h]) for h in joint)
            if joint:
                lookups = cases * len(data.codes) * len(members)
                limit(
                    lookups, MAX_LOOKUPS, "EM", "triples of a record, a hidden state and a vertex"
                )
            slots = np.zeros((cases, len(members)), np.intp)
            for own, v in zip(slots.T, members, strict=True):
                family, local = layout.family[v], self._joint(layout.family[v])
                if local:
                    shape = [len(layout.states[h]) for h in local]
                    own += np.ravel_multi_index([joint[h] for h in local], shape)
                own += len(index)
                states = [local[u][:, None] if u in local else codes[u][None] for u in family]
                entry = np.ravel_multi_index(states, layout.shape[v]) + layout.place[v].start
                index += [*np.broadcast_to(entry, (len(entry), len(data.codes)))]
            self._sums.append(slice(len(used), len(used) + cases))
            used += [*slots]
        self.index, ends = np.array(index), np.cumsum([0, *map(len, used)])
        self._uses = csr_array((np.ones(ends[-1]), np.concatenate(used), ends))
        self._users = csr_array(self._uses.T)

    def _joint(self, vertices: Iterable[Vertex]) -> dict[Vertex, NDArray[np.intp]]:
        """The state of each hidden one of these, in each of their joint states."""
        shape = {h: len(self.layout.states[h]) for h in vertices if h in self.hidden}
        limit(size := prod(shape.values()), MAX_HIDDEN_STATES, "EM", "linked hidden states")
        return dict(zip(shape, np.indices([*shape.values()]).reshape(-1, size), strict=True))

    def posterior(self, entries: Floats) -> tuple[Floats, Floats]:
        """Each record's log-probability, and the chance of each case given the record."""
        shares = self._uses @ np.log(np.maximum(entries, 1e-300))[self.index]
        logs = np.zeros(len(self.weights))
        for own in map(shares.__getitem__, self._sums):
            own[:] = np.exp(own - (top := own.max(axis=0)))
            own /= (total := own.sum(axis=0))
            logs += top + np.log(total)
        return logs, shares

    def possible(self, entries: Floats) -> NDArray[np.bool_]:
        """Whether each record has a positive probability."""
        zeros = self._uses @ (entries == 0)[self.index]
        return np.asarray(np.all([zeros[own].min(axis=0) == 0 for own in self._sums], axis=0))

    def expected(self, shares: Floats) -> Floats:
        """The count of each entry, when the records are shared out so."""
        weights = (self._users @ shares * self.weights).ravel()
        return np.asarray(np.bincount(self.index.ravel(), weights, self.layout.size), float)

    def proportions(self, counts: Floats) -> Floats:
        """The rows, normalized. An empty one becomes uniform."""
        counts = counts + (self.layout.row_sums(counts) == 0)
        return np.asarray(counts / self.layout.row_sums(counts))

    def step(self, entries: Floats) -> tuple[float, Floats]:
        """The log-likelihood for each row of data, and the entries after one step of EM."""
        logs, shares = self.posterior(entries)
        return logs @ self.weights / self.weights.sum(), self.proportions(self.expected(shares))

    def scores(self, entries: Floats) -> Floats:
        """The derivatives of each record's log-probability by the logarithms of the entries.

        A row is taken to be normalized after the change, which leaves it one direction too many.
        """
        shares, found = self.posterior(entries)[1], np.zeros((self.layout.size, len(self.weights)))
        found[self.index, np.arange(len(self.weights))] = self._users @ shares
        return np.asarray((found - entries[:, None] * self.layout.row_sums(found)).T)


def climb(records: Records, entries: Floats) -> tuple[float, Floats, bool]:
    """Some rounds of EM, with a leap after every two steps if the leap raises the likelihood.

    The leap follows the parabola through three points, as far as their steps, shrinking
    geometrically, would take it. It is made in square roots, so no entry can become negative.
    """
    reach = 4.0
    for _ in range(_EM_ROUNDS):
        start, once = records.step(entries)
        height, twice = records.step(once)
        first, second, third = np.sqrt([entries, once, twice])
        speed, bend = second - first, third - 2 * second + first
        if speed @ speed < 1e-18 or height - start < 1e-14:
            return height, twice, True
        length = min(reach, max(1, np.sqrt(speed @ speed / max(bend @ bend, 1e-300))))
        leap = records.proportions((first + 2 * length * speed + length**2 * bend) ** 2)
        landed = records.step(leap)[1]
        reached, further = records.step(landed)
        entries = further if reached >= height else twice
        reach = max(reach, 4 * length) if reached >= height else max(2, length / 4)
    return _finish(records, entries)


def _finish(records: Records, entries: Floats) -> tuple[float, Floats, bool]:
    """L-BFGS in the square roots, for the flat ridges and the boundaries at which EM creeps."""
    n, sums = records.weights.sum(), records.layout.row_sums

    def loss(roots: Floats) -> tuple[float, Floats]:
        logs, shares = records.posterior(at := records.proportions(roots**2))
        counts = records.expected(shares)
        slope = 2 * (counts - at * sums(counts)) / np.where(at > 1e-200, roots, np.inf)
        return -logs @ records.weights / n, -slope / n

    options: Any = {"maxiter": MAX_STEPS, "ftol": 1e-15, "gtol": 1e-10, "maxcor": 30}
    end = minimize(loss, np.sqrt(entries), jac=True, method="L-BFGS-B", options=options)
    return *records.step(records.proportions(end.x**2)), end.status != 1


def maximize(records: Records, data: Counts) -> tuple[Floats, list[str]]:
    """The best entries, and notes. Each district is fitted alone, its other parents as sources."""
    layout, notes = records.layout, dict[str, None]()
    entries = records.step(np.ones(layout.size))[1]
    for members in districts(layout, records.hidden):
        arrows = [(u, v) for v in members for u in layout.family[v][:-1]]
        own = Layout(DAG(arrows, vertices={*members, *(u for u, _ in arrows)}), layout.states)
        if not (seen := [i for i, v in enumerate(data.variables) if v in own.states]):
            continue
        variables = (*(data.variables[i] for i in seen),)
        states = (*map(own.states.__getitem__, variables),)
        part = tallied(Counts(variables, states, data.codes[:, seen], data.weights))
        best, found = _best(Records(own, part))
        notes |= dict.fromkeys(found)
        for v in members:
            entries[layout.place[v]] = best[own.place[v]]
    return entries, [*notes]


def _best(records: Records) -> tuple[Floats, list[str]]:
    """The best entries of one district from many starts, and notes."""
    chances = records.weights / records.weights.sum()
    saturated = float(chances @ np.log(chances))  # no log-likelihood a row exceeds this

    def end(start: Floats) -> End:
        height, entries, converged = climb(records, start)
        return End(2 * (saturated - height), _relabeled(records, entries), converged)

    def scatter(rng: np.random.RandomState, _: Floats) -> Floats:
        return records.proportions(rng.exponential(size=records.layout.size) + 0.05)

    # Beyond plain classes, a perfect fit can have rivals, as by relabeling in one stratum alone.
    plain = all([tail] == records.hidden for tail, _ in records.layout.graph.edges)
    best, notes = best_end(
        end, [], scatter, np.ones(records.layout.size), identified=plain, tie=_TIE
    )
    if not best.converged:
        raise ConvergenceError(f"EM did not converge in {MAX_STEPS:,} steps: try fewer states")
    height, on_boundary, _ = climb(
        records, records.proportions(best.values * (best.values > _SMALL))
    )
    if 2 * (saturated - height) < best.misfit + _TIE:
        return on_boundary * (on_boundary > 1e-100), notes
    return best.values, notes


def _relabeled(records: Records, entries: Floats) -> Floats:
    """Number each hidden vertex's states by falling probability, then by the records they take."""
    layout, entries = records.layout, entries.copy()
    shape = [len(layout.states[h]) for h in records.hidden]
    shares = records.posterior(entries)[1][: prod(shape)] * records.weights / records.weights.sum()
    moments = shares @ np.vander(np.linspace(1, 0, len(records.weights)), 3)
    joint = moments.reshape(*shape, -1)
    for i, h in enumerate(records.hidden):
        own = np.moveaxis(joint, i, 0).reshape(joint.shape[i], -1, 3).sum(axis=1)
        order = np.lexsort(-own.T.round(4))
        for v, family in layout.family.items():
            if h in family:
                table = layout.table(entries, v)
                table[:] = table.take(order, family.index(h))
    return entries
