"""The wiring: one loop, the six parts, and a driver that decides each turn's actions."""

from typing import Protocol

from agentkit.bench import TOOLS, Bench
from agentkit.core import Budget, Harness, Message, Reply, Spent, Stop, Task, size
from agentkit.guided import Guided
from agentkit.parts import Parts

SYSTEM = (
    "You are a coding agent. Work through tool calls, and read each result before the next. "
    "The work is done only when run_tests passes after your last edit."
)


class Driver(Protocol):
    turn: Spent  # the least that one more turn would spend

    def prepare(self) -> Stop | None: ...
    def reason(self, history: list[Message]) -> Reply: ...
    def review(self) -> None: ...


class ModelDriven:
    """The `tools` driver: the model chooses every action."""

    turn = Spent(model_calls=1)

    def __init__(self, bench: Bench) -> None:
        self.bench = bench

    def prepare(self) -> None:
        """There is no plan to make."""

    def reason(self, history: list[Message]) -> Reply:
        room = self.bench.room - size(Message("system", repr(TOOLS)))
        fitted = self.bench.parts.fit_history(history, room)
        reply = self.bench.harness.ask(tuple(fitted), TOOLS, "act")
        if not reply.tool_calls:
            claim = self.bench.parts.claims_done(reply.text)
            self.bench.complain("The reply had no tool call." + " It claimed to be done." * claim)
        return reply

    def review(self) -> None:
        """The model reads the observations for itself."""


DRIVERS: dict[str, type[Guided] | type[ModelDriven]] = {"guided": Guided, "tools": ModelDriven}


def run_agent(task: Task, budget: Budget, harness: Harness, parts: Parts, name: str) -> Stop:
    bench = Bench(task, budget, harness, parts)
    driver: Driver = DRIVERS[name](bench)

    def act(reply: Reply) -> list[str]:
        return [bench.perform(action) for action in parts.read_actions(reply)]

    def update(history: list[Message], reply: Reply, observations: list[str]) -> list[Message]:
        history = parts.update_history(history, reply, observations)
        if reply.tool_calls:
            return history
        # Whatever a reply with no action claims, a claim is not evidence.
        nudge = f"Not done. {bench.objection()} Call one of: {', '.join(bench.tools)}."
        return [*history, Message("user", nudge)]

    def check_stop(history: list[Message]) -> Stop | None:
        if not bench.objection():
            return Stop("completed", "Every expected test passed on the current revision.")
        driver.review()
        return (
            parts.detect_no_progress(bench.revisions, bench.results, bench.idle)
            or parts.check_budget(budget, harness.spent(), driver.turn)
            or driver.prepare()
        )

    history = opening(bench)
    max_turns = 10**6 if budget.model_calls is None else budget.model_calls + 1
    return check_stop(history) or parts.run_loop(
        history, driver.reason, act, update, check_stop, max_turns
    )


def opening(bench: Bench) -> list[Message]:
    task = bench.task
    sections = [task.goal, f"You may edit: {', '.join(task.editable)}", bench.instructions]
    return [Message("system", SYSTEM), Message("user", "\n\n".join(filter(None, sections)))]
