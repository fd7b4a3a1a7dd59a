from itertools import product
from random import Random

import pytest
from support import random_dag, triples

import graphoid as gd


@pytest.mark.parametrize("text", ["1 _||_ 2,3|4", "{3, 2} ⫫ 1 | {4}", " 1⊥2, 3 | 4\n"])
def test_spellings_of_a_statement(text):
    assert gd.CI(text) == gd.CI(1, {2, 3}, given=4) == gd.CI(repr(gd.CI(text)))


@pytest.mark.parametrize(
    "text", ["1, 2", "1 _||_ 2 given 3", "1 _||_", "1 | 2 _||_ 3", "1 _||_ 1", "1 _||_ 2 | 3 | 4"]
)
def test_what_is_no_statement(text):
    with pytest.raises(gd.GraphoidError):
        gd.CI(text)


def conclusions(rule, first, second):
    """The axioms once more, on sets."""
    (a, b, c), (a2, b2, c2) = first, second
    parts = [frozenset(x) for x, _, _ in triples([*b])]
    return {
        "symmetry": [(b, a, c)],
        "decomposition": [(a, part, c) for part in parts],
        "weak union": [(a, part, c | b - part) for part in parts],
        "contraction": [(a, b | b2, c2)] if a == a2 and c == c2 | b2 else [],
        "intersection": [(a, b | b2, c - b2)] if (a, c | b) == (a2, c2 | b2) and not b & b2 else [],
    }[rule]


def sets(s):
    return s.a, s.b, s.given


@pytest.mark.parametrize("intersection", [False, True])
def test_derivations_are_valid_and_none_is_missed(intersection):
    rules = ["symmetry", "decomposition", "weak union", "contraction"]
    rules += ["intersection"] * intersection
    statements = [gd.CI(*t) for t in triples([1, 2, 3, 4])]
    for seed in range(12):
        premises = Random(seed).sample(statements, 3)
        closure, size = set(map(sets, premises)), 0
        while size < (size := len(closure)):
            uses = list(product(rules, closure, closure))
            closure |= {new for use in uses for new in conclusions(*use)}
        for goal in statements:
            verdict = gd.derive(goal, premises, intersection=intersection)
            assert verdict == (sets(goal) in closure)
            lines = [sets(step.statement) for step in verdict.witness or []]
            for number, (line, rule, uses) in enumerate(verdict.witness or [], 1):
                if rule == "premise":
                    assert line in premises
                else:
                    assert max(uses) < number and rule in rules
                    assert sets(line) in conclusions(rule, lines[uses[0] - 1], lines[uses[-1] - 1])


def test_the_ordered_property_gives_exactly_the_d_separations():
    for seed in range(6):
        g = random_dag(seed, 5, 0.45)
        premises = gd.markov_statements(g, "ordered")
        for s in gd.CI.elementary(g.vertices):
            assert gd.derive(s, premises) == s.holds_in(g)
