"""Marks for one notebook. Its code runs in a kernel, and only JSON answers reach the judge."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from graphoid.course.child import START_SECONDS, Child, CutOffError
from graphoid.course.kernel import CellRun, Kernels
from graphoid.course.notebooks import Cell, code_cells
from graphoid.errors import GraphoidError
from graphoid.exercises.checking import Feedback

OURS = "grader error"
"""The outcome of an exercise, and the start of a status, when the fault is not the student's."""
_LEAST_SECONDS_TO_JUDGE = 15


class Mark(NamedTuple):
    """How one exercise went, the feedback as text and as HTML, and the number of the cell."""

    outcome: str
    message: str
    html: str
    cell: int | None = None


class Result(NamedTuple):
    """The marks by exercise id, what went wrong, and each cell's code with its output."""

    marks: dict[str, Mark]
    troubles: list[str]
    cells: Sequence[Sequence[str]] = ()


def _mark(outcome: str, message: str, cell: int | None = None) -> Mark:
    shown = Feedback("deferred" if outcome == OURS else outcome, message)  # type: ignore[arg-type]
    return Mark(outcome, message, shown._repr_html_(), cell)


def not_run(ids: Sequence[str], trouble: str, outcome: str = "unanswered") -> Result:
    """The result when there is no notebook to run."""
    return Result(dict.fromkeys(ids, _mark(outcome, "No notebook was run.")), [trouble])


class Grader:
    """Grades one notebook at a time, and keeps its judge between them."""

    def __init__(self, homework: Path, kernels: Kernels) -> None:
        self._homework, self._kernels = homework, kernels
        self._judge: Child | None = None

    def close(self) -> None:
        """End the judge's process."""
        if self._judge:
            self._judge.close()
        self._judge = None

    def _ask(self, *request: object, seconds: float = START_SECONDS) -> Any:
        try:
            if not self._judge:
                self._judge = Child("graphoid.course.judge", self._kernels.stop)
                self._judge.ask(str(self._homework), START_SECONDS)
            reply = self._judge.ask(request, seconds)
        except CutOffError:
            self.close()
            raise
        if "failure" in reply:
            raise RuntimeError(f"the checker raised {reply['failure']}")
        return reply["result"]

    def grade(self, contents: bytes, seeds: Mapping[str, int]) -> Result:
        """Run a notebook and mark its answers to these instances."""
        try:
            cells = code_cells(contents, seeds)
        except GraphoidError as error:
            return not_run([*seeds], f"unreadable: {error}")
        try:
            cases = {id: self._ask("cases", id, seed, None) for id, seed in seeds.items()}
            runs = self._kernels.run([cell.source for cell in cells], cases)
        except (CutOffError, RuntimeError, OSError) as error:
            return not_run([*seeds], f"{OURS}: could not start ({error})", OURS)
        troubles = [f"cell {n}: {run.error}" for n, run in enumerate(runs, 1) if run.fatal]
        marks = {id: self._judged(id, seed, cells, runs, troubles) for id, seed in seeds.items()}
        if all(mark.cell is None for mark in marks.values()):
            troubles.append("no exercise of this assignment found")
        return Result(marks, troubles, [(run.source, run.output + run.error) for run in runs])

    def _judged(
        self,
        id: str,
        seed: int,
        cells: Sequence[Cell],
        runs: Sequence[CellRun],
        troubles: list[str],
    ) -> Mark:
        """Judge the last answer from the exercise's own cell, or failing that, from any other."""
        own = [n for n, cell in enumerate(cells) if cell.answers == id]
        if not (answered := [n for n in [*range(len(runs)), *own] if id in runs[n].answers]):
            related = own or [n for n, cell in enumerate(cells) if id in cell.source]
            if failed := [n for n in related if runs[n].error]:
                return _mark("incorrect", f"The cell failed: {runs[failed[-1]].error}", failed[-1])
            return _mark("unanswered", "", related[-1] if related else None)
        n, seconds = answered[-1], max(self._kernels.timeout, _LEAST_SECONDS_TO_JUDGE)
        try:
            try:
                verdict = self._ask("assess", id, seed, runs[n].answers[id], seconds=seconds)
                return Mark(*verdict)._replace(cell=n)
            except CutOffError:
                # The answer is to blame only if the checker copes with the solution.
                if self._ask("solve", id, seed, None, seconds=seconds):
                    raise RuntimeError("the checker rejects its own solution") from None
        except (CutOffError, RuntimeError) as error:
            troubles.append(f"{OURS} in {id}: {error}")
            return _mark(OURS, "Our checker failed, so your instructor will mark this.", n)
        troubles.append(f"the answer to {id} was too slow or too large to check")
        return _mark("invalid", "Checking it took too much time or memory.", n)
