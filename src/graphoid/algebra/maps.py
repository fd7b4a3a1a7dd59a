"""Rational maps: each coordinate is a ratio of polynomials in the parameters."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import sympy

from graphoid.algebra.parsing import read
from graphoid.algebra.rings import inferred, variables_of
from graphoid.algebra.symbols import Names, latex
from graphoid.errors import GraphoidError, unknown
from graphoid.exact import exact

Point = dict[sympy.Symbol, sympy.Rational]


def values_for(symbols: Sequence[sympy.Symbol], values: Mapping[Any, object]) -> list[object]:
    """One value per symbol, from a dictionary keyed by symbols or by their names."""
    if isinstance(values, dict) and tuple(values) == tuple(symbols):
        return [*values.values()]
    names = [s.name for s in symbols]
    if not hasattr(values, "items"):
        raise GraphoidError(f"expected a dictionary with a value for each of {names}")
    if [*values.keys()] == names:
        return [x for _, x in values.items()]
    given = {key.name if type(key) is sympy.Symbol else str(key): x for key, x in values.items()}
    known = {*names}
    for name in given:
        if name not in known:
            raise unknown("parameter", name, names)
    if missing := [name for name in names if name not in given]:
        raise GraphoidError(f"no value is given for {', '.join(missing)}")
    return [given[name] for name in names]


def exact_point(symbols: Sequence[sympy.Symbol], values: Mapping[Any, object]) -> Point:
    """Like `values_for`, as a dictionary of exact numbers."""
    numbers = (sympy.Rational(exact(value)) for value in values_for(symbols, values))
    return dict(zip(symbols, numbers, strict=True))


class RationalMap(Mapping[sympy.Symbol, sympy.Expr]):
    """A formula for each coordinate. Look one up by its name, or call the map at a point.

    >>> curve = RationalMap({"x": "t^2", "y": "1/t"})
    >>> curve["x"], curve({"t": "1/2"})
    (t**2, {x: 1/4, y: 2})
    """

    def __init__(
        self, formulas: Mapping[Any, object], parameters: Iterable[Any] | None = None
    ) -> None:
        if not isinstance(formulas, Mapping):
            raise GraphoidError(f"a map is a dictionary from names to formulas, not {formulas!r}")
        known = None if parameters is None else variables_of(parameters)
        names = None if known is None else Names(known)
        values = [read(formula, names, ratio=True) for formula in formulas.values()]
        self._formulas = dict(zip(variables_of(formulas), values, strict=True))
        self.parameters = inferred(values) if known is None else known

    def __getitem__(self, name: str | sympy.Symbol) -> sympy.Expr:
        return self._formulas[sympy.Symbol(name) if isinstance(name, str) else name]

    def __iter__(self) -> Iterator[sympy.Symbol]:
        return iter(self._formulas)

    def __len__(self) -> int:
        return len(self._formulas)

    def __call__(self, values: Mapping[Any, object]) -> Point:
        point = exact_point(self.parameters, values)
        image = {name: formula.xreplace(point) for name, formula in self.items()}
        for name, value in image.items():
            if not value.is_Rational:
                if value.is_finite or value.free_symbols:
                    raise GraphoidError(f"{name} is not a rational function of {self.parameters}")
                raise GraphoidError(f"the denominator of {name} is zero at {point}")
        return image

    def __repr__(self) -> str:
        return "\n".join(f"{name} = {formula}" for name, formula in self.items())

    def _repr_latex_(self) -> str:
        lines = (f"{latex(name)} &= {latex(f)}" for name, f in self.items())
        return r"$$\begin{aligned}" + r" \\ ".join(lines) + r"\end{aligned}$$"
