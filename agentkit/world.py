"""What a learner's own agent is given, and how that agent is run inside the sandbox."""

import json
from collections.abc import Callable
from dataclasses import fields
from importlib import import_module
from typing import Any, Protocol, cast

from agentkit.core import Budget, PytestRun, Reply, Stop, Task
from agentkit.inside import Pipe, as_part, crashed, load_answer
from agentkit.parts import Parts
from agentkit.wire import decode, encode


class World(Protocol):
    """A raw model, sandbox and storage. Each does as it is told, and keeps no count for you."""

    def ask(self, prompt: str, why: str) -> Reply: ...  # why is "plan", "code" or "reflect"
    def paths(self) -> list[str]: ...
    def read(self, path: str) -> str: ...
    def write(self, path: str, text: str) -> None: ...
    def revision(self) -> str: ...
    def patch(self) -> str: ...
    def run_tests(self, timeout: float) -> PytestRun: ...
    def save(self, state: str) -> None: ...
    def load(self) -> str: ...
    def note(self, text: str) -> None: ...


def assemble(sources: dict[str, str], used: Callable[[str], object]) -> Parts:
    """The learner's functions where they have them, or ours. Each reports its first use."""
    called = set()

    def watched(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def part(*args: object, **named: object) -> Any:
            if name not in called:
                called.add(name)
                used(name)
            return function(*args, **named)

        return part

    parts = {}
    for name, ours in [(field.name, getattr(Parts(), field.name)) for field in fields(Parts)]:
        parts[name] = watched(name, as_part(name, sources[name], ours) if name in sources else ours)
        # Importing a part from its module is then no way round the count.
        setattr(import_module(ours.__module__), name, parts[name])
    return Parts(**parts)


def main(send: Callable[[str], str]) -> None:
    task, budget, sources = json.loads(send(json.dumps(["job", None])))
    world = cast(World, Pipe(send, World))
    try:
        parts = assemble(sources, lambda name: send(json.dumps(["used", name])))
        agent = load_answer("agent", sources["agent"]).get("agent")
        if not callable(agent):
            raise TypeError("it must define agent(task, budget, world, parts)")
        match agent(decode(Task, task), decode(Budget, budget), world, parts):
            case (Stop() as stop, str(handoff)):
                ending = [decode(Stop, encode(stop)), handoff, False]
            case other:
                raise TypeError(f"agent must return a Stop and a handoff, not {other!r:.80}")
    except BaseException as error:
        ending = [crashed(error), "", True]
    send(json.dumps(["stop", encode(ending)]))
