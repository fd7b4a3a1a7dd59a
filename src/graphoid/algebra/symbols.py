"""The names of coordinates and parameters: s12, l_Raf_Mek, p010.

They are ordinary sympy symbols, so a reader's own `Symbol("s12")` is the same one. Making one here
also tells sympy's LaTeX printer to show it as mathematics, such as σ₁₂.
"""

import re

import sympy
from sympy.printing.latex import LatexPrinter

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
    subscript = ("" if short else ",").join(map(_latex_of, parts))
    _LATEX[made] = _GREEK.get(letter, letter) + (f"_{{{subscript}}}" if parts else "")
    return made


def _latex_of(part: str) -> str:
    if re.fullmatch(r"[0-9]+|[A-Za-z]", part):
        return part
    return r"\text{" + re.sub(r"[^\w.+-]|_", " ", part) + "}"
