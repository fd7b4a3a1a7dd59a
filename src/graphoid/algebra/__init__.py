"""Polynomials and rational maps. Nothing here knows about statistics."""
