"""The exercise order_once: its words, its check, and answers that test the check."""

from collections.abc import Callable

from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial


def order_once(place: Callable[[], None], on_order: Callable[[], bool], attempts: int) -> str:
    """Place an order at most once, and say "placed", "not placed" or "unknown"."""
    for _ in range(attempts):
        try:
            place()
            return "placed"
        except TimeoutError:
            try:
                if on_order():
                    return "placed"
            except TimeoutError:
                return "unknown"
    return "not placed"


EXERCISE = Exercise(
    function=order_once,
    title="Look before you retry",
    number=3,
    minutes=10,
    statement="""
`place()` sends an order, and `on_order()` says truly whether the supplier has it. Either may raise
`TimeoutError`. Call `place` at most `attempts` times, never risk a second order, and return what you know:

| Return | When |
|---|---|
| `"placed"` | `place` returned, or it timed out and the supplier has the order |
| `"not placed"` | the attempts are used up, and the supplier does not have it |
| `"unknown"` | `place` timed out, and you cannot get an answer from `on_order` either |

```python
order_once(place, on_order, 3)  # "placed", with one call of place, if only its confirmation was lost
```
""",
    given="from collections.abc import Callable",
    todo="""
for _ in range(attempts):
    try:
        place()
        return "placed"
    except TimeoutError:
        continue  # TODO: this is how the shop got forty kilos
return "not placed"
""",
    hints=[
        "After every timeout, the last one included, ask `on_order()` before you do anything else.",
        "That question needs a `try` of its own. If it times out too, is it safe to go round again?",
    ],
    explanation="""
There are three answers because there are three states of knowledge. Folding `"unknown"` into
`"not placed"` only moves the blind retry up to the caller. An agent should stop there as `blocked`, and
tell a person what to check.

We were promised that `on_order` tells the truth. A real order may still be on its way when you ask, and
arrive just after the "no". So use an idempotency key wherever one is offered.
""",
    another_way="""
def order_once(place, on_order, attempts):
    if not attempts:
        return "not placed"
    try:
        place()
    except TimeoutError:
        for _ in range(3):
            try:
                there = on_order()
            except TimeoutError:
                continue
            return "placed" if there else order_once(place, on_order, attempts - 1)
        return "unknown"
    return "placed"
""",
    traps=[
        ("if on_order():", "if False:", "Look before you retry"),
        ('return "unknown"', "continue", "No answer is not a no"),
        ('return "unknown"', 'return "not placed"', "No answer is not a no"),
        ("range(attempts)", "range(attempts + 1)", "no more are allowed"),
    ],
)


def supplier(
    fates: list[str], answers: bool, sent: list[str]
) -> tuple[Callable[[], None], Callable[[], bool]]:
    """Each order meets the next fate, and is added to `sent`."""

    def place() -> None:
        sent.append(fates[len(sent)] if len(sent) < len(fates) else "confirmed")
        if sent[-1] != "confirmed":
            raise TimeoutError

    def on_order() -> bool:
        if not answers:
            raise TimeoutError
        return any(fate != "lost" for fate in sent)

    place.__name__ = f"<place: {', then '.join(fates)}>"
    on_order.__name__ = f"<on_order, which {'answers' if answers else 'times out'}>"
    return place, on_order


def check(t: Trial) -> None:
    silent = "taken but unconfirmed"
    for fates, answers, attempts, outcome, why in [
        (["confirmed"], True, 3, "placed", "The order was confirmed at once."),
        ([silent], True, 3, "placed", "Only the confirmation was lost. Look before you retry."),
        (["lost", "confirmed"], True, 3, "placed", "The supplier does not have it, so it is safe to try again."),
        (["lost", "lost"], True, 2, "not placed", "Both attempts were lost, and no more are allowed."),
        (["lost", silent], True, 2, "placed", "The last attempt got through. Look after that one too."),
        ([silent], False, 3, "unknown", "No answer is not a no. Stop, and say that you do not know."),
        (["lost"], False, 3, "unknown", "This one was lost, but you have no way to know that."),
        (["confirmed"], False, 3, "placed", "A confirmed order needs no looking up."),
    ]:  # fmt: skip
        sent: list[str] = []
        got = t(*supplier(fates, answers, sent), attempts, raising=why)
        t.require(len(sent) == len(fates), why, f"calls of place: {len(fates)}", len(sent))
        t.same(got, outcome, why)
