"""What the capstone's notebook imports."""

import atexit
import contextlib
import functools
import itertools
from collections.abc import Iterable
from pathlib import Path

from IPython.core.error import UsageError
from IPython.display import display

from agentkit.core import InputError
from agentkit.course.capstone.entry import enter, new_seed
from agentkit.course.capstone.referee import Referee, Score, open_referee
from agentkit.course.capstone.scenarios import SCENARIOS
from agentkit.course.capstone.switches import OFF
from agentkit.course.capstone.views import one_score, report_view
from agentkit.course.exercise_notebook import checked, register, still_saved, unsaved
from agentkit.course.exercises.checker import own_code
from agentkit.course.exercises.exercise import parts_among, same_code
from agentkit.course.exercises.trial import Feedback
from agentkit.course.exercises.views import feedback
from agentkit.course.saved.answers import (
    FIRST_LINE,
    NOT_SAVED,
    enclosing_course,
    save_answer,
    saved_answers,
)
from agentkit.remote.learner import AGENT
from agentkit.traces import trace_of
from agentkit.views.blocks import View, note, prose, show
from agentkit.views.inspector import inspector

__all__ = ["SCENARIOS", "begin", "evaluate", "referee", "try_scenario"]

STARTER = "def agent(task, budget, world, parts): ...\n"
NO_AGENT = feedback(Feedback("agent", "not_attempted"))


@functools.cache
def the_referee() -> Referee:
    stack = contextlib.ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(open_referee())


def begin() -> None:
    """Teach this notebook the %%exercise magic, and warm the sandbox."""
    register(exercise=agent_magic, solution=solution_magic)


def agent_magic(line: str, cell: str) -> None:
    """Save this cell as your agent, and try it on the csv task."""
    if line.strip() != AGENT:
        raise UsageError(f"The first line must be %%exercise {AGENT}")
    course, source = enclosing_course(), FIRST_LINE + cell
    if same_code(cell, STARTER):
        return show(NO_AGENT, still_saved(course, AGENT))
    if course:
        save_answer(course, AGENT, source)
    else:
        unsaved[AGENT] = source
    score = the_referee().score(entry(), 0, ["csv"]).scores[0]
    return show(one_score(score, 0), prose("" if course else NOT_SAVED))


def solution_magic(line: str, cell: str) -> None:
    """Use this cell as the agent, in this notebook only."""
    unsaved[AGENT] = FIRST_LINE + cell


def entry() -> dict[str, str]:
    course = enclosing_course()
    answers = (saved_answers(course) if course else {}) | unsaved
    found = {name: checked(name, text) for name, text in parts_among(answers).items()}
    return own_code(answers, found) if AGENT in answers else {}


def own_folder() -> Path | None:
    """The solution must leave no mark in the learner's folder."""
    return None if AGENT in unsaved else enclosing_course()


def try_scenario(name: str, seed: int = 0) -> None:
    """Play one scenario, and open its trace."""
    if not (sources := entry()):
        return show(NO_AGENT)
    score = the_referee().score(sources, seed, [name]).scores[0]
    show(one_score(score, seed, with_trace=False))
    return inspector(trace_of(score.trace, name))


def referee(seed: int | None = None) -> View:
    """Play every scenario. Without a seed, on a variant that you have not seen."""
    if not (sources := entry()):
        return NO_AGENT
    count = itertools.count(1)
    status = display(note(""), display_id=True)  # type: ignore[no-untyped-call]

    def watch(_: Score) -> None:
        status.update(note(f"Played {next(count)} of {len(SCENARIOS)}…"))

    seed = new_seed() if seed is None else seed
    report = enter(own_folder(), sources, the_referee(), seed, None, watch)
    status.update(note(""))
    return report_view(report)


def evaluate(
    off: str | None = None, seeds: Iterable[int] = (1, 2), scenarios: Iterable[str] = SCENARIOS
) -> list[Score]:
    """Score your agent on each seed, with one part switched off. Empty if you have no agent."""
    if off is not None and off not in OFF:
        raise InputError(f"There is no part {off!r}. Choose from {', '.join(OFF)}.")
    if not (sources := entry()):
        return []
    sources, names = sources | OFF.get(off or "", {}), list(scenarios)
    return [score for seed in seeds for score in the_referee().score(sources, seed, names).scores]
