"""Where a learner has got to. It is worked out from their answers, and stored nowhere."""

import contextlib
import functools
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from agentkit.course.exercises.checker import check_answers, check_files, own_code
from agentkit.course.exercises.exercise import sheets
from agentkit.course.exercises.trial import Feedback
from agentkit.course.quiz.questions import FINAL, REVIEW, RIGHT, Response, questions
from agentkit.course.saved.answers import saved_answers, saved_responses
from agentkit.files import DAMAGE, revision_of, write_whole
from agentkit.harness.journal import digest
from agentkit.remote.learner import AGENT
from agentkit.sandbox import Box

# Only a note of which answers have passed, to save checking them again. Losing it loses nothing.
PASSES = ".progress.json"
FORMAT = {"format": "agentkit-progress", "version": 1}
# Part of the note of a capstone pass. Change it when a pass should have to be earned again.
REFEREE = "4c756f928cdd"


@dataclass(frozen=True)
class Stage:
    """One notebook of the course."""

    title: str
    page: str
    state: str  # "not begun", "begun" or "done"
    detail: str


@dataclass(frozen=True)
class Progress:
    feedback: dict[str, Feedback]
    responses: dict[str, Response]
    stages: list[Stage]
    own: dict[str, str]  # the source of their agent, and of each of their parts that passes

    @property
    def next(self) -> Stage | None:
        """Go on from the furthest stage that was begun, and then back to any that was skipped."""
        furthest = max((i for i, s in enumerate(self.stages) if s.state != "not begun"), default=0)
        return next((s for s in self.stages[furthest:] + self.stages if s.state != "done"), None)


def progress(course: Path | None, box: Box, afresh: bool = False) -> Progress:
    answers, responses = (saved_answers(course), saved_responses(course)) if course else ({}, {})
    known = passes(course) if course else set()
    sure = [name for name in answers if not afresh and key_of(name, answers[name]) in known]
    feedback = check_answers({name: answers[name] for name in answers if name not in sure}, box)
    feedback |= {name: Feedback(name, "passed") for name in sure}
    passed = {name: answers[name] for name in feedback if feedback[name].status == "passed"}
    own = own_code(answers, feedback)
    scored = known & {capstone_key(own)}
    if course:
        note_passes(course, [*scored, *(key_of(name, passed[name]) for name in passed)])
    capstone = capstone_stage(own, bool(scored), REVIEW in responses)
    return Progress(feedback, responses, [*stages(feedback, responses), capstone], own)


def capstone_stage(own: Mapping[str, str], passed: bool, reviewed: bool) -> Stage:
    detail = "passed the referee" if passed else "not yet passed" if AGENT in own else "no agent"
    detail += ", review written" if reviewed else ", no review"
    return Stage(
        "Capstone", "exercises/capstone.ipynb", state(AGENT in own, passed and reviewed), detail
    )


def capstone_key(own: Mapping[str, str]) -> str:
    return digest(REFEREE, AGENT, json.dumps(own, sort_keys=True))


def stages(feedback: Mapping[str, Feedback], responses: Mapping[str, Response]) -> list[Stage]:
    found = []
    for name, sheet in sheets().items():
        if not sheet.is_lab:
            title = f"Lesson {sheet.label}: {sheet.title}"
            found.append(quiz_stage(title, f"notebooks/{name}.ipynb", name, responses))
        statuses = [feedback[exercise.id].status for exercise in sheet.exercises]
        passed, failed = statuses.count("passed"), statuses.count("failed")
        detail = f"{passed} of {len(statuses)} passed"
        if failed:
            detail += f", {failed} not yet"
        how_far = state(passed + failed, passed == len(statuses))
        found.append(Stage(sheet.heading, f"exercises/{name}.ipynb", how_far, detail))
    return [*found, quiz_stage("Final quiz", "exercises/quiz.ipynb", FINAL, responses)]


def quiz_stage(title: str, page: str, group: str, responses: Mapping[str, Response]) -> Stage:
    asked = [question for question in questions().values() if question.group == group]
    given = [responses[question.id] for question in asked if question.id in responses]
    detail = f"{len(given)} of {len(asked)} questions answered"
    if chosen := [response.choices[0] for response in given if response.choices]:
        detail += f", {chosen.count(RIGHT)} of {len(chosen)} right first time"
    return Stage(title, page, state(len(given), len(given) == len(asked)), detail)


def state(attempts: int, done: bool) -> str:
    return "done" if done else "begun" if attempts else "not begun"


@functools.cache
def edition() -> str:
    """An update can change what passes."""
    return revision_of(check_files())


def key_of(name: str, source: str) -> str:
    return digest(edition(), name, source)


def passes(course: Path) -> set[str]:
    try:
        return set(json.loads((course / PASSES).read_bytes())["passed"])
    except (OSError, *DAMAGE):
        return set()


def note_passes(course: Path, keys: Iterable[str]) -> None:
    with contextlib.suppress(OSError):
        write_whole(course / PASSES, json.dumps(FORMAT | {"passed": list(keys)}).encode())
