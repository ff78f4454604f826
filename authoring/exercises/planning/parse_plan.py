"""The exercise parse_plan: its words, its check, and answers that test the check."""

from agentkit.core import Step
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.planning import parse_plan

EXERCISE = Exercise(
    function=parse_plan,
    title="Read the plan",
    number=2,
    minutes=8,
    statement=r"""
Return a `Step` for each numbered line of the model's reply, and ignore the other lines. Three
patterns are given: `NUMBERED` matches the start of a numbered line in the styles that models use,
and `FILE` and `FUNCTION` find those names.

A step's `text` is what follows the number, without `[P]` or spaces at the ends. Its `files` are all
the files in that text, as a tuple, and its `function` is the first function in it, or `""`. Number the steps
1, 2, 3 yourself, whatever the model wrote.

```python
parse_plan("Sure!\n4) [P] a.py: load(path) reads data.csv")
# [Step(1, "a.py: load(path) reads data.csv", ("a.py", "data.csv"), "load", parallel=True)]
```
""",
    given=r"""
import re

from agentkit.core import Step

# The start of a numbered line: "1. ", "  2) ", "**3.** ", "### Step 4: "
NUMBERED = re.compile(r"[\s*#]*(?:step\s*)?\d+\**[.):]\**\s+", re.IGNORECASE)
FILE = re.compile(r"[\w./-]*\w\.(?:py|txt|csv|json|toml|md)\b(?!\()")
FUNCTION = re.compile(r"([A-Za-z_]\w*)\(")
""",
    todo="""
steps = []
for line in text.splitlines():
    ...  # TODO: if the line is numbered, append a Step
return steps
""",
    hints=[
        "`NUMBERED.match(line)` is `None` for other lines. For a numbered one, the match's `.end()` is where the text begins.",
        "`FILE.findall(body)` and `FUNCTION.findall(body)` return lists, which may be empty. The next number is `len(steps) + 1`.",
    ],
    explanation="""
The parser is generous and passes no judgement. A vague step becomes a `Step` with no file and no
function, so that the validator can say what is wrong with it. Dropping it here would turn a bad
plan into a shorter one that looks fine.
""",
    another_way=r"""
def parse_plan(text):
    lines = [NUMBERED.sub("", line, 1) for line in text.split("\n") if NUMBERED.match(line)]
    return [
        Step(i, b.removeprefix("[P]").strip(), FILE.findall(b), (FUNCTION.findall(b) + [""])[0], b.startswith("[P]"))
        for i, b in enumerate(lines, 1)
    ]
""",
    traps=[
        ("NUMBERED.match(line)", 're.match(r"\\d+\\. ", line)', "1) "),
        ("NUMBERED.match(line)", 're.match(r"\\d+[.)] ", line)', "**1.** "),
        ("NUMBERED.match(line)", 're.match(r"\\**\\d+[.)]\\** ", line)', "   1. "),
        ("NUMBERED.match(line)", "NUMBERED.search(line)", "not steps"),
        ("len(steps) + 1", 'int(re.search(r"\\d+", line)[0])', "Count the steps"),
    ],
)


def check(t: Trial) -> None:
    first = Step(1, "a.py: area(w, h) is w times h", ("a.py",), "area")
    t.same(
        t(f"1. {first.text}"),
        [first],
        "One numbered line is one Step, with the text after the number, the files in it and the function in it.",
    )
    for start in ["1) ", "**1.** ", "   1. ", "Step 1: "]:
        t.same(t(start + first.text), [first], f"Models also number their lines like {start!r}.")
    chatty = f"Use Python 3. Here is my plan:\n\n1. {first.text}\n   - use a.py\n\nGood luck!"
    t.same(t(chatty), [first], "Lines with no number at the start are not steps.")
    t.same(t("I cannot help."), [], "No numbered lines, no steps.")
    t.same(
        t("1. [P] b.py: load(path) reads data.csv with open(path)\n2. Think hard"),
        [
            Step(
                1,
                "b.py: load(path) reads data.csv with open(path)",
                ("b.py", "data.csv"),
                "load",
                True,
            ),
            Step(2, "Think hard"),
        ],
        "Take every file but only the first function, and leave [P] out of the text. A vague step is still a step.",
    )
    got = t("1. a.py: f(x)\n1. a.py: g(x)\n7. a.py: h(x)")
    t.same(
        [s.number for s in got],
        [1, 2, 3],
        "Count the steps yourself: models repeat and skip numbers. (Shown: the numbers.)",
    )
