from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy.special import roots_legendre
from support import example, example_graph, load, reference, statement

import graphoid as gd


def posterior(y, n):
    return gd.beta_binomial_posterior(pd.DataFrame({"n": n, "y": y}), "y", "n")


@pytest.mark.parametrize("name", ["rat-tumours", "exam-scores"])
def test_separations(name):
    given, facts = example(name)
    for text, holds in facts["d_separated"].items():
        assert bool(statement(text).holds_in(example_graph(given))) == holds


def test_the_hyperprior_is_improper():
    given, facts = example("rat-tumours")
    s = sympy.Symbol("s", positive=True)
    density = s * sympy.sympify(given["hyperprior"]).subs("b", s - sympy.Symbol("a"))
    assert str(density.integrate((s, 1, sympy.oo))) == facts["hyperprior_mass_where_sum_exceeds_1"]
    assert str(density.integrate((s, 0, 1))) == facts["hyperprior_mass_where_sum_below_1"]


def test_normal_posterior_conditions_the_joint_normal():
    given, facts = example("exam-scores")
    point = {"u": 2, "v": 3, "w": 5}
    edges = np.zeros((5, 5))
    edges[tuple(np.transpose(given["directed"]) - 1)] = 1
    paths = np.linalg.inv(np.eye(5) - edges)
    s = paths.T @ np.diag([point[name] for name in given["error_variances"]]) @ paths
    for fact, value in {
        "score_variance": s[3, 3],
        "score_covariance": s[3, 4],
        "weight_of_score_in_ability_given_mean": (s[1, 3] - s[0, 0]) / (s[3, 3] - s[0, 0]),
    }.items():
        assert value == pytest.approx(float(sympy.sympify(facts[fact]).subs(point)))
    gain, x = s[:3, 3:] @ np.linalg.inv(s[3:, 3:]), np.array([1, 12])
    found = gd.normal_posterior(x[:, None], 1, within=5, between=2, prior_mean=4, prior_variance=3)
    assert np.allclose([found.mean, *found.groups["mean"]], 4 + gain @ (x - 4))
    assert np.allclose([found.sd, *found.groups["sd"]], np.diag(s[:3] - gain @ s[3:]) ** 0.5)


@pytest.mark.parametrize(
    "bad", [{"within": 0}, {"between": "1"}, {"prior_variance": np.inf}, {"prior_mean": np.nan}]
)
def test_bad_variances(bad):
    known = {"within": 1, "between": 1, "prior_mean": 0, "prior_variance": 1}
    with pytest.raises(gd.GraphoidError, match=next(iter(bad))):
        gd.normal_posterior([[1]], 1, **known | bad)


def test_exact_variances_give_columns_of_floats():
    known = {"within": Fraction(1), "between": 1, "prior_mean": 0, "prior_variance": 1}
    assert (gd.normal_posterior([[2], [6]], 1, **known).groups.dtypes == "float64").all()


def test_rats():
    (case,) = reference("rat_tumours")
    found = gd.beta_binomial_posterior(load(case["data"]), "tumors", "rats")
    assert np.allclose(found.groups["mean"], case["posterior_means"], rtol=0, atol=2e-6)
    assert np.allclose(found.groups["sd"], case["posterior_sds"], rtol=0, atol=2e-6)
    assert found.mean == pytest.approx(case["posterior_mean_of_a_over_a_plus_b"], abs=2e-6)
    log_size = found.grid.weight @ np.log(found.grid.a + found.grid.b)
    assert log_size == pytest.approx(case["posterior_mean_of_log_a_plus_b"], abs=1e-4)


@pytest.mark.parametrize(
    ("y", "n"),
    [([1], [2]), ([0, 1, 9, 0], [9, 5, 9, 0]), ([5] * 8, [10] * 8), ([0, 0, 1], [40, 30, 50])],
)
def test_against_gauss_quadrature_over_all_hyperparameters(y, n):
    """The hyperprior is uniform in a / (a + b) and (a + b)^(-1/2) = r / (1 - r)."""
    nodes, weights = roots_legendre(300)
    mean, r = np.meshgrid((nodes + 1) / 2, (nodes + 1) / 2)
    s, mass = ((1 - r) / r) ** 2, np.outer(weights, weights) / (1 - r) ** 2
    for hits, size in zip(y, n, strict=True):
        for j in range(size):
            mass *= (mean * s + j if j < hits else (1 - mean) * s + j - hits) / (s + j)
    expected = [np.average((mean * s + k) / (s + m), weights=mass) for k, m in np.c_[y, n]]
    assert np.allclose(posterior(y, n).groups["mean"], expected, rtol=1e-5, atol=0)


@pytest.mark.parametrize(("a", "b", "size"), [(2, 2e5, 10**6), (0.05, 0.02, 30), (900, 90, 10**4)])
def test_recovers_hyperparameters_far_from_the_rats(a, b, size):
    rng = np.random.default_rng(0)
    grid = posterior(rng.binomial(size, rng.beta(a, b, 400)), size).grid
    assert np.allclose(grid.weight @ np.log(grid[["a", "b"]]), np.log([a, b]), atol=0.4)


def test_huge_equal_groups_are_pooled():
    found = posterior([3 * 10**7] * 10, 10**8)
    assert found.mean == pytest.approx(0.3, abs=1e-7)
    assert 1 < found.sd / (0.21 / 10**9) ** 0.5 < 1.2


@pytest.mark.parametrize(
    ("y", "n", "message"),
    [
        ([1, 5], 4, "row 1 has 5"),
        ([1, -1], 4, "holds -1"),
        ([1, 0.5], 4, "holds 0.5"),
        ([1, np.nan], 4, "'y' has a missing"),
        ([0, 0], 4, "improper"),
        ([0, 4], 4, "improper"),
        ([], [], "0 rows"),
        ([1] * 501, 4, "500 groups"),
        ([1], 10**10, "trials"),
    ],
)
def test_bad_counts(y, n, message):
    with pytest.raises(gd.GraphoidError, match=message):
        posterior(y, n)
