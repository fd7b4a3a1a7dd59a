from dataclasses import replace

import pytest
import sympy

import graphoid as gd
from graphoid.identify.certificate import Minor, Minors

TIED = gd.Gaussian(gd.DAG("1 -> 3 <- 2", colors="1->3 = 2->3"))
FREE = gd.Gaussian(gd.DAG("1 -> 3 <- 2"))
GOOD = gd.equivalent(TIED, FREE).witness
ONES = dict.fromkeys(FREE.parameters, 1)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"owner": FREE}, "does not vanish"),
        ({"other": TIED}, "not in the other model"),
        ({"parameters": ONES}, "zero at the point"),
        ({"parameters": GOOD.parameters | {sympy.Symbol("w3"): -1}}, "must be positive"),
        ({"constraint": Minors(GOOD.constraint.plus)}, "does not vanish"),
        ({"constraint": Minors((Minor((1,), (2,)),))}, "zero at the point"),
        ({"constraint": Minors((Minor((1,), (9,)),))}, "not made of minors"),
        ({"constraint": GOOD.polynomial + 1}, "does not vanish"),
        ({"owner": gd.Gaussian(gd.DAG("1; 2"))}, "different coordinates"),
    ],
)
def test_a_tampered_certificate_is_rejected(change, reason):
    assert gd.verify(GOOD)
    verdict = gd.verify(replace(GOOD, **change))
    assert not verdict
    assert reason in verdict.reason


def test_a_true_verdict_has_nothing_to_verify():
    with pytest.raises(gd.GraphoidError, match="false verdict"):
        gd.verify(gd.equivalent(FREE, FREE).witness)
