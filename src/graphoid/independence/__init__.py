"""Conditional independence: statements, their axioms, exact tables and Markov properties."""

from graphoid.independence.axioms import derive
from graphoid.independence.factorization import factorizes
from graphoid.independence.markov import is_markov, markov_statements
from graphoid.independence.statements import CI, Source
from graphoid.independence.table import Table

__all__ = ["CI", "Source", "Table", "derive", "factorizes", "is_markov", "markov_statements"]
