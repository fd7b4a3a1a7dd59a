"""Exercises as notebook cells, for the book and for assignments alike."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Any

import nbformat
from nbformat import NotebookNode

from graphoid.exercises import Exercise

ANSWER_MARK = "# Answer to "
"""Begins an answer cell, so that the grader knows it even when its metadata is gone."""


def cell(kind: str, source: str, *tags: str, exercise: str | None = None) -> NotebookNode:
    """A "markdown" cell, or a "code" cell that has not been run."""
    metadata: dict[str, Any] = {"tags": list(tags)} if tags else {}
    if exercise:
        metadata["exercise"] = exercise
    unrun: dict[str, Any] = {"execution_count": None, "outputs": []} if kind == "code" else {}
    node: NotebookNode = nbformat.from_dict(
        {"cell_type": kind, "metadata": metadata, "source": source.strip(), **unrun}
    )
    return node


def notebook(cells: Iterable[NotebookNode]) -> NotebookNode:
    """A notebook whose cell ids depend only on its text, so that rewriting it changes nothing."""
    by_id: dict[str, NotebookNode] = {}
    for node in cells:
        name = node.source
        while (name := sha256(name.encode()).hexdigest()[:8]) in by_id:
            pass
        node.id, by_id[name] = name, node
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    }
    document: NotebookNode = nbformat.v4.new_notebook(cells=[*by_id.values()], metadata=metadata)
    return document


def to_bytes(document: NotebookNode) -> bytes:
    """The contents of an .ipynb file."""
    return f"{nbformat.writes(document)}\n".encode()


def check_line(exercise: str, seed: int | None) -> str:
    """The line that ends an answer cell."""
    return f'gd.check("{exercise}", answer{f", seed={seed}" if seed != 0 else ""})'


def question_cells(exercise: Exercise, seed: int, heading: str) -> list[NotebookNode]:
    """The question with its folded hint, and the code that sets it up."""
    problem = exercise.problem(seed)
    title = f"{heading}: {exercise.title} {'★' * exercise.stars}".strip()
    text = f"{title}\n\n{problem.question}\n\n{_folded('Hint', problem.hint)}"
    setup = [cell("code", problem.setup, exercise=exercise.id)] if problem.setup else []
    return [cell("markdown", text, exercise=exercise.id), *setup]


def answer_cell(exercise: Exercise, seed: int | None, code: str, *tags: str) -> NotebookNode:
    """Code that sets `answer`, followed by its check."""
    source = f"{ANSWER_MARK}{exercise.id}\n{code}\n\n{check_line(exercise.id, seed)}"
    return cell("code", source, *tags, exercise=exercise.id)


def explanation_cell(exercise: Exercise, seed: int) -> NotebookNode:
    """The written solution, folded."""
    text = _folded("Why it works", exercise.problem(seed).explanation)
    return cell("markdown", text, "solution", exercise=exercise.id)


def book_cells(exercise: Exercise, heading: str) -> list[NotebookNode]:
    """An exercise as a chapter prints it, with its solution folded."""
    problem = exercise.problem()
    solution = answer_cell(exercise, 0, problem.solution, "solution", "hide-cell")
    solution.metadata["mystnb"] = {
        "code_prompt_show": "Solution",
        "code_prompt_hide": "Hide the solution",
    }
    return [
        *question_cells(exercise, 0, heading),
        answer_cell(exercise, 0, problem.blank, "answer", "remove-output"),
        solution,
        explanation_cell(exercise, 0),
    ]


def _folded(summary: str, text: str) -> str:
    return f"<details>\n<summary>{summary}</summary>\n\n{text}\n\n</details>"
