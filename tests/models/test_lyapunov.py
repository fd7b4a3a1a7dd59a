"""Digraphs and their Lyapunov models."""

import json
import pickle
from itertools import combinations, permutations

import numpy as np
import pytest
import sympy
from scipy.linalg import solve_discrete_lyapunov
from support import ROOT

import graphoid as gd
from graphoid.algebra.finite_field import jacobian_rank
from graphoid.graphs.drawing.picture import Picture
from graphoid.models.gaussian.covariance import CovarianceModel

DATA = json.loads((ROOT / "tests/data/inference.json").read_text())
TIED = "1 -> 1 -> 2 -> 3 -> 2", "1 = 3; 1->2 = 2->3"


def of(case):
    return gd.Lyapunov(gd.Digraph(edges=case["edges"], vertices=range(1, case["m"] + 1)))


def model(text, colors=()):
    return gd.Lyapunov(gd.Digraph(text, colors=colors))


@pytest.mark.parametrize("case", DATA["lyapunov_covariances"], ids=lambda c: str(c["edges"]))
def test_reference_covariances(case):
    m, expected = of(case), [*map(sympy.Rational, case["covariance"].values())]
    point = {t: sympy.Rational(case["parameters"][str(t)]) for t in m.parameters}
    sigma = m.distribution(point).matrix
    assert [sigma[i, j] for i in range(case["m"]) for j in range(i, case["m"])] == expected
    assert m.image([*point.values()]) == expected == [*m.parametrization(point).values()]


def test_reference_ideals():
    for case in DATA["lyapunov_ideals"]:
        m = of(case)
        assert (len(m.parameters), m.dimension) == (case["parameters"], case["dimension"])
        assert m.vanishing_ideal() == gd.Ideal(case["generators"], m.coordinates)


def test_on_three_vertices_only_missing_treks_constrain():
    for g in gd.Digraph.all(3):
        step = np.array([[(u, v) in g.edges for v in g.vertices] for u in g.vertices]) / 4
        sigma = solve_discrete_lyapunov(step.T, np.eye(3))
        zeros = sum(abs(sigma[pair]) < 1e-12 for pair in combinations(range(3), 2))
        assert gd.Lyapunov(g).dimension == 6 - zeros


@pytest.mark.parametrize("colors", ["1 = 2 = 3", "1->2 = 2->3", "1 = 2; 1->1 = 1->2"])
def test_colored_ideals_agree_with_plain_elimination(colors):
    m = model("1 -> 1 -> 2 -> 3", colors)
    assert m.dimension == jacobian_rank(m.image, len(m.parameters))
    assert m.vanishing_ideal() == gd.implicitize(m.parametrization)


@pytest.mark.parametrize("point", [(1, 0, 0), (-1.5, 1, 0), (0.5, 1, 0.5), (0.5, 2, -1)])
def test_an_unstable_matrix_is_refused(point):
    m = model("1 -> 1 -> 2 -> 1")
    values = dict(zip(m.parameters, [*point, 1, 1], strict=True))
    for attempt in (m.distribution, lambda values: m.sample(5, values)):
        with pytest.raises(gd.GraphoidError, match="not stable"):
            attempt(values)


def test_stability_is_no_bound_on_the_entries():
    m, point = model("1 -> 1 -> 2 -> 1"), {"l11": 1, "l12": 3, "l21": "-1/6", "w1": 1, "w2": 2}
    expected = solve_discrete_lyapunov(np.array([[1, 3], [-1 / 6, 0]]).T, np.diag([1, 2]))
    assert np.allclose(np.array(m.distribution(point).matrix, float), expected)
    assert np.allclose(m.sample(100_000, point, seed=0).cov(), expected, rtol=0.03)


def test_a_fit_recovers_the_parameters_up_to_sign():
    m = model(*TIED)
    truth = np.array([-0.6, 0.5, -0.3, 1, 2])
    fit = pickle.loads(pickle.dumps(m.fit(covariance=m.covariance_at(truth), n=500)))
    assert np.allclose(fit.estimates, truth * [-1, -1, -1, 1, 1], atol=1e-5)
    slow = np.linalg.inv(500 * CovarianceModel.information(m, truth))
    assert np.allclose(fit.standard_errors**2, slow.diagonal(), rtol=1e-3)


