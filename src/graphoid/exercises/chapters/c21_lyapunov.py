"""Chapter 21: Lyapunov models."""

from fractions import Fraction
from itertools import combinations, pairwise, product
from typing import Any

import sympy

from graphoid.algebra.parsing import read
from graphoid.errors import GraphoidError
from graphoid.exercises import Dice, Exercise, Problem, kinds, structures
from graphoid.exercises.algebraic import POLYNOMIAL
from graphoid.exercises.judging import (
    RIGHT,
    RIGHT_BUT_UNREAD,
    code,
    require_labels,
    require_shape,
    wrong,
)
from graphoid.graphs import Digraph
from graphoid.labels import Edge, Vertex, ordered
from graphoid.models.gaussian.lyapunov import Lyapunov
from graphoid.verdict import Verdict

_DIGRAPH = kinds.Kind(
    "a digraph, such as gd.Digraph('1 -> 2 -> 1')", lambda value: structures.graph(Digraph, value)
)
_LOOPS = [Fraction(1, 2), Fraction(1, 3), Fraction(2, 3), Fraction(3, 4), Fraction(3, 5)]


def _rounds(g: Digraph) -> list[list[Edge]]:
    """The pairs whose shortest balanced trek has sides of length 1, 2, …."""
    last: list[Any] = [(v, v) for v in g.vertices]
    seen, found = {*last}, list[Any]()
    while True:
        steps = (pair for u, v in last for pair in product(g.children(u), g.children(v)))
        if not (last := sorted({ordered(pair) for pair in steps if pair[0] != pair[1]} - seen)):
            return found
        seen.update(last)
        found.append(last)


def _joined(g: Digraph) -> set[Edge]:
    return {pair for pairs in _rounds(g) for pair in pairs}


def _s(u: Vertex, v: Vertex) -> str:
    return "s{}{}".format(*sorted(map(str, (u, v))))


def _rows(matrix: list[list[Fraction]]) -> list[list[str]]:
    return [[*map(str, row)] for row in matrix]


@Exercise.define("lyapunov.equilibrium", "An equilibrium by hand", kinds.MATRIX)
def equilibrium(dice: Dice) -> Problem:
    a, b, w1, w2 = dice.choice(_LOOPS), dice.integer(2, 5), dice.integer(1, 6), dice.integer(1, 6)
    s11 = w1 / (1 - a * a)
    s12, s22 = a * b * s11, b * b * s11 + w2
    right, loop = [[s11, s12], [s12, s22]], sympy.latex(sympy.Rational(a))

    def judge(found: list[list[Fraction]]) -> Verdict:
        require_shape(found, 2)
        x = found[0][0]
        after = [[a * a * x + w1, a * b * x], [a * b * x, b * b * x + w2]]
        for i, j in product(range(2), repeat=2):
            if found[i][j] != right[i][j]:
                moved = f"from {found[i][j]} to {after[i][j]}"
                return wrong(f"One step moves the entry ({i + 1}, {j + 1}) of your matrix {moved}.")
        return RIGHT

    return Problem(
        question=rf"""Let $X_1(t + 1) = {loop} X_1(t) + \varepsilon_1(t)$ and
$X_2(t + 1) = {b} X_1(t) + \varepsilon_2(t)$, with error variances {w1} and {w2}. Find the
covariance matrix at equilibrium, exactly and by hand.""",
        hint="Take the variance of the first equation. It has only one unknown.",
        judge=judge,
        solution=f"answer = {_rows(right)}",
        explanation=rf"""A step changes no covariance. So $\sigma_{{11}} = ({a * a})
\sigma_{{11}} + {w1}$, which gives ${s11}$. Both new values are made from the old $X_1$, so
$\sigma_{{12}} = ({a}) \cdot {b} \cdot \sigma_{{11}} = {s12}$ and
$\sigma_{{22}} = {b * b} \sigma_{{11}} + {w2} = {s22}$.""",
        figure=lambda: Digraph("1 -> 1 -> 2"),
        mistake=r"""Writing $\sigma_{12} = \lambda_{12} \sigma_{11}$, as in a DAG. But $X_2$ copies
yesterday's $X_1$, and today's has moved on by the factor $\lambda_{11}$.""",
        wrong=[
            f"answer = {_rows([[s11, b * s11], [b * s11, s22]])}",
            f"answer = [[{w1}, 0], [0, {w2}]]",
        ],
        also_right=[f"import sympy\nanswer = sympy.Matrix({_rows(right)})"],
    )


