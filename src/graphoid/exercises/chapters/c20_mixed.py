"""Chapter 20: mixed graphs."""

import json
from collections.abc import Iterable, Set
from fractions import Fraction
from importlib.resources import files
from itertools import combinations
from math import sqrt
from typing import Any

import networkx as nx
import numpy as np

from graphoid.errors import GraphoidError
from graphoid.exercises import Dice, Exercise, Problem, kinds
from graphoid.exercises.judging import (
    RIGHT,
    RIGHT_BUT_UNREAD,
    code,
    judge_parts,
    require_labels,
    shown,
    wrong,
)
from graphoid.graphs import DAG, MixedGraph
from graphoid.graphs.drawing.picture import Picture
from graphoid.graphs.trek_systems import Sides
from graphoid.independence import CI
from graphoid.labels import Edge, Vertex, as_set, braces, ordered
from graphoid.verdict import Verdict


def _renamed(dice: Dice, *texts: str) -> tuple[list[MixedGraph], list[Vertex]]:
    """Graphs on the same vertices, all renamed in one way. The new names come with them."""
    graphs = [*map(MixedGraph, texts)]
    old = graphs[0].vertices
    name = dict(zip(old, dice.sample(old, len(old)), strict=True))

    def moved(edges: Iterable[Edge]) -> list[Edge]:
        return [(name[u], name[v]) for u, v in edges]

    return [MixedGraph(moved(g.edges), bidirected=moved(g.bidirected)) for g in graphs], [
        *name.values()
    ]


def _siblings(g: MixedGraph, v: Vertex) -> set[Vertex]:
    return {u for pair in g.bidirected if v in pair for u in pair} - {v}


def _free_trek(g: MixedGraph, *ends_and_cuts: tuple[Set[Vertex], Set[Vertex]]) -> Sides | None:
    """A trek between two sets whose sides avoid the cuts."""
    routes = []
    for ends, cut in ends_and_cuts:
        upward: nx.DiGraph[Vertex] = nx.DiGraph([(v, u) for u, v in g.edges if not cut & {u, v}])
        upward.add_nodes_from(starts := ordered(ends - cut))
        routes.append(nx.multi_source_dijkstra_path(upward, starts) if starts else {})
    for u, left in routes[0].items():
        for v in (u, *ordered(_siblings(g, u))):
            if v in routes[1]:
                return Sides(tuple(left[::-1]), tuple(routes[1][v][::-1]))
    return None


@Exercise.define(
    "mixed.rank",
    "Find the bottleneck",
    kinds.tuple_of(
        kinds.VERTEX_SET, kinds.VERTEX_SET, wanted="a pair of sets, such as ({1}, set())"
    ),
)
def rank(dice: Dice) -> Problem:
    core = "7 -> 1; 7 -> 2; 7 -> 3; 4 <-> 7 <-> 5; 1 -> 8; 2 <-> 8; 8 -> 4; 8 -> 6"
    (g,), (p, q, r, s, t, u, hub, gate) = _renamed(
        dice, f"{core}; {dice.choice(['3 -> 8', '8 -> 5', '7 -> 6'])}"
    )
    a, b = {p, q, r}, {s, t, u}

    def judge(cuts: tuple[frozenset[Vertex], frozenset[Vertex]]) -> Verdict:
        left, right = (as_set(cut, g.vertices) for cut in cuts)
        if trek := _free_trek(g, (a, left), (b, right)):
            return wrong(
                f"The trek {trek} misses {braces(left)} on its left side, and {braces(right)} on "
                "its right side."
            )
        if (size := len(left) + len(right)) > 2:
            return wrong(f"Your sets meet every trek, but with {size} vertices. Fewer will do.")
        return RIGHT

    return Problem(
        question=f"""Let $A$ be {braces(a)} and $B$ be {braces(b)}. Show that the determinant of
$\\Sigma_{{A,B}}$ vanishes on the model, by giving a smallest pair $(C_A, C_B)$ that trek-separates
$A$ from $B$.""",
        setup=code(g),
        hint="Which vertex do the treks pass when they climb from A? Where do the others enter B?",
        judge=judge,
        solution=f"answer = ({{{hub}}}, {{{gate}}})",
        explanation=f"""Follow a trek from $A$. If it first goes against an arrow, it arrives at
{hub}, the only parent of the vertices of $A$, and so has {hub} on its left side. Otherwise it
leaves $A$ by an edge with an arrowhead at {gate}, which is then on its right side. No single vertex
will do, since the treks {r} ← {hub} ↔ {t} and {p} → {gate} → {u} do not meet on either side. So the
rank is 2, and the determinant, which has three rows, is zero.""",
        mistake=f"""Swapping the sets. The trek {r} ← {hub} ↔ {t} passes {hub}, but on its left side
only.""",
        figure=lambda: Picture(g, {hub, gate}),
        wrong=[f"answer = {x}" for x in (({gate}, {hub}), ({hub}, set()), (a, set()))],
        also_right=[f"answer = g.trek_separator({braces(a)}, {braces(b)})[:2]"],
    )


