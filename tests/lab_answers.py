"""The same as answers.py, for the labs."""

RIGHT = {
    "flaky_tests": """
def flaky_tests(runs):
    found = []
    for one in runs:
        for other in runs:
            if one.revision == other.revision:
                found += [f.test for f in one.failures if f.test in other.passed]
    return tuple(sorted(set(found)))
""",
    "lost_assertions": """
def conditions(source):
    return {
        f.name: [ast.unparse(n.test) for n in ast.walk(f) if type(n) is ast.Assert]
        for f in ast.parse(source).body
    }

def lost_assertions(before, after):
    old, new = conditions(before), conditions(after)
    return [name for name in sorted(old) if any(c not in new.get(name, []) for c in old[name])]
""",
    "team_contract": """
from pathlib import PurePosixPath

def team_contract(goal, folder, files):
    tests = sorted(f for f in files if PurePosixPath(f).match("test_*"))
    ours = [f for f in files if f not in tests and "conftest" not in f and "tax" not in f]
    if tests and ours:
        return Task("ticket", goal, folder, ours, tests), Budget(patches=5, test_runs=20, cost=2)
""",
    "runs_since_progress": """
def runs_since_progress(passed):
    best = 0
    for i, tests in enumerate(passed):
        if tests - passed[best] and not passed[best] - tests:
            best = i
    return len(passed[best + 1:])
""",
    "unfinished_steps": """
def unfinished_steps(journal):
    waiting = []
    for record in journal:
        match record:
            case {"type": "intent", "key": key}:
                waiting.append(key)
            case {"type": "result", "key": key}:
                waiting.remove(key)
    return waiting
""",
    "order_once": """
def order_once(place, on_order, attempts):
    if not attempts:
        return "not placed"
    try:
        place()
    except TimeoutError:
        for _ in range(3):
            try:
                there = on_order()
            except TimeoutError:
                continue
            return "placed" if there else order_once(place, on_order, attempts - 1)
        return "unknown"
    return "placed"
""",
    "unchecked_edits": """
def unchecked_edits(steps):
    checks = [i for i, step in enumerate(steps) if step[0] == "test" and step[1] != "did not run"]
    return sorted({path for what, path in steps[max(checks, default=0):] if what == "write"})
""",
    "smallest_budget": """
def smallest_budget(results, wanted):
    good = {b: [r for r in runs if False not in r] for b, runs in results.items() if runs}
    return min((b for b in good if len(good[b]) >= wanted * len(results[b])), default=None)
""",
    "find_callers": """
def find_callers(files, name):
    def calls(path):
        called = [n.func for n in ast.walk(ast.parse(files[path])) if type(n) is ast.Call]
        return any(name in (getattr(f, "id", ""), getattr(f, "attr", "")) for f in called)
    return [path for path in sorted(files) if path[-3:] == ".py" and calls(path)]
""",
}

WRONG = {
    "flaky_tests": [
        ("(run.revision, test)", "(0, test)", "this is a repair"),
        ("passed & failed", "failed", "always fails"),
        ("{test for _, test in passed & failed}", "test for _, test in passed & failed", "once"),
    ],
    "lost_assertions": [
        ("ast.dump(node.test)", "ast.dump(node)", "Only the message"),
        ("in ast.walk(function)", "in function.body", "inside a loop"),
        ("assertions(before) - assertions(after)", "assertions(before) ^ assertions(after)", "take nothing away"),
    ],
    "team_contract": [
        (' and names[path] != "conftest.py"', "", "changing what is checked"),
        ('names[path].startswith("test_")', 'path.startswith("test_")', "offer it terms"),
        ("patches + 2", "patches", "never be tested"),
        ("seconds=600", "seconds=None", "no limit at all"),
        ("not tests or not editable", "not editable", "With no test"),
    ],
    "runs_since_progress": [
        ("now > best", "len(now) > len(best)", "not their sizes"),
        ("now > best", "now >= best", "Matching the best"),
        ("idle += 1", "best, idle = now, idle + 1", "Mending what it broke"),
    ],
    "unfinished_steps": [
        ('record["type"] == "result"', 'record["type"] != "intent"', "no key"),
        ("[key for key in begun if key not in finished]", "sorted(set(begun) - finished)", "oldest first"),
    ],
    "order_once": [
        ("if on_order():", "if False:", "Look before you retry"),
        ('return "unknown"', "continue", "No answer is not a no"),
        ('return "unknown"', 'return "not placed"', "No answer is not a no"),
        ("range(attempts)", "range(attempts + 1)", "no more are allowed"),
    ],
    "unchecked_edits": [
        (' and detail in ("passed", "failed")', "", "checked nothing"),
        ('in ("passed", "failed")', '== "passed"', "A failure is a check"),
    ],
    "smallest_budget": [
        ("all(run)", "sum(run) / len(run)", "never in the same run"),
        ("sorted(results.items())", "results.items()", "any order"),
        ("if runs and ", "if ", "no runs"),
        (">= wanted", "> wanted", "Exactly the share"),
    ],
    "find_callers": [
        ('.split(".")[-1] == name', " == name", "through its module"),
        ('.split(".")[-1] == name', ".endswith(name)", "whole name"),
        ('path.endswith(".py")', "path", "Only .py files"),
    ],
}  # fmt: skip
