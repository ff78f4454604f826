"""The exercise replan: its words, its check, and answers that test the check."""

from dataclasses import replace

from agentkit.core import Step
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial, Words
from agentkit.planning import replan

from . import step

EXERCISE = Exercise(
    function=replan,
    title="Replan what remains",
    number=5,
    minutes=9,
    statement="""
A step has been given up. `propose(finished)` asks the model for a new plan and returns its steps,
numbered from 1, perhaps with finished work among them.

Return only the steps that remain, numbered on from the highest finished number. A step is a repeat
if it writes the same function in the same file as a finished one. Return `None` if nothing
remains. If `replans_left` is 0, return `None` without calling `propose`. Every step has at least one
file, since `propose` validates its plan.

```python
# finished: 1. load  2. clean      proposed: 1. load  2. open_file  3. save
replan(finished, propose, replans_left=1)  # [3. open_file, 4. save]
replan(finished, propose, replans_left=0)  # None
```

A `Step` is frozen. `replace(step, number=5)` makes a copy with a new number.
""",
    given="""
from collections.abc import Callable
from dataclasses import replace

from agentkit.core import Step
""",
    todo="...  # TODO: the whole function",
    hints=[
        "There are four moves: check the bound, propose, filter, renumber.",
        "Make a set of `(step.files[0], step.function)` for the finished steps. `max(numbers, default=0)` copes when there are none.",
    ],
    explanation="""
The prompt has already asked the model to leave finished steps out. The filter makes it true.

Numbers go on rising, so "step 2" means one thing throughout a trace. And giving up is `None`,
because an empty list of remaining steps is just what success looks like.
""",
    another_way="""
def replan(finished, propose, replans_left):
    new, n = [], max([0] + [s.number for s in finished])
    for s in propose(finished) if replans_left else []:
        if not any(s.function == f.function and s.files[0] == f.files[0] for f in finished):
            new.append(Step(n := n + 1, s.text, s.files, s.function, s.parallel))
    return new if new else None
""",
    traps=[
        ("replace(step, number=last + i)", "step", "must not pass for"),
        ("replans_left <= 0", "False", "No replans"),
        ("] or None", "]", "look like success"),
        ("step.files[:1]", "step.files", "files that it reads"),
        (" not in done", " not in []", "Leave out"),
    ],
)


def check(t: Trial) -> None:
    load, save, show = step(1, "load", "a.py"), step(2, "save", "a.py"), step(3, "show", "a.py")
    asked: list[list[Step]] = []

    def attempt(finished: list[Step], proposal: list[Step], left: int) -> object:
        def propose(done: list[Step]) -> list[Step]:
            asked.append(done)
            return list(proposal)

        asked.clear()
        propose.__name__ = f"<proposes {', '.join(f'{s.number}. {s.files[0]}: {s.text}' for s in proposal) or 'nothing'}>"
        return t(finished, propose, left)

    t.same(
        attempt([], [load, save], 1),
        [load, save],
        "With nothing finished, the whole proposal remains.",
    )
    t.same(
        attempt([load], [load, save, show], 2),
        [save, show],
        "Leave out the steps that are finished.",
    )
    t.same(asked, [[load]], "Call `propose` once, with the finished steps. (Shown: its calls.)")
    t.same(
        attempt([load], [replace(save, number=1)], 1),
        [save],
        "A new step 1 must not pass for the finished one. Number on from there.",
    )
    reworded = replace(load, number=2, text="read it in", files=("a.py", "data.csv"))
    t.same(
        attempt([load], [replace(save, number=1), reworded], 1),
        [save],
        "A repeat writes the same function in the same file, whatever its number, its words and the files that it reads.",
    )
    elsewhere = step(1, "load", "b.py")
    t.same(
        attempt([show], [elsewhere], 1),
        [replace(elsewhere, number=4)],
        "Number on from the highest finished number.",
    )
    t.same(
        attempt([load], [elsewhere], 1),
        [replace(elsewhere, number=2)],
        "The same name in another file is another step.",
    )
    t.same(
        attempt([load], [load], 1),
        None,
        "Nothing new was proposed. An empty plan would look like success, so return None.",
    )
    t.same(attempt([load], [save], 0), None, "No replans are left.")
    if asked:
        t.fail(
            "Check the bound before `propose`: it costs a model call.",
            Words("no call"),
            Words("a call"),
        )
