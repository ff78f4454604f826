"""Serves a learner's own agent its world. Every call still goes through the harness's journal."""

import json
from collections.abc import Mapping
from dataclasses import dataclass

from agentkit.core import Budget, Halt, Message, ModelError, PytestRun, Reply, Stop, Task
from agentkit.files import revision_of, to_text, write_whole
from agentkit.harness.host import LARGEST_WRITE, Host
from agentkit.harness.policy import normal
from agentkit.harness.remote import converse, package_files, relay
from agentkit.sandbox import Box
from agentkit.wire import decode, encode

PURPOSES = ("plan", "code", "reflect")
MOST_CALLS = 5000
# The wiring is the work, so ours is not there to be imported.
WITHHELD = [f"agentkit/{name}.py" for name in ("agent", "bench", "guided", "fallback", "runner")]


@dataclass(frozen=True)
class Ending:
    stop: Stop
    handoff: str = ""
    crashed: bool = False


class Served:
    """The host's side of `agentkit.world.World`."""

    def __init__(self, host: Host) -> None:
        self.host, self.workspace = host, host.workspace
        self.state = host.workspace.out / "state.txt"
        self.used: set[str] = set()  # the parts that the agent has called

    def ask(self, prompt: str, why: str) -> Reply:
        if why not in PURPOSES:
            raise ValueError(f"why must be one of {', '.join(PURPOSES)}")
        try:
            return self.host.ask((Message("user", prompt),), (), why)
        except Halt as halt:
            if halt.stop.reason == "blocked" or "window" in halt.stop.detail:
                raise ModelError(halt.stop) from None  # the agent's to deal with
            raise

    def paths(self) -> list[str]:
        return list(self.workspace.files())

    def read(self, path: str) -> str:
        return to_text(self.workspace.files().get(normal(path), b""))

    def write(self, path: str, text: str) -> None:
        if not (outcome := self.host.write_file(path, text)).startswith("Wrote "):
            raise ValueError(outcome)

    def revision(self) -> str:
        return revision_of(self.workspace.files())

    def patch(self) -> str:
        return to_text(self.workspace.patch())

    def run_tests(self, timeout: float) -> PytestRun:
        return self.host.test("", self.workspace.files(), timeout)

    def save(self, state: str) -> None:
        if len(state) > LARGEST_WRITE:
            raise ValueError(f"the state may hold at most {LARGEST_WRITE} characters")
        write_whole(self.state, state.encode("utf-8", "backslashreplace"))

    def load(self) -> str:
        return self.state.read_bytes().decode("utf-8", "replace") if self.state.exists() else ""

    def note(self, text: str) -> None:
        self.host.note("agent", text)


def run_own_agent(
    task: Task, budget: Budget, world: Served, protocol: type, sources: Mapping[str, str], box: Box
) -> Ending:
    """`sources` has the source of "agent", and of each part that is the learner's own."""
    endings, calls = [], iter(range(MOST_CALLS))

    def serve(line: str) -> str:
        name, args = json.loads(line)
        if next(calls, None) is None:
            raise Halt(Stop("no_progress", f"The agent made {MOST_CALLS} calls and did not stop."))
        if name == "job":
            return json.dumps(encode([task, budget, dict(sources)]))
        if name == "used":
            world.used.add(str(args))
        elif name == "stop":
            endings.append(Ending(decode(Stop, args[0]), str(args[1]), bool(args[2])))
        else:
            return relay(protocol, world, name, args)
        return ""

    files = {path: data for path, data in package_files().items() if path not in WITHHELD}
    silent = converse(box, "agentkit.world", "main", files, serve)
    return endings[0] if endings else Ending(silent, crashed=True)
