from itertools import combinations

import pytest
import sympy
from support import example, example_graph, statement

import graphoid as gd

GIVEN, FACTS = example("faithless")


def test_the_smallest_faithless_coloring():
    g = example_graph(GIVEN)
    verdict = gd.admits_faithful(gd.DAG(g.edges, colors=[g.edges, g.vertices]))
    assert not verdict
    assert [verdict.witness] == [*map(statement, FACTS["extra_independences"])]
    model = gd.Gaussian(g)
    minor = model.minor([1, 5], [3, 5]).xreplace(dict(model.parametrization))
    assert (minor - sympy.sympify(FACTS["minor_on_uncoloured_model"])).expand() == 0
    assert gd.admits_faithful(gd.DAG(g.edges, colors=[g.edges]))
    assert gd.admits_faithful(gd.DAG(g.edges, colors=[g.vertices]))


@pytest.mark.parametrize("size", [3, 4, 5])
def test_counts_with_one_color(size):
    vertices = range(1, size + 1)
    slots = list(combinations(vertices, 2))
    dags = (
        gd.DAG(edges, vertices=vertices, colors=[edges, vertices])
        for k in range(len(slots) + 1)
        for edges in combinations(slots, k)
    )
    expected = FACTS["faithless_one_colour_dags_with_increasing_edges_on_3_4_5_nodes"]
    assert sum(not gd.admits_faithful(g) for g in dags) == expected[size - 3]


def test_the_witness_is_faithful():
    cycle = gd.UG("1 -- 2 -- 3 -- 4 -- 1", colors="1 = 3; 1--2 = 3--4")
    for g in [*gd.colored_dags(4, "bpec"), cycle]:
        assert gd.is_faithful(gd.Gaussian(g).distribution(gd.admits_faithful(g).witness), g)


def test_bad_input_is_refused():
    with pytest.raises(gd.GraphoidError, match="12 vertices"):
        gd.admits_faithful(gd.DAG(vertices=range(13)))
    with pytest.raises(gd.GraphoidError, match="expected a DAG"):
        gd.admits_faithful(gd.MixedGraph("1 <-> 2"))
