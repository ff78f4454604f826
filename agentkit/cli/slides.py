"""`agentkit slides`."""

import argparse
from pathlib import Path

from agentkit.core import InputError
from agentkit.course.exercises.exercise import materials, sheets
from agentkit.course.saved.folder import read_notebook
from agentkit.course.slides.deck import deck
from agentkit.course.slides.page import page
from agentkit.files import write_whole


def find_lesson(given: str, lessons: list[Path]) -> Path:
    """By its number, its name, or its file's name."""
    for path in lessons:
        number, _, name = path.stem.partition("_")
        if Path(given).stem.lower() in (number, number.lstrip("0"), name, path.stem):
            return path
    choices = ", ".join(path.stem for path in lessons)
    raise InputError(f"There is no lesson {given!r}. Give the number or name of one of {choices}.")


def slides_command(args: argparse.Namespace) -> int:
    lessons = sorted((materials() / "notebooks").glob("[0-9]*.ipynb"))
    chosen = [find_lesson(given, lessons) for given in args.lessons] or lessons
    if args.out.is_file():
        raise InputError(f"{args.out} is a file. Give --out a folder.")
    for path in dict.fromkeys(chosen):
        notebook = read_notebook(path)
        if notebook is None:
            raise InputError(f"The course's {path} is damaged. Restore it with git, or reinstall.")
        target = args.out / f"{path.stem}.html"
        write_whole(target, page(deck(notebook), sheets()[path.stem], path.parent).encode())
        print(target)
    print("Open one in a browser. The arrow keys move, and N shows the speaker's notes.")
    return 0
