"""The exercise classify: its words, its check, and answers that test the check."""

from agentkit.core import Event, Evidence, Expected
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.stopping import classify

EXERCISE = Exercise(
    function=classify,
    title="Classify the evidence",
    number=1,
    minutes=9,
    statement="""
Say what a test run is good for.

| Return | When |
|---|---|
| `"blocked"` | something is `missing`, or no tests are expected: no edit could help |
| `"usable_pass"` | the exit code is 0, nothing failed, and every test that is owed has passed |
| `"usable_failure"` | otherwise: the agent can try to repair it |

A test is **owed** if it is expected, or was selected or skipped in this run, unless it is listed as
`not_covered`.

```python
expected = Expected(tests=("a", "b"))
classify(Evidence(exit_code=0, selected=("a", "b"), passed=("a", "b")), expected)  # "usable_pass"
classify(Evidence(exit_code=0, selected=("a",), passed=("a",)), expected)  # "usable_failure"
```
""",
    given="from agentkit.core import Classification, Evidence, Expected",
    todo="""
# TODO: this is the gate that the lesson fooled
return "usable_pass" if evidence.exit_code == 0 else "usable_failure"
""",
    hints=[
        "Deal with `blocked` first. It depends only on `expected`.",
        "Sets make the rest short: `{*a, *b} - set(c)` builds what is owed, and `owed <= set(evidence.passed)` asks whether all of it passed.",
    ],
    explanation="""
The function asks whether what should have passed did, and never whether anything went wrong. A test
that vanished leaves no failure to find, but it does leave a name missing from `passed`.

"Every test passed" is true of no tests at all, which is why an empty expectation is turned away
before that question is asked. And the exit code cannot tell blocked from repairable: pytest gives 2
both for the agent's own syntax error and for a package that the project lacks.
""",
    another_way="""
def classify(evidence, expected):
    if expected.missing != "" or len(expected.tests) == 0:
        return "blocked"
    for test in expected.tests + evidence.selected + evidence.skipped:
        if test not in evidence.passed + expected.not_covered:
            return "usable_failure"
    return "usable_failure" if evidence.exit_code != 0 or evidence.failed else "usable_pass"
""",
    traps=[
        (" or not expected.tests", "", "all([])"),
        ("if expected.missing or", "if evidence.exit_code not in (0, 1) or", "own slip"),
        ("expected.missing or ", "", "missing package"),
        ("owed <= set(evidence.passed)", "len(owed) >= len(evidence.passed)", "subset"),
    ],
)


def ran(exit_code: int | None, passed: str = "", failed: str = "", skipped: str = "") -> Evidence:
    """Each letter is a test."""
    return Evidence(
        exit_code=exit_code,
        selected=tuple(sorted(passed + failed + skipped)),
        passed=tuple(passed),
        skipped=tuple(skipped),
        failures=tuple(Event("failed", test, "assert 1 == 2") for test in failed),
    )


def check(t: Trial) -> None:
    both, good, bad = Expected(("a", "b")), "usable_pass", "usable_failure"
    lacking = Expected(("a",), missing="The project needs numpy.")
    for evidence, expected, verdict, why in [
        (ran(0, "ab"), both, good, "Every expected test passed."),
        (ran(1, "a", "b"), both, bad, "A test failed, which the agent can try to repair."),
        (ran(0, "a"), both, bad, "Nothing failed, but b did not run: this is a subset."),
        (ran(0, "ac"), both, bad, "Two passed, but not the right two. Compare names, not counts."),
        (ran(0, "a", skipped="b"), both, bad, "A skipped test has not passed."),
        (
            ran(0, "ab", skipped="c"),
            both,
            bad,
            "c is owed too: it was selected, and newly skipped.",
        ),
        (
            ran(0, "ab", skipped="c"),
            Expected(("a", "b"), ("c",)),
            good,
            "The project itself skips c.",
        ),
        (
            ran(0),
            Expected(),
            "blocked",
            "No tests are expected. `all([])` is True, and proves nothing.",
        ),
        (ran(2, failed="a"), lacking, "blocked", "No edit can supply a missing package."),
        (
            ran(2),
            both,
            bad,
            "Exit code 2 with nothing missing is the agent's own slip, and repairable.",
        ),
        (ran(None, "ab"), both, bad, "The tests passed, and then the run had to be killed."),
    ]:
        t.same(t(evidence, expected), verdict, why)
