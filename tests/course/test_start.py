import nbformat

from graphoid.cli import main
from graphoid.exercises import catalog


def test_start_gives_questions_without_solutions_and_keeps_work(tmp_path):
    assert main(["start", str(tmp_path), "--no-open"]) == 0
    first, second, _, third, *_ = sorted(tmp_path.iterdir())
    notebook = nbformat.read(third, as_version=4)
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells)
    for exercise in catalog.of_chapter(3):
        problem = exercise.problem()
        assert problem.question in text
        assert problem.solution not in text and problem.explanation not in text
    assert sum("answer" in cell.metadata.get("tags", []) for cell in notebook.cells) == 8
    assert not any(cell.get("outputs") for cell in notebook.cells)

    first.write_text("my work")
    second.unlink()
    assert main(["start", str(tmp_path), "--no-open"]) == 0
    assert first.read_text() == "my work" and second.exists()
