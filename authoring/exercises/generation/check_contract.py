"""The exercise check_contract: its words, its check, and answers that test the check."""

from agentkit.core import Contract
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.generation import check_contract

EXERCISE = Exercise(
    function=check_contract,
    title="Check the contract",
    number=5,
    minutes=10,
    statement=r"""
Return a list of sentences, one for each way in which `code` breaks the contract. Do not run it.

It must parse. It must define `contract.name` (a method counts, with `self` as a parameter), with exactly
`contract.parameters` unless those are `None`. And every import, wherever it is, must be from
`sys.stdlib_module_names` or `contract.imports`, judged by the part before the first dot. A
relative import is always allowed. Name the
function or the module in each sentence.

```python
check_contract("import pandas\ndef total(rows): ...", Contract("total", ("path",)))
# ["total must take (path).", "pandas may not be imported."]
```

| Node | What you need from it |
|---|---|
| `ast.FunctionDef` | `.name`, and `[p.arg for p in node.args.args]` |
| `ast.Import` | `[alias.name for alias in node.names]` |
| `ast.ImportFrom` | `.module`, and `.level`, which is above 0 for a relative import |
""",
    given="""
import ast
import sys

from agentkit.core import Contract
""",
    todo="...  # TODO: the whole function",
    hints=[
        "Start with `ast.parse(code)` in a `try`. On `SyntaxError`, return that one problem at once.",
        "Make one pass with `ast.walk(tree)` to collect the functions and the imported modules. Judge them afterwards.",
        '`contract.parameters` is a tuple, and a tuple never equals a list. For a module, test `module.split(".")[0]`.',
    ],
    explanation="""
`ast.walk` visits every node at any depth, so an import inside a function is found and one inside a
comment is not. The sentences become the next prompt's observation, at no cost in test runs.

This catches mistakes and is no security check. `__import__("pandas")` walks straight past it, and
the standard library can delete your files. That is the next lesson's problem.
""",
    another_way="""
def check_contract(code, contract):
    found, ok = [], False
    class Look(ast.NodeVisitor):
        def visit_alias(self, node):
            found.append(node.name)
        def visit_ImportFrom(self, node):
            found.append("os" if node.level else node.module)
        def visit_FunctionDef(self, node):
            nonlocal ok
            names = [a.arg for a in node.args.args]
            ok |= node.name == contract.name and (contract.parameters is None or names == list(contract.parameters))
            self.generic_visit(node)
    try:
        Look().visit(ast.parse(code))
    except SyntaxError as e:
        return [str(e)]
    bad = {m.partition(".")[0] for m in found} - sys.stdlib_module_names - set(contract.imports)
    return list(bad) + ([] if ok else [f"need {contract}"])
""",
    traps=[
        ("ast.walk(tree)", "tree.body", "method"),
        (" and node.module and not node.level", "", "relative import"),
        ("node.names]", "node.names[:1]]", "several modules"),
        ('m.split(".")[0]', "m", "os.path"),
    ],
)


def check(t: Trial) -> None:
    contract, body = Contract("f", ("a", "b"), ("shop",)), "def f(a, b):\n    return a\n"
    for code, why in [
        (body, "This code keeps its contract."),
        (
            f"import os.path\nfrom csv import reader\n{body}",
            "Both imports are in the standard library. Judge `os.path` by `os`.",
        ),
        (f"from shop.text import tidy\n{body}", "The contract allows `shop`."),
        (
            f"from . import a\nfrom .text import b\n{body}",
            "A relative import is the project's own. Its `level` is above 0.",
        ),
        (f"# import pandas\n{body}", "A comment imports nothing. Ask the tree, not the text."),
        (
            "def f(a: int, b=2):\n    pass\ndef helper(z):\n    pass\nraise SystemExit",
            "Types, defaults and helpers are fine. And never run the code.",
        ),
        (
            "class C:\n    def f(a, b):\n        pass",
            "A method counts: the agent also repairs those.",
        ),
    ]:
        t.same(t(code, contract, raising=why), [], why)
    t.same(t("def f(z): pass", Contract("f")), [], "Parameters of None allow any.")
    for code, named, why in [
        ("def f(a, b:", "", "Code that does not parse is a problem to report."),
        ("def g(a, b): pass", "f", "The function has the wrong name."),
        ("def f(b, a): pass", "f", "The parameters are in the wrong order."),
        (
            f"import csv, pandas as pd\n{body}",
            "pandas",
            "One statement can import several modules.",
        ),
        (f"from numpy import mean\n{body}", "numpy", "`from ... import` imports too."),
        ("def f(a, b):\n    import requests", "requests", "An import can be inside a function."),
    ]:
        got = t(code, contract, raising=why)
        t.returns(list, "a list of strings")
        t.require(
            any(named in problem for problem in got),
            why,
            f"a problem that mentions {named!r}" if named else "a problem",
        )
    got = t("def f(z): pass", Contract("f", ()))
    t.require(got, "Only None allows any parameters. An empty tuple allows none.", "a problem")
