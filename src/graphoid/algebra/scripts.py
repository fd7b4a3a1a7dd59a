"""Ideals as input for Macaulay2 and Singular, and Singular's answers read back."""

import re
import shutil
from collections.abc import Sequence

from flint import fmpz_mpoly, fmpz_mpoly_ctx

from graphoid.errors import GraphoidError

_SINGULAR_ORDERS = {"lex": "lp", "grlex": "Dp", "grevlex": "dp"}


def export(system: str, names: Sequence[str], polynomials: Sequence[fmpz_mpoly]) -> str:
    """Input that defines the ring R and the ideal I. Names that might clash there are replaced."""
    safe = [
        name if re.fullmatch("[a-np-z][0-9]*", name) else f"xx{i + 1}"
        for i, name in enumerate(names)
    ]
    comment = "--" if system == "macaulay2" else "//"
    lines = [
        f"{comment} {new} is {old!a}" for old, new in zip(names, safe, strict=True) if old != new
    ]
    texts = [re.sub(r"x([0-9]+)", lambda m: safe[int(m[1])], str(f)) for f in polynomials]
    if not names:
        lines.append(f"{comment} x only gives the ring a variable, and is set to 0")
        safe, texts = ["x"], [*texts, "x"]
    variables, generators = ", ".join(safe), ",\n  ".join(texts)
    if system == "macaulay2":
        lines += [f"R = QQ[{variables}];", f"I = promote(ideal(\n  {generators or 0}), R);"]
    else:
        lines += [f"ring R = 0, ({variables}), dp;", f"ideal I =\n  {generators or 0};"]
    return "\n".join(lines)


def singular_command() -> list[str]:
    """The command line that reads a script from its input."""
    if not (program := shutil.which("Singular")):
        raise GraphoidError("Singular is not on the PATH; install it, or leave out engine=")
    return [program, "-q", "--no-rc", "--no-shell"]


def singular_job(inputs: Sequence[fmpz_mpoly], order: str, steps: str) -> str:
    """A script that applies the steps to the ideal I, and prints a basis of the result."""
    return (
        f"ring R = 0, ({', '.join(inputs[0].context().names())}), {_SINGULAR_ORDERS[order]};\n"
        f"short = 0; ideal I = {', '.join(map(str, inputs))};\n{steps}\nI = groebner(I); int k;\n"
        'for (k = 1; k <= ncols(I); k++) { print("= " + string(cleardenom(I[k]))); }\n'
        'print("done"); quit;\n'
    )


def singular_elimination(count: int) -> str:
    """The step that eliminates the first variables."""
    return f"I = eliminate(I, {'*'.join(f'x{i}' for i in range(count))});" if count else ""


def singular_saturation(divisors: Sequence[fmpz_mpoly]) -> str:
    """The steps that saturate. What Singular's own `sat` returns differs between versions."""
    return "ideal J; I = std(I);\n" + "\n".join(
        f"while (1) {{ J = quotient(I, ideal({d})); if (size(reduce(J, I)) == 0) {{ break; }} "
        "I = std(J); }"
        for d in divisors
    )


def read_singular(output: str, context: fmpz_mpoly_ctx) -> list[fmpz_mpoly]:
    """The printed basis. Singular carries on after an error, so any `?` line is fatal."""
    lines = [line.strip() for line in output.splitlines()]
    if "done" not in lines or any(line.startswith("?") for line in lines):
        raise GraphoidError(f"Singular failed: {output[:300]}")
    return [fmpz_mpoly(line[2:], context) for line in lines if line.startswith("= ")]
