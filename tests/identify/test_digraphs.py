"""Equality and containment of Lyapunov models, against a numerical search for Λ."""

import re
from dataclasses import replace
from functools import cache
from itertools import combinations, compress, permutations, product
from random import Random

import nbformat
import networkx as nx
import numpy as np
import pytest
from flint import fmpq, fmpq_mat
from support import ROOT

import graphoid as gd
from graphoid.identify import moves
from graphoid.identify.contractions import excluded, parents_of

V = (1, 2, 3)
MODELS = {parents_of(g): gd.Lyapunov(g) for g in gd.Digraph.all(3)}
RELABELINGS = [*permutations(range(3))]


def model(text, colors=()):
    return gd.Lyapunov(gd.Digraph(text, colors=colors))


def relabeled(parents, p):
    return tuple(frozenset(p[u] for u in parents[p.index(v)]) for v in range(3))


def exact(sigma):
    return fmpq_mat([[fmpq(x.p, x.q) for x in row] for row in sigma.matrix.tolist()])


def correlations(r, s, t):
    return fmpq_mat([[100, r, s], [r, 100, t], [s, t, 100]]) / 100


def reached(graphs, sigma, starts):
    """For each graph, whether damped Newton steps solve Σ = ΛᵀΣΛ + Ω with errors above 10⁻⁴."""
    rng, (i, j), eye = np.random.default_rng(0), np.triu_indices(3), np.eye(3)
    free = np.repeat([[[u in a for a in g] for u in range(3)] for g in graphs], starts, axis=0)
    step, roots = rng.normal(size=free.shape) * free, rng.random((len(free), 3))
    for _ in range(80):
        gap = (step.mT @ sigma @ step + eye * (roots[:, None] ** 2 + 1e-4) - sigma)[:, i, j]
        one = np.einsum("nuj,vi,nuv->nijuv", sigma @ step, eye, free).reshape(-1, 3, 3, 9)
        slopes = np.dstack([one[:, i, j] + one[:, j, i], 2 * roots[:, None] * eye[i] * eye[j]])
        damping = (np.linalg.norm(gap, axis=1)[:, None, None] / 10 + 1e-9) * np.eye(6)
        move = slopes.mT @ np.linalg.solve(slopes @ slopes.mT + damping, gap[..., None])
        step, roots = step - move[:, :9, 0].reshape(-1, 3, 3), roots - move[:, 9:, 0]
    return (abs(gap).max(axis=1) < 1e-10).reshape(-1, starts).any(axis=1)


@cache
def order():
    """The classes of graphs, and the containments between them that have a proof."""
    graph = moves._order().copy()
    few = [g for g, m in MODELS.items() if len(m.correlated()) < 2]
    for g in few:
        pairs = MODELS[g].correlated()
        graph.add_edges_from((g, h) for h in MODELS if all(h[i] & h[j] for i, j in pairs))
    return nx.condensation(graph)


POINTS = [(60, 24, 22), (31, 52, -43), (11, 83, 47), (91, 62, 79), (17, 9, 13), (55, 45, 35)]
POINTS += [(0, 37, 61), (0, 0, 70), (50, 80, 40), (40, 40, 70)]  # zeros, an independence, a tie


@pytest.mark.parametrize("point", POINTS)
def test_membership_agrees_with_a_numerical_search_on_every_graph(point):
    sigma = correlations(*point)
    inside, floats = {g for g in MODELS if not excluded(g, sigma)}, np.array(sigma.tolist(), float)
    found = {*compress(MODELS, reached(MODELS, floats, starts=4))}
    assert found <= inside
    if hard := sorted(inside - found, key=str):
        assert reached(hard, floats, starts=100).all()


def test_no_point_of_a_model_is_excluded_from_it():
    rng, pairs = Random(0), [(u, v) for u in range(1, 6) for v in range(1, 6)]
    larger = [gd.Digraph(rng.sample(pairs, 8), vertices=range(1, 6)) for _ in range(100)]
    for seed, m in enumerate([*MODELS.values(), *map(gd.Lyapunov, larger)]):
        point = m.random_parameters(seed=seed)
        assert not excluded(parents_of(m.graph), exact(m.distribution(point)))


def test_every_rule_keeps_the_points_of_the_smaller_model():
    rng = Random(1)
    points = POINTS + [[rng.randint(-55, 55) for _ in V] for _ in range(25)]
    points = [s for p in points if (s := correlations(*p)).det() > 0]
    inside = {g: {n for n, s in enumerate(points) if not excluded(g, s)} for g in MODELS}
    assert all(inside[g] <= inside[h] for g, h in moves._order().edges)


def test_graphs_of_one_class_are_equivalent():
    assert len(order()) == 96
    for _, members in order().nodes(data="members"):
        first, *others = (MODELS[g] for g in members)
        assert all(gd.verify(gd.equivalent(first, m).witness) for m in others)


def parsed(name):
    return tuple(frozenset(int(v) - 1 for v in part) for part in name.split())


def test_the_library_has_the_containments_that_the_chapter_proves():
    cells = nbformat.read(ROOT / "book/chapters/21-lyapunov-models.ipynb", as_version=4).cells
    rows = re.findall(r"^> \| `.*", "\n".join(c.source for c in cells), re.MULTILINE)
    names = (re.findall("`(.*?)`", row) for row in rows)
    assert {small: larger for small, *larger in names} == moves._LARGER


