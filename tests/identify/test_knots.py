"""Mixed graphs whose models need not be closed, against DAGs. Gröbner bases are the other route."""

import pickle
from collections import Counter
from dataclasses import replace
from itertools import combinations, permutations, product
from random import Random

import numpy as np
import pytest
import sympy
from flint import fmpq

import graphoid as gd
from graphoid.algebra.budget import Budget
from graphoid.identify import preimages
from graphoid.identify.embeddings import Case, Cases, Districts, Embedding, Outside, knot
from graphoid.labels import subsets
from graphoid.models.gaussian.recovery import fiber

FORK = "1 -> 2; 1 -> 3; 1 <-> 2; 1 <-> 3"
TWO_CASES = "1 -> 2; 1 -> 4; 1 -> 5; 2 -> 3; 2 -> 4; 2 -> 5; 3 -> 4; 4 <-> 5; " + "; ".join(
    f"{u} <-> {v}" for u in (1, 2) for v in range(u + 1, 6)
)


def model(text, colors=()):
    return gd.Gaussian(gd.MixedGraph(text, colors=colors))


def complete(size):
    return gd.Gaussian(gd.DAG([*combinations(range(1, size + 1), 2)]))


def classes(size):
    return [gd.Gaussian(d) for d in {d.cpdag(): d for d in gd.DAG.all(size)}.values()]


def shapes(size):
    """A mixed graph of each kind, up to the labels."""
    vertices, seen = range(1, size + 1), set()
    for arrows, others in product([*subsets([*combinations(vertices, 2)])], repeat=2):
        if (frozenset(arrows), frozenset(map(frozenset, others))) not in seen:
            for p in permutations(vertices):
                a, b = ([(p[u - 1], p[v - 1]) for u, v in part] for part in (arrows, others))
                seen.add((frozenset(a), frozenset(map(frozenset, b))))
            yield gd.MixedGraph(arrows, bidirected=others, vertices=vertices)


def real_preimages(large, small, values):
    """Their number, or -1 for infinitely many complex ones."""
    sigma = small.covariances(map(fmpq, values), small.variables)
    return fiber(large, sigma, {}, Budget()).real


def special(small, rng):
    return [rng.choice([-1, 0, 0, 1]) if str(t)[0] == "l" else 1 for t in small.parameters]


def confirm(large, small, verdict, rng, points):
    assert gd.verify(verdict.witness)
    if verdict:
        assert all(real_preimages(large, small, special(small, rng)) for _ in range(points))
    elif isinstance(verdict.witness, Outside):
        values = [fmpq(x.p, x.q) for x in verdict.witness.parameters.values()]
        assert real_preimages(large, small, values) == 0


def test_every_mixed_graph_on_three_vertices_against_every_dag():
    rng, kinds = Random(0), Counter()
    for large, small in product(map(gd.Gaussian, shapes(3)), classes(3)):
        confirm(large, small, verdict := gd.contains(large, small), rng, 8)
        same = gd.equivalent(large, small)
        assert bool(same) == (bool(verdict) and large.dimension == small.dimension)
        assert gd.verify(same.witness)
        kinds[type(getattr(verdict.witness, "rule", verdict.witness))] += 1
    assert kinds[Cases] and kinds[Outside]


def test_every_mixed_graph_on_four_vertices_against_the_dag_with_its_separations():
    def separations(g):
        return tuple(bool(s.holds_in(g)) for s in statements)

    statements, rng, answers = [*gd.CI.elementary([1, 2, 3, 4])], Random(1), Counter()
    dags = {separations(m.graph): m for m in classes(4)}
    graphs = [*shapes(4)]
    assert len(graphs) == 1567
    for g in filter(knot, graphs):
        if small := dags.get(separations(g)):
            verdict = gd.equivalent(large := gd.Gaussian(g), small)
            confirm(large, small, verdict, rng, 2)
            answers[verdict.value] += 1
    assert min(answers[True], answers[False]) > 100


