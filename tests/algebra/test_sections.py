"""The shortcuts that replace a saturation, against the saturation itself."""

from collections import Counter
from random import Random

import networkx as nx
import numpy as np
import pytest
import sympy
from flint import fmpz_mpoly

import graphoid as gd
from graphoid.algebra import finite_field as ff
from graphoid.algebra.budget import Budget
from graphoid.algebra.groebner import jobs
from graphoid.algebra.groebner.jobs import ring
from graphoid.algebra.groebner.monomials import Monomials, pack
from graphoid.algebra.groebner.runner import Engine
from graphoid.algebra.sections import first_gap, is_prime
from graphoid.models.implicit import Implicit

FIVE = [g for g in nx.graph_atlas_g()[:53] if len(g) == 5 and nx.is_connected(g)]
GRAPHS = [gd.UG([(u + 1, v + 1) for u, v in g.edges]) for g in FIVE] + [
    gd.UG("1--2--3--4--1", colors="1 = 3"),
    gd.UG("1--2--3--4--1; 5", colors="1--2 = 3--4; 2 = 5"),
]


@pytest.mark.parametrize("graph", GRAPHS, ids=repr)
def test_a_section_and_a_saturation_find_the_same_generators(graph, monkeypatch):
    model = gd.Gaussian(graph)
    with Engine(Budget()) as engine:
        found = Implicit._cone_generators(model, model._ring(), engine)
        assert found == model._cone_generators(model._ring(), engine)  # if chordal, as a DAG
        monkeypatch.setattr(model, "_presentation", lambda ring: None)
        assert found == Implicit._cone_generators(model, model._ring(), engine)


@pytest.mark.parametrize("text", ["1--2--3--4--5--1", "1--3--2--4--1--5--2", "1--2--3--4--5"])
def test_no_generator_can_be_left_out_unnoticed(text):
    model = gd.Gaussian(gd.UG(text))
    generators = model.vanishing_ideal()._polynomials
    equations, denominators = model._presentation(model._ring())
    codimension = len(model.coordinates) - model.dimension
    assert first_gap(generators + equations, denominators, codimension) == (0, 0)
    gaps = 0
    for f in generators[-4:]:
        rest = [g for g in generators if g != f] + equations
        whole = jobs.independent([*rest, f]) == jobs.independent(rest)
        assert (first_gap(rest, denominators, codimension) == (0, 0)) == whole
        gaps += not whole
    assert gaps


def test_a_gap_and_a_ring_that_is_not_cohen_macaulay():
    a, b, c, d = jobs.ring(4).gens()
    assert first_gap([a * c - b * b, a * d - b * c], [a], 2) == (2, 1)  # a twisted cubic and a line
    quartic = [a * d - b * c, b**3 - a * a * c, c**3 - b * d * d, a * c * c - b * b * d]
    assert first_gap(quartic, [a], 2) != (0, 0)


@pytest.mark.parametrize(
    ("text", "degrees"),
    [
        ("1--2--3--1; 4--5--6--4; 1--4; 2--5; 3--6", {3: 1, 4: 24}),
        ("1--2--3--4--5--6--1; 1--4; 2--5; 3--6", {4: 18, 6: 1}),
    ],
)
def test_the_prism_and_the_complete_bipartite_graph(text, degrees):
    model = gd.Gaussian(gd.UG(text))
    generators = model.vanishing_ideal(seconds=300).generators
    assert Counter(map(sympy.total_degree, generators)) == degrees
    assert model.satisfies(sum((i + 1) * f for i, f in enumerate(generators)))


@pytest.mark.parametrize(
    ("size", "factors"), [(3, 1), (4, 1), (7, 1), (4, 2), (5, 2), (6, 2), (7, 2)]
)
def test_the_theorems_on_factor_models(size, factors):
    model = gd.FactorModel(size, factors=factors)
    with Engine(Budget()) as engine:
        ring = model._ring()
        assert model._cone_generators(ring, engine) == Implicit._cone_generators(
            model, ring, engine
        )


def test_a_wide_kernel_against_flint(monkeypatch):
    rng = np.random.default_rng(0)
    rows = rng.integers(-99, 99, (40, 25)) @ rng.integers(-1, 2, (25, 30)) % ff.FLOAT_PRIME
    rows[:, [0, 7]] = rows[:, [3]]
    expected = ff.kernel(rows, ff.FLOAT_PRIME)
    monkeypatch.setattr(ff, "WIDE", 1)
    assert np.array_equal(ff.kernel(rows, ff.FLOAT_PRIME), expected)


def test_the_hilbert_numerator_against_counting():
    for seed in range(100):
        rng = Random(seed)
        weights = [rng.randint(1, 2) for _ in range(4)]
        leads = [[rng.choice([0, 0, 1, 2, 3]) for _ in weights] for _ in range(rng.randint(1, 7))]
        monomials = Monomials(weights)
        series = monomials.numerator(monomials.minimal(map(pack, leads)))
        counts = np.array([int(series[k]) for k in range(8)])
        for w in weights:
            for k in range(w, 8):
                counts[k] += counts[k - w]
        box = np.indices([8] * 4).reshape(4, -1).T
        outside = box[~(box[:, None] >= np.array(leads)).all(axis=2).any(axis=1)]
        assert (np.bincount(outside @ weights, minlength=8)[:8] == counts).all()


@pytest.mark.parametrize(
    ("texts", "prime"),
    [
        (["x0*x2 - x1^2", "x1*x3 - x2^2", "x0*x3 - x1*x2"], True),  # the twisted cubic
        (["x0*x2 - x1^2", "x1*x3 - x2^2"], False),  # with a line
        (["x0*x2 - x1^2", "x0*x3^2 - 2*x1*x2*x3 + x2^3"], False),  # twice
        (["x0*x2 - x1^2", "x1*x3 - x2^2", *(f"x0*x3*x{i} - x1*x2*x{i}" for i in range(4))], False),
        (["x0*x1", "x0*x2"], False),  # a plane and a line
        (["x0*x2", "x0*x3", "x1*x2", "x1*x3"], False),  # skew lines
    ],
)
def test_primes_of_codimension_two(texts, prime):
    assert is_prime([fmpz_mpoly(text, ring(4)) for text in texts], 2) == prime
