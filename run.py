"""Set up .venv and do one job in it. This needs nothing but Python 3.11 or later.

python3 run.py serve [--port N]      build the book and serve it on 127.0.0.1
python3 run.py test [PYTEST ARGS]    run every test, the notebooks included
python3 run.py start DIR             work through the chapters in JupyterLab
python3 run.py lint                  run ruff and mypy
python3 run.py refresh [CHAPTER...]  rewrite the exercises and stored outputs of chapters
"""

# ruff: noqa: RUF005, UP031, UP036
# An old Python must get as far as the message below, so this file keeps to old syntax.
import sys

if sys.version_info < (3, 11):
    sys.exit(
        "graphoid needs Python 3.11 or later, and this is Python %d.%d." % sys.version_info[:2]
    )

import argparse
import hashlib
import os
import socket
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = BIN / ("python.exe" if os.name == "nt" else "python")


def call(command, cwd=ROOT):
    """Run a command to its end. Ctrl-C reaches it too, so it decides when to stop."""
    path = str(BIN) + os.pathsep + os.environ.get("PATH", "")
    with subprocess.Popen(command, cwd=cwd, env=dict(os.environ, PATH=path)) as process:
        while True:
            try:
                return process.wait()
            except KeyboardInterrupt:
                continue


def set_up():
    """Make .venv, unless a finished set-up of these same requirements is there."""
    recipe = [(ROOT / name).read_bytes() for name in ("requirements.txt", "pyproject.toml")]
    wanted = hashlib.sha256(repr([recipe, ROOT]).encode()).hexdigest()
    stamp = VENV / "set-up-finished"
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print("Setting up .venv. This happens once and takes a minute or two ...")
    sys.stdout.flush()
    # Only a finished environment is updated in place: pip cannot tell a half-written package
    # from a whole one.
    finished = PYTHON.exists() and stamp.exists()
    stamp.unlink(missing_ok=True)
    if not finished and call([Path(sys.executable).resolve(), "-m", "venv", "--clear", VENV]):
        sys.exit("Could not make .venv. On Debian or Ubuntu, install the package python3-venv.")
    install = ["install", "--quiet", "--disable-pip-version-check", "-r", "requirements.txt"]
    if call([PYTHON, "-m", "pip"] + install):
        sys.exit("The set-up did not finish. Check your connection and run this command again.")
    stamp.write_text(wanted)


def require_free(port):
    """Say so now, and not after the set-up, if the port cannot be used."""
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except (OSError, OverflowError):
        sys.exit("Port %d is busy or not allowed. Choose another with --port N." % port)


def main():
    job, rest = sys.argv[1] if sys.argv[1:] else "", sys.argv[2:]
    if job == "serve":
        parser = argparse.ArgumentParser(prog="run.py serve")
        parser.add_argument("--port", type=int, default=8000)
        port = parser.parse_args(rest).port
        require_free(port)
        steps = [["graphoid", "book", "--out", "_build/site", "--serve", "--port", str(port)]]
    elif job == "test":
        steps = [["pytest"] + (rest or ["-q", "-rs", "--numprocesses=auto", "--maxprocesses=4"])]
    elif job == "start":
        steps = [["graphoid", "start"] + rest]
    elif job == "lint":
        steps = [["ruff", "check"], ["ruff", "format", "--check"], ["mypy", "--strict", "src"]]
    elif job == "refresh":
        steps = [["tools.refresh"] + rest]
    else:
        print(__doc__)
        return 0 if job in ("-h", "--help") else 2
    set_up()
    for step in steps:
        status = call([PYTHON, "-m"] + step, cwd=None if job == "start" else ROOT)
        if status:
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
