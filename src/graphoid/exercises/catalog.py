"""The book's exercises, found by chapter or by id."""

from importlib import import_module

from graphoid.errors import unknown
from graphoid.exercises.exercise import Exercise

TOPICS = {1: "independence", 2: "separation", 3: "dags"}
"""Each chapter's module in `chapters`, whose name also begins the ids of its exercises."""


def of_chapter(number: int) -> list[Exercise]:
    """The exercises of a chapter, in the order in which its module defines them."""
    if number not in TOPICS:
        raise unknown("chapter with exercises numbered", number, TOPICS)
    module = import_module(f"graphoid.exercises.chapters.{TOPICS[number]}")
    return [value for value in vars(module).values() if isinstance(value, Exercise)]


def find(id: str) -> Exercise:
    """The exercise with this id. Only its own chapter is loaded."""
    for number, topic in TOPICS.items():
        if str(id).startswith(f"{topic}."):
            for exercise in of_chapter(number):
                if exercise.id == id:
                    return exercise
    raise unknown("exercise", id, [e.id for number in TOPICS for e in of_chapter(number)])
