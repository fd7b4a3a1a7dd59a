"""The worked examples of chapter 12."""

from itertools import product

import sympy
from support import example, example_graph

import graphoid as gd
from graphoid.algebra.parsing import read


def up_to_sign(polynomials):
    return {frozenset({f, -f}) for f in map(read, polynomials)}


def test_term_orders():
    given, facts = example("term-orders")
    for order in ("lex", "grevlex"):
        steps = gd.divide(" + ".join(given["monomials"]), [], order, given["variables"]).steps
        assert [str(step.factor) for step in steps] == facts[f"{order}_descending"]
    first = gd.divide(given["polynomial"], [], "lex", given["variables"]).steps[0]
    assert str(first.factor) == facts["lex_initial_term"]


def test_binomial_groebner():
    given, facts = example("binomial-groebner")
    ideal = gd.Ideal(given["generators"], given["lex_order"])
    h1, h2, _ = basis = ideal.groebner("lex")
    assert up_to_sign(basis) == up_to_sign(facts["groebner_basis"])
    assert up_to_sign([h1, h2]) == up_to_sign(facts["elimination_basis"])
    assert ideal.eliminate("t") == gd.Ideal([h1, h2])
    assert sympy.expand(h1 - read("4*p2") * h2) == read(facts["h1_minus_4_p2_h2"])
    printed = gd.Ideal([f.replace("2*t*", "t*") for f in given["generators"]], given["lex_order"])
    expected = facts["groebner_basis_of_listing_as_printed"]
    assert up_to_sign(printed.groebner("lex")) == up_to_sign(expected)


def test_path_groebner():
    given, facts = example("path-groebner")
    ideal = gd.Ideal(given["generators"], given["lex_order"])
    assert len(basis := ideal.groebner("lex")) == facts["basis_size"]
    assert basis == [*map(read, facts["groebner_basis"])]
    eliminated = ideal.eliminate(given["lex_order"][:6])
    assert up_to_sign(eliminated.generators) == up_to_sign(facts["elimination_basis"])


def test_denominator_guard():
    given, facts = example("denominator-guard")
    fractions = {z: sympy.fraction(read(f)) for z, f in given["map"].items()}
    cleared = gd.Ideal([bottom * read(z) - top for z, (top, bottom) in fractions.items()])
    assert cleared.eliminate("a b") == gd.Ideal(facts["elimination_without_guard"])
    guarded = (cleared + gd.Ideal(["a*y - 1"])).eliminate("a b y")
    assert guarded == gd.implicitize(given["map"]) == gd.Ideal(facts["vanishing_ideal"])


def test_discrete_path():
    given, facts = example("discrete-path")
    cells = product(given["states"], repeat=3)
    cone = gd.implicitize({f"p{i}{j}{k}": f"a{i}{j} * b{j}{k}" for i, j, k in cells})
    assert up_to_sign(cone.minimal_generators()) == up_to_sign(
        facts["toric_ideal_without_sum_to_one"]
    )
    ideal = cone + gd.Ideal([sum(cone.variables) - 1])
    assert ideal == gd.LogLinear(example_graph(given)).vanishing_ideal()
    assert ideal.dimension == facts["dimension"]
