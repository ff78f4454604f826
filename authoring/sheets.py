"""Lays out a lesson's exercises twice: once to be done, and once solved."""

from agentkit.course.exercise import Exercise, Sheet

Cell = tuple[str, str]  # "markdown" or "code", and the source

HOW_IT_WORKS = """\
Running an exercise cell **saves** your answer and **checks** it in the sandbox. Leave its first
line as it is. Each cell is checked alone, so keep any imports and helpers inside it. To
experiment, add a `print(...)` to the cell: what it prints appears under the feedback. Hints
are under each cell, and `solution("name")` shows a solution with its reasons."""

SOLVED = """\
These are the solutions. They are the functions that `agentkit` itself runs. Running this
notebook checks them, and does not touch your own saved answers."""


def hints(texts: list[str], last_resort: str, number: int = 1) -> str:
    """Each hint holds the next, so they open one at a time."""
    if not texts:
        return last_resort
    inside = f"{texts[0].strip()}\n\n{hints(texts[1:], last_resort, number + 1)}"
    return f"<details><summary>Hint {number}</summary>\n\n{inside}\n\n</details>"


def exercise_cells(number: int, exercise: Exercise, solved: bool) -> list[Cell]:
    heading = f"## {number}. {exercise.title}\n\n*About {exercise.minutes} minutes (an estimate).*"
    statement = ("markdown", f"{heading}\n\n{exercise.statement.strip()}")
    if solved:
        code = f"%%solution {exercise.id}\n{exercise.solution}"
        return [statement, ("code", code), ("markdown", exercise.explanation)]
    last_resort = f'*Still stuck? Run `solution("{exercise.id}")` in a new cell.*'
    code = f"%%exercise {exercise.id}\n{exercise.starter}"
    return [statement, ("code", code), ("markdown", hints(exercise.hints, last_resort))]


def sheet_cells(sheet: Sheet, solved: bool) -> list[Cell]:
    title, _, opening = sheet.opening.strip().partition("\n")
    title = f"# {'Solutions' if solved else 'Exercises'} {int(sheet.lesson[:2])}: {title}"
    minutes = sum(exercise.minutes for exercise in sheet.exercises)
    where = f"[the lesson](../notebooks/{sheet.lesson}.ipynb)"
    lead = f"*These follow {where}. About {minutes} minutes (an estimate).*"
    imports = "begin, run_my_agent" + ("" if solved else ", solution")
    cells = [
        ("markdown", f"{title}\n\n{lead}\n{opening}\n\n{SOLVED if solved else HOW_IT_WORKS}"),
        ("code", f"from agentkit.course.desk import {imports}\n\nbegin()"),
    ]
    for number, exercise in enumerate(sheet.exercises, 1):
        cells += exercise_cells(number, exercise, solved)
    closing = f"## Run your agent\n\n{sheet.closing.strip()}\n\n{sheet.farewell.strip()}"
    return [*cells, ("markdown", closing), ("code", f'run_my_agent("{sheet.lesson}")')]
