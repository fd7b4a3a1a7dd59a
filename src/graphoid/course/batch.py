"""Grading a class. Each notebook's result is stored as it comes, so no work is ever repeated."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from queue import SimpleQueue
from threading import Event

from graphoid.course import assignment, reports, sandbox, submissions
from graphoid.course.files import Folder, file_name, write_whole
from graphoid.course.grading import OURS, Grader, Mark, Result, not_run
from graphoid.course.kernel import Kernels
from graphoid.course.submissions import File
from graphoid.errors import GraphoidError


class Class:
    """An assignment, and the folder of its results."""

    def __init__(self, homework: Path, out: Path) -> None:
        self.homework, self.assignment = homework.resolve(), assignment.read(homework)
        self.folder = Folder(out)
        self.tasks = self.assignment.tasks
        self.ids = [task.exercise.id for task in self.tasks]
        # Points may change between runs. What was asked may not.
        asked = [[t.exercise.id, t.seed] for t in self.tasks], self.assignment.code("")
        self._index = self.folder.private / "submissions.json"
        self._asked = json.dumps(asked)
        self.record: dict[str, dict[str, str]] = {}
        """For each student, the key of the result of each of their files."""
        if self._index.exists():
            earlier, self.record = json.loads(self._index.read_bytes())
            if earlier != self._asked:
                raise GraphoidError(f"{out} holds the results of another assignment")

    def grade(
        self, source: Path, *, timeout: float, jobs: int, confined: bool, say: Callable[[str], None]
    ) -> None:
        """Grade what is new in a folder or a zip, and write the reports for everyone so far."""
        with submissions.listing(source, self.folder.path) as files:
            owned, strays = submissions.by_student(files, self.assignment)
            private = [self.homework, source, self.folder.path]
            kernels = Kernels(sandbox.prefix(private) if confined else [], timeout, Event())
            graders: SimpleQueue[Grader] = SimpleQueue()
            for _ in range(jobs):
                graders.put(Grader(self.homework, kernels))
            pool = ThreadPoolExecutor(jobs)
            try:
                waiting = {
                    pool.submit(self._keys, student, own, graders, timeout): student
                    for student, own in owned.items()
                }
                for done, future in enumerate(as_completed(waiting), 1):
                    self.record[student := waiting[future]] = future.result()
                    write_whole(self._index, json.dumps([self._asked, self.record]).encode())
                    row, *_ = self._rows(student)
                    total = reports.number(reports.score(row.marks, self.tasks), "?")
                    say(f"[{done}/{len(waiting)}] {student}: {total} ({row.status})")
            finally:
                kernels.stop.set()
                pool.shutdown(cancel_futures=True)
                while not graders.empty():
                    graders.get().close()
        self._write_tables(strays)

    def _keys(
        self, student: str, files: list[File], graders: "SimpleQueue[Grader]", timeout: float
    ) -> dict[str, str]:
        """Grade each file unless its result is stored, and say under which key that is."""
        keys, seeds = {}, self.assignment.seeds(student)
        code = [task.file.read_bytes() for task in self.tasks if task.file]
        for file in files:
            try:
                if not file.is_notebook:
                    raise GraphoidError(f"{file.path.name} is not a notebook")
                contents, result = file.read(), None
            except GraphoidError as error:
                contents, result = str(error).encode(), not_run(self.ids, f"unreadable: {error}")
            key = sha256(
                repr([student, seeds, code, version("graphoid")]).encode() + contents
            ).hexdigest()
            keys[f"{file.path}{' (again)' * (str(file.path) in keys)}"] = key
            if self._is_current(key, timeout):
                continue
            if result is None:
                grader = graders.get()
                try:
                    result = grader.grade(contents, seeds)
                finally:
                    graders.put(grader)
            write_whole(self._stored(key), json.dumps([timeout, *result]).encode())
        return keys

    def _stored(self, key: str) -> Path:
        return self.folder.private / f"{key}.json"

    def _is_current(self, key: str, timeout: float) -> bool:
        """A result stands, unless we were at fault or more time might change it."""
        if not self._stored(key).exists():
            return False
        allowed, _, troubles, _ = json.loads(self._stored(key).read_bytes())
        return not any(OURS in t or timeout != allowed for t in troubles)

    def _load(self, key: str) -> Result:
        _, marks, troubles, cells = json.loads(self._stored(key).read_bytes())
        return Result({id: Mark(*mark) for id, mark in marks.items()}, troubles, cells)

    def _rows(self, student: str) -> list[reports.Row]:
        """A row and a page for each of a student's files. The best one counts."""
        results = {name: self._load(key) for name, key in self.record[student].items()}
        names = sorted(results, key=lambda n: -(reports.score(results[n].marks, self.tasks) or 0))
        rows = []
        for position, name in enumerate(names):
            label, result = (
                f"{student} (file {position + 1})" if position else student,
                results[name],
            )
            extra = (
                f"extra submission {name}, not counted"
                if position
                else f"submitted {len(names)} notebooks, of which {name} scores best"
            )
            status = "; ".join([extra] * (len(names) > 1) + result.troubles) or "ok"
            page = reports.feedback_page(student, result, self.tasks)
            self.folder.write(f"feedback/{file_name(label)}.html", page)
            brief = {id: Mark(m.outcome, m.message[:300], "") for id, m in result.marks.items()}
            rows.append(reports.Row(label, status, brief, counts=not position))
        return rows

    def _all_rows(self, strays: list[File]) -> Iterator[reports.Row]:
        for student in [s.id for s in self.assignment.students] or sorted(self.record):
            if student in self.record:
                yield from self._rows(student)
            else:
                yield reports.Row(student, "missing", not_run(self.ids, "").marks)
        for file in strays:
            unmarked = not_run(self.ids, "", OURS).marks
            status = "not on the roster: rename the file to the student's id"
            yield reports.Row(str(file.path), status, unmarked, counts=False)

    def _write_tables(self, strays: list[File]) -> None:
        rows = [*self._all_rows(strays)]
        self.folder.write("grades.csv", reports.grades_csv(rows, self.tasks))
        self.folder.write("summary.html", reports.summary_page(rows, self.tasks))
        if self.assignment.students:
            table = reports.gradebook_csv(rows, self.assignment, self.homework.name)
            self.folder.write("gradebook.csv", table)
