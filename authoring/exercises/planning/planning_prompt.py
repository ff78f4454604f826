"""The exercise planning_prompt: its words, its check, and answers that test the check."""

import re

from agentkit.core import Step
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.planning import planning_prompt

from . import step

EXERCISE = Exercise(
    function=planning_prompt,
    title="Ask for a plan",
    number=1,
    minutes=5,
    statement="""
Write the prompt in your own words. It must hold the goal, name every file that may be edited, ask
for a numbered list, and explain `[P]`. When `finished` is not empty this is a replan, so it must
also give each finished step's `text` and say to leave those out. Ask for a file and a function in
each step. The check can see that the facts are there, but not how clearly you put them.

```python
print(planning_prompt("Brew tea.", ["kettle.py"], []))
# Goal: Brew tea.
# You may edit kettle.py. Give numbered steps like "1. file.py: name(args) does ...".
# Mark a step [P] if it needs no other.
```
""",
    given="from agentkit.core import Step",
    todo=r"""
lines = [f"Goal: {goal}"]
# TODO: the files, any finished steps, and the form that you want back
return "\n".join(lines)
""",
    hints=[
        "Ask yourself what the next exercise will need on each line: a number, a file and a function. Showing one example line works better than describing it.",
        '`", ".join(files)` lists the files. For the finished steps, add a line for each `step.text`.',
    ],
    explanation="""
The example lines do most of the work, since a small model copies a form more reliably than it
follows a description. They are about shapes, on purpose: an example close to the real task gets
copied into the plan.

The finished steps take a line each. That is all the model needs to know about work that may have
filled many turns.
""",
    another_way="""
def planning_prompt(goal, files, finished):
    return f"Number the functions ([P]: independent) for {files}, bar {[s.text for s in finished]}: {goal}"
""",
    traps=[
        ("if finished:", "if False:", "finished step"),
        ("{', '.join(files)}", "the usual", "invents"),
    ],
)


def check(t: Trial) -> None:
    finished = [
        Step(1, "menu.py: tidy(text) strips it", ("menu.py",), "tidy"),
        step(2, "weigh", "menu.py"),
    ]
    for goal, files, done in [
        ("Brew some tea.", ["kettle.py"], []),
        ("Print a menu.\nIt must fit a page.", ["menu.py", "shop/prices.py"], finished),
    ]:
        got = t(goal, files, done)
        t.returns(str, "the prompt, as one string")
        t.require(
            all(line in got for line in goal.split("\n")),
            "The model needs the whole goal.",
            f"text that includes {goal!r}",
        )
        for file in files:
            t.require(
                file in got,
                "A model that is not told the files invents some.",
                f"text that includes {file!r}",
            )
        why = "`parse_plan` reads numbered lines, so use the word 'numbered', or show an example line."
        t.require(
            re.search(r"number|^\W*1[.)] ", got, re.I | re.M), why, "a request for a numbered list"
        )
        t.require("[P]" in got, "The model cannot guess what [P] means.", "text that explains [P]")
        for one in done:
            why = "Name each finished step, or the new plan will have it again."
            t.require(one.function in got, why, f"text that includes {one.text!r}")
        form = re.search(r"function|\w\(", got.replace("tidy(", "").replace("weigh(", ""), re.I)
        t.require(
            form,
            "A step can be tested only if it names a function. Ask for one, or show one.",
            "the word 'function', or an example such as name(args)",
        )
