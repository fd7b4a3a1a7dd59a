"""What every kind of graph has in common: it is an immutable value that answers separation."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence, Set
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import Any, ClassVar, Self

import networkx as nx

from graphoid.errors import GraphoidError, limit
from graphoid.graphs import separation
from graphoid.graphs.coloring import Colors, Partition, read_coloring
from graphoid.graphs.labels import (
    Edge,
    Link,
    Vertex,
    Vertices,
    as_list,
    as_set,
    braces,
    disjoint_sets,
    label,
    ordered,
    sort_key,
)
from graphoid.graphs.picture import MAX_DRAWN_EDGES, MAX_DRAWN_VERTICES, Picture
from graphoid.graphs.text import read_graph, write_label, write_link
from graphoid.verdict import Verdict

MAX_VERTICES_FOR_PATHS = 10


class Graph(ABC):
    """A graph with a coloring. Vertices, edges and classes are kept sorted."""

    _directed: ClassVar[bool]
    _second_kind: ClassVar[tuple[bool, bool] | None] = None
    """The arrowheads of a second, symmetric kind of edge, if this kind of graph has one."""
    vertices: tuple[Vertex, ...]
    edges: tuple[Edge, ...]
    _second_edges: tuple[Edge, ...]
    vertex_colors: Partition[Vertex]
    edge_colors: Partition[Edge]

    def __init__(
        self,
        edges: str | Iterable[Edge] = (),
        *,
        vertices: Iterable[Vertex] | None = None,
        colors: Colors = (),
    ) -> None:
        self._build(edges, (), vertices, colors)

    def _build(
        self,
        edges: str | Iterable[Edge],
        second: Iterable[Edge],
        vertices: Iterable[Vertex] | None,
        colors: Colors,
    ) -> None:
        if isinstance(edges, nx.Graph):
            raise GraphoidError(f"use {type(self).__name__}.from_networkx for a networkx graph")
        if not isinstance(edges, Iterable) or not isinstance(second, Iterable):
            raise GraphoidError(f"edges must be text or lists of pairs, not {edges!r}, {second!r}")
        named, items = read_graph(edges) if isinstance(edges, str) else ([], edges)
        pairs, second_pairs = set(), {_pair(item, directed=False) for item in second}
        for item in items:
            if isinstance(item, Link) and item[2:] == self._second_kind:
                second_pairs.add(_pair(item[:2], directed=False))
            else:
                pairs.add(self._as_edge(item))
        used = {*named, *(v for pair in pairs | second_pairs for v in pair)}
        names = ordered(used if vertices is None else as_set(vertices))
        as_set(used, dict.fromkeys(names), "listed vertex")
        if twins := {str(v) for v in names if isinstance(v, int)}.intersection(names):
            raise GraphoidError(f"{min(twins)} is a vertex both as a number and as a string")
        rank = {v: position for position, v in enumerate(names)}
        first, others = (
            tuple(sorted(found, key=lambda edge: (rank[edge[0]], rank[edge[1]])))
            for found in (pairs, second_pairs)
        )
        for u, v in others if self._directed else first:
            if u == v:
                raise GraphoidError(f"an edge cannot join {u!r} to itself")
        vertex_colors, edge_colors = read_coloring(colors, names, first, self._as_edge)
        vars(self).update(vertices=names, edges=first, _second_edges=others)
        vars(self).update(vertex_colors=vertex_colors, edge_colors=edge_colors)
        if self._directed:
            _refuse_cycles(first, self._kind().__name__)

    def _as_edge(self, item: object) -> Edge:
        if isinstance(item, Link):
            link = item.reverse() if item.head_at_start else item
            if link[2:] != (False, self._directed):
                raise GraphoidError(
                    f"a {self._kind().__name__} cannot have the edge {write_link(item)} here: "
                    f"write {'-> or <-' if self._directed else '--'}"
                )
            item = link[:2]
        return _pair(item, self._directed)

    @classmethod
    def _kind(cls) -> type:
        """UG, DAG, MixedGraph or PDAG. A subclass that only adds a record counts as its parent."""
        return next(kind for kind in cls.__mro__ if "_directed" in vars(kind))

    # ---- A value

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a graph cannot be changed: make a new one with other {name}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> object:
        return self._kind(), self.vertex_colors, self.edge_colors, self._second_edges

    def __repr__(self) -> str:
        edges, colors = self._text()
        return f"{self._kind().__name__}({edges!r}{f', colors={colors!r}' if colors else ''})"

    def _text(self) -> tuple[str, str]:
        """The texts of the edges and of the colors that make this graph."""
        alone = [write_label(v) for v in self.vertices if not self._adjacency[v]]
        classes = [[write_label(v) for v in c] for c in self.vertex_colors]
        classes += [[write_link(self._link(edge)) for edge in c] for c in self.edge_colors]
        return (
            "; ".join([*map(write_link, self._links()), *alone]),
            "; ".join(" = ".join(members) for members in classes if len(members) > 1),
        )

    def _repr_svg_(self) -> str | None:
        drawn = len(self.vertices) <= MAX_DRAWN_VERTICES and len(self._links()) <= MAX_DRAWN_EDGES
        return Picture(self).svg() if drawn else None

    def to_networkx(self) -> "nx.Graph[Any]":
        """A networkx copy. Vertices and edges hold the number of their color in `color_class`.

        >>> list(gd.DAG("1 -> 2 -> 3").to_networkx().successors(2))
        [3]
        """
        graph: nx.Graph[Any] = nx.DiGraph() if self._directed else nx.Graph()
        graph.add_nodes_from(self.vertices)
        for number, vertices in enumerate(self.vertex_colors):
            graph.add_nodes_from(vertices, color_class=number)
        for number, edges in enumerate(self.edge_colors):
            graph.add_edges_from(edges, color_class=number)
        return graph

    @classmethod
    def from_networkx(cls, graph: "nx.Graph[Any]") -> Self:
        """The inverse of `to_networkx`. What has no `color_class` has a color of its own.

        >>> gd.UG.from_networkx(nx.path_graph(3))
        UG('0 -- 1; 1 -- 2')
        """
        wanted = "DiGraph" if cls._directed else "Graph"
        if not isinstance(graph, nx.Graph) or graph.is_directed() != cls._directed:
            raise GraphoidError(
                f"a {cls.__name__} is made from a networkx {wanted}, not a {type(graph).__name__}"
            )
        classes: dict[tuple[bool, object], list[Any]] = {}
        edges = [((u, v), data.get("color_class")) for u, v, data in graph.edges(data=True)]
        for member, color in [*graph.nodes(data="color_class"), *edges]:
            if color is not None:
                classes.setdefault((isinstance(member, tuple), color), []).append(member)
        return cls([edge for edge, _ in edges], vertices=graph.nodes, colors=classes.values())

    # ---- Structure

    def _link(self, edge: Edge) -> Link:
        return Link(*edge, False, self._directed)

    def _links(self) -> list[Link]:
        heads = self._second_kind or (False, False)
        return [*map(self._link, self.edges), *(Link(*e, *heads) for e in self._second_edges)]

    @cached_property
    def _adjacency(self) -> separation.Adjacency:
        links: dict[Vertex, list[Link]] = {v: [] for v in self.vertices}
        for link in self._links():
            links[link.start].append(link)
            links[link.end].append(link.reverse())
        return links

    def _links_at(self, v: Vertex) -> Sequence[Link]:
        (known,) = as_set(label(v), self._adjacency)
        return self._adjacency[known]

    def neighbors(self, v: Vertex) -> set[Vertex]:
        """The vertices that share an edge with `v`.

        >>> gd.UG("1 -- 2 -- 3 -- 4").neighbors(2)
        {1, 3}
        """
        return {link.end for link in self._links_at(v)}

    def subgraph(self, vertices: Vertices) -> Self:
        """These vertices and all edges between them, with their colors.

        >>> gd.DAG("1 -> 2 -> 3 -> 4").subgraph({1, 2, 4})
        DAG('1 -> 2; 4')
        """
        kept = as_set(vertices, self._adjacency)
        edge_colors = [[e for e in edges if kept.issuperset(e)] for edges in self.edge_colors]
        graph: Self = object.__new__(self._kind())
        graph._build(
            [edge for edges in edge_colors for edge in edges],
            [edge for edge in self._second_edges if kept.issuperset(edge)],
            kept,
            [*map(kept.intersection, self.vertex_colors), *edge_colors],
        )
        return graph

    def paths(self, start: Vertex, end: Vertex) -> list[list[Vertex]]:
        """Every path between two vertices, whatever its arrows, shortest first.

        Their number grows factorially, so the graph may have at most 10 vertices.

        >>> gd.DAG("1 -> 2 -> 3; 1 -> 3").paths(1, 3)
        [[1, 3], [1, 2, 3]]
        """
        disjoint_sets(label(start), label(end), (), self._adjacency)
        limit(len(self.vertices), MAX_VERTICES_FOR_PATHS, "listing every path", "vertices")
        skeleton: nx.Graph[Vertex] = nx.empty_graph(self.vertices)
        skeleton.add_edges_from(link[:2] for link in self._links())
        found = nx.all_simple_paths(skeleton, start, end)
        return sorted(found, key=lambda path: (len(path), [*map(sort_key, path)]))

    def _walk(self, path: Iterable[Vertex]) -> list[Link]:
        """The edges along a list of vertices, which must be a path."""
        if isinstance(path, Verdict):
            raise GraphoidError("a verdict is not a path: take its .witness")
        stops = as_list(path)
        if (
            isinstance(path, Set)
            or len(stops) < 2
            or len(as_set(stops, self._adjacency)) < len(stops)
        ):
            raise GraphoidError(f"a path is a list of two or more distinct vertices, not {path!r}")
        links = []
        for u, v in pairwise(stops):
            link = next((link for link in self._adjacency[u] if link.end == v), None)
            if link is None:
                raise GraphoidError(f"{stops} is not a path: no edge joins {u!r} and {v!r}")
            links.append(link)
        return links

    # ---- Separation

    def blocked(self, path: Iterable[Vertex], given: Vertices = ()) -> Verdict:
        """Whether one path is blocked. If so, the witness is the first vertex that blocks it.

        >>> gd.DAG("1 -> 3 <- 2; 3 -> 4").blocked([1, 3, 2])
        True: 1 → 3 ← 2 is blocked at 3, a collider with no descendant given
        """
        links = self._walk(path)
        *_, given = disjoint_sets(links[0].start, links[-1].end, given, self._adjacency)
        above_given = separation.ancestors(self._adjacency, given)
        for arrival, departure in pairwise(links):
            if not separation.passes(arrival, departure, given, above_given):
                v = arrival.end
                why = "which is given" if v in given else "a collider with no descendant given"
                return Verdict(True, f"{separation.show_path(links)} is blocked at {v}, {why}", v)
        return Verdict(False, f"{separation.show_path(links)} is open given {braces(given)}")

    def separated(self, a: Vertices, b: Vertices, given: Vertices = ()) -> Verdict:
        """Whether `given` blocks every path from `a` to `b`; in a DAG this is d-separation.

        The three sets must be disjoint. If the verdict is false, its witness lists the vertices
        of a shortest open path. The time is linear in the size of the graph.

        >>> g = gd.DAG("1 -> 3 <- 2; 3 -> 4")
        >>> g.separated({1}, {2})
        True: no path from {1} to {2} is open given {}
        >>> g.separated({1}, {2}, given={4}).witness
        [1, 3, 2]
        """
        a, b, given = disjoint_sets(a, b, given, self._adjacency)
        path = separation.open_path(self._adjacency, a, b, given)
        state = f"is open given {braces(given)}"
        if path is None:
            return Verdict(True, f"no path from {braces(a)} to {braces(b)} {state}")
        stops = [path[0].start, *(link.end for link in path)]
        return Verdict(False, f"the path {separation.show_path(path)} {state}", stops)

    # As a source of independence, a graph answers by separation.
    independent = separated

    @property
    def variables(self) -> tuple[Vertex, ...]:
        """The vertices, under the name that every source of independence uses."""
        return self.vertices

    def minimally_separated(self, a: Vertices, b: Vertices, given: Vertices) -> Verdict:
        """Whether `given` separates `a` from `b` and none of its proper subsets does.

        The witness of a false verdict is an open path (a list), or a separator (a set) with one
        vertex less: whenever a proper subset separates, one of those does.

        >>> gd.UG("1 -- 2 -- 3 -- 4").minimally_separated(1, 4, given={2, 3})
        False: 2 can be left out, as {3} separates too
        """
        a, b, given = disjoint_sets(a, b, given, self._adjacency)
        if not (verdict := self.separated(a, b, given)):
            return verdict
        for v in ordered(given):
            if self.separated(a, b, rest := set(given - {v})):
                return Verdict(False, f"{v} can be left out, as {braces(rest)} separates too", rest)
        return Verdict(True, f"{braces(given)} separates, and no proper subset of it does")

    def separator(self, a: Vertices, b: Vertices) -> Verdict:
        """Whether any set separates `a` from `b`. If so, the witness is a smallest one.

        Otherwise the witness is a path that is open given the best candidate: all other vertices
        of an undirected graph, or all other ancestors in a DAG.

        >>> gd.DAG("1 -> 3 <- 2").separator(1, 2)
        True: {} is a smallest separator
        >>> gd.DAG("1 -> 2").separator(1, 2)
        False: no set separates {1} from {2}; at best, the path 1 → 2 is open given {}
        """
        a, b, _ = disjoint_sets(a, b, (), self._adjacency)
        relevant = self._cut_graph(a | b)
        if not (verdict := self.separated(a, b, set(relevant.vertices) - a - b)):
            reason = f"no set separates {braces(a)} from {braces(b)}; at best, {verdict.reason}"
            return Verdict(False, reason, verdict.witness)
        cut = _smallest_cut(relevant, a, b)
        return Verdict(True, f"{braces(cut)} is a smallest separator", cut)

    @abstractmethod
    def _cut_graph(self, ends: Set[Vertex]) -> "Graph":
        """An undirected graph with the same minimal separators between subsets of `ends`."""


def _pair(item: object, directed: bool) -> Edge:
    if directed and isinstance(item, Set):
        raise GraphoidError(f"the set {braces(as_set(item))} has no direction: use a pair")
    if isinstance(item, str) or not isinstance(item, Iterable) or len(ends := [*item]) != 2:
        raise GraphoidError(f"an edge is a pair of vertices, not {item!r}")
    u, v = map(label, ends)
    return (u, v) if directed or sort_key(u) <= sort_key(v) else (v, u)


def _refuse_cycles(arrows: Iterable[Edge], kind: str) -> None:
    sorter: TopologicalSorter[Vertex] = TopologicalSorter()
    for parent, child in arrows:
        sorter.add(child, parent)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = " -> ".join(map(str, error.args[1]))
        raise GraphoidError(f"a {kind} cannot have the cycle {cycle}") from None


def _smallest_cut(graph: Graph, a: Set[Vertex], b: Set[Vertex]) -> set[Vertex]:
    # Merge each side into one node. Numbering the rest keeps the choice among equally small cuts
    # independent of how strings hash.
    node = {v: -1 if v in a else -2 if v in b else i for i, v in enumerate(graph.vertices)}
    network = nx.Graph((node[u], node[v]) for u, v in graph.edges if node[u] != node[v])
    network.add_nodes_from([-1, -2])
    return {graph.vertices[i] for i in nx.minimum_node_cut(network, -1, -2)}
