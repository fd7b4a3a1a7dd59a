"""A whole class: rosters, platforms' downloads, late work, interruptions and edited results."""

import json
import re
import shlex
import shutil
import zipfile

import pytest
from classroom import graphoid, rows
from support import DATA, ROOT

from graphoid.course import assignment, grading, submissions


@pytest.fixture(scope="module")
def hw(tmp_path_factory):
    folder = tmp_path_factory.mktemp("personal") / "hw"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("secrets.token_hex", lambda size: "5ec2e7" * 5)
        graphoid("assign", "dags.moral=2", "--roster", DATA / "canvas.csv", "--out", folder)
    return folder


def solved(hw, student):
    return (hw / "solutions" / f"{student}.ipynb").read_bytes()


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return path


def test_each_student_has_their_own_instance_and_the_secret_stays_home(hw):
    personal = assignment.read(hw)
    assert len({personal.seeds(s.id)["dags.moral"] for s in personal.students}) == 3
    assert not any(personal.secret in path.read_text("utf-8") for path in hw.rglob("*.ipynb"))


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        ("1002.ipynb", "1002"),
        ("studentbeta_LATE_1002_555_1001.ipynb", "1002"),
        ("all/Bêta Student_1003_assignsubmission_file_/1001.ipynb", "1002"),
        ("Homework_1002_attempt_2026-10-01_1001.ipynb", "1002"),
        ("beta/work (1).ipynb", "1002"),
        ("1002 (1).ipynb.txt", "1002"),
        ("final version.ipynb", "1003"),
        ("notes.pdf", None),
    ],
)
def test_whose_file_is_it(hw, tmp_path, name, owner):
    personal = assignment.read(hw)
    personal.students[1].columns["Full name"] = "Bêta Student"
    download = zipped(tmp_path / "d.zip", {name: solved(hw, 1003), "1001.ipynb": b""})
    with submissions.listing(download, tmp_path / "out") as files:
        owned, strays = submissions.by_student(files, personal)
    assert [*(set(owned) - {"1001"}), *[None] * len(strays)] == [owner]


def test_a_download_with_everything_in_it(hw, tmp_path, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_BYTES", 100_000)
    files = {
        "studentalpha_1001_1_first.ipynb": (hw / "release/1001.ipynb").read_bytes(),
        "studentalpha_1001_2_second.ipynb": solved(hw, 1001),
        "studentalpha_1001_3_bomb.ipynb": b" " * 10**7,
        "../../studentbeta_1002_4_copied.ipynb": solved(hw, 1001),
        "=stranger.ipynb": b"{}",
        "__MACOSX/._x.ipynb": b"",
    }
    download, out = zipped(tmp_path / "d.zip", files), tmp_path / "a/b/out"
    assert graphoid("grade", hw, download, "--out", out) == 0
    found = {student: (row["score"], row["status"]) for student, row in rows(out).items()}
    assert found["1001"][0] == "2" and "submitted 3 notebooks" in found["1001"][1]
    assert "not counted" in found["1001 (file 2)"][1] and "MB" in found["1001 (file 3)"][1]
    assert found["1002"] == ("0", "ok") and found["1003"] == ("0", "missing")
    assert found["'=stranger.ipynb"][0] == "" and len(found) == 6
    assert [*rows(out, "gradebook.csv")["Student, Alpha"].items()][1:] == [
        *[("ID", "1001"), ("SIS User ID", "S-1"), ("SIS Login ID", "alpha")],
        *[("Section", "Stats"), ("hw", "2")],
    ]
    assert not [*tmp_path.rglob("*.ipynb")]


def test_resuming_late_work_and_edits(hw, tmp_path, monkeypatch, capsys):
    hw, out, runs = shutil.copytree(hw, tmp_path / "hw"), tmp_path / "out", []
    real = grading.Grader.grade

    def counted(self, contents, seeds):
        runs.append(seeds)
        if len(runs) == 2:
            raise KeyboardInterrupt
        return real(self, contents, seeds)

    monkeypatch.setattr(grading.Grader, "grade", counted)
    download = zipped(tmp_path / "d.zip", {f"{s}.ipynb": solved(hw, s) for s in (1001, 1002)})
    command = ["grade", hw, download, "--out", out, "--jobs", 1]
    assert graphoid(*command) == 130
    assert graphoid(*command) == graphoid(*command) == 0 and len(runs) == 3

    untouched = (out / "feedback/1002.html").stat().st_mtime_ns
    for name in ("grades.csv", "feedback/1001.html"):
        (out / name).write_text("my edits")
    assert graphoid("grade", hw, hw / "solutions/1003.ipynb", "--out", out) == 0 and len(runs) == 4
    assert [row["score"] for row in rows(out, "grades.new.csv").values()] == ["2", "2", "2"]
    assert (
        (out / "grades.csv").read_text() == (out / "feedback/1001.html").read_text() == "my edits"
    )
    assert "grades.new.csv" in capsys.readouterr().out
    assert (out / "feedback/1002.html").stat().st_mtime_ns == untouched

    data = json.loads((hw / "assignment.json").read_bytes())
    data["exercises"][0]["points"] = 2.5
    (hw / "assignment.json").write_text(json.dumps(data))
    assert graphoid(*command) == 0 and len(runs) == 4
    assert rows(out, "grades.new.csv")["1003"]["score"] == "2.5"


def test_the_commands_of_the_guide(tmp_path, monkeypatch):
    guide = (ROOT / "book/guides/instructors.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    shutil.copy(DATA / "moodle.csv", "roster.csv")
    (tmp_path / "mine.py").write_text(re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1])
    assign, grade, late, own = (shlex.split(c) for c in re.findall("^graphoid (.*)", guide, re.M))
    assert graphoid(*assign) == 0
    names = {"Alpha Student_51_assignsubmission_file_/hw.ipynb": 1001, "1002.ipynb": 1002}
    zipped("submissions.zip", {name: solved(tmp_path / "hw1", s) for name, s in names.items()})
    assert graphoid(*grade) == 0
    (tmp_path / "late").mkdir()
    shutil.copy("hw1/solutions/1003.ipynb", "late/sorry.ipynb")
    assert graphoid(*late) == 0
    assert [row["hw1"] for row in rows(tmp_path / "grades1", "gradebook.csv").values()] == [
        "10"
    ] * 3
    assert graphoid(*own) == graphoid("grade", "hw2", "hw2/solutions", "--out", "grades2") == 0
    assert rows(tmp_path / "grades2")["1001"]["score"] == "0.5"
    assert "neighbors" not in (tmp_path / "hw2/release/1001.ipynb").read_text(encoding="utf-8")
