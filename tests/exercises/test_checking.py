import json
from fractions import Fraction

import numpy as np
import pytest
import sympy

import graphoid as gd
from graphoid.exercises import catalog
from graphoid.exercises.checking import assess
from graphoid.exercises.plain import from_plain, to_plain


@pytest.mark.parametrize(
    "value",
    [
        {1: {"a", 2}, (3, 4): [Fraction(1, 3), 0.5, None, True]},
        [np.int64(3), sympy.Rational(2, 7), sympy.Integer(4), np.float64(0.25), np.True_],
        gd.CI("1 _||_ a | 0"),
        gd.DAG('1 -> "a b" -> 3; 4', colors="1 = 4"),
        gd.UG(),
        gd.Table({("u", 0): 1, ("v", 1): 2}, ["x", 7]),
    ],
)
def test_values_survive_the_trip_through_json(value):
    assert from_plain(json.loads(json.dumps(to_plain(value)))) == value


@pytest.mark.parametrize(
    "forged",
    [
        "{",
        '{"value": []}',
        '{"value": ["eval", "1"]}',
        '{"value": ["set", ["list"]]}',
        '{"value": ["fraction", "1e999999999", 1]}',
        '{"value": ["fraction", 1, 0]}',
        '{"value": ["table", 3]}',
        '{"value": {"a": 1}}',
        '{"value": ' + "[" * 100_000,
        " " * 2_000_000,
    ],
    ids=range(10),
)
def test_forged_submissions_are_only_invalid(forged):
    exercise = catalog.find("separation.grid")
    assert assess(exercise, exercise.problem(), forged).status == "invalid"


def test_the_wrong_kind_is_told_what_is_wanted():
    feedback = gd.check("separation.grid", gd.UG("1 -- 2"))
    assert feedback.status == "invalid" and "set of vertices" in repr(feedback)
    assert "a function that returns" in repr(gd.check("separation.reach", {1, 2}))


def test_a_failing_function_is_told_on_what():
    feedback = gd.check("dags.blanket", lambda g, v: 1 / 0)
    assert feedback.status == "incorrect"
    assert "DAG(" in feedback.message and "ZeroDivisionError" in feedback.message


def test_a_counterexample_is_drawn_and_the_answer_stays_text():
    assert "<svg" in gd.check("separation.grid", {6, 7, 10, 11})._repr_html_()
    assert "<img" not in gd.check("separation.grid", "<img>")._repr_html_()


def test_an_unknown_id_suggests_a_known_one():
    with pytest.raises(gd.GraphoidError, match=r"did you mean 'separation\.grid'"):
        gd.check("seperation.grid", {1})
