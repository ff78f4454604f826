"""The `tools` driver: the model chooses every action, as in lesson 1."""

from agentkit.agent.tools import TOOLS, Work
from agentkit.core import Message, Reply, Spent, size

SYSTEM = (
    "You are a coding agent. Work through tool calls, and read each result before the next. "
    "The work is done only when run_tests passes after your last edit."
)


class ModelDriven:
    turn = Spent(model_calls=1)

    def __init__(self, work: Work) -> None:
        self.work, self.parts = work, work.parts

    def opening(self) -> list[Message]:
        task = self.work.task
        sections = [task.goal, f"You may edit: {', '.join(task.editable)}", self.work.instructions]
        return [Message("system", SYSTEM), Message("user", "\n\n".join(filter(None, sections)))]

    def prepare(self) -> None:
        """There is no plan to make."""

    def reason(self, history: list[Message]) -> Reply:
        room = self.work.room - size(Message("system", repr(TOOLS)))
        return self.work.harness.ask(tuple(self.parts.fit_history(history, room)), TOOLS, "act")

    def act(self, reply: Reply) -> list[str]:
        if not reply.tool_calls:
            problem = "The reply had no tool call."
            if self.parts.claims_done(reply.text):
                problem += " It claimed to be done."
            self.work.complain(problem)
        return [self.work.perform(action).text for action in self.parts.read_actions(reply)]

    def update(
        self, history: list[Message], reply: Reply, observations: list[str]
    ) -> list[Message]:
        history = self.parts.update_history(history, reply, observations)
        if reply.tool_calls:
            return history
        # Whatever a reply with no action claims, a claim is not evidence.
        names = ", ".join(tool.name for tool in TOOLS)
        nudge = f"Not done. {self.work.objection()} Call one of: {names}."
        return [*history, Message("user", nudge)]
