"""The exercises. Their words are in exercises/*.toml, and their solutions are the parts."""

import ast
import functools
import inspect
import textwrap
import tomllib
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from agentkit import code_edits
from agentkit.core import InputError

SOURCES = Path(__file__).parent / "exercises"


@dataclass(frozen=True)
class Exercise:
    id: str  # the function's name, which never changes
    lesson: str
    part: str  # the module that holds its solution, and the one in checks/ that holds its check
    title: str
    minutes: int
    statement: str
    given: str  # imports and constants
    todo: str  # the starter's body
    hints: list[str]
    explanation: str

    @property
    def is_lab(self) -> bool:
        """A lab's functions are tools for the engineer. All the others are parts of the agent."""
        return self.lesson.startswith("lab_")

    @property
    def page(self) -> str:
        return f"exercises/{self.lesson}.ipynb"

    @functools.cached_property
    def reference(self) -> str:
        module = import_module(f"agentkit.{'course.labs.' * self.is_lab}{self.part}")
        return inspect.getsource(getattr(module, self.id))

    @property
    def solution(self) -> str:
        return f"{self.given.strip()}\n\n\n{self.reference}".lstrip()

    @property
    def starter(self) -> str:
        function = code_edits.find(self.reference, self.id)
        assert function is not None
        up_to_docstring = self.reference.split("\n")[: function.body[0].end_lineno]
        body = textwrap.indent(self.todo.strip("\n"), "    ")
        return "\n".join([self.given.strip(), "", "", *up_to_docstring, body, ""]).lstrip()

    def is_untouched(self, source: str) -> bool:
        return same_code(source, self.starter)


def same_code(source: str, starter: str) -> bool:
    """Comments and layout are not an attempt, and neither is an empty cell."""
    return not source.strip() or ast.dump(code_edits.parse(source)) == ast.dump(ast.parse(starter))


@dataclass(frozen=True)
class Sheet:
    """One notebook's exercises. A lab has its prose in authoring/labs, so it needs no more."""

    lesson: str  # "01_loop", or "lab_a_repair_contract"
    title: str
    exercises: list[Exercise]
    opening: str = ""
    closing: str = ""
    farewell: str = ""
    task: str = ""
    driver: str = ""

    @property
    def is_lab(self) -> bool:
        return self.exercises[0].is_lab

    @property
    def label(self) -> str:
        return self.lesson[4].upper() if self.is_lab else self.lesson[1]

    @property
    def heading(self) -> str:
        return f"{'Lab' if self.is_lab else 'Exercises'} {self.label}: {self.title}"


@functools.cache
def sheets() -> dict[str, Sheet]:
    found = {}
    for path in sorted(SOURCES.glob("*.toml")):
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        home = {"lesson": path.stem, "part": data.pop("part")}
        listed = [Exercise(**home, **entry) for entry in data.pop("exercise")]
        found[path.stem] = Sheet(lesson=path.stem, exercises=listed, **data)
    return found


def exercises() -> dict[str, Exercise]:
    return {exercise.id: exercise for sheet in sheets().values() for exercise in sheet.exercises}


def find_exercise(name: str) -> Exercise:
    if name not in exercises():
        raise InputError(f"There is no exercise {name!r}. Choose from {', '.join(exercises())}.")
    return exercises()[name]


def part_exercises() -> dict[str, Exercise]:
    return {name: exercise for name, exercise in exercises().items() if not exercise.is_lab}


def parts_among(answers: dict[str, str]) -> dict[str, str]:
    return {name: answers[name] for name in part_exercises() if name in answers}
