"""The agent's side of the pipe, when it runs in the sandbox on a learner's parts."""

import inspect
import json
import linecache
import sys
import traceback
import types
from collections.abc import Callable
from typing import Any, cast

from agentkit.core import Budget, Harness, Killed, ModelError, Output, Stop, Summary, Task
from agentkit.wire import decode, encode, hints


class Pipe:
    """Looks like a Harness, or another protocol, and passes each call to the real one."""

    def __init__(self, send: Callable[[str], str], protocol: type) -> None:
        self.send, self.protocol = send, protocol

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = getattr(self.protocol, name)

        def call(*args: object, **named: object) -> Any:
            args = inspect.signature(method).bind(self, *args, **named).args[1:]
            answer = json.loads(self.send(json.dumps([name, encode(args)])))
            if "wrong" in answer:
                raise TypeError(answer["wrong"])
            if "limit" in answer:
                raise Killed(answer["limit"], decode(Output, answer["output"]))
            if "model" in answer:
                raise ModelError(decode(Stop, answer["model"]))
            return decode(hints(method)["return"], answer["value"])

        return call


def load_answer(name: str, source: str) -> dict[str, Any]:
    """Run a learner's cell as a module, and return its names."""
    file = f"<your {name}>"
    linecache.cache[file] = (len(source), None, source.splitlines(True), file)
    module = sys.modules[f"answer_{name}"] = types.ModuleType(f"answer_{name}")
    exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    return vars(module)


def as_part(name: str, source: str, ours: Callable[..., Any]) -> Callable[..., Any]:
    """The checks take a list for a tuple, so the agent must too: convert to the declared type."""
    theirs = load_answer(name, source)[name]

    def part(*args: object, **named: object) -> Any:
        result = theirs(*args, **named)
        try:
            return decode(hints(ours)["return"], encode(result))
        except TypeError as error:
            raise TypeError(f"your {name} returned the wrong kind of thing: {error}") from None

    return part


def crashed(error: BaseException) -> Stop:
    """The stop for an agent whose own code raised, pointing at the learner's line if any."""
    frames = traceback.extract_tb(error.__traceback__)
    frame = ([f for f in frames if f.filename.startswith("<your ")] or frames)[-1]
    where = f"{frame.name}, line {frame.lineno}: {frame.line}"
    detail = f"The agent's own code raised {type(error).__name__}: {error} (in {where})"
    return Stop("blocked", detail, "Correct that function, then run again.")


def main(send: Callable[[str], str]) -> None:
    from agentkit.agent import run_agent
    from agentkit.parts import Parts

    task, budget, answers, driver = json.loads(send(json.dumps(["job", None])))
    harness = cast(Harness, Pipe(send, Harness))
    try:
        own = {name: as_part(name, code, getattr(Parts(), name)) for name, code in answers.items()}
        stop = run_agent(decode(Task, task), decode(Budget, budget), harness, Parts(**own), driver)
    except BaseException as error:
        stop = getattr(error, "stop", None) or crashed(error)
    send(json.dumps(["stop", encode(stop)]))


def hand_off(send: Callable[[str], str]) -> None:
    summary, source = json.loads(send("job"))
    send(load_answer("write_handoff", source)["write_handoff"](decode(Summary, summary)) + "")
