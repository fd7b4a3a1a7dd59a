"""Faithfulness: a source whose independences are exactly the separations of a graph."""

from graphoid.graphs import Graph
from graphoid.independence.markov import check_match
from graphoid.independence.statements import CI, Source
from graphoid.verdict import Verdict


def is_faithful(source: Source, graph: Graph) -> Verdict:
    """Whether a statement holds in the source exactly when the graph shows it by separation.

    This includes the global Markov property. Elementary statements decide it, so there may be 12
    variables. The witness of a false verdict is a statement on which the two disagree. A `Sample`
    answers each statement by a test of its own, so some of its answers will be wrong by chance.

    >>> is_faithful(gd.Covariance([[1, 1, 1], [1, 2, 2], [1, 2, 3]]), gd.DAG("1 -> 2 -> 3"))
    True: the independences are exactly the separations of the graph
    >>> is_faithful(gd.Covariance([[1, 0], [0, 1]]), gd.DAG("1 -> 2"))
    False: 1 ⊥⊥ 2 holds, although the path 1 → 2 is open given {}
    """
    check_match(source, graph)
    for statement in CI.elementary(graph.vertices):
        holds, shown = statement.holds_in(source), statement.holds_in(graph)
        if holds and not shown:
            return Verdict(False, f"{statement} holds, although {shown.reason}", statement)
        if shown and not holds:
            return Verdict(False, f"the graph says {statement}, but {holds.reason}", statement)
    return Verdict(True, "the independences are exactly the separations of the graph")
