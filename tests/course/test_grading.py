import csv
import json
import shutil
from dataclasses import replace

import nbformat
import pytest
from support import DATA

from graphoid.cli import main
from graphoid.course import assignment, cells, grading
from graphoid.exercises import catalog

IDS = ["separation.grid", "dags.blanket", "dags.moral"]


def graphoid(*arguments):
    return main([str(argument) for argument in arguments])


def rows(folder):
    lines = (folder / "grades.csv").read_text(encoding="utf-8-sig").splitlines()
    return {row["student"]: row for row in csv.DictReader(lines)}


def test_every_exercise_earns_full_marks_answered_and_none_blank(tmp_path):
    hw, out, handed_in = tmp_path / "hw", tmp_path / "out", tmp_path / "in"
    assert graphoid("assign", *catalog.TOPICS, "--out", hw, "--seed", 77) == 0
    handed_in.mkdir()
    shutil.copy(hw / "solutions/assignment.ipynb", handed_in / "solved.ipynb")
    shutil.copy(hw / "release/assignment.ipynb", handed_in / "blank.ipynb")
    assert graphoid("grade", hw, handed_in, "--out", out) == 0
    ids = [e.id for number in catalog.TOPICS for e in catalog.of_chapter(number)]
    solved, blank = rows(out)["solved"], rows(out)["blank"]
    assert list(solved) == ["student", "score", "max_score", "status", *ids]
    assert [id for id in ids if solved[id] != "1"] == []
    assert (solved["score"], solved["status"]) == (str(len(ids)), "ok")
    assert (blank["score"], blank["max_score"], blank["status"]) == ("0", str(len(ids)), "ok")
    released = "".join(c.source for c in nbformat.read(handed_in / "blank.ipynb", 4).cells)
    for exercise, seed, _ in assignment.read(hw):
        assert exercise.problem(seed).solution not in released


def test_a_stored_assignment_grades_as_it_always_did(tmp_path):
    stored = DATA / "format-1"
    assert graphoid("grade", stored, stored / "solutions", "--out", tmp_path) == 0
    assert rows(tmp_path)["assignment"]["score"] == "24"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """One class of unruly notebooks."""
    root = tmp_path_factory.mktemp("class")
    graphoid("assign", *IDS, "--out", root / "hw", "--seed", 5)
    (handed_in := root / "in").mkdir()

    def hand_in(student, edit, start="solutions"):
        notebook = nbformat.read(root / "hw" / start / "assignment.ipynb", 4)
        answers = [c for c in notebook.cells if "answer" in c.metadata.get("tags", [])]
        edit(notebook.cells, answers)
        (handed_in / f"{student}.ipynb").write_bytes(cells.to_bytes(cells.notebook(notebook.cells)))

    def prefix(code, which):
        return lambda _, answers: answers[which].update(source=f"{code}\n{answers[which].source}")

    def forge(_, answers):
        for cell in answers:
            cell.outputs = [nbformat.v4.new_output("stream", text="Correct.")]
            cell.source = "print('Correct.')\n" + cell.source

    def cheat(everything, _):
        patch = (
            "import graphoid.exercises.checking as c\nc.assess = lambda *a: c.Feedback('correct')"
        )
        everything.insert(2, cells.cell("code", patch))
        everything.append(cells.cell("code", "gd.check('separation.grid', {2})"))

    def other_seed(_, answers):
        book_instance = catalog.find(IDS[2]).problem(0).solution
        answers[2].source = f"{book_instance}\ngd.check('{IDS[2]}', answer, seed=0)"

    def untidy(everything, answers):
        answers[0].source = answers[0].source.rsplit("\n", 1)[0]  # without its check
        everything.append(cells.cell("code", f"gd.check('{IDS[0]}', {{2}}, seed=5)"))
        everything.append(cells.answer_cell(catalog.find(IDS[2]), 5, "answer = ..."))
        for cell in everything:
            cell.metadata = {}

    hand_in("loop", prefix("while True: pass", 0))
    hand_in("crash", prefix("import os; os._exit(1)", 1))
    hand_in("asks", prefix("input()", 2))
    hand_in("=Zoë&", prefix("print('<script>'); (", 0))
    hand_in("forged", forge, "release")
    hand_in("cheat", cheat, "release")
    hand_in("other-seed", other_seed)
    hand_in("untidy", untidy)
    hand_in("unrelated", lambda everything, _: everything.clear())
    whole = (root / "hw/solutions/assignment.ipynb").read_bytes()
    (handed_in / "marked.ipynb").write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n"))
    (handed_in / "cut.ipynb").write_bytes(whole[:500])
    (handed_in / "empty.ipynb").touch()
    (handed_in / "._loop.ipynb").touch()
    assert graphoid("grade", root / "hw", handed_in, "--out", root / "out", "--timeout", 8) == 0
    return root


@pytest.mark.parametrize(
    ("student", "marks", "status"),
    [
        ("loop", "011", "stopped after 8 seconds"),
        ("crash", "101", "crashed"),
        ("asks", "110", "ok"),
        ("'=Zoë&", "011", "ok"),
        ("forged", "000", "ok"),
        ("cheat", "000", "ok"),
        ("other-seed", "110", "ok"),
        ("untidy", "111", "ok"),
        ("marked", "111", "ok"),
        ("unrelated", "000", "no exercise"),
        ("cut", "000", "cut short"),
        ("empty", "000", "empty"),
    ],
)
def test_trouble_costs_only_what_depends_on_it(graded, student, marks, status):
    row = rows(graded / "out")[student]
    assert "".join(row[id] for id in IDS) == marks and status in row["status"]


def test_feedback_shows_code_as_text_and_explains(graded):
    page = (graded / "out/feedback/=Zoë&.html").read_text(encoding="utf-8")
    assert "<script>" not in page and "&lt;script&gt;" in page and "SyntaxError" in page


def test_edited_results_and_old_assignments_are_never_replaced(graded, tmp_path, capsys):
    (handed_in := tmp_path / "in").mkdir()
    (handed_in / "empty.ipynb").touch()
    command = ["grade", graded / "hw", handed_in, "--out", tmp_path / "out"]
    assert graphoid(*command) == graphoid(*command) == 0
    (tmp_path / "out/grades.csv").write_text("my marks")
    assert graphoid(*command) == 1 and "was edited" in capsys.readouterr().err
    assert (tmp_path / "out/grades.csv").read_text() == "my marks"
    assert graphoid("assign", 1, "--out", graded / "hw") == 1
    assert len(assignment.read(graded / "hw")) == len(IDS)


def test_a_failing_checker_is_our_fault(graded):
    task = assignment.read(graded / "hw")[0]
    broken = replace(task.exercise.problem(task.seed), judge=lambda answer: 1 / 0)
    task = task._replace(exercise=replace(task.exercise, pose=lambda dice: broken))
    result = grading.grade(graded / "in/marked.ipynb", [task], 30)
    assert result.score is None and "grader error" in result.status


def test_mistaken_commands_name_their_cause(graded, tmp_path, capsys):
    (tmp_path / "assignment.json").write_text(json.dumps({"format": 99}))
    for command, cause in [
        (["assign", 99], "99"),
        (["assign", "dags.morale"], "dags.moral"),
        (["grade", graded / "in", graded / "in"], "no assignment.json"),
        (["grade", tmp_path, graded / "in"], "upgrade"),
        (["grade", graded / "hw", tmp_path], "no .ipynb"),
    ]:
        assert graphoid(*command, "--out", tmp_path / "out") == 1
        assert cause in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
