"""The exercise parse_diagnosis: its words, its check, and answers that test the check."""

from agentkit.core import Diagnosis
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.reflection import parse_diagnosis

EXERCISE = Exercise(
    function=parse_diagnosis,
    title="Read a diagnosis",
    number=3,
    minutes=10,
    statement='''
Find the three labelled lines in a reply, in any order and any case, and return a `Diagnosis`. A
label starts its line, though bullets, numbers or `**` may surround it, and a colon follows it.
Return `None` if any of the three is missing. The symbol may come in backticks, or as a call such as
`sort_rows(rows, column)`: keep only the name.

```python
parse_diagnosis("""Let me see.
1. **Cause:** A blank is an int: the rest are strings.
2. **Symbol:** `sort_rows()`
3. **Fix:** Use float.""")
# Diagnosis("A blank is an int: the rest are strings.", "sort_rows", "Use float.")
```
''',
    given="""
import re

from agentkit.core import Diagnosis
""",
    todo=r"""
# TODO: this works only for a model that does exactly as it is told
cause, symbol, fix = [re.sub(r"^\w+: ", "", line) for line in text.splitlines()]
return Diagnosis(cause, symbol, fix)
""",
    hints=[
        'Take one line at a time. `line.partition(":")` splits at the first colon only, and `.strip("-*0123456789. ")` takes the decoration off the label. The closing `**` may come after the colon, so strip it from the value too.',
        'Gather the values in a dict by their lower-case labels, and see whether you have all three. For the symbol, `re.search(r"\\w+", value)` finds the name.',
    ],
    explanation="""
The function is lenient about decoration and strict about content. Models decorate freely, and
turning a good diagnosis down over an asterisk wastes a call.

But it never fills a gap with a guess. When it returns `None`, the agent goes on with the error
alone, which is plain re-prompting and no worse than having never asked.
""",
    another_way=r"""
def parse_diagnosis(text):
    found = {}
    for line in text.splitlines():
        label, _, value = line.partition(":")
        found[label.strip("-*0123456789. ").lower()] = value.strip("* ")
    if {"cause", "symbol", "fix"} <= set(found):
        return Diagnosis(found["cause"], re.search(r"\w+", found["symbol"])[0], found["fix"])
""",
    traps=[
        ("^[^a-z\\n]*{label}", "^{label}", "decorate"),
        ("^[^a-z\\n]*{label}", "{label}", "starts its line"),
        ('.split("(")[0]', "", "bare name"),
    ],
)


def check(t: Trial) -> None:
    plain = Diagnosis("A blank.", "sort_rows", "Use 0.")
    for text, expected, why in [
        (
            "Cause: A blank.\nSymbol: sort_rows\nFix: Use 0.",
            plain,
            "Take the text after each label.",
        ),
        (
            "I see it.\n\nFIX: Use 0.\ncause: A blank.\nSymbol: sort_rows\nGood luck!",
            plain,
            "Go by the labels, in any order and case, and ignore other lines.",
        ),
        (
            "1. **Cause:** A blank.\n2. **Symbol**: sort_rows\n- Fix: Use 0.",
            plain,
            "Models decorate labels with numbers, bullets and bold.",
        ),
        (
            "Cause: A blank.\nSymbol: `sort_rows(rows, column)`\nFix: Use 0.",
            plain,
            "The symbol is a bare name, with no backticks or brackets.",
        ),
        (
            "Cause: KeyError: 'name'\nSymbol: f\nFix: Use key=lambda r: r[0]",
            Diagnosis("KeyError: 'name'", "f", "Use key=lambda r: r[0]"),
            "Only the first colon ends the label.",
        ),
        (
            "It fails because: who knows.\nCause: A blank.\nSymbol: sort_rows\nFix: Use 0.",
            plain,
            "A label starts its line: `because` is not `cause`.",
        ),
        ("Cause: A blank.\nFix: Use 0.", None, "There is no symbol. Do not guess at one."),
        ("Just convert it to a float.", None, "Many replies ignore the format altogether."),
        ("", None, "An empty reply is no diagnosis."),
    ]:
        t.same(t(text, raising=why), expected, why)
