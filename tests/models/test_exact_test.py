"""The walk on a fiber, against a list of all its tables and against Fisher's test."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy.special import gammaln, kl_div
from scipy.stats import fisher_exact

import graphoid as gd
from graphoid.errors import ConvergenceError, TooLargeError

INDEPENDENCE, HOLLOW = gd.LogLinear([1, 2]), gd.LogLinear(combinations([1, 2, 3], 2))


def frame(table):
    cells = [(*cell, n) for cell, n in np.ndenumerate(np.array(table))]
    return pd.DataFrame(cells, columns=[*range(1, np.ndim(table) + 1), "count"])


def enumerated(model, table, statistic):
    """Fill the cells one at a time, with no moves."""
    fit = model.fit(frame(table))
    design, start, fitted = fit.model._design, np.ravel(table), fit.fitted.to_numpy()

    def fill(k, left):
        if left[~design[:, k:].any(axis=1)].any():
            return
        if k == len(start):
            yield ()
            return
        for n in range(min(left[i] // a for i, a in enumerate(design[:, k]) if a) + 1):
            yield from ((n, *rest) for rest in fill(k + 1, left - n * design[:, k]))

    tables = np.array([start, *fill(0, design @ start)])
    values = {
        "probability": lambda: gammaln(tables + 1),
        "deviance": lambda: kl_div(tables, fitted),
        "pearson": lambda: (tables - fitted) ** 2 / fitted,
    }[statistic]().sum(axis=1)
    weights = np.exp(-gammaln(tables[1:] + 1).sum(axis=1))
    return weights[values[1:] > values[0] - 1e-9].sum() / weights.sum()


SMALL = [[3, 0, 1], [0, 2, 1], [1, 0, 2]]
CASES = [
    *((INDEPENDENCE, SMALL, s) for s in ("probability", "deviance", "pearson")),
    (INDEPENDENCE, [[3, 0, 1], [0, 0, 0], [1, 2, 2]], "probability"),
    (HOLLOW, [[[2, 0, 0], [0, 1, 0], [0, 0, 1]], [[0, 1, 1], [1, 0, 1], [1, 1, 0]]], "probability"),
    (gd.LogLinear(gd.UG("1 -- 2 -- 3")), [[[2, 0], [1, 2]], [[0, 3], [2, 0]]], "deviance"),
    (
        gd.Ising(gd.UG("1 -- 2 -- 3", colors="1--2 = 2--3")),
        [[[2, 0], [1, 2]], [[0, 3], [2, 1]]],
        "pearson",
    ),
    (gd.Potts(gd.UG("1 -- 2")), [[1, 3, 0], [0, 1, 2], [2, 0, 1]], "probability"),
]


@pytest.mark.parametrize(("model", "table", "statistic"), CASES)
def test_against_enumeration(model, table, statistic):
    test = gd.exact_test(model, frame(table), statistic=statistic, steps=100_000, seed=0)
    assert abs(test.p_value - enumerated(model, table, statistic)) < 4 * test.standard_error < 0.04


@pytest.mark.parametrize(
    "table",
    [
        [[1, 9], [11, 3]],
        [[5, 5], [5, 5]],
        [[7, 2], [3, 6]],
        [[2_501_000, 2_499_500], [2_499_000, 2_500_500]],
    ],
)
def test_against_fisher(table):
    test = gd.exact_test(INDEPENDENCE, frame(table), seed=1)
    assert abs(test.p_value - fisher_exact(table).pvalue) < 4 * test.standard_error < 0.008


def test_the_error_is_that_of_repeated_runs():
    table = [[2, 0, 1, 0], [0, 2, 0, 0], [1, 0, 1, 1], [0, 1, 0, 1]]
    tests = [gd.exact_test(INDEPENDENCE, frame(table), steps=20_000, seed=s) for s in range(40)]
    spread, p = np.std([t.p_value for t in tests]), tests[0].p_value
    assert 0.7 < spread / np.mean([t.standard_error for t in tests]) < 1.3
    assert spread > 3 * np.sqrt(p * (1 - p) / 20_000)


def test_a_far_tail_is_small_but_not_zero():
    test = gd.exact_test(INDEPENDENCE, frame([[10**8, 5], [7, 10**8]]), seed=0)
    assert 0 < test.p_value < 1e-3 and test.standard_error > test.p_value / 2


@pytest.mark.parametrize(
    "table", [[[1, 0], [0, 10**7]], [[10**7, 1], [1, 0]], [[10**8, 3], [1, 2]]]
)
def test_rare_events_where_one_table_has_nearly_all_the_chance(table):
    test = gd.exact_test(INDEPENDENCE, frame(table), seed=0)
    assert abs(test.p_value - fisher_exact(table).pvalue) < 2 * test.standard_error < 0.001


def test_a_table_alone_in_its_fiber():
    for model, table in [
        (HOLLOW, [[[0, 3], [5, 2]], [[4, 6], [1, 0]]]),
        (gd.LogLinear([(1, 2)]), SMALL),
    ]:
        test = gd.exact_test(model, frame(table))
        assert (test.p_value, test.standard_error) == (1, 0) and "no other table" in repr(test)


def test_rows_and_counts_agree_and_the_fit_points_here():
    rows = pd.DataFrame(
        [("abc"[i], j) for i, j in product(range(3), repeat=2) for _ in range(SMALL[i][j])],
        columns=[1, 2],
    )
    named = frame(SMALL).rename(columns={"count": "n"})
    assert gd.exact_test(INDEPENDENCE, rows, steps=5000, seed=3) == gd.exact_test(
        INDEPENDENCE, named, count="n", steps=5000, seed=3
    )
    assert "gd.exact_test" in INDEPENDENCE.fit(rows).notes[-1]


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"steps": 1}, ConvergenceError, "too few"),
        ({"steps": 30}, ConvergenceError, "too few"),
        ({"steps": 0}, gd.GraphoidError, "positive"),
        ({"steps": 10**9}, TooLargeError, "limited"),
        ({"steps": 10**7, "seconds": 0.05}, TooLargeError, "seconds"),
        ({"statistic": "devience"}, gd.GraphoidError, "deviance"),
        ({"model": gd.Gaussian(gd.UG("1; 2"))}, gd.GraphoidError, "LogLinear"),
    ],
)
def test_bad_input(options, error, words):
    with pytest.raises(error, match=words):
        gd.exact_test(**{"model": INDEPENDENCE, "data": frame(SMALL), "seed": 0} | options)


@pytest.mark.parametrize(
    "table",
    [[[8, 2], [1, 5]], [[2, 0], [0, 2]], [[3, 1], [3, 1], [0, 9]], [[6, 3, 0], [2, 2, 4]]],
)
@pytest.mark.parametrize(
    "form", [list, np.array, lambda t: pd.DataFrame(t).rename(columns=lambda c: c + 1)]
)
def test_a_grid_of_counts_is_not_taken_for_observations(table, form):
    with pytest.raises(gd.GraphoidError, match="table of counts"):
        gd.exact_test(INDEPENDENCE, form(table))


def test_observations_with_large_states_are_no_grid():
    years = [[1990, 0]] * 3 + [[1990, 1], [2000, 0]] + [[2000, 1]] * 3
    assert gd.exact_test(INDEPENDENCE, years, seed=0).p_value == pytest.approx(34 / 70, abs=0.01)
    assert gd.exact_test(INDEPENDENCE, [[8, 2], [1, 5]], count=False, seed=0).p_value == 1
