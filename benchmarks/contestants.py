"""One measurement of one agent, in its own environment: `contestants.py WHO JOB ARGUMENT`.

It prints one JSON object. Nothing is imported early, since no environment has all three agents.
"""

import json
import shlex
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

NOTHING_FOUND = "No line contains that text."
PYTEST = [sys.executable, "-m", "pytest", "-q"]
Tick = Callable[[], int]  # the stub model calls it, and is told the number of the step


def our_tests(folder: Path) -> Callable[[], bool]:
    from agentkit import Sandbox

    box, files = Sandbox(), {path.name: path.read_bytes() for path in folder.glob("*.py")}
    return lambda: len(box.run_tests(files).passed) == 11


def mini_tests(folder: Path) -> Callable[[], bool]:
    from minisweagent.environments.local import LocalEnvironment

    shell = LocalEnvironment(cwd=str(folder))
    return lambda: "11 passed" in shell.execute({"command": shlex.join(PYTEST)})["output"]


def smol_tests(folder: Path) -> Callable[[], bool]:
    from smolagents import LocalPythonExecutor

    python = LocalPythonExecutor(["subprocess"])
    python.send_tools({})
    run = f"subprocess.run({PYTEST!r}, cwd={str(folder)!r}, capture_output=True).stdout"
    return lambda: b"11 passed" in python(f"import subprocess\n{run}").output


def our_steps(steps: int, tick: Tick, out: Path) -> None:
    from agentkit import Budget, load_task, run
    from agentkit.core import Reply, Request, ToolCall

    def model(_: Request) -> Reply:
        n = tick()
        return Reply("Looking.", (ToolCall(f"c{n}", "search", f'{{"pattern": "note {n}"}}'),))

    budget = Budget(model_calls=steps, tokens=None, actions=None, research=None)
    run(load_task("discount"), model, driver="tools", budget=budget, out=out)


def mini_steps(steps: int, tick: Tick, out: Path) -> None:
    from minisweagent.agents.default import DefaultAgent
    from minisweagent.environments.local import LocalEnvironment
    from minisweagent.models.test_models import DeterministicModel, make_output

    model, shell = DeterministicModel(outputs=[]), LocalEnvironment()
    model.query = lambda _: make_output("Looking.", [{"command": f"grep -r 'note {tick()}'"}], 0)
    shell.execute = lambda _: {"output": NOTHING_FOUND, "returncode": 0, "exception_info": ""}
    prompts = {"system_template": "You are a coding agent.", "instance_template": "{{task}}"}
    DefaultAgent(model, shell, **prompts, step_limit=steps, output_path=out / "run.json").run(
        "Fix."
    )


def smol_steps(steps: int, tick: Tick, out: Path) -> None:
    from smolagents import ChatMessage, Model, Tool, ToolCallingAgent

    def generate(*_: object, **__: object) -> Any:
        n = tick()
        name, args = ("search", "pattern") if n < steps else ("final_answer", "answer")
        function = {"name": name, "arguments": {args: f"note {n}"}}
        call = {"id": f"c{n}", "type": "function", "function": function}
        return ChatMessage("assistant", "Looking.", [call])

    class Search(Tool):  # type: ignore[misc]
        name, description, output_type = "search", "Find text.", "string"
        inputs = {"pattern": {"type": "string", "description": "The text."}}  # noqa: RUF012

        def forward(self, pattern: str) -> str:
            return NOTHING_FOUND

    model = Model()
    model.generate = generate
    ToolCallingAgent([Search()], model, max_steps=steps, verbosity_level=-1).run("Fix.")


TESTS = {"ours": our_tests, "mini": mini_tests, "smol": smol_tests}
STEPS = {"ours": our_steps, "mini": mini_steps, "smol": smol_steps}


def time_tests(who: str, folder: str) -> dict[str, float]:
    run, times = TESTS[who](Path(folder)), []
    for _ in range(4):
        began = time.perf_counter()
        assert run(), "the tests did not run"
        times.append(time.perf_counter() - began)
    return {"seconds": statistics.median(times[1:])}  # the first run warms it up


def time_steps(who: str, count: str) -> dict[str, float]:
    """From the model's first call to its last, so that starting and stopping are left out."""
    import psutil

    steps, me = int(count), psutil.Process()
    times: list[float] = []
    memory: list[int] = []

    def tick() -> int:
        times.append(time.perf_counter())
        if len(times) in (1, steps):
            memory.append(me.memory_info().rss)
        return len(times)

    with tempfile.TemporaryDirectory() as folder:
        STEPS[who](steps, tick, Path(folder))
        saved = sum(path.stat().st_size for path in Path(folder).glob("*.json*"))
    assert len(times) == steps, f"it took {len(times)} steps"
    seconds = (times[-1] - times[0]) / (steps - 1)
    return {"seconds": seconds, "saved": saved / steps, "memory": (memory[1] - memory[0]) / steps}


if __name__ == "__main__":
    who, job, argument = sys.argv[1:]
    print(json.dumps({"tests": time_tests, "steps": time_steps}[job](who, argument)))
