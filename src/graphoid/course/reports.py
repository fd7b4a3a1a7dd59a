"""What grading leaves behind: grades.csv and one feedback page per student."""

import csv
import io
import json
from collections.abc import Sequence
from hashlib import sha256
from html import escape
from pathlib import Path

from graphoid.course.assignment import Task
from graphoid.course.grading import Result
from graphoid.course.kernel import CellRun
from graphoid.errors import GraphoidError

_STYLE = (
    "body{font:16px/1.5 sans-serif;max-width:48em;margin:2em auto;padding:0 1em;color:#1c2430}"
    "pre{background:#f3f4f6;padding:.7em;white-space:pre-wrap;overflow-wrap:anywhere}"
    "h2{font-size:1.1em;margin-top:2em}svg{max-width:100%;height:auto}"
)


class Folder:
    """A folder of results that remembers what it wrote, and will replace nothing else."""

    def __init__(self, path: Path) -> None:
        self.path, self._ledger = path, path / ".written.json"
        self._written = json.loads(self._ledger.read_bytes()) if self._ledger.exists() else {}

    def require_unedited(self, name: str) -> None:
        """Refuse to go on if writing this file would lose someone's work."""
        file = self.path / name
        if file.exists() and sha256(file.read_bytes()).hexdigest() != self._written.get(name):
            raise GraphoidError(
                f"{file} was edited or made by something else; move it, or choose another --out"
            )

    def write(self, name: str, contents: bytes) -> None:
        """Write a file of results."""
        self.require_unedited(name)
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_bytes(contents)
        self._written[name] = sha256(contents).hexdigest()
        self._ledger.write_text(json.dumps(self._written))


def grade_row(result: Result, tasks: Sequence[Task]) -> dict[str, object]:
    """One line of grades.csv."""
    return {
        "student": _as_text(result.student),
        "score": result.score,
        "max_score": sum(task.points for task in tasks),
        "status": result.status,
        **{id: mark.points for id, mark in result.marks.items()},
    }


def _as_text(name: str) -> str:
    """Keep a spreadsheet from reading a name as a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name


def grades_csv(rows: Sequence[dict[str, object]]) -> bytes:
    """The table of marks."""
    table = io.StringIO()
    writer = csv.DictWriter(table, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    text = table.getvalue()
    # Excel needs a byte-order mark to read accents, and scripts are better off without one.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")


def feedback_page(result: Result, tasks: Sequence[Task]) -> bytes:
    """A page that stands alone, with the student's code and our counterexamples."""
    total = f"{_points(result.score)} of {sum(task.points for task in tasks)} points"
    body = [f"<h1>{escape(result.student)}: {total}</h1>"]
    if result.status != "ok":
        body.append(f"<p>{escape(result.status)}</p>")
    for number, task in enumerate(tasks, 1):
        mark = result.marks[task.exercise.id]
        score = f"{_points(mark.points)} of {task.points}"
        body.append(f"<h2>Problem {number}: {escape(task.exercise.title)} ({score})</h2>")
        if mark.cell:
            body.append(f"<pre>{escape(mark.cell.source)}</pre>")
        body.append(mark.feedback._repr_html_())
    if result.cells:
        cells = "".join(_cell_html(n, cell) for n, cell in enumerate(result.cells, 1))
        body.append(
            f"<h2>Your notebook as it ran</h2><details><summary>Show</summary>{cells}</details>"
        )
    head = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>Feedback for {escape(result.student)}</title><style>{_STYLE}</style>"
    )
    return "\n".join([head, *body, "</html>"]).encode(errors="replace")


def _points(points: int | None) -> str:
    return "?" if points is None else str(points)


def _cell_html(number: int, cell: CellRun) -> str:
    output = (cell.output + cell.error).strip()
    shown = f"<pre><samp>{escape(output)}</samp></pre>" if output else ""
    return f"<h3>Cell {number}</h3><pre>{escape(cell.source)}</pre>{shown}"
