"""Rule out, for many colorings of one DAG at once, that another DAG gives the same model.

This is the walk of `model_class`, on arrays and modulo a small prime. An identity between two
parameters holds at every point and modulo every prime. So chance can only lower the number of
distinct parameters: it may let a coloring through in vain, and can never rule one out wrongly.
"""

from collections.abc import Sequence
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from graphoid.algebra.residues import SMALL_PRIME

Numbers = NDArray[np.int64]
Pair = tuple[int, int]


def suspects(
    edges: Sequence[Pair],
    vertex_colors: Numbers,
    edge_colors: Numbers,
    rng: np.random.Generator,
    prime: int = SMALL_PRIME,
) -> NDArray[np.bool_]:
    """Mark the colorings whose model may also be that of another DAG.

    The vertices are 0, 1, …. Each coloring is a column of both arrays, which have a row for each
    vertex and for each edge, and number the colors from 0.

    >>> equal_or_not = np.array([[0, 0], [0, 1]])
    >>> suspects([(0, 1)], equal_or_not, np.array([[0, 0]]), np.random.default_rng(0)).tolist()
    [False, True]
    """
    size, count = vertex_colors.shape
    dimension = vertex_colors.max(0) + edge_colors.max(0, initial=-1) + 2
    marked = np.zeros(count, bool)

    def peel(
        k: dict[Pair, Numbers], alive: Numbers, spare: Numbers, seen: list[Numbers], own: bool
    ) -> None:
        """Try each vertex left in `k` as the last. `spare` counts the colors not yet used."""
        rest = [i for i, j in k if i == j]
        if not rest:
            marked[alive] |= not own
        for sink in rest:
            others = [v for v in rest if v != sink]
            marked[alive[k[sink, sink] == 0]] = True  # This point cannot tell.
            scale = _inverses(k[sink, sink], prime)
            column = {v: k[min(v, sink), max(v, sink)] for v in others}
            weight = {v: _reduce(column[v] * scale, prime) for v in others}
            values, left = [*seen], spare.copy()
            for x in (-k[sink, sink], *weight.values()):
                values.append(x.astype(np.int32))
                new = x != 0
                for old in values[:-1]:
                    new &= old != values[-1]
                left -= new
            if len(keep := np.flatnonzero(left >= 0)):
                margin = {
                    (i, j): _reduce(k[i, j][keep] - weight[i][keep] * column[j][keep], prime)
                    for i, j in combinations_with_replacement(others, 2)
                }
                in_order = own and not any((sink, v) in edges for v in others)
                peel(margin, alive[keep], left[keep], [x[keep] for x in values], in_order)

    precision, coefficient = (
        np.take_along_axis(rng.integers(1, prime, colors.shape), colors, 0)
        for colors in (vertex_colors, edge_colors)
    )
    entry = dict(zip(edges, coefficient, strict=True)) | {(v, v): 1 for v in range(size)}
    k = {}
    for i, j in combinations_with_replacement(range(size), 2):  # K = (I − Λ) Ω⁻¹ (I − Λ)ᵀ
        k[i, j] = np.zeros(count, np.int64)
        for v in range(size):
            if (i, v) in entry and (j, v) in entry:
                term = _reduce(precision[v] * entry[i, v], prime) * entry[j, v]
                k[i, j] = _reduce(k[i, j] + term, prime)
    peel(k, np.arange(count), dimension, [], True)
    return marked


def _reduce(x: Numbers, prime: int) -> Numbers:
    return x - x // prime * prime  # numpy divides by a constant faster than it takes remainders.


def _inverses(x: Numbers, prime: int) -> Numbers:
    """Invert many residues with three products each, as 1/a = b/(ab). Zero is taken as one."""
    x = np.maximum(x, 1)
    if len(x) <= 16:
        return np.array([pow(a, -1, prime) for a in x.tolist()], np.int64)
    a, b = np.append(x, np.ones(len(x) % 2, np.int64)).reshape(2, -1)
    both = _inverses(_reduce(a * b, prime), prime)
    return _reduce(np.concatenate([b * both, a * both]), prime)[: len(x)]
