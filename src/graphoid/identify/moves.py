"""Why one Lyapunov model contains another: subgraphs, and the rules on three vertices."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import combinations, pairwise, permutations, product

import networkx as nx

from graphoid.graphs import Digraph
from graphoid.graphs.graph import is_tied
from graphoid.identify.contractions import Parents, parents_of
from graphoid.identify.embeddings import Embedding, is_subgraph
from graphoid.labels import subsets
from graphoid.models.gaussian.lyapunov import Lyapunov
from graphoid.models.model import Model
from graphoid.verdict import Verdict

_ALL = frozenset(range(3))
_COMPLETE = (_ALL,) * 3
# Theorem 21.11: graphs as their three parent sets, each with graphs whose models contain its own.
_LARGER = {
    "12 1 2": ["3 23 13", "13 23 1"],
    "1 13 3": ["12 1 13", "13 23 2"],
    "12 3 12": ["12 23 2", "12 3 23", "3 12 13", "1 23 12"],
    "23 1 2": ["1 23 13"],
    "12 3 2": ["12 23 1", "3 12 23", "1 23 13", "2 13 23", "23 1 23"],
    "12 3 1": ["3 12 23", "2 13 23", "23 1 23"],
    "12 3 3": ["1 12 23", "1 23 13", "23 12 1", "23 1 13", "3 2 12"],
    "1 13 2": ["12 2 13", "12 13 3", "12 1 13", "12 13 1"],
}


def _moves(old: Parents) -> Iterator[Parents]:
    """Graphs on three vertices whose models contain this one's: one more arrow, or Theorem 21.7."""
    for i, j, k in permutations(range(3)):
        a, b, c = old[i], old[j], old[k]
        found: list[Parents] = [(a, b, c | {v}) for v in _ALL - c]
        if c > a | b:  # trim
            found.append((a, b, a | b))
        if (a and b and c >= a | b) or (c < a and c < b):  # swap
            found.append((b, a, c))
        if k not in a | b | c:  # mirror
            found.append(tuple(frozenset(i + j - v for v in x) for x in (a, b, c)))
        if c == _ALL and a | b == _ALL and k in b and (len(a), len(b)) == (1, 2):  # forget
            found.append((a, b, c - {k}))
        yield from (tuple(new[(i, j, k).index(v)] for v in range(3)) for new in found)


def _is_everything(parents: Parents) -> bool:
    """Whether the model of a graph on three vertices holds all positive definite matrices."""
    pairs = (a & b for a, b in combinations(parents, 2))
    shared = frozenset.intersection(*parents) and max(map(len, pairs)) > 1
    return bool(shared) or min(map(len, parents)) > 1


def _relabeled(name: str, labels: Sequence[str]) -> Parents:
    """The graph with these parent sets, with its vertices in the order of `labels`."""
    return tuple(frozenset(map(labels.index, name.split()[int(v) - 1])) for v in labels)


@cache
def _order() -> "nx.DiGraph[Parents]":
    graphs = [*product(map(frozenset, subsets(range(3))), repeat=3)]
    found = nx.DiGraph((g, h) for g in graphs for h in _moves(g))
    found.add_edges_from((_COMPLETE, g) for g in graphs if _is_everything(g))
    for (small, larger), labels in product(_LARGER.items(), permutations("123")):
        found.add_edges_from((_relabeled(small, labels), _relabeled(h, labels)) for h in larger)
    return found


def _follows(small: Digraph, large: Digraph) -> bool:
    """Whether a subgraph, a common parent or one rule shows a containment."""
    if is_subgraph(small, large):
        return True
    if is_tied(large):
        return False
    old, new = parents_of(small), parents_of(large)
    if len(old) == 3 and _order().has_edge(old, new):
        return True
    pairs = Lyapunov(small).correlated()
    return len(pairs) < 2 and all(new[i] & new[j] for i, j in pairs)


def embedding(large: Lyapunov, small: Lyapunov) -> Embedding | None:
    """A shortest chain of graphs from one to the other, each with its model inside the next."""
    g, h = small.graph, large.graph
    if _follows(g, h):
        return Embedding(large, small, (g, h))
    if len(v := g.vertices) != 3 or is_tied(h):
        return None
    try:
        path = nx.shortest_path(_order(), parents_of(g), parents_of(h))
    except nx.NetworkXNoPath:
        return None
    arrows = ([(v[i], v[j]) for j in range(3) for i in step[j]] for step in path[1:-1])
    return Embedding(large, small, (g, *(Digraph(e, vertices=v) for e in arrows), h))


def replay(large: Model, small: Model, chain: Sequence[object]) -> Verdict:
    """Whether each link of a chain meets the hypotheses of its rule."""
    graphs = [g for g in chain if isinstance(g, Digraph) and g.vertices == large.variables]
    if len(graphs) != len(chain) or [*map(Lyapunov, graphs[:1] + graphs[-1:])] != [small, large]:
        return Verdict(False, "the rule is not a chain of digraphs from one model to the other")
    for g, h in pairwise(graphs):
        if not _follows(g, h):
            return Verdict(False, f"no rule puts the model of {g!r} inside that of {h!r}")
    return Verdict(True, "a subgraph or a rule of Chapter 21 gives each step of the chain")
