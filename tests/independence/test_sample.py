"""Tests of independence on data, against reference values, scipy and their own levels."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency, kstest
from support import load, reference

import graphoid as gd


@pytest.mark.parametrize("case", reference("fisher_z"))
def test_fisher(case):
    frame = load(case["data"])
    for sample in (gd.Sample(frame), gd.Sample(covariance=frame.cov(), n=len(frame))):
        verdict = sample.independent(case["x"], case["y"], case["given"])
        assert verdict.witness.p_value == pytest.approx(case["p_value"], rel=1e-5)
        assert verdict == (case["p_value"] > 0.01)


def test_p_values_for_sets_are_uniform_under_independence():
    rng, found = np.random.default_rng(0), []
    for _ in range(200):
        rows = rng.normal(size=(15, 5))
        rows[:, :4] += rows[:, 4:]
        rows[:, 1] += rows[:, 0]
        found.append(gd.Sample(rows).independent({1, 2}, {3, 4}, 5).witness.p_value)
    assert kstest(found, "uniform").pvalue > 0.05
    assert not gd.Sample(load("marks.csv")).independent("algebra", {"vectors", "analysis"})
    assert gd.Sample(rows).independent(1, ())


def test_g_squared_sums_over_strata_and_reads_frequency_tables():
    rows = pd.DataFrame(np.random.default_rng(1).integers(3, size=(400, 3)), columns=[*"abc"])
    rows = rows[(rows.a > 0) | (rows.c > 0)]
    strata = [
        chi2_contingency(pd.crosstab(part.a, part.b), correction=False, lambda_=0)
        for _, part in rows.groupby("c")
    ]
    for data in (rows, rows.value_counts().reset_index()):
        outcome = gd.Sample(data, discrete=True).independent("a", "b", "c").witness
        assert outcome.statistic == pytest.approx(sum(s.statistic for s in strata))
        assert outcome.df == sum(s.dof for s in strata) == 10


def test_zero_cells():
    table = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "count": [4, 0, 0, 4]})
    outcome = gd.Sample(table, discrete=True).independent("a", "b").witness
    assert outcome == (pytest.approx(11.0904, abs=1e-4), 1)


def test_refusals():
    marks = load("marks.csv")
    few = gd.Sample(np.random.default_rng(0).normal(size=(5, 4)))
    for ask, message in [
        (lambda: few.independent(1, 2, {3, 4}), "5 rows"),
        (lambda: few.independent(1, "z"), "'z'"),
        (lambda: gd.Sample(load("ucb_admissions.csv")), "not numeric"),
        (lambda: gd.Sample(marks / 7, discrete=True), "not discrete"),
        (lambda: gd.Sample(marks.assign(k=1), discrete=True), "'k' is constant"),
        (lambda: gd.Sample(marks, discrete=True).independent("algebra", "vectors"), "too few"),
        (lambda: gd.Sample(covariance=marks.cov(), n=88, discrete=True), "rows"),
        *((lambda a=a: gd.Sample(marks, a), "alpha") for a in (0, 1, 5, "0.1", np.nan, None)),
    ]:
        with pytest.raises(gd.GraphoidError, match=message):
            ask()
