"""What every kind of graph has in common: it is a value, answers separation, and is drawn."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, Self

import networkx as nx

from graphoid.errors import GraphoidError, limit
from graphoid.graphs.coloring import Colors, Partition, read_coloring
from graphoid.graphs.drawing.picture import MAX_DRAWN_EDGES, MAX_DRAWN_VERTICES, Picture
from graphoid.graphs.drawing.tikz import to_tikz
from graphoid.graphs.edges import as_pair, read_networkx, refuse_cycles
from graphoid.graphs.separation import Adjacency, edges_along, open_path, passes, reach
from graphoid.graphs.separators import moral_network, smallest_cut, spare
from graphoid.graphs.text import read_graph, write_link, write_path
from graphoid.labels import (
    Edge,
    Link,
    Vertex,
    Vertices,
    as_set,
    braces,
    disjoint_sets,
    label,
    ordered,
    sort_key,
    write_label,
)
from graphoid.verdict import Verdict

MAX_VERTICES_FOR_PATHS = 10
_BIDIRECTED = (True, True)


class Graph:
    """A graph with a coloring. Vertices, edges and classes are kept sorted."""

    _directed: ClassVar[bool]
    _acyclic: ClassVar[bool] = True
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
        if not isinstance(edges, Iterable):
            raise GraphoidError(
                f"edges must be text or a list of pairs, not {edges!r}{remedy(edges)}"
            )
        if isinstance(second, str) or not isinstance(second, Iterable):
            raise GraphoidError(f"edges given by their kind are a list of pairs, not {second!r}")
        named, items = read_graph(edges) if isinstance(edges, str) else ([], edges)
        pairs, second_pairs = set(), {as_pair(item, directed=False) for item in second}
        for item in items:
            if isinstance(item, Link) and item[2:] == self._second_kind:
                second_pairs.add(as_pair(item[:2], directed=False))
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
        if self._directed and self._acyclic:
            refuse_cycles(first, self.kind().__name__)

    def _as_edge(self, item: object) -> Edge:
        if isinstance(item, Link):
            link = item.reverse() if item.head_at_start else item
            if link[2:] != (False, self._directed):
                allowed = "-> or <-" if self._directed else "--"
                if self._second_kind and item[2:] != self._second_kind:
                    allowed += " or <->" if all(self._second_kind) else " or --"
                raise GraphoidError(
                    f"a {self.kind().__name__} cannot have the edge {write_link(item)} here: "
                    f"write {allowed}"
                )
            item = link[:2]
        return as_pair(item, self._directed)

    @classmethod
    def kind(cls) -> type:
        """Such as UG or DAG. A subclass that only adds a record counts as its parent."""
        return next(kind for kind in cls.__mro__ if "_directed" in vars(kind))

    # ---- A value

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a graph cannot be changed: make a new one with other {name}")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> object:
        return self.kind(), self.vertex_colors, self.edge_colors, self._second_edges

    def __repr__(self) -> str:
        edges, colors = self.texts()
        return f"{self.kind().__name__}({edges!r}{f', colors={colors!r}' if colors else ''})"

    def texts(self) -> tuple[str, str]:
        """The texts of the edges and of the colors that make this graph."""
        alone = [write_label(v) for v in self.vertices if not self._adjacency[v]]
        classes = [[write_label(v) for v in c] for c in self.vertex_colors]
        classes += [[write_link(self.link(edge)) for edge in c] for c in self.edge_colors]
        return (
            "; ".join([*map(write_link, self.links()), *alone]),
            "; ".join(" = ".join(members) for members in classes if len(members) > 1),
        )

    # ---- Structure

    def link(self, edge: Edge) -> Link:
        return Link(*edge, False, self._directed)

    def links(self) -> list[Link]:
        heads = self._second_kind or (False, False)
        return [*map(self.link, self.edges), *(Link(*e, *heads) for e in self._second_edges)]

    @cached_property
    def _adjacency(self) -> Adjacency:
        links: dict[Vertex, list[Link]] = {v: [] for v in self.vertices}
        for link in self.links():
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
        graph: Self = object.__new__(self.kind())
        graph._build(
            [edge for edges in edge_colors for edge in edges],
            [edge for edge in self._second_edges if kept.issuperset(edge)],
            kept,
            [*map(kept.intersection, self.vertex_colors), *edge_colors],
        )
        return graph

    def to_networkx(self) -> "nx.Graph[Any]":
        """A networkx copy. Vertices and edges hold the number of their color in `color_class`.

        A mixed graph becomes a MultiDiGraph, in which a bidirected edge is a pair of opposite
        arrows with the attribute `bidirected`.

        >>> list(gd.DAG("1 -> 2 -> 3").to_networkx().successors(2))
        [3]
        """
        graph: nx.Graph[Any] = nx.DiGraph() if self._directed else nx.Graph()
        if self._second_kind == _BIDIRECTED:
            graph = nx.MultiDiGraph()
        graph.add_nodes_from(self.vertices)
        for number, vertices in enumerate(self.vertex_colors):
            graph.add_nodes_from(vertices, color_class=number)
        for number, edges in enumerate(self.edge_colors):
            graph.add_edges_from(edges, color_class=number)
        if self._second_kind == _BIDIRECTED:
            both_ways = [edge for u, v in self._second_edges for edge in ((u, v), (v, u))]
            graph.add_edges_from(both_ways, bidirected=True)
        return graph

    @classmethod
    def from_networkx(cls, graph: "nx.Graph[Any]") -> Self:
        """The inverse of `to_networkx`. What has no `color_class` has a color of its own.

        >>> gd.UG.from_networkx(nx.path_graph(3))
        UG('0 -- 1; 1 -- 2')
        """
        mixed = cls._second_kind == _BIDIRECTED
        first, second, colors = read_networkx(graph, cls.__name__, cls._directed, mixed)
        made: Self = object.__new__(cls.kind())
        made._build(first, second, graph.nodes, colors)
        return made

    def to_tikz(self, given: Vertices = (), path: Iterable[Vertex] | None = None) -> str:
        r"""The picture, colors included, for a LaTeX document that loads the package `tikz`.

        `given` and `path` are marked as by `draw`.

        >>> print(gd.DAG("1 -> 2").to_tikz().splitlines()[0])
        \begin{tikzpicture}[x=0.7pt, y=0.7pt]
        """
        return to_tikz(Picture(self, given, path).shapes())

    def _repr_svg_(self) -> str | None:
        drawn = len(self.vertices) <= MAX_DRAWN_VERTICES and len(self.links()) <= MAX_DRAWN_EDGES
        return Picture(self).svg() if drawn else None

    def paths(self, start: Vertex, end: Vertex) -> list[list[Vertex]]:
        """Every path between two vertices, whatever its arrows, shortest first.

        Paths that differ only in taking i -> j or i <-> j are one list of vertices. The number of
        paths grows factorially, so the graph may have at most 10 vertices.

        >>> gd.DAG("1 -> 2 -> 3; 1 -> 3").paths(1, 3)
        [[1, 3], [1, 2, 3]]
        """
        disjoint_sets(label(start), label(end), (), self._adjacency)
        limit(len(self.vertices), MAX_VERTICES_FOR_PATHS, "listing every path", "vertices")
        skeleton: nx.Graph[Vertex] = nx.empty_graph(self.vertices)
        skeleton.add_edges_from(link[:2] for link in self.links())
        found = nx.all_simple_paths(skeleton, start, end)
        return sorted(found, key=lambda path: (len(path), [*map(sort_key, path)]))

    def walk(self, path: Iterable[Vertex], given: Vertices = ()) -> list[Link]:
        return edges_along(self._adjacency, path, as_set(given, self._adjacency))

    # ---- Separation

    def blocked(self, path: Iterable[Vertex], given: Vertices = ()) -> Verdict:
        """Whether one path is blocked. If so, the witness is the first vertex that blocks it.

        The path is a list of vertices, or text as it is printed: "1 → 3 ← 2". Where two vertices
        of a list share two edges, it is blocked if it is so by either edge.

        >>> gd.DAG("1 -> 3 <- 2; 3 -> 4").blocked([1, 3, 2])
        True: 1 → 3 ← 2 is blocked at 3, a collider with no descendant given
        """
        given = as_set(given, self._adjacency)
        links = self.walk(path, given)
        *_, given = disjoint_sets(links[0].start, links[-1].end, given, self._adjacency)
        above_given = reach(self._adjacency, given, "←")
        for arrival, departure in pairwise(links):
            if not passes(arrival, departure, given, above_given):
                v = arrival.end
                why = "which is given" if v in given else "a collider with no descendant given"
                choices = (sum(k.end == e.end for k in self._adjacency[e.start]) for e in links)
                if not isinstance(path, str) and max(choices) > 1:
                    why += ", and no other choice of edges opens it"
                return Verdict(
                    True, f"{write_path(links)} is blocked at {write_label(v)}, {why}", v
                )
        return Verdict(False, f"{write_path(links)} is open given {braces(given)}")

    def separated(self, a: Vertices, b: Vertices, given: Vertices = ()) -> Verdict:
        """Whether `given` blocks every path from `a` to `b`.

        In a DAG this is d-separation, and in a mixed graph m-separation.

        The three sets must be disjoint. If the verdict is false, its witness lists the vertices
        of a shortest open path. The time is linear in the size of the graph.

        >>> g = gd.DAG("1 -> 3 <- 2; 3 -> 4")
        >>> g.separated({1}, {2})
        True: no path from {1} to {2} is open given {}
        >>> g.separated({1}, {2}, given={4}).witness
        [1, 3, 2]
        """
        a, b, given = disjoint_sets(a, b, given, self._adjacency)
        path = open_path(self._adjacency, a, b, given)
        state = f"is open given {braces(given)}"
        if path is None:
            return Verdict(True, f"no path from {braces(a)} to {braces(b)} {state}")
        stops = [path[0].start, *(link.end for link in path)]
        if self._second_edges:
            path = self.walk(stops, given)  # the edges that `blocked` and a picture show
        return Verdict(False, f"the path {write_path(path)} {state}", stops)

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
        for v in ordered(spare(self._adjacency, a, b, given, self._directed))[:1]:
            rest = set(given - {v})
            reason = f"{write_label(v)} can be left out, as {braces(rest)} separates too"
            return Verdict(False, reason, rest)
        return Verdict(True, f"{braces(given)} separates, and no proper subset of it does")

    def separator(self, a: Vertices, b: Vertices) -> Verdict:
        """Whether any set separates `a` from `b`. If so, the witness is a smallest one.

        Otherwise the witness is a path that is open given the best candidate: all other vertices
        of an undirected graph, or all other ancestors in a graph with arrows.

        >>> gd.DAG("1 -> 3 <- 2").separator(1, 2)
        True: {} is a smallest separator
        >>> gd.DAG("1 -> 2").separator(1, 2)
        False: no set separates {1} from {2}; at best, the path 1 → 2 is open given {}
        """
        a, b, _ = disjoint_sets(a, b, (), self._adjacency)
        network = moral_network(self._adjacency, a | b, self._directed)
        if not (verdict := self.separated(a, b, (self._adjacency.keys() & network) - a - b)):
            reason = f"no set separates {braces(a)} from {braces(b)}; at best, {verdict.reason}"
            return Verdict(False, reason, verdict.witness)
        cut = smallest_cut(network, a, b)
        return Verdict(True, f"{braces(cut)} is a smallest separator", cut)


def remedy(found: object) -> str:
    """How to get a DAG or another usual graph from this, as the end of an error message."""
    if isinstance(found, Graph):
        return {
            "PDAG": ": it stands for a class of DAGs, and .extension() gives one of them",
            "Digraph": ": its model is gd.Lyapunov(graph)",
            "MixedGraph": ": .canonical_dag() gives a DAG with hidden vertices",
        }.get(found.kind().__name__, "")
    if isinstance(found, nx.Graph):
        return ": use gd.DAG.from_networkx or gd.UG.from_networkx"
    if isinstance(found, str):
        return ": make a graph of it with gd.DAG or gd.UG"
    held = [name for name in ("graph", "dag") if isinstance(getattr(found, name, None), Graph)]
    return f": take its .{held[0]}" if held else ""


def is_tied(graph: Graph) -> bool:
    """Whether some color has several members."""
    return any(len(color) > 1 for color in (*graph.vertex_colors, *graph.edge_colors))
