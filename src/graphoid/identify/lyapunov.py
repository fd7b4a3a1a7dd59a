"""Evidence on whether one Lyapunov model contains another."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, combinations, islice
from random import Random

import numpy as np
from flint import fmpq, fmpq_mat

from graphoid.graphs.graph import is_tied
from graphoid.identify.certificate import Certificate
from graphoid.identify.contractions import excluded, parents_of
from graphoid.identify.embeddings import Outside
from graphoid.identify.points import named
from graphoid.models.gaussian.lyapunov import Lyapunov

_MOST_POINTS, _MOST_MATRICES, _MOST_TRIES, _MOST_TRIPLES = 100, 2000, 500, 20_000


def zero(owner: Lyapunov, other: Lyapunov) -> Certificate | None:
    """A covariance that has a balanced trek only in `other`, where positive values show it."""
    if not (pairs := other.correlated() - owner.correlated()):
        return None
    entry = owner.minor(*([owner.variables[i]] for i in min(pairs)))
    values = _stable(other, [1] * len(other.graph.edge_colors))
    return Certificate(entry, owner, other, named(other, values))


def outside(owner: Lyapunov, other: Lyapunov) -> Iterator[Outside | None]:
    """Try points of `other` in a fixed order, with None for each that is not found outside."""
    drawn = islice(_drawn(other), _MOST_TRIPLES // len(owner.variables) ** 3)
    for values in chain(drawn, _aimed(owner, other)):
        missed = misses(owner, other, values)
        yield Outside(owner, other, named(other, values)) if missed else None


def misses(owner: Lyapunov, other: Lyapunov, values: Sequence[fmpq]) -> bool:
    """True if the covariance at these parameters of `other` is certainly not in `owner`."""
    return excluded(parents_of(owner.graph), fmpq_mat(other.solution(values).tolist()))


def _stable(model: Lyapunov, steps: list[int], errors: Sequence[int] = ()) -> list[fmpq]:
    """Divide the coefficients by a whole number that just makes Λ stable."""
    errors = errors or [1] * len(model.graph.vertex_colors)
    scale = int(model.radius(np.array([*steps, *errors], float)) + 1.1)
    return [*(fmpq(x, scale) for x in steps), *map(fmpq, errors)]


def _drawn(model: Lyapunov) -> Iterator[list[fmpq]]:
    """Parameters with two coefficients at a time, and then ever closer to the boundary."""
    colors, rng = range(len(model.graph.edge_colors)), Random(0)
    for pair in islice(combinations(colors, 2), _MOST_POINTS):
        yield _stable(model, [int(k in pair) for k in colors])
    for n in range(_MOST_POINTS):
        top = min(2 + n // 4, 20)
        steps = [round(top * (2 * rng.random() - 1)) for _ in colors]
        errors = [4 ** int(min(top, 6) * rng.random()) for _ in model.graph.vertex_colors]
        yield _stable(model, steps, errors)


def _aimed(owner: Lyapunov, other: Lyapunov) -> Iterator[list[fmpq]]:
    """Parameters of `other` for correlation matrices that only it holds, on three vertices."""
    if len(other.variables) == 3 and not is_tied(other.graph):
        ours, theirs, rng = parents_of(owner.graph), parents_of(other.graph), Random(0)
        for sigma in _correlations():
            if excluded(ours, sigma) and not excluded(theirs, sigma):
                for _ in range(_MOST_TRIES):
                    with suppress(ZeroDivisionError):
                        yield from _solved(other, sigma, rng)


@cache
def _correlations() -> list[fmpq_mat]:
    """Some of these have a zero partial correlation, which drawn parameters would not hit."""
    rng, found = Random(0), []
    for n in range(_MOST_MATRICES):
        r = [_cosine(rng) for _ in range(3)]
        if n % 4 == 0:
            r[n % 3] = r[n % 3 - 1] * r[n % 3 - 2]
        found.append(fmpq_mat([[1, r[0], r[1]], [r[0], 1, r[2]], [r[1], r[2], 1]]))
    return [sigma for sigma in found if sigma.det() > 0]


def _cosine(rng: Random) -> fmpq:
    return fmpq(round(99 * math.cos(math.pi * rng.random())), 100)


def _solved(model: Lyapunov, sigma: fmpq_mat, rng: Random) -> Iterator[list[fmpq]]:
    """Solve for one column of Λ after another, with a guess where the equations leave room."""
    parents, step = parents_of(model.graph), fmpq_mat(3, 3)
    order = sorted(range(3), key=lambda j: len(parents[j]) + rng.random())
    for n, j in enumerate(order):
        above, along = sorted(parents[j], key=lambda _: rng.random()), sigma * step
        rows = [([along[p, i] for p in above], [sigma[i, j]]) for i in order[:n]]
        rows += [([sigma[p, q] for p in above], [_cosine(rng)]) for q in above]
        left, right = zip(*rows[: len(above)], strict=True)
        for p, x in zip(above, fmpq_mat(left).solve(fmpq_mat(right)).entries(), strict=True):
            step[p, j] = x
    errors = (sigma - step.transpose() * sigma * step).entries()[::4]
    if min(errors) > 0:
        at = model.variables.index
        yield [*(step[at(u), at(v)] for ((u, v),) in model.graph.edge_colors), *errors]
