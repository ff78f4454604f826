"""The exercise validate_plan: its words, its check, and answers that test the check."""

from agentkit.core import Step
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.planning import validate_plan

from . import step

EXERCISE = Exercise(
    function=validate_plan,
    title="Check the plan",
    number=3,
    minutes=6,
    statement="""
Return a list of sentences, one for each problem, or an empty list if the plan may run. `files` are
the files that exist, and `tested` are the functions that some test checks.

A plan with no steps is a problem. So is a step that names no file, one that names a file that does
not exist, and one whose function is not tested. Give the step's number in each such sentence, and
the name of any missing file.

```python
validate_plan([Step(1, "...", ("b.py",), "load")], files=["a.py"], tested=["load"])
# ["Step 1 relies on b.py, which does not exist."]
```
""",
    given="from agentkit.core import Step",
    todo="""
problems = []
for step in steps:
    if step.function not in tested:
        problems.append(f"Step {step.number} produces nothing that a test checks.")
# TODO: the other three problems
return problems
""",
    hints=[
        "Two of the problems belong inside the loop. One cannot be found there: how often does the loop run for an empty plan?",
        "A step can name several files, so loop over `step.files`. That inner loop has the same blind spot as the outer one.",
    ],
    explanation="""
Twice here a loop over nothing finds nothing wrong: a plan with no steps, and a step with no files.
Each needs a test of its own. You will meet the same trap when a run of zero tests has zero failures.

Sentences serve better than `False`. They go into the trace, where a person can see why a plan was
turned down.
""",
    another_way="""
def validate_plan(steps, files, tested):
    if len(steps) == 0:
        return ["empty"]
    faults = lambda s: [*(set(s.files or ["(none)"]) - set(files)), *({s.function} - set(tested))]
    return [f"#{s.number} is bad: {fault}" for s in steps for fault in faults(s)]
""",
    traps=[
        ('[] if steps else ["The plan has no steps."]', "[]", "empty plan"),
        ("for file in step.files:", "for file in step.files[:1]:", "every file"),
        ("if not step.files:", "if False:", "names no file"),
    ],
)


def check(t: Trial) -> None:
    files, tested = ["a.py", "data.csv"], ["load", "save"]
    good = [step(1, "load", "a.py", "data.csv"), step(2, "save", "a.py")]
    t.same(t(good, files, tested), [], "Nothing is wrong with this plan.")
    t([], files, tested)
    t.returns(list, "a list of strings")
    t.require(t.got, "An empty plan would finish at once, having done nothing.", "one problem")
    for bad, named, why in [
        (step(7, "save", "b.py"), "b.py", "This step writes a file that does not exist."),
        (
            step(7, "save", "a.py", "old.csv"),
            "old.csv",
            "Check every file of a step, not only the first.",
        ),
        (step(7, "save"), "", "This step names no file, so there is nowhere to put its code."),
        (
            step(7, "polish", "a.py"),
            "",
            "No test checks this function, so the step could never be judged.",
        ),
        (
            Step(7, "Think hard", ("a.py",)),
            "",
            "This step names no function, so nothing can test it.",
        ),
    ]:
        got = t([good[0], bad], files, tested, raising=why)
        expected = "a problem that includes '7'"
        if named:
            expected += f" and {named!r}"
        t.require(any("7" in problem and named in problem for problem in got), why, expected)
    got = " ".join(t([step(7, "save", "b.py"), step(8, "polish", "a.py")], files, tested))
    t.require(
        "7" in got and "8" in got,
        "Report every problem, not only the first.",
        "problems for steps 7 and 8",
    )
    got = t([Step(7, "Think hard")], files, tested)
    t.require(
        len(got) >= 2, "This step has no file and no function. Each is a problem.", "two problems"
    )
