"""Whether a covariance matrix is an equilibrium of a digraph, tested on three vertices at a time.

With Σ as the inner product, the columns of Λ are vectors y_j in the span of the parents of j, with
⟨y_i, y_j⟩ = σ_ij and |y_j|² < σ_jj. If i has the one parent u, then y_i = a x_u, and the vector
a y_j has the inner product σ_ij with x_u. That puts it on a line, if j has at most two parents.
"""

from itertools import combinations
from typing import Any

from flint import fmpq_mat, fmpq_poly

from graphoid.graphs import Digraph

Parents = tuple[frozenset[int], ...]


def parents_of(graph: Digraph) -> Parents:
    """The positions of each vertex's parents."""
    place = {v: i for i, v in enumerate(graph.vertices)}
    return tuple(frozenset(map(place.__getitem__, graph.parents(v))) for v in graph.vertices)


def excluded(parents: Parents, sigma: fmpq_mat) -> bool:
    """True if no Λ with these parents gives Σ. On three vertices, False means that one does."""
    for i, above in enumerate(parents):
        others = sorted({*range(len(parents))} - {i}, key=lambda j: len(parents[j]))
        if len(above) > 1 or not any(sigma[i, j] for j in others):  # then a = 0 will do
            continue
        if not above or any(_stuck(parents, sigma, i, *jk) for jk in combinations(others, 2)):
            return True
    return False


def _stuck(parents: Parents, sigma: fmpq_mat, i: int, j: int, k: int) -> bool:
    """Whether there are no y_i, y_j and y_k, where i has one parent, and j no more than k."""

    def dot(x: fmpq_mat, y: fmpq_mat) -> Any:
        return (x * sigma * y.transpose())[0, 0]

    def variable(v: int) -> fmpq_mat:
        return fmpq_mat([[int(v == w) for w in range(len(parents))]])

    (u,) = parents[i]
    x, lines = variable(u), []
    # Only the part of y_k in the span of y_i and y_j matters.
    for v, span in (j, parents[j]), (k, min(parents[k], parents[i] | parents[j])):
        basis: list[fmpq_mat] = []
        for y in map(variable, span):
            basis.append(y - sum((b * (dot(y, b) / dot(b, b)) for b in basis), 0 * x))
        shadow = sum((b * (dot(x, b) / dot(b, b)) for b in basis), 0 * x)
        if length := dot(shadow, shadow):
            free = [y for b in basis if dot(y := b - shadow * (dot(b, x) / length), y)]
            lines.append((shadow * (sigma[i, v] / length), free[:1] if len(span) == 2 else free))
        elif sigma[i, v]:
            return True
        else:
            lines.append((shadow, basis))
    (c, free_j), (d, free_k) = lines
    low = max(dot(c, c) / sigma[j, j], dot(d, d) / sigma[k, k])
    if low >= (high := sigma[i, i] / sigma[u, u]):
        return True
    if len(free_j) > 1 or len(free_k) > 1:
        return False
    # Now a y_j = c + s p and a y_k = d + t q, with s² and t² below bounds that are linear in a².
    # The values of a² from `low` to `high` are square / one, as their variable runs from 0 to ∞.
    (p,), (q,) = free_j or [0 * x], free_k or [0 * x]
    square, one = fmpq_poly([low, high]), fmpq_poly([1, 1])
    s2 = (square * sigma[j, j] - one * dot(c, c)) / (dot(p, p) or 1)
    t2 = (square * sigma[k, k] - one * dot(d, d)) / (dot(q, q) or 1)
    # The gap in ⟨y_j, y_k⟩ = σ_jk is m + βs + γt + δst. It misses 0 if it is not always 0, and has
    # one sign at the four corners (±s, ±t) for all a. The symmetric functions of these show it.
    m, beta, gamma, delta = one * dot(c, d) - square * sigma[j, k], dot(p, d), dot(c, q), dot(p, q)
    b2, g2, d2 = beta**2 * s2 * one, gamma**2 * t2 * one, delta**2 * s2 * t2
    total, product = b2 + g2 + d2, beta * gamma * delta * s2 * t2 * one
    third = m**3 - total * m + 2 * product
    fourth = (m**2 - total) ** 2 + 8 * product * m - 4 * (b2 * g2 + b2 * d2 + g2 * d2)
    sign = m.leading_coefficient()
    functions = sign * m, 3 * m**2 - total, sign * third, fourth
    return bool(sign) and all(map(_never_negative, functions))


def _never_negative(f: Any) -> bool:
    """Whether a polynomial is at least 0 on all positive numbers."""
    if min(f.coeffs(), default=0) >= 0:
        return True
    return f.leading_coefficient() > 0 and not any(
        root.imag == 0 and root.real > 0 and order % 2 for root, order in f.complex_roots()
    )
