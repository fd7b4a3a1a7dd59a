"""The library behind the book: graphs, conditional independence and exercises that check."""

from graphoid.datasets import dataset
from graphoid.errors import GraphoidError
from graphoid.exercises import Exercise, check
from graphoid.graphs import DAG, UG
from graphoid.independence import CI, Table, derive, factorizes, is_markov, markov_statements
from graphoid.plot import draw
from graphoid.verdict import Verdict

__all__ = [
    "CI",
    "DAG",
    "UG",
    "Exercise",
    "GraphoidError",
    "Table",
    "Verdict",
    "check",
    "dataset",
    "derive",
    "draw",
    "factorizes",
    "is_markov",
    "markov_statements",
]
