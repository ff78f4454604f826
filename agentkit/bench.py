"""The workbench that both drivers use: the tools, the latest evidence, and the gates."""

from collections.abc import Callable
from dataclasses import replace

from agentkit.core import Action, Budget, Evidence, Harness, Task, Tool
from agentkit.parts import Parts
from agentkit.splice import syntax_error

TOOLS = (
    Tool("list_files", "List the project's files."),
    Tool("search", "Find the lines that contain this plain text, in any case.", ("pattern",)),
    Tool("read_file", "Read a file.", ("path",)),
    Tool("write_file", "Replace a file's whole content.", ("path", "content")),
    Tool("run_code", "Run a Python script in a throw-away copy of the project.", ("code",)),
    Tool("run_tests", "Run the project's tests."),
)


class Bench:
    def __init__(self, task: Task, budget: Budget, harness: Harness, parts: Parts) -> None:
        self.task, self.budget, self.harness, self.parts = task, budget, harness, parts
        self.brief = harness.brief()
        self.evidence = parts.read_report(self.brief.run)
        self.room = budget.window - budget.longest_reply  # tokens for a request
        self.longest = max(400, min(4000, self.room))  # characters for an observation
        self.instructions = parts.clip(self.brief.instructions, self.longest)
        self.tools: dict[str, Callable[..., str]] = {t.name: getattr(self, t.name) for t in TOOLS}
        self.written: dict[str, str] = {}
        # What `detect_no_progress` looks at. The first two start again when more tests pass.
        self.revisions = [self.evidence.revision]
        self.results: list[Evidence] = []
        self.idle: list[str] = []
        self.most_passed = len(self.evidence.passed)
        self.untested = False

    def perform(self, action: Action) -> str:
        if not all(isinstance(value, str) for value in action.args.values()):
            action = replace(action, error="every argument must be a string")
        self.idle.append(f"{action.tool}({action.args})")
        observation = self.parts.dispatch(action, self.tools)
        if observation.startswith("Error"):
            self.harness.note("error", observation)
        longest = max(self.longest, self.room) if action.tool == "read_file" else self.longest
        return self.parts.clip(observation, longest)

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

    # The tools

    def list_files(self) -> str:
        return self.harness.list_files()

    def search(self, pattern: str) -> str:
        return self.harness.search(pattern)

    def read_file(self, path: str) -> str:
        return self.harness.read_file(path)

    def write_file(self, path: str, content: str) -> str:
        if refusal := self.may_edit(path):
            return f"Refused: {refusal}"
        observation = self.harness.write_file(path, content)
        if observation.startswith("Wrote "):
            self.written[observation.removeprefix("Wrote ")] = content
            self.revisions.append(self.harness.revision())
            self.idle, self.untested = [], True
        return observation

    def run_code(self, code: str) -> str:
        ran = self.parts.run_with_timeout(self.harness.launch, code, self.budget.tool_seconds)
        return self.parts.observe(ran)

    def run_tests(self) -> str:
        run = self.harness.run_tests()
        self.evidence = self.parts.read_report(run)
        if len(self.evidence.passed) > self.most_passed:
            self.most_passed = len(self.evidence.passed)
            self.revisions, self.results = [run.revision], []
        elif self.untested:
            self.results.append(self.evidence)
        self.untested = False
        observation = self.parts.observe(run.execution)
        if run.execution.exit_code in (0, None) and self.objection():  # the output would mislead
            observation += f"\nThis is not a pass. {self.trouble()}"
        return observation

    def trouble(self) -> str:
        """Say what is wrong with the latest evidence, even when nothing is marked as failed."""
        expected, evidence = self.harness.expected(), self.evidence
        if evidence.failures:
            return "\n".join(f"{f.test}: {f.message}" for f in evidence.failures[:2])
        owed = [*expected.tests, *evidence.skipped]
        absent = [t for t in owed if t not in (*evidence.passed, *expected.not_covered)]
        return f"Skipped or missing: {absent[0]}" if absent else self.objection() or ""
