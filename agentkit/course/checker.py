"""Checks an answer in the sandbox, so that nothing it does can hang the notebook."""

import contextlib
import json
from collections.abc import Mapping
from dataclasses import replace

from agentkit.core import Killed
from agentkit.course.checks.trial import Feedback
from agentkit.course.exercise import Exercise, exercises
from agentkit.harness.remote import package_files
from agentkit.sandbox import Box
from agentkit.wire import decode

SECONDS = 4  # a backstop: an ordinary endless loop is caught far sooner, by counting lines
SCRIPT = "from agentkit.course.checks.trial import {0}\n{0}(__send__)"


def check_files() -> dict[str, bytes]:
    return package_files("course/__init__.py", "course/checks/*.py")


def check_answer(exercise: Exercise, source: str, box: Box) -> Feedback:
    if exercise.is_untouched(source):
        return Feedback(exercise.id, "not_attempted")
    latest = [Feedback(exercise.id, "failed", "Your code ended the check before it finished.")]

    def serve(line: str) -> str:
        with contextlib.suppress(ValueError, TypeError):
            latest.append(decode(Feedback, json.loads(line)))
        return json.dumps([exercise.part, exercise.id, source]) if line == "job" else ""

    try:
        output, feedback = (
            box.launch(SCRIPT.format("main"), SECONDS, check_files(), serve),
            latest[-1],
        )
    except Killed as killed:
        why = f"Your code was stopped at the sandbox's {killed}. Is there an endless loop?"
        output, feedback = killed.output, replace(latest[-1], status="failed", why=why)
    printed = (output.stdout + output.stderr).decode("utf-8", "replace")
    return replace(feedback, printed=printed if len(printed) < 2000 else f"{printed[:2000]}\n...")


def check_answers(answers: Mapping[str, str], box: Box) -> dict[str, Feedback]:
    """Check every exercise. Starting up is most of a check's time, so first try them together.

    Any that does not pass there is checked again alone, where no other answer can be to blame.
    """
    jobs = [(e.part, name, answers[name]) for name, e in exercises().items() if name in answers]
    passed = set()

    def serve(line: str) -> str:
        passed.add(line[:100])
        return json.dumps(jobs) if line == "job" else ""

    with contextlib.suppress(Killed):
        if len(jobs) > 1:
            box.launch(SCRIPT.format("main_for_many"), 2 * SECONDS, check_files(), serve)
    return {
        name: Feedback(name, "passed")
        if name in passed and name in answers
        else check_answer(exercise, answers.get(name, ""), box)
        for name, exercise in exercises().items()
    }
