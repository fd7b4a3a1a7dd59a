"""The graphical lasso, against R, scikit-learn and its optimality conditions."""

import numpy as np
import pytest
from sklearn.covariance import graphical_lasso
from support import load, reference

import graphoid as gd
from graphoid.errors import ConvergenceError
from graphoid.learn import lasso


@pytest.mark.parametrize("case", reference("graphical_lasso"))
def test_matches_r(case):
    data, names, penalty = load(case["data"]), case["vertices"], case["penalty"]
    s = data.corr() + case["penalize_diagonal"] * penalty * np.eye(len(names))
    fit = gd.graphical_lasso(covariance=s, n=len(data), penalty=penalty)
    found = fit.concentration.loc[names, names].to_numpy()
    assert found == pytest.approx(np.array(case["concentration"]), abs=1e-5)
    assert len(fit.graph.edges) == case["edge_count"]


def test_path_has_the_convention_of_scikit_learn():
    marks = load("marks.csv").sort_index(axis=1)
    for fit in gd.graphical_lasso(marks, penalty=np.array([80, 10, 200])):
        s = marks.cov(ddof=0).to_numpy()
        expected = graphical_lasso(s, fit.penalty, tol=1e-8, enet_tol=1e-10)[1]
        assert fit.concentration.to_numpy() == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("s", "penalty", "fitted"),
    [
        ([[1, 0.6], [0.6, 1]], 0, 0.6),
        ([[1, 0.6], [0.6, 1]], 0.2, 0.4),
        ([[1, 0.6], [0.6, 1]], 0.6, 0),
        ([[1, 0.6], [0.6, 1]], 1e300, 0),
        ([[1, 1], [1, 1]], 0.2, 0.8),
        ([[9, 5.9], [5.9, 4]], 0.1, 5.8),
    ],
)
def test_two_variables(s, penalty, fitted):
    fit = gd.graphical_lasso(covariance=s, n=100, penalty=penalty)
    assert np.allclose(fit.covariance, [[s[0][0], fitted], [fitted, s[1][1]]])
    assert bool(fit.graph.edges) == bool(fitted) == bool(fit.concentration.loc[1, 2])


@pytest.mark.parametrize("penalty", [0.001, 0.05, 0.5])
@pytest.mark.parametrize("name", ["wide", "wine"])
def test_optimality_on_singular_and_badly_scaled_data(name, penalty):
    wide = np.random.default_rng(0).normal(size=(4, 12))
    rows = wide if name == "wide" else load("wine_red.csv").to_numpy()
    fit = gd.graphical_lasso(rows, penalty=penalty)
    k, s = fit.concentration.to_numpy(), np.cov(rows, rowvar=False, bias=True)
    pull = (np.linalg.inv(k) - s) / penalty
    signs = np.sign(k) - np.eye(len(k))
    assert np.linalg.eigvalsh(k)[0] > 0 and abs(pull).max() < 1 + 1e-4
    assert pull[k != 0] == pytest.approx(signs[k != 0], abs=1e-4)


def test_nothing_to_find():
    for size in (1, 3):
        fit = gd.graphical_lasso(covariance=np.eye(size), n=9, penalty=0.1)
        assert fit.graph == gd.UG(vertices=range(1, size + 1))


def test_refusals(monkeypatch):
    for penalty in (-1, np.nan, np.inf, "0.1", None, True, [0.1, -1]):
        with pytest.raises(gd.GraphoidError, match="a penalty is"):
            gd.graphical_lasso(load("marks.csv"), penalty=penalty)
    with pytest.raises(gd.GraphoidError, match="linearly dependent"):
        gd.graphical_lasso(covariance=np.ones((2, 2)), n=9, penalty=0)
    monkeypatch.setattr(lasso, "MAX_SWEEPS", 1)
    with pytest.raises(ConvergenceError):
        gd.graphical_lasso(load("marks.csv"), penalty=10)


def test_correlations_are_not_taken_for_rows():
    with pytest.raises(gd.GraphoidError, match="covariance="):
        gd.graphical_lasso(np.corrcoef(load("marks.csv").T), penalty=0.01)
