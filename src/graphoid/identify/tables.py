"""Whether one log-linear, Ising or Potts model contains another: linear algebra on interactions.

The logarithms of a model's tables are, up to a constant, the span of its exponents. The indicators
of states off the baseline are a basis in which those are sparse, however large the table is.

The smaller model may also be a Bayesian network. The logarithms of a row's entries are linearly
independent functions, so each entry counts as a factor of its own.
"""

from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import lcm, prod
from typing import Any

import numpy as np
import sympy
from flint import fmpq

from graphoid.algebra.maps import Point
from graphoid.algebra.rings import rational
from graphoid.algebra.symbols import symbol
from graphoid.errors import limit
from graphoid.identify.certificate import Certificate
from graphoid.identify.embeddings import Embedding, Outside, Powers
from graphoid.labels import sort_key, subsets
from graphoid.models.discrete.conditionals import Layout
from graphoid.models.discrete.network import BayesianNetwork
from graphoid.models.discrete.toric import (
    MAX_CELLS,
    MAX_PARAMETERS_FOR_TABLE,
    Term,
    Toric,
    indicator,
)
from graphoid.verdict import Verdict

MAX_TERMS = 200_000
Vector = Mapping[Term, Any]
Small = Toric | BayesianNetwork


def _height(term: Term) -> tuple[int, list[Any]]:
    return len(term), sorted((sort_key(v), s) for v, s in term)


class _Span:
    """The exponents of a model, by their highest terms. No two have the same."""

    def __init__(self, model: Toric) -> None:
        self.rows = {max(row, key=_height): (t, row) for t, row in model.interactions().items()}

    def divide(self, vector: Vector) -> tuple[dict[sympy.Symbol, Fraction], Term | None]:
        """Its coefficients in the span, or else the highest term that cannot be cleared."""
        rest, found = {term: Fraction(c) for term, c in vector.items()}, dict[Any, Any]()
        queue = sorted(rest, key=_height)
        while rest:
            if (top := queue.pop()) not in rest:
                continue
            if top not in self.rows:
                return found, top
            t, row = self.rows[top]
            found[t] = times = rest[top] / row[top]
            for term, c in row.items():
                if term not in rest:
                    insort(queue, term, key=_height)
                if left := rest.pop(term, 0) - times * c:
                    rest[term] = left
        return found, None

    def normal(self, stray: Term) -> Vector:
        """A linear form that is zero on the span, with `stray` as its lowest term."""
        form = {stray: Fraction(1)}
        for top in sorted(self.rows, key=_height):
            row = self.rows[top][1]
            if total := sum(form.get(term, 0) * c for term, c in row.items()):
                form[top] = Fraction(-total, row[top])
        return form


def _factors(model: Small) -> Iterator[tuple[sympy.Expr, Vector]]:
    """Each factor of a model's tables, with its exponent."""
    if isinstance(model, Toric):
        yield from model.interactions().items()
        return
    layout = Layout(model.graph, model.states)
    entries = layout.filled(model.parameters)
    for v, family in layout.family.items():
        terms = prod(2 * size - 1 for size in layout.shape[v])
        limit(terms, MAX_TERMS, "the logarithm of a conditional table", "terms")
        for entry, cell in zip(
            entries[layout.place[v]], product(*map(range, layout.shape[v])), strict=True
        ):
            yield entry, indicator(dict(zip(family, cell, strict=True)), model.states)


def _raised(model: Small, factor: sympy.Expr) -> Point:
    """The uniform table, but for one factor. It gains a prime that no other in its table has."""
    if isinstance(model, Toric):
        return {t: sympy.Integer(1 + (t == factor)) for t in model.parameters}
    layout = Layout(model.graph, model.states)
    weights = np.ones(layout.size, object)
    entry = layout.filled(model.parameters).tolist().index(factor)
    weights[entry] = sympy.nextprime(layout.row_sums(weights)[entry])
    values = map(sympy.Rational, weights[layout.free], layout.row_sums(weights)[layout.free])
    return dict(zip(model.parameters, values, strict=True))


def compare(large: Toric, small: Small) -> Embedding | Certificate | Outside:
    """The parameters of `large` in terms of those of `small`, or a binomial that forbids them."""
    span = _Span(large)
    powers: dict[sympy.Symbol, dict[sympy.Expr, Fraction]] = {t: {} for t in large.parameters}
    for s, exponent in _factors(small):
        coefficients, stray = span.divide(exponent)
        if stray is not None:
            point = _raised(small, s)
            cells = prod(map(len, large.states.values()))
            if (
                cells > MAX_CELLS
                or max(large.dimension, small.dimension) > MAX_PARAMETERS_FOR_TABLE
            ):
                return Outside(large, small, point)
            return Certificate(_binomial(large, span.normal(stray)), large, small, point)
        for t, c in coefficients.items():
            powers[t][s] = c
    return Embedding(large, small, powers)


def _binomial(model: Toric, form: Vector) -> sympy.Expr:
    """Each term's coefficient in log p is an alternating sum over the cells that keep a part."""
    scale, exponents = lcm(*(c.denominator for c in form.values())), Counter[sympy.Symbol]()
    for term, c in form.items():
        for kept in map(dict, subsets(term)):
            cell = symbol("p", *(kept.get(v, 0) for v in model.variables))
            exponents[cell] += int(c * scale) * (-1) ** (len(term) - len(kept))
    plus, minus = (sympy.Mul(*(p**e for p, e in side.items())) for side in (+exponents, -exponents))
    return plus - minus


def reproduces(large: Toric, small: Small, rule: Powers) -> Verdict:
    """Whether substituting the rule gives each factor of `small` its own exponent."""
    rows, wanted = large.interactions(), dict(_factors(small))
    if rule.keys() != rows.keys():
        return Verdict(False, "the rule does not give exactly the large model's parameters")
    found = defaultdict[sympy.Symbol, dict[Term, Any]](lambda: defaultdict(Fraction))
    for t, powers in rule.items():
        for s, power in powers.items():
            for term, c in rows[t].items():
                found[s][term] += power * c
    for s in (*wanted, *found):
        if {term: c for term, c in found[s].items() if c} != wanted.get(s):
            return Verdict(False, f"the rule gives {s} the wrong exponents")
    return Verdict(True, "the rule reproduces the small model's tables")


def misses(owner: Toric, other: Small, values: Sequence[fmpq]) -> bool:
    """Whether a point is outside `owner`, as the powers of a number in its cells show.

    That number is a network's prime, or else the point's single value other than 1.
    """
    if isinstance(other, Toric):
        rows = zip(other.interactions().values(), values, strict=True)
        moved: list[Vector] = [row for row, x in rows if x != 1]
        return len(moved) == 1 and _Span(owner).divide(moved[0])[1] is not None
    layout, span = Layout(other.graph, other.states), _Span(owner)
    entries = layout.filled([*map(rational, values)])
    for prime in (
        {sympy.nextprime(len(own)) for own in other.states.values()} if entries.all() else ()
    ):
        total = Counter[Term]()
        for v, family in layout.family.items():
            table = layout.table(entries, v)
            for cell in np.ndindex(table.shape) if len({*table.flat}) > 1 else ():
                if power := sympy.multiplicity(prime, table[cell]):
                    row = indicator(dict(zip(family, cell, strict=True)), other.states)
                    total.update({term: power * c for term, c in row.items()})
        if span.divide({term: c for term, c in total.items() if c})[1] is not None:
            return True
    return False
