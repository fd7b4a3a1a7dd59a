"""Mixed graphs: systems of treks, identifiability and equivalence, against independent routes."""

import json
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations, islice, pairwise, product
from pathlib import Path
from random import Random

import numpy as np
import pytest
import sympy
from flint import fmpz_mat

import graphoid as gd
from graphoid.algebra.finite_field import jacobian_rank
from graphoid.exercises import catalog
from graphoid.identify.embeddings import Embedding, Outside, knot
from graphoid.identify.families import blocks, partitions
from graphoid.identify.mixed import embedding
from graphoid.labels import subsets
from graphoid.models.model import Model
from graphoid.models.starts import NOT_UNIQUE

REFERENCE = json.loads((Path(__file__).parents[1] / "data" / "mixed.json").read_text())
STAR = "1 -> 2; 1 -> 3; 1 -> 4; 1 <-> 2; 1 <-> 3; 1 <-> 4"


def model(text, colors=()):
    return gd.Gaussian(gd.MixedGraph(text, colors=colors))


def every(size):
    for dag in gd.DAG.all(size):
        for pairs in subsets([*combinations(dag.vertices, 2)]):
            yield gd.MixedGraph(dag.edges, bidirected=pairs, vertices=dag.vertices)


def ancestral(size):
    for dag in gd.DAG.all(size):
        related = {frozenset((u, v)) for v in dag.vertices for u in dag.ancestors(v)}
        for pairs in subsets([p for p in combinations(dag.vertices, 2) if {*p} not in related]):
            yield gd.MixedGraph(dag.edges, bidirected=pairs, vertices=dag.vertices)


def random_graph(rng, size, arrows=0.45, others=0.3):
    pairs = [*combinations(rng.sample(range(1, size + 1), size), 2)]
    edges, bidirected = ([p for p in pairs if rng.random() < x] for x in (arrows, others))
    return gd.MixedGraph(edges, bidirected=bidirected, vertices=range(1, size + 1))


def painted(g, of_vertices, of_edges):
    colors = blocks(g.vertices, of_vertices) + blocks(g.edges, of_edges)
    return gd.MixedGraph(g.edges, bidirected=g.bidirected, vertices=g.vertices, colors=colors)


def randomly_painted(rng, g):
    return painted(g, *([rng.randrange(3) for _ in part] for part in (g.vertices, g.edges)))


def assert_system(g, treks):
    for left, right in treks:
        assert {*pairwise(left), *pairwise(right)} <= {*g.edges}
        assert left[0] == right[0] or tuple(sorted((left[0], right[0]))) in g.bidirected
    for side in zip(*treks, strict=True):
        assert max(Counter(v for path in side for v in path).values()) == 1


def test_trek_separators_have_the_size_of_the_rank():
    rng = Random(0)
    for g in [*every(3), *(random_graph(rng, 6, 0.35, 0.12) for _ in range(60))]:
        m, sets = gd.Gaussian(g), [s for s in subsets(g.vertices) if s]
        sigma = m.covariances([rng.getrandbits(60) for _ in m.parameters], g.vertices)
        for a, b in rng.sample([*product(sets, sets)], 15):
            left, right, treks = g.trek_separator(a, b)
            rank = fmpz_mat([[sigma[i - 1, j - 1] for j in b] for i in a]).rank()
            assert len(left) + len(right) == len(treks) == rank
            assert_system(g, treks)
            assert all(t.left[-1] in a and t.right[-1] in b for t in treks)
            if len(a) + len(b) < 6:
                for t in (t for i, j in product(a, b) for t in m.treks(i, j)):
                    assert left & {*t.left} or right & {*t.right}


def test_identifiability_agrees_with_singular():
    for text, solved, dimension, size, everywhere in REFERENCE["identifiability"]:
        m = model(text)
        verdict = gd.identifiable(m)
        assert (sorted(m.graph.half_treks().systems), m.dimension) == (solved, dimension)
        assert verdict.value == (size == 1) and (knot(m.graph) is None) == everywhere
        if size is None:
            assert verdict.witness == (len(m.parameters), dimension)
        elif size > 1:
            assert verdict.witness.size == size and verdict.witness.real > 1
            assert m.distribution(verdict.witness.parameters)


