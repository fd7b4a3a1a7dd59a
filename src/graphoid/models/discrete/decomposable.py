"""Generators that form a junction tree, and the formula that fits their model."""

from collections.abc import Iterable, Sequence

import numpy as np

from graphoid.data import Floats
from graphoid.labels import Vertex

Peeled = list[tuple[set[Vertex], set[Vertex]]]
"""Each generator, with its overlap with the later ones."""


def peeled(generators: Iterable[tuple[Vertex, ...]]) -> Peeled:
    """An order in which each generator meets the rest inside one of them. Empty if there is none.

    Then swaps between two observations connect all tables with the same margins. By induction they
    make the tables agree on the variables of the rest: such a swap keeps the pair of states on the
    overlap, so the peeled variables can follow these. Then swap the peeled variables between
    observations that agree on the overlap.

    >>> peeled([(1, 2), (2, 3)]), peeled([(1, 2), (2, 3), (1, 3)])
    ([({1, 2}, {2}), ({2, 3}, set())], [])
    """
    left, found = [*map(set, generators)], Peeled()
    while left:
        for i, members in enumerate(left):
            rest = left[:i] + left[i + 1 :]
            overlap = members & set().union(*rest)
            if not rest or any(overlap <= other for other in rest):
                left = rest
                found.append((members, overlap))
                break
        else:
            return []
    return found


def margin(table: Floats, variables: Sequence[Vertex], kept: Iterable[Vertex]) -> Floats:
    """The sums over the other variables, whose axes stay."""
    others = {*variables} - {*kept}
    return np.asarray(table.sum(axis=(*map(variables.index, others),), keepdims=True))


def closed_form(table: Floats, variables: Sequence[Vertex], order: Peeled) -> Floats:
    """The logarithms of the fitted counts: n times each generator's margin over its overlap's.

    An empty margin counts as 1. That keeps the result in the model, and changes only the cells
    whose fitted count is 0.
    """
    logs = np.full(table.shape, np.log(table.sum()))
    for pair in order:
        top, bottom = (margin(table, variables, kept) for kept in pair)
        logs += np.log(np.where(top > 0, top, 1) / np.where(bottom > 0, bottom, 1))
    return logs.ravel()
