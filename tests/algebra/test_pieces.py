"""The pieces of a system, against the values of its polynomials on a grid."""

from itertools import product
from random import Random

from graphoid.algebra.groebner.jobs import ring
from graphoid.algebra.pieces import Splitter, coefficients, resolve, substitute

x, y, z = ring(3).gens()


def holds(piece, point):
    formulas = all(b(*point) and point[k] * b(*point) == t(*point) for k, t, b in piece.formulas)
    rest = all(f(*point) for f in piece.nonzero) and not any(f(*point) for f in piece.leftover)
    return formulas and rest


def test_each_zero_is_in_one_piece_and_no_other_point_in_any():
    rng, terms = Random(1), [x**0, x, y, z, x * y, y * z, x * z, x * x, z * z]
    zeros = 0

    def drawn():
        return sum(rng.choice([-1, 1, 1, 2]) * t for t in rng.sample(terms, rng.randint(1, 3)))

    for _ in range(150):
        system = [drawn() * drawn(), rng.choice([drawn(), drawn() ** 2 + drawn() ** 2])]
        pieces = [*Splitter(range(3)).pieces(system, [])]
        for point in product(range(-2, 3), repeat=3):
            zeros += (expected := not any(f(*point) for f in system))
            assert sum(holds(piece, point) for piece in pieces) == expected
        for piece in (p for p in pieces if not p.leftover):
            assert not any(substitute(resolve(piece.formulas), system))
    assert zeros > 500


def test_a_variable_that_is_not_unknown_is_generic():
    (piece,) = Splitter([0]).pieces([y * (y * x - z)], [])
    assert piece.formulas == ((0, z, y),)
    assert not [*Splitter([0]).pieces([x - y, x - z], [])]


def test_positive_weights():
    f = z * (x * y - 1) ** 2 + y**2
    assert not [*Splitter(range(3), positive=[2]).pieces([f], [])]
    assert [*Splitter(range(3)).pieces([f], [])]
    assert [*Splitter(range(3), positive=[2]).pieces([z * x**2 - y**2], [])]


def test_a_completed_square():
    assert not [*Splitter(range(2)).pieces([(x + y) ** 2 + (y - 3) ** 2 + 1], [])]
    (piece,) = Splitter(range(2)).pieces([x**2 + 3 * x * y + y**2], [])
    assert piece.leftover


def test_coefficients():
    found = coefficients(x * x * y + x * x + z * x - 5, [0])
    assert sorted(map(str, found)) == sorted(map(str, [y + 1, z, -5 * x**0]))


def test_large_coefficients():
    system = [(3 * x + 2**70) * (2 * x + 3**50) * (x + 2**40)]
    found = {piece.formulas[0].bottom(0, 0, 0) for piece in Splitter([0]).pieces(system, [])}
    assert found == {1, 2, 3}
