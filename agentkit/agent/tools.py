"""The tools, and the work that they act on. Both drivers use them.

A tool is one function below. Its docstring and its parameters are what the model is told.
"""

import contextlib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace

from agentkit.code_edits import syntax_error
from agentkit.core import Action, Budget, Evidence, Harness, InputError, Outcome, Task, Tool
from agentkit.files import LARGEST_FILE, normal, to_text
from agentkit.parts import Parts

Files = Mapping[str, bytes]
ToolFunction = Callable[..., Outcome]
READING_TOOLS: dict[str, ToolFunction] = {}
ACTING_TOOLS: dict[str, ToolFunction] = {}
MOST_HITS = 200


class Work:
    """The task in hand, the latest evidence about it, and the gates that it has yet to pass."""

    def __init__(self, task: Task, budget: Budget, harness: Harness, parts: Parts) -> None:
        self.task, self.budget, self.harness, self.parts = task, budget, harness, parts
        self.brief = harness.brief()
        self.evidence = parts.read_report(self.brief.run)
        self.room = budget.window - budget.longest_reply  # tokens for a request
        self.longest = max(400, min(4000, self.room))  # characters for an observation
        self.instructions = parts.clip(self.brief.instructions, self.longest)
        self.written: dict[str, str] = {}
        # What `detect_no_progress` looks at. The first two start again when more tests pass.
        self.revisions = [self.evidence.revision]
        self.results: list[Evidence] = []
        self.idle: list[str] = []
        self.most_passed = len(self.evidence.passed)
        self.untested = False

    def perform(self, action: Action) -> Outcome:
        """Run an action through lesson 1's `dispatch`. The outcome's text is the observation."""
        if not all(isinstance(value, str) for value in action.args.values()):
            action = replace(action, error="every argument must be a string")
        self.idle.append(f"{action.tool}({action.args})")
        outcome = Outcome("", "failed")  # unless `dispatch` gets as far as a tool's answer

        def as_text(name: str) -> Callable[..., str]:
            def tool(**args: str) -> str:
                nonlocal outcome
                outcome = self.use(name, args)
                return outcome.text

            return tool

        observation = self.parts.dispatch(action, {tool.name: as_text(tool.name) for tool in TOOLS})
        if outcome.status == "failed":
            self.harness.note("error", observation)
        longest = max(self.longest, self.room) if action.tool == "read_file" else self.longest
        return replace(outcome, text=self.parts.clip(observation, longest))

    def use(self, name: str, args: dict[str, str]) -> Outcome:
        if name in READING_TOOLS:
            inspect.signature(READING_TOOLS[name]).bind({}, **args)  # a slip costs no research
            return self.harness.look(name, args)
        outcome = ACTING_TOOLS[name](self, **args)
        if name not in ("write_file", "run_code", "run_tests"):  # these are steps of the harness's
            self.harness.note(name, outcome.text)
        return outcome

    def complain(self, problem: str) -> None:
        """Count a turn that came to nothing."""
        self.idle.append(problem)
        self.harness.note("error", problem)

    def objection(self) -> str | None:
        """Why the work is not done, or None if it is."""
        verdict = self.parts.classify(self.evidence, self.harness.expected())

        def tests() -> str | None:
            return self.parts.evidence_gate(
                verdict, self.evidence.revision, self.harness.revision()
            )

        def checklist() -> str | None:  # of one item, for files that no test happens to import
            errors = [syntax_error(path, source) for path, source in self.written.items()]
            return next(filter(None, errors), None)

        return self.parts.combine_gates([tests, checklist])

    def may_edit(self, path: str) -> str | None:
        """Return the refusal, unless the path is editable or a person allows it."""
        refusal = self.parts.authorise_edit(path, list(self.task.editable))
        return refusal if refusal and not self.harness.appeal(path, refusal) else None

    def trouble(self) -> str:
        """Say what is wrong with the latest evidence, even when nothing is marked as failed."""
        expected, evidence = self.harness.expected(), self.evidence
        if evidence.failures:
            return "\n".join(f"{f.test}: {f.message}" for f in evidence.failures[:2])
        owed = [*expected.tests, *evidence.skipped]
        absent = [t for t in owed if t not in (*evidence.passed, *expected.not_covered)]
        return f"Skipped or missing: {absent[0]}" if absent else self.objection() or ""


def reading_tool(function: ToolFunction) -> ToolFunction:
    """A tool that is given the project's files. The harness runs it, and counts it as research."""
    READING_TOOLS[function.__name__] = function
    return function


def acting_tool(function: ToolFunction) -> ToolFunction:
    """A tool that is given the Work. To write or test, a new one calls the tools below."""
    ACTING_TOOLS[function.__name__] = function
    return function


@reading_tool
def list_files(files: Files) -> Outcome:
    """List the project's files."""
    return Outcome("\n".join(files))


@reading_tool
def search(files: Files, pattern: str) -> Outcome:
    """Find the lines that contain this plain text, in any case."""
    hits = []
    for path, content in files.items():
        with contextlib.suppress(InputError):  # it is not text
            for number, line in enumerate(to_text(path, content).split("\n"), 1):
                if pattern.lower() in line.lower():  # a model's regular expression could hang us
                    hits.append(f"{path}:{number}: {line.strip()[:200]}")
    if len(hits) > MOST_HITS:
        hits[MOST_HITS:] = [f"... and {len(hits) - MOST_HITS} more"]
    return Outcome("\n".join(hits) or "No line contains that text.")


@reading_tool
def read_file(files: Files, path: str) -> Outcome:
    """Read a file."""
    if normal(path) not in files:
        return Outcome(f"Error: there is no file {path}. list_files shows what there is.", "failed")
    return Outcome(to_text(path, files[normal(path)])[:LARGEST_FILE])


@acting_tool
def write_file(work: Work, path: str, content: str) -> Outcome:
    """Replace a file's whole content."""
    if refusal := work.may_edit(path):
        return Outcome(f"Refused: {refusal}", "refused")
    outcome = work.harness.write(path, content)
    if outcome.changed:
        work.written[outcome.changed] = content
        work.revisions.append(work.harness.revision())
        work.idle, work.untested = [], True
    return outcome


@acting_tool
def run_code(work: Work, code: str) -> Outcome:
    """Run a Python script in a throw-away copy of the project."""
    ran = work.parts.run_with_timeout(work.harness.launch, code, work.budget.tool_seconds)
    return Outcome(work.parts.observe(ran))


@acting_tool
def run_tests(work: Work) -> Outcome:
    """Run the project's tests."""
    run = work.harness.run_tests()
    work.evidence = work.parts.read_report(run)
    if len(work.evidence.passed) > work.most_passed:
        work.most_passed = len(work.evidence.passed)
        work.revisions, work.results = [run.revision], []
    elif work.untested:
        work.results.append(work.evidence)
    work.untested = False
    observation = work.parts.observe(run.execution)
    if run.execution.exit_code in (0, None) and work.objection():  # the output would mislead
        observation += f"\nThis is not a pass. {work.trouble()}"
    return Outcome(observation)


# What the model is told. This comes last, so that it has every tool above.
TOOLS = tuple(
    Tool(name, inspect.getdoc(function) or "", tuple(inspect.signature(function).parameters)[1:])
    for name, function in (READING_TOOLS | ACTING_TOOLS).items()
)
