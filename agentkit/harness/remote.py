"""Runs the agent inside the sandbox, on a learner's parts, and serves it the harness."""

import functools
import json
from collections.abc import Mapping
from pathlib import Path

from agentkit.core import Budget, Harness, Killed, Stop, Summary, Task
from agentkit.sandbox import best_box
from agentkit.wire import decode, encode, hints

PACKAGE = Path(__file__).parent.parent
THINKING_SECONDS = 15  # of the agent's own computing; waiting for the harness is not counted
METHODS = [name for name in vars(Harness) if not name.startswith("_")]


@functools.cache
def package_files(*patterns: str) -> dict[str, bytes]:
    """Our own modules, to be laid out in the guest."""
    paths = [path for pattern in ("*.py", *patterns) for path in PACKAGE.glob(pattern)]
    return {path.relative_to(PACKAGE.parent).as_posix(): path.read_bytes() for path in paths}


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
        try:
            kinds = list(hints(vars(Harness)[METHODS[METHODS.index(name)]]).values())
            values = [decode(kind, arg) for kind, arg in zip(kinds, args, strict=False)]
        except (TypeError, ValueError) as error:
            return json.dumps({"wrong": f"the harness cannot take this for {name}: {error}"})
        try:
            return json.dumps({"value": encode(getattr(harness, name)(*values))})
        except Killed as killed:
            return json.dumps({"limit": killed.limit, "output": encode(killed.output)})

    script = "from agentkit.inside import main\nmain(__send__)"
    with best_box() as box:
        try:
            output = box.launch(script, THINKING_SECONDS, package_files(), serve)
            why = output.stderr.decode("utf-8", "replace").strip()[-500:] or "it exited early"
        except Killed as killed:
            why = "an endless loop, it seems" if killed.limit == "time" else f"the {killed}"
    cure = "Run `agentkit check` to find the part at fault."
    return stops[0] if stops else Stop("blocked", f"The agent's own code was stopped: {why}.", cure)


def handoff_inside(summary: Summary, source: str) -> str:
    """Run a learner's `write_handoff`. It comes after the stop, so it has a job of its own."""
    written = []

    def serve(line: str) -> str:
        written.append(line)
        return json.dumps(encode([summary, source]))

    with best_box() as box:
        script = "from agentkit.inside import hand_off\nhand_off(__send__)"
        box.launch(script, THINKING_SECONDS, package_files(), serve)
    return written[1]
