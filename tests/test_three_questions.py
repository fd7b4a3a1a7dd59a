"""Each cell of the table that closes the book, held against the library on small graphs.

A check is found by the words of its cell, so a cell cannot change without its check.
"""

from functools import partial
from itertools import combinations, permutations

import nbformat
import numpy as np
import pytest
import sympy
from support import ROOT

import graphoid as gd

DAGS, UGS, V = [*gd.DAG.all(3)], [*gd.UG.all(3)], (1, 2, 3)
RIVER = gd.Lyapunov(gd.Digraph("1 -> 1 -> 2 -> 3"))


def gaussians(*graphs):
    return [*map(gd.Gaussian, graphs)]


def mixed(*texts):
    return gaussians(*map(gd.MixedGraph, texts))


def blocked(edges):
    return gd.DAG(edges, colors=[[e for e in edges if e[1] == v] for v in {v for _, v in edges}])


def hidden(text):
    return gd.BayesianNetwork(gd.DAG(text), hidden=["h"])


def families():
    """Some models of each row. The first is the one that data are drawn from."""
    path, chain, hub = "1 -- 2 -- 3", "1 -> 2 -> 3", "1 -> 2 -> 3 -> 4; 2 <-> 4"
    tied, pair = "1 = 3; 2 = 4; {} = {}", [(1, 3), (2, 3)]
    return {
        "Undirected Gaussian": gaussians(gd.UG(path), *UGS),
        "Colored undirected Gaussian": gaussians(
            *(gd.UG(path, colors=c) for c in ("1 = 3", "1 = 2", "1--2 = 2--3", "1 = 2 = 3", ""))
        ),
        "Gaussian DAG": gaussians(gd.DAG(chain), *DAGS),
        "Equal variances": gaussians(
            *(gd.DAG(g.edges, vertices=V, colors=[V]) for g in [gd.DAG(chain), *DAGS])
        ),
        "LiNGAM": gaussians(gd.DAG(chain), *DAGS),
        "BPEC": gaussians(
            *(blocked([(p[u - 1], p[v - 1]) for u, v in pair]) for p in permutations(V))
        ),
        "Any colored DAG": gaussians(
            *(
                gd.DAG(f"{a}; {b}", colors=tied.format(a, b))
                for a, b in [("1->2", "3->4"), ("2->1", "3->4"), ("2->1", "4->3")]
            )
        ),
        "Gaussian maximal ancestral": mixed(
            "1 -> 2 <-> 3 <- 4", "1 <-> 2 <-> 3 <-> 4", "1 -> 2 -> 3 <- 4", "1 <-> 2 -> 3 <- 4"
        ),
        "Colored ancestral": gaussians(
            gd.MixedGraph("1 -> 2; 2 <-> 3", colors="1 = 2"),
            gd.MixedGraph("1 <-> 2 <-> 3", colors="1 = 2"),
            gd.MixedGraph("2 <- 1 -> 3; 2 <-> 3", colors="2 = 3; 1->2 = 1->3"),
            gd.MixedGraph("2 -> 1 <- 3; 2 <-> 3", colors="2 = 3; 2->1 = 3->1"),
        ),
        "Any Gaussian mixed graph": mixed(hub, f"{hub}; 1 -> 4", "1 -> 2 -> 3 -> 4"),
        "Factor analysis": [gd.FactorModel(6, factors=k) for k in (1, 2)],
        "Log-linear": [gd.LogLinear(g) for g in [gd.UG(path), *UGS, [*combinations(V, 2)]]],
        "Ising and Potts": [gd.Potts(g, 3) for g in [gd.UG(path), *UGS]],
        "Bayesian network": [gd.BayesianNetwork(g) for g in [gd.DAG(chain), *DAGS]],
        "Network with hidden vertices": [
            hidden("h -> 1; h -> 2; h -> 3; 4"),
            hidden("h -> 1; h -> 2; h -> 4; 3"),
        ],
        "Discrete Lyapunov": [RIVER, gd.Lyapunov(gd.Digraph("3 -> 3 -> 2 -> 1"))],
    }


def point(model):
    return model.random_parameters(seed=1)


def data(model):
    return model.sample(20_000, point(model), seed=0)


# ---- Which graphs give the same model?


def agree_if(rule, models, same=gd.equivalent):
    for a, b in combinations(models, 2):
        assert bool(same(a, b)) == bool(rule(a, b)), (a, b)


