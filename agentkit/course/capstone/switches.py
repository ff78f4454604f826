"""What stands in for each part when it is switched off: the naive version from its lesson."""

OFF = {
    "loop": {
        "run_loop": """
from agentkit.core import Stop
def run_loop(history, reason, act, update, check_stop, max_turns):
    reply = reason(history)
    return check_stop(update(history, reply, act(reply))) or Stop("no_progress", "One turn.")
"""
    },
    "planning": {"parse_plan": "def parse_plan(text): return []"},
    "generation": {
        "build_prompt": "def build_prompt(subtask, context, contract): return subtask",
        "check_contract": "def check_contract(code, contract): return []",
        "extract_code": """
def extract_code(reply, name):
    return reply.text.split("```python\\n")[-1].split("```")[0]
""",
    },
    "execution": {
        "clip": "def clip(text, limit): return text",
        "authorise_edit": "def authorise_edit(path, editable): return None",
        "read_report": """
from agentkit.core import Evidence
def read_report(run):
    selected = [event.test for event in run.report if event.kind == "selected"]
    code, failures = run.execution.exit_code, [e for e in run.report if e.kind == "failed"]
    passed = selected if code == 0 else [e.test for e in run.report if e.kind == "passed"]
    return Evidence(run.command, run.revision, code, "", selected, selected, passed, (), failures)
""",
    },
    "reflection": {
        "parse_diagnosis": "def parse_diagnosis(text): return None",
        "retry_or_escalate": """
def retry_or_escalate(errors, max_attempts, prompt, room):
    return "done" if errors[-1:] == [""] else "retry"
""",
    },
    "stopping": {
        "classify": """
def classify(evidence, expected):
    return "usable_failure" if evidence.failures else "usable_pass"
""",
        "check_budget": "def check_budget(budget, spent, step): return None",
        "detect_no_progress": "def detect_no_progress(revisions, results, idle): return None",
    },
}
