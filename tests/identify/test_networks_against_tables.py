"""Networks against log-linear, Ising and Potts models, checked on whole tables."""

import pickle
from dataclasses import replace
from itertools import combinations, pairwise, product

import numpy as np
import pytest

import graphoid as gd
from graphoid.identify.networks import Lost

BN = gd.BayesianNetwork
CLASSES = [*{g.cpdag(): g for g in gd.DAG.all(3)}.values()]


def undirected(levels):
    for graph in gd.UG.all(3):
        yield gd.LogLinear(graph, levels)
        yield gd.Potts(graph, levels)
    yield gd.LogLinear(combinations((1, 2, 3), 2), levels)
    yield gd.Potts(gd.UG("1 -- 2 -- 3", colors="1 = 2 = 3; 1--2 = 2--3"), levels)
    if levels == 2:
        yield from map(gd.Ising, [gd.UG("1 -- 2 -- 3"), gd.UG("1; 2; 3", colors="1 = 2")])


def table(model, seed):
    values = np.random.default_rng(seed).uniform(0.05, 0.45, len(model.parameters))
    return np.array(model.image(values.tolist()))


def factorizes(cells, graph, levels):
    cells, whole = cells.reshape([levels] * 3), 1
    for v in graph.vertices:
        others = {1, 2, 3} - {v} - graph.parents(v)
        family = cells.sum(axis=tuple(u - 1 for u in others), keepdims=True)
        whole = whole * family / family.sum(axis=v - 1, keepdims=True)
    return np.allclose(whole, cells, atol=0, rtol=1e-9)


@pytest.mark.parametrize("levels", [2, 3])
def test_every_pair_on_three_vertices(levels):
    others = [
        (model, np.log([table(model, seed) for seed in range(30)])) for model in undirected(levels)
    ]
    for graph, (other, logs) in product(CLASSES, others):
        net, span = BN(graph, levels), np.vstack([logs, np.ones(levels**3)])
        inside = factorizes(np.exp(logs[0]), graph, levels)
        ranks = [np.linalg.matrix_rank(x, 1e-8) for x in (span, [*span, np.log(table(net, 0))])]
        outside = ranks[0] == ranks[1]
        verdicts = gd.contains(net, other), gd.contains(other, net), gd.equivalent(other, net)
        assert [*map(bool, verdicts)] == [inside, outside, inside and outside]
        assert all(gd.verify(verdict.witness) for verdict in verdicts)


def test_witnesses_between_networks():
    hidden = BN(gd.DAG("1 <- h -> 2 -> 3"), hidden=["h"])
    for a, b in product(map(BN, CLASSES), [*map(BN, CLASSES), hidden]):
        assert gd.verify(gd.contains(a, b).witness)
        assert b.hidden or gd.verify(gd.equivalent(a, b).witness)


def test_false_witnesses_are_refused():
    chain, collider = BN(gd.DAG("1 -> 2 -> 3")), BN(gd.DAG("1 -> 2 <- 3"))
    path, full = gd.LogLinear(gd.UG("1 -- 2 -- 3")), gd.LogLinear([(1, 2, 3)])
    lost = pickle.loads(pickle.dumps(gd.contains(chain, collider).witness))
    assert lost == gd.CI(1, 3, 2) and gd.verify(lost)
    there, back = gd.equivalent(chain, path).witness
    for forged in [
        Lost(lost, chain, path),
        Lost(gd.CI(1, 2), chain, collider),
        Lost(gd.CI(1, 9), chain, collider),
        replace(there, small=full),
        replace(there, rule=collider.graph),
        replace(back, small=collider),
        replace(gd.contains(path, collider).witness, owner=full),
    ]:
        assert not gd.verify(forged)


def test_models_too_large_for_a_table():
    edges = [*pairwise(range(60))]
    chain, path = BN(gd.DAG(edges)), gd.Ising(gd.UG(edges))
    assert (same := gd.equivalent(chain, path)) and gd.verify(same.witness)
    collider = BN(gd.DAG([*edges[:-1], (59, 58)]))
    assert not (verdict := gd.contains(path, collider)) and gd.verify(verdict.witness)
    moral = gd.LogLinear(collider.graph.moral_graph())
    assert gd.contains(moral, collider) and not gd.verify(replace(verdict.witness, owner=moral))


def test_nested_fits_are_compared_across_the_families():
    ucb = gd.dataset("ucb_admissions")
    small, large = (gd.DAG(text) for text in ("gender -> dept; admit", "gender -> dept -> admit"))
    fits = [(BN(g).fit(ucb), gd.LogLinear(g.skeleton()).fit(ucb)) for g in (small, large)]
    found = [gd.compare(*pair) for pair in product(*fits)]
    assert [(c.statistic, c.df) for c in found] == [(pytest.approx(found[0].statistic), 5)] * 4