@Exercise.define(
    "lyapunov.treks", "Who is correlated?", kinds.set_of(kinds.EDGE, "a set of pairs of vertices")
)
def treks(dice: Dice) -> Problem:
    while True:
        g = Digraph(dice.sample(product(range(1, 6), range(1, 6)), 6))
        if len(g.vertices) == 5 and len(_rounds(g)) > 1 and 3 <= len(_joined(g)) <= 6:
            break
    right, rounds = _joined(g), _rounds(g)

    def judge(found: frozenset[Edge]) -> Verdict:
        if strangers := [p for p in found if p[0] == p[1] or not {*p} <= {*g.vertices}]:
            raise GraphoidError(f"{strangers[0]} is not a pair of two vertices of the graph")
        pairs: set[Any] = {ordered(pair) for pair in found}
        if extra := sorted(pairs - right):
            return wrong(f"No two walks of one length lead from a common top to {extra[0]}.")
        for length, layer in enumerate(rounds, 1):
            if {*layer} - pairs:
                return wrong(
                    f"You lack a pair with a balanced trek whose sides have length {length}."
                )
        return RIGHT

    loops = "; a loop makes a vertex its own parent" if any(u == v for u, v in g.edges) else ""
    later = " ".join(
        f"One more step along both sides adds {', '.join(map(str, layer))}." for layer in rounds[1:]
    )
    return Problem(
        question=r"""List the pairs $(i, j)$, with $i < j$, for which $\sigma_{ij}$ is not always
zero in the Lyapunov model of this graph. Use the picture, and no computation.""",
        setup=code(g),
        hint="Start with two children of one vertex. Then move both along an arrow at once.",
        judge=judge,
        solution=f"answer = {sorted(right)}",
        explanation=f"""We look for balanced treks, shortest first. The pairs with a common parent
are {", ".join(map(str, rounds[0]))}{loops}. {later} A further step
gives nothing new.""",
        figure=lambda: g,
        mistake="Listing the ends of every arrow. An arrow alone is a trek with sides 0 and 1.",
        wrong=[f"answer = {rounds[0]}", f"answer = {[*combinations(range(1, 6), 2)]}"],
        also_right=[f"answer = {[(v, u) for u, v in sorted(right)]}"],
    )


@Exercise.define("lyapunov.stable", "Tame a loop", kinds.PARAMETERS, stars=1)
def stable(dice: Dice) -> Problem:
    a = Fraction(dice.integer(11, 19), 10)

    def judge(found: dict[Vertex, Fraction]) -> Verdict:
        require_labels(found, ["l12", "l21"], "names")
        d = -found["l12"] * found["l21"]
        if d >= 1:
            return wrong(f"The product of your eigenvalues is {d}, so one has modulus 1 or more.")
        if d <= a - 1:
            return wrong(
                f"Your characteristic polynomial is {1 - a + d} at 1, and positive far to the "
                "right. So it has a real root that is 1 or more."
            )
        return RIGHT

    return Problem(
        question=rf"""On its own, a population with $\lambda_{{11}} = {a}$ explodes. Add a predator,
which has no loop. Find $\lambda_{{12}}$ and $\lambda_{{21}}$ that make $\Lambda$ stable.""",
        setup=code(Digraph("1 -> 1 -> 2 -> 1")),
        blank="answer = ...  # such as {'l12': 1, 'l21': '1/2'}",
        hint="The trace is the sum of the eigenvalues. Make the two equal.",
        judge=judge,
        solution=f"answer = {{'l12': 1, 'l21': '{-a * a / 4}'}}",
        explanation=rf"""The eigenvalues add up to ${a}$, and their product is
$-\lambda_{{12}} \lambda_{{21}}$. Let both be ${a / 2}$, which is below 1. Then
$\lambda_{{12}} \lambda_{{21}} = {-a * a / 4}$. Any product strictly between $-1$ and ${1 - a}$
works too.""",
        figure=lambda: Digraph("1 -> 1 -> 2 -> 1"),
        mistake="""Making the feedback as strong as possible. Too much of it overshoots, and the
system swings ever more widely.""",
        wrong=["answer = {'l12': 1, 'l21': -2}", "answer = {'l12': '1/4', 'l21': '1/4'}"],
        also_right=[f"answer = {{'l12': -2, 'l21': '{a / 4}'}}"],
    )


