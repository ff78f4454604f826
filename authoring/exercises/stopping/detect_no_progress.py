"""The exercise detect_no_progress: its words, its check, and answers that test the check."""

from dataclasses import replace

from agentkit.core import Event, Evidence
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.stopping import detect_no_progress

from . import stops

EXERCISE = Exercise(
    function=detect_no_progress,
    title="Detect no progress",
    number=6,
    minutes=10,
    statement="""
`revisions` has the revision before the patches and after each one. `results` has the `Evidence` for
each patch. `idle` has each action since the latest patch, as text. Return a `Stop` with the reason
`"no_progress"` and a detail if any of these holds, and otherwise `None`:

- Two patches or more have produced a revision that had been seen before. (One is a fair undo.)
- The latest `PATIENCE` results are alike: the same tests passed, and the same tests failed with the
  same messages.
- One idle action has been taken `PATIENCE` times. This one is written for you.

```python
detect_no_progress(["a", "b", "a"], [], [])  # None
detect_no_progress(["a", "b", "a", "b"], [], [])  # Stop("no_progress", "Going in circles.")
```
""",
    given="""
from agentkit.core import Evidence, Stop

PATIENCE = 4
""",
    todo="""
# TODO: revisions seen before, and results that are alike
for action in idle:
    if idle.count(action) >= PATIENCE:
        return Stop("no_progress", f"The same thing keeps happening: {action[:200]}")
return None
""",
    hints=[
        "A set drops repeats, so the difference between two lengths counts them.",
        "Two `Evidence` records are never equal here, since their revisions differ. Reduce each to what matters: `passed`, and each failure's `test` and `message`.",
    ],
    explanation="""
The two rules catch different things. Revisions catch a model that goes back and forth between two
texts. Results catch one that writes something new each time, and changes nothing that matters.

Counting failures would be simpler, and wrong. One failure after another can be a model working
steadily through four different bugs, and stopping that run throws away real progress.
""",
    another_way="""
def detect_no_progress(revisions, results, idle):
    repeats = sum(r in revisions[:i] for i, r in enumerate(revisions))
    ways = {(frozenset(e.passed), frozenset((f.test, f.message) for f in e.failures)) for e in results[-4:]}
    if repeats > 1 or (len(results) > 3 and len(ways) == 1) or any(idle.count(a) > 3 for a in idle):
        return Stop("no_progress", "Stuck.")
""",
    traps=[
        (
            "(e.passed, [(f.test, f.message) for f in e.failures])",
            "len(e.failures)",
            "count is the same",
        ),
        ("(f.test, f.message)", "f.test", "in a new way"),
        (
            "len(revisions) - len(set(revisions)) >= 2",
            "revisions[-1:] == revisions[-2:-1]",
            "cycle",
        ),
    ],
)


def check(t: Trial) -> None:
    def results(*failures: str) -> list[Evidence]:
        events = [Event("failed", *failure.split()) for failure in failures]
        return [Evidence(revision=f"r{i}", failures=(event,)) for i, event in enumerate(events, 1)]

    def attempt(revisions: str, found: list[Evidence], idle: str = "") -> object:
        return t(list(revisions), found, idle.split())

    key, kind = "a KeyError", "a TypeError"
    gaining = [replace(e, passed=tuple("wxyz"[:i])) for i, e in enumerate(results(*[key] * 4))]
    for revisions, found, why in [
        ("a", [], "Nothing has happened yet."),
        ("aba", [], "Going back once is a fair way to undo."),
        ("abcd", results(key, key, key), "Three alike is still within PATIENCE."),
        ("abcde", results(key, "b KeyError", "c KeyError", "d KeyError"), "The count is the same, but a different test fails each time."),
        ("abcde", results(key, kind, "a ValueError", "a OSError"), "One test fails, but in a new way each time."),
        ("abcde", gaining, "One failure stays, but more tests pass each time."),
        ("abcdef", results(key, key, key, key, kind), "The latest patch changed something."),
    ]:  # fmt: skip
        t.same(attempt(revisions, found), None, why)
    for revisions, found, idle, why in [
        ("abab", [], "", "This is a cycle, though no two neighbours are the same."),
        ("abcab", [], "", "A cycle can be longer than two."),
        ("abcdef", results(kind, key, key, key, key), "", "The code is new each time, and the latest four failures are the same."),
        ("a", [], "read read search read read", "One action has been taken four times."),
    ]:  # fmt: skip
        attempt(revisions, found, idle)
        stops(t, "no_progress", why)
