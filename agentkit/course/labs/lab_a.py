"""Solutions for Lab A: tools for whoever sets an agent's terms and reviews its work."""

import ast

from agentkit.core import Budget, Evidence, Task


def flaky_tests(runs: list[Evidence]) -> list[str]:
    """Name the tests that both passed and failed on one revision, in sorted order."""
    passed = {(run.revision, test) for run in runs for test in run.passed}
    failed = {(run.revision, test) for run in runs for test in run.failed}
    return sorted({test for _, test in passed & failed})


def lost_assertions(before: str, after: str) -> list[str]:
    """Name the functions that no longer make every assertion that they did, in sorted order."""

    def assertions(source: str) -> set[tuple[str, str]]:
        return {
            (function.name, ast.dump(node.test))
            for function in ast.walk(ast.parse(source))
            if isinstance(function, ast.FunctionDef)
            for node in ast.walk(function)
            if isinstance(node, ast.Assert)
        }

    return sorted({name for name, _ in assertions(before) - assertions(after)})


def team_contract(goal: str, folder: str, files: list[str]) -> tuple[Task, Budget] | None:
    """Set the terms for one ticket, or return None if it is not fit for an agent."""
    names = {path: path.rpartition("/")[2] for path in files}
    tests = tuple(path for path in files if names[path].startswith("test_"))
    editable = tuple(path for path in files if path not in tests and names[path] != "conftest.py")
    if not tests or not editable:
        return None
    patches = 3 * len(editable)
    budget = Budget(patches=patches, test_runs=patches + 2, seconds=600)
    return Task("repair", goal, folder, editable, tests), budget
