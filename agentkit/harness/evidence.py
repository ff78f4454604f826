"""What the tests can show. The run before any edit fixes what must pass, or what is missing."""

import ast
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import PurePosixPath

from agentkit import code_edits
from agentkit.core import Evidence, Expected, PytestRun, Stop, Task
from agentkit.execution import read_report
from agentkit.harness.journal import Record
from agentkit.serialise import decode

OWN_PYTHON = "Run with --not-a-sandbox --python PATH, naming an interpreter that has it."
NO_MODULE = re.compile(r"ModuleNotFoundError: No module named '(\w+)([\w.]*)'")
NOT_IN_GUEST = re.compile(
    r"can't start new thread|wasi does not support processes|Errno 58\] Not supported"
    r"|No such file or directory: '/dev/null'"
)
NO_ATTRIBUTE = re.compile(r"module '(os|socket|signal|select|time)' has no attribute '(\w+)'")
PLUGIN_OPTIONS = {"--cov": "pytest-cov", "-n": "pytest-xdist", "--timeout": "pytest-timeout"}
LACKS_PLUGIN = re.compile(r"fixture '\w+' not found|async def functions are not natively supported")


@dataclass
class Known:
    """What a journal has shown so far. The same reading serves a live run and a resumed one."""

    revision: str = ""
    expected: Expected = field(default_factory=Expected)
    evidence: Evidence | None = None  # the latest
    by_revision: dict[str, Evidence] = field(default_factory=dict)
    undo: dict[str, bytes | None] = field(default_factory=dict)  # each patched file, as it was
    approved: set[str] = field(default_factory=set)
    denied: set[str] = field(default_factory=set)
    # For each revision and way of testing it: what its first run gave, and what has differed since.
    first_runs: dict[str, Evidence] = field(default_factory=dict)
    flaky: dict[str, set[str]] = field(default_factory=dict)

    def learn(self, record: Record) -> None:
        self.revision = record.get("revision", self.revision)
        if record["type"] != "result":
            return
        if "expected" in record:
            self.expected = decode(Expected, record["expected"])
        if "before" in record:
            self.undo[record["path"]] = decode(bytes | None, record["before"])
        if record.get("asked"):
            (self.approved if record["result"] else self.denied).add(record["path"])
        if record["action"] == "brief":
            self.evidence = read_report(decode(PytestRun, record["result"]["run"]))
        if record["action"] == "run_tests":
            self.evidence = now = read_report(decode(PytestRun, record["result"]))
            self.by_revision[now.revision] = now
            if not self.expected.missing:
                first = self.first_runs.setdefault(record["conditions"], now)
                differing = ({*first.passed} ^ {*now.passed}) | ({*first.failed} ^ {*now.failed})
                self.flaky.setdefault(record["conditions"], set()).update(differing)


def known_from(records: list[Record]) -> Known:
    known = Known()
    for record in records:
        known.learn(record)
    return known


def why_unusable(record: Record, known: Known) -> Stop | None:
    """After a run of the tests: a stop, if they can never show that the work is done."""
    if record["verdict"] == "blocked":
        why = known.expected.missing or "No tests are selected. Correct -k or --tests."
        detail, _, cure = why.rpartition(". ")  # each reason below ends with its cure
        return Stop("blocked", f"{detail}.", f"{cure} Then resume, or run again.")
    if flaky := known.flaky.get(record["conditions"]):
        detail = f"Flaky: one revision gave differing results for {', '.join(sorted(flaky))}."
        return Stop("blocked", detail, "Make that test stable, or leave it out with -k.")
    return None


def selection(task: Task) -> list[str]:
    """The task's tests, as pytest's arguments."""
    return [*task.tests, "-k", task.select] if task.select else [*task.tests]


def expectation(run: PytestRun, task: Task, files: Mapping[str, bytes], isolated: bool) -> Expected:
    evidence = read_report(run)
    # A file that did not load stands for the tests in it, until it does.
    tests = dict.fromkeys([*evidence.selected, *evidence.failed])
    owed = tuple(test for test in tests if test not in evidence.skipped)
    if evidence.exit_code in (3, 4) and not evidence.failures:  # pytest itself gave up
        owed = ()
    missing = what_is_missing(evidence, task, files, isolated)
    return Expected(owed, evidence.skipped, missing or ("" if owed else why_no_tests(run, task)))


