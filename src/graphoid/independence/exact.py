"""Numbers and states as readers type them, read exactly."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real

import numpy as np

from graphoid.errors import GraphoidError
from graphoid.graphs.labels import label

State = int | str
Weight = int | float | str | Fraction
"""A whole number, a fraction (sympy's too), text such as "1/3", or a short decimal."""


def exact(value: object) -> Fraction:
    """The fraction that a reader means by `value`.

    Independence is an equation, and a rounding error would break it. So a float is read as a
    decimal of at most 12 digits or as a simple fraction, and refused if it is neither.

    >>> exact(0.1 * 0.7), exact(1 / 3), exact("2/8")
    (Fraction(7, 100), Fraction(1, 3), Fraction(1, 4))
    """
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, str):
        text = value.strip()
        if re.fullmatch(r"-?(\d{1,999}(\s*/\s*0*[1-9]\d{0,999})?|\d{0,999}\.\d{1,999})", text):
            return Fraction(text.replace(" ", ""))
    if isinstance(value, Real | Decimal) and math.isfinite(number := float(value)):
        for guess in (Fraction(number).limit_denominator(10**5), Fraction(f"{number:.11e}")):
            if math.isclose(guess, number, rel_tol=2e-15):
                return guess
        raise GraphoidError(f"{value!r} is a rounded number: give an exact one, such as '1/3'")
    raise GraphoidError(f"{value!r} is not an exact number, such as 2, 0.25 or '1/3'")


def weight(value: object, where: object) -> Fraction:
    """An exact number that is not negative."""
    try:
        number = exact(value)
    except GraphoidError as error:
        raise GraphoidError(f"at {where}: {error}") from None
    if number < 0:
        raise GraphoidError(f"at {where}: {number} is negative")
    return number


def state(value: object) -> State:
    """One state of one variable: a label, with False and True read as 0 and 1."""
    return int(value) if isinstance(value, bool | np.bool_) else label(value)


def joint_state(key: object, size: int | None) -> tuple[State, ...]:
    """The states of `size` variables, from a tuple or from digits such as "010" or "0,12"."""
    parts = key if isinstance(key, tuple) else (key,)
    if isinstance(key, str) and re.fullmatch("[0-9][0-9, ]*", key):
        one_digit_each = size != 1 and key.isdecimal()
        parts = tuple(map(int, key if one_digit_each else re.findall("[0-9]+", key)))
    states = tuple(map(state, parts))
    if size is not None and len(states) != size:
        raise GraphoidError(f"{key!r} should give one state for each of {size} variables")
    return states
