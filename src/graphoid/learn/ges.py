"""Greedy equivalence search: climb the BIC, from one Markov equivalence class to the next."""

import heapq
from collections.abc import Callable, Iterator

import numpy as np

from graphoid.data import Data, moments
from graphoid.errors import limit
from graphoid.graphs import PDAG
from graphoid.learn.operators import Move, Pattern
from graphoid.learn.scores import Scores
from graphoid.progress import progress

MAX_VARIABLES = 2000
Scored = tuple[float, Move]


def ges(data: Data | None = None, *, covariance: Data | None = None, n: int | None = None) -> PDAG:
    """The CPDAG that greedy equivalence search finds with the Gaussian BIC.

    From the empty graph, it takes the best insertion while one raises the BIC, then the best
    deletion, and repeats both phases until neither helps. If the rows are independent draws from a
    normal distribution that is faithful to a DAG, the chance of finding that DAG's class tends
    to 1. On a given sample it may stop at a local maximum.

    Give rows of `data`, or a `covariance` and its sample size `n`. Units and the order of the
    columns do not matter, and ties go to the first names. The limits are 2,000 variables, and 4,096
    possible parent sets of a vertex within one class, as in an undirected clique of 13.
    It is meant for sparse graphs: on dense ones a few dozen variables can take many minutes.

    >>> ges(covariance=[[1, 0, 1], [0, 1, 1], [1, 1, 3]], n=1000)
    PDAG('1 -> 3; 2 -> 3')
    """
    sample = moments(data, covariance, n)
    names = sample.variables
    limit(len(names), MAX_VARIABLES, "GES", "variables")
    scores, graph = Scores(sample), Pattern(len(names))
    forward, backward = _Phase(scores, insertions), _Phase(scores, deletions)
    with progress("GES") as bar:
        while True:
            while move := forward.best(graph):
                graph = graph.insert(move)
                bar.update()
            peak = graph
            while move := backward.best(graph):
                graph = graph.delete(move)
                bar.update()
            if graph is peak:
                break
    return PDAG(
        [(names[u], names[v]) for u, v in graph.arrows],
        undirected=[(names[u], names[v]) for u, v in graph.lines],
        vertices=names,
    )


def insertions(graph: Pattern, y: int, scores: Scores) -> Iterator[Scored]:
    """The insertions into y that raise the BIC, with their gains. Some may close a cycle."""
    for clique in graph.cliques(y):
        gains = scores.gains(y, clique | graph.parents[y])
        for x in {*np.flatnonzero(gains > scores.tie).tolist()} - graph.cannot_enter(y, clique):
            yield float(gains[x]), Move(x, y, tuple(sorted(clique)))


def deletions(graph: Pattern, y: int, scores: Scores) -> Iterator[Scored]:
    """The deletions of an edge into y that raise the BIC, with their gains."""
    for clique in graph.cliques(y):
        for x in graph.can_leave(y, clique):
            if (gain := scores.of_deleting(x, y, clique | graph.parents[y])) > scores.tie:
                yield gain, Move(x, y, tuple(sorted(clique)))


class _Phase:
    """The moves of one kind. Those into a vertex are ranked anew when its surroundings change."""

    def __init__(
        self, scores: Scores, moves: Callable[[Pattern, int, Scores], Iterator[Scored]]
    ) -> None:
        self._scores, self._moves = scores, moves
        self._seen: dict[int, object] = {}
        self._ranked: dict[int, list[Scored]] = {}

    def best(self, graph: Pattern) -> Move | None:
        for y in range(graph.size):
            if (surroundings := graph.surroundings(y)) != self._seen.get(y):
                self._seen[y] = surroundings
                self._ranked[y] = sorted(self._moves(graph, y, self._scores), reverse=True)
        tied: list[Scored] = []
        for gain, move in heapq.merge(*self._ranked.values(), reverse=True):
            if tied and gain < tied[0][0] - self._scores.tie:
                break
            # A cycle depends on the whole graph, so it is looked for last and never cached.
            if self._moves is deletions or not graph.closes_cycle(move):
                tied.append((gain, move))
        return min((move for _, move in tied), default=None)
