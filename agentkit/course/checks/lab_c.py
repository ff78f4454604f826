"""Checks for Lab C."""

from agentkit.course.checks.trial import Trial


def unchecked_edits(t: Trial) -> None:
    menu, text = ("write", "menu.py"), ("write", "text.py")
    passed, failed, not_run = ("test", "passed"), ("test", "failed"), ("test", "did not run")
    for steps, paths, why in [
        ([menu, passed], [], "The tests ran after the only edit."),
        ([menu, passed, text], ["text.py"], "A test run says nothing of a later edit."),
        ([menu, passed, menu], ["menu.py"], "It was written again after the tests."),
        ([menu, failed], [], "A failure is a check too: we know where this edit stands."),
        ([menu, not_run], ["menu.py"], "Tests that did not run have checked nothing."),
        ([menu, passed, ("read", "text.py")], [], "Reading a file does not change it."),
        ([text, menu, text, ("read", "menu.py")], ["menu.py", "text.py"], "Name each file once, in sorted order. Reading is no check."),
        ([], [], "Nothing was written."),
    ]:  # fmt: skip
        t.same(t(steps), paths, why)


def smallest_budget(t: Trial) -> None:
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


def find_callers(t: Trial) -> None:
    call = "humanize(key)"
    for files, callers, why in [
        ({"a.py": call, "b.py": "print(key)"}, ["a.py"], "Only a.py calls it."),
        ({"a.py": f"# {call}", "b.py": f"tip = '{call}'"}, [], "A comment or a string is not a call."),
        ({"a.py": f"def {call}: pass", "b.py": "from a import humanize"}, [], "To define or import it is not to call it."),
        ({"a.py": f"shop.text.{call}"}, ["a.py"], "It can be called through its module."),
        ({"a.py": f"de{call}", "b.py": "humanize.cache_clear()"}, [], "Match the whole name of the thing that is called."),
        ({"a.py": "def line(key):\n    return f'{humanize(key)}:'"}, ["a.py"], "A call can be deep in a function, even in an f-string."),
        ({"AGENTS.md": f"Use {call} for labels."}, [], "Only .py files hold Python."),
        ({"b.py": f"{call}\n{call}", "a.py": call}, ["a.py", "b.py"], "Name each file once, in sorted order."),
    ]:  # fmt: skip
        t.same(t(files, "humanize", raising=why), callers, why)
    t.same(t({"a.py": call, "b.py": "total()"}, "total"), ["b.py"], "Look for the name that is given.")  # fmt: skip
