"""The computations that may move to a worker process, on polynomials of one grevlex ring."""

import time
from collections.abc import Sequence

from flint import fmpq_mpoly_ctx, fmpz_mpoly, fmpz_mpoly_ctx

from graphoid.algebra.budget import before_long_step, checkpoint
from graphoid.algebra.groebner.basis import Basis, Divisors, fine_weights, normal, reduced
from graphoid.algebra.groebner.monomials import Monomials, pack

Polynomials = Sequence[fmpz_mpoly]
ORDERS = {"lex": "lex", "grlex": "deglex", "grevlex": "degrevlex"}
_HEAD_START = 0.25
"""Seconds for the usual order of the variables, before a second order competes with it."""


def ring(size: int, order: str = "grevlex") -> fmpz_mpoly_ctx:
    """Polynomials in x0, x1, …, with x0 the largest variable."""
    return fmpz_mpoly_ctx.get(("x", size), ORDERS[order])


def is_homogeneous(f: fmpz_mpoly) -> bool:
    """Whether all terms have one degree. The order must be a graded one."""
    return not f or sum(f.monomial(0)) == sum(f.monomial(len(f) - 1))


def factors(polynomials: Polynomials) -> list[fmpz_mpoly]:
    """The distinct irreducible factors of some polynomials."""
    found: dict[str, fmpz_mpoly] = {}
    for f in polynomials:
        checkpoint()
        if len(f) > 1 and len(f) * max(f.degrees()) ** 2 > 5_000:
            before_long_step()
        found |= {str(g := normal(factor)): g for factor in irreducible(f)}
    return [*found.values()]


def irreducible(f: fmpz_mpoly) -> list[fmpz_mpoly]:
    """The distinct irreducible factors of one polynomial."""
    try:
        return [factor for factor, _ in f.factor()[1]]
    except OverflowError:  # python-flint 0.9 cannot sort whole factors with large coefficients
        home = f.context()
        rational = fmpq_mpoly_ctx.get(home.names(), home.ordering()).from_dict(f.to_dict())
        return [home.from_dict({m: c.p for m, c in g.terms()}) for g, _ in rational.factor()[1]]


def divide_all(basis: Divisors, polynomials: Polynomials) -> bool:
    """Whether every remainder is zero."""
    return not any(map(basis.reduce, polynomials))


def codimension(basis: Polynomials) -> int | None:
    """That of the leading monomials, or None if one of them is 1."""
    monomials = Monomials([1] * (basis[0].context().nvars() if basis else 0))
    supports = (pack(e > 0 for e in f.monomial(0)) for f in basis)
    return monomials.measure(supports)[0]


def degree(basis: Polynomials) -> int:
    """That of the leading monomials."""
    monomials = Monomials([1] * (basis[0].context().nvars() if basis else 0))
    return monomials.measure(pack(f.monomial(0)) for f in basis)[1]


