"""Checks for lesson 6."""

from collections.abc import Callable
from dataclasses import replace

from agentkit.core import Budget, Event, Evidence, Expected, Spent, Stop, Summary, Task
from agentkit.course.checks.trial import Trial


def ran(exit_code: int | None, passed: str = "", failed: str = "", skipped: str = "") -> Evidence:
    """Each letter is a test."""
    return Evidence(
        exit_code=exit_code,
        selected=tuple(sorted(passed + failed + skipped)),
        passed=tuple(passed),
        skipped=tuple(skipped),
        failures=tuple(Event("failed", test, "assert 1 == 2") for test in failed),
    )


def classify(t: Trial) -> None:
    both, good, bad = Expected(("a", "b")), "usable_pass", "usable_failure"
    lacking = Expected(("a",), missing="The project needs numpy.")
    for evidence, expected, verdict, why in [
        (ran(0, "ab"), both, good, "Every expected test passed."),
        (ran(1, "a", "b"), both, bad, "A test failed, which the agent can try to repair."),
        (ran(0, "a"), both, bad, "Nothing failed, but b did not run: this is a subset."),
        (ran(0, "ac"), both, bad, "Two passed, but not the right two. Compare names, not counts."),
        (ran(0, "a", skipped="b"), both, bad, "A skipped test has not passed."),
        (
            ran(0, "ab", skipped="c"),
            both,
            bad,
            "c is owed too: it was selected, and newly skipped.",
        ),
        (
            ran(0, "ab", skipped="c"),
            Expected(("a", "b"), ("c",)),
            good,
            "The project itself skips c.",
        ),
        (
            ran(0),
            Expected(),
            "blocked",
            "No tests are expected. `all([])` is True, and proves nothing.",
        ),
        (ran(2, failed="a"), lacking, "blocked", "No edit can supply a missing package."),
        (
            ran(2),
            both,
            bad,
            "Exit code 2 with nothing missing is the agent's own slip, and repairable.",
        ),
        (ran(None, "ab"), both, bad, "The tests passed, and then the run had to be killed."),
    ]:
        t.same(t(evidence, expected), verdict, why)


def objects(t: Trial, why: str) -> None:
    if not (isinstance(t.got, str) and t.got):
        t.require(False, why, "an objection, as a string", t.got)


def evidence_gate(t: Trial) -> None:
    t.same(t("usable_pass", "r1", "r1"), None, "The tests passed on these very files.")
    for verdict, current, why in [
        ("usable_failure", "r1", "The tests failed."),
        ("blocked", "r1", "Tests that could not run have not passed."),
        ("usable_pass", "r2", "This pass is stale: it is about files that have since changed."),
    ]:
        t(verdict, "r1", current)
        objects(t, why)


def claims_done(t: Trial) -> None:
    for text, claim, why in [
        ("DONE", True, "This is the plainest claim."),
        ("**Done.**\n", True, "Models change the case and add punctuation."),
        ("The tests pass, so I am done!", True, "The word may be anywhere in the reply."),
        ("NOT DONE", False, "This contains DONE, and means the opposite."),
        ("It is not quite done.", False, "The `not` need not be next to the word."),
        ("It isn't done.", False, "A word that ends in n't is a `not`."),
        ("I have abandoned it.", False, "Look for the whole word."),
        ("Done, with nothing left. See my note.", True, "`nothing` and `note` are not `not`."),
        ("", False, "Silence is no claim."),
    ]:
        t.same(t(text), claim, why)


def combine_gates(t: Trial) -> None:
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


def stops(t: Trial, reason: str, why: str) -> Stop:
    stop = t.got
    if not (isinstance(stop, Stop) and stop.reason == reason):
        t.require(False, why, f"Stop({reason!r}, ...)", stop)
    assert isinstance(stop, Stop)
    t.require(stop.detail, "Give the Stop a detail, for the person who reads it.", "a detail")
    return stop


def check_budget(t: Trial) -> None:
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


def detect_no_progress(t: Trial) -> None:
    def results(*failures: str) -> list[Evidence]:
        events = [Event("failed", *failure.split()) for failure in failures]
        return [Evidence(revision=f"r{i}", failures=(event,)) for i, event in enumerate(events, 1)]

    def attempt(revisions: str, found: list[Evidence], idle: str = "") -> object:
        return t(list(revisions), found, idle.split())

    key, kind = "a KeyError", "a TypeError"
    gaining = [replace(e, passed=tuple("wxyz"[:i])) for i, e in enumerate(results(*[key] * 4))]
    for revisions, found, why in [
        ("a", [], "Nothing has happened yet."),
        ("aba", [], "Going back once is a fair way to undo."),
        ("abcd", results(key, key, key), "Three alike is still within PATIENCE."),
        ("abcde", results(key, "b KeyError", "c KeyError", "d KeyError"), "The count is the same, but a different test fails each time."),
        ("abcde", results(key, kind, "a ValueError", "a OSError"), "One test fails, but in a new way each time."),
        ("abcde", gaining, "One failure stays, but more tests pass each time."),
        ("abcdef", results(key, key, key, key, kind), "The latest patch changed something."),
    ]:  # fmt: skip
        t.same(attempt(revisions, found), None, why)
    for revisions, found, idle, why in [
        ("abab", [], "", "This is a cycle, though no two neighbours are the same."),
        ("abcab", [], "", "A cycle can be longer than two."),
        ("abcdef", results(kind, key, key, key, key), "", "The code is new each time, and the latest four failures are the same."),
        ("a", [], "read read search read read", "One action has been taken four times."),
    ]:  # fmt: skip
        attempt(revisions, found, idle)
        stops(t, "no_progress", why)


def write_handoff(t: Trial) -> None:
    failures = (
        Event("failed", "test_top", "assert 5 == 10"),
        Event("failed", "test_tax", "KeyError"),
    )
    evidence = Evidence("pytest -k bulk", "rev", 1, passed=tuple("abcdefg"), failures=failures)
    summary = Summary(
        Task("shop", "Mend the discount.", "shop", ("pricing.py",)),
        Stop("no_progress", "It went in circles.", "Try by hand."),
        "-old\n+new",
        evidence,
        True,
        ("test_slow",),
        ("wrote pricing.py", "rolled back"),
        ("patches: two", "tokens: many"),
    )
    got = t(summary)
    t.returns(str, "one string")
    for wanted, why in [
        (["no_progress", "It went in circles.", "Try by hand."], "Say why it stopped, and what to do next."),
        (["Mend the discount."], "Your reader may never have seen the task."),
        (["pytest -k bulk", "7"], "Give the command and how many passed, so that they can run it too."),
        (["test_top", "assert 5 == 10", "test_tax", "KeyError"], "Say which tests still fail, and how."),
        (["-old", "+new"], "Include the patch."),
        (summary.tried, "Say what was tried, or they will try it again."),
        (summary.spent, "Say what was spent, so that they can decide whether to spend more."),
        (summary.not_covered, "Say which tests never ran: a pass says nothing of them."),
    ]:  # fmt: skip
        for text in wanted:
            t.require(text in got, why, f"text that includes {text!r}")
    stale = t(replace(summary, current=False))
    why = "These results are about older files. Unless you say so, they will mislead."
    t.require(stale != got, why, "a warning that the other handoff lacks")
    why = "A run can stop before any test has run."
    blocked = t(replace(summary, stop=Stop("blocked", "No tests."), evidence=None), raising=why)
    t.require("blocked" in blocked and "No tests." in blocked, why, "this stop's reason and detail")
