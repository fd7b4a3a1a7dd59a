"""Exact tests of log-linear models, by a random walk on the tables with the observed margins."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import inf, lgamma, log, sqrt
from typing import Any, Unpack, cast

import numpy as np
from numpy.typing import NDArray

from graphoid.algebra.budget import Budget, Options, checkpoint
from graphoid.data import Count, Data, Floats, generator, sample_size
from graphoid.errors import ConvergenceError, GraphoidError, limit, unknown
from graphoid.models.discrete.toric import Toric

MAX_STEPS = 20_000_000
MAX_OBSERVATIONS = 10**10
_LENGTHS = [100_000 * 2**k for k in range(8)]
_WANTED_ERROR, _WANTED_DRAWS, _LEAST_DRAWS = 0.002, 1_000, 25
_CHUNK, _BATCHES = 20_000, 10_000

Term = Callable[[int, float], float]
"""What a cell adds to a statistic, given its count and its fitted count."""
_STATISTICS: dict[str, Term] = {
    "probability": lambda u, _: lgamma(u + 1),
    "deviance": lambda u, fitted: 2 * (u * log(u / fitted) - u + fitted if u else fitted),
    "pearson": lambda u, fitted: (u - fitted) ** 2 / fitted,
}


@dataclass(frozen=True, repr=False)
class ExactTest:
    """A `p_value`, and the `standard_error` that it has for being found by simulation.

    The `steps` of the walk are worth as much as `effective_draws` independent tables.
    """

    p_value: float
    standard_error: float
    steps: int
    effective_draws: float

    def __repr__(self) -> str:
        if not self.steps:
            return "p-value 1: no other table has these margins"
        return (
            f"p-value {self.p_value:.3g}, with a Monte Carlo error of {self.standard_error:.2g}\n"
            f"{self.steps:,} steps, worth about {float(f'{self.effective_draws:.2g}'):,.0f} "
            "independent tables"
        )


def exact_test(
    model: Toric,
    data: Data,
    *,
    count: Count = None,
    statistic: str = "probability",
    steps: int | None = None,
    seed: int | None = None,
    **options: Unpack[Options],
) -> ExactTest:
    """Test a log-linear, Ising or Potts model on a table, however small its counts.

    The p-value is the chance, given the margins that the model fits, of a table that is at least as
    extreme as the data: no more probable, as in Fisher's test, or with as large a
    `statistic="deviance"` or `"pearson"`. The data are read as by `model.fit`: a row is an
    observation, or a cell with its count. A grid of counts is refused.

    A Metropolis walk adds multiples of the moves in `model.markov_basis()`, and its first tenth is
    discarded. The data count as one more independent draw, so the p-value is never 0. The standard
    error allows for the correlation between steps. Without `steps=`, the walk goes on until that
    error is below 0.002 and it is worth 1,000 independent tables, or for 12.8 million steps. One
    that is worth fewer than 25 raises a `ConvergenceError`. The table may have 512 cells, and the
    call may take `seconds=60` and `megabytes=1500`.

    >>> cups = [[0, 0]] * 3 + [[0, 1], [1, 0]] + [[1, 1]] * 3
    >>> test = exact_test(gd.LogLinear([1, 2]), cups, seed=0)
    >>> abs(test.p_value - 34 / 70) < 3 * test.standard_error < 0.01
    True
    """
    if not isinstance(model, Toric):
        raise GraphoidError(f"an exact test needs a LogLinear, Ising or Potts model, not {model!r}")
    if not isinstance(statistic, str) or statistic not in _STATISTICS:
        raise unknown("statistic", statistic, _STATISTICS)
    if steps is not None:
        limit(steps := sample_size(steps, "steps"), MAX_STEPS, "an exact test", "steps")
    rng, budget = generator(seed), Budget(**options)
    fit = model.fit(data, count=count)
    limit(fit.n, MAX_OBSERVATIONS, "an exact test", "observations")
    table, fitted = np.asarray(fit.observed, np.int64), np.asarray(fit.fitted, np.float64)
    with budget.spending():
        moves = cast(Toric, fit.model).markov_basis().reshape(-1, len(table))
        moves = moves[~moves[:, fitted == 0].any(axis=1)]  # those cells are empty in every table
        if not ((moves <= table).all(axis=1) | (-moves <= table).all(axis=1)).any():
            return ExactTest(1.0, 0.0, 0, inf)
        walk, gains = _walk(table, fitted, moves, _STATISTICS[statistic], rng), list[Floats]()
        moved = 0
        for length in [steps] if steps else _LENGTHS:
            while len(gains) * _CHUNK < length:
                chunk, counted = next(walk)
                gains.append(chunk)
                moved += counted
            test = _summary(np.concatenate(gains)[:length], moved * length / len(gains) / _CHUNK)
            if test.standard_error < _WANTED_ERROR and test.effective_draws > _WANTED_DRAWS:
                break
    if test.effective_draws < _LEAST_DRAWS:
        raise ConvergenceError(
            f"{test.steps:,} steps are too few for this walk to forget its start: "
            "raise steps=, or merge some states"
        )
    return test


class _Memo(dict[int, float]):
    """A cell's term for each count, computed once."""

    def __init__(self, term: Term, fitted: float) -> None:
        self.term, self.fitted = term, fitted

    def __missing__(self, count: int) -> float:
        return self.setdefault(count, self.term(count, self.fitted))


