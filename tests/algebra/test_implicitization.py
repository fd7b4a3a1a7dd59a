import pytest

import graphoid as gd

BLOWUP = {"x": "a", "y": "a*b"}, {"a": "x", "b": "y/x"}


@pytest.mark.parametrize("constraint", ["a", "a^2", "a*(a - 1)"])
def test_a_component_without_an_inverse_is_refused(constraint):
    with pytest.raises(gd.GraphoidError, match="denominator x vanish"):
        gd.birational(*BLOWUP, [constraint])


def test_components_with_an_inverse_are_all_kept():
    assert gd.birational(*BLOWUP, ["b*(b - 1)"]).ideal() == gd.Ideal(["y*(y - x)"])


def test_contradictory_constraints_are_named():
    with pytest.raises(gd.GraphoidError, match="contradict"):
        gd.birational(*BLOWUP, ["b = 1", "b = 2"])


def test_an_inverse_that_is_nowhere_defined_is_named():
    with pytest.raises(gd.GraphoidError, match="whole image"):
        gd.birational({"x": "t", "y": "t"}, {"t": "x/(x - y)"})
