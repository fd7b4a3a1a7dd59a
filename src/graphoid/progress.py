"""A progress bar for long runs. A short run prints nothing, so stored outputs stay the same."""

from typing import Any

from tqdm import tqdm

_QUIET_SECONDS = 10


def progress(task: str, total: int | None = None, unit: str = "steps") -> "tqdm[Any]":
    """Use as `with progress("PC") as bar:` and call `bar.update()`."""
    return tqdm(
        desc=task, total=total, unit=f" {unit}", delay=_QUIET_SECONDS, mininterval=1, leave=False
    )
