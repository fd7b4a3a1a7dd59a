"""The maximum likelihood fit of a Bayesian network: proportions, or EM if a vertex is hidden."""

from dataclasses import dataclass
from math import prod
from typing import Any, cast

import numpy as np
import pandas as pd
from scipy.linalg import orth

from graphoid.data import Counts, Floats
from graphoid.errors import GraphoidError
from graphoid.independence.contingency import tallied
from graphoid.independence.table import Event, show_event
from graphoid.labels import Vertex, Vertices, as_set
from graphoid.models.discrete.conditionals import Answer, Layout
from graphoid.models.discrete.deviance import null_moments, ratio_moments
from graphoid.models.discrete.em import Records, maximize
from graphoid.models.discrete.tables import TableFit
from graphoid.models.discrete.toric import MAX_CELLS
from graphoid.models.fit import Fit, Null
from graphoid.models.information import of_table
from graphoid.models.model import Model
from graphoid.models.starts import NOT_UNIQUE

MAX_ENTRIES_FOR_TEST = 2_048


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class NetworkFit(TableFit):
    """A fitted network, which shows its tables and answers queries in the states of the data.

    Past 16,384 cells, `observed` and `fitted` list only those that occur, and there is no p-value.
    With hidden vertices, the information is then estimated by the mean over the observations.
    """

    layout: Layout
    entries: Floats
    """NaN in the row of an empty stratum."""

    def table(self, vertex: Vertex) -> pd.DataFrame:
        """The conditional table of a vertex, with a row for each state of its parents.

        >>> fit = gd.BayesianNetwork(gd.DAG("gender -> admit")).fit(gd.dataset("ucb_admissions"))
        >>> fit.table("admit")["Admitted"].round(3).to_dict()
        {'Female': 0.304, 'Male': 0.445}
        """
        (v,) = as_set([vertex], self.layout.states)
        *parents, _ = self.layout.family[v]
        index = pd.DataFrame(self.layout.strata(v)).set_index(parents).index if parents else [""]
        rows = self.layout.table(self.entries, v).reshape(len(index), -1)
        return pd.DataFrame(rows, index, pd.Index(self.layout.states[v], name=v), copy=True)

    def query(self, variables: Vertices, *, given: Event | None = None) -> Answer:
        """As the model's `query`, at the estimates.

        >>> fit = gd.BayesianNetwork(gd.DAG("gender -> admit")).fit(gd.dataset("ucb_admissions"))
        >>> round(fit.query("gender", given={"admit": "Admitted"})["Female"], 3)
        0.317
        """
        layout, event, empty = self.layout, {} if given is None else given, np.isnan(self.entries)
        uniform = np.where(empty, 1 / layout.row_sums(np.ones(layout.size)), self.entries)
        answer = layout.query(uniform, variables, event)
        if empty.any():  # the answer needs an empty row if it loses weight without it
            names = layout.asked(variables, event)
            tables = layout.relevant(uniform * ~empty, names, event)
            whole, known = (
                layout.weights(x, names, event, tables) for x in (uniform, uniform * ~empty)
            )
            if not np.allclose(whole, known, rtol=0, atol=1e-12):
                raise GraphoidError(
                    f"this query needs a row that has no estimate, as {_empty(layout, empty)}: "
                    "remove an edge, merge states, or collect more data"
                )
        return answer

    def null_within(self, large: TableFit) -> Null:
        if not isinstance(large, NetworkFit) or _hides(self) or _hides(large):
            return super().null_within(large)
        excess = self._excess(large.layout) - self._excess(self.layout)
        return ratio_moments(excess, large.dimension - self.dimension)

    def _excess(self, other: Layout) -> float:
        """Bartlett's term for a network that holds this fit. Each row is a multinomial."""
        total = 0.0
        for family in other.family.values():
            tables = self.layout.relevant(self.entries, family, {})
            counts = self.n * np.exp(self.layout.weights(self.entries, family, {}, tables))
            total += (1 / counts).sum() - (1 / counts.sum(axis=-1)).sum()
        return total / 6

    def _information(self, model: Model) -> Floats:
        layout, index = self.layout, cast("pd.MultiIndex", self.observed.index)
        if not _hides(self) or len(index) == prod(index.levshape):
            return super()._information(model)
        states = (*(layout.states[v] for v in model.variables),)
        seen = Counts(
            model.variables, states, np.column_stack(index.codes), np.asarray(self.observed, float)
        )
        scores = Records(layout, seen).scores(self.entries) / self.entries
        scores = (scores - scores[:, layout.first[layout.row]])[:, layout.free]
        return of_table(seen.weights / self.n, scores.T)

    __repr__ = Fit.__repr__


def _hides(fit: NetworkFit) -> bool:
    return fit.observed.index.nlevels < len(fit.layout.states)


