"""Checks for Lab B."""

from collections.abc import Callable

from agentkit.course.checks.trial import Trial


class Passed(set[str]):
    """Shown in order, so that the feedback is the same each time."""

    def __repr__(self) -> str:
        return "{" + ", ".join(map(repr, sorted(self))) + "}" if self else "set()"


def runs_since_progress(t: Trial) -> None:
    for runs, idle, why in [
        (["a", "a", "ab"], 0, "The latest run beat the best, so the count starts again."),
        (["a", "a", "a"], 2, "Matching the best is not beating it."),
        (["ab", "a", "ab"], 2, "Mending what it broke is no progress. Compare with the best run."),
        (["a", "bc"], 1, "More tests pass, but a is broken. Compare the sets, not their sizes."),
        (["", "a", "ab", "b", "ab", "ab"], 3, "The third run is the best, and three follow it."),
        (["a", "bc", "ab"], 0, "The second run never became the best, so the third need only beat the first."),
        (["a"], 0, "No run has come after the first."),
        ([], 0, "There are no runs yet."),
    ]:  # fmt: skip
        t.same(t([Passed(run) for run in runs], raising=why), idle, why)


def unfinished_steps(t: Trial) -> None:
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


def order_once(t: Trial) -> None:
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
