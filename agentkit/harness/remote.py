"""Runs the agent inside the sandbox, on a learner's parts, and serves it the harness."""

import functools
import json
from collections.abc import Callable, Mapping
from pathlib import Path

from agentkit.core import Budget, Harness, Killed, ModelError, Stop, Summary, Task
from agentkit.sandbox import Box, best_box
from agentkit.wire import decode, encode, hints

PACKAGE = Path(__file__).parent.parent
THINKING_SECONDS = 15  # of the agent's own computing; waiting for the harness is not counted
ENDLESS = "an endless loop, it seems"


@functools.cache
def package_files(*patterns: str) -> dict[str, bytes]:
    """Our own modules, to be laid out in the guest."""
    paths = [path for pattern in ("*.py", *patterns) for path in PACKAGE.glob(pattern)]
    return {path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in paths}


def converse(
    box: Box, module: str, function: str, files: Mapping[str, bytes], serve: Callable[[str], str]
) -> Stop:
    """Run a function of ours in the guest. Return the stop to use if it reports none itself."""
    script = f"from {module} import {function}\n{function}(__send__)"
    try:
        output = box.launch(script, THINKING_SECONDS, files, serve)
        why = output.stderr.decode("utf-8", "replace").strip()[-500:] or "it exited early"
    except Killed as killed:
        why = ENDLESS if killed.limit == "time" else f"the {killed}"
    cure = "Run `agentkit check` to find the part at fault."
    return Stop("blocked", f"The agent's own code was stopped: {why}.", cure)


def relay(protocol: type, target: object, name: str, args: list[object]) -> str:
    """Make one call for the guest, if the protocol has it and the arguments are of its types."""
    methods = {key: value for key, value in vars(protocol).items() if not key.startswith("_")}
    try:
        kinds = list(hints(methods[name]).values())
        values = [decode(kind, arg) for kind, arg in zip(kinds, args, strict=False)]
    except (TypeError, KeyError) as error:
        return json.dumps({"wrong": f"the harness cannot take this for {name}: {error}"})
    try:
        return json.dumps({"value": encode(getattr(target, name)(*values))})
    except Killed as killed:
        return json.dumps({"limit": killed.limit, "output": encode(killed.output)})
    except ModelError as error:
        return json.dumps({"model": encode(error.stop)})
    except ValueError as error:
        return json.dumps({"wrong": f"{name}: {error}"})


def run_inside(
    task: Task, budget: Budget, harness: Harness, answers: Mapping[str, str], driver: str
) -> Stop:
    """`answers` has the source of a module for each part that is to be replaced."""
    stops: list[Stop] = []

    def serve(line: str) -> str:
        name, args = json.loads(line)
        if name == "job":
            return json.dumps(encode([task, budget, dict(answers), driver]))
        if name == "stop":
            stops.append(decode(Stop, args))
            return ""
        return relay(Harness, harness, name, args)

    with best_box() as box:
        silent = converse(box, "agentkit.inside", "main", package_files(), serve)
    return stops[0] if stops else silent


def handoff_inside(summary: Summary, source: str) -> str:
    """Run a learner's `write_handoff`. It comes after the stop, so it has a job of its own."""
    written = []

    def serve(line: str) -> str:
        written.append(line)
        return json.dumps(encode([summary, source]))

    with best_box() as box:
        converse(box, "agentkit.inside", "hand_off", package_files(), serve)
    return "".join(written[1:2])