@Exercise.define(
    "mixed.systems",
    "A half-trek system for each vertex",
    kinds.dict_of(kinds.LABEL, kinds.VERTEX_SET, "a dictionary such as {1: set(), 2: {1}}"),
)
def systems(dice: Dice) -> Problem:
    core = "1 -> 2 -> 3 -> 4; 2 <-> 3 <-> 4 <-> 1; 2 -> 5 <- 4"
    (g,), (a, b, c, d, e) = _renamed(dice, f"{core}; 5 <-> {dice.choice([2, 4])}")
    (sibling,) = _siblings(g, e)
    best = {a: set(), b: {a}, c: {a}, d: {b}, e: {a, c}}

    def judge(chosen: dict[Vertex, frozenset[Vertex]]) -> Verdict:
        chosen = {a: frozenset(), **chosen}
        require_labels(chosen, g.vertices, "keys")
        waits: nx.DiGraph[Vertex] = nx.DiGraph()
        for v, starts in chosen.items():
            near, parents = {v} | _siblings(g, v), g.parents(v)
            if len(as_set(starts, g.vertices)) != len(parents):
                return wrong(f"The parents of {v} are {braces(parents)}: give one start for each.")
            for y in ordered(starts & near):
                return wrong(f"The error of {y} may covary with that of {v}, so {y} cannot serve.")
            entries = [(f"y{y}", w) for y in starts for w in {y} | _siblings(g, y)]
            flow = DAG([*g.edges, *entries]).trek_separator({f"y{y}" for y in starts}, parents)
            if len(flow.treks) < len(parents):
                return wrong(
                    f"No half-treks with disjoint right sides lead from {braces(starts)} to all of "
                    f"{braces(parents)}, the parents of {v}."
                )
            waits.add_edges_from((y, v) for y in ordered(starts) if g.ancestors(y) & near)
        for cycle in nx.simple_cycles(waits):
            return wrong(f"Each of {braces(cycle)} needs the error of another to be solved first.")
        return RIGHT

    def written(changes: dict[Vertex, set[Vertex]]) -> str:
        sets = (best | changes).items()
        return f"answer = {{{', '.join(f'{v}: {[*ordered(ys)]}' for v, ys in sets)}}}"

    return Problem(
        question="""Show that this graph is identifiable. For each vertex $v$, give the set $Y_v$ of
the half-trek criterion.""",
        setup=code(g),
        hint="Rule out the siblings of $v$ first. What is left must reach the parents of $v$.",
        judge=judge,
        solution=written({}),
        explanation=f"""The vertex {a} has no parents. For {b}, it serves as its own half-trek.
For {c}, the siblings {b} and {d} are out, and {a} → {b} reaches the parent. For {d}, the siblings
{a} and {c} are out, but {b} → {c} will do; since {d} ↔ {a} → {b} is a half-trek, {b} must be
solved first, and it is. Last comes {e}, whose sibling {sibling} is out. The half-treks {a} → {b}
and {c} → {d} reach both its parents, and have no vertex in common.""",
        mistake=f"""Taking the parents themselves. That is regression, and it fails for {c}, whose
error covaries with that of its parent {b}.""",
        figure=lambda: Picture(g, (), [b, c]),
        wrong=[written({c: {b}}), written({d: {a}}), written({e: {a}})],
        also_right=[
            "answer = {v: {t.left[0] for t in s} for v, s in g.half_treks().systems.items()}"
        ],
    )


