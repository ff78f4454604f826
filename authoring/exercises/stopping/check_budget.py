"""The exercise check_budget: its words, its check, and answers that test the check."""

from agentkit.core import Budget, Spent
from agentkit.course.exercises.exercise import Exercise
from agentkit.course.exercises.trial import Trial
from agentkit.stopping import check_budget

from . import stops

EXERCISE = Exercise(
    function=check_budget,
    title="Does the budget allow this step?",
    number=5,
    minutes=7,
    statement="""
`spent` is what the run has used, and `step` is what the next step would use. If that would take any
total past its limit, return a `Stop` with the reason `"budget_exhausted"` and a detail that names the
limit. Otherwise return `None`. Reaching a limit exactly is allowed, a limit of `None` is no limit,
and a limit matters only to a step that uses some of it.

```python
check_budget(Budget(patches=3), Spent(patches=2), Spent(patches=1))  # None
check_budget(Budget(patches=3), Spent(patches=3), Spent(patches=1))
# Stop("budget_exhausted", "No patches are left.")
```
""",
    given="""
from dataclasses import asdict

from agentkit.core import Budget, Spent, Stop
""",
    todo="""
for name in asdict(step):
    limit, used = getattr(budget, name), getattr(spent, name)
    if limit and used > limit:  # TODO: this notices only when it is too late
        return Stop("budget_exhausted", f"Over the limit on {name}.")
return None
""",
    hints=[
        "`asdict(step).items()` gives each name with what the step would cost. Add that to what is used before comparing.",
        "`if limit` treats 0 like `None`. But `--max-patches 0` is a real limit: look, and do not touch.",
    ],
    explanation="""
The question is asked before the step, about the total after it. A check that comes afterwards is a
report, since by then the money is spent or the file is written.

Limits are separate on purpose. A run that has used its last patch may still run the tests, and find
out that the patch worked.
""",
    another_way="""
def check_budget(budget, spent, step):
    limits = {k: v for k, v in vars(budget).items() if v is not None}
    over = [k for k, v in vars(step).items() if k in limits and v > max(0, limits[k] - vars(spent)[k])]
    return Stop("budget_exhausted", "Out of " + " and ".join(over)) if over else None
""",
    traps=[
        ("used + cost > limit", "used > limit", "before the step"),
        ("limit is not None", "limit", "0 is a limit"),
        ("used + cost > limit", "used >= limit", "all of the step"),
    ],
)


def check(t: Trial) -> None:
    patch = Spent(patches=1)
    for budget, spent, step, why in [
        (Budget(patches=3), Spent(patches=2), patch, "Reaching a limit exactly is allowed."),
        (Budget(patches=None), Spent(patches=999), patch, "A limit of None is no limit."),
        (Budget(patches=3), Spent(patches=3), Spent(test_runs=1), "This step needs no patch."),
        (
            Budget(tokens=50),
            Spent(tokens=60),
            patch,
            "This step uses no tokens, so they cannot stop it.",
        ),
    ]:
        t.same(t(budget, spent, step, raising=why), None, why)
    for budget, spent, step, name, why in [
        (
            Budget(patches=3),
            Spent(patches=3),
            patch,
            "patches",
            "Check before the step, not after it.",
        ),
        (Budget(patches=0), Spent(), patch, "patches", "A limit of 0 is a limit."),
        (
            Budget(tokens=100),
            Spent(tokens=60),
            Spent(1, 41),
            "tokens",
            "Count all of the step's cost.",
        ),
        (Budget(cost=0.5), Spent(cost=0.4), Spent(cost=0.2), "cost", "Every field is a limit."),
    ]:
        t(budget, spent, step)
        detail = stops(t, "budget_exhausted", why).detail
        t.require(name in detail.lower(), "Say which limit to raise.", f"a detail with {name!r}")
