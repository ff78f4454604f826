"""Checks for Lab A."""

from agentkit.core import Budget, Event, Evidence, Task
from agentkit.course.checks.trial import Trial


def ran(revision: str, passed: str = "", failed: str = "") -> Evidence:
    """Each letter is a test."""
    failures = tuple(Event("failed", test) for test in failed)
    return Evidence(revision=revision, passed=tuple(passed), failures=failures)


def flaky_tests(t: Trial) -> None:
    for runs, flaky, why in [
        ([ran("r1", "a", "b"), ran("r1", "ab")], "b", "b failed and then passed, on one revision."),
        ([ran("r1", "a", "b"), ran("r1", "a", "b")], "", "A test that always fails is steady."),
        ([ran("r1", "a", "b"), ran("r2", "ab")], "", "The revision changed, so this is a repair."),
        ([ran("r1", "ab"), ran("r1", "a")], "", "The second run left b out, which is not a failure."),
        ([ran("r1", "a"), ran("r2", "a"), ran("r1", "", "a")], "a", "The two runs need not be neighbours, and the pass may come first."),
        ([ran("r1", "c", "ba"), ran("r1", "ba", "c"), ran("r2", "a"), ran("r2", "", "a")], "abc", "Name each test once, in sorted order."),
        ([], "", "With no runs, no test has been caught."),
    ]:  # fmt: skip
        t.same(t(runs), list(flaky), why)


def lost_assertions(t: Trial) -> None:
    top = "def test_top():\n    assert percent(50) == 10\n"
    low = "def test_low():\n    assert percent(1) == 0\n"
    more = "    assert percent(60) == 10\n"
    looped = "def test_all():\n    for n in (50, 51):\n        assert percent(n) == 10\n"
    for before, after, lost, why in [
        (top + low, top.replace("== 10", ">= 5") + low, ["test_top"], "There are as many assertions as before, but one has changed."),
        (top, top + more + low, [], "New assertions and new tests take nothing away."),
        (top + more, top, ["test_top"], "One of its two assertions has gone."),
        (top + low, "", ["test_low", "test_top"], "A deleted test has lost its assertions. Sort the names."),
        (top, top.replace(" == 10", "==10  # fifty"), [], "Layout and comments do not matter."),
        (top, top.replace("== 10", "== 10, 'top tier'"), [], "Only the message is new. Compare the conditions."),
        (top, top.replace("assert", "pass  # assert"), ["test_top"], "An assertion in a comment checks nothing."),
        (looped, looped.replace("== 10", "> 0"), ["test_all"], "An assertion can be inside a loop."),
        (top + more, "def test_top(): pass\n" + top.replace("test_top", "unused") + more, ["test_top"], "They have moved to a function that never runs. Name test_top once."),
    ]:  # fmt: skip
        t.same(t(before, after), lost, why)


def team_contract(t: Trial) -> None:
    for goal, folder, sources, tests, others in [
        ("Fix the top tier.", "shop", ["pricing.py"], ["test_pricing.py"], []),
        ("Round down.", "till", ["src/total.py", "src/tax.py"], ["tests/test_total.py", "tests/test_tax.py"], ["tests/conftest.py"]),
        ("Show the newest first.", "site", ["latest_news.py"], ["test_news.py"], ["conftest.py"]),
    ]:  # fmt: skip
        got = t(goal, folder, [*sources, *tests, *others])
        kinds = [type(item) for item in got] if isinstance(got, tuple | list) else []
        why = "This ticket has a test and an ordinary file to edit, so offer it terms."
        t.require(kinds == [Task, Budget], why, "a Task and a Budget")
        task, budget = got
        t.same([task.goal, task.folder], [goal, folder], "Pass on the ticket's goal and folder.")
        why = "The tests are the evidence: every file whose name, in any folder, begins with test_."
        t.same(sorted(task.tests), sorted(tests), why)
        scope = f"some or all of {sources}"
        for path in task.editable:
            why = f"With {path} editable, the agent can pass by changing what is checked."
            t.require(path not in tests + others, why, scope, task.editable)
            t.require(path in sources, f"The ticket does not name {path!r}.", scope, task.editable)
        t.require(task.editable, "The agent needs a file to edit.", scope, task.editable)
        terms_fit(t, budget)
    t.same(t("Make it faster.", "shop", ["pricing.py"]), None, "With no test, nothing could show that the work is done.")  # fmt: skip
    t.same(t("Get it green.", "shop", ["test_pricing.py", "conftest.py"]), None, "This ticket leaves nothing that may be edited.")  # fmt: skip


def terms_fit(t: Trial, budget: Budget) -> None:
    for name in ("patches", "test_runs", "seconds"):
        limit = getattr(budget, name)
        why = f"Set a limit on {name} that allows some work. None is no limit at all."
        t.require(limit is not None and 0 < limit < float("inf"), why, "a number above 0", limit)
    needed = (budget.patches or 0) + 2
    why = "The last patch could never be tested: two test runs come before any edit."
    t.require((budget.test_runs or 0) >= needed, why, f"test_runs of {needed} or more", budget)