@Exercise.define("mixed.solve", "An error as an instrument", kinds.PARAMETERS)
def solve(dice: Dice) -> Problem:
    g = MixedGraph("1 -> 2 -> 3 -> 4; 2 <-> 3 <-> 4 <-> 1")
    p, q, r = dice.integer(1, 3), dice.integer(1, 3), dice.choice([-3, -2, -1, 2, 3])
    omega = np.array([[2, 0, 0, 1], [0, 2, 1, 0], [0, 1, 3, 1], [1, 0, 1, 3]])
    paths = np.array([[1, p, p * q, p * q * r], [0, 1, q, q * r], [0, 0, 1, r], [0, 0, 0, 1]])
    s = (paths.T @ omega @ paths).tolist()
    top, bottom = s[1][3] - p * s[0][3], s[1][2] - p * s[0][2]

    def judge(found: dict[Vertex, Fraction]) -> Verdict:
        require_labels(found, ["l12", "l23", "l34"], "keys")
        errors = np.eye(4, dtype=object)
        errors[[0, 1, 2], [1, 2, 3]] = [-found[name] for name in ("l12", "l23", "l34")]
        implied = errors.T @ np.array(s, object) @ errors
        for i, j in [(1, 2), (1, 3), (2, 4)]:
            if value := implied[i - 1, j - 1]:
                return wrong(
                    f"With your coefficients, the errors of {i} and {j} have the covariance "
                    f"{value}, but the graph has no edge {i} ↔ {j}."
                )
        return RIGHT

    def written(second: object, third: object) -> str:
        return f'answer = {{"l12": {p}, "l23": "{second}", "l34": "{third}"}}'

    return Problem(
        question="""The matrix `sigma` lies in the model of this graph. Find its coefficients by
hand, as a dictionary with the keys "l12", "l23" and "l34".""",
        setup=f"sigma = {s}\n{code(g)}",
        hint="Follow Example 20.2. The last coefficient needs the error of vertex 2.",
        judge=judge,
        solution=f'answer = {{"l12": {p}, "l23": {q}, "l34": {r}}}',
        explanation=rf"""The variable $X_1$ serves twice:
$\lambda_{{12}} = {s[0][1]}/{s[0][0]} = {p}$
and $\lambda_{{23}} = {s[0][2]}/{s[0][1]} = {q}$. Now $\varepsilon_2$ is known. Its covariance with
$X_4$ is $\sigma_{{24}} - \lambda_{{12}} \sigma_{{14}} = {top}$, and with $X_3$ it is
$\sigma_{{23}} - \lambda_{{12}} \sigma_{{13}} = {bottom}$. Their ratio is
$\lambda_{{34}} = {r}$.""",
        mistake=r"""Using $X_2$ in place of its error. It contains $X_1$, which covaries with
$\varepsilon_4$.""",
        figure=lambda: Picture(g, (), [4, 1, 2]),
        wrong=[written(q, Fraction(s[1][3], s[1][2])), written(Fraction(s[1][2], s[1][1]), r)],
        also_right=[written(f"{s[0][2]}/{s[0][1]}", f"{top}/{bottom}")],
    )


