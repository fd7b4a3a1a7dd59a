"""Running one student's cells in a kernel of their own, through hangs and crashes."""

import os
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty
from subprocess import DEVNULL
from tempfile import TemporaryDirectory
from typing import Any

from jupyter_client.blocking.client import BlockingKernelClient
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_client.manager import KernelManager

from graphoid.course.recorder import CHANNEL

MAX_OUTPUT = 4_000
_START_SECONDS = 120


@dataclass
class CellRun:
    """What one cell did. `answers` holds the last submission for each exercise that it checked."""

    source: str
    output: str = ""
    error: str = ""
    fatal: bool = False
    answers: dict[str, str] = field(default_factory=dict)


def run_cells(sources: Sequence[str], seeds: Mapping[str, int], timeout: float) -> list[CellRun]:
    """Run cells in order. After a hang or a crash, start over without the cell that caused it."""
    runs = [CellRun(source) for source in sources]
    while True:
        with _kernel(seeds) as (manager, client):
            for position, earlier in enumerate(runs):
                if not earlier.fatal:
                    runs[position] = _execute(manager, client, earlier.source, timeout)
                    if runs[position].fatal:
                        break
            else:
                return runs


class _ThisPython(KernelSpecManager):
    """Always the grader's own Python, whichever kernels are installed or named in a notebook."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        launch = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        return KernelSpec(argv=[*launch, "--HistoryManager.enabled=False"], language="python")


@contextmanager
def _kernel(seeds: Mapping[str, int]) -> Iterator[tuple[KernelManager, BlockingKernelClient]]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        manager = KernelManager(
            kernel_spec_manager=_ThisPython(),
            connection_file=str(Path(scratch, "kernel.json")),
            # Sockets in a private folder cannot collide as ports of parallel kernels can.
            **({"transport": "ipc", "ip": str(Path(scratch, "k"))} if os.name == "posix" else {}),
        )
        (work := Path(scratch, "work")).mkdir()
        settings = {"IPYTHONDIR": scratch, "PYTHONHASHSEED": "0", "OMP_NUM_THREADS": "1"}
        manager.start_kernel(cwd=work, env=os.environ | settings, stdout=DEVNULL, stderr=DEVNULL)
        client = manager.blocking_client()
        try:
            client.start_channels(hb=False)
            client.wait_for_ready(_START_SECONDS)
            setup = f"import graphoid as gd, graphoid.course.recorder as _r; _r.install({seeds!r})"
            if error := _execute(manager, client, setup, _START_SECONDS).error:
                raise RuntimeError(f"the kernel could not load graphoid: {error}")
            yield manager, client
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)


def _execute(
    manager: KernelManager, client: BlockingKernelClient, source: str, timeout: float
) -> CellRun:
    run = CellRun(source)
    request = client.execute(source, allow_stdin=False, stop_on_error=False)
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        with suppress(Empty):
            message = client.get_iopub_msg(timeout=0.2)
            if message["parent_header"].get("msg_id") == request:
                if message["content"].get("execution_state") == "idle":
                    return run
                _note(run, message["msg_type"], message["content"])
            continue
        if not manager.is_alive():
            run.error, run.fatal = "the kernel crashed", True
            return run
    run.error, run.fatal = f"stopped after {timeout:g} seconds", True
    return run


def _note(run: CellRun, kind: str, content: Mapping[str, Any]) -> None:
    match kind, content:
        case "comm_open", {"target_name": target, "data": {"id": str(id), "answer": str(answer)}}:
            if target == CHANNEL:
                run.answers[id] = answer
        case "error", {"ename": name, "evalue": value}:
            run.error = f"{name}: {value}"[:MAX_OUTPUT]
        case "stream", {"text": str(text)}:
            run.output = (run.output + text)[:MAX_OUTPUT]
        case "execute_result" | "display_data", {"data": {"text/plain": str(text)}}:
            run.output = f"{run.output}{text}\n"[:MAX_OUTPUT]
