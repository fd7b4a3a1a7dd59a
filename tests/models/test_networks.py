"""Bayesian networks, against reference values, the whole table, and log-linear fits."""

import json
import math
import pickle
from collections import Counter
from dataclasses import replace
from itertools import pairwise, product
from random import Random

import numpy as np
import pandas as pd
import pytest
import sympy
from support import ROOT

import graphoid as gd
from graphoid.algebra.finite_field import jacobian_rank

KNOWN = json.loads((ROOT / "tests" / "data" / "networks.json").read_text())
TITANIC = pd.DataFrame(KNOWN["fits"]["titanic_table"])
UCB = gd.dataset("ucb_admissions")
BN = gd.BayesianNetwork


def network(case):
    levels = case["levels"]
    levels = dict(enumerate(levels, 1)) if isinstance(levels, list) else levels
    vertices = [int(v) if str(v).isdigit() else v for v in levels]
    return BN(gd.DAG(map(tuple, case["edges"]), vertices=vertices), levels, case.get("hidden", ()))


def random_network(seed, size=6, hidden=()):
    rng = Random(seed)
    order = rng.sample(range(1, size + 1), size)
    edges = [(u, v) for i, v in enumerate(order) for u in order[:i] if rng.random() < 0.4]
    return BN(gd.DAG(edges, vertices=order), {v: rng.choice([2, 2, 3]) for v in order}, hidden)


def classes(items, size=2, levels=2):
    graph = gd.DAG(("h", v) for v in range(1, items + 1))
    return BN(graph, dict.fromkeys(graph.vertices, levels) | {"h": size}, ["h"])


def degrees(polynomials):
    return Counter(str(sympy.total_degree(f.args[-1])) for f in polynomials)


@pytest.mark.parametrize("case", KNOWN["tables"])
def test_tables(case):
    net, tables = network(case), {}
    for row in case["conditionals"]:
        if given := tuple(x for _, x in sorted(row["given"].items())):
            tables.setdefault(row["vertex"], {})[given] = row["probabilities"]
        else:
            tables[row["vertex"]] = row["probabilities"]
    point = net.from_tables(tables)
    assert net.distribution(point) == gd.Table({p[1:]: x for p, x in case["table"].items()})
    cells = net.parametrization(point)
    assert {str(p): str(x) for p, x in cells.items()} == case["table"]
    assert net.inverse is None if net.hidden else net.inverse(cells) == point


@pytest.mark.parametrize("case", KNOWN["ideals"])
def test_ideals(case):
    net = network(case)
    ideal = net.vanishing_ideal()
    assert net.dimension == case["dimension"]
    assert degrees(ideal.generators) == {"1": 1} | case["minimal_generators_by_degree"]
    assert all(f in ideal for f in case.get("generators", []))
    assert all(map(net.satisfies, net.markov_polynomials()[:3]))


@pytest.mark.parametrize(
    ("text", "levels", "counts"),  # the counts are Macaulay2's
    [
        ("1 -> 2 -> 4 <- 3 <- 1", 2, {"2": 6, "4": 9}),
        ("1 -> 2 -> 4 <- 3 <- 1", {1: 3, 2: 2, 3: 2, 4: 3}, {"2": 39, "4": 192}),
        ("4 -> 2 -> 1 <- 3 <- 4; 1 -> 5", 2, {"2": 74, "4": 101}),
        ("1 -> 2 -> 3 <- 1; 4 -> 5 -> 2 <- 4", 2, {"2": 30, "3": 8, "4": 1}),
    ],
)
def test_ideals_that_need_more_than_independence(text, levels, counts):
    net = BN(gd.DAG(text), levels)
    found = net.vanishing_ideal().generators
    assert degrees(found) == {"1": 1} | counts
    assert all(map(net.satisfies, found[-9:]))