def test_fits_that_have_no_standard_errors():
    free = model("1 -> 1 -> 2").fit(covariance=[[2, 1], [1, 2]], n=50)
    outside = model("1 -> 1 -> 2 -> 3").fit(covariance=np.eye(3) * 1.2 - 0.2, n=50)
    assert free.deviance == 0 and outside.deviance > 0 and np.isnan(outside.p_value)
    assert not hasattr(free, "standard_errors") and not hasattr(outside, "standard_errors")


def test_the_inequalities_of_the_river():
    """They hold in the two orders that end at the right lake."""
    m = model("1 -> 1 -> 2 -> 3")
    for seed in range(20):
        sigma = np.array(m.distribution(m.random_parameters(seed=seed)).matrix, float)
        r = sigma / np.sqrt(np.outer(sigma.diagonal(), sigma.diagonal()))
        for i, j, k in permutations(range(3)):
            x, y, z = r[i, j], r[i, k], r[j, k]
            assert all(0 < t < 1 for t in (x * y / z, x * z / y, y * z / x**3)) == (k == 2)


def test_a_tie_is_tested_and_a_singular_point_refused():
    small, large = model("1 -> 1 -> 2 -> 3", "1->2 = 2->3"), model("1 -> 1 -> 2 -> 3")
    rows = small.sample(3000, {"l11": 0.7, "l12": 0.8, "w1": 1, "w2": 1, "w3": 1}, seed=0)
    fit = large.fit(rows)
    assert gd.compare(small.fit(rows), fit).df == 1
    with pytest.raises(gd.GraphoidError, match="limit does not hold"):
        gd.compare(model("1 -> 1 -> 2; 3").fit(rows), fit)


def test_a_digraph_is_a_value_but_no_source_of_independence():
    g = gd.Digraph(TIED[0], colors=TIED[1])
    assert g == eval(f"gd.{g!r}") == gd.Digraph.from_networkx(g.to_networkx())
    assert g.parents(1) == {1} and g.ancestors(2) == {1, 2, 3}
    assert gd.Digraph("1 -> 2") != gd.DAG("1 -> 2")
    for attempt in [
        lambda: g.separated(1, 3, 2),
        lambda: gd.markov_statements(g, "local"),
        lambda: gd.markov_statements(g, "pairwise"),
        lambda: gd.factorizes(gd.Table({"000": 1, "111": 1}), g),
        g.topological_order,
        lambda: gd.Gaussian(g),
        lambda: gd.Lyapunov(gd.DAG("1 -> 2")),
        lambda: gd.Digraph("1 -- 2"),
    ]:
        with pytest.raises(gd.GraphoidError):
            attempt()


def test_loops_and_opposite_arrows_are_drawn_apart():
    for g in [*gd.Digraph.all(2), gd.Digraph([(u, v) for u in "abcd" for v in "abcd"])]:
        routes = Picture(g).routes
        middles = [route[len(route) // 2] for route in routes.values()]
        assert len(routes) == len(g.edges)
        assert all(abs(a - b) > 5 for a, b in combinations(middles, 2))


def test_a_tied_cycle_with_a_loop_is_a_hypersurface_of_high_degree():
    m = model("1 -> 1 -> 2 -> 3 -> 1", "1 = 2 = 3")
    (f,) = m.vanishing_ideal().generators
    assert m.dimension == 5 and m.satisfies(f)
    assert [(g.as_poly().total_degree(), k) for g, k in sympy.factor_list(f)[1]] == [(17, 1)]


@pytest.mark.parametrize(
    ("text", "colors"),
    [
        ("1 -> 1 -> 2 -> 3 -> 2; 1 -> 3", "1 = 2 = 3; 1->1 = 1->2 = 3->2; 1->3 = 2->3"),
        ("1 -> 2 -> 3 -> 3 -> 1 -> 3", "2 = 3; 1->2 = 1->3 = 3->1 = 3->3"),
    ],
)
def test_elimination_with_few_guards_finds_what_interpolation_finds(text, colors):
    m = model(text, colors)
    interpolated = [f for degree in range(1, 9) for f in m.invariants(degree)]
    assert m.vanishing_ideal() == gd.Ideal(interpolated, m.coordinates)


def test_huge_coefficients_get_the_right_error():
    m, point = model("1 -> 1 -> 2"), {"l11": 0.5, "l12": 1, "w1": 1, "w2": 1}
    with pytest.raises(gd.GraphoidError, match="not stable"):
        m.distribution(point | {"l11": 10**400})
    with pytest.raises(gd.GraphoidError, match="too large for floats"):
        m.sample(5, point | {"l12": 1e200})
