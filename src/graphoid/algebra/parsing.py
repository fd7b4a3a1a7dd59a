"""Polynomials and their ratios, read from text without `eval`."""

import re
from collections.abc import Collection
from fractions import Fraction

import sympy

from graphoid.algebra.symbols import named
from graphoid.errors import GraphoidError, limit

MAX_CHARACTERS = 200_000
MAX_DEPTH = 40
_MAX_BULK = 12_000
"""A bound on the degree plus the bits of any number, checked before a power is computed."""
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?"
_NAME = r"[^\W\d][\w.]*"
_PLAIN = str.maketrans("−–·×⋅₀₁₂₃₄₅₆₇₈₉[]", "--***0123456789()", "\ufeff")
_LATIN = dict(zip("σλωθ", "slwt", strict=True))
_Node = tuple[sympy.Expr, int]


def read(value: object, known: Collection[sympy.Symbol] | None = None) -> sympy.Expr:
    """An expression, from text, a number or sympy. Its symbols must be among the known ones.

    Text may use ^ or ** for powers, and one "=". Decimals are exact. Both s21 and σ12 mean s12,
    but a Greek letter without an index is a variable of its own.

    >>> read("0.1*x^2 = s21")
    -s12 + x**2/10
    """
    if isinstance(value, sympy.Poly):
        value = value.as_expr()
    if isinstance(value, sympy.Equality):
        value = value.lhs - value.rhs
    if isinstance(value, str):
        limit(len(value), MAX_CHARACTERS, "a formula", "characters")
        value = _Parser(value).equation()
    elif isinstance(value, int | float | Fraction) and not isinstance(value, bool):
        value = sympy.sympify(value, strict=True)
    if not isinstance(value, sympy.Expr) or value.is_Matrix:
        raise GraphoidError(f"expected a polynomial, as text or from sympy, not {value!r}")
    by_name = None if known is None else {s.name: s for s in known}
    found = {s: named(s.name, by_name) for s in sorted(value.free_symbols, key=str)}
    return value.xreplace({old: new for old, new in found.items() if old != new})


class _Parser:
    def __init__(self, text: str) -> None:
        text = re.sub(
            "[⁰¹²³⁴⁵⁶⁷⁸⁹]+", lambda m: "^" + "".join(str("⁰¹²³⁴⁵⁶⁷⁸⁹".index(c)) for c in m[0]), text
        )
        text = re.sub(r"\b[σλωθ](?=\w)", lambda m: _LATIN[m[0]], text.translate(_PLAIN))
        tokens = re.findall(rf"{_NUMBER}|{_NAME}|\*\*|==|\S", text)
        self.rest, self.depth = ["", *tokens[::-1]], 0

    def take(self, *choices: str) -> str | None:
        return self.rest.pop() if self.rest[-1] in choices else None

    def fail(self, wanted: str) -> GraphoidError:
        found = (
            f"at {' '.join(self.rest[:-6:-1]).strip()[:60]!r}" if self.rest[-1] else "at the end"
        )
        return GraphoidError(f"cannot read the formula: expected {wanted} {found}")

    def equation(self) -> sympy.Expr:
        left = self.sum()[0]
        right = self.sum()[0] if self.take("=", "==") else 0
        if self.rest[-1]:
            raise self.fail("an operator such as * or +")
        return left - right

    def sum(self) -> _Node:
        terms = [self.product()]
        while self.rest[-1] in ("+", "-"):
            terms.append(self.product())
        return sympy.Add(*(term for term, _ in terms)), 1 + max(bulk for _, bulk in terms)

    def product(self) -> _Node:
        value, bulk = self.power()
        factors = [value]
        while operator := self.take("*", "/"):
            value, more = self.power()
            if operator == "/" and value == 0:
                raise GraphoidError("the formula divides by zero")
            factors.append(value if operator == "*" else 1 / value)
            bulk = _checked(bulk + more)
        return sympy.Mul(*factors), bulk

    def power(self) -> _Node:
        sign = 1
        while operator := self.take("+", "-"):
            sign *= -1 if operator == "-" else 1
        value, bulk = self.atom()
        if self.take("^", "**"):
            self.descend(1)
            exponent = self.power()[0]
            self.descend(-1)
            if not exponent.is_Integer or (value == 0 and exponent < 0):
                raise GraphoidError(f"cannot raise {value} to the power {exponent}")
            bulk = _checked(bulk * max(1, abs(int(exponent))))
            value **= exponent
        return sign * value, bulk

    def descend(self, levels: int) -> None:
        self.depth += levels
        limit(self.depth, MAX_DEPTH, "a formula", "levels of nesting")

    def atom(self) -> _Node:
        if self.take("("):
            self.descend(1)
            inner = self.sum()
            self.descend(-1)
            if not self.take(")"):
                raise self.fail("an operator or ')'")
            return inner
        if re.fullmatch(_NUMBER, self.rest[-1]):
            _checked(4 * len(self.rest[-1]))
            number = Fraction(self.rest.pop())
            bits = max(number.numerator, number.denominator).bit_length()
            return sympy.Rational(number), bits
        if re.fullmatch(_NAME, self.rest[-1]):
            return sympy.Symbol(self.rest.pop()), 1
        raise self.fail("a number, a name or '('")


def _checked(bulk: int) -> int:
    if bulk > _MAX_BULK:
        raise GraphoidError("a number or a power in the formula is too large")
    return bulk
