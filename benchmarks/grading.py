"""Time `graphoid grade` beside nbgrader, and print a Markdown table.

    pip install '.[benchmarks]'
    python benchmarks/grading.py

Every student hands in the solved notebook of chapter 3, with their own instances, and the sandbox
is on. nbgrader gets the same cells, with each check as a test cell, and ten students.
"""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import psutil

from graphoid.course import cells

PEER_STUDENTS = 10


def timed(module, *arguments, cwd):
    """Seconds, and the peak memory in MB of the main process and of all processes together."""
    start, peaks = time.perf_counter(), [0, 0]
    command = [sys.executable, "-m", module, *arguments]
    run = psutil.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while run.poll() is None:
        with suppress(psutil.Error):
            sizes = [p.memory_info().rss / 2**20 for p in [run, *run.children(recursive=True)]]
            peaks = [*map(max, peaks, (sizes[0], sum(sizes)))]
        time.sleep(0.2)
    assert run.returncode == 0, command
    return time.perf_counter() - start, *peaks


def ours(folder, students, *options):
    name = f"hw{students}-{len(options)}"
    (folder / "roster").write_text("\n".join(f"s{n:03}" for n in range(students)))
    timed("graphoid", "assign", "3", "--roster", "roster", "--out", name, cwd=folder)
    result = timed(
        "graphoid", "grade", name, f"{name}/solutions", "--out", f"{name}-out", *options, cwd=folder
    )
    assert (folder / f"{name}-out/grades.csv").read_text().count(",8,8,ok,") == students
    return result


def for_nbgrader(path):
    parts = []
    for number, cell in enumerate(nbformat.read(path, 4).cells):
        parts.append(cell)
        if "answer" in cell.metadata.get("tags", []):
            cell.source, check = cell.source.rsplit("\n", 1)
            parts.append(cells.cell("code", f"assert {check}"))
            for part, is_test in zip(parts[-2:], (False, True), strict=True):
                flags = {"grade": is_test, "locked": is_test, "solution": not is_test}
                part.metadata["nbgrader"] = flags | {"points": 1} if is_test else flags
                part.metadata["nbgrader"] |= {
                    "grade_id": f"c{number}{is_test}",
                    "schema_version": 3,
                }
    return cells.to_bytes(cells.notebook(parts))


def theirs(folder, solved):
    notebook = for_nbgrader(solved)
    for place in ["source", *(f"submitted/s{n}" for n in range(PEER_STUDENTS))]:
        (folder / place / "hw").mkdir(parents=True)
        (folder / place / "hw/a.ipynb").write_bytes(notebook)
    timed("nbgrader", "generate_assignment", "hw", cwd=folder)
    result = timed("nbgrader", "autograde", "hw", cwd=folder)
    timed("nbgrader", "export", cwd=folder)
    assert (folder / "grades.csv").read_text().count(",8.0,8.0") == PEER_STUDENTS
    return result


def show(name, students, result):
    seconds, main, everything = result
    each = seconds / students
    print(
        f"| {name} | {students} | {seconds:.0f} | {each:.2f} | {main:.0f} | {everything:.0f} |",
        flush=True,
    )


with TemporaryDirectory() as scratch:
    folder = Path(scratch)
    print("| Grader | Notebooks | Seconds | Each | Main process (MB) | All processes (MB) |")
    print("|---" * 6 + "|")
    show("graphoid", 20, ours(folder, 20))
    show("graphoid", 200, ours(folder, 200))
    show("graphoid, `--jobs 1`", 20, ours(folder, 20, "--jobs", "1"))
    show("nbgrader", PEER_STUDENTS, theirs(folder, folder / "hw20-0/solutions/s000.ipynb"))
