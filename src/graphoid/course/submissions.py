"""The files that a class handed in, and whose each is. Nothing is unpacked or changed."""

import re
import unicodedata
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple
from urllib.parse import unquote

from graphoid.course.assignment import Assignment
from graphoid.course.roster import squash
from graphoid.errors import GraphoidError, limit

MAX_BYTES = 50_000_000
MAX_FILES = 20_000
_MOODLE = re.compile(r"(?P<name>.+?)_(?P<number>\d+)_assignsubmission_")
_CANVAS = re.compile(r"(?P<name>[^_]+)_(?:(?i:late)_)?(?P<number>\d+)_\d+_")
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}


class File(NamedTuple):
    """A file by its path within the folder or zip."""

    path: PurePosixPath
    open: Callable[[], IO[bytes]]

    @property
    def is_notebook(self) -> bool:
        """By its name. Browsers sometimes add an ending of their own, such as .txt."""
        return bool(re.search(r"\.ipynb(\.txt|\.json)?$", self.path.name, re.IGNORECASE))

    @property
    def stem(self) -> str:
        """Its name without endings."""
        return re.sub(r"\.ipynb\.\w+$|\.\w+$", "", self.path.name, flags=re.IGNORECASE)

    def read(self) -> bytes:
        """Its contents, which are bounded however much a zip claims or holds."""
        try:
            with self.open() as stream:
                contents = stream.read(MAX_BYTES + 1)
        except (OSError, RuntimeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise GraphoidError(f"the file cannot be read ({type(error).__name__})") from None
        if len(contents) > MAX_BYTES:
            raise GraphoidError(f"the file is over {MAX_BYTES // 10**6} MB")
        return contents


@contextmanager
def listing(source: Path, out: Path) -> Iterator[list[File]]:
    """The files of a folder or a zip, or one notebook, without hidden ones and earlier results."""
    if not source.exists():
        raise GraphoidError(f"there is no {source}")
    if source.is_dir() or source.suffix.lower() != ".zip":
        root, paths = (source, source.rglob("*")) if source.is_dir() else (source.parent, [source])
        yield _tidy(
            source,
            [
                (path.relative_to(root).as_posix(), partial(_open_plain, path, path == source))
                for path in paths
                if not path.is_dir() and not path.parent.resolve().is_relative_to(out.resolve())
            ],
        )
        return
    try:
        archive = zipfile.ZipFile(source)
    except zipfile.BadZipFile:
        raise GraphoidError(f"{source} is cut short or is not a zip; download it again") from None
    with archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
        yield _tidy(source, [(m.filename, partial(_open_member, archive, m)) for m in members])


def _open_plain(path: Path, chosen: bool) -> IO[bytes]:
    if (path.is_symlink() and not chosen) or not path.is_file():  # it could point at anything
        raise GraphoidError("the file is a link, not a notebook")
    return path.open("rb")


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise GraphoidError("the zip compresses the file in a way whose size cannot be bounded")
    return archive.open(member)


def _tidy(source: Path, found: list[tuple[str, Callable[[], IO[bytes]]]]) -> list[File]:
    limit(len(found), MAX_FILES, "a set of submissions", "files")
    files = []
    for name, opener in sorted(found, key=lambda item: item[0]):
        text = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
        parts = [part for part in re.split(r"[/\\]", text) if part not in ("", ".", "..")]
        if parts and not any(part[0] == "." or part.casefold() in _CLUTTER for part in parts):
            files.append(File(PurePosixPath(*parts), opener))
    if not any(file.is_notebook for file in files):
        raise GraphoidError(f"{source} holds no .ipynb file")
    return files


def by_student(
    files: list[File], assignment: Assignment
) -> tuple[dict[str, list[File]], list[File]]:
    """Each student's notebooks, or else one other file of theirs; and nobody's files."""
    owner = _Roster(assignment).owner if assignment.students else _named_after(files)
    found: dict[str, list[File]] = {}
    spelling: dict[str, str] = {}
    strays = []
    for file in files:
        if (student := owner(file)) is None:
            strays.append(file)
        else:
            found.setdefault(spelling.setdefault(student.casefold(), student), []).append(file)
    return {s: [f for f in own if f.is_notebook] or own[:1] for s, own in found.items()}, strays


def _named_after(files: list[File]) -> Callable[[File], str]:
    """Without a roster a file names its student, unless it has the name that everybody's has."""
    uses = Counter(file.stem for file in files if file.is_notebook)

    def owner(file: File) -> str:
        if moodle := _MOODLE.match(file.path.parent.name):
            return f"{moodle['name']}_{moodle['number']}"
        common = uses[file.stem] > 2 or (file.stem == "assignment" and uses[file.stem] > 1)
        return (common and file.path.parent.name) or file.stem

    return owner


class _Roster:
    """Trusts what a platform adds to a name before the part that a student chose."""

    def __init__(self, assignment: Assignment) -> None:
        self.ids = {student.id.casefold(): student.id for student in assignment.students}
        self.codes = {assignment.code(id).encode(): id for id in self.ids.values()}
        self.aliases: defaultdict[str, set[str]] = defaultdict(set)
        for student in assignment.students:
            for alias in student.aliases():
                self.aliases[alias].add(student.id)

    def owner(self, file: File) -> str | None:
        parts = [*file.path.parts[:-1], file.stem]
        for part in parts:
            if match := _MOODLE.match(part) or _CANVAS.match(part):
                # Moodle's number is no student id, and could equal one by chance.
                keys = ["name", "number"][:: 1 if match.re is _MOODLE else -1]
                for known in (self.aliases.get(squash(match[key]), set()) for key in keys):
                    if len(known) == 1:
                        return min(known)
        for part in parts:
            if named := self._exactly(unquote(part)):
                return named
        marked = self._marked(file)
        for part in parts:
            # Short ids turn up in names by chance, as in "hw 2 (1)".
            inside = {
                id
                for key, id in self.ids.items()
                if re.search(rf"(?<![^\W_]){re.escape(key)}(?![^\W_])", part.casefold())
                and (len(key) > 2 or id == marked)
            }
            longest = [id for id in inside if not any(id in other for other in inside - {id})]
            if longest:
                return min(longest, key=lambda id: part.casefold().index(id.casefold()))
        return marked

    def _exactly(self, name: str) -> str | None:
        known = self.aliases.get(squash(name), set())
        return self.ids.get(name.casefold()) or (min(known) if len(known) == 1 else None)

    def _marked(self, file: File) -> str | None:
        """The student for whom the notebook was made."""
        try:
            code = re.search(rb"graphoid-[0-9a-f]{16}", file.read() if file.is_notebook else b"")
        except GraphoidError:
            return None
        return self.codes.get(code[0]) if code else None
