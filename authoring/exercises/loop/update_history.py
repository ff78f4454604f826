"""The exercise update_history: its words, its check, and answers that test the check."""

from agentkit.core import Message, Reply
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.loop import update_history

from . import GOAL, READ, TEST

EXERCISE = Exercise(
    function=update_history,
    title="Update the history",
    number=1,
    minutes=4,
    statement="""
Return a new history: the old messages, then the model's reply as an `"assistant"` message that
carries its text and its tool calls, then one `"tool"` message for each call. `observations` has
one string for each call, in the same order.

```python
call = ToolCall("c1", "run_tests")
update_history([goal], Reply("Testing.", (call,)), ["1 failed"])
# [goal,
#  Message("assistant", "Testing.", tool_calls=(call,)),
#  Message("tool", "1 failed", call_id="c1")]
```

Most of it is written. One line is yours.
""",
    given="from agentkit.core import Message, Reply",
    todo="""
said = ...  # TODO: the model's reply, as a Message
results = [
    Message("tool", observation, call_id=call.id)
    for call, observation in zip(reply.tool_calls, observations, strict=True)
]
return [*history, said, *results]
""",
    hints=[
        "The model must be able to see what it asked for, or the results will answer nothing.",
        'The role is `"assistant"`. The content and the calls are both fields of `reply`.',
    ],
    explanation="""
The action goes in as well as the observation. A result's `call_id` points back at a call, and a
provider rejects a history in which it points at nothing.

Building a new list leaves the old history as it was, so you can always print exactly what the
model was sent on an earlier turn.
""",
    another_way="""
def update_history(history, reply, observations):
    new = list(history)
    new.append(Message(role="assistant", content=reply.text, tool_calls=list(reply.tool_calls)))
    for i, call in enumerate(reply.tool_calls):
        new.append(Message("tool", observations[i], (), call.id))
    return new
""",
    traps=[
        ("[*history, said, *results]", "[*history, *results]", "action is missing"),
        ("[*history, said, *results]", "[*history, said]", "observation is missing"),
        (
            "return [*history, said, *results]",
            "history += [said, *results]\n    return history",
            "changed an argument",
        ),
    ],
)


def check(t: Trial) -> None:
    got = t([GOAL], Reply("Testing.", (TEST,)), ["1 failed"])
    said, result = (
        Message("assistant", "Testing.", (TEST,)),
        Message("tool", "1 failed", call_id="c1"),
    )
    expected = [GOAL, said, result]
    t.returns(list, "a list of Messages")
    if not all(isinstance(message, Message) for message in got):
        t.fail("Every entry in a history is a Message.", expected)
    if not any(message.tool_calls for message in got):
        t.fail(
            "The action is missing. A result means nothing without the call it answers.", expected
        )
    if not any(message.role == "tool" for message in got):
        t.fail("The observation is missing, so the model would ask for it again.", expected)
    t.same(
        got, expected, "Keep the old messages, add the reply, then each result with its call's id."
    )
    both = [Message("tool", "2 passed", call_id="c1"), Message("tool", "", call_id="c2")]
    t.same(
        t(expected, Reply("", (TEST, READ)), ["2 passed", ""]),
        [*expected, Message("assistant", "", (TEST, READ)), *both],
        "One reply can hold several calls. Each gets its own result, even an empty one.",
    )
    t.same(
        t([GOAL], Reply("Done."), []),
        [GOAL, Message("assistant", "Done.")],
        "A reply with no calls still belongs in the history.",
    )
