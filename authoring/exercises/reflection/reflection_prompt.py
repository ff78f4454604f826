"""The exercise reflection_prompt: its words, its check, and answers that test the check."""

from agentkit.core import Diagnosis
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.reflection import reflection_prompt

EXERCISE = Exercise(
    function=reflection_prompt,
    title="Ask for a diagnosis",
    number=2,
    minutes=7,
    statement="""
Write a prompt, in your own words, that carries the sub-task, the code, the error, and the `cause`
and `fix` of each `Diagnosis` in `earlier`. It must ask for three labelled lines: `Cause`, `Symbol`
and `Fix`.

```python
print(reflection_prompt("Sort by price.", "def sort_rows(): ...", "TypeError: ...", []))
# The task: Sort by price.
# The code: def sort_rows(): ...
# The error: TypeError: ...
# Answer in three lines, starting Cause:, Symbol: and Fix:.
```
""",
    given="from agentkit.core import Diagnosis",
    todo="""
# TODO: this is plain re-prompting, and without even the code
return f"That failed with {error}. Try again."
""",
    hints=[
        "The model remembers nothing of writing this code. Give it all that a stranger would need.",
        "Build a list of sections, with one more for each earlier diagnosis, and join them with blank lines.",
    ],
    explanation="""
The earlier diagnoses are what make the third reflection differ from the first. Without them the
model is asked the same question, and has every reason to give the same answer.

The prompt asks for no code. A reply that jumps to a rewrite has skipped the very step that this
call was paying for.
""",
    another_way=r"""
def reflection_prompt(subtask, code, error, earlier):
    return f"{error}\n{code}\nJob: {subtask}\nTried: {earlier}\nReply with CAUSE:, SYMBOL: and FIX: lines."
""",
    traps=[
        ("{code.rstrip()}", "", "shown the code"),
        ("for d in earlier", "for d in earlier[-1:]", "every earlier diagnosis"),
        ("Symbol: the function at fault", "", "three labels"),
    ],
)


def check(t: Trial) -> None:
    earlier = [Diagnosis("It is a str.", "f", "Call int."), Diagnosis("A blank.", "f", "Use 0.")]
    for subtask, code, error, diagnoses in [
        ("Order the rows.", "def f(rows): return sorted(rows)", "TypeError: no '<'", []),
        ("Add up prices.", "def f(row): return int(row)", "ValueError: bad '4.50'", earlier),
    ]:
        got = t(subtask, code, error, diagnoses)
        t.returns(str, "one string")
        for wanted, why in [
            (error, "The error is the evidence."),
            (code, "The model remembers nothing, so it must be shown the code."),
            (subtask, "Without the sub-task, any change that hides the error looks like a cure."),
            *(
                (d.cause, "Carry every earlier diagnosis, or it will be made again.")
                for d in diagnoses
            ),
            *(
                (d.fix, "Say which fixes have been tried, or they will come back.")
                for d in diagnoses
            ),
        ]:
            t.require(wanted in got, why, f"text that includes {wanted!r}")
        for label in ("Cause", "Symbol", "Fix"):
            why = "Ask for the three labels that `parse_diagnosis` will look for."
            t.require(label.lower() in got.lower(), why, f"text that includes {label!r}")
