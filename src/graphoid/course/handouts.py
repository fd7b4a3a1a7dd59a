"""The folder that `assign` makes: assignment.json, notebooks to hand out, and solutions."""

import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat import NotebookNode

from graphoid.course import cells
from graphoid.course.assignment import Assignment
from graphoid.course.files import file_name, write_whole
from graphoid.course.judge import solution_fault
from graphoid.errors import GraphoidError
from graphoid.progress import progress

_INSTRUCTIONS = """This notebook needs only the package `graphoid`. Run the next cell first. In each
answer cell, replace the `...`; the `gd.check` line below it takes your answer.

Your notebook is graded by running it afresh from top to bottom, and stored outputs are ignored.
Before you hand it in, restart the kernel and run all cells."""


def write(assignment: Assignment, out: Path) -> None:
    """Fill a new or empty folder, which an error or an interruption leaves as it was."""
    if out.exists() and any(out.iterdir()):
        raise GraphoidError(
            f"{out} is not empty, and an assignment that was handed out must not change; "
            "choose a new folder"
        )
    names = [student.id for student in assignment.students] or ["assignment"]
    out.parent.mkdir(parents=True, exist_ok=True)
    with (
        TemporaryDirectory(dir=out.parent) as scratch,
        progress("Writing", len(names), "notebooks") as bar,
    ):
        draft = Path(scratch)
        for name in names:
            for task in assignment.tasks:
                if task.file and (
                    fault := solution_fault(task.exercise, assignment.seeds(name)[task.exercise.id])
                ):
                    raise GraphoidError(
                        f"in {task.file}, the solution of {task.exercise.id} fails: {fault}"
                    )
            for folder in ("release", "solutions"):
                notebook = _notebook(assignment, name, solved=folder == "solutions")
                write_whole(draft / folder / f"{file_name(name)}.ipynb", cells.to_bytes(notebook))
            bar.update()
        for file in {task.file for task in assignment.tasks if task.file}:
            write_whole(draft / "exercises" / file.name, file.read_bytes())
        write_whole(draft / "assignment.json", assignment.to_json())
        if os.name == "posix":
            (draft / "assignment.json").chmod(0o600)
        out.mkdir(exist_ok=True)
        for made in draft.iterdir():
            made.rename(out / made.name)


def _notebook(assignment: Assignment, student: str, *, solved: bool) -> NotebookNode:
    title = "# Assignment"
    if assignment.students:
        plain = re.sub(r"[^\w @.-]|_", lambda match: f"&#{ord(match[0])};", student)
        title += f"\n\nThis copy is for {plain} alone ({assignment.code(student)})."
    parts = [
        cells.cell("markdown", f"{title}\n\n{_INSTRUCTIONS}"),
        cells.cell("code", "import graphoid as gd"),
    ]
    seeds = assignment.seeds(student)
    for number, (exercise, _, points, file) in enumerate(assignment.tasks, 1):
        problem = exercise.problem(seed := seeds[exercise.id])
        heading = f"## Problem {number} ({points:g} point{'s' * (points != 1)})"
        parts += cells.question_cells(exercise, seed, heading)
        code = problem.solution if solved else problem.blank
        parts.append(cells.answer_cell(exercise, None if file else seed, code, "answer"))
        if solved:
            parts.append(cells.explanation_cell(exercise, seed))
    return cells.notebook(parts)
