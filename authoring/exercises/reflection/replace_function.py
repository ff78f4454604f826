"""The exercise replace_function: its words, its check, and answers that test the check."""

import ast

from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.reflection import replace_function

EXERCISE = Exercise(
    function=replace_function,
    title="Replace one function",
    number=4,
    minutes=12,
    statement=r"""
Return `source` with the function or method `name` replaced by `definition`, decorators and all.
Every other line stays exactly as it was. `definition` comes unindented, so a method must be indented
to fit. If there is no such function, add the new one at the end.

```python
source = "def a():\n    return 1\n\n# Keep me.\ndef b():\n    return 2\n"
replace_function(source, "a", "def a():\n    return 10\n")
# "def a():\n    return 10\n\n# Keep me.\ndef b():\n    return 2\n"
```
""",
    given="""
import ast
import re
import textwrap
""",
    todo=r"""
definition = textwrap.dedent(definition).strip("\n") + "\n"
lines = re.findall(r".*\n|.+", source)  # each with its line ending
for node in ast.walk(ast.parse(source)):
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name == name:
        ...  # TODO: put the definition in place of this node's lines
return "".join(lines) + "\n\n" + definition
""",
    hints=[
        "`node.lineno` and `node.end_lineno` count from 1 and include both ends, so the `def` and its body are `lines[node.lineno - 1 : node.end_lineno]`. Assign a list to that slice, and return the joined lines.",
        "`node.lineno` is the line of the `def`. Each item of `node.decorator_list` has a `lineno` of its own, above that.",
        '`node.col_offset` is how far the `def` is indented, and `textwrap.indent(definition, " " * n)` indents every line.',
    ],
    explanation="""
This is what makes a rewrite targeted. Whatever else the model put in its reply, only one function
changes, so the steps that are finished cannot be undone by accident.

The tree is used to find the lines and for nothing else. Changing the tree and calling `ast.unparse`
is shorter, but it drops every comment and reformats the file, and a reviewer then has to read a
patch of the whole thing.
""",
    another_way=r"""
def replace_function(source, name, definition):
    nodes = [n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.FunctionDef) and n.name == name]
    if not nodes:
        return source + "\n" + definition
    node, lines = nodes[0], source.split("\n")
    top = (node.decorator_list or [node])[0].lineno
    new = [" " * node.col_offset + line for line in definition.splitlines()]
    return "\n".join(lines[: top - 1] + new + lines[node.end_lineno :])
""",
    traps=[
        ("node.name == name", "node.name.startswith(name)", "whole name"),
        ("[node, *node.decorator_list]", "[node]", "decorators"),
        (
            'return "".join(lines)',
            'return ast.unparse(ast.parse("".join(lines))) + "\\n"',
            "comments included",
        ),
        ("textwrap.indent(definition, indent)", "definition", "Indent a method"),
    ],
)


def check(t: Trial) -> None:
    new = "def price(row):\n    return 2\n"
    for before, old, after, why in [
        (
            "",
            "def price(row):\n    return 1\n",
            "",
            "Replace the old definition: do not add a second.",
        ),
        (
            "import csv  # needed\n\n",
            "def price(row):\n    x = 1\n\n    return x\n",
            '\n# Keep me.\nRATE = "0.2"\n',
            "Replace all of the function, and keep every other line as it was, comments included.",
        ),
        (
            'def price_all():\n    """Like\ndef price(row): but all"""\n',
            "def price(row):\n    return 1\n",
            "def last(): pass\n",
            "Match the whole name, in code and not in a string.",
        ),
        (
            "A = 1\n",
            "@cache\n@other\ndef price(row):\n    return 1\n",
            "B = 2\n",
            "The old function's decorators go with it.",
        ),
    ]:
        t.same(t(before + old + after, "price", new), before + new + after, why)
    method = "class Shop:\n    def price(row):\n        return {}\n\n    def other(self): pass\n"
    t.same(t(method.format(1), "price", new), method.format(2), "Indent a method to fit its class.")
    for source in ("RATE = 1", ""):
        got = t(source, "price", new)
        t.returns(str, "the new source")
        try:
            added = ast.dump(ast.parse(got)) == ast.dump(ast.parse(f"{source}\n{new}"))
        except SyntaxError:
            added = False
        why = "A function that is not there goes at the end, starting on a line of its own."
        t.require(added, why, "the source, and then the new function")
