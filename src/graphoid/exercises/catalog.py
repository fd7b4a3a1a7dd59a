"""The book's exercises, found by chapter or by id."""

from importlib import import_module
from pkgutil import iter_modules

from graphoid.errors import unknown
from graphoid.exercises import chapters
from graphoid.exercises.exercise import Exercise

TOPICS = {int(module.name[1:3]): module.name[4:] for module in iter_modules(chapters.__path__)}
"""The word that begins the ids of each chapter's exercises, from names such as c03_dags."""


def of_chapter(number: int) -> list[Exercise]:
    """The exercises of a chapter, in the order in which its module defines them."""
    if number not in TOPICS:
        raise unknown("chapter with exercises numbered", number, TOPICS)
    module = import_module(f"{chapters.__name__}.c{number:02}_{TOPICS[number]}")
    return [value for value in vars(module).values() if isinstance(value, Exercise)]


def find(id: str) -> Exercise:
    """The exercise with this id. Only its own chapter is loaded."""
    for number, topic in TOPICS.items():
        if str(id).startswith(f"{topic}."):
            for exercise in of_chapter(number):
                if exercise.id == id:
                    return exercise
    raise unknown("exercise", id, [e.id for number in TOPICS for e in of_chapter(number)])
