"""Solutions for Lab C: tools for judging a run."""

import ast


def unchecked_edits(steps: list[tuple[str, str]]) -> list[str]:
    """Name the files written since tests last really ran, in sorted order."""
    unchecked: set[str] = set()
    for action, detail in steps:
        if action == "write":
            unchecked.add(detail)
        elif action == "test" and detail in ("passed", "failed"):
            unchecked.clear()
    return sorted(unchecked)


def smallest_budget(results: dict[int, list[tuple[bool, ...]]], wanted: float) -> int | None:
    """Find the least budget at which a large enough share of the runs got everything right."""
    for budget, runs in sorted(results.items()):
        if runs and sum(all(run) for run in runs) / len(runs) >= wanted:
            return budget
    return None


def find_callers(files: dict[str, str], name: str) -> list[str]:
    """Name the Python files that call this function, in sorted order."""
    callers = set()
    for path, source in files.items():
        if path.endswith(".py"):
            for node in ast.walk(ast.parse(source)):
                if isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] == name:
                    callers.add(path)
    return sorted(callers)
