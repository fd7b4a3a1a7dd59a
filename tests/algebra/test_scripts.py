"""Exported ideals, run in Macaulay2."""

import subprocess

import support

import graphoid as gd

BINOMIAL = ["p0 - (1 - t)^2", "p1 - 2*t*(1 - t)", "p2 - t^2"]


def macaulay2(script, folder):
    (file := folder / "input.m2").write_text(script, encoding="ascii")
    run = subprocess.run(["M2", "--script", file], capture_output=True, text=True, timeout=100)
    assert run.returncode == 0, run.stderr
    return run.stdout.splitlines()


@support.needs("M2")
def test_macaulay2_finds_the_same_dimension_and_size_of_basis(tmp_path):
    ideals = [
        gd.Ideal(["x^2 - 0.1*y", "x*y - 1"]),
        gd.Ideal(["pi*I - R", "o1*x1 - x0*xx1", "é^2 - s_Raf_Mek", "x10 - e", "i*x01"]),
        gd.Ideal([], "x y"),
        gd.Ideal(["x", "x - 1"]),
        gd.Ideal([]),
        gd.Ideal([2]),
        gd.Gaussian(gd.DAG("1 -> 2 -> 3 -> 4")).vanishing_ideal(),
    ]
    ask = "\nprint dim I;\nprint numcols gens gb I;\n"
    lines = macaulay2("".join(ideal.export("macaulay2") + ask for ideal in ideals), tmp_path)
    for ideal, dimension, size in zip(ideals, lines[::2], lines[1::2], strict=True):
        assert int(dimension) == ideal.dimension
        assert not ideal.variables or int(size) == len(ideal.groebner())


@support.needs("M2")
def test_the_commands_of_chapter_12(tmp_path):
    ideal = gd.Ideal(BINOMIAL, "t p0 p1 p2")
    commands = """
J = eliminate(t, I);
S = newRing(R, MonomialOrder => Lex);
print toString first entries gens gb sub(I, S);
print toString first entries gens J;
"""
    lines = macaulay2(ideal.export("macaulay2") + commands, tmp_path)
    basis, eliminated = (line.strip("{}").split(",") for line in lines)
    assert gd.Ideal(basis, ideal.variables).generators == ideal.groebner("lex")
    assert gd.Ideal(eliminated) == ideal.eliminate("t")
