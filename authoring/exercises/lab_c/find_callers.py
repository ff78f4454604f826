"""The exercise find_callers: its words, its check, and answers that test the check."""

import ast

from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial


def find_callers(files: dict[str, str], name: str) -> list[str]:
    """Name the Python files that call this function, in sorted order."""
    callers = set()
    for path, source in files.items():
        if path.endswith(".py"):
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == name:
                    callers.add(path)
    return sorted(callers)


EXERCISE = Exercise(
    function=find_callers,
    title="Who else relies on it?",
    number=3,
    minutes=8,
    statement="""
`files` maps paths to their text. Return the sorted paths of the `.py` files that call the function `name`,
either as `name(...)` or as `something.name(...)`. Defining it, importing it or mentioning it in a comment
or a string is not a call. Every `.py` file parses.

```python
files = {"a.py": "print(text.humanize(key))", "b.py": "# try humanize(key) here"}
find_callers(files, "humanize")  # ["a.py"]
```
""",
    given="import ast",
    todo="""
# TODO: this is a text search
return sorted(path for path, source in files.items() if f"{name}(" in source)
""",
    hints=[
        "`ast.walk(ast.parse(source))` visits every node, and a call is an `ast.Call`.",
        "The thing called is `node.func`: an `ast.Name`, which has an `id`, or an `ast.Attribute`, which has an `attr`.",
    ],
    explanation="""
Run on the shop, this names `shop/settings.py`, the one fact that would have kept the model from changing
`humanize`. Offered as a tool, it would cost one look and could not be flooded by a table of strings.

It still goes by name. It misses `import humanize as tidy`, and it reports an unrelated method that happens
to be called the same. Telling those apart is the work of a language server.
""",
    another_way="""
def find_callers(files, name):
    def calls(path):
        called = [n.func for n in ast.walk(ast.parse(files[path])) if type(n) is ast.Call]
        return any(name in (getattr(f, "id", ""), getattr(f, "attr", "")) for f in called)
    return [path for path in sorted(files) if path[-3:] == ".py" and calls(path)]
""",
    traps=[
        ('.split(".")[-1] == name', " == name", "through its module"),
        ('.split(".")[-1] == name', ".endswith(name)", "whole name"),
        ('path.endswith(".py")', "path", "Only .py files"),
    ],
)


def check(t: Trial) -> None:
    call = "humanize(key)"
    for files, callers, why in [
        ({"a.py": call, "b.py": "print(key)"}, ["a.py"], "Only a.py calls it."),
        ({"a.py": f"# {call}", "b.py": f"tip = '{call}'"}, [], "A comment or a string is not a call."),
        ({"a.py": f"def {call}: pass", "b.py": "from a import humanize"}, [], "To define or import it is not to call it."),
        ({"a.py": f"shop.text.{call}"}, ["a.py"], "It can be called through its module."),
        ({"a.py": f"de{call}", "b.py": "humanize.cache_clear()"}, [], "Match the whole name of the thing that is called."),
        ({"a.py": "def line(key):\n    return f'{humanize(key)}:'"}, ["a.py"], "A call can be deep in a function, even in an f-string."),
        ({"AGENTS.md": f"Use {call} for labels."}, [], "Only .py files hold Python."),
        ({"b.py": f"{call}\n{call}", "a.py": call}, ["a.py", "b.py"], "Name each file once, in sorted order."),
    ]:  # fmt: skip
        t.same(t(files, "humanize", raising=why), callers, why)
    t.same(t({"a.py": call, "b.py": "total()"}, "total"), ["b.py"], "Look for the name that is given.")  # fmt: skip
