"""The judge poses problems and marks JSON answers, in a process that can be cut off."""

import json
import pickle
from base64 import b64encode
from pathlib import Path

import graphoid
from graphoid.course import assignment
from graphoid.course.child import channel, reply
from graphoid.exercises import Exercise
from graphoid.exercises.checking import assess, check


def solution_fault(exercise: Exercise, seed: int) -> str:
    """What goes wrong with an exercise's own solution, or "" if it is accepted."""
    names = {"gd": graphoid}
    try:
        problem = exercise.problem(seed)
        exec(f"{problem.setup}\n{problem.solution}", names)  # the author's code, never a student's
        return "" if (feedback := check(exercise, names["answer"], seed=seed)) else repr(feedback)
    except Exception as error:
        return repr(error)


def serve() -> None:
    """The first request names the assignment. Each later one is [task, id, seed, answer]."""
    requests, replies = channel()
    tasks = assignment.read(Path(json.loads(requests.readline()))).tasks
    exercises = {task.exercise.id: task.exercise for task in tasks}
    reply(replies, "ready")
    for line in requests:
        task, id, seed, submission = json.loads(line)
        try:
            problem = (exercise := exercises[id]).problem(seed)
            if task == "cases":
                result: object = b64encode(pickle.dumps(problem.cases)).decode()
            elif task == "solve":
                result = solution_fault(exercise, seed)
            else:
                feedback = assess(exercise, problem, submission)
                result = [feedback.status, feedback.message, feedback._repr_html_()]
        except Exception as error:  # whatever a checker raises is our fault
            reply(replies, {"failure": type(error).__name__})
        else:
            reply(replies, {"result": result})
