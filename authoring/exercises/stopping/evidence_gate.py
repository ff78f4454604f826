"""The exercise evidence_gate: its words, its check, and answers that test the check."""

from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.stopping import evidence_gate

from . import objects

EXERCISE = Exercise(
    function=evidence_gate,
    title="The test gate",
    number=2,
    minutes=3,
    statement="""
`result` is what `classify` made of the latest test run. `tested` is the revision that those tests
ran on, and `current` is the revision of the files now. Return `None` if the work may stop as
completed, and otherwise an objection in your own words.

```python
evidence_gate("usable_pass", "3f2a", "3f2a")  # None
evidence_gate("usable_pass", "3f2a", "9c41")  # "The files have changed since then."
```
""",
    given="from agentkit.core import Classification",
    todo="""
if result == "usable_failure":  # TODO: there are two more reasons to object
    return "Not every expected test has passed."
return None
""",
    hints=[
        "`classify` has three answers. Name the one that lets the work through, and not the ones that do not.",
        "A pass is a fact about one revision. Compare the two.",
    ],
    explanation="""
Comparing hashes is safer than keeping a "tested" flag that each edit clears. A flag has to be
remembered by every piece of code that can change a file, and a person with an editor will not
remember it at all.
""",
    another_way="""
def evidence_gate(verdict, tested, current):
    if (verdict, tested) != ("usable_pass", current):
        return "No fresh pass."
""",
    traps=[
        ("tested != current", "False", "stale"),
        ('result != "usable_pass"', 'result == "usable_failure"', "could not run"),
    ],
)


def check(t: Trial) -> None:
    t.same(t("usable_pass", "r1", "r1"), None, "The tests passed on these very files.")
    for verdict, current, why in [
        ("usable_failure", "r1", "The tests failed."),
        ("blocked", "r1", "Tests that could not run have not passed."),
        ("usable_pass", "r2", "This pass is stale: it is about files that have since changed."),
    ]:
        t(verdict, "r1", current)
        objects(t, why)
