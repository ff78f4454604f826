"""The exercise locate_fault: its words, its check, and answers that test the check."""

from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.reflection import locate_fault

EXERCISE = Exercise(
    function=locate_fault,
    title="Find where it was raised",
    number=1,
    minutes=5,
    statement='''
A traceback lists its frames from the outermost call to the innermost. `frames` is already worked
out for you, as `(file, function)` pairs in that order. Return the name of the innermost function
that is in one of the `editable` files, or `None` if there is none. This is only a lead: the agent
tells the model where the error was raised, and leaves the blame to the diagnosis.

```python
traceback = """test_shop.py:9: in test_total
shop.py:12: in total
shop.py:4: in price
/python/decimal.py:80: in convert"""
locate_fault(traceback, ["shop.py"])  # "price"
```
''',
    given=r"""
import re

# A frame as Python prints it, and as pytest's short tracebacks do.
FRAME = re.compile(r'File "(?:/project/)?(.+?)", line \d+, in (\w+)|^(.+?):\d+: in (\w+)', re.M)
""",
    todo="""
frames = [(a or c, b or d) for a, b, c, d in FRAME.findall(traceback)]
return frames[-1][1]  # TODO: this may be a library's function, and there may be no frames
""",
    hints=[
        "First keep the functions whose file is in `editable`. Compare whole names: `test_shop.py` ends with `shop.py`.",
        "The innermost is the last of those. An empty list has no last.",
    ],
    explanation="""
The last frame of all is often in the standard library, and the first is the test. We can edit
neither, so the useful one is the last that is ours.

`None` is an honest answer. A failed `assert` is raised in the test, after our function has
returned, so the traceback holds no frame of ours at all. And as the lesson showed, this is where
the error was raised, which is a lead and not a verdict.
""",
    another_way="""
def locate_fault(traceback, editable):
    for a, b, c, d in reversed(FRAME.findall(traceback)):
        if (a or c) in editable:
            return b or d
""",
    traps=[
        ("ours[-1]", "ours[0]", "innermost"),
        ("if file in editable]", "]", "library"),
        ("file in editable", "file.endswith(tuple(editable))", "merely ends"),
    ],
)


def check(t: Trial) -> None:
    for frames, fault, why in [
        ("shop.py total", "total", "This frame is in an editable file."),
        (
            "test_shop.py test_it, shop.py total, shop.py price",
            "price",
            "Of two frames of ours, the innermost is the later one.",
        ),
        (
            "shop.py price, /python/decimal.py convert",
            "price",
            "The last frame is a library's, which we cannot edit.",
        ),
        (
            "test_shop.py test_it",
            None,
            "Only the test is here, and its file's name merely ends like ours.",
        ),
        ("tax.py rate, shop.py total, tax.py band", "band", "Either editable file counts."),
        ("", None, "An error may come with no frames at all."),
    ]:
        pairs = [frame.split() for frame in frames.split(", ") if frame]
        traceback = "".join(f"{file}:7: in {function}\n" for file, function in pairs)
        t.same(t(f"{traceback}E   TypeError", ["shop.py", "tax.py"], raising=why), fault, why)
    printed = (
        'File "/project/shop.py", line 2, in total\nFile "/project/shop.py", line 2, in <lambda>'
    )
    t.same(
        t(printed, ["shop.py"]), "total", "Python's own layout counts, and a lambda has no name."
    )
