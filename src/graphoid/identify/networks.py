"""Comparing a Bayesian network with another, or with a log-linear, Ising or Potts model.

A network contains a model exactly if the model's graph has the separations of the network's ordered
Markov property. For any other statement fails somewhere in the model: in an undirected one, where
neighbors tend to agree. The converse question is one of linear algebra, in `tables`.

Only a network holds tables with zeros. They are limits of its positive tables, and are left out
when it is compared with a model that has none.
"""

from typing import Any

import networkx as nx

from graphoid.graphs import DAG, UG
from graphoid.identify import tables
from graphoid.identify.certificate import Certificate
from graphoid.identify.embeddings import Embedding, Outside, same_space
from graphoid.independence import CI
from graphoid.independence.markov import markov_statements
from graphoid.labels import ordered
from graphoid.models.discrete.loglinear import LogLinear
from graphoid.models.discrete.network import BayesianNetwork
from graphoid.models.discrete.potts import Ising, Potts
from graphoid.models.model import Model
from graphoid.verdict import Verdict

Undirected = LogLinear | Ising | Potts


class Lost(CI):
    """A statement that holds throughout the network `owner`, but not throughout `other`."""

    owner: Model
    other: Model

    def __init__(self, statement: CI, owner: Model, other: Model) -> None:
        vars(self).update(vars(statement), owner=owner, other=other)


def _is_observed(model: Model) -> bool:
    return isinstance(model, BayesianNetwork) and not model.hidden


def _has_graph(model: Model) -> bool:
    return isinstance(model, BayesianNetwork | Undirected)


def _graph(model: Any) -> DAG | UG:
    """The graph whose separations are the statements that hold throughout a model."""
    if isinstance(model, BayesianNetwork | Ising | Potts):
        return model.graph
    terms = (term for exponent in model.interactions().values() for term in exponent)
    pairs = {ordered(dict(term)) for term in terms if len(term) == 2}
    return UG([(u, v) for u, v in pairs], vertices=model.variables)


def _evidence(large: Any, small: Any) -> Embedding | Lost | Certificate | Outside | None:
    if isinstance(large, Undirected) and _is_observed(small):
        return tables.compare(large, small)
    if not (_is_observed(large) and _has_graph(small)):
        return None
    graph = _graph(small)
    for s in markov_statements(large.graph, "ordered"):
        if not (verdict := graph.separated(s.a, s.b, s.given)):
            return Lost(CI(s.a, {verdict.witness[-1]}, s.given), large, small)
    return Embedding(large, small, large.graph)


def _claim(found: Lost | Certificate | Outside) -> str:
    if isinstance(found, Certificate):
        return f"{found.constraint} = 0"
    return str(found) if isinstance(found, Lost) else "a relation between odds ratios"


def contains(a: Model, b: Model) -> Verdict | None:
    """As `gd.contains`, or None for models that are not decided here."""
    if (found := _evidence(a, b)) is None:
        return None
    if not isinstance(found, Embedding):
        reason = f"{_claim(found)} holds in the first model, but not in the second"
        return Verdict(False, reason, found)
    if isinstance(a, Undirected):
        return Verdict(True, "the first model contains the positive tables of the second", found)
    return Verdict(
        True, "the first model contains the second, which has all its separations", found
    )


def equivalent(a: Model, b: Model) -> Verdict | None:
    """As `gd.equivalent`, or None for models that are not decided here."""
    rules = {}
    for side in (1, 0) if isinstance(a, Undirected) else (0, 1):  # statements are the cheaper
        rules[side] = found = _evidence(b, a) if side else _evidence(a, b)
        if isinstance(found, Lost | Certificate | Outside):
            return Verdict(False, f"{_claim(found)} holds in only one of the models", found)
    if None in rules.values():
        return None
    reason = "the models have the same positive tables, and the network adds only their limits"
    if _is_observed(a) and _is_observed(b):
        reason = "the models are equal: their DAGs have the same separations"
    return Verdict(True, reason, (rules[0], rules[1]))


def _separated(model: Model, s: CI) -> bool:
    """By networkx, and not by the search that found the witness."""
    graph = _graph(model).to_networkx()
    if isinstance(graph, nx.DiGraph):
        return nx.is_d_separator(graph, {*s.a}, {*s.b}, {*s.given})
    graph.remove_nodes_from(s.given)
    return not any(part & s.a and part & s.b for part in nx.connected_components(graph))


def check(found: Lost | Embedding) -> Verdict:
    """Whether a statement tells two models apart, or a network's DAG factorizes another model."""
    large, small = (
        (found.owner, found.other) if isinstance(found, Lost) else (found.large, found.small)
    )
    if not (isinstance(large, BayesianNetwork) and _has_graph(small) and same_space(large, small)):
        return Verdict(False, "these models are not compared by their separations")
    if isinstance(found, Lost):
        if not found.a | found.b | found.given <= {*large.variables} or not _separated(
            large, found
        ):
            return Verdict(False, f"{found} is no separation of its owner")
        if _separated(small, found):
            return Verdict(False, f"{found} holds in both models")
        return Verdict(True, f"{found} is a separation of its owner, and not of the other model")
    if large.hidden or found.rule != large.graph:
        return Verdict(False, "the rule is not the DAG of a network without hidden vertices")
    for statement in markov_statements(large.graph, "ordered"):
        if not _separated(small, statement):
            return Verdict(False, f"{statement} fails in the small model")
    return Verdict(True, "the small model has the ordered Markov property of the large one")
