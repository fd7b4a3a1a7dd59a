"""One irreducible equation of a projection, by resultants, which is all that a hypersurface has."""

from collections.abc import Callable, Sequence

from flint import fmpz_mpoly

from graphoid.algebra.budget import before_long_step
from graphoid.algebra.groebner.jobs import factors
from graphoid.algebra.groebner.runner import Engine


def eliminant(
    equations: Sequence[fmpz_mpoly], count: int, holds: Callable[[fmpz_mpoly], bool], engine: Engine
) -> fmpz_mpoly | None:
    """An irreducible polynomial of a prime ideal, without the first `count` variables, or None.

    The `equations` lie in the ideal, and `holds` tests for that. So one factor of each resultant
    does too, and keeping only that one stops the degrees from exploding.
    """

    def pruned(polynomials: Sequence[fmpz_mpoly]) -> list[fmpz_mpoly]:
        return [*filter(holds, engine.run(factors, [*filter(None, polynomials)]))]

    def cost(v: int) -> tuple[int, int]:
        degrees = [f.degrees()[v] for f in known]
        return min(filter(None, degrees), default=0), sum(degrees)

    known, left = pruned(equations), [*range(count)]
    while left:
        left.remove(v := min(left, key=cost))
        using = sorted((f for f in known if f.degrees()[v]), key=lambda f: (f.degrees()[v], len(f)))
        known = [f for f in known if not f.degrees()[v]]
        known += pruned([engine.run(_resultant, using[0], f, v) for f in using[1:]])
    return min(known, key=len, default=None)


def _resultant(f: fmpz_mpoly, g: fmpz_mpoly, v: int) -> fmpz_mpoly:
    """Where only squares of the variable occur, their resultant is the root of the usual one."""
    if len(f) * len(g) > 200:
        before_long_step()
    stride = [1] * f.context().nvars()
    stride[v] += not any(m[v] % 2 for m in f.monoms() + g.monoms())
    return f.deflate(stride).resultant(g.deflate(stride), v)
