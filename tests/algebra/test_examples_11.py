"""The worked examples of rational realizations and their ideals."""

from itertools import combinations_with_replacement, product

import sympy
from support import example, example_graph
from sympy import Matrix, Rational, Symbol, sympify

import graphoid as gd

t, n = sympy.symbols("t n")


def same(a, b):
    return sympy.cancel(sympify(a) - sympify(b)) == 0


def on(formulas, f):
    return sympify(f).xreplace(dict(formulas))


def ideal_of(graph):
    return gd.Gaussian(graph).vanishing_ideal()


def s(a, b):
    return Symbol(f"s{min(a, b)}{max(a, b)}")


def test_binomial_curve():
    given, facts = example("binomial-curve")
    phi, ideal = gd.RationalMap(given["map"]), gd.implicitize(given["map"])
    assert ideal == gd.Ideal(facts["vanishing_ideal"])
    assert ideal == gd.Ideal(["p0 + p1 + p2 - 1", "p1^2 - 4*p0*p2"])
    assert [*map(str, phi({"t": "1/3"}).values())] == facts["point_at_one_third"]
    assert [*map(str, phi({"t": 2}).values())] == facts["point_at_two"]
    assert same(on(phi, "p1/2 + p2"), facts["p1_over_2_plus_p2_on_model"])


def test_circle():
    given, facts = example("circle")
    phi = gd.RationalMap(given["map"])
    x, y = phi.values()
    assert gd.implicitize(given["map"]) == gd.Ideal(facts["vanishing_ideal"])
    assert [*phi({"t": facts["parameter_of_point_0_minus1"]}).values()] == [0, -1]
    assert len(sympy.solve([x + 1, y], t)) == facts["parameter_count_of_point_minus1_0"]
    assert [str(sympy.limit(f, t, sympy.oo)) for f in (x, y)] == facts["limit_at_infinity"]
    assert same(y / (1 + x), facts["y_over_1_plus_x_on_model"])


def test_path_ideal():
    given, facts = example("path-ideal")
    model = gd.Gaussian(example_graph(given))
    assert model.vanishing_ideal() == gd.Ideal(facts["vanishing_ideal"])
    assert model.vanishing_ideal() == ideal_of(gd.DAG("1 -> 2 -> 3"))
    assert same(model.minor([1, 2], [2, 3]), facts["minor_rows_12_columns_23"])
    for k, minor in enumerate(facts["leading_principal_minors"], 1):
        assert same(model.minor([1, 2, 3][:k], [1, 2, 3][:k]), minor)


def test_constraint_test():
    given, facts = example("constraint-test")
    f, second = sympify(given["polynomial"]), sympify(given["second_polynomial"])
    pairs = [*combinations_with_replacement([1, 2, 3], 2)]
    point = {s(a, b): Rational(given["covariance"][a - 1][b - 1]) for a, b in pairs}
    w = {
        (s(a, b), s(c, d)): s(a, c) * s(b, d) + s(a, d) * s(b, c)
        for a, b in pairs
        for c, d in pairs
    }

    def bias(quadric):
        return sum(quadric.diff(x, y) * w[x, y] for x, y in w) / (2 * n)

    variance = sum(f.diff(x) * f.diff(y) * w[x, y] for x, y in product(point, repeat=2))
    assert same(on(point, f), facts["value"])
    assert same(on(point, variance), facts["asymptotic_variance"])
    assert same(f + bias(f), facts["expectation_of_plug_in"])
    assert same(bias(second), facts["bias_of_second_polynomial"])


def test_same_ideal_different_model():
    given, facts = example("same-ideal-different-model")
    whole = gd.Gaussian(example_graph(given)).parametrization
    margin = {x: f for x, f in whole.items() if "4" not in x.name}
    assert gd.implicitize(margin).generators == facts["vanishing_ideal"]
    factor = gd.FactorModel(3, factors=1)
    assert factor.vanishing_ideal().generators == facts["vanishing_ideal"]
    assert factor.dimension == facts["dimension"]
    assert same(on(margin, "s12*s13*s23"), facts["s12_s13_s23_on_model"])
    sigma = Matrix(sympify(given["covariance"]))
    assert same(sigma[0, 1] * sigma[0, 2] * sigma[1, 2], facts["s12_s13_s23_at_input"])
    assert sigma.is_positive_definite == facts["input_positive_definite"]


def test_nested_models():
    given, facts = example("nested-models")
    small, large = (
        gd.UG(given[f"{k}_undirected"], vertices=[1, 2, 3]) for k in ("smaller", "larger")
    )
    assert ideal_of(small) == gd.Ideal(facts["ideal_of_smaller"])
    assert ideal_of(large) == gd.Ideal(facts["ideal_of_larger"])
    assert ideal_of(large) <= ideal_of(small)
    assert gd.Gaussian(small).satisfies(facts["ideal_of_larger"][0])


def test_equal_variances():
    given, facts = example("equal-variances")
    forward, backward = (gd.DAG([e], colors=given["vertex_colours"]) for e in [(1, 2), (2, 1)])
    assert ideal_of(forward) == gd.Ideal(facts["vanishing_ideal"])
    assert ideal_of(backward) == gd.Ideal(facts["vanishing_ideal_of_reversed_edge"])
    assert ideal_of(forward).dimension == facts["dimension"]
    value = on(gd.Gaussian(backward).parametrization, facts["vanishing_ideal"][0])
    assert same(value.subs("w1", "w"), facts["generator_on_reversed_model"])


def test_one_factor_has_the_tetrads():
    facts = example("factor-analysis")[1]
    tetrads = gd.Ideal(facts["ideal_of_one_factor_four_indicators_free_variances"])
    assert gd.FactorModel(4, factors=1).vanishing_ideal() == tetrads


def test_colored_cycle():
    given, facts = example("coloured-cycle")
    colors = given["vertex_colours"] + [[*map(tuple, c)] for c in given["edge_colours"]]
    model = gd.Gaussian(gd.UG(given["undirected"], colors=colors))
    assert model.vanishing_ideal() == gd.Ideal(facts["vanishing_ideal"])
    assert model.vanishing_ideal().dimension == facts["dimension"]
    assert gd.Ideal(model.invariants(degree=1)) == gd.Ideal(facts["linear_constraints"])
