from collections import Counter
from itertools import combinations
from math import comb
from random import Random

import pytest
import sympy
from support import example

import graphoid as gd
from graphoid.identify.bpec import argue

COUNTS = example("bpec-counts")[1]


def expected_cases(size):
    cases = COUNTS["unordered_pairs_by_certificate_case"][size - 3]
    return {name.replace("our", "or"): number for name, number in cases.items()}


def colored(given):
    vertices = range(1, given["nodes"] + 1)
    return gd.DAG(given["directed"], vertices=vertices, colors=given["edge_colours"])


@pytest.mark.parametrize("size", [3, 4])
def test_every_pair_has_a_verified_certificate(size):
    models = [*map(gd.Gaussian, gd.colored_dags(size, "bpec"))]
    found = [gd.equivalent(a, b).witness for a, b in combinations(models, 2)]
    assert len(models) == COUNTS["count"][size - 3]
    assert Counter(c.case for c in found) == expected_cases(size)
    assert all(map(gd.verify, found))
    for c in {(c.owner, c.constraint): c for c in found}.values():
        assert c.polynomial.xreplace(dict(c.owner.parametrization)).expand() == 0


def test_every_case_on_five_vertices():
    dags, skeletons = [*gd.colored_dags(5, "bpec")], {}
    assert len(dags) == COUNTS["count"][2]
    for g in dags:
        skeletons.setdefault(frozenset(map(frozenset, g.edges)), []).append(g)
    pairs = {}
    for g, h in (pair for members in skeletons.values() for pair in combinations(members, 2)):
        pairs.setdefault(argue(g, h).case, []).append((g, h))
    counts = {case: len(found) for case, found in pairs.items()}
    assert counts | {"skeleton": comb(len(dags), 2) - sum(counts.values())} == expected_cases(5)
    rng = Random(0)
    drawn = (rng.sample(dags, 2) for _ in range(200))
    pairs["skeleton"] = [(g, h) for g, h in drawn if g.skeleton() != h.skeleton()]
    for case, found in pairs.items():
        for g, h in rng.sample(found, 100):
            certificate = gd.equivalent(gd.Gaussian(g), gd.Gaussian(h)).witness
            assert certificate.case == case
            assert certificate.marked(certificate.other.graph)
            assert gd.verify(certificate)


@pytest.mark.parametrize("case", ["skeleton", "v-structure", "colouring", "sink"])
def test_worked_certificates(case):
    given, facts = example(f"certificate-{case}")
    owner, other = (gd.Gaussian(colored(given[role])) for role in ("owner", "other"))
    found = gd.equivalent(*((other, owner) if case == "sink" else (owner, other))).witness
    assert (found.case, found.owner) == (case.replace("our", "or"), owner)
    assert found.polynomial == sympy.sympify(facts["polynomial"])
    assert [owner.dimension, other.dimension] == facts["dimensions"]
    entries = [sympy.Rational(x) for i, r in enumerate(facts["witness_in_other"]) for x in r[i:]]
    point = dict(zip(other.coordinates, entries, strict=True))
    assert str(found.polynomial.xreplace(point)) == facts["value_at_witness"]
    assert found._repr_html_().count("<svg") == 2


@pytest.mark.parametrize(
    ("edges", "colors", "message"),
    [
        ("a -> c <- b", "", "a->c has only one edge"),
        ("a -> c; b -> d", "a->c = b->d", "a->c = b->d has more than one head"),
        ("a -> c <- b", "a->c = b->c; a = b", "a = b has more than one vertex"),
    ],
)
def test_a_coloring_that_is_not_bpec_has_its_class_named(edges, colors, message):
    verdict = gd.DAG(edges, colors=colors).is_bpec()
    assert not verdict
    assert message in verdict.reason


def test_an_edge_in_two_classes_is_refused():
    with pytest.raises(gd.GraphoidError, match=r"shares \('b', 'd'\)"):
        gd.DAG("a -> d <- b; c -> d", colors="a->d = b->d; b->d = c->d")
