"""Maximum likelihood for a table of counts whose logarithm lies in the row space of a matrix."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import csr_array, hstack
from scipy.special import kl_div, xlogy

from graphoid.data import Floats
from graphoid.errors import ConvergenceError, limit
from graphoid.independence.states import State
from graphoid.labels import Vertex
from graphoid.models.discrete.deviance import bartlett, null_moments, ratio_moments
from graphoid.models.fit import Fit, Null
from graphoid.models.model import Model

MAX_STEPS, MAX_COMPARED_CELLS = 200, 16_384


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class TableFit(Fit):
    """A fit with its `observed` and `fitted` counts, indexed by the states of the variables.

    If some fitted counts are 0, the maximum lies on the boundary of the model, and `notes` say so.
    Then `df` counts only the other cells, and `parameters` has only those that these determine.
    """

    observed: "pd.Series[float]"
    fitted: "pd.Series[float]"

    @property
    def baseline(self) -> dict[Vertex, State]:
        """The state of each variable that has no factor of its own."""
        return dict(zip(self.fitted.index.names, self.fitted.index[0], strict=True))  # type: ignore[arg-type]

    def same_data(self, other: Fit) -> bool:
        if not isinstance(other, TableFit):
            return False
        mine, theirs = self.observed, other.observed
        return mine.index.names == theirs.index.names and mine.to_dict() == theirs.to_dict()

    def refit(self, model: Any, values: Floats) -> Any:
        assert self.model is not None
        cells = math.prod(self.observed.index.levshape)  # type: ignore[attr-defined]
        limit(cells, MAX_COMPARED_CELLS, "comparing fits", "cells", "compare their bic")
        rows, count = self.observed.index.to_frame(index=False), "expected count of the cell"
        rows[count] = np.rint(1e12 * np.array(self.model.image(values.tolist()), float))
        return model.fit(rows, count=count)

    def null_within(self, large: "TableFit") -> Null:
        assert self.model is not None and large.model is not None
        order = large.fitted.index.get_indexer(self.fitted.index)
        outer = large.model.scores(large.estimates)[:, order]
        inner, fitted = self.model.scores(self.estimates), np.asarray(self.fitted)
        excess = bartlett(outer, fitted) - bartlett(inner, fitted)
        return ratio_moments(excess, large.dimension - self.dimension)

    def __repr__(self) -> str:
        states = ", ".join(f"{v} = {s}" for v, s in self.baseline.items())
        if {*self.baseline.values()} == {0}:
            states = "the state 0"
        line = f"\nfactors are measured from {states}, the baseline" if self.parameters else ""
        return super().__repr__() + line

    def _noise(self) -> float:
        """A factor is positive, however small, so none prints as 0."""
        return 0.0


def fit_table(
    model: Model,
    design: NDArray[np.int64],
    observed: "pd.Series[float]",
    possible: NDArray[np.bool_],
    notes: list[str],
    logs: Floats | None = None,
) -> TableFit:
    """Fit the model whose design has a row of ones, then an independent row for each parameter.

    Cells that are not `possible` are known to have the fitted count 0. If a formula gives the
    `logs` of the scale and of the parameters, all other cells are known to have a positive one.
    """
    names = [*map(str, model.parameters)]
    counts, kept = np.asarray(observed, dtype=np.float64), possible.copy()
    if logs is None:
        kept[kept] = _support(design.T[kept].astype(np.float64), counts[kept])
    matrix, basis = design.T[kept].astype(np.float64), np.eye(len(design))
    if not kept.all():
        basis = _row_space(matrix)
        matrix = matrix @ basis
    estimates = _newton(matrix, counts[kept]) if logs is None else logs @ basis
    logs = basis @ estimates
    fitted = np.zeros(len(counts))
    fitted[kept] = np.exp(matrix @ estimates)
    determined = np.isclose((basis**2).sum(axis=1), 1, rtol=0, atol=1e-9)
    if not kept.all():
        notes = [
            *notes,
            f"boundary fit: {(~kept).sum()} of {len(kept)} fitted counts are 0; df leaves them out",
            f"{(~determined[1:]).sum()} of {len(names)} parameters have no estimate",
        ]
    n, df = int(counts.sum()), int(kept.sum()) - basis.shape[1]
    null, untested = null_moments(matrix, fitted[kept]) if df else (None, "")
    if null:
        notes = [*notes, "the p-value is corrected for small counts"]
    return TableFit(
        parameters={t: float(np.exp(logs[i])) for i, t in enumerate(names, 1) if determined[i]},
        n=n,
        dimension=len(names),
        log_likelihood=float(xlogy(counts, fitted / n).sum()),
        deviance=max(0.0, 2 * float(kl_div(counts, fitted).sum())) if df else 0.0,
        df=df,
        notes=tuple(notes),
        null=null,
        untested=untested,
        model=model,
        irregular="" if kept.all() else "some fitted counts are 0, which is on the boundary",
        observed=observed,
        fitted=pd.Series(fitted, observed.index, name="fitted"),
    )


def _row_space(matrix: Floats) -> Floats:
    """An orthonormal basis, as columns, for the span of the rows."""
    values, vectors = np.linalg.eigh(matrix.T @ matrix)
    return np.asarray(vectors[:, values > 1e-12 * values[-1]])


def _support(matrix: Floats, counts: Floats) -> NDArray[np.bool_]:
    """The cells with a positive fitted count.

    They are those that some table with the same margins fills. So look for a change that keeps the
    margins and lowers no empty cell. Changes add up and scale, so one of them raises by at least 1
    every empty cell that any can raise. A linear program maximizes the sum of these first units.
    """
    kept, empty = counts > 0, matrix[counts == 0]
    # The observed cells can make up for any change of the margins in the span of their own rows.
    if not len(empty) or _row_space(matrix[kept]).shape[1] == _row_space(matrix).shape[1]:
        return np.ones(len(counts), dtype=bool)
    rows, size = csr_array(matrix.T), len(empty)
    changes = hstack([rows[:, ~kept], rows[:, ~kept], rows[:, kept]])  # first units, further, seen
    lengths = [size, size, len(counts) - size]
    bounds = Bounds(np.repeat([0, 0, -np.inf], lengths), np.repeat([1, np.inf, np.inf], lengths))
    best = milp(
        np.repeat([-1, 0, 0], lengths), constraints=LinearConstraint(changes, 0, 0), bounds=bounds
    )
    if not best.success:
        raise ConvergenceError(f"the search for empty cells failed: {best.message}")
    kept[~kept] = best.x[:size] > 0.5
    return kept


def _newton(matrix: Floats, counts: Floats) -> Floats:
    """Solve the likelihood equations for b, where the fitted counts are exp(matrix @ b)."""

    def solve(weights: Floats, right: Floats) -> Floats:
        scaled = matrix * np.sqrt(weights)[:, None]
        return np.asarray(np.linalg.solve(scaled.T @ scaled, matrix.T @ right))

    b = solve(np.ones(len(counts)), np.log(counts + 0.5))
    for _ in range(MAX_STEPS):
        fitted = np.exp(matrix @ b)
        try:
            step = solve(fitted, counts - fitted)
        except np.linalg.LinAlgError:
            break
        change = matrix @ step
        if abs(change).max() < 1e-6:
            return b + step
        # No count may grow more than e-fold, which makes every step raise the likelihood.
        b = b + step / max(1, change.max())
    raise ConvergenceError(f"the fit did not converge within {MAX_STEPS} Newton steps")
