"""Partially directed graphs, which stand for classes of Markov equivalent DAGs."""

from collections import defaultdict
from collections.abc import Iterable, Set
from itertools import combinations

from graphoid.errors import GraphoidError
from graphoid.graphs.base import Graph
from graphoid.graphs.directed import DAG
from graphoid.graphs.labels import Edge, Vertex, braces


class PDAG(Graph):
    """A graph with `directed` edges that form no cycle, and with `undirected` ones.

    >>> PDAG("1 -> 2 -- 3") == PDAG([(1, 2)], undirected=[(3, 2)])
    True
    """

    _directed = True
    _second_kind = (False, False)

    def __init__(
        self,
        directed: str | Iterable[Edge] = (),
        *,
        undirected: Iterable[Edge] = (),
        vertices: Iterable[Vertex] | None = None,
    ) -> None:
        self._build(directed, undirected, vertices, ())

    @property
    def directed(self) -> tuple[Edge, ...]:
        """The arrows, sorted."""
        return self.edges

    @property
    def undirected(self) -> tuple[Edge, ...]:
        """The edges without a direction, sorted."""
        return self._second_edges

    def _cut_graph(self, ends: Set[Vertex]) -> Graph:
        return self.extension()._cut_graph(ends)

    def extension(self) -> DAG:
        """One DAG that directs the remaining edges and gains no v-structure. None may exist.

        >>> PDAG("1 -> 2 -- 3").extension()
        DAG('1 -> 2; 2 -> 3')
        """
        near = {v: self.neighbors(v) for v in self.vertices}
        arrows = set(self.directed)

        def can_be_last(v: Vertex) -> bool:
            loose = [u for u in near[v] if (u, v) not in arrows]
            return all((v, u) not in arrows and near[v] - {u} <= near[u] for u in loose)

        while near:
            sink = next(filter(can_be_last, reversed(near)), None)
            if sink is None:
                raise GraphoidError(
                    f"every way to direct the edges among {braces(near)} makes a cycle or a new "
                    "v-structure, so this graph stands for no DAG"
                )
            for u in near.pop(sink):
                near[u].remove(sink)
                arrows.add((u, sink))
        return DAG(arrows, vertices=self.vertices)


def close_under_meek(arrows: Iterable[Edge], lines: Iterable[Edge]) -> tuple[set[Edge], list[Edge]]:
    """Direct every line that Meek's three rules force. Returns the arrows and the other lines."""
    arrows, lines = set(arrows), list(lines)
    near: defaultdict[Vertex, set[Vertex]] = defaultdict(set)
    for u, v in [*arrows, *lines]:
        near[u].add(v)
        near[v].add(u)

    def forced(u: Vertex, v: Vertex) -> bool:
        into_v = [w for w in near[u] if (w, v) in arrows]
        return (
            any((w, u) in arrows and w not in near[v] for w in near[u])
            or any((u, w) in arrows for w in into_v)
            or any(
                w not in near[x] and (w, u) not in arrows and (x, u) not in arrows
                for w, x in combinations(into_v, 2)
            )
        )

    while new := {edge for u, v in lines for edge in ((u, v), (v, u)) if forced(*edge)}:
        arrows |= new
        lines = [(u, v) for u, v in lines if (u, v) not in new and (v, u) not in new]
    return arrows, lines
