"""Graphs, their colorings, and separation."""

from graphoid.graphs.base import Graph
from graphoid.graphs.directed import DAG
from graphoid.graphs.undirected import UG

__all__ = ["DAG", "UG", "Graph"]
