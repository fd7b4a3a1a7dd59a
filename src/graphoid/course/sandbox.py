"""The command line that confines a student's code, with bubblewrap.

Inside there is no network and no other process. Python and graphoid can be read, and a scratch
folder in memory can be written. Nothing else of this computer exists there.
"""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from graphoid.errors import GraphoidError

PACKAGE = Path(__file__).resolve().parents[1]
_SCRATCH_BYTES = 200_000_000
_HOW = """Students' code must not run with your permissions, and no sandbox works here ({cause}).
  Linux: install bubblewrap 0.8 or later (apt install bubblewrap), and allow it user namespaces.
  macOS: grade inside a Linux virtual machine, or a container such as Docker's.
  Windows: grade inside WSL 2, with bubblewrap installed there.
If you are already in a container that holds nothing of value, add --no-sandbox."""


def environment(home: str) -> dict[str, str]:
    """All the variables that a student's code sees."""
    kept = {
        name: os.environ[name] for name in ("SYSTEMROOT", "OPENBLAS_CORETYPE") if name in os.environ
    }
    folders = dict.fromkeys(["HOME", "USERPROFILE", "TMPDIR", "TEMP", "MPLCONFIGDIR"], home)
    threads = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL")}
    path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
    python = {"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "PYTHONUSERBASE": site.getuserbase()}
    return kept | folders | threads | python | {"PATH": path, "MPLBACKEND": "agg"}


def prefix(private: Iterable[Path] = ()) -> list[str]:
    """What to put before a command. Paths that are `private` stay hidden wherever they are."""
    if not (program := shutil.which("bwrap")):
        raise GraphoidError(_HOW.format(cause="bwrap is not installed"))
    roots = ["/", "/usr", sys.base_prefix, sys.prefix]
    shown = [Path(root, part) for root in roots for part in ("bin", "lib", "lib64")]
    shown += [Path(sys.prefix, "pyvenv.cfg"), Path(sys.executable).resolve(), PACKAGE]
    shown += map(Path, ["/etc/ld.so.cache", "/etc/alternatives", *site.getsitepackages()])
    shown += [
        Path(entry) for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))
    ]
    shown += [Path(site.getusersitepackages())] if site.ENABLE_USER_SITE else []
    shown = [path for path in dict.fromkeys(shown) if path.exists()]
    command = [program, "--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]
    command += ["--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"]
    for folder in ("/tmp", "/dev/shm"):
        command += ["--size", str(_SCRATCH_BYTES), "--tmpfs", folder]
    for path in shown:
        command += ["--ro-bind", str(path.resolve()), str(path)]
    for secret in (path.resolve() for path in private if path.exists()):
        for path in (path for path in shown if secret.is_relative_to(path.resolve())):
            inside = str(path / secret.relative_to(path.resolve()))
            hide = (
                ["--tmpfs", inside, "--remount-ro"]
                if secret.is_dir()
                else ["--ro-bind", "/dev/null"]
            )
            command += [*hide, inside]
    command += ["--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"]
    probe = subprocess.run(
        [*command, sys.executable, "-c", ""],
        env=environment("/tmp"),
        capture_output=True,
        text=True,
    )
    if probe.returncode:
        raise GraphoidError(_HOW.format(cause=probe.stderr.strip()))
    return command
