"""The constraints of every kind of model, against reference ideals and against elimination."""

import pickle
from collections import Counter
from random import Random

import pytest
import sympy
from ideal_cases import cases, model_of
from support import needs, random_dag

import graphoid as gd
from graphoid.algebra.interpolation import Interpolation
from graphoid.errors import TooLargeError

IDEALS, LADDER = cases("ideals"), cases("ladder")


def degrees(polynomials):
    return dict(Counter(str(sympy.total_degree(f)) for f in polynomials))


def as_map(case):
    if case["family"] == "parametric":
        return case["model"]["map"]
    loads = case["model"]["factors"]
    return {
        s: " + ".join(
            [
                f"a{k}_{s[1]}*a{k}_{s[2]}"
                for k, on in enumerate(loads)
                if {*map(int, s[1:])} <= {*on}
            ]
            + [f"d{s[1]}" if s[1] == s[2] else "0"]
        )
        for s in case["variables"]
    }


@pytest.mark.parametrize("case", IDEALS.values(), ids=IDEALS)
def test_reference_ideal(case):
    model, counts = model_of(case), dict(case["generators_by_degree"])
    ideal = model.vanishing_ideal() if model else gd.implicitize(as_map(case))
    extra = [" + ".join(case["variables"]) + " - 1"] * (case["family"] == "loglinear")
    counts |= {"1": 1} if extra else {}
    assert degrees(ideal.generators) == counts
    assert ideal.dimension == case["dimension"] - len(extra)
    if case["generators"] is not None:
        assert ideal == gd.Ideal(case["generators"] + extra)
    if model:
        assert model.dimension == ideal.dimension
        top = max(map(int, counts), default=1)
        interpolated = [f for degree in range(1, top + 1) for f in model.invariants(degree)]
        assert degrees(interpolated) == counts and all(f in ideal for f in interpolated)


@pytest.mark.parametrize("name", sorted(LADDER.keys() - IDEALS.keys()))
def test_the_larger_cases(name):
    model = model_of(LADDER[name])
    generators = model.vanishing_ideal(seconds=300).generators
    assert degrees(generators) == LADDER[name]["generators_by_degree"]
    assert model.satisfies(sum((i + 1) * f for i, f in enumerate(generators)))


def colored(seed):
    rng, g = Random(seed), random_dag(seed, 3 + seed % 2, 0.6)
    colors = [rng.sample(g.vertices, rng.randint(1, 2)), rng.sample(g.edges, min(2, len(g.edges)))]
    return (gd.UG if seed % 4 == 0 else gd.DAG)(g.edges, vertices=g.vertices, colors=colors)


SMALL = [gd.Gaussian(colored(seed)) for seed in range(12)] + [
    gd.Ising(gd.UG("1 -- 2 -- 3", colors="1 = 3; 1--2 = 2--3")),
    gd.LogLinear(gd.UG("1; 2"), levels={1: 2, 2: 3}),
]


@pytest.mark.parametrize("model", SMALL, ids=range(len(SMALL)))
def test_saturation_alone_and_elimination_find_the_same_ideal(model, monkeypatch):
    ideal = model.vanishing_ideal()
    assert ideal == gd.implicitize(model.parametrization)
    assert all(f in ideal for f in model.markov_polynomials())
    assert len(model.markov_polynomials()) >= len(model.coordinates) - model.dimension - 1

    def refuse(*_, **__):
        raise TooLargeError

    monkeypatch.setattr(Interpolation, "next_degree", refuse)
    assert model.vanishing_ideal() == ideal


@needs("Singular")
@pytest.mark.parametrize(
    "name", ["ug_cycle4", "dag_non_ci5", "mixed_verma", "factor1_5", "ll_path3", "bpec_chain5"]
)
def test_the_engines_agree(name):
    model = model_of(IDEALS[name])
    assert model.vanishing_ideal(engine="singular").generators == model.vanishing_ideal().generators


def test_a_no_has_an_exact_point_of_the_model():
    f = sympy.sympify("s12*s23/3 - s13")
    for model in [*SMALL[:4], gd.FactorModel(4, factors=1)]:
        if not (verdict := model.satisfies(f)):
            parameters, point, value = verdict.witness
            assert point == model.parametrization(parameters) and f.subs(point) == value != 0
            assert model.distribution(parameters)
    table = gd.LogLinear(gd.UG("1; 2"))
    assert table.satisfies("p00 + p01 + p10 + p11 = 1") and not table.satisfies("p00 = p11")
    assert table.satisfies("p11 = (p10 + p11)*(p01 + p11)") and not table.satisfies(1)
    assert table.satisfies(0)


@pytest.mark.parametrize("kind", [gd.DAG, gd.UG, gd.MixedGraph])
def test_fifty_vertices(kind):
    model = gd.Gaussian(kind([(v, v + 1) for v in range(1, 50)]))
    assert model.dimension == 99
    assert model.satisfies("s_1_25*s_25_50 - s_1_50*s_25_25") and not model.satisfies("s_1_50")


def test_too_much_is_an_error_that_says_what_to_try():
    dense = gd.Gaussian(random_dag(1, 10, 0.6))
    for model in (dense, gd.Gaussian(random_dag(1, 30))):
        with pytest.raises(gd.GraphoidError, match="Try invariants"):
            model.vanishing_ideal(seconds=1)
    with pytest.raises(gd.GraphoidError, match="limited to"):
        dense.invariants(degree=9)
    with pytest.raises(gd.GraphoidError, match="no rational inverse"):
        gd.FactorModel(4, factors=1).markov_polynomials()


def test_a_model_can_be_pickled_after_use():
    model = gd.Gaussian(gd.UG("1 -- 2 -- 3"))
    assert model.invariants(2) == pickle.loads(pickle.dumps(model)).invariants(2)
