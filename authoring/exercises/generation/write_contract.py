"""The exercise write_contract: its words, its check, and answers that test the check."""

from agentkit.core import Contract, Step
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.generation import write_contract

EXERCISE = Exercise(
    function=write_contract,
    title="Write a step's contract",
    number=1,
    minutes=8,
    statement="""
The lesson wrote the contract for `total_price` by hand. The agent has to read one from each step.

Find the signature of `step.function` in `step.text`, and return a `Contract` with that name, its
parameters' names, and the `imports` argument as a tuple. Let Python read the signature, by giving
`def SIGNATURE: pass` to `ast.parse`. The parameters are `None` if there is no signature, if nothing
is between its parentheses, or if it does not parse.

```python
step = Step(2, "`parse_rows(path: str) -> list[dict]` reads a file", ("a.py",), "parse_rows")
write_contract(step, [])  # Contract("parse_rows", ("path",), ())

write_contract(Step(3, "Fix parse_rows", ("a.py",), "parse_rows"), ["shop"])
# Contract("parse_rows", None, ("shop",))
```
""",
    given="""
import ast
import re

from agentkit.core import Contract, Step
""",
    todo=r"""
found = re.search(rf"\b{step.function}\([^()]*\)", step.text)  # like "area(w, h=1)", or None
parameters = None
# TODO: if a signature was found, read its parameters' names
return Contract(step.function, parameters, tuple(imports))
""",
    hints=[
        'Splitting at commas breaks on `dict[str, int]`. Let Python read it: `ast.parse(f"def {found[0]}: pass")`, which raises `SyntaxError` on prose.',
        "The tree's `.body[0]` is the function, `.args.args` are its parameters, and each has its name in `.arg`.",
    ],
    explanation="""
Putting `def` in front turns a fragment of a sentence into Python, and then the real parser deals
with types and defaults.

When in doubt the contract stays open. A contract that is too loose lets the tests decide, while one
that is wrong rejects every correct reply.
""",
    another_way=r"""
def write_contract(step, imports):
    import inspect
    for found in re.finditer(r"(\w+)\(.*?\)", step.text):
        if found[1] == step.function:
            try:
                exec(f"def {found[0]}: 0", scope := {})
            except SyntaxError:
                break
            return Contract(step.function, tuple(inspect.signature(scope[found[1]]).parameters) or None, imports)
    return Contract(step.function, imports=imports)
""",
    traps=[
        (
            "tuple(parameter.arg for parameter in function.args.args)",
            'tuple(found[0][len(step.function) + 1 : -1].split(", "))',
            "without types",
        ),
        ("\\b{step.function}", "\\w+", "own function"),
        ("except (SyntaxError, ValueError)", "except KeyError", "no signature"),
    ],
)


def check(t: Trial) -> None:
    for text, name, parameters, why in [
        (
            "`parse_rows(path) -> list[dict]` reads it",
            "parse_rows",
            ("path",),
            "Read the parameter's name. One parameter is a tuple of one.",
        ),
        (
            "Write sort_rows(rows, column).",
            "sort_rows",
            ("rows", "column"),
            "Keep the parameters in order, without spaces.",
        ),
        (
            "Like load(path), but save(rows, path)",
            "save",
            ("rows", "path"),
            "Find the signature of the step's own function.",
        ),
        (
            "Unlike unpack(box), pack(items) fills it",
            "pack",
            ("items",),
            "Match the whole name: `unpack` is not `pack`.",
        ),
        (
            "cut(text: str, limit: int = 80)",
            "cut",
            ("text", "limit"),
            "Keep only the names, without types or defaults.",
        ),
        (
            "merge(a: dict[str, int], b)",
            "merge",
            ("a", "b"),
            "A comma can be part of a type. `ast` knows which commas count.",
        ),
        (
            "Fix parse_rows, please",
            "parse_rows",
            None,
            "With no signature, the parameters are None.",
        ),
        (
            "Fix parse_rows() for me",
            "parse_rows",
            None,
            "People write `name()` to mean just the name, so its parameters are None.",
        ),
        ("Write total(of all the rows)", "total", None, "This is prose, not a signature."),
    ]:
        t.same(t(Step(1, text, ("a.py",), name), [], raising=why), Contract(name, parameters), why)
    got = t(Step(1, "f(x)", ("a.py",), "f"), ["shop"])
    t.same(got, Contract("f", ("x",), ("shop",)), "Pass on the allowed imports.")
