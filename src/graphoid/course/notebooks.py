"""The code of a submitted notebook. Its outputs, its kernel and all else in it are ignored."""

import json
import re
from collections.abc import Collection
from typing import Any, NamedTuple

from graphoid.course.cells import ANSWER_MARK, check_line
from graphoid.errors import GraphoidError, limit

MAX_CELLS = 1_000
MAX_CODE_CHARACTERS = 2_000_000


class Cell(NamedTuple):
    """Code, and the exercise whose answer cell it is, if any."""

    source: str
    answers: str | None


def code_cells(contents: bytes, exercises: Collection[str]) -> list[Cell]:
    """The code cells. An answer cell that has lost its check gets it back."""
    if not contents.strip():
        raise GraphoidError("the file is empty")
    try:
        code = [c for c in json.loads(contents, strict=False)["cells"] if c["cell_type"] == "code"]
        cells = [_cell("".join(c["source"]), c.get("metadata") or {}, exercises) for c in code]
    except UnicodeError:
        raise GraphoidError("the file is not a notebook, or not saved as UTF-8") from None
    except (ValueError, RecursionError):
        cut = contents.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"{")
        raise GraphoidError(
            f"the file is {'cut short or damaged' if cut else 'not a notebook'}"
        ) from None
    except (LookupError, TypeError, AttributeError):
        raise GraphoidError("the file is JSON, but not a notebook") from None
    limit(len(cells), MAX_CELLS, "a notebook", "code cells")
    limit(sum(len(cell.source) for cell in cells), MAX_CODE_CHARACTERS, "its code", "characters")
    return cells


def _cell(source: str, metadata: dict[str, Any], exercises: Collection[str]) -> Cell:
    marked = re.search(rf"^{ANSWER_MARK}(\S+)", source, re.MULTILINE)
    tagged = metadata.get("exercise") if "answer" in metadata.get("tags", ()) else None
    exercise = marked[1] if marked else tagged
    if exercise in exercises and not any(
        "check(" in line.split("#")[0] for line in source.split("\n")
    ):
        source += "\n" + check_line(str(exercise), None)
    return Cell(source, exercise)
