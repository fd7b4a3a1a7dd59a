"""Statements as ideals, intersections and degrees, against Macaulay2's decompositions."""

import json
from functools import reduce
from itertools import product
from operator import add, and_, eq, le

import pytest
from support import ROOT

import graphoid as gd

CASES = json.loads((ROOT / "tests" / "data" / "degrees.json").read_text())["ci_ideals"]["cases"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_against_macaulay2(case):
    statements = [*map(gd.CI, case["statements"])]
    names = {v for s in statements for v in s.a | s.b | s.given}
    levels = None if case["levels"] == "gaussian" else dict(enumerate(case["levels"], 1))
    ideal = reduce(add, (s.ideal(names, levels=levels) for s in statements))
    assert ideal == gd.Ideal(case["generators"])
    listed = case["minimal_primes"]
    least = min(p["codimension"] for p in listed)
    assert ideal.degree == sum(p["degree"] for p in listed if p["codimension"] == least)
    if all("generators" in p for p in listed):
        primes = [gd.Ideal(p["generators"], ideal.variables) for p in listed]
        assert [p.degree for p in primes] == [p["degree"] for p in listed]
        assert reduce(and_, primes) == ideal


def test_sets_margins_and_names():
    model = gd.LogLinear(gd.UG("a -- b; c"), {"a": 2, "b": 2, "c": 3})
    ideal = gd.CI("c _||_ a, b").ideal(levels={"a": 2, "b": 2, "c": 3})
    assert ideal + gd.Ideal([sum(ideal.variables) - 1]) == model.vanishing_ideal()
    chain = gd.Gaussian(gd.UG("1 -- 2 -- 3 -- 4"))
    for s in map(gd.CI, ["1 _||_ 3, 4 | 2", "1, 2 _||_ 4 | 3", "1 _||_ 4", "1, 3 _||_ 4 | 2"]):
        assert all(map(chain.satisfies, s.ideal().generators)) == bool(s.holds_in(chain.graph))
    assert "s21" in gd.CI(1, 2).ideal() and not gd.CI(1, ()).ideal().generators


def test_cells_of_different_tables_are_not_confused():
    first, second = (gd.CI(1, v).ideal(levels=2) for v in (2, 3))
    collider = gd.BayesianNetwork(gd.DAG("1 -> 3 <- 2")).vanishing_ideal()
    for a, b in [(first, second), (first & first, second + second), (first, collider)]:
        for operation, pair in product([add, and_, le, eq], [(a, b), (b, a)]):
            with pytest.raises(gd.GraphoidError, match="different tables"):
                operation(*pair)
    assert gd.CI(1, 2).ideal([1, 2, 3], levels=2) <= collider
    assert first == gd.Ideal(["p00*p11 - p01*p10"])


def test_intersections_and_degrees_at_the_edges():
    zero, whole, x = gd.Ideal([], "x"), gd.Ideal(["1"], "x"), gd.Ideal(["x^2"])
    assert (zero & x, whole & x, zero & zero) == (zero, x, zero)
    assert x & gd.Ideal(["x*y"]) == gd.Ideal(["x^2*y"])
    assert (zero.degree, whole.degree, gd.Ideal(["y - x^2", "z - x^3"]).degree) == (1, 0, 3)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"levels": {1: 2}}, "no variable 2"),
        ({"levels": 2.5}, "whole number"),
        ({"levels": 1000}, "limited"),
        ({"variables": {1: 2, 2: 2}}, "levels="),
        ({"variables": [1, 2, 3], "levels": {1: 2, 2: 2}}, "states of 3"),
        ({"variables": range(100)}, "limited"),
    ],
)
def test_bad_input(options, words):
    with pytest.raises(gd.GraphoidError, match=words):
        gd.CI(1, 2).ideal(**options)