@pytest.mark.parametrize("size", [4, 5])
def test_drawn_containments(size):
    rng, answers = Random(size), Counter()
    pairs, vertices = [*combinations(range(1, size + 1), 2)], range(1, size + 1)
    for _ in range(60):
        g = gd.MixedGraph(
            *[[p for p in pairs if rng.random() < 0.6]],
            bidirected=[p for p in pairs if rng.random() < 0.6],
            vertices=vertices,
        )
        edges = [p for p in combinations(rng.sample(vertices, size), 2) if rng.random() < 0.5]
        large, small = gd.Gaussian(g), gd.Gaussian(gd.DAG(edges, vertices=vertices))
        confirm(large, small, verdict := gd.contains(large, small), rng, 3)
        answers[verdict.value] += 1
    assert min(answers[True], answers[False]) > 5


def test_a_case_in_which_a_principal_minor_is_zero_needs_no_formula():
    large = model("1 -> 2; 1 -> 3; 1 -> 4; 1 <-> 2; 1 <-> 3; 1 <-> 4; 2 <-> 3")
    small = gd.Gaussian(gd.DAG("2 -> 1; 2 -> 3; 3 -> 1; 3 -> 4; 4 -> 1"))
    verdict = gd.contains(large, small)
    assert verdict
    confirm(large, small, verdict, Random(0), 30)


def test_a_case_that_only_large_parameters_reach():
    large = model("1 -> 2 -> 3 -> 4; 3 <-> 1 <-> 4 <-> 2")
    small = gd.Gaussian(gd.DAG("2 -> 1 -> 3; 1 <- 4 -> 3"))
    verdict = gd.contains(large, small)
    assert not verdict
    confirm(large, small, verdict, Random(0), 0)


def test_another_order_of_solving_avoids_a_square():
    large = model("1 -> 2 -> 4 <- 3 <- 1; 2 <-> 1 <-> 3; 1 <-> 4")
    verdict = gd.contains(large, small := gd.Gaussian(gd.DAG("3 -> 2; 4 -> 1")))
    assert verdict
    confirm(large, small, verdict, Random(0), 20)


def test_the_formulas_give_the_covariance_back():
    large = model(FORK)
    rule = gd.contains(large, gd.Gaussian(gd.DAG("3 -> 2 -> 1; 3 -> 1"))).witness.rule
    point = rule.model.random_parameters(seed=1) | {sympy.Symbol("m12"): 5}
    ((where, formulas),) = rule.cases
    step = sympy.Matrix([[1, -5, -formulas[sympy.Symbol("m13")].subs(point)], [0, 1, 0], [0, 0, 1]])
    sigma = rule.model.distribution({t: point[t] for t in rule.model.parameters}).matrix
    assert not where and (step.T * sigma * step)[1, 2] == 0


def test_false_cases_are_rejected():
    found = gd.contains(model(TWO_CASES), complete(5)).witness
    assert gd.verify(pickle.loads(pickle.dumps(found)))
    first, second = found.rule.cases
    (m, f), *_ = first.coefficients.items()
    stranger, l12 = sympy.symbols("q l12")
    for cases in [
        (),
        (first,),
        (second,),
        (first._replace(coefficients=first.coefficients | {m: f + 1}), second),
        (first._replace(coefficients={m: stranger}), second),
        (first._replace(coefficients={stranger: f}), second),
        (first, second._replace(where={l12: sympy.Integer(7)})),
    ]:
        assert not gd.verify(replace(found, rule=replace(found.rule, cases=cases)))
    instrument, empty = model("1 -> 2 -> 3; 2 <-> 3"), gd.Gaussian(gd.DAG("1; 2; 3"))
    rule = Cases(empty, (Case({}, dict.fromkeys(sympy.symbols("m12 m23"), sympy.Integer(0))),))
    assert gd.verify(Embedding(instrument, empty, rule))
    assert not gd.verify(Embedding(instrument, complete(3), rule))
    # No formula may set a parameter of the small model.
    zeros = Case({}, dict.fromkeys(sympy.symbols("l12 l13 m12 m23"), sympy.Integer(0)))
    assert not gd.verify(Embedding(instrument, complete(3), Cases(complete(3), (zeros,))))