def widen(expected: Expected, run: PytestRun) -> Expected:
    """Once a file loads for the first time, expect the tests that it turns out to hold."""
    evidence = read_report(run)
    marked = {e.test for e in run.report if e.kind == "skipped" and e.message == "marked"}
    tests, not_covered = [], list(expected.not_covered)
    for test in expected.tests:
        prefix = "" if test == "conftest.py" else test
        if "::" in test or not any(t.startswith(prefix) for t in evidence.collected):
            tests.append(test)
        else:
            found = [t for t in [*evidence.selected, *evidence.failed] if t.startswith(prefix)]
            tests += [t for t in found if t not in marked]
            not_covered += [t for t in found if t in marked]
    return replace(expected, tests=tuple(dict.fromkeys(tests)), not_covered=tuple(not_covered))


def what_is_missing(
    evidence: Evidence, task: Task, files: Mapping[str, bytes], isolated: bool
) -> str:
    errors = "\n".join(f.message for f in evidence.failures) or evidence.output
    to_write = {name for path in task.editable for name in module_names(path)}
    absent = [top + rest for top, rest in NO_MODULE.findall(errors) if top + rest not in to_write]
    if isolated:  # in a file that did not load, one error can hide a missing package below it
        unloaded = [path for path in evidence.failed if path in files]
        absent += third_party(files, at_top_of=unloaded, to_write=to_write)
    if absent:
        local = {name for path in [*files, *task.editable] for name in module_names(path)}
        outside = [name for name in absent if name.split(".")[0] not in local]
        if not outside:
            return f"The tests cannot import {absent[0]}. Add it, or name its file with --edit."
        if not isolated:
            lacks = ", ".join(dict.fromkeys(outside))
            return f"This Python lacks {lacks}. Install it, or name another with --python."
        needed = dict.fromkeys([*outside, *third_party(files, to_write=to_write)])
        return f"The project needs {', '.join(needed)}, which the sandbox lacks. {OWN_PYTHON}"
    # Only if we have the attribute here: otherwise it is a typing slip, for the agent to mend.
    real = (m for m in NO_ATTRIBUTE.finditer(errors) if hasattr(import_module(m[1]), m[2]))
    if isolated and (found := NOT_IN_GUEST.search(errors) or next(real, None)):
        return f"The tests use what the sandbox lacks ({found[0]}). {OWN_PYTHON}"
    if found := LACKS_PLUGIN.search(errors):
        return f"The tests need a fixture or a pytest plugin ({found[0]}). {OWN_PYTHON}"
    for failure in evidence.failures:
        path = failure.test
        unreadable = path in files and re.search("(Syntax|Indentation)Error", failure.message)
        if unreadable and (why := code_edits.syntax_error(path, files[path])):
            return f"{why} Tests are never editable, so correct it yourself."
    for path in task.editable:
        if any(test.startswith(f"{path}::") for test in evidence.collected):
            return f"{path} holds tests, so it may not be edited. Narrow --edit or --tests."
    return ""


def why_no_tests(run: PytestRun, task: Task) -> str:
    evidence = read_report(run)
    if run.execution.limit:
        return (
            f"pytest hit the {run.execution.limit} limit before any test. Raise --max-tool-seconds."
        )
    if evidence.skipped:
        return "Every selected test is skipped, so nothing could show success. Enable or add one."
    if evidence.collected and not evidence.selected:
        count = len(evidence.collected)
        return f"No tests selected: none of the {count} matches -k {task.select!r}. Correct -k."
    if options := re.search(r"unrecognized arguments: (.*)", evidence.output):
        plugins = [name for flag, name in PLUGIN_OPTIONS.items() if f" {flag}" in f" {options[1]}"]
        needs = ", ".join(plugins) or "a plugin"
        return f"The project's pytest settings need {needs} ({options[1]}). {OWN_PYTHON}"
    if evidence.exit_code == 5:
        return "No tests were found. Add a failing test, or name the tests with --tests."
    complaint = " ".join(evidence.output.split())[-300:].rstrip(".")
    return f"No tests could run: {complaint}. Check --tests, -k and the project's pytest settings."


def module_names(path: str) -> set[str]:
    """Every dotted name under which a file or its packages might be imported."""
    if not path.endswith(".py"):
        return set()
    names = PurePosixPath(path).with_suffix("").parts
    return {".".join(names[i:j]) for i in range(len(names)) for j in range(i + 1, len(names) + 1)}


def third_party(
    files: Mapping[str, bytes], at_top_of: list[str] | None = None, to_write: Iterable[str] = ()
) -> list[str]:
    """The outside packages that a project imports anywhere, or at the top of the given files."""
    known = {name for path in files for name in module_names(path)}
    known |= {*sys.stdlib_module_names, *to_write, "pytest", "_pytest", "setuptools"}
    imported = set()
    for path in files if at_top_of is None else at_top_of:
        tree = code_edits.parse(files[path] if path.endswith(".py") else "")
        for node in ast.walk(tree) if at_top_of is None else tree.body:
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                imported.add(node.module.split(".")[0])
    return sorted(imported - known)
