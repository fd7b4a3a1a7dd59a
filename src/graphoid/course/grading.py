"""Marks for one notebook. Its code runs elsewhere; only JSON answers are judged here."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from graphoid.course.assignment import Task
from graphoid.course.cells import ANSWER_MARK, check_line
from graphoid.course.kernel import CellRun, run_cells
from graphoid.errors import GraphoidError, limit
from graphoid.exercises.checking import BLANK, Feedback, assess

MAX_NOTEBOOK_BYTES = 50_000_000


class Mark(NamedTuple):
    """The result for one task. `points` is None if graphoid, not the student, failed."""

    points: int | None
    feedback: Feedback
    cell: CellRun | None = None


@dataclass
class Result:
    """One student's marks, by exercise id. `status` is "ok" or names what went wrong."""

    student: str
    status: str
    marks: dict[str, Mark] = field(default_factory=dict)
    cells: Sequence[CellRun] = ()

    @property
    def score(self) -> int | None:
        """The total, or None while any mark is missing through no fault of the student's."""
        points = [mark.points for mark in self.marks.values()]
        return None if None in points else sum(filter(None, points))


class _Cell(NamedTuple):
    source: str
    answers: str | None
    """The exercise whose answer cell this is."""


def grade(path: Path, tasks: Sequence[Task], timeout: float) -> Result:
    """Run a notebook and mark its answers. Its stored outputs are never read."""
    seeds = {task.exercise.id: task.seed for task in tasks}
    try:
        cells = _code_cells(path, seeds)
    except (GraphoidError, OSError) as error:
        return _unmarked(path.stem, f"unreadable: {error}", tasks, 0)
    try:
        runs = run_cells([cell.source for cell in cells], seeds, timeout)
    except (RuntimeError, OSError) as error:
        return _unmarked(path.stem, f"grader error: {error}", tasks, None)
    marks = {task.exercise.id: _mark(task, cells, runs) for task in tasks}
    troubles = [f"cell {n}: {run.error}" for n, run in enumerate(runs, 1) if run.fatal]
    troubles += [f"grader error in {id}" for id, mark in marks.items() if mark.points is None]
    if not any(mark.cell for mark in marks.values()):
        troubles.append("no exercise of this assignment found")
    return Result(path.stem, "; ".join(troubles) or "ok", marks, runs)


def _unmarked(student: str, status: str, tasks: Sequence[Task], points: int | None) -> Result:
    mark = Mark(points, Feedback("unanswered", "The notebook was not run."))
    return Result(student, status, {task.exercise.id: mark for task in tasks})


def _code_cells(path: Path, seeds: dict[str, int]) -> list[_Cell]:
    limit(path.stat().st_size, MAX_NOTEBOOK_BYTES, "a notebook", "bytes")
    if not (contents := path.read_bytes()).strip():
        raise GraphoidError("the file is empty")
    try:
        code = [c for c in json.loads(contents)["cells"] if c["cell_type"] == "code"]
        found = [("".join(c["source"]), c.get("metadata", {})) for c in code]
        return [_as_cell(source, metadata, seeds) for source, metadata in found]
    except (ValueError, RecursionError):
        raise GraphoidError("the file is cut short, or is not a notebook") from None
    except (LookupError, TypeError, AttributeError):
        raise GraphoidError("the file is JSON, but not a notebook") from None


def _as_cell(source: str, metadata: dict[str, str], seeds: dict[str, int]) -> _Cell:
    marked = re.search(rf"^{ANSWER_MARK}(\S+)", source, re.MULTILINE)
    tagged = metadata.get("exercise") if "answer" in metadata.get("tags", ()) else None
    exercise = marked[1] if marked else tagged
    if exercise in seeds and not re.search(r"^[^#\n]*\bcheck\(", source, re.MULTILINE):
        source += "\n" + check_line(exercise, seeds[exercise])
    return _Cell(source, exercise)


def _mark(task: Task, cells: Sequence[_Cell], runs: Sequence[CellRun]) -> Mark:
    """Judge the last answer from the exercise's own cell, or failing that, from any other."""
    id = task.exercise.id
    own = [run for cell, run in zip(cells, runs, strict=True) if cell.answers == id]
    for run in reversed([*runs, *own]):
        if (submission := run.answers.get(id, BLANK)) != BLANK:
            try:
                feedback = assess(task.exercise, task.exercise.problem(task.seed), submission)
            except Exception as error:  # whatever a checker raises is our fault
                message = f"The checker failed ({error!r}), so this must be marked by hand."
                return Mark(None, Feedback("invalid", message), run)
            return Mark(task.points if feedback else 0, feedback, run)
    related = own or [run for run in runs if id in run.source]
    if failed := [run for run in related if run.error]:
        return Mark(0, Feedback("incorrect", f"The cell failed: {failed[-1].error}"), failed[-1])
    return Mark(0, Feedback("unanswered"), related[-1] if related else None)
