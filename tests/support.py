"""Helpers that several test files share."""

import json
import os
import shutil
from itertools import combinations, product
from pathlib import Path
from random import Random

import pandas as pd
import pytest

import graphoid as gd

ROOT = Path(__file__).parents[1]
DATA = ROOT / "tests" / "data"
EXAMPLES = json.loads((DATA / "examples.json").read_text(encoding="utf-8"))


def statement(text):
    """Read "1,2;5|3"."""
    return gd.CI(text.replace(";", " _||_ "))


def example_graph(given):
    kind, key = (gd.DAG, "directed") if "directed" in given else (gd.UG, "undirected")
    return kind(given[key], vertices=range(1, given["nodes"] + 1))


def random_dag(seed, size, density=0.3):
    rng = Random(seed)
    order = rng.sample(range(1, size + 1), size)
    return gd.DAG([e for e in combinations(order, 2) if rng.random() < density], vertices=order)


def random_table(seed, size, zeros=0.0):
    rng = Random(seed)
    cells = {x: rng.randint(1, 9) * (rng.random() >= zeros) for x in product((0, 1), repeat=size)}
    return gd.Table({**cells, (0,) * size: 1})


def triples(vertices):
    """All ways to pick disjoint sets a, b and c, with a and b not empty."""
    for roles in product("abc-", repeat=len(vertices)):
        a, b, c = ({v for v, r in zip(vertices, roles, strict=True) if r == k} for k in "abc")
        if a and b:
            yield a, b, c


def reference(section):
    """The cases of one section of data/reference.json."""
    return json.loads((DATA / "reference.json").read_text(encoding="utf-8"))[section]["cases"]


def load(file):
    """A table that a reference names: simulated, or one of the book's."""
    if file.startswith("sim_"):
        return pd.read_csv(DATA / file)
    return gd.dataset(file.removesuffix(".csv").replace("tumours", "tumors"))


def example(name):
    """The input and the facts of a record of data/examples.json."""
    return EXAMPLES[name]["input"], EXAMPLES[name]["facts"]


def needs(program):
    """Skip a test on a machine without this program, except in CI."""
    absent = not shutil.which(program) and not os.environ.get("CI")
    return pytest.mark.skipif(absent, reason=f"{program} is not installed")
