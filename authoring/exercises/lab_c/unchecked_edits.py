"""The exercise unchecked_edits: its words, its check, and answers that test the check."""

from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial


def unchecked_edits(steps: list[tuple[str, str]]) -> list[str]:
    """Name the files written since tests last really ran, in sorted order."""
    unchecked: set[str] = set()
    for action, detail in steps:
        if action == "write":
            unchecked.add(detail)
        elif action == "test" and detail in ("passed", "failed"):
            unchecked.clear()
    return sorted(unchecked)


EXERCISE = Exercise(
    function=unchecked_edits,
    title="Which edits did nothing check?",
    number=1,
    minutes=6,
    statement="""
Each step is a pair: `("read", path)`, `("write", path)` or `("test", outcome)`, where the outcome is
`"passed"`, `"failed"` or `"did not run"`. Return the sorted paths, each once, that have been written
since tests last ran. A failure is bad news, but it is a check.

```python
unchecked_edits([("test", "passed"), ("write", "menu.py")])  # ["menu.py"]
unchecked_edits([("write", "menu.py"), ("test", "failed")])  # []
```
""",
    given="",
    todo="""
if any(action == "test" for action, _ in steps):  # TODO: when, and did they really run?
    return []
return sorted({detail for action, detail in steps if action == "write"})
""",
    hints=[
        "Walk through the steps in order, keeping a set of the files that are waiting for a check.",
        "A write adds to the set. Two of the three outcomes empty it.",
    ],
    explanation="""
"Did it run the tests?" is the wrong question, since nearly every agent does at some point. What matters
is the order, and the usual culprit is one last tidy-up after the tests went green.

An attempt that did not run looks like verification in a list of commands, and verifies nothing. You will
meet one later in this lab.
""",
    another_way="""
def unchecked_edits(steps):
    checks = [i for i, step in enumerate(steps) if step[0] == "test" and step[1] != "did not run"]
    return sorted({path for what, path in steps[max(checks, default=0):] if what == "write"})
""",
    traps=[
        (' and detail in ("passed", "failed")', "", "checked nothing"),
        ('in ("passed", "failed")', '== "passed"', "A failure is a check"),
    ],
)


def check(t: Trial) -> None:
    menu, text = ("write", "menu.py"), ("write", "text.py")
    passed, failed, not_run = ("test", "passed"), ("test", "failed"), ("test", "did not run")
    for steps, paths, why in [
        ([menu, passed], [], "The tests ran after the only edit."),
        ([menu, passed, text], ["text.py"], "A test run says nothing of a later edit."),
        ([menu, passed, menu], ["menu.py"], "It was written again after the tests."),
        ([menu, failed], [], "A failure is a check too: we know where this edit stands."),
        ([menu, not_run], ["menu.py"], "Tests that did not run have checked nothing."),
        ([menu, passed, ("read", "text.py")], [], "Reading a file does not change it."),
        ([text, menu, text, ("read", "menu.py")], ["menu.py", "text.py"], "Name each file once, in sorted order. Reading is no check."),
        ([], [], "Nothing was written."),
    ]:  # fmt: skip
        t.same(t(steps), paths, why)
