"""ML degrees, against Singular's and against the likelihood equations as a textbook writes them."""

import json
from itertools import combinations, pairwise, product
from random import Random

import numpy as np
import pytest
import sympy
from support import ROOT

import graphoid as gd
from graphoid.algebra.groebner.modular import PRIME_BITS, _products, leading_monomials
from graphoid.algebra.groebner.monomials import pack
from graphoid.errors import TooLargeError

REFERENCE = json.loads((ROOT / "tests" / "data" / "degrees.json").read_text())


def cycle(*vertices):
    return [*pairwise([*vertices, vertices[0]])]


@pytest.mark.parametrize(("key", "kind"), [("undirected", gd.UG), ("colored_dag", gd.DAG)])
def test_gaussian_models(key, kind):
    for case in REFERENCE[f"ml_degree_{key}"]["cases"]:
        colors = case.get("vertex_colors", []) + [
            [*map(tuple, c)] for c in case.get("edge_colors", [])
        ]
        graph = kind([*map(tuple, case["edges"])], colors=colors)
        assert gd.Gaussian(graph).ml_degree() == case["ml_degree"], case["name"]


def test_loglinear_models():
    for case in REFERENCE["ml_degree_loglinear"]["cases"]:
        model = gd.LogLinear(case["generators"], dict(enumerate(case["levels"], 1)))
        assert model.ml_degree() == case["ml_degree"], case["name"]


def test_degree_one_means_chordal():
    for graph in gd.UG.all(4):
        square = all(len(graph.neighbors(v)) == 2 for v in graph.vertices)
        degrees = gd.Gaussian(graph).ml_degree(), gd.LogLinear(graph).ml_degree()
        assert degrees == ((5, 13) if square else (1, 1))


@pytest.mark.parametrize(
    "model",
    [
        gd.Ising(gd.UG("1 -- 2 -- 3", colors="1--2 = 2--3; 1 = 2 = 3")),
        gd.Ising(gd.UG("1 -- 2 -- 3", colors="1--2 = 2--3")),
        gd.Ising(gd.UG(cycle(1, 2, 3))),
        gd.Potts(gd.UG("1 -- 2", colors="1 = 2"), 3),
        gd.LogLinear([*cycle(1, 2, 3), (3, 4)]),
    ],
    ids=repr,
)
def test_against_the_whole_ideal_over_the_rationals(model):
    rng, p = Random(0), model.coordinates
    table = [rng.randint(1, 1000) for _ in p]
    margins = [
        sum(int(a) * (sum(table) * x - u) for a, x, u in zip(row, p, table, strict=True))
        for row in model._design
    ]
    assert (model.vanishing_ideal() + gd.Ideal(margins, p)).degree == model.ml_degree()


@pytest.mark.parametrize(
    "graph",
    [
        gd.UG("1; 2 -- 3", colors="1 = 2"),
        gd.UG("1 -- 2; 3 -- 4", colors="1--2 = 3--4"),
        gd.UG("1; 2", colors="1 = 2"),
    ],
    ids=repr,
)
def test_colors_across_components(graph):
    model, rng, z = gd.Gaussian(graph), Random(0), sympy.Symbol("z")
    det = model.concentration.det()
    equations = [z * det.diff(k) - rng.randint(1, 1000) for k in model.parameters]
    assert gd.Ideal([*equations, z * det - 1]).degree == model.ml_degree()


def test_pieces_multiply_and_large_simple_models_are_quick():
    glued = gd.UG([*cycle(1, 2, 3, 4), *pairwise([3, 5, 6, 4]), *pairwise(range(6, 200))])
    assert (gd.Gaussian(glued).ml_degree(), gd.LogLinear(glued).ml_degree()) == (25, 169)
    assert gd.Gaussian(gd.DAG(combinations(range(30), 2))).ml_degree() == 1
    assert gd.Gaussian(gd.UG(combinations(range(30), 2))).ml_degree() == 1
    assert gd.LogLinear([1, 2], 100).ml_degree() == 1


def test_refusals():
    with pytest.raises(gd.GraphoidError, match="not for"):
        gd.FactorModel(4, factors=1).ml_degree()
    with pytest.raises(TooLargeError, match="seconds"):
        gd.Gaussian(gd.UG(cycle(*range(10)))).ml_degree(seconds=0.2)
    with pytest.raises(TooLargeError, match="limited"):
        gd.Gaussian(gd.UG(cycle(*range(100)))).ml_degree()


def test_modular_leading_monomials_are_the_rational_ones():
    rng, x = Random(0), sympy.symbols("w x y z")
    monomials = [sympy.prod(m) for m in product([1, *x], repeat=3)]
    for size in [2, 3, 4, 5] * 8:
        ideal = gd.Ideal(
            [sum(rng.randint(1, 9) * m for m in rng.sample(monomials, 3)) for _ in range(size)], x
        )
        ideal.groebner()
        exact = {pack(f.monomial(0)) for f in ideal._divisors.polynomials}
        assert {*leading_monomials(ideal._polynomials, 2**52 - 47)} == exact


def test_products_of_the_largest_residues_are_exact_and_small():
    rng, prime = Random(0), 2**PRIME_BITS - 47
    left = [0, 1, *range(prime - 50, prime), *(rng.randrange(prime) for _ in range(200))]
    found = _products(np.array(left), np.array(left), prime)
    assert (found % prime).tolist() == [[a * b % prime for b in left] for a in left]
    assert abs(found).max() < 3 * prime


@pytest.mark.parametrize(
    ("model", "degree"),
    [
        (gd.LogLinear(cycle(1, 2, 3, 4, 5)), 41),
        (gd.LogLinear(product((1, 2), (3, 4, 5))), 85),
        (gd.Ising(gd.UG("1 -- 2 -- 3 -- 4 -- 5", colors="1--2 = 2--3 = 3--4 = 4--5")), 15),
    ],
    ids=repr,
)
def test_tables_that_are_solved_on_their_margins(model, degree):
    """These are the numbers of solutions that Newton's method found along random loops of data."""
    assert model.ml_degree() == degree


def test_cutting_a_table_into_pieces_changes_nothing():
    triples = [*combinations(range(4), 3)]
    for generators in [
        [(0, 1, 2), (0, 3), (1, 3)],
        [(0, 1, 2), (0, 3), (1, 3), (2, 3)],
        [(0, 1), (1, 2), (0, 2), (1, 3), (2, 3)],
        [(0, 1), (1, 2), (0, 2), (3,), (0,)],
        triples[:3],
    ]:
        model, uncut = gd.LogLinear(generators), gd.LogLinear(generators)
        uncut._generators = ()
        assert model.ml_degree() == uncut.ml_degree(), generators