@Exercise.define("lyapunov.constraint", "Four lakes", POLYNOMIAL, stars=1)
def constraint(dice: Dice) -> Problem:
    p, q, r, s = order = dice.sample(range(1, 5), 4)
    g = Digraph([(p, p), *pairwise(order)])

    def judge(f: sympy.Expr) -> Verdict:
        model = Lyapunov(g)
        if read(f, model.coordinates).expand() == 0:
            return wrong("Your polynomial is 0, which vanishes on every model.")
        if not (verdict := model.satisfies(f)):
            return wrong(f"{f} does not vanish on the model: {verdict.reason}.")
        return RIGHT

    return Problem(
        question="""Find, by hand, a nonzero polynomial that vanishes on the Lyapunov model of this
graph. Write `s12` for a covariance.""",
        setup=code(g),
        hint=f"The vertices {p} and {q} have the same only parent. Compare their rows of Σ.",
        judge=judge,
        solution=f"answer = '{_s(p, r)}*{_s(q, s)} - {_s(p, s)}*{_s(q, r)}'",
        explanation=rf"""Apart from fresh errors, $X_{p}$ and $X_{q}$ are multiples of yesterday's
$X_{p}$, by the factors $\lambda_{{{p}{p}}}$ and $\lambda_{{{p}{q}}}$. So their covariances with
$X_{r}$ are in that ratio, and so are those with $X_{s}$. Hence the minor with the rows {p}, {q} and
the columns {r}, {s} is zero.""",
        figure=lambda: g,
        mistake=f"""Using the DAG's statement that {q} separates {p} from {r}. The common cause is
yesterday's value of {p}, which we do not see.""",
        wrong=[
            f"answer = '{_s(p, q)}*{_s(q, r)} - {_s(p, r)}*{_s(q, q)}'",
            f"answer = '{_s(p, s)}'",
        ],
        also_right=[f"answer = '{_s(p, p)}*{_s(q, r)}*{_s(q, s)} - {_s(p, q)}^2*{_s(r, s)}'"],
    )


_PARTS = ("source", "loop", "first", "second")


@Exercise.define(
    "lyapunov.river",
    "Read a river from a snapshot",
    kinds.tuple_of(
        kinds.INTEGER,
        *[kinds.FRACTION] * 3,
        wanted="a dictionary with the keys 'source', 'loop', 'first' and 'second'",
        names=_PARTS,
    ),
    stars=1,
)
def river(dice: Dice) -> Problem:
    p, q, r = dice.sample(range(1, 4), 3)
    a, b, c = dice.choice(_LOOPS), dice.integer(2, 4), Fraction(dice.choice([1, 3, 5]), 2)
    top = Fraction(2 * a.denominator**2)
    entry = {(p, p): top, (p, q): a * b * top, (q, q): b * b * top + 4 * dice.integer(1, 5)}
    entry |= {(p, r): a * c * entry[p, q], (q, r): b * c * entry[p, q]}
    entry[r, r] = c * c * entry[q, q] + dice.integer(1, 9)
    entry |= {(v, u): x for (u, v), x in entry.items()}
    sigma = [[entry[u, v] for v in (1, 2, 3)] for u in (1, 2, 3)]

    def judge(found: tuple[Any, ...]) -> Verdict:
        source, loop, first, second = found
        if source not in (p, r):
            raise GraphoidError(f"the source is one of the lakes at the ends, not {source!r}")
        if source != p:
            return wrong(
                f"The middle lake is less correlated with {source} than with the other end, which "
                "Theorem 21.4 rules out for a source."
            )
        if loop <= 0:
            return wrong("The source is right, but the loop should be positive.")
        for name, yours, formula, value, wanted in [
            ("loop", loop, "ratio σ_pq σ_pr / (σ_pp σ_qr)", loop * loop, a * a),
            ("first", first, "covariance of p and q", loop * first * top, entry[p, q]),
            ("second", second, "covariance of p and r", loop * second * entry[p, q], entry[p, r]),
        ]:
            if value != wanted:
                return wrong(
                    f"With {name} = {yours}, the {formula} would be {value}, and it is not."
                )
        return RIGHT

    def answer(*parts: object) -> str:
        return f"answer = {dict(zip(_PARTS, [parts[0], *map(str, parts[1:])], strict=True))}"

    squares = {e: entry[e] ** 2 / entry[e[0], e[0]] / entry[e[1], e[1]] for e in [(p, q), (q, r)]}
    listed = ", and ".join(f"{float(x):.3f} for {u} and {v}" for (u, v), x in squares.items())
    return Problem(
        question=rf"""Three lakes lie along a river $p \to q \to r$, and only $p$ has a loop. The
middle one is $q = {q}$, and their covariance at equilibrium is `sigma`. Find (a) the `source` $p$;
(b) the `loop` $\lambda_{{pp}}$, which is positive; (c) the `first` coefficient $\lambda_{{pq}}$;
(d) the `second`, $\lambda_{{qr}}$.""",
        setup=f"sigma = gd.Covariance({_rows(sigma)})\nsigma",
        blank="answer = ...  # such as {'source': 1, 'loop': '1/2', 'first': 1, 'second': 1}",
        hint="Turn the covariances into correlations, and recall that they fade downstream.",
        judge=judge,
        solution=answer(p, a, b, c),
        stated=lambda _: f"The source is {p}, the loop is {a}, and the others are {b} and {c}.",
        explanation=rf"""The squared correlations are {listed}. The first is larger, so by
Theorem 21.4 the source is {p}. The square of the loop is
$({entry[p, q]})({entry[p, r]}) / (({top})({entry[q, r]})) = {a * a}$. The covariance of {p} and {q}
is the loop times the first coefficient times {top}, so that coefficient is {b}. The covariance of
{p} and {r} is the loop times the second times {entry[p, q]}, which gives {c}.""",
        figure=lambda: Digraph([(p, p), (p, q), (q, r)]),
        mistake="""Regressing each lake on the one above it. That gives the first coefficient times
the loop, because the regressor is a day late.""",
        wrong=[answer(r, a, b, c), answer(p, a, a * b, c)],
        also_right=[f"answer = ({p}, '{a}', {b}, {float(c)})"],
    )