@pytest.mark.parametrize("seed", range(8))
def test_ideals_agree_with_interpolation(seed):
    graphs = [g for g in gd.DAG.all(4) if g.v_structures()]
    net = BN(Random(seed).choice(graphs), {1: 2 + seed % 2, 2: 2, 3: 2, 4: 2})
    found = net.vanishing_ideal().generators[1:]
    assert found[: len(quadrics := net.invariants(2))] == quadrics
    assert +Counter({str(d): len(net.invariants(d)) for d in (2, 3, 4)}) == degrees(found)


def test_dimensions_with_hidden_vertices():
    for case in KNOWN["dimensions"]:
        net = network(case)
        assert (net.dimension, len(net.parameters)) == (case["dimension"], case["parameters"])
    for seed in range(12):
        net = random_network(seed, hidden=[1, 2])
        assert net.dimension == jacobian_rank(net.image, len(net.parameters))
    assert classes(20).dimension == 41


@pytest.mark.parametrize("case", KNOWN["invariants"])
def test_invariants_with_hidden_vertices(case):
    ((degree, count),) = case["minimal_generators_by_degree"].items()
    assert len(network(case).invariants(int(degree))) == count
    assert degrees(network(case).vanishing_ideal().generators) == {"1": 1, degree: count}


@pytest.mark.parametrize("seed", range(15))
def test_queries_agree_with_the_whole_table(seed):
    net, rng = random_network(seed), Random(seed)
    point = net.random_parameters(seed=seed)
    a, b, *rest = rng.sample(range(1, 7), rng.randint(2, 6))
    given = {v: rng.choice(net.states[v]) for v in rest}
    cells = net.parametrization(point).values()
    table = gd.Table(dict(zip(product(*net.states.values()), cells, strict=True)))
    wanted = table.given(given).margin([a, b]).cells()
    assert net.query([a, b], point, given=given) == wanted
    rounded = {str(t): float(x) for t, x in point.items()}
    assert net.query([a, b], rounded, given=given) == pytest.approx(wanted)


@pytest.mark.parametrize("seed", range(30))
def test_queries_with_zeros_agree_with_the_whole_table(seed):
    net, rng = random_network(seed, 7), Random(seed)
    point = {t: x * int(rng.random() < 0.7) for t, x in net.random_parameters(seed=seed).items()}
    asked, *rest = rng.sample(range(1, 8), 4)
    given = {v: rng.choice(net.states[v]) for v in rest}
    cells = np.reshape(net.image([*point.values()]), [*map(len, net.states.values())])
    for v, s in given.items():
        cells = cells.take([s], v - 1)
    weights = [cells.take(s, asked - 1).sum() for s in net.states[asked]]
    for values in point, {t: float(x) for t, x in point.items()}:
        if sum(weights):
            found = net.query(asked, values, given=given)
            assert [*found.values()] == pytest.approx([x / sum(weights) for x in weights])
        else:
            with pytest.raises(gd.GraphoidError, match="probability 0"):
                net.query(asked, values, given=given)


def test_much_evidence_does_not_underflow():
    net = classes(1500)
    point = net.from_tables(
        {"h": [0.25, 0.75]} | {v: {0: [0.9, 0.1], 1: [0.1, 0.9]} for v in net.variables}
    )
    given = {v: int(v > 750) for v in net.variables}
    found = net.query("h", {t: float(x) for t, x in point.items()}, given=given)
    assert found == pytest.approx({0: 0.25, 1: 0.75})


