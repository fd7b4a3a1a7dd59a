"""Runs inside a student's kernel, and sends the grader each answer that is checked.

Nothing here is trusted: a student who tampers with it can change only which answers are sent.
"""

from collections.abc import Mapping

import comm

import graphoid
from graphoid.exercises import Exercise, catalog, checking

CHANNEL = "graphoid.answer"


def install(seeds: Mapping[str, int]) -> None:
    """Make `gd.check` report answers to the assigned instances, whatever seed it is called with."""

    def check(exercise: str | Exercise, answer: object, *, seed: int = 0) -> checking.Feedback:
        if not isinstance(exercise, str) or exercise not in seeds:
            return checking.check(exercise, answer, seed=seed)
        assigned = catalog.find(exercise)
        problem = assigned.problem(seeds[exercise])
        submission = checking.submit(problem, answer)
        comm.create_comm(target_name=CHANNEL, data={"id": exercise, "answer": submission})
        return checking.assess(assigned, problem, submission)

    graphoid.check = check
