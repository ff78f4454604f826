"""The exercise run_loop: its words, its check, and answers that test the check."""

from agentkit.core import Message, Reply, Stop
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.loop import run_loop

from . import GOAL, TEST

EXERCISE = Exercise(
    function=run_loop,
    title="The loop, with a cap",
    number=4,
    minutes=7,
    statement="""
Now the loop itself. It is handed its steps as functions:

| Function | Returns |
|---|---|
| `reason(history)` | the model's `Reply` |
| `act(reply)` | the list of observations (this is both Act and Observe) |
| `update(history, reply, observations)` | the new history |
| `check_stop(history)` | a `Stop` if the run is over, otherwise `None` |

On each turn call the four in that order. Return the first `Stop` that `check_stop` gives you. If
`max_turns` turns pass without one, return `Stop("budget_exhausted", "...")` with a detail of your
own.

```python
run_loop([goal], reason, act, update, lambda history: None, max_turns=3)
# after exactly three turns: Stop("budget_exhausted", "Not finished after 3 turns.")
```
""",
    given="""
from collections.abc import Callable

from agentkit.core import Message, Reply, Stop
""",
    todo="...  # TODO: the whole function",
    hints=[
        "`for _ in range(max_turns)` is the cap. What follows the loop runs only if no turn returned.",
        "`update` does not change the history that it is given. Keep what it returns: `history = update(...)`.",
    ],
    explanation="""
There are two ways out and both return a `Stop`, so the caller can always tell finishing from
running out. Checking after the update means that a success on the last allowed turn still counts.

The loop knows nothing about models, files or tests. That is why the same few lines will carry the
agent through the rest of the course.
""",
    another_way="""
def run_loop(history, reason, act, update, check_stop, max_turns):
    if max_turns == 0:
        return Stop("budget_exhausted")
    reply = reason(history)
    history = update(history, reply, act(reply))
    return check_stop(history) or run_loop(history, reason, act, update, check_stop, max_turns - 1)
""",
    traps=[
        ("for _ in range(max_turns):", "while True:", "Endless loop"),
        ("history = update(", "update(", "new history"),
        ("range(max_turns)", "range(max_turns + 1)", "cap is 3"),
        ('Stop("budget_exhausted"', 'Stop("completed"', "Running out of turns"),
    ],
)


def check(t: Trial) -> None:
    done, stuck = Stop("completed", "Tests pass."), Stop("no_progress", "Stuck.")
    for stop, after, cap in [(done, 2, 5), (stuck, 1, 5), (None, 0, 3), (done, 3, 3), (None, 0, 0)]:
        one_loop(t, stop, after, cap)


def one_loop(t: Trial, stop: Stop | None, after: int, cap: int) -> None:
    calls: list[str] = []
    lengths: list[int] = []

    def reason(history: list[Message]) -> Reply:
        calls.append("reason")
        lengths.append(len(history))
        # Each turn copies a longer history, so waiting for the count of lines would take seconds.
        if len(lengths) >= 200:
            t.stop_endless(f"it was stopped at turn {len(lengths)}, and the cap is {cap}.")
        return Reply(f"turn {len(lengths)}", (TEST,))

    def act(reply: Reply) -> list[str]:
        calls.append("act")
        return [f"result of {reply.text}"]

    def update(history: list[Message], reply: Reply, observations: list[str]) -> list[Message]:
        calls.append("update")
        t.same(observations, [f"result of {reply.text}"], "Give `update` what `act` returned.")
        return [*history, Message("assistant", reply.text), Message("tool", observations[0])]

    def check_stop(history: list[Message]) -> Stop | None:
        calls.append("check_stop")
        return stop if len(history) > 2 * after else None

    got = t([GOAL], reason, act, update, check_stop, cap)
    turns = after if stop else cap
    why = (
        "`update` returns a new history, and the next turn needs it. (Shown: its length each turn.)"
    )
    t.same(lengths, list(range(1, 2 * len(lengths), 2)), why)
    if calls or cap == 0:
        ending = (
            f"`check_stop` says stop after turn {after}" if stop else "`check_stop` never stops"
        )
        why = f"Here {ending}, and the cap is {cap}. (Shown: the number of turns taken.)"
        t.same(len(lengths), turns, why)
        phases = [call for call in calls if call != "check_stop"]
        t.same(
            phases, ["reason", "act", "update"] * turns, "Call each phase once a turn, in order."
        )
    if stop:
        t.same(got, stop, "Return the Stop that `check_stop` gave, even on the last allowed turn.")
    else:
        why = "Running out of turns is an ending too, and the caller must be able to tell which."
        t.require(
            isinstance(got, Stop) and got.reason == "budget_exhausted",
            why,
            "Stop('budget_exhausted', ...)",
        )
