"""The exercise flaky_tests: its words, its check, and answers that test the check."""

from agentkit.core import Event, Evidence
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial


def flaky_tests(runs: list[Evidence]) -> list[str]:
    """Name the tests that both passed and failed on one revision, in sorted order."""
    passed = {(run.revision, test) for run in runs for test in run.passed}
    failed = {(run.revision, test) for run in runs for test in run.failed}
    return sorted({test for _, test in passed & failed})


EXERCISE = Exercise(
    function=flaky_tests,
    title="Find the flaky tests",
    number=1,
    minutes=6,
    statement="""
`runs` is a week of test runs, each an `Evidence` with a `revision` and the names that `passed` and
`failed`. Return the sorted names of the tests that both passed and failed on the same revision. A test
that a run left out tells you nothing.

```python
cold = Evidence(revision="3f2a", failures=(Event("failed", "a"),))
flaky_tests([cold, Evidence(revision="3f2a", passed=("a",))])  # ["a"]
flaky_tests([cold, Evidence(revision="9c41", passed=("a",))])  # []
```
""",
    given="from agentkit.core import Evidence",
    todo="""
# TODO: this accuses every test that has ever failed
return sorted({test for run in runs for test in run.failed})
""",
    hints=[
        "A result is a fact about a test *and* a revision, so keep the two together.",
        "Make one set of `(revision, test)` pairs for the passes, and one for the failures. What is in both?",
    ],
    explanation="""
A test that fails on one revision and passes on the next is what a repair looks like, so the revision
has to be part of the comparison. Sets of pairs also find two runs that are days apart.

This can prove a test flaky, and can never prove one stable. An empty list means only that no test has
been caught yet.
""",
    another_way="""
def flaky_tests(runs):
    found = []
    for one in runs:
        for other in runs:
            if one.revision == other.revision:
                found += [f.test for f in one.failures if f.test in other.passed]
    return tuple(sorted(set(found)))
""",
    traps=[
        ("(run.revision, test)", "(0, test)", "this is a repair"),
        ("passed & failed", "failed", "always fails"),
        ("{test for _, test in passed & failed}", "test for _, test in passed & failed", "once"),
    ],
)


def ran(revision: str, passed: str = "", failed: str = "") -> Evidence:
    """Each letter is a test."""
    failures = tuple(Event("failed", test) for test in failed)
    return Evidence(revision=revision, passed=tuple(passed), failures=failures)


def check(t: Trial) -> None:
    for runs, flaky, why in [
        ([ran("r1", "a", "b"), ran("r1", "ab")], "b", "b failed and then passed, on one revision."),
        ([ran("r1", "a", "b"), ran("r1", "a", "b")], "", "A test that always fails is steady."),
        ([ran("r1", "a", "b"), ran("r2", "ab")], "", "The revision changed, so this is a repair."),
        ([ran("r1", "ab"), ran("r1", "a")], "", "The second run left b out, which is not a failure."),
        ([ran("r1", "a"), ran("r2", "a"), ran("r1", "", "a")], "a", "The two runs need not be neighbours, and the pass may come first."),
        ([ran("r1", "c", "ba"), ran("r1", "ba", "c"), ran("r2", "a"), ran("r2", "", "a")], "abc", "Name each test once, in sorted order."),
        ([], "", "With no runs, no test has been caught."),
    ]:  # fmt: skip
        t.same(t(runs), list(flaky), why)
