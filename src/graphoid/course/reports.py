"""What grading leaves behind: tables of marks, a page for each student, and one for the class."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import NamedTuple

from graphoid.course.assignment import COLUMNS, Assignment, Task
from graphoid.course.grading import OURS, Mark, Result

_STYLE = (
    "body{font:16px/1.5 sans-serif;max-width:48em;margin:2em auto;padding:0 1em;color:#1c2430}"
    "pre{background:#f3f4f6;padding:.7em;white-space:pre-wrap;overflow-wrap:anywhere}"
    "h2{font-size:1.1em;margin-top:2em}svg{max-width:100%;height:auto}li{overflow-wrap:anywhere}"
)
_OUTCOMES = {
    "correct": ("correct", "#009e73"),
    "incorrect": ("wrong", "#d55e00"),
    "invalid": ("of the wrong kind", "#a87400"),
    "unanswered": ("unanswered", "#8a929e"),
    OURS: ("not marked", "#5b53c6"),
}


class Row(NamedTuple):
    """One line of grades.csv."""

    student: str
    status: str
    marks: Mapping[str, Mark]
    counts: bool = True
    """Whether it is a student's own line, and not an extra submission or a stray file."""


def points(mark: Mark, task: Task) -> float | None:
    """None if the mark is missing through no fault of the student's."""
    return None if mark.outcome == OURS else task.points * (mark.outcome == "correct")


def score(marks: Mapping[str, Mark], tasks: Sequence[Task]) -> float | None:
    """The total, or None while any mark is missing."""
    each = [points(marks[task.exercise.id], task) for task in tasks]
    return None if None in each else sum(filter(None, each))


def number(value: float | None, missing: str = "") -> str:
    """Points without a needless decimal point."""
    return missing if value is None else f"{round(value, 6):.12g}"


def _csv(lines: Iterable[Sequence[str]]) -> bytes:
    table = io.StringIO()
    # A leading apostrophe keeps a spreadsheet from reading text as a formula, also where it
    # would take a semicolon or a tab to begin a new cell.
    safe = (
        [re.sub(r"(^|(?<=[;\t\r\n]))(?=\s*[-=+@])", "'", cell) for cell in line] for line in lines
    )
    csv.writer(table).writerows(safe)
    text = table.getvalue()
    # Excel needs a byte-order mark to read accents, and scripts are better off without one.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "replace")


def grades_csv(rows: Sequence[Row], tasks: Sequence[Task]) -> bytes:
    """Every submission and every student, with a column for each exercise."""
    most = number(sum(task.points for task in tasks))
    lines = (
        [row.student, number(score(row.marks, tasks)), most, row.status]
        + [number(points(row.marks[task.exercise.id], task)) for task in tasks]
        for row in rows
    )
    return _csv([[*COLUMNS, *(task.exercise.id for task in tasks)], *lines])


def gradebook_csv(rows: Sequence[Row], assignment: Assignment, title: str) -> bytes:
    """The roster's own identifying columns and the score, ready for a platform's import."""
    scores = {row.student: number(score(row.marks, assignment.tasks)) for row in rows if row.counts}
    header = [*assignment.students[0].columns]
    lines = ([*(s.columns.get(c, "") for c in header), scores[s.id]] for s in assignment.students)
    return _csv([[*header, title], *lines])


def _page(title: str, body: Iterable[str]) -> bytes:
    head = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{escape(title)}</title><style>{_STYLE}</style><h1>{escape(title)}</h1>"
    )
    return "\n".join([head, *body, "</html>"]).encode(errors="replace")


def _code(source: str, output: str) -> str:
    shown = f"<pre><samp>{escape(output.strip())}</samp></pre>" if output.strip() else ""
    return f"<pre><code>{escape(source)}</code></pre>{shown}"


def feedback_page(student: str, result: Result, tasks: Sequence[Task]) -> bytes:
    """A page that stands alone, with the student's code, its output and our counterexamples."""
    body = [f"<p>{escape(trouble)}</p>" for trouble in result.troubles]
    for position, task in enumerate(tasks, 1):
        mark = result.marks[task.exercise.id]
        earned = f"{number(points(mark, task), '?')} of {number(task.points)}"
        body.append(f"<h2>Problem {position}: {escape(task.exercise.title)} ({earned})</h2>")
        body += [] if mark.cell is None else [_code(result.cells[mark.cell][0], "")]
        body.append(mark.html)
    if result.cells:
        body.append("<h2>Your notebook as it ran</h2><details><summary>Show all cells</summary>")
        body += [f"<h3>Cell {n}</h3>{_code(*cell)}" for n, cell in enumerate(result.cells, 1)]
        body.append("</details>")
    total = f"{number(score(result.marks, tasks), '?')} of {number(sum(t.points for t in tasks))}"
    return _page(f"{student}: {total} points", body)


def summary_page(rows: Sequence[Row], tasks: Sequence[Task]) -> bytes:
    """For the instructor: who needs a look, and each exercise's outcomes and commonest mistakes."""
    handed_in = [row for row in rows if row.counts and row.status != "missing"]
    scores = [s for row in handed_in if (s := score(row.marks, tasks)) is not None]
    mean = f", with a mean score of {sum(scores) / len(scores):.1f}" if scores else ""
    body = [f"<p>{len(handed_in)} handed in{mean}.</p>"]
    for task in tasks:
        marks = [row.marks[task.exercise.id] for row in handed_in]
        body.append(f"<h2>{escape(task.exercise.title)} ({escape(task.exercise.id)})</h2>")
        body.append(_chart(Counter(mark.outcome for mark in marks)))
        # Instances differ in their numbers, so mistakes are told apart by their words.
        alike: dict[str, list[str]] = {}
        for mark in marks:
            if mark.outcome in ("incorrect", "invalid"):
                words = " ".join(re.findall(r"[^\W\d]{2,}\b", mark.message))
                alike.setdefault(words, []).append(mark.message)
        commonest = sorted(alike.values(), key=len, reverse=True)[:3]
        items = (f"<li>{len(same)} like this: {escape(same[0][:300])}</li>" for same in commonest)
        body += [f"<ul>{''.join(items)}</ul>"] * bool(commonest)
    if troubled := [row for row in rows if row.status != "ok"]:
        items = (f"<li>{escape(row.student)}: {escape(row.status)}</li>" for row in troubled)
        body.append(f"<h2>To look at</h2><ul>{''.join(items)}</ul>")
    return _page("Class summary", body)


def _chart(counts: Counter[str]) -> str:
    shown = {key: look for key, look in _OUTCOMES.items() if counts[key] or key != OURS}
    bars = []
    for line, (outcome, (label, color)) in enumerate(shown.items()):
        y, width = 22 * line, 340 * counts[outcome] / max(1, counts.total())
        bars.append(
            f'<text x="132" y="{y + 15}" text-anchor="end">{label}</text>'
            f'<rect x="140" y="{y + 2}" width="{width:.0f}" height="17" fill="{color}"/>'
            f'<text x="{146 + width:.0f}" y="{y + 15}">{counts[outcome]}</text>'
        )
    text = ", ".join(f"{counts[outcome]} {label}" for outcome, (label, _) in shown.items())
    size = f'width="520" height="{22 * len(shown)}" viewBox="0 0 520 {22 * len(shown)}"'
    return f'<svg {size} font-size="14" role="img" aria-label="{text}">{"".join(bars)}</svg>'
