"""Solutions for Lab B: tools for runs that are left alone."""

from collections.abc import Callable


def runs_since_progress(passed: list[set[str]]) -> int:
    """Count the test runs since one last beat the best so far."""
    best, idle = passed[0] if passed else set(), 0
    for now in passed[1:]:
        if now > best:
            best, idle = now, 0
        else:
            idle += 1
    return idle


def unfinished_steps(journal: list[dict[str, str]]) -> list[str]:
    """Return the key of each intent that has no result, oldest first."""
    finished = {record["key"] for record in journal if record["type"] == "result"}
    begun = [record["key"] for record in journal if record["type"] == "intent"]
    return [key for key in begun if key not in finished]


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
