"""The exercise read_report: its words, its check, and answers that test the check."""

from agentkit.core import Event, Evidence, Execution, PytestRun
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.execution import read_report

EXERCISE = Exercise(
    function=read_report,
    title="Read a test report",
    number=5,
    minutes=9,
    statement="""
`run.report` is the list of `Event`s that pytest sent as it went. Their kinds are `"collected"`,
`"selected"`, `"started"`, and the three endings: `"passed"`, `"failed"` and `"skipped"`.

Fill in the `Evidence`. `passed` and `skipped` are tuples of test names. `failures` is a tuple of
the `"failed"` events themselves, followed by a new one, `Event("failed", test, "your message")`,
for each test that started and has no ending.

```python
# report: started a, passed a, started b     (and then the run was killed)
evidence = read_report(run)
evidence.passed  # ("a",)
evidence.failures  # (Event("failed", "b", "never finished"),)
```
""",
    given="from agentkit.core import Event, Evidence, PytestRun",
    todo="""
def tests(kind: str) -> tuple[str, ...]:
    return tuple(event.test for event in run.report if event.kind == kind)

return Evidence(
    command=run.command,
    revision=run.revision,
    exit_code=run.execution.exit_code,
    output=run.execution.stdout + run.execution.stderr,
    collected=tests("collected"),
    selected=tests("selected"),
    passed=tests("selected") if run.execution.exit_code == 0 else (),  # TODO: do not trust it
    # TODO: skipped and failures
)
""",
    hints=[
        "`passed` and `skipped` are one call to `tests` each. The exit code has no part in it.",
        'Make a set of the tests with any of the three endings. The unfinished ones are those in `tests("started")` and not in that set.',
    ],
    explanation="""
A test has passed only if an event says so. Nothing is inferred from the exit code or from the lack
of a failure, so a run that is cut short cannot look better than it was.

Turning "started and never ended" into a failure gives a hang a name. The model is told which test
hung, and that is usually enough to find the loop.
""",
    another_way="""
def read_report(run):
    last, by = {}, {"collected": [], "selected": [], "passed": [], "skipped": []}
    for e in run.report:
        last[e.test] = e
        by.get(e.kind, []).append(e.test)
    bad = [e for e in last.values() if e.kind == "failed"]
    bad += [Event("failed", e.test, "hung") for e in last.values() if e.kind == "started"]
    x = run.execution
    return Evidence(run.command, run.revision, x.exit_code, x.stdout + x.stderr, failures=tuple(bad), **{k: tuple(v) for k, v in by.items()})
""",
    traps=[
        (
            'passed=tests("passed")',
            'passed=tests("selected") if run.execution.exit_code == 0 else tests("passed")',
            "exit code is 0",
        ),
        ("if test not in ended", "if False", "never ended"),
    ],
)


def check(t: Trial) -> None:
    def read(report: str, exit_code: int | None, limit: str = "") -> Evidence:
        events = [Event(*line.split()) for line in report.split(", ") if line]
        t(PytestRun("pytest", "r1", Execution("out ", "err", exit_code, limit), tuple(events)))
        t.returns(Evidence, "an Evidence")
        assert isinstance(t.got, Evidence)
        return t.got

    got = read("collected a, collected b, selected a, started a, passed a", 0)
    t.same(
        got,
        Evidence("pytest", "r1", 0, "out err", ("a", "b"), ("a",), ("a",)),
        "Copy the run's details, and sort the tests by their events.",
    )
    got = read("selected a, selected b, started a, failed a KeyError, started b, skipped b", 1)
    t.same(
        got.failures,
        (Event("failed", "a", "KeyError"),),
        "Keep each failed event whole, and add none for b: a skip is an ending. (Shown: failures.)",
    )
    t.same(got.skipped, ("b",), "List the skipped tests. (Shown: skipped.)")
    got = read("selected a, started a, skipped a", 0)
    t.same(
        got.passed, (), "The exit code is 0, yet nothing passed. Go by the events. (Shown: passed.)"
    )
    for exit_code, limit in [(None, "time"), (0, "")]:
        got = read(
            "selected a, selected b, selected c, started a, passed a, started b", exit_code, limit
        )
        t.same(got.passed, ("a",), "Only a `passed` event is a pass. (Shown: passed.)")
        t.same(
            got.failed,
            ("b",),
            "b started and never ended, so it failed; c never started. (Shown: the failures' tests.)",
        )
        t.require(
            got.failures[0].message, "Give that failure a message for the model.", "a message", ""
        )
