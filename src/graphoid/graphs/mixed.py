"""Mixed graphs: arrows, and bidirected edges that stand for hidden common causes."""

from collections.abc import Iterable, Set

from graphoid.graphs.base import Graph
from graphoid.graphs.coloring import Colors
from graphoid.graphs.labels import Edge, Vertex


class MixedGraph(Graph):
    """A graph with arrows that form no cycle (`edges`) and with `bidirected` edges.

    >>> MixedGraph("1 -> 2 <-> 3") == MixedGraph(edges=[(1, 2)], bidirected=[(3, 2)])
    True
    """

    _directed = True
    _second_kind = (True, True)

    def __init__(
        self,
        edges: str | Iterable[Edge] = (),
        *,
        bidirected: Iterable[Edge] = (),
        vertices: Iterable[Vertex] | None = None,
        colors: Colors = (),
    ) -> None:
        self._build(edges, bidirected, vertices, colors)

    @property
    def bidirected(self) -> tuple[Edge, ...]:
        """The bidirected edges, sorted."""
        return self._second_edges

    def _cut_graph(self, ends: Set[Vertex]) -> Graph:
        raise NotImplementedError
