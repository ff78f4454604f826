"""The exercise write_handoff: its words, its check, and answers that test the check."""

from dataclasses import replace

from agentkit.core import Event, Evidence, Stop, Summary, Task
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.stopping import write_handoff

EXERCISE = Exercise(
    function=write_handoff,
    title="Write the handoff",
    number=7,
    minutes=10,
    statement="""
Write the note for whoever takes over, in any layout. It must hold all of this from the `Summary`:

| Field | Include |
|---|---|
| `stop` | its `reason`, `detail` and `next_action` |
| `task` | its `goal` |
| `evidence` | its `command`, how many tests passed, and each failure's `test` and `message`. It is `None` if no test ever ran |
| `current` | a warning if this is `False`: the evidence is about older files |
| `patch` | the text |
| `tried`, `spent`, `not_covered` | each of their lines |

```python
print(write_handoff(summary))
# budget_exhausted: No patches are left. Next: resume with more.
# Goal: Orders of 50 get 10% off.
# pytest test_pricing.py: 11 passed
# ...
```
""",
    given="""
import re

from agentkit.core import Evidence, Summary
""",
    todo=r"""
evidence = summary.evidence or Evidence()  # an empty one, if no test ever ran
lines = [f"{summary.stop.reason}: {summary.stop.detail}", evidence.command]
# TODO: the rest
return "\n".join(lines)
""",
    hints=[
        "Go down the table, adding to `lines`. `lines += summary.tried` adds all of a tuple's lines.",
        "Put the reason and the next action first. Many readers will get no further.",
    ],
    explanation="""
The test of a handoff is whether its reader has to run anything to learn where things stand. What
was tried matters as much as what fails, since otherwise they will start by trying it again.

Ours also puts each section in a code fence. Much of this text came from a model or from the code
under test, and it should not be able to pass itself off as one of our headings.
""",
    another_way=r"""
def write_handoff(s):
    e = s.evidence or Evidence()
    lines = [str(s.stop), s.task.goal, e.command, f"{len(e.passed)} ok", *map(str, e.failures), s.patch]
    return "\n".join([*lines, *s.tried, *s.spent, *s.not_covered] + ["STALE"] * (not s.current))
""",
    traps=[
        ("summary.evidence or Evidence()", "summary.evidence", "before any test"),
        ("if summary.current else", "if True else", "older files"),
        ("summary.tried", "summary.tried[-1:]", "try it again"),
    ],
)


def check(t: Trial) -> None:
    failures = (
        Event("failed", "test_top", "assert 5 == 10"),
        Event("failed", "test_tax", "KeyError"),
    )
    evidence = Evidence("pytest -k bulk", "rev", 1, passed=tuple("abcdefg"), failures=failures)
    summary = Summary(
        Task("shop", "Mend the discount.", "shop", ("pricing.py",)),
        Stop("no_progress", "It went in circles.", "Try by hand."),
        "-old\n+new",
        evidence,
        True,
        ("test_slow",),
        ("wrote pricing.py", "rolled back"),
        ("patches: two", "tokens: many"),
    )
    got = t(summary)
    t.returns(str, "one string")
    for wanted, why in [
        (["no_progress", "It went in circles.", "Try by hand."], "Say why it stopped, and what to do next."),
        (["Mend the discount."], "Your reader may never have seen the task."),
        (["pytest -k bulk", "7"], "Give the command and how many passed, so that they can run it too."),
        (["test_top", "assert 5 == 10", "test_tax", "KeyError"], "Say which tests still fail, and how."),
        (["-old", "+new"], "Include the patch."),
        (summary.tried, "Say what was tried, or they will try it again."),
        (summary.spent, "Say what was spent, so that they can decide whether to spend more."),
        (summary.not_covered, "Say which tests never ran: a pass says nothing of them."),
    ]:  # fmt: skip
        for text in wanted:
            t.require(text in got, why, f"text that includes {text!r}")
    stale = t(replace(summary, current=False))
    why = "These results are about older files. Unless you say so, they will mislead."
    t.require(stale != got, why, "a warning that the other handoff lacks")
    why = "A run can stop before any test has run."
    blocked = t(replace(summary, stop=Stop("blocked", "No tests."), evidence=None), raising=why)
    t.require("blocked" in blocked and "No tests." in blocked, why, "this stop's reason and detail")
