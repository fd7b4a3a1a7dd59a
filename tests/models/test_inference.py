"""Standard errors and comparisons of fits, against references and independent routes."""

import json
import pickle

import numpy as np
import pytest
from scipy.stats import chi2
from support import ROOT

import graphoid as gd
from graphoid.models.gaussian.covariance import CovarianceModel
from graphoid.models.model import Model

CASES = json.loads((ROOT / "tests/data/inference.json").read_text())["standard_errors"]
MARKS, UCB = gd.dataset("marks"), gd.dataset("ucb_admissions")
TWO_WAY = [("admit", "dept"), ("dept", "gender"), ("admit", "gender")]
IV = gd.Gaussian(gd.MixedGraph("1 -> 2 -> 3; 2 <-> 3"))

CLASSES = gd.BayesianNetwork(gd.DAG([("h", v) for v in (1, 2, 3, 4)]), hidden=["h"])


def rows(model, n=500, seed=0):
    return model.sample(n, model.random_parameters(seed=seed), seed=seed)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_reference_standard_errors(case):
    kind = gd.DAG if "dag" in case["name"] else gd.UG
    fit = gd.Gaussian(kind(case["edges"], colors=case.get("colors", ()))).fit(MARKS)
    assert [*fit.standard_errors.index] == [*fit.parameters]
    expected = sorted(case["estimate_and_se"].values())
    found = sorted(zip(fit.parameters.values(), fit.standard_errors, strict=True))
    assert np.allclose(found, expected, rtol=1e-5)


def test_reference_table():
    small, large = (gd.LogLinear(g).fit(UCB) for g in (TWO_WAY[:2], TWO_WAY))
    ratio = large.standard_errors["t_admit_gender"] / large.parameters["t_admit_gender"]
    assert ratio == pytest.approx(0.08084646653236974)
    test = gd.compare(small, pickle.loads(pickle.dumps(large)))
    assert (test.statistic, test.df, test.p_value) == pytest.approx((1.53123145, 1, 0.21592772))


@pytest.mark.parametrize(
    "model",
    [
        gd.Gaussian(gd.UG("1 -- 2 -- 3 -- 4 -- 1", colors="1 = 3; 1--2 = 3--4")),
        gd.Gaussian(gd.DAG("3 -> 2 -> 1 <- 4", colors="1 = 3; 3->2 = 2->1")),
        IV,
        gd.FactorModel(5, factors=1),
        gd.Ising(gd.UG("1 -- 2 -- 3", colors="1--2 = 2--3")),
        gd.Potts(gd.UG("1 -- 2 -- 3"), 3),
        gd.BayesianNetwork(gd.DAG("1 -> 3 <- 2"), 2),
    ],
    ids=repr,
)
def test_each_family_agrees_with_the_derivatives_of_its_map(model):
    fit = model.fit(rows(model))
    if isinstance(model, CovarianceModel):
        information = CovarianceModel.information(model, fit.estimates)
    else:
        scores = Model.scores(model, fit.estimates)
        information = scores * fit.fitted.to_numpy() @ scores.T / fit.n
    assert np.allclose(fit.standard_errors**2, np.linalg.inv(fit.n * information).diagonal())


def test_standard_errors_follow_the_units():
    model, data = gd.Gaussian(gd.UG("1 -- 2 -- 3")), rows(IV)
    plain, scaled = (model.fit(d) for d in (data, data * [1e-8, 1, 1e9]))
    assert np.allclose(*(fit.standard_errors / fit.estimates for fit in (plain, scaled)))


def test_absent_with_a_reason():
    two, heywood = gd.FactorModel(7, factors=2), [[1, 0.8, 0.8], [0.8, 1, 0.5], [0.8, 0.5, 1]]
    star = gd.Gaussian(gd.MixedGraph("1 -> 2; 1 -> 3; 1 -> 4; 1 <-> 2; 1 <-> 3; 1 <-> 4"))
    twice = np.array([[5, 3, 3, 3], [3, 6, 1, 1], [3, 1, 6, 1], [3, 1, 1, 6]]) / 5
    for fit, reason in [
        (two.fit(rows(two, 5000)), "rotation"),
        (gd.FactorModel(3, factors=1).fit(covariance=heywood, n=99), "boundary"),
        (gd.LogLinear([(1, 2)]).fit(np.array([[0, 0], [0, 1], [1, 1]] * 9)), "boundary"),
        (star.fit(covariance=twice, n=99), "equally well|identifi"),
    ]:
        assert not hasattr(fit, "standard_errors")
        with pytest.raises(gd.GraphoidError, match=reason):
            _ = fit.standard_errors


def gaussian(text):
    kind = gd.MixedGraph if "<->" in text else gd.UG if "--" in text else gd.DAG
    return gd.Gaussian(kind(text))