def only_equal(models):
    agree_if(lambda a, b: a.graph == b.graph, models)


def only_equal_for_both(models):
    only_equal(models)
    only_equal([gd.Ising(m.graph) for m in models])


def separations(g):
    pairs = combinations(g.vertices, 2)
    rests = ((i, j, [v for v in g.vertices if v not in (i, j)]) for i, j in pairs)
    return [
        bool(g.separated(i, j, given))
        for i, j, rest in rests
        for size in range(len(rest) + 1)
        for given in combinations(rest, size)
    ]


def by_separations(models):
    same = gd.equivalent
    if isinstance(models[0], gd.BayesianNetwork):  # a positive table is in it if it factorizes
        tables = {m: m.distribution(point(m)) for m in models}

        def same(a, b):
            return gd.factorizes(tables[a], b.graph) and gd.factorizes(tables[b], a.graph)

    agree_if(lambda a, b: separations(a.graph) == separations(b.graph), models, same)


def by_reversals(models):
    a, b, c = models
    assert a.graph.reversible_colors() and gd.equivalent(a, c) and not gd.equivalent(a, b)
    assert {*gd.model_class(a.graph)} == {a.graph, c.graph}


def by_ideals(models):
    """An ancestral model is cut out by its ideal, which the regressions do not compute."""
    agree_if(lambda a, b: a.vanishing_ideal() == b.vanishing_ideal(), models)
    assert models[0].graph.markov_equivalent(models[1].graph) and gd.equivalent(*models[2:])


def by_generators(models):
    only = partial(gd.equivalent, gd.LogLinear([(1, 2), (2, 3), (2,)]))
    assert [bool(only(m)) for m in models] == [m == models[0] for m in models]
    agree_if(lambda a, b: a.parameters == b.parameters, models)


def verma(_):
    a, b = mixed("1 -> 2 -> 3 -> 4; 1 -> 3; 2 <-> 4", "1 -> 2 -> 3 -> 4; 1 -> 3; 2 <-> 4; 1 -> 4")
    assert separations(a.graph) == separations(b.graph) and not gd.equivalent(a, b)


def classes_and_no_independence(_):
    few = gd.BayesianNetwork(gd.DAG("1 <- h -> 2"), {1: 3, 2: 3, "h": 2}, hidden=["h"])
    free = gd.BayesianNetwork(gd.DAG("1 -> 2"), 3)
    assert not few.graph.separated(1, 2) and not gd.equivalent(few, free)


def enough_factors(_):
    sigma = np.cov(np.random.default_rng(0).normal(size=(4, 9)))
    values, vectors = np.linalg.eigh(sigma)
    loadings = (vectors * np.sqrt(values - values[0]))[:, 1:].T
    for k in (3, 4):
        at = [*loadings.flat, *[0] * 4 * (k - 3), *[values[0]] * 4]
        assert np.allclose(gd.FactorModel(4, factors=k).image(at), sigma[np.triu_indices(4)])


def same_ideal_other_model(models):
    a, b = models
    assert a.vanishing_ideal() == b.vanishing_ideal()
    assert b.fit(data(a)).deviance > 50 and not gd.equivalent(a, b)
    assert gd.equivalent(a, gd.Lyapunov(gd.Digraph("2 -> 2 -> 1 -> 3")))


# ---- Can the parameters be recovered?


def recovered(models):
    for model in models[:4]:
        assert gd.identifiable(model)
        coordinates = model.parametrization(point(model))
        assert model.inverse(coordinates) == point(model)


def half_treks_suffice(models):
    (bow,) = mixed("1 -> 2; 1 <-> 2")
    assert not gd.identifiable(bow) and "half-trek" in gd.identifiable(models[0]).reason
    recovered(models[:1])


def up_to_rotation(models):
    model = models[1]
    *loadings, errors = np.reshape([*point(model).values()], (3, -1))
    turned = np.array([[3, 4], [-4, 3]]) @ loadings / sympy.Integer(5)
    assert model.image([*turned.flat, *errors]) == model.image([*point(model).values()])
    assert not gd.identifiable(model)


def up_to(words, models):
    verdict = gd.identifiable(models[0])
    assert not verdict and words in verdict.reason


# ---- How is the graph learned?


def by_bic(models):
    rows = data(models[0])
    assert gd.equivalent(max(models, key=lambda m: round(m.fit(rows).bic, 3)), models[0])


