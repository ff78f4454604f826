"""The exercise clip: its words, its check, and answers that test the check."""

import re

from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.execution import clip

EXERCISE = Exercise(
    function=clip,
    title="Clip the output",
    number=3,
    minutes=7,
    statement=r"""
Return text that fits in `limit` characters as it is. Otherwise keep its start and its end, and put
a notice between them that says how many characters were cut. The result, notice included, must be
at most `limit` long. `limit` is at least 80, and you may set aside up to 60 characters for the notice.

```python
clip("START" + "~" * 987 + "KeyError", 80)
# "START~~~~~~~~\n[960 characters cut]\n~~~~~~~~~~~~~~~~~~~KeyError"
```
""",
    given="",
    todo="return text[:limit]  # TODO: this throws away the most useful part",
    hints=[
        "The notice's length depends on the number in it. Avoid that circle by setting aside a fixed 40 characters.",
        "With `room = limit - 40`, split `room` between `text[:head]` and `text[-tail:]`. The number cut is `len(text) - room`.",
    ],
    explanation="""
The end gets the larger share, since a traceback ends with the error and pytest ends with its
summary. The notice matters as much: without it the model would take the two pieces for the whole.
""",
    another_way="""
def clip(text, limit):
    n = (limit - 30) // 2
    return text if len(text) <= limit else f"{text[:n]} <{len(text) - 2 * n:,} omitted> {text[-n:]}"
""",
    traps=[
        ("{text[-tail:]}", "", "traceback"),
        ("limit - 40", "limit", "notice counts"),
        ("{len(text) - room}", "{len(text) - limit}", "how many"),
    ],
)


def check(t: Trial) -> None:
    t.same(t("short", 80), "short", "Text that fits is left alone.")
    t.same(t("x" * 100, 100), "x" * 100, "Text of exactly `limit` characters fits.")
    for count, limit in [(300, 200), (81, 80), (100_000, 300)]:
        got = t("S" + "~" * (count - 9) + "KeyError", limit)
        t.returns(str, "a string")
        t.require(
            got.endswith("KeyError"),
            "The end matters most: a traceback finishes with the error.",
            "text that ends with 'KeyError'",
        )
        t.require(got.startswith("S"), "Keep the start too.", "text that starts as the input does")
        t.require(
            len(got) <= limit,
            "The notice counts towards the limit. (Shown: the length.)",
            f"at most {limit}",
            len(got),
        )
        kept = got.count("~") + 9
        t.require(
            kept >= limit - 60,
            "Use the room that you have. (Shown: characters kept.)",
            f"at least {limit - 60}",
            kept,
        )
        t.require(
            str(count - kept) in re.findall(r"\d+", got.replace(",", "")),
            f"You kept {kept} of {count} characters. Say how many were cut.",
            f"a notice that includes {count - kept}",
        )
