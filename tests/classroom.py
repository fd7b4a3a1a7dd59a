"""Running the commands, and reading what they write."""

import csv
import os

import nbformat
import pytest
from support import needs

from graphoid.cli import main
from graphoid.course import cells, sandbox
from graphoid.errors import GraphoidError

try:
    CONFINE = sandbox.prefix() and []
    needs_sandbox = needs("bwrap")
except GraphoidError:
    CONFINE = ["--no-sandbox"]
    needs_sandbox = pytest.mark.skipif(not os.environ.get("CI"), reason="no sandbox works here")


def graphoid(*arguments):
    extra = CONFINE if arguments[0] == "grade" else []
    return main([*map(str, arguments), *extra])


def rows(folder, name="grades.csv"):
    with (folder / name).open(encoding="utf-8-sig", newline="") as file:
        return {next(iter(row.values())): row for row in csv.DictReader(file)}


def edited(path, edit):
    """A notebook's bytes after `edit(all cells, answer cells)`."""
    notebook = nbformat.read(path, 4)
    edit(notebook.cells, [c for c in notebook.cells if "answer" in c.metadata.get("tags", [])])
    return cells.to_bytes(cells.notebook(notebook.cells))


def before(code, which):
    """The edit that puts code at the top of one answer cell."""
    return lambda _, answers: answers[which].update(source=f"{code}\n{answers[which].source}")
