"""Saved answers: one plain Python file each, in the learner's folder."""

import re
from pathlib import Path

from agentkit.core import InputError
from agentkit.course.exercise import exercises
from agentkit.files import to_text, write_whole

DEFAULT_FOLDER = Path("my-course")
MARKER = ".agentkit-course.json"
# It stands where the cell's %%exercise line stood, so line numbers match the cell's.
FIRST_LINE = "# agentkit answer, format 1\n"
LARGEST = 200_000


def enclosing_course() -> Path | None:
    here = Path.cwd()
    return next((folder for folder in [here, *here.parents] if (folder / MARKER).is_file()), None)


def find_course(given: Path | None) -> Path:
    folder = given or enclosing_course() or DEFAULT_FOLDER
    if not ((folder / MARKER).is_file() or (folder / "answers").is_dir()):
        raise InputError(f"{folder} is not a course folder. Make one with `agentkit start`.")
    return folder


def answer_path(course: Path, name: str) -> Path:
    return course / "answers" / f"{name}.py"


def save_answer(course: Path, name: str, source: str) -> None:
    write_whole(answer_path(course, name), source.encode("utf-8", "backslashreplace"))


def saved_answers(course: Path) -> dict[str, str]:
    answers = {}
    for name in exercises():
        path = answer_path(course, name)
        if not path.is_file():
            continue
        if path.stat().st_size > LARGEST:
            raise InputError(f"{path} is over {LARGEST // 1000} kB. Shorten it, or move it away.")
        answers[name] = to_text(path.read_bytes())
        version = re.match(r"# agentkit answer, format (\d+)", answers[name])
        if version and version[1] != "1":
            raise InputError(f"{path} was saved by a newer agentkit. Update yours to use it.")
    return answers
