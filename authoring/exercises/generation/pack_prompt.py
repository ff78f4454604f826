"""The exercise pack_prompt: its words, its check, and answers that test the check."""

from dataclasses import replace

from agentkit.core import Context
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial, Words
from agentkit.generation import pack_prompt

EXERCISE = Exercise(
    function=pack_prompt,
    title="Pack it to a limit",
    number=3,
    minutes=8,
    statement="""
`build(context)` returns a prompt, with the sub-task and the contract already in it. Return the
fullest prompt of at most `limit` characters. While it is too long, remove one thing from the
context and build again, in this order:

1. the oldest observation, as long as more than one is left;
2. the tools;
3. the files;
4. the last observation.

If it is still too long with an empty context, raise `ValueError`.

```python
context = Context(tools="T" * 50, files="F" * 50, observations=("old", "new"))
pack_prompt(build, context, 1000)  # build(context)
pack_prompt(build, context, len(build(context)) - 1)  # the same, without "old"
```

`replace(context, tools="")` makes a copy with one field changed.
""",
    given="""
from collections.abc import Callable
from dataclasses import replace

from agentkit.core import Context
""",
    todo="...  # TODO: the whole function",
    hints=[
        "Use `while len(build(context)) > limit:` and remove exactly one thing each time round.",
        "An `if` / `elif` chain in the statement's order does it. Its final `else` is the case with nothing left to remove.",
    ],
    explanation="""
The function never touches the prompt's text. It shrinks the context and builds again, so the
contract cannot be damaged, and what is measured is exactly what will be sent.

The newest observation outlasts the files because, without it, the next attempt has no reason to
differ from the last.
""",
    another_way="""
def pack_prompt(build, c, limit):
    options = [replace(c, observations=c.observations[i:]) for i in range(max(1, len(c.observations)))]
    options += [Context("", c.files, c.observations[-1:]), Context("", "", c.observations[-1:]), Context()]
    return max((p for p in map(build, options) if len(p) <= limit), key=len)
""",
    traps=[
        ("    while len", "    return build(context)[:limit]\n    while len", "contract was cut"),
        ("context.observations[1:]", "context.observations[:-1]", "oldest"),
        ("raise ValueError", "return prompt\n            ValueError", "do not fit"),
    ],
)


def check(t: Trial) -> None:
    def build(context: Context) -> str:
        return "".join([context.tools, context.files, *context.observations, "task+contract"])

    context = Context("tools ", "files ", ("old ", "middle ", "new "))
    stages = [
        (context, "It fits exactly, so cut nothing."),
        (
            replace(context, observations=("middle ", "new ")),
            "Cut the oldest observation first, and no more than you must.",
        ),
        (
            replace(context, observations=("new ",)),
            "Go on cutting old observations while more than one is left.",
        ),
        (Context("", "files ", ("new ",)), "The tools go next. The newest observation stays."),
        (Context("", "", ("new ",)), "Then the files."),
        (Context(), "The newest observation is the last to go."),
    ]
    for kept, why in stages:
        got = t(build, context, len(build(kept)))
        if isinstance(got, str) and "task+contract" not in got:
            t.fail(
                "The contract was cut. Shrink the context and build again; never slice the prompt.",
                build(kept),
            )
        t.same(got, build(kept), why)
    t.same(
        t(build, Context(files="files "), 13),
        "task+contract",
        "There may be no observations at all.",
    )
    got = t(build, context, 12, may_raise=ValueError)
    why = "Even the bare sub-task and contract do not fit. Say so: do not send a prompt that is too long."
    if not isinstance(got, ValueError):
        t.fail(why, Words("it raises ValueError"))
