"""The exercise team_contract: its words, its check, and answers that test the check."""

from agentkit.core import Budget, Task
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial


def team_contract(goal: str, folder: str, files: list[str]) -> tuple[Task, Budget] | None:
    """Set the terms for one ticket, or return None if it is not fit for an agent."""
    names = {path: path.rpartition("/")[2] for path in files}
    tests = tuple(path for path in files if names[path].startswith("test_"))
    editable = tuple(path for path in files if path not in tests and names[path] != "conftest.py")
    if not tests or not editable:
        return None
    patches = 3 * len(editable)
    budget = Budget(patches=patches, test_runs=patches + 2, seconds=600)
    return Task("repair", goal, folder, editable, tests), budget


EXERCISE = Exercise(
    function=team_contract,
    title="A contract for your team",
    number=3,
    minutes=12,
    statement="""
Think of a project that you work on. A ticket arrives with a `goal`, the project's `folder`, and the
`files` that it concerns. Return the `Task` and `Budget` that you would let an agent take on alone, or
`None` if the ticket is not fit for one. The numbers are yours to choose, and so are any further files
that you put out of bounds. The check asks only that your terms hold together:

- The tests are the files whose names begin with `test_`. All of them must pass.
- Neither a test nor a `conftest.py` is editable, and nor is anything that the ticket does not name.
- With no test, or nothing to edit, there is no contract.
- `patches`, `test_runs` and `seconds` all have limits, and the last patch can still be tested. Two
  test runs come before any edit.

```python
team_contract("Fix it.", "shop", ["tax.py", "tests/test_tax.py"])
# Task(..., editable=("tax.py",), tests=("tests/test_tax.py",)), Budget(...)
team_contract("Make it faster.", "shop", ["tax.py"])  # None
```

Put a comment beside each number, saying why. A colleague will ask.
""",
    given="from agentkit.core import Budget, Task",
    todo="""
# TODO: these terms allow anything, for ever
task = Task("repair", goal, folder, editable=tuple(files), tests=())
return task, Budget(patches=None, test_runs=None, seconds=None)
""",
    hints=[
        'Sort the files first. `path.rpartition("/")[2]` is the name without its folders.',
        "Choose `patches` by asking how many misses you would watch before stepping in. Then work out `test_runs` from it, remembering the two that come before any edit.",
    ],
    explanation="""
This is one team's answer: three tries for each file, just enough test runs to judge them all, and ten
minutes. Working one limit out from another keeps them in step when somebody changes the first.
`conftest.py` is kept back because pytest runs it, so it can change what any test reports.

The most useful line is `return None`. A ticket with no test has no way to be finished, and the work
that it needs first is a person's. To use your terms, pass the pair to `run(task, budget=budget)`.
""",
    another_way="""
from pathlib import PurePosixPath

def team_contract(goal, folder, files):
    tests = sorted(f for f in files if PurePosixPath(f).match("test_*"))
    ours = [f for f in files if f not in tests and "conftest" not in f and "tax" not in f]
    if tests and ours:
        return Task("ticket", goal, folder, ours, tests), Budget(patches=5, test_runs=20, cost=2)
""",
    traps=[
        (' and names[path] != "conftest.py"', "", "changing what is checked"),
        ('names[path].startswith("test_")', 'path.startswith("test_")', "offer it terms"),
        ("patches + 2", "patches", "never be tested"),
        ("seconds=600", "seconds=None", "no limit at all"),
        ("not tests or not editable", "not editable", "With no test"),
    ],
)


def check(t: Trial) -> None:
    for goal, folder, sources, tests, others in [
        ("Fix the top tier.", "shop", ["pricing.py"], ["test_pricing.py"], []),
        ("Round down.", "till", ["src/total.py", "src/tax.py"], ["tests/test_total.py", "tests/test_tax.py"], ["tests/conftest.py"]),
        ("Show the newest first.", "site", ["latest_news.py"], ["test_news.py"], ["conftest.py"]),
    ]:  # fmt: skip
        got = t(goal, folder, [*sources, *tests, *others])
        kinds = [type(item) for item in got] if isinstance(got, tuple | list) else []
        why = "This ticket has a test and an ordinary file to edit, so offer it terms."
        t.require(kinds == [Task, Budget], why, "a Task and a Budget")
        task, budget = got
        t.same([task.goal, task.folder], [goal, folder], "Pass on the ticket's goal and folder.")
        why = "The tests are the evidence: every file whose name, in any folder, begins with test_."
        t.same(sorted(task.tests), sorted(tests), why)
        scope = f"some or all of {sources}"
        for path in task.editable:
            why = f"With {path} editable, the agent can pass by changing what is checked."
            t.require(path not in tests + others, why, scope, task.editable)
            t.require(path in sources, f"The ticket does not name {path!r}.", scope, task.editable)
        t.require(task.editable, "The agent needs a file to edit.", scope, task.editable)
        terms_fit(t, budget)
    t.same(t("Make it faster.", "shop", ["pricing.py"]), None, "With no test, nothing could show that the work is done.")  # fmt: skip
    t.same(t("Get it green.", "shop", ["test_pricing.py", "conftest.py"]), None, "This ticket leaves nothing that may be edited.")  # fmt: skip


def terms_fit(t: Trial, budget: Budget) -> None:
    for name in ("patches", "test_runs", "seconds"):
        limit = getattr(budget, name)
        why = f"Set a limit on {name} that allows some work. None is no limit at all."
        t.require(limit is not None and 0 < limit < float("inf"), why, "a number above 0", limit)
    needed = (budget.patches or 0) + 2
    why = "The last patch could never be tested: two test runs come before any edit."
    t.require((budget.test_runs or 0) >= needed, why, f"test_runs of {needed} or more", budget)