@Exercise.define("mixed.repair", "Which confounder must go?", kinds.EDGE, stars=1)
def repair(dice: Dice) -> Problem:
    core = "1 -> 2 -> 4 <- 3; 4 -> 5; 2 <-> 4 <-> 3; 4 <-> 5"
    (g,), (a, b, c, d, e) = _renamed(dice, f"{core}; 5 <-> {dice.choice([2, 3])}; 1 <-> 5")
    (other,) = _siblings(g, e) - {a, d}
    free = b if other == c else c

    def judge(pair: Edge) -> Verdict:
        if len(kept := [x for x in g.bidirected if {*x} != {*pair}]) == len(g.bidirected):
            raise GraphoidError(f"the graph has no edge {pair[0]} ↔ {pair[1]}")
        h = MixedGraph(g.edges, bidirected=kept)
        for v in h.half_treks().starved:
            others = {*g.vertices} - _siblings(h, v) - {v}
            return wrong(
                f"Without that edge, only {braces(others)} can serve for {v}, and no system of "
                f"half-treks leads from there to its parents {braces(g.parents(v))}.",
                Picture(h, others),
            )
        return RIGHT

    return Problem(
        question="""This graph is not identifiable. A better experiment could remove one hidden
common cause. Name a bidirected edge, as a pair of vertices, whose removal makes it
identifiable.""",
        setup=code(g),
        hint="Find the vertex that has more parents than vertices which could serve for it.",
        judge=judge,
        solution=f"answer = {(c, d)}",
        explanation=f"""The vertex {d} has the two parents {b} and {c}, and every vertex but {a} is
its sibling. One equation cannot determine two coefficients, so an edge at {d} must go. Without
{c} ↔ {d}, the half-treks {a} → {b} and {c} alone form a system for {d}. Then {b} is solved by {a},
and {e} by {free} → {d}.""",
        mistake=f"""Removing an edge at another vertex, such as {a} ↔ {e}. That lowers the number of
parameters, but the arrows into {d} still occur in one equation only.""",
        figure=lambda: Picture(g, {a, c}, [a, b]),
        wrong=[f"answer = {(a, e)}", f"answer = {(other, e)}"],
        also_right=[f"answer = {[d, c]}"],
    )


@Exercise.define("mixed.discriminate", "Same colliders, other models", kinds.STATEMENT, stars=1)
def discriminate(dice: Dice) -> Problem:
    core = f"1 {dice.choice(['->', '<->'])} 2 <-> 3; 2 -> 5 <- 3"
    (g, h), (x, p, q, b, y) = _renamed(dice, f"{core}; 3 <-> 4 <-> 5", f"{core}; 3 <- 4 -> 5")

    def judge(statement: CI) -> Verdict:
        first, second = statement.holds_in(g), statement.holds_in(h)
        if first and second:
            return wrong(f"{statement} holds in both graphs.")
        if not (first or second):
            return wrong(f"It fails in both graphs. In g, {first.reason}. In h, {second.reason}.")
        return RIGHT

    def written(*given: Vertex) -> str:
        return f'answer = "{x} _||_ {y} | {", ".join(map(str, ordered(given)))}"'

    return Problem(
        question="""These MAGs have the same skeleton and the same unshielded colliders. Give a
statement, such as `"1 _||_ 2 | 3"`, that holds in exactly one of them.""",
        setup=shown(g=g, h=h),
        hint="Find a discriminating path. Its ends are not adjacent: what must a separator hold?",
        judge=judge,
        solution=written(p, q),
        explanation=f"""The graphs differ at {b}, and the path {x}, {p}, {q}, {b}, {y} discriminates
it. To separate {x} from {y} we must give {p}, a parent of {y}. That opens the way to {q}, another
parent, which we must give too. Now only {b} can block the whole path. In g it is a collider, and
blocks it as things stand. In h it would have to be given.""",
        mistake=f"""Stopping at {p}. Once it is given, it is an open collider on the way through {q}
to {y}, in both graphs.""",
        figure=lambda: Picture(h, {p, q}, [x, p, q, b, y]),
        wrong=[written(p), f'answer = "{x} _||_ {q}"'],
        also_right=[written(p, q, b)],
    )