def test_bad_queries_and_tables():
    net = BN(gd.DAG("1 -> 2; 3"))
    tables = {1: [1, 0], 2: {0: [1, 0], 1: [0.5, 0.5]}, 3: [0.5, 0.5]}
    point = net.from_tables(tables)
    for values in point, {t: float(x) for t, x in point.items()}:
        for given, message in [
            ({2: 1}, "probability 0"),
            ({2: 5}, "has the states"),
            ({9: 0}, "no variable"),
            ({3: 0}, "both asked"),
        ]:
            with pytest.raises(gd.GraphoidError, match=message):
                net.query(3, values, given=given)
    for change, message in [
        ({1: [0.5, 0.6]}, "sums to"),
        ({2: {0: [1, 0]}}, "given X1 = 1 is missing"),
        ({2: {0: [1, 0], "0": [0, 1], 1: [1, 0]}}, "two rows"),
        ({2: [[1, 0], [0, 1]]}, "must be a dictionary"),
    ]:
        with pytest.raises(gd.GraphoidError, match=message):
            net.from_tables(tables | change)
    with pytest.raises(gd.GraphoidError, match="at most 1"):
        net.sample(5, point | {net.parameters[0]: 1.5})
    grid = [((i, j), e) for i in range(30) for j in range(30) for e in [(i + 1, j), (i, j + 1)]]
    tangled = BN(gd.DAG((40 * a + b, 40 * c + d) for (a, b), (c, d) in grid))
    with pytest.raises(gd.GraphoidError, match="entangled"):
        tangled.query(40 * 29 + 30, dict.fromkeys(tangled.parameters, 0.5))


def test_bad_models():
    for arguments in [
        (gd.UG("1 -- 2"),),
        (gd.DAG("1 -> 2", colors="1 = 2"),),
        (gd.DAG("1 -> 2"), {1: 2}),
        (gd.DAG("1 -> 2"), 2, ["h"]),
        (gd.DAG("1 -> 2"), 2, [1, 2]),
        (gd.DAG((v, 0) for v in range(1, 80)),),
    ]:
        with pytest.raises(gd.GraphoidError):
            BN(*arguments)
    assert pickle.loads(pickle.dumps(classes(3))) == classes(3) != classes(3, 3)


def test_fits_and_searches_on_real_tables():
    for data, name in (UCB, "ucb_admissions"), (TITANIC, "titanic"):
        for case in KNOWN["fits"][name]:
            graph = gd.DAG(map(tuple, case["edges"]), vertices=data.columns.drop("count"))
            fit = BN(graph).fit(data)
            for key in "log_likelihood", "dimension", "deviance", "bic":
                assert getattr(fit, key) == pytest.approx(case[key])
            assert fit.df == case["nominal_df"] or not fit.fitted.all()
    found = gd.ges(gd.Sample(TITANIC, discrete=True)).extension()
    assert BN(found).fit(TITANIC).bic == pytest.approx(KNOWN["fits"]["titanic_best"]["bic"])


def test_a_dag_without_v_structures_fits_as_its_skeleton():
    for data, text in (UCB, "gender -> dept -> admit"), (TITANIC, "Age <- Class -> Sex; Survived"):
        mine, other = BN(g := gd.DAG(text)).fit(data), gd.LogLinear(g.skeleton()).fit(data)
        assert mine.fitted.to_dict() == pytest.approx(other.fitted.to_dict())
        assert (mine.df, mine.p_value) == (other.df, pytest.approx(other.p_value))


def test_states_that_look_like_numbers():
    net = BN(gd.DAG("a -> b"), {"a": ["01", "0"], "b": 2})
    point = net.from_tables({"a": [0.5, 0.5], "b": {"01": [1, 0], "0": [0, 1]}})
    assert net.query("b", point, given={"a": "01"}) == {0: 1, 1: 0}


def test_a_fit_names_states_as_the_data_do():
    data = pd.DataFrame({"x": [1, 2, 2, 1, 3], "y": [0, 1, 0, 0, 1]})
    fit = BN(gd.DAG("x -> y"), {"x": 3, "y": 2}).fit(data)
    assert [fit.parameters[f"t_y.1_x.{x}"] for x in (1, 2, 3)] == [0, 0.5, 1]
    assert fit.model.query("y", fit.parameters, given={"x": 1}) == {0: 1, 1: 0}


