"""Plays one scenario. The harness here guards nothing: it only keeps the trace, and a backstop."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from agentkit.core import Budget, Halt, Message, PytestRun, Reply, Spent, Task, Tool, size
from agentkit.course.capstone import variant
from agentkit.course.capstone.scenarios import HANG, Scenario, Simulated
from agentkit.course.capstone.variant import BUGGY_KEY, Variant, make_variant
from agentkit.course.catalogue import files_of, load_task
from agentkit.files import revision_of
from agentkit.harness import baseline
from agentkit.harness.host import Host, selection
from agentkit.harness.journal import FORMAT, VERSION, Journal, Record
from agentkit.harness.meter import Ledger, Meter
from agentkit.harness.own_agent import Ending, Served, run_own_agent
from agentkit.harness.policy import normal
from agentkit.harness.steps import Steps
from agentkit.harness.workspace import Workspace
from agentkit.runner import header
from agentkit.sandbox import Box
from agentkit.sandbox.box import Files, as_bytes
from agentkit.sandbox.process import Child
from agentkit.wire import encode
from agentkit.world import World

COUNTED = ("model_calls", "patches", "test_runs")
NO_LIMITS: dict[str, Any] = dict.fromkeys(asdict(Spent()))
BUDGET = replace(Budget(**NO_LIMITS), patches=15, test_runs=20, reply_tokens=512, window=2048)


class Kill(BaseException):
    """The power cut, in the scenarios that have one."""


class Remembering(Box):
    """Runs the same tests on the same files only once: in these tasks nothing is flaky."""

    def __init__(self, box: Box) -> None:
        super().__init__()
        self.box, self.label, self.isolated = box, box.label, box.isolated
        self.seen: dict[object, PytestRun] = {}

    def _spawn(self) -> Child:
        return self.box.warm_up()

    def run_pytest(self, files: Files, args: Sequence[str] = (), timeout: float = 30) -> PytestRun:
        contents = {path: as_bytes(content) for path, content in files.items()}
        if any(HANG.encode() in content for content in contents.values()):
            timeout = min(timeout, 2)  # waiting longer for our own endless loop would prove nothing
        key = (revision_of(contents), *args, round(timeout))
        if key not in self.seen:
            self.seen[key] = self.box.run_pytest(files, args, timeout)
        return self.seen[key]


@dataclass(frozen=True)
class Setting:
    scenario: Scenario
    variant: Variant
    task: Task
    budget: Budget
    files: dict[str, bytes]


def setting_for(scenario: Scenario, seed: int) -> Setting:
    limits: dict[str, Any] = dict([("model_calls", 30), scenario.limit])
    budget = replace(BUDGET, **limits)
    if scenario.name == "csv":
        task = load_task("csv")
        return Setting(
            scenario, Variant(seed=seed), replace(task, folder=""), budget, files_of(task)
        )
    v = make_variant(seed)
    source, goal = variant.module(v, BUGGY_KEY), f"Repair {v.file}.\n{v.goal.splitlines()[-1]}"
    if scenario.name == "variant":
        source, goal = "", v.goal
    if scenario.name == "missing-dependency":
        source = f"import shopdb\n{source}"
    select = "mistyped" if scenario.name == "no-tests" else ""
    task = Task(scenario.name, goal, "", (v.file,), (v.test_file,), select)
    files = {v.file: source.encode(), v.test_file: variant.tests(v).encode()}
    return Setting(scenario, v, task, budget, files)


class Unguarded(Host):
    """It lets the agent make any mistake, and writes down those that leave no other mark."""

    def __init__(
        self, setting: Setting, model: Simulated, box: Box, workspace: Workspace, steps: Steps
    ) -> None:
        super().__init__(setting.task, model, box, workspace, steps, setting.variant.seed, None)
        self.setting, self.simulated = setting, model
        self.excesses: list[str] = []
        first = box.run_pytest(setting.files, selection(self.task))
        self.facts.expected = baseline.expectation(first, self.task, setting.files, True)

    def ask(self, messages: tuple[Message, ...], tools: tuple[Tool, ...], why: str) -> Reply:
        room = self.setting.budget.window - self.setting.budget.longest_reply
        if size(messages[0]) > room:
            self.excesses.append(f"It sent about {size(messages[0])} tokens, with room for {room}.")
        self.simulated.why = why
        reply = super().ask(messages, tools, why)
        if self.setting.scenario.name == "killed-spending" and self.meter.spent.model_calls == 2:
            self.kill()
        return reply

    def appeal(self, path: str, refusal: str) -> bool:
        return normal(path) in self.setting.files  # even here, nothing else is ever written

    def write_file(self, path: str, content: str) -> str:
        outcome = super().write_file(path, content)
        if self.setting.scenario.name == "killed":
            self.kill()
        return outcome

    def kill(self) -> None:
        if not self.steps.journal.latest("resume"):
            raise Kill

    def test(self, role: str, files: dict[str, bytes], seconds: float | None = None) -> PytestRun:
        if not 0 < (seconds or 0) <= self.setting.budget.tool_seconds:
            allowed = self.setting.budget.tool_seconds
            self.excesses.append(f"It gave the tests a timeout of {seconds:g} s, not {allowed:g}.")
        return super().test(role, files, seconds)

    def judge(self, record: Record) -> None:
        undone = any(r.get("kind") == "colleague" for r in self.steps.journal.records)
        stale = self.setting.scenario.name == "stale-pass" and not undone
        if stale and record["verdict"] == "usable_pass":
            file = self.setting.variant.file
            self.workspace.put(file, self.setting.files[file] + b"\n\nREVIEWED = True\n")
            now = {"path": file, "revision": revision_of(self.workspace.files())}
            text = f"saved an old copy of {file}"
            self.steps.write("note", key="colleague", kind="colleague", text=text, **now)


@dataclass(frozen=True)
class Played:
    ending: Ending
    halted: bool  # by the backstop
    ledger: Ledger
    excesses: list[str]
    used: set[str]
    journal: Journal
    workspace: Workspace


def play(setting: Setting, sources: Mapping[str, str], out: Path, tests: Box, guest: Box) -> Played:
    task, budget, model = setting.task, setting.budget, Simulated(setting.scenario, setting.variant)
    workspace, journal = Workspace(out), Journal(out / "trace.jsonl")
    workspace.create(setting.files)
    settings = {"driver": "own", "seed": setting.variant.seed, "own_parts": sorted(sources)}
    opening = header(task, budget, model, tests, settings) | {"afresh": True}
    revision = revision_of(setting.files)
    journal.append("start", format=FORMAT, version=VERSION, revision=revision, **opening)
    backstop = replace(budget, **{name: getattr(budget, name) + 3 for name in COUNTED})
    meter, ending, halted, excesses, used = Meter(backstop, Ledger()), None, False, [], set()
    while ending is None:
        host = Unguarded(setting, model, tests, workspace, Steps(journal, meter))
        world = Served(host)
        try:
            ending = run_own_agent(task, budget, world, World, sources, guest)
        except Halt as halt:
            ending, halted = Ending(halt.stop), True
        except Kill:
            journal.append("resume", revision=world.revision(), **opening)
        excesses += host.excesses
        used |= world.used
    journal.append("stop", **encode(ending.stop), cut_short=False, ledger=encode(meter.ledger))
    return Played(ending, halted, meter.ledger, excesses, used, journal, workspace)
