"""Names and files that are safe to write."""

import json
import re
from hashlib import sha256
from pathlib import Path


def file_name(student: str) -> str:
    """A student's name as a file's, on any system. Different names stay different."""
    device = r"^(?=(?i:con|prn|aux|nul|com\d|lpt\d)(\.|$))."  # names that Windows keeps for itself
    unsafe = rf'[\x00-\x1f\x7f<>:"/\\|?*%]|^[. ]|[. ]$|{device}'
    name = re.sub(unsafe, lambda match: f"%{ord(match[0]):02X}", student)
    if len(name.encode()) > 200:
        return f"{name[:40]}-{sha256(name.encode()).hexdigest()[:16]}"
    return name


def write_whole(path: Path, contents: bytes) -> None:
    """Write a file so that an interruption leaves either the old one or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    (draft := path.with_name(f".{path.name}.part")).write_bytes(contents)
    draft.replace(path)


class Folder:
    """A folder of results that remembers what it wrote, and will replace nothing else."""

    def __init__(self, path: Path) -> None:
        self.path, self.private = path, path / ".graphoid"
        self._ledger = self.private / "written.json"
        self._written = json.loads(self._ledger.read_bytes()) if self._ledger.exists() else {}
        self.notices: set[str] = set()

    def write(self, name: str, contents: bytes) -> None:
        """Write a file, or if someone has edited it, write the new version beside it."""
        file, new = self.path / name, sha256(contents).hexdigest()
        present = sha256(file.read_bytes()).hexdigest() if file.exists() else None
        if present not in (None, new, self._written.get(name)):
            if new != self._written.get(name):
                beside = Path(name).with_suffix(f".new{file.suffix}").as_posix()
                self.notices.add(
                    f"Your edits to {file} are kept. New results: {self.path / beside}"
                )
                self.write(beside, contents)
            return
        if present != new:
            write_whole(file, contents)
        if self._written.get(name) != new:
            self._written[name] = new
            write_whole(self._ledger, json.dumps(self._written).encode())