def test_empty_strata():
    fit = BN(gd.DAG("Class -> Survived <- Age")).fit(TITANIC)
    assert "Age = Child, Class = Crew" in fit.notes[0]
    assert fit.table("Survived").loc["Child", "Crew"].isna().all()
    assert fit.query("Survived", given={"Class": "1st", "Age": "Child"})["Yes"] == 1
    for refused in lambda: fit.query("Survived"), lambda: fit.standard_errors:
        with pytest.raises(gd.GraphoidError, match="is empty"):
            refused()
    assert fit.fitted["Child", "Crew"].isna().all() and fit.fitted.isna().sum() == 2
    assert math.isnan(fit.p_value) and "without an estimate" in fit.untested
    assert not any("Child_Class.Crew" in name for name in fit.parameters)
    impossible = BN(gd.DAG("Class -> Survived <- Age <- Class")).fit(TITANIC)
    assert impossible.fitted["Child", "Crew"].tolist() == [0, 0]
    assert impossible.query("Survived")["Yes"] == pytest.approx(711 / 2201)
    with pytest.raises(gd.GraphoidError, match="X1 = 2 is empty"):
        BN(gd.DAG("1 -> 2"), 3).fit(pd.DataFrame({1: [0, 1, 1], 2: [0, 1, 2]}))


def test_standard_errors_and_comparison():
    fit = BN(gd.DAG("gender -> dept -> admit")).fit(UCB)
    p = fit.parameters[name := "t_admit.Rejected_dept.A"]
    assert fit.standard_errors[name] == pytest.approx(math.sqrt(p * (1 - p) / 933))
    net = random_network(1, 4)
    values = np.array([*net.random_parameters(seed=0).values()], float)
    assert np.allclose(net.information(values), super(BN, net).information(values))
    large = gd.LogLinear([("admit", "dept"), ("dept", "gender"), ("admit", "gender")]).fit(UCB)
    assert gd.compare(fit, large).statistic == pytest.approx(1.531231450891127)


def test_networks_too_large_for_a_table_are_compared():
    edges = [*pairwise(range(30))]
    net = BN(gd.DAG(edges))
    rows = net.sample(400, dict.fromkeys(net.parameters, 0.4), seed=0)
    whole = gd.compare(net.fit(rows), BN(gd.DAG([*edges, (0, 2)])).fit(rows))
    part = gd.compare(*(gd.LogLinear(g).fit(rows) for g in (edges[:2], [(0, 1, 2)])))
    assert (whole.df, whole.statistic) == (part.df, pytest.approx(part.statistic))
    assert whole.p_value == pytest.approx(part.p_value)


def test_bartletts_term_of_a_network_is_that_of_its_log_linear_model():
    cells = [(*x, 4 + (3 * i) % 7) for i, x in enumerate(np.ndindex(2, 3, 2))]
    data = pd.DataFrame(cells, columns=[1, 2, 3, "count"])
    graphs = gd.DAG("1; 2; 3"), gd.DAG("1 -> 2 -> 3")
    small, large = (BN(g).fit(data) for g in graphs)
    inner, outer = (gd.LogLinear(g.skeleton()).fit(data) for g in graphs)
    thin = [replace(fit, n=fit.n / 4, fitted=fit.fitted / 4) for fit in (small, inner)]
    assert thin[0].null_within(large) == pytest.approx(thin[1].null_within(outer))
    assert thin[0].null_within(large)[0] > 4


def test_districts_are_fitted_apart():
    count = 12  # 4,096 joint hidden states
    edges = [(f"h{i}", 3 * i + j) for i in range(count) for j in range(3)]
    edges += [(3 * i - 1, f"h{i}") for i in range(1, count)]
    net = BN(gd.DAG(edges), hidden=[f"h{i}" for i in range(count)])
    tables = {v: {0: [0.9, 0.1], 1: [0.2, 0.8]} for v in net.variables}
    tables |= {h: {0: [0.8, 0.2], 1: [0.5, 0.5]} for h in net.hidden} | {"h0": [0.7, 0.3]}
    fit = net.fit(rows := net.sample(3000, point := net.from_tables(tables), seed=0))
    misses = [(fit.parameters[t.name] - x) / fit.standard_errors[t.name] for t, x in point.items()]
    assert 0.7 < np.std(np.array(misses, float)) < 1.3
    alone = BN(gd.DAG(edges[:3]), hidden=["h0"]).fit(rows)
    assert fit.table("h0").to_numpy() == pytest.approx(alone.table("h0").to_numpy(), abs=1e-5)


