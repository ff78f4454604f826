"""Finds the submissions in a learning platform's download, whatever it has called them."""

import io
import os
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from agentkit.core import InputError
from agentkit.course.classroom.submission import LARGEST, Submission, read_submission
from agentkit.harness.policy import matches

MOST_FILES = 5000
CLUTTER = ["__macosx", "._*", ".ds_store", "thumbs.db", "desktop.ini", ".git", ".ipynb_checkpoints"]
Found = tuple[str, bytes | str]  # a file's name, and its content or why there is none


@dataclass(frozen=True)
class Entry:
    file: str
    submission: Submission
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Problem:
    file: str
    why: str


def gather(place: Path, skip: Path) -> tuple[list[Entry], list[Problem]]:
    """`skip` is where the grades go, in case that is inside `place`."""
    if not place.exists():
        raise InputError(f"There is no {place}. Give the folder that holds the submissions.")
    entries: list[Entry] = []
    problems = []
    for count, (file, content) in enumerate(files_in(place, skip)):
        if count == MOST_FILES:
            raise InputError(f"{place} has over {MOST_FILES} files. Give one of submissions only.")
        try:
            if isinstance(content, str):
                raise InputError(content)
            submission, notes = read_submission(content)
        except InputError as error:
            problems.append(Problem(file, str(error)))
            continue
        same = [e for e in entries if replace(e.submission, time=submission.time) == submission]
        if same:
            problems.append(
                Problem(file, f"It is a duplicate of {same[0].file}, which was graded.")
            )
        else:
            entries.append(Entry(file, submission, tuple(notes)))
    entries.sort(key=lambda entry: (entry.submission.name.casefold(), entry.submission.time))
    return [with_namesakes(entry, entries) for entry in entries], problems


def with_namesakes(entry: Entry, entries: list[Entry]) -> Entry:
    """It may be a second attempt or a second person, which only the instructor can know."""
    name = entry.submission.name.casefold()
    others = [e.file for e in entries if e is not entry and e.submission.name.casefold() == name]
    note = f"Same name as {', '.join(others[:3])}. Each has a row."
    return replace(entry, notes=(*entry.notes, note)) if others else entry


def files_in(place: Path, skip: Path) -> Iterator[Found]:
    if not place.is_dir():
        yield from from_disk(place, place.name)
    for folder, folders, names in os.walk(place):
        here = Path(folder)
        wanted = [name for name in folders if (here / name).resolve() != skip.resolve()]
        folders[:] = sorted(name for name in wanted if not matches(name, CLUTTER))
        for name in sorted(name for name in names if not matches(name, CLUTTER)):
            yield from from_disk(here / name, (here / name).relative_to(place).as_posix())


def from_disk(path: Path, name: str) -> Iterator[Found]:
    if path.is_symlink() or not path.is_file():
        yield name, "It is a link, or not an ordinary file, and was not opened."
        return
    try:
        with path.open("rb") as file:
            yield from unpacked(file, name, depth=2)
    except OSError as error:
        yield name, f"It cannot be read: {error.strerror}."


def unpacked(file: IO[bytes], name: str, depth: int) -> Iterator[Found]:
    """Nothing is ever extracted to the disk, and no more is read than a submission could hold."""
    start = file.read(LARGEST + 1)
    if not (depth and start.startswith(b"PK\x03\x04")) or name.endswith((".docx", ".xlsx", ".odt")):
        yield name, start
        return
    try:
        archive = zipfile.ZipFile(file)
    except Exception as error:  # a damaged archive can raise nearly anything
        yield name, f"It is a damaged or oversized zip file ({error})."
        return
    for member in archive.infolist():
        if not (member.is_dir() or matches(member.filename, CLUTTER)):
            inner = f"{name}/{member.filename}"
            try:
                with archive.open(member) as packed:
                    content = packed.read(LARGEST + 1)
            except Exception as error:
                yield inner, f"It cannot be unpacked ({error})."
            else:
                yield from unpacked(io.BytesIO(content), inner, depth - 1)
