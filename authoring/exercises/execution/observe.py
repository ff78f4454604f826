"""The exercise observe: its words, its check, and answers that test the check."""

import re

from agentkit.core import Execution
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.execution import observe

EXERCISE = Exercise(
    function=observe,
    title="Write the observation",
    number=2,
    minutes=6,
    statement=r"""
Describe an `Execution` for the model, in your own words. Give the exit code, or, if a limit ended
the run, the limit's name and no exit code. Give each stream that has something in it, labelled
`stdout` or `stderr`. If both are empty, say that there was no output.

```python
print(observe(Execution("2 rows\n", "KeyError: 'name'\n", 1)))
# Exit code 1.
# stdout:
# 2 rows
# stderr:
# KeyError: 'name'
```
""",
    given="from agentkit.core import Execution",
    todo="""
# TODO: this is the version that most people write first
return execution.stdout if execution.exit_code == 0 else execution.stderr
""",
    hints=[
        "Build a list of lines. The first depends on whether `execution.limit` is empty.",
        "Treat the two streams alike, whatever the exit code. If neither added a line, add one that says so.",
    ],
    explanation="""
The function reports and does not judge. It never says "success", because exit code 0 does not mean
that, and it never chooses between the streams, because programs disagree about where errors go.
""",
    another_way="""
def observe(e):
    end = f"Out of {e.limit}" if e.limit else f"status={e.exit_code}"
    return f"STDERR {e.stderr or '(empty)'} STDOUT {e.stdout or '(empty)'} {end}"
""",
    traps=[
        ('("stdout", execution.stdout), ', "", "pytest"),
        ("if len(lines) == 1:", "if False:", "Silence"),
        ("if execution.limit:", "if False:", "Name the limit"),
    ],
)


def check(t: Trial) -> None:
    got = t(Execution("2 rows\n", "KeyError: 'name'\n", 7))
    t.returns(str, "one string")
    t.require("7" in got, "Say how it ended.", "text that includes the exit code, 7")
    t.require(
        "KeyError: 'name'" in got, "The traceback is on stderr.", "text that includes the KeyError"
    )
    t.require(
        "2 rows" in got,
        "Include stdout even on failure: pytest reports there.",
        "text that includes '2 rows'",
    )
    low = got.lower()
    out, err = re.search("stdout|standard out", low), re.search("stderr|standard err", low)
    labelled = (
        out and err and (out.start() < err.start()) == (low.index("2 rows") < low.index("keyerror"))
    )
    t.require(
        labelled,
        "Put the right label on each stream, so that the model can tell them apart.",
        "'stdout' by '2 rows', and 'stderr' by the KeyError",
    )
    got = t(Execution("FAILED test_a", "", 1))
    t.require(
        "FAILED test_a" in got,
        "pytest writes its failures to stdout.",
        "text that includes 'FAILED test_a'",
    )
    for limit in ("time", "memory"):
        got = t(Execution("row 1", "", None, limit))
        t.require(
            limit in got.lower(),
            "Name the limit that ended the run.",
            f"text that includes {limit!r}",
        )
        t.require(
            "row 1" in got, "What it printed shows how far it got.", "text that includes 'row 1'"
        )
        t.require(
            "None" not in got, "A killed run has no exit code, so do not report one.", "no 'None'"
        )
    got = t(Execution("", "", 0))
    silent = re.search(r"\bno\b|nothing|empty|silent|without", got, re.IGNORECASE)
    t.require(
        "0" in got and silent,
        "Silence is a finding. Say so in words.",
        "the exit code, and words such as 'no output'",
    )