def test_a_large_network_is_sampled_fitted_and_learned():
    net = BN(gd.DAG(pairwise(range(80))))
    point = net.from_tables(
        {0: [0.5, 0.5]} | {v: {0: [0.8, 0.2], 1: [0.3, 0.7]} for v in range(1, 80)}
    )
    fit = net.fit(rows := net.sample(3000, point, seed=0))
    misses = [(fit.parameters[t.name] - x) / fit.standard_errors[t.name] for t, x in point.items()]
    assert 0.8 < np.std(np.array(misses, float)) < 1.2
    assert math.isnan(fit.p_value) and fit.df == 2**80 - 160
    assert (
        gd.ges(gd.Sample(rows[[*range(10)]], discrete=True)) == gd.DAG(pairwise(range(10))).cpdag()
    )


def test_networks_are_compared_by_their_separations():
    nets = [*map(BN, gd.DAG.all(3))]
    tables = [net.distribution(net.random_parameters(seed=1)) for net in nets]
    for a, (b, table) in product(nets, zip(nets, tables, strict=True)):
        assert bool(gd.equivalent(a, b)) == (a.graph.cpdag() == b.graph.cpdag())
        assert bool(verdict := gd.contains(a, b)) == bool(gd.is_markov(table, a.graph))
        assert verdict or not verdict.witness.holds_in(table)
    assert gd.contains(BN(gd.DAG("1 -> 2")), classes(2)) and not gd.equivalent(
        BN(gd.DAG("1; 2")), classes(2)
    )


def test_em_finds_the_best_of_several_maxima():
    cells = [(i, j, 2 + 2 * (i == j)) for i in range(4) for j in range(4)]
    fit = classes(2, levels=4).fit(pd.DataFrame(cells, columns=[1, 2, "count"]), count="count")
    assert fit.log_likelihood == pytest.approx(24 * math.log(3 / 40) + 16 * math.log(2 / 40))
    assert "different maxima" in fit.notes[0]
    with pytest.raises(gd.GraphoidError, match="no standard errors"):
        _ = fit.standard_errors


@pytest.mark.parametrize("seed", range(3))
def test_em_ends_on_a_flat_ridge(seed):
    truth = BN(gd.DAG("1 -> 2; 3"))  # one class too many for the last item
    fit = classes(3).fit(rows := truth.sample(20_000, truth.random_parameters(seed=1), seed=seed))
    assert fit.log_likelihood >= truth.fit(rows).log_likelihood


@pytest.mark.parametrize("items", [4, 15])
def test_em_recovers_identified_classes(items):
    net = classes(items)
    point = net.from_tables(
        {"h": [0.7, 0.3]} | {v: {0: [0.9, 0.1], 1: [0.2, 0.8]} for v in net.variables}
    )
    fit = net.fit(rows := net.sample(4000, point, seed=0))
    assert items > 4 or (fit.df == 6 and fit.p_value > 0.01 and not fit.notes)
    if items > 4:  # so many items all but reveal the class
        assert fit.standard_errors["t_1.1_h.1"] == pytest.approx(math.sqrt(0.16 / 1200), rel=0.1)
    for t, x in point.items():
        assert abs(fit.parameters[t.name] - x) < 3.5 * fit.standard_errors[t.name] < 0.07
    with pytest.raises(gd.GraphoidError, match="'h' is hidden"):
        net.fit(rows.assign(h=0))