@Exercise.define("lyapunov.memory", "Memory without loops", _DIGRAPH, stars=2)
def memory(dice: Dice) -> Problem:
    m = dice.integer(4, 8)
    cycle = [*pairwise(range(1, m + 1)), (m, 1)]

    def judge(g: Digraph) -> Verdict:
        require_labels(g.vertices, range(1, m + 1), "vertices")
        if loops := [u for u, v in g.edges if u == v]:
            return wrong(f"Your graph has a loop at {loops[0]}.")
        if max(map(len, g.edge_colors + g.vertex_colors)) > 1:
            return wrong("Your graph has colors, which the question does not allow.")
        if missing := sorted({*combinations(g.vertices, 2)} - _joined(g), key=str):
            return wrong(f"No balanced trek joins {missing[0]}, so their covariance is always 0.")
        if len(g.edges) > m + 1:
            return wrong(f"All pairs are correlated, but fewer than {len(g.edges)} arrows will do.")
        return RIGHT

    return Problem(
        question=f"""Find a digraph on 1, …, {m}, without loops or colors and with as few arrows as
possible, in whose Lyapunov model no covariance is always zero. Prove that fewer cannot do.""",
        hint="Two walkers on one cycle keep their distance. Give one of them a short cut.",
        judge=judge,
        solution=f"answer = gd.Digraph({[*cycle, (1, 3)]})",
        explanation=f"""Take the cycle and the short cut from 1 to 3. A walker can return to 1 in
{m} steps or in {m - 1}, and so, by mixing the two, in any large number of steps. Hence walks of one
length lead from 1 to every vertex.

Fewer arrows cannot do. A vertex without a parent is uncorrelated with all others, so {m} arrows
would give each vertex exactly one parent. Walking backward then leads to a cycle, which has two
vertices or more, as there is no loop. The backward walks from two of its vertices go round it
forever without meeting, so no balanced trek joins them.""",
        mistake="""Taking a cycle alone, or a short cut that leaves the two lengths a common
factor. Then some vertices are forever out of step.""",
        wrong=[f"answer = gd.Digraph({cycle})", f"answer = gd.Digraph({[*cycle, (1, 1)]})"],
        also_right=[f"answer = {[*cycle, (2, 4)]}"],
    )