@cache
def grid():
    """Matrices with zeros, ties and vanishing partial correlations, some nearly singular."""
    sizes = 0, 8, 20, 40, 50, 80, 95
    points = product(sizes, sizes, {*sizes, *(-x for x in sizes)})
    return [s for p in points if (s := correlations(*p)).det() > 0]


def test_the_containments_of_the_table_hold_at_degenerate_matrices():
    for small, larger in moves._LARGER.items():
        inside = [s for s in grid() if not excluded(parsed(small), s)]
        assert len(inside) > 10
        assert not any(excluded(parsed(h), s) for h in larger for s in inside)


@pytest.mark.parametrize(
    ("name", "region"),
    [
        ("2 12 23", lambda p, q, r: abs(r) < abs(q)),
        ("2 12 13", lambda p, q, r: abs(q) < max(abs(p), abs(r))),
        ("2 23 13", lambda p, q, r: max(abs(q), abs(r)) < abs(p)),
        ("1 12 23", lambda p, q, r: abs(q * r) < abs(p) and abs(p * r) < abs(q)),
        ("3 23 12", lambda p, q, r: abs(r) < abs(p) and r != p * q),
    ],
)
def test_the_five_regions(name, region):
    inside = [s for s in grid() if region(s[0, 1], s[0, 2], s[1, 2])]
    assert len(inside) > 50 and not any(excluded(parsed(name), s) for s in inside)


def test_every_containment_is_decided():
    at, seen = order().graph["mapping"], set()
    graphs = {n: min(members, key=str) for n, members in order().nodes(data="members")}
    for (m, g), (n, h) in permutations(graphs.items(), 2):
        if (m, n) not in seen:
            seen |= {(at[relabeled(g, p)], at[relabeled(h, p)]) for p in RELABELINGS}
            verdict = gd.contains(MODELS[h], MODELS[g])
            assert verdict.value is nx.has_path(order(), m, n) and gd.verify(verdict.witness)


def test_one_and_two_vertices():
    assert gd.equivalent(model("1"), model("1 -> 1"))
    for a, b in combinations(map(gd.Lyapunov, gd.Digraph.all(2)), 2):
        verdict = gd.equivalent(a, b)
        assert verdict.value is (a.dimension == b.dimension) and gd.verify(verdict.witness)


@pytest.mark.parametrize(
    ("large", "small", "value"),
    [
        (("a -> a -> b -> c",), ("b -> b -> a -> c", "a = b"), True),
        (("1 -> 1 -> 2 -> 3", "1 = 2"), ("1 -> 1 -> 2 -> 3", "1 = 2 = 3"), True),
        (("1 -> 1 -> 2 -> 3", "1->2 = 2->3"), ("1 -> 1 -> 2 -> 3",), False),
        (("1 -> 1 -> 2 -> 3", "1 = 2"), ("3 -> 3 -> 2 -> 1", "1 = 2"), False),
        (("1 -> 1 -> 2; 3; 4",), ("4 -> 1; 4 -> 2; 3",), True),
        (("1 -> 1 -> 2 -> 3; 4",), ("3 -> 3 -> 2 -> 1; 4",), False),
        (("1 -> 1 -> 2 -> 3 -> 4",), ("1 -> 1 -> 2; 1 -> 3; 1 -> 4",), False),
        (("1 -> 1 -> 2 -> 3; 4",), ("2 -> 2 -> 1 -> 3; 4",), None),
    ],
)
def test_colors_and_more_vertices(large, small, value):
    verdict = gd.contains(model(*large), model(*small))
    assert verdict.value is value and (value is None or gd.verify(verdict.witness))


def test_false_evidence_is_refused():
    river, mirrored, reverse = (
        model(f"{a} -> {a} -> {b} -> {c}") for a, b, c in [V, (2, 1, 3), V[::-1]]
    )
    chain, point = gd.contains(mirrored, river).witness, gd.contains(reverse, river).witness
    tied = model("2 -> 2 -> 1 -> 3", "1 = 2")
    for forged in [
        replace(chain, large=reverse),
        replace(chain, large=reverse, rule=(river.graph, reverse.graph)),
        replace(chain, large=tied, rule=(river.graph, tied.graph)),
        replace(chain, rule=()),
        replace(chain, rule=(river.graph, "1 -> 2", mirrored.graph)),
        replace(point, owner=mirrored),
        replace(point, parameters=point.parameters | {"l11": 2}),
    ]:
        assert not gd.verify(forged)


def test_the_inequality_of_the_exercise():
    graph, rng = gd.Digraph("2 -> 1 -> 2; 1 -> 3 -> 3 -> 2"), Random(2)
    for r, s, t in ([rng.choice([-1, 1]) * rng.randint(1, 49) for _ in V] for _ in range(200)):
        assert excluded(parents_of(graph), correlations(r, s, t)) == (abs(s) >= abs(t))


def test_a_certificate_may_have_a_loop_of_one_that_feedback_tames():
    found = gd.equivalent(model("1 -> 1 -> 2 -> 1"), model("1; 2")).witness
    point = {"l11": 1, "l12": 1, "l21": "-1/4", "w1": 1, "w2": 1}
    assert gd.verify(replace(found, parameters=point))
