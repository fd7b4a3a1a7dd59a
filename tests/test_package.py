"""The layers, run.py's set-up, and the commands as an installed wheel gives them."""

import csv
import os
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import version

import pytest
from classroom import CONFINE
from importlinter.cli import lint_imports
from packaging.requirements import Requirement
from support import ROOT

import run


def test_layers(monkeypatch):
    monkeypatch.chdir(ROOT)
    assert lint_imports(no_cache=True) == 0


def test_import_is_light():
    heavy = "{'matplotlib', 'pandas', 'scipy', 'sklearn', 'sympy'}"
    code = f"import sys, graphoid; graphoid.UG('a')._repr_svg_(); print({heavy} & {{*sys.modules}})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_pins_satisfy_the_declared_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [line.split(";")[0].strip().split("==") for line in lines if "==" in line]
    extras = [text for name in ("book", "dev") for text in project["optional-dependencies"][name]]
    for wanted in map(Requirement, project["dependencies"] + extras):
        pinned = [number for name, number in pins if name == wanted.name]
        assert pinned and all(number in wanted.specifier for number in pinned), wanted
        assert version(wanted.name) in wanted.specifier


def test_an_old_python_gets_a_plain_message():
    code = "import sys; sys.version_info = (3, 9, 1); import run"
    result = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True)
    assert result.stderr.strip() == "graphoid needs Python 3.11 or later, and this is Python 3.9."


def test_an_interrupted_set_up_starts_afresh_and_a_finished_one_is_kept(tmp_path, monkeypatch):
    calls, statuses = [], iter([0, 1, 0, 0])

    def call(command):
        calls.append(command[2])
        run.PYTHON.touch()
        return next(statuses)

    monkeypatch.setattr(run, "VENV", tmp_path)
    monkeypatch.setattr(run, "PYTHON", tmp_path / "python")
    monkeypatch.setattr(run, "call", call)
    with pytest.raises(SystemExit, match="again"):
        run.set_up()
    run.set_up()
    run.set_up()
    assert calls == ["venv", "pip", "venv", "pip"]


def test_every_command_works_from_a_wheel(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "installed")
    (home := tmp_path / "my cöurse").mkdir()

    def python(*arguments):
        env = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
        done = subprocess.run([sys.executable, *arguments], cwd=home, env=env, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    assert "_book" in python("-c", "from graphoid.course import book; print(book.SOURCES)")
    for command in [
        "book --out site",
        "start work --no-open",
        "assign dags.moral --out hw",
        " ".join(["grade hw hw/solutions --out grades", *CONFINE]),
    ]:
        python("-m", "graphoid", *command.split())
    assert len([*(home / "work").iterdir()]) == len([*(ROOT / "book/chapters").glob("*.ipynb")])
    (row,) = csv.DictReader((home / "grades/grades.csv").read_text().splitlines())
    assert row["score"] == row["max_score"] == "1"
    assert "book/index.html" in (home / "site/index.html").read_text()
    page = (home / "site/book/chapters/03-dag-factorization.html").read_text(encoding="utf-8")
    assert 'id="theorem-3-7"' in page and "02-undirected-graphs.html#theorem-2-6" in page
    assert 'alt="Figure 3.1.' in page and "THEBE" not in page
