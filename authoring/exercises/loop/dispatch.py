"""The exercise dispatch: its words, its check, and answers that test the check."""

from agentkit.core import Action
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.loop import dispatch

EXERCISE = Exercise(
    function=dispatch,
    title="Dispatch an action",
    number=3,
    minutes=6,
    statement="""
`tools` maps each tool's name to a function. Call the right one, passing `action.args` as keyword
arguments, and return what it returns.

When that cannot be done, return text that starts with `Error` and would help the model to do
better. If the action already has an `error`, include it and run nothing. If there is no such tool,
list the ones that exist. If the call raises, include the exception's message.

```python
tools = {"shout": lambda text: text.upper()}
dispatch(Action("shout", {"text": "hi"}), tools)  # "HI"
dispatch(Action("whisper"), tools)  # "Error: no tool called whisper. Use one of: shout"
```
""",
    given="""
from collections.abc import Callable

from agentkit.core import Action
""",
    todo="""
# TODO: this is the happy path. Turn each of the three unhappy ones into an observation.
return tools[action.tool](**action.args)
""",
    hints=[
        "Deal with `action.error` and the unknown name first, each with an early `return`.",
        "Wrap the call in `try` and `except Exception as error`. A missing argument raises `TypeError`, so that catches it too.",
    ],
    explanation="""
An exception here would end the run over a mistake that the model could correct in one turn. As an
observation it costs that one turn and no more.

It catches `Exception` and nothing wider, so that Ctrl-C still gets through.
""",
    another_way="""
def dispatch(action, tools):
    try:
        assert not action.error, action.error
        assert action.tool in tools, f"try {sorted(tools)}"
        return tools[action.tool](**action.args)
    except Exception as e:
        return "Error! " + str(e)
""",
    traps=[
        ('return f"Error: there is no tool', "raise KeyError(action.tool)  # ", "guess names"),
        ("except Exception", "except TypeError", "own complaint"),
        (
            "    except Exception as",
            '    except KeyError:\n        return "Error: no such tool"\n    except Exception as',
            "KeyError is its own",
        ),
        ("if action.error:", "if False:", "own error"),
    ],
)


def check(t: Trial) -> None:
    ran = []

    def shout(text: str) -> str:
        ran.append(text)
        return text.upper()

    def divide(a: str, b: str) -> str:
        return str(int(a) // int(b))

    def look_up(key: str) -> str:
        raise KeyError(key)

    tools = {"shout": shout, "divide": divide, "look_up": look_up}
    t.same(t(Action("shout", {"text": "hi"}), tools), "HI", "Return exactly what the tool returns.")
    t.same(ran, ["hi"], "Run the tool once. (Shown here: the texts it was called with.)")
    t.same(t(Action("divide", {"b": "2", "a": "8"}), tools), "4", "Pass the arguments by name.")
    for action, mentions, why in [
        (Action("whisper"), ["shout", "divide"], "Models guess names. List the tools that exist."),
        (Action("divide", {"a": "1", "b": "0"}), ["by zero"], "Pass on a tool's own complaint."),
        (
            Action("look_up", {"key": "colour"}),
            ["colour"],
            "This tool exists. The KeyError is its own, so pass it on.",
        ),
        (Action("shout"), ["text"], "A missing argument is an observation too."),
        (Action("shout", {"text": "no"}, "cut off"), ["cut off"], "Report an action's own error."),
    ]:
        got = t(action, tools, raising=why)
        told = isinstance(got, str) and got.startswith("Error") and all(m in got for m in mentions)
        t.require(
            told, why, f"text that starts with 'Error' and includes {' and '.join(mentions)!r}"
        )
    t.same(ran, ["hi"], "An action with an error must not run. (Shown: the tool's calls.)")
