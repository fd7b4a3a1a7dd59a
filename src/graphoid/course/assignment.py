"""An assignment: which instance of which exercise each student gets, and what it is worth."""

import hmac
import json
import re
import runpy
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from graphoid.course.roster import Student
from graphoid.errors import GraphoidError
from graphoid.exercises import Exercise, catalog

FORMAT = 1
COLUMNS = ("student", "score", "max_score", "status")


class Task(NamedTuple):
    """An exercise, and what it is worth. A `seed` of None gives each student their own instance.

    `file` is the instructor's Python file that defines it, or None for the book's.
    """

    exercise: Exercise
    seed: int | None
    points: float
    file: Path | None = None


@dataclass(frozen=True)
class Assignment:
    """The tasks, and for a personal assignment its roster and its secret."""

    tasks: Sequence[Task]
    students: Sequence[Student] = ()
    secret: str = ""

    def _digest(self, *words: str) -> str:
        return hmac.new(self.secret.encode(), json.dumps(words).encode(), "sha256").hexdigest()

    def seeds(self, student: str) -> dict[str, int]:
        """The instance of each exercise that a student gets."""
        return {
            (id := task.exercise.id): (
                int(self._digest(student, id)[:12], 16) if task.seed is None else task.seed
            )
            for task in self.tasks
        }

    def code(self, student: str) -> str:
        """A mark in a student's notebook, which identifies it if its file's name does not."""
        return f"graphoid-{self._digest(student)[:16]}"

    def to_json(self) -> bytes:
        """The contents of assignment.json. Instructors' files are expected in `exercises`."""
        entries = [
            {"id": t.exercise.id, "seed": t.seed, "points": t.points}
            | ({"file": t.file.name} if t.file else {})
            for t in self.tasks
        ]
        data: dict[str, Any] = {"format": FORMAT, "exercises": entries}
        if self.students:
            data |= {"secret": self.secret, "students": [s._asdict() for s in self.students]}
        return json.dumps(data, indent=2, ensure_ascii=False).encode()


def choose(names: Iterable[str], students: Sequence[Student], seed: int | None) -> Assignment:
    """Tasks for chapter numbers, exercise ids and Python files, each with an optional "=POINTS"."""
    if seed is None and not students:
        seed = 1 + secrets.randbelow(999_999)
    tasks: dict[str, Task] = {}
    for text in names:
        name, points = (
            text.rsplit("=", 1) if "=" in text and not text.endswith(".py") else (text, "1")
        )
        if not re.fullmatch(r"[0-9]{1,6}(\.[0-9]{1,3})?", points):
            raise GraphoidError(f"in {text!r}, the points should be a number such as 2 or 0.5")
        file = Path(name).resolve() if name.endswith(".py") else None
        if file:
            found = [*_defined_in(file).values()]
        else:
            found = catalog.of_chapter(int(name)) if name.isdecimal() else [catalog.find(name)]
        for exercise in found:
            worth = float(points) if "." in points else int(points)
            task = Task(exercise, seed if exercise.varies else 0, worth, file)
            if tasks.get(exercise.id, task).file != file:
                raise GraphoidError(f"two files define the exercise {exercise.id}")
            tasks[exercise.id] = task
    files = {task.file for task in tasks.values() if task.file}
    if len({file.name.casefold() for file in files}) < len(files):
        raise GraphoidError("two files of exercises have the same name; rename one")
    return Assignment([*tasks.values()], students, secrets.token_hex(16) if students else "")


@cache
def _defined_in(file: Path) -> dict[str, Exercise]:
    """Run an instructor's file, which is trusted as they are."""
    try:
        values = runpy.run_path(str(file)).values()
    except Exception as error:  # their code may fail in any way
        raise GraphoidError(f"{file} failed with {type(error).__name__}: {error}") from None
    found: dict[str, Exercise] = {}
    for exercise in (value for value in values if isinstance(value, Exercise)):
        topic, dot, _ = exercise.id.partition(".")
        if (
            not (dot and re.fullmatch(r"\w[\w.-]*", exercise.id))
            or topic in catalog.TOPICS.values()
        ):
            raise GraphoidError(f"in {file}, the id {exercise.id!r} should look like 'mine.edges'")
        if found.setdefault(exercise.id, exercise) is not exercise:
            raise GraphoidError(f"{file} has two exercises with the id {exercise.id}")
    if not found:
        raise GraphoidError(f"{file} defines no Exercise")
    return found


def read(folder: Path) -> Assignment:
    """The assignment in a folder that `assign` made."""
    path = folder / "assignment.json"
    if not path.is_file():
        raise GraphoidError(f"{folder} has no assignment.json; give the folder that assign made")
    try:
        data = json.loads(path.read_bytes())
    except ValueError as error:
        raise GraphoidError(f"{path} is not valid JSON: {error}") from None
    match data:
        case {"format": 1, "exercises": [_, *_] as entries}:
            tasks = [_task(entry, path) for entry in entries]
            students = [_student(entry, path) for entry in data.get("students", [])]
            if not data.get("secret") and (students or any(task.seed is None for task in tasks)):
                raise GraphoidError(f"{path} has lost its secret")
            return Assignment(tasks, students, data.get("secret", ""))
        case {"format": int(version)} if version > FORMAT:
            raise GraphoidError(f"{path} has format {version}; upgrade graphoid to read it")
    raise GraphoidError(f"{path} does not list the exercises of an assignment")


def _task(entry: object, path: Path) -> Task:
    match entry:
        case {
            "id": str(id),
            "seed": int() | None as seed,
            "points": int() | float() as points,
            **rest,
        } if 0 <= points < 1e7:
            if "file" not in rest:
                return Task(catalog.find(id), seed, points)
            file = (path.parent / "exercises" / str(rest["file"])).resolve()
            if id in _defined_in(file):
                return Task(_defined_in(file)[id], seed, points, file)
            raise GraphoidError(f"{file} no longer defines the exercise {id}")
    raise GraphoidError(f"in {path}, {entry} needs an id, a seed and a number of points")


def _student(entry: object, path: Path) -> Student:
    match entry:
        case {"id": str(id), "columns": dict(columns)}:
            return Student(id, columns)
    raise GraphoidError(f"in {path}, the student {entry} needs an id and columns")
