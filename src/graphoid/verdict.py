"""Answers that carry their evidence."""

from dataclasses import dataclass
from typing import Any

from graphoid.errors import UndecidedError


@dataclass(frozen=True, eq=False)
class Verdict:
    """True, false or undecided (`value` is None), with a reason and a witness.

    The reason is for people and the witness is for programs: an open path, a violated
    statement, a derivation. Use a verdict as you would a bool; an undecided one raises.

    >>> verdict = Verdict(False, "9 = 3 × 3", witness=3)
    >>> verdict
    False: 9 = 3 × 3
    >>> bool(verdict), verdict.witness
    (False, 3)
    """

    value: bool | None
    reason: str = ""
    witness: Any = None

    def __bool__(self) -> bool:
        if self.value is None:
            raise UndecidedError(f"this verdict is neither true nor false: {self.reason}")
        return self.value

    def __eq__(self, other: object) -> bool:
        return bool(self) == bool(other) if isinstance(other, Verdict) else other == bool(self)

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        word = "Undecided" if self.value is None else str(self.value)
        return f"{word}: {self.reason}" if self.reason else word