def by_tests_or_bic(models):
    by_bic(models)
    rows = data(models[0])
    none, true, full = (gd.LogLinear(g).fit(rows) for g in (V, [(1, 2), (2, 3)], [V]))
    assert gd.compare(none, true).p_value < 0.01 < gd.compare(true, full).p_value


def by_lasso(models):
    assert gd.graphical_lasso(data(models[0]), penalty=0.05).graph == models[0].graph


def by_pc_or_ges(models):
    rows, discrete = data(models[0]), isinstance(models[0], gd.BayesianNetwork)
    if discrete:  # random tables can be nearly unfaithful, so let each variable copy the last
        rows = (np.random.default_rng(0).random((5000, 3)) < 0.2).cumsum(axis=1) % 2
    sample = gd.Sample(rows, discrete=discrete)
    assert gd.pc(sample) == gd.ges(sample) == models[0].graph.cpdag()


def by_least_variance(models):
    assert gd.equal_variance(data(models[0])).edges == models[0].graph.edges


def skewed(model):
    errors = np.random.default_rng(0).exponential(size=(2000, 3))
    step = np.array([[0.8 * ((u, v) in model.graph.edges) for v in V] for u in V])
    return errors @ np.linalg.inv(np.eye(3) - step)


def by_lingam(models):
    """It tells apart even the DAGs of one Markov equivalence class."""
    for model in models:
        if model.graph.cpdag() == models[0].graph.cpdag():
            assert gd.lingam(skewed(model)).dag.edges == model.graph.edges


def by_regression_with_any_errors(models):
    recovered(models)
    assert models[0].fit(skewed(models[0])).parameters["l23"] == pytest.approx(0.8, abs=0.05)


def by_gecs(models):
    assert gd.gecs(data(models[0])) == models[0].graph


CHECKS = {
    "Only equal graphs": only_equal,
    "Only equal colored graphs": only_equal,
    "Only equal DAGs": only_equal,
    "Only equal colored DAGs": only_equal,
    ("Ising and Potts", "Only equal graphs"): only_equal_for_both,
    ("LiNGAM", "Only equal DAGs"): by_lingam,
    "Markov equivalent DAGs": by_separations,
    "Those with the same m-separations": by_separations,
    "Those joined by reversing reversible colors": by_reversals,
    "No rule is known here; regression decides each pair": by_ideals,
    "Those with the same maximal generators": by_generators,
    ("Any Gaussian mixed graph", "Independences do not decide"): verma,
    ("Network with hidden vertices", "Independences do not decide"): classes_and_no_independence,
    "All numbers of factors from $m - 1$ up agree": enough_factors,
    "Ideals do not decide; moves do on three vertices": same_ideal_other_model,
    "Yes, from $K$": recovered,
    "Yes, by regression": recovered,
    ("LiNGAM", "Yes, by regression"): by_regression_with_any_errors,
    "Yes, as odds ratios": recovered,
    "Yes, as log-linear models": recovered,
    "Yes, as conditional tables": recovered,
    "Not always; half-treks suffice": half_treks_suffice,
    "At best up to rotation": up_to_rotation,
    "At best up to renaming hidden states": partial(up_to, "swapping two states"),
    "At best up to sign": partial(up_to, "sign"),
    "Graphical lasso": by_lasso,
    "BIC, among candidates": by_bic,
    "Tests or BIC, among candidates": by_tests_or_bic,
    "PC or GES, up to equivalence": by_pc_or_ges,
    "Least conditional variance first": by_least_variance,
    "DirectLiNGAM": by_lingam,
    "GECS": by_gecs,
}


def table():
    cells = nbformat.read(ROOT / "book/chapters/21-lyapunov-models.ipynb", as_version=4).cells
    lines = "\n".join(c.source for c in cells).partition("## The three questions")[2].splitlines()
    rows = [line.strip("| ").split(" | ") for line in lines if line.startswith("| ")]
    return [(family, words) for family, *answers in rows[1:] for words in answers]


FAMILIES = families()


def test_every_family_has_three_answers():
    assert [family for family, _ in table()] == [name for name in FAMILIES for _ in range(3)]


@pytest.mark.parametrize(("family", "words"), table())
def test_cell(family, words):
    (CHECKS.get((family, words)) or CHECKS[words])(FAMILIES[family])
