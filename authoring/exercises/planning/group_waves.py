"""The exercise group_waves: its words, its check, and answers that test the check."""

from agentkit.core import Step
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.planning import group_waves

from . import step

EXERCISE = Exercise(
    function=group_waves,
    title="Group the steps into waves",
    number=4,
    minutes=9,
    statement="""
A *wave* is a list of steps that can be written side by side and tested together. Go through the
plan in order. A step joins the latest wave if it and every step in that wave are marked `[P]`, and
it has no conflict with any of them. Otherwise it starts a new wave.

Two steps conflict when one **writes** a file that the other **writes or reads**. Every step has at
least one file, since the plan has been validated.

```python
# 1. [P] writes a.py    2. [P] writes b.py    3. [P] writes c.py, reads a.py
group_waves([one, two, three])  # [[one, two], [three]]
```
""",
    given="from agentkit.core import Step",
    todo="...  # TODO: the whole function",
    hints=[
        "Write a small helper above the function: `together(a, b)`, true if those two steps may share a wave.",
        "`a.files[0] in b.files` says that a writes something that b uses. A conflict can run either way.",
        "A step joins if `waves and all(together(step, other) for other in waves[-1])`.",
    ],
    explanation="""
`[P]` is treated as permission and the files have the last word. A model that marks every step is
then harmless: its plan simply runs one step at a time.

Joining only the latest wave keeps the plan's order, which may reflect a dependency that no file
name shows.
""",
    another_way="""
def group_waves(steps):
    waves, written, used, is_open = [], set(), set(), False
    for s in steps:
        if not (is_open and s.parallel) or s.files[0] in used or written & set(s.files):
            waves, written, used = waves + [[]], set(), set()
        waves[-1] += [s]
        written, used, is_open = written | {s.files[0]}, used | set(s.files), s.parallel
    return waves
""",
    traps=[
        (
            "and step.files[0] not in other.files\n            and other.files[0] not in step.files",
            "",
            "one file",
        ),
        ("for other in waves[-1]", "for other in waves[-1][-1:]", "every step in the wave"),
        ("and other.files[0] not in step.files", "", "reads the file"),
    ],
)


def check(t: Trial) -> None:
    def plan(*lines: str) -> list[Step]:
        return [
            step(
                i,
                "f",
                *(f"{name}.py" for name in line.removeprefix("P ").split()),
                parallel=line[0] == "P",
            )
            for i, line in enumerate(lines, 1)
        ]

    for steps, expected, why in [
        (plan("a", "b"), [[1], [2]], "A step without [P] has a wave to itself."),
        (plan("P a", "P b", "c"), [[1, 2], [3]], "Neighbouring [P] steps share a wave."),
        (plan("a", "P b"), [[1], [2]], "A [P] step cannot join a step that is not marked."),
        (
            plan("P a", "b", "P c"),
            [[1], [2], [3]],
            "Keep the order: a step may join only the latest wave.",
        ),
        (plan("P a", "P a"), [[1], [2]], "Both write one file, so one would undo the other."),
        (plan("P a", "P b", "P a"), [[1, 2], [3]], "Compare a step with every step in the wave."),
        (plan("P a", "P b a"), [[1], [2]], "Step 2 reads the file that step 1 writes."),
        (plan("P a b", "P b"), [[1], [2]], "Step 2 writes a file that step 1 reads."),
        (plan("P a c", "P b c"), [[1, 2]], "Two steps may read the same file."),
        ([], [], "No steps, no waves."),
    ]:
        got = t(steps, raising=why)
        t.returns(list, "a list of lists of Steps")
        t.same(
            [[s.number for s in wave] for wave in got], expected, f"{why} (Shown: step numbers.)"
        )
