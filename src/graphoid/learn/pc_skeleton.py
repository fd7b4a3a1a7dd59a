"""The first half of PC: remove an edge when some neighbors of one end separate its ends.

Variables are numbered here. Neighborhoods are frozen during a round and every set of the round's
size is tried, so nothing depends on the order of the variables.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, count, islice
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from graphoid.data import Moments
from graphoid.errors import limit
from graphoid.independence.sample import Sample, fisher_weight
from graphoid.independence.statements import Source
from graphoid.progress import progress

MAX_GAUSSIAN_TESTS, MAX_OTHER_TESTS = 200_000_000, 500_000
"""The most tests in one round."""
_BATCH = 500_000

Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Tester = Callable[[int, Indices, Indices], Flags]
"""Takes u, its neighbors, and a row of positions among them for each set. Entry (s, v) of the
result says whether set s separates u from neighbor v, and is false if v is in the set."""


class Separators(NamedTuple):
    """What matters of the sets that separated a pair: one of them, their intersection and union."""

    example: tuple[int, ...]
    in_all: frozenset[int]
    in_some: frozenset[int]

    def merge(self, other: "Separators") -> "Separators":
        """The summary of both collections of sets."""
        return Separators(self.example, self.in_all & other.in_all, self.in_some | other.in_some)


class Round(NamedTuple):
    """The pairs u < v that one round separated, and those that are still joined after it."""

    removed: dict[tuple[int, int], Separators]
    edges: list[tuple[int, int]]


_EMPTY = Separators((), frozenset(), frozenset())


def skeleton_rounds(source: Source) -> Iterator[Round]:
    """The rounds with sets of size 0, 1, …, until no vertex has enough neighbors."""
    if isinstance(source, Sample) and isinstance(source.summary, Moments):
        test, most = _fisher(source.summary, source.alpha), MAX_GAUSSIAN_TESTS
    else:
        test, most = _one_by_one(source), MAX_OTHER_TESTS
    joined = ~np.eye(len(source.variables), dtype=bool)
    for size in count():
        tests = sum(d * comb(d - 1, size) for d in joined.sum(axis=1).tolist() if d)
        if size and not tests:
            return
        limit(tests, most, f"PC's round with {size} given variables", "tests")
        removed: dict[tuple[int, int], Separators] = {}
        with progress(f"PC, sets of size {size}", len(joined), "vertices") as bar:
            for u, row in enumerate(joined):
                for v, found in _separate(u, np.flatnonzero(row), size, test):
                    pair = (u, v) if u < v else (v, u)
                    removed[pair] = removed[pair].merge(found) if pair in removed else found
                bar.update()
        for u, v in removed:
            joined[u, v] = joined[v, u] = False
        yield Round(removed, [(u, v) for u, v in np.argwhere(np.triu(joined)).tolist()])


def _separate(u: int, near: Indices, size: int, test: Tester) -> Iterator[tuple[int, Separators]]:
    """The neighbors that `size` other neighbors separate from u."""
    if size == 0:
        later = near[near > u]
        yield from (
            (v, _EMPTY) for v in later[test(u, later, np.empty((1, 0), np.intp))[0]].tolist()
        )
    elif len(near) > size:
        choices = combinations(range(len(near)), size)
        while batch := list(islice(choices, 1 + _BATCH // (len(near) * size))):
            sets = np.array(batch)
            separates = test(u, near, sets)
            for v in np.flatnonzero(separates.any(axis=0)):
                found = near[sets[separates[:, v]]].tolist()
                in_all = frozenset(found[0]).intersection(*found)
                yield int(near[v]), Separators(tuple(found[0]), in_all, in_all.union(*found))


def _one_by_one(source: Source) -> Tester:
    names = source.variables

    def test(u: int, near: Indices, sets: Indices) -> Flags:
        def separates(given: Indices, v: int) -> bool:
            rest = [names[w] for w in given]
            return v not in given and bool(source.independent(names[u], names[v], rest))

        return np.array([[separates(given, v) for v in near] for given in near[sets]], np.bool_)

    return test


def _fisher(data: Moments, alpha: float) -> Tester:
    """Fisher's test for many sets at once, each of which serves all neighbors."""
    correlation = data.correlation

    def test(u: int, near: Indices, sets: Indices) -> Flags:
        threshold = np.tanh(-ndtri(alpha / 2) / np.sqrt(fisher_weight(data.n, sets.shape[1])))
        given = near[sets][:, :, None]
        cross = correlation[given, np.append(near, u)]
        slopes = np.linalg.inv(correlation[given, given.transpose(0, 2, 1)]) @ cross
        variance = 1 - np.einsum("skv,skv->sv", cross, slopes)
        covariance = correlation[u, near] - np.einsum(
            "skv,sk->sv", cross[..., :-1], slopes[..., -1]
        )
        separates: Flags = covariance**2 < threshold**2 * variance[:, :-1] * variance[:, -1:]
        np.put_along_axis(separates, sets, False, axis=1)
        return separates

    return test