def test_half_trek_systems_meet_the_definition():
    rng, lengths = Random(1), Counter()
    for _ in range(200):
        g, done = random_graph(rng, 8, 0.3, 0.15), set()
        for v, treks in g.half_treks().systems.items():
            near = {v}.union(*(pair for pair in g.bidirected if v in pair))
            reached = set().union(*map(g.descendants, near))
            assert_system(g, treks)
            assert {t.right[-1] for t in treks} == g.parents(v)
            for (y,), right in treks:
                assert y not in near and (y in done or y not in reached)
                lengths[len(right)] += 1
            done.add(v)
    assert lengths[3]


def test_dimensions_with_colors_are_ranks_of_the_jacobian():
    rng, answers = Random(2), Counter()
    for _ in range(120):
        m = gd.Gaussian(randomly_painted(rng, random_graph(rng, 4, 0.6, 0.5)))
        assert m.dimension == jacobian_rank(m.image, len(m.parameters))
        answers[gd.identifiable(m).value] += 1
    assert answers.keys() == {True, False}


def test_large_graphs_are_decided_by_their_districts():
    tail = "; " + " -> ".join(map(str, range(4, 101)))
    assert gd.identifiable(model(STAR + tail)).witness.size == 2
    assert gd.identifiable(model("1 -> 2; 1 <-> 2; 3" + tail)).witness == (198, 197)
    pairs = [*combinations(range(60), 2)]
    assert not gd.identifiable(gd.Gaussian(gd.MixedGraph(pairs, bidirected=pairs[:900])))
    star = [(0, v) for v in range(1, 13)]
    assert gd.identifiable(gd.Gaussian(gd.MixedGraph(star, bidirected=star))).value is None


def test_other_families():
    path = gd.UG("1 -- 2 -- 3")
    for m in (gd.Gaussian(path), gd.Potts(path, levels=3), gd.LogLinear(path)):
        assert gd.identifiable(m)
    classes = gd.DAG("h -> 1; h -> 2; h -> 3")
    assert gd.identifiable(gd.BayesianNetwork(classes))
    assert gd.identifiable(gd.BayesianNetwork(classes, hidden=["h"])).witness == "h"
    assert gd.identifiable(gd.BayesianNetwork(gd.DAG("1 <- h -> 2"), hidden=["h"])).witness == (
        5,
        3,
    )
    factor = gd.FactorModel(4, factors=1)
    one, other = gd.identifiable(factor).witness
    assert one != other and factor.image([*one.values()]) == factor.image([*other.values()])
    assert gd.identifiable(gd.FactorModel(6, factors=2)).witness == (18, 17)
    with pytest.raises(gd.GraphoidError, match="expected a model"):
        gd.identifiable(path)


@pytest.mark.parametrize(("powers", "answer"), [((2, -3), True), ((2, -4), None)])
def test_a_family_of_the_reader_is_decided_by_its_fiber(powers, answer):
    class Curve(Model):
        _random_point = _distribution = _sample = None

        def __init__(self):
            self._name((1,), [sympy.Symbol("t")], [*sympy.symbols("x y")])

        def image(self, values):
            return [values[0] ** k for k in powers]

    assert gd.identifiable(Curve()).value is answer


def test_the_exercise_on_repairs_is_judged_by_identifiability():
    for seed in range(6):
        exec(catalog.find("mixed.repair").problem(seed).setup, names := {"gd": gd})
        for pair in (g := names["g"]).bidirected:
            h = gd.MixedGraph(g.edges, bidirected={*g.bidirected} - {pair})
            assert bool(gd.check("mixed.repair", pair, seed=seed)) == gd.identifiable(
                gd.Gaussian(h)
            )


def test_a_fit_says_what_identifiable_says():
    sigma = np.array([[5, 3, 3, 3], [3, 6, 1, 1], [3, 1, 6, 1], [3, 1, 1, 6]]) / 5
    notes = model(STAR).fit(covariance=sigma, n=500).notes
    assert NOT_UNIQUE in notes and any("2-to-one" in note for note in notes)
    m = model("1->2->3; 1->4; 1->5; 1<->2; 1<->3; 1<->4; 1<->5; 2<->4")
    assert m.graph.half_treks().unsolved and gd.identifiable(m)
    sample = m.sample(10**5, m.random_parameters(seed=1), seed=0)
    assert not any("identif" in note or note == NOT_UNIQUE for note in m.fit(sample).notes)


