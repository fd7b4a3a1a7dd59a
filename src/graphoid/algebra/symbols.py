"""The names of coordinates and parameters: s12, l_Raf_Mek, p010.

They are ordinary sympy symbols, so a reader's own `Symbol("s12")` is the same one. Making one here
also tells sympy's LaTeX printer to show it as mathematics, such as σ₁₂.
"""

import re
from collections.abc import Mapping

import sympy
from sympy.printing.latex import LatexPrinter

from graphoid.errors import unknown

PAIRS: dict[sympy.Symbol, tuple[int | str, ...]] = {}
"""The two indices of each covariance symbol that has been made."""
_GREEK = {"s": r"\sigma", "l": r"\lambda", "w": r"\omega", "t": r"\theta"}
_LATEX: dict[sympy.Symbol, str] = {}
LatexPrinter.set_global_settings(symbol_names=_LATEX)


def symbol(letter: str, *indices: int | str) -> sympy.Symbol:
    """A letter with indices, which are joined by "_" if any is longer than a character.

    >>> symbol("s", 1, 2), symbol("s", "Mek", "Raf"), sympy.latex(symbol("l", 1, 2))
    (s12, s_Mek_Raf, '\\\\lambda_{12}')
    """
    parts = [str(index) for index in indices]
    short = all(len(part) == 1 for part in parts)
    made = sympy.Symbol(("" if short else "_").join([letter, *parts]))
    subscript = ("" if short else ",").join(map(latex_of, parts))
    _LATEX[made] = _GREEK.get(letter, letter) + (f"_{{{subscript}}}" if parts else "")
    if letter == "s" and len(indices) == 2:
        PAIRS[made] = indices
    return made


def latex_of(part: str) -> str:
    """One index in TeX."""
    if re.fullmatch(r"[0-9]+|[A-Za-z]", part):
        return part
    return r"\text{" + re.sub(r"[^\w.+-]|_", " ", part) + "}"


def named(name: str, known: Mapping[str, sympy.Symbol] | None = None) -> sympy.Symbol:
    """The symbol that a reader means. A covariance's indices may come in either order."""
    if known is None:
        if re.fullmatch("s[0-9]{2}", name):
            return symbol("s", *sorted(map(int, name[1:])))
        if re.fullmatch("[klw][0-9]{1,2}", name):
            return symbol(name[0], *name[1:])
        return sympy.Symbol(name)
    for candidate in [name, *_mirrors(name)]:
        if candidate in known:
            return known[candidate]
    raise unknown("symbol", name, known)


def _mirrors(name: str) -> list[str]:
    if not re.fullmatch(r"[sk](\w\w|_.+_.+)", name):
        return []
    parts = name[2:].split("_") if name[1] == "_" else [*name[1:]]
    glue = "_" if name[1] == "_" else ""
    return [glue.join([name[0], *parts[i:], *parts[:i]]) for i in range(1, len(parts))]
