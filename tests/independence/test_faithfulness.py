"""Faithfulness, against every statement and not only the elementary ones."""

import pytest
from support import example, statement, triples

import graphoid as gd


def test_unfaithful_fork():
    given, facts = example("unfaithful-fork")
    table, fork = gd.Table(given["pmf"]), gd.DAG("1 <- 2 -> 3")
    for text, holds in facts["independent"].items():
        assert statement(text).holds_in(table) == holds
    assert gd.is_markov(table, fork)
    assert gd.is_faithful(table, fork).witness == gd.CI(1, 3)
    assert not any(gd.is_faithful(table, g) for g in gd.DAG.all(3))


@pytest.mark.parametrize(
    "source",
    [
        gd.Table({"000": 1, "011": 1, "101": 1, "110": 1}),
        gd.Covariance([[1, 1, 1], [1, 2, 2], [1, 2, 3]]),
        gd.Covariance([[1, 1, 0], [1, 2, 1], [0, 1, 2]]),
        gd.UG("1 -- 2; 3"),
    ],
)
def test_against_the_definition(source):
    for g in [*gd.DAG.all(3), *gd.UG.all(3)]:
        verdict = gd.is_faithful(source, g)
        assert verdict == all(source.independent(*t) == g.separated(*t) for t in triples([1, 2, 3]))
        assert verdict or verdict.witness.holds_in(source) != verdict.witness.holds_in(g)


def test_refusals():
    with pytest.raises(gd.GraphoidError, match="3"):
        gd.is_faithful(gd.DAG("1 -> 2"), gd.DAG("1 -> 2 -> 3"))
    with pytest.raises(gd.GraphoidError, match="12 variables"):
        gd.is_faithful(gd.DAG(vertices=range(13)), gd.DAG(vertices=range(13)))
