"""The worked examples of Solus's Section 5.4."""

import pytest
import sympy
from support import example

import graphoid as gd


def model_of(given):
    colors = given.get("edge_colours", []) + given.get("vertex_colours", [])
    kind, key = (gd.DAG, "directed") if "directed" in given else (gd.UG, "undirected")
    return gd.Gaussian(kind(given[key], vertices=range(1, given["nodes"] + 1), colors=colors))


def up_to_sign(polynomials):
    return {sign * sympy.expand(f) for f in polynomials for sign in (1, -1)}


def is_on_model(f, model, expected):
    value = sympy.sympify(f).xreplace(dict(model.parametrization))
    return sympy.expand(value - sympy.sympify(expected).subs("l", model.parameters[0])) == 0


@pytest.mark.parametrize("name", ["local-markov-minors", "pairwise-markov-minors"])
def test_minors_that_generate_the_ideal(name):
    given, facts = example(name)
    model = model_of(given)
    assert up_to_sign(model.markov_polynomials()) == up_to_sign(facts["markov_polynomials"])
    assert model.vanishing_ideal() == gd.Ideal(facts["markov_polynomials"])
    assert model.dimension == 8


def test_the_minor_of_a_descendant_does_not_vanish():
    given, facts = example("descendant-minor")
    model = model_of(given)
    assert str(model.minor([2], [1])) == facts["minor"]
    assert is_on_model(facts["minor"], model, facts["minor_on_model"])


@pytest.mark.parametrize(("own", "other"), ["GH", "HG"])
def test_colored_chains(own, other):
    given, facts = example("coloured-chains")
    model, f = model_of(given[own]), facts[f"polynomial_{own}"]
    assert up_to_sign([f]) <= up_to_sign(model.markov_polynomials())
    assert is_on_model(f, model_of(given[other]), facts[f"polynomial_{own}_on_{other}"])
    assert model.vanishing_ideal() == gd.Ideal(facts[f"vanishing_ideal_{own}"])
    assert model.dimension == facts["dimension"]


@pytest.mark.parametrize("name", ["coloured-saturation", "chain-saturation"])
def test_saturation(name):
    given, facts = example(name)
    model = model_of(given)
    assert up_to_sign(model.markov_polynomials()) == up_to_sign(facts["markov_polynomials"])
    before = gd.Ideal(model.markov_polynomials(), model.coordinates)
    after = before.saturate(facts["saturate_by"])
    assert before != after == gd.Ideal(facts["saturation"]) == model.vanishing_ideal()
    assert not any(f in before for f in facts.get("missing_before_saturation", []))


def test_vertex_colors():
    given, facts = example("vertex-colour-constraint")
    model, f = model_of(given), facts["polynomial"]
    assert up_to_sign([f]) <= up_to_sign(model.markov_polynomials())
    assert model.satisfies(f) and model.dimension == facts["dimension"]
    assert is_on_model(f, gd.Gaussian(gd.DAG("1 -> 2 -> 3")), facts["value_on_uncoloured_model"])


def test_an_inverse_that_fails_on_a_component_is_refused():
    given, facts = example("reducible-parameter-space")
    inverse = dict(zip(["t1", "t2"], given["inverse"], strict=True))
    returned = sympy.sympify(given["h"]).subs(inverse)
    assert sympy.expand(returned) == sympy.sympify(facts["returned_polynomial"])
    assert str(returned.subs("z2", 1)) == facts["value_at_exceptional_point"]
    with pytest.raises(gd.GraphoidError, match="does not recover t2"):
        gd.birational({"z1": "t1", "z2": "t2"}, inverse, [given["h"]])


def test_bpec_collider():
    given, facts = example("bpec-collider")
    model = model_of(given)
    assert up_to_sign([facts["h"]]) <= up_to_sign(model.markov_polynomials())
    unsigned = facts["h_with_sorted_indices"]
    assert is_on_model(unsigned, model, facts["h_with_sorted_indices_on_model"])
    assert model.vanishing_ideal() == gd.Ideal(facts["vanishing_ideal"])
    assert model.dimension == facts["dimension"]
