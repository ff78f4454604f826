"""The exercise smallest_budget: its words, its check, and answers that test the check."""

from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial


def smallest_budget(results: dict[int, list[tuple[bool, ...]]], wanted: float) -> int | None:
    """Find the least budget at which a large enough share of the runs got everything right."""
    for budget, runs in sorted(results.items()):
        if runs and sum(all(run) for run in runs) / len(runs) >= wanted:
            return budget
    return None


EXERCISE = Exercise(
    function=smallest_budget,
    title="Choose a research budget",
    number=2,
    minutes=7,
    statement="""
`results` maps each research budget to its runs, and a run is a tuple with a `bool` for each dimension of
quality. Return the smallest budget at which at least the share `wanted` of the runs got *everything*
right, or `None` if there is none. A budget with no runs has shown nothing.

```python
results = {3: [(True, False), (False, True)], 7: [(True, True), (True, False)]}
smallest_budget(results, 0.5)  # 7
smallest_budget(results, 0.9)  # None
```
""",
    given="",
    todo="""
for budget, runs in results.items():
    marks = [mark for run in runs for mark in run]
    if sum(marks) / len(marks) >= wanted:  # TODO: this averages over the dimensions
        return budget
return None
""",
    hints=[
        "Reduce each run to one `bool` with `all`, and only then take the share.",
        "The budgets may come in any order, and one may have no runs to divide by.",
    ],
    explanation="""
In the example, a budget of 3 scores a half on each dimension and has not produced one patch that you
could merge. An average hides that, and so does a row of separate pass rates.

The search goes through every budget in order, because more is not always better: with our three seeds, fewer
runs pass the tests at five looks than at three. And with a few seeds, treat the answer as a first guess.
""",
    another_way="""
def smallest_budget(results, wanted):
    good = {b: [r for r in runs if False not in r] for b, runs in results.items() if runs}
    return min((b for b in good if len(good[b]) >= wanted * len(results[b])), default=None)
""",
    traps=[
        ("all(run)", "sum(run) / len(run)", "never in the same run"),
        ("sorted(results.items())", "results.items()", "any order"),
        ("if runs and ", "if ", "no runs"),
        (">= wanted", "> wanted", "Exactly the share"),
    ],
)


def check(t: Trial) -> None:
    good, first, second = (True, True), (True, False), (False, True)
    for results, wanted, budget, why in [
        ({3: [first, second], 7: [good, good]}, 0.5, 7, "At 3, each dimension is right half the time, but never in the same run."),
        ({3: [good, first], 7: [good, good]}, 0.5, 3, "Exactly the share that is wanted is enough."),
        ({7: [good], 3: [good], 5: [first]}, 1.0, 3, "The budgets may come in any order."),
        ({3: [good, first, second]}, 0.5, None, "One run in three is not enough, and there is no other budget."),
        ({1: [], 5: [good]}, 0.5, 5, "A budget with no runs has shown nothing."),
        ({0: [good], 2: [good]}, 1.0, 0, "A budget of 0 is a budget like any other."),
        ({3: [(True, True, False)], 7: [(True, True, True)]}, 1.0, 7, "There can be any number of dimensions."),
    ]:  # fmt: skip
        t.same(t(results, wanted, raising=why), budget, why)