@Exercise.define(
    "mixed.scores",
    "Two stories for four tests",
    kinds.in_parts(
        "a dictionary with the keys 'partials', 'gap' and 'effects'",
        partials=kinds.list_of(kinds.REAL, "three numbers"),
        gap=kinds.REAL,
        effects=kinds.list_of(kinds.REAL, "two numbers", in_order=False),
    ),
    stars=1,
)
def scores(dice: Dice) -> Problem:
    tests = dice.choice([(9, 7, 2, 4), (9, 2, 4, 7), (9, 7, 3, 4), (1, 9, 2, 7), (1, 7, 3, 5)])
    text = files("graphoid.datasets").joinpath("holzinger_swineford.csv").read_text("utf-8")
    table = np.loadtxt(text.splitlines()[1:], delimiter=",", usecols=[k - 1 for k in tests])
    r: Any = np.corrcoef(table.T).round(2).tolist()
    pairs = [*combinations((1, 2, 3), 2)]
    p, q, t = partials = [round(r[j][k] - r[0][j] * r[0][k], 4) for j, k in pairs]
    gap, slope = sqrt(-p * q / t), r[0][1]

    def judge_partials(yours: list[float]) -> Verdict:
        if len(yours) != 3:
            return wrong("There are three pairs among the tests 2, 3 and 4.")
        for (j, k), found, right in zip(pairs, yours, partials, strict=True):
            if not abs(found - right) < 0.001:
                return wrong(
                    f"With the part that passes through test 1 added back, your {found:.3f} gives "
                    f"tests {j + 1} and {k + 1} the covariance {found + r[0][j] * r[0][k]:.3f}, "
                    f"and not {r[j][k]}."
                )
        return RIGHT

    def judge_gap(d: float) -> Verdict:
        if abs(abs(d) - gap) < 0.01:
            return RIGHT
        return wrong(
            f"With d₂ = {d:.3f}, the equations for the pairs 2, 3 and 2, 4 fix d₃ and d₄, and then "
            "the one for 3, 4 fails."
        )

    def judge_effects(effects: list[float]) -> Verdict:
        for effect in effects:
            if not abs(abs(effect - slope) - gap) < 0.01:
                return wrong(f"{effect:.3f} is not at the distance d₂ from the regression slope.")
        if len(effects) != 2 or abs(effects[0] - effects[1]) < gap:
            return wrong("The fiber has two different points.")
        return RIGHT

    def written(first: object, d: str, effects: str) -> str:
        return f'answer = {{"partials": {first}, "gap": {d}, "effects": {effects}}}'

    low, high = f"{slope - gap:.3f}", f"{slope + gap:.3f}"
    return Problem(
        question=rf"""The matrix `r` has the correlations of the tests
{", ".join(f"x{k}" for k in tests)} of Holzinger and Swineford. Number them 1 to 4, and fit the star
of Figure 20.1 by hand, to three decimals. Give a dictionary with

- `"partials"`: the list of $\sigma_{{jk \cdot 1}}$ for $jk = 23, 24, 34$;
- `"gap"`: the size of $d_2$, by which $\lambda_{{12}}$ differs from the regression slope;
- `"effects"`: both values of $\lambda_{{12}}$.""",
        setup="r = [\n" + "".join(f"    {row},\n" for row in r) + "]",
        hint="Follow the proof of Proposition 20.7. Here all variances are 1.",
        blank='answer = {"partials": ..., "gap": ..., "effects": ...}',
        judge=judge_parts(partials=judge_partials, gap=judge_gap, effects=judge_effects),
        solution=written(partials, f"{gap:.3f}", f"[{low}, {high}]"),
        stated=lambda _: (
            f"The partial covariances {partials}, the gap {gap:.3f}, and the effects "
            f"{low} and {high}"
        ),
        explanation=rf"""Each partial covariance is $r_{{jk}} - r_{{1j}} r_{{1k}}$, which gives
${p}$, ${q}$ and ${t}$. Their product is negative, so there are real solutions. Multiply the
equations $d_2 d_3 = {-p}$ and $d_2 d_4 = {-q}$, and divide by $d_3 d_4 = {-t}$. This gives
$d_2^2 = {gap**2:.4f}$. The slope of test 2 on test 1 is ${slope}$, so
$\lambda_{{12}} = {slope} \pm {gap:.3f}$. Both values reproduce every correlation.""",
        mistake="""Reporting the slope, or the one value that a program returns. The slope lies
midway between the two solutions, and is not one itself.""",
        figure=lambda: MixedGraph("1 -> 2; 1 -> 3; 1 -> 4; 1 <-> 2; 1 <-> 3; 1 <-> 4"),
        wrong=[
            written([r[j][k] for j, k in pairs], f"{gap:.3f}", f"[{low}, {high}]"),
            written(partials, f"{gap**2:.3f}", f"[{low}, {high}]"),
            written(partials, f"{gap:.3f}", f"[{-gap:.3f}, {gap:.3f}]"),
        ],
        also_right=[written(partials, f"{gap}", f"[{slope} + {gap}, {slope} - {gap}]")],
    )


