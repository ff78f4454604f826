"""The exercises. Their words are in exercises/*.toml, and their solutions are the parts."""

import ast
import functools
import inspect
import textwrap
import tomllib
from dataclasses import dataclass
from pathlib import Path

from agentkit import splice
from agentkit.core import InputError
from agentkit.parts import Parts

SOURCES = Path(__file__).parent / "exercises"


@dataclass(frozen=True)
class Exercise:
    id: str  # the function's name, which never changes
    lesson: str
    title: str
    minutes: int
    statement: str
    given: str  # imports and constants
    todo: str  # the starter's body
    hints: list[str]
    explanation: str

    @property
    def part(self) -> str:
        return str(getattr(Parts(), self.id).__module__).rpartition(".")[2]

    @property
    def reference(self) -> str:
        return inspect.getsource(getattr(Parts(), self.id))

    @property
    def solution(self) -> str:
        return f"{self.given.strip()}\n\n\n{self.reference}".lstrip()

    @property
    def starter(self) -> str:
        function = splice.find(self.reference, self.id)
        assert function is not None
        heading = self.reference.split("\n")[
            : function.body[0].end_lineno
        ]  # to the docstring's end
        body = textwrap.indent(self.todo.strip("\n"), "    ")
        return "\n".join([self.given.strip(), "", "", *heading, body, ""]).lstrip()

    def is_untouched(self, source: str) -> bool:
        """Comments and layout are not an attempt."""
        return not source.strip() or ast.dump(splice.parse(source)) == ast.dump(
            ast.parse(self.starter)
        )


@dataclass(frozen=True)
class Sheet:
    """One lesson's exercises."""

    lesson: str
    opening: str
    closing: str
    farewell: str
    task: str
    driver: str
    exercises: list[Exercise]


@functools.cache
def sheets() -> dict[str, Sheet]:
    found = {}
    for path in sorted(SOURCES.glob("*.toml")):
        data = tomllib.loads(path.read_text(encoding="utf-8"))
        listed = [Exercise(lesson=path.stem, **entry) for entry in data.pop("exercise")]
        found[path.stem] = Sheet(lesson=path.stem, exercises=listed, **data)
    return found


def exercises() -> dict[str, Exercise]:
    return {exercise.id: exercise for sheet in sheets().values() for exercise in sheet.exercises}


def find_exercise(name: str) -> Exercise:
    if name not in exercises():
        raise InputError(f"There is no exercise {name!r}. Choose from {', '.join(exercises())}.")
    return exercises()[name]
