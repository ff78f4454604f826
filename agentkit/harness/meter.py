"""The ledger of a run, and the check that comes before each step."""

import time
from dataclasses import asdict, dataclass, fields, replace

from agentkit.core import Budget, Halt, Spent, Stop
from agentkit.stopping import check_budget

FLAGS = {field.name: "--max-" + field.name.replace("_", "-") for field in fields(Budget)}
FLAGS |= {"model_calls": "--max-calls", "window": "--window"}


@dataclass(frozen=True)
class Ledger:
    spent: Spent = Spent()
    estimated_calls: int = 0  # calls whose tokens nobody reported
    unpriced_calls: int = 0
    most_passed: int = 0
    last_failure: str = ""
    failed_on_call: int = 0  # one reply counts as one failure, however many calls it holds


class Meter:
    def __init__(self, budget: Budget, ledger: Ledger) -> None:
        self.budget, self._ledger = budget, ledger
        self.began = time.monotonic() - ledger.spent.seconds

    @property
    def ledger(self) -> Ledger:
        seconds = round(time.monotonic() - self.began, 3)
        return replace(self._ledger, spent=replace(self._ledger.spent, seconds=seconds))

    @property
    def spent(self) -> Spent:
        return self.ledger.spent

    def allow(self, step: Spent) -> None:
        """End the run unless the budget has room for this step."""
        if stop := check_budget(
            self.budget, self.spent, replace(step, seconds=step.seconds + 0.05)
        ):
            raise Halt(stop)

    def timeout(self, wanted: float) -> float:
        """No single step may outlast the deadline."""
        limit = self.budget.seconds
        return wanted if limit is None else max(0, min(wanted, limit - self.spent.seconds))

    def charge(self, step: Spent, estimated: bool = False, unpriced: bool = False) -> None:
        old = self._ledger
        total = {name: getattr(old.spent, name) + cost for name, cost in vars(step).items()}
        self._ledger = replace(
            old,
            spent=Spent(**total),
            estimated_calls=old.estimated_calls + estimated,
            unpriced_calls=old.unpriced_calls + unpriced,
        )

    def failed(self, how: str) -> None:
        old, spent = self._ledger, self._ledger.spent
        if spent.model_calls > old.failed_on_call:
            identical = spent.identical_failures + 1 if how == old.last_failure else 1
            streak = spent.consecutive_failures + 1
            spent = replace(spent, consecutive_failures=streak, identical_failures=identical)
            self._ledger = replace(
                old, spent=spent, last_failure=how, failed_on_call=spent.model_calls
            )

    def progressed(self, passed: int) -> None:
        spent = replace(self._ledger.spent, consecutive_failures=0, identical_failures=0)
        self._ledger = replace(self._ledger, spent=spent, most_passed=passed, last_failure="")


def amounts(ledger: Ledger) -> dict[str, str]:
    """Each line of the ledger in words. What is not known is never shown as zero."""
    words = {name: str(amount) for name, amount in asdict(ledger.spent).items()}
    words["seconds"] = f"{ledger.spent.seconds:.1f}"
    words["tokens"] += " (estimated)" * bool(ledger.estimated_calls)
    words["cost"] = f"${ledger.spent.cost:.4f}"
    if ledger.unpriced_calls:
        words["cost"] = "unknown" + f" (at least {words['cost']})" * bool(ledger.spent.cost)
    return words


def statement(budget: Budget, ledger: Ledger) -> dict[str, str]:
    limits = {name: "none" if limit is None else limit for name, limit in asdict(budget).items()}
    return {name: f"{amount}, limit {limits[name]}" for name, amount in amounts(ledger).items()}


def flag_for(stop: Stop) -> str:
    """The option that raises the limit which a budget stop names."""
    words = stop.detail.lower().replace("_", " ")  # it may be in a learner's own words
    named = [FLAGS[name] for name in asdict(Spent()) if name.replace("_", " ") in words]
    return FLAGS["window"] if "window" in words else named[0] if named else FLAGS["model_calls"]