@Exercise.define("mixed.bowless", "Almost always, but not always", kinds.PARAMETERS, stars=2)
def bowless(dice: Dice) -> Problem:
    g = MixedGraph("1 -> 2 -> 3 -> 4; 3 <-> 1 <-> 4 <-> 2")
    p, q = dice.integer(2, 5), dice.integer(2, 5)

    def judge(found: dict[Vertex, Fraction]) -> Verdict:
        require_labels(found, ["w1", "w3", "w13"], "keys")
        first, third, shared = found["w1"], found["w3"], found["w13"]
        if first <= 0 or first * third <= shared**2:
            return wrong("Your errors of 1 and 3 have no positive definite covariance matrix.")
        if slope := third + p * q * shared:
            return wrong(
                f"Here the error of 3 has the covariance {slope} with X3. That is not zero, so "
                "this error is an instrument, and determines l34."
            )
        return RIGHT_BUT_UNREAD

    def written(first: int, third: int, shared: int) -> str:
        return f'answer = {{"w1": {first}, "w3": {third}, "w13": {shared}}}'

    return Problem(
        question=rf"""Prove that every mixed graph without a bow meets the half-trek criterion. This
graph has no bow, and yet is not identifiable at every point. Let $\lambda_{{12}} = {p}$,
$\lambda_{{23}} = {q}$, $\omega_2 = \omega_4 = 1$ and $\omega_{{14}} = \omega_{{24}} = 0$.
Give values of "w1", "w3" and "w13" at which $\Sigma$ does not determine $\lambda_{{34}}$.""",
        setup=code(g),
        hint=r"One equation of Lemma 20.1 contains $\lambda_{34}$. Find its coefficient there.",
        judge=judge,
        solution=written(1, p * q, -1),
        explanation=rf"""Without a bow, no parent of $v$ is a sibling of $v$. So take $Y_v$ to be
the parents, each as its own half-trek, and solve the vertices in a topological order. Then all of
$Y_v$ is solved before $v$, and the criterion holds.

In this graph the only vertex that is not a sibling of 4 is 3. Its equation is
$\operatorname{{cov}}(\varepsilon_3, X_4) =
\lambda_{{34}} \operatorname{{cov}}(\varepsilon_3, X_3)$.
The half-treks from 3 to itself are 3 alone and $3 \leftrightarrow 1 \to 2 \to 3$, so the last
covariance is $\omega_3 + {p * q} \omega_{{13}}$. It is zero at $\omega_{{13}} = -1$ and
$\omega_3 = {p * q}$, where $\omega_1 = 1$ makes $\Omega$ positive definite. There every value of
$\lambda_{{34}}$ solves the equation.""",
        mistake=r"""Assuming that a variable always covaries with its own error. That holds in an
ancestral graph, but here $\varepsilon_3$ also covaries with an ancestor of 3.""",
        figure=lambda: Picture(g, (), [1, 2, 3]),
        wrong=[written(1, 1, 0), written(1, p * q, 1), written(0, p * q, -1)],
        also_right=[written(7, 2 * p * q, -2)],
    )


