"""Grading a folder of submissions."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from graphoid.course import assignment, reports
from graphoid.course.grading import Result, grade
from graphoid.errors import GraphoidError


def grade_all(
    homework: Path, submissions: Path, out: Path, *, timeout: float, jobs: int
) -> Iterator[Result]:
    """Grade every notebook, yielding each result once its page is written; then write the table."""
    tasks = assignment.read(homework)
    paths = _notebooks(submissions)
    folder = reports.Folder(out)
    for name in ["grades.csv", *(f"feedback/{path.stem}.html" for path in paths)]:
        folder.require_unedited(name)
    rows = []
    pool = ThreadPoolExecutor(jobs)
    try:
        for result in pool.map(lambda path: grade(path, tasks, timeout), paths):
            folder.write(f"feedback/{result.student}.html", reports.feedback_page(result, tasks))
            rows.append(reports.grade_row(result, tasks))
            yield result
    finally:
        pool.shutdown(cancel_futures=True)
    folder.write("grades.csv", reports.grades_csv(rows))


def _notebooks(submissions: Path) -> list[Path]:
    if not submissions.is_dir():
        raise GraphoidError(f"{submissions} is not a folder")
    found: dict[str, Path] = {}
    for path in sorted(submissions.rglob("*")):
        hidden = any(part.startswith(".") for part in path.relative_to(submissions).parts)
        if hidden or path.suffix.lower() != ".ipynb":
            continue
        if (twin := found.setdefault(path.stem.casefold(), path)) != path:
            raise GraphoidError(f"{twin} and {path} name the same student; rename one")
    if not found:
        raise GraphoidError(f"{submissions} holds no .ipynb file")
    return list(found.values())
