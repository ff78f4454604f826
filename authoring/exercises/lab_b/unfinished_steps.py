"""The exercise unfinished_steps: its words, its check, and answers that test the check."""

from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial


def unfinished_steps(journal: list[dict[str, str]]) -> list[str]:
    """Return the key of each intent that has no result, oldest first."""
    finished = {record["key"] for record in journal if record["type"] == "result"}
    begun = [record["key"] for record in journal if record["type"] == "intent"]
    return [key for key in begun if key not in finished]


EXERCISE = Exercise(
    function=unfinished_steps,
    title="Find the gap",
    number=2,
    minutes=6,
    statement="""
Each record in `journal` has a `"type"`. An `"intent"` and its `"result"` share a `"key"`, and other types
of record may have no key at all. Return the keys of the intents that have no result, oldest first. Steps
can nest, so a result need not come straight after its intent.

```python
unfinished_steps([
    {"type": "start"},
    {"type": "intent", "key": "plan"},
    {"type": "result", "key": "plan"},
    {"type": "intent", "key": "write"},
])  # ["write"]
```
""",
    given="",
    todo="""
# TODO: the gap is not always at the very end
return [record["key"] for record in journal[-1:] if record["type"] == "intent"]
""",
    hints=[
        "Go through the journal twice. The first time, collect the keys that have a result.",
        'Look at the `"type"` of a record before asking for its `"key"`, and build the answer as a list, so that it keeps its order.',
    ],
    explanation="""
The journal sorts steps into three kinds. One with a result is done, and one with no intent never began.
The ones that you have found may have been done wholly, partly or not at all.

That is why the intent is written first. With results alone, a step that was cut off would look just like
one that had never been tried.
""",
    another_way="""
def unfinished_steps(journal):
    waiting = []
    for record in journal:
        match record:
            case {"type": "intent", "key": key}:
                waiting.append(key)
            case {"type": "result", "key": key}:
                waiting.remove(key)
    return waiting
""",
    traps=[
        ('record["type"] == "result"', 'record["type"] != "intent"', "no key"),
        (
            "[key for key in begun if key not in finished]",
            "sorted(set(begun) - finished)",
            "oldest first",
        ),
    ],
)


def check(t: Trial) -> None:
    for records, keys, why in [
        ("intent plan, result plan, intent write", "write", "The write has no result."),
        ("intent plan, result plan", "", "Every step finished."),
        ("start, intent write, resume", "write", "Some records have no key, and the gap need not be last."),
        ("intent brief, intent test, result test", "brief", "The inner step finished, and the outer one did not."),
        ("intent brief, intent test, result test, result brief", "", "A result may come long after its intent."),
        ("intent write, intent ask, intent test", "write ask test", "Give all of them, oldest first."),
        ("intent write, note write", "write", "Only a result finishes a step."),
        ("start", "", "No step had begun."),
    ]:  # fmt: skip
        journal = [dict(zip(("type", "key"), r.split(), strict=False)) for r in records.split(",")]
        t.same(t(journal, raising=why), keys.split(), why)
