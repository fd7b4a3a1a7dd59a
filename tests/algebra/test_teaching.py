"""The traced algorithms, against the engine and against sympy."""

from random import Random

import pytest
import sympy

import graphoid as gd
from graphoid.errors import TooLargeError

XYZ = x, y, z = sympy.symbols("x y z")
every_order = pytest.mark.parametrize("order", ["lex", "grlex", "grevlex"])


def polynomial(rng, terms, degree):
    monomials = sorted(sympy.itermonomials(XYZ, degree), key=str)
    return sum(sympy.Rational(rng.choice([-3, 1, 2]), 2) * m for m in rng.sample(monomials, terms))


@every_order
def test_division_agrees_with_sympy_and_its_steps_add_up(order):
    for rng in map(Random, range(15)):
        f, divisors = polynomial(rng, 5, 4), [polynomial(rng, 3, 2) for _ in range(2)]
        division = gd.divide(f, divisors, order, XYZ)
        assert division[:2] == sympy.reduced(f, divisors, *XYZ, order=order)
        for step in division.steps:
            assert step.left == f
            f = sympy.expand(f - step.factor * (divisors[step.divisor - 1] if step.divisor else 1))
        assert f == 0


@every_order
def test_buchberger_finds_the_staircase_of_the_engine_and_of_sympy(order):
    for rng in map(Random, range(5)):
        generators = [polynomial(rng, 2, 3), polynomial(rng, 3, 2), polynomial(rng, 2, 2)]
        basis, steps, _ = gd.buchberger(generators, order, XYZ)
        reference = sympy.groebner(generators, *XYZ, order=order, domain="QQ")
        assert all(map(reference.contains, basis))
        assert len(steps) == len(basis) * (len(basis) - 1) // 2
        for g in [*reference, *gd.Ideal(generators, XYZ).groebner(order)]:
            assert gd.divide(g, basis, order, XYZ).remainder == 0


def test_decimals_zeros_and_constants():
    assert gd.buchberger(["x - 0.1*y", "3*x - 0.3*y"]).steps == [((1, 2), 0, 0)]
    assert gd.buchberger(["x*y - 1", 0, "x - y"], "lex").basis[-1] == y**2 - 1
    assert gd.buchberger(["x", "x - 1"]).basis[-1] == 1
    assert gd.buchberger([]).basis == gd.buchberger([0]).basis == []
    assert gd.divide(3, [2])[:2] == ([sympy.Rational(3, 2)], 0)
    assert gd.divide("x", []).remainder == x


def test_traces_show_terms_in_the_chosen_order():
    assert "y^{2} + x &" in gd.divide("x + y^2", ["y"])._repr_latex_()
    assert "x + y^{2} &" in gd.divide("x + y^2", ["y"], "lex")._repr_latex_()
    assert "g_{3} = y^{2} - x" in gd.buchberger(["x^2 - y", "x*y - 1"])._repr_latex_()
    assert "and 16 more" in gd.divide("x^40", ["x - 1"])._repr_latex_()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("x", ["y", "x - x"]), "divisor 2 is zero"),
        (("x", ["y"], "revlex"), "revlex"),
        (("x", ["y"], "lex", "x"), "'y'"),
        (("1/x", ["y"]), "denominator x"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(gd.GraphoidError, match=cause):
        gd.divide(*arguments)


def test_long_computations_are_refused():
    with pytest.raises(TooLargeError, match="2,000 steps"):
        gd.divide("x^90", ["x - y^90", "y - 1"], "lex")
    with pytest.raises(TooLargeError, match="100 terms"):
        gd.divide("(x + y + z)^20", ["x"])
    with pytest.raises(TooLargeError, match="500 bits"):
        gd.divide("x^90", ["x - 1000"])
