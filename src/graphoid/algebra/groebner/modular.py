"""The leading monomials of an ideal modulo a prime, by Faugère's F4: many divisions as one matrix.

Counting solutions needs nothing more, and with generic data exact coefficients would be huge.
A monomial is held as its rank, an integer that grows with grevlex and adds under multiplication.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from flint import fmpz_mpoly
from numpy.typing import NDArray

from graphoid.algebra.budget import checkpoint
from graphoid.algebra.groebner.monomials import BITS, Monomials, pack
from graphoid.errors import limit

PRIME_BITS = 52
_LAZY = 2 ** (61 - PRIME_BITS) - 1
"""So many of the `_products` can be added up in 64 bits, before a remainder must be taken."""
_MOST_PAIRS = 400
_MOST_ENTRIES = 50_000_000
Block = NDArray[np.int64]


class _Row(NamedTuple):
    """A polynomial, by falling ranks."""

    ranks: list[int]
    coefficients: Block

    def leading_with(self, rank: int) -> "_Row":
        checkpoint()
        shift = rank - self.ranks[0]
        return _Row([r + shift for r in self.ranks], self.coefficients)


def leading_monomials(inputs: Sequence[fmpz_mpoly], prime: int) -> list[int]:
    """Packed generators of the initial ideal, for polynomials of one grevlex ring."""
    run = _Run(inputs[0].context().nvars(), prime)
    waiting = sorted(filter(None, map(run.read, inputs)), key=lambda row: row.ranks[0])
    while waiting or run.pairs:
        lowest = min([row.ranks[0] for row in waiting[:1]] + [pair[0] for pair in run.pairs])
        bound = (run.degree(lowest) << run.width) + 1
        rows = [row for row in waiting[:_MOST_PAIRS] if row.ranks[0] < bound]
        del waiting[: len(rows)]
        run.pairs.sort()
        chosen = [pair for pair in run.pairs[:_MOST_PAIRS] if pair[0] < bound]
        del run.pairs[: len(chosen)]
        for row in run.remainders(rows, {(rank, i) for rank, *pair in chosen for i in pair}):
            run.add(row)
    return [*run.minimal]


class _Run:
    """A basis of monic polynomials, and the pairs that are still to be divided."""

    def __init__(self, size: int, prime: int) -> None:
        self.prime, self.width, self.monomials = prime, BITS * size, Monomials([1] * size)
        self.basis: list[_Row] = []
        self.leads: list[int] = []
        self.minimal: dict[int, int] = {}
        """The leading monomials that no later one divides, with their places in the basis."""
        self.pairs: list[tuple[int, int, int]] = []

    def rank(self, m: int) -> int:
        return (m % ((1 << BITS) - 1) << self.width) - m

    def degree(self, rank: int) -> int:
        return -(-rank >> self.width)

    def packed(self, rank: int) -> int:
        return -rank & (1 << self.width) - 1

    def read(self, f: fmpz_mpoly) -> _Row | None:
        terms = {}
        for m, c in f.terms():
            checkpoint()
            if residue := int(c % self.prime):
                terms[self.rank(pack(m))] = residue
        return _Row([*terms], np.array([*terms.values()], np.int64)) if terms else None

    def add(self, row: _Row) -> None:
        """Keep only the pairs that Gebauer and Möller's criteria leave."""
        checkpoint()
        m, new, monomials = self.packed(row.ranks[0]), len(self.basis), self.monomials
        quotients = monomials.quotients(self.leads, m)
        lcms, guard, top = [self.rank(q + m) for q in quotients], monomials.guard, 1 << self.width
        self.pairs = [
            (rank, i, j)
            for rank, i, j in self.pairs
            if (-rank % top | guard) - m & guard != guard or rank in (lcms[i], lcms[j])
        ]
        partner = {quotients[i]: i for i in self.minimal.values()}
        for q in monomials.minimal(partner):
            if q != self.leads[partner[q]]:  # else the two leading monomials are coprime
                self.pairs.append((lcms[partner[q]], partner[q], new))
        self.minimal = {a: i for a, i in self.minimal.items() if a != quotients[i] + m} | {m: new}
        self.basis.append(row)
        self.leads.append(m)

    def remainders(self, rows: list[_Row], multiples: Iterable[tuple[int, int]]) -> list[_Row]:
        """What is new in some rows and in multiples of the basis, by falling leading monomials."""
        reducers: dict[int, _Row] = {}
        for rank, i in sorted(multiples, reverse=True):
            row = self.basis[i].leading_with(rank)
            if reducers.setdefault(rank, row) is not row:
                rows.append(row)
        seen = {r for row in (*rows, *reducers.values()) for r in row.ranks}
        todo, guard = [*(seen - reducers.keys())], self.monomials.guard
        shortest = sorted(self.minimal, key=lambda m: len(self.basis[self.minimal[m]].ranks))
        for rank in todo:
            m = self.packed(rank) | guard
            if (lead := next((a for a in shortest if m - a & guard == guard), None)) is not None:
                row = reducers[rank] = self.basis[self.minimal[lead]].leading_with(rank)
                todo += (fresh := {*row.ranks} - seen)
                seen |= fresh
        limit(len(seen) * len(rows), _MOST_ENTRIES, "counting solutions", "entries of a matrix")
        place = {rank: k for k, rank in enumerate(sorted(seen, reverse=True))}
        block = np.zeros((len(place), len(rows)), np.int64)  # a column for each row
        for k, row in enumerate(rows):
            block[[*map(place.__getitem__, row.ranks)], k] = row.coefficients
        for step, rank in enumerate(sorted(reducers, reverse=True), 1):
            checkpoint()
            if (factors := block[place[rank]] % self.prime).any():
                ranks, coefficients = reducers.pop(rank)
                places = np.fromiter(map(place.__getitem__, ranks), np.intp, len(ranks))
                block[places] -= _products(coefficients, factors, self.prime)
                seen.remove(rank)
            if not step % _LAZY:
                block[place[rank] :] %= self.prime
        free = sorted(seen - reducers.keys(), reverse=True)
        left = block[[*map(place.__getitem__, free)]].T % self.prime
        return [
            _Row([free[k] for k in np.flatnonzero(row).tolist()], row[row != 0])
            for row in _echelon(np.ascontiguousarray(left[left.any(axis=1)]), self.prime)
        ]


def _products(left: Block, right: Block | np.int64, prime: int) -> Block:
    """The outer product of residues, reduced to less than three times the prime in size.

    Floats give the quotient by the prime almost exactly. Both terms of the difference overflow,
    but it is small, and so comes out right modulo 2⁶⁴.

    >>> _products(np.array([2**50]), np.array([2**40]), 2**52 - 47) % (2**52 - 47) // 2**38
    array([[47]])
    """
    multiples = np.multiply.outer(left.astype(float), right / prime).astype(np.int64)
    multiples *= -prime
    multiples += np.multiply.outer(left, right)
    return np.asarray(multiples)


def _echelon(rows: Block, prime: int) -> list[Block]:
    """The reduced row echelon form, without its zero rows. It overwrites its argument."""
    pivots = {}
    for k, row in enumerate(rows):
        checkpoint()
        row %= prime
        if row.any():
            pivots[lead := int((row != 0).argmax())] = k
            monic = _products(row[lead:], np.int64(pow(int(row[lead]), -1, prime)), prime) % prime
            touched = np.flatnonzero(factors := rows[:, lead] % prime)
            rows[touched, lead:] -= _products(factors[touched], monic, prime)
            row[lead:] = monic
            if not len(pivots) % _LAZY:
                rows %= prime
    return [rows[pivots[lead]] % prime for lead in sorted(pivots)]