def groebner(inputs: Polynomials, order: str = "grevlex", eliminate: int = 0) -> Polynomials:
    """The reduced basis in an order, or the part of a grevlex one without the first variables.

    The ideal is made homogeneous with a last variable h. Grevlex is the cheapest order, and it
    yields the Hilbert series that then guides the run in the order that was asked for.
    """
    size = inputs[0].context().nvars()
    if len(inputs) == 1:
        kept = not any(inputs[0].degrees()[:eliminate])
        return [normal(inputs[0].project_to_context(ring(size, order)))] * kept
    upper = ring(size + 1)
    h = upper.gen(size)
    lifted = [_homogenized(f.project_to_context(upper), h) for f in inputs]
    weights = fine_weights(lifted, size + 1)
    basis = Basis(weights).grow(lifted, tidy=lambda f: f // h ** f.monomial(0)[-1])
    found = basis.polynomials
    if eliminate or order != "grevlex":
        # Squaring variables makes them count twice in the degree, which gives an order that
        # eliminates them. Squaring all but h turns a lexicographic order into the graded one.
        doubled = size if order == "grlex" else eliminate
        stretch = [2] * doubled + [1] * (size + 1 - doubled)
        moved = [
            f.project_to_context(ring(size + 1, order)).inflate(stretch) for f in reduced(found)
        ]
        second = Basis([w * 2 // s for w, s in zip(weights, stretch, strict=True)])
        second.grow(moved, target=basis.series.inflate(2))
        found = [f.deflate(stretch) for f in second.polynomials if not any(f.degrees()[:eliminate])]
    return reduced(f.subs({size: 1}).project_to_context(ring(size, order)) for f in found)


def _homogenized(f: fmpz_mpoly, h: fmpz_mpoly) -> fmpz_mpoly:
    if is_homogeneous(f):
        return f
    degree, terms = f.total_degree(), {}
    for m, c in f.terms():
        checkpoint()
        terms[(*m[:-1], degree - sum(m))] = c
    return h.context().from_dict(terms)


def saturate(inputs: Polynomials, divisors: Polynomials, order: Sequence[int]) -> Polynomials:
    """Minimal generators of a homogeneous ideal saturated by homogeneous divisors.

    This is quick when the inputs are nearly saturated already: most of the work is to prove that
    nothing is missing. Inputs that can serve as generators do, earlier ones first. `order` is a
    permutation of the variables that should make a small basis.
    """
    home = inputs[0].context()
    weights = fine_weights([*inputs, *divisors], home.nvars())
    base = _basis(order, weights).grow(_moved(inputs, order))
    queue = [d for d in divisors if not d.is_constant()]
    while queue and base.series:
        if (weight := _first_zero_divisor(base, queue[0], order, weights)) is None:
            queue.pop(0)
        else:
            more = _quotients(base, _moved(queue[:1], order)[0], weight)
            base = _basis(order, weights).grow([*base.generators, *more])
            queue = [queue[0], *(d for d in divisors if d != queue[0] and not d.is_constant())]
    return [f.project_to_context(home) for f in base.generators]


def _basis(order: Sequence[int], weights: Sequence[int]) -> Basis:
    return Basis([weights[i] for i in order])


def _moved(polynomials: Polynomials, order: Sequence[int]) -> Polynomials:
    context = fmpz_mpoly_ctx.get([f"x{i}" for i in order], "degrevlex")
    return [f.project_to_context(context) for f in polynomials]


def _first_zero_divisor(
    base: Basis, d: fmpz_mpoly, order: Sequence[int], weights: Sequence[int]
) -> int | None:
    """The least weight of a product f·d in the ideal with f outside it, or None if there is none.

    There is none exactly when adding d multiplies the Hilbert series by 1 − t^weight(d). The cost
    of finding that out varies wildly with the order of the variables, so two orders race.
    """
    other = sorted(order, key=lambda i: d.degrees()[i] > 0)
    usual, rival = base.copy(), _basis(other, weights)
    target = base.series - base.series.left_shift(usual.weight(*_moved([d], order)))
    runs = {
        usual: usual.steps(_moved([d], order), target),
        rival: rival.steps(_moved([*base.generators, d], other), target),
    }
    spent = {usual: -_HEAD_START, rival: 0.0}
    while True:
        basis, start = min(spent, key=spent.__getitem__), time.process_time()
        if next(runs[basis], None) is None:
            return next((w for w, c in enumerate((basis.series - target).coeffs()) if c), None)
        spent[basis] += time.process_time() - start


def _quotients(base: Basis, d: fmpz_mpoly, weight: int) -> Polynomials:
    """Elements f outside the ideal with a power of d times f inside, from about this weight.

    With a last variable y for d, they are the elements of a grevlex basis that y divides.
    """
    home, degree = d.context(), int(d.total_degree())
    upper = home.append_gens("y")
    y = upper.gen(home.nvars())
    # y**degree stands for d, which keeps everything homogeneous.
    basis = Basis([*(w * degree for w in base.monomials.weights), base.weight(d)])
    target = (base.series - base.series.left_shift(base.weight(d))).inflate(degree)
    inputs = [*(f.project_to_context(upper) for f in base.generators)]
    for step in basis.steps([*inputs, d.project_to_context(upper) - y**degree], target):
        if step > 1.2 * weight * degree:
            break
    stretch = [1] * home.nvars() + [degree]
    return [
        (f // y**power).deflate(stretch).compose(*home.gens(), d, ctx=home)
        for f in basis.polynomials
        if (power := f.monomial(0)[-1])
    ]


def independent(candidates: Polynomials) -> list[fmpz_mpoly]:
    """Minimal generators among homogeneous ones, by degree. Earlier ones win."""
    if not candidates:
        return []
    basis = Basis([1] * candidates[0].context().nvars())
    top = max(f.total_degree() for f in candidates)
    for degree in basis.steps(f for f in candidates if f.total_degree() < top):
        if degree > top:
            break
    span = Divisors(basis.polynomials)  # the last degree needs no pairs, which cost the most
    for f in candidates:
        if f.total_degree() == top and (remainder := span.reduce(f)):
            span.add(remainder)
            basis.generators.append(f)
    return basis.generators


def minimal(basis: Polynomials, preferred: Polynomials = ()) -> Polynomials:
    """Minimal generators of a homogeneous ideal, from its reduced basis. Earlier ones win."""
    if not basis:
        return []
    weights = fine_weights([*basis, *preferred], basis[0].context().nvars())
    monomials = Monomials(weights)
    series = monomials.numerator(monomials.minimal(pack(f.monomial(0)) for f in basis))
    candidates = [*preferred, *basis]
    needed = Basis(weights).grow(candidates, target=series).generators
    return sorted(needed, key=lambda f: (f.total_degree(), candidates.index(f)))