def separations(g):
    return tuple(bool(s.holds_in(g)) for s in gd.CI.elementary(g.vertices))


def test_markov_equivalence_of_all_mags_on_four_vertices():
    """Each MAG is compared with the first of every class on its skeleton."""
    leaders, paths = defaultdict(dict), Counter()
    for g in (g for g in ancestral(4) if g.is_maximal()):
        rivals, key = leaders[frozenset(frozenset(k[:2]) for k in g.links())], separations(g)
        rivals.setdefault(key, g)
        for other, h in rivals.items():
            if len(g.links()) == 4 or other == key or len(g.edges) < 2:
                verdict = g.markov_equivalent(h)
                assert verdict.value == (key == other)
                paths[len(verdict.witness or ())] += 1
    assert sum(map(len, leaders.values())) == 248 and paths[4]


@pytest.mark.parametrize(("first", "second", "same"), REFERENCE["markov_equivalence"])
def test_reference_pairs(first, second, same):
    a, b = model(first), model(second)
    assert a.graph.markov_equivalent(b.graph).value == same
    verdict = gd.equivalent(a, b)
    assert verdict.value == (same and a.graph.is_maximal().value) and gd.verify(verdict.witness)
    assert same or "discriminating" in verdict.reason


def test_markov_equivalence_on_six_vertices_is_mutual_containment():
    """One edge of a MAG gets other marks. Containment is decided by regression."""
    rng, answers = Random(6), Counter()
    for _ in range(150):
        g = random_graph(rng, 6, 0.35, 0.25).maximal_ancestral_graph()
        for u, v in g.edges[:2]:
            rest = {*g.edges} - {(u, v)}
            h = gd.MixedGraph(rest, bidirected=[*g.bidirected, (u, v)], vertices=g.vertices)
            if h.is_ancestral() and h.is_maximal():
                verdict = g.markov_equivalent(h)
                assert verdict.value == bool(embedding(gd.Gaussian(g), gd.Gaussian(h)))
                answers[len(verdict.witness or ())] += 1
    assert answers[0] and answers[3] and answers[4]


def test_a_long_discriminating_path():
    inner = "1 -> " + " <-> ".join(map(str, range(2, 8)))
    inner += "".join(f"; {v} -> 9" for v in range(2, 8))
    a, b = model(inner + "; 7 <-> 8 <-> 9"), model(inner + "; 7 <- 8 -> 9")
    assert a.graph.markov_equivalent(b.graph).witness == [*range(1, 10)]
    assert not (verdict := gd.equivalent(a, b)) and gd.verify(verdict.witness)


def test_containment_of_ancestral_graphs_is_that_of_their_constraints():
    rng, graphs, answers = Random(3), [*ancestral(4)], Counter()
    for _ in range(120):
        g, h = rng.choice(graphs), random_graph(rng, 4, 0.15, 0.1)
        a = gd.Gaussian(randomly_painted(rng, g) if rng.random() < 0.4 else g)
        b = gd.Gaussian(rng.choice([h, gd.UG(h.edges, vertices=h.vertices), g]))
        verdict = gd.contains(a, b)
        assert verdict.value == all(map(b.satisfies, a.markov_polynomials()))
        assert gd.verify(verdict.witness) and gd.verify(gd.contains(b, a).witness)
        answers[verdict.value] += 1
    assert min(answers[True], answers[False]) > 20


def test_models_that_differ_without_a_polynomial():
    complete = gd.Gaussian(gd.DAG("1 -> 2 -> 3; 1 -> 3"))
    assert gd.equivalent(model("1 -> 2 -> 3; 1 <-> 3"), complete)
    found = gd.equivalent(model("1 -> 2 -> 3; 2 <-> 3"), complete).witness
    _, s12, s13, *_ = complete.image([*found.parameters.values()])
    assert s12 == 0 != s13 and gd.verify(found)
    inside = dict.fromkeys(complete.parameters, sympy.Integer(1))
    assert not gd.verify(replace(found, parameters=inside))
    full = gd.Gaussian(gd.DAG([*combinations(range(1, 5), 2)]))
    assert isinstance(gd.contains(model(STAR), full).witness, Outside)


