"""A class list: one id to a line, or a gradebook as Canvas, Moodle or a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from graphoid.errors import GraphoidError

_ID_COLUMNS = (
    *("id", "idnumber", "studentid", "studentnumber", "userid", "sisuserid", "sisloginid"),
    *("username", "login", "netid", "emailaddress", "email", "identifier", "student", "ids"),
)
"""In order of preference: the first that is not blank throughout holds the ids."""
_NAME_COLUMNS = ("student", "fullname", "name", "firstname", "lastname", "surname")
_NOT_STUDENTS = {"pointspossible", "manualposting", "muted", "studenttest", "teststudent"}
_SUMMARIES = {"total", "sum", "mean", "average", "overallaverage"}
_DAMAGED = r"\d([.,]\d+)?E\+\d+|\d{1,3}([., ]\d{3})+|#\S+|\W+"


class Student(NamedTuple):
    """An id, and the roster's columns that identify the student to a course platform."""

    id: str
    columns: dict[str, str]

    def aliases(self) -> set[str]:
        """Every name by which a platform might call this student, squashed."""
        fields = {squash(column): value for column, value in self.columns.items()}
        first, last = fields.get("firstname", ""), fields.get("lastname", fields.get("surname", ""))
        names = [
            value
            for column, value in fields.items()
            if column in (*_ID_COLUMNS, "fullname", "name")
        ]
        names += [
            first + last,
            last + first,
            fields.get("identifier", "").removeprefix("Participant"),
        ]
        return set(map(squash, [self.id, *names])) - {""}


def squash(text: str) -> str:
    """Letters and digits only, without case or accents, as platforms write names into files."""
    return "".join(c for c in unicodedata.normalize("NFKD", text).casefold() if c.isalnum())


def read_roster(path: Path, id_column: str | None = None) -> list[Student]:
    """The students, in order. Ids that are missing, repeated or damaged are refused by row."""
    try:
        text = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
    except UnicodeError:
        raise GraphoidError(f"{path} is not UTF-8 text; save it as 'CSV UTF-8'") from None
    wanted = _ID_COLUMNS if id_column is None else (squash(id_column),)
    header, rows = _table(text, wanted, path, needs_header=id_column is not None)
    keys = [*map(squash, header)]
    rows = {line: row for line, row in rows.items() if row != header and _is_student(row)}
    filled = (
        keys.index(k) for k in wanted if k in keys and any(r[keys.index(k)] for r in rows.values())
    )
    if (place := next(filled, None)) is None:
        raise GraphoidError(f"{path} lists no ids")
    kept = [
        i
        for i, key in enumerate(keys)
        if i == place or key in (*_ID_COLUMNS, *_NAME_COLUMNS, "section")
    ]
    students, problems = [], []
    lines: dict[str, int] = {}
    for line, row in rows.items():
        row[place] = id = re.sub(
            r"^(\d+)[.,]00?$", r"\1", unicodedata.normalize("NFKC", row[place])
        )
        if not id:
            problems.append(
                f"row {line} ({', '.join(filter(None, row))[:50]}) has no {header[place]}"
            )
        elif re.fullmatch(_DAMAGED, id, re.IGNORECASE) or not id.isprintable():
            problems.append(f"in row {line} the id {id!r} is damaged; format the column as text")
        elif lines.setdefault(id.casefold(), line) != line:
            problems.append(f"the id {id} is in rows {lines[id.casefold()]} and {line}")
        students.append(Student(id, {header[i]: row[i] for i in kept}))
    if problems:
        raise GraphoidError(f"in {path}, " + "; ".join(problems))
    return students


def _is_student(row: list[str]) -> bool:
    """Gradebooks have rows for other things too."""
    words = [squash(cell) for cell in row if cell]
    summary = (
        len(words) > 1 and words[0] in _SUMMARIES and all(w.isdecimal() for w in words[1:] if w)
    )
    return bool(words) and not summary and _NOT_STUDENTS.isdisjoint(words)


def _table(
    text: str, wanted: tuple[str, ...], path: Path, *, needs_header: bool
) -> tuple[list[str], dict[int, list[str]]]:
    """The header, and the rows below it by their row numbers. Titles above it are passed over."""
    tables = []
    for delimiter in ",;\t":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            tables.append(dict(enumerate(([*map(_clean, row)] for row in reader), 1)))
        except csv.Error as error:
            raise GraphoidError(f"{path} is not a table: {error}") from None
    headers = [
        (len(row), -line, number)
        for number, table in enumerate(tables)
        for line, row in [*table.items()][:20]
        if any(squash(cell) in wanted for cell in row)
    ]
    if headers:
        width, line, number = max(headers)
        rows = {n: row for n, row in tables[number].items() if n > -line}
        for n, row in rows.items():
            if any(row[width:]):
                raise GraphoidError(f"row {n} of {path} has more columns than the header")
        return tables[number][-line], {n: (row + [""] * width)[:width] for n, row in rows.items()}
    if needs_header or any(sum(map(bool, row)) > 1 for table in tables for row in table.values()):
        raise GraphoidError(f"{path} has no column of ids that is known; name it with --id-column")
    return ["id"], {n: ["".join(row).strip(";").strip()] for n, row in tables[0].items()}


def _clean(cell: str) -> str:
    """Without the spaces, invisible marks and ="…" or ' that spreadsheets put around text."""
    cell = "".join(c for c in cell if unicodedata.category(c) != "Cf").strip()
    return re.sub(r"""^="(.*)"$|^'(\d+)$""", lambda match: match[1] or match[2] or "", cell)
