"""Hard data, put to every Gaussian fit and learner."""

import math
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from support import load

import graphoid as gd

MARKS = load("marks.csv")


def graph(kind, edges, names):
    return kind(edges(sorted(set(names))), vertices=set(names))


def complete(names):
    return combinations(names, 2)


# Each takes the names of the variables, and returns something to call with data.
METHODS = {
    "undirected": lambda names: gd.Gaussian(graph(gd.UG, complete, names)).fit,
    "directed": lambda names: gd.Gaussian(graph(gd.DAG, complete, names)).fit,
    "factor": lambda names: gd.FactorModel(sorted(set(names)), factors=1).fit,
    "pc": lambda names: gd.pc,
    "ges": lambda names: gd.ges,
    "gecs": lambda names: gd.gecs,
    "equal_variance": lambda names: gd.equal_variance,
    "lingam": lambda names: gd.lingam,
    "lasso": lambda names: lambda *data, **more: gd.graphical_lasso(*data, penalty=0.1, **more),
}


def every_method(*but):
    return pytest.mark.parametrize("method", [name for name in METHODS if name not in but])


def run(method, frame):
    return METHODS[method](frame.columns)(frame)


def outcome(method, frame):
    result = run(method, frame)
    if hasattr(result, "deviance"):
        return pytest.approx(result.deviance, rel=1e-6, abs=1e-6)
    return result.order if method == "lingam" else getattr(result, "graph", result)


@every_method()
@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (MARKS.assign(algebra=MARKS.algebra.where(MARKS.index != 7)), "'algebra'.*missing"),
        (
            MARKS.assign(algebra=MARKS.algebra.where(MARKS.index != 7, np.inf)),
            "'algebra'.*infinite",
        ),
        (MARKS.assign(k=0.1), "'k' is constant"),
        (MARKS.assign(name="text"), "'name' is not numeric"),
        (MARKS.set_axis([*"aabcd"], axis=1), "two columns are named 'a'"),
        (MARKS[:0], "0 rows"),
        (MARKS.cov(), "covariance="),
    ],
    ids=["missing", "infinite", "constant", "text", "twins", "empty", "covariance"],
)
def test_bad_columns_are_named(method, frame, message):
    with pytest.raises(gd.GraphoidError, match=message):
        run(method, frame)


@every_method("lasso")
@pytest.mark.parametrize("parts", [["mechanics", "vectors"], ["algebra"]])
def test_collinear_columns_are_named_in_any_order(method, parts):
    frame = MARKS.assign(total=MARKS[parts].sum(axis=1))
    for seed in range(3):
        with pytest.raises(gd.GraphoidError) as error:
            run(method, frame.sample(frac=1, axis=1, random_state=seed))
        assert {name for name in frame if repr(name) in str(error.value)} == {*parts, "total"}


@every_method("lasso")
def test_fewer_rows_than_columns(method):
    with pytest.raises(gd.GraphoidError, match="4 rows are too few for 6 columns"):
        run(method, load("sim_gaussian_p6.csv")[:4])


def test_sparse_models_and_the_lasso_need_few_rows():
    frame = load("sim_gaussian_p6.csv")[:4]
    for kind in (gd.UG, gd.DAG):
        fit = gd.Gaussian(graph(kind, pairwise, frame)).fit(frame)
        assert fit.deviance == math.inf and math.isfinite(fit.bic) and math.isnan(fit.p_value)
    assert np.linalg.eigvalsh(run("lasso", frame).concentration)[0] > 0


def test_too_few_rows_for_a_test():
    with pytest.raises(gd.GraphoidError, match="5"):
        gd.Sample(MARKS.iloc[:5, :4]).independent("mechanics", "vectors", ["algebra", "analysis"])


@every_method()
def test_badly_scaled_data_are_accepted_in_any_column_order(method):
    wine = load("wine_red.csv")
    assert outcome(method, wine) == outcome(method, wine.iloc[:, ::-1])


def rescaled(frame):
    return frame.assign(X1=frame.X1 / 1000, X3=frame.X3 * 1000) + 1000


@every_method("equal_variance", "gecs", "lasso")
def test_units_and_origin_do_not_matter(method):
    frame = load("sim_uniform_p6.csv" if method == "lingam" else "sim_gaussian_p6.csv")
    assert outcome(method, frame) == outcome(method, rescaled(frame))


@pytest.mark.parametrize("kind", [gd.UG, gd.DAG])
def test_units_matter_with_colors_only(kind):
    frame = load("sim_gaussian_p6.csv")
    for colors in ("", "X1 = X3"):
        model = gd.Gaussian(kind(pairwise(frame), colors=colors))
        same = model.fit(frame).deviance == pytest.approx(model.fit(rescaled(frame)).deviance)
        assert same == (not colors)


@pytest.mark.parametrize("method", ["equal_variance", "gecs", "lasso"])
def test_nothing_is_standardized_silently(method):
    frame = load("sim_gaussian_p6.csv")
    assert outcome(method, frame) != outcome(method, rescaled(frame))


@pytest.mark.parametrize("kind", [gd.UG, gd.DAG])
def test_columns_are_matched_by_name(kind):
    names = [*MARKS][::-1]
    model = gd.Gaussian(kind([*complete(names[:3]), *complete(names[2:])], vertices=names))
    assert model.fit(MARKS).deviance == pytest.approx(0.895712)
    s = MARKS.cov(ddof=0).iloc[::-1]
    assert model.fit(covariance=s, n=88).deviance == pytest.approx(0.895712)
    with pytest.raises(gd.GraphoidError, match="'algebra'; did you mean 'algbra'"):
        model.fit(MARKS.rename(columns={"algebra": "algbra"}))


@every_method("lingam")
@pytest.mark.parametrize(
    ("matrix", "n", "message"),
    [
        ([[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]], 50, "eigenvalue -0.8"),
        ([[1, 0.5, 0], [0.2, 1, 0], [0, 0, 1]], 50, "not symmetric"),
        (np.eye(3), None, "n="),
        (np.eye(3), 2.5, "whole number"),
    ],
)
def test_not_a_covariance(method, matrix, n, message):
    with pytest.raises(gd.GraphoidError, match=message):
        METHODS[method]("abc")(covariance=pd.DataFrame(matrix, [*"abc"], [*"abc"]), n=n)
