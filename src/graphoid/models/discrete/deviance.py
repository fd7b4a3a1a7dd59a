"""The distribution of a table's deviance under the model, when counts are small.

With many cells of a few observations each, the chi-squared limit can reject a true model most of
the time. The cells are independent Poisson counts, conditioned on the margins. So the deviance's
mean and variance are sums over the cells, less what the margins explain.
"""

import numpy as np
from scipy.linalg import orth
from scipy.special import chdtri, gammaincc, gammaln, kl_div, xlogy

from graphoid.data import Floats
from graphoid.errors import GraphoidError

_LARGE = 30
"""Past this fitted count, a cell's moments near their limits like its reciprocal."""
_LEAST_VARIANCE = 10
"""A deviance of tiny counts that varies less takes too few values for any smooth law."""
_MOST_EXCESS = 0.25


def null_moments(matrix: Floats, fitted: Floats) -> tuple[tuple[float, float] | None, str]:
    """The mean and variance, or None if the limit will do; and why there is no test, if so.

    The logarithms of the positive fitted counts lie in the span of the independent columns.
    """
    root, df = np.sqrt(fitted), matrix.shape[0] - matrix.shape[1]
    basis = np.linalg.qr(matrix * root[:, None])[0]
    leverage = (basis**2).sum(axis=1)
    free = np.where(leverage < 1 - 1e-7, 1 - leverage, 0)  # these add up to df
    mean, variance, slope, curvature = _cell_moments(fitted)
    explained = basis @ (basis.T @ (slope / root)) / root
    center = float((mean - leverage * (curvature - explained) / 2) @ (free > 0))
    spread = float(free @ (variance - explained * (2 * slope - fitted * explained)))

    thin = free @ (fitted.round(6) < 3) > df / 5
    if (thin and spread < _LEAST_VARIANCE) or min(center, spread) <= 0:
        return None, "the counts are too small, so use gd.exact_test, or merge some states"
    if 0.005 < gammaincc(center**2 / spread, chdtri(df, 0.01) * center / spread) < 0.015:
        return None, ""
    # Small counts that the margins tie closely vary more than the expansion says. This allowance
    # is empirical: benchmarks/table_fits.py measures the level that results.
    return (center, spread + float(free @ (leverage * np.minimum(1, 2 / fitted)))), ""


def ratio_moments(excess: float, df: int) -> tuple[float, float] | None:
    """The same for the difference of two deviances, whose mean exceeds `df` by so much.

    To the order 1/n it is a multiple of a chi-squared variable. Counts so small that the multiple
    is far from 1 are refused.
    """
    multiple = 1 + excess / df
    if abs(multiple - 1) > _MOST_EXCESS:
        raise GraphoidError(
            "the chi-squared limit does not hold: the counts are too small, "
            "so merge some states or collect more data"
        )
    level = gammaincc(df / 2, chdtri(df, 0.05) / multiple / 2)
    return (multiple * df, 2 * multiple**2 * df) if level > 0.06 else None


def bartlett(scores: Floats, fitted: Floats) -> float:
    """By how much the mean of twice a log-linear model's gain on the truth exceeds its dimension.

    This is Bartlett's term, from the third and fourth cumulants of Poisson counts.
    """
    root = np.sqrt(fitted)[:, None]
    columns = np.vstack([np.ones(len(fitted)), scores]).T * root
    basis = orth(columns / np.linalg.norm(columns, axis=0).clip(1e-300)) / root
    own = (basis**2).sum(axis=1)
    cubes = 0.0
    for rows in np.array_split(np.arange(len(fitted)), 1 + len(fitted) // 256):
        shared = basis[rows] @ basis.T
        cubes += fitted[rows] @ (shared * shared * shared) @ fitted
    return float(cubes / 6 + (np.sum((fitted * own @ basis) ** 2) - fitted @ own**2) / 4)


def _cell_moments(fitted: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The mean and variance of each cell's deviance, and its covariances with r and r² / fitted.

    Here r is the Poisson count less its mean.
    """
    mu, count = np.minimum(fitted, _LARGE)[:, None], np.arange(3 * _LARGE)
    chance = np.exp(xlogy(count, mu) - mu - gammaln(count + 1))
    term = 2 * kl_div(count, mu)
    mean = (chance * term).sum(axis=1)
    term -= mean[:, None]
    others = ((chance * term * x).sum(axis=1) for x in (term, count - mu, (count - mu) ** 2 / mu))
    limits = np.array([[1], [2], [0], [2]])
    first, second, third, fourth = limits + (np.array([mean, *others]) - limits) * mu.T / fitted
    return first, second, third, fourth
