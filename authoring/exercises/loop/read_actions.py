"""The exercise read_actions: its words, its check, and answers that test the check."""

from agentkit.core import Action, Reply, ToolCall
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial, Words
from agentkit.loop import read_actions

from . import READ, TEST

EXERCISE = Exercise(
    function=read_actions,
    title="Read the tool calls in a reply",
    number=2,
    minutes=7,
    statement="""
A call's `arguments` is text that a model wrote, so it may not be the JSON object that it should
be. Return one `Action` for each call in the reply, in order, and never raise.

An empty string means no arguments. If the text is not JSON, or is JSON but not an object, give the
action an `error` that says so, in your own words. If `reply.cut_off` is true, the model ran out of
tokens part-way, so give every action an error, even one whose JSON parses.

```python
read_actions(Reply("", (ToolCall("c1", "read_file", '{"path": "a.py"}'),)))
# [Action("read_file", {"path": "a.py"})]

read_actions(Reply("", (ToolCall("c1", "read_file", '{"path": '),)))
# [Action("read_file", error="the arguments are not valid JSON")]
```
""",
    given="""
import json

from agentkit.core import Action, Reply
""",
    todo="""
actions = []
for call in reply.tool_calls:
    args = json.loads(call.arguments)  # TODO: this trusts the model far too much
    actions.append(Action(call.name, args))
return actions
""",
    hints=[
        "There are four cases: cut off, empty, not a JSON object, and fine. Each appends exactly one action.",
        '`json.loads` raises `ValueError` on broken text, and on `""` too. `call.arguments or "{}"` deals with the second.',
        "`json.loads('[1]')` succeeds and gives a list. Test the result with `isinstance(args, dict)`.",
    ],
    explanation="""
A bad call still becomes an action, because every call needs a result. Skipping it would leave a
call unanswered and shift each later result onto the wrong id.

The cut-off case is the dangerous one. Some providers close the JSON for you, so `write_file` would
get valid arguments that hold half a file.
""",
    another_way="""
def one(call, cut):
    if cut:
        return Action(call.name, {}, "too long")
    if call.arguments == "":
        return Action(call.name)
    try:
        return Action(call.name, {**json.loads(call.arguments)})
    except Exception as e:
        return Action(call.name, {}, repr(e))

read_actions = lambda reply: [one(call, reply.cut_off) for call in reply.tool_calls]
""",
    traps=[
        ("if reply.cut_off:", "if False:", "half a file"),
        ("not isinstance(args, dict)", "args is None", "must be an object"),
        ('call.arguments.strip() or "{}"', "call.arguments", "empty string"),
    ],
)


def check(t: Trial) -> None:
    read = Action("read_file", {"path": "a.py"})
    t.same(t(Reply("", (READ,))), [read], "Parse the arguments from JSON text into a dict.")
    t.same(t(Reply("Hello.")), [], "No calls, no actions.")
    t.same(t(Reply("", (TEST, READ))), [Action("run_tests"), read], "One action a call, in order.")
    empty = "An empty string means no arguments."
    t.same(
        t(Reply("", (ToolCall("c1", "run_tests", ""),)), raising=empty),
        [Action("run_tests")],
        empty,
    )
    for arguments, why in [
        ('{"path" "a.py"}', "Broken JSON becomes an action with an error, so the model is told."),
        ('["a.py"]', "This is valid JSON, but arguments must be an object (a dict)."),
        ("null", "This is valid JSON, but arguments must be an object (a dict)."),
    ]:
        got = t(Reply("", (ToolCall("c1", "read_file", arguments), READ)), raising=why)
        shape = len(got) == 2 and got[0].tool == "read_file" and got[0].error and got[1] == read
        if not shape:
            t.fail(why, [Words("Action('read_file', error='...')"), read])
    half = ToolCall("c1", "write_file", '{"path": "a.py", "content": "def f("}')
    got = t(Reply("", (half,), cut_off=True))
    why = "The reply was cut off. Its JSON parses, but it holds half a file."
    t.require(len(got) == 1 and got[0].error, why, "[Action('write_file', error='...')]")
