"""What an exercise notebook imports: the %%exercise magic, solutions, and the learner's agent."""

import atexit
import functools
from collections.abc import Callable
from pathlib import Path

from IPython.core.error import UsageError
from IPython.core.getipython import get_ipython

from agentkit.agent.runs import run
from agentkit.core import InputError
from agentkit.course.classroom.submission import submit
from agentkit.course.exercises import views
from agentkit.course.exercises.checker import check_answer
from agentkit.course.exercises.exercise import exercises, find_exercise, part_exercises, sheets
from agentkit.course.exercises.trial import Feedback
from agentkit.course.saved import progress
from agentkit.course.saved.answers import (
    FIRST_LINE,
    NOT_SAVED,
    as_cell,
    enclosing_course,
    save_answer,
    saved_answer,
    saved_answers,
    versions,
)
from agentkit.course.saved.views import progress_view, show_hand_in
from agentkit.course.tasks import load_task
from agentkit.sandbox import Box, best_box
from agentkit.views.blocks import View, code, folded, note, prose, show, stack
from agentkit.views.inspector import inspector
from agentkit.views.records import last_request

__all__ = ["begin", "hand_in", "my_answers", "my_progress", "run_my_agent", "solution"]

unsaved: dict[str, str] = {}  # solutions, and answers given outside a learner's folder


@functools.cache
def box() -> Box:
    made = best_box()
    atexit.register(made.close)
    return made


@functools.cache
def checked(name: str, source: str) -> Feedback:
    return check_answer(find_exercise(name), source, box())


def begin() -> None:
    """Teach this notebook the %%exercise magic, and warm the sandbox."""
    register(exercise=exercise_magic, solution=solution_magic)


def register(**magics: Callable[[str, str], None]) -> None:
    shell = get_ipython()
    if shell is None:
        raise InputError("begin() works only in a notebook. In a terminal, use `agentkit check`.")
    for name, magic in magics.items():
        shell.register_magic_function(magic, "cell", name)
    print(f"Ready. Your code will run in: {box().label}")


def exercise_magic(line: str, cell: str) -> None:
    """Save this cell as the answer to an exercise, and check it."""
    if line.strip() not in exercises():
        raise UsageError(f"The first line must be %%exercise and one of: {', '.join(exercises())}")
    exercise, course, source = find_exercise(line.strip()), enclosing_course(), FIRST_LINE + cell
    name, earlier = exercise.id, saved_answer(course, exercise.id) if course else ""
    remark = note("")
    if exercise.is_untouched(cell):  # running a fresh notebook must not wipe out earlier work
        remark = still_saved(course, name)
    elif course:
        save_answer(course, name, source)
    else:
        unsaved[name], remark = source, prose(NOT_SAVED)
    feedback = check_answer(exercise, source if cell.strip() else "", box())
    if course and feedback.status != "not_attempted":
        passes = progress.passes(course)
        if feedback.status == "passed":
            progress.note_passes(course, {*passes, progress.key_of(name, source)})
        elif progress.key_of(name, earlier) in passes:
            remark = prose(f'This replaces an answer that passed. `my_answers("{name}")` has it.')
    show(views.feedback(feedback), remark)


def still_saved(course: Path | None, name: str) -> View:
    if course and (earlier := saved_answer(course, name)):
        return folded("Your earlier answer is still saved", code(as_cell(name, earlier)))
    return note("")


def solution_magic(line: str, cell: str) -> None:
    """Check this cell without saving it. A failure raises, so that a test run notices."""
    unsaved[line.strip()] = FIRST_LINE + cell
    feedback = checked(line.strip(), FIRST_LINE + cell)
    show(views.feedback(feedback))
    if feedback.status != "passed":
        raise AssertionError(f"{feedback.id} did not pass its check")


def solution(name: str) -> View:
    """Show an exercise's solution, and why it is written that way."""
    exercise = find_exercise(name)
    return views.solution(exercise.solution, exercise.explanation)


def my_answers(name: str) -> View:
    """Show each different answer that you have saved for an exercise, newest first."""
    course = enclosing_course()
    found = versions(course, find_exercise(name).id) if course else []
    folds = [
        folded(f"Version {len(found) - i}: {checked(name, old).status}", code(as_cell(name, old)))
        for i, old in enumerate(found[:20])
    ]
    where = f"{len(found)} saved, in answers/history/{name}."
    if len(found) > 20:
        where += " These are the newest 20."
    return stack(note(where), *folds)


def my_progress() -> View:
    """Show how far you have got, and where to go on."""
    return progress_view(progress.progress(enclosing_course(), box()))


def hand_in() -> None:
    """Show a button that writes your answers to one file, for an instructor."""

    def write(name: str) -> tuple[str, str]:
        if not (course := enclosing_course()):
            raise InputError(NOT_SAVED)
        path, submission = submit(course, name)
        return path.name, submission.contents

    show_hand_in(write)


def run_my_agent(
    lesson: str,
    *,
    even_if_failing: bool = False,
    model: str = "practice",
    task: str = "",
    driver: str = "",
) -> None:
    """Run the agent in the sandbox on your answers so far, borrowing ours for the rest."""
    lessons = [name for name, sheet in sheets().items() if not sheet.is_lab]
    if lesson not in lessons:
        raise InputError(f"There is no lesson {lesson!r}. Choose from {', '.join(lessons)}.")
    course = enclosing_course()
    answers = (saved_answers(course) if course else {}) | unsaved
    status = {
        name: checked(name, answers.get(name, "")).status
        for name, exercise in part_exercises().items()
        if exercise.lesson <= lesson
    }
    usable = ("passed", "failed") if even_if_failing else ("passed",)
    mine = {name: answers[name] for name in status if status[name] in usable}
    whose = {name: (exercises()[name].part, status[name], name in mine) for name in status}
    show(views.roster(whose, of_all=len(part_exercises())))
    sheet = sheets()[lesson]
    result = run(load_task(task or sheet.task), model, driver=driver or sheet.driver, parts=mine)
    handoff = [folded("Your handoff", code(result.handoff))] if "write_handoff" in mine else []
    inspector(result)
    show(last_request(result), *handoff)
