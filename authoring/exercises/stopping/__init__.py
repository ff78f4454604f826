"""Lesson 6's exercises, a file each."""

from agentkit.core import Stop
from agentkit.course.exercises.exercise import Sheet
from agentkit.course.exercises.trial import Trial

SHEET = Sheet(
    lesson="06_stop_conditions",
    title="Stop conditions",
    task="csv",
    driver="guided",
    opening="""
The last part. Four functions decide whether the work is done, two decide whether to give up, and
one tells a person about it. A **gate** returns its objection as a string, or `None` if it has none.

| Record | The fields that you need |
|---|---|
| `Evidence` | `command`, `exit_code`; `selected`, `passed` and `skipped` (tuples of test names); `failures` (events, each with a `test` and a `message`) |
| `Expected` | `tests` that must pass; `not_covered`, which the project skipped before any edit; `missing`, why the tests cannot run at all (a package that is not installed, say), or `""` |
| `Budget`, `Spent` | a field each for `model_calls`, `patches`, `seconds` and so on, under the same names |
| `Stop` | `reason`, `detail=""`, `next_action=""` |
""",
    closing="""
If all six notebooks' answers pass, nothing in this run is borrowed: every prompt, every check and
the handoff are yours. Open "Your handoff" and read it as the colleague would.

Your six parts are the agent. Round them is a layer that you have not written, the **harness**,
which carries out every call, write and test run, and checks the budget and the evidence for itself.
That is no slight on your code. A limit that the limited program enforces is only a promise.
""",
    farewell="""
Then put the agent to work in the labs, starting with [Lab A](lab_a_repair_contract.ipynb), or go to
[the final quiz](quiz.ipynb).
""",
)


# For the checks


def objects(t: Trial, why: str) -> None:
    if not (isinstance(t.got, str) and t.got):
        t.require(False, why, "an objection, as a string", t.got)


def stops(t: Trial, reason: str, why: str) -> Stop:
    stop = t.got
    if not (isinstance(stop, Stop) and stop.reason == reason):
        t.require(False, why, f"Stop({reason!r}, ...)", stop)
    assert isinstance(stop, Stop)
    t.require(stop.detail, "Give the Stop a detail, for the person who reads it.", "a detail")
    return stop
