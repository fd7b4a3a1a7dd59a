"""Log-linear models against R, proportional fitting, and the definitions."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
import sympy
from scipy.optimize import linprog
from scipy.stats import chi2, kstest
from support import example, example_graph, load, reference

import graphoid as gd
from graphoid.errors import ConvergenceError, TooLargeError
from graphoid.models.discrete import tables as contingency

TRIANGLE = [(1, 2), (1, 3), (2, 3)]
UCB = {"admit": 2, "dept": 6, "gender": 2}


def frequencies(counts):
    counts = np.asarray(counts)
    rows = [(*x, n) for x, n in np.ndenumerate(counts)]
    return pd.DataFrame(rows, columns=[*range(1, counts.ndim + 1), "count"])


@pytest.mark.parametrize("case", reference("log_linear"), ids=lambda case: case["name"])
def test_fit_matches_r_from_a_table_and_from_shuffled_rows(case):
    table = load(case["data"])
    rows = table.loc[table.index.repeat(table["count"]), ["gender", "dept", "admit"]]
    for data in (table, rows.sample(frac=1, random_state=0)):
        fit = gd.LogLinear(case["generators"], levels=UCB).fit(data)
        assert (fit.df, fit.n) == (case["df"], 4526)
        assert [fit.deviance, fit.p_value] == pytest.approx([case["G2"], case["p_value"]])
        cells = pd.MultiIndex.from_frame(table[[*UCB]])
        assert fit.fitted[cells].tolist() == pytest.approx(case["fitted"])


def test_worked_examples():
    given, facts = example("discrete-path")
    path = gd.LogLinear(example_graph(given))
    assert path.dimension == facts["dimension"]
    for binomial in facts["toric_ideal_without_sum_to_one"]:
        assert sympy.sympify(binomial).xreplace(dict(path.parametrization)) == 0
    generators = {
        "saturated": [(1, 2, 3)],
        "no_three_way_interaction": TRIANGLE,
        "path": [(1, 2), (2, 3)],
        "independence": [1, 2, 3],
    }
    found = {name: gd.LogLinear(sets).dimension for name, sets in generators.items()}
    assert found == example("log-linear-dimensions")[1]


def test_every_graph_on_four_vertices():
    for seed, graph in enumerate(gd.UG.all(4)):
        model = gd.LogLinear(graph, levels={1: 2, 2: 3, 3: 2, 4: 2})
        cells = [*product(*model.states.values())]
        margins = [
            [all(x[v - 1] == y[v - 1] for v in clique) for x in cells]
            for clique in graph.cliques()
            for y in cells
        ]
        ranks = map(np.linalg.matrix_rank, [margins, model._design, [*margins, *model._design]])
        assert set(ranks) == {model.dimension + 1}
        point = model.random_parameters(seed=seed)
        image, table = model.parametrization(point), model.distribution(point)
        assert model.inverse(image) == point and gd.is_markov(table, graph, "pairwise")
        assert image[sympy.Symbol("p0210")] == table.probability({1: 0, 2: 2, 3: 1, 4: 0})


@pytest.mark.parametrize("seed", range(25))
def test_sparse_tables_against_the_margins(seed):
    counts = np.random.default_rng(seed).poisson(0.7, (3, 3, 3)) * (1 + seed**2)
    model = gd.LogLinear(TRIANGLE, levels=3)
    fitted = model.fit(frequencies(counts)).fitted.to_numpy()
    margins = {"A_eq": model._design, "b_eq": model._design @ counts.ravel()}
    possible = [-linprog(-cell, **margins).fun > 1e-6 for cell in np.eye(27)]
    assert (fitted > 0).tolist() == possible
    scaled = np.reshape(possible, counts.shape).astype(float)
    for axis in [0, 1, 2] * 500:
        have = scaled.sum(axis, keepdims=True)
        scaled *= counts.sum(axis, keepdims=True) / np.where(have, have, 1)
    assert fitted == pytest.approx(scaled.ravel())


@pytest.mark.parametrize("seed", range(40))
def test_the_formula_for_chordal_graphs_agrees_with_newtons_method(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    graphs = [g for g in gd.UG.all(4) if g.is_chordal()]
    graph, shape = graphs[rng.integers(len(graphs))], rng.integers(2, 4, 4).tolist()
    model = gd.LogLinear(graph, dict(enumerate(shape, 1)))
    if seed % 4 == 0 and all(len(clique) < 3 for clique in graph.cliques()):
        model, shape = gd.Potts(graph, 2) if seed % 8 else gd.Ising(graph), [2] * 4
    data = frequencies(rng.poisson(rng.choice([0.4, 1, 30]), shape))
    with monkeypatch.context() as patch:
        patch.setattr(contingency, "MAX_STEPS", 0)
        direct = model.fit(data)
    monkeypatch.setattr("graphoid.models.discrete.toric.peeled", lambda _: [])
    newton = model.fit(data)
    assert direct.parameters == pytest.approx(newton.parameters)
    assert direct.fitted.to_dict() == pytest.approx(newton.fitted.to_dict())
    assert (direct.df, direct.notes) == (newton.df, newton.notes)


def test_zero_cells_need_not_be_a_boundary():
    fit = gd.LogLinear([1, 2]).fit(frequencies([[4, 0], [0, 4]]))
    assert (round(fit.deviance, 4), fit.df) == (11.0904, 1)
    assert "boundary" not in repr(fit) and np.isnan(fit.p_value)


def test_boundary_despite_positive_margins():
    counts = [0, 3, 5, 2, 4, 6, 1, 0]
    fit = gd.LogLinear(TRIANGLE).fit(frequencies(np.reshape(counts, (2, 2, 2))))
    assert fit.fitted.tolist() == pytest.approx(counts)
    assert (fit.df, fit.p_value, fit.parameters) == (0, 1, {}) and "boundary" in repr(fit)


def test_counts_of_very_different_sizes():
    counts = np.reshape([10**8, 1, 2, 10**7, 1, 10**6, 3, 1], (2, 2, 2))
    fitted = gd.LogLinear(TRIANGLE).fit(frequencies(counts)).fitted.to_numpy().reshape(2, 2, 2)
    for axis in range(3):
        assert fitted.sum(axis) == pytest.approx(counts.sum(axis))


def test_no_convergence_raises(monkeypatch):
    monkeypatch.setattr(contingency, "MAX_STEPS", 1)
    with pytest.raises(ConvergenceError):
        gd.LogLinear([*combinations(UCB, 2)], levels=UCB).fit(load("ucb_admissions.csv"))


def test_named_states_keep_their_order_from_sample_to_fit():
    model = gd.LogLinear([("a", "b")], levels={"a": ["yes", "no"], "b": [2, "x", 0]})
    point = model.random_parameters(seed=1)
    fit = model.fit(model.sample(100_000, point, seed=0))
    assert fit.parameters == pytest.approx({str(t): float(v) for t, v in point.items()}, rel=0.08)
    assert (fit.deviance, fit.df, fit.notes) == (0, 0, ())


def test_states_are_never_misread():
    def fit(levels, values):
        return gd.LogLinear(["a"], levels=levels).fit(pd.DataFrame({"a": values}))

    unseen = fit(3, [0, 2, 2])
    assert unseen.observed.tolist() == [1, 0, 2] and "a = 1 never occurs" in repr(unseen)
    assert unseen.parameters == pytest.approx({"t_a.2": 2})
    assert "from a = -1" in repr(fit(2, [1, -1]))
    for levels, values in [(2, [0, 1, 7]), (3, [0, 7]), ([0, 1], [0, 7])]:
        with pytest.raises(gd.GraphoidError, match="7"):
            fit(levels, values)


@pytest.mark.parametrize(
    ("column", "value"), [("count", -1), ("count", 0.5), ("count", np.inf), (1, np.nan), (2, 0.5)]
)
def test_bad_data_are_refused(column, value):
    data = frequencies([[1, 2], [3, 4]]).astype(float)
    data.loc[0, column] = value
    with pytest.raises(gd.GraphoidError, match=f"column {column!r}"):
        gd.LogLinear([1, 2]).fit(data)


@pytest.mark.parametrize(
    ("generators", "levels", "message"),
    [
        (gd.UG("1 -- 2", colors="1 = 2"), 2, "share a color"),
        (gd.DAG("1 -> 2"), 2, "DAG"),
        ("1 -- 2", 2, "1 -- 2"),
        ([], 2, "at least one"),
        (gd.UG("1 -- 2").to_networkx(), 2, "networkx"),
        ({1: [2], 2: [1]}, 2, "list of sets"),
        ([1, 2], pd.Series(["a", "b"]), "no variable '?0"),
        ([1], {1: 2, "1": 3}, "two entries"),
        ([1], range(10**9), "limited"),
        ([1, 2], {1: 2}, "no entry for 2"),
        ([1], {1: 2, "z": 2}, "'z'"),
        ([1], 1, "two or more"),
        ([1], 2.5, "2.5"),
        ([1], ["a", "a"], "different"),
        ([range(40)], 2, "limited"),
    ],
)
def test_bad_models_are_refused(generators, levels, message):
    with pytest.raises(gd.GraphoidError, match=message):
        gd.LogLinear(generators, levels=levels)


def test_a_long_chain_has_a_dimension_but_no_table():
    model = gd.LogLinear([(i, i + 1) for i in range(99)])
    assert model.dimension == 199
    for name in ("coordinates", "parametrization", "inverse"):
        with pytest.raises(TooLargeError):
            getattr(model, name)


def test_frequencies_under_any_name():
    data = gd.dataset("ucb_admissions")
    graph, renamed = gd.UG("admit; gender"), data.rename(columns={"count": "Freq"})
    for model in (gd.LogLinear(graph), gd.Ising(graph)):
        assert model.fit(renamed, count="Freq").deviance == pytest.approx(93.449, abs=1e-3)
        assert model.fit(data, count=False).n == 24
        with pytest.raises(gd.GraphoidError, match="count='Freq'"):
            model.fit(renamed)


def test_levels_are_read_from_the_data_unless_given():
    data, graph = gd.dataset("ucb_admissions"), gd.UG("admit -- dept -- gender")
    model = gd.LogLinear(graph)
    fit = model.fit(data)
    assert (round(fit.deviance, 2), fit.df, fit.dimension, model.dimension) == (21.74, 6, 17, 5)
    assert fit.baseline == {"admit": "Admitted", "dept": "A", "gender": "Female"}
    assert "from admit = Admitted, dept = A, gender = Female, the baseline" in repr(fit)
    with pytest.raises(gd.GraphoidError, match="the data have 6"):
        gd.LogLinear(graph, levels=2).fit(data)
    with pytest.raises(gd.GraphoidError, match="always 'A'"):
        model.fit(data[data["dept"] == "A"])


def test_levels_are_matched_by_name():
    expected = gd.LogLinear([(1, 2)], {1: 2, 2: 4})
    for levels in (pd.Series({2: 4, 1: 2}), pd.Series({"2": 4, "1": 2}), {"1": 2, 2: range(4)}):
        assert gd.LogLinear([(1, 2)], levels) == expected
    assert gd.LogLinear([1, 2], iter("abc")).dimension == 4


def test_equal_definitions_are_equal_models():
    path = gd.LogLinear(gd.UG("1 -- 2 -- 3"))
    same = gd.LogLinear([(3, 2), 1, (2, 1), (1, 2)], levels=2)
    assert path == same and hash(path) == hash(same)
    assert eval(repr(path), {"LogLinear": gd.LogLinear}) == path
    assert path != gd.LogLinear(TRIANGLE) and path != gd.LogLinear(gd.UG("1 -- 2 -- 3"), 3)
    assert gd.LogLinear([1], ["a", "b"]) != gd.LogLinear([1], ["b", "a"])


@pytest.mark.parametrize("n", [256, 512])
def test_the_level_holds_where_the_limit_fails(n):
    model, rng = gd.LogLinear(range(1, 9)), np.random.default_rng(n)
    fits = [model.fit(rng.integers(2, size=(n, 8))) for _ in range(60)]
    assert sum(chi2.sf(fit.deviance, fit.df) < 0.05 for fit in fits) > 18
    assert kstest([fit.p_value for fit in fits], "uniform").pvalue > 0.01


def test_a_sparse_table_can_still_reject():
    rows = np.random.default_rng(0).integers(2, size=(256, 8))
    rows[:, 0] = rows[:, 1]
    fit = gd.LogLinear(range(1, 9)).fit(rows)
    assert fit.p_value < 1e-6 and "corrected for" in repr(fit)


def test_one_large_cell_does_not_hide_the_small_ones():
    assert np.isnan(gd.LogLinear([1, 2]).fit(frequencies([[1000, 1], [1, 1]])).p_value)
    fit = gd.LogLinear([(1, 2)]).fit(frequencies([[2 * 10**12, 1], [1, 3]]))
    assert repr(fit).split()[:2] == ["t1", "5e-13"]