def fit_network(model: Model, layout: Layout, data: Counts, notes: list[str]) -> NetworkFit:
    """The layout has the states as the data name and number them."""
    records = Records(layout, data := tallied(data))
    for v, states, codes in zip(data.variables, data.states, data.codes.T, strict=True):
        if (unseen := {*range(len(states))} - {*codes}) and (below := layout.graph.children(v)):
            raise GraphoidError(
                f"the stratum {show_event({v: states[min(unseen)]})} is empty, so no probability "
                f"of {min(below, key=str)!r} given it can be estimated: leave that state out of "
                "levels=, drop a variable that never varies, or collect more data"
            )
    n, dimension = data.weights.sum(), model.dimension
    saturated = float(data.weights @ np.log(data.weights / n))
    entries, found = maximize(records, data)
    notes = [*notes, *found]
    if dimension < len(model.parameters) and NOT_UNIQUE not in found:
        notes.append(NOT_UNIQUE)
    logs, shares = records.posterior(entries)
    empty = layout.row_sums(records.expected(shares)) < 1e-100  # EM leaves 1e-300 for 0
    irregular = ""
    if empty.any():
        irregular = f"{_empty(layout, empty)}, and has no estimate"
    elif not entries.all():
        irregular = f"{layout.describe(int(entries.argmin()))} is 0, which is on the boundary"
    notes = [*notes, *[f"{irregular[:1].upper()}{irregular[1:]}."] * bool(irregular)]
    values = zip(model.parameters, entries[layout.free].tolist(), empty[layout.free], strict=True)
    test = _test(records, data, entries, empty, dimension, irregular)
    if unknown := int(test["fitted"].isna().sum()):
        notes.append(f"{unknown} fitted counts need such a row, and are NaN.")
    notes += ["the p-value is corrected for small counts"] * bool(test.get("null"))
    likelihood = float(data.weights @ logs)
    return NetworkFit(
        parameters={t.name: x for t, x, absent in values if not absent},
        n=int(n),
        dimension=dimension,
        log_likelihood=likelihood,
        deviance=max(0.0, 2 * (saturated - likelihood)),
        notes=tuple(notes),
        model=model,
        irregular=irregular,
        unidentified="other values fit equally well" * (NOT_UNIQUE in notes),
        layout=layout,
        entries=np.where(empty, np.nan, entries),
        **test,
    )


def _empty(layout: Layout, empty: Any) -> str:
    v, _, given = layout.events[int(empty.argmax())]
    more = int(empty[layout.first].sum()) - 1
    return f"the stratum {show_event(given)} of {v!r} is empty" + f" (like {more} more)" * bool(
        more
    )


def _test(
    records: Records, data: Counts, entries: Floats, empty: Any, dimension: int, irregular: str
) -> dict[str, Any]:
    """The observed and fitted counts, and what is known about the law of their deviance."""
    layout, shape, n = records.layout, [*map(len, data.states)], data.weights.sum()
    cells = prod(shape)
    if cells <= MAX_CELLS:
        weights = np.bincount(np.ravel_multi_index([*data.codes.T], shape), data.weights, cells)
        data = data._replace(
            codes=np.indices(shape).reshape(-1, cells).T, weights=weights.astype(float)
        )
        records = Records(layout, data)
    index = pd.MultiIndex([*map(list, data.states)], [*data.codes.T], names=data.variables)
    possible = records.possible(entries)
    fitted = shown = n * np.exp(records.posterior(entries)[0]) * possible
    if empty.any():  # a count needs an empty row if it loses weight without it
        known = n * np.exp(records.posterior(entries * ~empty)[0]) * possible
        shown = np.where(np.isclose(known, fitted, rtol=1e-9, atol=0), fitted, np.nan)
    found: dict[str, Any] = {
        "observed": pd.Series(data.weights, index, name="observed"),
        "fitted": pd.Series(shown, index, name="fitted"),
        "df": cells - 1 - dimension,
    }
    if not found["df"] and not records.hidden:
        return found
    if cells > MAX_CELLS or layout.size > MAX_ENTRIES_FOR_TEST:
        return found | {"untested": "the whole table is too large for a test; compare the BIC"}
    if np.isnan(shown).any():
        return found | {"untested": "the law of the deviance depends on a row without an estimate"}
    if records.hidden and irregular:
        return found | {"untested": "the chi-squared limit fails on the boundary"}
    root = np.sqrt(fitted[possible, None])
    columns = np.column_stack([root, records.scores(entries)[possible] * root])
    basis = orth(columns / np.linalg.norm(columns, axis=0).clip(1e-9 * root.min()), 1e-8)
    if records.hidden and basis.shape[1] <= dimension:
        return found | {"untested": "the fit lies where the model is singular"}
    found["df"] = len(basis) - basis.shape[1]
    if found["df"]:
        found["null"], found["untested"] = null_moments(basis / root, fitted[possible])
    return found
