"""The exercise combine_gates: its words, its check, and answers that test the check."""

from collections.abc import Callable

from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.stopping import combine_gates

from . import objects

EXERCISE = Exercise(
    function=combine_gates,
    title="Combine the gates",
    number=4,
    minutes=4,
    statement="""
`gates` is a list of functions that take no arguments, in the order to ask them. Return the first
objection, without calling any later gate, or `None` if no gate objects. An empty list has checked
nothing, which is itself an objection.

```python
combine_gates([lambda: None, lambda: "A print is left in.", ask_the_model])
# "A print is left in.", and the model was never asked
```
""",
    given="from collections.abc import Callable",
    todo="""
objections = [gate() for gate in gates]  # TODO: this asks every gate, however dear
return next((objection for objection in objections if objection), None)
""",
    hints=[
        "Loop over the gates, call each once, and return as soon as one objects.",
        "A loop over an empty list falls straight through to `return None`, so deal with that case first.",
    ],
    explanation="""
A gate can only object, so adding one can never let through work that the others would have stopped.
That is what makes it safe to put an unreliable judge last.

With no gates, "nobody objected" is true and means nothing. It is `all([])` once more, and one
mistyped setting is enough to bring it about.
""",
    another_way="""
def combine_gates(gates):
    objection = "unchecked"
    for gate in gates:
        objection = gate()
        if objection is not None:
            break
    return objection
""",
    traps=[
        ("if not gates:", "if False:", "all([])"),
        (
            "next((objection for gate in gates if (objection := gate())), None)",
            "next(filter(None, [gate() for gate in gates]), None)",
            "none after",
        ),
    ],
)


def check(t: Trial) -> None:
    asked: list[int] = []

    def gate(number: int, objection: str | None) -> Callable[[], str | None]:
        def ask() -> str | None:
            asked.append(number)
            return objection

        ask.__name__ = f"<gate {number}, which returns {objection!r}>"
        return ask

    cases: list[tuple[list[str | None], str | None, list[int]]] = [
        ([None, None], None, [1, 2]),
        ([None, "A print.", "Hmm."], "A print.", [1, 2]),
        (["It fails.", None], "It fails.", [1]),
    ]
    for answers, first, called in cases:
        asked.clear()
        gates = [gate(number, answer) for number, answer in enumerate(answers, 1)]
        t.same(t(gates), first, "Return the first objection, or None if there is none.")
        why = "Ask each gate once, and none after an objection. (Shown: the gates that were asked.)"
        t.same(asked, called, why)
    t([])
    objects(t, "With no gates, nothing has checked the work. This is `all([])` in disguise.")
