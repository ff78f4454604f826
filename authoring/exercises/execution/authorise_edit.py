"""The exercise authorise_edit: its words, its check, and answers that test the check."""

from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.execution import authorise_edit

EXERCISE = Exercise(
    function=authorise_edit,
    title="Authorise an edit",
    number=4,
    minutes=6,
    statement="""
`editable` lists the files that the agent may write, as plain relative paths with `/`. Return `None`
if `path` is one of them, however it is spelt: with `./`, `..`, doubled slashes or backslashes.
Otherwise return a refusal that lists the editable files. Work on the text alone, without touching
the disk.

```python
authorise_edit("./shop/menu.py", ["shop/menu.py"])  # None
authorise_edit("shop/../test_menu.py", ["shop/menu.py"])
# "You may not edit that. You may edit: shop/menu.py"
```
""",
    given="import posixpath",
    todo="...  # TODO: the whole function",
    hints=[
        "Bring the path to one spelling first, and only then compare it, whole, with the list.",
        "`posixpath.normpath` resolves `.`, `..` and doubled slashes the same way on every system. It leaves backslashes alone, so replace those first.",
    ],
    explanation="""
This is a list of what is allowed, so there is no need to think of every bad path. `../parser.py`
and `/parser.py` are refused simply because they are not on it.

Text cannot tell you that a file is a link to somewhere else. The agent deals with that separately,
by leaving links out when it copies a project.
""",
    another_way=r"""
def authorise_edit(path, editable):
    full = lambda p: posixpath.normpath(posixpath.join("/a/b/c", "/".join(p.split("\\"))))
    if full(path) not in map(full, editable):
        return f"No. Only {editable}"
""",
    traps=[
        (") in editable:", ').lstrip("./") in editable:', "../"),
        (") in editable:", ").endswith(tuple(editable)):", "it is the test"),
        ('.replace("\\\\", "/")', "", "Windows"),
    ],
)


def check(t: Trial) -> None:
    editable = ["parser.py", "shop/menu.py"]
    for path, why in [
        ("parser.py", "This file is editable."),
        ("./shop//menu.py", "This is another way to write an editable file."),
        ("shop\\menu.py", "A model may write a path as Windows does."),
        ("shop/../parser.py", "This comes to parser.py."),
    ]:
        t.same(t(path, editable), None, why)
    for path, why in [
        ("test_parser.py", "Its name ends like an editable file's, but it is the test."),
        ("../parser.py", "`../` leads out of the project."),
        ("/parser.py", "An absolute path is not in the project."),
        (
            "shop/menu.py/../../conftest.py",
            "It starts like an editable file, and ends somewhere else.",
        ),
        ("PARSER.py", "On most systems this is another file."),
        ("other/parser.py", "The same name in another folder is another file."),
        ("", "An empty path is no file."),
    ]:
        got = t(path, editable)
        if not (isinstance(got, str) and got):
            t.require(False, why, "a refusal, as a string", got)
        t.require(
            all(file in got for file in editable),
            "Tell the model which files it may edit.",
            "a refusal that lists them",
        )
