"""Exact covariance matrices as sources of independence."""

from fractions import Fraction

import pytest
import sympy
from support import example, triples

import graphoid as gd


def test_a_zero_concentration_is_not_a_zero_covariance():
    given, facts = example("precision")
    sigma = gd.Covariance(sympy.Matrix(given["concentration"]).inv())
    assert sigma.independent(1, 3).witness == (1, 3, Fraction(facts["covariance_1_3"]))
    assert facts["conditional_covariance_1_3_given_2"] == "0" and sigma.independent(1, 3, given=2)


def test_a_zero_determinant_is_not_enough():
    given, facts = example("rank-not-determinant")
    sigma = gd.Covariance(given["covariance"])
    block = sigma.matrix[:2, 2:]
    assert (str(block.det()), block.rank()) == (facts["block_determinant"], facts["block_rank"])
    assert bool(sigma.independent(given["A"], given["B"], given["C"])) == facts["independent"]


def test_independence_is_a_rank_condition():
    matrix = sympy.Matrix([[1, 0, 1, 1], [0, 1, 1, 1], [1, 1, 3, 3], [1, 1, 3, 4]])
    sigma = gd.Covariance(matrix, range(4))
    for a, b, c in triples(range(4)):
        assert bool(sigma.independent(a, b, c)) == (matrix[[*a, *c], [*b, *c]].rank() == len(c))


def test_equality_goes_by_name():
    first, second = gd.Covariance([[1, 1], [1, 2]]), gd.Covariance([[2, 1], [1, 1]], [2, 1])
    assert len({first, second}) == 1 and first != gd.Covariance([[2, 1], [1, 1]])
    assert second.margin(1) == gd.Covariance([[1]])


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]], "positive definite"),
        ([[1, 1], [1, 1]], "positive definite"),
        ([[2, 1], [0, 2]], "symmetric"),
        ([[1, 0]], "square"),
        ([[1, 0], [0]], "square"),
        ([[2**0.5]], "rounded"),
    ],
)
def test_refusals(matrix, message):
    with pytest.raises(gd.GraphoidError, match=message):
        gd.Covariance(matrix)
