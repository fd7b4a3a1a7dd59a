"""Figures. matplotlib is loaded when the first one is drawn."""

from graphoid.plot.graphs import draw

__all__ = ["draw"]
