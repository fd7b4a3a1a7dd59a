"""Inverses and Markov polynomials of mixed graphs, and Markov polynomials of tables."""

from itertools import combinations
from random import Random

import pytest
import sympy
from ideal_cases import cases, model_of

import graphoid as gd

MIXED = {name: case for name, case in cases("ideals").items() if case["family"] == "mixed"}


def seeded(seed, size, bows):
    rng = Random(seed)
    pairs = [*combinations(order := rng.sample(range(1, size + 1), size), 2)]
    arrows = [e for e in pairs if rng.random() < 0.45]
    arcs = [e for e in pairs if rng.random() < 0.3 and (bows or e not in arrows)]
    return gd.Gaussian(gd.MixedGraph(arrows, bidirected=arcs, vertices=order))


def saturated(model):
    bottoms = [sympy.denom(f) for f in model.inverse.values()]
    return gd.Ideal(model.markov_polynomials(), model.coordinates).saturate(bottoms)


@pytest.mark.parametrize("name", MIXED)
def test_saturation_gives_the_reference_ideal(name):
    model = model_of(MIXED[name])
    assert saturated(model) == gd.Ideal(MIXED[name]["generators"], model.coordinates)


@pytest.mark.parametrize("seed", range(10))
def test_saturation_gives_the_vanishing_ideal(seed):
    model = seeded(seed, 4, bows=seed % 2)
    if model.inverse is None:
        assert model.dimension < len(model.parameters)
    else:
        assert saturated(model) == model.vanishing_ideal()


@pytest.mark.parametrize("seed", range(30))
def test_the_inverse_recovers_the_parameters(seed):
    model = seeded(seed, 4 + (seed < 6), bows=seed % 2)
    if model.inverse is None:
        assert seed % 2
    else:
        point = model.random_parameters(seed=seed)
        assert model.inverse(model.parametrization(point)) == point
        assert all(map(model.satisfies, model.markov_polynomials()))


@pytest.mark.parametrize("colors", ["1->2 = 2->3", "1 = 3"])
def test_colors_are_honored(colors):
    model = gd.Gaussian(gd.MixedGraph("1 -> 2 -> 3; 2 <-> 3", colors=colors))
    assert len(model.markov_polynomials()) == 1
    assert saturated(model) == model.vanishing_ideal()


def test_a_bow_alone_is_refused():
    model = gd.Gaussian(gd.MixedGraph("1 -> 2; 1 <-> 2"))
    assert model.inverse is None
    with pytest.raises(gd.GraphoidError, match="arrows into 2"):
        model.markov_polynomials()


def test_too_many_parents_are_refused():
    model = gd.Gaussian(gd.MixedGraph([(v, 9) for v in range(1, 9)], bidirected=[(1, 2)]))
    with pytest.raises(gd.GraphoidError, match="family"):
        model.markov_polynomials()


@pytest.mark.parametrize(
    "model",
    [
        gd.LogLinear(gd.UG("1 -- 2 -- 3")),
        gd.LogLinear(gd.UG("1; 2"), levels=3),
        gd.LogLinear([[1, 2], [1, 3], [2, 3]]),
        gd.Ising(gd.UG("1 -- 2 -- 3 -- 1")),
        gd.Potts(gd.UG("1 -- 2"), levels=3),
    ],
    ids=repr,
)
def test_markov_polynomials_of_tables(model):
    polynomials = model.markov_polynomials()
    assert len(polynomials) == len(model.coordinates) - 1 - model.dimension
    assert all(map(model.satisfies, polynomials))
    ideal = gd.Ideal(polynomials, model.coordinates).saturate(model.coordinates)
    assert ideal + gd.Ideal([sum(model.coordinates) - 1]) == model.vanishing_ideal()
