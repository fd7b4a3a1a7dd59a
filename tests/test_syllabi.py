"""The syllabi name only exercises that exist."""

import re

from support import ROOT

from graphoid.exercises import catalog


def test_every_exercise_in_the_syllabi_exists():
    text = (ROOT / "book" / "guides" / "syllabi.md").read_text(encoding="utf-8")
    code = " ".join(re.findall(r"`+([^`]+)`+", text))
    others = {"gd.check", "roster.csv", "submissions.zip"}
    named = set(re.findall(r"[a-z]+\.[\w-]+", code)) - others
    known = {exercise.id for number in catalog.TOPICS for exercise in catalog.of_chapter(number)}
    assert named
    assert not named - known
