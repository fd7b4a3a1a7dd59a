"""Running one student's cells in a kernel of their own, through hangs and crashes."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

from graphoid.course import sandbox
from graphoid.course.child import START_SECONDS, Child, CutOffError

_KEPT = 4_000


@dataclass
class CellRun:
    """What one cell did. `answers` holds the last submission for each exercise that it checked."""

    source: str
    output: str = ""
    error: str = ""
    fatal: bool = False
    answers: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Kernels:
    """How students' code is run. `prefix` is the sandbox's command, or empty for none."""

    prefix: Sequence[str]
    timeout: float
    stop: Event

    def run(self, sources: Sequence[str], cases: Mapping[str, str]) -> list[CellRun]:
        """Run cells in order. After a hang or a crash, start over without the cell that caused it.

        Cells get the time of three for each exercise and ten more, not counting repeats.
        """
        runs: list[CellRun] = []
        left = self.timeout * (3 * len(cases) + 10)
        while len(runs) < len(sources) and left > 0:
            with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
                env = sandbox.environment("/tmp" if self.prefix else scratch)
                with Child("graphoid.course.shell", self.stop, self.prefix, env, scratch) as kernel:
                    kernel.ask(cases, START_SECONDS)
                    for position, source in enumerate(sources):
                        new, start = position == len(runs), time.monotonic()
                        if left <= 0 or (not new and runs[position].fatal):
                            continue
                        run = self._cell(kernel, source, cases)
                        runs[position : position + 1] = [run]
                        left -= (time.monotonic() - start) * new
                        if run.fatal:
                            break
        skipped = sources[len(runs) :]
        return runs + [CellRun(s, error="not run, as the notebook's time was up") for s in skipped]

    def _cell(self, kernel: Child, source: str, cases: Mapping[str, str]) -> CellRun:
        try:
            reply: Any = kernel.ask(source, self.timeout)
        except CutOffError as cause:
            return CellRun(source, error=str(cause), fatal=True)
        match reply:
            case {"output": str(output), "error": str(error), "answers": dict(answers)}:
                sent = {id: str(answer) for id, answer in answers.items() if id in cases}
                return CellRun(source, output[:_KEPT], error[:_KEPT], answers=sent)
        return CellRun(source, error="the kernel sent nonsense", fatal=True)
