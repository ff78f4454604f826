"""The exercise build_prompt: its words, its check, and answers that test the check."""

from agentkit.core import Context, Contract
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.generation import build_prompt

EXERCISE = Exercise(
    function=build_prompt,
    title="Build the prompt",
    number=2,
    minutes=6,
    statement="""
Return one string that holds the sub-task, each part of the context (observations in order), and the
contract in your own words: the function's name, its parameters unless they are `None`, and that it
may import from the standard library and from `contract.imports`.

```python
print(build_prompt("Add up the prices.", Context(files="a.py is empty."), Contract("total", ("rows",))))
# a.py is empty.
#
# Add up the prices.
#
# Call it total(rows). Use only the standard library.
```
""",
    given="from agentkit.core import Context, Contract",
    todo=r"""
sections = [subtask]  # TODO: add the context and the contract
return "\n\n".join(section for section in sections if section)
""",
    hints=[
        "`*context.observations` spreads the observations into a list. Empty sections are already skipped for you.",
        '`", ".join(contract.parameters or ["..."])` writes the parameters, and copes with `None`.',
    ],
    explanation="""
The material comes first and the request last, so the final thing that the model reads is what to
do. Empty sections are left out altogether: a heading with nothing under it invites a small model to
fill it in.
""",
    another_way="""
def build_prompt(subtask, context, contract):
    return f'''JOB: {subtask}
Name it {contract.name}, taking {contract.parameters or "what you like"}. stdlib + {contract.imports}.
{context.files} {context.tools} {" ".join(context.observations)}'''
""",
    traps=[
        ("*context.observations,", "*context.observations[-1:],", "every observation"),
        ("{contract.name}({parameters})", "{contract.name}", "each parameter"),
        ("context.files,", "", "the files"),
    ],
)


def check(t: Trial) -> None:
    full = Context(
        "It has load(path).", "a.py holds:\nX = 1", ("It failed:\nKeyError: 'a'", "TypeError: b")
    )
    for subtask, context, contract in [
        ("Add up the prices.", full, Contract("total", ("basket", "currency"), ("shoplib",))),
        ("Greet someone.", Context(), Contract("greet")),
    ]:
        got = t(subtask, context, contract, raising="`contract.parameters` can be None.")
        t.returns(str, "the prompt, as one string")
        facts = [
            (subtask, "the sub-task"),
            (context.tools, "the tools"),
            (context.files, "the files"),
        ]
        facts += [(observation, "every observation") for observation in context.observations]
        facts += [(contract.name, "the function's name")]
        facts += [(name, "each parameter") for name in contract.parameters or ()]
        facts += [(name, "each allowed import") for name in contract.imports]
        for fact, what in facts:
            t.require(
                fact in got,
                f"The model knows only what the prompt says. Include {what}, unchanged.",
                f"text that includes {fact!r}",
            )
        allowed = any(
            words in got.lower() for words in ("standard", "stdlib", "built-in", "builtin")
        )
        t.require(
            allowed,
            "Say that the standard library is allowed.",
            "text that mentions the standard library",
        )
        if context.observations:
            first, second = map(got.index, context.observations)
            t.require(
                first < second,
                "Keep the observations in order, oldest first.",
                "the KeyError before the TypeError",
            )
        t.require(
            "(None)" not in got,
            "None means that the parameters are open. Do not print it.",
            "no '(None)'",
        )
