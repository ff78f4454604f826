"""`agentkit submit` and `agentkit grade`."""

import argparse
import json
from dataclasses import asdict

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from agentkit.core import InputError
from agentkit.course.capstone.entry import new_seed
from agentkit.course.classroom.gathering import gather
from agentkit.course.classroom.gradebook import gradebook, row_of
from agentkit.course.classroom.grading import grade_class
from agentkit.course.classroom.report import class_report
from agentkit.course.classroom.submission import submit
from agentkit.course.saved.answers import find_course
from agentkit.files import write_whole
from agentkit.sandbox import SandboxUnavailable
from agentkit.views.terminal import plain


def submit_command(args: argparse.Namespace) -> int:
    out, submission = submit(find_course(args.folder), args.name, args.out)
    if args.json:
        held = {"answers": list(submission.answers), "quiz": list(submission.quiz)}
        print(json.dumps({"out": str(out), "name": submission.name, **held}))
    else:
        print(plain(f"Hand in {out}. {submission.contents}"))
    return 0


def grade_command(args: argparse.Namespace) -> int:
    if args.out.resolve() == args.dir.resolve() or args.out.is_file():
        raise InputError(f"--out needs a folder of its own, and {args.out} is not one.")
    entries, problems = gather(args.dir, skip=args.out)
    if not (entries or problems):
        raise InputError(f"{args.dir} has no files. Give the folder that holds the submissions.")
    book, page = args.out / "gradebook.csv", args.out / "report.html"
    try:  # now, and not after ten minutes' work
        args.out.mkdir(parents=True, exist_ok=True)
        book.open("ab").close()
    except OSError as error:
        cure = "Close it in your spreadsheet, or choose another --out."
        raise InputError(f"Cannot write {book}: {error.strerror}. {cure}") from None
    seed = None if args.no_capstone else new_seed() if args.seed is None else args.seed
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    try:
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("Grading", total=len(entries))
            grades, failures = grade_class(entries, seed, lambda: bar.advance(task))
    except SandboxUnavailable as error:
        cure = "Submitted code runs nowhere else, so grade on another computer."
        raise InputError(f"The sandbox cannot be built here: {error.why}. {cure}") from None
    problems += failures
    write_whole(page, class_report(grades, problems, seed).encode())
    write_whole(book, gradebook(grades, problems))
    if args.json:
        learners = [
            row_of(grade)
            | {"exercises": [{"id": f.id, "status": f.status} for f in grade.feedback.values()]}
            for grade in grades
        ]
        files = {"gradebook": str(book), "report": str(page), "seed": seed}
        print(json.dumps({"learners": learners, "problems": [*map(asdict, problems)], **files}))
    else:
        lines = [f"{grade.entry.file}: {text}" for grade in grades for text in grade.notes]
        lines += [f"Not graded: {problem.file}. {problem.why}" for problem in problems]
        lines.append(f"Graded {len(grades)}. Open {page} and {book}.")
        print(plain("\n".join(" ".join(line.split()) for line in lines)))
    return 0 if grades else 1
