import numpy as np
import pytest
import sympy
from support import example, example_graph, statement

import graphoid as gd


def linear(graph, coefficient=lambda u, v: 1, variance=lambda v: 1):
    def equation(v):
        return lambda x, e: sum(coefficient(u, v) * x[u] for u in x) + variance(v) ** 0.5 * e

    return gd.SEM(graph, {v: equation(v) for v in graph.vertices})


def test_fork_and_collider():
    given, facts = example("fork-and-collider")
    point = {"l21": 2, "l23": -1, "l12": 1, "l32": 2, "w1": 1, "w2": 2, "w3": 3}
    found = {}
    for name in given:
        g = example_graph(given[name])
        holding = [s for s in gd.CI.elementary([1, 2, 3]) if s.holds_in(g)]
        assert holding == [*map(statement, facts[f"{name}_separations"])]
        sem = linear(g, lambda u, v: point[f"l{u}{v}"], lambda v: point[f"w{v}"])
        found[name] = sem.sample(400_000, seed=0).cov()
    s = found["collider"]
    for value, fact in [
        (found["fork"][1][3], "fork_covariance_1_3"),
        (s[1][3] - s[1][2] * s[2][3] / s[2][2], "collider_covariance_1_3_given_2"),
    ]:
        assert value == pytest.approx(float(sympy.sympify(facts[fact]).subs(point)), rel=0.02)


def test_an_intervention_keeps_the_noise_and_moves_only_descendants():
    for g in gd.DAG.all(3):
        sem = linear(g)
        before = sem.sample(4, seed=1)
        for v in g.vertices:
            cut = sem.intervene({v: 5})
            after = cut.sample(4, seed=1)
            assert set(cut.graph.edges) == {e for e in g.edges if e[1] != v} and sem.graph == g
            assert {w for w in g.vertices if not after[w].equals(before[w])} == g.descendants(v)
            for w in set(g.vertices) - {v}:
                old, new = (d[w] - d[[*g.parents(w)]].sum(axis=1) for d in (before, after))
                assert np.allclose(old, new)


def test_any_labels_any_noise_and_equations_that_write_in_place():
    def child(x, e):
        x[0] -= x["a, b"]
        return x[0]

    g = gd.DAG([(0, "ab"), ("a, b", "ab")])
    equations = {"ab": child, 0: lambda x, e: e, "a, b": lambda x, e: e > 0}
    rows = gd.SEM(g, equations, noise={0: lambda rng, n: rng.integers(5, 7, n)}).sample(50, seed=0)
    assert set(rows[0]) == {5, 6} and rows["ab"].equals(rows[0] - rows["a, b"])


G, SAME = gd.DAG("1 -> 2"), lambda x, e: e


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: linear(gd.UG("1 -- 2")), "need a DAG"),
        (lambda: gd.SEM(G, {1: SAME}), "no equation for .2"),
        (lambda: gd.SEM(G, {1: SAME, 2: SAME, 3: SAME}), "no vertex 3"),
        (lambda: gd.SEM(G, {1: SAME, 2: 4}), "of 2 must be a function"),
        (lambda: gd.SEM(G, {1: lambda x, e: x[2], 2: SAME}).sample(3), "of 1 reads 2"),
        (lambda: gd.SEM(G, {1: SAME, 2: lambda x, e: e * np.nan}).sample(3), "of 2 gives nan"),
        (lambda: gd.SEM(G, {1: SAME, 2: SAME}, noise={1: lambda r, n: 0.5}).sample(3), "noise"),
        (lambda: linear(G).sample(0), "positive"),
        (lambda: linear(G).sample(3, seed=-1), "seed"),
        (lambda: linear(G).sample(10**9), "limited"),
        (lambda: linear(G).intervene({"z": 1}), "'z'"),
        (lambda: linear(G).intervene({1: "high"}), "'high'"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(gd.GraphoidError, match=message):
        call()


@pytest.mark.parametrize(
    ("equation", "message"),
    [
        (lambda x, e: np.sum([x[1], x[1]]) + e, "each row"),
        (lambda x, e: np.max([x[1], e]) + e, "each row"),
        (lambda x, e: x[1] - x[1].mean() + e, "each row"),
        (lambda x, e: x[1] > np.median(x[1]), "each row"),
        (lambda x, e: e + np.random.default_rng().normal(), "each row"),
        (lambda x, e: 1 if x[1] > 0 else 0, "np.where"),
        (lambda x: x[1], "must take .x, e."),
    ],
)
def test_equations_that_do_not_work_row_by_row(equation, message):
    with pytest.raises(gd.GraphoidError, match=f"equation of 2 .*{message}"):
        gd.SEM(G, {1: SAME, 2: equation}).sample(1000, seed=0)


def test_noise_is_drawn_from_its_own_stream_or_is_constant():
    def sample(draw):
        return gd.SEM(G, {1: SAME, 2: SAME}, noise={1: draw, 2: draw}).sample(5, seed=0)

    assert not sample(lambda rng, n: np.zeros(n)).any(axis=None)
    with pytest.raises(gd.GraphoidError, match="from the rng"):
        sample(lambda rng, n: np.random.default_rng(0).random(n))


def test_one_row_and_a_numpy_truth_value():
    assert linear(G).intervene({1: np.True_}).sample(1, seed=0)[1].tolist() == [1]
