"""The exercise fit_history: its words, its check, and answers that test the check."""

from agentkit.core import Message, ToolCall, size
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.loop import fit_history

from . import GOAL

EXERCISE = Exercise(
    function=fit_history,
    title="Fit the history to a window",
    number=5,
    minutes=10,
    statement="""
Return as much of the history as fits in `window` tokens, where `size(message)` estimates one
message's tokens and a total equal to `window` fits.

A *turn* is an `"assistant"` message and everything after it, up to the next one. The *opening* is
everything before the first turn: it holds the goal. Drop whole turns, oldest first, until the rest
fits. Always keep the opening and the last turn, even if they alone are too large.

```python
history = [goal, call1, result1, call2, result2]  # say each has size 10
fit_history(history, 50)  # all five
fit_history(history, 45)  # [goal, call2, result2]
fit_history(history, 1)  # [goal, call2, result2]
```
""",
    given="from agentkit.core import Message, size",
    todo="...  # TODO: the whole function",
    hints=[
        'Start by listing the index of every `"assistant"` message. Those are the only places where you may cut. There may be none.',
        "With those indexes in `starts`, the opening is `history[: starts[0]]`, and each candidate is the opening plus `history[start:]`.",
        "Try the candidates from longest to shortest and return the first that fits. If none does, return the shortest.",
    ],
    explanation="""
Cutting only where a turn starts keeps each call with all of its results, however many there are.
Trying each candidate in turn, as the hints do, is just as right. Working back from the newest
message never looks at the ones that are dropped, which matters when a run has thousands.

If even the last turn is too large, no trimming can help: without it the model would not see the
result of what it just did. The function returns it anyway, and the agent stops with a clear reason
before anything is sent.
""",
    another_way="""
def fit_history(history, window):
    groups = [[]]
    for message in history:
        if message.role == "assistant":
            groups.append([])
        groups[-1].append(message)
    while len(groups) > 2 and sum(map(size, sum(groups, []))) > window:
        del groups[1]
    return sum(groups, [])
""",
    traps=[
        ("history[:first] + history[cut:]", "history[cut:] or history", "goal"),
        ('if history[i].role == "assistant":', "if True:", "separated"),
        ("used > window", "used >= window", "newest turns"),
    ],
)


def check(t: Trial) -> None:
    def turn(number: int, results: int = 1) -> list[Message]:
        calls = tuple(ToolCall(f"c{number}{'ab'[i]}", "run") for i in range(results))
        answers = [Message("tool", f"result {number}", call_id=call.id) for call in calls]
        return [Message("assistant", tool_calls=calls), *answers]

    def total(messages: list[Message]) -> int:
        return sum(size(message) for message in messages)

    t.same(
        t([GOAL], 100, raising="Before the first turn there is only the opening."),
        [GOAL],
        "It fits already.",
    )
    uneven = [
        turn(1),
        turn(2, results=2),
        [Message("assistant", "Done?"), Message("user", "No.")],
        turn(4),
    ]
    for opening, turns in [
        ([GOAL], [turn(1), turn(2)]),
        ([Message("system", "Hi."), GOAL], uneven),
    ]:
        history = opening + [message for one in turns for message in one]
        options = [opening + [m for one in turns[i:] for m in one] for i in range(len(turns))]
        for window in [total(option) - less for option in options for less in (0, 1)] + [1]:
            expected = next((option for option in options if total(option) <= window), options[-1])
            got = t(history, window)
            if not isinstance(got, list):
                t.fail("Return a list of Messages.", expected)
            if got[: len(opening)] != opening:
                t.fail("The opening is gone, and with it the goal.", expected)
            asked = [call.id for message in got for call in message.tool_calls]
            if asked != [message.call_id for message in got if message.role == "tool"]:
                t.fail("A call and its result were separated. Drop whole turns.", expected)
            sizes = f"The window is {window}, yours has size {total(got)}, the expected one {total(expected)}."
            why = f"Keep the newest turns that fit (exactly is fine), and always the last. {sizes}"
            t.same(got, expected, why)
