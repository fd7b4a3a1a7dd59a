"""An assignment: which instance of which exercise is worth how much, and its notebooks."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode

from graphoid.course import cells
from graphoid.errors import GraphoidError
from graphoid.exercises import Exercise, catalog

FORMAT = 1
_INSTRUCTIONS = """# Assignment

This notebook needs only the package `graphoid`. Run the next cell first. In each answer cell,
replace the `...`; the `gd.check` line below it tells you whether you are right.

Your notebook is graded by running it afresh from top to bottom, and stored outputs are ignored.
Before you hand it in, restart the kernel and run all cells."""


class Task(NamedTuple):
    """One instance of an exercise, and what it is worth."""

    exercise: Exercise
    seed: int
    points: int


def choose(names: Iterable[str], seed: int) -> list[Task]:
    """Tasks for chapter numbers and exercise ids, each exercise once, at one point each."""
    chosen: dict[str, Exercise] = {}
    for name in names:
        found = catalog.of_chapter(int(name)) if name.isdecimal() else [catalog.find(name)]
        chosen |= {exercise.id: exercise for exercise in found}
    return [Task(exercise, seed if exercise.varies else 0, 1) for exercise in chosen.values()]


def write(tasks: list[Task], out: Path) -> None:
    """Write assignment.json, the notebook to hand out and its solved twin into a new folder."""
    if out.exists() and any(out.iterdir()):
        raise GraphoidError(
            f"{out} is not empty, and an assignment that was handed out must not change; "
            "choose a new folder"
        )
    entries = [{"id": t.exercise.id, "seed": t.seed, "points": t.points} for t in tasks]
    files = {
        "release/assignment.ipynb": cells.to_bytes(_notebook(tasks, solved=False)),
        "solutions/assignment.ipynb": cells.to_bytes(_notebook(tasks, solved=True)),
        "assignment.json": json.dumps({"format": FORMAT, "exercises": entries}, indent=2).encode(),
    }
    for name, contents in files.items():
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(contents)


def read(folder: Path) -> list[Task]:
    """The tasks in a folder that `write` made."""
    path = folder / "assignment.json"
    if not path.is_file():
        raise GraphoidError(f"{folder} has no assignment.json; give the folder that assign made")
    try:
        data = json.loads(path.read_bytes())
    except ValueError as error:
        raise GraphoidError(f"{path} is not valid JSON: {error}") from None
    match data:
        case {"format": 1, "exercises": [_, *_] as entries}:
            return [_task(entry, path) for entry in entries]
        case {"format": int(version)} if version > FORMAT:
            raise GraphoidError(f"{path} has format {version}; upgrade graphoid to read it")
    raise GraphoidError(f"{path} does not list the exercises of an assignment")


def _task(entry: object, path: Path) -> Task:
    match entry:
        case {"id": str(name), "seed": int(seed), "points": int(points)} if points >= 0:
            return Task(catalog.find(name), seed, points)
    raise GraphoidError(f"in {path}, {entry} needs an id, a seed and a whole number of points")


def _notebook(tasks: list[Task], *, solved: bool) -> NotebookNode:
    parts = [cells.cell("markdown", _INSTRUCTIONS), cells.cell("code", "import graphoid as gd")]
    for number, (exercise, seed, _) in enumerate(tasks, 1):
        problem = exercise.problem(seed)
        parts += cells.question_cells(exercise, seed, f"## Problem {number}")
        code = problem.solution if solved else problem.blank
        parts.append(cells.answer_cell(exercise, seed, code, "answer"))
        if solved:
            parts.append(cells.explanation_cell(exercise, seed))
    return cells.notebook(parts)
