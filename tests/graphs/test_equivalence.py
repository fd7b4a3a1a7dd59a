"""Markov equivalence, against its definition."""

from collections import defaultdict
from itertools import combinations, pairwise, product

import pytest
from support import example, random_dag, statement

import graphoid as gd


def separations(graph):
    return frozenset(gd.markov_statements(graph, "elementary"))


def pairs(edges):
    return tuple(map(tuple, edges))


@pytest.fixture(scope="module")
def classes():
    found = defaultdict(list)
    for g in gd.DAG.all(4):
        found[separations(g)].append(g)
    return found


def test_classes_cpdags_and_covered_edges_on_four_vertices(classes):
    assert len(classes) == example("dag-counts")[1]["classes_by_d_separation_on_4_nodes"]
    for statements, members in classes.items():
        cpdag = members[0].cpdag()
        assert set(cpdag.directed) == set.intersection(*(set(g.edges) for g in members))
        assert cpdag.extension() in members and separations(cpdag) == statements
        assert gd.PDAG.from_networkx(cpdag.to_networkx()) == cpdag
        assert set(members[-1].equivalence_class()) == set(members)
        for g in members:
            changes = [set(g.edges) - set(h.edges) for h in members]
            assert g.covered_edges() == sorted(min(c) for c in changes if len(c) == 1)
            assert g.cpdag() == cpdag


@pytest.mark.parametrize("size", range(1, 6))
def test_counts(size):
    facts = example("dag-counts")[1]
    keys = [(frozenset(map(frozenset, g.edges)), tuple(g.v_structures())) for g in gd.DAG.all(size)]
    assert len(keys) == facts["dags"][size - 1]
    assert len(set(keys)) == facts["classes_by_skeleton_and_v_structures"][size - 1]


@pytest.mark.parametrize("name", ["three-node-class", "cpdag"])
def test_worked_classes(name):
    given, facts = example(name)
    g = gd.DAG(given["directed"])
    assert [h.edges for h in g.equivalence_class()] == [*map(pairs, facts["equivalence_class"])]
    assert g.cpdag() == gd.PDAG(**facts["cpdag"])
    assert tuple(g.v_structures()) == pairs(facts.get("v_structures", []))


def test_cycle_versus_diamond(classes):
    given, facts = example("cycle-versus-diamond")
    cycle, diamond = separations(gd.UG(given["undirected"])), separations(gd.DAG(given["directed"]))
    assert cycle == set(map(statement, facts["undirected_separations"]))
    assert diamond == set(map(statement, facts["d_separations"]))
    undirected = set(map(separations, gd.UG.all(4)))
    assert cycle not in classes and diamond not in undirected
    assert (
        len(undirected & set(classes)) == facts["independence_models_on_4_nodes_in_both_families"]
    )


def test_same_moral_graph():
    given, facts = example("same-moral-graph")
    g, h = (gd.DAG(given[name]["directed"]) for name in "GH")
    assert g.moral_graph() == h.moral_graph() and g.cpdag() != h.cpdag()
    assert len(g.equivalence_class()) == facts["class_size_G"]
    assert gd.DAG("1 -> 2 -> 3").moral_graph() == gd.UG(facts["moral_graph_of_G_with_3_2_reversed"])


@pytest.mark.parametrize("seed", range(25))
def test_cpdag_has_the_shared_arrows_of_larger_classes(seed):
    g = random_dag(seed, 8, 0.4)
    shared = set.intersection(*(set(h.edges) for h in g.equivalence_class()))
    assert set(g.cpdag().directed) == shared


@pytest.mark.parametrize(
    ("dag", "cpdag"),
    [
        ("a -> c <- b; c -> d", "a -> c <- b; c -> d"),
        ("a -> b -> d; a -> c -> d; a -> d", "b -- a -- c; a -> d; b -> d <- c"),
        ("a -> b; c", "a -- b; c"),
    ],
)
def test_orientation_rules(dag, cpdag):
    assert gd.DAG(dag).cpdag() == gd.PDAG(cpdag)


def test_extension_exists_exactly_when_brute_force_finds_one():
    dags = defaultdict(list)
    for g in gd.DAG.all(4):
        dags[g.skeleton()].append(g)
    for g in list(gd.DAG.all(4))[::9]:
        for kept in product((False, True), repeat=len(g.edges)):
            arrows = {e for e, keep in zip(g.edges, kept, strict=True) if keep}
            partial = gd.PDAG(arrows, undirected=set(g.edges) - arrows, vertices=g.vertices)
            wanted = [(u, v, w) for u, v, w in g.v_structures() if {(u, v), (w, v)} <= arrows]
            valid = [h for h in dags[g.skeleton()] if arrows <= set(h.edges)]
            if valid := [h for h in valid if h.v_structures() == wanted]:
                assert partial.extension() in valid
            else:
                with pytest.raises(gd.GraphoidError, match="no DAG"):
                    partial.extension()


def test_refusals():
    square = gd.PDAG("a -- b -- c -- d -- a")
    for ask in (square.separated, square.independent, square.separator):
        with pytest.raises(gd.GraphoidError, match="no DAG"):
            ask("a", "c")
    for text in ("1 -> 2; 1 -- 2", "2 -> 1; 1 -- 2"):
        with pytest.raises(gd.GraphoidError, match="1 and 2 are joined twice"):
            gd.PDAG(text)
    with pytest.raises(gd.GraphoidError, match="extension"):
        gd.PDAG("1 -- 2 -- 3 -- 1").blocked([1, 2, 3])
    with pytest.raises(gd.GraphoidError, match="5,040"):
        gd.DAG(combinations(range(12), 2)).equivalence_class()


def test_a_long_chain_of_forced_arrows():
    g = gd.DAG([(0, 2), *pairwise(range(1, 500))])
    assert not g.cpdag().undirected and g.cpdag().extension() == g


@pytest.mark.parametrize("text", ["1 <-> 2", "1 -> 2; 1 <-> 2"])
def test_a_bidirected_edge_is_not_read_as_a_line(text):
    with pytest.raises(gd.GraphoidError, match="bidirected edge between 1 and 2"):
        gd.PDAG.from_networkx(gd.MixedGraph(text).to_networkx())