def test_long_formulas_are_verified():
    large = model("3->1; 3->2; 5->1; 5->2; 5->3; 1<->5; 2<->5; 3<->5")
    verdict = gd.contains(large, model("1->3; 1->5; 2->1; 2->3; 2->5; 5->3; 1<->2"))
    assert verdict and gd.verify(verdict.witness)


def test_a_chordal_graph_is_compared_as_its_dags_are():
    triangle = gd.Gaussian(gd.UG("1 -- 2 -- 3 -- 1"))
    for g in shapes(3):
        verdict = gd.contains(gd.Gaussian(g), triangle)
        assert verdict == gd.contains(gd.Gaussian(g), complete(3)) and gd.verify(verdict.witness)


def test_colors():
    tied = gd.Gaussian(gd.DAG("1 -> 2 -> 3; 1 -> 3", colors="1 = 2; 1->3 = 2->3"))
    assert gd.verify(gd.contains(model(FORK), tied).witness) and gd.contains(model(FORK), tied)
    # With one coefficient d, the partial covariance of 2 and 3 must be a product of two shifts.
    verdict = gd.contains(model(FORK, "1->2 = 1->3"), complete(3))
    assert not verdict and gd.verify(verdict.witness)


def forks(count, last=None):
    """Copies of a fork with bows, each below a vertex of an earlier one, and the same as a DAG."""
    rng, arrows, others, filled = Random(count), [], [], []
    for a in range(1, 3 * count, 3):
        above = [(p, v) for p in [rng.randrange(a)] if p for v in (a, a + 1, a + 2)]
        filled += [*above, *combinations((a, a + 1, a + 2), 2)]
        own = gd.MixedGraph(last if last and a == 3 * count - 2 else FORK)
        arrows += above + [(u + a - 1, v + a - 1) for u, v in own.edges]
        others += [(u + a - 1, v + a - 1) for u, v in own.bidirected]
    return gd.Gaussian(gd.MixedGraph(arrows, bidirected=others)), gd.Gaussian(gd.DAG(filled))


def test_a_large_graph_is_decided_district_by_district():
    large, small = forks(10)
    verdict = gd.equivalent(large, small)
    found = verdict.witness[0]
    assert verdict and isinstance(found.rule, Districts) and gd.verify(verdict.witness)
    assert not gd.verify(replace(found, rule=Districts(found.rule.parts[1:])))
    assert not gd.verify(replace(found, small=complete(30)))
    large, small = forks(10, "1 -> 2 -> 3; 2 <-> 3")
    assert not gd.verify(replace(found, large=large))
    verdict = gd.equivalent(large, small)
    assert not verdict and isinstance(verdict.witness, Outside) and gd.verify(verdict.witness)


def test_districts_and_the_whole_graph_agree_on_a_point(monkeypatch):
    large, small = forks(2, "1 -> 2 -> 3; 2 <-> 3")
    rng = Random(5)
    points = [[*map(fmpq, special(small, rng))] for _ in range(40)]
    whole = [preimages.has_preimage(large, small, p, Budget()) for p in points]
    monkeypatch.setattr(preimages, "_MOST_AT_ONCE", 0)
    assert whole == [preimages.has_preimage(large, small, p, Budget()) for p in points]
    assert 3 < np.sum(whole) < 37


def test_a_point_can_have_complex_preimages_only():
    arrows = [*product((1, 2), range(3, 7))]
    large = gd.Gaussian(gd.MixedGraph(arrows, bidirected=[(1, 2), *arrows]))
    # The four shifts lie in a plane. Three are orthogonal, and none of them is zero.
    small = gd.Gaussian(gd.DAG("1; 2; 3 -> 6; 4 -> 6; 5 -> 6"))
    verdict = gd.contains(large, small)
    assert not verdict and gd.verify(verdict.witness)
    values = [fmpq(x.p, x.q) for x in verdict.witness.parameters.values()]
    assert real_preimages(large, small, values) == -1