def test_false_embeddings_are_rejected():
    complete, instrument = model("1 -> 2 -> 3; 1 -> 3"), model("1 -> 2 -> 3; 2 <-> 3")
    for rule in (instrument.graph, complete.graph, gd.DAG("1 -> 2 -> 3"), {}):
        assert not gd.verify(Embedding(instrument, complete, rule))
    tied = model("1 -> 2 -> 3", "1->2 = 2->3")
    assert not gd.verify(Embedding(tied, model("1 -> 2; 3"), gd.DAG("1 -> 2; 3")))
    true = gd.contains(complete, instrument).witness
    assert gd.verify(true) and not gd.verify((true, true))


def test_the_census_agrees_with_vanishing_polynomials():
    census = gd.census(3, "ancestral")
    rng, classes = Random(4), defaultdict(list)
    for g in ancestral(3):
        for colors in product(partitions(3), partitions(len(g.edges))):
            m = gd.Gaussian(painted(g, *colors))
            point = m.image([rng.getrandbits(50) for _ in m.parameters])
            classes[m.dimension].append((m, point))
    sizes = Counter()
    for members in classes.values():
        while members:
            first = members[0][0]
            zeros = sympy.lambdify(first.coordinates, [*first.markov_polynomials()], "math")
            rest = [(m, point) for m, point in members if any(zeros(*point))]
            sizes[len(members) - len(rest)] += 1
            members = rest
    assert census.sizes == sizes
    for first, *others in census.shared():
        assert all(gd.equivalent(gd.Gaussian(first), gd.Gaussian(h)) for h in others)


def test_the_census_on_four_vertices():
    census = gd.census(4, "ancestral")
    assert census.graphs == sum(15 * len(partitions(len(g.edges))) for g in ancestral(4))
    assert max(census.sizes) == 219  # the complete MAGs
    for first, *others in islice(census.shared(), 0, 120, 8):
        assert all(gd.equivalent(gd.Gaussian(first), gd.Gaussian(h)) for h in others[:3])


def test_tables_agree_with_the_ranks_of_their_designs():
    rng, answers = Random(5), Counter()
    for levels in (2, 3):
        sets = [s for s in subsets([1, 2, 3]) if len(s) > 1]
        models = [gd.LogLinear([1, 2, 3, *chosen], levels) for chosen in subsets(sets[:3])]
        models += [gd.LogLinear([(1, 2, 3)], levels)]
        for g in gd.UG.all(3):
            tied = gd.UG(g.edges, vertices=g.vertices, colors=[g.edges, [1, 2]])
            models += [gd.Potts(h, levels=levels) for h in (g, tied)]
            models += [gd.Ising(h) for h in (g, tied) if levels == 2]
        for a, b in rng.sample([*product(models, models)], 150):
            ranks = [
                np.linalg.matrix_rank(np.vstack([m._design for m in ms])) for ms in ([a], [a, b])
            ]
            verdict = gd.contains(a, b)
            assert verdict.value == (ranks[0] == ranks[1]) and gd.verify(verdict.witness)
            assert gd.equivalent(a, b).value == (verdict.value and a.dimension == b.dimension)
            answers[verdict.value] += 1
    assert min(answers.values()) > 40


def test_tables_too_large_to_write():
    cycle = gd.UG([*pairwise(range(300)), (0, 299)])
    verdict = gd.equivalent(gd.Potts(cycle, levels=2), gd.LogLinear(cycle))
    assert verdict and gd.verify(verdict.witness)
    there = verdict.witness[0]
    assert not gd.verify(replace(there, rule={t: {t: 1} for t in there.rule}))
    verdict = gd.contains(gd.Potts(cycle, levels=3), gd.LogLinear(cycle, levels=3))
    assert not verdict and gd.verify(verdict.witness)
