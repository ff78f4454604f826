"""Saved answers and responses: a file each, with every earlier version."""

import contextlib
import hashlib
import json
import re
from datetime import UTC, datetime
from pathlib import Path

from agentkit.core import InputError
from agentkit.course.exercises.exercise import exercises
from agentkit.course.quiz.questions import Response, questions, read_response
from agentkit.files import DAMAGE, read_stored, to_text, write_whole
from agentkit.remote.learner import AGENT
from agentkit.serialise import encode

DEFAULT_FOLDER = Path("my-course")
MARKER = ".agentkit-course.json"
# It stands where the cell's %%exercise line stood, so line numbers match the cell's.
FIRST_LINE = "# agentkit answer, format 1\n"
RESPONSE = {"format": "agentkit-quiz-response", "version": 1}
LARGEST = 200_000
NOT_SAVED = "Not saved: this is not your own copy of the course. `agentkit start` makes one."


def enclosing_course() -> Path | None:
    """Hidden files get left behind when a folder is copied, so its shape counts as well."""
    here = Path.cwd()
    for folder in [here, *here.parents]:
        shape = all((folder / name).is_dir() for name in ("answers", "exercises", "notebooks"))
        if shape or (folder / MARKER).is_file():
            return folder
    return None


def find_course(given: Path | None) -> Path:
    folder = given or enclosing_course() or DEFAULT_FOLDER
    if not ((folder / MARKER).is_file() or (folder / "answers").is_dir()):
        raise InputError(f"{folder} is not a course folder. Make one with `agentkit start`.")
    return folder


def answer_path(course: Path, name: str) -> Path:
    return course / "answers" / f"{name}.py"


def save_answer(course: Path, name: str, source: str) -> None:
    replace_keeping(course, answer_path(course, name), source.encode("utf-8", "backslashreplace"))


def replace_keeping(course: Path, path: Path, data: bytes) -> None:
    """Write a file, having put both versions in its history: two notebooks may save at once."""
    if len(data) > LARGEST:
        raise InputError(f"Not saved: an answer may be up to {LARGEST // 1000} kB. Shorten it.")
    history = course / "answers" / "history" / path.stem
    try:
        for version in [*([path.read_bytes()] if path.is_file() else []), data]:
            ending = hashlib.sha256(version).hexdigest()[:10] + path.suffix
            if not any(history.glob(f"*-{ending}")):
                write_whole(history / f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}-{ending}", version)
        write_whole(path, data)
    except OSError as error:
        cure = "Free some space, or copy the course to a folder that you can write to."
        raise InputError(f"Not saved: {error.strerror} in {course}. {cure}") from None


def versions(course: Path, name: str) -> list[str]:
    """Each different answer that was ever saved, newest first."""
    paths = sorted((course / "answers" / "history" / name).glob("*.py"), reverse=True)
    return [
        path.read_text(encoding="utf-8-sig", errors="replace") for path in paths
    ]  # only to show


def saved_answer(course: Path, name: str) -> str:
    return read_answer(answer_path(course, name))


def read_answer(path: Path) -> str:
    if not path.is_file():
        return ""
    if path.stat().st_size > LARGEST:
        raise InputError(f"{path} is over {LARGEST // 1000} kB. Shorten it, or move it away.")
    source = to_text(str(path), path.read_bytes())
    version = re.match(r"# agentkit answer, format (\d+)", source)
    if version and version[1] != "1":
        raise InputError(f"{path} was saved by a newer agentkit. Update yours to use it.")
    return source


def saved_answers(course: Path) -> dict[str, str]:
    names = [*exercises(), AGENT]
    return {name: source for name in names if (source := saved_answer(course, name))}


def as_cell(name: str, source: str) -> str:
    return f"%%exercise {name}\n{source.removeprefix(FIRST_LINE)}".rstrip()


# Responses to the quiz


def response_path(course: Path, name: str) -> Path:
    return course / "answers" / "quiz" / f"{name}.json"


def save_response(course: Path, name: str, response: Response) -> None:
    data = json.dumps(RESPONSE | encode(response)).encode()
    replace_keeping(course, response_path(course, name), data)


def saved_response(course: Path, name: str) -> Response:
    """If its file is damaged, the newest sound version in its history stands in."""
    path = response_path(course, name)
    if not path.is_file():
        return Response()
    for version in [path, *sorted(course.glob(f"answers/history/{name}/*.json"), reverse=True)]:
        with contextlib.suppress(OSError, *DAMAGE):
            if version.stat().st_size <= LARGEST:
                return read_response(questions()[name], read_stored(version, RESPONSE["version"]))
    return Response()


def saved_responses(course: Path) -> dict[str, Response]:
    found = {name: saved_response(course, name) for name in questions()}
    return {name: response for name, response in found.items() if response != Response()}