@pytest.mark.parametrize(
    ("small", "large", "df"),
    [
        (gaussian("1 -> 2 -> 3; 4"), gaussian("1 -- 2 -- 3 -- 4 -- 1"), 2),
        (gaussian("1 -> 2 -> 3"), IV, 1),
        (gd.FactorModel(4, factors=1), gaussian("1 -- 2 -- 3 -- 4 -- 1 -- 3; 2 -- 4"), 2),
        (gd.Ising(gd.UG("1 -- 2 -- 3")), gd.LogLinear([(1, 2, 3)], levels=[1, 0]), 2),
        (gd.BayesianNetwork(gd.DAG("1 -> 2; 3")), gd.BayesianNetwork(gd.DAG("1 <- 2 -> 3")), 1),
        (gd.LogLinear([(1, 3), (2,)]), gd.BayesianNetwork(gd.DAG("1 -> 3 <- 2")), 2),
        (gd.Potts(gd.UG("1 -- 2 -- 3"), 3), gd.LogLinear([(1, 2), (2, 3)]), 6),
    ],
    ids=repr,
)
def test_nested_across_families(small, large, df):
    data = rows(small, 3000)
    a, b = small.fit(data), large.fit(data.iloc[::-1])
    test = gd.compare(a, b)
    assert test.df == df and test.statistic == pytest.approx(a.deviance - b.deviance)
    assert test.p_value == pytest.approx(chi2.sf(test.statistic, df))
    with pytest.raises(gd.GraphoidError, match="smaller first"):
        gd.compare(b, a)
    with pytest.raises(gd.GraphoidError, match="different data"):
        gd.compare(a, large.fit(rows(small, 3000, seed=1)))


@pytest.mark.parametrize(
    ("small", "large", "reason"),
    [
        (gaussian("1 -> 2 <- 3; 4"), gaussian("1 -- 2 -- 3 -- 4"), "not nested"),
        (gaussian("1 <-> 3; 2"), gaussian("1 -> 2 -> 3"), "not nested"),
        (gd.LogLinear([(1, 3), (2,)]), gd.LogLinear([(1, 2), (2, 3)]), "not nested"),
        (gd.FactorModel(6, factors=1), gd.FactorModel(6, factors=2), "limit does not hold"),
        (gaussian("1; 2; 3; 4"), gd.FactorModel(4, factors=1), "limit does not hold"),
        (gd.LogLinear([1, 2, 3, 4]), CLASSES, "limit does not hold"),
        (gaussian("1; 2 -> 3"), IV, "limit does not hold"),
    ],
    ids=repr,
)
def test_refusals(small, large, reason):
    data = rows(large, 3000)
    with pytest.raises(gd.GraphoidError, match=reason):
        gd.compare(small.fit(data), large.fit(data))
    with pytest.raises(gd.GraphoidError, match="expected a fit"):
        gd.compare(small, large)


@pytest.mark.parametrize("colors", ["1 = 2", "1--2 = 1--3", "1 = 2; 1--2 = 1--3 = 2--3"])
def test_a_model_that_only_overlaps_one_with_inequalities(colors):
    small = gd.Gaussian(gd.UG("1 -- 2 -- 3 -- 1", colors=colors))
    fits = (m.fit(covariance=1 + np.eye(3), n=100) for m in (small, gd.FactorModel(3, factors=1)))
    with pytest.raises(gd.GraphoidError, match="not nested"):
        gd.compare(*fits)


@pytest.mark.parametrize(
    ("small", "large", "df"),
    [("h -> 4", "h -> 4; 3 -> 4", 2), ("4", "h -> 4", 1)],
)
def test_hidden_classes_within_hidden_classes(small, large, df):
    answers = {v: {0: [0.8, 0.2], 1: [0.25, 0.75]} for v in (1, 2, 3, 4)}
    data = CLASSES.sample(4000, CLASSES.from_tables(answers | {"h": [0.6, 0.4]}), seed=1)
    graphs = (gd.DAG(f"h -> 1; h -> 2; h -> 3; {more}") for more in (small, large))
    a, b = (gd.BayesianNetwork(graph, hidden=["h"]).fit(data) for graph in graphs)
    test = gd.compare(a, b)
    assert test.df == df and test.statistic == pytest.approx(a.deviance - b.deviance)


def test_networks_that_order_their_states_differently():
    chain = gd.BayesianNetwork(gd.DAG("1 -> 2 -> 3"), ["b", "a"])
    fit = chain.fit(data := rows(chain, 3000))
    assert gd.compare(fit, gd.BayesianNetwork(gd.DAG("1 -> 2 -> 3 <- 1")).fit(data)).df == 2
    with pytest.raises(gd.GraphoidError, match=r"not nested: .* holds in the large one only"):
        gd.compare(fit, gd.BayesianNetwork(gd.DAG("1 -> 3 <- 2")).fit(data))


def test_classes_that_can_be_swapped_in_one_stratum_alone_are_not_identified():
    model = gd.BayesianNetwork(gd.DAG([*CLASSES.graph.edges, (1, 2), (1, 3), (1, 4)]), hidden="h")
    item = {(0, 0): [0.9, 0.1], (0, 1): [0.2, 0.8], (1, 0): [0.8, 0.2], (1, 1): [0.1, 0.9]}
    tables = {"h": [0.6, 0.4], 1: {0: [0.7, 0.3], 1: [0.4, 0.6]}, 2: item, 3: item, 4: item}
    fit = model.fit(model.sample(5000, model.from_tables(tables), seed=0))
    assert (fit.dimension, len(fit.parameters), round(fit.deviance, 3)) == (15, 15, 0)
    with pytest.raises(gd.GraphoidError, match="equally well"):
        _ = fit.standard_errors