@Exercise.define("lyapunov.half", "Half of all matrices", kinds.PARAMETERS, stars=2)
def half(dice: Dice) -> Problem:
    p, q, r = dice.sample(range(1, 4), 3)
    g, vertices = Digraph([(q, p), *product((p, r), (q, r))]), (1, 2, 3)
    numbers = dice.choice([("1/2", "3/4", "3/5"), ("1/3", "2/3", "4/5"), ("1/3", "1/2", "9/20")])
    low, high, s = map(Fraction, numbers)
    rho: dict[Edge, Fraction] = {(p, q): low * high, (p, r): low, (q, r): high}
    rho |= {(v, u): x for (u, v), x in rho.items()} | {(v, v): Fraction(1) for v in vertices}
    a, room = Fraction(5, 6), 1 - low * low
    b, c = low / a, low / high / a
    t = (high - b * c) / room / s
    names = [f"l{u}{v}" for u, v in [(q, p), (p, q), (r, q), (p, r), (r, r)]]

    def judge(found: dict[Vertex, Fraction]) -> Verdict:
        require_labels(found, names, "names")
        for i, j in [*combinations(vertices, 2), *zip(vertices, vertices, strict=True)]:
            parents = product(g.parents(i), g.parents(j))
            inner = sum(found[f"l{u}{i}"] * found[f"l{v}{j}"] * rho[u, v] for u, v in parents)
            if i != j and inner != rho[i, j]:
                return wrong(f"Your y{i} and y{j} have the inner product {inner}, not {rho[i, j]}.")
            if i == j and inner >= 1:
                return wrong(
                    f"The inner products are right, but y{i} is not short: the error variance of "
                    f"{i} would be {1 - inner}."
                )
        return RIGHT_BUT_UNREAD

    def answer(s: Fraction, t: Fraction, sign: int = 1) -> str:
        values = (str(sign * x) for x in (a, s, b - s * low, t, c - t * low))
        return f"answer = {dict(sorted(zip(names, values, strict=True)))}"

    pr, qr, pq = (rf"\rho_{{{min(e)}{max(e)}}}" for e in [(p, r), (q, r), (p, q)])
    sigma = _rows([[rho[u, v] for v in vertices] for u in vertices])
    return Problem(
        question=f"""Prove that a correlation matrix other than the identity is in the model of this
graph exactly if $|{pr}| < |{qr}|$. Then find five exact coefficients that, with suitable error
variances, have the equilibrium `sigma`.""",
        setup=f"sigma = gd.Covariance({sigma})\n{code(g)}",
        blank=f"answer = ...  # such as {{'{min(names)}': '1/2', …}}, with a key for each arrow",
        hint=f"""Use Lemma 21.5. Only the projection of y{p} onto the plane of the other two
forecasts matters, and three vectors in a plane have a singular table of inner products.""",
        judge=judge,
        solution=answer(s, t),
        explanation=rf"""The forecasts $y_{q}$ and $y_{r}$ lie in the plane of $x_{p}$ and $x_{r}$,
so only the projection $z$ of $y_{p} = a x_{q}$ onto this plane matters. The squared distance of
$x_{q}$ from the plane is $\det R / (1 - {pr}^2)$. So $|z|^2$ can be any $d$ below
$1 - \det R / (1 - {pr}^2)$.

Put $d$ in place of the 1 in row {p} of $R$. The determinant becomes
$\det R - (1 - d)(1 - {qr}^2)$. It cannot be negative, because we get this matrix from the inner
products of $z$, $y_{q}$ and $y_{r}$ by enlarging two entries of the diagonal. So
$d \ge 1 - \det R / (1 - {qr}^2)$, and the two bounds on $d$ give $|{pr}| < |{qr}|$.

Conversely, take $d$ strictly between the bounds. The matrix is then positive definite. Lower the
other two entries of its diagonal until it is singular. Now it holds the inner products of three
short vectors in a plane, which we turn until $z$ points along the projection of $x_{q}$.

Zeros do no harm, unless $x_{q}$ is perpendicular to the plane. Then $z = 0$, and only the identity
matrix is in the model.

In `sigma` we have ${pq} = {pr} {qr}$, so the projection of $x_{q}$ is $({high}) x_{r}$, and the
bounds on $d$ say that ${low / high} < |a| < 1$. Take $a = {a}$, so that $z = ({a * high}) x_{r}$.
The vector $e = x_{p} - ({low}) x_{r}$ is perpendicular to $x_{r}$, and $|e|^2 = {room}$. The inner
products with $z$ force $y_{q} = ({b}) x_{r} + s e$ and $y_{r} = ({c}) x_{r} + t e$. These two must
have the inner product ${high}$, so $st = {s * t}$. With $s = {s}$ and $t = {t}$, their squared
lengths are ${b * b + s * s * room}$ and ${c * c + t * t * room}$, so both are short. Write them in
terms of $x_{p}$ and $x_{r}$, and read off the coefficients.""",
        figure=lambda: g,
        mistake="""Concluding from the dimension that the model holds everything. It has eight
parameters for six covariances, and yet it misses half of all matrices.""",
        wrong=[answer(s, -t), answer(3 * s, t / 3), answer(s / 3, 3 * t)],
        also_right=[answer(-s, -t), answer(s, t, -1)],
    )
