"""The exercise retry_or_escalate: its words, its check, and answers that test the check."""

from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.reflection import retry_or_escalate

EXERCISE = Exercise(
    function=retry_or_escalate,
    title="Retry, or escalate?",
    number=5,
    minutes=8,
    statement="""
`errors` has one entry for each attempt so far, oldest first: its error, or `""` if it passed. It
may be empty. `prompt` is the request that a retry would send next, and `room` is the most characters
that a request may have. Return the first of these that applies:

| Return | When |
|---|---|
| `"done"` | the latest attempt passed |
| `"same error"` | the latest three attempts had the same error |
| `"out of attempts"` | `max_attempts` attempts have been made |
| `"overflow"` | the prompt does not fit |
| `"retry"` | otherwise |

```python
retry_or_escalate(["TypeError", "ValueError"], 4, "Why does it fail?", 1000)  # "retry"
retry_or_escalate(["TypeError", "ValueError"], 2, "Why does it fail?", 1000)  # "out of attempts"
```
""",
    given="from agentkit.core import Decision",
    todo="...  # TODO: the whole function",
    hints=[
        "One `if` for each row, in the table's order. Take care that `errors[-1]` is not reached when the list is empty.",
        "`set(errors[-3:])` has one member when they are all the same, but it also does when there is only one error so far.",
    ],
    explanation="""
"Done" comes first. Check the ceiling first, and the last rewrite is paid for and thrown away,
even when it works.

The guard measures the prompt itself, before it is sent. The errors' total length is a tempting
stand-in, but most of them are never sent, and the code, which is, is not among them.

Each way of escalating has its own name, since each asks something different of whoever takes
over: a new idea, more attempts, or less to read.
""",
    another_way="""
def retry_or_escalate(errors, max_attempts, prompt, room):
    rules = {
        "done": errors[-1:] == [""],
        "same error": bool(errors) and errors[-3:] == errors[-1:] * 3,
        "out of attempts": max_attempts - len(errors) < 1,
        "overflow": bool(prompt[room:]),
        "retry": True,
    }
    return next(name for name in rules if rules[name])
""",
    traps=[
        (
            "if errors and not errors[-1]:",
            "if 0 < len(errors) < max_attempts and not errors[-1]:",
            "last rewrite counts",
        ),
        ("errors and not errors[-1]", "not errors[-1]", "budget of zero"),
        (
            "len(prompt) > room",
            'len(prompt + "".join(errors[:-1])) + len("".join(errors[1:])) > room',
            "never sent",
        ),
        ("len(prompt) > room", "len(errors[-1] if errors else '') > room", "about to be sent"),
        ("len(errors) >= 3 and ", "", "One failure"),
    ],
)


def check(t: Trial) -> None:
    long = "E" * 60
    for errors, ceiling, prompt, decision, why in [
        (["a"], 4, "why?", "retry", "One failure is no reason to give up."),
        (["a", ""], 4, "why?", "done", "The latest attempt passed."),
        (["a", "b", ""], 3, "why?", "done", "The last rewrite counts: look at its result first."),
        ([""], 4, "x" * 101, "done", "After a pass nothing is sent, so nothing can overflow."),
        (["a", "b", "c"], 3, "why?", "out of attempts", "Three of three attempts have been made."),
        (["a", "b", "c"], 4, "why?", "retry", "There is one attempt left."),
        ([], 0, "why?", "out of attempts", "A budget of zero is a limit, and must not crash."),
        ([], 4, "why?", "retry", "Nothing has been tried, so nothing has passed."),
        (["a", "a"], 9, "why?", "retry", "The same error twice may be bad luck."),
        (["b", "a", "a", "a"], 9, "why?", "same error", "Look at the latest three."),
        (
            ["a", "a", "a"],
            3,
            "why?",
            "same error",
            "This tells a person more than the ceiling does.",
        ),
        (["a", "b", "a", "c", "a"], 9, "why?", "retry", "The three must be in a row."),
        (["a"], 4, "x" * 101, "overflow", "Measure the prompt that is about to be sent."),
        (["a"], 4, "x" * 100, "retry", "A prompt of exactly `room` characters fits."),
        (
            [long, f"{long}!"],
            4,
            "why?",
            "retry",
            "These errors are never sent, so they take no room.",
        ),
    ]:
        t.same(t(errors, ceiling, prompt, 100, raising=why), decision, why)
