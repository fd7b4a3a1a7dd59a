"""Numbers as readers type them, read exactly."""

import math
import re
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real

import numpy as np

from graphoid.errors import GraphoidError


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
