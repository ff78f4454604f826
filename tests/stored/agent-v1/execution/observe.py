# Borrowed from agentkit. Delete this line to make the function your own.
from agentkit.core import Execution


def observe(execution: Execution) -> str:
    """Describe an execution for the model: how it ended, then each stream under its name."""
    if execution.limit:
        lines = [f"Stopped before it finished: {execution.limit} limit."]
    else:
        lines = [f"Exit code {execution.exit_code}."]
    for name, text in [("stdout", execution.stdout), ("stderr", execution.stderr)]:
        if text.strip():
            lines += [f"{name}:", text.rstrip()]
    if len(lines) == 1:
        lines.append("No output.")
    return "\n".join(lines)
