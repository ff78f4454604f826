"""The study's tasks. Each is one module, with visible tests and tests that are held back."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agentkit.core import InputError

FOLDER = Path(__file__).parent / "tasks"
LEVELS = ("easy", "medium", "hard")


@dataclass(frozen=True)
class Problem:
    name: str
    kind: str  # "write" or "repair"
    level: str  # a guess, made before any model tried it
    goal: str
    start: str
    visible: str
    held_back: str
    solution: str

    @property
    def path(self) -> str:
        return f"{self.name}.py"

    def project(self, source: str, tests: str) -> dict[str, str]:
        return {self.path: source, f"test_{self.path}": tests}


def load_problems(names: Sequence[str] = ()) -> list[Problem]:
    """The named tasks, or all of them, easiest first."""
    problems = [
        Problem(path.stem, **tomllib.loads(path.read_text(encoding="utf-8")))
        for path in FOLDER.glob("*.toml")
    ]
    problems.sort(key=lambda problem: (LEVELS.index(problem.level), problem.name))
    known = [problem.name for problem in problems]
    if unknown := [name for name in names if name not in known]:
        raise InputError(f"The study has no task {unknown[0]!r}. Choose from {', '.join(known)}.")
    return [problem for problem in problems if not names or problem.name in names]