def _walk(
    start: NDArray[np.int64],
    fitted: Floats,
    moves: NDArray[Any],
    term: Term,
    rng: np.random.Generator,
) -> Iterator[tuple[Floats, int]]:
    """Chunks of steps: how far each table's statistic exceeds the first's, and how many count.

    A table's chance is proportional to 1 / ∏ count!. The multiple of a move is symmetric about 0,
    and typically a standard deviation, so that large counts take no longer than small ones.

    A walk that seldom moves may be shut in a side valley, so only the steps that move count. But
    one move, or swaps between two observations, leave no such valleys. Then a walk that stays has
    found the likeliest table, and every step counts that proposes one without negative counts.
    """
    table, means = start.tolist(), fitted.tolist()
    listed, widths = list[list[tuple[int, int]]](), np.empty(len(moves))
    for k, move in enumerate(moves):
        checkpoint()
        cells = np.flatnonzero(move)
        listed.append([*zip(cells.tolist(), move[cells].tolist(), strict=True)])
        widths[k] = sum(m * m / means[i] for i, m in listed[k]) ** -0.5
    gain, level = 0.0, len(moves) == 1 or all(sum(abs(m) for _, m in own) == 4 for own in listed)
    while True:
        checkpoint()
        logs, terms = _Memo(_STATISTICS["probability"], 0), [_Memo(term, mean) for mean in means]
        chosen = rng.integers(len(moves), size=_CHUNK)
        jumps = (widths[chosen] * rng.standard_cauchy(_CHUNK)).clip(-1e11, 1e11)
        multiples = np.copysign(abs(jumps) // 1 + 1, jumps).astype(np.int64)
        allowances, gains, moved = rng.standard_exponential(_CHUNK), [], 0
        for k, times, allowance in zip(
            chosen.tolist(), multiples.tolist(), allowances.tolist(), strict=True
        ):
            for i, m in listed[k]:
                if (new := table[i] + times * m) < 0:
                    break
                allowance -= logs[new] - logs[table[i]]
            else:
                moved += level or allowance > 0
                if allowance > 0:
                    for i, m in listed[k]:
                        old = table[i]
                        table[i] = new = old + times * m
                        gain += terms[i][new] - terms[i][old]
            gains.append(gain)
        yield np.array(gains), moved


def _summary(gains: Floats, moved: float) -> ExactTest:
    kept = gains[len(gains) // 10 :]
    extreme = kept > -1e-7  # a tie counts, whatever the rounding
    share, own = float(extreme.mean()), _effective_draws(extreme)
    draws = min(_effective_draws(kept.round(6)), own, moved)
    if draws < 1:
        return ExactTest(1.0, 1.0, len(gains), draws)
    # A tail that the walk met only a few times has no visible correlation, so assume the worst.
    seen = min(share, 1 - share) * draws > _LEAST_DRAWS
    error = sqrt(share * (1 - share) / (own if seen else draws) + 1 / draws**2)
    return ExactTest((share * draws + 1) / (draws + 1), error, len(gains), draws)


def _effective_draws(values: NDArray[Any]) -> float:
    """The number of independent draws whose mean would vary as much, and at most their own number.

    The covariances of batch means are summed over the lags, in pairs, until a pair is negative.
    For a reversible chain only noise can make it so (Geyer's initial positive sequence).
    """
    if values.min() == values.max():
        return len(values)
    size = -(-len(values) // _BATCHES)
    means = values[len(values) % size :].reshape(-1, size).mean(axis=1)
    n = len(means)
    covariances = np.fft.irfft(abs(np.fft.rfft(means - means.mean(), 2 * n)) ** 2)[: n - n % 2] / n
    pairs = covariances.reshape(-1, 2).sum(axis=1)
    total = 2 * pairs[np.minimum.accumulate(pairs) > 0].sum() - covariances[0]
    return float(min(len(values), values.var() * n / total)) if total > 0 else len(values)
