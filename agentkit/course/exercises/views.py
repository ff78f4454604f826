"""Feedback on an answer, a solution, and the list of whose parts are whose."""

from collections.abc import Mapping

from agentkit.course.exercises.trial import Feedback
from agentkit.views.blocks import (
    BLUE,
    GREEN,
    GREY,
    RED,
    View,
    code,
    note,
    panel,
    prose,
    stack,
    table,
)


def feedback(found: Feedback) -> View:
    printed = [note("Your code printed:"), code(found.printed)] if found.printed else []
    if found.status == "not_attempted":
        return panel(f"○ {found.id}: not attempted", GREY)
    if found.status == "passed":
        return panel(f"✓ {found.id}: passed all {found.cases} cases", GREEN, *printed)
    body = [prose(found.why)]
    if found.call:
        body.append(table(["Input"], [[found.call]], mono=True))
    if found.yours:
        body.append(table(["Expected", "Yours"], [[found.expected, found.yours]], mono=True))
    if found.line:
        body.append(code(f"Your code was last at {found.line}"))
    return panel(f"✗ {found.id}: not yet", RED, *body, *printed)


def solution(source: str, explanation: str) -> View:
    paragraphs = [prose(" ".join(text.split())) for text in explanation.strip().split("\n\n")]
    return panel("One solution", BLUE, code(source), *paragraphs)


def roster(parts: Mapping[str, tuple[str, str, bool]], of_all: int) -> View:
    """`parts` gives each function's part, the status of its answer, and whether that is used."""
    rows = []
    for part in dict.fromkeys(part for part, _, _ in parts.values()):
        names = {
            f"{name} (fails its check)" if status == "failed" else name: used
            for name, (home, status, used) in parts.items()
            if home == part
        }
        sides = [
            ", ".join(n for n in names if names[n] == side) or "none" for side in (True, False)
        ]
        rows.append([part, *sides])
    count = sum(used for _, _, used in parts.values())
    rest = "Nothing is borrowed." if count == of_all else "The rest are borrowed."
    heading = note(f"{count} of the {len(parts)} functions so far are yours. {rest}")
    return stack(heading, table(["Part", "Yours", "Borrowed"], rows))
