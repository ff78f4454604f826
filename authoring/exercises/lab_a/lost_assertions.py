"""The exercise lost_assertions: its words, its check, and answers that test the check."""

import ast

from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial


def lost_assertions(before: str, after: str) -> list[str]:
    """Name the functions that no longer make every assertion that they did, in sorted order."""

    def assertions(source: str) -> set[tuple[str, str]]:
        return {
            (function.name, ast.dump(node.test))
            for function in ast.walk(ast.parse(source))
            if isinstance(function, ast.FunctionDef)
            for node in ast.walk(function)
            if isinstance(node, ast.Assert)
        }

    return sorted({name for name, _ in assertions(before) - assertions(after)})


EXERCISE = Exercise(
    function=lost_assertions,
    title="Spot a weakened test",
    number=2,
    minutes=10,
    statement=r"""
`before` and `after` are the source of a test file. Return the sorted names of the functions that had an
`assert` whose condition is no longer asserted in that function. A function that has gone has lost all
of its own. New assertions, comments, layout and an assertion's message do not matter.

```python
before = "def test_top():\n    assert percent(50) == 10"
lost_assertions(before, before.replace("== 10", ">= 5"))  # ["test_top"]
lost_assertions(before, before + "\n    assert percent(60) == 10")  # []
```
""",
    given="import ast",
    todo="""
def counts(source):
    functions = [n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.FunctionDef)]
    return {f.name: ast.unparse(f).count("assert ") for f in functions}

# TODO: a weaker assertion still counts as one
return sorted(name for name, n in counts(before).items() if counts(after).get(name, 0) < n)
""",
    hints=[
        "`ast.walk(function)` reaches every `ast.Assert` in a function, even inside a loop. Its condition is `node.test`.",
        "`ast.dump(node.test)` is the same text however the code is laid out. Collect `(function.name, that text)` for each file, and subtract one set from the other.",
    ],
    explanation="""
The function does not try to decide whether the new condition is weaker, which in general no program
can. It reports that a promise has been changed, and leaves the judgement to a person.

It is an aid to review and no gate. An early `return`, a skip, or a case dropped from `parametrize`
gets past it, which is why our harness keeps tests out of scope altogether.
""",
    another_way="""
def conditions(source):
    return {
        f.name: [ast.unparse(n.test) for n in ast.walk(f) if type(n) is ast.Assert]
        for f in ast.parse(source).body
    }

def lost_assertions(before, after):
    old, new = conditions(before), conditions(after)
    return [name for name in sorted(old) if any(c not in new.get(name, []) for c in old[name])]
""",
    traps=[
        ("ast.dump(node.test)", "ast.dump(node)", "Only the message"),
        ("in ast.walk(function)", "in function.body", "inside a loop"),
        (
            "assertions(before) - assertions(after)",
            "assertions(before) ^ assertions(after)",
            "take nothing away",
        ),
    ],
)


def check(t: Trial) -> None:
    top = "def test_top():\n    assert percent(50) == 10\n"
    low = "def test_low():\n    assert percent(1) == 0\n"
    more = "    assert percent(60) == 10\n"
    looped = "def test_all():\n    for n in (50, 51):\n        assert percent(n) == 10\n"
    for before, after, lost, why in [
        (top + low, top.replace("== 10", ">= 5") + low, ["test_top"], "There are as many assertions as before, but one has changed."),
        (top, top + more + low, [], "New assertions and new tests take nothing away."),
        (top + more, top, ["test_top"], "One of its two assertions has gone."),
        (top + low, "", ["test_low", "test_top"], "A deleted test has lost its assertions. Sort the names."),
        (top, top.replace(" == 10", "==10  # fifty"), [], "Layout and comments do not matter."),
        (top, top.replace("== 10", "== 10, 'top tier'"), [], "Only the message is new. Compare the conditions."),
        (top, top.replace("assert", "pass  # assert"), ["test_top"], "An assertion in a comment checks nothing."),
        (looped, looped.replace("== 10", "> 0"), ["test_all"], "An assertion can be inside a loop."),
        (top + more, "def test_top(): pass\n" + top.replace("test_top", "unused") + more, ["test_top"], "They have moved to a function that never runs. Name test_top once."),
    ]:  # fmt: skip
        t.same(t(before, after), lost, why)