@Exercise.define("mixed.missed", "Full dimension, and yet a gap", kinds.PARAMETERS, stars=2)
def missed(dice: Dice) -> Problem:
    (g,), names = _renamed(dice, "2 <- 1 -> 3 -> 4; 2 <-> 3 <-> 4 <-> 1")
    a, b, c, d = names
    p, q, r = (dice.choice([-2, -1, 1, 2]) for _ in range(3))
    w, shared = dice.integer(5, 7), dice.choice([-1, 1])
    sigma = np.array(
        [
            [1, p, q, r],
            [p, p * p + w, "x", "y"],
            [q, "x", q * q + w, q * r + shared],
            [r, "y", q * r + shared, r * r + w],
        ],
        object,
    )
    back = [names.index(v) for v in g.vertices]
    rows = "".join(f"    {json.dumps(row)},\n" for row in sigma[np.ix_(back, back)].tolist())

    def judge(found: dict[Vertex, Fraction]) -> Verdict:
        require_labels(found, ["x", "y"], "keys")
        bottom, top = found["x"] - p * q, found["y"] - p * r
        if bottom**2 >= w**2:
            return wrong(f"The block of {braces({a, b, c})} is not positive definite.")
        if (det := w * (w**2 - bottom**2 - top**2 - 1) + 2 * bottom * top * shared) <= 0:
            return wrong(f"Your matrix has the determinant {det}, and is not positive definite.")
        if top and not bottom:
            return RIGHT_BUT_UNREAD
        last = f"l{c}{d} = {top / bottom}" if bottom else f"any value of l{c}{d}"
        return wrong(
            f"Your matrix is in the model. With l{a}{b} = {p}, l{a}{c} = {q} and {last}, the "
            "errors are uncorrelated wherever the graph has no bidirected edge."
        )

    def written(x: int, y: int) -> str:
        return f'answer = {{"x": {x}, "y": {y}}}'

    bottom, top = (rf"\sigma_{{{b}{v} \cdot {a}}}" for v in (c, d))
    return Problem(
        question="""This graph has ten parameters for ten covariances. Find all positive definite
matrices that its model misses, and prove that there are no others. Then give values of "x" and "y"
that make `sigma` one of them.""",
        setup=f"sigma = [\n{rows}]\n{code(g)}",
        blank="answer = ...  # such as {'x': 0, 'y': '1/2'}",
        hint="Solve the three equations of Lemma 20.1 in turn. When can the last one not be met?",
        judge=judge,
        solution=written(p * q, p * r + 1),
        stated=lambda _: (
            rf"""The model misses the matrices with ${bottom} = 0$ and ${top} \neq 0$,
such as the one with $x = {p * q}$ and $y = {p * r + 1}$."""
        ),
        explanation=rf"""Three pairs are not siblings, so Lemma 20.1 has three equations. Two say
that the errors of {b} and {c} are uncorrelated with $X_{a}$. These always have one solution, the
regression slopes, here $\lambda_{{{a}{b}}} = {p}$ and $\lambda_{{{a}{c}}} = {q}$. So
$\varepsilon_{b}$ is the residual of $X_{b}$ on $X_{a}$, and its covariances are partial ones, such
as ${bottom} = \sigma_{{{b}{c}}} - \sigma_{{{b}{a}}} \sigma_{{{a}{c}}} / \sigma_{{{a}{a}}}$. The
third equation makes it an instrument for {d}:

$${top} = \lambda_{{{c}{d}}} \, {bottom}.$$

If ${bottom}$ is not zero, divide by it. If both partial covariances are zero, every coefficient
will do. So the model misses exactly the matrices with ${bottom} = 0$ and ${top} \neq 0$.

Here ${bottom} = x {-p * q:+}$ and ${top} = y {-p * r:+}$. So $x = {p * q}$, and $y$ must differ
from ${p * r}$, but by little enough to keep the matrix positive definite. With $y = {p * r + 1}$,
the three partial variances given $X_{a}$ are {w}, and the partial covariances are $0$, $1$ and
${shared}$. The diagonal dominates, so that matrix is positive definite, and with it `sigma`.""",
        mistake=f"""Looking at the denominator alone. At $x = {p * q}$ and
$y = {p * r}$ the numerator is zero too, and the fiber is a whole line.""",
        figure=lambda: Picture(g, (), [b, c]),
        wrong=[written(p * q, p * r), written(0, p * r + 1), written(p * q, p * r + w)],
        also_right=[f'answer = {{"x": {p * q}, "y": "{2 * p * r - 1}/2"}}'],
    )
